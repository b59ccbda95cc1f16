//! Crags, ledges and boulders: solid rock on bare slopes, in the sizes that the DEM is too coarse to hold.
//! Like trees, they are seen and picked, and stop no camera.

mod block;

pub use block::{Block, facet_normal};
use glam::{DVec2, DVec3, Vec2};

use super::atlas::is_within;
use super::crags::add_gullies;
use super::ground::Surface;
use super::paint::{Detail, paint_overlays, slopes};
use super::raster::{Bounds, Grid, Mix, Octaves, hash, ramp, unit};
use super::{PageKey, World};

/// Each of these levels has rocks of its own, about as wide as its cells.
pub const ROCK_LEVELS: [u8; 4] = [10, 9, 8, 6];
const CELLS: usize = 64;

/// Slopes are measured on cells of at least 8 m, and gullies on cells of 16 m.
const SLOPE_SHIFT: i32 = 3;
const RIB_SHIFT: i32 = 4;

/// Rock stands out of slopes from the first of these, and fully by the second.
const STEEP: [f32; 2] = [0.25, 0.7];

#[derive(Debug, Clone, Copy)]
pub struct Rock {
    /// Under the ground.
    pub foot: DVec3,
    pub height_m: f32,
    /// Its radius, pointing down the slope.
    pub downhill_m: Vec2,
    pub block: Block,
    /// The ground's height over the foot, and its fall over one radius, as shares of the height.
    pub buried: [f32; 2],
}

impl Rock {
    /// No rock of a level has a greater radius.
    pub fn largest_m(level: u8) -> f64 {
        f64::from(1u32 << level) / CELLS as f64 * 1.5
    }

    /// The share of the way at which a segment enters it.
    pub fn crossing(&self, from: DVec3, to: DVec3) -> Option<f64> {
        let back = DVec2::new(self.downhill_m.x.into(), (-self.downhill_m.y).into());
        let [from, to] = [from, to].map(|end| {
            let level = back.rotate((end - self.foot).truncate()) / back.length_squared();
            DVec3::new(level.x, (end.z - self.foot.z) / f64::from(self.height_m), -level.y)
        });
        self.block.crossing(from, to)
    }
}

/// A rock with no altitude yet.
struct Site {
    centre: DVec2,
    downhill_m: Vec2,
    dice: u32,
}

impl World {
    /// Whether any rock may stand on the page. Quick at every level.
    pub fn has_rocks(&self, key: PageKey) -> bool {
        let (land, grid) = (&self.ground.land, Grid::of_page(key, CELLS / 4));
        land.spacing_m(grid.bounds()).is_some()
            && (key.level != ROCK_LEVELS[0] || slopes(land.slopes(grid)).values.iter().any(|&slope| slope > STEEP[0]))
    }

    /// Those of a page of one of the [`ROCK_LEVELS`]. Never uses rayon.
    pub fn rocks(&self, key: PageKey) -> Vec<Rock> {
        let (land, grid) = (&self.ground.land, Grid::of_page(key, CELLS));
        // A DEM that is fine enough to show rocks of this size has the real ones.
        let is_missing = land.spacing_m(grid.bounds()).is_some_and(|spacing_m| spacing_m > grid.cell_m() * 1.2);
        if !is_missing || !self.has_rocks(PageKey::containing(key.centre(), ROCK_LEVELS[0])) {
            return Vec::new();
        }
        let sites = self.rock_sites(key, grid);
        let about = |site: &Site| {
            let (down, along) = (site.downhill_m.as_dvec2() * 1.3, site.downhill_m.as_dvec2().perp());
            [DVec2::ZERO, -down, down - along, down + along].map(|offset| site.centre + offset)
        };
        let grounds_m = self.ground.at_points(&Vec::from_iter(sites.iter().flat_map(about)), Surface::Ground);
        sites.iter().zip(grounds_m.as_chunks().0).map(|(site, grounds_m)| site.seated(*grounds_m)).collect()
    }

