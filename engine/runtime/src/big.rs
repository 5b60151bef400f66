//! The routines for ints beyond 64 bits.

mod integer;
mod limbs;

use std::cmp::Ordering;

use jitpad_ir::ErrorKind;
use num_bigint::{BigInt, Sign};
use num_integer::Integer as _;
use num_traits::{FromPrimitive, Pow, Signed, ToPrimitive, Zero};

pub(crate) use self::integer::Integer;
use self::integer::Operand;
pub use self::integer::{big_int, new_big_int};
use self::limbs::limb;
use crate::binding::routines;
use crate::error::fail;
use crate::{Context, Object, Result, memory};

routines![
    big_binary,
    big_bit_count,
    big_bit_length,
    big_compare,
    big_compare_float,
    big_divide,
    big_from_float,
    big_from_uint,
    big_hash,
    big_isqrt,
    big_pow_mod,
    big_to_float,
];

/// The most limbs in the shorter factor of a product that is computed in quadratic time.
const MAX_SHORT_FACTOR: usize = 16;

fn whole(big: Option<Object<'_>>, small: i64) -> BigInt {
    Operand::new(big, small).to_big_int()
}

/// Applies the operator that `symbol` is the first character of. `f` stands for `//` and `p` for `**`.
#[inline]
fn big_binary(
    _: &mut Context<'_>,
    symbol: i64,
    big_x: Option<Object<'_>>,
    small_x: i64,
    big_y: Option<Object<'_>>,
    small_y: i64,
) -> Result<Integer> {
    let x = Operand::new(big_x, small_x);
    let y = Operand::new(big_y, small_y);
    match (symbol as u8, y.as_count()) {
        (symbol @ (b'+' | b'-'), _) => sum(&x, y.limbs(), y.is_negative != (symbol == b'-')),
        (b'<', Some(count)) if !x.limbs().is_empty() => {
            let room = (limbs::bits(x.limbs()) + count).div_ceil(64) as usize;
            Integer::with_limbs(x.is_negative, room, |out| limbs::shift_left(out, x.limbs(), count as usize))
        }
        (symbol, _) => other_binary(symbol, &x, &y),
    }
}

#[inline(always)]
fn sum(x: &Operand<'_>, y: &[u64], is_negative: bool) -> Result<Integer> {
    let room = x.limbs().len().max(y.len());
    if x.is_negative == is_negative {
        let may_carry = room > 0 && limb(x.limbs(), room - 1) >= !limb(y, room - 1);
        Integer::with_limbs(is_negative, room + usize::from(may_carry), |out| limbs::add(out, x.limbs(), y))
    } else if limbs::compare(x.limbs(), y).is_ge() {
        Integer::with_limbs(x.is_negative, room, |out| limbs::subtract(out, x.limbs(), y))
    } else {
        Integer::with_limbs(is_negative, room, |out| limbs::subtract(out, y, x.limbs()))
    }
}

#[inline(never)]
fn other_binary(symbol: u8, x: &Operand<'_>, y: &Operand<'_>) -> Result<Integer> {
    let mut by_length = [x.limbs(), y.limbs()];
    by_length.sort_by_key(|limbs| limbs.len());
    let [short, long] = by_length;
    let bitwise = |room, operation: fn(u64, u64) -> u64| {
        Integer::with_limbs(false, room, |out| {
            for (at, out) in out.iter_mut().enumerate() {
                *out = operation(limb(short, at), long[at]);
            }
        })
    };
    let general = || Integer::of(&general_binary(symbol, &x.to_big_int(), &y.to_big_int())?);
    match (symbol, y.as_count()) {
        (b'*', _) if short.len() <= MAX_SHORT_FACTOR => {
            let is_negative = x.is_negative != y.is_negative;
            Integer::with_limbs(is_negative, long.len() + short.len(), |out| limbs::multiply(out, long, short))
        }
        _ if x.is_negative || y.is_negative => general(),
        (b'&', _) => bitwise(short.len(), |x, y| x & y),
        (b'|', _) => bitwise(long.len(), |x, y| x | y),
        (b'^', _) => bitwise(long.len(), |x, y| x ^ y),
        (b'>', Some(count)) => {
            let room = limbs::bits(x.limbs()).saturating_sub(count).div_ceil(64) as usize;
            Integer::with_limbs(false, room, |out| limbs::shift_right(out, x.limbs(), count as usize))
        }
        (b'f', Some(divisor @ 1..)) => {
            Integer::with_limbs(false, x.limbs().len(), |out| _ = limbs::divide(out, x.limbs(), divisor))
        }
        (b'%', Some(divisor @ 1..)) => Ok(Integer(None, limbs::divide(&mut [], x.limbs(), divisor) as i64)),
        _ => general(),
    }
}

