//! SRTM tiles, voids, the sea, overviews and what lies past the edge.

use std::io::{Cursor, Write};

use facett::geo::LonLat;
use facett::terrain::{Procedural, Provenance, Terrain, TerrainSpec};
use tempfile::tempdir;

use super::files::*;

fn ramp(x: i32, y: i32) -> i16 {
    (x - 2 * y + 1000) as i16
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut stream = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    stream.write_all(bytes).unwrap();
    stream.finish().unwrap()
}

fn zip(name: &str, bytes: &[u8]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    archive.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
    archive.write_all(bytes).unwrap();
    archive.finish().unwrap().into_inner()
}

#[test]
fn a_ramp_is_exact_in_every_size_hemisphere_and_wrapping() {
    let folder = tempdir().unwrap();
    let small = hgt_bytes((1201, 1201), ramp);
    for (name, bytes, west, south, cells) in [
        ("N59E017.hgt", small.clone(), 17.0, 59.0, (1200.0, 1200.0)),
        ("s46w066.HGT.gz", gzip(&small), -66.0, -46.0, (1200.0, 1200.0)),
        ("N38E179.SRTMGL1.hgt.zip", zip("N38E179.hgt", &small), 179.0, 38.0, (1200.0, 1200.0)),
        ("NASADEM_HGT_n30w180.zip", zip("tiles/n30w180.hgt", &small), -180.0, 30.0, (1200.0, 1200.0)),
        ("N55W001.hgt", hgt_bytes((1801, 3601), ramp), -1.0, 55.0, (1800.0, 3600.0)),
        ("S01E000.hgt", hgt_bytes((3601, 3601), ramp), 0.0, -1.0, (3600.0, 3600.0)),
    ] {
        let terrain = open(&[write(folder.path(), name, &bytes)]);
        for (east, down) in [(0.0, 0.0), (1.0, 1.0), (0.0, 1.0), (0.12345, 0.6789), (0.99999, 0.00001)] {
            let height_m = terrain.elevation_at(LonLat::new(west + east, south + 1.0 - down));
            assert_near(height_m, east * cells.0 - 2.0 * down * cells.1 + 1000.0, 1e-6);
        }
        terrain.check().unwrap();
    }
}

#[test]
fn voids_are_filled_from_their_rim_and_counted() {
    let folder = tempdir().unwrap();
    for (radius, marker) in [(1, VOID), (5, i16::MAX), (30, VOID), (120, -9999)] {
        let in_void = |x: i32, y: i32| (x - 400).pow(2) + (y - 700).pow(2) < radius * radius;
        let terrain =
            open(&[write_hgt(folder.path(), "N10E010.hgt", |x, y| if in_void(x, y) { marker } else { ramp(x, y) })]);
        for x in 400 - radius..400 + radius {
            assert_near(terrain.elevation_at(place_in(10.0, 10.0, x.into(), 700.0)), ramp(x, 700).into(), 1.0);
        }
        let statistics = terrain.statistics().unwrap().unwrap();
        assert_eq!(statistics.voids as usize, (0..1201 * 1201).filter(|at| in_void(at % 1201, at / 1201)).count());
        assert_eq!((statistics.min_m, statistics.max_m), (-1400.0, 2200.0));
        let expected = if radius < 30 { Provenance::Measured } else { Provenance::FilledVoid };
        assert_eq!(terrain.provenance(place_in(10.0, 10.0, 400.0, 700.0)), expected);
    }
}

#[test]
fn the_ground_eases_to_dry_land_or_continues_a_sea() {
    let folder = tempdir().unwrap();
    let is_water = |x, y| x < 300 || (x < 700 && y == 500) || ((800..803).contains(&x) && (100..103).contains(&y));
    let terrain = open(&[write_hgt(folder.path(), "N43E007.hgt", |x, y| if is_water(x, y) { 0 } else { hills(x, y) })]);
    let sea = |x, y| terrain.sample(&[place_in(7.0, 43.0, x, y)], 0.0)[0].sea;
    assert_eq!([sea(100.0, 100.0), sea(690.0, 500.0), sea(-50.0, 600.0), sea(-4000.0, 600.0)], [1.0; 4]);
    assert_eq!([sea(801.0, 101.0), sea(600.0, 600.0), sea(1250.0, 600.0), sea(5000.0, 600.0)], [0.0; 4]);
    for (east, south) in [(1.0, 0.0), (0.0, 1.0), (0.0, -1.0), (1.0, 1.0)] {
        let place =
            |step| place_in(7.0, 43.0, 600.0 + east * (590.0 + step / 10.0), 600.0 + south * (590.0 + step / 10.0));
        let heights: Vec<f64> = (0..2000).map(|step| terrain.elevation_at(place(step.into()))).collect();
        assert!(heights.windows(2).all(|pair| (pair[0] - pair[1]).abs() < 4.0), "a cliff towards {east}, {south}");
        assert!(heights[0] > 200.0 && heights[1999] == 0.0);
        assert_eq!(terrain.provenance(place(200.0)), Provenance::Outside);
    }
}

