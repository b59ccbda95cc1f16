//! What a GeoTIFF's numbers mean: its coordinate system, the place of its samples and the unit of its heights
//! (OGC GeoTIFF 1.1, with GDAL's tags for nodata, scale and offset).

use std::path::Path;

use glam::{DAffine2, DVec2};
use quick_xml::events::Event;
use tiff::tags::Tag;

use super::{Decoder, Encoding, Fault};
use crate::crs::Crs;
use crate::error::Warning;

const GDAL_METADATA: Tag = Tag::Unknown(42112);

const MODEL_TYPE: u16 = 1024;
const RASTER_TYPE: u16 = 1025;
const GEOGRAPHIC_CRS: u16 = 2048;
const PROJECTED_CRS: u16 = 3072;
const PROJECTED_UNIT: u16 = 3076;
const VERTICAL_CRS: u16 = 4096;
const VERTICAL_UNIT: u16 = 4099;

const MODEL_PROJECTED: u16 = 1;
const PIXEL_IS_POINT: u16 = 2;
const USER_DEFINED: u16 = 32767;

const FOOT_M: f64 = 0.3048;
const SURVEY_FOOT_M: f64 = 1200.0 / 3937.0;

pub struct Reference {
    pub crs: Crs,
    pub to_crs: DAffine2,
    pub encoding: Encoding,
    states_height_unit: bool,
}

impl Reference {
    pub fn warning(&self, path: &Path) -> Option<Warning> {
        (!self.states_height_unit && self.crs.unit_m().is_some_and(|unit_m| unit_m != 1.0)).then(|| Warning {
            kind: "no unit of height",
            source: path.display().to_string(),
            message: "its map units are feet but its heights have no unit, so they are read as metres; \
                      if they are feet, run `gdal_edit.py -units ft` on it"
                .to_owned(),
        })
    }
}

pub fn read(decoder: &mut Decoder, fallback: Option<&Crs>) -> Result<Reference, Fault> {
    let keys = Keys(decoder.find_tag_unsigned_vec(Tag::GeoKeyDirectoryTag)?.unwrap_or_default());
    let (corner_to_crs, z_scaling) = placement(decoder)?;
    let crs = match (keys.horizontal_code(), fallback) {
        (Some(code), _) => Crs::parse(&format!("EPSG:{code}")).map_err(Fault::Crs)?,
        (None, Some(crs)) => crs.clone(),
        (None, None) => return Err(missing_crs(decoder)),
    };
    // A file may keep an EPSG projection and change its unit.
    let restated = keys.horizontal_code().and(keys.get(PROJECTED_UNIT)).and_then(coded_unit_m).zip(crs.unit_m());
    let rescale = DAffine2::from_scale(DVec2::splat(restated.map_or(1.0, |(stated_m, own_m)| stated_m / own_m)));
    let to_centre = if keys.get(RASTER_TYPE) == Some(PIXEL_IS_POINT) { 0.0 } else { 0.5 };
    let to_crs = rescale * corner_to_crs * DAffine2::from_translation(DVec2::splat(to_centre));

    let metadata = decoder.get_tag_ascii_string(GDAL_METADATA).unwrap_or_default();
    let number = |role| band_item(&metadata, role).and_then(|text| text.parse::<f64>().ok());
    let (z_scale, z_offset) = keys.get(VERTICAL_CRS).and(z_scaling).unwrap_or((1.0, 0.0));
    let stated_unit_m = band_item(&metadata, "unittype").and_then(|name| named_unit_m(&name)).or(keys.height_unit_m());
    let unit_m = stated_unit_m.unwrap_or(crs.vertical_unit_m());
    let encoding = Encoding {
        nodata: decoder.get_tag_ascii_string(Tag::GdalNodata).ok().and_then(|text| text.trim().parse().ok()),
        scale_m: number("scale").unwrap_or(z_scale) * unit_m,
        offset_m: number("offset").unwrap_or(z_offset) * unit_m,
    };
    Ok(Reference { crs, to_crs, encoding, states_height_unit: stated_unit_m.is_some() || unit_m != 1.0 })
}

/// The key directory: a header and entries of four numbers, which are key, location, count and value.
struct Keys(Vec<u16>);

impl Keys {
    fn get(&self, key: u16) -> Option<u16> {
        self.0.as_chunks::<4>().0.iter().skip(1).find(|entry| entry[..2] == [key, 0]).map(|entry| entry[3])
    }

