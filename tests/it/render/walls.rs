//! What walls are seen to be made of, and what glass ones mirror, held against the law of reflection.

use facett::city::{Building, Courses, Pattern};
use facett::geo::LonLat;
use facett::render::{Lens, Picture};
use facett::terrain::Procedural;
use glam::{DVec2, DVec3, dvec2};

use super::studio::{HILLS, Studio, luminance, mean};
use crate::world::places::house;

const SIDE_PX: usize = 400;

/// Looking north from 30 m up, at a curtain wall 40 m off. A point of an image is `distance_m` from the eye.
fn in_the_glass(others: Vec<Building>) -> impl Fn(f64, f64, f64) -> bool {
    let mut mirror = house(dvec2(-60.0, 40.0), dvec2(60.0, 70.0), 90.0);
    mirror.solids[0].wall.pattern = Pattern::Glass;
    let mut studio = level([vec![mirror], others].concat());
    studio.set_sun(20.0, 60.0);
    let eye = DVec3::Z * (studio.world.ground_m(DVec2::ZERO) + 30.0);
    let shot = studio.shot(eye, [0.0, 0.0], Lens::Perspective { fov_deg: 50.0 }, [SIDE_PX as u32; 2]);
    let Picture { rgb, .. } = studio.renderer.render(&shot).unwrap();
    // Whether it is red there. Mullions hide part of it.
    move |east_m, height_m, distance_m| {
        let [x, y] = [east_m, 30.0 - height_m].map(|m| (200.0 + m / distance_m * shot.view.focal_px()) as usize);
        let near = (y - 6..y + 7).flat_map(|y| (x - 2..x + 3).map(move |x| 3 * (y * SIDE_PX + x)));
        near.filter(|&at| f64::from(rgb[at]) > 1.3 * f64::from(rgb[at + 2])).count() > 3
    }
}

fn level(buildings: Vec<Building>) -> Studio {
    Studio::new(LonLat::new(10.0, 45.0), Some(Procedural { amplitude_m: 0.0, ..HILLS }), buildings)
}

fn red(from: DVec2, to: DVec2, [bottom_m, top_m]: [f64; 2]) -> Building {
    let mut building = house(from, to, top_m);
    (building.solids[0].wall.color, building.solids[0].min_height_m) = ([230, 30, 30], bottom_m);
    building
}

#[test]
fn a_house_behind_the_eye_is_mirrored_as_far_behind_the_glass_as_it_stands_before_it() {
    let is_red = in_the_glass(vec![red(dvec2(10.0, -40.0), dvec2(30.0, -20.0), [0.0, 50.0])]);
    let inside = [(12.0, 5.0), (28.0, 5.0), (12.0, 47.0), (28.0, 47.0)];
    let outside = [(6.0, 25.0), (32.0, 25.0), (20.0, 53.0), (20.0, -3.0), (-20.0, 25.0)];
    assert_eq!(inside.map(|(east_m, height_m)| is_red(east_m, height_m, 100.0)), [true; 4]);
    assert_eq!(outside.map(|(east_m, height_m)| is_red(east_m, height_m, 100.0)), [false; 5]);
}

#[test]
fn nearer_images_hide_further_ones_and_raised_ones_leave_a_gap() {
    let mut screen = house(dvec2(-20.0, -12.0), dvec2(20.0, -10.0), 48.0);
    screen.solids[0].min_height_m = 36.0;
    let is_red = in_the_glass(vec![screen, red(dvec2(-50.0, -120.0), dvec2(50.0, -100.0), [0.0, 100.0])]);
    // The screen's image is half as far off, so it covers twice its own size.
    let seen = [(0.0, 30.0), (0.0, 54.0), (0.0, 80.0), (46.0, 54.0)].map(|(x_m, y_m)| is_red(x_m, y_m, 180.0));
    assert_eq!(seen, [true, false, true, true]);
}

#[test]
fn glass_mirrors_nothing_that_stands_behind_it() {
    let is_red = in_the_glass(vec![red(dvec2(-50.0, 80.0), dvec2(50.0, 100.0), [0.0, 60.0])]);
    assert!([-20.0, 0.0, 20.0].iter().all(|&east_m| !is_red(east_m, 30.0, 80.0)));
}

#[test]
fn joints_follow_a_walls_material_and_not_its_colour() {
    let joints = |courses: Courses, color: [u8; 3]| {
        let mut shed = house(dvec2(-10.0, 5.0), dvec2(10.0, 10.0), 20.0);
        (shed.solids[0].wall.courses, shed.solids[0].wall.color) = (courses, color);
        let mut studio = level(vec![shed]);
        let eye = DVec3::Z * (studio.world.ground_m(DVec2::ZERO) + 10.0);
        let shot = studio.shot(eye, [0.0, 0.0], Lens::Parallel { height_m: 2.0 }, [200, 400]);
        let picture = studio.renderer.render(&shot).unwrap();
        let rows = Vec::from_iter(picture.rgb.chunks(600).map(|row| mean(row.chunks(3).map(luminance))));
        let is_edge = Vec::from_iter(rows.array_windows().map(|[a, _, b]| b - a > 0.025));
        is_edge.array_windows().filter(|[a, b]| !a && *b).count()
    };
    for color in [[170, 90, 60], [200; 3]] {
        // In 2 m: courses of 85 mm, boards of 170 mm and blocks of 500 mm.
        for (courses, expected) in [(Courses::Bricks, 23), (Courses::Boards, 12), (Courses::Blocks, 4)] {
            assert!(joints(courses, color).abs_diff(expected) <= 1, "{courses:?}: {}", joints(courses, color));
        }
        assert_eq!(joints(Courses::None, color), 0);
    }
}
