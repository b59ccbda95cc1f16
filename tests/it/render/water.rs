//! What water mirrors, held against the law of reflection.

use facett::city::{Area, AreaKind, Building, City, Pattern};
use facett::geo::LonLat;
use facett::render::Lens;
use facett::world::World;
use glam::{DVec2, DVec3, dvec2};

use super::studio::{FIRST_ID, Studio, luminance, mean, mean_luminance};
use crate::world::places::{area, house};

/// The lake lies south of y = 0.
fn by_a_lake(buildings: Vec<Building>, mut areas: Vec<Area>) -> Studio {
    areas.push(area(AreaKind::Lake, dvec2(-400.0, -400.0), dvec2(400.0, 0.0)));
    Studio::of(LonLat::new(10.0, 45.0), None, City { buildings, areas, ..City::default() })
}

/// A low town with one red tower, 60 m high.
fn lakeside() -> Studio {
    let mut tower = house(dvec2(-15.0, 10.0), dvec2(15.0, 40.0), 60.0);
    tower.solids[0].wall.color = [230, 30, 30];
    let town = house(dvec2(-150.0, 45.0), dvec2(150.0, 120.0), 3.0);
    by_a_lake(vec![tower, town], Vec::new())
}

#[test]
fn a_tower_is_mirrored_as_far_below_the_water_as_it_stands_above() {
    let mut studio = lakeside();
    studio.set_sun(180.0, 30.0);
    let level_m = studio.world.ground_m(DVec2::new(0.0, -100.0));
    let shot = studio.shot(
        DVec3::new(0.0, -290.0, level_m + 20.0),
        [0.0, 0.0],
        Lens::Perspective { fov_deg: 50.0 },
        [400, 400],
    );
    let (picture, ids) = (studio.renderer.render(&shot).unwrap(), studio.renderer.passes(&shot).unwrap().id);
    // The share of the water that is red, about the image of a point of the tower's plane 300 m off.
    let redness = |x_m: f64, height_m: f64| {
        let [x, y] = [x_m, 20.0 + height_m].map(|m| (200.0 + m / 300.0 * shot.view.focal_px()) as usize);
        let near = Vec::from_iter((y - 3..y + 4).flat_map(|y| (x - 3..x + 4).map(move |x| y * 400 + x)));
        assert!(near.iter().all(|&pixel| ids[pixel] == World::WATER_ID));
        near.iter().filter(|&&pixel| picture.rgb[3 * pixel] > picture.rgb[3 * pixel + 2]).count() as f64 / 49.0
    };
    let shares =
        [(0.0, 12.0), (0.0, 35.0), (0.0, 72.0), (35.0, 30.0), (-35.0, 30.0)].map(|(x_m, y_m)| redness(x_m, y_m));
    assert!(shares[0] > 0.9 && shares[1] > 0.9 && shares[2..] == [0.0; 3], "{shares:?}");
}

/// A long strip of the water some way out from the north shore, as seen from over the lake.
fn water(studio: &mut Studio, out_m: f64) -> Vec<f64> {
    let eye = DVec3::new(0.0, -100.0 - out_m, studio.world.ground_m(dvec2(0.0, -100.0)) + 17.6);
    let shot = studio.shot(eye, [0.0, -10.0], Lens::Perspective { fov_deg: 1.0 }, [1024, 16]);
    assert!(studio.renderer.passes(&shot).unwrap().id.iter().all(|&id| id == World::WATER_ID));
    studio.renderer.render(&shot).unwrap().rgb.chunks(3).map(luminance).collect()
}

#[test]
fn water_mirrors_the_lights_of_any_wall_with_windows() {
    let [blank, lit @ ..] = [Pattern::Plain, Pattern::Flats, Pattern::Hall].map(|pattern| {
        let mut town = house(dvec2(-150.0, 10.0), dvec2(150.0, 120.0), 12.0);
        town.solids[0].wall.pattern = pattern;
        let mut studio = by_a_lake(vec![town], Vec::new());
        studio.set_sun(0.0, -30.0);
        water(&mut studio, 30.0).into_iter().fold(0.0, f64::max)
    });
    assert!(lit.iter().all(|&lit| lit > 1.5 * blank), "{lit:?} and {blank}");
}

#[test]
fn streaks_lie_under_the_windows_that_are_lit() {
    let mut hall = house(dvec2(-150.0, 10.0), dvec2(150.0, 120.0), 12.0);
    hall.solids[0].wall.pattern = Pattern::Hall;
    let mut studio = by_a_lake(vec![hall], Vec::new());
    studio.set_sun(0.0, -30.0);
    let eye = DVec3::new(0.0, -290.0, studio.world.ground_m(dvec2(0.0, -100.0)) + 30.0);
    let shot = studio.shot(eye, [0.0, 0.0], Lens::Perspective { fov_deg: 20.0 }, [512, 200]);
    let (picture, ids) = (studio.renderer.render(&shot).unwrap(), studio.renderer.passes(&shot).unwrap().id);
    let lights = |x: usize, id: u32| {
        let column = (0..200).map(|y| y * 512 + x).filter(|&pixel| ids[pixel] == id);
        Vec::from_iter(column.map(|pixel| luminance(&picture.rgb[3 * pixel..])))
    };
    let (lit, dark): (Vec<usize>, Vec<usize>) =
        (0..512).partition(|&x| lights(x, FIRST_ID).iter().any(|&light| light > 0.5));
    assert!(lit.len() > 20 && dark.len() > 200, "{}", lit.len());
    let [lit, dark] = [lit, dark].map(|columns| mean(columns.into_iter().flat_map(|x| lights(x, World::WATER_ID))));
    assert!(lit > 1.25 * dark, "{lit} and {dark}");
}

#[test]
fn a_wood_darkens_the_water_by_its_bank_and_not_further_out() {
    let [meadow, wood] = [AreaKind::Grass, AreaKind::Forest].map(|kind| {
        let mut studio = by_a_lake(Vec::new(), vec![area(kind, dvec2(-400.0, 0.0), dvec2(400.0, 300.0))]);
        studio.sky.cloudiness = 1.0;
        [20.0, 120.0].map(|out_m| mean(water(&mut studio, out_m)))
    });
    assert!(wood[0] < 0.9 * meadow[0] && (wood[1] - meadow[1]).abs() < 0.01, "{wood:?} and {meadow:?}");
}

#[test]
fn water_takes_a_low_suns_colour_and_stays_darker_than_the_sky() {
    let mut studio = by_a_lake(Vec::new(), Vec::new());
    // Beside the sun's glitter: how much redder than blue the water is, and its light as a share of the low sky's.
    let [noon, evening] = [60.0, 3.0].map(|elevation_deg| {
        studio.set_sun(25.0, elevation_deg);
        let eye = DVec3::new(0.0, -350.0, studio.world.ground_m(dvec2(0.0, -100.0)) + 10.0);
        let [water, sky] = [-5.0, 5.0].map(|pitch_deg| {
            let shot = studio.shot(eye, [0.0, pitch_deg], Lens::Perspective { fov_deg: 2.0 }, [128, 32]);
            studio.renderer.render(&shot).unwrap()
        });
        let warmth = mean(water.rgb.chunks(3).map(|pixel| f64::from(pixel[0]) / f64::from(pixel[2])));
        [warmth, mean_luminance(&water) / mean_luminance(&sky)]
    });
    assert!(noon[0] < 0.8 && evening[0] > 1.0 && evening[1] < 1.0, "{noon:?} and {evening:?}");
}
