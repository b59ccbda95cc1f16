//! Walls, closed solids and the thirteen roofs, against geometry worked by hand.

use std::f64::consts::{PI, TAU};

use facett::city::RoofShape::{self, *};
use facett::city::{Courses, FaceKind, Finish, Pattern, Polygon, Roof, Solid};
use glam::{DVec2, dvec2};
use proptest::prelude::*;

use super::map::{Ring, rectangle};
use super::measure::*;

pub const SHAPES: [RoofShape; 13] =
    [Gabled, Flat, Hipped, Pyramidal, Skillion, HalfHipped, Saltbox, Round, Gambrel, Mansard, Dome, Onion, Cone];

fn polygon(outer: Ring, holes: &[Ring]) -> Polygon {
    let ring = |ring: &Ring| Polygon::new(ring.iter().copied().map(DVec2::from).collect()).outer;
    Polygon { outer: ring(&outer), holes: holes.iter().map(|hole| ring(hole).into_iter().rev().collect()).collect() }
}

fn circle(radius_m: f64, corners: u32) -> Ring {
    (0..corners)
        .map(|corner| (DVec2::from_angle(TAU * f64::from(corner) / f64::from(corners)) * radius_m).into())
        .collect()
}

fn ell() -> Polygon {
    polygon(vec![(0.0, 0.0), (30.0, 0.0), (30.0, 10.0), (10.0, 10.0), (10.0, 30.0), (0.0, 30.0)], &[])
}

fn tee() -> Polygon {
    let corners = [(0, 0), (30, 0), (30, 10), (20, 10), (20, 30), (10, 30), (10, 10), (0, 10)];
    polygon(corners.map(|(x, y)| (x.into(), y.into())).to_vec(), &[])
}

fn courtyard() -> Polygon {
    polygon(rectangle(0.0, 0.0, 40.0, 40.0), &[rectangle(10.0, 10.0, 30.0, 30.0)])
}

fn plans() -> Vec<Polygon> {
    let arm = [(15.0, -5.0), (15.0, 5.0), (5.0, 5.0)].map(DVec2::from);
    let cross = [DVec2::X, DVec2::Y, -DVec2::X, -DVec2::Y]
        .into_iter()
        .flat_map(|turn| arm.map(|corner| turn.rotate(corner).into()));
    let teeth = (0..6).flat_map(|tooth| {
        [(0.0, 6.0), (0.0, 14.0), (4.0, 14.0), (4.0, 6.0)].map(|(x, y)| (x + 8.0 * f64::from(tooth), y))
    });
    vec![
        polygon(rectangle(0.0, 0.0, 24.0, 12.0), &[]),
        polygon(rectangle(0.0, 0.0, 10.0, 10.0), &[]),
        polygon(rectangle(0.0, 0.0, 60.0, 0.4), &[]),
        polygon(vec![(0.0, 0.0), (20.0, 0.0), (3.0, 9.0)], &[]),
        polygon(circle(9.0, 48), &[]),
        polygon(circle(20.0, 24), &[circle(12.0, 24)]),
        polygon(cross.collect(), &[]),
        polygon(teeth.chain([(44.0, 0.0), (0.0, 0.0)]).collect(), &[]),
        polygon(
            rectangle(0.0, 0.0, 70.0, 40.0),
            &[rectangle(10.0, 10.0, 30.0, 30.0), rectangle(40.0, 10.0, 60.0, 30.0)],
        ),
        // A yard that touches the outer wall at one point.
        polygon(rectangle(0.0, 0.0, 30.0, 30.0), &[vec![(0.0, 0.0), (20.0, 10.0), (10.0, 20.0)]]),
        ell(),
        tee(),
        courtyard(),
    ]
}

/// Walls of 6 m under a roof of 4 m.
fn house(plan: Polygon, shape: RoofShape) -> Solid {
    let finish = |color| Finish { color, pattern: Pattern::Plain, courses: Courses::None };
    let height_m = if shape == Flat { 0.0 } else { 4.0 };
    let roof = Roof { shape, height_m, direction_deg: None, across: false, finish: finish([200, 0, 0]) };
    Solid {
        source: String::new(),
        plan,
        min_height_m: 0.0,
        height_m: 10.0,
        height_guessed: false,
        roof,
        wall: finish([9; 3]),
    }
}

fn turned(plan: &Polygon, angle_rad: f64, shift: DVec2) -> Polygon {
    let ring =
        |ring: &Vec<DVec2>| ring.iter().map(|&corner| DVec2::from_angle(angle_rad).rotate(corner) + shift).collect();
    Polygon { outer: ring(&plan.outer), holes: plan.holes.iter().map(ring).collect() }
}

#[track_caller]
fn assert_tops(solid: &Solid, expected: &[(f64, f64, f64)]) {
    for &(x, y, height_m) in expected {
        assert_near(top_m(&mesh_of(solid, 0.0), dvec2(x, y)).unwrap(), height_m, 0.01);
    }
}

