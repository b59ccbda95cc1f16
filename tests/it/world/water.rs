//! The sea, lakes, rivers and quays.

use facett::city::{AreaKind, City, Polygon};
use facett::world::{Class, PageKey};
use glam::DVec2;

use super::places::*;
use crate::terrain::files::assert_near;

#[test]
fn the_sea_lies_right_of_an_open_coastline_whatever_the_dem_says() {
    for turn in [0.0, 1.0, 2.5, 4.0, 5.5] {
        let along = DVec2::from_angle(turn);
        let coast = [at(-900.0, 0.0), at(-100.0, 0.0), at(0.0, 40.0), at(100.0, 0.0), at(900.0, 0.0)]
            .map(|point| along.rotate(point));
        let city = || City { coastlines: vec![coast.to_vec()], ..City::default() };
        for world in [world(|x, y| 12 + noise(x, y), city()), flat(city())] {
            for point in
                sweep(at(-500.0, -120.0), at(500.0, -0.1), 9).chain([at(0.0, 39.0)]).map(|point| along.rotate(point))
            {
                assert_eq!((world.class_at(point), world.ground_m(point)), (Class::Water, 0.0), "{point}");
            }
            for point in [at(-300.0, 0.3), at(0.0, 41.0), at(400.0, 200.0)].map(|point| along.rotate(point)) {
                assert_eq!(world.class_at(point), Class::Ground);
            }
            assert!(world.ground_m(along.rotate(at(300.0, 9.0))) > 0.3);
        }
    }
}

#[test]
fn two_shores_make_a_strait_and_a_ring_makes_an_island() {
    let shores = vec![vec![at(-800.0, 200.0), at(800.0, 200.0)], vec![at(800.0, -200.0), at(-800.0, -200.0)]];
    let mut island = Polygon::rectangle(at(-50.0, -50.0), at(50.0, 50.0)).outer;
    island.push(island[0]);
    let strait = flat(City { coastlines: [shores, vec![island.clone()]].concat(), ..City::default() });
    let ocean = flat(City { coastlines: vec![island], ..City::default() });
    for (y, in_strait, in_ocean) in
        [(0.0, false, false), (120.0, true, true), (-120.0, true, true), (300.0, false, true), (-300.0, false, true)]
    {
        assert_eq!(
            [&strait, &ocean].map(|world| world.class_at(at(0.0, y)) == Class::Water),
            [in_strait, in_ocean],
            "{y}"
        );
    }
}

#[test]
fn a_gap_in_a_coastline_does_not_flood_the_land() {
    for (gap_m, step_m) in [(5.0, 0.0), (120.0, 30.0), (60.0, -40.0)] {
        let coastlines = vec![vec![at(gap_m, step_m), at(900.0, 0.0)], vec![at(-900.0, 0.0), at(0.0, 0.0)]];
        let world = flat(City { coastlines, ..City::default() });
        assert!(sweep(at(-800.0, 50.0), at(800.0, 900.0), 6).all(|point| world.class_at(point) == Class::Ground));
        assert!(sweep(at(-800.0, -900.0), at(800.0, -50.0), 6).all(|point| world.class_at(point) == Class::Water));
    }
}

#[test]
fn wide_zeros_are_sea_except_under_buildings() {
    let world = world(
        |x, _| (x * 5).max(0),
        City { buildings: vec![house(at(-420.0, 0.0), at(-400.0, 20.0), 9.0)], ..City::default() },
    );
    for y in [-900.0, 700.0] {
        assert_eq!((world.class_at(at(-410.0, y)), world.ground_m(at(-410.0, y))), (Class::Water, 0.0));
        assert_eq!(world.class_at(at(200.0, y)), Class::Ground);
    }
    assert!(sweep(at(-420.0, 0.0), at(-400.0, 20.0), 4).all(|point| world.class_at(point) == Class::Ground));
}

