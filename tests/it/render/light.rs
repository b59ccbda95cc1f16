//! Shadows, twilight and weather in finished pictures.

use facett::city::{Finish, Pattern};
use facett::geo::LonLat;
use facett::render::{Lens, Quality, Shot};
use facett::sky::Sky;
use facett::terrain::Procedural;
use facett::world::{PageKey, ROCK_LEVELS, Rock};
use glam::{DVec2, DVec3};

use super::studio::{HILLS, Studio, luminance, mean, mean_luminance};
use crate::terrain::files::{spec, write_hgt};
use crate::world::places::house;

/// High enough that nothing grows, so that no tree's shadow confuses a test.
fn plateau(buildings: Vec<facett::city::Building>) -> Studio {
    Studio::new(LonLat::new(10.0, 45.0), Some(Procedural { amplitude_m: 0.0, ..HILLS }), buildings)
}

fn pole() -> Vec<facett::city::Building> {
    vec![house(DVec2::splat(-0.5), DVec2::splat(0.5), 20.0)]
}

#[test]
fn a_poles_shadow_has_its_length_and_starts_at_its_foot() {
    let (mut with, mut without) = (plateau(pole()), plateau(Vec::new()));
    for (elevation_deg, azimuth_deg) in [(3.0f64, 90.0f64), (10.0, 180.0), (30.0, 270.0), (55.0, 0.0), (80.0, 180.0)] {
        [&mut with, &mut without].into_iter().for_each(|studio| studio.set_sun(azimuth_deg, elevation_deg));
        let (east, north) = libm::sincos(azimuth_deg.to_radians());
        let length_m = 20.0 / libm::tan(elevation_deg.to_radians());
        // Each view is 4 cm wide, so the pole that shades it is outside it.
        let mut light = |from_foot_m: f64| {
            let at = DVec2::new(east, north) * -(0.5 + from_foot_m);
            mean_luminance(&with.plan(at, 0.005, [8, 8])) / mean_luminance(&without.plan(at, 0.005, [8, 8]))
        };
        let shares = [0.04, length_m * 0.5, length_m * 0.98, length_m * 1.02].map(&mut light);
        assert!(shares[..3].iter().all(|share| *share < 0.93) && shares[3] > 0.96, "{elevation_deg}°: {shares:?}");
        assert!(shares[0] - shares[1] < 0.05 * (1.0 - shares[1]), "{elevation_deg}°: a gap at the foot, {shares:?}");
    }
}

#[test]
fn a_sunlit_roof_has_no_acne() {
    let mut studio = plateau(vec![house(DVec2::splat(-60.0), DVec2::splat(60.0), 20.0)]);
    for elevation_deg in [3.0, 10.0, 30.0, 80.0] {
        studio.set_sun(125.0, elevation_deg);
        for pixel_m in [0.01, 0.1, 0.5] {
            let picture = studio.plan(DVec2::ZERO, pixel_m, [64, 64]);
            let lights: Vec<f64> = picture.rgb.chunks(3).map(luminance).collect();
            let largest_step = lights
                .chunks(64)
                .flat_map(|row| row.windows(2))
                .map(|pair| (pair[0] - pair[1]).abs())
                .fold(0.0, f64::max);
            assert!(largest_step < 0.025, "{elevation_deg}° at {pixel_m} m: {largest_step}");
        }
    }
}

#[test]
fn mountains_shade_the_ground_that_a_ray_to_the_sun_says_they_do() {
    // Each base cuts the same hills into other shadow pages.
    [3860.0, 3990.0, 4120.0].into_iter().for_each(|base_m| check_mountain_shadows(Procedural { base_m, ..HILLS }));
}

