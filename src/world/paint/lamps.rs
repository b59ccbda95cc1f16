//! Street lighting: pools of light along roads, which run together into lines when seen from afar.

use super::Painter;
use crate::city::{Line, LineKind};
use crate::world::atlas::stations;
use crate::world::ground::Land;
use crate::world::raster::{Bounds, Cap, Field, Grid, Mask, OPAQUE, hash, ramp, rounded, unit};

const SPACING_M: f64 = 30.0;

/// A lamp's light is taken to end here.
const REACH_M: f64 = 25.0;

/// From this cell size on, a road's pools are painted as one band.
const BAND_CELL_M: f64 = 8.0;

/// Pools are smooth, so finer cells would add nothing.
const FINEST_SHIFT: i32 = 1;

/// Linear light: sodium orange on main roads, a warm white elsewhere.
const COLORS: [[f32; 3]; 2] = [[1.0, 0.6, 0.25], [1.0, 0.76, 0.48]];

/// How bright a line's lamps are beside a main road's, and which colour they have.
fn lighting(line: &Line) -> Option<(f32, usize)> {
    match line.kind {
        _ if line.bridge => None,
        LineKind::MainRoad | LineKind::Motorway => Some((1.0, 0)),
        LineKind::Street => Some((0.5, 1)),
        LineKind::Service => Some((0.14, 1)),
        LineKind::Footway if line.width_m > 3.5 => Some((0.3, 1)),
        _ => None,
    }
}

/// The light at a distance from a lamp's foot, as a share of the reach, squared.
fn falloff(distance_sq: f32) -> f32 {
    let window = (1.0 - distance_sq).max(0.0);
    window * window / (1.0 + 5.0 * distance_sq)
}

/// The mean of [`falloff`] over its disc.
const MEAN_LIGHT: f32 = 0.176;

pub fn lamplight(painter: &Painter, land: &Land, grid: Grid) -> Option<Field<[u8; 4]>> {
    let page_shift = grid.shift + (grid.width - 1).ilog2() as i32;
    let grid = grid.coarsened_to(FINEST_SHIFT.min(page_shift));
    let view = grid.bounds().padded(REACH_M);
    let lit = |index: usize| {
        let line = &land.atlas.city.lines[index];
        lighting(line)
            .filter(|_| painter.street(land, index).lit)
            .map(|(strength, color)| (index, line, strength, color))
    };
    let lines: Vec<_> = land.atlas.lines.touching(view).into_iter().filter_map(lit).collect();
    if lines.is_empty() {
        return None;
    }
    let mut light = Field::filled(grid, [0.0_f32; 2]);
    let mut mask = Mask::new(grid);
    for (index, line, strength, color) in lines {
        if grid.cell_m() >= BAND_CELL_M {
            // The same light as the pools shed, in a band as wide as one pool's reach.
            let mean = strength * MEAN_LIGHT * (std::f64::consts::PI * REACH_M / SPACING_M) as f32 / OPAQUE as f32;
            mask.stroke(&line.points, REACH_M, Cap::Butt);
            mask.sweep(|nodes, coverage| {
                light.values[nodes].iter_mut().for_each(|light| light[color] += mean * coverage as f32)
            });
            continue;
        }
        let first_m = SPACING_M * f64::from(unit(hash(index as i64, 0, 6), 0));
        stations(&line.points, first_m, SPACING_M, view.padded(line.width_m), |station, place, direction| {
            let foot = place + direction.perp() * line.width_m * if station % 2 == 0 { 0.3 } else { -0.3 };
            light.splat(Bounds::at(foot).padded(REACH_M), |light, node| {
                light[color] += strength * falloff((node.distance_squared(foot) / (REACH_M * REACH_M)) as f32);
            });
        });
    }
    let mut texels = light.values.iter().any(|&light| light != [0.0; 2]).then(|| Field::filled(grid, [0; 4]))?;
    texels.update(
        &light,
        #[inline(always)]
        |_, light| encode(light),
    );
    Some(texels)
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