#[test]
fn a_lake_is_level_to_its_very_edge() {
    for rise in [0, 3, 25] {
        let (from, to) = (at(-151.3, -80.7), at(170.9, 99.1));
        let world = world(
            |x, y| 2000 + rise * x + noise(x, y),
            City { areas: vec![area(AreaKind::Lake, from, to)], ..City::default() },
        );
        let level_m = world.ground_m(at(0.0, 0.0));
        assert!(sweep(from, to, 25).chain([from, to]).all(|point| world.ground_m(point) == level_m));
        assert!(sweep(from + 0.1, to, 5).all(|point| world.class_at(point) == Class::Water));
        assert!(world.ground_m(to + 6.0) > level_m);
    }
}

#[test]
fn a_river_in_pieces_is_level_across_and_falls_smoothly() {
    for rise in [1, 4] {
        let piece = |from: f64, to: f64| area(AreaKind::River, at(from, -20.0), at(to, 20.0));
        let city = City { areas: vec![piece(-2000.0, -130.0), piece(-130.0, 2000.0)], ..City::default() };
        let world = world(|x, y| 900 + rise * x + 6 * y.abs() + noise(x, y), city);
        for x in (-900..900).step_by(7).map(f64::from) {
            let level_m = world.ground_m(at(x, 0.0));
            [-19.9, 19.9].iter().for_each(|&y| assert_near(world.ground_m(at(x, y)), level_m, 0.25));
            let grade = (world.ground_m(at(x + 7.0, 0.0)) - level_m) / 7.0;
            assert!(grade > 0.0 && grade < 2.0 * f64::from(rise) / COLUMN_M, "{grade} at {x}");
        }
    }
}

#[test]
fn a_town_has_quays_that_hide_the_bank_and_the_country_has_none() {
    let world = world(|x, y| 30 + noise(x, y), riverside());
    for (x, side) in [(-151.0, 1.0), (-33.0, -1.0), (77.0, 1.0), (190.0, -1.0)] {
        let level_m = world.ground_m(at(x, side * 24.0));
        assert!(faces_over(&world, at(x, side * 24.9), Class::Ground).is_empty());
        for inland_m in [0.1, 2.0, 4.0, 5.7] {
            let point = at(x, side * (25.0 + inland_m));
            let [bottom_m, top_m] = faces_over(&world, point, Class::Ground)[..] else { panic!("no quay at {point}") };
            assert!(bottom_m < level_m && top_m > level_m + 1.0 && top_m > world.ground_m(point) - 0.1);
        }
        assert_near(world.ground_m(at(x, side * 31.0)), level_m + 1.8, 0.2);
    }
    assert!(faces_over(&world, at(800.0, 26.0), Class::Ground).is_empty());
}

/// A town north of a straight shore, with a square along it and a mole 10 m wide.
fn harbour(land_m: i32) -> Place {
    let shore = [(-900, 0), (100, 0), (100, -90), (110, -90), (110, 0), (900, 0)].map(|(x, y)| at(x.into(), y.into()));
    let city = City {
        coastlines: vec![shore.to_vec()],
        buildings: blocks(-4..4, 1..4, 18.0),
        areas: vec![area(AreaKind::Square, at(-200.0, 0.0), at(60.0, 55.0))],
        ..City::default()
    };
    world(move |_, _| land_m, city)
}

#[test]
fn a_bank_too_steep_for_a_square_is_planted_and_a_gentle_one_is_paved() {
    let [gentle, steep] = [3, 15].map(harbour);
    let (bank, top) = (at(-70.0, 24.0), at(-70.0, 50.0));
    assert!(steep.ground_m(bank + DVec2::Y) - steep.ground_m(bank) > 0.45);
    assert_eq!([gentle.class_at(bank), steep.class_at(top)], [Class::Road; 2]);
    assert_eq!(steep.class_at(bank), Class::Ground);
    let trees = |world: &Place| world.trees(PageKey::containing(bank, 5)).len();
    assert!(trees(&gentle) == 0 && trees(&steep) > 2, "{}", trees(&steep));
}

#[test]
fn a_cliff_has_no_wall_but_a_mole_that_starts_from_it_has() {
    let world = harbour(30);
    assert!(faces_over(&world, at(-70.0, 2.0), Class::Ground).is_empty());
    assert!(!faces_over(&world, at(102.0, -35.0), Class::Ground).is_empty());
}
