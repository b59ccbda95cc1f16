//! Users' lines and areas.

use facett::Error;
use facett::city::CitySpec;
use facett::geo::LonLat;
use facett::terrain::TerrainSpec;
use facett::world::{OverlaySpec, PageKey, World, WorldSpec};

use super::places::{at, texel};
use crate::terrain::files::{assert_near, write};

/// At 0°, 0°, where a thousandth of a degree is 111 m.
fn load(geometry: &str, color: [u8; 4]) -> Result<World, Error> {
    let folder = tempfile::tempdir().unwrap();
    let file = write(
        folder.path(),
        "shape.geojson",
        format!(r#"{{"type": "Feature", "properties": null, "geometry": {geometry}}}"#).as_bytes(),
    );
    let overlays = vec![OverlaySpec { file, color, width_m: 6.0, if_far: Error::new("far away") }];
    let (terrain, city, focus) = (TerrainSpec::default(), CitySpec::default(), Some(LonLat::new(0.0, 0.0)));
    World::load(&WorldSpec { terrain, bare_earth: true, city, overlays, focus }, 1 << 20)
}

#[test]
fn a_route_has_its_width_close_by_and_two_cells_from_afar() {
    let world = load(r#"{"type": "LineString", "coordinates": [[-0.9, 0.00005], [0.9, 0.00005]]}"#, [200, 100, 0, 255])
        .unwrap();
    for level in 4..=16 {
        let (south, north) = (PageKey { level, x: 0, y: -1 }, PageKey { level, x: 0, y: 0 });
        let column = |key| {
            world
                .overlay(key, 128)
                .map_or(0.0, |layer| (0..128).map(|row| f64::from(layer.texels[row * 129][3]) / 255.0).sum())
        };
        let cell_m = north.side_m() / 128.0;
        assert_near(column(south) + column(north), (6.0 / cell_m).max(2.0), 0.02);
    }
    assert_eq!(texel(at(9.0, 5.5), 5, |key| world.overlay(key, 128).unwrap()), [200, 100, 0, 255]);
    assert!(world.overlay(PageKey { level: 5, x: 0, y: 3 }, 128).is_none());
}

#[test]
fn an_area_is_tinted_inside_its_outline() {
    let ring = "[[0, 0], [0, 0.001], [0.001, 0.001], [0.001, 0], [0, 0]]";
    let world = load(&format!(r#"{{"type": "Polygon", "coordinates": [{ring}]}}"#), [0, 0, 255, 128]).unwrap();
    let [outside, outline, inside] = [at(120.0, 50.0), at(113.0, 50.0), at(50.0, 50.0)]
        .map(|point| texel(point, 7, |key| world.overlay(key, 128).unwrap()));
    assert_eq!((outside, outline), ([0; 4], [0, 0, 128, 128]));
    assert!(inside[2] == inside[3] && (40..80).contains(&inside[3]), "{inside:?}");
}

#[test]
fn an_overlay_far_from_the_scene_is_refused() {
    for far in
        ["[[0.5, 0], [0.6, 0]]", "[[52.5, 13.4], [52.6, 13.4]]", "[[90, 0], [90.1, 0]]", "[[179, 1], [179.5, 1]]"]
    {
        let refusal = load(&format!(r#"{{"type": "LineString", "coordinates": {far}}}"#), [255; 4]).err();
        assert_eq!(refusal, Some(Error::new("far away")), "{far}");
    }
}
