//! Paints the ground: natural cover first, then the map's areas, roads and water, each anti-aliased for the grid.

mod areas;
mod canvas;
mod corners;
mod grime;
mod lamps;
mod markings;
mod natural;
mod overlay;
mod palette;
mod patchwork;
mod roads;
mod seafront;
mod tombs;
mod town;
mod water;
mod wear;

use std::sync::OnceLock;

pub use areas::{farness, longest_side};
pub use canvas::Ink;
pub use lamps::{LAMP_COLORS, Lamp, lamplight_about, visit_lamps};
pub use natural::{Conifers, slopes};
pub use overlay::{Overlay, paint_overlays};
pub use patchwork::block_opacity;
pub use roads::VERGE_M;
pub use town::town;
pub use water::is_open_sea;

use self::canvas::Canvas;
use super::CoverTexel;
use super::ground::Ground;
use super::raster::{Field, Grid, Octaves};

/// Patchiness that every material shares, from a hand's breadth to a field's.
const MOTTLE: Octaves =
    Octaves { seed: 1, finest_shift: -2, amplitudes: &[0.5, 0.5, 0.5, 0.55, 0.6, 0.65, 0.65, 0.6, 0.55, 0.5, 0.45] };

/// From cells of 16 m, the land would look blurred without its speckle.
const SPECKLED_SHIFT: i32 = 4;

/// What is painted.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Detail {
    /// No lines.
    Areas,
    /// All that decides what a place is.
    Classes,
    /// Markings, furrows and far trees too.
    Picture,
}

/// What has been worked out about one of the city's lines, each part when first needed.
#[derive(Clone, Default)]
struct Notes {
    street: OnceLock<roads::Street>,
    stretches: OnceLock<Vec<markings::Stretch>>,
    corners: OnceLock<Vec<corners::Corner>>,
}

pub struct Painter {
    notes: Vec<Notes>,
}

impl Painter {
    pub fn new(ground: &Ground) -> Self {
        Self { notes: vec![Notes::default(); ground.land.atlas.city.lines.len()] }
    }

    pub fn inks(&self, ground: &Ground, grid: Grid, detail: Detail) -> Field<Ink> {
        let mut canvas = Canvas::new(natural::cover(ground, grid, detail));
        seafront::pave(&mut canvas, ground);
        areas::paint(&mut canvas, &ground.land, detail);
        let banks = seafront::Banks::near(&mut canvas, ground);
        banks.iter().for_each(|banks| banks.plant(&mut canvas, seafront::NO_PAVING));
        if detail >= Detail::Classes {
            roads::paint(&mut canvas, self, &ground.land, detail);
            banks.iter().for_each(|banks| banks.plant(&mut canvas, seafront::NO_ROADS));
        }
        if detail == Detail::Picture {
            tombs::paint(&mut canvas, &ground.land);
            grime::paint(&mut canvas, self, &ground.land);
        }
        water::paint(&mut canvas, ground, detail);
        canvas.inks
    }

    /// The finished colours, on a smaller grid over the same span if they are all alike.
    pub fn cover(&self, ground: &Ground, grid: Grid) -> Field<CoverTexel> {
        if water::is_open_sea(ground, grid) {
            let corners = grid.coarsened_to(grid.page_shift());
            return Field::filled(corners, palette::SEA.mottled(0.0));
        }
        let (inks, mut noise) = (self.inks(ground, grid, Detail::Picture), MOTTLE.smooth_on(grid));
        if grid.shift >= SPECKLED_SHIFT {
            natural::add_speckle(&mut noise, &inks);
        }
        canvas::finished(&inks, &noise)
    }
}
