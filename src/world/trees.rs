//! Trees: those that are mapped, rows, orchards, and a jittered grid wherever the painted cover holds some.

use std::sync::Arc;

use glam::DVec2;

use super::atlas::stations;
use super::ground::{Ground, Surface};
use super::paint::{Conifers, Detail, Ink, is_open_sea, lamplight_about, longest_side};
use super::raster::{Bounds, Cap, Field, Grid, Mask, Mix, floor, hash, unit};
use super::{PageKey, Tree, World};
use crate::cache::Weigh;
use crate::city::{AreaKind, LineKind};

/// Trees are placed 256 m at a time.
const LEVEL: u8 = 8;

/// A closed wood has this many trees along a page: one every 6.4 m.
const TREES_ACROSS: i64 = 40;

/// The thickest clump has this many times the mean density.
const CLUMPING: f32 = 3.0;

/// Bare rock has shrubs on this share of the places that a wood has trees.
const SHRUBS: f32 = 0.3;

const ROW_SPACING_M: f64 = 8.0;
const ORCHARD_SPACING_M: f64 = 7.0;

/// Summer foliage, from dark to yellowish.
const LEAVES: [[f32; 3]; 2] = [[48.0, 70.0, 38.0], [92.0, 106.0, 50.0]];
const NEEDLES: [[f32; 3]; 2] = [[36.0, 58.0, 40.0], [56.0, 78.0, 46.0]];

impl Weigh for Vec<Tree> {
    fn bytes(&self) -> usize {
        size_of_val(self.as_slice())
    }
}

/// A tree with no altitude yet.
struct Seedling {
    position: DVec2,
    /// Typical, unless `exact`.
    height_m: f32,
    exact: bool,
    /// `None` leaves it to the climate.
    conifer: Option<bool>,
}

impl World {
    /// Whether any tree may stand on the page. Quick at every level.
    pub fn has_trees(&self, key: PageKey) -> bool {
        let (land, grid) = (&self.ground.land, Grid::of_page(key, 32));
        let (atlas, bounds) = (&land.atlas, grid.bounds());
        let mapped = atlas.trees.any(bounds) || atlas.areas.any(bounds) || atlas.lines.any(bounds);
        let wild = || land.spacing_m(bounds).is_some() && (key.level > 11 || !is_open_sea(&self.ground, grid));
        mapped || atlas.buildings.any(bounds.padded(200.0)) || wild()
    }

    /// The trees whose feet are on a page. Never uses rayon.
    pub fn trees(&self, key: PageKey) -> Vec<Tree> {
        match key.level {
            ..=LEVEL => {
                let (Bounds { min, max }, trees) =
                    (key.bounds(), self.planted(PageKey::containing(key.centre(), LEVEL)));
                let is_on_page =
                    |tree: &&Tree| tree.foot.truncate().cmpge(min).all() && tree.foot.truncate().cmplt(max).all();
                trees.iter().filter(is_on_page).copied().collect()
            }
            _ if self.has_trees(key) => key.children().into_iter().flat_map(|child| self.trees(child)).collect(),
            _ => Vec::new(),
        }
    }

    pub(super) fn trees_near(&self, bounds: Bounds) -> Vec<Tree> {
        let mut near = Vec::new();
        for key in PageKey::touching(bounds, LEVEL) {
            near.extend(self.planted(key).iter().filter(|tree| bounds.touches(Bounds::at(tree.foot.truncate()))));
        }
        near
    }

    fn planted(&self, key: PageKey) -> Arc<Vec<Tree>> {
        self.plantings.get(key, || if self.has_trees(key) { self.plant(key) } else { Vec::new() })
    }

    fn plant(&self, key: PageKey) -> Vec<Tree> {
        let grid = Grid::of_page(key, 64);
        let inks = self.painter.inks(&self.ground, grid, Detail::Classes);
        let mut seedlings = self.mapped_seedlings(key);
        seedlings.retain(|seedling| {
            PageKey::containing(seedling.position, LEVEL) == key && self.has_room(seedling.position, &inks)
        });
        // Where mappers have put in the trees, the rest of the ground is taken to have fewer.
        let thinning = 1.0 / (1.0 + seedlings.len() as f32 / 50.0);
        let (covered, conifers) = (self.covered(grid), Conifers::at(&self.ground.land, key.centre()));
        let is_stony = inks.values.iter().any(|ink| ink.stone() > 0.0);
        let shrubs =
            if is_stony { SHRUBS * conifers.below_treeline(self.rough_ground_m(key.centre()) as f32) } else { 0.0 };
        seedlings.extend(
            scattered(key, &inks, thinning, shrubs)
                .filter(|seedling| covered.as_ref().is_none_or(|covered| covered.at(seedling.position) < 0.02)),
        );
        let positions: Vec<_> = seedlings.iter().map(|seedling| seedling.position).collect();
        let altitudes_m = self.ground.at_points(&positions, Surface::QuayTop);
        let lamps = lamplight_about(&self.painter, &self.ground.land, Grid::of_page(key, 32));
        let grow =
            |(seedling, altitude_m): (&Seedling, f64)| seedling.grow(altitude_m, conifers, lamps.at(seedling.position));
        seedlings.iter().zip(altitudes_m).map(grow).collect()
    }

    /// Whether a mapped tree stands clear and dry.
    fn has_room(&self, point: DVec2, inks: &Field<Ink>) -> bool {
        let (Ground { land, waters }, water) = (&self.ground, inks.at(point).water());
        (water == 0.0 || (water < 1.0 && !waters.contains(land, point))) && land.atlas.is_clear(point)
    }