#[test]
fn overviews_keep_slopes_and_drop_detail() {
    let folder = tempdir().unwrap();
    let terrain = open(&[write_hgt(folder.path(), "N10E010.hgt", |x, y| ramp(x, y) + [40, -40][(x + y) as usize % 2])]);
    for spacing_m in [200.0, 400.0, 1000.0, 5000.0] {
        for (x, y) in [(300, 301), (777, 512), (1100, 90)] {
            let sample = terrain.sample(&[place_in(10.0, 10.0, x.into(), y.into())], spacing_m)[0];
            assert_near(sample.height_m.into(), ramp(x, y).into(), 0.5);
        }
    }
}

#[test]
fn neither_the_cache_nor_the_batch_changes_a_sample() {
    let folder = tempdir().unwrap();
    for (name, east, south) in [("N10E179.hgt", 0, 0), ("N10W180.hgt", 1200, 0), ("N09E179.hgt", 0, 1200)] {
        write_hgt(folder.path(), name, |x, y| hills(x + east, y + south));
    }
    // More tiles than the smallest cache holds.
    (0..9).for_each(|lat| drop(write_hgt(folder.path(), &format!("N0{lat}W180.hgt"), |x, y| hills(x, y + lat))));
    let (roomy, tight) = (open(&[folder.path()]), Terrain::open(&spec(&[folder.path()]), 0).unwrap());
    let bbox = roomy.bbox().unwrap();
    assert_eq!(
        [bbox.west, bbox.south, bbox.east, bbox.north].map(|deg| (deg * 1e6).round()),
        [179e6, 0.0, -179e6, 11e6]
    );
    let places: Vec<_> =
        (0..900).map(|at| LonLat::new(178.8 + f64::from(at % 30) * 0.081, f64::from(at / 30) * 0.391 - 0.1)).collect();
    for spacing_m in [0.0, 300.0, 3000.0] {
        let alone: Vec<_> = places.iter().map(|&place| roomy.sample(&[place], spacing_m)[0]).collect();
        assert_eq!(tight.sample(&places, spacing_m), alone);
    }
}

#[test]
fn exaggeration_multiplies_heights_and_procedural_ground_stays_in_range() {
    let procedural = Some(Procedural { base_m: 40.0, amplitude_m: 60.0, wavelength_m: 1500.0 });
    let ground =
        |exaggeration| Terrain::open(&TerrainSpec { procedural, exaggeration, ..TerrainSpec::default() }, 0).unwrap();
    let (plain, doubled) = (ground(1.0), ground(2.0));
    for (lon, lat) in [(0.0, 0.0), (17.0, 59.0), (179.9, -80.0)] {
        let place = |step: i32| LonLat::new(lon + f64::from(step) * 1e-5, lat + f64::from(step) * 1e-5);
        let heights: Vec<f64> = (0..30_000).map(|step| plain.elevation_at(place(step))).collect();
        assert!(heights.iter().all(|height| (-20.0..=100.0).contains(height)));
        assert!(heights.iter().any(|&height| height < 15.0) && heights.iter().any(|&height| height > 65.0));
        assert!(heights.windows(3).all(|three| (three[0] - 2.0 * three[1] + three[2]).abs() < 0.1), "a crease");
        assert_eq!(doubled.elevation_at(place(7)), 2.0 * heights[7]);
    }
}

#[test]
fn bad_tiles_are_refused_with_their_cause() {
    let folder = tempdir().unwrap();
    let good = hgt_bytes((1201, 1201), hills);
    let (packed, zipped) = (gzip(&good), zip("N10E010.hgt", &good));
    for (name, bytes, cause) in [
        ("N10E010.hgt", &good[..100_000], "100000 bytes is not the length"),
        ("N10E010.hgt.gz", &packed[..5000], "cut short"),
        ("N10E010.hgt.zip", &zipped[..5000], "cut short"),
        ("N10E011.hgt.gz", &[], "cut short"),
        ("tile.hgt", &good, "such as N59E017.hgt"),
        ("N10E012.hgt", &hgt_bytes((1201, 1201), |_, _| VOID), "every sample is a void"),
        ("other.zip", &zip("readme.txt", b"text"), "holds no .hgt"),
        ("N10E010.asc", b"ncols 3", "not an elevation file"),
    ] {
        let message = refusal(&write(folder.path(), name, bytes));
        assert!(message.contains(cause), "{message}");
    }
    refusal(&folder.path().join("N00E000.hgt"));
    let empty = open(&[folder.path().join("N10E012.hgt")]);
    assert_eq!(empty.elevation_at(LonLat::new(12.5, 10.5)), 0.0);
    assert!(empty.check().is_err());
}
