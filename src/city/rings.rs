//! From loose paths to valid polygons: joining ends, nesting, repair and Boolean operations.

use glam::DVec2;
use i_overlay::core::fill_rule::FillRule;
use i_overlay::core::overlay_rule::OverlayRule;
use i_overlay::float::overlay::{FloatOverlay, OverlayOptions};
use rustc_hash::FxHashMap;

use super::{Polygon, signed_area_m2};

/// Smaller scraps are rounding errors.
const MIN_AREA_M2: f64 = 1e-3;

/// Up to here, comparing all pairs of sides is quicker than a sweep.
const SMALL_RING: usize = 96;

pub fn is_closed(path: &[DVec2]) -> bool {
    path.len() > 2 && path.first() == path.last()
}

/// Joins paths whose ends meet, turning them round if they are `reversible`.
pub fn join(mut paths: Vec<Vec<DVec2>>, reversible: bool) -> Vec<Vec<DVec2>> {
    let key = |point: DVec2| point.to_array().map(f64::to_bits);
    paths.retain(|path| path.len() > 1);
    let mut ends: FxHashMap<[u64; 2], Vec<usize>> = FxHashMap::default();
    for (index, path) in paths.iter().enumerate().filter(|(_, path)| !is_closed(path)) {
        for end in [path[0], path[path.len() - 1]] {
            ends.entry(key(end)).or_default().push(index);
        }
    }
    let mut joined = Vec::new();
    for index in 0..paths.len() {
        let mut chain = std::mem::take(&mut paths[index]);
        // Grown at its end, then turned round to grow at its start, then turned back.
        for backwards in [false, true] {
            while let Some(&tip) = chain.last().filter(|_| !is_closed(&chain)) {
                let fits =
                    |path: &[DVec2]| reversible || path.first().is_some_and(|&start| (start == tip) != backwards);
                let Some(waiting) = ends.get_mut(&key(tip)) else { break };
                while waiting.pop_if(|other| paths[*other].is_empty()).is_some() {}
                let Some(&other) = waiting.iter().rev().find(|&&other| !paths[other].is_empty() && fits(&paths[other]))
                else {
                    break;
                };
                let mut next = std::mem::take(&mut paths[other]);
                if next[0] != tip {
                    next.reverse();
                }
                chain.extend(&next[1..]);
            }
            chain.reverse();
        }
        if !chain.is_empty() {
            joined.push(chain);
        }
    }
    joined
}

/// The polygons that rings enclose by the even-odd rule, and whether a lone ring crossed itself.
pub fn polygons(mut rings: Vec<Vec<DVec2>>) -> (Vec<Polygon>, bool) {
    for ring in &mut rings {
        ring.dedup();
        if is_closed(ring) {
            ring.pop();
        }
    }
    rings.retain(|ring| ring.len() > 2);
    let lone_area_m2 = (rings.len() == 1).then(|| signed_area_m2(&rings[0]).abs());
    if lone_area_m2.is_some_and(|area_m2| area_m2 > MIN_AREA_M2) && rings[0].len() <= SMALL_RING && is_simple(&rings) {
        return (vec![Polygon::new(rings.swap_remove(0))], false);
    }
    let polygons = overlay(rings.iter().map(Vec::as_slice), [], OverlayRule::Subject, FillRule::EvenOdd);
    let area_m2: f64 = polygons.iter().map(Polygon::area_m2).sum();
    let crossed = lone_area_m2.is_some_and(|lone_m2| (area_m2 - lone_m2).abs() > 1e-4 * area_m2);
    (polygons, crossed)
}

/// Whether no side touches another, apart from its neighbours at their shared corner. Quadratic.
pub fn is_simple(rings: &[Vec<DVec2>]) -> bool {
    let sides: Vec<_> = rings.iter().flat_map(|ring| super::sides(ring)).collect();
    sides.iter().enumerate().all(|(index, &(a, b))| {
        let (min, max) = (a.min(b), a.max(b));
        sides[..index].iter().all(|&(c, d)| {
            if c.min(d).cmpgt(max).any() || c.max(d).cmplt(min).any() {
                return true;
            }
            if a == c {
                return false;
            }
            if a == d || b == c {
                return (b - a).perp_dot(d - c) != 0.0 || (b - a).dot(d - c) > 0.0;
            }
            (b - a).perp_dot(c - a) * (b - a).perp_dot(d - a) > 0.0
                || (d - c).perp_dot(a - c) * (d - c).perp_dot(b - c) > 0.0
        })
    })
}

pub fn union<'a>(polygons: impl Iterator<Item = &'a Polygon>) -> Vec<Polygon> {
    overlay(polygons.flat_map(Polygon::rings), [], OverlayRule::Subject, FillRule::NonZero)
}

pub fn difference<'a>(whole: &'a Polygon, cuts: impl Iterator<Item = &'a Polygon>) -> Vec<Polygon> {
    overlay(whole.rings(), cuts.flat_map(Polygon::rings), OverlayRule::Difference, FillRule::NonZero)
}

/// Whether the sides are so long for their extent that they must cross by the million, as shuffled points do.
fn is_tangle<'a>(rings: impl Iterator<Item = &'a Vec<[f64; 2]>>) -> bool {
    let (mut sides, mut length_m, mut min, mut max) = (0.0, 0.0, DVec2::INFINITY, DVec2::NEG_INFINITY);
    for [from, to] in rings.flat_map(|ring| ring.array_windows()).map(|side| side.map(DVec2::from)) {
        (sides, length_m, min, max) = (sides + 1.0, length_m + from.distance(to), min.min(to), max.max(to));
    }
    length_m * length_m > (1e6 + 50.0 * sides) * min.distance_squared(max)
}

/// Nothing for a tangle, whose work would grow with the square of its size.
fn overlay<'a>(
    subject: impl IntoIterator<Item = &'a [DVec2]>,
    clip: impl IntoIterator<Item = &'a [DVec2]>,
    rule: OverlayRule,
    fill: FillRule,
) -> Vec<Polygon> {
    let arrays = |ring: &[DVec2]| ring.iter().map(DVec2::to_array).collect::<Vec<_>>();
    let subject: Vec<_> = subject.into_iter().map(arrays).collect();
    let clip: Vec<_> = clip.into_iter().map(arrays).collect();
    if is_tangle(subject.iter().chain(&clip)) {
        return Vec::new();
    }
    let shapes = FloatOverlay::with_subj_and_clip_custom(&subject, &clip, OverlayOptions::ogc(), Default::default())
        .overlay(rule, fill);
    let polygon = |shape: Vec<Vec<[f64; 2]>>| {
        let rings = shape.into_iter().map(|ring| ring.into_iter().map(DVec2::from).collect::<Vec<_>>());
        let mut rings = rings.filter(|ring| signed_area_m2(ring).abs() > MIN_AREA_M2);
        Some(Polygon { outer: rings.next()?, holes: rings.collect() })
    };
    shapes.into_iter().filter_map(polygon).collect()
}
