//! The terrain's contracts, on files that the tests write and on real ones.

pub mod files;
mod hgt;
