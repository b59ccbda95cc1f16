//! Golden cases: each scene in a folder, against the picture and the poses stored beside it.
//!
//! `NAME.toml` has `NAME.png` and `NAME.json`. With a script it has the last frame and the log, `NAME.poses.jsonl`.

use std::collections::BTreeSet;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use super::files::portable;
use super::html::{self, encoded};
use super::poses::{self, Log};
use super::{Image, Outcome, Outcomes, Pictures, Tolerance};
use crate::error::{Error, InFile, Result};
use crate::folder;
use crate::output::file::{self, Claims};
use crate::output::png;
use crate::output::still::{Finisher, pose_path, pose_text};
use crate::render::Picture;
use crate::scene::{Scene, Script, is_script, is_toml};
use crate::viewer::{Pose, Viewer};

const REPORT_PAGE: &str = "index.html";
const REPORT_PICTURES: [&str; 3] = [".expected.png", ".actual.png", ".diff.png"];

pub struct Suite {
    root: PathBuf,
    files: Vec<PathBuf>,
    pub cases: Vec<Case>,
}

pub struct Case {
    pub scene: Scene,
    script: Option<Script>,
    picture_file: PathBuf,
    poses_file: PathBuf,
}

/// What a case gives now.
pub struct Take {
    picture: Picture,
    credit: String,
    poses: String,
}

impl Suite {
    /// Reads every scene under the folder with `load`. A report that lies within the folder is passed over.
    pub fn open(root: &Path, report: &Path, load: impl Fn(&Path) -> Result<Scene>) -> Result<Self> {
        let (mut files, report) = (folder::files(root)?, fs::canonicalize(report).ok());
        let in_report =
            |file: &Path| report.as_ref().zip(fs::canonicalize(file).ok()).is_some_and(|(a, b)| b.starts_with(a));
        files.retain(|file| !(is_report_picture(file) && in_report(file)));
        let mut cases = Vec::new();
        for file in files.iter().filter(|file| is_toml(file) && !is_script(file)) {
            let scene = load(file)?;
            let script = scene.script.as_ref().map(Script::load).transpose()?;
            let picture_file = file.with_extension("png");
            let poses_file =
                if script.is_some() { file.with_extension("poses.jsonl") } else { pose_path(&picture_file) };
            cases.push(Case { scene, script, picture_file, poses_file });
        }
        if cases.is_empty() {
            return Err(Error::in_file(root, "there is no golden case here")
                .with_help("a case is a scene file, NAME.toml; `facett golden update` then stores its picture"));
        }
        Ok(Self { root: root.into(), files, cases })
    }

    /// Everything that the cases read.
    pub fn inputs(&self) -> Vec<PathBuf> {
        let of_case = |case: &Case| [case.scene.inputs(), case.script.iter().flat_map(Script::inputs).collect()];
        self.cases.iter().flat_map(of_case).flatten().collect()
    }

    /// The files that hold what is expected.
    pub fn goldens(&self) -> impl Iterator<Item = &PathBuf> {
        self.cases.iter().flat_map(|case| [&case.picture_file, &case.poses_file])
    }

    /// Pictures and poses that no case accounts for. They would otherwise seem to be checked.
    pub fn strays(&self) -> Vec<Outcome> {
        let known: BTreeSet<PathBuf> = self.goldens().cloned().chain(self.inputs()).collect();
        let is_golden = |file: &Path| match file::extension(file, &["png", "json", "jsonl"]) {
            Ok("png") => true,
            Ok(_) => file::head(file).is_ok_and(|head| Pose::is_start_of_file(&head)),
            Err(_) => false,
        };
        let strays = self.files.iter().filter(|file| !known.contains(*file) && is_golden(file));
        strays
            .map(|file| Outcome::differs(&self.name(file), "no scene makes this golden: add one, or delete the file"))
            .collect()
    }

    /// The outcomes for the picture and for the poses.
    pub fn check(&self, case: &Case, take: &Take, tolerance: Tolerance) -> Result<[Outcome; 2]> {
        let missing = |file: &Path| {
            let remedy =
                format_args!("there is no golden: make it with `facett golden update {}`", self.root.display());
            Outcome::differs(&self.name(file), remedy)
        };
        let (picture_file, poses_file, actual) = (&case.picture_file, &case.poses_file, take.picture.clone().into());
        let picture = match picture_file.exists() {
            true => Outcome::of_images(&self.name(picture_file), Image::read(picture_file)?, actual, tolerance),
            false => missing(picture_file).showing(None, Some(actual)),
        };
        let poses = if poses_file.exists() { self.check_poses(case, take)? } else { missing(poses_file) };
        Ok([picture.lightened(), poses])
    }

