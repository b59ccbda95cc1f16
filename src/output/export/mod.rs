//! The built world as files: meshes of its ground and solids, or its buildings as GeoJSON.

mod geojson;
mod ground;
mod solids;

use glam::DVec2;

pub use self::geojson::write_geojson;
use super::mesh::Mesh;
use crate::error::{Error, Result};
use crate::geo::{Bbox, Frame, LonLat};
use crate::world::{Bounds, World};

/// Ground left round the buildings.
const MARGIN_M: f64 = 30.0;

/// The frame is true to 0.1% within half of this.
pub const MAX_SIDE_M: f64 = 600_000.0;

/// The ground and then everything that stands wholly on it, about `origin`. Only `painted` meshes have colour.
pub fn meshes(world: &World, within: Option<&Bbox>, origin: LonLat, painted: bool) -> Result<Vec<Mesh>> {
    let area = within.map(|bbox| bounds_of(bbox, world.frame())).or_else(|| natural_area(world));
    let area =
        area.ok_or_else(|| Error::new("the scene holds nothing to export").with_help("choose ground with --bbox"))?;
    if !(area.size().max_element() < MAX_SIDE_M && area.centre().length() < MAX_SIDE_M) {
        let cause = format!("the area to export reaches over {} km from the data", MAX_SIDE_M / 1000.0);
        return Err(
            Error::new(cause).with_help("choose a smaller one with --bbox, in the order west, south, east, north")
        );
    }
    let mut meshes = vec![ground::mesh(world, area, painted)?];
    meshes.extend(solids::meshes(world, area));
    let frame = Frame::new(origin);
    for mesh in &mut meshes {
        for position in mesh.positions.iter_mut().filter(|_| frame != *world.frame()) {
            *position = frame.to_world(world.frame().to_lonlat(position.truncate())).extend(position.z);
        }
        if painted {
            mesh.smooth_normals();
        }
    }
    world.terrain().check().map(|()| meshes)
}

fn bounds_of(bbox: &Bbox, frame: &Frame) -> Bounds {
    let corners = [(bbox.west, bbox.south), (bbox.east, bbox.south), (bbox.east, bbox.north), (bbox.west, bbox.north)];
    Bounds::of(&corners.map(|(lon, lat)| frame.to_world(LonLat::new(lon, lat))))
}

/// All the buildings, less any that lie far from the rest.
fn natural_area(world: &World) -> Option<Bounds> {
    let Some(core) = world.built_bounds() else { return world.extent() };
    let near = core.padded(core.size().max_element().max(1000.0));
    let outlines =
        world.city().buildings.iter().flat_map(|building| &building.solids).map(|solid| Bounds::of(&solid.plan.outer));
    Some(outlines.filter(|outline| outline.touches(near)).fold(core, Bounds::union).padded(MARGIN_M))
}

fn holds(area: Bounds, point: DVec2) -> bool {
    area.touches(Bounds::at(point))
}
