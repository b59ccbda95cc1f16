//! Street lighting: lit roads with a pool under each lamp and the spill of shops, in a faint halo that water mirrors.

use glam::DVec2;

use super::{Painter, patchwork};
use crate::city::{Line, LineKind, Pattern};
use crate::world::atlas::stations;
use crate::world::ground::Land;
use crate::world::raster::{Bounds, Cap, Field, Grid, Mask, Octaves, hash, ramp, unit};

const SPACING_M: f64 = 28.0;

/// A lamp's pool is taken to end here.
const REACH_M: f64 = 13.0;

/// Pools come in between cells of 4 m and of 25 cm.
const POOLS_SHIFTS: [f32; 2] = [2.0, -2.0];

/// Pools are smooth, so finer cells would add nothing.
const FINEST_SHIFT: i32 = 0;

/// The halo is the roads' light on cells of 16 m, blurred twice by this many of them.
const HALO_SHIFT: i32 = 4;
const HALO_BLUR: usize = 2;

/// The middle of a pool, a road's even light, what pools add to it on the whole, and the halo.
const POOL: f32 = 1.0;
const EVEN: f32 = 0.1;
const POOLS_MEAN: f32 = 0.115;
const HALO: f32 = 0.05;

/// Where posts are too thin to draw, a bright node stands for each lamp. It comes in over these cell sizes.
const POINT: f32 = 2.4;
const POINTS_CELL_M: [f32; 2] = [0.25, 1.0];

/// The light on the pavement at a shop's window, and the cell sizes over which it comes in.
const SPILL: f32 = 0.7;
const SPILL_CELL_M: [f32; 2] = [1.0, 0.25];

/// The light at the foot of a floodlit building, and how far it reaches.
const FLOOD: f32 = 0.13;
const FLOOD_REACH_M: f64 = 18.0;

/// Some shops are brighter than others.
const SHOPS: Octaves = Octaves { seed: 18, finest_shift: 1, amplitudes: &[0.6, 0.8] };

/// A road this wide has its lamps in pairs.
const PAIRED_FROM_M: f64 = 10.0;

/// Linear light: sodium orange on main roads, a warm white elsewhere.
pub const LAMP_COLORS: [[f32; 3]; 2] = [[1.0, 0.66, 0.33], [1.0, 0.82, 0.58]];

/// How bright each kind of lamp is, which colour it has, and its height in metres.
const LAMPS: [(f32, usize, f64); 4] = [(1.0, 0, 8.5), (0.6, 1, 7.0), (0.35, 1, 5.0), (0.16, 1, 5.0)];

/// From the road's edge to a post, and its arm as a share of its height.
const SETBACK_M: f64 = 0.7;
const ARM: f64 = 0.24;

#[derive(Debug, Clone, Copy)]
pub struct Lamp {
    /// Where its post stands, and where it hangs.
    pub foot: DVec2,
    pub head: DVec2,
    pub height_m: f64,
    pub light: [f32; 3],
}

fn lamp_kind(line: &Line) -> Option<usize> {
    match line.kind {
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
    window * window / (1.0 + 8.0 * distance_sq)
}

/// A lit line's number, and its kind of lamp.
type Lit<'a> = (usize, &'a Line, usize);

