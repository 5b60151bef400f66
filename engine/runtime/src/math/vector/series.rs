//! What the formulas of both precisions share: Taylor series and argument reduction.

use std::f64::consts::{FRAC_1_SQRT_2, FRAC_2_PI, LOG2_E};

/// `1/first!`, `sign/(first + step)!`, `sign²/(first + 2 step)!` and so on.
pub const fn inverse_factorials<const N: usize>(first: usize, step: usize, sign: f64) -> [f64; N] {
    let mut terms = [0.0; N];
    let mut factorial = 1.0;
    let mut factor = 1;
    let mut index = 0;
    while index < N {
        while factor < first + index * step {
            factor += 1;
            factorial *= factor as f64;
        }
        terms[index] = if index % 2 == 0 { 1.0 } else { sign } / factorial;
        index += 1;
    }
    terms
}

/// `2/first`, `2/(first + 2)` and so on, as in `log((1 + s)/(1 - s)) = 2s + 2s³/3 + 2s⁵/5 + ...`.
pub const fn odd_fractions<const N: usize>(first: usize) -> [f64; N] {
    let mut terms = [0.0; N];
    let mut index = 0;
    while index < N {
        terms[index] = 2.0 / (first + 2 * index) as f64;
        index += 1;
    }
    terms
}

/// Evaluates a polynomial. The even and the odd powers are summed separately, so that the two sums can overlap.
#[inline(always)]
pub fn polynomial<const N: usize>(x: f64, coefficients: [f64; N]) -> f64 {
    let mut sums = [0.0; 2];
    for index in (1..N).rev() {
        let sum = &mut sums[index % 2];
        *sum = if index + 2 >= N { coefficients[index] } else { sum.mul_add(x * x, coefficients[index]) };
    }
    sums[0].mul_add(x, sums[1]).mul_add(x, coefficients[0])
}

/// A whole number below 2⁵¹, held both as a float and in the low bits of a word, where vector instructions can use it.
#[derive(Clone, Copy)]
pub struct Whole {
    pub value: f64,
    pub bits: u64,
}

impl Whole {
    /// Adding this rounds a float to a whole number, since floats of this size are one apart.
    const SHIFT: f64 = (3u64 << 51) as f64;

    #[inline(always)]
    pub fn nearest(x: f64, factor: f64) -> Whole {
        let shifted = x.mul_add(factor, Whole::SHIFT);
        Whole { value: shifted - Whole::SHIFT, bits: shifted.to_bits() }
    }

    #[inline(always)]
    pub fn doublings(exponent: f64) -> Whole {
        Whole::nearest(exponent, LOG2_E)
    }

    #[inline(always)]
    pub fn right_angles(angle: f64) -> Whole {
        Whole::nearest(angle, FRAC_2_PI)
    }

    /// Two to the power of this number, which must be from -1022 to 1023.
    #[inline(always)]
    pub fn power_of_two(self) -> f64 {
        f64::from_bits(self.bits.wrapping_add(1023) << 52)
    }

    /// Given the sine and the cosine of an angle, returns the sine of that angle plus `self + more` right angles.
    #[inline(always)]
    pub fn turn(self, more: u64, sine: f64, cosine: f64) -> f64 {
        let quadrant = self.bits.wrapping_add(more);
        f64::from_bits(if quadrant & 1 == 0 { sine } else { cosine }.to_bits() ^ (quadrant >> 1 << 63))
    }
}

/// Splits a positive normal number into an exponent of two and a factor between √½ and √2.
#[inline(always)]
pub fn split_exponent(x: f64) -> (f64, f64) {
    let biased = x.to_bits().wrapping_add(1f64.to_bits() - FRAC_1_SQRT_2.to_bits()) >> 52;
    let exponent = f64::from_bits(Whole::SHIFT.to_bits() + biased) - (Whole::SHIFT + 1023.0);
    (exponent, f64::from_bits(x.to_bits().wrapping_sub(biased.wrapping_sub(1023) << 52)))
}

#[inline(always)]
pub fn is_positive_normal(x: f64) -> bool {
    (f64::MIN_POSITIVE..=f64::MAX).contains(&x)
}

/// Negates `x` if the sign bit of `model` is set.
#[inline(always)]
pub fn flipped_by(x: f64, model: f64) -> f64 {
    f64::from_bits(x.to_bits() ^ (model.to_bits() & 1 << 63))
}

/// For a power with a small exponent, returns a number with the result's sign, and whether the result is real.
#[inline(always)]
pub fn sign_of_power(base: f64, exponent: f64) -> (f64, bool) {
    let whole = Whole::nearest(exponent, 1.0);
    (f64::from_bits(base.to_bits() & whole.bits << 63), (base > 0.0) | (whole.value == exponent))
}
