//! Binary glTF 2.0: a node, a mesh and a material for each of ours. Y is up and -Z is north.

use std::io::{self, Write};

use glam::DVec3;
use serde_json::{Value, json};

use super::{Georeference, Mesh, bounds, float_bytes};
use crate::geo::render_from_enu;
use crate::output::png::SOFTWARE;

const UNSIGNED_SHORT: u32 = 5123;
const UNSIGNED_INT: u32 = 5125;
const FLOAT: u32 = 5126;
const VERTEX_BUFFER: u32 = 34962;
const INDEX_BUFFER: u32 = 34963;
const CLAMP_TO_EDGE: u32 = 33071;

pub fn encode<W: Write>(out: &mut W, meshes: &[Mesh], georeference: &Georeference) -> io::Result<()> {
    let mut file = Document::<W> { lists: json!({}), parts: Vec::new(), buffer_bytes: 0 };
    let nodes: Vec<usize> =
        meshes.iter().filter(|mesh| !mesh.triangles.is_empty()).map(|mesh| file.node(mesh)).collect();
    let place = json!({
        "origin": georeference.origin.map(|origin| json!({ "lon": origin.lon, "lat": origin.lat })),
        "crs": georeference.crs(),
        "axes": "east up south",
        "exaggeration": georeference.exaggeration,
    });
    file.push("scenes", json!({ "nodes": nodes, "extras": place }));
    file.push("buffers", json!({ "byteLength": file.buffer_bytes }));
    file.lists["scene"] = json!(0);
    file.lists["asset"] = json!({ "version": "2.0", "generator": SOFTWARE, "extras": place });
    if !georeference.credit.is_empty() {
        file.lists["asset"]["copyright"] = json!(georeference.credit);
    }

    let mut text = serde_json::to_vec(&file.lists)?;
    text.resize(text.len().next_multiple_of(4), b' ');
    let too_large = |_| io::Error::other("a GLB file holds at most 4 GiB: choose a smaller area or less detail");
    let length = |bytes: usize| u32::try_from(bytes).map(u32::to_le_bytes).map_err(too_large);
    let total = length(28 + text.len() + file.buffer_bytes)?;
    out.write_all([*b"glTF", 2_u32.to_le_bytes(), total, length(text.len())?, *b"JSON"].as_flattened())?;
    out.write_all(&text)?;
    out.write_all([length(file.buffer_bytes)?, *b"BIN\0"].as_flattened())?;
    file.parts.into_iter().try_for_each(|part| part(out))
}

/// Writes one stretch of the buffer, so that no second copy of a mesh is ever held.
type Part<'a, W> = Box<dyn FnOnce(&mut W) -> io::Result<()> + 'a>;

struct Document<'a, W> {
    lists: Value,
    parts: Vec<Part<'a, W>>,
    buffer_bytes: usize,
}

impl<'a, W: Write> Document<'a, W> {
    fn node(&mut self, mesh: &'a Mesh) -> usize {
        let positions = || mesh.positions.iter().copied().map(render_from_enu);
        let (low, high) = bounds(positions());
        let [min, max] = [low, high].map(|corner| corner.as_vec3().as_dvec3().to_array());
        let floats = |kind: &str| json!({ "componentType": FLOAT, "type": kind });
        let position = json!({ "componentType": FLOAT, "type": "VEC3", "min": min, "max": max });
        let color = json!({ "componentType": UNSIGNED_SHORT, "type": "VEC4", "normalized": true });
        let normals = mesh.normals.iter().map(|normal| float_bytes(render_from_enu(normal.as_dvec3())));
        let uvs = mesh.texture.as_ref().map_or(&[][..], |texture| &texture.uvs);
        let attributes = [
            ("POSITION", self.attribute(position, positions().map(float_bytes))),
            ("NORMAL", self.attribute(floats("VEC3"), normals)),
            ("COLOR_0", self.attribute(color, color_bytes(&mesh.colors))),
            (
                "TEXCOORD_0",
                self.attribute::<8>(floats("VEC2"), uvs.iter().map(|uv| bytemuck::cast(uv.map(f32::to_le_bytes)))),
            ),
            ("_FEATURE_ID_0", self.attribute(floats("SCALAR"), mesh.ids.iter().map(|&id| (id as f32).to_le_bytes()))),
        ];
        let attributes: serde_json::Map<_, _> =
            attributes.into_iter().filter_map(|(name, accessor)| Some((name.to_owned(), json!(accessor?)))).collect();
        let corners = mesh.triangles.iter().map(|corners| bytemuck::cast(corners.map(u32::to_le_bytes)));
        let view = self.view::<12>(corners, Some(INDEX_BUFFER));
        let count = 3 * mesh.triangles.len();
        let indices = json!({ "bufferView": view, "componentType": UNSIGNED_INT, "type": "SCALAR", "count": count });
        let indices = self.push("accessors", indices);
        let primitive = json!({ "attributes": attributes, "indices": indices, "material": self.material(mesh) });
        let index = self.push("meshes", json!({ "name": mesh.name, "primitives": [primitive] }));
        self.push("nodes", json!({ "name": mesh.name, "mesh": index, "extras": mesh.extras }))
    }

