//! Floats, words and masks with operators, and branching on masks.

use std::ops::{Add, BitAnd, BitOr, BitXor, Div, Mul, Neg, Not, Shl, Shr, Sub};

use super::{Bank, Lanes};

const EXPONENT_BITS: u32 = 0x7f80_0000;

/// A float in each lane.
#[derive(Clone, Copy)]
pub struct F<L: Lanes>(pub L, pub L::F);

/// A 32-bit word in each lane.
#[derive(Clone, Copy)]
pub struct U<L: Lanes>(pub L, pub L::U);

/// A truth value in each lane.
#[derive(Clone, Copy)]
pub struct M<L: Lanes>(pub L, pub L::M);

/// Lets a constant stand where lanes are expected. The traced shader freezes it, so nothing that varies may.
pub trait Spread<L: Lanes, T>: Copy {
    fn spread(self, lanes: L) -> T;
}

macro_rules! spread {
    ($($from:ty => $to:ident: |$value:ident, $lanes:pat_param| $body:expr;)*) => {$(
        impl<L: Lanes> Spread<L, $to<L>> for $from {
            #[inline(always)]
            fn spread(self, $lanes: L) -> $to<L> {
                let $value = self;
                $body
            }
        }
    )*};
}

spread! {
    f32 => F: |value, lanes| lanes.f(value);
    F<L> => F: |value, _| value;
    u32 => U: |value, lanes| lanes.u(value);
    U<L> => U: |value, _| value;
    M<L> => M: |value, _| value;
}

macro_rules! operators {
    ($($type:ident: $trait:ident $method:ident $primitive:ident;)*) => {$(
        impl<L: Lanes, R: Spread<L, $type<L>>> $trait<R> for $type<L> {
            type Output = Self;
            #[inline(always)]
            fn $method(self, other: R) -> Self {
                Self(self.0, self.0.$primitive(self.1, other.spread(self.0).1))
            }
        }
    )*};
}

operators! {
    F: Add add add; F: Sub sub sub; F: Mul mul mul; F: Div div div;
    U: Add add add_uint; U: Sub sub sub_uint; U: Mul mul mul_uint;
    U: BitAnd bitand and_uint; U: BitOr bitor or_uint; U: BitXor bitxor xor_uint;
    M: BitAnd bitand and; M: BitOr bitor or;
}

macro_rules! other_operators {
    ($($trait:ty, $type:ty => $output:ty: $method:ident($this:ident $(, $arg:ident: $with:ty)?) = $body:expr;)*) => {$(
        impl<L: Lanes> $trait for $type {
            type Output = $output;
            #[inline(always)]
            fn $method($this $(, $arg: $with)?) -> $output {
                $body
            }
        }
    )*};
}
pub(super) use other_operators;

other_operators! {
    Sub<F<L>>, f32 => F<L>: sub(self, other: F<L>) = other.0.f(self) - other;
    Div<F<L>>, f32 => F<L>: div(self, other: F<L>) = other.0.f(self) / other;
    Neg, F<L> => Self: neg(self) = 0.0 - self;
    Shl<u32>, U<L> => Self: shl(self, bits: u32) = Self(self.0, self.0.shl(self.1, bits));
    Shr<u32>, U<L> => Self: shr(self, bits: u32) = Self(self.0, self.0.shr(self.1, bits));
    Not, M<L> => Self: not(self) = Self(self.0, self.0.not(self.1));
}

