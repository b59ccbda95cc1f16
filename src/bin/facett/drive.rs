//! `facett drive`.

use std::io::{self, BufRead, Read};
use std::path::PathBuf;
use std::process::ExitCode;

use facett::error::Location;
use facett::output::file::{self, Claims};
use facett::scene::Request;
use facett::{Error, Result, Viewer};
use serde_json::{Value, json};

use crate::common::{Common, print};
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
    look: Look,
}

pub fn run(args: Args, common: &Common) -> Result<ExitCode> {
    let scene = args.look.scene(&args.inputs)?;
    let claims = Claims::new(scene.inputs());
    let mut viewer = Viewer::with_options(&scene, args.look.options(common))?;
    common.warn(&viewer.take_warnings());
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
        let answer = request.and_then(|request| answer(&mut viewer, &request, &claims));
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

fn answer(viewer: &mut Viewer, request: &Request, claims: &Claims) -> Result<Value> {
    if let Some(png) = &request.capture {
        file::extension(png, &["png"])?;
        claims.check(png)?;
    }
    if request.pick.is_some_and(|pixel| pixel.iter().any(|&coordinate| coordinate < 0.0)) {
        return Err(Error::new("a pixel counts from 0,0 at the top left, and is never negative"));
    }
    viewer.step_then(&request.step, |viewer| {
        let pick = request.pick.map(|[x, y]| viewer.pick(x as u32, y as u32)).transpose()?;
        let mut answer = json!(match &request.capture {
            Some(png) => viewer.save_png(png)?,
            None => viewer.pose(),
        });
        if let Some(pick) = pick {
            answer["pick"] = json!(pick);
        }
        Ok(answer)
    })
}
