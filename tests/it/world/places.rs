//! Made-up land and features for tests.

use facett::city::*;
use facett::geo::{Frame, LonLat};
use facett::terrain::{Terrain, TerrainSpec};
use facett::world::{Chunk, Class, PageKey, World};
use glam::DVec2;

use crate::terrain::files::{open, write_hgt};

/// Between the columns of the tile, at its middle.
pub const COLUMN_M: f64 = 65.13;

const ORIGIN: LonLat = LonLat::new(7.5, 45.5);

/// A world, and the folder that it reads its tile from.
pub struct Place {
    world: World,
    _folder: Option<tempfile::TempDir>,
}

impl std::ops::Deref for Place {
    type Target = World;

    fn deref(&self) -> &World {
        &self.world
    }
}

pub fn at(x: f64, y: f64) -> DVec2 {
    DVec2::new(x, y)
}

/// A world in the middle of a tile, whose heights come from the columns east and the rows north of there.
pub fn world_with(height_m: impl Fn(i32, i32) -> i32, city: City, bare_earth: bool, cache_bytes: usize) -> Place {
    let folder = tempfile::tempdir().unwrap();
    let tile = write_hgt(folder.path(), "N45E007.hgt", |x, y| {
        height_m((x - 600).clamp(-60, 60), (600 - y).clamp(-60, 60)) as i16
    });
    Place { world: World::new(Frame::new(ORIGIN), open(&[tile]), city, bare_earth, cache_bytes), _folder: Some(folder) }
}

pub fn world(height_m: impl Fn(i32, i32) -> i32, city: City) -> Place {
    world_with(height_m, city, false, 64 << 20)
}

/// With no DEM.
pub fn flat(city: City) -> Place {
    let terrain = Terrain::open(&TerrainSpec::default(), 0).unwrap();
    Place { world: World::new(Frame::new(ORIGIN), terrain, city, true, 64 << 20), _folder: None }
}

/// Bumps of a few metres, as a radar leaves on level land and water.
pub fn noise(x: i32, y: i32) -> i32 {
    (x * x * 7 + y * y * 13 + x * y * 5 + x * 3).rem_euclid(7) - 3
}

pub fn house(from: DVec2, to: DVec2, height_m: f64) -> Building {
    let (plan, wall) =
        (Polygon::rectangle(from, to), Finish { color: [200; 3], pattern: Pattern::Plain, courses: Courses::Blocks });
    let roof = Roof { shape: RoofShape::Flat, height_m: 0.0, direction_deg: None, across: false, finish: wall };
    let source = format!("house at {from}");
    let solid = Solid {
        source: source.clone(),
        plan: plan.clone(),
        min_height_m: 0.0,
        height_m,
        height_guessed: false,
        roof,
        wall,
    };
    Building { source, name: None, outline: plan, solids: vec![solid] }
}

/// Blocks 40 m wide between streets 20 m wide, whose middles lie on multiples of 60 m.
pub fn blocks(columns: std::ops::Range<i32>, rows: std::ops::Range<i32>, height_m: f64) -> Vec<Building> {
    let corners = rows.flat_map(|y| columns.clone().map(move |x| at(x.into(), y.into()) * 60.0));
    corners.map(|corner| house(corner + 10.0, corner + 50.0, height_m)).collect()
}

pub fn line(kind: LineKind, points: &[DVec2], width_m: f64) -> Line {
    let source = format!("line from {}", points[0]);
    Line { source, kind, points: points.to_vec(), width_m, lanes: 0, oneway: false, bridge: false, layer: 0 }
}

pub fn area(kind: AreaKind, from: DVec2, to: DVec2) -> Area {
    Area { kind, polygon: Polygon::rectangle(from, to) }
}

/// A river through a town on rough land, with a bridge, a wood and a lake.
pub fn riverside() -> City {
    let street = |points: &[DVec2]| Line { lanes: 2, ..line(LineKind::Street, points, 8.0) };
    City {
        buildings: [blocks(-4..4, 1..4, 18.0), blocks(-4..4, -4..-1, 18.0)].concat(),
        areas: vec![
            area(AreaKind::River, at(-900.0, -25.0), at(900.0, 25.0)),
            area(AreaKind::Forest, at(-300.0, 250.0), at(300.0, 500.0)),
            area(AreaKind::Lake, at(60.0, 300.0), at(160.0, 380.0)),
        ],
        lines: vec![
            street(&[at(0.0, -300.0), at(0.0, -36.0)]),
            Line { bridge: true, layer: 1, ..street(&[at(0.0, -36.0), at(0.0, 0.0)]) },
            Line { bridge: true, layer: 1, ..street(&[at(0.0, 0.0), at(0.0, 36.0)]) },
            street(&[at(0.0, 36.0), at(0.0, 120.0), at(0.0, 260.0), at(-150.0, 480.0)]),
            street(&[at(-240.0, 120.0), at(0.0, 120.0), at(240.0, 120.0)]),
        ],
        ..City::default()
    }
}

/// Points over a box, off the lattices.
pub fn sweep(from: DVec2, to: DVec2, steps: u32) -> impl Iterator<Item = DVec2> {
    let share = move |step: u32| (f64::from(step) + 0.37) / f64::from(steps);
    (0..steps * steps).map(move |index| from + (to - from) * at(share(index % steps), share(index / steps)))
}

pub fn chunks(world: &World) -> impl Iterator<Item = Chunk> {
    (0..world.chunks().len()).map(|index| world.chunk(index, 0.0))
}

/// The altitudes of all the faces of a class that are over a point, lowest first.
pub fn faces_over(world: &World, point: DVec2, class: Class) -> Vec<f64> {
    let (ids, mut altitudes_m) = (world.ids(), Vec::new());
    let near = world
        .chunks()
        .iter()
        .enumerate()
        .filter(|(_, bounds)| point.clamp(bounds.min.truncate(), bounds.max.truncate()) == point);
    for Chunk { mesh, settings, .. } in near.map(|(index, _)| world.chunk(index, 0.0)) {
        let faces = mesh.faces.iter().zip(settings).filter(|(_, setting)| ids[setting.id as usize - 1].0 == class);
        for triangle in faces.flat_map(|(face, _)| face.triangles.clone()) {
            let [a, b, c] =
                mesh.triangles[triangle as usize].map(|corner| mesh.positions[corner as usize] - point.extend(0.0));
            let weights = [(b, c), (c, a), (a, b)].map(|(from, to)| from.truncate().perp_dot(to.truncate()));
            let total: f64 = weights.iter().sum();
            if total.abs() > 1e-9 && weights.iter().all(|weight| weight / total >= 0.0) {
                altitudes_m.push((a.z * weights[0] + b.z * weights[1] + c.z * weights[2]) / total);
            }
        }
    }
    altitudes_m.sort_by(f64::total_cmp);
    altitudes_m
}

/// The texel nearest a point, from the page of `level` that `paint` makes.
pub fn texel<T: Copy>(point: DVec2, level: u8, paint: impl Fn(PageKey) -> facett::world::Layer<T>) -> T {
    let key = PageKey::containing(point, level);
    let layer = paint(key);
    let node = ((point - key.corner()) / key.side_m() * layer.cells as f64).round();
    layer.texels[node.y as usize * (layer.cells + 1) + node.x as usize]
}
