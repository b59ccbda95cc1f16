//! A town's shore: its wharves, its cliffs, and the banks that climb from them.

use super::canvas::Canvas;
use super::{natural, palette};
use crate::world::ground::{BANK_REACH_M, GROUND_SHIFT, Ground, Surface};
use crate::world::raster::{Cap, Field, Mix, ramp};

/// Over these slopes, a bank is too steep to pave, and too steep even for a road.
pub const NO_PAVING: [f32; 2] = [0.3, 0.45];
pub const NO_ROADS: [f32; 2] = [0.55, 0.7];

/// Cells of 8 m are the last to show a bank.
const COARSEST_SHIFT: i32 = 3;

/// Harbours are paved, though their moles have few buildings, and cliffs are bare.
pub fn pave(canvas: &mut Canvas, Ground { waters, .. }: &Ground) {
    const DEPTH_M: f64 = 26.0;
    let quays = waters.quay_index.touching(canvas.grid().bounds().padded(DEPTH_M));
    for (is_cliff, ink) in [(false, palette::WHARF), (true, palette::ROCK)] {
        let (mut shore, quays) = (Vec::new(), quays.iter().map(|&quay| waters.quays[quay]));
        for [from, to] in quays.filter(|quay| quay.body.is_none() && quay.is_cliff() == is_cliff).map(|quay| quay.ends)
        {
            if shore.last() != Some(&from) {
                canvas.mask.stroke(&shore, 2.0 * DEPTH_M, Cap::Round);
                shore = vec![from];
            }
            shore.push(to);
        }
        canvas.mask.stroke(&shore, 2.0 * DEPTH_M, Cap::Round);
        canvas.fill(ink);
    }
}

/// A coarse DEM stands high at the water's edge, so the ground climbs steeply there. Paving would look draped over it.
pub struct Banks {
    /// 0 away from the shore.
    slopes: Field<f32>,
}

impl Banks {
    pub fn near(canvas: &mut Canvas, ground: &Ground) -> Option<Self> {
        let (grid, waters) = (Some(canvas.grid()).filter(|grid| grid.shift <= COARSEST_SHIFT)?, &ground.waters);
        let quays = waters.quay_index.touching(grid.bounds().padded(BANK_REACH_M)).into_iter();
        for quay in quays.map(|quay| waters.quays[quay]).filter(|quay| quay.has_bank()) {
            canvas.mask.stroke(&quay.ends, 2.0 * BANK_REACH_M, Cap::Round);
        }
        let near = (!canvas.mask.is_empty()).then(|| canvas.mask.coverage())?;
        let relief = ground.land.relief(grid.coarsened_to(GROUND_SHIFT + 1).padded(1));
        let heights_m = ground.reshape(&relief, Surface::QuayTop);
        let slopes = natural::slopes([0, 1].map(|axis| heights_m.gradient(axis))).resampled(grid);
        Some(Self { slopes: slopes.zip(&near, |slope, near| slope * near) })
    }

    pub fn plant(&self, canvas: &mut Canvas, [from, to]: [f32; 2]) {
        canvas.inks.update(
            &self.slopes,
            #[inline(always)]
            |ink, slope| ink.mix(palette::THICKET, ramp(from, to, slope)),
        );
    }
}
