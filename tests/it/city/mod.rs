//! The city's contracts, its readers and its commands.

mod commands;
mod demo;
mod formats;
mod fuzz;
mod heights;
mod map;
mod measure;
#[cfg(feature = "geoparquet")]
mod parquet;
mod parts;
mod real;
mod rings;
mod roofs;
