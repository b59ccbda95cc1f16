//! Street lighting: lit roads with a pool under each lamp, in a wide, faint halo that water mirrors.

use glam::DVec2;

use super::{Detail, Ink, Painter, natural, patchwork};
use crate::city::{Line, LineKind};
use crate::world::atlas::stations;
use crate::world::ground::{Ground, Land};
use crate::world::raster::{Bounds, Cap, Field, Grid, Mask, hash, ramp, rounded, unit};

const SPACING_M: f64 = 28.0;

/// A lamp's pool is taken to end here.
const REACH_M: f64 = 13.0;

/// From this cell size on, pools are painted as part of their road's even light.
const BAND_CELL_M: f64 = 8.0;

/// Pools are smooth, so finer cells would add nothing.
const FINEST_SHIFT: i32 = 0;

/// The halo is the roads' light on cells of 16 m, blurred twice by this many of them.
const HALO_SHIFT: i32 = 4;
const HALO_BLUR: usize = 2;

/// The middle of a pool, a road's even light, what pools add to it on the whole, and the halo.
const POOL: f32 = 0.75;
const EVEN: f32 = 0.135;
const POOLS_MEAN: f32 = 0.075;
const HALO: f32 = 0.06;

/// Linear light: sodium orange on main roads, a warm white elsewhere.
const COLORS: [[f32; 3]; 2] = [[1.0, 0.66, 0.33], [1.0, 0.82, 0.58]];

/// How bright each kind of lamp is, and which colour it has.
const LAMPS: [(f32, usize); 4] = [(1.0, 0), (0.6, 1), (0.35, 1), (0.16, 1)];

fn lamp_kind(line: &Line) -> Option<usize> {
    match line.kind {
        _ if line.bridge => None,
        LineKind::MainRoad | LineKind::Motorway => Some(0),
        LineKind::Street => Some(1),
        LineKind::Footway if line.width_m > 3.5 => Some(2),
        LineKind::Service => Some(3),
        _ => None,
    }
}

/// The light at a distance from a lamp's foot, as a share of the reach, squared.
fn falloff(distance_sq: f32) -> f32 {
    let window = (1.0 - distance_sq).max(0.0);
    window * window / (1.0 + 12.0 * distance_sq)
}

/// A lit line's number, and its kind of lamp.
type Lit<'a> = (usize, &'a Line, usize);

pub fn lamplight(painter: &Painter, ground: &Ground, grid: Grid) -> Option<Field<[u8; 4]>> {
    let land = &ground.land;
    let page_shift = grid.shift + (grid.width - 1).ilog2() as i32;
    let grid = grid.coarsened_to(FINEST_SHIFT.min(page_shift));
    let halo_grid = grid.coarsened_to(HALO_SHIFT).padded(2 * HALO_BLUR);
    let lines = lit_lines(painter, land, halo_grid.bounds());
    let mut light = unmapped(painter, ground, grid).unwrap_or_else(|| Field::filled(grid, [0.0; 2]));
    if !lines.is_empty() {
        let has_pools = grid.cell_m() < BAND_CELL_M;
        let even = if has_pools { EVEN } else { EVEN + POOLS_MEAN };
        // Blurring softens the edges of the bands wherever cells are small enough to show them.
        let soft = roads(&lines, grid.coarsened_to(2).padded(usize::from(has_pools)));
        let halo = (grid.shift <= HALO_SHIFT).then(|| roads(&lines, halo_grid));
        for color in 0..COLORS.len() {
            let mut add = |field: &Field<f32>, strength: f32| {
                light
                    .values
                    .iter_mut()
                    .zip(field.resampled(grid).values)
                    .for_each(|(light, more)| light[color] += more * strength);
            };
            add(&soft[color].blurred(usize::from(has_pools)), even);
            halo.iter().for_each(|halo| add(&halo[color].blurred(HALO_BLUR).blurred(HALO_BLUR), HALO));
        }
        lines.iter().filter(|_| has_pools).for_each(|lit| add_pools(&mut light, *lit));
    }
    let mut texels = light.values.iter().any(|&light| light != [0.0; 2]).then(|| Field::filled(grid, [0; 4]))?;
    texels.update(
        &light,
        #[inline(always)]
        |_, light| encode(light),
    );
    Some(texels)
}