    fn rock_sites(&self, key: PageKey, grid: Grid) -> Vec<Site> {
        let detail_shift = self.ground.land.detail_shift(grid.bounds());
        let [east, north] = self.gradients(grid.coarsened_to(SLOPE_SHIFT), detail_shift);
        let steepness = slopes([east.clone(), north.clone()]).map(|slope| ramp(STEEP[0], STEEP[1], slope));
        if steepness.values.iter().all(|&steep| steep == 0.0) {
            return Vec::new();
        }
        let inks = self.painter.inks(&self.ground, grid, Detail::Areas);
        if inks.values.iter().all(|ink| ink.stone() == 0.0) {
            return Vec::new();
        }
        // Rock gathers on the ribs between gullies.
        let wide = Grid::covering(grid.bounds(), RIB_SHIFT);
        let ribs = add_gullies(&mut [&east, &north].map(|slopes| slopes.resampled(wide)), RIB_SHIFT + 2);
        let clumps = Octaves { seed: 23, finest_shift: grid.shift + 1, amplitudes: &[0.28, 0.42, 0.42] }.on(grid);
        // Stones lie in the gullies too.
        let least_density = if key.level > 8 { 0.08 } else { 0.32 };
        // A rock reaches about two cells from its centre, and must not hide an overlay.
        let overlaid = paint_overlays(&self.overlays, grid.padded(2))
            .map(|paint| paint.map(|[.., opacity]| f32::from(opacity)).filtered(2, f32::max));
        let site = |(x, y): (i64, i64)| {
            let [luck, dice] = [30, 50].map(|seed| hash(x, y, seed + u32::from(key.level)));
            let centre =
                (DVec2::new(x as f64, y as f64) + Vec2::new(unit(luck, 0), unit(luck, 1)).as_dvec2()) * grid.cell_m();
            let bare = inks.nearest(centre).stone();
            if unit(luck, 2) >= bare * (least_density + 0.8) {
                return None;
            }
            let clump = ramp(-0.5, 0.5, clumps.at(centre) + ribs.as_ref().map_or(0.0, |ribs| ribs.at(centre)));
            if unit(luck, 2) >= bare * steepness.at(centre) * (least_density + clump * 0.8) {
                return None;
            }
            let size = 0.45.mix(1.0, unit(luck, 3) * unit(luck, 3) * (0.4 + 0.6 * clump));
            let radius_m = Rock::largest_m(key.level) * f64::from(size);
            let downhill = Vec2::new(1.0, unit(dice, 0) - 0.5).rotate(-Vec2::new(east.at(centre), north.at(centre)));
            let is_marked = overlaid.as_ref().is_some_and(|overlaid| overlaid.nearest(centre) > 0.0);
            let site = Site { centre, downhill_m: downhill.normalize_or(Vec2::X) * radius_m as f32, dice };
            (!is_marked && self.is_wild(centre, radius_m * Block::REACH)).then_some(site)
        };
        // In squares, since the ground under neighbours is found together.
        let first = [key.x, key.y].map(|page| i64::from(page) * CELLS as i64);
        let cell = |index: i64| (first[0] + index / 64 % 8 * 8 + index % 8, first[1] + index / 512 * 8 + index / 8 % 8);
        (0..(CELLS * CELLS) as i64).map(cell).filter_map(site).collect()
    }

    /// Whether no building, way or stream is within reach.
    fn is_wild(&self, point: DVec2, reach_m: f64) -> bool {
        let (atlas, near) = (&self.ground.land.atlas, Bounds::at(point).padded(reach_m));
        let mut lines = atlas.lines.touching(near).into_iter().map(|line| &atlas.city.lines[line]);
        !atlas.buildings.any(near) && !lines.any(|line| is_within(line, point, line.width_m / 2.0 + reach_m))
    }
}

impl Site {
    /// Its foot is under the lowest ground about it, and its top runs back into the slope as a ledge.
    fn seated(&self, [centre_m, above_m, left_m, right_m]: [f64; 4]) -> Rock {
        let radius_m = f64::from(self.downhill_m.length());
        let foot_m = left_m.min(right_m).min(centre_m).min(above_m) - radius_m * 0.15;
        let top_m =
            centre_m + (above_m - centre_m).max(0.0) * 0.4 + radius_m * f64::from(0.2 + 0.4 * unit(self.dice, 1));
        let height_m = top_m - foot_m;
        Rock {
            foot: self.centre.extend(foot_m),
            height_m: height_m as f32,
            downhill_m: self.downhill_m,
            block: Block::numbered(self.dice >> 24),
            buried: [centre_m - foot_m, (centre_m - left_m.midpoint(right_m)) / 1.3].map(|m| (m / height_m) as f32),
        }
    }
}
