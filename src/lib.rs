//! A headless renderer for OpenStreetMap cities on real terrain.

// Each module imports only from those above it.
#[doc(hidden)]
pub mod error;

#[doc(hidden)]
pub mod cache;

#[doc(hidden)]
pub mod geo;

#[doc(hidden)]
pub mod crs;

#[doc(hidden)]
pub mod terrain;

#[doc(hidden)]
pub mod city;

#[doc(hidden)]
pub mod sky;

#[doc(hidden)]
pub mod world;

#[doc(hidden)]
pub mod render;

#[doc(hidden)]
pub mod output;

pub use error::{Error, Result, Warning};
