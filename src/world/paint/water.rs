//! The sea, lakes, rivers and pools, with their shallows, and the piers over them.

use super::canvas::Canvas;
use super::{Detail, palette};
use crate::city::AreaKind;
use crate::world::ground::{Ground, Land};
use crate::world::raster::{Cap, Field, Grid, Mix, Octaves, ramp, smooth};

/// Water deepens over this distance from a mapped shore.
const SHALLOWS_M: f64 = 36.0;

/// Frays the DEM's shores, which would otherwise show its samples.
const FRAYING: Octaves = Octaves { seed: 5, finest_shift: 2, amplitudes: &[0.015, 0.03, 0.05, 0.07] };

/// Whether the grid holds deep sea and nothing else.
pub fn is_open_sea(Ground { land, waters }: &Ground, grid: Grid) -> bool {
    let near = grid.bounds().padded(SHALLOWS_M + 2.0 * grid.cell_m());
    if land.atlas.areas.any(near) || land.atlas.lines.any(near) || waters.index.any(near) || waters.coast.crosses(near)
    {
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
    paint_sea(canvas, ground);
    if !waters.any(grid.bounds()) {
        return;
    }
    let bodies = waters.index.touching(grid.bounds());
    let mut fill = |kind, ink| {
        let of_kind = bodies.iter().map(|&body| &waters.bodies[body]).filter(|body| body.kind == kind);
        of_kind.for_each(|body| canvas.mask.region(land.atlas.region(body.area)));
        canvas.fill(ink);
    };
    fill(AreaKind::Lake, palette::LAKE);
    fill(AreaKind::River, palette::RIVER);
    fill(AreaKind::Pool, palette::POOL);
    if detail == Detail::Picture {
        let shallows = waters.shallows(land, grid.coarsened_to((grid.shift + 1).max(2)), SHALLOWS_M);
        if shallows.values.iter().any(|&share| share > 0.0) {
            let shares = shallows.map(|share| share * share * 0.6).resampled(grid).values;
            let open = canvas
                .inks
                .values
                .iter_mut()
                .zip(shares)
                .filter(|(ink, _)| [palette::SEA, palette::LAKE].contains(ink));
            open.for_each(|(ink, share)| *ink = ink.mix(palette::SHALLOWS, share));
        }
    }
    paint_piers(canvas, land);
}

fn sea_shift(land: &Land, grid: Grid) -> i32 {
    land.detail_shift(grid.bounds()).map_or((grid.shift + 4).max(10), |shift| (shift - 1).max(1))
}

fn paint_sea(canvas: &mut Canvas, Ground { land, waters }: &Ground) {
    let grid = canvas.grid();
    let authority = waters.coast.authority(land, grid).filter(|field| field.values.iter().any(|&share| share > 0.0));
    if authority.is_some() {
        canvas.mask.region(&waters.coast.sea);
    }
    if authority.as_ref().is_some_and(|field| field.values.iter().all(|&share| share >= 1.0)) {
        return canvas.fill(palette::SEA);
    }
    let shift = sea_shift(land, grid).max(grid.shift + 1);
    if authority.is_none()
        && land.relief(grid.coarsened_to(shift).padded(2)).values.iter().all(|sample| sample.sea == 0.0)
    {
        return;
    }
    let [measured] = smooth(grid, shift, |grid| [land.relief(grid).map(|sample| sample.sea)]);
    let measured = measured.zip(&FRAYING.smooth_on(grid), |sea, noise| sea + noise * 4.0 * sea * (1.0 - sea));
    let mapped = canvas.mask.coverage();
    let authority = authority.map_or_else(|| Field::filled(grid, 0.0), |field| field.resampled(grid));
    // The DEM's share of sea rises from 0 to 1 over about three of its cells.
    let sharpness = (3.0 * f64::from(1 << shift) / grid.cell_m() / 2.0) as f32;
    for (node, ink) in canvas.inks.values.iter_mut().enumerate() {
        let (measured, mapped, authority) = (measured.values[node], mapped.values[node], authority.values[node]);
        let sea = measured.mix(mapped, authority);
        let coverage = if authority >= 1.0 { mapped } else { ((sea - 0.5) * sharpness + 0.5).clamp(0.0, 1.0) };
        let shallow = if authority >= 1.0 { 0.0 } else { ramp(0.95, 0.45, sea) };
        *ink = ink.mix(palette::SEA.mix(palette::SHALLOWS, shallow * shallow * 0.6), coverage);
    }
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
