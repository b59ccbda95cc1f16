//! GeoTIFFs and mosaics, against geometry worked by hand and against GDAL.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use facett::geo::LonLat;
use facett::terrain::{Provenance, Terrain, TerrainSpec};
use tempfile::tempdir;
use tiff::encoder::{TiffEncoder, colortype};
use tiff::tags::Tag;

use super::files::*;
use crate::support::{shared, tool};

const AREA: [u16; 2] = [1025, 1];
const POINT: [u16; 2] = [1025, 2];
const WGS84: [u16; 2] = [2048, 4326];

/// A GeoTIFF of floats with its first pixel at `tie`.
#[derive(Clone, Copy)]
struct Sheet<'a> {
    size: [u32; 2],
    tie: [f64; 2],
    step: [f64; 2],
    keys: &'a [[u16; 2]],
    texts: &'a [(u16, &'a str)],
}

const SMALL: Sheet = Sheet { size: [100, 100], tie: [10.0, 50.0], step: [0.001; 2], keys: &[POINT, WGS84], texts: &[] };

impl Sheet<'_> {
    fn write(&self, folder: &Path, name: &str, height: impl Fn(f64, f64) -> f64) -> PathBuf {
        let (path, [width, rows]) = (folder.join(name), self.size);
        let mut encoder = TiffEncoder::new(File::create(&path).unwrap()).unwrap();
        let mut image = encoder.new_image::<colortype::Gray32Float>(width, rows).unwrap();
        let entries = self.keys.iter().flat_map(|&[key, value]| [key, 0, 1, value]);
        let keys: Vec<u16> = [1, 1, 0, self.keys.len() as u16].into_iter().chain(entries).collect();
        let tags = image.encoder();
        tags.write_tag(Tag::GeoKeyDirectoryTag, &keys[..]).unwrap();
        tags.write_tag(Tag::ModelPixelScaleTag, &[self.step[0], self.step[1], 0.0][..]).unwrap();
        tags.write_tag(Tag::ModelTiepointTag, &[0.0, 0.0, 0.0, self.tie[0], self.tie[1], 0.0][..]).unwrap();
        self.texts.iter().for_each(|&(tag, text)| tags.write_tag(Tag::Unknown(tag), text).unwrap());
        let heights: Vec<f32> =
            (0..width * rows).map(|at| height((at % width).into(), (at / width).into()) as f32).collect();
        image.write_data(&heights).unwrap();
        path
    }
}

fn ramp(x: f64, y: f64) -> f64 {
    100.0 + x + y / 2.0
}

#[test]
fn the_tie_point_pixel_shape_and_units_are_honoured() {
    let folder = tempdir().unwrap();
    let scaled = r#"<GDALMetadata><Item name="SCALE" sample="0" role="scale">0.5</Item>
        <Item name="OFFSET" sample="0" role="offset">-20</Item></GDALMetadata>"#;
    let in_feet = r#"<GDALMetadata><Item name="UNITTYPE" sample="0" role="unittype">ft</Item></GDALMetadata>"#;
    for (sheet, half, scale, offset) in [
        (SMALL, 0.0, 1.0, 0.0),
        (Sheet { keys: &[AREA, WGS84], step: [0.003, 0.0005], ..SMALL }, 0.5, 1.0, 0.0),
        (Sheet { keys: &[WGS84], tie: [179.98, -17.0], ..SMALL }, 0.5, 1.0, 0.0),
        (Sheet { texts: &[(42112, scaled)], ..SMALL }, 0.0, 0.5, -20.0),
        (Sheet { texts: &[(42112, in_feet)], ..SMALL }, 0.0, 0.3048, 0.0),
        (Sheet { keys: &[POINT, WGS84, [4099, 9002]], ..SMALL }, 0.0, 0.3048, 0.0),
        (Sheet { keys: &[POINT, WGS84, [4096, 6360]], ..SMALL }, 0.0, 1200.0 / 3937.0, 0.0),
        (Sheet { size: [2500, 2500], ..SMALL }, 0.0, 1.0, 0.0),
    ] {
        let terrain = open(&[sheet.write(folder.path(), "a.TIF", ramp)]);
        for share in (1..50).map(|step| f64::from(step) / 50.0) {
            let (x, y) = (share * f64::from(sheet.size[0] - 1), share * share * f64::from(sheet.size[1] - 1));
            let place =
                LonLat::new(sheet.tie[0] + (x + half) * sheet.step[0], sheet.tie[1] - (y + half) * sheet.step[1]);
            assert_near(terrain.elevation_at(place), ramp(x, y) * scale + offset, 1e-4);
        }
    }
}

