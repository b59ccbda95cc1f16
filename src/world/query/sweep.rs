//! A ball among the triangles: how much room it has, what is in its way, and how it slides.

use glam::{DVec2, DVec3};

use super::triangle::{Triangle, Volume};
use super::{Against, Side, Space};

/// How far the eye keeps from everything. It holds the near plane at the widest lens.
pub const SKIN_M: f64 = 0.25;

const LONG_LINE_M: f64 = 20_000.0;
/// Room beyond this is not measured.
const ROOM_M: f64 = 1.0;
/// A sliding ball gathers the triangles this far around it at a time.
const GATHER_M: f64 = 4.0;
/// Enough for a whole tick along a wall at the highest speed allowed.
const MAX_STRIDES: usize = 512;
/// How far past the skin each push goes. Later ones overshoot, so that a ball in a crease settles.
const PUSH_MARGINS_M: [f64; 6] = [1e-6, 1e-5, 1e-4, 1e-3, 1e-3, 1e-3];

#[derive(Debug, Clone, Copy)]
pub struct Slide {
    pub end: DVec3,
    /// If it touched anything: what is left of the whole motion, along the surfaces that it met.
    pub deflected: Option<DVec3>,
}

impl Space {
    /// The distance to the nearest surface, up to a metre.
    pub fn room_m(&self, point: DVec3) -> f64 {
        closest(&self.gather(point, ROOM_M, Against::Everything), point).0
    }

    /// Whether the point is outside everything by a skin.
    pub fn is_free(&self, point: DVec3) -> bool {
        !self.is_inside(point) && self.is_clear(point, point, SKIN_M)
    }

    /// Whether a ball can move along the segment and touch no surface.
    pub fn is_clear(&self, from: DVec3, to: DVec3, radius_m: f64) -> bool {
        self.first_touch(from, to, radius_m, Against::Everything).is_none()
    }

    /// The segments of a line that a ball cannot pass along, each by its index, with the altitude to rise above.
    /// If a very long line runs underground, only that is reported, which spares building the ground along it.
    pub fn obstacles(&self, line: &[DVec3], radius_m: f64) -> Vec<(usize, f64)> {
        let mut found = Vec::new();
        if line.windows(2).map(|pair| pair[0].distance(pair[1])).sum::<f64>() > LONG_LINE_M {
            let grounds_m = self.world.grounds_m(&line[1..].iter().map(|point| point.truncate()).collect::<Vec<_>>());
            found.extend(grounds_m.into_iter().enumerate().filter(|&(index, ground_m)| line[index + 1].z < ground_m));
        }
        if found.is_empty() {
            self.add_obstacles(line, 0, radius_m, &mut found);
        }
        found
    }

    fn add_obstacles(&self, line: &[DVec3], first: usize, radius_m: f64, found: &mut Vec<(usize, f64)>) {
        if let [from, to] = *line {
            let touched_m = self.first_touch(from, to, radius_m, Against::Everything);
            let top_m = touched_m.or_else(|| self.is_inside(from).then_some(from.z));
            let highest = |top_m: f64| top_m.max(self.surface_m(from.truncate())).max(self.surface_m(to.truncate()));
            found.extend(top_m.map(|top_m| (first, highest(top_m))));
            return;
        }
        let bounds = line.iter().map(|&point| Volume::around(point, point, radius_m)).reduce(Volume::union);
        if line.len() > 2 && bounds.and_then(|bounds| self.side(bounds)) != Some(Side::Above) {
            let middle = line.len() / 2;
            self.add_obstacles(&line[..=middle], first, radius_m, found);
            self.add_obstacles(&line[middle..], first + middle, radius_m, found);
        }
    }

    /// Moves a ball as far as it can go, along whatever it meets. The line from start to end crosses nothing.
    ///
    /// No stride is as long as the room around its start, so none can pass through a surface, however thin.
    pub fn slide(&self, from: DVec3, mut motion: DVec3, against: Against) -> Slide {
        let unhindered = Slide { end: from + motion, deflected: None };
        if self.first_touch(from, unhindered.end, SKIN_M, against).is_none() {
            return unhindered;
        }
        let (mut centre, mut near) = (from, self.gather(from, GATHER_M, against));
        let chord_radius_m = closest(&near, from).0.min(SKIN_M) / 2.0;
        let (mut at, mut share_left, mut first_contact) = (from, 1.0_f64, None);
        for _ in 0..MAX_STRIDES {
            if share_left <= 0.0 || motion == DVec3::ZERO {
                break;
            }
            if at.distance(centre) > GATHER_M - 2.0 * ROOM_M {
                (centre, near) = (at, self.gather(at, GATHER_M, against));
            }
            let room_m = closest(&near, at).0;
            let share = share_left.min(0.7 * room_m / motion.length());
            let aim = at + motion * share;
            // One that starts nearer than a skin keeps the room that it has.
            match push_out(&near, aim, room_m.min(SKIN_M), &mut motion).filter(|next| next.distance(at) < room_m) {
                Some(next) => at = next,
                None => motion = DVec3::ZERO,
            }
            first_contact = first_contact.or((at != aim).then_some(at));
            share_left -= share;
        }
        match first_contact {
            None if share_left <= 0.0 || motion == DVec3::ZERO => unhindered,
            // It went round a corner, which frames between two ticks would cut.
            Some(contact) if self.first_touch(from, at, chord_radius_m, against).is_some() => {
                Slide { end: contact, deflected: Some(motion) }
            }
            _ => Slide { end: at, deflected: Some(motion) },
        }
    }

