//! The options of commands that take a scene, and of those that also draw it.

use std::path::PathBuf;

use facett::scene::parse_quality;
use facett::{Backend, Options, Quality, Result, Scene, Size};

use crate::common::Common;

#[derive(clap::Args)]
pub struct Overrides {
    /// Override a key of the scene, such as sky.hour=18.5; repeatable
    #[arg(long = "set", value_name = "KEY=VALUE")]
    pub set: Vec<String>,
}

#[derive(clap::Args)]
pub struct Look {
    /// What draws: cpu gives the same pixels everywhere; gpu with no adapter is an error
    #[arg(long, value_enum, default_value = "cpu")]
    backend: BackendName,
    /// The picture's size [default: the scene's, or 1920x1080]
    #[arg(long, value_name = "WxH")]
    pub size: Option<Size>,
    /// draft, standard or high [default: the scene's, or standard]
    #[arg(long, value_parser = parse_quality)]
    pub quality: Option<Quality>,
    #[command(flatten)]
    pub overrides: Overrides,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum BackendName {
    Cpu,
    Gpu,
}

impl Look {
    /// One scene file, data files, or nothing for the demo town.
    pub fn scene(&self, inputs: &[PathBuf]) -> Result<Scene> {
        let mut scene = Scene::open(inputs, &self.overrides.set)?;
        scene.size = self.size.unwrap_or(scene.size);
        scene.quality = self.quality.unwrap_or(scene.quality);
        Ok(scene)
    }

    pub fn options(&self, common: &Common) -> Options {
        let backend = match self.backend {
            BackendName::Cpu => Backend::Cpu,
            BackendName::Gpu => Backend::Gpu,
        };
        Options { backend, cache_bytes: common.cache_bytes() }
    }
}
