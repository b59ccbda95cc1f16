//! Every integration test, in one binary so that it links once.

mod camera;
mod city;
mod manual;
pub mod support;
mod terrain;
mod world;
