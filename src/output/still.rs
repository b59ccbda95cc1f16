//! One picture as files: the PNG with its credit, its pose beside it, and a plan's place on the Earth.

use std::path::{Path, PathBuf};

use super::credit::Credit;
use super::file::{self, Claims};
use super::png;
use crate::error::Result;
use crate::render::Picture;
use crate::scene::Size;
use crate::viewer::{Pose, Viewer};

/// Names the projection in a plan's sidecar, and so marks the sidecar as facett's.
const PLAN_CRS_NAME: &str = "facett plan view";

/// Finishes pictures of one size and one world. Threads may share it.
pub struct Finisher {
    text: String,
    plate: Option<Credit>,
}

impl Finisher {
    /// `credit` always goes into the metadata, and is drawn if `is_drawn`.
    pub fn new(credit: String, size: Size, is_drawn: bool) -> Self {
        Self { plate: is_drawn.then(|| Credit::new(&credit, size.width, size.height)).flatten(), text: credit }
    }

    pub fn stamp(&self, picture: &mut Picture) {
        self.plate.iter().for_each(|plate| plate.stamp(&mut picture.rgb));
    }

    /// Stamps the picture and writes it.
    pub fn write(&self, path: &Path, picture: &mut Picture) -> Result<()> {
        self.stamp(picture);
        png::write_picture(path, picture, &self.text)
    }
}

impl Viewer {
    /// Draws what the camera sees now into a PNG, with the data's credit in a corner unless the scene turns it off.
    pub fn save_png(&mut self, path: impl AsRef<Path>) -> Result<Pose> {
        let mut picture = self.render()?;
        let size = Size { width: picture.width, height: picture.height };
        Finisher::new(self.credit(), size, self.shows_credit()).write(path.as_ref(), &mut picture)?;
        Ok(Pose { map: Some(picture.map), ..self.pose() })
    }
}

/// Where the pose of the picture at `png` goes.
pub fn pose_path(png: &Path) -> PathBuf {
    png.with_extension("json")
}

pub fn pose_text(pose: &Pose) -> String {
    format!("{:#}\n", serde_json::json!(pose))
}

pub fn write_pose(png: &Path, pose: &Pose) -> Result<()> {
    file::write(&pose_path(png), pose_text(pose).as_bytes())
}

/// The world file and the coordinate system that put a plan in its place in GDAL and QGIS.
pub struct Georeference([(PathBuf, String); 2]);

impl Georeference {
    /// `None` unless the view is parallel, straight down and north up.
    pub fn of(png: &Path, pose: &Pose) -> Option<Self> {
        pose.ortho_height_m.filter(|_| pose.pitch_deg == -90.0 && pose.bearing_deg == 0.0 && pose.roll_deg == 0.0)?;
        // Such a view is exactly the orthographic projection about the point under the eye.
        let pixel_m = 1.0 / pose.camera.fx;
        let (west_m, north_m) = ((0.5 - pose.camera.cx) * pixel_m, (pose.camera.cy - 0.5) * pixel_m);
        let world_file = format!("{pixel_m}\n0\n0\n{}\n{west_m}\n{north_m}\n", -pixel_m);
        let wkt = format!(
            "PROJCS[\"{PLAN_CRS_NAME}\",GEOGCS[\"WGS 84\",DATUM[\"WGS_1984\",SPHEROID[\"WGS 84\",6378137,298.257223563]],\
             PRIMEM[\"Greenwich\",0],UNIT[\"degree\",0.0174532925199433]],PROJECTION[\"Orthographic\"],\
             PARAMETER[\"latitude_of_origin\",{}],PARAMETER[\"central_meridian\",{}],\
             PARAMETER[\"false_easting\",0],PARAMETER[\"false_northing\",0],UNIT[\"metre\",1]]",
            pose.lat, pose.lon
        );
        let [world_path, crs_path] = Self::paths(png);
        Some(Self([(world_path, world_file), (crs_path, format!("<PAMDataset>\n  <SRS>{wkt}</SRS>\n</PAMDataset>\n"))]))
    }

    pub fn claim(&self, png: &Path, claims: &mut Claims) -> Result<()> {
        // A world file is six bare numbers, so it is known by its companion.
        self.0.iter().try_for_each(|(path, _)| claims.sidecar(path, |_| Self::is_beside(png)))
    }

    pub fn write(&self) -> Result<()> {
        self.0.iter().rev().try_for_each(|(path, text)| file::write(path, text.as_bytes()))
    }

    /// Removes what an earlier plan left beside a picture that is now no plan.
    pub fn remove_stale(png: &Path) -> Result<()> {
        let stale = Self::paths(png).into_iter().filter(|path| path.exists() && Self::is_beside(png));
        stale
            .collect::<Vec<_>>()
            .iter()
            .try_for_each(|path| crate::error::InFile::in_file(std::fs::remove_file(path), path))
    }

    fn is_beside(png: &Path) -> bool {
        std::fs::read_to_string(&Self::paths(png)[1]).is_ok_and(|text| text.contains(PLAN_CRS_NAME))
    }

    fn paths(png: &Path) -> [PathBuf; 2] {
        [png.with_extension("pgw"), png.with_added_extension("aux.xml")]
    }
}