fn general_binary(symbol: u8, x: &BigInt, y: &BigInt) -> Result<BigInt> {
    Ok(match symbol {
        b'*' => require_bits((x.bits() + y.bits()) as f64).map(|()| x * y)?,
        b'&' => x & y,
        b'|' => x | y,
        b'^' => x ^ y,
        b'f' if y.is_zero() => return fail(ErrorKind::ZeroDivisionError, "integer division or modulo by zero"),
        b'%' if y.is_zero() => return fail(ErrorKind::ZeroDivisionError, "integer modulo by zero"),
        b'f' => x.div_floor(y),
        b'%' => x.mod_floor(y),
        b'<' | b'>' if y.is_negative() => return fail(ErrorKind::ValueError, "negative shift count"),
        b'>' => x >> y.to_u64().unwrap_or(u64::MAX).min(x.bits()),
        b'<' if x.is_zero() => BigInt::ZERO,
        b'<' => require_bits(x.bits() as f64 + magnitude(y)).map(|()| x << magnitude(y) as u64)?,
        b'p' if x.bits() <= 1 => Pow::pow(x, y.magnitude()),
        b'p' => require_bits(x.bits() as f64 * magnitude(y)).map(|()| Pow::pow(x, y.magnitude()))?,
        _ => unreachable!("the prelude passes one of these operators"),
    })
}

fn magnitude(n: &BigInt) -> f64 {
    n.magnitude().to_f64().unwrap_or(f64::INFINITY)
}

/// Fails unless there is the memory to compute a result of this many bits.
fn require_bits(bits: f64) -> Result<()> {
    /// The bytes of working memory that a multiplication may need for each bit of its result.
    const BYTES_PER_BIT: f64 = 0.5;
    memory::require((bits * BYTES_PER_BIT) as usize)
}

fn big_compare(big_x: Option<Object<'_>>, small_x: i64, big_y: Option<Object<'_>>, small_y: i64) -> i64 {
    let x = Operand::new(big_x, small_x);
    let y = Operand::new(big_y, small_y);
    let by_size = if x.is_negative == y.is_negative { limbs::compare(x.limbs(), y.limbs()) } else { Ordering::Greater };
    (if x.is_negative { by_size.reverse() } else { by_size }) as i64
}

/// A float with the sign of `x - y`, or NaN. A float as large as a big int has no fraction.
fn big_compare_float(x: Object<'_>, y: f64) -> f64 {
    BigInt::from_f64(y).map_or(-y, |y| f64::from(big_int(x).cmp(&y) as i8))
}

fn big_to_float(_: &mut Context<'_>, x: Object<'_>) -> Result<f64> {
    to_float(&big_int(x))
}

pub(crate) fn to_float(x: &BigInt) -> Result<f64> {
    let float = x.to_f64().filter(|float| float.is_finite());
    float.map_or_else(|| fail(ErrorKind::OverflowError, "int too large to convert to float"), Ok)
}

fn big_from_float(_: &mut Context<'_>, x: f64) -> Result<Integer> {
    Integer::of(&BigInt::from_f64(x).expect("the prelude has checked that it is finite"))
}

fn big_from_uint(_: &mut Context<'_>, n: u64) -> Result<Integer> {
    Integer::with_limbs(false, 1, |out| out[0] = n)
}

/// `x / y`, rounded once.
fn big_divide(
    _: &mut Context<'_>,
    big_x: Option<Object<'_>>,
    small_x: i64,
    big_y: Option<Object<'_>>,
    small_y: i64,
) -> Result<f64> {
    let x = whole(big_x, small_x);
    let y = whole(big_y, small_y);
    if y.is_zero() {
        return fail(ErrorKind::ZeroDivisionError, "division by zero");
    }
    // The quotient keeps two or three bits more than the result has, which is fewer if that is subnormal.
    let least_exponent = i64::from(f64::MIN_EXP) - i64::from(f64::MANTISSA_DIGITS);
    let scale = (x.bits() as i64 - y.bits() as i64 - i64::from(f64::MANTISSA_DIGITS)).max(least_exponent) - 2;
    let (quotient, rest) = (x.magnitude() << (-scale).max(0)).div_rem(&(y.magnitude() << scale.max(0)));
    let quotient = quotient.to_u64().expect("it has at most 56 bits") | u64::from(!rest.is_zero());
    let extra = (u64::BITS - quotient.leading_zeros()).saturating_sub(f64::MANTISSA_DIGITS).max(2);
    let half = 1 << (extra - 1);
    let rounded = (quotient + (half - 1) + (quotient >> extra & 1)) >> extra;
    // Two factors keep each power of two in range, and neither product rounds.
    let exponent = (scale + i64::from(extra)).min(2000) as i32;
    let size = rounded as f64 * 2f64.powi(exponent / 2) * 2f64.powi(exponent - exponent / 2);
    if size.is_infinite() {
        return fail(ErrorKind::OverflowError, "integer division result too large for a float");
    }
    Ok(if x.is_negative() == y.is_negative() { size } else { -size })
}