#[test]
fn sampling_reads_across_tiles_that_do_not_repeat_their_edges() {
    let folder = tempdir().unwrap();
    let saddle = |x: f64, y: f64| 500.0 + (x - 90.0) * (y - 80.0) / 32.0;
    for (name, east, south) in
        [("a.tif", 0.0, 0.0), ("b.tif", 100.0, 0.0), ("c.tif", 0.0, 100.0), ("d.tif", 100.0, 100.0)]
    {
        let sheet = Sheet { tie: [10.0 + east / 1000.0, 50.0 - south / 1000.0], ..SMALL };
        sheet.write(folder.path(), name, |x, y| saddle(x + east, y + south));
    }
    let terrain = open(&[folder.path()]);
    for (x, y) in (0..400).map(|at| (98.0 + f64::from(at % 20) * 0.15, 98.0 + f64::from(at / 20) * 0.15)) {
        assert_near(terrain.elevation_at(LonLat::new(10.0 + x / 1000.0, 50.0 - y / 1000.0)), saddle(x, y), 1e-4);
    }
}

#[test]
fn the_finest_wins_then_the_last_listed_and_edges_and_holes_blend() {
    let folder = tempdir().unwrap();
    let coarse = write_hgt(folder.path(), "N49E010.hgt", |_, _| 100);
    let sheet = Sheet { size: [300, 300], tie: [10.5, 49.5], step: [1e-4; 2], texts: &[(42113, "-1")], ..SMALL };
    let holed = |x: f64, y: f64| if (x - 150.0).abs().max((y - 150.0).abs()) < 50.0 { -1.0 } else { 130.0 };
    let (fine, other) = (sheet.write(folder.path(), "a.tif", holed), sheet.write(folder.path(), "b.tif", |_, _| 160.0));
    let at = |terrain: &Terrain, x: f64| terrain.elevation_at(LonLat::new(10.5 + x * 1e-4, 49.485));
    assert_eq!([[&fine, &other], [&other, &fine]].map(|files| at(&open(&files), 20.0)), [160.0, 130.0]);
    for terrain in [open(&[&coarse, &fine]), open(&[&fine, &coarse])] {
        assert_eq!(
            [-40.0, 0.0, 90.0, 150.0, 298.0, 340.0].map(|x| at(&terrain, x)),
            [100.0, 130.0, 130.0, 100.0, 130.0, 100.0]
        );
        let heights: Vec<f64> = (-400..3400).map(|step| at(&terrain, f64::from(step) / 10.0)).collect();
        assert!(heights.windows(2).all(|pair| (pair[0] - pair[1]).abs() < 0.4), "a step");
    }
}

#[test]
fn a_projected_file_takes_its_own_system_or_the_one_given() {
    let folder = tempdir().unwrap();
    // On the central meridian of UTM zone 33 at the equator, easting is 500 km and northing 0.
    let sheet = Sheet { tie: [499_920.0, 60.0], step: [2.0; 2], keys: &[[1024, 1], POINT, [3072, 32633]], ..SMALL };
    let stated = open(&[sheet.write(folder.path(), "stated.tif", ramp)]);
    let bare = Sheet { keys: &[POINT], ..sheet }.write(folder.path(), "bare.tif", ramp);
    let given = Terrain::open(&TerrainSpec { crs: Some("EPSG:32633+5773".into()), ..spec(&[&bare]) }, 0).unwrap();
    for terrain in [stated, given] {
        assert_near(terrain.elevation_at(LonLat::new(15.0, 0.0)), ramp(40.0, 30.0), 1e-3);
    }
    assert!(refusal(&bare).contains("states no coordinate system"));
}

