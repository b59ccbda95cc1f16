//! `facett mesh-dem`, with each format read back by hand.

use std::collections::BTreeMap;
use std::fs;

use facett::geo::LonLat;
use facett::output::mesh::{self, Georeference, Mesh, Texture};
use glam::{DVec3, Vec3};
use serde_json::{Value, json};
use tempfile::{TempDir, tempdir};

use super::files::*;
use crate::support::*;

const PART: &str = "mesh-dem S01W001.hgt --bbox -0.1,-0.05,0,0";

/// A tile south-west of 0, 0 that rises to the north-east.
fn site() -> TempDir {
    let folder = tempdir().unwrap();
    write_hgt(folder.path(), "S01W001.hgt", |x, y| hills(x, y) / 50 + (x - y) as i16);
    folder
}

fn vectors(bytes: &[u8]) -> Vec<Vec3> {
    bytes
        .as_chunks::<12>()
        .0
        .iter()
        .map(|&bytes| Vec3::from(bytemuck::cast::<_, [[u8; 4]; 3]>(bytes).map(f32::from_le_bytes)))
        .collect()
}

fn read_glb(bytes: &[u8]) -> (Value, impl Fn(&Value) -> Vec<u8>) {
    let length = u32::from_le_bytes(bytes[12..16].try_into().unwrap()) as usize;
    let (document, buffer): (Value, _) =
        (serde_json::from_slice(&bytes[20..20 + length]).unwrap(), &bytes[28 + length..]);
    let number = |value: &Value| value.as_u64().unwrap() as usize;
    (document.clone(), move |accessor| {
        let view = &document["bufferViews"][number(&document["accessors"][number(accessor)]["bufferView"])];
        buffer[number(&view["byteOffset"])..][..number(&view["byteLength"])].to_vec()
    })
}

#[test]
fn a_glb_is_in_metres_with_y_up_and_north_away() {
    let folder = site();
    let counts = report(&folder, &format!("{PART} --origin -0.1,0 --exaggeration 2"), 0);
    let bytes = fs::read(folder.path().join("S01W001.glb")).unwrap();
    let (document, data) = read_glb(&bytes);
    assert_eq!(document["asset"]["extras"]["origin"], json!({ "lon": -0.1, "lat": 0.0 }));
    let primitive = &document["meshes"][0]["primitives"][0];
    let [positions, normals] = ["POSITION", "NORMAL"].map(|name| vectors(&data(&primitive["attributes"][name])));
    assert_eq!([&counts["vertices"], &counts["triangles"]], [positions.len(), data(&primitive["indices"]).len() / 12]);
    // At the equator a degree is 111,319.5 m to the east and 110,574.3 m to the north.
    let south_east = Vec3::new(11_131.95, 2.0 * f32::from(hills(1200, 60) / 50 + 1140), 5528.71);
    assert!(positions.last().unwrap().distance(south_east) < 0.05, "{:?}", positions.last());
    assert!(normals.iter().all(|normal| normal.is_normalized() && normal.y > 0.9 && normal.x < 0.0));
}

#[test]
fn obj_and_ply_hold_the_same_degrees() {
    let folder = site();
    let counts =
        ["a.OBJ", "a.ply"].map(|name| report(&folder, &format!("{PART} --grid 5 --coords lonlat -o {name}"), 0));
    assert_eq!([&counts[0]["vertices"], &counts[1]["triangles"]], [25, 32]);
    let text = fs::read_to_string(folder.path().join("a.OBJ")).unwrap();
    let numbers = |kind| -> Vec<f64> {
        text.lines()
            .filter_map(|line| line.strip_prefix(kind))
            .flat_map(|line| line.split(' '))
            .map(|word| word.parse().unwrap())
            .collect()
    };
    let ply = fs::read(folder.path().join("a.ply")).unwrap();
    let (vertices, faces) = ply[ply.len() - 25 * 24 - 32 * 13..].split_at(25 * 24);
    assert!(ply[..ply.len() - 25 * 24 - 32 * 13].ends_with(b"end_header\n"));
    assert_eq!(
        numbers("v "),
        vertices.as_chunks().0.iter().map(|&bytes| f64::from_le_bytes(bytes)).collect::<Vec<_>>()
    );
    let corners = faces
        .chunks(13)
        .flat_map(|face| face[1..].as_chunks().0)
        .map(|&bytes| f64::from(u32::from_le_bytes(bytes) + 1));
    assert_eq!(numbers("f "), corners.collect::<Vec<_>>());
    assert!(
        DVec3::from_slice(&numbers("v ")).abs_diff_eq(DVec3::new(-0.1, 0.0, (hills(1080, 0) / 50 + 1080).into()), 1e-9)
    );
}

