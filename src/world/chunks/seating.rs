//! Where buildings stand: on the lowest ground along their outline, or on a plinth if the hill would come through.

use glam::DVec2;

use crate::city::{Building, Seat, Solid};
use crate::world::ground::{Ground, QUAY_HEIGHT_M, Surface};
use crate::world::raster::Bounds;

/// The outline is probed at its corners and at most this far apart.
const PROBE_M: f64 = 9.0;

/// Walls run this far below the lowest ground, and further where the ground beside them is drawn coarsely.
const FOOTING_M: f64 = 2.0;
pub const DEEPEST_FOOTING_M: f64 = 20.0;

const STOREY_M: f64 = 3.0;

#[derive(Debug, Clone, Copy)]
pub struct Base {
    /// The altitude that heights count from.
    ground_m: f64,
    lowest_m: f64,
}

impl Base {
    pub fn seat(&self, solid: &Solid, tolerance_m: f64) -> Seat {
        let floor_m = match solid.min_height_m > 0.0 {
            true => self.ground_m + solid.min_height_m,
            false => self.lowest_m - (FOOTING_M + 3.0 * tolerance_m).min(DEEPEST_FOOTING_M),
        };
        Seat { ground_m: self.ground_m, floor_m }
    }
}

pub fn bases(ground: &Ground, buildings: impl Iterator<Item = usize>) -> Vec<Base> {
    let mut probes = Vec::new();
    let probed = buildings.map(|building| {
        let (building, first) = (&ground.land.atlas.city.buildings[building], probes.len());
        for (from, to) in building.outline.sides() {
            let steps = (from.distance(to) / PROBE_M) as u32 + 1;
            probes.extend((0..steps).map(|step| from.lerp(to, f64::from(step) / f64::from(steps))));
        }
        let outline = first..probes.len();
        probes.push(building.outline.centroid());
        (building, outline)
    });
    let probed: Vec<_> = probed.collect();
    let heights_m = ground.at_points(&probes, Surface::QuayTop);
    let base = |(building, outline): (&Building, std::ops::Range<usize>)| {
        let centre = probes[outline.end];
        let lowest_m = heights_m[outline.clone()].iter().copied().fold(f64::MAX, f64::min);
        let mut highest_m = heights_m[outline.clone()].iter().copied().fold(f64::MIN, f64::max);
        if heights_m[outline.end] > highest_m && building.outline.contains(centre) {
            highest_m = heights_m[outline.end];
        }
        let deck_m = if is_on_pier(ground, centre) { f64::from(QUAY_HEIGHT_M) } else { 0.0 };
        Base { ground_m: (lowest_m + deck_m).max(highest_m - headroom_m(building)), lowest_m }
    };
    probed.into_iter().map(base).collect()
}

/// How far the ground may rise above the base before the building must be lifted.
fn headroom_m(building: &Building) -> f64 {
    let headroom_m =
        |solid: &Solid| solid.height_m - solid.roof.height_m - if solid.height_guessed { STOREY_M } else { 0.0 };
    building.solids.iter().map(headroom_m).fold(0.0, f64::max)
}

fn is_on_pier(Ground { land, waters }: &Ground, point: DVec2) -> bool {
    let mut areas =
        land.atlas.piers.touching(Bounds::at(point)).into_iter().filter(|&pier| pier < land.atlas.city.areas.len());
    areas.any(|area| land.atlas.region(area).contains(point)) && waters.contains(land, point)
}
