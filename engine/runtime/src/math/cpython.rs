//! The math that CPython does itself, without the C library.

use std::f64::consts::PI;

use jitpad_ir::ErrorKind;

use crate::binding::routines;
use crate::error::fail;
use crate::format::decimal::{MAX_DIGITS, Parts};
use crate::{Context, Object, Result};

routines! {
    safe [round_float, round_int, pow_mod, multiply_modulo, math_hypot, math_ldexp, math_frexp, math_gamma, math_lgamma]
    unsafe [
        math_fsum(context, buffer, count),
        math_norm(context, buffer, count),
    ]
}

/// Rounds the exact decimal value, ties to even.
fn round_float(_: &mut Context<'_>, x: f64, digits: i64) -> Result<f64> {
    if !x.is_finite() || digits >= MAX_DIGITS as i64 {
        return Ok(x);
    }
    let text = if digits >= 0 {
        format!("{x:.*}", digits as usize)
    } else {
        let whole = Parts::fixed(x.trunc(), 0).whole;
        let dropped = digits.unsigned_abs().min(MAX_DIGITS as u64) as usize;
        match whole.len().checked_sub(dropped) {
            Some(kept @ 1..) => format!("{x:.*e}", kept - 1),
            Some(0) if whole.trim_end_matches('0') > "5" || whole.starts_with('5') && x.fract() != 0.0 => {
                format!("1e{dropped}")
            }
            _ => "0".into(),
        }
    };
    match text.parse::<f64>() {
        Ok(rounded) if rounded.is_finite() => Ok(rounded.copysign(x)),
        _ => fail(ErrorKind::OverflowError, "rounded value too large to represent"),
    }
}

fn round_int(_: &mut Context<'_>, n: i64, digits: i64) -> Result<i64> {
    let n = i128::from(n);
    let unit = 10i128.pow(digits.clamp(-20, 0).unsigned_abs() as u32);
    let units = n.div_euclid(unit);
    let twice_rest = 2 * n.rem_euclid(unit);
    let rounded = (units + i128::from(twice_rest > unit || twice_rest == unit && units % 2 != 0)) * unit;
    rounded.try_into().or_else(|_| fail(ErrorKind::UnsupportedError, format!("{rounded} does not fit in a 64-bit int")))
}

/// `(a * b + c) % modulus`, for a modulus that is not zero. The product takes 128 bits, and no allocation.
fn multiply_modulo(a: i64, b: i64, c: i64, modulus: i64) -> i64 {
    let modulus = i128::from(modulus);
    let rest = (i128::from(a) * i128::from(b) + i128::from(c)).checked_rem(modulus).unwrap_or(0);
    (if rest != 0 && (rest < 0) != (modulus < 0) { rest + modulus } else { rest }) as i64
}

fn pow_mod(_: &mut Context<'_>, base: i64, exponent: i64, modulus: i64) -> Result<i64> {
    if modulus == 0 {
        return fail(ErrorKind::ValueError, "pow() 3rd argument cannot be 0");
    }
    let size = i128::from(modulus).abs();
    let base = i128::from(base).rem_euclid(size);
    let Some(mut square) = (if exponent < 0 { inverse(base, size) } else { Some(base) }) else {
        return fail(ErrorKind::ValueError, "base is not invertible for the given modulus");
    };
    let mut power = 1 % size;
    let mut bits = exponent.unsigned_abs();
    while bits != 0 {
        if bits & 1 == 1 {
            power = power * square % size;
        }
        (square, bits) = (square * square % size, bits >> 1);
    }
    Ok(if modulus < 0 && power != 0 { power - size } else { power } as i64)
}

/// The modular inverse of `n`, if it has one, by the extended Euclidean algorithm.
fn inverse(n: i128, modulus: i128) -> Option<i128> {
    let mut a = n;
    let mut b = modulus;
    let mut x = 1;
    let mut y = 0;
    while b != 0 {
        (a, b, x, y) = (b, a % b, y, x - a / b * y);
    }
    (a == 1).then(|| x.rem_euclid(modulus))
}

/// # Safety
/// The buffer starts with `count` floats.
unsafe fn math_fsum(_: &mut Context<'_>, buffer: Object<'_>, count: i64) -> Result<f64> {
    // SAFETY: guaranteed by the caller.
    exact_sum(unsafe { std::slice::from_raw_parts(buffer.data().cast(), count as usize) })
}

/// A square, and the error of its rounding.
fn square(x: f64) -> [f64; 2] {
    [x * x, x.mul_add(x, -(x * x))]
}

