//! Formulas for `float64` without branches or tables. Each returns a value, and whether that value is valid for the
//! argument.

use std::f64::consts;

use super::pair::Pair;
use super::series::{
    Whole, flipped_by, inverse_factorials, is_positive_normal, odd_fractions, polynomial, sign_of_power, split_exponent,
};

const LN_2: Pair = Pair(consts::LN_2, 2.3190468138462996e-17);
const LOG2_E: Pair = Pair(consts::LOG2_E, 2.0355273740931033e-17);
const LOG10_E: Pair = Pair(consts::LOG10_E, 1.098319650216765e-17);
pub const HALF_PI: [f64; 3] = [consts::FRAC_PI_2, 6.123233995736766e-17, -1.4973849048591698e-33];
const TWO_THIRDS: Pair = Pair(2.0 / 3.0, 3.700743415417188e-17);

/// The largest arguments that the formulas cover. Beyond them, results or their low parts are not normal floats, and
/// reducing an angle needs more digits of π.
const MAX_EXPONENT: f64 = 660.0;
const MAX_ANGLE: f64 = 1e9;

/// Returns `(scale, rest)` such that `exp(x) = scale * (1 + rest)`, where `scale` is a power of two.
#[inline(always)]
fn exp_parts(x: Pair) -> (f64, Pair) {
    let count = Whole::doublings(x.0);
    let r = count.value.mul_add(-LN_2.0, x.0);
    let tail = count.value.mul_add(-LN_2.1, x.1);
    let square = Pair::product(r, r);
    let higher = square.0 * r * polynomial(r, const { inverse_factorials::<12>(3, 1, 1.0) });
    let rest = Pair::from(r).plus_smaller(square.scaled(0.5));
    (count.power_of_two(), rest.plus_tail(tail.mul_add(1.0 + rest.0 + higher, higher)))
}

#[inline(always)]
fn exp_pair(x: Pair) -> Pair {
    let (scale, rest) = exp_parts(x);
    Pair::from(1.0).plus_smaller(rest).scaled(scale)
}

#[inline(always)]
fn expm1_pair(x: f64) -> Pair {
    let (scale, rest) = exp_parts(x.into());
    (Pair::sum(scale, -1.0) + rest.scaled(scale)).normalised()
}

#[inline(always)]
pub fn exp([x]: [f64; 1]) -> (f64, bool) {
    (exp_pair(x.into()).rounded(), x.abs() < MAX_EXPONENT)
}

#[inline(always)]
pub fn exp2([x]: [f64; 1]) -> (f64, bool) {
    (exp_pair(Pair::product(x, LN_2.0).plus_tail(x * LN_2.1)).rounded(), x.abs() < MAX_EXPONENT)
}

#[inline(always)]
pub fn expm1([x]: [f64; 1]) -> (f64, bool) {
    (expm1_pair(x).0.copysign(x), x.abs() < MAX_EXPONENT)
}

#[inline(always)]
pub fn sinh([x]: [f64; 1]) -> (f64, bool) {
    let grown = expm1_pair(x.abs());
    let twice = grown.plus_smaller(grown / (grown + 1.0.into()));
    ((0.5 * twice.rounded()).copysign(x), x.abs() < MAX_EXPONENT)
}

#[inline(always)]
pub fn cosh([x]: [f64; 1]) -> (f64, bool) {
    let grown = exp_pair(x.abs().into()).normalised();
    (0.5 * grown.plus_smaller(Pair::from(1.0) / grown).rounded(), x.abs() < MAX_EXPONENT)
}

#[inline(always)]
pub fn tanh([x]: [f64; 1]) -> (f64, bool) {
    // From 20 on, the result rounds to one.
    let grown = expm1_pair(if x.abs() < 20.0 { 2.0 * x.abs() } else { 40.0 });
    ((grown / (grown + 2.0.into())).rounded().copysign(x), !x.is_nan())
}

#[inline(always)]
pub fn log_pair(x: f64) -> Pair {
    let (exponent, factor) = split_exponent(x);
    let s = Pair::from(factor - 1.0) / Pair::ordered_sum(1.0, factor);
    let square = s * s;
    let cube = square * s;
    let higher = cube.0 * square.0 * polynomial(square.0, const { odd_fractions::<11>(5) });
    let of_factor = s.scaled(2.0).plus_smaller(cube * TWO_THIRDS);
    Pair::product(exponent, LN_2.0).plus_smaller(of_factor).plus_tail(exponent.mul_add(LN_2.1, higher))
}

