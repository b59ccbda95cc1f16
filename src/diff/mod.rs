//! Comparing pictures, pose logs and folders of them, golden cases, and the reports of both.

mod files;
pub mod golden;
mod html;
mod image;
mod junit;
mod pixels;
mod poses;
mod tolerance;

use std::borrow::Cow;

pub use files::{Pair, pairs};
pub use html::{is_report, write_html};
pub use image::Image;
pub use junit::write_junit;
pub use pixels::{Measures, Pictures};
use serde::Serialize;
pub use tolerance::Tolerance;

/// The result of one comparison.
#[derive(Debug, Serialize)]
pub struct Outcome {
    pub name: String,
    pub same: bool,
    /// What differs, or else what the tolerance let through.
    pub message: String,
    /// For two pictures of one size.
    #[serde(flatten)]
    pub measures: Option<Measures>,
    /// Kept only where there is something to show.
    #[serde(skip)]
    pub pictures: Option<Pictures>,
}

impl Outcome {
    fn same(name: &str) -> Self {
        Self { name: name.into(), same: true, message: "same".into(), measures: None, pictures: None }
    }

    fn differs(name: &str, message: impl ToString) -> Self {
        Self { same: false, message: message.to_string(), ..Self::same(name) }
    }

    /// Larger is worse. What cannot be measured is the worst of all.
    fn badness(&self) -> f64 {
        self.measures.map_or(f64::INFINITY, |measures| -measures.psnr_db.unwrap_or(f64::INFINITY))
    }
}

/// The most pictures that a report shows.
const MOST_SHOWN: usize = 50;

/// Outcomes in order, with the pictures of only the worst, so that memory does not grow with a long run.
#[derive(Debug, Default)]
pub struct Outcomes(Vec<Outcome>);

impl Outcomes {
    pub fn push(&mut self, outcome: Outcome) {
        const MOST_BYTES: usize = 256 << 20;
        let bytes = outcome.pictures.as_ref().map(Pictures::bytes);
        self.0.push(outcome);
        let Some(bytes) = bytes else { return };
        let shown: Vec<_> = self.0.iter_mut().filter(|outcome| outcome.pictures.is_some()).collect();
        let is_full = shown.len() > (MOST_BYTES / bytes).clamp(1, MOST_SHOWN);
        let mildest = shown.into_iter().rev().min_by(|a, b| a.badness().total_cmp(&b.badness()));
        mildest.filter(|_| is_full).into_iter().for_each(|outcome| outcome.pictures = None);
    }

    pub fn all(&self) -> &[Outcome] {
        &self.0
    }

    pub fn failures(&self) -> impl Iterator<Item = &Outcome> {
        self.0.iter().filter(|outcome| !outcome.same)
    }

    /// Such as `2 of 31 differ`.
    pub fn summary(&self) -> String {
        match self.failures().count() {
            0 => format!("all {} match", self.0.len()),
            count => format!("{count} of {} differ", self.0.len()),
        }
    }
}

/// Text for HTML or XML, in an element or an attribute. XML cannot hold control characters even as entities.
fn escaped(text: &str) -> Cow<'_, str> {
    quick_xml::escape::escape(
        text.replace(|c: char| c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}'), "\u{fffd}"),
    )
}
