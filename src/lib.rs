//! A headless renderer for OpenStreetMap cities on real terrain.
//!
//! Load a [`Scene`] into a [`Viewer`], move it by [`Step`]s or a [`Script`], and take [`Pose`]s and [`Picture`]s:
//!
//! ```no_run
//! use facett::{Scene, Step, Viewer};
//!
//! let mut viewer = Viewer::new(&Scene::demo())?;
//! let pose = viewer.step(&Step::from_json(r#"{"seconds": 2, "orbit": {"degrees": 45}}"#)?)?;
//! println!("{:.0} m above the ground", pose.eye_height_m);
//! viewer.save_png("town.png")?;
//! # Ok::<(), facett::Error>(())
//! ```
//!
//! What is documented here is the whole of the stable interface. The hidden modules serve facett's own command
//! line, tests and benchmarks, and change without notice.

// Each module imports only from those above it.
#[doc(hidden)]
pub mod error;

#[doc(hidden)]
pub mod cache;

mod folder;

#[doc(hidden)]
pub mod geo;

#[doc(hidden)]
pub mod crs;

#[doc(hidden)]
pub mod lanes;

#[doc(hidden)]
pub mod terrain;

#[doc(hidden)]
pub mod city;

#[doc(hidden)]
pub mod sky;

#[doc(hidden)]
pub mod world;

#[doc(hidden)]
pub mod camera;

#[doc(hidden)]
pub mod render;

#[doc(hidden)]
pub mod scene;

#[doc(hidden)]
pub mod viewer;

#[doc(hidden)]
pub mod output;

#[doc(hidden)]
pub mod diff;

/// The examples in the manual's page on the library.
#[cfg(doctest)]
#[doc = include_str!("../docs/library.md")]
struct Manual;

pub use camera::Locomotion;
pub use error::{Error, Result, Warning};
pub use render::{Backend, MapCounts, Passes, Picture, Quality};
pub use scene::{Scene, Script, Size, Step};
pub use viewer::{Options, Orbit, Pick, Pinhole, Pose, Position, Viewer};
pub use world::Class;
