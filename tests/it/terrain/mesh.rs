//! The mesher's bound and its borders, checked by rasterising its triangles afresh.

use std::collections::BTreeSet;
use std::path::Path;

use facett::geo::{Bbox, LonLat};
use facett::terrain::{Coordinates, Detail, Surface};
use glam::{DVec2, DVec3};
use tempfile::tempdir;

use super::files::*;
use crate::support::shared;

fn mesh(files: &[&Path], within: Option<Bbox>, detail: Detail) -> Surface {
    open(files).mesh(within.as_ref(), detail, Coordinates::LonLat).unwrap()
}

/// The furthest that a sample is from the mesh, and the area covered, in cells. Voids are passed over.
fn worst_error_m(surface: &Surface, north_west: DVec2, height_m: impl Fn(i32, i32) -> i16) -> (f64, f64) {
    let in_cells = |at: DVec3| ((at.truncate() - north_west) * DVec2::new(1200.0, -1200.0)).extend(at.z);
    let (mut worst_m, mut cells) = (0.0_f64, 0.0);
    for triangle in &surface.triangles {
        let corners = triangle.map(|vertex| in_cells(surface.positions[vertex as usize]));
        let [a, b, c] = corners.map(DVec3::truncate);
        let area = (b - a).perp_dot(c - a);
        assert!(area < -0.5, "a triangle is flat or faces down");
        cells -= area / 2.0;
        let (low, high) = ((a.min(b).min(c) - 1e-6).ceil().as_ivec2(), (a.max(b).max(c) + 1e-6).floor().as_ivec2());
        for (x, y) in (low.y..=high.y).flat_map(|y| (low.x..=high.x).map(move |x| (x, y))) {
            let at = DVec2::new(x.into(), y.into());
            let weights =
                DVec3::new((b - at).perp_dot(c - at), (c - at).perp_dot(a - at), (a - at).perp_dot(b - at)) / area;
            if weights.min_element() > -1e-7 && height_m(x, y) != VOID {
                let mesh_m = weights.dot(corners.map(|corner| corner.z).into());
                worst_m = worst_m.max((mesh_m - f64::from(height_m(x, y))).abs());
            }
        }
    }
    (worst_m, cells)
}

/// Two tiles meshed on their own have the very same vertices where they meet.
fn assert_no_crack(a: &Path, b: &Path, is_shared: impl Fn(DVec3) -> bool, bound_m: f64) {
    let edge = |file: &Path| -> BTreeSet<[u32; 3]> {
        let [local, degrees] =
            [Coordinates::Local(Some(LonLat::new(1.5, 42.0))), Coordinates::LonLat].map(|coordinates| {
                open(&[file]).mesh(None, Detail::MaxErrorM(Some(bound_m)), coordinates).unwrap().positions
            });
        let shared = local.into_iter().zip(degrees).filter(|&(_, place)| is_shared(place));
        shared.map(|(position, _)| position.as_vec3().to_array().map(f32::to_bits)).collect()
    };
    let (a, b) = (edge(a), edge(b));
    assert!(a.len() > 20 && a == b, "{} and {} vertices", a.len(), b.len());
}

#[test]
fn every_sample_is_within_the_bound_and_the_report_is_the_true_error() {
    let folder = tempdir().unwrap();
    let cliffs = |x, y| if (x / 97 + y / 61) % 5 == 0 { 0 } else { hills(x, y) * 5 };
    let part = Bbox { west: 1.25, south: 42.5, east: 1.75, north: 42.75 };
    for (height_m, within, detail, bound_m, cells) in [
        (hills as fn(i32, i32) -> i16, None, Detail::MaxErrorM(None), 9.27, 1200.0 * 1200.0),
        (cliffs, None, Detail::MaxErrorM(Some(200.0)), 200.0, 1200.0 * 1200.0),
        (cliffs, Some(part), Detail::MaxErrorM(Some(3.0)), 3.0, 600.0 * 300.0),
        (hills, Some(part), Detail::MaxErrorM(Some(0.0)), 0.0, 600.0 * 300.0),
        (hills, None, Detail::Grid(77), 200.0, 1200.0 * 1200.0),
    ] {
        let surface = mesh(&[&write_hgt(folder.path(), "N42E001.hgt", height_m)], within, detail);
        let (worst_m, covered) = worst_error_m(&surface, DVec2::new(1.0, 43.0), height_m);
        assert!(worst_m <= bound_m + 1e-3, "{worst_m} m against {bound_m} m");
        assert_near(surface.max_error_m.into(), worst_m, 2e-3);
        assert_near(covered, cells, 1e-3);
    }
}

#[test]
fn a_plane_needs_only_the_corners_of_its_blocks() {
    let folder = tempdir().unwrap();
    let tile = write_hgt(folder.path(), "N42E001.hgt", |x, y| (3 * x - 2 * y) as i16);
    assert_eq!(mesh(&[&tile], None, Detail::MaxErrorM(Some(0.0))).positions.len(), 25);
}

#[test]
fn a_mosaic_is_one_mesh_across_the_date_line() {
    let folder = tempdir().unwrap();
    let west = write_hgt(folder.path(), "S17E179.hgt", hills);
    let east = write_hgt(folder.path(), "S17W180.hgt", |x, y| hills(x + 1200, y));
    let within = Bbox { west: 179.75, south: -16.5, east: -179.75, north: -16.25 };
    let surface = mesh(&[&west, &east], Some(within), Detail::MaxErrorM(Some(5.0)));
    let (worst_m, covered) = worst_error_m(&surface, DVec2::new(179.0, -16.0), hills);
    assert!(worst_m <= 5.001);
    assert_near(covered, 600.0 * 300.0, 1e-3);
}

#[test]
fn neighbours_meet_with_no_crack_even_through_voids() {
    let folder = tempdir().unwrap();
    let voided = |x: i32, y: i32| {
        let is_near = |(cx, cy): (i32, i32)| (x - cx).pow(2) + (y - cy).pow(2) < 900;
        if [(500, 1190), (1210, 300)].into_iter().any(is_near) { VOID } else { hills(x, y) }
    };
    let home = write_hgt(folder.path(), "N42E001.hgt", voided);
    let south = write_hgt(folder.path(), "N41E001.hgt", |x, y| voided(x, y + 1200));
    let east = write_hgt(folder.path(), "N42E002.hgt", |x, y| voided(x + 1200, y));
    assert_no_crack(&home, &south, |place| (place.y - 42.0).abs() < 1e-9, 20.0);
    assert_no_crack(&home, &east, |place| (place.x - 2.0).abs() < 1e-9, 12.0);
}

#[test]
#[ignore = "needs real data"]
fn the_pyrenees_are_within_the_bound_and_meet_their_neighbour() {
    let (andorra, catalonia) = (shared("data/dem/N42E001.hgt"), shared("data/dem/N41E001.hgt.zip"));
    let bytes = std::fs::read(&andorra).unwrap();
    let height_m = |x: i32, y: i32| i16::from_be_bytes(bytes.as_chunks().0[(y * 1201 + x) as usize]);
    for bound_m in [30.0, 10.0, 1.0] {
        let surface = mesh(&[&andorra], None, Detail::MaxErrorM(Some(bound_m)));
        assert!(worst_error_m(&surface, DVec2::new(1.0, 43.0), height_m).0 <= bound_m + 1e-3);
        assert_eq!(surface.voids_filled, 7652);
    }
    assert_no_crack(&andorra, &catalonia, |place| (place.y - 42.0).abs() < 1e-9, 10.0);
}
