//! Scene and script files, resolved to plain values with located errors.

mod keys;
mod script;
mod set;
mod source;
mod steps;
mod tables;
mod value;

use std::path::{Path, PathBuf};

pub use keys::SkyKeys;
pub use script::{Content, Request, Script, Step, Still};
use source::Sources;
use tables::SceneFile;
pub use value::{Size, parse_quality};

use crate::camera::ViewKeys;
use crate::city::files_at;
use crate::error::{Error, InFile, Location, Result};
use crate::render::Quality;
use crate::terrain::is_dem_file;
use crate::world::WorldSpec;

/// What to draw and from where: a scene file, checked, with none of its data read yet.
#[derive(Debug, Clone, PartialEq)]
pub struct Scene {
    /// The picture's size.
    pub size: Size,
    /// How much work goes into the picture.
    pub quality: Quality,
    /// Whether the data's credit is drawn in a corner, if the scene says.
    pub attribution: Option<bool>,
    #[doc(hidden)]
    pub world: WorldSpec,
    #[doc(hidden)]
    pub sky: SkyKeys,
    #[doc(hidden)]
    pub view: ViewKeys,
    #[doc(hidden)]
    pub collide: bool,
    #[doc(hidden)]
    pub script: Option<PathBuf>,
    #[doc(hidden)]
    pub file: Option<PathBuf>,
}

impl Scene {
    /// The built-in town, which needs no files.
    pub fn demo() -> Self {
        Self::open(&[], &[]).expect("the demo's scene is valid")
    }

    /// Reads a scene file.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        Self::read(path.as_ref(), &[])
    }

    /// Reads a scene from its text. Paths in it are relative to the current folder.
    pub fn from_toml(text: &str) -> Result<Self> {
        Self::of_text(text, &[])
    }

    /// A scene as the command line takes it: one scene file, or data files, or nothing for the demo town.
    /// Each override is `KEY=VALUE`, such as `sky.hour=18.5`.
    pub fn open(inputs: &[PathBuf], overrides: &[String]) -> Result<Self> {
        match (inputs, inputs.iter().find(|path| is_toml(path))) {
            ([], _) => Self::of_text("[city]\ndemo = true", overrides),
            ([file], Some(_)) => Self::read(file, overrides),
            (_, Some(file)) => Err(Error::in_file(file, "a scene cannot be given together with other files")
                .with_help(
                    "name the data in the scene, or with --set terrain.dem=FILE and --set city.footprints=FILE",
                )),
            (_, None) => Self::of_data(inputs, overrides),
        }
    }

    /// Every file and folder that it names, and its own.
    #[doc(hidden)]
    pub fn inputs(&self) -> Vec<PathBuf> {
        let WorldSpec { terrain, city, overlays, .. } = &self.world;
        let data = terrain.dem.iter().chain(&city.footprints).chain(overlays.iter().map(|overlay| &overlay.file));
        let maps = city.footprints.iter().flat_map(|path| files_at(path).unwrap_or_default());
        self.file.iter().chain(&self.script).chain(data).cloned().chain(maps).collect()
    }

    fn read(path: &Path, overrides: &[String]) -> Result<Self> {
        Ok(Self { file: Some(path.into()), ..Self::resolve(Sources::of_file(path)?, overrides)? })
    }

    fn of_text(text: &str, overrides: &[String]) -> Result<Self> {
        Self::resolve(Sources::new(Location::whole("scene", text.into()), Path::new("")), overrides)
    }

    fn of_data(files: &[PathBuf], overrides: &[String]) -> Result<Self> {
        let mut scene = Self::of_text("", overrides)?;
        let (mut dems, mut footprints) = (Vec::new(), Vec::new());
        for file in files {
            let (has_dems, has_maps) = if std::fs::metadata(file).in_file(file)?.is_dir() {
                let has_dems = file.read_dir().in_file(file)?.flatten().any(|entry| is_dem_file(&entry.path()));
                (has_dems, files_at(file).is_ok())
            } else {
                (is_dem_file(file), !is_dem_file(file))
            };
            dems.extend((has_dems || !has_maps).then(|| file.clone()));
            footprints.extend(has_maps.then(|| file.clone()));
        }
        for (list, given) in [(&mut scene.world.terrain.dem, dems), (&mut scene.world.city.footprints, footprints)] {
            if list.is_empty() {
                *list = given;
            }
        }
        Ok(scene)
    }

    fn resolve(mut sources: Sources, overrides: &[String]) -> Result<Self> {
        let overrides: Vec<_> = overrides.iter().map(|text| (text.as_str(), sources.push("--set", text))).collect();
        let mut tree = sources.parse()?;
        if tree.get_ref().get("step").is_some() {
            let error = sources.root(&tree).key("step").item(0).error("this is a script, not a scene");
            return Err(error.with_help("run it with `facett fly --script`"));
        }
        set::apply(tree.get_mut(), &overrides, &sources)?;
        sources.decode::<SceneFile>(&tree)?.resolve(sources.root(&tree))
    }
}

/// Whether the name is that of a scene or a script, and not of data.
pub fn is_toml(path: &Path) -> bool {
    has_extension(path, &["toml"])
}

/// Whether this is a TOML file with steps in it.
pub fn is_script(path: &Path) -> bool {
    let has_steps = |sources: Sources| sources.parse().is_ok_and(|tree| tree.get_ref().get("step").is_some());
    is_toml(path) && Sources::of_file(path).is_ok_and(has_steps)
}

/// The JSON Schema of scene files.
pub fn scene_schema() -> schemars::Schema {
    schema::<SceneFile>()
}

/// The JSON Schema of script files.
pub fn script_schema() -> schemars::Schema {
    schema::<steps::ScriptFile>()
}

/// Draft 7 is the newest that the TOML editors' plug-ins read.
fn schema<T: schemars::JsonSchema>() -> schemars::Schema {
    schemars::generate::SchemaSettings::draft07().into_generator().into_root_schema_for::<T>()
}

fn has_extension(path: &Path, known: &[&str]) -> bool {
    path.extension().is_some_and(|given| known.iter().any(|known| given.eq_ignore_ascii_case(known)))
}
