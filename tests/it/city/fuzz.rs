//! No damaged file, odd tag or tangled ring makes a reader panic or leaves a solid open.
//!
//! The runs are seeded and short. `PROPTEST_CASES=100000` makes them long.

use facett::city::{City, read_shapes};
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;

use super::formats::{GPX, village_files};
use super::map::*;
use super::measure::{is_closed, mesh_of};

pub fn seeded(cases: u32) -> ProptestConfig {
    ProptestConfig { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() }
}

fn assert_closed(city: &City) {
    for solid in city.buildings.iter().flat_map(|building| &building.solids) {
        assert!(solid.height_m > solid.min_height_m && solid.roof.height_m >= 0.0, "{solid:?}");
        assert!([0.0, 1.0].into_iter().all(|tolerance_m| is_closed(&mesh_of(solid, tolerance_m))), "{solid:?}");
    }
}

/// Where, how many bytes to take out, and what to put in.
type Damage = Vec<(Index, usize, Vec<u8>)>;

fn damage() -> impl Strategy<Value = Damage> {
    let words = select(&["", "-", "9", "1e308", "e-320", "null", "[", "]", "\"", "<", "/>", "&#0;", "NaN", "é"][..]);
    let swap = (any::<Index>(), Just(1), prop::collection::vec(any::<u8>(), 1));
    prop::collection::vec(prop_oneof![swap, (any::<Index>(), 0..4usize, words.prop_map(Vec::from))], 1..4)
}

fn damaged(mut bytes: Vec<u8>, damage: Damage) -> Vec<u8> {
    for (at, length, insert) in damage {
        let start = at.index(bytes.len());
        bytes.splice(start..(start + length).min(bytes.len()), insert);
    }
    bytes
}

fn tags() -> impl Strategy<Value = String> {
    let keys = [
        "height",
        "min_height",
        "building:levels",
        "building:min_level",
        "roof:height",
        "roof:levels",
        "roof:angle",
        "roof:direction",
        "building:colour",
    ];
    let values = prop_oneof!["[0-9]{1,2}", "[0-9;,.'\" meft°é#-]{0,6}"];
    let kinds = select(&["building=yes", "building=roof", "building:part=yes"][..]);
    (kinds, select(&super::roofs::SHAPES[..]), prop::collection::vec((select(keys.to_vec()), values), 0..4)).prop_map(
        |(kind, shape, tags)| {
            tags.iter()
                .fold(format!("{kind}|roof:shape={}", shape.name()), |all, (key, value)| format!("{all}|{key}={value}"))
        },
    )
}

proptest! {
    #![proptest_config(seeded(600))]

    #[test]
    fn damaged_maps(file in select(village_files()), damage in damage()) {
        if let Ok((_, city)) = read(file.0, damaged(file.1, damage)) {
            assert_closed(&city);
        }
    }

    #[test]
    #[cfg(feature = "geoparquet")]
    fn damaged_geoparquet(damage in damage()) {
        if let Ok((_, city)) = read("a.parquet", damaged(super::parquet::overture(), damage)) {
            assert_closed(&city);
        }
    }

    #[test]
    fn damaged_tracks(damage in damage()) {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, damaged(GPX.into(), damage)).unwrap();
        let lines = read_shapes(file.path()).unwrap_or_default().lines;
        prop_assert!(lines.iter().flatten().all(|place| place.lon.abs() <= 360.0 && place.lat.abs() <= 90.0));
    }

    #[test]
    fn tangled_rings_with_any_tags(ways in prop::collection::vec((tags(), prop::collection::vec((0..7u8, 0..7u8), 3..9)), 1..4)) {
        let add = |map: Map, (tags, ring): &(String, Vec<(u8, u8)>)| {
            map.area(tags, &ring.iter().map(|&(x, y)| (f64::from(x) * 4.0, f64::from(y) * 4.0)).collect::<Ring>())
        };
        let map = ways.iter().fold(Map::default(), add).multipolygon("building=yes|roof:shape=hipped", &[(1, "inner"), (2, "inner")]);
        assert_closed(&map.area("leisure=park", &rectangle(0.0, 0.0, 9.0, 9.0)).city());
    }
}
