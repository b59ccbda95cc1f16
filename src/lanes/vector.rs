//! Three floats in each lane: a direction, a position or a colour.

use std::ops::{Add, Mul, Sub};

use super::value::{methods, other_operators};
use super::{F, Lanes, U, mergeable};

mergeable! {
    pub struct V3 {
        x: F<L>,
        y: F<L>,
        z: F<L>,
    }
}

other_operators! {
    Add, V3<L> => Self: add(self, other: Self) = Self::new(self.x + other.x, self.y + other.y, self.z + other.z);
    Sub, V3<L> => Self: sub(self, other: Self) = Self::new(self.x - other.x, self.y - other.y, self.z - other.z);
    Mul, V3<L> => Self: mul(self, other: Self) = Self::new(self.x * other.x, self.y * other.y, self.z * other.z);
    Mul<F<L>>, V3<L> => Self: mul(self, scale: F<L>) = self * Self::splat(scale);
    Mul<f32>, V3<L> => Self: mul(self, scale: f32) = self * self.x.0.f(scale);
}

impl<L: Lanes> V3<L> {
    #[inline(always)]
    pub fn new(x: F<L>, y: F<L>, z: F<L>) -> Self {
        Self { x, y, z }
    }

    #[inline(always)]
    pub fn splat(value: F<L>) -> Self {
        Self::new(value, value, value)
    }

    /// The floats in the first three words of a row.
    #[inline(always)]
    pub fn from_row([x, y, z, _]: [U<L>; 4]) -> Self {
        Self::new(x.reinterpret(), y.reinterpret(), z.reinterpret())
    }

    methods! {
        dot(self, other: Self) -> F<L> = self.x * other.x + self.y * other.y + self.z * other.z;
        length(self) -> F<L> = self.dot(self).sqrt();
        normalize(self) -> Self = self * (1.0 / self.dot(self).max(1e-20).sqrt());
        max(self, other: Self) -> Self = Self::new(self.x.max(other.x), self.y.max(other.y), self.z.max(other.z));
        mix(self, other: Self, share: F<L>) -> Self = self + (other - self) * share;
        cross(self, other: Self) -> Self = Self::new(
            self.y * other.z - self.z * other.y,
            self.z * other.x - self.x * other.z,
            self.x * other.y - self.y * other.x,
        );
    }
}