    fn horizontal_code(&self) -> Option<u16> {
        let is_projected = self.get(MODEL_TYPE) == Some(MODEL_PROJECTED) || self.get(PROJECTED_CRS).is_some();
        self.get(if is_projected { PROJECTED_CRS } else { GEOGRAPHIC_CRS })
            .filter(|code| (1..USER_DEFINED).contains(code))
    }

    fn height_unit_m(&self) -> Option<f64> {
        // The EPSG's systems of height in feet: Poolbeg, the Cayman Islands, sea level, NAVD88 and NGVD29.
        let of_system = |code| match code {
            5754 | 6130..=6132 | 8050 | 8228 => FOOT_M,
            5702 | 6360 | 8052 => SURVEY_FOOT_M,
            _ => 1.0,
        };
        self.get(VERTICAL_UNIT).and_then(coded_unit_m).or(self.get(VERTICAL_CRS).map(of_system))
    }
}

/// From raster space to the CRS, and the scale and offset of heights if the tags hold them.
fn placement(decoder: &mut Decoder) -> Result<(DAffine2, Option<(f64, f64)>), Fault> {
    let mut numbers = |tag| decoder.get_tag_f64_vec(tag).unwrap_or_default();
    let (scale, tie) = (numbers(Tag::ModelPixelScaleTag), numbers(Tag::ModelTiepointTag));
    let placement = match (&scale[..], &tie[..], &numbers(Tag::ModelTransformationTag)[..]) {
        (&[dx, dy, dz, ..], &[i, j, k, x, y, z, ..], _) => {
            let affine = DAffine2::from_cols_array(&[dx, 0.0, 0.0, -dy, x - i * dx, y + j * dy]);
            Some((affine, (dz != 0.0).then_some((dz, z - k * dz))))
        }
        (_, _, &[a, b, _, x, c, d, _, y, ..]) => Some((DAffine2::from_cols_array(&[a, c, b, d, x, y]), None)),
        _ => None,
    };
    placement.filter(|(affine, _)| affine.is_finite() && affine.matrix2.determinant().is_normal()).ok_or_else(|| {
        let help = "if a .tfw file or control points place it, `gdalwarp IN.tif OUT.tif` writes that into the file";
        Fault::content("nothing in the file says where on Earth it lies", help)
    })
}

fn missing_crs(decoder: &mut Decoder) -> Fault {
    let citation = decoder.get_tag_ascii_string(Tag::GeoAsciiParamsTag).unwrap_or_default();
    let cause = match citation.split('|').next().filter(|name| !name.is_empty()) {
        Some(name) => format!("unknown coordinate system `{name}`: it has no EPSG code"),
        None => "the file states no coordinate system".to_owned(),
    };
    Fault::content(cause, "give an EPSG code or a PROJ string as `crs` under [terrain], or as `--crs` to mesh-dem")
}

/// The text of the first band's item with this role in GDAL's metadata.
fn band_item(xml: &str, role: &str) -> Option<String> {
    let mut reader = quick_xml::Reader::from_str(xml);
    loop {
        match reader.read_event().ok()? {
            Event::Start(item) => {
                let has = |name: &str, value: &str| {
                    item.try_get_attribute(name).ok().flatten().is_some_and(|found| *found.value == *value)
                };
                if has("role", role) && has("sample", "0") {
                    let span = reader.read_to_end(item.name()).ok()?;
                    return Some(xml.get(span.start as usize..span.end as usize)?.trim().to_owned());
                }
            }
            Event::Eof => return None,
            _ => {}
        }
    }
}

fn coded_unit_m(code: u16) -> Option<f64> {
    match code {
        9001 => Some(1.0),
        9002 => Some(FOOT_M),
        9003 => Some(SURVEY_FOOT_M),
        _ => None,
    }
}

fn named_unit_m(name: &str) -> Option<f64> {
    match name.to_lowercase().as_str() {
        "m" | "metre" | "meter" | "metres" | "meters" => Some(1.0),
        "dm" => Some(0.1),
        "cm" => Some(0.01),
        "mm" => Some(0.001),
        "ft" | "foot" | "feet" | "international foot" => Some(FOOT_M),
        "us survey foot" | "us survey feet" | "ftus" | "us-ft" | "foot_us" => Some(SURVEY_FOOT_M),
        _ => None,
    }
}
