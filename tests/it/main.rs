//! Every integration test, in one binary so that it links once.

mod batch;
mod camera;
mod city;
mod diff;
mod manual;
mod render;
pub mod support;
mod terrain;
mod world;
