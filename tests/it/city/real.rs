//! The city's contracts on real maps, and on the OpenStreetMap project's own test cases.

use facett::city::{self, City, CitySpec, RoofShape, ring_contains};
use facett::geo::{Frame, LonLat};
use glam::{DVec2, dvec2};
use rayon::prelude::*;
use serde_json::Value;

use super::map::building;
use super::measure::*;
use crate::support::shared;

fn load(name: &str) -> facett::Result<(Frame, City)> {
    city::load(&CitySpec { footprints: vec![shared(name)], ..CitySpec::default() }).map(Option::unwrap)
}

#[test]
#[ignore = "needs real data"]
fn the_buildings_that_trip_other_tools() {
    let (_, city) = load("cases/buildings.osm").unwrap();
    let solid = |id: u32| &building(&city, &format!("way/{id}")).solids[0];
    let top_over = |id: u32, x, y| top_m(&mesh_of(solid(id), 0.0), solid(id).plan.bounds().0 + dvec2(x, y)).unwrap();
    for (id, walls_m) in [
        (101, 22.0),
        (102, 14.5),
        (103, 36.576),
        (104, 3.2),
        (105, 12.0),
        (106, 6.0),
        (107, 13.0),
        (109, 8.0),
        (112, 9.0),
        (127, 5.0),
    ] {
        assert_near(solid(id).height_m - solid(id).roof.height_m, walls_m, 1e-3);
    }
    assert!(solid(107).min_height_m == 10.0 && solid(127).min_height_m > 4.0);
    assert!(
        !city.buildings.iter().any(|one| ["way/108", "way/110", "way/111", "way/114"].contains(&one.source.as_str()))
    );
    let mut warned: Vec<_> = city.warnings.iter().map(|warning| warning.source.as_str()).collect();
    warned.sort_unstable();
    assert_eq!(warned, ["way/106", "way/113", "way/114"]);
    for (id, x, y, height_m) in [
        (115, 1.0, 6.0, 10.0),
        (115, 23.0, 6.0, 10.0),
        (116, 12.0, 0.05, 6.0),
        (116, 12.0, 11.95, 10.0),
        (117, 20.0, 5.0, 10.0),
        (117, 5.0, 20.0, 10.0),
    ] {
        assert_near(top_over(id, x, y), height_m, 0.1);
    }
    let tops_m = |source| building(&city, source).solids.iter().map(|solid| solid.height_m).collect::<Vec<_>>();
    assert_eq!(["way/118", "way/120", "relation/201"].map(tops_m), [vec![12.0, 30.0], vec![40.0, 10.0], vec![18.0]]);
    assert_eq!(building(&city, "relation/201").solids[0].plan.holes.len(), 1);
}

#[test]
#[ignore = "needs real data"]
fn valid_multipolygons_give_their_rings_and_invalid_ones_do_no_harm() {
    let mut valid = 0;
    for folder in shared("data/multipolygons").read_dir().unwrap() {
        let case = format!("data/multipolygons/{}", folder.unwrap().file_name().display());
        let test: Value =
            serde_json::from_slice(&std::fs::read(shared(&format!("{case}/test.json"))).unwrap()).unwrap();
        // The cases of one way say only that it is an area.
        let xml = std::fs::read_to_string(shared(&format!("{case}/data.osm"))).unwrap();
        let xml = xml.replace(r#"k="area" v="yes""#, r#"k="landuse" v="forest""#);
        let (result, wkt) = (super::map::read("case.osm", xml), test["areas"]["default"][0]["wkt"].as_str().unwrap());
        let Some(wkt) = wkt.strip_prefix("MULTIPOLYGON") else { continue };
        let (frame, city) = result.unwrap();
        let corner = |pair: &str| {
            let (lon, lat) = pair.trim().split_once(' ').unwrap();
            frame.to_world(LonLat::new(lon.parse().unwrap(), lat.parse().unwrap()))
        };
        let rings = wkt.split(['(', ')']).filter(|text| text.len() > 1);
        let expected: Vec<Vec<DVec2>> = rings.map(|ring| ring.split(',').map(corner).collect()).collect();
        let polygons: Vec<_> = city.areas.iter().map(|area| &area.polygon).collect();
        let counts = (polygons.len(), polygons.iter().flat_map(|polygon| polygon.rings()).count());
        assert_eq!(counts, (wkt.matches("))").count(), expected.len()), "{case}");
        let (min, max) = city::bounds_of(&expected.concat());
        for step in 0..4000 {
            let point = min + (max - min) * (dvec2(0.754_877_666, 0.569_840_291) * f64::from(step) + 0.3).fract();
            let inside = expected.iter().filter(|ring| ring_contains(ring, point)).count() % 2;
            assert_eq!(polygons.iter().filter(|polygon| polygon.contains(point)).count(), inside, "{case}");
        }
        valid += 1;
    }
    assert_eq!(valid, 25);
}

#[test]
#[ignore = "needs real data"]
fn every_solid_of_every_real_map_is_closed_and_few_roofs_fall_back() {
    for folder in ["data/osm", "data/vector"] {
        for file in shared(folder).read_dir().unwrap() {
            let name = format!("{folder}/{}", file.unwrap().file_name().display());
            let (_, city) = load(&name).unwrap();
            let solids: Vec<_> = city.buildings.iter().flat_map(|building| &building.solids).collect();
            let sound = |mesh| {
                is_closed(&mesh) && faces_are_true(&mesh) && (mesh.triangles.is_empty() || volume_m3(&mesh) > 0.0)
            };
            let open = solids.par_iter().find_any(|solid| !sound(mesh_of(solid, 0.0)) || !sound(mesh_of(solid, 2.0)));
            assert!(!solids.is_empty() && open.is_none(), "{name}: {open:?}");
            let pitched = solids.iter().filter(|solid| solid.roof.shape != RoofShape::Flat).count();
            assert!(solids.par_iter().filter(|solid| solid.roof_falls_back()).count() * 200 <= pitched, "{name}");
        }
    }
}

#[test]
#[ignore = "needs real data"]
fn gdals_projected_copy_of_stockholm_lies_on_the_original() {
    let [(frame, original), (copy_frame, copy)] =
        ["data/osm/stockholm-city.osm", "data/vector/stockholm_epsg3006.geojson"].map(|name| load(name).unwrap());
    assert_eq!(original.buildings.len(), copy.buildings.len());
    for building in &copy.buildings {
        let centroid = frame.to_world(copy_frame.to_lonlat(building.outline.centroid()));
        assert!(
            original.buildings.iter().any(|other| other.outline.centroid().distance(centroid) < 0.05),
            "{}",
            building.source
        );
    }
}
