//! The sea, lakes, rivers and pools, with their shallows, and the piers over them.

use glam::DVec2;

use super::canvas::Canvas;
use super::{Detail, palette};
use crate::city::AreaKind;
use crate::world::ground::{Ground, Land};
use crate::world::raster::{Cap, Field, Grid, Mix, Octaves, ramp, smooth};

/// Water deepens over this distance from a mapped shore.
const SHALLOWS_M: f64 = 36.0;

/// Sand shows through the water this far from a beach, in so many washes.
const SHELF_M: f64 = 14.0;
const SHELF_STEPS: u32 = 8;

/// Metres by which to fray the DEM's shores, which would otherwise show its samples.
const FRAYING: Octaves = Octaves { seed: 5, finest_shift: 2, amplitudes: &[3.0, 6.0, 11.0, 18.0, 20.0] };

/// Bays and points, as a change in the share of sea, for shores that no data draws.
const BAYS: Octaves = Octaves { seed: 21, finest_shift: 5, amplitudes: &[0.025, 0.06, 0.13, 0.2] };

/// A coastline gives way to the DEM over about this distance.
const JOIN_M: f32 = 250.0;

/// Whether the grid holds deep sea and nothing else.
pub fn is_open_sea(Ground { land, waters }: &Ground, grid: Grid) -> bool {
    let near = grid.bounds().padded(SHALLOWS_M + 2.0 * grid.cell_m());
    let indices = [&land.atlas.areas, &land.atlas.piers, &land.atlas.lines, &waters.index];
    if indices.iter().any(|index| index.any(near)) || waters.coast.crosses(near) {
        return false;
    }
    let authority = waters.coast.authority(land, grid);
    let mapped = authority.as_ref().is_some_and(|_| waters.coast.sea.contains(near.centre()));
    if mapped && authority.as_ref().is_some_and(|field| field.values.iter().all(|&share| share >= 1.0)) {
        return true;
    }
    let coarse = grid.coarsened_to(sea_shift(land, grid).max(grid.shift + 1)).padded(2);
    (mapped || authority.is_none()) && land.relief(coarse).values.iter().all(|sample| sample.sea >= 1.0)
}

pub fn paint(canvas: &mut Canvas, ground: &Ground, detail: Detail) {
    let (Ground { land, waters }, grid) = (ground, canvas.grid());
    let shallows = (detail == Detail::Picture && grid.cell_m() < SHALLOWS_M / 2.0)
        .then(|| waters.shallows(land, grid.coarsened_to((grid.shift + 1).max(2)), SHALLOWS_M))
        .flatten()
        .map(|shallows| shallows.resampled(grid));
    let beaches = shallows.as_ref().map_or_else(Vec::new, |shallows| wet_beaches(canvas, land, shallows));
    paint_sea(canvas, ground);
    let bodies = waters.index.touching(grid.bounds());
    let mut fill = |kind, ink| {
        let of_kind = bodies.iter().map(|&body| &waters.bodies[body]).filter(|body| body.kind == kind);
        of_kind.for_each(|body| canvas.mask.region(land.atlas.region(body.area)));
        canvas.fill(ink);
    };
    fill(AreaKind::Lake, palette::LAKE);
    fill(AreaKind::River, palette::RIVER);
    fill(AreaKind::Pool, palette::POOL);
    if let Some(shallows) = shallows {
        canvas.inks.update(
            &shallows,
            #[inline(always)]
            |ink, share| match ink {
                palette::SEA | palette::LAKE | palette::RIVER => ink.mix(palette::SHALLOWS, share * share),
                _ => ink,
            },
        );
    }
    for step in (1..=SHELF_STEPS).filter(|_| !beaches.is_empty()) {
        let reach_m = SHELF_M * f64::from(step * step) / f64::from(SHELF_STEPS * SHELF_STEPS);
        beaches.iter().for_each(|outline| canvas.mask.stroke(outline, 2.0 * reach_m, Cap::Round));
        canvas.inks.update(&canvas.mask.coverage(), |ink, near| ink.mix(palette::SHELF, near * ink.water() * 0.13));
    }
    paint_piers(canvas, land);
}

/// Darkens sand at the water's edge, and returns the closed outlines of all that is near.
fn wet_beaches(canvas: &mut Canvas, Land { atlas, .. }: &Land, shallows: &Field<f32>) -> Vec<Vec<DVec2>> {
    let near = atlas.areas.touching(canvas.grid().bounds().padded(SHELF_M)).into_iter();
    let sands = near.map(|area| &atlas.city.areas[area]).filter(|area| area.kind == AreaKind::Sand);
    let outlines = Vec::from_iter(sands.map(|sand| [&sand.polygon.outer, &sand.polygon.outer[..1]].concat()));
    outlines.iter().for_each(|outline| canvas.mask.ring(outline));
    if !canvas.mask.is_empty() {
        // The outline's own cells are only partly sand, and would be left as a bright line.
        let wet = canvas.mask.coverage().zip(shallows, |sand, shore| ramp(0.0, 0.2, sand) * ramp(0.8, 0.96, shore));
        canvas.inks.update(&wet, |ink, wet| if ink.is_open() { ink.mix(palette::WET_SAND, wet) } else { ink });
    }
    outlines
}

