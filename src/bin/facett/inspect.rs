//! `facett inspect`.

use std::fmt::{self, Display};
use std::path::PathBuf;
use std::process::ExitCode;

use facett::geo::LonLat;
use facett::world::World;
use facett::world::query::Space;
use facett::{Class, Options, Pick, Result, Scene, Size, Viewer, Warning};
use serde::Serialize;

use crate::common::{Common, parse_lonlat, parse_numbers};
use crate::look::Overrides;

const EXAMPLES: &str = "Examples:
  facett inspect town.osm.pbf N43E007.hgt         extent, counts, heights and warnings
  facett inspect N43E007.hgt --at 7.4246,43.7350  the ground at a place
  facett inspect scene.toml --pixel 960,540       what the picture shows there, and its source";

/// Beyond this the world's frame is too stretched to ask, and the DEM answers alone.
const FRAME_REACH_DEG: f64 = 10.0;

/// Report what data holds, what lies at a place, or what a pixel shows
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A scene file, or map and elevation files [default: the demo town]
    #[arg(value_name = "SCENE|DATA")]
    inputs: Vec<PathBuf>,
    /// Report this place; repeatable
    #[arg(long, value_name = "LON,LAT", value_parser = parse_lonlat, allow_hyphen_values = true)]
    at: Vec<LonLat>,
    /// Pick through the scene's camera, from the picture's top left corner
    #[arg(long, value_name = "X,Y", value_parser = parse_pixel, allow_hyphen_values = true)]
    pixel: Option<[u32; 2]>,
    /// The size of the picture that --pixel is in [default: the scene's, or 1920x1080]
    #[arg(long, value_name = "WxH")]
    size: Option<Size>,
    #[command(flatten)]
    overrides: Overrides,
}

#[derive(Serialize)]
struct Report {
    /// West, south, east, north.
    bbox: Option<[f64; 4]>,
    buildings: usize,
    solids: usize,
    guessed_heights: usize,
    tallest_m: Option<f64>,
    areas: usize,
    lines: usize,
    trees: usize,
    dem: Option<Dem>,
    warnings: Vec<Warning>,
    points: Vec<Point>,
    pick: Option<Pick>,
    #[serde(skip)]
    pixel: Option<[u32; 2]>,
}

#[derive(Serialize)]
struct Dem {
    min_m: f32,
    max_m: f32,
    voids: u64,
}

#[derive(Serialize)]
struct Point {
    lon: f64,
    lat: f64,
    ground_m: f64,
    /// Of the roof, deck, water or ground that rain would fall on.
    surface_m: f64,
    water: bool,
    building: Option<String>,
}

pub fn run(args: Args, common: &Common) -> Result<ExitCode> {
    let mut scene = Scene::open(&args.inputs, &args.overrides.set)?;
    scene.size = args.size.unwrap_or(scene.size);
    if args.pixel.is_none() {
        scene.world.focus = scene.world.focus.or(args.at.first().copied());
    }
    let options = Options { cache_bytes: common.cache_bytes(), ..Options::default() };
    let world = options.load_world(&scene)?;
    let (mut warnings, mut pick) = (world.warnings(), None);
    if let Some([x, y]) = args.pixel {
        let mut viewer = Viewer::with_world(world.clone(), &scene, options)?;
        (warnings, pick) = (viewer.take_warnings(), viewer.pick(x, y)?);
    }
    warnings.extend(args.at.iter().filter_map(|&place| world.place_warning(place)));
    let space = Space::new(world.clone(), options.cache_bytes / 8);
    let city = world.city();
    let solids = city.buildings.iter().flat_map(|building| &building.solids);
    let report = Report {
        bbox: world.data_bbox().map(|bbox| [bbox.west, bbox.south, bbox.east, bbox.north]),
        buildings: city.buildings.len(),
        solids: solids.clone().count(),
        guessed_heights: solids.clone().filter(|solid| solid.height_guessed).count(),
        tallest_m: solids.map(|solid| solid.height_m).reduce(f64::max),
        areas: city.areas.len(),
        lines: city.lines.len(),
        trees: city.trees.len(),
        dem: world.terrain().statistics()?.map(|dem| Dem { min_m: dem.min_m, max_m: dem.max_m, voids: dem.voids }),
        warnings,
        points: args.at.iter().map(|&place| point(&world, &space, place)).collect(),
        pick,
        pixel: args.pixel,
    };
    world.terrain().check()?;
    common.warn(&report.warnings);
    common.report(&report, &report)?;
    Ok(ExitCode::SUCCESS)
}

