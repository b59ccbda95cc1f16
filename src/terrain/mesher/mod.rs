//! Terrain as triangles: adaptive within an error bound, or a uniform grid. Blocks are meshed in parallel.

mod delaunay;
mod greedy;
mod lattice;
mod scan;

use glam::{DVec2, DVec3, UVec2};
pub use greedy::triangulate;
use lattice::Lattice;
use rayon::prelude::*;

use super::Terrain;
use super::source::Window;
use crate::error::{Error, Result};
use crate::geo::{Bbox, Frame, LonLat, wrap_deg};
use crate::lanes::InstructionSet;

/// The longest side of a block. Smaller ones stay in the processor's cache, but each border costs a few triangles.
const BLOCK_CELLS: u32 = 320;
/// The default bound, as a share of the sample spacing.
const ERROR_PER_SPACING: f64 = 0.1;
/// Any lower bound would chase the rounding of 32-bit heights.
const LEAST_ERROR_M: f64 = 0.001;
/// How far east or west of its origin a flat map in metres is of any use.
const WIDEST_LOCAL_DEG: f64 = 45.0;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Detail {
    /// Every sample is within this height of the mesh, before exaggeration. `None` takes it from the spacing.
    MaxErrorM(Option<f64>),
    /// This many vertices along each side.
    Grid(u32),
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Coordinates {
    /// The world frame about this origin, or about the middle of the mesh.
    Local(Option<LonLat>),
    LonLat,
}

pub struct Surface {
    /// East, north and exaggerated altitude.
    pub positions: Vec<DVec3>,
    /// Anticlockwise from above.
    pub triangles: Vec<[u32; 3]>,
    /// Of local coordinates.
    pub origin: Option<LonLat>,
    /// The furthest that any sample is from the mesh, before exaggeration.
    pub max_error_m: f32,
    pub voids_filled: u64,
}

impl Terrain {
    /// Meshes the DEMs, or the part of them within a box.
    pub fn mesh(&self, within: Option<&Bbox>, detail: Detail, coordinates: Coordinates) -> Result<Surface> {
        let lattice = Lattice::new(self, within)?;
        let frame = match coordinates {
            Coordinates::Local(origin) => Some(frame(&lattice, origin)?),
            Coordinates::LonLat => None,
        };
        let mut surface = match detail {
            Detail::MaxErrorM(bound_m) => adaptive(
                InstructionSet::from_env()?,
                &lattice,
                bound_m.unwrap_or(lattice.spacing_m * ERROR_PER_SPACING),
            ),
            Detail::Grid(side) => uniform(&lattice, side.max(2)),
        };
        self.check()?;
        surface.origin = frame.map(|frame| frame.origin());
        surface.positions.par_iter_mut().for_each(|position| {
            let place = lattice.place(position.truncate());
            let plan = frame.as_ref().map_or(DVec2::new(place.lon, place.lat), |frame| frame.to_world(place));
            *position = plan.extend(position.z * self.exaggeration);
        });
        if lattice.is_mirrored() {
            surface.triangles.par_iter_mut().for_each(|triangle| triangle.swap(1, 2));
        }
        Ok(surface)
    }
}

fn frame(lattice: &Lattice, origin: Option<LonLat>) -> Result<Frame> {
    let last = (lattice.size - 1).as_dvec2();
    let middle = lattice.place(last / 2.0);
    // Rounded to a centimetre, so that it can be typed again as another file's origin.
    let rounded = |angle_deg: f64| (angle_deg * 1e7).round() / 1e7;
    let origin = origin.unwrap_or(LonLat::new(rounded(wrap_deg(middle.lon)), rounded(middle.lat)));
    let corners = [DVec2::ZERO, last.with_x(0.0), last.with_y(0.0), last].map(|corner| lattice.place(corner));
    if corners.iter().any(|corner| wrap_deg(corner.lon - origin.lon).abs() > WIDEST_LOCAL_DEG) {
        return Err(Error::new(format_args!(
            "the terrain reaches over {WIDEST_LOCAL_DEG}° of longitude from the origin {},{}: too far for a flat map",
            origin.lon, origin.lat
        ))
        .with_help("choose a part with --bbox or a nearer --origin, or write a .ply with --coords lonlat"));
    }
    Ok(Frame::new(origin))
}

/// Blocks that repeat their shared edges. Where a side is cut depends on its length alone, so neighbours agree.
fn blocks(size: UVec2) -> Vec<Window> {
    let cuts = |samples: u32| {
        let (cells, parts) = (u64::from(samples - 1), u64::from((samples - 1).div_ceil(BLOCK_CELLS)));
        (0..parts).map(move |part| [part, part + 1].map(|cut| (cut * cells / parts) as u32))
    };
    let window = |[left, right]: [u32; 2], [top, bottom]: [u32; 2]| Window {
        start: UVec2::new(left, top),
        size: UVec2::new(right - left + 1, bottom - top + 1),
    };
    cuts(size.y).flat_map(|rows| cuts(size.x).map(move |columns| window(columns, rows))).collect()
}

/// One block's mesh, with corners as indices of the lattice's samples.
struct Part {
    triangles: Vec<[u32; 3]>,
    vertices: Vec<(u32, f32)>,
    max_error_m: f32,
    voids: u64,
}

/// Positions are in columns and rows.
fn adaptive(simd: InstructionSet, lattice: &Lattice, bound_m: f64) -> Surface {
    let mesh_block = |&window: &Window| {
        let (heights, voids) = lattice.heights(window);
        let mesh = greedy::triangulate(simd, &heights, window.size, bound_m.max(LEAST_ERROR_M) as f32);
        let index = |[x, y]: delaunay::Point| (window.start.y + y as u32) * lattice.size.x + window.start.x + x as u32;
        let height_m = |[x, y]: delaunay::Point| heights[y as usize * window.size.x as usize + x as usize];
        Part {
            triangles: mesh.triangles.iter().map(|corners| corners.map(index)).collect(),
            vertices: mesh.vertices.iter().map(|&point| (index(point), height_m(point))).collect(),
            max_error_m: mesh.max_error_m,
            voids,
        }
    };
    // One block at a time and in order, so that threads read the same few tiles.
    let mut parts: Vec<_> =
        blocks(lattice.size).iter().enumerate().par_bridge().map(|(at, block)| (at, mesh_block(block))).collect();
    parts.sort_by_key(|&(order, _)| order);
    weld(lattice.size, parts.into_iter().map(|(_, part)| part).collect())
}

/// Numbers the samples that are vertices in reading order, which joins the blocks along their borders.
fn weld(size: UVec2, mut parts: Vec<Part>) -> Surface {
    // For each 32 samples: which are vertices, and how many vertices come before them.
    let mut words = vec![(0_u32, 0_u32); size.element_product().div_ceil(32) as usize];
    for &(sample, _) in parts.iter().flat_map(|part| &part.vertices) {
        words[sample as usize / 32].0 |= 1 << (sample % 32);
    }
    let count = words.iter_mut().fold(0, |count, (bits, before)| {
        *before = count;
        count + bits.count_ones()
    });
    let number = |sample: u32| {
        let (bits, before) = words[sample as usize / 32];
        before + (bits & ((1 << (sample % 32)) - 1)).count_ones()
    };
    parts.par_iter_mut().for_each(|part| part.triangles.as_flattened_mut().iter_mut().for_each(|at| *at = number(*at)));
    let mut surface = Surface {
        positions: vec![DVec3::ZERO; count as usize],
        triangles: Vec::with_capacity(parts.iter().map(|part| part.triangles.len()).sum()),
        origin: None,
        max_error_m: parts.iter().fold(0.0, |most, part| part.max_error_m.max(most)),
        voids_filled: parts.iter().map(|part| part.voids).sum(),
    };
    for part in parts {
        surface.triangles.extend(part.triangles);
        for (sample, height_m) in part.vertices {
            let position = DVec3::new((sample % size.x).into(), (sample / size.x).into(), height_m.into());
            surface.positions[number(sample) as usize] = position;
        }
    }
    surface
}

/// Positions are in columns and rows.
fn uniform(lattice: &Lattice, side: u32) -> Surface {
    let last = (lattice.size - 1).as_dvec2();
    let row = |y: u32| {
        let positions = (0..side).map(move |x| UVec2::new(x, y).as_dvec2() * last / f64::from(side - 1));
        lattice.resample(positions.clone()).into_iter().zip(positions).map(|(height_m, at)| at.extend(height_m.into()))
    };
    let positions: Vec<DVec3> = (0..side).into_par_iter().flat_map_iter(row).collect();
    let cells = (0..side - 1).flat_map(|y| (0..side - 1).map(move |x| y * side + x));
    let mut triangles = Vec::with_capacity(2 * positions.len());
    triangles.extend(cells.flat_map(|at| [[at, at + 1, at + side + 1], [at, at + side + 1, at + side]]));

    let cells_per_sample = f64::from(side - 1) / last;
    let mesh_height_m = |sample: UVec2| {
        let at = sample.as_dvec2() * cells_per_sample;
        let cell = at.as_uvec2().min(UVec2::splat(side - 2));
        let (first, within) = (cell.y * side + cell.x, at - cell.as_dvec2());
        let bend = first + if within.x > within.y { 1 } else { side };
        let [a, b, c] = [first, bend, first + side + 1].map(|vertex| positions[vertex as usize].z);
        a + (b - a) * within.max_element() + (c - b) * within.min_element()
    };
    let measure = |window: Window| {
        let (heights, voids) = lattice.heights(window);
        let errors_m = window.samples().zip(heights).map(|(at, height_m)| (mesh_height_m(at) as f32 - height_m).abs());
        (errors_m.fold(0.0, f32::max), voids)
    };
    let measures = blocks(lattice.size).into_iter().par_bridge().map(measure);
    let (max_error_m, voids_filled) = measures.reduce(|| (0.0, 0), |a, b| (a.0.max(b.0), a.1 + b.1));
    Surface { positions, triangles, origin: None, max_error_m, voids_filled }
}
