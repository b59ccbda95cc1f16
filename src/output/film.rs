//! Films, through a pipe to ffmpeg.

use std::ffi::OsString;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdin, Command, Stdio};
use std::sync::{Arc, Mutex};
use std::thread::{self, JoinHandle};

use super::file::{self, Staged};
use super::png::SOFTWARE;
use super::unfinished::{self, locked};
use crate::error::{Error, Result};
use crate::scene::Size;

pub const EXTENSIONS: [&str; 2] = ["mp4", "webm"];

const H264: &str = "-c:v libx264 -preset fast -crf 18 -movflags +faststart -f mp4";
const VP9: &str = "-c:v libvpx-vp9 -b:v 0 -crf 26 -cpu-used 4 -row-mt 1 -f webm";
/// Browsers play 4:2:0 alone, and they guess its colours unless told.
const TO_BT709: &str = "scale=out_color_matrix=bt709:out_range=tv:flags=bicubic+accurate_rnd+full_chroma_int,\
    format=yuv420p,setparams=colorspace=bt709:color_primaries=bt709:color_trc=bt709:range=tv";
const BT709_TAGS: &str = "-colorspace bt709 -color_primaries bt709 -color_trc bt709 -color_range tv";
const MOST_COMPLAINT_BYTES: u64 = 2000;

/// A film being encoded. Dropping it stops ffmpeg and removes the file.
pub struct Film {
    ffmpeg: Running,
    pixels: ChildStdin,
    staged: Staged,
}

struct Running {
    film: PathBuf,
    child: Arc<Mutex<Child>>,
    complaints: Option<JoinHandle<String>>,
}

impl Film {
    pub fn start(path: &Path, size: Size, fps: f64, credit: &str) -> Result<Self> {
        let codec = if file::extension(path, &EXTENSIONS)? == "mp4" { H264 } else { VP9 };
        file::remove_partials_of(path)?;
        let staged = Staged::create(path)?;
        // 4:2:0 needs even sides, so an odd one repeats its last row or column.
        let (right, bottom) = (size.width % 2, size.height % 2);
        let padding = format!("pad=iw+{right}:ih+{bottom},fillborders=right={right}:bottom={bottom}:mode=smear,");
        let filters = format!("{}{TO_BT709}", if right + bottom > 0 { &padding } else { "" });
        // Without the prefix, ffmpeg would take a name with a colon in it for a URL.
        let mut target = OsString::from("file:");
        target.push(staged.temporary_path());

        let mut command = Command::new("ffmpeg");
        command.args("-hide_banner -loglevel error -xerror -y -f rawvideo -pixel_format rgb24".split(' '));
        command.args(["-video_size", &size.to_string(), "-framerate", &fps.to_string(), "-i", "-", "-vf", &filters]);
        command.args(["-metadata", &format!("comment={SOFTWARE}"), "-metadata", &format!("copyright={credit}")]);
        command.args(BT709_TAGS.split(' ')).args(codec.split(' ')).arg(target);
        let mut list = unfinished::list();
        let mut child =
            command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::piped()).spawn().map_err(|cause| {
                Error::in_file(path, format_args!("a film needs ffmpeg, which cannot be started: {cause}"))
                    .with_help("install ffmpeg and put it on the PATH, or write frames to a folder with `-o frames`")
            })?;
        let (pixels, mut stderr) = child.stdin.take().zip(child.stderr.take()).expect("both were asked for as pipes");
        // All of it is read, or ffmpeg would block on a full pipe.
        let complaints = thread::spawn(move || {
            let mut text = Vec::new();
            let kept = (&mut stderr).take(MOST_COMPLAINT_BYTES).read_to_end(&mut text);
            let _ = kept.and_then(|_| io::copy(&mut stderr, &mut io::sink()));
            String::from_utf8_lossy(&text).trim().to_owned()
        });
        let child = Arc::new(Mutex::new(child));
        list.writers.push(Arc::downgrade(&child));
        Ok(Self { ffmpeg: Running { film: path.into(), child, complaints: Some(complaints) }, pixels, staged })
    }

    pub fn add_frame(&mut self, rgb: &[u8]) -> Result<()> {
        self.pixels.write_all(rgb).or_else(|cause| {
            self.ffmpeg.wait()?;
            Err(Error::in_file(&self.ffmpeg.film, format_args!("ffmpeg stopped before the last frame: {cause}")))
        })
    }

    pub fn finish(mut self) -> Result<()> {
        drop(self.pixels);
        self.ffmpeg.wait()?;
        self.staged.commit()
    }
}

impl Running {
    /// Some versions exit with 0 after a failed write, so any complaint is a failure.
    fn wait(&mut self) -> Result<()> {
        let complaints = self.complaints.take().and_then(|reader| reader.join().ok()).unwrap_or_default();
        let status = locked(&self.child).wait().map_err(|cause| Error::in_file(&self.film, cause))?;
        if status.success() && complaints.is_empty() {
            return Ok(());
        }
        Err(Error::in_file(&self.film, format!("ffmpeg failed ({status})\n{complaints}").trim_end()))
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        unfinished::stop(&self.child);
    }
}