fn point(world: &World, space: &Space, place: LonLat) -> Point {
    let (LonLat { lon, lat }, origin) = (place, world.frame().origin());
    if facett::geo::wrap_deg(lon - origin.lon).abs().max((lat - origin.lat).abs()) > FRAME_REACH_DEG {
        let sample = world.terrain().sample(&[place], 0.0)[0];
        let ground_m = sample.height_m.into();
        return Point { lon, lat, ground_m, surface_m: ground_m, water: sample.sea > 0.5, building: None };
    }
    let at = world.frame().to_world(place);
    let solids =
        world.city().buildings.iter().flat_map(|building| building.solids.iter().map(move |solid| (building, solid)));
    let highest =
        solids.filter(|(_, solid)| solid.plan.contains(at)).max_by(|a, b| a.1.height_m.total_cmp(&b.1.height_m));
    let (water, building) = (world.class_at(at) == Class::Water, highest.map(|(building, _)| building.source.clone()));
    Point { lon, lat, ground_m: world.ground_m(at), surface_m: space.surface_m(at), water, building }
}

impl Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.bbox {
            Some([west, south, east, north]) => write!(f, "bbox       {west:.5},{south:.5},{east:.5},{north:.5}")?,
            None => write!(f, "bbox       none")?,
        }
        if let Some(tallest_m) = self.tallest_m {
            let Self { buildings, solids, guessed_heights, .. } = self;
            write!(
                f,
                "\nbuildings  {buildings}, of {solids} solids; {guessed_heights} heights guessed; tallest {tallest_m:.1} m"
            )?;
        }
        if self.areas + self.lines + self.trees > 0 {
            write!(f, "\nground     {} areas, {} lines, {} mapped trees", self.areas, self.lines, self.trees)?;
        }
        if let Some(Dem { min_m, max_m, voids }) = self.dem {
            write!(f, "\ndem        {min_m:.1} to {max_m:.1} m; {voids} voids")?;
        }
        write!(f, "\nwarnings   {}", self.warnings.len())?;
        for Point { lon, lat, ground_m, surface_m, water, building } in &self.points {
            let ground = if *water { "water" } else { "ground" };
            write!(f, "\nat         {lon},{lat}: {ground} {ground_m:.2} m, surface {surface_m:.2} m")?;
            building.iter().try_for_each(|source| write!(f, ", building {source}"))?;
        }
        let Some([x, y]) = self.pixel else { return Ok(()) };
        write!(f, "\npixel      {x},{y}: ")?;
        let Some(pick) = &self.pick else { return f.write_str("sky") };
        f.write_str(&format!("{:?}", pick.class).to_lowercase())?;
        pick.source.iter().chain(&pick.name).try_for_each(|word| write!(f, " {word}"))?;
        let point = pick.point;
        write!(
            f,
            " at {:.6},{:.6}, altitude {:.2} m, depth {:.2} m",
            point.lon, point.lat, point.altitude_m, pick.depth_m
        )
    }
}

fn parse_pixel(text: &str) -> Result<[u32; 2], String> {
    let pixel = parse_numbers(text)?;
    if pixel.iter().any(|&number| number < 0.0) {
        Err("pixels count from 0".into())
    } else {
        Ok(pixel.map(|number| number as u32))
    }
}