fn sea_shift(land: &Land, grid: Grid) -> i32 {
    land.detail_shift(grid.bounds()).unwrap_or((grid.shift + 4).max(10))
}

fn paint_sea(canvas: &mut Canvas, Ground { land, waters }: &Ground) {
    let grid = canvas.grid();
    let authority = waters.coast.authority(land, grid).filter(|field| field.values.iter().any(|&share| share > 0.0));
    if authority.is_some() {
        let view = grid.bounds();
        if waters.coast.crosses(view) || waters.coast.sea.contains(view.centre()) {
            canvas.mask.region(&waters.coast.sea);
        }
    }
    if authority.as_ref().is_some_and(|field| field.values.iter().all(|&share| share >= 1.0)) {
        return canvas.fill(palette::SEA);
    }
    let shift = sea_shift(land, grid).max(grid.shift + 1);
    // Far from the DEM's own shores, all of the grid is its land or all its sea.
    let samples = land.relief(grid.coarsened_to(shift).padded(2)).values;
    let is_all = |sea: f32| samples.iter().all(|sample| sample.sea == sea);
    if canvas.mask.is_empty() && is_all(0.0) {
        return;
    }
    if is_all(0.0) || is_all(1.0) {
        let offshore_m = Field::filled(grid, (samples[0].sea - 0.5) * 1e6);
        return blend_seas(canvas, &offshore_m, authority);
    }
    let [measured] = smooth(grid.padded(1), shift, |grid| [land.relief(grid).map(|sample| sample.sea)]);
    let cell_m = grid.cell_m() as f32;
    // Metres from the DEM's shore, out to sea, from how fast its share of sea changes.
    let mut offshore_m = measured.gradient(0);
    offshore_m.update(
        &measured.gradient(1),
        #[inline(always)]
        |east, north| (east * east + north * north).sqrt() + 1e-6,
    );
    // Past the DEM's edge, its shores run on straight and ever more blurred.
    offshore_m.update(
        &measured.cropped(grid).zip(&BAYS.smooth_on(grid), |sea, bays| (sea, bays)),
        #[inline(always)]
        |slope, (sea, bays)| {
            (sea - 0.5 + bays * ramp(0.25, 0.1, slope * cell_m.max(128.0)) * 4.0 * sea * (1.0 - sea)) / slope
        },
    );
    offshore_m.update(
        &FRAYING.smooth_on(grid),
        #[inline(always)]
        |offshore_m, noise_m| offshore_m + noise_m,
    );
    blend_seas(canvas, &offshore_m, authority);
}

/// Paints the DEM's sea, and in its place the one in the canvas's mask wherever that has `authority`.
fn blend_seas(canvas: &mut Canvas, offshore_m: &Field<f32>, authority: Option<Field<f32>>) {
    let (grid, cell_m) = (canvas.grid(), canvas.grid().cell_m() as f32);
    let Some(authority) = authority else {
        return canvas.inks.update(
            offshore_m,
            #[inline(always)]
            |ink, offshore_m| {
                let shallow = ramp(SHALLOWS_M as f32, 0.0, offshore_m) * ramp(SHALLOWS_M as f32, 0.0, cell_m);
                ink.mix(palette::SEA.mix(palette::SHALLOWS, shallow * shallow), ramp(-0.5, 0.5, offshore_m / cell_m))
            },
        );
    };
    // Where the two disagree, the shore runs from one to the other along the line on which they weigh the same.
    let (mut sea, mut authority) = (canvas.mask.coverage(), authority.resampled(grid));
    authority.update(&BAYS.smooth_on(grid), |share, bays| share + bays * 4.0 * share * (1.0 - share));
    for ((sea, &authority), &offshore_m) in sea.values.iter_mut().zip(&authority.values).zip(&offshore_m.values) {
        let measured = ramp(-0.5, 0.5, offshore_m / cell_m);
        *sea = measured.mix(*sea, ramp(-0.5, 0.5, (authority - 0.5) * (JOIN_M / cell_m).max(1.0)));
    }
    canvas.inks.update(
        &sea,
        #[inline(always)]
        |ink, sea| ink.mix(palette::SEA, sea),
    );
}

fn paint_piers(canvas: &mut Canvas, land: &Land) {
    let (atlas, view) = (&land.atlas, canvas.grid().bounds());
    for pier in atlas.piers.touching(view) {
        match pier.checked_sub(atlas.city.areas.len()).map(|line| &atlas.city.lines[line]) {
            Some(line) => canvas.mask.stroke(&line.points, line.width_m, Cap::Butt),
            None => canvas.mask.region(atlas.region(pier)),
        }
    }
    canvas.fill(palette::SQUARE.unpaved());
}
