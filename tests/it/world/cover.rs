//! Painted cover, trees and street lighting.

use facett::city::{AreaKind, City, Line, LineKind, MappedTree};
use facett::world::{Class, Layer, PageKey, World};
use glam::DVec2;

use super::places::*;
use crate::terrain::files::assert_near;

fn mean(layer: &Layer<[u8; 4]>, channel: usize) -> f64 {
    // Edge nodes stand for half a cell of the page.
    let weight = |index: usize| if index == 0 || index == layer.cells { 0.5 } else { 1.0 };
    let weighted = layer.texels.iter().enumerate().map(|(node, texel)| {
        f64::from(texel[channel]) * weight(node % (layer.cells + 1)) * weight(node / (layer.cells + 1))
    });
    weighted.sum::<f64>() / (layer.cells * layer.cells) as f64
}

fn is_paint(world: &World, point: DVec2) -> bool {
    texel(point, 2, |key| world.cover(key, 128))[2] > 175
}

#[test]
fn neighbouring_pages_have_no_seam() {
    let world = world(|x, y| 900 + 14 * x + 4 * noise(x, y), riverside());
    for (level, y) in (0..=14).flat_map(|level| [24.9, 118.0, 262.0, 900.0].map(|y| (level, y))) {
        let [west, east] = [-0.1, 0.1].map(|x| PageKey::containing(at(x, y), level));
        let (covers, shapes) =
            ([west, east].map(|key| world.cover(key, 64)), [west, east].map(|key| world.shape(key, 64)));
        for row in 0..=64 {
            let (a, b) = (covers[0].texels[row * 65 + 64], covers[1].texels[row * 65]);
            assert!(a.iter().zip(b).all(|(a, b)| a.abs_diff(b) <= 2), "{west:?}: {a:?} beside {b:?}");
        }
        // Steep pages have more cells, so the two are compared at the nodes that both have.
        let cells = shapes[0].cells.min(shapes[1].cells);
        let node = |page: usize, column: usize, row: usize| {
            let Layer { cells: own, texels } = &shapes[page];
            texels[row * own / cells * (own + 1) + column * own / cells]
        };
        for (a, b) in (0..=cells).map(|row| (node(0, cells, row), node(1, 0, row))) {
            let steps =
                [a.openness - b.openness, a.canopy - b.canopy, a.normal[0] - b.normal[0], a.normal[1] - b.normal[1]];
            assert!(steps.iter().all(|step| step.abs() < 0.01), "{west:?}: {a:?} beside {b:?}");
        }
    }
}

#[test]
fn a_level_is_a_filtered_copy_of_the_one_below() {
    let world = world(|x, y| 900 + 14 * x + 4 * noise(x, y), riverside());
    for key in (1..=13).flat_map(|level| {
        [at(0.5, 24.0), at(-0.5, 121.0), at(-800.0, 900.0)].map(|point| PageKey::containing(point, level))
    }) {
        let (parent, children) = (world.cover(key, 128), key.children().map(|child| world.cover(child, 128)));
        for channel in 0..4 {
            let below = children.iter().map(|child| mean(child, channel)).sum::<f64>() / 4.0;
            assert!((mean(&parent, channel) - below).abs() < 4.0, "{key:?}: {} over {below}", mean(&parent, channel));
        }
    }
}

#[test]
fn a_road_has_its_width_at_any_angle() {
    for (turn, width_m) in [(0.0, 3.0), (0.6, 7.5), (2.0, 14.0)] {
        let along = DVec2::from_angle(turn);
        let world = flat(City {
            lines: vec![line(LineKind::MainRoad, &[along * -500.0, along * 500.0], width_m)],
            ..City::default()
        });
        for side in [-1.0, 1.0] {
            let class = |beyond_m: f64| world.class_at(along * 37.0 + along.perp() * side * (width_m / 2.0 + beyond_m));
            assert_eq!([class(-0.06), class(0.06)], [Class::Road, Class::Ground]);
        }
    }
}

