//! What stands near a town's shores, for water to mirror: walls, in short lengths, and street lamps.

use glam::DVec2;

use super::atlas::subdivided;
use super::ground::{Quay, Surface};
use super::paint::Lamp;
use super::raster::{Bounds, Grid};
use super::{PageKey, World, paint};
use crate::city::{Face, FaceKind, Finish, Mesh};

/// Fronts are found 512 m at a time.
const LEVEL: u8 = 9;

/// How far from the shore a tall building, and anything at all, may stand.
const BUILDING_REACH_M: f64 = 220.0;
const LAMP_REACH_M: f64 = 45.0;

/// How tall a building must be, and how near open water, to be mirrored with no quay.
const TALL_M: f32 = 15.0;
const OPEN_REACH_M: f64 = 25.0;

pub const LONGEST_FRONT_M: f64 = 12.0;

/// Water is looked for this far from the shore.
const SOUNDINGS_M: [f64; 7] = [10.0, 20.0, 35.0, 60.0, 110.0, 220.0, 600.0];

/// The nearest water to something.
#[derive(Debug, Clone, Copy)]
pub struct Shore {
    pub level_m: f64,
    /// Unit, and square to the shore. That way, the water has ended by `far_side_m`.
    pub waterward: DVec2,
    pub far_side_m: f64,
}

#[derive(Debug, Clone)]
pub enum Front {
    /// Its outside is on the right.
    Wall {
        ends: [DVec2; 2],
        finish: Finish,
    },
    /// A whole wall, for its windows, and how far they go on below its base.
    Facade {
        wall: Face,
        seed: u32,
        below_m: f64,
    },
    Lamp {
        foot: DVec2,
        light: [f32; 3],
    },
}

/// A front, the altitude of its top, and its water.
pub type Mirrored = (Front, f64, Shore);

impl World {
    /// The pages that may have fronts, in order.
    pub fn waterfront_pages(&self) -> Vec<PageKey> {
        let reaches = self.ground.waters.quays.iter().map(|quay| quay.bounds().padded(BUILDING_REACH_M));
        let mut keys: Vec<_> = reaches.flat_map(|bounds| PageKey::touching(bounds, LEVEL)).collect();
        keys.sort_unstable();
        keys.dedup();
        keys
    }

