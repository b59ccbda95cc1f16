//! Waterfronts as water mirrors them: walls as soft patches, and lamps and windows as streaks towards the eye.

use std::sync::OnceLock;

use glam::{DVec2, DVec3, Vec3, Vec4};
use rayon::prelude::*;

use super::camera::Camera;
use super::lighting::on_wall;
use super::streaks::Streak;
use crate::city::Pattern;
use crate::geo::Patch;
use crate::render::bounds::Bounds;
use crate::render::layout::{Environment, REFLECTION_CELL_PX, Rect};
use crate::render::pack::record;
use crate::render::shade::color::albedo;
use crate::render::shade::lit_bays;
use crate::world::{FaceSetting, Front, LONGEST_FRONT_M, Mirrored, PageKey, World};

/// How far ripples draw out the image of a wall, and of a light, in radians.
const WALL_SPREAD_RAD: f64 = 0.012;
const LIGHT_SPREAD_RAD: f64 = 0.065;
const LIGHT_HALF_WIDTH_M: f64 = 2.0;

/// The light of windows and floodlights.
const WARM: Vec3 = Vec3::new(1.0, 0.75, 0.45);
/// A tower's streaks grow longer rather than brighter: this much lit glass in one bay gives half the most.
const HALF_BRIGHT_M2: f32 = 14.0;

/// Images fade out between these sizes of pixel.
const FADE_M: [f64; 2] = [3.0, 4.5];

/// The ground's pages that give a waterfront's altitude, and how far above and below theirs its walls and images may lie.
const GROUND_LEVEL: u8 = 13;
const MARGINS_M: [f64; 2] = [-500.0, 100.0];

/// A wall or a light, in the render frame.
struct Source {
    /// At the water's level.
    foot: DVec3,
    height_m: f64,
    waterward: DVec3,
    far_side_m: f64,
    /// From one end of its length of wall to the other.
    side: Option<DVec3>,
    /// If the wall itself is mirrored.
    albedo: Option<Vec3>,
    light: Vec3,
}

pub struct Reflections(Vec<(PageKey, Bounds, OnceLock<Vec<Source>>)>);

impl Reflections {
    pub fn new(world: &World) -> Self {
        let page = |key: PageKey| {
            // Walls overhang the page that holds their building's middle.
            let crate::world::Bounds { min, max } = key.bounds().padded(key.side_m() / 2.0);
            let ground = world.ground_page(PageKey::containing(key.centre(), GROUND_LEVEL));
            let (low_m, high_m) = (f64::from(ground.min_m) + MARGINS_M[0], f64::from(ground.max_m) + MARGINS_M[1]);
            (key, Bounds::around(world.frame(), min.extend(low_m), max.extend(high_m)), OnceLock::new())
        };
        Self(world.waterfront_pages().into_par_iter().map(page).collect())
    }

    /// Those of the whole picture. A parallel view has none.
    pub fn streaks(&self, world: &World, camera: &Camera, light: &Environment) -> Vec<Streak> {
        let volume = camera.volume(Rect::sized(camera.view.width, camera.view.height));
        let is_seen = |bounds: &Bounds| {
            camera.projection.perspective > 0.0 && camera.finest_pixel_m(bounds) < FADE_M[1] && volume.touches(bounds)
        };
        let seen: Vec<_> = self.0.iter().filter(|page| is_seen(&page.1)).collect();
        let sources = seen.into_par_iter().flat_map_iter(|(key, _, sources)| {
            sources.get_or_init(|| {
                let patch = world.frame().patch(key.centre(), key.side_m());
                world.waterfront(*key).into_iter().flat_map(|front| Source::all(&patch, front)).collect()
            })
        });
        sources.flat_map_iter(|source| source.streaks(camera, light)).flatten().collect()
    }
}

