//! Triangles over a polygon that use every one of its sides exactly once.

use std::collections::BTreeMap;

use glam::DVec2;

use crate::city::signed_area_m2;

pub fn fan(corners: usize) -> impl Iterator<Item = [u32; 3]> {
    (2..corners as u32).map(|last| [0, last - 1, last])
}

/// `corners` holds an anticlockwise ring and then its holes, of the given lengths.
pub fn triangulate(corners: &[DVec2], ring_lengths: impl Iterator<Item = usize>) -> Vec<[u32; 3]> {
    let count = corners.len();
    let ends = ring_lengths.scan(0, |end, length| {
        *end += length as u32;
        Some(*end)
    });
    let hole_starts: Vec<u32> = ends.filter(|&end| (end as usize) < count).collect();
    let turns_left = |index: usize| {
        let [a, b, c] = [0, 1, 2].map(|step| corners[(index + step) % count]);
        (b - a).perp_dot(c - b) > 0.0
    };
    if hole_starts.is_empty() && ((0..count).all(turns_left) || signed_area_m2(corners) <= 0.0) {
        return fan(count).collect();
    }
    let mut indices: Vec<u32> = Vec::with_capacity(3 * count);
    earcut::Earcut::new().earcut(
        corners.iter().map(|&corner| (corner - corners[0]).to_array()),
        &hole_starts,
        &mut indices,
    );
    let mut triangles = indices.as_chunks().0.to_vec();
    if triangles.len() + 2 != count + 2 * hole_starts.len() {
        close_seams(&mut triangles, corners, &hole_starts);
    }
    triangles
}

/// Earcut skips corners that lie on a straight line. Empty triangles put them back, so that no edge is left open.
fn close_seams(triangles: &mut Vec<[u32; 3]>, corners: &[DVec2], hole_starts: &[u32]) {
    // Where rings touch, two corners are one.
    let mut firsts = BTreeMap::new();
    let first = |(index, corner): (u32, &DVec2)| *firsts.entry(corner.to_array().map(f64::to_bits)).or_insert(index);
    let (count, firsts) = (corners.len() as u32, (0..).zip(corners).map(first).collect::<Vec<u32>>());
    let mut open: BTreeMap<u32, Vec<u32>> = BTreeMap::new();
    let mut add = |from: u32, to: u32| {
        let (from, to) = (firsts[from as usize], firsts[to as usize]);
        let back = open.entry(to).or_default();
        match back.iter().position(|&end| end == from) {
            Some(place) => drop(back.swap_remove(place)),
            None => open.entry(from).or_default().extend((from != to).then_some(to)),
        }
    };
    let bounds = [&[0], hole_starts, &[count]].concat();
    for &[start, end] in bounds.array_windows() {
        (start..end).for_each(|index| add(index, if index + 1 == end { start } else { index + 1 }));
    }
    for &[a, b, c] in &*triangles {
        [(b, a), (c, b), (a, c)].into_iter().for_each(|(from, to)| add(from, to));
    }
    let mut follow = |from: u32| open.get_mut(&from)?.pop();
    for start in 0..count {
        while let Some(mut corner) = follow(start) {
            while let Some(next) = follow(corner).filter(|&next| next != start) {
                triangles.push([start, corner, next]);
                corner = next;
            }
        }
    }
}