/// Writes inherent methods that are one expression each.
macro_rules! methods {
    ($($(#[$doc:meta])* $name:ident($this:ident $(, $arg:ident: $type:ty)*) -> $output:ty = $body:expr;)*) => {$(
        $(#[$doc])*
        #[inline(always)]
        pub fn $name($this $(, $arg: $type)*) -> $output {
            $body
        }
    )*};
}
pub(super) use methods;

impl<L: Lanes> F<L> {
    methods! {
        min(self, other: impl Spread<L, Self>) -> Self = Self(self.0, self.0.min(self.1, other.spread(self.0).1));
        max(self, other: impl Spread<L, Self>) -> Self = Self(self.0, self.0.max(self.1, other.spread(self.0).1));
        abs(self) -> Self = Self(self.0, self.0.abs(self.1));
        sqrt(self) -> Self = Self(self.0, self.0.sqrt(self.1));
        floor(self) -> Self = Self(self.0, self.0.floor(self.1));
        fract(self) -> Self = self - self.floor();
        squared(self) -> Self = self * self;
        lt(self, other: impl Spread<L, Self>) -> M<L> = M(self.0, self.0.less(self.1, other.spread(self.0).1));
        gt(self, other: impl Spread<L, Self>) -> M<L> = other.spread(self.0).lt(self);
        /// Into [0, 1]; NaN becomes 0.
        saturate(self) -> Self = self.max(0.0).min(1.0);
        /// 0 at `from`, 1 at `to`, and level beyond them.
        ramp(self, from: f32, to: f32) -> Self = (self * (1.0 / (to - from)) - from / (to - from)).saturate();
        /// Eases a value in [0, 1].
        smooth(self) -> Self = self * self * (3.0 - self * 2.0);
        mix(self, other: impl Spread<L, Self>, share: Self) -> Self = (other.spread(self.0) - self) * share + self;
        truncate(self) -> U<L> = U(self.0, self.0.truncate(self.1));
        /// The greatest power of two that is no greater, and its reciprocal. For positive values.
        power_of_two(self) -> Self = (self.bits() & EXPONENT_BITS).reinterpret();
        per_power_of_two(self) -> Self = (self.0.u(EXPONENT_BITS - (1 << 23)) - (self.bits() & EXPONENT_BITS)).reinterpret();
        bits(self) -> U<L> = U(self.0, self.0.to_bits(self.1));
        /// e^-x for x ≥ 0, within 0.02, by the reciprocal of a series: smooth and falling, which is what haze needs.
        decay(self) -> Self = 1.0 / (self * (self * (self * 0.235 + 0.47) + 1.0) + 1.0);
    }
}

impl<L: Lanes> U<L> {
    #[inline(always)]
    pub(super) fn four(lanes: L, [a, b, c, d]: [L::U; 4]) -> [Self; 4] {
        [Self(lanes, a), Self(lanes, b), Self(lanes, c), Self(lanes, d)]
    }

    methods! {
        equals(self, other: impl Spread<L, Self>) -> M<L> = M(self.0, self.0.equal(self.1, other.spread(self.0).1));
        /// The number, read as two's complement.
        float(self) -> F<L> = F(self.0, self.0.to_float(self.1));
        /// The float with these bits.
        reinterpret(self) -> F<L> = F(self.0, self.0.with_bits(self.1));
        /// The number in `count` bits from bit `first`.
        field(self, first: u32, count: u32) -> F<L> = ((self >> first) & ((1 << count) - 1)).float();
        /// The four words at this index.
        load4(self, bank: Bank) -> [Self; 4] = Self::four(self.0, self.0.load4(bank, self.1));
        prefetch(self, bank: Bank) -> () = self.0.prefetch(bank, self.1);
        /// `load4`, where lanes mostly share the index.
        load4_shared(self, bank: Bank) -> [Self; 4] = Self::four(self.0, self.0.load4_shared(bank, self.1));
    }
}

impl<L: Lanes> M<L> {
    methods! {
        select(self, yes: impl Spread<L, F<L>>, no: impl Spread<L, F<L>>) -> F<L> =
            F(self.0, self.0.select(self.1, yes.spread(self.0).1, no.spread(self.0).1));
        /// The value here, and 0 elsewhere.
        keep(self, value: impl Spread<L, F<L>>) -> F<L> = F(self.0, self.0.keep(self.1, value.spread(self.0).1));
        select_word(self, yes: impl Spread<L, U<L>>, no: impl Spread<L, U<L>>) -> U<L> =
            U(self.0, self.0.select_uint(self.1, yes.spread(self.0).1, no.spread(self.0).1));
    }
}

/// Values that `when!` can choose between.
pub trait Merge<L: Lanes>: Copy {
    fn hold(self) -> Self;
    fn assign(self, mask: M<L>, value: Self) -> Self;
}

impl<L: Lanes> Merge<L> for F<L> {
    #[inline(always)]
    fn hold(self) -> Self {
        Self(self.0, self.0.hold(self.1))
    }

    #[inline(always)]
    fn assign(self, mask: M<L>, value: Self) -> Self {
        Self(self.0, self.0.assign(mask.1, self.1, value.1))
    }
}

impl<L: Lanes> Merge<L> for U<L> {
    #[inline(always)]
    fn hold(self) -> Self {
        Self(self.0, self.0.hold_uint(self.1))
    }

    #[inline(always)]
    fn assign(self, mask: M<L>, value: Self) -> Self {
        Self(self.0, self.0.assign_uint(mask.1, self.1, value.1))
    }
}

/// Declares a struct of lanes that `when!` can choose between.
macro_rules! mergeable {
    ($(#[$doc:meta])* $visibility:vis struct $name:ident { $($(#[$note:meta])* $field:ident: $type:ty,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy)]
        $visibility struct $name<L: $crate::lanes::Lanes> {
            $($(#[$note])* pub $field: $type,)*
        }

        impl<L: $crate::lanes::Lanes> $crate::lanes::Merge<L> for $name<L> {
            #[inline(always)]
            fn hold(self) -> Self {
                Self { $($field: $crate::lanes::Merge::hold(self.$field),)* }
            }

            #[inline(always)]
            fn assign(self, mask: $crate::lanes::M<L>, value: Self) -> Self {
                Self { $($field: $crate::lanes::Merge::assign(self.$field, mask, value.$field),)* }
            }
        }
    };
}
pub(crate) use mergeable;

/// `when!(mask, otherwise, value)` is `value` where the mask holds, worked out only if some lane needs it.
macro_rules! when {
    ($mask:expr, $otherwise:expr, $value:expr) => {{
        let mask = $mask;
        let mut held = $crate::lanes::Merge::hold($otherwise);
        if $crate::lanes::Lanes::enter(mask.0, mask.1) {
            held = $crate::lanes::Merge::assign(held, mask, $value);
            $crate::lanes::Lanes::leave(mask.0);
        }
        held
    }};
}
pub(crate) use when;
