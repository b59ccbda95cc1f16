//! `export`, `inspect` and `init`, as processes.

use std::fs;

use glam::{DVec3, Vec3};
use serde_json::{Value, json};
use tempfile::TempDir;

use super::map::*;
use super::measure::{assert_near, is_closed, volume_m3};
use crate::support::{self, assert_valid_glb, says};
use crate::terrain::files::write_hgt;

/// The village, on a DEM that rises a metre with each sample eastwards: 100 m at 10° E.
fn site() -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    fs::write(
        folder.path().join("town.osm"),
        village().area("building=yes|height=tall", &rectangle(90.0, 60.0, 99.0, 69.0)).xml(),
    )
    .unwrap();
    write_hgt(folder.path(), "N50E010.hgt", |column, _| 100 + column as i16);
    folder
}

#[track_caller]
fn report(site: &TempDir, arguments: &str) -> Value {
    support::report(site, arguments, 0)
}

fn at(x: f64, y: f64) -> String {
    format!("{},{}", degrees((x, y)).x, degrees((x, y)).y)
}

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap()
}

/// A GLB file's document and buffer.
fn glb(site: &TempDir, arguments: &str) -> (Value, Vec<u8>) {
    report(site, &format!("export {arguments} -o out.glb"));
    let bytes = fs::read(site.path().join("out.glb")).unwrap();
    let end = 20 + u32::from_le_bytes(bytes[12..16].try_into().unwrap()) as usize;
    (serde_json::from_slice(&bytes[20..end]).unwrap(), bytes[end + 8..].to_vec())
}

/// The least and greatest corner of a node.
fn corners(file: &Value, name: &str) -> Option<[DVec3; 2]> {
    let mesh = file["meshes"].as_array().unwrap().iter().find(|mesh| mesh["name"] == name)?;
    let accessor = &file["accessors"][number(&mesh["primitives"][0]["attributes"]["POSITION"]) as usize];
    Some(["min", "max"].map(|end| DVec3::from([0, 1, 2].map(|axis| number(&accessor[end][axis])))))
}

#[test]
fn a_glb_has_named_buildings_in_their_places_on_painted_ground() {
    let site = site();
    for (x, y) in [(0.0, 0.0), (-300.0, 200.0)] {
        let (file, _) = glb(&site, &format!("town.osm --origin {}", at(x, y)));
        let [min, max] = corners(&file, "relation/1").unwrap();
        // East, up, south.
        assert!(
            max.distance(DVec3::new(70.0 - x, 18.0, y)) < 0.1
                && min.with_y(0.0).distance(DVec3::new(30.0 - x, 0.0, y - 40.0)) < 0.1
        );
        assert!(file["asset"]["copyright"].as_str().unwrap().contains("OpenStreetMap"));
        assert_eq!(file["materials"].as_array().unwrap().len(), 2);
        assert!(
            file["nodes"]
                .as_array()
                .unwrap()
                .iter()
                .any(|node| node["extras"]["source"] == "way/1" && node["extras"]["id"] == 5)
        );
    }
    // The lake lies in the north-west of this box.
    let (file, buffer) = glb(&site, &format!("town.osm --origin 10,50 --bbox {},{}", at(-90.0, -80.0), at(20.0, 40.0)));
    assert!(corners(&file, "way/1").is_some() && corners(&file, "relation/1").is_none());
    assert!(corners(&file, "terrain").unwrap()[0].with_y(0.0).distance(DVec3::new(-90.0, 0.0, -40.0)) < 0.1);
    let start = number(&file["bufferViews"][number(&file["images"][0]["bufferView"]) as usize]["byteOffset"]) as usize;
    let mut reader = png::Decoder::new(std::io::Cursor::new(&buffer[start..])).read_info().unwrap();
    let mut rgb = vec![0; reader.output_buffer_size().unwrap()];
    let size = reader.next_frame(&mut rgb).unwrap();
    let is_blue = |(x, y): (u32, u32)| {
        let first = 3 * (size.height * y / 10 * size.width + size.width * x / 10) as usize;
        rgb[first + 2] > rgb[first]
    };
    assert_eq!([(2, 1), (2, 9), (8, 1)].map(is_blue), [true, false, false]);
}

