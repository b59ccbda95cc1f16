//! Cover where the map is silent: from slope, altitude and latitude in the wild, and from the buildings in towns.

use glam::DVec2;

use super::canvas::enlarged;
use super::{Ink, palette};
use crate::world::ground::{Ground, Land, Survey};
use crate::world::raster::{Field, Grid, Mix, Octaves, ramp, smooth};

/// Nothing here has detail under 2 m.
const FINEST_SHIFT: i32 = 1;

/// Where woods stand.
const PATCHES: Octaves =
    Octaves { seed: 2, finest_shift: 2, amplitudes: &[0.04, 0.07, 0.12, 0.2, 0.32, 0.5, 0.7, 0.75, 0.6, 0.4] };

/// How dry and stony the soil is.
const SOIL: Octaves =
    Octaves { seed: 3, finest_shift: 2, amplitudes: &[0.2, 0.3, 0.4, 0.5, 0.55, 0.55, 0.5, 0.5, 0.45, 0.4] };

/// The upper limit of trees by latitude, after Körner's "Alpine Treelines".
const TREELINE_M: [(f64, f32); 7] =
    [(0.0, 3800.0), (30.0, 3700.0), (42.0, 2300.0), (47.0, 2050.0), (60.0, 950.0), (69.0, 400.0), (90.0, -1500.0)];

const SNOW_ABOVE_TREES_M: f32 = 640.0;

/// What the latitude decides.
#[derive(Clone, Copy)]
struct Climate {
    treeline_m: f32,
    /// From 0 to 1, highest under the subtropical highs.
    aridity: f32,
    /// 1 where north faces are the shaded ones, -1 where south faces are.
    poleward: f32,
}

impl Climate {
    fn at(land: &Land, northing_m: f64) -> Self {
        let lat = (land.frame.origin().lat + northing_m / 111_200.0).clamp(-90.0, 90.0);
        let band = TREELINE_M.partition_point(|&(limit, _)| limit < lat.abs()).max(1);
        let ((from, low_m), (to, high_m)) = (TREELINE_M[band - 1], TREELINE_M[band]);
        let lat = lat as f32;
        Self {
            treeline_m: low_m.mix(high_m, ramp(from as f32, to as f32, lat.abs())),
            aridity: ramp(46.0, 30.0, lat.abs()) * ramp(10.0, 20.0, lat.abs()),
            poleward: (lat / 20.0).clamp(-1.0, 1.0),
        }
    }

    fn conifer_share(self, altitude_m: f32) -> f32 {
        ramp(-1350.0, -550.0, altitude_m - self.treeline_m)
    }
}

/// How many of a wood's trees are conifers.
pub fn conifer_share(land: &Land, point: DVec2, altitude_m: f32) -> f32 {
    Climate::at(land, point.y).conifer_share(altitude_m)
}

/// One node's circumstances.
struct Site {
    altitude_m: f32,
    /// Rise over run.
    slope: f32,
    /// How steeply it faces away from the sun.
    shade: f32,
    /// Positive in hollows and negative on ridges, about ±1.
    hollow: f32,
    patch: f32,
    soil: f32,
}

pub fn cover(ground: &Ground, grid: Grid) -> Field<Ink> {
    let land = &ground.land;
    let coarse = grid.coarsened_to(FINEST_SHIFT.max(grid.shift + 1));
    let soil = SOIL.on(coarse);
    let town = land.survey(coarse).map(|surveys| surveys.map(settlement).resampled(coarse));
    let all_town = town.as_ref().is_some_and(|town| town.values.iter().all(|[settled, _]| *settled >= 1.0));
    let mut inks = match land.detail_shift(grid.bounds()).filter(|_| !all_town) {
        Some(shift) => wild(land, coarse, shift, &soil),
        // With no terrain there is nothing to say where woods would be.
        None => soil.map(|soil| palette::MEADOW.mix(palette::DRY_GRASS, ramp(-0.6, 1.6, soil)).wooded(0)),
    };
    if let Some(town) = town {
        for ((ink, [settled, built]), soil) in inks.values.iter_mut().zip(town.values).zip(soil.values) {
            let cleared = ink.mix(palette::MEADOW.wooded(0), ramp(0.0, 0.5, settled) * ink.trees());
            let gardens = cleared.mix(palette::GARDENS, ramp(0.5, 1.0, settled));
            *ink = gardens.mix(palette::YARDS, ramp(0.16, 0.24, built * (1.0 + soil * 0.3)));
        }
    }
    enlarged(inks, grid)
}