#[test]
fn polygons_measure_as_by_hand() {
    let far = dvec2(2e5, -2e5);
    for (plan, area_m2, perimeter_m, centroid) in
        [(ell(), 500.0, 120.0, dvec2(11.0, 11.0)), (courtyard(), 1200.0, 240.0, dvec2(20.0, 20.0))]
    {
        let plan = turned(&plan, 0.0, far);
        assert_eq!((plan.area_m2(), plan.perimeter_m(), plan.centroid() - far), (area_m2, perimeter_m, centroid));
        assert!(!plan.contains(plan.centroid()) && plan.contains(plan.interior_point()) && plan.contains(far + 5.0));
    }
}

#[test]
fn every_roof_on_every_plan_is_closed_outward_and_as_tall_as_stated() {
    for (number, plan) in plans().iter().enumerate() {
        for (angle_rad, shift) in [(0.0, DVec2::ZERO), (0.5, dvec2(-2e5, 1e5)), (PI / 4.0, DVec2::ZERO)] {
            for shape in SHAPES {
                let solid = house(turned(plan, angle_rad, shift), shape);
                let (mesh, case) = (mesh_of(&solid, 0.0), format!("plan {number}, {shape:?}, {angle_rad}"));
                assert!(is_closed(&mesh) && faces_are_true(&mesh) && !solid.roof_falls_back(), "{case}");
                assert!((6.0..10.001).contains(&(volume_m3(&mesh) / plan.area_m2())), "{case}");
                assert_near(mesh.positions.iter().map(|corner| corner.z).fold(0.0, f64::max), 10.0, 1e-3);
                let coarse = [0.5, 2.0, 8.0].map(|tolerance_m| mesh_of(&solid, tolerance_m));
                assert!(coarse.iter().all(|mesh| is_closed(mesh) && volume_m3(mesh) > 0.0), "{case}");
            }
        }
    }
}

#[test]
fn roofs_hold_the_volumes_of_geometry() {
    // Over 24 × 12 m: a wedge, a wedge less two corners, a pyramid, half an elliptic cylinder, a cloister vault.
    let shapes = [
        (Gabled, 576.0),
        (Skillion, 576.0),
        (Saltbox, 576.0),
        (Hipped, 480.0),
        (Pyramidal, 384.0),
        (Round, 288.0 * PI),
        (Dome, 768.0),
    ];
    for (shape, roof_m3) in shapes {
        let curved = matches!(shape, Round | Dome);
        assert_near(
            volume_m3(&mesh_of(&house(plans()[0].clone(), shape), 0.0)) - 1728.0,
            roof_m3,
            if curved { 15.0 } else { 0.1 },
        );
    }
    let tower = polygon(circle(9.0, 48), &[]);
    assert_near(volume_m3(&mesh_of(&house(tower.clone(), Cone), 0.0)) / tower.area_m2(), 6.0 + 4.0 / 3.0, 1e-6);
    let volumes_m3 = [Hipped, HalfHipped, Gabled, Gambrel, Round]
        .map(|shape| volume_m3(&mesh_of(&house(plans()[0].clone(), shape), 0.0)));
    assert!(volumes_m3.is_sorted_by(|a, b| a + 5.0 < *b), "{volumes_m3:?}");
    assert!(
        mesh_of(&house(tower, Onion), 0.0).faces.iter().any(|face| face.kind == FaceKind::Roof && face.normal.z < -0.1)
    );
}

#[test]
fn walls_face_outwards_in_ells_and_courtyards_and_have_their_own_corners() {
    for plan in [ell(), courtyard()] {
        let mesh = mesh_of(&house(plan.clone(), Flat), 0.0);
        let walls: Vec<_> = mesh.faces.iter().filter(|face| face.kind == FaceKind::Wall).collect();
        assert_eq!((walls.len(), mesh.positions.len()), (plan.sides().count(), 6 * walls.len()));
        for wall in walls {
            let out = wall.normal.truncate();
            let middle = wall.origin.truncate() + out.perp() * wall.size_m.x / 2.0;
            assert!(plan.contains(middle - out * 0.1) && !plan.contains(middle + out * 0.1) && wall.size_m.y == 10.0);
        }
    }
}

#[test]
fn a_ridge_follows_the_long_side_whatever_nodes_lie_on_the_walls() {
    let noded = vec![
        (0.0, 0.0),
        (5.0, 0.004),
        (10.0, 0.0),
        (15.0, -0.004),
        (20.0, 0.0),
        (24.0, 0.0),
        (24.0, 12.0),
        (18.0, 12.0),
        (9.0, 12.0),
        (0.0, 12.0),
    ];
    for start in 0..noded.len() {
        let mut solid = house(polygon([&noded[start..], &noded[..start]].concat(), &[]), Gabled);
        assert_tops(&solid, &[(0.5, 6.0, 10.0), (23.5, 6.0, 10.0), (12.0, 3.0, 8.0)]);
        assert_eq!(mesh_of(&solid, 0.0).faces.len(), 7);
        solid.roof.across = true;
        assert_tops(&solid, &[(12.0, 0.5, 10.0), (12.0, 11.5, 10.0), (6.0, 6.0, 8.0)]);
        solid.roof.shape = Hipped;
        assert_tops(&solid, &[(12.0, 5.0, 10.0), (12.0, 7.0, 10.0), (6.0, 6.0, 8.0)]);
    }
}

