//! One self-contained page of what differs, worst first.

use std::io::{self, Write};
use std::path::Path;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use rayon::prelude::*;

use super::{Image, Outcome, Outcomes, escaped};
use crate::error::Result;
use crate::output::{file, png};

const HEAD: &str = include_str!("report.html");

/// Whether a file that starts with these bytes is such a page.
pub fn is_report(head: &[u8]) -> bool {
    String::from_utf8_lossy(head).contains(r#"<meta name="generator" content="facett">"#)
}

pub fn write_html(path: &Path, outcomes: &Outcomes) -> Result<()> {
    let mut failures: Vec<&Outcome> = outcomes.failures().collect();
    failures.sort_by(|a, b| b.badness().total_cmp(&a.badness()));
    file::write_with(path, |out| {
        writeln!(out, "{HEAD}<h1>{}</h1>", outcomes.summary())?;
        for batch in failures.chunks(rayon::current_num_threads()) {
            let sections: Vec<String> = batch.par_iter().map(|outcome| section(outcome)).collect::<io::Result<_>>()?;
            sections.iter().try_for_each(|section| out.write_all(section.as_bytes()))?;
        }
        Ok(())
    })
}

fn section(outcome: &Outcome) -> io::Result<String> {
    let mut html = format!("<section>\n<h2>{}</h2>\n<p>{}</p>\n", escaped(&outcome.name), escaped(&outcome.message));
    if let Some(pictures) = &outcome.pictures {
        let [expected, actual] =
            [&pictures.expected, &pictures.actual].map(|image| image.as_ref().map(encoded).transpose());
        html += "<div class=\"pictures\">\n";
        for (caption, png) in [("expected", expected?), ("actual", actual?), ("difference", pictures.heat_map()?)] {
            let Some(data) = png.map(|png| BASE64_STANDARD.encode(png)) else { continue };
            html += &format!(
                "<figure><figcaption>{caption}</figcaption>\
                 <img class=\"{caption}\" alt=\"{caption}\" src=\"data:image/png;base64,{data}\"></figure>\n"
            );
        }
        html += "</div>\n";
    }
    Ok(html + "</section>\n")
}

pub(super) fn encoded(image: &Image) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    png::encode(&mut bytes, image.width, image.height, &image.to_rgb(), "").map(|()| bytes)
}
