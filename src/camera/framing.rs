//! What a scene holds, and the view of it that a camera takes when it is given none.

use glam::{DVec2, DVec3};

use super::{Stance, ViewKeys};
use crate::city::Building;
use crate::geo::{Bbox, LonLat, wrap_deg};
use crate::terrain::Provenance;
use crate::world::World;
use crate::world::query::Space;

/// With the default lens, this leaves a strip of sky.
const PITCH_DEG: f64 = -17.0;
/// For a `look_at` with no distance, and a world with nothing in it.
const DISTANCE_M: f64 = 1000.0;
/// A larger town is shown in part, since houses would be specks.
const MAX_TOWN_RADIUS_M: f64 = 900.0;
/// Likewise for land, which the haze would hide.
const MAX_LAND_RADIUS_M: f64 = 6000.0;
const LAND_SAMPLES: u32 = 48;
const LANDMARKS: usize = 6;

pub struct Subject {
    pub centre: DVec3,
    radius_m: f64,
    /// How far its tall things stand above the centre.
    height_m: f64,
    /// Never empty.
    pub landmarks: Vec<Landmark>,
}

pub struct Landmark {
    pub point: DVec3,
    /// From how far it fits in a picture.
    pub distance_m: f64,
}

/// A building, or a sample of land.
#[derive(Clone, Copy)]
struct Spot {
    at: DVec2,
    weight: f64,
    size_m: f64,
    /// Above the ground.
    height_m: f64,
    /// Landmarks are the spots with most of this.
    prominence: f64,
}

/// The first view: `keys`, and whatever they leave open chosen to show the data.
pub fn opening(space: &Space, keys: &ViewKeys, aspect: f64) -> Stance {
    let world = space.world();
    if keys.position.is_some() {
        return Stance::default().with(keys, world);
    }
    let subject = keys.look_at.is_none().then(|| Subject::near(space, DVec2::ZERO, f64::INFINITY));
    let mut stance = Stance::default();
    stance.fov_deg = keys.fov_deg.unwrap_or(stance.fov_deg);
    stance.pitch_deg = keys.pitch_deg.unwrap_or(if keys.ortho_height_m.is_some() { -90.0 } else { PITCH_DEG });
    let (mut target, mut distance_m) = (DVec3::ZERO, DISTANCE_M);
    if let Some(subject) = subject {
        (target, distance_m) = (subject.centre, subject.distance_m(stance.fov_deg, aspect));
        if keys.ortho_height_m.is_none() {
            stance.bearing_deg = keys.bearing_deg.unwrap_or_else(|| subject.best_bearing_deg(world));
            stance = over_the_hills(space, stance, target, keys.distance_m.unwrap_or(distance_m));
        }
    }
    // A parallel view shows only what is ahead of the eye's plane, whose lower edge must stay above the ground.
    let slope = libm::tan(stance.pitch_deg.abs().clamp(5.0, 89.0).to_radians());
    distance_m += keys.ortho_height_m.map_or(0.0, |height_m| height_m / slope + height_m / 4.0);
    stance.orbiting(target, distance_m.min(super::REACH_M), world.frame()).with(keys, world)
}

/// Steepens the view until the eye is well above the ground and no hill hides the target.
fn over_the_hills(space: &Space, mut stance: Stance, target: DVec3, distance_m: f64) -> Stance {
    let world = space.world();
    loop {
        let eye = stance.orbiting(target, distance_m, world.frame()).eye;
        let is_above = |share: f64| {
            let point = target.lerp(eye, share);
            point.z > world.ground_m(point.truncate()) + 0.1 * share * distance_m
        };
        if stance.pitch_deg < -60.0 || (2..=8).all(|eighths| is_above(f64::from(eighths) / 8.0)) {
            return stance;
        }
        stance.pitch_deg -= 4.0;
    }
}

impl Subject {
    /// The thick of the buildings, else the high ground. Files' own bounds are often far wider than either.
    /// Only what lies within `reach_m` of `at` counts, unless nothing does.
    pub fn near(space: &Space, at: DVec2, reach_m: f64) -> Self {
        let world = space.world();
        let houses: Vec<_> = world.city().buildings.iter().map(house).collect();
        let (mut spots, max_radius_m) = match world.terrain().bbox() {
            Some(bbox) if houses.is_empty() => (land(world, bbox), MAX_LAND_RADIUS_M),
            _ => (houses, MAX_TOWN_RADIUS_M),
        };
        let is_near = |spot: &Spot| spot.at.distance(at) <= reach_m;
        if spots.iter().any(is_near) {
            spots.retain(is_near);
        }
        let on_ground = |at: DVec2, height_m: f64| at.extend(world.ground_m(at) + height_m);
        let Some(middle) = thickest(&spots, max_radius_m) else {
            let centre = on_ground(DVec2::ZERO, 0.0);
            let landmarks = vec![Landmark { point: centre, distance_m: DISTANCE_M }];
            return Self { centre, radius_m: DISTANCE_M, height_m: 0.0, landmarks };
        };
        let mut near: Vec<_> =
            spots.into_iter().filter(|spot| spot.at.distance(middle) <= 1.5 * max_radius_m).collect();
        let mut reaches_m: Vec<_> = near.iter().map(|spot| spot.at.distance(middle) + spot.size_m).collect();
        reaches_m.sort_by(f64::total_cmp);
        let radius_m = reaches_m[reaches_m.len() * 17 / 20].min(max_radius_m);
        near.retain(|spot| spot.at.distance(middle) <= radius_m.max(reaches_m[0]));
        near.sort_by(|a, b| b.prominence.total_cmp(&a.prominence));
        let mut landmarks: Vec<Landmark> = Vec::new();
        for spot in &near {
            if landmarks.len() < LANDMARKS
                && landmarks.iter().all(|other| other.point.truncate().distance(spot.at) > radius_m / 3.0)
            {
                landmarks
                    .push(Landmark { point: on_ground(spot.at, spot.height_m / 2.0), distance_m: 2.2 * spot.height_m });
            }
        }
        let height_m = near[0].height_m;
        Self { centre: on_ground(middle, height_m * 0.4), radius_m, height_m, landmarks }
    }

