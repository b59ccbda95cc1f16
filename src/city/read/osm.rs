//! OpenStreetMap's nodes, ways and relations, whatever their encoding, resolved to features.

use glam::{DVec2, IVec2};
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use crate::city::feature::{Feature, Features, Source};
use crate::city::tags::{Form, Meaning, Tags};
use crate::city::{ring_contains, rings};
use crate::error::Warning;
use crate::geo::Bbox;

pub const CREDIT: &str = "© OpenStreetMap contributors";

/// OpenStreetMap stores whole ten-millionths of a degree.
const UNITS_PER_DEG: f64 = 1e7;
const LIMIT: IVec2 = IVec2::new(1_800_000_000, 900_000_000);

/// References below this hold a place and not a node's id.
const FIRST_ID: i64 = -(1 << 60);

/// A place in OpenStreetMap's units; `None` if it is not on the Earth.
pub fn place(lon: f64, lat: f64) -> Option<IVec2> {
    let units = (DVec2::new(lon, lat) * UNITS_PER_DEG).round();
    units.abs().cmple(LIMIT.as_dvec2()).all().then(|| units.as_ivec2())
}

/// As [`place`], for files that people or their scripts may have written.
pub fn checked_place(lon: f64, lat: f64) -> Result<IVec2, String> {
    place(lon, lat).ok_or_else(|| format!("lon {lon}, lat {lat} is not on the Earth"))
}

/// Overpass answers a query that ran out of time or memory with part of the data and a remark.
pub fn check_remark(remark: &str) -> Result<(), String> {
    if remark.contains("error") {
        return Err(format!("Overpass did not finish ({:.200}); ask for a smaller area", remark.trim()));
    }
    Ok(())
}

/// A way's reference to a node that is missing.
pub const NO_NODE: i64 = FIRST_ID;

/// A way's reference to a place that the file gives in line, as Overpass's `out geom` does.
pub fn inline_node(place: IVec2) -> i64 {
    let from_corner = |axis: usize| i64::from(place[axis]) + i64::from(LIMIT[axis]);
    i64::MIN + (from_corner(0) << 31 | from_corner(1))
}

#[derive(Debug)]
struct Way {
    id: i64,
    nodes: Vec<i64>,
    meaning: Option<Meaning>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Member {
    pub way: i64,
    pub inner: bool,
}

#[derive(Debug)]
struct Multipolygon {
    id: i64,
    members: Vec<Member>,
    meaning: Option<Meaning>,
}

#[derive(Debug, Default)]
pub struct Elements {
    nodes: Vec<(i64, IVec2)>,
    trees: Vec<(i64, Meaning)>,
    ways: Vec<Way>,
    multipolygons: Vec<Multipolygon>,
}

impl Elements {
    pub fn add_node(&mut self, id: i64, place: IVec2, tags: &Tags) {
        self.nodes.push((id, place));
        self.trees.extend(tags.meaning(Form::Point).map(|tree| (id, tree)));
    }

    pub fn add_way(&mut self, id: i64, nodes: Vec<i64>, tags: &Tags) {
        let form = if nodes.len() > 2 && nodes.first() == nodes.last() { Form::Loop } else { Form::Line };
        self.ways.push(Way { id, nodes, meaning: tags.meaning(form) });
    }

    /// Other relations add nothing: parts find their building by where they lie.
    pub fn add_multipolygon(&mut self, id: i64, mut members: Vec<Member>, tags: &Tags) {
        members.sort_unstable();
        members.dedup_by_key(|member| member.way);
        self.multipolygons.push(Multipolygon { id, members, meaning: tags.meaning(Form::Area) });
    }

    pub fn concat(blocks: Vec<Self>) -> Self {
        let mut all = Self::default();
        all.nodes.reserve_exact(blocks.iter().map(|block| block.nodes.len()).sum());
        all.ways.reserve_exact(blocks.iter().map(|block| block.ways.len()).sum());
        for block in blocks {
            all.nodes.extend(block.nodes);
            all.trees.extend(block.trees);
            all.ways.extend(block.ways);
            all.multipolygons.extend(block.multipolygons);
        }
        all
    }

