//! What use leaves on a street: tyre marks, repairs, covers and drains, and slabs of uneven age.

use glam::DVec2;

use super::canvas::Canvas;
use super::palette;
use crate::city::Line;
use crate::world::atlas::{offset, stations};
use crate::world::raster::{Cap, Mix, hash, ramp, unit};

/// Tyre marks show on cells up to this size. The rest comes in between the next two.
const TYRES_CELL_M: f64 = 0.5;
const FADE_CELL_M: [f32; 2] = [0.5, 0.12];

/// Each lane may have a repair or a cover this often.
const SITE_M: f64 = 9.0;
const LONGEST_REPAIR_M: f64 = 7.0;
const COVER_RADIUS_M: f64 = 0.36;

const SLAB_M: f64 = 1.5;
const KERBSTONE_M: f64 = 1.0;

/// From the road's edge to the back of the kerb, to the top of its face, and to its foot.
pub const KERB_M: [f64; 3] = [0.7, 0.46, 0.13];

/// The same for a place whichever page paints it.
fn luck(place: DVec2) -> u32 {
    hash((place.x * 4.0).floor() as i64, (place.y * 4.0).floor() as i64, 27)
}

pub fn paint_lanes<'a>(canvas: &mut Canvas, roads: impl Iterator<Item = &'a Line>) {
    let grid = canvas.grid();
    if grid.cell_m() > TYRES_CELL_M {
        return;
    }
    let mut sites = Vec::new();
    for road in roads {
        let lane_m = road.width_m / f64::from(road.lanes);
        for lane in 0..road.lanes {
            let middle = offset(&road.points, (f64::from(lane) + 0.5) * lane_m - road.width_m / 2.0);
            canvas.mask.stroke(&middle, 1.1, Cap::Butt);
            let (first_m, near) = (SITE_M * f64::from(unit(luck(middle[0]), 0)), grid.bounds().padded(SITE_M));
            stations(&middle, first_m + SITE_M / 2.0, SITE_M, near, |_, place, ahead| sites.push((place, ahead)));
        }
    }
    canvas.wash(palette::TYRE_MARKS, 0.3);

    let opacity = ramp(FADE_CELL_M[0], FADE_CELL_M[1], grid.cell_m() as f32);
    let drawn = |from: f32, to: f32| sites.iter().filter(move |site| (from..to).contains(&unit(luck(site.0), 0)));
    // A repair is sealed with a seam of tar, and is blacker than the road or has bleached.
    for (ink, [from, to]) in [(palette::FRESH_ASPHALT, [0.0, 0.13]), (palette::OLD_ASPHALT, [0.13, 0.24])] {
        for (ink, seam_m) in [(palette::TAR.mix(ink, 0.45), 0.06), (ink, 0.0)] {
            for &(place, ahead) in drawn(from, to) {
                let [length, width] = [1, 2].map(|byte| f64::from(unit(luck(place), byte)));
                let half_m = (0.2 + 0.8 * length * length) * LONGEST_REPAIR_M / 2.0;
                canvas.bar(place, ahead * (half_m + seam_m), 0.35 + 0.8 * width + seam_m);
            }
            canvas.wash(ink, opacity);
        }
    }
    for (ink, rim_m) in [(palette::LANE, 0.12), (palette::TAR, 0.03), (palette::IRON, 0.0)] {
        drawn(0.24, 0.33).for_each(|site| canvas.mask.disc(site.0, COVER_RADIUS_M + rim_m));
        canvas.wash(ink, opacity);
    }
}

/// Both pavements, over those of any street that they meet. The road is painted over the middle.
pub fn paint_slabs(canvas: &mut Canvas, road: &Line, pavement_m: f64) {
    let (edge_m, half_m) = (road.width_m / 2.0, road.width_m / 2.0 + pavement_m);
    canvas.mask.stroke(&road.points, half_m * 2.0, Cap::Butt);
    canvas.fill(palette::PAVING);
    let courses = || (0..).map(|course| f64::from(course) * SLAB_M).take_while(|&out_m| out_m < pavement_m);
    let mut joints = Vec::new();
    stations(&road.points, 0.5, SLAB_M, canvas.grid().bounds().padded(half_m + SLAB_M), |_, place, ahead| {
        joints.extend([ahead.perp(), -ahead.perp()].map(|side| (place, ahead, side)));
    });
    // Two washes make four tones.
    for (byte, opacity) in [(0, 0.16), (1, 0.09)] {
        for (&(place, ahead, side), out_m) in joints.iter().flat_map(|joint| courses().map(move |m| (joint, m))) {
            let width_m = SLAB_M.min(pavement_m - out_m);
            let middle = place + ahead * (SLAB_M / 2.0) + side * (edge_m + out_m + width_m / 2.0);
            if unit(luck(middle), byte) < 0.35 {
                canvas.bar(middle, ahead * (SLAB_M / 2.0), width_m / 2.0);
            }
        }
        canvas.wash(palette::JOINT, opacity * 1.6);
    }
    for (out_m, side) in courses().skip(1).flat_map(|out_m| [(out_m, -1.0), (out_m, 1.0)]) {
        canvas.mask.stroke(&offset(&road.points, side * (edge_m + out_m)), 0.03, Cap::Butt);
    }
    for (place, _, side) in joints {
        canvas.bar(place + side * (half_m - pavement_m / 2.0), side * pavement_m / 2.0, 0.015);
    }
    canvas.fill(palette::JOINT);
}

/// Adds the joints between a road's kerbstones to the mask.
pub fn add_kerb_joints(canvas: &mut Canvas, road: &Line) {
    let (out_m, near) = ((road.width_m + KERB_M[0]) / 2.0, canvas.grid().bounds().padded(road.width_m));
    stations(&road.points, 0.5, KERBSTONE_M, near, |_, place, ahead| {
        for side in [ahead.perp(), -ahead.perp()] {
            canvas.bar(place + side * out_m, side * (KERB_M[0] / 2.0), 0.015);
        }
    });
}
