//! Buildings, bridges, quays and piers, grouped by place and meshed on demand.

mod bridges;
mod decks;
mod loft;
mod ramps;
mod ranks;
mod seating;
mod waterfront;

use std::collections::BTreeMap;
use std::sync::OnceLock;

use glam::DVec2;
use rayon::prelude::*;

use self::bridges::Bridge;
use self::seating::Base;
use super::ground::{Ground, Surface};
use super::raster::{Bounds, Grid};
use super::{Chunk, ChunkBounds, FaceSetting, PageKey, World, skyline};
use crate::city::{FaceKind, Pattern, Seat};

/// Chunks are 256 m squares, and hold what is centred in them.
const LEVEL: u8 = 8;

/// From this tolerance on, what stands around each face is not looked for.
const FAR_TOLERANCE_M: f64 = 2.0;

/// Bounds are judged from the ground on 64 m cells.
const BOUNDS_SHIFT: i32 = 6;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Member {
    Building(usize),
    Bridge(usize),
    Quay(usize),
    /// As numbered in the atlas.
    Pier(usize),
}

struct Contents {
    key: PageKey,
    members: Vec<Member>,
    /// One for each building among the members.
    bases: OnceLock<Vec<Base>>,
}

pub struct Chunks {
    pub bounds: Vec<ChunkBounds>,
    contents: Vec<Contents>,
    pub bridges: Vec<Bridge>,
}

impl Chunks {
    pub fn new(ground: &Ground) -> Self {
        let (atlas, bridges) = (&ground.land.atlas, bridges::lay(ground));
        let buildings =
            atlas.footprints.iter().enumerate().map(|(index, footprint)| (Member::Building(index), footprint.bounds));
        let decks = bridges.iter().enumerate().map(|(index, bridge)| (Member::Bridge(index), bridge.bounds));
        let quays = ground.waters.quays.iter().enumerate().map(|(index, quay)| (Member::Quay(index), quay.bounds()));
        let piers = atlas.piers.all().into_iter().map(|(index, bounds)| (Member::Pier(index), bounds));
        let mut squares: BTreeMap<PageKey, Vec<(Member, Bounds)>> = BTreeMap::new();
        for (member, bounds) in
            buildings.chain(decks).chain(quays).chain(piers).filter(|(_, bounds)| bounds.size().is_finite())
        {
            squares.entry(PageKey::containing(bounds.centre(), LEVEL)).or_default().push((member, bounds));
        }
        let gather = |(key, mut members): (PageKey, Vec<(Member, Bounds)>)| {
            members.sort_by_cached_key(|(member, bounds)| (z_order(bounds.centre() - key.corner()), *member));
            let bounds = enclose(ground, &bridges, &members);
            (
                bounds,
                Contents {
                    key,
                    members: members.into_iter().map(|(member, _)| member).collect(),
                    bases: OnceLock::new(),
                },
            )
        };
        let (bounds, contents) = Vec::from_iter(squares).into_par_iter().map(gather).unzip();
        Self { bounds, contents, bridges }
    }
}

impl Contents {
    fn buildings(&self) -> impl Iterator<Item = usize> {
        self.members
            .iter()
            .filter_map(|member| if let Member::Building(building) = member { Some(*building) } else { None })
    }

    fn bases(&self, ground: &Ground) -> &[Base] {
        self.bases.get_or_init(|| seating::bases(ground, self.buildings()))
    }
}

/// The place of a point in a chunk along a Z-order curve.
fn z_order(offset_m: DVec2) -> u32 {
    let [x, y] = offset_m.to_array().map(|metres| metres as u32);
    (0..u32::from(LEVEL)).map(|bit| (x >> bit & 1 | (y >> bit & 1) << 1) << (2 * bit)).sum()
}

fn enclose(ground: &Ground, bridges: &[Bridge], members: &[(Member, Bounds)]) -> ChunkBounds {
    let plan = members.iter().fold(Bounds::EMPTY, |plan, (_, bounds)| plan.union(*bounds)).padded(0.5);
    // One huge member must not make for a huge lattice.
    let shift = BOUNDS_SHIFT.max((plan.size().max_element() as u32 / 32).max(1).ilog2() as i32);
    let grid = Grid::covering(plan, shift);
    let relief = ground.land.relief(grid);
    let shaped_m = ground.reshape(&relief, Surface::Ground).values;
    let heights_m = shaped_m.into_iter().chain(relief.values.iter().map(|sample| sample.height_m)).map(f64::from);
    let (low_m, high_m) =
        heights_m.fold((f64::MAX, f64::MIN), |(low_m, high_m), at_m| (low_m.min(at_m), high_m.max(at_m)));
    // What the lattice can miss between its nodes.
    let slack_m = 6.0 + (high_m - low_m) / 3.0;
    let top_m = |(member, _): &(Member, Bounds)| match *member {
        Member::Building(building) => high_m + slack_m + f64::from(ground.land.atlas.footprints[building].top_m),
        Member::Bridge(bridge) => bridges[bridge].altitudes_m()[1],
        Member::Quay(_) | Member::Pier(_) => high_m + slack_m,
    };
    let bottom_m = |(member, _): &(Member, Bounds)| match *member {
        Member::Bridge(bridge) => bridges[bridge].altitudes_m()[0],
        _ => low_m - slack_m - seating::DEEPEST_FOOTING_M,
    };
    ChunkBounds {
        min: plan.min.extend(members.iter().map(bottom_m).fold(f64::MAX, f64::min)),
        max: plan.max.extend(members.iter().map(top_m).fold(f64::MIN, f64::max)),
    }
}