    fn material(&mut self, mesh: &'a Mesh) -> usize {
        let tint = mesh.color.map_or(DVec3::ONE, |color| color.map(linear).into()).extend(1.0).to_array();
        let mut surface = json!({ "baseColorFactor": tint, "metallicFactor": 0, "roughnessFactor": 0.9 });
        if let Some(texture) = &mesh.texture {
            let view = self.view(texture.png.iter().map(|&byte| [byte]), None);
            let source = self.push("images", json!({ "bufferView": view, "mimeType": "image/png" }));
            let sampler = self.push("samplers", json!({ "wrapS": CLAMP_TO_EDGE, "wrapT": CLAMP_TO_EDGE }));
            let index = self.push("textures", json!({ "source": source, "sampler": sampler }));
            surface["baseColorTexture"] = json!({ "index": index });
        }
        // A town's thousands of buildings differ only in their vertices' colours.
        let name = if mesh.colors.is_empty() { &mesh.name } else { "vertex colours" };
        let material = json!({ "name": name, "pbrMetallicRoughness": surface });
        let known =
            self.lists["materials"].as_array().and_then(|known| known.iter().position(|other| *other == material));
        known.unwrap_or_else(|| self.push("materials", material))
    }

    /// `None` if there are no values.
    fn attribute<const N: usize>(
        &mut self,
        mut accessor: Value,
        values: impl ExactSizeIterator<Item = [u8; N]> + 'a,
    ) -> Option<usize> {
        accessor["count"] = json!(std::num::NonZero::new(values.len())?);
        accessor["bufferView"] = json!(self.view(values, Some(VERTEX_BUFFER)));
        Some(self.push("accessors", accessor))
    }

    fn view<const N: usize>(
        &mut self,
        mut values: impl ExactSizeIterator<Item = [u8; N]> + 'a,
        target: Option<u32>,
    ) -> usize {
        let bytes = N * values.len();
        let padding = bytes.next_multiple_of(4) - bytes;
        let mut view = json!({ "buffer": 0, "byteOffset": self.buffer_bytes, "byteLength": bytes });
        if let Some(target) = target {
            view["target"] = json!(target);
        }
        self.buffer_bytes += bytes + padding;
        self.parts.push(Box::new(move |out| {
            values.try_for_each(|value| out.write_all(&value))?;
            out.write_all(&[0; 3][..padding])
        }));
        self.push("bufferViews", view)
    }

    /// Adds to one of the file's lists, and returns the index there.
    fn push(&mut self, list: &str, item: Value) -> usize {
        match &mut self.lists[list] {
            Value::Array(items) => {
                items.push(item);
                items.len() - 1
            }
            absent => {
                *absent = json!([item]);
                0
            }
        }
    }
}

/// glTF's vertex colours are linear, which takes more than eight bits.
fn color_bytes(colors: &[[u8; 3]]) -> impl ExactSizeIterator<Item = [u8; 8]> {
    let table: [u16; 256] = std::array::from_fn(|srgb| (linear(srgb as u8) * 65535.0).round() as u16);
    let widened = move |[r, g, b]: [u8; 3]| [r, g, b, u8::MAX].map(|srgb| table[usize::from(srgb)].to_le_bytes());
    colors.iter().map(move |&color| bytemuck::cast(widened(color)))
}

fn linear(srgb: u8) -> f64 {
    let encoded = f64::from(srgb) / 255.0;
    if encoded <= 0.04045 { encoded / 12.92 } else { libm::pow((encoded + 0.055) / 1.055, 2.4).min(1.0) }
}