#[test]
fn a_slope_faces_its_direction() {
    for (direction_deg, low, high) in [
        (180.0, (12.0, 0.0), (12.0, 12.0)),
        (0.0, (12.0, 12.0), (12.0, 0.0)),
        (90.0, (24.0, 6.0), (0.0, 6.0)),
        (270.0, (0.0, 6.0), (24.0, 6.0)),
    ] {
        let mut solid = house(plans()[0].clone(), Skillion);
        solid.roof.direction_deg = Some(direction_deg);
        assert_tops(&solid, &[(low.0, low.1, 6.0), (high.0, high.1, 10.0), (12.0, 6.0, 8.0)]);
    }
}

#[test]
fn ridges_meet_on_ells_tees_and_courtyards() {
    assert_tops(
        &house(ell(), Hipped),
        &[(5.0, 5.0, 10.0), (24.0, 5.0, 10.0), (5.0, 24.0, 10.0), (29.0, 5.0, 6.8), (9.0, 9.0, 6.8)],
    );
    assert_tops(&house(ell(), Gabled), &[(5.0, 5.0, 10.0), (29.9, 5.0, 10.0), (5.0, 29.9, 10.0), (20.0, 9.0, 6.8)]);
    assert_tops(
        &house(tee(), Gabled),
        &[(0.1, 5.0, 10.0), (29.9, 5.0, 10.0), (15.0, 29.9, 10.0), (15.0, 9.0, 10.0), (11.0, 20.0, 6.8)],
    );
    for shape in [Hipped, Gabled] {
        assert_tops(
            &house(courtyard(), shape),
            &[(20.0, 5.0, 10.0), (35.0, 35.0, 10.0), (20.0, 9.0, 6.8), (1.0, 20.0, 6.8)],
        );
        assert_eq!(top_m(&mesh_of(&house(courtyard(), shape), 0.0), dvec2(20.0, 20.0)), None);
    }
}

#[test]
fn far_solids_become_boxes_that_keep_their_bulk_and_roof_colour() {
    for plan in [plans()[4].clone(), plans()[7].clone(), ell()] {
        let solid = house(plan, Hipped);
        let meshes = [0.0, 0.5, 2.0, 16.0].map(|tolerance_m| mesh_of(&solid, tolerance_m));
        assert!(meshes.is_sorted_by(|a, b| a.triangles.len() >= b.triangles.len()) && meshes[3].triangles.len() <= 12);
        assert_near(volume_m3(&meshes[3]) / volume_m3(&meshes[0]), 1.0, 0.15);
        assert!(meshes[3].faces.iter().any(|face| face.kind == FaceKind::Roof && face.finish == solid.roof.finish));
    }
}

proptest! {
    #![proptest_config(super::fuzz::seeded(150))]

    /// Whole metres make walls line up and events coincide, which is what breaks skeletons.
    #[test]
    fn any_skyline_plan_takes_any_roof(columns in prop::collection::vec((1..5u8, 1..9u8, 1..9u8), 1..12), shape in 0..13usize) {
        let (mut south, mut north, mut x) = (Ring::new(), Ring::new(), 0.0);
        for (width, down, up) in columns {
            south.extend([x, x + f64::from(width)].map(|x| (x, -f64::from(down))));
            north.extend([x, x + f64::from(width)].map(|x| (x, f64::from(up))));
            x += f64::from(width);
        }
        south.extend(north.into_iter().rev());
        south.dedup();
        let solid = house(polygon(south, &[]), SHAPES[shape]);
        let mesh = mesh_of(&solid, 0.0);
        prop_assert!(is_closed(&mesh) && faces_are_true(&mesh) && !solid.roof_falls_back());
    }
}

#[test]
fn a_thin_wall_round_a_courtyard_has_no_windows() {
    // The south wing is 1 m deep, and the others 5 m or more.
    let mut solid = house(polygon(rectangle(0.0, 0.0, 40.0, 40.0), &[rectangle(5.0, 1.0, 35.0, 30.0)]), Flat);
    solid.wall.pattern = Pattern::Flats;
    let mesh = mesh_of(&solid, 0.0);
    let blank = mesh.faces.iter().filter(|face| face.kind == FaceKind::Wall && face.finish.pattern == Pattern::Plain);
    assert_eq!(Vec::from_iter(blank.map(|face| face.origin.y)), [0.0, 1.0]);
}
