//! The made-up city past the edge of the data, and what is lit at night.

use facett::city::{AreaKind, City, LineKind, Pattern};
use facett::geo::LonLat;
use facett::render::{Lens, Quality, Shot};
use facett::world::query::{Sight, Space};
use facett::world::{PageKey, World};
use glam::{DVec2, DVec3};

use super::studio::{Studio, luminance, mean, mean_luminance};
use crate::world::places::{area, at, blocks, house, line};

/// A dense square of brick-red houses, 2.4 km wide, about the origin.
fn red_city(more: City) -> Studio {
    let mut buildings = blocks(-20..20, -20..20, 18.0);
    buildings.iter_mut().for_each(|building| building.solids[0].wall.color = [190, 60, 50]);
    Studio::of(LonLat::new(10.0, 45.0), None, City { buildings, ..more })
}

/// North from 2.5 km away, at the ground 500 m past the city's edge.
fn past_the_edge(studio: &Studio, fov_deg: f64) -> Shot {
    let pitch_deg = -libm::atan2(600.0, 2500.0).to_degrees();
    studio.shot(DVec3::new(0.0, -800.0, 600.0), [0.0, pitch_deg], Lens::Perspective { fov_deg }, [64, 64])
}

fn red_share(rgb: &[u8]) -> f64 {
    mean(rgb.chunks(3).map(|pixel| f64::from(f64::from(pixel[0]) > 1.3 * f64::from(pixel[1]))))
}

#[test]
fn past_its_edge_a_city_shows_walls_of_its_own_colour_that_the_passes_call_flat_ground() {
    let mut studio = red_city(City::default());
    let shot = past_the_edge(&studio, 3.0);
    let [standard, draft] = [Quality::Standard, Quality::Draft]
        .map(|quality| red_share(&studio.renderer.render(&Shot { quality, ..shot }).unwrap().rgb));
    assert!(standard > 0.2 && draft == 0.0, "{standard} and {draft}");

    let passes = studio.renderer.passes(&shot).unwrap();
    assert!(passes.id.iter().all(|&id| id == World::GROUND_ID || id == World::TREE_ID));
    let middle_m = f64::from(passes.depth_m[31 * 64 + 32] + passes.depth_m[32 * 64 + 32]) / 2.0;
    assert!((middle_m - libm::hypot(600.0, 2500.0)).abs() < 4.0, "{middle_m}");
}

#[test]
fn no_made_up_house_stands_on_a_road_through_a_mapped_park() {
    let lawns = [-1.0, 1.0]
        .map(|side| area(AreaKind::Grass, at(side * 330.0 - 300.0, 1250.0), at(side * 330.0 + 300.0, 2400.0)));
    let road = line(LineKind::MainRoad, &[at(0.0, 1250.0), at(0.0, 2400.0)], 14.0);
    let mut studio = red_city(City { areas: lawns.into(), lines: vec![road], ..City::default() });
    let shot = past_the_edge(&studio, 3.0);
    assert_eq!(red_share(&studio.renderer.render(&shot).unwrap().rgb), 0.0);
}

#[test]
fn at_night_a_lantern_outshines_a_monument_and_that_a_blank_wall_and_a_quay_stays_dark() {
    let lights = [Pattern::Unlit, Pattern::Plain, Pattern::Monument, Pattern::Lantern].map(|pattern| {
        let mut tower = house(DVec2::splat(-1.2), DVec2::splat(1.2), 30.0);
        tower.solids[0].wall.pattern = pattern;
        let mut studio = Studio::flat(vec![tower]);
        studio.set_sun(0.0, -30.0);
        let shot = studio.shot(DVec3::new(0.0, -25.0, 2.0), [0.0, 0.0], Lens::Perspective { fov_deg: 3.0 }, [8, 8]);
        mean_luminance(&studio.renderer.render(&shot).unwrap())
    });
    assert!(lights.is_sorted_by(|a, b| a + 0.05 < *b), "{lights:?}");
}

#[test]
fn shops_light_the_pavement_before_them() {
    let [shops, blank] = [Pattern::Flats, Pattern::Plain].map(|pattern| {
        let mut buildings = blocks(-3..3, -3..3, 18.0);
        buildings.iter_mut().for_each(|building| building.solids[0].wall.pattern = pattern);
        let lines = vec![line(LineKind::Street, &[at(0.0, -180.0), at(0.0, 180.0)], 7.0)];
        let mut studio = Studio::of(LonLat::new(10.0, 45.0), None, City { buildings, lines, ..City::default() });
        studio.set_sun(0.0, -30.0);
        // A metre from the wall, and the middle of the road.
        [9.0, 0.0].map(|x| mean(studio.plan(at(x, 30.0), 0.1, [8, 200]).rgb.chunks(3).map(luminance)))
    });
    assert!(shops[0] > 1.3 * blank[0] && (shops[1] - blank[1]).abs() < 0.01, "{shops:?} and {blank:?}");
}