    /// Trees, ways and multipolygons, each in order of id.
    pub fn resolve(mut self, bbox: Option<&Bbox>) -> Features {
        // Overpass repeats objects without their tags, so of several copies the last tagged one counts.
        keep_last(&mut self.nodes, |node| (node.0, false));
        keep_last(&mut self.trees, |tree| (tree.0, false));
        keep_last(&mut self.ways, |way| (way.id, way.meaning.is_some()));
        keep_last(&mut self.multipolygons, |relation| (relation.id, relation.meaning.is_some()));
        let multipolygons = std::mem::take(&mut self.multipolygons);
        let (relations, absorbed): (Vec<_>, Vec<_>) =
            multipolygons.into_par_iter().filter_map(|relation| self.multipolygon(relation)).unzip();
        let absorbed: FxHashSet<i64> = absorbed.into_iter().flatten().collect();
        let (trees, ways) = (std::mem::take(&mut self.trees), std::mem::take(&mut self.ways));
        let trees = trees
            .into_par_iter()
            .map(|(id, meaning)| (Feature { source: Source::Node(id), meaning, paths: self.stretches(&[id]).0 }, None));
        let ways = ways.into_par_iter().filter(|way| !absorbed.contains(&way.id)).filter_map(|way| self.way(way));
        let (features, warnings): (Vec<_>, Vec<_>) = (trees.chain(ways).chain(relations))
            .filter(|(feature, _)| bbox.is_none_or(|bbox| feature.touches(bbox)))
            .map(|(mut feature, fault)| {
                let warning = fault.map(|fault| Box::new(fault.apply(&mut feature)));
                (feature, warning)
            })
            .unzip();
        let warnings = warnings.into_iter().flatten().map(|warning| *warning).collect();
        Features { features, warnings, credits: vec![CREDIT] }
    }

    fn way(&self, way: Way) -> Option<Resolved> {
        let meaning = way.meaning?;
        let (paths, whole) = self.stretches(&way.nodes);
        let fault = match (meaning.has_area(), whole) {
            (true, false) => Some(Fault::MissingNodes),
            (true, true) if !paths.first().is_some_and(|path| rings::is_closed(path)) => Some(Fault::Open),
            (false, false) => Some(Fault::Gaps),
            _ => None,
        };
        Some((Feature { source: Source::Way(way.id), meaning, paths }, fault))
    }

    /// The feature, and the member ways that only repeat its tags.
    fn multipolygon(&self, relation: Multipolygon) -> Option<(Resolved, Vec<i64>)> {
        let find = |member: &Member| {
            let index = self.ways.binary_search_by_key(&member.way, |way| way.id).ok()?;
            Some((&self.ways[index], member.inner))
        };
        let ways: Vec<(&Way, bool)> = relation.members.iter().filter_map(find).collect();
        // Until 2017 the tags were often on the outer way.
        let lone_outer = match ways.iter().filter(|(_, inner)| !inner).collect::<Vec<_>>()[..] {
            [(way, _)] => way.meaning.clone().filter(Meaning::has_area).map(|meaning| (Source::Way(way.id), meaning)),
            _ => None,
        };
        let (source, meaning) =
            relation.meaning.map(|meaning| (Source::Relation(relation.id), meaning)).or(lone_outer)?;
        let repeats = |(way, inner): &&(&Way, bool)| match (&way.meaning, &meaning) {
            (Some(Meaning::Area(own)), Meaning::Area(kind)) => own == kind,
            (Some(Meaning::Building(own)), Meaning::Building(tags)) => !inner && own.role == tags.role,
            _ => false,
        };
        let absorbed = ways.iter().filter(repeats).map(|(way, _)| way.id).collect();
        let paths_of = |inner: bool| {
            let ways = ways.iter().filter(move |member| member.1 == inner);
            ways.flat_map(|(way, _)| self.stretches(&way.nodes).0).collect::<Vec<_>>()
        };
        let (outer, inner) = (paths_of(false), paths_of(true));
        let mut paths = rings::join([outer.clone(), inner.clone()].concat(), true);
        if ways.len() == relation.members.len() && paths.iter().all(|path| rings::is_closed(path)) {
            return Some(((Feature { source, meaning, paths }, None), absorbed));
        }
        // An extract cuts woods and lakes. Their whole rings are still good, but a hole needs its outer ring.
        let closed = |paths| rings::join(paths, true).into_iter().filter(|path| rings::is_closed(path));
        let mut whole: Vec<_> = closed(outer).collect();
        if whole.is_empty() || matches!(meaning, Meaning::Building(_)) {
            return Some(((Feature { source, meaning, paths }, Some(Fault::Open)), Vec::new()));
        }
        paths = closed(inner).filter(|hole| whole.iter().any(|ring| ring_contains(ring, hole[0]))).collect();
        paths.append(&mut whole);
        Some(((Feature { source, meaning, paths }, Some(Fault::Gaps)), absorbed))
    }