    /// The nearest point that passes, within 300 m, to which a ball can move level and straight.
    pub fn nearest_in_sight(&self, from: DVec3, radius_m: f64, passes: impl Fn(DVec3) -> bool) -> Option<DVec3> {
        if passes(from) {
            return Some(from);
        }
        let spoke = |index: u32| DVec2::from_angle(f64::from(index * 15).to_radians()).extend(0.0);
        let (mut spokes, mut reached_m) = ((0..24).map(spoke).collect::<Vec<_>>(), 0.0_f64);
        while reached_m < 300.0 {
            let next_m = 1.2 * reached_m + 0.5;
            spokes.retain(|&spoke| self.is_clear(from + spoke * reached_m, from + spoke * next_m, radius_m));
            if let Some(found) = spokes.iter().map(|&spoke| from + spoke * next_m).find(|&point| passes(point)) {
                return Some(found);
            }
            reached_m = next_m;
        }
        None
    }

    /// The point itself if a ball can rise from it to the sky, else the nearest in sight with room to do so.
    pub fn way_out(&self, from: DVec3, radius_m: f64) -> Option<DVec3> {
        self.nearest_in_sight(from, radius_m, |point| {
            let (start, radius_m) =
                if point == from { (point, radius_m) } else { (point + DVec3::Z * SKIN_M, 2.0 * SKIN_M) };
            self.is_clear(start, start + DVec3::Z * 2000.0, radius_m)
        })
    }

    /// The nearest place that is outside everything by a skin, and is no closed hollow between a building's parts.
    pub fn nearest_free(&self, point: DVec3) -> DVec3 {
        const OFF_M: f64 = SKIN_M * 1.01;
        let above_ground =
            |place: DVec3, height_m: f64| place.with_z(place.z.max(self.world.ground_m(place.truncate()) + height_m));
        let start = above_ground(point, 0.0);
        for reach_m in [2.0, 16.0, 128.0] {
            // Slopes need more height for the same room.
            let mut places = [1.0, 1.5, 3.0, 8.0].map(|skins| above_ground(point, skins * OFF_M)).to_vec();
            self.each_triangle(Volume::around(start, start, reach_m), Against::Solids, |triangle| {
                let outside = triangle.closest(start) + triangle.normal().normalize_or_zero() * OFF_M;
                places.push(above_ground(outside, 2.0 * OFF_M));
            });
            places.retain(|place| place.distance(start) <= reach_m);
            places.sort_by(|a, b| a.distance_squared(start).total_cmp(&b.distance_squared(start)));
            if let Some(&free) =
                places.iter().find(|&&place| self.is_free(place) && self.way_out(place, 0.9 * SKIN_M).is_some())
            {
                return free;
            }
        }
        let mut above = point.with_z(self.surface_m(point.truncate()) + OFF_M);
        while !self.is_free(above) {
            above.z += ROOM_M;
        }
        above
    }

    /// The top of a triangle that the ball touches on the first piece of the segment where it touches any.
    fn first_touch(&self, from: DVec3, to: DVec3, radius_m: f64, against: Against) -> Option<f64> {
        self.first_along(&|share| from.lerp(to, share), [(0.0, from), (1.0, to)], radius_m, &mut |start, end| {
            let mut top_m = None;
            self.each_triangle(Volume::around(start, end, radius_m), against, |triangle| {
                if triangle.touches(start, end, radius_m) {
                    top_m = Some(triangle.bounds().max.z.max(top_m.unwrap_or(f64::MIN)));
                }
            });
            top_m
        })
    }

    fn gather(&self, centre: DVec3, reach_m: f64, against: Against) -> Vec<Triangle> {
        let mut near = Vec::new();
        self.each_triangle(Volume::around(centre, centre, reach_m), against, |triangle| near.push(*triangle));
        near
    }
}

/// The distance to the nearest of the triangles, up to `ROOM_M`, and the point on it.
fn closest(triangles: &[Triangle], point: DVec3) -> (f64, DVec3) {
    let mut best = (ROOM_M, point);
    for triangle in triangles {
        if triangle.bounds().overlaps(&Volume::around(point, point, best.0)) && triangle.plane_is_within(point, best.0)
        {
            let on = triangle.closest(point);
            best = if on.distance(point) < best.0 { (on.distance(point), on) } else { best };
        }
    }
    best
}

/// Pushes the point until it has room, taking from `motion` what goes into each surface. `None` in a wedge.
fn push_out(triangles: &[Triangle], mut point: DVec3, room_m: f64, motion: &mut DVec3) -> Option<DVec3> {
    for margin_m in PUSH_MARGINS_M {
        let (distance_m, on) = closest(triangles, point);
        if distance_m >= room_m {
            return Some(point);
        }
        let normal = (point - on).try_normalize()?;
        point = on + normal * (room_m + margin_m);
        *motion -= normal * motion.dot(normal).min(0.0);
    }
    None
}
