//! A roof as flat facets that share their corners, and the bending of it along contours.

use glam::{DVec2, DVec3};

use crate::city::{Polygon, ring_contains, signed_area_m2};

/// An anticlockwise ring of indices into the points, then its holes.
pub type Facet = Vec<Vec<usize>>;

#[derive(Debug, Default)]
pub struct Surface {
    /// The plan's corners come first. z runs from 0 at the eaves to 1 at the top.
    pub points: Vec<DVec3>,
    pub facets: Vec<Facet>,
    /// For each side of the plan, the points above it from its start to its end.
    pub rim: Vec<Vec<usize>>,
    /// Whether facets without holes are known to be convex.
    pub convex_facets: bool,
}

impl Surface {
    /// The plan as one facet, with `z` at each corner.
    pub fn over(plan: &Polygon, z: impl Fn(DVec2) -> f64) -> Self {
        let mut surface = Self::default();
        let mut facet = Vec::new();
        for ring in plan.rings() {
            let indices = surface.add_ring(ring.iter().map(|&corner| corner.extend(z(corner))));
            surface.rim.extend(pairs(&indices).map(Vec::from));
            facet.push(indices);
        }
        surface.facets.push(facet);
        surface
    }

    pub fn add_ring(&mut self, points: impl Iterator<Item = DVec3>) -> Vec<usize> {
        let first = self.points.len();
        self.points.extend(points);
        (first..self.points.len()).collect()
    }

    /// Maps z through a profile of (z, new z) knots from z = 0 to 1, with a crease at each inner knot.
    pub fn bent(mut self, profile: &[DVec2]) -> Self {
        for knot in &profile[1..profile.len() - 1] {
            let mut level = knot.x;
            while self.points.iter().any(|point| (point.z - level).abs() < 1e-6) {
                level += 2.5e-6;
            }
            self.crease(level);
        }
        for point in &mut self.points {
            let upper = profile.partition_point(|knot| knot.x < point.z).clamp(1, profile.len() - 1);
            let (from, to) = (profile[upper - 1], profile[upper]);
            point.z = (from.y + (to.y - from.y) * (point.z - from.x) / (to.x - from.x)).max(0.0);
        }
        self
    }

    /// Splits everything that crosses a level on which no point lies.
    fn crease(&mut self, level: f64) {
        let first_new = self.points.len();
        let mut cut_edges: Vec<[usize; 2]> = Vec::new();
        let mut with_cuts = |points: &mut Vec<DVec3>, edges: &mut dyn Iterator<Item = [usize; 2]>| {
            let mut chain = Vec::new();
            for [from, to] in edges {
                chain.push(from);
                if (points[from].z < level) != (points[to].z < level) {
                    let edge = [from.min(to), from.max(to)];
                    let known = cut_edges.iter().position(|&cut| cut == edge).unwrap_or_else(|| {
                        let [a, b] = edge.map(|index| points[index]);
                        points.push(a.lerp(b, (level - a.z) / (b.z - a.z)).with_z(level));
                        cut_edges.push(edge);
                        cut_edges.len() - 1
                    });
                    chain.push(first_new + known);
                }
            }
            chain
        };
        for chain in &mut self.rim {
            let end = chain[chain.len() - 1];
            *chain = with_cuts(&mut self.points, &mut chain.clone().array_windows().copied());
            chain.push(end);
        }
        for facet in std::mem::take(&mut self.facets) {
            let rings: Facet = facet.iter().map(|ring| with_cuts(&mut self.points, &mut pairs(ring))).collect();
            if rings.iter().flatten().all(|&index| index < first_new) {
                self.facets.push(facet);
                continue;
            }
            for upper in [false, true] {
                let pieces = self.side_of(&rings, first_new, |point| (point.z > level) == upper);
                self.add_nested(pieces);
            }
        }
    }

    /// The rings of what lies on one side of a crease. Points from `first_cut` on are on the crease.
    fn side_of(&self, rings: &Facet, first_cut: usize, on_side: impl Fn(DVec3) -> bool) -> Vec<Vec<usize>> {
        let (mut whole, mut arcs) = (Vec::new(), Vec::new());
        for ring in rings {
            let Some(start) = ring.iter().position(|&index| index >= first_cut) else {
                whole.extend(on_side(self.points[ring[0]]).then(|| ring.clone()));
                continue;
            };
            let mut arc = vec![ring[start]];
            for &index in ring[start + 1..].iter().chain(&ring[..=start]) {
                arc.push(index);
                if index >= first_cut {
                    let done = std::mem::replace(&mut arc, vec![index]);
                    arcs.extend(on_side(self.points[done[1]]).then_some(done));
                }
            }
        }
        // In order along the crease, the nth arc to end is followed by the nth to start.
        let ends: Vec<DVec2> = arcs
            .iter()
            .flat_map(|arc| [arc[0], arc[arc.len() - 1]])
            .map(|index| self.points[index].truncate())
            .collect();
        let (min, max) = crate::city::bounds_of(&ends);
        let axis = usize::from(max.y - min.y > max.x - min.x);
        let [by_start, by_end] = [0, 1].map(|end| {
            let mut order: Vec<usize> = (0..arcs.len()).collect();
            order.sort_by(|&a, &b| ends[2 * a + end][axis].total_cmp(&ends[2 * b + end][axis]));
            order
        });
        let mut next = vec![0; arcs.len()];
        by_end.into_iter().zip(by_start).for_each(|(arc, following)| next[arc] = following);
        for mut arc in 0..arcs.len() {
            let mut ring = Vec::new();
            while !arcs[arc].is_empty() {
                ring.append(&mut arcs[arc]);
                arc = next[arc];
            }
            whole.extend((!ring.is_empty()).then_some(ring));
        }
        whole
    }

    /// Makes facets of anticlockwise rings, each with the clockwise ones inside it.
    fn add_nested(&mut self, rings: Vec<Vec<usize>>) {
        let first = self.facets.len();
        let (outers, holes): (Vec<_>, Vec<_>) =
            rings.into_iter().partition(|ring| signed_area_m2(&self.flat(ring)) > 0.0);
        self.facets.extend(outers.into_iter().map(|ring| vec![ring]));
        for hole in holes {
            let inside = self.points[hole[0]].midpoint(self.points[hole[1]]).truncate();
            match (first..self.facets.len()).find(|&index| ring_contains(&self.flat(&self.facets[index][0]), inside)) {
                Some(owner) => self.facets[owner].push(hole),
                None => self.facets.push(vec![hole]),
            }
        }
    }

    pub fn flat(&self, ring: &[usize]) -> Vec<DVec2> {
        ring.iter().map(|&index| self.points[index].truncate()).collect()
    }
}

/// Each index of a ring with the one after it.
pub fn pairs(ring: &[usize]) -> impl Iterator<Item = [usize; 2]> {
    (0..ring.len()).map(|place| [ring[place], ring[(place + 1) % ring.len()]])
}
