//! Texts as users typed them, and a cursor that finds where a key was typed, for errors and for relative paths.

use std::fmt::Display;
use std::fs::File;
use std::io::Read;
use std::ops::Range;
use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;
use toml::Spanned;
use toml::de::{DeTable, DeValue, ValueDeserializer};

use crate::error::{Error, InFile, Location, Result};

pub const MAX_TOML_BYTES: u64 = 16 << 20;

const BACKSLASH_HELP: &str =
    r#"in double quotes a backslash starts an escape: write Windows paths as 'C:\maps\a.osm' or "C:/maps/a.osm""#;

/// A file's text, without a byte-order mark.
pub fn read_text(path: &Path, max_bytes: u64) -> Result<String> {
    let mut bytes = Vec::new();
    File::open(path).and_then(|file| file.take(max_bytes + 1).read_to_end(&mut bytes)).in_file(path)?;
    if bytes.len() as u64 > max_bytes {
        return Err(Error::in_file(path, format_args!("larger than the limit of {} MiB", max_bytes >> 20)));
    }
    let text =
        String::from_utf8(bytes).map_err(|_| Error::in_file(path, "not UTF-8 text").with_help("save it as UTF-8"))?;
    Ok(text.strip_prefix('\u{feff}').map(String::from).unwrap_or(text))
}

/// Texts laid end to end, so that one tree of spans can hold a file and the overrides from the command line.
pub struct Sources(Vec<Text>);

struct Text {
    start: usize,
    whole: Location,
    /// What its paths are relative to.
    folder: PathBuf,
}

impl Sources {
    pub fn new(whole: Location, folder: &Path) -> Self {
        Self(vec![Text { start: 0, whole, folder: folder.into() }])
    }

    pub fn of_file(path: &Path) -> Result<Self> {
        let whole = Location::whole(path.display(), read_text(path, MAX_TOML_BYTES)?);
        Ok(Self::new(whole, path.parent().unwrap_or(Path::new(""))))
    }

    /// Adds a text from the command line, and gives its span.
    pub fn push(&mut self, name: &str, text: &str) -> Range<usize> {
        let start = self.0.last().map_or(0, |last| last.start + last.whole.text().len() + 1);
        self.0.push(Text { start, whole: Location::whole(name, text.into()), folder: PathBuf::new() });
        start..start + text.len()
    }

    pub fn is_in_first(&self, span: &Range<usize>) -> bool {
        self.text_at(span.start).start == 0
    }

    /// The first text, as TOML.
    pub fn parse(&self) -> Result<Spanned<DeValue<'_>>> {
        let whole = &self.0[0].whole;
        let table = DeTable::parse(whole.text()).map_err(|cause| {
            let span = cause.span().unwrap_or_default();
            let line = whole.text().get(..span.start).and_then(|before| before.rsplit('\n').next()).unwrap_or_default();
            let error = whole.at(span).error(format_args!("not valid TOML: {}", cause.message()));
            if line.contains('\\') { error.with_help(BACKSLASH_HELP) } else { error }
        })?;
        Ok(Spanned::new(0..0, DeValue::Table(table.into_inner())))
    }

    pub fn decode<T: DeserializeOwned>(&self, tree: &Spanned<DeValue>) -> Result<T> {
        let decoded = T::deserialize(ValueDeserializer::from(tree.clone()));
        decoded.map_err(|cause| explain(&self.locate(cause.span().unwrap_or_default()), cause.message()))
    }

    pub fn root<'a>(&'a self, tree: &'a Spanned<DeValue<'a>>) -> At<'a> {
        At { sources: self, node: Some(tree.get_ref()), start: 0, end: 0 }
    }

    /// A cursor for a text that is not TOML: every key of it is found at its start.
    pub fn start(&self) -> At<'_> {
        At { sources: self, node: None, start: 0, end: 0 }
    }

    pub fn locate(&self, span: Range<usize>) -> Location {
        let text = self.text_at(span.start);
        text.whole.at(span.start - text.start..span.end.saturating_sub(text.start))
    }

    fn text_at(&self, offset: usize) -> &Text {
        &self.0[self.0.partition_point(|text| text.start <= offset) - 1]
    }
}

/// A place in a document. Stepping to a key that is not there stays put.
#[derive(Clone, Copy)]
pub struct At<'a> {
    sources: &'a Sources,
    node: Option<&'a DeValue<'a>>,
    start: usize,
    end: usize,
}

impl<'a> At<'a> {
    pub fn key(self, key: &str) -> Self {
        self.step(self.node.and_then(|node| node.get(key)))
    }

    pub fn item(self, index: usize) -> Self {
        self.step(self.node.and_then(|node| node.get(index)))
    }

    pub fn location(self) -> Location {
        self.sources.locate(self.start..self.end)
    }

    pub fn error(self, message: impl Display) -> Error {
        self.location().error(message)
    }

    /// A file or folder that was named here, and must exist.
    pub fn existing(self, name: &str) -> Result<PathBuf> {
        let path = self.sources.text_at(self.start).folder.join(name);
        match std::fs::metadata(&path) {
            _ if name.is_empty() => Err(self.error("the path is empty")),
            Ok(_) => Ok(path),
            Err(cause) if name.contains(char::is_control) => {
                Err(self.error(format_args!("cannot read {name:?}: {cause}")).with_help(BACKSLASH_HELP))
            }
            Err(cause) => Err(self
                .error(format_args!("cannot read {}: {cause}", path.display()))
                .with_help("paths are relative to the file that names them, or to the current folder in --set")),
        }
    }

    fn step(self, child: Option<&'a Spanned<DeValue<'a>>>) -> Self {
        let span = child.map_or(self.start..self.end, Spanned::span);
        Self { node: child.map(Spanned::get_ref), start: span.start, end: span.end, ..self }
    }
}

/// Rewords serde's complaint for a user, with the nearest known word for an unknown one.
pub fn explain(location: &Location, message: &str) -> Error {
    let kinds = [("unknown field `", "key"), ("unknown variant `", "value")];
    let unknown = kinds.iter().find_map(|(start, kind)| Some((kind, message.strip_prefix(start)?.split_once("`, ")?)));
    let Some((kind, (typed, expected))) = unknown else {
        // serde tries to read a list as a table's values in order, and complains of its length.
        let wanted = message.strip_prefix("invalid length").and_then(|rest| rest.split_once(", "));
        return location.error(wanted.map_or(message, |(_, wanted)| wanted).replace("missing field", "missing key"));
    };
    let known: Vec<_> = expected.split('`').skip(1).step_by(2).collect();
    location.error(format_args!("unknown {kind} `{typed}`")).with_help(suggestion(typed, &known))
}

/// The nearest of the known words, or all of them if none is near.
pub fn suggestion(typed: &str, known: &[&str]) -> String {
    let typed: String = typed.to_lowercase().chars().take(64).collect();
    let scored = known.iter().rev().map(|word| (strsim::jaro_winkler(&typed, word), word));
    match scored.max_by(|a, b| a.0.total_cmp(&b.0)) {
        Some((likeness, word)) if likeness > 0.78 => format!("did you mean `{word}`?"),
        _ => format!("expected one of: {}", known.join(", ")),
    }
}
