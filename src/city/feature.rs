//! What every reader yields: an object's name, what it stands for, and its points.

use std::fmt::{self, Display};

use glam::DVec2;

use super::tags::Meaning;
use crate::error::Warning;
use crate::geo::{Bbox, LonLat, wrap_deg};

/// An object's name in warnings, edits and ids.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Source {
    Node(i64),
    Way(i64),
    Relation(i64),
    Named(Box<str>),
}

impl Source {
    /// OpenStreetMap's objects keep their identity in whatever format they arrive.
    pub fn parse(name: &str) -> Self {
        match name.split_once('/').map(|(kind, id)| (kind, id.parse())) {
            Some(("node", Ok(id))) => Self::Node(id),
            Some(("way", Ok(id))) => Self::Way(id),
            Some(("relation", Ok(id))) => Self::Relation(id),
            _ => Self::Named(name.into()),
        }
    }

    /// Whether it means the same object in every file. Editors number new objects from -1.
    pub fn is_global(&self) -> bool {
        matches!(self, Self::Node(1..) | Self::Way(1..) | Self::Relation(1..))
    }

    /// What varies its guesses. Renaming a file does not change it.
    pub fn seed(&self) -> u64 {
        match self {
            Self::Node(id) | Self::Way(id) | Self::Relation(id) => *id as u64,
            Self::Named(name) => {
                let own = name.bytes().rev().take_while(|&byte| byte != b'#');
                own.fold(0, |seed, byte| super::dice::mix(seed ^ u64::from(byte)))
            }
        }
    }

    pub fn warning(&self, kind: &'static str, message: impl Display) -> Warning {
        Warning { kind, source: self.to_string(), message: message.to_string() }
    }
}

impl Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Node(id) => write!(f, "node/{id}"),
            Self::Way(id) => write!(f, "way/{id}"),
            Self::Relation(id) => write!(f, "relation/{id}"),
            Self::Named(name) => f.write_str(name),
        }
    }
}

#[derive(Debug, Clone)]
pub struct Feature {
    pub source: Source,
    pub meaning: Meaning,
    /// An area's rings in any order and direction, the stretches of a line, or one point.
    /// Longitude and latitude as read, and world metres once projected.
    pub paths: Vec<Vec<DVec2>>,
}

impl Feature {
    pub fn touches(&self, bbox: &Bbox) -> bool {
        let Some(first) = self.paths.iter().flatten().next() else { return false };
        let offsets = self.paths.iter().flatten().map(|point| DVec2::new(wrap_deg(point.x - first.x), point.y));
        let (min, max) = offsets.fold((DVec2::MAX, DVec2::MIN), |(min, max), point| (min.min(point), max.max(point)));
        let [west, east] = [min.x, max.x].map(|offset| wrap_deg(first.x + offset));
        bbox.intersects(&Bbox { west, south: min.y, east, north: max.y })
    }

    pub fn first_place(&self) -> Option<LonLat> {
        self.paths.iter().flatten().next().map(|point| LonLat::new(point.x, point.y))
    }
}

/// The contents of one file, or of several.
#[derive(Debug, Default)]
pub struct Features {
    pub features: Vec<Feature>,
    pub warnings: Vec<Warning>,
    pub credits: Vec<&'static str>,
}

impl Features {
    pub fn append(&mut self, mut other: Features) {
        if self.features.is_empty() {
            self.features = other.features;
        } else {
            self.features.append(&mut other.features);
        }
        self.warnings.append(&mut other.warnings);
        other.credits.into_iter().for_each(|credit| self.credit(credit));
    }

    pub fn credit(&mut self, credit: &'static str) {
        if !self.credits.contains(&credit) {
            self.credits.push(credit);
        }
    }
}
