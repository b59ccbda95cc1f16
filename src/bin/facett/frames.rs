//! `fly`'s frames on their way from the script, through the renderer, to their files.

use std::ops::Range;

use facett::output::pipeline;
use facett::output::run::Run;
use facett::output::still::Finisher;
use facett::render::{Pending, Renderer, Shot};
use facett::{Passes, Pose, Result, Script, Size, Viewer};

use crate::common::Common;
use crate::sink::Sink;

pub struct Job<'a> {
    pub script: &'a Script,
    pub frames: Range<u64>,
    pub size: Size,
    /// The folder that takes each picture. Without one, pictures go to the sink.
    pub run: Option<&'a Run<'a>>,
}

/// What is being drawn for a frame.
type Drawing = (Pending, Option<Passes>);

impl Job<'_> {
    /// With no renderer it makes poses alone. Returns how many frames an earlier attempt had finished.
    pub fn make(
        &self,
        viewer: &mut Viewer,
        renderer: Option<Renderer>,
        mut sink: Sink,
        common: &Common,
    ) -> Result<u64> {
        let finisher = Finisher::new(viewer.credit(), self.size, viewer.shows_credit());
        let (stage, world) = (viewer.stage().clone(), viewer.world().clone());
        let moments = viewer.playback(self.script)?.take(self.frames.end as usize).skip(self.frames.start as usize);
        let (progress, mut kept) = (common.progress(self.frames.end - self.frames.start, "frames"), 0);
        let mut deliver = |(pose, rgb): (Pose, Option<Vec<u8>>)| {
            world.terrain().check()?;
            progress.inc(1);
            sink.take(&pose, rgb.as_deref())
        };
        let done = match renderer {
            Some(mut renderer) => {
                let jobs = moments.map(|moment| {
                    let mut pose = stage.pose(&moment);
                    pose.map = self.run.and_then(|run| run.finished(moment.frame));
                    (pose, stage.shot(&moment))
                });
                let start = |(pose, shot): (Pose, Shot)| {
                    kept += u64::from(pose.map.is_some());
                    let drawing = pose.map.is_none().then(|| self.start(&mut renderer, &shot)).transpose()?;
                    Ok((pose, drawing))
                };
                let finish = |(pose, drawing): (Pose, Option<Drawing>)| match drawing {
                    Some(drawing) => self.finish(pose, drawing, &finisher),
                    None => Ok((pose, None)),
                };
                pipeline::run(jobs, start, pipeline::workers_for(self.frame_bytes()), finish, deliver)
            }
            None => moments.map(|moment| stage.pose(&moment)).try_for_each(|pose| deliver((pose, None))),
        };
        progress.finish_and_clear();
        done.and_then(|()| sink.finish()).map(|()| kept)
    }

    fn has_passes(&self) -> bool {
        self.run.is_some_and(|run| !run.passes.is_empty())
    }

    fn frame_bytes(&self) -> usize {
        const PASS_BYTES: usize = 4 + 4 + 3;
        (3 + PASS_BYTES * usize::from(self.has_passes())) * self.size.width as usize * self.size.height as usize
    }

    fn start(&self, renderer: &mut Renderer, shot: &Shot) -> Result<Drawing> {
        let passes = self.has_passes().then(|| renderer.passes(shot)).transpose()?;
        Ok((renderer.submit(shot)?, passes))
    }

    fn finish(
        &self,
        mut pose: Pose,
        (pending, passes): Drawing,
        finisher: &Finisher,
    ) -> Result<(Pose, Option<Vec<u8>>)> {
        let mut picture = pending.wait()?;
        pose.map = Some(picture.map);
        let Some(run) = self.run else {
            finisher.stamp(&mut picture);
            return Ok((pose, Some(picture.rgb)));
        };
        let png = run.picture_path(pose.frame);
        passes
            .iter()
            .try_for_each(|passes| run.passes.iter().try_for_each(|pass| pass.write(&png, passes, self.size)))?;
        finisher.write(&png, &mut picture).map(|()| (pose, None))
    }
}
