//! A scene file's tables, and how they resolve to plain values. Comments on keys go into the schema.

use schemars::JsonSchema;
use serde::Deserialize;

use super::Scene;
use super::keys::{SkyTable, view_table};
use super::source::At;
use super::value::*;
use crate::camera::{Place, ViewKeys};
use crate::city::{CitySpec, Edit, demo};
use crate::error::Result;
use crate::geo::Bbox;
use crate::terrain::{Procedural, TerrainSpec};
use crate::world::{OverlaySpec, WorldSpec};

const DEFAULT_SIZE: Size = Size { width: 1920, height: 1080 };
const OVERLAY_COLOR: [u8; 4] = [255, 64, 32, 255];
const OVERLAY_WIDTH_M: f64 = 6.0;

/// What facett draws, and from where. Every key is optional, and paths are relative to the file.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(title = "facett scene")]
pub struct SceneFile {
    terrain: Option<TerrainTable>,
    city: Option<CityTable>,
    /// Lines and areas, painted on the ground.
    overlay: Option<Vec<OverlayTable>>,
    sky: Option<SkyTable>,
    camera: Option<CameraTable>,
    output: Option<OutputTable>,
}

/// The ground. With neither `dem` nor `procedural` it is dry, flat and at 0 m.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a [terrain] table")]
struct TerrainTable {
    /// A file, a folder or a list of them. The finest that covers a point wins, then the last listed.
    dem: Option<Texts>,
    /// Multiplies the terrain's heights, and nothing else.
    exaggeration: Option<Exaggeration>,
    /// For files that state none, such as "EPSG:3006".
    crs: Option<Text>,
    /// Whether a coarse DEM is lowered from roofs to street level under a city; true by default.
    bare_earth: Option<Flag>,
    procedural: Option<ProceduralTable>,
}

/// Made-up ground wherever no DEM covers.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a table such as { base_m = 40, amplitude_m = 60, wavelength_m = 1500 }")]
struct ProceduralTable {
    /// The middle altitude; 40 by default.
    base_m: Option<GroundHeight>,
    /// The most that it rises and sinks; 60 by default.
    amplitude_m: Option<Relief>,
    /// From one hill to the next; 1500 by default.
    wavelength_m: Option<Wavelength>,
}

/// Buildings, streets, water and woods.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a [city] table")]
struct CityTable {
    /// A file or a list: OSM PBF, XML or JSON, GeoJSON(L) or GeoParquet.
    footprints: Option<Texts>,
    /// For files that state none, such as "EPSG:3006".
    crs: Option<Text>,
    /// West, south, east and north, in degrees.
    bbox: Option<[Number; 4]>,
    /// The property that holds heights in metres.
    height_property: Option<Text>,
    /// For buildings that state nothing; else it is guessed from their kind and size.
    default_height_m: Option<Size3d>,
    /// The built-in town, with its own terrain.
    demo: Option<Flag>,
    /// Changes to single buildings.
    edit: Option<Vec<EditTable>>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a [[city.edit]] table")]
struct EditTable {
    /// Such as "way/123", or a list. One that matches nothing is an error.
    source: Texts,
    /// Any CSS colour.
    color: Option<Color>,
    /// Takes it away.
    hide: Option<Flag>,
    /// Its new height, roof included.
    height_m: Option<Size3d>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "an [[overlay]] table")]
struct OverlayTable {
    /// GPX or GeoJSON.
    file: Text,
    /// Any CSS colour, with opacity if wanted.
    color: Option<Color>,
    /// Of lines; 6 by default.
    width_m: Option<Size3d>,
}

view_table! {
    /// The view. What it leaves out is chosen to show the data.
    CameraTable {
        /// Whether the camera is kept out of buildings and the ground; true by default.
        collide: Option<Flag>,
        /// What `facett fly` runs when it is given no script.
        script: Option<Text>,
    }
}

/// The picture.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "an [output] table")]
struct OutputTable {
    /// "1920x1080" by default.
    size: Option<Dimensions>,
    /// "standard" by default.
    quality: Option<Quality>,
    /// Whether the data's credit is drawn in a corner. By default it is, except with --passes.
    attribution: Option<Flag>,
}

impl SceneFile {
    pub fn resolve(self, at: At) -> Result<Scene> {
        let (mut terrain, mut camera) = (self.terrain.unwrap_or_default(), self.camera.unwrap_or_default());
        let (bare_earth, collide) = (plain(terrain.bare_earth.take()), plain(camera.collide.take()));
        let script = camera.script.take().map(|name| at.key("camera").key("script").existing(&name.0)).transpose()?;
        let mut view = camera.view(at.key("camera"))?;
        let overlays = self.overlay.into_iter().flatten().enumerate();
        let mut world = WorldSpec {
            terrain: terrain.resolve(at.key("terrain"))?,
            bare_earth: bare_earth.unwrap_or(true),
            city: self.city.unwrap_or_default().resolve(at.key("city"))?,
            overlays: overlays
                .map(|(index, table)| table.resolve(at.key("overlay").item(index)))
                .collect::<Result<_>>()?,
            focus: view.places().next().map(|place| place.lonlat),
        };
        if world.city.demo {
            add_demo_defaults(&mut world.terrain, &mut view, at);
        }
        let output = self.output.unwrap_or_default();
        Ok(Scene {
            world,
            sky: self.sky.unwrap_or_default().resolve(at.key("sky")),
            view,
            collide: collide.unwrap_or(true),
            script,
            file: None,
            size: plain(output.size).unwrap_or(DEFAULT_SIZE),
            quality: plain(output.quality).unwrap_or_default(),
            attribution: plain(output.attribution),
        })
    }
}

