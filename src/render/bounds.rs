//! Boxes in the render frame, and the convex volumes that they are culled against.

use glam::DVec3;

use crate::geo::{EARTH_RADIUS_M, Frame};

/// An oriented box.
#[derive(Debug, Clone, Copy)]
pub struct Bounds {
    pub centre: DVec3,
    /// Unit steps along world x, y and z.
    pub axes: [DVec3; 3],
    pub half_m: DVec3,
}

impl Bounds {
    /// Holds a box of the world frame, which the Earth's curve bends.
    pub fn around(frame: &Frame, min: DVec3, max: DVec3) -> Self {
        let (middle, half) = ((min + max) / 2.0, (max - min) / 2.0);
        let centre = frame.to_render(middle);
        let [x, y] = [DVec3::X, DVec3::Y].map(|step| (frame.to_render(middle + step) - centre).normalize());
        let up = x.cross(y).normalize();
        let sag_m = half.truncate().length_squared() / (2.0 * EARTH_RADIUS_M);
        let spread = 1.001 + max.z.max(0.0) / EARTH_RADIUS_M;
        let half_m = DVec3::new(half.x * spread, half.y * spread, half.z + sag_m * 0.55) + 0.01;
        Self { centre: centre - up * (sag_m / 2.0), axes: [x, up.cross(x), up], half_m }
    }

    /// With room for things this tall on it, which overhang its sides by this much.
    pub fn grown(mut self, height_m: f64, overhang_m: f64) -> Self {
        self.centre += self.axes[2] * (height_m / 2.0);
        self.half_m += DVec3::new(overhang_m, overhang_m, height_m / 2.0);
        self
    }

    pub fn distance_m(&self, point: DVec3) -> f64 {
        (self.local(point - self.centre).abs() - self.half_m).max(DVec3::ZERO).length()
    }

    /// Half the box's extent along a direction.
    pub fn reach_m(&self, direction: DVec3) -> f64 {
        self.local(direction).abs().dot(self.half_m)
    }

    /// Cut across its longest side.
    pub fn halves(mut self) -> [Self; 2] {
        let axis = self.half_m.max_position();
        self.half_m[axis] /= 2.0;
        [-1.0, 1.0].map(|side| Self { centre: self.centre + self.axes[axis] * (side * self.half_m[axis]), ..self })
    }

    /// One quarter of its plan, with room for the world frame's distortion.
    pub fn quarter(mut self, [east, north]: [bool; 2]) -> Self {
        for (axis, far) in [east, north].into_iter().enumerate() {
            self.centre += self.axes[axis] * self.half_m[axis] * if far { 0.5 } else { -0.5 };
            self.half_m[axis] *= 0.53;
        }
        self
    }

    fn local(&self, vector: DVec3) -> DVec3 {
        DVec3::from_array(self.axes.map(|axis| axis.dot(vector)))
    }
}

/// The points p with normal · p ≥ offset for every plane.
pub struct Volume(Vec<(DVec3, f64)>);

impl Volume {
    /// From each plane's inward normal and a point on it.
    pub fn new(planes: impl IntoIterator<Item = (DVec3, DVec3)>) -> Self {
        Self(planes.into_iter().map(|(normal, point)| (normal, normal.dot(point))).collect())
    }

    /// Never false for a box that does.
    pub fn touches(&self, bounds: &Bounds) -> bool {
        self.0.iter().all(|&(normal, offset)| normal.dot(bounds.centre) + bounds.reach_m(normal) >= offset)
    }
}
