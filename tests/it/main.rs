//! Every integration test, in one binary so that it links once.

pub mod support;
mod terrain;
mod world;