/// Computes `math.hypot`. The C library's result may be off in the last place, where CPython's is not, so it is
/// corrected.
fn math_hypot(x: f64, y: f64) -> f64 {
    let root = x.hypot(y);
    if !(1e-140..1e140).contains(&root) {
        return root;
    }
    let [large, small, whole] = [x.abs().max(y.abs()), x.abs().min(y.abs()), root].map(square);
    root + (large[0] - whole[0] + small[0] + (large[1] + small[1] - whole[1])) / (2.0 * root)
}

/// The length of a vector. The squares are summed exactly, and one step of Newton's method corrects the root.
///
/// # Safety
/// The buffer starts with `count` floats.
unsafe fn math_norm(_: &mut Context<'_>, buffer: Object<'_>, count: i64) -> Result<f64> {
    // SAFETY: guaranteed by the caller.
    let parts = unsafe { crate::buffer::elements::<f64>(buffer, count as usize) };
    let largest = parts.iter().fold(0.0, |largest: f64, part| largest.max(part.abs()));
    if largest.is_infinite() || largest == 0.0 || parts.iter().any(|part| part.is_nan()) {
        return Ok(if largest.is_infinite() { largest } else { parts.iter().fold(0.0, |sum, part| sum + part.abs()) });
    }
    let exponent = largest.log2() as i64;
    let mut terms: Vec<f64> = parts.iter().flat_map(|&part| square(math_ldexp(part, -exponent))).collect();
    let root = exact_sum(&terms)?.sqrt();
    terms.extend(square(root).map(|term| -term));
    Ok(math_ldexp(root + exact_sum(&terms)? / (2.0 * root), exponent))
}

/// The rounded sum, and its error. `large` is the greater in magnitude.
fn two_sum(large: f64, small: f64) -> (f64, f64) {
    (large + small, small - (large + small - large))
}

/// Shewchuk's algorithm: the sum is kept exactly, as partial sums that do not overlap, smallest first.
fn exact_sum(terms: &[f64]) -> Result<f64> {
    let mut partials = Vec::<f64>::new();
    let mut special = 0.0;
    for &term in terms {
        if !term.is_finite() {
            special += term;
            partials.clear();
            continue;
        }
        let mut sum = term;
        partials.retain_mut(|partial| {
            (sum, *partial) = if sum.abs() < partial.abs() { two_sum(*partial, sum) } else { two_sum(sum, *partial) };
            *partial != 0.0
        });
        if !sum.is_finite() {
            return fail(ErrorKind::OverflowError, "intermediate overflow in fsum");
        }
        partials.extend((sum != 0.0).then_some(sum));
    }
    if special != 0.0 {
        let cancels = terms.contains(&f64::INFINITY) && terms.contains(&f64::NEG_INFINITY);
        return if cancels { fail(ErrorKind::ValueError, "-inf + inf in fsum") } else { Ok(special) };
    }
    let mut sum = 0.0;
    let mut error = 0.0;
    while error == 0.0
        && let Some(partial) = partials.pop()
    {
        (sum, error) = if sum == 0.0 { (partial, 0.0) } else { two_sum(sum, partial) };
    }
    // An apparent tie is broken towards the error if the next partial sum has the error's sign.
    let leans = partials.last().is_some_and(|&next| (next < 0.0) == (error < 0.0));
    Ok(if leans && sum + 2.0 * error - sum == 2.0 * error { sum + 2.0 * error } else { sum })
}

unsafe extern "C" {
    safe fn ldexp(x: f64, exponent: i32) -> f64;
    safe fn frexp(x: f64, exponent: &mut i32) -> f64;
}

fn math_ldexp(x: f64, exponent: i64) -> f64 {
    ldexp(x, exponent.clamp(i32::MIN.into(), i32::MAX.into()) as i32)
}

fn math_frexp(_: &mut Context<'_>, x: f64) -> Result<(f64, i64)> {
    let mut exponent = 0;
    let mantissa = if x.is_finite() { frexp(x, &mut exponent) } else { x };
    Ok((mantissa, exponent.into()))
}

/// The parameter and the coefficients of Lanczos's approximation, as CPython has them.
const G: f64 = 6.02468004077673;
const NUMERATOR: [f64; 13] = [
    23531376880.41076,
    42919803642.6491,
    35711959237.35567,
    17921034426.03721,
    6039542586.352028,
    1439720407.3117216,
    248874557.86205417,
    31426415.585400194,
    2876370.6289353725,
    186056.26539522348,
    8071.672002365816,
    210.82427775157936,
    2.5066282746310002,
];
const DENOMINATOR: [u32; 13] =
    [0, 39916800, 120543840, 150917976, 105258076, 45995730, 13339535, 2637558, 357423, 32670, 1925, 66, 1];