    /// From how far it fills a picture.
    pub fn distance_m(&self, fov_deg: f64, aspect: f64) -> f64 {
        let half_height = libm::tan(fov_deg.to_radians() / 2.0);
        let for_width_m = 1.15 * self.radius_m / (half_height * aspect.min(1.8));
        for_width_m.max(0.85 * self.height_m / half_height).max(40.0)
    }

    /// Towards rising ground, which makes a backdrop; else with the afternoon sun from the side, which shows relief.
    fn best_bearing_deg(&self, world: &World) -> f64 {
        let lit_deg = if world.frame().origin().lat >= 0.0 { 340.0 } else { 200.0 };
        let score = |bearing_deg: f64| {
            let way = DVec2::from_angle((90.0 - bearing_deg).to_radians()) * self.radius_m;
            let height_m = |radii: f64| world.ground_m(self.centre.truncate() + way * radii);
            let rise = (height_m(1.0) + height_m(2.0) - height_m(-1.0) - height_m(-2.0)) / (6.0 * self.radius_m);
            rise - 0.05 * wrap_deg(bearing_deg - lit_deg).abs() / 90.0
        };
        let scored = (0..18).map(|index| f64::from(index) * 20.0).map(|bearing_deg| (score(bearing_deg), bearing_deg));
        scored.max_by(|a, b| a.0.total_cmp(&b.0)).map_or(lit_deg, |(_, bearing_deg)| bearing_deg)
    }
}

fn house(building: &Building) -> Spot {
    let (min, max) = building.outline.bounds();
    let height_m = building.solids.iter().map(|solid| solid.height_m).fold(0.0, f64::max);
    // The root keeps one vast shed from outweighing a town.
    let weight = (building.outline.area_m2() * height_m).sqrt() + 1.0;
    Spot { at: min.midpoint(max), weight, size_m: min.distance(max) / 2.0, height_m, prominence: height_m }
}

/// A grid of samples over the DEMs, weighted towards the high ones.
fn land(world: &World, bbox: Bbox) -> Vec<Spot> {
    let (terrain, frame) = (world.terrain(), world.frame());
    // Of a whole continent, only the part about the origin is read.
    let is_vast = bbox.width_deg().max(bbox.north - bbox.south) > 3.0
        && terrain.provenance(frame.origin()) == Provenance::Measured;
    let (centre, span_deg) = if is_vast {
        (frame.origin(), DVec2::ONE)
    } else {
        (bbox.centre(), DVec2::new(bbox.width_deg(), bbox.north - bbox.south))
    };
    let spot = |index: u32| {
        let cell = DVec2::new((index % LAND_SAMPLES).into(), (index / LAND_SAMPLES).into());
        let offset = (cell + 0.5) / f64::from(LAND_SAMPLES) - 0.5;
        let (lon, lat) = (centre.lon + offset.x * span_deg.x, centre.lat + offset.y * span_deg.y);
        let place = LonLat::new(wrap_deg(lon), lat.clamp(-90.0, 90.0));
        let (at, prominence) = (frame.to_world(place), terrain.elevation_at(place).max(0.0));
        // Weight falls off towards the edge of the data, to keep that out of the picture.
        let weight = (prominence + 0.01) * (0.5 - offset.abs().max_element()).min(0.25);
        let is_usable = terrain.provenance(place) == Provenance::Measured && at.length() < super::REACH_M;
        is_usable.then_some(Spot { at, weight, size_m: 0.0, height_m: 0.0, prominence })
    };
    (0..LAND_SAMPLES * LAND_SAMPLES).filter_map(spot).collect()
}

/// The middle of the circle that holds the most weight: the best cell of a grid, then a mean shift.
fn thickest(spots: &[Spot], radius_m: f64) -> Option<DVec2> {
    let mut cells = std::collections::BTreeMap::<[i32; 2], (f64, DVec2)>::new();
    for spot in spots {
        cells.entry((spot.at / (radius_m / 2.0)).floor().as_ivec2().to_array()).or_insert((0.0, spot.at)).0 +=
            spot.weight;
    }
    let around = |[x, y]: [i32; 2]| -> f64 {
        (0..9).filter_map(|index| cells.get(&[x - 1 + index % 3, y - 1 + index / 3])).map(|cell| cell.0).sum()
    };
    let scored = cells.iter().map(|(&cell, &(_, at))| (around(cell), at));
    let mut middle = scored.max_by(|a, b| a.0.total_cmp(&b.0))?.1;
    for _ in 0..5 {
        let within = spots.iter().filter(|spot| spot.at.distance_squared(middle) <= radius_m * radius_m);
        let sum: DVec3 = within.map(|spot| spot.at.extend(1.0) * spot.weight).sum();
        middle = sum.truncate() / sum.z;
    }
    Some(middle)
}
