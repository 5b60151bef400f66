//! Formulas for `float32`, computed in `float64` to about 36 bits. Each returns a value, and whether that value is
//! valid for the argument.

use std::f64::consts::{FRAC_PI_2, LN_2, LOG2_E, LOG10_E};

use super::series::{
    Whole, flipped_by, inverse_factorials, is_positive_normal, odd_fractions, polynomial, sign_of_power, split_exponent,
};

/// Beyond this exponent, results overflow or round to zero.
const MAX_EXPONENT: f64 = 128.0;
const MAX_ANGLE: f64 = 1e9;

/// Returns `(scale, rest)` such that `exp(x) = scale * (1 + rest)`, where `scale` is a power of two. NaN stays NaN.
#[inline(always)]
fn exp_parts(x: f64) -> (f64, f64) {
    let x = x.clamp(-MAX_EXPONENT, MAX_EXPONENT);
    let count = Whole::doublings(x);
    let r = count.value.mul_add(-LN_2, x);
    (count.power_of_two(), r * polynomial(r, const { inverse_factorials::<9>(1, 1, 1.0) }))
}

#[inline(always)]
pub fn exp([x]: [f64; 1]) -> (f64, bool) {
    let (scale, rest) = exp_parts(x);
    (scale.mul_add(rest, scale), true)
}

#[inline(always)]
pub fn exp2([x]: [f64; 1]) -> (f64, bool) {
    exp([x * LN_2])
}

#[inline(always)]
pub fn expm1([x]: [f64; 1]) -> (f64, bool) {
    let (scale, rest) = exp_parts(x);
    (scale.mul_add(rest, scale - 1.0).copysign(x), true)
}

#[inline(always)]
pub fn sinh([x]: [f64; 1]) -> (f64, bool) {
    let (grown, _) = expm1([x.abs()]);
    ((0.5 * (grown + grown / (grown + 1.0))).copysign(x), true)
}

#[inline(always)]
pub fn cosh([x]: [f64; 1]) -> (f64, bool) {
    let (grown, _) = exp([x.abs()]);
    (0.5 * (grown + grown.recip()), true)
}

#[inline(always)]
pub fn tanh([x]: [f64; 1]) -> (f64, bool) {
    let (grown, _) = expm1([2.0 * x.abs()]);
    ((grown / (grown + 2.0)).copysign(x), true)
}

#[inline(always)]
pub fn log([x]: [f64; 1]) -> (f64, bool) {
    let (exponent, factor) = split_exponent(x);
    let s = (factor - 1.0) / (factor + 1.0);
    (exponent.mul_add(LN_2, s * polynomial(s * s, const { odd_fractions::<8>(1) })), is_positive_normal(x))
}

#[inline(always)]
pub fn log2(x: [f64; 1]) -> (f64, bool) {
    let (natural, is_covered) = log(x);
    (natural * LOG2_E, is_covered)
}

#[inline(always)]
pub fn log10(x: [f64; 1]) -> (f64, bool) {
    let (natural, is_covered) = log(x);
    (natural * LOG10_E, is_covered)
}

#[inline(always)]
pub fn log1p([x]: [f64; 1]) -> (f64, bool) {
    let (natural, is_covered) = log([1.0 + x]);
    // A number this small would lose digits in `1 + x`, and is its own result.
    (if x.abs() < 1e-8 { x } else { natural }, is_covered)
}

#[inline(always)]
pub fn pow([x, y]: [f64; 2]) -> (f64, bool) {
    let (logarithm, is_covered) = log([x.abs()]);
    let (sign, is_real) = sign_of_power(x, y);
    (flipped_by(exp([y * logarithm]).0, sign), is_covered & is_real & (y.abs() < 1e9))
}

/// The sine and the cosine of an angle that is not negative.
#[inline(always)]
fn sin_cos(angle: f64) -> [f64; 2] {
    let count = Whole::right_angles(angle);
    let r = count.value.mul_add(-6.123233995736766e-17, count.value.mul_add(-FRAC_PI_2, angle));
    let sine = r * polynomial(r * r, const { inverse_factorials::<6>(1, 2, -1.0) });
    let cosine = polynomial(r * r, const { inverse_factorials::<7>(0, 2, -1.0) });
    [count.turn(0, sine, cosine), count.turn(1, sine, cosine)]
}

#[inline(always)]
pub fn sin([x]: [f64; 1]) -> (f64, bool) {
    (flipped_by(sin_cos(x.abs())[0], x), x.abs() < MAX_ANGLE)
}

#[inline(always)]
pub fn cos([x]: [f64; 1]) -> (f64, bool) {
    (sin_cos(x.abs())[1], x.abs() < MAX_ANGLE)
}

#[inline(always)]
pub fn tan([x]: [f64; 1]) -> (f64, bool) {
    let [sine, cosine] = sin_cos(x.abs());
    (flipped_by(sine / cosine, x), x.abs() < MAX_ANGLE)
}
