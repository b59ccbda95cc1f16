//! What changes between frames, and along edges, that should not.

use facett::city::{City, Pattern};
use facett::geo::LonLat;
use facett::render::{Backend, Lens, Picture, Quality, Renderer, Shot, View};
use facett::terrain::{Procedural, TerrainSpec};
use facett::{Scene, Viewer};
use glam::{DQuat, DVec2, DVec3};

use super::studio::{HILLS, Studio, luminance, mean};
use crate::support::shared;
use crate::world::places::house;

/// The luminance of each pixel, as the mean of the chosen points of a 4 × 4 grid in it. The pixels of a picture eight
/// times as large stand in for points.
fn reduced(large: &Picture, points: &[usize]) -> Vec<f64> {
    let width = large.width as usize;
    let pixel = |x: usize, y: usize| {
        mean(points.iter().map(|point| {
            luminance(
                &large.rgb[3 * ((y * 8 + point / 4 * 2 + point % 2) * width + x * 8 + point % 4 * 2 + point / 4 % 2)..],
            )
        }))
    };
    (0..large.height as usize / 8).flat_map(|y| (0..width / 8).map(move |x| pixel(x, y))).collect()
}

/// How much the error against 16 points a pixel changes from frame to frame, as a share of how much one point's does.
/// The camera turns by `step_deg` a frame about the point `distance_m` ahead.
fn flicker(scene: &Scene, distance_m: f64, step_deg: f64) -> f64 {
    let viewer = Viewer::new(scene).unwrap();
    let (shot, mut renderer) = (viewer.shot(), Renderer::new(viewer.world().clone(), Backend::Cpu, 1 << 29).unwrap());
    let frames = [0.0, 1.0, 2.0].map(|frame| {
        let turn = DQuat::from_rotation_y(f64::to_radians(-step_deg * frame));
        let [right, up, forward] = [shot.view.right, shot.view.up, shot.view.forward].map(|axis| turn * axis);
        let eye = shot.view.eye + (shot.view.forward - forward) * distance_m;
        let view = View { eye, right, up, forward, ..shot.view };
        let large = View { width: 8 * view.width, height: 8 * view.height, ..view };
        let [ours, large] = [view, large].map(|view| renderer.render(&Shot { view, ..shot }).unwrap());
        [reduced(&large, &Vec::from_iter(0..16)), reduced(&large, &[5]), ours.rgb.chunks(3).map(luminance).collect()]
    });
    let change = |kind: usize| {
        let error = |frame: &[Vec<f64>; 3], index: usize| frame[kind][index] - frame[0][index];
        mean(frames.windows(2).flat_map(|pair| {
            (0..pair[0][0].len()).map(move |index| (error(&pair[1], index) - error(&pair[0], index)).abs())
        }))
    };
    change(2) / change(1)
}

#[test]
fn a_slow_orbit_flickers_less_than_half_as_much_as_one_sample_a_pixel() {
    let camera = "{ look_at = { lon = -7.228, lat = 46.0425 }, distance_m = 420, bearing_deg = 338, pitch_deg = -20 }";
    let scene = Scene::from_toml(&format!("city.demo = true\noutput.size = '400x225'\ncamera = {camera}")).unwrap();
    let share = flicker(&scene, 420.0, 0.1);
    println!("{share:.3}");
    assert!(share <= 0.5, "{share}");
}

#[test]
fn so_does_one_about_a_near_curtain_wall_and_what_it_mirrors() {
    let keys = ["output.size='400x225'".into()];
    let scene = Scene::open(&[concat!(env!("CARGO_MANIFEST_DIR"), "/golden/curtain.toml").into()], &keys).unwrap();
    let share = flicker(&scene, 20.0, 0.1);
    println!("{share:.3}");
    assert!(share <= 0.5, "{share}");
}

#[test]
#[ignore = "needs real data"]
fn so_does_one_over_real_cities_and_mountains_by_day_and_night() {
    let cases = [
        ("manhattan", 16.75, 1300.0),
        ("manhattan", 23.0, 1300.0),
        ("berlin", 16.5, 1300.0),
        ("monaco", 8.5, 1400.0),
        ("pyrenees", 17.5, 42_000.0),
    ];
    let shares = cases.map(|(name, hour, distance_m)| {
        let keys = [format!("sky.hour={hour}"), "output.size='960x540'".into()];
        flicker(&Scene::open(&[shared(&format!("scenes/{name}.toml"))], &keys).unwrap(), distance_m, 0.03)
    });
    println!("{shares:.3?}");
    assert!(shares.iter().all(|&share| share <= 0.5), "{shares:?}");
}