/// The demo town's own ground and opening view, where the scene gives no others.
fn add_demo_defaults(terrain: &mut TerrainSpec, view: &mut ViewKeys, at: At) {
    if terrain.dem.is_empty() {
        terrain.procedural.get_or_insert(demo::TERRAIN);
    }
    if view.places().next().is_none() && view.ortho_height_m.is_none() {
        view.look_at = Some(Place { lonlat: demo::view_target(), level: None, typed: at.location() });
        view.distance_m.get_or_insert(demo::VIEW_DISTANCE_M);
        view.bearing_deg.get_or_insert(demo::VIEW_BEARING_DEG);
        view.pitch_deg.get_or_insert(demo::VIEW_PITCH_DEG);
    }
}

impl TerrainTable {
    fn resolve(self, at: At) -> Result<TerrainSpec> {
        let procedural = self.procedural.map(|table| Procedural {
            base_m: plain(table.base_m).unwrap_or(40.0),
            amplitude_m: plain(table.amplitude_m).unwrap_or(60.0),
            wavelength_m: plain(table.wavelength_m).unwrap_or(1500.0),
        });
        let (dem, exaggeration) = (paths(self.dem, at.key("dem"))?, plain(self.exaggeration).unwrap_or(1.0));
        Ok(TerrainSpec { dem, crs: crs(self.crs, at.key("crs"))?, exaggeration, procedural })
    }
}

impl CityTable {
    fn resolve(self, at: At) -> Result<CitySpec> {
        let demo = plain(self.demo).unwrap_or(false);
        if demo && self.footprints.is_some() {
            return Err(at.key("demo").error("a city is the demo town or `footprints`, not both"));
        }
        let bbox = self.bbox.map(|sides| Bbox::checked(sides.map(f64::from))).transpose();
        let edits = self.edit.into_iter().flatten().enumerate();
        Ok(CitySpec {
            footprints: paths(self.footprints, at.key("footprints"))?,
            crs: crs(self.crs, at.key("crs"))?,
            bbox: bbox.map_err(|cause| at.key("bbox").error(cause))?,
            height_property: plain(self.height_property),
            default_height_m: plain(self.default_height_m),
            demo,
            edits: edits.map(|(index, table)| table.resolve(at.key("edit").item(index))).collect::<Result<_>>()?,
        })
    }
}

impl EditTable {
    fn resolve(self, at: At) -> Result<Edit> {
        if self.color.is_none() && self.hide.is_none() && self.height_m.is_none() {
            return Err(at.error("this edit changes nothing").with_help("give it `color`, `hide` or `height_m`"));
        }
        let with_error = |(index, source): (usize, String)| {
            let error = at.key("source").item(index).error(format_args!("no building has the source `{source}`"));
            (source, error.with_help("`facett inspect SCENE --pixel X,Y` names the building at a pixel"))
        };
        Ok(Edit {
            sources: self.source.0.into_iter().enumerate().map(with_error).collect(),
            color: self.color.map(|Color([red, green, blue, _])| [red, green, blue]),
            hide: plain(self.hide).unwrap_or(false),
            height_m: plain(self.height_m),
        })
    }
}

impl OverlayTable {
    fn resolve(self, at: At) -> Result<OverlaySpec> {
        let if_far = at.key("file").error("this overlay lies far from the scene");
        Ok(OverlaySpec {
            file: at.key("file").existing(&self.file.0)?,
            color: plain(self.color).unwrap_or(OVERLAY_COLOR),
            width_m: plain(self.width_m).unwrap_or(OVERLAY_WIDTH_M),
            if_far: if_far
                .with_help("check that it is the right file, and that its longitudes come before its latitudes"),
        })
    }
}

fn paths(names: Option<Texts>, at: At) -> Result<Vec<std::path::PathBuf>> {
    names.iter().flat_map(|names| &names.0).enumerate().map(|(index, name)| at.item(index).existing(name)).collect()
}

/// Checked here, where the error can point at it.
fn crs(name: Option<Text>, at: At) -> Result<Option<String>> {
    let checked = |Text(name)| crate::crs::Crs::parse(&name).map(|_| name).map_err(|error| error.at(at.location()));
    name.map(checked).transpose()
}