fn big_pow_mod(
    _: &mut Context<'_>,
    big_base: Option<Object<'_>>,
    small_base: i64,
    big_exponent: Option<Object<'_>>,
    small_exponent: i64,
    big_modulus: Option<Object<'_>>,
    small_modulus: i64,
) -> Result<Integer> {
    let exponent = whole(big_exponent, small_exponent);
    let modulus = whole(big_modulus, small_modulus);
    if modulus.is_zero() {
        return fail(ErrorKind::ValueError, "pow() 3rd argument cannot be 0");
    }
    let base = whole(big_base, small_base).mod_floor(&modulus.abs());
    let Some(base) = (if exponent.is_negative() { base.modinv(&modulus.abs()) } else { Some(base) }) else {
        return fail(ErrorKind::ValueError, "base is not invertible for the given modulus");
    };
    Integer::of(&base.modpow(&exponent.abs(), &modulus))
}

fn big_isqrt(_: &mut Context<'_>, n: Object<'_>) -> Result<Integer> {
    Integer::of(&BigInt::from_biguint(Sign::Plus, big_int(n).magnitude().sqrt()))
}

fn big_bit_length(n: Object<'_>) -> i64 {
    limbs::bits(Operand::new(Some(n), 0).limbs()) as i64
}

fn big_bit_count(n: Object<'_>) -> i64 {
    Operand::new(Some(n), 0).limbs().iter().map(|limb| i64::from(limb.count_ones())).sum()
}

/// The remainder by 2**61 - 1, with the number's sign, as in CPython.
fn big_hash(n: Object<'_>) -> i64 {
    let n = Operand::new(Some(n), 0);
    let size = limbs::divide(&mut [], n.limbs(), (1 << 61) - 1) as i64;
    if n.is_negative { -size } else { size }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Owned;
    use crate::testing::run;

    fn object(n: &Integer) -> Option<Object<'_>> {
        n.0.as_ref().map(Owned::as_object)
    }

    fn check(x: &BigInt, y: &BigInt) {
        let [a, b] = [x, y].map(|n| Integer::of(n).unwrap());
        assert_eq!(big_compare(object(&a), a.1, object(&b), b.1), x.cmp(y) as i64);
        for symbol in b"+-*&|^f%<>".iter().copied().filter(|&symbol| symbol != b'<' || y.bits() < 10) {
            let expected = match symbol {
                b'+' => Ok(x + y),
                b'-' => Ok(x - y),
                _ => general_binary(symbol, x, y),
            };
            let expected = run(|_| expected.map(|n| format!("{n} {} {}", n.to_i64().is_some(), n.bits().div_ceil(64))));
            let found = run(|context| {
                let n = big_binary(context, symbol.into(), object(&a), a.1, object(&b), b.1)?;
                let operand = Operand::new(object(&n), n.1);
                Ok(format!("{} {} {}", operand.to_big_int(), n.0.is_none(), operand.limbs().len()))
            });
            assert_eq!(found, expected, "{x} {} {y}", char::from(symbol));
        }
    }

    #[test]
    fn operations_on_limbs_agree_with_num_bigint() {
        let powers = [0_u32, 1, 6, 62, 63, 64, 65, 127, 128, 192, 1100].map(|bits| BigInt::from(1) << bits);
        let sizes = powers.iter().flat_map(|power| [power - 1, power.clone(), power + 1, power * 0x1234_5677_u32 / 7]);
        let numbers: Vec<BigInt> = sizes.flat_map(|size: BigInt| [-&size, size]).collect();
        for x in &numbers {
            for y in &numbers {
                check(x, y);
            }
        }
    }
}