#[test]
fn a_shadows_straight_edge_is_straight_when_seen_from_eye_height() {
    let wall = house(DVec2::new(-200.0, 40.0), DVec2::new(200.0, 41.0), 10.0);
    let mut studio = Studio::new(LonLat::new(10.0, 45.0), Some(Procedural { amplitude_m: 0.0, ..HILLS }), vec![wall]);
    // The edge lies 25 m ahead, and leans by one pixel in 85.
    studio.set_sun(0.0, libm::atan2(10.0, 15.0).to_degrees());
    let eye = DVec3::Z * (studio.world.ground_m(DVec2::ZERO) + 1.7);
    let shot = studio.shot(eye, [10.0, -3.83], Lens::Perspective { fov_deg: 2.0 }, [256, 30]);
    let lights: Vec<f64> = studio.renderer.render(&shot).unwrap().rgb.chunks(3).map(luminance).collect();
    let edge_px = |x: usize| {
        let at = |y: usize| lights[y * 256 + x];
        let (dark, light) = (mean((8..11).map(at)), mean((19..22).map(at)));
        assert!(light > dark * 1.3, "{dark} to {light}");
        (11..19).map(|y| ((at(y) - dark) / (light - dark)).clamp(0.0, 1.0)).sum::<f64>()
    };
    // With no filter, the edge holds still for many columns and then jumps a pixel.
    let edges_px = Vec::from_iter((0..256).step_by(8).map(|x| mean((x..x + 8).map(edge_px))));
    let jump_px = edges_px.windows(2).map(|pair| (pair[1] - pair[0]).abs()).fold(0.0, f64::max);
    assert!(jump_px < 0.3, "{edges_px:.2?}");
}

#[test]
fn a_straight_ridge_casts_a_straight_shadow_under_a_low_sun() {
    // A ridge 300 m high runs east along the tile's middle, and climbs by one in 65.
    let height_m = |post: i32| 4000 + ((post % 1201 - 300).max(0) - (post / 1201 - 600).abs() * 60).max(0) as i16;
    let folder = tempfile::tempdir().unwrap();
    let tile = folder.path().join("N45E010.hgt");
    std::fs::write(&tile, Vec::from_iter((0..1201 * 1201).flat_map(|post| height_m(post).to_be_bytes()))).unwrap();
    let terrain = TerrainSpec { dem: vec![tile], crs: None, exaggeration: 1.0, procedural: None };
    let mut studio = Studio::on(LonLat::new(10.5, 45.5), &terrain, City::default());
    studio.set_sun(180.0, 10.0);
    let eye = DVec3::new(0.0, 1650.0, 4600.0);
    let shot = studio.shot(eye, [0.0, -90.0], Lens::Parallel { height_m: 960.0 }, [480, 160]);
    let [with, without] = [Quality::Standard, Quality::Draft]
        .map(|quality| studio.renderer.render(&Shot { quality, ..shot }).unwrap().rgb);
    let edge_px = |x: usize| {
        let at = |y: usize| luminance(&with[3 * (y * 480 + x)..]) / luminance(&without[3 * (y * 480 + x)..]);
        let (light, dark) = (mean((0..8).map(at)), mean((152..160).map(at)));
        assert!(light > dark * 1.1, "{dark} to {light}");
        (0..160).map(|y| (at(y) - dark) / (light - dark)).sum::<f64>()
    };
    let edges_px = Vec::from_iter((0..480).step_by(8).map(|x| mean((x..x + 8).map(edge_px))));
    // A step of one texel would move the edge by 15 pixels.
    let jump_px = edges_px.array_windows().map(|[a, b]| (b - a).abs()).fold(0.0, f64::max);
    assert!(jump_px < 5.0, "{edges_px:.1?}");
}

#[test]
fn the_shadows_of_a_field_of_tombs_do_not_beat_against_their_texels() {
    let tomb = |index: i32| {
        let corner = DVec2::new(f64::from(index % 40) * 3.3, f64::from(index / 40) * 1.9);
        let mut tomb = house(corner, corner + DVec2::new(2.4, 0.95), 3.0);
        tomb.solids[0].wall.pattern = Pattern::Plain;
        tomb
    };
    let mut studio = Studio::flat((0..40 * 70).map(tomb).collect());
    studio.set_sun(200.0, 37.0);
    let shot = studio.shot(DVec3::new(66.0, 66.0, 900.0), [10.0, -90.0], Lens::Parallel { height_m: 96.0 }, [64, 64]);
    let lights = Vec::from_iter(studio.renderer.render(&shot).unwrap().rgb.chunks(3).map(luminance));
    let block = |first: usize| mean((0..16).map(|pixel| lights[first + pixel / 4 * 64 + pixel % 4]));
    let blocks = Vec::from_iter((0..256).map(|index| block(index / 16 * 256 + index % 16 * 4)));
    let level = mean(blocks.iter().copied());
    let spread = mean(blocks.iter().map(|block| (block - level).abs())) / level;
    // The grid itself leaves 0.025 in blocks of 4 × 4 pixels, and shadows that beat make it 0.045.
    assert!(spread < 0.033, "{spread}");
}

#[test]
fn far_woods_hold_still_where_the_eye_wraps() {
    let mut studio = Studio::new(LonLat::new(10.0, 45.0), Some(Procedural { base_m: 900.0, ..HILLS }), Vec::new());
    let [before, after] = [4095.99, 4096.01].map(|x_m| {
        let mut shot =
            studio.shot(DVec3::new(4000.0, 0.0, 2500.0), [0.0, -80.0], Lens::Perspective { fov_deg: 20.0 }, [160, 160]);
        shot.view.eye.x = x_m;
        studio.renderer.render(&shot).unwrap().rgb
    });
    let change = mean(before.iter().zip(&after).map(|(a, b)| f64::from(a.abs_diff(*b))));
    assert!(change < 0.3, "{change}");
}