fn check_mountain_shadows(hills: Procedural) {
    let mut studio = Studio::new(LonLat::new(10.0, 45.0), Some(hills), Vec::new());
    studio.set_sun(270.0, 12.0);
    let (mut shaded, mut sunlit, gradient) = (0, 0, libm::tan(12f64.to_radians()));
    for at in (0..240).map(|step| DVec2::new(f64::from(step % 20) * 310.0, f64::from(step / 20) * 470.0)) {
        let world = studio.world.clone();
        let rise_m = |west_m: f64| world.ground_m(at - DVec2::X * west_m) - world.ground_m(at) - west_m * gradient;
        let hidden_by_m = (4..120).map(|step| rise_m(f64::from(step) * 50.0)).fold(f64::MIN, f64::max);
        // Only slopes that face the sun can tell a cast shadow from their own.
        // Casters have cells of 16 m, so a ridge that the ray just clears or just meets decides nothing.
        if [3.0, 20.0].iter().any(|west_m| rise_m(*west_m) > rise_m(-west_m) - 2.0 * west_m * gradient)
            || hidden_by_m.abs() < 48.0
        {
            continue;
        }
        // Rocks have shadows of their own, which reach five times their height.
        let is_near = |rock: &Rock| {
            (rock.foot.truncate() - at).abs().cmplt(DVec2::new(8.0, 3.0) * f64::from(rock.height_m)).all()
        };
        let pages = |level| [-100.0, 0.0].map(|east_m| PageKey::containing(at + DVec2::X * east_m, level));
        if ROCK_LEVELS.into_iter().flat_map(pages).any(|page| world.rocks(page).iter().any(is_near)) {
            continue;
        }
        // From so close, rock is not broken into blocks, whose faces may turn from the sun.
        let shot =
            studio.shot(at.extend(world.ground_m(at) + 50.0), [0.0, -90.0], Lens::Parallel { height_m: 0.7 }, [64, 64]);
        // A draft has neither shadows nor stones. Under cloud, the stones alone make the difference.
        let [clear, overcast] = [0.0, 1.0].map(|cloudiness| {
            let sky = Sky { cloudiness, ..shot.sky };
            let [with, without] = [Quality::Standard, Quality::Draft]
                .map(|quality| mean_luminance(&studio.renderer.render(&Shot { quality, sky, ..shot }).unwrap()));
            with / without
        });
        assert_eq!(
            clear < 0.9 * overcast,
            hidden_by_m > 0.0,
            "{at}: {clear} of {overcast}, {hidden_by_m} m in the way"
        );
        *if hidden_by_m > 0.0 { &mut shaded } else { &mut sunlit } += 1;
    }
    assert!(shaded >= 5 && sunlit >= 5, "{shaded} and {sunlit}");
}

#[test]
fn a_wall_reddens_as_the_sun_sinks() {
    let mut studio = Studio::flat(vec![house(DVec2::splat(-10.0), DVec2::splat(10.0), 200.0)]);
    let redness = [40.0, 20.0, 10.0, 5.0, 2.0].map(|elevation_deg| {
        studio.set_sun(180.0, elevation_deg);
        let shot =
            studio.shot(DVec3::new(0.0, -20.0, 150.0), [0.0, 0.0], Lens::Perspective { fov_deg: 30.0 }, [16, 16]);
        mean(
            studio.renderer.render(&shot).unwrap().rgb.chunks(3).map(|pixel| f64::from(pixel[0]) / f64::from(pixel[2])),
        )
    });
    assert!(redness.is_sorted_by(|a, b| a < b), "{redness:?}");
}

#[test]
fn the_picture_never_brightens_as_the_sun_sinks_and_night_is_legible() {
    let mut studio = Studio::flat(Vec::new());
    let elevations_deg = (0..32).map(|step| 2.0 - f64::from(step) * 0.5).chain([-16.0, -20.0, -45.0, -90.0]);
    for cloudiness in [0.0, 0.5, 1.0] {
        studio.sky.cloudiness = cloudiness;
        for (angles, altitude_m) in [
            ([270.0, 5.0], 50.0),
            ([90.0, 5.0], 50.0),
            ([0.0, 60.0], 50.0),
            ([0.0, -50.0], 500.0),
            ([270.0, -10.0], 3000.0),
        ] {
            let mut before = 1.0;
            for elevation_deg in elevations_deg.clone() {
                studio.set_sun(270.0, elevation_deg);
                let shot = studio.shot(DVec3::Z * altitude_m, angles, Lens::Perspective { fov_deg: 50.0 }, [96, 54]);
                let now = mean_luminance(&studio.renderer.render(&shot).unwrap());
                // Stars come out, which adds less than a tenth of a level.
                assert!(
                    now < before + 0.1 / 255.0,
                    "{angles:?} under {cloudiness} at {elevation_deg}°: {before} to {now}"
                );
                before = now;
            }
            assert!((0.02..0.2).contains(&before), "{angles:?}: {before}");
        }
    }
}

#[test]
fn nor_does_it_on_high_ground_where_moonlight_is_stronger() {
    let mut studio = plateau(Vec::new());
    for cloudiness in [0.0, 1.0] {
        studio.sky.cloudiness = cloudiness;
        let lights = Vec::from_iter((0..40).map(|step| {
            studio.set_sun(270.0, 2.0 - f64::from(step) * 0.5);
            mean_luminance(&studio.plan(DVec2::ZERO, 4.0, [16, 16]))
        }));
        assert!(lights.is_sorted_by(|a, b| *b < a + 0.1 / 255.0), "{cloudiness}: {lights:.3?}");
    }
}

