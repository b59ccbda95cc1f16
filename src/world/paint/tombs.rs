//! The ground about solids too small for the pixel. It takes their colour, or a field of them would beat against it.

use super::Ink;
use super::canvas::Canvas;
use crate::world::ground::Land;
use crate::world::raster::{Bounds, ramp};

const LARGEST_M: f64 = 3.5;
const MARGIN_M: f64 = 0.7;

/// It comes in between these sizes of cell, and ends at the last.
const CELL_M: [f32; 3] = [0.25, 0.5, 4.0];

pub fn paint(canvas: &mut Canvas, Land { atlas, .. }: &Land) {
    let (grid, cell_m) = (canvas.grid(), canvas.grid().cell_m() as f32);
    if cell_m <= CELL_M[0] || cell_m >= CELL_M[2] {
        return;
    }
    for building in atlas.buildings.touching(grid.bounds().padded(LARGEST_M)) {
        let building = &atlas.city.buildings[building];
        let bounds = Bounds::of(&building.outline.outer);
        if let (true, [solid]) = (bounds.size().max_element() < LARGEST_M, &building.solids[..]) {
            canvas.mask.disc(bounds.centre(), bounds.size().max_element() / 2.0 + MARGIN_M);
            canvas.wash(Ink::new(solid.roof.finish.color, 0), ramp(CELL_M[0], CELL_M[1], cell_m));
        }
    }
}