#[test]
fn lane_lines_stop_short_of_a_junction_and_a_zebra_keeps_to_the_road() {
    let road = |to: DVec2| Line { lanes: 2, ..line(LineKind::Street, &[-to, DVec2::ZERO, to], 10.0) };
    let zebra = line(LineKind::Crossing, &[at(60.0, -9.0), at(60.0, 9.0)], 3.0);
    let world = flat(City { lines: vec![road(at(100.0, 0.0)), road(at(0.0, 100.0)), zebra], ..City::default() });
    let painted = |from: DVec2, to: DVec2| {
        (0..60).filter(|&step| is_paint(&world, from.lerp(to, f64::from(step) / 60.0))).count()
    };
    assert_eq!(painted(at(-6.0, 0.0), at(6.0, 0.0)) + painted(at(0.0, -6.0), at(0.0, 6.0)), 0);
    assert!((15..25).contains(&painted(at(0.0, 20.0), at(0.0, 74.0))));
    assert!((25..35).contains(&painted(at(60.0, -4.4), at(60.0, 4.4))));
    assert_eq!(painted(at(60.0, 5.2), at(60.0, 9.0)), 0);
}

#[test]
fn mountains_go_from_woods_through_rock_to_snow() {
    let brightness_and_trees = |altitude_m: i32| {
        let world = world(|_, y| altitude_m - 25 * y.clamp(-8, 8), City::default());
        let key = PageKey { level: 9, x: 0, y: 0 };
        let cover = world.cover(key, 128);
        (mean(&cover, 0), mean(&cover, 1), world.trees(key).len())
    };
    let [low, high, peak] = [1000, 2600, 4000].map(brightness_and_trees);
    assert!(low.1 > low.0 + 10.0 && low.2 > 2000, "{low:?}");
    assert!(high.0 > low.0 + 30.0 && high.0 < 180.0 && high.2 < 100, "{high:?}");
    assert!(peak.0 > 220.0 && peak.2 == 0, "{peak:?}");
}

#[test]
fn woods_have_trees_and_roads_water_and_roofs_have_none() {
    let mut city = riverside();
    let mapped = |position| MappedTree { position, height_m: Some(17.0), conifer: true };
    city.trees = [at(56.0, 100.0), at(1.0, 100.0), at(30.0, 90.0), at(50.0, 5.0)].map(mapped).to_vec();
    let world = world(|x, y| 400 + 8 * x + noise(x, y), city);
    let trees: Vec<_> = [(-1, -1), (-1, 0), (0, -1), (0, 0)]
        .iter()
        .flat_map(|&(x, y)| world.trees(PageKey { level: 9, x, y }))
        .collect();
    for (tree, foot) in trees.iter().map(|tree| (tree, tree.foot.truncate())) {
        assert!(world.class_at(foot) == Class::Ground || tree.height_m == 17.0, "{foot}");
        assert!(!world.city().buildings.iter().any(|building| building.outline.contains(foot)));
        assert!(foot.y.abs() < 32.0 || (tree.foot.z - world.ground_m(foot)).abs() < 0.1);
    }
    let kept: Vec<_> = trees.iter().filter(|tree| tree.height_m == 17.0).map(|tree| tree.foot.truncate()).collect();
    assert_eq!(kept, [at(56.0, 100.0)]);
    // One for each 41 m².
    let in_wood = trees
        .iter()
        .filter(|tree| tree.foot.truncate().clamp(at(180.0, 300.0), at(280.0, 400.0)) == tree.foot.truncate());
    assert_near(in_wood.count() as f64, 244.0, 25.0);
    assert!(!flat(City::default()).has_trees(PageKey { level: 20, x: 0, y: 0 }));
}

#[test]
fn streets_in_town_are_lit_and_shed_as_much_light_from_afar() {
    let world = flat(riverside());
    let light = |level: u8, cells: usize| {
        let texels = world.town(PageKey { level, x: 0, y: 0 }, cells, true).unwrap().texels;
        texels.iter().map(|texel| f64::from(texel.lamplight[0] + texel.lamplight[1])).sum::<f64>() / texels.len() as f64
    };
    assert_near(light(8, 32) / light(8, 128), 1.0, 0.25);
    assert!(world.town(PageKey { level: 8, x: 3, y: 0 }, 128, true).is_none());
}

