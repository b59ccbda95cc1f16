//! The passes' files, against a wall whose place is known.

use std::fs::File;
use std::path::Path;

use glam::{DMat4, DVec3};
use serde_json::Value;
use tiff::decoder::{Decoder, DecodingResult};

use super::{FLY, town};
use crate::camera::site::*;
use crate::support::*;

fn read_tiff(path: impl AsRef<Path>) -> DecodingResult {
    Decoder::new(File::open(path).unwrap()).unwrap().read_image().unwrap()
}

fn matrix(rows: &Value) -> DMat4 {
    DMat4::from_cols_array_2d(&serde_json::from_value(rows.clone()).unwrap()).transpose()
}

fn origin(object: &Value) -> DVec3 {
    point(object["origin"]["lon"].as_f64().unwrap(), object["origin"]["lat"].as_f64().unwrap(), 0.0)
}

fn check_against_a_wall(backend: &str) {
    let site = Site::flat(&[Block([-60.0, -20.0], [60.0, 20.0], [0.0, 80.0])]);
    let view = format!(
        "position = {}\nlook_at = {}\nroll_deg = 7\nfov_deg = 15",
        place_at(-150.0, -500.0, 45.0),
        place_at(0.0, 0.0, 40.0)
    );
    let viewer = site.viewer(&format!("{view}\n[output]\nsize = '96x64'\nquality = 'draft'"));
    says(&site.folder, &format!("render scene.toml --passes depth,id,normal --backend {backend}"), 0, "");
    let at = |name: &str| site.folder.path().join(name);
    let (DecodingResult::F32(depths), DecodingResult::U32(ids)) =
        (read_tiff(at("scene.depth.tif")), read_tiff(at("scene.id.tif")))
    else {
        panic!("depths are floats and ids are words");
    };
    let (camera, table, normals) =
        (read_json(at("scene.json"))["camera"].take(), read_json(at("ids.json")), read_png(at("scene.normal.png")).1);
    let [fx, fy, cx, cy] = ["fx", "fy", "cx", "cy"].map(|key| camera[key].as_f64().unwrap());

    let (mut on_walls, mut unlike_picks) = (0, 0);
    for (index, (&depth_m, id)) in depths.iter().zip(ids).enumerate() {
        let (x, y, entry) = (index as u32 % 96, index as u32 / 96, &table[id.to_string()]);
        let pick = serde_json::json!(viewer.pick(x, y).unwrap());
        unlike_picks += u32::from(pick["source"] != entry["source"] || (id != 0 && pick["class"] != entry["class"]));
        assert_eq!(id == 0, depth_m == f32::INFINITY);
        if entry["source"] == "way/0" {
            let ray = DVec3::new((f64::from(x) + 0.5 - cx) / fx, (f64::from(y) + 0.5 - cy) / fy, 1.0);
            let found = matrix(&camera["to_world"]).transform_point3(ray * f64::from(depth_m)) + origin(&camera);
            let normal = DVec3::from([0, 1, 2].map(|axis| f64::from(normals[3 * index + axis]) / 127.5 - 1.0));
            let (off_wall_m, outwards) =
                if normal.y < -0.5 { (found.y + 20.0, -DVec3::Y) } else { (found.x + 60.0, -DVec3::X) };
            assert!(off_wall_m.abs() < 0.02 && normal.distance(outwards) < 0.02, "{found} facing {normal}");
            on_walls += 1;
        }
    }
    // A ray that grazes an edge may fall on either side of it.
    assert!(on_walls > 2000 && unlike_picks <= 3, "{on_walls}, {unlike_picks}");
}

#[test]
fn depth_lands_on_the_wall_at_500_m_and_ids_agree_with_picking() {
    check_against_a_wall("cpu");
}

#[test]
#[ignore = "needs a GPU adapter"]
fn the_gpus_passes_land_on_the_wall_too() {
    check_against_a_wall("gpu");
}

#[test]
fn render_fly_and_drive_write_the_same_passes() {
    let site = town();
    says(&site.folder, "render scene.toml --passes depth,id,normal -o still/frame_0000000.png", 0, "");
    says(&site.folder, &format!("{FLY} --passes normal,id,depth --frames 0..1"), 0, "");
    let request = site.write("request.jsonl", r#"{"seconds": 0, "capture": "driven/frame_0000000.png"}"#);
    exits(0, facett(&site.folder, "drive scene.toml --passes depth,id,normal").stdin(File::open(request).unwrap()));
    let [driven, still, flown] = ["driven", "still", "frames"].map(|name| contents(site.folder.path().join(name)));
    assert_eq!(driven.len(), 5);
    assert!(driven.iter().all(|(name, hash)| still[name] == *hash && flown[name] == *hash));
}

#[test]
fn nerfstudios_cameras_look_down_their_negative_z_with_y_up() {
    let site = town();
    says(&site.folder, &format!("{FLY} --transforms --no-images"), 0, "");
    let transforms = read_json(site.folder.path().join("frames/transforms.json"));
    // 32 px over the tangent of 22.5°.
    assert_near(transforms["fl_y"].as_f64().unwrap(), 77.2548, 1e-3);
    assert_eq!(transforms["frames"][20]["file_path"], "frame_0000020.png");
    for frame in transforms["frames"].as_array().unwrap() {
        let camera = matrix(&frame["transform_matrix"]);
        let ahead = camera.transform_point3(DVec3::new(0.0, 0.0, -150.0)) + origin(&transforms);
        assert!(ahead.truncate().length() < 1.0 && camera.y_axis.z > 0.5 && camera.determinant() > 0.99, "{ahead}");
    }
}