    /// The runs of nodes that the file has, and whether that is all of them.
    fn stretches(&self, ids: &[i64]) -> (Vec<Vec<DVec2>>, bool) {
        let mut stretches = vec![Vec::with_capacity(ids.len())];
        let mut last_index = 0;
        for &id in ids {
            match (self.place_of(id, &mut last_index), stretches.last_mut()) {
                (Some(place), Some(stretch)) => stretch.push(place.as_dvec2() / UNITS_PER_DEG),
                _ => stretches.push(Vec::new()),
            }
        }
        let whole = stretches.len() == 1;
        stretches.retain(|stretch| !stretch.is_empty());
        (stretches, whole)
    }

    fn place_of(&self, id: i64, last_index: &mut usize) -> Option<IVec2> {
        if id < FIRST_ID {
            let packed = id - i64::MIN;
            let from_corner = [packed >> 31, packed & 0x7fff_ffff];
            return Some(IVec2::from([0, 1].map(|axis| (from_corner[axis] - i64::from(LIMIT[axis])) as i32)));
        }
        // A way's nodes were mostly made together, and ids are distinct: the step in id bounds the step in index.
        let step = id.saturating_sub(self.nodes.get(*last_index)?.0).clamp(-(1 << 40), 1 << 40);
        let reach = (*last_index as i64 + step).clamp(0, self.nodes.len() as i64 - 1) as usize;
        let range =
            if step.abs() < 4096 { reach.min(*last_index)..reach.max(*last_index) + 1 } else { 0..self.nodes.len() };
        *last_index = range.start + self.nodes[range].binary_search_by_key(&id, |node| node.0).ok()?;
        Some(self.nodes[*last_index].1)
    }
}

type Resolved = (Feature, Option<Fault>);

#[derive(Debug, Clone, Copy)]
enum Fault {
    MissingNodes,
    Open,
    Gaps,
}

impl Fault {
    fn apply(self, feature: &mut Feature) -> Warning {
        let (kind, message) = match self {
            Self::MissingNodes => ("incomplete object", "some of its nodes are not in the file; skipped"),
            Self::Open => ("incomplete object", "its outline does not close; skipped"),
            Self::Gaps => ("partial object", "only some of it is in the file; that much is drawn"),
        };
        if !matches!(self, Self::Gaps) {
            feature.paths.clear();
        }
        feature.source.warning(kind, message)
    }
}

/// Sorts by id, and of the copies of one id keeps the last of those that are preferred.
fn keep_last<T: Send>(items: &mut Vec<T>, id_and_preferred: impl Fn(&T) -> (i64, bool) + Sync) {
    if items.is_sorted_by(|a, b| id_and_preferred(a).0 < id_and_preferred(b).0) {
        return;
    }
    items.par_sort_by_key(&id_and_preferred);
    items.dedup_by(|later, kept| {
        let same = id_and_preferred(later).0 == id_and_preferred(kept).0;
        if same {
            std::mem::swap(later, kept);
        }
        same
    });
}
