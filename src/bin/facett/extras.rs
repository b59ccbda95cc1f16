//! The `--passes` option, and the files that it adds beside a picture.

use std::fs;
use std::path::Path;

use facett::output::file::{self, Claims};
use facett::output::passes::{IDS_NAME, Pass, is_id_table};
use facett::{Result, Scene, Size, Viewer};

use crate::common::Common;

#[derive(clap::Args)]
pub struct Extras {
    /// Also write these beside each picture: depth, id, normal
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    passes: Vec<Pass>,
}

impl Extras {
    /// Each once, in a fixed order.
    pub fn passes(&self) -> Vec<Pass> {
        Pass::ALL.into_iter().filter(|pass| self.passes.contains(pass)).collect()
    }

    pub fn has_ids(&self) -> bool {
        self.passes.contains(&Pass::Id)
    }

    /// A credit in the corner would be in the picture and not in its passes.
    pub fn adapt(&self, scene: Scene) -> Scene {
        Scene { attribution: scene.attribution.or(Some(self.passes.is_empty())), ..scene }
    }

    pub fn claim(&self, png: &Path, claims: &mut Claims) -> Result<()> {
        self.passes().into_iter().try_for_each(|pass| pass.claim(png, claims))
    }

    /// For the folder that holds `png`.
    pub fn claim_ids(&self, png: &Path, claims: &mut Claims) -> Result<()> {
        if self.has_ids() { claims.sidecar(&png.with_file_name(IDS_NAME), is_id_table) } else { Ok(()) }
    }

    pub fn write(&self, viewer: &mut Viewer, png: &Path) -> Result<()> {
        if self.passes.is_empty() {
            return Ok(());
        }
        let (images, camera) = (viewer.passes()?, viewer.pose().camera);
        let size = Size { width: camera.width, height: camera.height };
        self.passes().into_iter().try_for_each(|pass| pass.write(png, &images, size))
    }
}

/// Writes the table of ids, unless it is there already.
pub fn write_ids(path: &Path, table: &str, common: &Common) -> Result<()> {
    match fs::read(path) {
        Ok(earlier) if earlier == table.as_bytes() => return Ok(()),
        Ok(_) => common
            .notice(format_args!("{} was for other data, so earlier id passes no longer match it", path.display())),
        Err(_) => {}
    }
    file::write(path, table.as_bytes())
}