#[test]
#[ignore = "needs node, with the npm package gltf-validator on NODE_PATH"]
fn khronos_finds_no_error_in_the_demo_towns_glb() {
    let site = site();
    report(&site, "export -o town.glb");
    assert_valid_glb(&site.path().join("town.glb"));
}

#[test]
fn an_stl_is_closed_and_of_the_size_asked() {
    let site = site();
    for size_mm in [180.0, 75.0] {
        report(&site, &format!("export town.osm N50E010.hgt --print-mm {size_mm} -o out.stl"));
        let bytes = fs::read(site.path().join("out.stl")).unwrap();
        let corners = bytes[84..].chunks(50).flat_map(|facet| facet[12..48].chunks(12));
        let positions: Vec<DVec3> =
            corners.map(|corner| bytemuck::pod_read_unaligned::<Vec3>(corner).as_dvec3()).collect();
        let triangles =
            (0..positions.len() as u32 / 3).map(|facet| [0, 1, 2].map(|corner| 3 * facet + corner)).collect();
        let mesh = facett::city::Mesh { positions, triangles, faces: Vec::new() };
        assert!(is_closed(&mesh) && volume_m3(&mesh) > 0.0);
        assert_near(mesh.positions.iter().map(|corner| corner.x.max(corner.y)).fold(0.0, f64::max), size_mm, 1e-3);
        assert_eq!(mesh.positions.iter().map(|corner| corner.z).reduce(f64::min), Some(0.0));
    }
}

#[test]
fn exported_geojson_follows_edits_and_exaggeration_and_reads_back() {
    let site = site();
    let export = |arguments: &str, name: &str| {
        report(&site, &format!("export {arguments} -o {name}"));
        let file: Value = serde_json::from_slice(&fs::read(site.path().join(name)).unwrap()).unwrap();
        file["features"].as_array().unwrap().iter().map(|feature| feature["properties"].clone()).collect::<Vec<_>>()
    };
    let solids = export(
        "town.osm N50E010.hgt --exaggeration 2 --set terrain.bare_earth=false --set city.edit=[{source='relation/1',height_m=50}]",
        "a.geojson",
    );
    let (tower, court) = (&solids[2], &solids[4]);
    assert_eq!(
        [&tower["source"], &tower["building"], &tower["ground_m"]],
        [&json!("way/5"), &json!("way/4"), &solids[1]["ground_m"]]
    );
    assert_eq!(
        [&court["height_m"], &court["height_guessed"], &court["roof_shape"]],
        [&json!(50.0), &json!(false), &json!("flat")]
    );
    assert!(number(&court["floor_m"]) <= number(&court["ground_m"]) && number(&court["ground_m"]) > 150.0);

    let first = export("--set terrain.exaggeration=1", "demo.geojson");
    let again = export(
        "demo.geojson --set terrain.procedural={base_m=132.5,amplitude_m=170,wavelength_m=6000}",
        "again.geojson",
    );
    let unseated = |mut solid: Value| {
        (solid["ground_m"], solid["floor_m"]) = (Value::Null, Value::Null);
        solid
    };
    assert!(first.len() > 500 && first.len() == again.len());
    first.into_iter().zip(again).for_each(|(first, again)| assert_eq!(unseated(first), unseated(again)));
}

#[test]
fn export_refuses_before_it_writes() {
    let site = site();
    fs::write(site.path().join("town.geojson"), village().geojson()).unwrap();
    for (arguments, said) in [
        ("town.osm -o out.fbx", ".glb, .stl, .geojson"),
        ("town.geojson -o town.geojson", "is an input"),
        (". -o town.geojson", "is an input"),
        ("town.osm --print-mm 90 -o out.glb", ".stl"),
        ("town.osm --origin 10,50 -o out.geojson", "--origin"),
        ("town.osm --bbox 49,9,51,11 -o out.glb", "selects nothing"),
        ("town.osm --bbox -170,-80,170,80 -o out.glb", "smaller"),
    ] {
        says(&site, &format!("export {arguments}"), 2, said);
    }
    assert_eq!(fs::read_dir(&site).unwrap().count(), 3);
}

