//! Which footprints make one building: copies are dropped, and parts find their outline.

use std::cmp::Reverse;

use rayon::prelude::*;
use rstar::primitives::{GeomWithData, Rectangle};
use rstar::{AABB, RTree};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::city::dice::mix;
use crate::city::feature::Source;
use crate::city::tags::{BuildingTags, Role};
use crate::city::{Polygon, rings, solid};

#[derive(Debug, Clone)]
pub struct Footprint {
    pub source: Source,
    pub tags: Box<BuildingTags>,
    pub plan: Polygon,
    pub area_m2: f64,
}

impl Footprint {
    pub fn new(source: Source, tags: Box<BuildingTags>, plan: Polygon) -> Self {
        Self { source, tags, area_m2: plan.area_m2(), plan }
    }

    /// The same for copies, wherever their rings start. Things stacked on one plan differ.
    fn fingerprint(&self) -> u64 {
        let centimetres = |metres: f64| (metres * 100.0).round() as i64 as u64;
        let corners = self.plan.rings().flatten().map(|corner| mix(mix(centimetres(corner.x)) ^ centimetres(corner.y)));
        let top_m = if self.tags.role == Role::Part { self.tags.stated_height_m().unwrap_or(0.0) + 1.0 } else { 0.0 };
        let span = mix(mix(centimetres(self.tags.min_height_m.unwrap_or(0.0))) ^ centimetres(top_m));
        corners.fold(span, u64::wrapping_add)
    }
}

pub struct Group {
    pub outline: Footprint,
    pub parts: Vec<Footprint>,
    /// False where the outline is only drawn round parts that had none.
    pub mapped: bool,
}

type Boxes = RTree<GeomWithData<Rectangle<[f64; 2]>, usize>>;

pub fn group(footprints: Vec<Footprint>) -> Vec<Group> {
    let fingerprints: Vec<u64> = footprints.par_iter().map(Footprint::fingerprint).collect();
    let mut seen = FxHashSet::with_capacity_and_hasher(footprints.len(), Default::default());
    let mut is_last: Vec<bool> = fingerprints.into_iter().rev().map(|print| seen.insert(print)).collect();
    let (mut groups, mut parts, mut exported) = (Vec::with_capacity(footprints.len()), Vec::new(), Vec::new());
    for footprint in footprints {
        match (is_last.pop(), footprint.tags.role) {
            _ if footprint.tags.exported.is_some() => exported.push(footprint),
            (Some(true), Role::Part) => parts.push(footprint),
            (Some(true), _) => groups.push(Group { outline: footprint, parts: Vec::new(), mapped: true }),
            _ => {}
        }
    }
    let owners = owners(&groups.iter().map(|group| &group.outline.plan).collect::<Vec<_>>(), &parts);
    let mut orphans = Vec::new();
    for (part, owner) in parts.into_iter().zip(owners) {
        owner.map_or(&mut orphans, |owner| &mut groups[owner].parts).push(part);
    }
    groups.extend(clusters(orphans));
    groups.extend(regroup(exported));
    groups
}

/// For each part, the smallest outline that holds its middle; failing that, the one that holds most of its corners.
fn owners(outlines: &[&Polygon], parts: &[Footprint]) -> Vec<Option<usize>> {
    // Few outlines have parts, and only those are worth indexing.
    let part_boxes = boxes(parts.iter().map(|part| &part.plan).enumerate());
    let near_a_part = |(_, outline): &(usize, &Polygon)| {
        part_boxes.locate_in_envelope_intersecting(envelope(outline)).next().is_some()
    };
    let outline_boxes = boxes(outlines.iter().copied().enumerate().filter(near_a_part));
    let owner = |part: &Footprint| {
        let middle = part.plan.interior_point();
        let claims = outline_boxes.locate_in_envelope_intersecting(envelope(&part.plan)).map(|found| {
            let outline = outlines[found.data];
            // Drawn in a little, since parts share corners with their neighbours' outlines.
            let inside = part.plan.outer.iter().take(64).filter(|corner| outline.contains(corner.lerp(middle, 0.1)));
            let score = if outline.contains(middle) { usize::MAX } else { inside.count() };
            (score, Reverse(outline.area_m2().to_bits()), found.data)
        });
        claims.max().filter(|&(score, ..)| score > 0).map(|(.., owner)| owner)
    };
    parts.par_iter().map(owner).collect()
}

pub fn boxes<'a>(plans: impl Iterator<Item = (usize, &'a Polygon)>) -> Boxes {
    RTree::bulk_load(
        plans.map(|(index, plan)| GeomWithData::new(Rectangle::from_aabb(envelope(plan)), index)).collect(),
    )
}

pub fn envelope(plan: &Polygon) -> AABB<[f64; 2]> {
    let (min, max) = plan.bounds();
    AABB::from_corners(min.to_array(), max.to_array())
}

/// Parts with no outline make one building wherever they overlap or touch.
fn clusters(parts: Vec<Footprint>) -> Vec<Group> {
    let outlines = rings::union(parts.iter().map(|part| &part.plan));
    let mut members = vec![Vec::new(); outlines.len()];
    let owners = owners(&outlines.iter().collect::<Vec<_>>(), &parts);
    for (part, owner) in parts.into_iter().zip(owners) {
        match owner {
            Some(owner) => members[owner].push(part),
            None => members.push(vec![part]),
        }
    }
    members.into_iter().filter(|parts| !parts.is_empty()).map(|parts| around(parts[0].source.clone(), parts)).collect()
}

/// Exported solids name their building. The houses of one MultiPolygon share a name but not a base.
fn regroup(solids: Vec<Footprint>) -> Vec<Group> {
    let mut places = FxHashMap::default();
    let mut members: Vec<(Source, Vec<Footprint>)> = Vec::new();
    for solid in solids {
        let Some(exported) = &solid.tags.exported else { continue };
        let place = *places.entry((exported.building.clone(), exported.ground_m.to_bits())).or_insert(members.len());
        if place == members.len() {
            members.push((Source::parse(&exported.building), Vec::new()));
        }
        members[place].1.push(solid);
    }
    members.into_iter().map(|(source, parts)| around(source, parts)).collect()
}

fn around(source: Source, parts: Vec<Footprint>) -> Group {
    let mut pieces = match &parts[..] {
        [only] => vec![only.plan.clone()],
        _ => rings::union(parts.iter().map(|part| &part.plan)),
    };
    let plan = match pieces.len() {
        1 => pieces.swap_remove(0),
        _ => Polygon::new(solid::convex_hull(parts.iter().flat_map(|part| part.plan.outer.clone()).collect())),
    };
    let height_m = parts.iter().filter_map(|part| part.tags.stated_height_m()).reduce(f64::max);
    let tags =
        BuildingTags { kind: parts[0].tags.kind, name: parts[0].tags.name.clone(), height_m, ..Default::default() };
    Group { outline: Footprint::new(source, Box::new(tags), plan), parts, mapped: false }
}