#[test]
fn bad_files_are_refused_with_their_cause() {
    let folder = tempdir().unwrap();
    let good = fs::read(SMALL.write(folder.path(), "good.tif", ramp)).unwrap();
    let photo = folder.path().join("photo.tif");
    TiffEncoder::new(File::create(&photo).unwrap()).unwrap().write_image::<colortype::RGB8>(2, 2, &[9; 12]).unwrap();
    let plain = folder.path().join("plain.tif");
    TiffEncoder::new(File::create(&plain).unwrap()).unwrap().write_image::<colortype::Gray16>(2, 2, &[9; 4]).unwrap();
    for (file, cause) in [
        (photo, "colour image"),
        (plain, "where on Earth"),
        (write(folder.path(), "half.tif", &good[..good.len() / 2]), "cut short"),
        (write(folder.path(), "page.tif", b"<html>Not found</html>"), "not a readable TIFF"),
        (Sheet { keys: &[[3072, 29]], ..SMALL }.write(folder.path(), "crs.tif", ramp), "`EPSG:29`"),
        (Sheet { tie: [5e5, 6e6], ..SMALL }.write(folder.path(), "far.tif", ramp), "outside EPSG:4326"),
        (SMALL.write(folder.path(), "void.tif", |_, _| f64::NAN), "every sample is a void"),
    ] {
        assert!(refusal(&file).contains(cause), "{}", refusal(&file));
    }
}

#[test]
fn no_damage_to_a_file_panics() {
    let folder = tempdir().unwrap();
    let good = fs::read(Sheet { size: [4, 4], ..SMALL }.write(folder.path(), "a.tif", ramp)).unwrap();
    for (at, value) in (0..good.len()).flat_map(|at| [0, 1, 0x7f, 0xff].map(|value| (at, value))) {
        let mut bytes = good.clone();
        bytes[at] = value;
        if let Ok(terrain) = Terrain::open(&spec(&[write(folder.path(), "a.tif", &bytes)]), 1 << 20) {
            for spacing_m in [0.0, 1e4] {
                let samples = terrain.sample(&[LonLat::new(10.001, 49.999), LonLat::new(10.01, 50.01)], spacing_m);
                assert!(samples.iter().all(|sample| sample.height_m.is_finite()), "byte {at} as {value}");
            }
        }
    }
}

