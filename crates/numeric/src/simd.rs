//! Run-time SIMD dispatch: plain loops, compiled once for each instruction set.
//!
//! The compiler never reorders or fuses float arithmetic, so a loop gives the same bits with every
//! instruction set. For the same reason it never vectorises a float sum: write loops in which each lane makes
//! an output of its own.
//!
//! The environment variable `BAKEOFF_SIMD`, set to `portable` or `avx2`, limits the instructions that are
//! used.

use std::cell::Cell;
use std::sync::LazyLock;

use pulp::Arch;

/// Runs `work` with the best instructions that this CPU has.
///
/// Only inlined code gains them, so mark the closure, and each function that its hot loop calls,
/// `#[inline(always)]`. Anywhere else, `mul_add` is a slow library call.
///
/// ```
/// let (mut y, x) = ([1.0_f32; 100], [2.0_f32; 100]);
/// numeric::simd::dispatch(
///     #[inline(always)]
///     || y.iter_mut().zip(&x).for_each(|(y, x)| *y = x.mul_add(3.0, *y)),
/// );
/// assert_eq!(y, [7.0; 100]);
/// ```
#[inline(always)]
pub fn dispatch<T>(work: impl FnOnce() -> T) -> T {
    match ARCH.get().unwrap_or_else(choose_default_arch) {
        #[cfg(target_arch = "x86_64")]
        Arch::V4(avx512) => avx512.vectorize(work),
        #[cfg(target_arch = "x86_64")]
        Arch::V3(avx2) => avx2.vectorize(work),
        _ => work(),
    }
}

/// The widest vector instructions that [`dispatch`] may use, where the CPU has them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum InstructionSet {
    /// Only those that every CPU of the target has.
    Portable,
    /// AVX2 and FMA.
    Avx2,
    /// The best that the CPU has, up to AVX-512.
    Best,
}

/// Limits the instructions that [`dispatch`] uses on the calling thread, whatever `BAKEOFF_SIMD` says. It
/// lets one process check that every instruction set gives the same answer.
pub fn limit_this_thread(limit: InstructionSet) {
    ARCH.set(Some(detect(limit)));
}

thread_local! {
    /// The instructions that this thread uses. Unset until its first dispatch.
    static ARCH: Cell<Option<Arch>> = const { Cell::new(None) };
}

#[cold]
fn choose_default_arch() -> Arch {
    static DEFAULT: LazyLock<Arch> = LazyLock::new(|| {
        detect(match std::env::var("BAKEOFF_SIMD").as_deref() {
            Ok("portable") => InstructionSet::Portable,
            Ok("avx2") => InstructionSet::Avx2,
            _ => InstructionSet::Best,
        })
    });
    ARCH.set(Some(*DEFAULT));
    *DEFAULT
}

fn detect(limit: InstructionSet) -> Arch {
    match limit {
        InstructionSet::Portable => Arch::Scalar,
        #[cfg(target_arch = "x86_64")]
        InstructionSet::Avx2 => pulp::x86::V3::try_new().map_or(Arch::Scalar, Arch::V3),
        _ => Arch::new(),
    }
}

/// The floats that have a vectorised exponential.
pub trait Exp: Copy {
    /// Returns eˣ within a few units in the last place, or 0 where it would be subnormal. It has no branches,
    /// so a loop that calls it under [`dispatch`] is vectorised.
    fn vector_exp(self) -> Self;
}

/// Replaces each value x by eˣ.
pub fn exp<T: Exp>(values: &mut [T]) {
    dispatch(
        #[inline(always)]
        || {
            for value in values {
                *value = value.vector_exp();
            }
        },
    );
}

