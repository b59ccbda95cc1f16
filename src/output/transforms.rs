//! Nerfstudio's `transforms.json`.

use std::io::Write;
use std::path::Path;

use serde_json::{Value, json};

use super::file::Staged;
use super::png::SOFTWARE;
use super::run::frame_name;
use crate::error::{Error, Result};
use crate::viewer::{Pinhole, Pose};

pub const TRANSFORMS_NAME: &str = "transforms.json";

pub fn write(path: &Path, poses: impl Iterator<Item = Pose>) -> Result<()> {
    let (mut staged, mut poses) = (Staged::create(path)?, poses.peekable());
    let Some(first) = poses.peek().map(|pose| pose.camera) else { return Ok(()) };
    let head = format!(r#""generator": "{SOFTWARE}", "camera_model": "OPENCV", "origin": {}"#, json!(first.origin));
    staged.append(|out| write!(out, "{{\n  {head},"))?;
    let (mut separator, mut is_one_lens) = ("\n  \"frames\": [", true);
    for pose in poses {
        if pose.fov_deg.is_none() {
            return Err(Error::in_file(
                path,
                format_args!("frame {} is a parallel view, which has no pinhole", pose.frame),
            )
            .with_help("leave out --transforms, or `ortho_height_m`"));
        }
        staged.append(|out| write!(out, "{separator}\n    {}", frame(&pose)))?;
        (separator, is_one_lens) = (",", is_one_lens && pose.camera.fy == first.fy);
    }
    // Readers prefer a lens given for all to each frame's own, so there is one only if it never zooms.
    let shared =
        lens(&first).into_iter().filter(|_| is_one_lens).map(|(key, value)| format!(",\n  \"{key}\": {value}"));
    staged.append(|out| writeln!(out, "\n  ]{}\n}}", shared.collect::<String>()))?;
    staged.commit()
}

fn lens(camera: &Pinhole) -> [(&'static str, Value); 6] {
    let Pinhole { width, height, fx, fy, cx, cy, .. } = camera;
    [
        ("w", json!(width)),
        ("h", json!(height)),
        ("fl_x", json!(fx)),
        ("fl_y", json!(fy)),
        ("cx", json!(cx)),
        ("cy", json!(cy)),
    ]
}

fn frame(pose: &Pose) -> Value {
    // Nerfstudio's camera has y up and z backwards, where OpenCV's has them down and forwards.
    let matrix = pose.camera.to_world.map(|[x, y, z, place]| [x, 0.0 - y, 0.0 - z, place]);
    let own = [("file_path", json!(frame_name(pose.frame))), ("transform_matrix", json!(matrix))];
    own.into_iter().chain(lens(&pose.camera)).collect()
}
