//! `facett drive`.

use std::io::{self, BufRead, Read};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use facett::error::Location;
use facett::output::file::{self, Claims};
use facett::output::passes::{IDS_NAME, id_table};
use facett::scene::Request;
use facett::{Error, Pose, Result, Viewer};
use serde_json::{Value, json};

use crate::common::{Common, print};
use crate::extras::{Extras, write_ids};
use crate::look::Look;

const MAX_LINE_BYTES: u64 = 16 << 20;

const EXAMPLES: &str = r#"A line is a script's step, and may add "capture": "a.png" or "pick": [x, y].
A bad line is answered with {"error": "..."} and changes nothing.

Example:
  echo '{"seconds": 1, "walk": {"speed_mps": 1.4}, "capture": "a.png"}' | facett drive scene.toml"#;

/// Keep a scene loaded, and answer each JSON step on stdin with a pose on stdout
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A scene file, or map and elevation files [default: the demo town]
    #[arg(value_name = "SCENE|DATA")]
    inputs: Vec<PathBuf>,
    #[command(flatten)]
    extras: Extras,
    #[command(flatten)]
    look: Look,
}

pub fn run(args: Args, common: &Common) -> Result<ExitCode> {
    let scene = args.extras.adapt(args.look.scene(&args.inputs)?);
    let claims = Claims::new(scene.inputs());
    let mut viewer = Viewer::with_options(&scene, args.look.options(common))?;
    common.warn(&viewer.take_warnings());
    let ids = args.extras.has_ids().then(|| id_table(viewer.world()));
    let captures = Captures { claims, extras: args.extras, ids, common };
    let (mut stdin, start) = (io::stdin().lock(), Location::line("stdin", 1));
    for number in 1.. {
        let Some(line) =
            next_line(&mut stdin).map_err(|cause| Error::new(format_args!("cannot read stdin: {cause}")))?
        else {
            break;
        };
        let location = start.on_line(number);
        let request = match std::str::from_utf8(&line) {
            _ if line.len() as u64 > MAX_LINE_BYTES => Err(location.error("this line is past the limit of 16 MiB")),
            Ok(text) if text.trim().is_empty() => continue,
            Ok(text) => Request::from_json(text.trim(), location),
            Err(_) => Err(location.error("this line is not UTF-8 text")),
        };
        let answer = request.and_then(|request| answer(&mut viewer, &request, &captures));
        common.warn(&viewer.take_warnings());
        print(answer.unwrap_or_else(|error| json!({ "error": error.to_string() })))?;
    }
    Ok(ExitCode::SUCCESS)
}

/// The next line, cut just past the limit.
fn next_line(input: &mut impl BufRead) -> io::Result<Option<Vec<u8>>> {
    let mut line = Vec::new();
    input.take(MAX_LINE_BYTES + 1).read_until(b'\n', &mut line)?;
    if line.len() as u64 > MAX_LINE_BYTES && !line.ends_with(b"\n") {
        input.skip_until(b'\n')?;
    }
    Ok((!line.is_empty()).then_some(line))
}

struct Captures<'a> {
    claims: Claims,
    extras: Extras,
    ids: Option<String>,
    common: &'a Common,
}

impl Captures<'_> {
    /// A later line may capture to the same name again, so nothing stays claimed.
    fn check(&self, png: &Path) -> Result<()> {
        let mut claims = self.claims.clone();
        file::extension(png, &["png"])?;
        claims.output(png)?;
        self.extras.claim(png, &mut claims).and_then(|()| self.extras.claim_ids(png, &mut claims))
    }

    fn save(&self, viewer: &mut Viewer, png: &Path) -> Result<Pose> {
        self.ids.iter().try_for_each(|ids| write_ids(&png.with_file_name(IDS_NAME), ids, self.common))?;
        self.extras.write(viewer, png)?;
        viewer.save_png(png)
    }
}

fn answer(viewer: &mut Viewer, request: &Request, captures: &Captures) -> Result<Value> {
    request.capture.iter().try_for_each(|png| captures.check(png))?;
    if request.pick.is_some_and(|pixel| pixel.iter().any(|&coordinate| coordinate < 0.0)) {
        return Err(Error::new("a pixel counts from 0,0 at the top left, and is never negative"));
    }
    viewer.step_then(&request.step, |viewer| {
        let pick = request.pick.map(|[x, y]| viewer.pick(x as u32, y as u32)).transpose()?;
        let mut answer = json!(match &request.capture {
            Some(png) => captures.save(viewer, png)?,
            None => viewer.pose(),
        });
        if let Some(pick) = pick {
            answer["pick"] = json!(pick);
        }
        Ok(answer)
    })
}
