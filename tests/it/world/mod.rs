//! The contracts of terrain and city joined, on made-up places and on real ones.

mod chunks;
mod cover;
mod ground;
mod overlay;
pub mod places;
mod real;
mod water;
