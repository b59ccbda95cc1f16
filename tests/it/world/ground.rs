//! Heights and normals.

use facett::city::{City, LineKind};
use facett::world::{PAGE_CELLS, PageKey};

use super::places::*;
use crate::terrain::files::assert_near;

#[test]
fn open_ground_is_the_dem() {
    let world = world_with(|x, y| 500 + 20 * noise(x, y) + 3 * x, City::default(), true, 64 << 20);
    for node in sweep(at(-900.0, -900.0), at(900.0, 900.0), 12).map(|point| (point / 2.0).round() * 2.0) {
        assert_near(world.ground_m(node), world.terrain().elevation_at(world.frame().to_lonlat(node)), 1e-3);
    }
}

#[test]
fn neighbouring_pages_share_their_edges_at_every_level() {
    let world = world_with(|x, y| 400 + 12 * y + noise(x, y), riverside(), true, 64 << 20);
    for (level, point) in
        (0..=20).flat_map(|level| [at(-0.5, 24.5), at(-0.5, -0.5), at(127.5, 255.5)].map(|point| (level, point)))
    {
        let key = PageKey::containing(point, level);
        let [here, east, north] =
            [(0, 0), (1, 0), (0, 1)].map(|(x, y)| world.ground_page(PageKey { level, x: key.x + x, y: key.y + y }));
        let node = |column: usize, row: usize| row * (PAGE_CELLS + 1) + column;
        for along in 0..=PAGE_CELLS {
            assert_eq!(here.heights_m[node(PAGE_CELLS, along)], east.heights_m[node(0, along)], "{key:?}");
            assert_eq!(here.heights_m[node(along, PAGE_CELLS)], north.heights_m[node(along, 0)], "{key:?}");
        }
    }
}

#[test]
fn fine_pages_lie_on_the_ground() {
    let world = world_with(|x, y| 400 + 12 * x + noise(x, y), riverside(), true, 64 << 20);
    for point in sweep(at(-200.0, -60.0), at(200.0, 400.0), 30) {
        let key = PageKey::containing(point, 2);
        assert_near(world.ground_page(key).heights_m[0].into(), world.ground_m(key.corner()), 1e-4);
    }
}

#[test]
fn roofs_in_a_coarse_dem_are_lowered_to_the_street() {
    for height_m in [40, 90] {
        let town = || City { buildings: blocks(-12..12, -12..12, height_m.into()), ..City::default() };
        let roofs = |x: i32, y: i32| 20 + if (x + 2 * y).rem_euclid(5) == 0 { height_m / 2 } else { 0 };
        let steepest = |bare_earth| {
            let world = world_with(roofs, town(), bare_earth, 64 << 20);
            let grade = |point| (world.ground_m(point + at(10.0, 0.0)) - world.ground_m(point)).abs() / 10.0;
            sweep(at(-400.0, -400.0), at(400.0, 400.0), 15).map(grade).fold(0.0, f64::max)
        };
        assert!(steepest(false) > 0.2 && steepest(true) < 0.03, "{} to {}", steepest(false), steepest(true));
    }
}

#[test]
fn a_rock_under_low_houses_is_kept() {
    for rock_m in [40, 80] {
        let town = City { buildings: blocks(-2..2, -2..2, 9.0), ..City::default() };
        let world = world_with(|x, y| 10 + if x.abs() < 2 && y.abs() < 2 { rock_m } else { 0 }, town, true, 64 << 20);
        assert!(world.ground_m(at(0.0, 0.0)) > f64::from(10 + rock_m - 9));
    }
}

#[test]
fn a_road_along_a_slope_is_level_across() {
    for rise in [8, 20, 40] {
        let road = line(LineKind::Street, &[at(3.0, -300.0), at(3.0, 300.0)], 7.0);
        let world = world(|x, y| 3000 + rise * x + 4 * y, City { lines: vec![road], ..City::default() });
        let dem_m = |point| world.terrain().elevation_at(world.frame().to_lonlat(point));
        for point in sweep(at(-0.5, -200.0), at(6.5, 200.0), 8) {
            assert_near(world.ground_m(point), dem_m(at(3.0, point.y)), 0.05);
            assert_near(world.ground_m(point + 30.0), dem_m(point + 30.0), 0.01);
        }
    }
}

#[test]
fn normals_match_a_ramp_and_show_no_facets() {
    for (rise, level) in [(0, 7), (5, 3), (5, 9), (-9, 12)] {
        let world = world(|x, _| 2000 + rise * x, City::default());
        let slope = f64::from(rise) / COLUMN_M;
        let normal = texel(at(100.0, 100.0), level, |key| world.shape(key, 128)).normal;
        assert_near(normal[0].into(), -slope / (1.0 + slope * slope).sqrt(), 2e-3);
        assert_near(normal[1].into(), 0.0, 2e-3);
    }
    // Over a ridge the DEM's slope flips at once, by 0.3.
    let world = world(|x, _| 2000 - 10 * (x - 1).abs(), City::default());
    let shape = world.shape(PageKey { level: 7, x: 0, y: 0 }, 128);
    let step = shape.texels[..=shape.cells].array_windows().map(|[a, b]| (a.normal[0] - b.normal[0]).abs());
    assert!(step.fold(0.0, f32::max) < 0.02);
}

#[test]
fn a_street_sees_the_sky_that_its_walls_leave() {
    for (height_m, level) in [(5.0, 5), (10.0, 7), (20.0, 6), (40.0, 7)] {
        let walls = [-1.0, 1.0].map(|side| house(at(-500.0, side * 10.0), at(500.0, side * 40.0), height_m));
        let world = flat(City { buildings: walls.to_vec(), ..City::default() });
        // The view factor from the middle of an endless canyon.
        let expected = 10.0 / (100.0 + height_m * height_m).sqrt();
        assert_near(texel(at(0.0, 0.0), level, |key| world.shape(key, 128)).openness.into(), expected, 0.15);
        assert_eq!(texel(at(0.0, 900.0), level, |key| world.shape(key, 128)).openness, 1.0);
    }
}

#[test]
fn the_cache_changes_nothing() {
    let [ample, none] =
        [64 << 20, 0].map(|bytes| world_with(|x, y| 400 + 9 * x + noise(x, y), riverside(), true, bytes));
    for key in [4, 7, 10].map(|level| PageKey::containing(at(3.0, 30.0), level)) {
        assert_eq!(ample.ground_page(key).heights_m, none.ground_page(key).heights_m);
        assert_eq!(ample.cover(key, 64).texels, none.cover(key, 64).texels);
        assert_eq!(ample.shape(key, 64).texels, none.shape(key, 64).texels);
    }
}

#[test]
fn ground_that_no_dem_covers_is_named() {
    let buildings = [0.0, 60_000.0, 61_000.0].map(|x| house(at(x, 0.0), at(x + 9.0, 9.0), 9.0)).to_vec();
    let world = world(|_, _| 100, City { buildings, ..City::default() });
    let [warning] = &world.warnings()[..] else { panic!("{:?}", world.warnings()) };
    assert!(warning.message.contains("N45E008") && warning.source.contains("60000"), "{warning:?}");
    assert!(world.camera_warning(at(0.0, -70_000.0)).unwrap().message.contains("N44E007"));
    assert_eq!(world.camera_warning(at(0.0, 0.0)), None);
    assert_eq!(flat(City::default()).camera_warning(at(0.0, 0.0)), None);
}
