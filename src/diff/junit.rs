//! Results as JUnit XML, for CI dashboards.

use std::io::Write;
use std::path::Path;

use super::{Outcomes, escaped};
use crate::error::Result;
use crate::output::file;

pub fn write_junit(path: &Path, suite: &str, outcomes: &Outcomes) -> Result<()> {
    let counts = format!(r#"tests="{}" failures="{}" errors="0""#, outcomes.all().len(), outcomes.failures().count());
    file::write_with(path, |out| {
        writeln!(out, r#"<?xml version="1.0" encoding="UTF-8"?>"#)?;
        writeln!(out, "<testsuites {counts}>\n  <testsuite name=\"{suite}\" {counts}>")?;
        for outcome in outcomes.all() {
            let (name, message) = (escaped(&outcome.name), escaped(&outcome.message));
            let failure = format!(r#"<failure message="{message}">{message}</failure>"#);
            let body = if outcome.same { "" } else { &failure };
            writeln!(out, r#"    <testcase classname="{suite}" name="{name}">{body}</testcase>"#)?;
        }
        writeln!(out, "  </testsuite>\n</testsuites>")
    })
}