#[test]
fn the_city_beyond_an_extract_is_lit_but_a_mapped_lawn_is_not() {
    let lawn = area(AreaKind::Grass, at(1500.0, -50.0), at(1850.0, 300.0));
    let world = flat(City { buildings: blocks(-20..20, -20..20, 18.0), areas: vec![lawn], ..City::default() });
    let is_lit = |y: i32| world.town(PageKey { level: 8, x: 6, y }, 64, true).is_some();
    assert_eq!([is_lit(0), is_lit(-2)], [false, true]);
}

#[test]
fn a_kerb_has_no_step_where_its_corner_ends_though_the_street_bends() {
    for kink_m in [-0.15, 0.0, 0.15] {
        let north = [at(0.0, 0.0), at(kink_m, 3.0), at(kink_m, 120.0)];
        let lines =
            vec![line(LineKind::Street, &north, 8.0), line(LineKind::Street, &[at(0.0, 0.0), at(120.0, 0.0)], 8.0)];
        let world = flat(City { buildings: blocks(-3..3, -3..3, 18.0), lines, ..City::default() });
        let edge_m = |y: f64| {
            let is_road = |x: &f64| texel(at(*x, y), 1, |key| world.cover(key, 128))[0] < 125;
            (0..40).map(|step| 3.6 + f64::from(step) * 0.02).take_while(is_road).last().unwrap()
        };
        // The arc ends 4 + 3.5 m from the junction.
        assert_near(edge_m(7.3), edge_m(7.7), 0.03);
    }
}

#[test]
fn gullies_run_down_a_slope_whichever_way_it_faces() {
    for (east, north) in [(1, 0), (0, 1), (1, 1), (-1, 1)] {
        let world = world(move |x, y| 4000 + 30 * x * east + 43 * y * north, City::default());
        let Layer { cells, texels } = world.shape(PageKey::containing(at(1.0, 1.0), 10), 64);
        let change = |x: i32, y: i32| -> f32 {
            let open = |column: i32, row: i32| texels[row as usize * (cells + 1) + column as usize].openness;
            let nodes = (2..cells as i32 - 1).flat_map(|row| (2..cells as i32 - 1).map(move |column| (column, row)));
            nodes.map(|(column, row)| (open(column + x, row + y) - open(column, row)).abs()).sum()
        };
        let (down, across) = (change(east, north), change(-north, east));
        assert!(across > down * 1.5 && across > 50.0, "{east}, {north}: {down} down and {across} across");
    }
}

#[test]
fn the_ground_darkens_at_the_foot_of_a_wall_but_not_under_a_canopy() {
    let mut canopy = house(at(20.0, 0.0), at(30.0, 10.0), 6.0);
    canopy.solids[0].min_height_m = 5.0;
    let buildings = vec![house(at(0.0, 0.0), at(10.0, 10.0), 6.0), canopy];
    let world = flat(City {
        buildings,
        areas: vec![area(AreaKind::Square, at(-20.0, -20.0), at(50.0, 0.0))],
        ..City::default()
    });
    let tone = |x: f64, y: f64| f64::from(texel(at(x, y), 2, |key| world.cover(key, 128))[1]);
    assert!(tone(5.1, -0.1) < tone(5.1, -2.1) * 0.8, "{} and {}", tone(5.1, -0.1), tone(5.1, -2.1));
    assert!(tone(25.1, -0.1) > tone(25.1, -2.1) * 0.9);
}

#[test]
fn a_beach_is_wet_at_the_waters_edge_and_shows_through_the_water() {
    let lake = area(AreaKind::Lake, at(-200.0, -200.0), at(200.0, 0.0));
    let world =
        flat(City { areas: vec![lake, area(AreaKind::Sand, at(0.0, 0.0), at(100.0, 40.0))], ..City::default() });
    let tone = |x: f64, y: f64| f64::from(texel(at(x, y), 5, |key| world.cover(key, 128))[1]);
    assert!(tone(50.0, 1.0) < tone(50.0, 20.0) * 0.85, "{} and {}", tone(50.0, 1.0), tone(50.0, 20.0));
    assert!(tone(50.0, -2.0) > tone(-50.0, -2.0) * 1.2, "{} and {}", tone(50.0, -2.0), tone(-50.0, -2.0));
}