impl Source {
    fn all(patch: &Patch, (front, top_m, shore): Mirrored) -> Vec<Self> {
        let at = |point: DVec2| patch.to_render(point.extend(shore.level_m));
        let source = |place: DVec2, side: Option<DVec3>, albedo: Option<Vec3>, light: Vec3| {
            let (foot, far_side_m) = (at(place), shore.far_side_m);
            let waterward = at(place + shore.waterward) - foot;
            Self { foot, height_m: top_m - shore.level_m, waterward, far_side_m, side, albedo, light }
        };
        match front {
            Front::Lamp { foot, light } => vec![source(foot, None, None, light.into())],
            Front::Wall { ends: [from, to], finish } => {
                let floodlit = matches!(finish.pattern, Pattern::Monument | Pattern::Lantern);
                let light = WARM * (f32::from(floodlit) * (from.distance(to) / LONGEST_FRONT_M) as f32 * 0.44);
                vec![source(from.midpoint(to), Some(at(to) - at(from)), Some(albedo(finish.color)), light)]
            }
            Front::Facade { wall, seed, below_m } => {
                let setting = FaceSetting { seed, ..FaceSetting::default() };
                let bays = lit_bays(record(patch, &wall, &setting, None), (below_m / wall.size_m.y) as f32);
                let (from, step) =
                    (wall.origin.truncate(), wall.normal.truncate().perp() * wall.size_m.x / bays.len() as f64);
                let side = Some(at(from + step) - at(from));
                let column = |(lit_m2, bay): (f32, u32)| {
                    let light = WARM * (lit_m2 / (lit_m2 + HALF_BRIGHT_M2) * 0.6);
                    source(from + step * (f64::from(bay) + 0.5), side, None, light)
                };
                bays.into_iter().zip(0..).filter(|bay| bay.0 > 0.0).map(column).collect()
            }
        }
    }

    /// Of the wall, and of its light.
    fn streaks(&self, camera: &Camera, light: &Environment) -> [Option<Streak>; 2] {
        let (up, to_eye) = (camera.projection.zenith.as_dvec3(), camera.view.eye - self.foot);
        let (eye_m, level) = (to_eye.dot(up), to_eye.reject_from_normalized(up));
        let (distance_m, pixel_m) = (level.length(), camera.pixel_m(to_eye.length()));
        let normal = self.side.map_or(level, |side| side.cross(up)).normalize_or_zero();
        let turned = normal.dot(level) / distance_m;
        // From the land's side, the image would fall on the land.
        let facing = self.waterward.dot(level) / distance_m;
        if !(facing > 0.0 && turned > 0.0 && eye_m > 0.0 && pixel_m < FADE_M[1]) {
            return [None, None];
        }
        let strength = ((facing * 5.0).min(1.0) * ((FADE_M[1] - pixel_m) / (FADE_M[1] - FADE_M[0])).min(1.0)) as f32;
        let streak = |spread_rad: f64, side: DVec3, fades: [f32; 2], light: Vec4| {
            let steepest = (eye_m + self.height_m) / distance_m + spread_rad;
            let whole_m = distance_m - eye_m / steepest;
            let length_m = whole_m.min(self.far_side_m / facing);
            let foot = in_cells(camera, self.foot)?;
            let along = in_cells(camera, self.foot + level * (length_m / distance_m))? - foot;
            let across = in_cells(camera, self.foot + side)? - foot;
            // One too thin for the cells is fainter instead.
            let width = (across.perp_dot(along.normalize_or_zero()).abs() / 1.5).clamp(0.01, 1.0);
            let across =
                across + along.perp().normalize_or_zero() * (1.5 - 1.5 * width).copysign(along.perp_dot(across));
            Some(Streak {
                foot,
                along,
                across,
                fades,
                light: light * (strength * (width * (length_m / whole_m).sqrt()) as f32),
            })
        };
        let wall = self.side.zip(self.albedo).and_then(|(side, albedo)| {
            // Part of it is windows.
            let shining = albedo * on_wall(light, normal.as_vec3(), 0.7) * (0.7 + light.cloudiness);
            // Where images overlap their mean is taken, which would dim the lights among them.
            streak(WALL_SPREAD_RAD, side, [0.01, 0.45], shining.extend(1.0) * (1.0 - 0.7 * light.lights))
        });
        let shining = self.light * (light.lights * turned as f32);
        let side = up.cross(level) * (LIGHT_HALF_WIDTH_M / distance_m);
        let lamp = (shining.x > 0.0)
            .then(|| streak(LIGHT_SPREAD_RAD, side, [0.1, 0.9], shining.extend(shining.x * 0.6) * 2.4));
        [wall, lamp.flatten()]
    }
}

/// `None` far off the axis, where perspective would blow a streak up over the whole picture.
fn in_cells(camera: &Camera, point: DVec3) -> Option<DVec2> {
    let (view, offset) = (&camera.view, point - camera.view.eye);
    let depth_m = Some(offset.dot(view.forward)).filter(|&depth_m| depth_m > 1.0 + offset.length() / 4.0)?;
    let across_px = DVec2::new(offset.dot(view.right), -offset.dot(view.up)) / camera.pixel_m(depth_m);
    Some((across_px + DVec2::new(view.width.into(), view.height.into()) / 2.0) / REFLECTION_CELL_PX.as_dvec2())
}
