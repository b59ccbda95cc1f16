//! The dirt and shade at the feet of walls and lamp posts, which are too narrow for the ground's occlusion to show.

use super::canvas::Canvas;
use super::{Painter, palette, visit_lamps};
use crate::world::ground::Land;
use crate::world::raster::{Cap, ramp};

/// Each wash reaches this far from a wall.
const WASHES_M: [f64; 5] = [1.5, 1.05, 0.7, 0.4, 0.16];

/// It fades between these sizes of cell.
const FADE_CELL_M: [f32; 2] = [0.1, 0.4];

pub fn paint(canvas: &mut Canvas, painter: &Painter, land: &Land) {
    let (atlas, grid) = (&land.atlas, canvas.grid());
    let opacity = ramp(FADE_CELL_M[1], FADE_CELL_M[0], grid.cell_m() as f32) * 0.13;
    if opacity == 0.0 {
        return;
    }
    let buildings = atlas.buildings.touching(grid.bounds().padded(WASHES_M[0])).into_iter();
    let solids = buildings.flat_map(|building| &atlas.city.buildings[building].solids);
    let rings: Vec<_> = solids
        .filter(|solid| solid.min_height_m <= 0.0)
        .flat_map(|solid| solid.plan.rings())
        .map(|ring| [ring, &ring[..1]].concat())
        .collect();
    let mut feet = Vec::new();
    visit_lamps(painter, land, grid.bounds().padded(WASHES_M[0]), |lamp| {
        feet.extend(atlas.is_clear(lamp.foot).then_some([lamp.foot, lamp.foot.lerp(lamp.head, 0.01)]))
    });
    for reach_m in WASHES_M {
        feet.iter().for_each(|foot| canvas.mask.stroke(foot, reach_m * 0.8 + 0.3, Cap::Round));
        rings.iter().for_each(|ring| canvas.mask.stroke(ring, 2.0 * reach_m, Cap::Round));
        canvas.wash(palette::GRIME, opacity);
    }
}
