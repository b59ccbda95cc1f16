//! The depth, id and normal images beside a picture, and the table of what the ids stand for.

use std::fmt::Write as _;
use std::io;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use serde_json::json;
use tiff::encoder::colortype::{ColorType, Gray32, Gray32Float};
use tiff::encoder::{Compression, DeflateLevel, TiffEncoder, TiffValue};
use tiff::tags::Tag;

use super::file::{self, Claims};
use super::png::{self, SOFTWARE};
use crate::error::Result;
use crate::render::Passes;
use crate::scene::Size;
use crate::world::World;

pub const IDS_NAME: &str = "ids.json";
const IDS_START: &str = "{\n  \"0\": {\"class\":\"sky\",\"source\":null}";

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Pass {
    Depth,
    Id,
    Normal,
}

impl FromStr for Pass {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        match text.trim() {
            "depth" => Ok(Self::Depth),
            "id" => Ok(Self::Id),
            "normal" => Ok(Self::Normal),
            _ => Err("expected depth, id or normal, with commas between them"),
        }
    }
}

impl Pass {
    pub const ALL: [Self; 3] = [Self::Depth, Self::Id, Self::Normal];

    /// Where it goes for the picture at `png`.
    pub fn path(self, png: &Path) -> PathBuf {
        png.with_extension(match self {
            Self::Depth => "depth.tif",
            Self::Id => "id.tif",
            Self::Normal => "normal.png",
        })
    }

    pub fn claim(self, png: &Path, claims: &mut Claims) -> Result<()> {
        let path = self.path(png);
        claims.sidecar(&path, |_| is_our_image(&path))
    }

    pub fn write(self, png: &Path, passes: &Passes, size: Size) -> Result<()> {
        match self {
            Self::Depth => write_tiff::<Gray32Float>(&self.path(png), &passes.depth_m, size),
            Self::Id => write_tiff::<Gray32>(&self.path(png), &passes.id, size),
            Self::Normal => png::write(&self.path(png), size.width, size.height, &passes.normal_rgb, ""),
        }
    }
}

/// Whether facett wrote this PNG or TIFF.
pub fn is_our_image(path: &Path) -> bool {
    let software = || tiff::decoder::Decoder::new(std::fs::File::open(path)?)?.get_tag_ascii_string(Tag::Software);
    file::head(path).is_ok_and(|head| png::is_ours(&head)) || software().is_ok_and(|name| name.starts_with("facett "))
}

fn write_tiff<C: ColorType>(path: &Path, values: &[C::Inner], size: Size) -> Result<()>
where
    [C::Inner]: TiffValue,
{
    file::write_with(path, |out| {
        let encode = || {
            let mut encoder = TiffEncoder::new(out)?.with_compression(Compression::Deflate(DeflateLevel::Fast));
            let mut image = encoder.new_image::<C>(size.width, size.height)?;
            image.encoder().write_tag(Tag::Software, SOFTWARE)?;
            image.write_data(values)
        };
        encode().map_err(io::Error::other)
    })
}

/// The text of `ids.json`: an object from each id to its class and source.
pub fn id_table(world: &World) -> String {
    let mut text = IDS_START.to_owned();
    for (id, (class, source)) in (1..).zip(world.ids()) {
        let _ = write!(text, ",\n  \"{id}\": {}", json!({ "class": class, "source": source }));
    }
    text + "\n}\n"
}

pub fn is_id_table(head: &[u8]) -> bool {
    head.starts_with(IDS_START.as_bytes())
}
