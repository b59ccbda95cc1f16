//! Long runs: shards, resuming, failures, films, passes and several scenes.

#[cfg(unix)]
mod failures;
mod films;
mod passes;
mod runs;

use crate::camera::site::{Block, Site, place};

/// One block, with `scene.toml` and `orbit.toml`, a script of 21 frames.
pub fn town() -> Site {
    let site = Site::flat(&[Block([-20.0, -20.0], [20.0, 20.0], [0.0, 30.0])]);
    site.scene(&format!("look_at = {}\ndistance_m = 150\n[output]\nsize = '96x64'", place(0.0, 0.0)));
    site.write("orbit.toml", "fps = 10\n[[step]]\nseconds = 2\norbit = { degrees = 50 }\nsky = { hour = 17 }");
    site
}

const FLY: &str = "fly scene.toml --script orbit.toml";