/// How settled a place is, to 0.5 beside a lone house and to 1 in a village; then its share under roofs.
fn settlement(survey: Survey) -> [f32; 2] {
    [(survey.presence * 0.5).max(survey.built * 16.0), survey.built]
}

fn wild(land: &Land, grid: Grid, detail_shift: i32, soil: &Field<f32>) -> Field<Ink> {
    let [altitudes_m, east, north, hollows] = smooth(grid, detail_shift, |grid| {
        let wide = land.relief(grid.padded(1)).map(|sample| sample.height_m);
        let (heights_m, scale) = (wide.cropped(grid), 9.0 / grid.cell_m() as f32);
        let hollows = wide.blurred(1).zip(&heights_m, |around_m, here_m| (around_m - here_m) * scale);
        [heights_m, wide.gradient(0), wide.gradient(1), hollows]
    });
    let patches = PATCHES.on(grid);
    // A coarse cell holds both sides of an edge, and its slope understates the slopes within it.
    let blur = (0.03 + grid.cell_m() as f32 / 700.0).min(0.6);
    let steepening = 1.0 + (grid.cell_m() as f32 / 900.0).min(1.5);
    let mut values = Vec::with_capacity(grid.nodes());
    for row in 0..grid.height {
        let climate = Climate::at(land, grid.position(0, row).y);
        values.extend((row * grid.width..(row + 1) * grid.width).map(|node| {
            let (east, north) = (east.values[node], north.values[node]);
            let site = Site {
                altitude_m: altitudes_m.values[node],
                slope: (east * east + north * north).sqrt() * steepening,
                shade: -north * climate.poleward,
                hollow: hollows.values[node].clamp(-1.0, 1.0),
                patch: patches.values[node],
                soil: soil.values[node],
            };
            site.ink(climate, blur)
        }));
    }
    Field { grid, values }
}

impl Site {
    #[inline(always)]
    fn ink(&self, climate: Climate, blur: f32) -> Ink {
        let Self { altitude_m, slope, shade, hollow, patch, soil } = *self;
        let above_m = altitude_m - climate.treeline_m;
        let dryness = soil * 0.45 - shade * 0.7 - hollow * 0.35 + climate.aridity;
        let grass = palette::MEADOW.mix(palette::DRY_GRASS, ramp(-0.4, 0.9, dryness));
        let grass = grass.mix(palette::STEPPE, ramp(0.7, 1.5, dryness));
        let open = grass.mix(palette::ALPINE_GRASS, ramp(-500.0, 100.0, above_m + soil * 150.0) * 0.8);

        // People clear level ground; woods keep the slopes, above all the shaded ones, and give out with height.
        let cold = ramp(-420.0, 160.0, above_m) * 2.6;
        let growth =
            patch * 0.8 + slope.min(0.4) * 2.6 + shade * 0.8 + hollow * 0.2 - 0.42 - climate.aridity * 0.7 - cold;
        let scrub = open.mix(palette::SCRUB, ramp(-0.55, 0.0, growth + soil * 0.2) * ramp(0.03, 0.25, slope) * 0.85);
        let wood =
            palette::BROADLEAF.mix(palette::CONIFER, climate.conifer_share(altitude_m + soil * 260.0 + shade * 300.0));
        let green = scrub.mix(wood, ramp(-blur, blur, growth));

        let bareness = slope + soil * 0.13 - hollow * 0.1 + ramp(-350.0, 650.0, above_m) * 0.78;
        if bareness < 0.72 && above_m < 0.0 {
            return green;
        }
        let stone = palette::SCREE.mix(palette::ROCK, ramp(0.35, 0.7, slope - hollow * 0.25 + patch * 0.1));
        let bare = green.mix(stone, ramp(0.84, 1.06, bareness));
        let lying_m = above_m + shade * 330.0 + hollow * 190.0 + soil * 70.0 - ramp(0.6, 1.3, slope) * 500.0;
        bare.mix(palette::SNOW, ramp(-blur, blur, (lying_m.min(above_m * 3.0) - SNOW_ABOVE_TREES_M) / 350.0))
    }
}
