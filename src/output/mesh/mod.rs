//! Mesh files: GLB, OBJ, PLY and STL. Each records where on Earth it lies.

mod glb;
mod obj;
mod ply;
mod print;
mod stl;

use std::path::Path;

use glam::{DVec3, Vec3};
pub use print::make_printable;

use super::file;
use super::png::SOFTWARE;
use crate::error::Result;
use crate::geo::LonLat;

/// Triangles with one name. Every list of values for vertices is either empty or as long as `positions`.
#[derive(Debug, Clone, Default)]
pub struct Mesh {
    pub name: String,
    /// East, north and up. The writers turn them to each format's own axes.
    pub positions: Vec<DVec3>,
    /// Anticlockwise from outside.
    pub triangles: Vec<[u32; 3]>,
    /// Unit vectors. Without them viewers shade each triangle flat. GLB only, like all that follows.
    pub normals: Vec<Vec3>,
    /// sRGB.
    pub colors: Vec<[u8; 3]>,
    /// A number for each vertex, written as the attribute `_FEATURE_ID_0`. Exact up to 2²⁴.
    pub ids: Vec<u32>,
    /// sRGB, multiplied by `colors` and `texture`. `None` is white.
    pub color: Option<[u8; 3]>,
    pub texture: Option<Texture>,
    /// The node's `extras`, which Blender shows as custom properties.
    pub extras: serde_json::Map<String, serde_json::Value>,
}

#[derive(Debug, Clone)]
pub struct Texture {
    pub png: Vec<u8>,
    /// For each vertex, with 0, 0 at the picture's top left corner.
    pub uvs: Vec<[f32; 2]>,
}

/// What a file says about its coordinates and their source.
#[derive(Debug, Clone)]
pub struct Georeference {
    /// Where 0, 0 lies, or `None` if positions are longitude, latitude and altitude.
    pub origin: Option<LonLat>,
    pub exaggeration: f64,
    /// May be empty.
    pub credit: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Format {
    Glb,
    Obj,
    Ply,
    Stl,
}

impl Format {
    /// By the extension, in any case.
    pub fn of(path: &Path) -> Result<Self> {
        Ok(match file::extension(path, &["glb", "obj", "ply", "stl"])? {
            "glb" => Self::Glb,
            "obj" => Self::Obj,
            "ply" => Self::Ply,
            _ => Self::Stl,
        })
    }
}

/// Writes the format that the name asks for, whole or not at all. For STL, call [`make_printable`] first.
pub fn write(path: &Path, meshes: &[Mesh], georeference: &Georeference) -> Result<()> {
    let encode = match Format::of(path)? {
        Format::Glb => glb::encode,
        Format::Obj => obj::encode,
        Format::Ply => ply::encode,
        Format::Stl => stl::encode,
    };
    file::write_with(path, |out| encode(out, meshes, georeference))
}

impl Mesh {
    /// Gives each vertex the mean normal of the triangles about it, weighted by their area.
    pub fn smooth_normals(&mut self) {
        self.normals = vec![Vec3::ZERO; self.positions.len()];
        for triangle in &self.triangles {
            let normal = area_normal(self.corners(triangle)).as_vec3();
            triangle.iter().for_each(|&vertex| self.normals[vertex as usize] += normal);
        }
        self.normals.iter_mut().for_each(|normal| *normal = normal.normalize_or(Vec3::Z));
    }

    fn corners(&self, triangle: &[u32; 3]) -> [DVec3; 3] {
        triangle.map(|vertex| self.positions[vertex as usize])
    }
}

impl Georeference {
    /// The PROJ string of east and north.
    fn crs(&self) -> String {
        match self.origin {
            Some(LonLat { lon, lat }) => format!("+proj=tmerc +lon_0={lon} +lat_0={lat} +k=1 +datum=WGS84 +units=m"),
            None => "+proj=longlat +datum=WGS84".to_owned(),
        }
    }

    /// Lines for the header of a text format.
    fn comments(&self, local_axes: &str) -> Vec<String> {
        let axes = if self.origin.is_some() { local_axes } else { "longitude latitude altitude" };
        let mut lines = vec![format!("generator {SOFTWARE}"), format!("axes {axes}"), format!("crs {}", self.crs())];
        lines.extend(self.origin.map(|origin| format!("origin {},{}", origin.lon, origin.lat)));
        lines.push(format!("exaggeration {}", self.exaggeration));
        // A credit comes from a user's file, and must stay one line of ASCII.
        let credit = self.credit.replace('©', "(c)").replace(|c: char| !c.is_ascii_graphic(), " ");
        lines.extend((!credit.is_empty()).then(|| format!("credit {credit}")));
        lines
    }
}

/// Twice the triangle's area, along its normal.
fn area_normal([a, b, c]: [DVec3; 3]) -> DVec3 {
    (b - a).cross(c - a)
}

fn bounds(positions: impl Iterator<Item = DVec3>) -> (DVec3, DVec3) {
    positions.fold((DVec3::INFINITY, DVec3::NEG_INFINITY), |(low, high), at| (low.min(at), high.max(at)))
}

/// Every triangle, with vertices numbered on from one mesh to the next.
fn joined_triangles(meshes: &[Mesh]) -> impl Iterator<Item = [u32; 3]> {
    let firsts =
        meshes.iter().scan(0, |count, mesh| Some(std::mem::replace(count, *count + mesh.positions.len() as u32)));
    meshes
        .iter()
        .zip(firsts)
        .flat_map(|(mesh, first)| mesh.triangles.iter().map(move |corners| corners.map(|at| first + at)))
}

/// Three 32-bit floats as every binary format here stores them.
fn float_bytes(vector: DVec3) -> [u8; 12] {
    bytemuck::cast(vector.as_vec3().to_array().map(f32::to_le_bytes))
}