#[test]
fn inspect_reports_the_data_places_and_pixels() {
    let site = site();
    let places = [(35.0, 20.0), (50.0, 20.0), (-50.0, 30.0)].map(|(x, y)| format!("--at {}", at(x, y))).join(" ");
    let town = report(&site, &format!("inspect town.osm {places}"));
    assert_eq!(
        [&town["buildings"], &town["dem"], &town["warnings"][0]["source"], &town["pick"]],
        [&json!(4), &Value::Null, &json!("way/8"), &Value::Null]
    );
    let expected = [degrees((0.0, 0.0)).to_array(), degrees((99.0, 70.0)).to_array()].concat();
    (0..4).for_each(|side| assert_near(number(&town["bbox"][side]), expected[side], 1e-7));
    let point = |index: usize| ["building", "water", "surface_m"].map(|key| town["points"][index][key].clone());
    assert_eq!(point(0), [json!("relation/1"), json!(false), json!(18.0)]);
    assert_eq!((point(1), &point(2)[1]), ([Value::Null, json!(false), json!(0.0)], &json!(true)));

    let folder = report(&site, "inspect .");
    assert!(folder["buildings"] == 4 && folder["dem"]["voids"] == 0);

    let dem = report(&site, "inspect N50E010.hgt --at 10.25,50.5 --at -73.9,40.7");
    assert_eq!(
        [&dem["bbox"], &dem["dem"]],
        [&json!([10.0, 50.0, 11.0, 51.0]), &json!({ "min_m": 100.0, "max_m": 1300.0, "voids": 0 })]
    );
    assert_near(number(&dem["points"][0]["ground_m"]), 400.0, 0.01);
    assert!(dem["warnings"][0]["message"].as_str().unwrap().contains("N40W074"));

    let (x, y) = degrees((35.0, 20.0)).into();
    let plan = format!(
        "inspect town.osm --set camera.look_at={{lon={x},lat={y}}} --set camera.ortho_height_m=100 --size 100x100 --pixel"
    );
    assert_eq!(report(&site, &format!("{plan} 50,50"))["pick"]["source"], "relation/1");
    says(&site, &format!("{plan} 20,66"), 0, "building way/1 Café");
    says(&site, &format!("{plan} 100,0"), 2, "outside the picture");
}

#[test]
fn init_writes_a_scene_and_script_that_run_and_never_overwrites() {
    for data in [" Åre\"s.osm N50E010.hgt", " N50E010.hgt", ""]
        .map(|data| if cfg!(windows) { data.replace('"', "") } else { data.into() })
    {
        let site = site();
        data.split(' ')
            .nth(1)
            .filter(|name| name.ends_with("osm"))
            .map(|name| fs::copy(site.path().join("town.osm"), site.path().join(name)));
        report(&site, &format!("init{data}"));
        let [framed, written] = [&data, " scene.toml"]
            .map(|inputs| report(&site, &format!("render{inputs} --no-images -o a.png"))["pose"].clone());
        for (key, tolerance) in [("lon", 2e-3), ("lat", 2e-3), ("pitch_deg", 0.51), ("bearing_deg", 0.51)] {
            assert_near(number(&written[key]), number(&framed[key]), tolerance);
        }
        report(&site, "fly scene.toml --no-images");
        assert_eq!(fs::read_to_string(site.path().join("frames/poses.jsonl")).unwrap().lines().count(), 14 * 30 + 1);
        fs::remove_file(site.path().join("scene.toml")).unwrap();
        says(&site, "init", 2, "never overwrites");
        assert!(!site.path().join("scene.toml").exists());
    }
}
