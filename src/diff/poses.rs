//! Compares poses and pose logs field by field.

use std::fs;
use std::path::Path;

use serde_json::Value;

use super::Outcome;
use crate::error::{Error, InFile, Result};

/// How much geometry was drawn is no part of where the camera was, and changes with every optimisation.
const IGNORED_FIELD: &str = "map";

/// A file's text, with the name to blame if it is not JSON.
pub struct Log<'a> {
    pub path: &'a Path,
    pub text: String,
}

impl<'a> Log<'a> {
    pub fn read(path: &'a Path) -> Result<Self> {
        Ok(Self { path, text: fs::read_to_string(path).in_file(path)? })
    }

    /// One value, pretty or not, or one a line.
    fn poses(&self) -> impl Iterator<Item = Result<Value>> {
        let values = serde_json::Deserializer::from_str(self.text.trim_start_matches('\u{feff}')).into_iter();
        values.map(|pose| pose.map_err(|cause| Error::in_file(self.path, format_args!("not a pose log: {cause}"))))
    }
}

/// Names the first frame and field that differ.
pub fn compare(name: &str, expected: &Log, actual: &Log) -> Result<Outcome> {
    let (mut expected_poses, mut actual_poses) = (expected.poses(), actual.poses());
    let (mut counts, mut first) = ([0_u64; 2], None);
    loop {
        let pair = [expected_poses.next().transpose()?, actual_poses.next().transpose()?];
        match &pair {
            [None, None] => break,
            [Some(a), Some(b)] if first.is_none() => {
                let frame = a.get("frame").map_or(counts[0].to_string(), Value::to_string);
                first = difference(Some(a), Some(b), "").map(|difference| format!("frame {frame}: {difference}"));
            }
            _ => {}
        }
        counts.iter_mut().zip(pair).for_each(|(count, pose)| *count += u64::from(pose.is_some()));
    }
    if counts == [0, 0] {
        return Err(Error::in_file(expected.path, "there is no pose in it to compare"));
    }
    let lengths = (counts[0] != counts[1]).then(|| format!("expected {} poses, actual {}", counts[0], counts[1]));
    let differences: Vec<String> = first.into_iter().chain(lengths).collect();
    Ok(if differences.is_empty() { Outcome::same(name) } else { Outcome::differs(name, differences.join("; ")) })
}

fn difference(expected: Option<&Value>, actual: Option<&Value>, field: &str) -> Option<String> {
    match (expected, actual) {
        _ if expected == actual || field == IGNORED_FIELD => None,
        (Some(Value::Object(a)), Some(Value::Object(b))) => {
            let dot = if field.is_empty() { "" } else { "." };
            a.keys().chain(b.keys()).find_map(|key| difference(a.get(key), b.get(key), &format!("{field}{dot}{key}")))
        }
        (Some(Value::Array(a)), Some(Value::Array(b))) => {
            (0..a.len().max(b.len())).find_map(|at| difference(a.get(at), b.get(at), &format!("{field}[{at}]")))
        }
        // Other tools rewrite 15.0 as 15.
        (Some(Value::Number(a)), Some(Value::Number(b))) if a.as_f64() == b.as_f64() => None,
        _ => {
            let [a, b] = [expected, actual].map(|value| value.map_or("nothing".into(), Value::to_string));
            Some(format!("{field}: expected {a}, actual {b}"))
        }
    }
}