impl Chunk {
    /// Ends a solid at the mesh's last face.
    fn close(&mut self, id: u32, rank: u8) {
        let faces = self.settings.len() as u32..self.mesh.faces.len() as u32;
        if !faces.is_empty() {
            let open =
                FaceSetting { id, seed: 0, rank, blocker_height_m: 0.0, blocker_distance_m: skyline::REACH_M as f32 };
            self.settings.resize(self.mesh.faces.len(), open);
            self.solids.push(faces);
        }
    }
}

impl World {
    pub fn chunks(&self) -> &[ChunkBounds] {
        &self.chunks.bounds
    }

    pub fn has_curtain_walls(&self, chunk: usize) -> bool {
        let mut solids =
            self.chunks.contents[chunk].buildings().flat_map(|building| &self.city().buildings[building].solids);
        solids.any(|solid| solid.wall.pattern == Pattern::Glass)
    }

    /// Meshed afresh, never with rayon. Detail smaller than `tolerance_m` may be left out; 0 keeps all of it.
    pub fn chunk(&self, index: usize, tolerance_m: f64) -> Chunk {
        let (ground, contents) = (&self.ground, &self.chunks.contents[index]);
        let atlas = &ground.land.atlas;
        let ChunkBounds { min, max } = self.chunks.bounds[index];
        let near = Bounds { min: min.truncate(), max: max.truncate() }.padded(skyline::REACH_M);
        // A building that is far larger than its chunk makes do with the skyline about its middle.
        let limit = contents.key.bounds().padded(contents.key.side_m());
        let near = Bounds { min: near.min.max(limit.min), max: near.max.min(limit.max) };
        let grid = Grid::covering(near, if tolerance_m > 0.5 { 3 } else { 2 });
        let skyline_m = (tolerance_m < FAR_TOLERANCE_M).then(|| self.skyline.heights_m(atlas, grid)).flatten();
        let surveys = skyline_m.is_none().then(|| ground.land.survey(grid)).flatten();

        let (mut chunk, mut bases) = (Chunk::default(), contents.bases(ground).iter());
        for &member in &contents.members {
            match member {
                Member::Building(building) => {
                    let Some(base) = bases.next() else { continue };
                    chunk.buildings += 1;
                    let seed = atlas.city.buildings[building].seed();
                    let solids = &atlas.city.buildings[building].solids;
                    for (solid, rank) in solids.iter().zip(ranks::ranks(solids, building)) {
                        let first = chunk.settings.len();
                        solid.add_to(&mut chunk.mesh, base.seat(solid, tolerance_m), tolerance_m);
                        chunk.close(Self::FIRST_BUILDING_ID + building as u32, rank);
                        chunk.settings[first..].iter_mut().for_each(|setting| setting.seed = seed);
                        let centre = Bounds::of(&solid.plan.outer).centre();
                        let above = skyline_m
                            .as_ref()
                            .map(|skyline_m| skyline::roof_blocker(skyline_m, centre, solid.height_m as f32));
                        let typical = surveys.as_ref().map(|surveys| skyline::typical_blocker(surveys.nearest(centre)));
                        for (face, setting) in chunk.mesh.faces[first..].iter().zip(&mut chunk.settings[first..]) {
                            let beside = || {
                                skyline_m.as_ref().map(|skyline_m| skyline::wall_blocker(skyline_m, face)).or(typical)
                            };
                            if let Some(blocker) = if face.kind == FaceKind::Wall { beside() } else { above } {
                                (setting.blocker_height_m, setting.blocker_distance_m) = blocker;
                            }
                        }
                    }
                }
                Member::Bridge(bridge) => {
                    let id = Self::FIRST_BUILDING_ID + (atlas.city.buildings.len() + bridge) as u32;
                    let bridge = &self.chunks.bridges[bridge];
                    let id = if atlas.city.lines[bridge.line].bridge { id } else { Self::ROAD_ID };
                    decks::add(&mut chunk, self, bridge, id, tolerance_m);
                }
                Member::Quay(quay) => waterfront::add_quay(&mut chunk, ground, &ground.waters.quays[quay], tolerance_m),
                Member::Pier(pier) => waterfront::add_pier(&mut chunk, ground, pier, tolerance_m),
            }
        }
        chunk
    }

    /// Where each of a building's solids stands, as in a chunk of no tolerance.
    pub fn seats(&self, building: usize) -> Vec<Seat> {
        let atlas = &self.ground.land.atlas;
        let key = PageKey::containing(atlas.footprints[building].bounds.centre(), LEVEL);
        let chunk = self.chunks.contents.binary_search_by_key(&key, |contents| contents.key);
        let base = chunk.ok().map(|chunk| &self.chunks.contents[chunk]).and_then(|contents| {
            Some(contents.bases(&self.ground)[contents.buildings().position(|member| member == building)?])
        });
        base.iter()
            .flat_map(|base| atlas.city.buildings[building].solids.iter().map(|solid| base.seat(solid, 0.0)))
            .collect()
    }
}