/// The lights of the city that the data leaves out, wherever its blocks are painted.
fn unmapped(painter: &Painter, ground: &Ground, grid: Grid) -> Option<Field<[f32; 2]>> {
    let strength = Some(patchwork::block_opacity(grid) * 0.13).filter(|&strength| strength > 0.0)?;
    // Most pages have none, and are spared the painting.
    natural::unmapped_city(&ground.land, natural::sprawl(&ground.land, grid)?)?;
    let roofs = painter.inks(ground, grid.coarsened_to(grid.shift + 1), Detail::Areas).map(Ink::roofs);
    let lights = patchwork::lights(grid, ground.land.sprawl.along);
    Some(lights.zip(&roofs.resampled(grid), |lit, share| lit.map(|light| light * share * strength)))
}

/// For each colour, the strength of the lamps over the roads and their pavements.
fn roads(lines: &[Lit], grid: Grid) -> [Field<f32>; 2] {
    let (mut light, mut mask) = ([0, 1].map(|_| Field::filled(grid, 0.0)), Mask::new(grid));
    for (kind, (strength, color)) in LAMPS.into_iter().enumerate() {
        let of_kind = lines.iter().filter(|lit| lit.2 == kind);
        of_kind.for_each(|(_, line, _)| mask.stroke(&line.points, line.width_m + REACH_M, Cap::Round));
        light[color].update(
            &mask.coverage(),
            #[inline(always)]
            |light, covered| light + covered * strength,
        );
    }
    light
}

fn lit_lines<'a>(painter: &Painter, land: &'a Land, bounds: Bounds) -> Vec<Lit<'a>> {
    let lit = |index: usize| {
        let line = &land.atlas.city.lines[index];
        lamp_kind(line).filter(|_| painter.street(land, index).lit).map(|kind| (index, line, kind))
    };
    land.atlas.lines.touching(bounds.padded(REACH_M)).into_iter().filter_map(lit).collect()
}

/// The foot and the light of each lamp in or near a box.
pub fn visit_lamps(painter: &Painter, land: &Land, bounds: Bounds, mut visit: impl FnMut(DVec2, [f32; 3])) {
    for lit in lit_lines(painter, land, bounds) {
        let (strength, color) = LAMPS[lit.2];
        visit_feet(lit, bounds, |foot| visit(foot, COLORS[color].map(|light| light * strength)));
    }
}

fn visit_feet((index, line, _): Lit, near: Bounds, mut visit: impl FnMut(DVec2)) {
    let first_m = SPACING_M * f64::from(unit(hash(index as i64, 0, 6), 0));
    stations(&line.points, first_m, SPACING_M, near.padded(REACH_M + line.width_m), |station, place, direction| {
        visit(place + direction.perp() * line.width_m * if station % 2 == 0 { 0.3 } else { -0.3 });
    });
}

fn add_pools(light: &mut Field<[f32; 2]>, lit: Lit) {
    let (strength, color) = LAMPS[lit.2];
    visit_feet(lit, light.grid.bounds(), |foot| {
        light.splat(Bounds::at(foot).padded(REACH_M), |light, node| {
            light[color] += strength * POOL * falloff((node.distance_squared(foot) / (REACH_M * REACH_M)) as f32);
        });
    });
}

#[inline(always)]
fn encode(light: [f32; 2]) -> [u8; 4] {
    // Where pools overlap, dimming every channel alike keeps the colour.
    let scale = 1.0 / if light[0] + light[1] > 1.0 { light[0] + light[1] } else { 1.0 };
    let mut texel = 0xff00_0000;
    for (channel, (sodium, white)) in COLORS[0].iter().zip(COLORS[1]).enumerate() {
        // Within two levels of the sRGB curve, from square roots alone.
        let half = ((light[0] * sodium + light[1] * white) * scale).sqrt();
        let encoded = 0.585_122 * half + 0.783_14 * half.sqrt() - 0.368_262 * half.sqrt().sqrt();
        texel |= (rounded(ramp(0.0, 1.0, encoded) * 255.0) as u32) << (8 * channel);
    }
    texel.to_le_bytes()
}