#[test]
fn shadows_soften_as_cloud_grows() {
    let mut studio = plateau(vec![house(DVec2::new(-40.0, -1.0), DVec2::new(40.0, 0.0), 20.0)]);
    studio.set_sun(180.0, 45.0);
    let steepness = [0.0, 0.5, 0.7, 0.9].map(|cloudiness| {
        studio.sky.cloudiness = cloudiness;
        let picture = studio.plan(DVec2::Y * 20.0, 0.04, [64, 160]);
        let rows: Vec<f64> = picture.rgb.chunks(3 * 64).map(|row| mean(row.chunks(3).map(luminance))).collect();
        rows.windows(3).map(|rows| rows[0] - rows[2]).fold(0.0, f64::max)
    });
    assert!(steepness.is_sorted_by(|a, b| a > b), "{steepness:?}");
}

#[test]
fn a_low_sun_glares_over_the_land_below_it_but_not_through_a_mountain() {
    let mut studio = Studio::new(LonLat::new(10.0, 45.0), Some(HILLS), Vec::new());
    let places = (-20..20).flat_map(|x| (-20..20).map(move |y| DVec2::new(x.into(), y.into()) * 150.0));
    let valley = places.min_by(|a, b| studio.world.ground_m(*a).total_cmp(&studio.world.ground_m(*b))).unwrap();
    let floor = valley.extend(studio.world.ground_m(valley) + 20.0);
    // How much redder the land to the west is with the sun straight behind it than 40° round from there.
    let reddening = |studio: &mut Studio, eye: DVec3, pitch_deg: f64| {
        let [behind, aside] = [270.0, 230.0].map(|azimuth_deg| {
            studio.set_sun(azimuth_deg, 3.0);
            let shot = studio.shot(eye, [270.0, pitch_deg], Lens::Perspective { fov_deg: 1.0 }, [16, 16]);
            assert!(studio.renderer.passes(&shot).unwrap().depth_m.iter().all(|&depth_m| depth_m < 9000.0));
            let rgb = studio.renderer.render(&shot).unwrap().rgb;
            mean(rgb.chunks(3).map(|pixel| f64::from(pixel[0]) - f64::from(pixel[2])))
        });
        behind - aside
    };
    let hidden = reddening(&mut studio, floor, 3.0);
    let seen = reddening(&mut Studio::flat(Vec::new()), DVec3::Z * 80.0, -3.0);
    assert!(hidden < 5.0 && seen > 15.0, "{hidden} and {seen}");
}

#[test]
fn an_overhang_is_never_black_from_below() {
    let mut raised = house(DVec2::new(-20.0, 0.0), DVec2::new(20.0, 400.0), 40.0);
    raised.solids[0].min_height_m = 30.0;
    let mut studio = Studio::flat(vec![raised]);
    for (cloudiness, elevation_deg) in [(0.0, 50.0), (1.0, 50.0), (0.0, 5.0), (1.0, 5.0)] {
        studio.sky.cloudiness = cloudiness;
        studio.set_sun(200.0, elevation_deg);
        for north_m in [30.0, 170.0, 350.0] {
            let eye = DVec3::new(0.0, north_m, 2.0);
            let shot = studio.shot(eye, [0.0, 80.0], Lens::Perspective { fov_deg: 20.0 }, [8, 8]);
            let darkest = studio.renderer.render(&shot).unwrap().rgb.chunks(3).map(luminance).fold(1.0, f64::min);
            assert!(darkest > 0.1, "{darkest} under {cloudiness} at {elevation_deg}°");
        }
    }
}

#[test]
fn a_deck_high_on_a_tower_hides_little_sky_from_its_shaft() {
    let [bare, decked] = [4.0, 20.0].map(|half_m| {
        let mut tower = house(DVec2::splat(-4.0), DVec2::splat(4.0), 200.0);
        tower.solids.extend(house(DVec2::splat(-half_m), DVec2::splat(half_m), 220.0).solids);
        tower.solids[1].min_height_m = 200.0;
        tower.outline = tower.solids[1].plan.clone();
        let mut studio = Studio::flat(vec![tower]);
        studio.sky.cloudiness = 1.0;
        let shot = studio.shot(DVec3::new(0.0, -400.0, 80.0), [0.0, 0.0], Lens::Perspective { fov_deg: 0.5 }, [8, 8]);
        mean_luminance(&studio.renderer.render(&shot).unwrap())
    });
    assert!(decked > 0.95 * bare, "{decked} of {bare}");
}

