//! Users' lines and areas, in a layer of their own.

use glam::DVec2;

use super::canvas::{Canvas, Ink};
use crate::city::Polygon;
use crate::world::raster::{Bounds, Cap, Contour, Field, Grid, Region, along_segment};

/// A line is never narrower than this, so that it reads from any distance.
const THINNEST_CELLS: f64 = 2.0;

/// An area is tinted with this share of its outline's opacity, so that the ground shows through.
const TINT: f32 = 0.45;

pub struct Overlay {
    lines: Vec<Contour>,
    areas: Vec<Region>,
    pub color: [u8; 4],
    pub width_m: f64,
    pub bounds: Bounds,
}

impl Overlay {
    /// `color` is sRGB and opacity.
    pub fn new(lines: Vec<Vec<DVec2>>, areas: &[Polygon], color: [u8; 4], width_m: f64) -> Self {
        let areas: Vec<_> = areas.iter().map(Region::new).collect();
        let outlines = areas.iter().flat_map(|area| area.rings.iter().cloned());
        let lines: Vec<_> = lines.into_iter().map(Contour::new).chain(outlines).collect();
        let bounds = lines.iter().map(Contour::bounds).fold(Bounds::EMPTY, Bounds::union);
        Self { lines, areas, color, width_m, bounds }
    }

    /// Whether one of its lines passes within `reach_m` of a point, in about the given direction or against it.
    pub fn runs_along(&self, point: DVec2, direction: DVec2, reach_m: f64) -> bool {
        let mut edges = self.lines.iter().flat_map(|line| line.edges_near(Bounds::at(point).padded(reach_m)));
        edges.any(|[from, to]| {
            point.distance(from.lerp(to, along_segment(point, from, to))) < reach_m
                && (to - from).normalize_or_zero().dot(direction).abs() > 0.85
        })
    }
}

/// sRGB times opacity, then opacity.
pub fn paint_overlays(overlays: &[Overlay], grid: Grid) -> Option<Field<[u8; 4]>> {
    let mut canvas = None;
    for overlay in overlays {
        let width_m = overlay.width_m.max(THINNEST_CELLS * grid.cell_m());
        let view = grid.bounds().padded(width_m);
        let near = |line: &&Contour| line.runs().any(|(_, bounds)| bounds.touches(view));
        if !overlay.bounds.touches(view) || (overlay.areas.is_empty() && !overlay.lines.iter().any(|line| near(&line)))
        {
            continue;
        }
        let canvas = canvas.get_or_insert_with(|| Canvas::new(Field::filled(grid, Ink::default())));
        // The ink's fourth byte, blended over nothing, comes out as the layer's opacity.
        let [red, green, blue, opacity] = overlay.color;
        let (ink, opacity) = (Ink::new([red, green, blue], 0).wet(), f32::from(opacity) / 255.0);
        overlay.areas.iter().for_each(|area| canvas.mask.region(area));
        canvas.wash(ink, opacity * TINT);
        overlay.lines.iter().filter(near).for_each(|line| canvas.mask.stroke(&line.points, width_m, Cap::Round));
        canvas.wash(ink, opacity);
    }
    let inks = canvas?.inks;
    inks.values.iter().any(|&ink| ink != Ink::default()).then(|| inks.map(|ink| ink.mottled(0.0)))
}