#[test]
fn a_lamp_post_stands_by_the_kerb_shines_at_night_and_counts_as_road() {
    let lines = vec![line(LineKind::Street, &[at(0.0, -180.0), at(0.0, 180.0)], 7.0)];
    let city = City { buildings: blocks(-3..3, -3..3, 18.0), lines, ..City::default() };
    let mut studio = Studio::of(LonLat::new(10.0, 45.0), None, city);
    let posts = studio.world.posts(PageKey { level: 7, x: -1, y: 0 });
    assert!(posts.len() >= 4 && posts.iter().all(|post| (3.5..5.0).contains(&-post.foot.x) && post.arm_m.x > 0.0));
    assert!(posts.array_windows().all(|[a, b]| (a.foot.distance(b.foot) - 28.0).abs() < 0.01), "{posts:?}");

    studio.set_sun(0.0, -30.0);
    let look = |studio: &Studio, point: DVec3| {
        studio.shot(point + DVec3::X * 6.0, [270.0, 0.0], Lens::Perspective { fov_deg: 0.5 }, [3, 3])
    };
    let post = posts[0];
    let [pole, lamp] = [post.foot + DVec3::Z * 2.0, post.foot + post.arm_m.extend(post.height_m * 0.982)]
        .map(|point| look(&studio, point));
    let passes = studio.renderer.passes(&pole).unwrap();
    assert!(passes.id[4] == World::ROAD_ID && (5.8..6.0).contains(&passes.depth_m[4]), "{}", passes.depth_m[4]);
    let hit = Space::new(studio.world.clone(), 1 << 24)
        .cast(pole.view.eye, pole.view.forward, &Sight { trees_m: 100.0, posts_m: 100.0, ..Sight::BARE })
        .unwrap();
    assert!(hit.id == Some(World::ROAD_ID) && hit.point.truncate().distance(post.foot.truncate()) < 0.2, "{hit:?}");
    let [pole, lamp] = [pole, lamp].map(|shot| mean_luminance(&studio.renderer.render(&shot).unwrap()));
    assert!(lamp > 0.8 && pole < 0.3, "{lamp} and {pole}");
}

#[test]
fn floodlights_spill_on_the_ground_and_on_a_pier() {
    let pier = vec![
        area(AreaKind::Lake, at(-300.0, -300.0), at(300.0, 300.0)),
        area(AreaKind::Pier, at(-60.0, -20.0), at(60.0, 20.0)),
    ];
    for areas in [Vec::new(), pier] {
        let [monument, plain] = [Pattern::Monument, Pattern::Plain].map(|pattern| {
            let mut tower = house(DVec2::splat(-2.0), DVec2::splat(2.0), 30.0);
            tower.solids[0].wall.pattern = pattern;
            let city = City { buildings: vec![tower], areas: areas.clone(), ..City::default() };
            let mut studio = Studio::of(LonLat::new(10.0, 45.0), None, city);
            studio.set_sun(0.0, -30.0);
            [5.0, 50.0].map(|x| mean_luminance(&studio.plan(at(x, 0.0), 0.1, [8, 8])))
        });
        assert!(monument[0] > 1.3 * plain[0] && (monument[1] - plain[1]).abs() < 0.01, "{monument:?} and {plain:?}");
    }
}

#[test]
fn the_air_glows_about_a_lamp_at_night_unless_a_wall_hides_it() {
    let glow = |sun_deg: f64, walled: bool| {
        let lines = vec![line(LineKind::MainRoad, &[at(0.0, -180.0), at(0.0, 180.0)], 7.0)];
        let mut buildings = blocks(-3..3, -3..3, 3.0);
        buildings.extend(walled.then(|| house(at(10.0, -100.0), at(11.0, 100.0), 30.0)));
        buildings.iter_mut().for_each(|building| building.solids[0].wall.pattern = Pattern::Unlit);
        let mut studio = Studio::of(LonLat::new(10.0, 45.0), None, City { buildings, lines, ..City::default() });
        studio.set_sun(0.0, sun_deg);
        let post = studio.world.posts(PageKey { level: 7, x: -1, y: 0 })[1];
        // Views of the sky that pass beside the lamp, at 0.8 m and at 6 m.
        let [near, far] = [0.8, 6.0].map(|aside_m| {
            let eye = post.foot + post.arm_m.extend(post.height_m) + DVec3::new(25.0, aside_m, -4.4);
            let shot = studio.shot(eye, [270.0, 10.0], Lens::Perspective { fov_deg: 0.2 }, [4, 4]);
            mean_luminance(&studio.renderer.render(&shot).unwrap())
        });
        near - far
    };
    let [night, hidden, day] = [glow(-30.0, false), glow(-30.0, true), glow(40.0, false)];
    assert!(night > 0.08 && hidden.abs() < 0.02 && day.abs() < 0.02, "{night}, {hidden} and {day}");
}