    /// Those of the buildings and lamps on one such page. Never uses rayon.
    pub fn waterfront(&self, key: PageKey) -> Vec<Mirrored> {
        let (ground, atlas) = (&self.ground, &self.ground.land.atlas);
        let quays = ground.waters.quay_index.touching(key.bounds().padded(BUILDING_REACH_M));
        let quays: Vec<&Quay> = quays.into_iter().map(|quay| &ground.waters.quays[quay]).collect();
        let middles: Vec<DVec2> = quays.iter().map(|quay| quay.ends[0].midpoint(quay.ends[1])).collect();
        let mut shores = vec![None; quays.len()];
        let mut shore_near = |point: DVec2, reach_m: f64| {
            if PageKey::containing(point, LEVEL) != key {
                return None;
            }
            let distances_m = middles.iter().map(|middle| middle.distance(point)).enumerate();
            let (quay, inland_m) = distances_m.min_by(|a, b| a.1.total_cmp(&b.1))?;
            (inland_m < reach_m).then(|| {
                let shore: Shore = *shores[quay].get_or_insert_with(|| self.shore(quays[quay]));
                Shore { far_side_m: shore.far_side_m + inland_m, ..shore }
            })
        };
        let land_m =
            |point: DVec2| f64::from(ground.land.relief(Grid::covering(Bounds::at(point), 5)).nearest(point).height_m);
        let mut fronts = Vec::new();
        for building in atlas.buildings.touching(key.bounds()) {
            let bounds = atlas.footprints[building].bounds;
            let reach_m =
                BUILDING_REACH_M.min(bounds.size().length() / 2.0 + 3.0 * f64::from(atlas.footprints[building].top_m));
            let quayside = shore_near(bounds.centre(), reach_m.max(LAMP_REACH_M));
            let open = if PageKey::containing(bounds.centre(), LEVEL) == key {
                self.open_shores(building)
            } else {
                Vec::new()
            };
            let shores = Vec::from_iter(quayside.into_iter().chain(open));
            let seats = if shores.is_empty() { Vec::new() } else { self.seats(building) };
            let building = &atlas.city.buildings[building];
            for (solid, seat) in building.solids.iter().zip(seats) {
                let mut mesh = Mesh::default();
                // Water mirrors no courtyard.
                let mut solid = solid.clone();
                solid.plan.holes.clear();
                solid.add_to(&mut mesh, seat, 0.0);
                for wall in mesh.faces.into_iter().filter(|face| face.kind == FaceKind::Wall) {
                    let (from, outward) = (wall.origin.truncate(), wall.normal.truncate());
                    let facing = |shore: &Shore| outward.dot(shore.waterward);
                    let best = shores.iter().max_by(|a, b| facing(a).total_cmp(&facing(b)));
                    let Some(&shore) = best.filter(|shore| facing(shore) > -0.5) else { continue };
                    let eaves_m = seat.ground_m.max(shore.level_m) + solid.height_m - solid.roof.height_m / 2.0;
                    let points = subdivided([from, from + outward.perp() * wall.size_m.x], LONGEST_FRONT_M);
                    let lengths = points.array_windows().map(|&ends| Front::Wall { ends, finish: solid.wall });
                    let below_m = seat.ground_m - seat.floor_m.max(shore.level_m);
                    let facade = Front::Facade { wall, seed: building.seed(), below_m };
                    fronts.extend(lengths.chain([facade]).map(|front| (front, eaves_m, shore)));
                }
            }
        }
        paint::visit_lamps(
            &self.painter,
            &ground.land,
            key.bounds(),
            |Lamp { head: foot, height_m, light, .. }| {
                if let Some(shore) = shore_near(foot, LAMP_REACH_M) {
                    fronts.push((Front::Lamp { foot, light }, land_m(foot).max(shore.level_m) + height_m, shore));
                }
            },
        );
        fronts
    }

    /// The wide water right beside a tall building, as on a pier or a cliff, where there is no quay.
    fn open_shores(&self, building: usize) -> Vec<Shore> {
        let (ground, footprint) = (&self.ground, &self.ground.land.atlas.footprints[building]);
        let (centre, reach_m) = (footprint.bounds.centre(), footprint.bounds.size().max_element() / 2.0 + OPEN_REACH_M);
        let is_wet = |point: DVec2| ground.waters.contains(&ground.land, point);
        let ways = [DVec2::X, DVec2::Y, -DVec2::X, -DVec2::Y].into_iter().filter(|_| footprint.top_m > TALL_M);
        let shore = |waterward: DVec2| Shore {
            level_m: ground.at_points(&[centre + waterward * reach_m], Surface::Ground)[0],
            waterward,
            far_side_m: f64::INFINITY,
        };
        ways.filter(|&way| is_wet(centre + way * reach_m) && is_wet(centre + way * (reach_m + 80.0)))
            .map(shore)
            .collect()
    }

    fn shore(&self, quay: &Quay) -> Shore {
        let (ground, [from, to]) = (&self.ground, quay.ends);
        let (middle, waterward) = (from.midpoint(to), (from - to).perp().normalize_or_zero());
        let is_dry = |&out_m: &f64| !ground.waters.contains(&ground.land, middle + waterward * out_m);
        Shore {
            level_m: if quay.body.is_some() { ground.at_points(&[middle], Surface::Ground)[0] } else { 0.0 },
            waterward,
            far_side_m: SOUNDINGS_M.into_iter().find(is_dry).unwrap_or(f64::INFINITY),
        }
    }
}
