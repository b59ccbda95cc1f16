//! Trees: those that are mapped, rows, orchards, and a jittered grid wherever the painted cover holds some.

use std::sync::Arc;

use glam::DVec2;

use super::atlas::stations;
use super::ground::Surface;
use super::paint::{Detail, Ink, conifer_share, is_open_sea, longest_side};
use super::raster::{Bounds, Cap, Field, Grid, Mask, Mix, floor, hash, unit};
use super::{PageKey, Tree, World};
use crate::cache::Weigh;
use crate::city::{AreaKind, LineKind};

/// Trees are placed 128 m at a time.
const LEVEL: u8 = 7;

/// A closed wood has this many trees along a page: one every 6.4 m.
const TREES_ACROSS: i64 = 20;

const ROW_SPACING_M: f64 = 8.0;
const ORCHARD_SPACING_M: f64 = 7.0;

/// Summer foliage, from dark to yellowish.
const LEAVES: [[f32; 3]; 2] = [[52.0, 78.0, 40.0], [92.0, 112.0, 50.0]];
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

    /// The trees whose feet are on a page of level 7 (128 m) or above. Never uses rayon.
    pub fn trees(&self, key: PageKey) -> Vec<Tree> {
        match key.level {
            ..=LEVEL => self.planted(PageKey::containing(key.centre(), LEVEL)).to_vec(),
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
        let grid = Grid::of_page(key, 64).padded(1);
        let inks = self.painter.inks(&self.ground, grid, Detail::Classes);
        let mut seedlings = self.mapped_seedlings(key);
        seedlings.retain(|seedling| {
            let ink = inks.nearest(seedling.position);
            PageKey::containing(seedling.position, LEVEL) == key && !ink.is_water() && !ink.is_carriageway()
        });
        // Where mappers have put in the trees, the rest of the ground is taken to have fewer.
        let thinning = 1.0 / (1.0 + seedlings.len() as f32 / 12.0);
        let mapped = seedlings.len();
        seedlings.extend(scattered(key, &inks, thinning));
        if seedlings.is_empty() {
            return Vec::new();
        }
        let covered = self.covered(grid);
        let is_clear = |(index, seedling): &(usize, &Seedling)| match *index < mapped {
            true => covered.at(seedling.position) < 0.3,
            false => around(seedling.position).iter().all(|&point| covered.nearest(point) == 0.0),
        };
        let seedlings: Vec<_> = seedlings.iter().enumerate().filter(is_clear).map(|(_, seedling)| seedling).collect();
        let positions: Vec<_> = seedlings.iter().map(|seedling| seedling.position).collect();
        let altitudes_m = self.ground.at_points(&positions, Surface::QuayTop);
        seedlings.into_iter().zip(altitudes_m).map(|(seedling, altitude_m)| self.grow(seedling, altitude_m)).collect()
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
    fn covered(&self, grid: Grid) -> Field<f32> {
        let (atlas, mut mask) = (&self.ground.land.atlas, Mask::new(grid));
        for building in atlas.buildings.touching(grid.bounds()) {
            atlas.city.buildings[building].outline.rings().for_each(|ring| mask.ring(ring));
        }
        let lines = atlas.lines.touching(grid.bounds().padded(2.0)).into_iter().map(|line| &atlas.city.lines[line]);
        lines.filter(|line| line.bridge).for_each(|line| mask.stroke(&line.points, line.width_m + 4.0, Cap::Butt));
        mask.coverage()
    }

    fn grow(&self, seedling: &Seedling, altitude_m: f64) -> Tree {
        let Seedling { position, height_m, exact, conifer } = *seedling;
        let dice = hash(floor(position.x * 8.0), floor(position.y * 8.0), 8);
        let conifer = conifer.unwrap_or_else(|| {
            unit(dice, 0) < 0.04 + 0.92 * conifer_share(&self.ground.land, position, altitude_m as f32)
        });
        let height_m = if exact { height_m } else { height_m * (0.68 + 0.64 * unit(dice, 1)) };
        let spread = if conifer { 0.2 } else { 0.31 } * (0.85 + 0.3 * unit(dice, 2));
        let [dark, light] = if conifer { NEEDLES } else { LEAVES };
        let color = dark.mix(light, unit(dice, 3) * unit(dice, 3).max(0.4)).map(|channel| channel as u8);
        Tree {
            foot: position.extend(altitude_m),
            height_m,
            crown_radius_m: (height_m * spread + 0.4).min(7.0),
            conifer,
            color,
        }
    }
}

fn around(point: DVec2) -> [DVec2; 4] {
    [DVec2::X, DVec2::Y, -DVec2::X, -DVec2::Y].map(|direction| point + direction * 1.9)
}

fn scattered(key: PageKey, inks: &Field<Ink>, thinning: f32) -> impl Iterator<Item = Seedling> {
    let cells = |page: i32| i64::from(page) * TREES_ACROSS..(i64::from(page) + 1) * TREES_ACROSS;
    cells(key.y).flat_map(move |y| cells(key.x).map(move |x| (x, y))).filter_map(move |(x, y)| {
        let dice = hash(x, y, 7);
        let within = DVec2::new(unit(dice, 0).into(), unit(dice, 1).into());
        let position = (DVec2::new(x as f64, y as f64) + within) * key.side_m() / TREES_ACROSS as f64;
        let density = inks.nearest(position).trees();
        // Outside woods, trees come in clumps.
        let clump = unit(hash(x.div_euclid(3), (y + x.div_euclid(3)).div_euclid(3), 9), 0);
        let chance = density * (clump * clump * 3.0 * thinning).mix(1.0, density * density);
        let is_open = |point: &DVec2| inks.nearest(*point).water() == 0.0 && inks.nearest(*point).road() < 0.3;
        let stands = unit(dice, 2) < chance
            && inks.at(position).road() == 0.0
            && is_open(&position)
            && around(position).iter().all(is_open);
        stands.then_some(Seedling { position, height_m: 8.5.mix(15.0, density.sqrt()), exact: false, conifer: None })
    })
}