#[test]
fn an_stl_is_a_closed_solid_of_the_size_asked() {
    let folder = site();
    for (options, side_mm) in [("--max-error 1", 180.0), ("--grid 2 --print-mm 50", 50.0), ("--grid 9", 180.0)] {
        report(&folder, &format!("{PART} {options} -o a.stl"), 0);
        let bytes = fs::read(folder.path().join("a.stl")).unwrap();
        let triangles: Vec<Vec<Vec3>> = bytes[84..].chunks(50).map(|facet| vectors(&facet[12..48])).collect();
        let mut edges = BTreeMap::new();
        for (triangle, side) in triangles.iter().flat_map(|triangle| (0..3).map(move |side| (triangle, side))) {
            *edges
                .entry([side, (side + 1) % 3].map(|corner| triangle[corner].to_array().map(f32::to_bits)))
                .or_insert(0) += 1;
        }
        assert!(edges.iter().all(|(&[a, b], &count)| count == 1 && edges.contains_key(&[b, a])));
        let high = triangles.iter().flatten().copied().reduce(Vec3::max).unwrap();
        assert_near(high.x.into(), side_mm, 1e-3);
        assert_eq!(triangles.iter().flatten().map(|corner| corner.z).filter(|&z| z != 0.0).reduce(f32::min), Some(3.0));
        let volume: f32 = triangles.iter().map(|corners| corners[0].dot(corners[1].cross(corners[2])) / 6.0).sum();
        assert!((3.0..high.z).contains(&(volume / (high.x * high.y))));
    }
}

#[test]
fn threads_caches_and_instruction_sets_change_no_byte() {
    let folder = site();
    let made = |simd: &str, options: &str| {
        exits(0, facett(&folder, &format!("mesh-dem S01W001.hgt --max-error 2 {options}")).env("FACETT_SIMD", simd));
        contents(&folder)
    };
    assert_eq!(
        [made("scalar", "--threads 1"), made("sse4.2", "--threads 5 --cache-mb 1")],
        [made("", ""), made("", "")]
    );
}

#[test]
fn bad_options_are_refused_before_anything_is_written() {
    let folder = site();
    for (options, words) in [
        ("-o a.fbx", ".glb, .obj, .ply, .stl"),
        ("--coords lonlat", "write a .ply or an .obj"),
        ("--print-mm 100", "is for .stl"),
        ("--grid 9 --max-error 1", "cannot be used with"),
        ("--grid 1", "2..=8192"),
        ("--max-error -1", "0 or more"),
        ("--bbox 5,5,6,6", "the data covers -1.0000,-1.0000"),
        ("--origin 120,0", "too far for a flat map"),
    ] {
        says(&folder, &format!("mesh-dem S01W001.hgt {options}"), 2, words);
    }
    assert_eq!(contents(&folder).len(), 1);
}

#[test]
#[ignore = "needs node, with the npm package gltf-validator on NODE_PATH"]
fn khronos_finds_no_error_in_a_glb() {
    let folder = site();
    report(&folder, "mesh-dem S01W001.hgt -o terrain.glb", 0);
    let mut png = Vec::new();
    facett::output::png::encode(&mut png, 1, 1, &[1, 2, 3], "").unwrap();
    let plain =
        Mesh { positions: vec![DVec3::ZERO, DVec3::X / 3.0, DVec3::Y], triangles: vec![[0, 1, 2]], ..Mesh::default() };
    let texture = Some(Texture { png, uvs: vec![[0.5; 2]; 3] });
    let rich = Mesh { colors: vec![[255, 9, 0]; 3], ids: vec![7; 3], color: Some([255; 3]), texture, ..plain.clone() };
    let place = Georeference { origin: Some(LonLat::default()), exaggeration: 1.0, credit: "© \"x\"".into() };
    mesh::write(&folder.path().join("parts.glb"), &[rich, Mesh::default(), plain], &place).unwrap();
    for name in ["terrain.glb", "parts.glb"] {
        assert_valid_glb(&folder.path().join(name));
    }
}