fn lanczos_sum(x: f64) -> f64 {
    let terms = NUMERATOR.into_iter().zip(DENOMINATOR.map(f64::from));
    let (above, below) = if x < 5.0 {
        terms.rfold((0.0, 0.0), |(above, below), (a, b)| (above * x + a, below * x + b))
    } else {
        terms.fold((0.0, 0.0), |(above, below), (a, b)| (above / x + a, below / x + b))
    };
    above / below
}

/// `sin(pi * x)` for positive `x`, reduced before the multiplication can round.
fn sin_pi(x: f64) -> f64 {
    let x = x % 2.0;
    match (2.0 * x).round() as u8 {
        0 => (PI * x).sin(),
        1 => (PI * (x - 0.5)).cos(),
        2 => (PI * (1.0 - x)).sin(),
        3 => -(PI * (x - 1.5)).cos(),
        _ => (PI * (x - 2.0)).sin(),
    }
}

/// Computes `math.gamma`. The result is not finite where Python raises an error.
fn math_gamma(x: f64) -> f64 {
    let size = x.abs();
    let is_integer = x == x.floor();
    match x {
        _ if x.is_nan() || is_integer && x < 0.0 => return f64::NAN,
        _ if size < 1e-20 => return 1.0 / x,
        ..=23.0 if is_integer => return (1..x as u32).map(f64::from).product(),
        200.0.. => return f64::INFINITY,
        ..-200.0 => return 0.0 / -sin_pi(size),
        _ => {}
    }
    let shift = G - 0.5;
    let y = size + shift;
    let correction = if size > shift { y - size - shift } else { y - shift - size } * G / y;
    // A large power is applied in two halves, so that it does not overflow.
    let powers = if size < 140.0 { [y.powf(size - 0.5), 1.0] } else { [y.powf(size / 2.0 - 0.25); 2] };
    if x < 0.0 {
        let scale = -PI / sin_pi(size) / size * y.exp() / lanczos_sum(size);
        (scale - correction * scale) / powers[0] / powers[1]
    } else {
        let scale = lanczos_sum(size) / y.exp();
        (scale + correction * scale) * powers[0] * powers[1]
    }
}

/// Computes `math.lgamma`. The result is infinite where Python raises an error.
fn math_lgamma(x: f64) -> f64 {
    const LN_PI: f64 = 1.1447298858494002;
    let size = x.abs();
    match x {
        _ if !x.is_finite() => size,
        ..=2.0 if x == x.floor() => {
            if x <= 0.0 {
                f64::INFINITY
            } else {
                0.0
            }
        }
        _ if size < 1e-20 => -size.ln(),
        _ => {
            let positive = lanczos_sum(size).ln() - G + (size - 0.5) * ((size + G - 0.5).ln() - 1.0);
            if x < 0.0 { LN_PI - sin_pi(size).abs().ln() - size.ln() - positive } else { positive }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::run;

    #[test]
    fn rounding_is_decimal_with_ties_to_even() {
        let floats = [(2.675, 2), (0.5, 0), (250.0, -2), (50.0, -2), (-50.5, -2), (1.0, i64::MIN)];
        assert_eq!(
            floats.map(|(x, digits)| run(|cx| round_float(cx, x, digits))),
            ["2.67", "0", "200", "0", "-100", "0"]
        );
        assert_eq!([25, -35, 26].map(|n| run(|cx| round_int(cx, n, -1))), ["20", "-40", "30"]);
    }

    #[test]
    fn modular_powers_take_the_sign_of_the_modulus() {
        let powers = [(3, 5, -7), (38, -1, 97), (2, -1, 4)].map(|(a, b, c)| run(|cx| pow_mod(cx, a, b, c)));
        assert_eq!(powers, ["-2", "23", "ValueError: base is not invertible for the given modulus"]);
    }

    #[test]
    fn sums_are_rounded_once() {
        assert_eq!(exact_sum(&[1e100, 1.0, -1e100]).ok(), Some(1.0));
        assert_eq!(exact_sum(&[1e-16, 1.0, 1e16]).ok(), Some(1e16 + 2.0));
        assert_eq!(run(|_| exact_sum(&[f64::INFINITY, f64::NEG_INFINITY])), "ValueError: -inf + inf in fsum");
    }

    #[test]
    fn special_functions_give_pythons_digits() {
        assert_eq!([5.0, 2.5, -2.5].map(math_gamma), [24.0, 1.3293403881791372, -0.9453087204829417]);
        assert_eq!([4.0, -2.5].map(math_lgamma), [1.7917594692280554, -0.05624371649767457]);
        assert_eq!(run(|cx| math_frexp(cx, 12.0).map(|pair| format!("{pair:?}"))), "(0.75, 4)");
        assert_eq!([4, i64::MIN].map(|exponent| math_ldexp(0.75, exponent)), [12.0, 0.0]);
    }
}