/// The strength of each colour. `unmapped` is the share of the ground that is made-up city.
pub fn lamplight(
    painter: &Painter,
    land: &Land,
    asked: Grid,
    unmapped: Option<&Field<f32>>,
) -> Option<Field<[f32; 2]>> {
    let grid = asked.coarsened_to(FINEST_SHIFT.min(asked.page_shift()));
    let halo_grid = grid.coarsened_to(HALO_SHIFT).padded(2 * HALO_BLUR);
    let mut lines = lit_lines(painter, land, halo_grid.bounds());
    lines.retain(|(_, line, _)| !line.bridge);
    let mut light = unmapped.map_or_else(|| Field::filled(grid, [0.0; 2]), |shares| made_up(land, grid, shares));
    if !lines.is_empty() {
        // From afar, pools would make a ladder of every street, so they give their light to the whole road.
        let pooled = ramp(POOLS_SHIFTS[0], POOLS_SHIFTS[1], asked.shift as f32);
        let has_pools = pooled > 0.0;
        let point = POINT * ramp(POINTS_CELL_M[0], POINTS_CELL_M[1], asked.cell_m() as f32) * f32::from(has_pools);
        // Close up, they need darkness between them.
        let even = (EVEN * (1.0 - 0.65 * pooled * pooled) + POOLS_MEAN * (1.0 - pooled)) * (1.0 - point * 0.1);
        // Blurring softens the edges of the bands wherever cells are small enough to show them.
        let soft = roads(&lines, grid.coarsened_to(2).padded(usize::from(has_pools)));
        let halo = (grid.shift <= HALO_SHIFT).then(|| roads(&lines, halo_grid));
        for color in 0..LAMP_COLORS.len() {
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
        lines
            .iter()
            .filter(|_| has_pools)
            .for_each(|lit| add_pools(&mut light, *lit, (pooled * (1.0 - point * 0.16), point)));
        let spill = SPILL * ramp(SPILL_CELL_M[0], SPILL_CELL_M[1], asked.cell_m() as f32);
        if spill > 0.0 {
            light.update(&shop_fronts(land, grid), |[sodium, white], near| [sodium, white + near * spill]);
        }
    }
    if grid.cell_m() < REACH_M {
        add_floodlights(&mut light, land);
    }
    light.values.iter().any(|&light| light != [0.0; 2]).then_some(light)
}

/// The lights of the city that the data leaves out, wherever its blocks are painted.
fn made_up(land: &Land, grid: Grid, shares: &Field<f32>) -> Field<[f32; 2]> {
    let strength = patchwork::block_opacity(grid) * 0.13;
    let lights = patchwork::lights(grid, land.sprawl.character.streets);
    lights.zip(&shares.resampled(grid), |lit, share| lit.map(|light| light * share * strength))
}

/// What the floodlights of tall halls and monuments spill on the ground about them.
fn add_floodlights(light: &mut Field<[f32; 2]>, land: &Land) {
    let near = land.atlas.buildings.touching(light.grid.bounds().padded(FLOOD_REACH_M)).into_iter();
    for building in near.map(|building| &land.atlas.city.buildings[building]).filter(|building| building.is_floodlit())
    {
        let Bounds { min, max } = Bounds::of(&building.outline.outer);
        light.splat(Bounds { min, max }.padded(FLOOD_REACH_M), |[_, white], node| {
            let off = node.distance(node.clamp(min, max)) / FLOOD_REACH_M;
            *white += FLOOD * falloff((off * off) as f32);
        });
    }
}

/// About a half at the wall of a building with shops, and nothing 5 m from it.
fn shop_fronts(land: &Land, grid: Grid) -> Field<f32> {
    let mut mask = Mask::new(grid.padded(4));
    let near = land.atlas.buildings.touching(mask.grid().bounds()).into_iter();
    let solids = near.flat_map(|building| &land.atlas.city.buildings[building].solids);
    solids
        .filter(|solid| solid.min_height_m == 0.0 && Pattern::WITH_SHOPS.contains(&solid.wall.pattern))
        .for_each(|solid| mask.ring(&solid.plan.outer));
    mask.coverage().blurred(2).blurred(2).zip(&SHOPS.on(grid), |near, busy| near * ramp(-0.7, 0.5, busy))
}

/// For each colour, the strength of the lamps over the roads and their pavements.
fn roads(lines: &[Lit], grid: Grid) -> [Field<f32>; 2] {
    let (mut light, mut mask) = ([0, 1].map(|_| Field::filled(grid, 0.0)), Mask::new(grid));
    for (kind, (strength, color, _)) in LAMPS.into_iter().enumerate() {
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

/// Each lamp in or near a box.
pub fn visit_lamps(painter: &Painter, land: &Land, bounds: Bounds, mut visit: impl FnMut(Lamp)) {
    lit_lines(painter, land, bounds).into_iter().for_each(|lit| visit_line(lit, bounds, &mut visit));
}

/// From 0 to 1: how much of the lamps' light reaches what stands beside them, such as a tree.
pub fn lamplight_about(painter: &Painter, land: &Land, grid: Grid) -> Field<f32> {
    let [sodium, white] = roads(&lit_lines(painter, land, grid.bounds()), grid);
    sodium.zip(&white, |sodium, white| (sodium + white).min(1.0))
}

fn visit_line((index, line, kind): Lit, near: Bounds, mut visit: impl FnMut(Lamp)) {
    let first_m = SPACING_M * f64::from(unit(hash(index as i64, 0, 6), 0));
    let (strength, color, height_m) = LAMPS[kind];
    let (light, out_m) = (LAMP_COLORS[color].map(|light| light * strength), line.width_m / 2.0 + SETBACK_M);
    let sides: &[f64] = if line.width_m >= PAIRED_FROM_M { &[1.0, -1.0] } else { &[1.0] };
    stations(&line.points, first_m, SPACING_M, near.padded(REACH_M + line.width_m), |_, place, direction| {
        for outward in sides.iter().map(|side| direction.perp() * side) {
            let foot = place + outward * out_m;
            visit(Lamp { foot, head: foot - outward * (height_m * ARM), height_m, light });
        }
    });
}

/// Each lamp adds so much of a pool, and of a point.
fn add_pools(light: &mut Field<[f32; 2]>, lit: Lit, (pool, point): (f32, f32)) {
    let (strength, color, _) = LAMPS[lit.2];
    let core_m = light.grid.cell_m() * 1.5;
    let strength = strength * if lit.1.width_m >= PAIRED_FROM_M { 0.7 } else { 1.0 };
    visit_line(lit, light.grid.bounds(), |Lamp { head, foot, .. }| {
        // No two lamps are the same age.
        let strength = strength * POOL * (0.7 + 0.6 * unit(hash(head.x as i64, head.y as i64, 15), 0));
        light.splat(Bounds::at(head).padded(REACH_M), |light, node| {
            let distance_sq = node.distance_squared(head);
            let core = (1.0 - node.distance_squared(foot) / (core_m * core_m)).max(0.0) as f32;
            // Past 1 the layer is clipped, and the point would have no peak.
            light[color] += strength * pool * falloff((distance_sq / (REACH_M * REACH_M)) as f32)
                + (strength * point).min(1.0) * core * core;
        });
    });
}
