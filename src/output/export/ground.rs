//! The ground over an area as one adaptive mesh, with its cover as one picture.

use glam::{DVec2, IVec2, UVec2, Vec4};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::error::{Error, Result};
use crate::lanes::InstructionSet;
use crate::output::mesh::{Mesh, Texture};
use crate::output::png;
use crate::terrain::triangulate;
use crate::world::{Bounds, GROUND_LEVEL, Layer, PAGE_CELLS, PageKey, World};

/// Heights along the longer side, at most.
const MAX_CELLS: f64 = 2048.0;
const FINEST_CELL_M: f64 = (1 << GROUND_LEVEL) as f64 / PAGE_CELLS as f64;
/// The mesh keeps within this share of a cell of the ground.
const ERROR_CELLS: f64 = 0.08;

/// The widest picture that every glTF viewer takes.
const MAX_TEXELS: f64 = 4094.0;
const FINEST_TEXEL_M: f64 = 0.125;
const TILE_TEXELS: usize = 256;

pub fn mesh(world: &World, area: Bounds, painted: bool) -> Result<Mesh> {
    let lattice = Lattice::over(area, MAX_CELLS, FINEST_CELL_M);
    let heights_m = lattice.fill(PAGE_CELLS, |key| world.ground_page(key).heights_m.clone());
    let block =
        triangulate(InstructionSet::from_env()?, &heights_m, lattice.size, (ERROR_CELLS * lattice.cell_m) as f32);
    let mut mesh = Mesh { name: "terrain".into(), ..Mesh::default() };
    let mut numbers = FxHashMap::default();
    for (number, &point) in block.vertices.iter().enumerate() {
        let node = IVec2::from(point.map(i32::from));
        let height_m = heights_m[node.y as usize * lattice.size.x as usize + node.x as usize];
        // The lattice overhangs the area by under a cell.
        mesh.positions.push(lattice.position(node).clamp(area.min, area.max).extend(height_m.into()));
        numbers.insert(point, number as u32);
    }
    mesh.triangles = block.triangles.iter().map(|corners| corners.map(|point| numbers[&point])).collect();
    if painted {
        mesh.texture = Some(texture(world, area, &mesh)?);
    }
    Ok(mesh)
}

fn texture(world: &World, area: Bounds, mesh: &Mesh) -> Result<Texture> {
    let lattice = Lattice::over(area, MAX_TEXELS, FINEST_TEXEL_M);
    let texels = lattice.fill(TILE_TEXELS, |key| paint(world, key));
    let rows_from_the_top: Vec<_> = texels.rchunks(lattice.size.x as usize).flatten().copied().collect();
    let mut png = Vec::new();
    png::encode(&mut png, lattice.size.x, lattice.size.y, rows_from_the_top.as_flattened(), "").map_err(Error::new)?;
    let uv = |position: DVec2| {
        let share = ((position - lattice.position(IVec2::ZERO)) / lattice.cell_m + 0.5) / lattice.size.as_dvec2();
        [share.x as f32, 1.0 - share.y as f32]
    };
    Ok(Texture { png, uvs: mesh.positions.iter().map(|position| uv(position.truncate())).collect() })
}

/// A page's cover, under any overlays.
fn paint(world: &World, key: PageKey) -> Vec<[u8; 3]> {
    let (cover, overlay) = (world.cover(key, TILE_TEXELS), world.overlay(key, TILE_TEXELS));
    let texel = |node: UVec2| {
        let over = overlay.as_ref().map_or(Vec4::ZERO, |overlay| bilinear(overlay, node));
        (bilinear(&cover, node) * (1.0 - over.w / 255.0) + over).truncate().to_array().map(|channel| channel as u8)
    };
    (0..=TILE_TEXELS as u32).flat_map(|y| (0..=TILE_TEXELS as u32).map(move |x| UVec2::new(x, y))).map(texel).collect()
}

/// A layer may have fewer cells than were asked for.
fn bilinear(layer: &Layer<[u8; 4]>, node: UVec2) -> Vec4 {
    let texel = |x: u32, y: u32| Vec4::from(layer.texels[y as usize * (layer.cells + 1) + x as usize].map(f32::from));
    if layer.cells == TILE_TEXELS {
        return texel(node.x, node.y);
    }
    let at = node.as_vec2() * (layer.cells as f32 / TILE_TEXELS as f32);
    let cell = at.as_uvec2().min(UVec2::splat(layer.cells as u32 - 1));
    let share = at - cell.as_vec2();
    let [south, north] = [cell.y, cell.y + 1].map(|y| texel(cell.x, y).lerp(texel(cell.x + 1, y), share.x));
    south.lerp(north, share.y)
}

/// The nodes of the world's pages that span an area, in rows from the south.
struct Lattice {
    cell_m: f64,
    first: IVec2,
    size: UVec2,
}

impl Lattice {
    fn over(area: Bounds, max_cells: f64, mut cell_m: f64) -> Self {
        while area.size().max_element() > max_cells * cell_m {
            cell_m *= 2.0;
        }
        let (first, last) = ((area.min / cell_m).floor().as_ivec2(), (area.max / cell_m).ceil().as_ivec2());
        Self { cell_m, first, size: (last - first + 1).as_uvec2().max(UVec2::splat(2)) }
    }

    fn position(&self, node: IVec2) -> DVec2 {
        (self.first + node).as_dvec2() * self.cell_m
    }

    /// Gathers pages of `cells` × `cells`, each with its edges.
    fn fill<T: Copy + Send>(&self, cells: usize, page: impl Fn(PageKey) -> Vec<T> + Sync) -> Vec<T> {
        let (level, side) = (((self.cell_m * cells as f64) as u32).ilog2() as u8, cells as i32);
        let last = self.first + self.size.as_ivec2() - 1;
        let (first_page, last_page) = (self.first.div_euclid(IVec2::splat(side)), last.div_euclid(IVec2::splat(side)));
        let mut values = Vec::with_capacity(self.size.element_product() as usize);
        for y in first_page.y..=last_page.y {
            let pages: Vec<_> =
                (first_page.x..=last_page.x).into_par_iter().map(|x| page(PageKey { level, x, y })).collect();
            for row in (0..side).filter(|row| (self.first.y..=last.y).contains(&(y * side + row))) {
                let whole_row = pages.iter().flat_map(|page| &page[row as usize * (cells + 1)..][..cells]);
                values.extend(whole_row.skip(self.first.x.rem_euclid(side) as usize).take(self.size.x as usize));
            }
        }
        values
    }
}