/// Implements [`Exp`] as eˣ = 2ⁿ·eʳ, with n = round(x / ln 2) and |r| ≤ ln 2 / 2, where a short Taylor series
/// is enough.
macro_rules! exponential {
    ($float:ident, degree: $degree:literal, range: $lowest:literal..$highest:literal, ln_2_rest: $rest:literal) => {
        impl Exp for $float {
            #[inline(always)]
            fn vector_exp(self) -> Self {
                use std::$float::consts::{LN_2, LOG2_E};
                const FRACTION_BITS: u32 = $float::MANTISSA_DIGITS - 1;
                // Adding this rounds to a whole number, and leaves it in the lowest bits.
                const ROUNDER: $float = 1.5 * (1_u64 << FRACTION_BITS) as $float;
                const TAYLOR: [$float; $degree + 1] = {
                    let (mut terms, mut k) = ([1.0; $degree + 1], 1);
                    while k <= $degree {
                        terms[k] = terms[k - 1] / k as $float;
                        k += 1;
                    }
                    terms
                };

                let rounded = self.mul_add(LOG2_E, ROUNDER);
                let n = rounded - ROUNDER;
                // `ln_2_rest` is what LN_2 lost in rounding.
                let r = n.mul_add(-($rest), n.mul_add(-LN_2, self));
                let mut series = TAYLOR[$degree];
                for k in (0..$degree).rev() {
                    series = series.mul_add(r, TAYLOR[k]);
                }
                let power =
                    Self::from_bits(series.to_bits().wrapping_add(rounded.to_bits() << FRACTION_BITS));
                let power = if self < $lowest { 0.0 } else { power };
                if self > $highest { Self::INFINITY } else { power }
            }
        }
    };
}

exponential!(f32, degree: 6, range: -87.33..88.72, ln_2_rest: -1.904_654_2e-9);
exponential!(f64, degree: 12, range: -708.39..709.78, ln_2_rest: 2.319_046_813_846_299_6e-17);

#[cfg(test)]
mod tests {

    use super::*;

    fn assert_same_at_every_level<T: PartialEq>(work: impl Fn() -> T) {
        let [portable, avx2, best] = [InstructionSet::Portable, InstructionSet::Avx2, InstructionSet::Best]
            .map(|limit| {
                limit_this_thread(limit);
                work()
            });
        assert!(portable == avx2, "AVX2 differs from the portable path");
        assert!(portable == best, "the best level differs from the portable path");
    }

    fn exponentials<T: Exp>(mut values: Vec<T>) -> Vec<T> {
        exp(&mut values);
        values
    }

    fn grid(reach: f64) -> Vec<f64> {
        (-10_000..=10_000).map(|step| f64::from(step) * reach / 10_000.0).collect()
    }

    #[test]
    fn exp_is_within_a_few_units_in_the_last_place() {
        for (x, power) in grid(708.3).into_iter().zip(exponentials(grid(708.3))) {
            assert!((power / libm::exp(x) - 1.0).abs() < 3.0 * f64::EPSILON, "{x}");
        }
        let singles: Vec<f32> = grid(87.3).into_iter().map(|x| x as f32).collect();
        for (&x, power) in singles.iter().zip(exponentials(singles.clone())) {
            assert!((power / libm::expf(x) - 1.0).abs() < 3.0 * f32::EPSILON, "{x}");
        }
    }

    #[test]
    fn exp_runs_from_zero_to_infinity() {
        let doubles = exponentials(vec![f64::NEG_INFINITY, -1e9, -709.0, 0.0, 710.0, f64::INFINITY]);
        assert_eq!(doubles, [0.0, 0.0, 0.0, 1.0, f64::INFINITY, f64::INFINITY]);
        let singles = exponentials(vec![f32::NEG_INFINITY, -1e9, -88.0, 0.0, 89.0, f32::INFINITY]);
        assert_eq!(singles, [0.0, 0.0, 0.0, 1.0, f32::INFINITY, f32::INFINITY]);
    }

    #[test]
    fn exp_is_the_same_at_every_level() {
        assert_same_at_every_level(|| exponentials(grid(720.0)));
        assert_same_at_every_level(|| exponentials(grid(90.0).into_iter().map(|x| x as f32).collect()));
    }
}
