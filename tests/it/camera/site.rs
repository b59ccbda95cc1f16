//! Made-up sites in metres about one place, and measures of poses that owe nothing to the code under test.

use std::path::PathBuf;

use facett::{Pose, Scene, Script, Step, Viewer};
use glam::{DVec2, DVec3, dvec2, dvec3};
use serde_json::{Value, json};
use tempfile::TempDir;

pub use crate::terrain::files::assert_near;
use crate::terrain::files::write_hgt;

pub const SKIN_M: f64 = 0.25;

const ORIGIN: DVec2 = dvec2(7.5, 43.5);
/// WGS84's radii of curvature at 43.5° north, as metres to a degree east and north.
const M_PER_DEG: DVec2 = dvec2(80_876.6, 111_102.5);

/// A flat-topped building: its corners, and the heights of its underside and its roof.
#[derive(Clone, Copy)]
pub struct Block(pub [f64; 2], pub [f64; 2], pub [f64; 2]);

impl Block {
    /// From a point to the block, on flat ground at 0 m. It is 0 inside.
    pub fn distance_m(&self, point: DVec3) -> f64 {
        let Self([west, south], [east, north], [low, high]) = *self;
        point.distance(point.clamp(dvec3(west, south, low), dvec3(east, north, high)))
    }

    pub fn ring(&self) -> Vec<[f64; 2]> {
        let Self([west, south], [east, north], _) = *self;
        [[west, south], [east, south], [east, north], [west, north], [west, south]].map(|[x, y]| lonlat(x, y)).to_vec()
    }
}

pub struct Site {
    pub folder: TempDir,
    data: String,
}

impl Site {
    pub fn flat(blocks: &[Block]) -> Self {
        let feature = |(index, block): (usize, &Block)| {
            let tags = json!({ "name": format!("Block {index}"), "min_height": block.2[0], "height": block.2[1] });
            (tags, vec![block.ring()])
        };
        Self::of_buildings(blocks.iter().enumerate().map(feature).collect())
    }

    /// Buildings from their tags and rings. Their sources are `way/0` and on.
    pub fn of_buildings(buildings: Vec<(Value, Vec<Vec<[f64; 2]>>)>) -> Self {
        let feature = |(mut tags, rings): (Value, _)| {
            (tags["building"], tags["roof:shape"]) = ("yes".into(), "flat".into());
            (tags, json!({ "type": "Polygon", "coordinates": rings }))
        };
        Self::of_features(buildings.into_iter().map(feature).collect())
    }

    /// Anything from its tags and GeoJSON geometry.
    pub fn of_features(features: Vec<(Value, Value)>) -> Self {
        let site = Self { folder: tempfile::tempdir().unwrap(), data: String::new() };
        if features.is_empty() {
            return site;
        }
        let feature = |(index, (tags, geometry))| {
            let id = format!("way/{index}");
            json!({ "type": "Feature", "id": id, "properties": tags, "geometry": geometry })
        };
        let features: Vec<_> = features.into_iter().enumerate().map(feature).collect();
        site.write("town.geojson", &json!({ "type": "FeatureCollection", "features": features }).to_string());
        Self { data: "[city]\nfootprints = 'town.geojson'\n".into(), ..site }
    }

    /// Puts ground under it, from its altitude at each point. Samples are 67 m apart to the east and 93 m to the north.
    pub fn with_ground(mut self, altitude_m: impl Fn(DVec2) -> f64) -> Self {
        let at = |column: i32, row: i32| dvec2((column - 600).into(), (600 - row).into()) / 1200.0 * M_PER_DEG;
        write_hgt(self.folder.path(), "N43E007.hgt", |column, row| {
            altitude_m(at(column, row)).clamp(1.0, 8000.0).round() as i16
        });
        self.data += "[terrain]\ndem = 'N43E007.hgt'\nbare_earth = false\n";
        self
    }

    pub fn write(&self, name: &str, text: &str) -> PathBuf {
        let path = self.folder.path().join(name);
        std::fs::write(&path, text).unwrap();
        path
    }

    /// Writes `scene.toml`. `camera` is the text of its `[camera]`, and may go on to other tables.
    pub fn scene(&self, camera: &str) -> PathBuf {
        self.write("scene.toml", &format!("{}[camera]\n{camera}", self.data))
    }

    pub fn viewer(&self, camera: &str) -> Viewer {
        Viewer::new(&Scene::load(self.scene(camera)).unwrap()).unwrap()
    }

    /// A viewer at a point, facing a bearing.
    pub fn standing(&self, [x, y, altitude_m]: [f64; 3], bearing_deg: f64) -> Viewer {
        self.viewer(&format!("position = {}\nbearing_deg = {bearing_deg}", place_at(x, y, altitude_m)))
    }
}

pub fn lonlat(x: f64, y: f64) -> [f64; 2] {
    (ORIGIN + dvec2(x, y) / M_PER_DEG).to_array()
}

/// A place in TOML, with no height.
pub fn place(x: f64, y: f64) -> String {
    let [lon, lat] = lonlat(x, y);
    format!("{{ lon = {lon}, lat = {lat} }}")
}

pub fn place_at(x: f64, y: f64, altitude_m: f64) -> String {
    place(x, y).replace(" }", &format!(", altitude_m = {altitude_m} }}"))
}

pub fn point(lon: f64, lat: f64, altitude_m: f64) -> DVec3 {
    ((dvec2(lon, lat) - ORIGIN) * M_PER_DEG).extend(altitude_m)
}

pub fn eye(pose: &Pose) -> DVec3 {
    point(pose.lon, pose.lat, pose.altitude_m)
}

/// Runs one step, whose keys are given as TOML.
pub fn step(viewer: &mut Viewer, keys: &str) -> Pose {
    let json = serde_json::to_string(&toml::from_str::<toml::Table>(keys).unwrap()).unwrap();
    viewer.step(&Step::from_json(&json).unwrap()).unwrap()
}

/// Every pose of a script of these steps.
pub fn play(viewer: &mut Viewer, fps: u32, steps: &[impl AsRef<str>]) -> Vec<Pose> {
    let steps: String = steps.iter().map(|keys| format!("[[step]]\n{}\n", keys.as_ref())).collect();
    let mut poses = Vec::new();
    let note = |viewer: &mut Viewer| {
        poses.push(viewer.pose());
        Ok(())
    };
    viewer.play(&Script::from_toml(&format!("fps = {fps}\n{steps}")).unwrap(), note).unwrap();
    poses
}

pub fn velocities_mps(poses: &[Pose]) -> Vec<DVec3> {
    poses.windows(2).map(|pair| (eye(&pair[1]) - eye(&pair[0])) / (pair[1].time_s - pair[0].time_s)).collect()
}

/// The greatest change of velocity from one frame to the next, as a share of the top speed.
pub fn worst_jolt(poses: &[Pose]) -> f64 {
    let velocities = velocities_mps(poses);
    let top_mps = velocities.iter().map(|velocity| velocity.length()).fold(0.0, f64::max);
    velocities.windows(2).map(|pair| pair[0].distance(pair[1]) / top_mps).fold(0.0, f64::max)
}

#[track_caller]
pub fn assert_clear(poses: &[Pose], blocks: &[Block], room_m: f64) {
    for pose in poses {
        let nearest_m = blocks.iter().map(|block| block.distance_m(eye(pose))).fold(pose.eye_height_m, f64::min);
        assert!(nearest_m > room_m - 2e-3, "frame {} at {} has {nearest_m} m of room", pose.frame, eye(pose));
    }
}