    fn mapped_seedlings(&self, key: PageKey) -> Vec<Seedling> {
        let (atlas, bounds) = (&self.ground.land.atlas, key.bounds());
        let planted = |position, height_m| Seedling { position, height_m, exact: false, conifer: Some(false) };
        let mut seedlings = Vec::new();
        for tree in atlas.trees.touching(bounds).into_iter().map(|tree| atlas.city.trees[tree]) {
            let (height_m, exact) = (tree.height_m.unwrap_or(10.5) as f32, tree.height_m.is_some());
            seedlings.push(Seedling { position: tree.position, height_m, exact, conifer: Some(tree.conifer) });
        }
        let lines = atlas.lines.touching(bounds).into_iter().map(|line| &atlas.city.lines[line]);
        for row in lines.filter(|line| line.kind == LineKind::TreeRow) {
            stations(&row.points, 0.0, ROW_SPACING_M, bounds, |_, place, _| seedlings.push(planted(place, 11.0)));
        }
        for area in
            atlas.areas.touching(bounds).into_iter().filter(|&area| atlas.city.areas[area].kind == AreaKind::Orchard)
        {
            let (origin, along) = longest_side(&atlas.city.areas[area].polygon);
            let centre = DVec2::new(along.x, -along.y).rotate(key.centre() - origin) / ORCHARD_SPACING_M;
            let reach = (key.side_m() * 0.71 / ORCHARD_SPACING_M) as i64 + 1;
            let steps = |centre: f64| (floor(centre) - reach..=floor(centre) + reach).map(|step| step as f64 + 0.5);
            let places = steps(centre.y).flat_map(|y| {
                steps(centre.x).map(move |x| origin + along.rotate(DVec2::new(x, y)) * ORCHARD_SPACING_M)
            });
            let inside =
                places.filter(|&place| bounds.touches(Bounds::at(place)) && atlas.region(area).contains(place));
            seedlings.extend(inside.map(|place| planted(place, 4.5)));
        }
        seedlings
    }

    /// How much of each node is under a building or a bridge.
    fn covered(&self, grid: Grid) -> Option<Field<f32>> {
        let (atlas, mut mask) = (&self.ground.land.atlas, Mask::new(grid));
        for building in atlas.buildings.touching(grid.bounds()) {
            atlas.city.buildings[building].outline.rings().for_each(|ring| mask.ring(ring));
        }
        let lines = atlas.lines.touching(grid.bounds().padded(2.0)).into_iter().map(|line| &atlas.city.lines[line]);
        lines.filter(|line| line.bridge).for_each(|line| mask.stroke(&line.points, line.width_m + 4.0, Cap::Butt));
        (!mask.is_empty()).then(|| mask.coverage())
    }
}

impl Seedling {
    fn grow(&self, altitude_m: f64, conifers: Conifers, lamplight: f32) -> Tree {
        let Self { position, height_m, exact, conifer } = *self;
        let (x, y) = (floor(position.x * 8.0), floor(position.y * 8.0));
        // Trees of one stand, 32 m across, are alike.
        let (dice, stand) = (hash(x, y, 8), hash((x + y / 2) >> 8, (y - x / 2) >> 8, 12));
        let alike = |byte: usize| unit(dice, byte).mix(unit(stand, byte), 0.35);
        let conifer = conifer.unwrap_or(
            unit(dice, 0) < 0.04 + 0.92 * conifers.share(altitude_m as f32 + (unit(stand, 0) - 0.5) * 300.0),
        );
        let height_m = if exact { height_m } else { height_m * (0.6 + 0.8 * alike(1)) };
        let spread = if conifer { 0.2 } else { 0.31 } * (0.85 + 0.3 * unit(dice, 2));
        let [dark, light] = if conifer { NEEDLES } else { LEAVES };
        let [red, green, blue] = dark.mix(light, alike(3) * alike(3).max(0.5));
        let (crown_radius_m, color) = ((height_m * spread + 0.4).min(7.0), [red as u8, green as u8, blue as u8]);
        Tree { foot: position.extend(altitude_m), height_m, crown_radius_m, conifer, color, lamplight }
    }
}

fn scattered(key: PageKey, inks: &Field<Ink>, thinning: f32, shrubs: f32) -> impl Iterator<Item = Seedling> {
    let cells = |page: i32| i64::from(page) * TREES_ACROSS..(i64::from(page) + 1) * TREES_ACROSS;
    let spacing_m = key.side_m() / TREES_ACROSS as f64;
    let sprout = move |(x, y): (i64, i64)| {
        let dice = hash(x, y, 7);
        let position = DVec2::new(x as f64 + f64::from(unit(dice, 0)), y as f64 + f64::from(unit(dice, 1))) * spacing_m;
        let (density, luck) = (inks.nearest(position).trees(), unit(dice, 2));
        if luck > 1.0 - shrubs && unit(dice, 3) < inks.at(position).stone() && inks.at(position).is_open() {
            return Some(Seedling { position, height_m: 4.5, exact: false, conifer: Some(false) });
        }
        if luck > density * CLUMPING {
            return None;
        }
        // Outside woods, trees come in clumps.
        let clump = unit(hash(x.div_euclid(3), (y + x.div_euclid(3)).div_euclid(3), 9), 0);
        let chance = density * (clump * clump * CLUMPING * thinning).mix(1.0, density * density);
        let stands = luck < chance && inks.at(position).is_open();
        // Parks and gardens are planted mostly with broadleaves, whatever the climate.
        let conifer = (density > 0.15 && density < 0.5 && unit(dice, 3) < 0.7).then_some(false);
        stands.then(|| Seedling { position, height_m: 8.5.mix(15.0, density.sqrt()), exact: false, conifer })
    };
    cells(key.y).flat_map(move |y| cells(key.x).map(move |x| (x, y))).filter_map(sprout)
}
