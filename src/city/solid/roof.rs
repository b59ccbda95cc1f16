//! The roof shapes, by three constructions: a profile along one straight ridge, a profile over the straight
//! skeleton, and rings drawn in towards a centre.

use std::f64::consts::{FRAC_PI_2, TAU};

use glam::{DVec2, DVec3, dvec2};

use super::outline::TightBox;
use super::skeleton::skeleton;
use super::surface::{Surface, pairs};
use crate::city::{Polygon, Roof, RoofShape};

/// Profiles run from the eaves (x = 0) to the ridge or centre (x = 1), and y is the share of the rise.
const STRAIGHT: [DVec2; 2] = [DVec2::ZERO, DVec2::ONE];
const GAMBREL: [DVec2; 3] = [DVec2::ZERO, dvec2(0.32, 0.68), DVec2::ONE];
const SALTBOX: [DVec2; 3] = [DVec2::ZERO, dvec2(0.68, 1.0), DVec2::X];
const ONION: [DVec2; 9] = [
    dvec2(0.28, 0.0),
    dvec2(0.08, 0.1),
    dvec2(0.0, 0.24),
    dvec2(0.06, 0.38),
    dvec2(0.28, 0.52),
    dvec2(0.58, 0.63),
    dvec2(0.8, 0.73),
    dvec2(0.93, 0.85),
    DVec2::ONE,
];

/// A plan that fills this much of its box takes one straight ridge.
const BOXY_SHARE: f64 = 0.84;

/// A half hip starts this far up the gable.
const HALF_HIP_SHARE: f64 = 0.6;

/// `None` if the plan has no sound skeleton.
pub fn surface(plan: &Polygon, roof: &Roof, tolerance_m: f64) -> Option<Surface> {
    use RoofShape::*;
    let tight = TightBox::around(&plan.outer);
    let uphill = uphill(roof, &tight);
    let boxy = plan.holes.is_empty() && plan.area_m2() > BOXY_SHARE * tight.area_m2();
    let oriented = roof.across || roof.direction_deg.is_some();
    // A chord of a quarter circle cut in n strays from it by about 0.3 / n² of the radius.
    let steps = (0.3 * roof.height_m / tolerance_m).sqrt().ceil().clamp(2.0, 6.0) as usize;
    let profile = match roof.shape {
        Gambrel => GAMBREL.to_vec(),
        Round | Dome => quarter_circle(steps),
        Onion => ONION.into_iter().step_by(if steps > 2 { 1 } else { 2 }).collect(),
        _ => STRAIGHT.to_vec(),
    };
    match roof.shape {
        Flat => Some(Surface::over(plan, |_| 1.0)),
        Skillion => Some(sloping(plan, uphill)),
        Saltbox => Some(sloping(plan, uphill).bent(&SALTBOX)),
        Gabled | Gambrel | Round if boxy || oriented => Some(sloping(plan, uphill).bent(&mirrored(&profile))),
        Gabled | Gambrel | Round => Some(to_unit_height(with_gables(skeleton(plan)?, 1.0)).bent(&profile)),
        Hipped | HalfHipped => {
            let gable_share = if roof.shape == Hipped { 0.0 } else { HALF_HIP_SHARE };
            hipped(plan, (boxy && (oriented || roof.shape == HalfHipped)).then_some(uphill), gable_share)
        }
        Mansard => {
            let surface = skeleton(plan)?;
            let knee = dvec2((0.3 * roof.height_m / highest(&surface)).clamp(0.01, 0.4), 0.75);
            Some(to_unit_height(surface).bent(&[DVec2::ZERO, knee, DVec2::ONE]))
        }
        Pyramidal | Cone | Dome | Onion => pointed(plan, &profile, matches!(roof.shape, Cone | Onion)).or_else(|| {
            let profile = if roof.shape == Onion { quarter_circle(steps) } else { profile };
            Some(to_unit_height(skeleton(plan)?).bent(&profile))
        }),
    }
}

/// Works on any plan.
pub fn plain_gable(plan: &Polygon, roof: &Roof) -> Surface {
    sloping(plan, uphill(roof, &TightBox::around(&plan.outer))).bent(&mirrored(&STRAIGHT))
}

/// The way up the slope, across the ridge.
fn uphill(roof: &Roof, tight: &TightBox) -> DVec2 {
    let Some(direction_deg) = roof.direction_deg else {
        return if roof.across { tight.along } else { tight.along.perp() };
    };
    let (east, north) = libm::sincos(direction_deg.to_radians());
    let stated = -dvec2(east, north);
    // A compass point is a rough word for the nearest wall. Other angles were measured.
    let reach = if direction_deg % 22.5 == 0.0 { 0.9 } else { 0.9995 };
    let square_on = [tight.along, -tight.along, tight.along.perp(), -tight.along.perp()];
    square_on.into_iter().find(|axis| axis.dot(stated) > reach).unwrap_or(stated)
}

/// The least and the range of the plan's reach along an axis.
fn span(plan: &Polygon, axis: DVec2) -> (f64, f64) {
    let reach = plan.outer.iter().map(|corner| corner.dot(axis));
    let (min, max) = reach.fold((f64::MAX, f64::MIN), |(min, max), reach| (min.min(reach), max.max(reach)));
    (min, max - min)
}

fn sloping(plan: &Polygon, uphill: DVec2) -> Surface {
    let (start_m, width_m) = span(plan, uphill);
    Surface::over(plan, |corner| (corner.dot(uphill) - start_m) / width_m)
}

/// From eaves to eaves.
fn mirrored(profile: &[DVec2]) -> Vec<DVec2> {
    let rising = profile.iter().map(|knot| dvec2(knot.x / 2.0, knot.y));
    rising.clone().chain(rising.rev().skip(1).map(|knot| dvec2(1.0 - knot.x, knot.y))).collect()
}