#[test]
#[ignore = "needs GDAL"]
fn every_encoding_that_gdal_writes_gives_the_same_heights() {
    let folder = tempdir().unwrap();
    let sheet = Sheet {
        size: [2600, 2200],
        tie: [674_000.0, 6_581_000.0],
        step: [2.0; 2],
        keys: &[[1024, 1], [3072, 3006]],
        texts: &[(42113, "0")],
    };
    let source =
        open(&[sheet.write(folder.path(), "in.tif", |x, y| if x < 700.0 && y < 700.0 { 0.0 } else { 1.0 + x + y })]);
    let bbox = source.bbox().unwrap();
    let along = |step: i32| LonLat::new(bbox.west + bbox.width_deg() * f64::from(step) / 100.0, bbox.south + 0.01);
    let places: Vec<LonLat> = (10..90).map(along).collect();
    for options in [
        "-ot Int16 -co COMPRESS=LZW -co PREDICTOR=2 -co ENDIANNESS=BIG",
        "-ot UInt16 -co COMPRESS=PACKBITS -a_srs EPSG:5845",
        "-ot Int32 -co COMPRESS=ZSTD -co TILED=YES -co SPARSE_OK=TRUE -co BIGTIFF=YES",
        "-ot Float64 -co COMPRESS=DEFLATE -co ZLEVEL=1 -co PREDICTOR=3 -a_srs EPSG:3006+5613",
        "-ot Int16 -scale 0 1 0 4 -a_scale 0.25 -b 1 -b 1 -co TILED=YES",
        "-of COG -co COMPRESS=LZW -co PREDICTOR=YES -co RESAMPLING=AVERAGE",
    ] {
        tool(&folder, &format!("gdal_translate {options} in.tif out.tif"));
        let terrain = open(&[folder.path().join("out.tif")]);
        assert_eq!(terrain.statistics(), source.statistics(), "{options}");
        assert_eq!(terrain.sample(&places, 0.0), source.sample(&places, 0.0), "{options}");
        for (coarse, fine) in terrain.sample(&places, 20.0).iter().zip(source.sample(&places, 0.0)) {
            assert_near(coarse.height_m.into(), fine.height_m.into(), 0.01);
        }
    }
    tool(&folder, "gdal_translate -srcwin 900 900 64 64 -co COMPRESS=LERC in.tif lerc.tif");
    assert!(refusal(&folder.path().join("lerc.tif")).contains("LERC compression is not supported"));
}

#[test]
#[ignore = "needs real data and GDAL"]
fn real_dems_agree_with_gdal_to_a_centimetre() {
    let folder = tempdir().unwrap();
    for path in fs::read_dir(shared("data/dem")).unwrap().map(|entry| entry.unwrap().path()) {
        let terrain = open(&[&path]);
        let (bbox, side) = (terrain.bbox().unwrap(), 40);
        // A grid far finer than the DEM, so that the warp interpolates and does not average.
        let step_deg = (bbox.north - bbox.south) / 40_000.0;
        let mut compared = 0;
        for share in [0.23, 0.61] {
            let (west, north) =
                (bbox.west + bbox.width_deg() * (1.0 - share), bbox.south + (bbox.north - bbox.south) * share);
            let span_deg = f64::from(side) * step_deg * 3.0;
            let extent = format!("{west} {} {} {north}", north - span_deg, west + span_deg);
            let warp = "gdalwarp -overwrite -t_srs EPSG:4326 -et 0 -r bilinear -ot Float32 -of ENVI -dstnodata nan";
            tool(
                &folder,
                &format!("{warp} -te {extent} -ts {side} {side} {} out.bin", gdal_name(&path, folder.path())),
            );
            let bytes = fs::read(folder.path().join("out.bin")).unwrap();
            for (&bytes, at) in bytes.as_chunks().0.iter().zip(0..) {
                let [east, south] =
                    [at % side, at / side].map(|cell| (f64::from(cell) + 0.5) * span_deg / f64::from(side));
                let (place, expected) = (LonLat::new(west + east, north - south), f32::from_le_bytes(bytes));
                if !expected.is_nan() && terrain.provenance(place) == Provenance::Measured {
                    assert!((terrain.elevation_at(place) - f64::from(expected)).abs() < 0.01, "{path:?} at {place:?}");
                    compared += 1;
                }
            }
        }
        assert!(compared > 1000, "{path:?}");
    }
}

/// GDAL reads a tile in a zip archive, and needs a gzipped one unpacked.
fn gdal_name(path: &Path, folder: &Path) -> String {
    match path.extension().unwrap().to_str().unwrap() {
        "zip" => format!("/vsizip/{}/{}", path.display(), path.file_stem().unwrap().display()),
        "gz" => {
            let plain = folder.join(path.file_stem().unwrap());
            std::io::copy(
                &mut flate2::read::GzDecoder::new(File::open(path).unwrap()),
                &mut File::create(&plain).unwrap(),
            )
            .unwrap();
            plain.display().to_string()
        }
        _ => path.display().to_string(),
    }
}
