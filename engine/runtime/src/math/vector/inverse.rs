//! Formulas for the inverse functions and the roots, which serve both precisions. Each returns a value, and whether that
//! value is valid for the argument.

use super::double::{HALF_PI, log_pair};
use super::pair::Pair;
use super::series::{Whole, is_positive_normal, odd_fractions, polynomial, split_exponent};

const RIGHT_ANGLE: Pair = Pair(HALF_PI[0], HALF_PI[1]);
/// The arctangents of 1/4, 2/4, 3/4 and 1.
const QUARTERS: [Pair; 4] = [
    Pair(0.24497866312686414, 1.0698755618734451e-17),
    Pair(0.4636476090008061, 2.2698777452961687e-17),
    Pair(0.6435011087932844, 1.5834785051444286e-17),
    Pair(HALF_PI[0] / 2.0, HALF_PI[1] / 2.0),
];

/// The bounds within which a square and its low part are normal floats.
const TINY: f64 = 1e-140;
const HUGE: f64 = 1e140;

#[inline(always)]
fn is_moderate(size: f64) -> bool {
    (size < HUGE) & ((size > TINY) | (size == 0.0))
}

#[inline(always)]
fn choose(holds: bool, yes: Pair, no: Pair) -> Pair {
    Pair(if holds { yes.0 } else { no.0 }, if holds { yes.1 } else { no.1 })
}

/// A divisor that is never zero, so that no floating-point flag is raised.
#[inline(always)]
fn at_least_tiny(x: f64) -> f64 {
    if x > TINY { x } else { TINY }
}

#[inline(always)]
fn sqrt_pair(square: Pair) -> Pair {
    let Pair(high, low) = square.normalised();
    let root = high.sqrt();
    Pair(root, (root.mul_add(-root, high) + low) / at_least_tiny(2.0 * root))
}

/// The angle of a point in the first quadrant.
#[inline(always)]
fn angle(y: Pair, x: Pair) -> Pair {
    let is_steep = y.0 > x.0;
    let [rise, run] = [choose(is_steep, x, y), choose(is_steep, y, x)];
    // Turning back by the nearest angle of the table leaves a slope of at most 1/8.
    let (mut slope, mut known) = (0.0, Pair::from(0.0));
    for (quarters, angle) in [1.0, 2.0, 3.0, 4.0].into_iter().zip(QUARTERS) {
        let is_reached = rise.0 > run.0 * (quarters - 0.5) / 4.0;
        slope = if is_reached { quarters / 4.0 } else { slope };
        known = choose(is_reached, angle, known);
    }
    let divisor = (run + rise * slope.into()).normalised();
    let rest = (rise + -(run * slope.into())).normalised() / Pair(at_least_tiny(divisor.0), divisor.1);
    let square = rest.0 * rest.0;
    let higher = -0.5 * rest.0 * square * polynomial(-square, const { odd_fractions::<9>(3) });
    let shallow = known.plus_smaller(rest).plus_tail(square.mul_add(-rest.1, higher));
    choose(is_steep, RIGHT_ANGLE.plus_smaller(-shallow), shallow)
}

/// The angle of a point that is not below the x axis.
#[inline(always)]
fn upper_angle(y: Pair, x: f64) -> f64 {
    let acute = angle(y, x.abs().into());
    choose(x.is_sign_negative(), RIGHT_ANGLE.scaled(2.0).plus_smaller(-acute), acute).rounded()
}

#[inline(always)]
pub fn atan2([y, x]: [f64; 2]) -> (f64, bool) {
    (upper_angle(y.abs().into(), x).copysign(y), is_moderate(y.abs()) & is_moderate(x.abs()))
}

#[inline(always)]
pub fn atan([x]: [f64; 1]) -> (f64, bool) {
    atan2([x, 1.0])
}

#[inline(always)]
fn other_side(x: f64) -> Pair {
    sqrt_pair(Pair::from(1.0) + -Pair::product(x, x))
}

#[inline(always)]
pub fn asin([x]: [f64; 1]) -> (f64, bool) {
    (angle(x.abs().into(), other_side(x)).rounded().copysign(x), is_moderate(x.abs()) & (x.abs() <= 1.0))
}

#[inline(always)]
pub fn acos([x]: [f64; 1]) -> (f64, bool) {
    (upper_angle(other_side(x), x), is_moderate(x.abs()) & (x.abs() <= 1.0))
}

#[inline(always)]
fn log_of(x: Pair) -> f64 {
    let Pair(high, low) = x.normalised();
    log_pair(high).plus_tail(low / high).rounded()
}

/// Below this, the logarithm of a pair near one has too few digits.
const SMALL: f64 = 1e-9;

#[inline(always)]
pub fn asinh([x]: [f64; 1]) -> (f64, bool) {
    let size = log_of(sqrt_pair(Pair::product(x, x) + 1.0.into()) + x.abs().into());
    (size.copysign(x), (x.abs() > SMALL) & (x.abs() < HUGE))
}

#[inline(always)]
pub fn acosh([x]: [f64; 1]) -> (f64, bool) {
    (log_of(sqrt_pair(Pair::product(x, x) + (-1.0).into()) + x.into()), (1.0..HUGE).contains(&x))
}

#[inline(always)]
pub fn atanh([x]: [f64; 1]) -> (f64, bool) {
    let size = 0.5 * log_of(Pair::sum(1.0, x.abs()) / Pair::sum(1.0, -x.abs()));
    (size.copysign(x), (x.abs() > SMALL) & (x.abs() < 1.0))
}

#[inline(always)]
pub fn cbrt([x]: [f64; 1]) -> (f64, bool) {
    let (exponent, factor) = split_exponent(x.abs());
    let third = Whole::nearest(exponent, 1.0 / 3.0);
    let cube = factor * Whole::nearest(third.value.mul_add(-3.0, exponent), 1.0).power_of_two();
    // Newton's method for the reciprocal of the root needs no division. The cube is from 0.35 to 2.83.
    let mut inverse = polynomial(cube, [1.82346, -1.54284, 0.99897, -0.3213, 0.03955]);
    for _ in 0..3 {
        inverse = (cube * inverse).mul_add(-inverse * inverse, 1.0).mul_add(inverse * (1.0 / 3.0), inverse);
    }
    let root = cube * inverse * inverse;
    let excess = (Pair::product(root, root) * root.into() + (-cube).into()).rounded();
    let root = excess.mul_add(inverse * inverse * (-1.0 / 3.0), root);
    ((root * third.power_of_two()).copysign(x), is_positive_normal(x.abs()))
}

#[inline(always)]
pub fn hypot([x, y]: [f64; 2]) -> (f64, bool) {
    let is_covered = is_moderate(x.abs()) & is_moderate(y.abs());
    // A square that overflowed would raise a flag.
    let [x, y] = [if is_covered { x } else { 0.0 }, if is_covered { y } else { 0.0 }];
    (sqrt_pair(Pair::product(x, x) + Pair::product(y, y)).rounded(), is_covered)
}