#[inline(always)]
pub fn log([x]: [f64; 1]) -> (f64, bool) {
    (log_pair(x).rounded(), is_positive_normal(x))
}

#[inline(always)]
pub fn log2([x]: [f64; 1]) -> (f64, bool) {
    ((log_pair(x) * LOG2_E).rounded(), is_positive_normal(x))
}

#[inline(always)]
pub fn log10([x]: [f64; 1]) -> (f64, bool) {
    ((log_pair(x) * LOG10_E).rounded(), is_positive_normal(x))
}

#[inline(always)]
pub fn log1p([x]: [f64; 1]) -> (f64, bool) {
    let sum = Pair::sum(1.0, x);
    let lost = Pair::from(sum.1) / sum.0.into();
    let value = (log_pair(sum.0) + lost).plus_tail(-0.5 * lost.0 * lost.0);
    (value.rounded().copysign(x), (x > -1.0) & (x < 1e300))
}

#[inline(always)]
pub fn pow([x, y]: [f64; 2]) -> (f64, bool) {
    let logarithm = log_pair(x.abs()).normalised();
    let exponent = Pair::product(logarithm.0, y).plus_tail(logarithm.1 * y);
    let (sign, is_real) = sign_of_power(x, y);
    // A larger power would magnify the logarithm's error too much.
    let is_covered = is_real & is_positive_normal(x.abs()) & (y.abs() <= 64.0) & (exponent.0.abs() < MAX_EXPONENT);
    (flipped_by(exp_pair(exponent).rounded(), sign), is_covered)
}

/// The sine and the cosine of an angle that is not negative.
#[inline(always)]
fn sin_cos(angle: f64) -> [Pair; 2] {
    let count = Whole::right_angles(angle);
    let r = Pair::from(count.value.mul_add(-HALF_PI[0], angle)) + Pair::product(count.value, -HALF_PI[1]);
    let r = r.plus_tail(count.value * -HALF_PI[2]).normalised();
    let square = r * r;
    let cube = square * r;
    let fourth = square * square;
    let odd = cube.0 * square.0 * polynomial(square.0, const { inverse_factorials::<7>(5, 2, -1.0) });
    let sine = r.plus_smaller(cube * TWO_THIRDS.scaled(-0.25)).plus_tail(odd);
    let even = fourth.rounded() * polynomial(square.0, const { inverse_factorials::<8>(4, 2, -1.0) });
    let cosine = Pair::from(1.0).plus_smaller(square.scaled(-0.5)).plus_tail(even);
    let turned = |more| Pair(count.turn(more, sine.0, cosine.0), count.turn(more, sine.1, cosine.1));
    [turned(0), turned(1)]
}

/// Rounds a sine or a cosine, and says whether the C library is certain to get the same result. The library's error is
/// within 0.55 ulp, and the formula's is within 0.03 before rounding. Near a zero, the result depends on how many
/// digits of π were used.
#[inline(always)]
fn as_in_library(value: Pair, angle: f64) -> (f64, bool) {
    let Pair(rounded, rest) = value.normalised();
    let is_far_from_tie = rest.mul_add(0.5 / (0.5 - 0.08), rounded) == rounded;
    (rounded, is_far_from_tie & (angle < MAX_ANGLE) & (rounded.abs() >= 1e-11 * angle))
}

#[inline(always)]
pub fn sin([x]: [f64; 1]) -> (f64, bool) {
    let (value, is_sure) = as_in_library(sin_cos(x.abs())[0], x.abs());
    (flipped_by(value, x), is_sure)
}

#[inline(always)]
pub fn cos([x]: [f64; 1]) -> (f64, bool) {
    as_in_library(sin_cos(x.abs())[1], x.abs())
}

#[inline(always)]
pub fn tan([x]: [f64; 1]) -> (f64, bool) {
    let [sine, cosine] = sin_cos(x.abs());
    (flipped_by((sine.normalised() / cosine.normalised()).rounded(), x), x.abs() < MAX_ANGLE)
}