    /// Fails if a golden would replace a file that is something else.
    pub fn claim_goldens(&self) -> Result<()> {
        let mut claims = Claims::new(self.inputs());
        self.cases.iter().try_for_each(|case| {
            claims.output(&case.picture_file)?;
            claims.sidecar(&case.poses_file, Pose::is_start_of_file)
        })
    }

    /// Writes the goldens that differ or cannot be read, and returns their names.
    pub fn update(&self, case: &Case, take: &Take) -> Result<Vec<String>> {
        let mut written = Vec::new();
        let is_current = |image| Outcome::of_images("", image, take.picture.clone().into(), Tolerance::Exact).same;
        if !Image::read(&case.picture_file).is_ok_and(is_current) {
            png::write_small(&case.picture_file, &take.picture, &take.credit)?;
            written.push(self.name(&case.picture_file));
        }
        if !self.check_poses(case, take).is_ok_and(|outcome| outcome.same) {
            file::write(&case.poses_file, take.poses.as_bytes())?;
            written.push(self.name(&case.poses_file));
        }
        Ok(written)
    }

    fn check_poses(&self, case: &Case, take: &Take) -> Result<Outcome> {
        let path = &case.poses_file;
        poses::compare(&self.name(path), &Log::read(path)?, &Log { path, text: take.poses.clone() })
    }

    fn name(&self, file: &Path) -> String {
        portable(file.strip_prefix(&self.root).unwrap_or(file))
    }
}

impl Case {
    /// Runs the script, if there is one, and draws the view that it ends on.
    pub fn take(&self, viewer: &mut Viewer) -> Result<Take> {
        let mut poses = String::new();
        match &self.script {
            Some(script) => viewer.play(script, |viewer| {
                poses += &(viewer.pose().to_json() + "\n");
                Ok(())
            })?,
            None => poses = pose_text(&viewer.pose()),
        }
        let (mut picture, credit) = (viewer.render()?, viewer.credit());
        Finisher::new(credit.clone(), self.scene.size, viewer.shows_credit()).stamp(&mut picture);
        Ok(Take { picture, credit, poses })
    }
}

/// Fails unless a report may be written in the folder.
pub fn claim_report(folder: &Path, claims: &mut Claims) -> Result<()> {
    claims.sidecar(&folder.join(REPORT_PAGE), html::is_report)
}

/// Replaces an earlier report with the page and the pictures of these failures. Returns the page, if there is one.
pub fn write_report(folder: &Path, outcomes: &Outcomes) -> Result<Option<PathBuf>> {
    let page = folder.join(REPORT_PAGE);
    if page.exists() {
        let stale = folder::files(folder)?.into_iter().filter(|file| is_report_picture(file));
        stale.chain([page.clone()]).try_for_each(|file| fs::remove_file(&file).in_file(&file))?;
    }
    if outcomes.failures().next().is_none() {
        return Ok(None);
    }
    html::write_html(&page, outcomes)?;
    for (name, pictures) in outcomes.failures().filter_map(|outcome| Some((&outcome.name, outcome.pictures.as_ref()?)))
    {
        for (suffix, bytes) in REPORT_PICTURES.iter().zip(report_pictures(pictures).in_file(folder)?) {
            let path = folder.join(name).with_extension(&suffix[1..]);
            bytes.map_or(Ok(()), |bytes| file::write(&path, &bytes))?;
        }
    }
    Ok(Some(page))
}

fn report_pictures(pictures: &Pictures) -> io::Result<[Option<Vec<u8>>; 3]> {
    let [expected, actual] =
        [&pictures.expected, &pictures.actual].map(|image| image.as_ref().map(encoded).transpose());
    Ok([expected?, actual?, pictures.heat_map()?])
}

fn is_report_picture(file: &Path) -> bool {
    REPORT_PICTURES.iter().any(|suffix| file.to_string_lossy().ends_with(suffix))
        && file::head(file).is_ok_and(|head| png::is_ours(&head))
}
