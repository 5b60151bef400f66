//! The powers that programs use most, with the bits of the C library's `pow` in a fraction of its time.
//!
//! `pow` is less than 0.52 units in the last place off. So it returns the nearest float unless the exact power is close
//! to halfway between two. These routines compute the power to twice the precision, and call `pow` only in that case.

use super::libm::pow;
use crate::binding::routines;

routines![pow_half, pow_whole];

/// The sizes of base for which nothing below overflows, and `pow` has that accuracy.
const MODERATE: std::ops::Range<f64> = 1e-12..1e12;

/// `x ** 0.5`.
fn pow_half(x: f64) -> f64 {
    if !MODERATE.contains(&x) {
        return library_power(x, 0.5);
    }
    let root = x.sqrt();
    let (square, error) = exact_product(root, root);
    if is_nearest(root, (x - square - error) / (2.0 * root)) { root } else { library_power(x, 0.5) }
}

/// `x ** exponent`, for an exponent from 3 to 6.
fn pow_whole(x: f64, exponent: i64) -> f64 {
    if !MODERATE.contains(&x.abs()) {
        return library_power(x, exponent as f64);
    }
    let (mut high, mut low) = exact_product(x, x);
    for _ in 2..exponent {
        let (product, error) = exact_product(high, x);
        high = product;
        low = low * x + error;
    }
    let power = high + low;
    if is_nearest(power, high - power + low) { power } else { library_power(x, exponent as f64) }
}

/// The exponent is hidden, or the Rust compiler would replace `pow` by a square root, which rounds differently.
#[cold]
fn library_power(x: f64, exponent: f64) -> f64 {
    pow(x, std::hint::black_box(exponent))
}

/// Whether `x + error` rounds to `x` with a margin.
fn is_nearest(x: f64, error: f64) -> bool {
    x + error * (0.5 / 0.48) == x
}

/// A product and its rounding error, by Dekker's method, since not every CPU has a fused multiply-add.
#[inline]
fn exact_product(x: f64, y: f64) -> (f64, f64) {
    let halves = |x: f64| {
        let scaled = x * f64::from((1 << 27) + 1);
        let high = scaled - (scaled - x);
        (high, x - high)
    };
    let (x_high, x_low) = halves(x);
    let (y_high, y_low) = halves(y);
    let product = x * y;
    (product, x_high * y_high - product + x_high * y_low + x_low * y_high + x_low * y_low)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn powers_have_the_bits_of_pow() {
        let sweep = std::iter::successors(Some(1e-14), |x: &f64| Some(x * 1.000_137)).take_while(|&x| x < 1e14);
        for x in sweep.chain([0.0, 1.0, 4.0, 1e300, 5e-324, f64::INFINITY]).flat_map(|x| [x, -x]) {
            assert_eq!(pow_half(x.abs()).to_bits(), library_power(x.abs(), 0.5).to_bits(), "{x}");
            for exponent in 3..=6 {
                assert_eq!(pow_whole(x, exponent).to_bits(), pow(x, exponent as f64).to_bits(), "{x} ** {exponent}");
            }
        }
    }
}
