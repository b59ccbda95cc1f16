//! What pictures must show, held against geometry and light worked by hand.

mod flicker;
mod frames;
mod geometry;
mod goldens;
mod light;
mod rocks;
mod sameness;
mod studio;
mod town;
mod walls;
mod water;