#[test]
fn the_rim_of_a_dem_sinks_into_haze_only_from_high_above() {
    let folder = tempfile::tempdir().unwrap();
    let snowfield =
        spec(&["N75E009.hgt", "N75E010.hgt", "N75E011.hgt"].map(|name| write_hgt(folder.path(), name, |_, _| 1300)));
    let mut studio = Studio::on(LonLat::new(10.5, 75.5), &snowfield, Default::default());
    studio.set_sun(90.0, 50.0);
    // The middle of the tile, and a place 5 km from its edge, each from 50 km to the south.
    let mut change = |altitude_m: f64, east_m: f64| {
        let [middle, rim] = [0.0, 50_000.0].map(|north_m| {
            let eye = DVec3::new(east_m, north_m - 50_000.0, altitude_m);
            let pitch_deg = libm::atan2(1100.0 - altitude_m, 50_000.0).to_degrees();
            let shot = studio.shot(eye, [0.0, pitch_deg], Lens::Perspective { fov_deg: 0.05 }, [16, 16]);
            // Haze is about as light as snow, but has less red.
            mean(studio.renderer.render(&shot).unwrap().rgb.chunks(3).map(|pixel| f64::from(pixel[0]) / 255.0))
        });
        (middle - rim).abs()
    };
    // Billows are both lighter and darker than snow, so any one place may match it.
    let [low, high] = [4900.0, 12_000.0]
        .map(|altitude_m| (-3..=3).map(|east_km| change(altitude_m, f64::from(east_km) * 1000.0)).fold(0.0, f64::max));
    assert!(low < 0.005 && high > 0.02, "{low} and {high}");
}

#[test]
fn no_window_is_lit_under_cloud_while_the_sun_is_clear_of_the_horizon() {
    let mut flats = house(DVec2::splat(-20.0), DVec2::splat(20.0), 40.0);
    flats.solids[0].wall = Finish { color: [90; 3], pattern: Pattern::Office, ..flats.solids[0].wall };
    let mut studio = Studio::flat(vec![flats]);
    studio.sky.cloudiness = 1.0;
    let [dawn, night] = [3.0, -10.0].map(|elevation_deg| {
        studio.set_sun(0.0, elevation_deg);
        let shot = studio.shot(DVec3::new(0.0, -300.0, 22.0), [0.0, 0.0], Lens::Parallel { height_m: 32.0 }, [64, 64]);
        studio.renderer.render(&shot).unwrap().rgb.chunks(3).map(luminance).fold(0.0, f64::max)
    });
    assert!(dawn < 0.45 && night > 0.7, "{dawn} and {night}");
}

#[test]
fn a_wall_in_a_mountains_shadow_gets_no_warm_light_from_the_ground() {
    // A wall that faces away from the sun, 2 km north of a ridge.
    let warmth = |ridge_m: i16| {
        let folder = tempfile::tempdir().unwrap();
        let tile = write_hgt(folder.path(), "N45E010.hgt", |_, row| {
            4000 + ridge_m * (6 - (row - 622).abs()).max(0) as i16 / 6
        });
        let block = house(DVec2::splat(-20.0), DVec2::splat(20.0), 40.0);
        let city = facett::city::City { buildings: vec![block], ..Default::default() };
        let mut studio = Studio::on(LonLat::new(10.5, 45.5), &spec(&[tile]), city);
        studio.set_sun(180.0, 12.0);
        let shot =
            studio.shot(DVec3::new(0.0, 400.0, 4025.0), [180.0, 0.0], Lens::Parallel { height_m: 16.0 }, [16, 16]);
        let rgb = studio.renderer.render(&shot).unwrap().rgb;
        mean(rgb.chunks(3).map(|pixel| f64::from(pixel[0]) - f64::from(pixel[2])))
    };
    // The sun's rays are 430 m up at the ridge.
    let [open, below_the_rays, shaded] = [0, 200, 900].map(warmth);
    assert!((open - below_the_rays).abs() < 0.5 && shaded < open - 4.0, "{open}, {below_the_rays} and {shaded}");
}

#[test]
fn far_land_meets_the_sky_under_a_rising_sun_with_no_step() {
    let mut studio = Studio::flat(Vec::new());
    studio.set_sun(90.0, 3.0);
    // From 900 m up, the horizon is 0.96° below level.
    let shot = studio.shot(DVec3::Z * 900.0, [90.0, -0.96], Lens::Perspective { fov_deg: 1.0 }, [32, 32]);
    let rgb = studio.renderer.render(&shot).unwrap().rgb;
    let rows = Vec::from_iter(rgb.chunks(3 * 32).map(|row| mean(row.chunks(3).map(luminance))));
    let step = rows.array_windows().map(|[a, b]| (a - b).abs()).fold(0.0, f64::max);
    assert!(step < 0.008, "{rows:.3?}");
}