fn quarter_circle(steps: usize) -> Vec<DVec2> {
    let knots = (0..steps).map(|step| libm::sincos(FRAC_PI_2 * step as f64 / steps as f64));
    knots.map(|(sin, cos)| dvec2(1.0 - cos, sin)).chain([DVec2::ONE]).collect()
}

fn highest(surface: &Surface) -> f64 {
    surface.points.iter().map(|point| point.z).fold(f64::MIN_POSITIVE, f64::max)
}

fn to_unit_height(mut surface: Surface) -> Surface {
    let top = highest(&surface);
    surface.points.iter_mut().for_each(|point| point.z /= top);
    surface
}

/// The skeleton's ridge follows the long side, so a plan is stretched to make it cross `uphill` instead.
fn hipped(plan: &Polygon, uphill: Option<DVec2>, gable_share: f64) -> Option<Surface> {
    let (ridge, stretch) = uphill.map_or((DVec2::X, 1.0), |uphill| {
        let aspect = span(plan, uphill).1 / span(plan, uphill.perp()).1;
        (uphill.perp(), if aspect > 0.95 { 1.4 * aspect } else { 1.0 })
    });
    let scaled = |point: DVec2, factor: f64| point + ridge * ((point - plan.outer[0]).dot(ridge) * (factor - 1.0));
    let outer = plan.outer.iter().map(|&corner| scaled(corner, stretch)).collect();
    let mut surface = with_gables(skeleton(&Polygon { outer, holes: plan.holes.clone() })?, gable_share);
    surface.points.iter_mut().for_each(|point| *point = scaled(point.truncate(), 1.0 / stretch).extend(point.z));
    Some(to_unit_height(surface))
}

/// Stands the hips at the ends of a skeleton's ridges upright, over this share of their height.
fn with_gables(mut surface: Surface, share: f64) -> Surface {
    let mut sides_before = vec![0; surface.rim.len()];
    surface.rim.iter().enumerate().for_each(|(side, chain)| sides_before[chain[1]] = side);
    let is_hip: Vec<bool> = surface.facets.iter().map(|facet| facet[0].len() == 3).collect();
    for (side, &before) in sides_before.iter().enumerate().filter(|&(side, _)| share > 0.0 && is_hip[side]) {
        // A side has the index of its first corner.
        let (after, apex) = (surface.facets[side][0][1], surface.facets[side][0][2]);
        let beyond = surface.facets[after].first().map_or(after, |ring| ring[1]);
        let [from, left, right, to] = [before, side, after, beyond].map(|index| surface.points[index]);
        let wall = (right - left).truncate();
        // How high the slopes on either side would climb if each crossed the whole wall.
        let climbs =
            [(left - from, wall), (to - right, -wall)].map(|(eaves, wall)| eaves.truncate().normalize().perp_dot(wall));
        if is_hip[before] || is_hip[after] || climbs.iter().any(|&climb| climb < 0.85 * wall.length()) {
            continue;
        }
        let across = climbs[1] / (climbs[0] + climbs[1]);
        let peak = left.lerp(right, across).with_z(climbs[0] * across);
        surface.points[apex] = surface.points[apex].lerp(peak, share);
        if share == 1.0 {
            surface.rim[side].insert(1, apex);
            surface.facets[side].clear();
            continue;
        }
        let knees = surface.add_ring([left, right].map(|corner| corner.lerp(peak, share)).into_iter());
        surface.rim[side].splice(1..1, knees.clone());
        surface.facets[side] = vec![vec![knees[0], knees[1], apex]];
        surface.facets[before][0].insert(2, knees[0]);
        surface.facets[after][0].push(knees[1]);
    }
    surface.facets.retain(|facet| !facet.is_empty());
    surface
}

/// `None` unless the centre sees every wall. A `round` roof on a plan of few sides stands on a level deck.
fn pointed(plan: &Polygon, profile: &[DVec2], round: bool) -> Option<Surface> {
    const ROUND_SIDES: usize = 16;
    let centre = plan.centroid();
    let clearance = plan.sides().map(|(start, end)| (end - start).normalize().perp_dot(centre - start));
    let radius_m = clearance.fold(f64::MAX, f64::min);
    if radius_m < 0.01 || !plan.holes.is_empty() {
        return None;
    }
    let on_circle = |step| centre + DVec2::from_angle(TAU * step as f64 / ROUND_SIDES as f64) * radius_m * 0.98;
    let decked = round && plan.outer.len() < 8;
    let base: Vec<DVec2> = if decked { (0..ROUND_SIDES).map(on_circle).collect() } else { plan.outer.clone() };
    let ring_at = |knot: DVec2| base.iter().map(move |corner| corner.lerp(centre, knot.x).extend(knot.y));
    let mut surface = Surface { convex_facets: true, ..Surface::over(plan, |_| 0.0) };
    let mut below = if decked || profile[0].x > 0.0 {
        let foot = surface.add_ring(ring_at(profile[0]));
        surface.facets[0].push(foot.iter().rev().copied().collect());
        foot
    } else {
        surface.facets.remove(0).remove(0)
    };
    for &knot in &profile[1..profile.len() - 1] {
        let above = surface.add_ring(ring_at(knot));
        surface.facets.extend(pairs(&below).zip(pairs(&above)).map(|([a, b], [d, c])| vec![vec![a, b, c, d]]));
        below = above;
    }
    let apex = surface.add_ring([DVec3::from((centre, 1.0))].into_iter())[0];
    surface.facets.extend(pairs(&below).map(|[a, b]| vec![vec![a, b, apex]]));
    Some(surface)
}
