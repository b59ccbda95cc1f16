//! Solid rock, on a plane whose every depth is known.

use facett::world::World;
use facett::{Class, Scene, Viewer};
use glam::DVec2;
use serde_json::json;

use crate::camera::site::{Site, lonlat, place_at};
use crate::support::tool;

const SIDE_PX: usize = 240;
const EYE_M: f64 = 3200.0;

fn slope_m(at: DVec2) -> f64 {
    2500.0 + at.y * 1.1
}

/// Straight down at a metre a pixel.
fn camera(quality: &str) -> String {
    let lens = format!("position = {}\npitch_deg = -90\northo_height_m = {SIDE_PX}", place_at(0.0, 0.0, EYE_M));
    format!("{lens}\n[output]\nsize = '{SIDE_PX}x{SIDE_PX}'\nquality = '{quality}'")
}

/// How far each pixel stands above the plane, and its id.
fn relief_m(viewer: &mut Viewer) -> Vec<(f64, u32)> {
    let passes = viewer.passes().unwrap();
    let plane_m = |pixel: usize| slope_m(DVec2::Y * (SIDE_PX as f64 / 2.0 - 0.5 - (pixel / SIDE_PX) as f64));
    let relief_m =
        passes.depth_m.iter().enumerate().map(|(pixel, &depth_m)| EYE_M - f64::from(depth_m) - plane_m(pixel));
    relief_m.zip(passes.id).collect()
}

/// Heights are stored as whole metres.
fn share_raised(relief_m: &[(f64, u32)]) -> f64 {
    relief_m.iter().filter(|(above_m, id)| *above_m > 1.0 && *id != World::TREE_ID).count() as f64
        / relief_m.len() as f64
}

#[test]
fn rocks_stand_out_of_a_bare_slope_but_for_drafts_and_are_picked_where_they_are_drawn() {
    let site = Site::flat(&[]).with_ground(slope_m);
    assert_eq!(share_raised(&relief_m(&mut site.viewer(&camera("draft")))), 0.0);
    let mut viewer = site.viewer(&camera("standard"));
    let relief_m = relief_m(&mut viewer);
    assert!((0.15..0.9).contains(&share_raised(&relief_m)), "{}", share_raised(&relief_m));
    assert!(relief_m.iter().all(|(above_m, _)| (-1.0..45.0).contains(above_m)));

    let depths_m = viewer.passes().unwrap().depth_m;
    let high = (0..SIDE_PX * SIDE_PX)
        .step_by(53)
        .filter(|&pixel| relief_m[pixel].0 > 5.0 && relief_m[pixel].1 != World::TREE_ID);
    let misses_m = Vec::from_iter(high.map(|pixel| {
        let pick = viewer.pick((pixel % SIDE_PX) as u32, (pixel / SIDE_PX) as u32).unwrap().unwrap();
        assert_eq!((pick.class, relief_m[pixel].1), (Class::Ground, World::GROUND_ID));
        (pick.depth_m - f64::from(depths_m[pixel])).abs()
    }));
    // Small rocks are picked whole while they sink out of the picture.
    let near = misses_m.iter().filter(|&&miss_m| miss_m < 0.15).count();
    assert!(misses_m.len() > 50 && near * 100 > misses_m.len() * 95, "{near} of {}", misses_m.len());
}

#[test]
fn no_rock_lies_on_a_path_or_an_overlay() {
    let line = |x: f64| json!({ "type": "LineString", "coordinates": [lonlat(x, -300.0), lonlat(x, 300.0)] });
    let site = Site::of_features(vec![(json!({ "highway": "path", "width": "3" }), line(-100.0))]).with_ground(slope_m);
    site.write("route.geojson", &line(100.0).to_string());
    let relief_m = relief_m(&mut site.viewer(&(camera("standard") + "\n[[overlay]]\nfile = 'route.geojson'")));
    let raised = |x: usize| share_raised(&Vec::from_iter(relief_m.iter().copied().skip(x).step_by(SIDE_PX)));
    assert_eq!([raised(SIDE_PX / 2 - 100), raised(SIDE_PX / 2 + 100)], [0.0; 2]);
    assert!(raised(SIDE_PX / 2) > 0.1);
}

#[test]
fn a_dem_that_could_show_rocks_gets_none() {
    let site = Site::flat(&[]).with_ground(slope_m);
    let ([west, south], [east, north]) = (lonlat(-300.0, -300.0), lonlat(300.0, 300.0));
    let warp = format!("gdalwarp -q -r bilinear -ot Float32 -ts 600 600 -te {west} {south} {east} {north}");
    tool(site.folder.path(), &format!("{warp} N43E007.hgt fine.tif"));
    let scene = site.write("fine.toml", &format!("terrain.dem = 'fine.tif'\n[camera]\n{}", camera("standard")));
    assert_eq!(share_raised(&relief_m(&mut Viewer::new(&Scene::load(scene).unwrap()).unwrap())), 0.0);
}
