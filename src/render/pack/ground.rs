//! A ground page's mesh: as few of its vertices as its shape needs, each with the way to its parent's surface.

use glam::{DVec2, Vec4};

use super::Model;
use super::clusters::Builder;
use crate::geo::EARTH_RADIUS_M;
use crate::world::{GroundPage, PAGE_CELLS, PageKey, World};

const ROW: usize = PAGE_CELLS + 1;
/// Cells along a cluster.
const BLOCK: usize = 8;
/// How far the mesh may stray from the page, in texels of its layers, which are a pixel or two wide.
const TOLERANCE_TEXELS: f64 = 0.3;

/// The altitude of the parent's triangles at each of a page's vertices.
pub fn morph_targets_m(world: &World, key: PageKey) -> Vec<f32> {
    let parent = world.ground_page(key.parent());
    let corner = ((key.y & 1) as usize * ROW + (key.x & 1) as usize) * PAGE_CELLS / 2;
    let (heights_m, mut targets_m) = (&parent.heights_m[corner..], vec![0.0; ROW * ROW]);
    for (y, row) in targets_m.as_chunks_mut::<ROW>().0.iter_mut().enumerate() {
        let [south, north] = [y / 2, y.div_ceil(2)].map(|y| &heights_m[y * ROW..][..=PAGE_CELLS / 2]);
        *row = std::array::from_fn(|x| (south[x / 2] + north[x.div_ceil(2)]) / 2.0);
    }
    targets_m
}

/// Neighbours keep different vertices, so a skirt hangs from each edge to close the slit between them.
pub fn skirt_depth_m(key: PageKey, page: &GroundPage) -> f64 {
    key.side_m() / 40.0 + f64::from(page.max_m - page.min_m) / 8.0
}

pub fn pack(world: &World, key: PageKey, cells: u16) -> (Model, Vec<u32>) {
    let page = world.ground_page(key);
    let targets_m = morph_targets_m(world, key);
    let cell_m = key.side_m() / PAGE_CELLS as f64;
    let tolerance_m = key.side_m() / f64::from(cells) * TOLERANCE_TEXELS;
    let stride = [32, 16, 8, 4, 2].into_iter().find(|&stride| fits(&page, stride, cell_m, tolerance_m)).unwrap_or(1);
    let steps = PAGE_CELLS / stride;

    let patch = world.frame().patch(key.centre(), key.side_m() / 2.0);
    let anchor = patch.to_render(key.centre().extend(page.min_m.into())).round();
    let vertex = |index: usize| {
        let (x, y) = (index % (steps + 1) * stride, index / (steps + 1) * stride);
        let height_m = page.heights_m[y * ROW + x];
        let place = key.corner() + DVec2::new(x as f64, y as f64) * cell_m;
        (patch.to_render(place.extend(height_m.into())) - anchor).as_vec3().extend(targets_m[y * ROW + x] - height_m)
    };
    let vertices: Vec<Vec4> = (0..(steps + 1) * (steps + 1)).map(vertex).collect();
    let at = |x: usize, y: usize| vertices[y * (steps + 1) + x];

    let mut builder = Builder::after(Vec::new());
    builder.morph_axis = patch.basis()[2].as_vec3();
    for (west, south) in grid(steps, BLOCK) {
        for (x, y) in grid(BLOCK.min(steps), 1).map(|(x, y)| (west + x, south + y)) {
            builder.quad([at(x, y), at(x + 1, y), at(x + 1, y + 1), at(x, y + 1)], 0);
        }
        builder.close();
    }
    builder.casts_below_m = 0.0;
    let drop = (builder.morph_axis * skirt_depth_m(key, &page) as f32).extend(0.0);
    for side in 0..4 {
        let rim = |step: usize| [at(step, 0), at(steps, step), at(steps - step, steps), at(0, steps - step)][side];
        for step in 0..steps {
            builder.quad([rim(step) - drop, rim(step + 1) - drop, rim(step + 1), rim(step)], 0);
        }
        builder.close();
    }
    builder.finish(anchor.as_vec3())
}

fn grid(side: usize, step: usize) -> impl Iterator<Item = (usize, usize)> {
    (0..side).step_by(step).flat_map(move |y| (0..side).step_by(step).map(move |x| (x, y)))
}

/// Whether triangles over every `stride`th vertex stay within the tolerance of them all.
fn fits(page: &GroundPage, stride: usize, cell_m: f64, tolerance_m: f64) -> bool {
    let span_m = cell_m * stride as f64;
    let allowed_m = (tolerance_m - span_m * span_m / (4.0 * EARTH_RADIUS_M)) as f32;
    let height = |x: usize, y: usize| page.heights_m[y * ROW + x];
    page.max_m - page.min_m <= allowed_m
        || grid(PAGE_CELLS, stride).all(|(west, south)| {
            let (first, last) = (height(west, south), height(west + stride, south + stride));
            grid(stride + 1, 1).all(|(x, y)| {
                let middle = if x > y { height(west + stride, south) } else { height(west, south + stride) };
                let rise = (middle - first) * x.max(y) as f32 + (last - middle) * x.min(y) as f32;
                (first + rise / stride as f32 - height(west + x, south + y)).abs() <= allowed_m
            })
        })
}
