//! Choosing an instruction set at run time.

use std::sync::LazyLock;

use fearless_simd::{Level, Simd};

use super::Host;
use super::scalar::Scalar;
use super::simd::Wide;
use crate::error::{Error, Result};

/// Work that is compiled once for each instruction set. `run` must be `#[inline(always)]`.
pub trait Kernel {
    type Output;
    fn run<L: Host>(self, lanes: L) -> Self::Output;
}

/// An instruction set that this processor has.
#[derive(Debug, Clone, Copy)]
pub enum InstructionSet {
    Scalar,
    #[cfg(target_arch = "x86_64")]
    Sse42(fearless_simd::Sse4_2),
    #[cfg(target_arch = "x86_64")]
    Avx2(fearless_simd::Avx2),
    #[cfg(target_arch = "x86_64")]
    Avx512(fearless_simd::Avx512),
    #[cfg(target_arch = "aarch64")]
    Neon(fearless_simd::Neon),
}

/// The names that `FACETT_SIMD` takes, with their vector widths in bits.
const WIDTHS: [(&str, u32); 5] = [("scalar", 32), ("sse4.2", 128), ("neon", 128), ("avx2", 256), ("avx512", 512)];

impl InstructionSet {
    /// With their names, narrowest first.
    pub fn available() -> Vec<(&'static str, Self)> {
        let level = Level::new();
        let sets = [
            Some(("scalar", Self::Scalar)),
            #[cfg(target_arch = "x86_64")]
            level.as_sse4_2().map(|token| ("sse4.2", Self::Sse42(token))),
            #[cfg(target_arch = "x86_64")]
            level.as_avx2().map(|token| ("avx2", Self::Avx2(token))),
            #[cfg(target_arch = "x86_64")]
            level.as_avx512().map(|token| ("avx512", Self::Avx512(token))),
            #[cfg(target_arch = "aarch64")]
            level.as_neon().map(|token| ("neon", Self::Neon(token))),
        ];
        sets.into_iter().flatten().collect()
    }

    /// The widest one, no wider than `FACETT_SIMD` names.
    pub fn from_env() -> Result<Self> {
        let width = |name: &str| WIDTHS.iter().find(|known| known.0.eq_ignore_ascii_case(name)).map(|known| known.1);
        let cap = match std::env::var_os("FACETT_SIMD").filter(|name| !name.is_empty()) {
            None => u32::MAX,
            Some(name) => width(&name.to_string_lossy()).ok_or_else(|| {
                Error::new(format_args!("FACETT_SIMD={} names no instruction set", name.display()))
                    .with_help("use scalar, sse4.2, avx2, avx512 or neon")
            })?,
        };
        Ok(Self::available().into_iter().rfind(|set| width(set.0) <= Some(cap)).map_or(Self::Scalar, |set| set.1))
    }

    #[inline(never)]
    pub fn run<K: Kernel>(self, kernel: K) -> K::Output {
        match self {
            Self::Scalar => kernel.run(Scalar),
            #[cfg(target_arch = "x86_64")]
            Self::Sse42(token) => run_wide(token, kernel),
            #[cfg(target_arch = "x86_64")]
            Self::Avx2(token) => run_wide(token, kernel),
            #[cfg(target_arch = "x86_64")]
            Self::Avx512(token) => run_wide(token, kernel),
            #[cfg(target_arch = "aarch64")]
            Self::Neon(token) => run_wide(token, kernel),
        }
    }
}

fn run_wide<S: Simd, K: Kernel>(token: S, kernel: K) -> K::Output {
    token.vectorize(
        #[inline(always)]
        || kernel.run(Wide(token)),
    )
}

/// Runs `work`, which must be `#[inline(always)]`, compiled for the processor's widest vectors.
/// Only whole-number and exactly rounded operations are vectorised, so the bits do not change.
#[inline(always)]
pub fn vectorized<T>(work: impl FnOnce() -> T) -> T {
    struct Work<F>(F);
    impl<T, F: FnOnce() -> T> Kernel for Work<F> {
        type Output = T;

        #[inline(always)]
        fn run<L: Host>(self, _: L) -> T {
            self.0()
        }
    }
    // The renderer reports a bad `FACETT_SIMD`.
    static WIDEST: LazyLock<InstructionSet> =
        LazyLock::new(|| InstructionSet::from_env().unwrap_or(InstructionSet::Scalar));
    WIDEST.run(Work(work))
}

/// The nearest whole number, by adding one so large that no fraction fits beside it. Unlike `as`, it vectorises.
#[inline(always)]
pub fn rounded(value: f32) -> i32 {
    const SHIFTER: f32 = 12_582_912.0;
    (value + SHIFTER).to_bits().wrapping_sub(SHIFTER.to_bits()) as i32
}
