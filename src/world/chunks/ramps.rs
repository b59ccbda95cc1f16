//! Approaches to bridges over roads and railways. A coarse DEM has no embankments, so without these a short bridge
//! would lie on what it crosses.

use std::collections::BTreeMap;

use glam::DVec2;
use rayon::prelude::*;

use super::bridges::{CLEARANCE_M, grade, is_bridge, steps};
use crate::city::{Line, LineKind};
use crate::world::atlas::{Atlas, is_road};
use crate::world::raster::Bounds;

/// A way carries on from another if it turns by less than this cosine.
const ONWARD_COSINE: f64 = 0.6;

/// Parts of ways on the ground, each with its line, as runs of their `steps`.
pub fn find(atlas: &Atlas) -> Vec<(usize, Vec<DVec2>)> {
    let lines = &atlas.city.lines;
    let flyovers = lines.par_iter().filter(|line| is_bridge(line) && crosses_traffic(atlas, line));
    let walks = flyovers.flat_map_iter(|line| {
        let (points, last) = (&line.points, line.points.len() - 1);
        [[points[1], points[0]], [points[last - 1], points[last]]].into_iter().flat_map(|end| walk(atlas, line, end))
    });
    let mut raised: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
    walks.collect::<Vec<_>>().into_iter().for_each(|(line, edge)| raised.entry(line).or_default().push(edge));
    let mut ramps = Vec::new();
    for (line, mut edges) in raised {
        edges.sort_unstable();
        edges.dedup();
        let points = steps(&lines[line]);
        ramps
            .extend(edges.chunk_by(|a, b| a + 1 == *b).map(|run| (line, points[run[0]..=run[0] + run.len()].to_vec())));
    }
    ramps
}

fn crosses_traffic(atlas: &Atlas, bridge: &Line) -> bool {
    let below = atlas.lines.touching(Bounds::of(&bridge.points)).into_iter().map(|line| &atlas.city.lines[line]);
    let mut below =
        below.filter(|line| !line.bridge && line.kind >= LineKind::Street && line.kind != LineKind::Crossing);
    let parts = |[a, b]: [DVec2; 2], [c, d]: [DVec2; 2]| (b - a).perp_dot(c - a) * (b - a).perp_dot(d - a) <= 0.0;
    let meet = |over: [DVec2; 2], under: [DVec2; 2]| {
        (over[1] - over[0]).perp_dot(under[1] - under[0]) != 0.0
            && parts(over, under)
            && parts(under, over)
            && !over.iter().any(|end| under.contains(end))
    };
    below.any(|line| {
        bridge.points.array_windows().any(|&over| line.points.array_windows().any(|&under| meet(over, under)))
    })
}

/// The edges on the ground, by line and number, from the end of a bridge to where it has come down or meets a street.
fn walk(atlas: &Atlas, bridge: &Line, [mut behind, mut here]: [DVec2; 2]) -> Vec<(usize, usize)> {
    let (lines, mut edges) = (&atlas.city.lines, Vec::new());
    let mut left_m = CLEARANCE_M / grade(bridge) * 1.1;
    while left_m > 0.0 {
        let onward = |index: usize| {
            let line = Some(&lines[index])
                .filter(|line| line.kind == bridge.kind || (is_road(line.kind) && is_road(bridge.kind)))?;
            let backwards =
                [line.points[0], line.points[line.points.len() - 1]].iter().position(|&end| end == here)? == 1;
            let next = line.points[if backwards { line.points.len() - 2 } else { 1 }];
            Some((index, backwards, (next - here).normalize_or_zero().dot((here - behind).normalize_or_zero())))
        };
        let ways = atlas.lines.touching(Bounds::at(here)).into_iter().filter_map(onward);
        let Some((index, backwards, _)) = ways.filter(|way| way.2 > ONWARD_COSINE).max_by(|a, b| a.2.total_cmp(&b.2))
        else {
            break;
        };
        let points = steps(&lines[index]);
        for step in 0..points.len() - 1 {
            if left_m <= 0.0 || (!lines[index].bridge && is_junction(atlas, bridge, here)) {
                return edges;
            }
            let edge = if backwards { points.len() - 2 - step } else { step };
            (behind, here) = (here, points[edge + usize::from(!backwards)]);
            left_m -= behind.distance(here).max(0.1);
            edges.extend((!lines[index].bridge).then_some((index, edge)));
        }
    }
    edges
}

/// Whether a way must be on the ground here, because it meets or crosses a street.
fn is_junction(atlas: &Atlas, bridge: &Line, point: DVec2) -> bool {
    let streets = atlas.lines.touching(Bounds::at(point)).into_iter().map(|line| &atlas.city.lines[line]);
    let arms = streets.filter(|line| is_road(line.kind) && line.kind > LineKind::Service).map(|line| {
        line.points
            .iter()
            .position(|&at| at == point)
            .map_or(0, |at| usize::from(at > 0) + usize::from(at + 1 < line.points.len()))
    });
    arms.sum::<usize>() > if is_road(bridge.kind) { 2 } else { 0 }
}
