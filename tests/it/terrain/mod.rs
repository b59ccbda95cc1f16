//! The terrain's contracts, on files that the tests write and on real ones.

pub mod files;
mod geotiff;
mod hgt;
mod mesh;
mod mesh_files;
