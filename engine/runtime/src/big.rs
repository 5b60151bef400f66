//! Ints beyond 64 bits.
//!
//! Compiled code passes an int of any size as two words: a reference to a big int, or null and a machine int. A result
//! is big only if it has to be.

use std::borrow::Cow;
use std::cmp::Ordering;

use jitpad_ir::{ErrorKind, Scalar, Type};
use num_bigint::{BigInt, Sign};
use num_integer::Integer as _;
use num_traits::{FromPrimitive, Pow, Signed, ToPrimitive, Zero};

use crate::binding::{Returned, routines};
use crate::error::fail;
use crate::{Context, Object, Owned, Result, memory};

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

/// A routine's result that is an int of any size.
pub(crate) struct Integer(pub BigInt);

#[repr(C)]
pub(crate) struct RawInteger(Option<Owned>, i64);

impl Returned for Integer {
    type Raw = RawInteger;

    fn ty() -> Type {
        Type::tuple([Scalar::Ref.into(), Type::int()])
    }

    fn into_raw(self) -> Result<RawInteger> {
        Ok(match self.0.to_i64() {
            Some(small) => RawInteger(None, small),
            None => RawInteger(Some(Owned::big_int(self.0)?), 0),
        })
    }
}

/// The number in an object, if that is a big int.
pub fn big_int(object: Object<'_>) -> Option<&BigInt> {
    object.big_int()
}

/// The object for an int, unless it fits in a signed machine word or there is no memory.
pub fn new_big_int(value: BigInt) -> Option<Owned> {
    Integer(value).into_raw().ok()?.0
}

/// The number in a big int. Anything else reads as zero, since a routine that cannot raise must not panic either.
pub(crate) fn value_of(object: Object<'_>) -> &BigInt {
    static ZERO: BigInt = BigInt::ZERO;
    object.big_int().unwrap_or(&ZERO)
}

fn whole(big: Option<Object<'_>>, small: i64) -> Cow<'_, BigInt> {
    big.map_or_else(|| Cow::Owned(small.into()), |big| Cow::Borrowed(value_of(big)))
}

/// Applies the operator that `symbol` is the first character of. `f` stands for `//` and `p` for `**`.
fn big_binary(
    _: &mut Context<'_>,
    symbol: i64,
    big_x: Option<Object<'_>>,
    small_x: i64,
    big_y: Option<Object<'_>>,
    small_y: i64,
) -> Result<Integer> {
    Ok(Integer(match (symbol as u8, big_x.map(value_of), big_y.map(value_of)) {
        // These are the commonest, and need no allocation for a small operand.
        (b'+', Some(x), Some(y)) => x + y,
        (b'+', Some(x), None) => x + small_y,
        (b'+', None, Some(y)) => y + small_x,
        (b'-', Some(x), None) => x - small_y,
        (b'*', Some(x), None) => x * small_y,
        (b'*', None, Some(y)) => y * small_x,
        (b'*', None, None) => (i128::from(small_x) * i128::from(small_y)).into(),
        (b'<', None, None) if (0..SHORT_SHIFT).contains(&small_y) => shifted(small_x, small_y as usize),
        (b'>', Some(x), None) if small_y >= 0 => x >> small_y,
        (b'f', Some(x), None) if x.is_positive() && small_y > 0 => x / small_y,
        (symbol, ..) => general_binary(symbol, &whole(big_x, small_x), &whole(big_y, small_y))?,
    }))
}

/// A shift by less than this needs no check of the free memory.
const SHORT_SHIFT: i64 = 1024;

/// `n << bits`, in one allocation. `bits` is below [`SHORT_SHIFT`].
fn shifted(n: i64, bits: usize) -> BigInt {
    let mut digits = [0; SHORT_SHIFT as usize / 32 + 3];
    let size = u128::from(n.unsigned_abs()) << (bits % 32);
    let digits = &mut digits[..bits / 32 + 3];
    digits[bits / 32..].copy_from_slice(&[0, 32, 64].map(|at| (size >> at) as u32));
    BigInt::from_slice(if n < 0 { Sign::Minus } else { Sign::Plus }, digits)
}

fn general_binary(symbol: u8, x: &BigInt, y: &BigInt) -> Result<BigInt> {
    Ok(match symbol {
        b'+' => x + y,
        b'-' => x - y,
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
    let sign = |big| if value_of(big).is_negative() { Ordering::Less } else { Ordering::Greater };
    (match (big_x, big_y) {
        (None, None) => small_x.cmp(&small_y),
        (Some(x), None) => sign(x),
        (None, Some(y)) => sign(y).reverse(),
        (Some(x), Some(y)) => value_of(x).cmp(value_of(y)),
    }) as i64
}

/// A float with the sign of `x - y`, or NaN. A float as large as a big int has no fraction.
fn big_compare_float(x: Object<'_>, y: f64) -> f64 {
    BigInt::from_f64(y).map_or(-y, |y| f64::from(value_of(x).cmp(&y) as i8))
}

fn big_to_float(_: &mut Context<'_>, x: Object<'_>) -> Result<f64> {
    to_float(value_of(x))
}

pub(crate) fn to_float(x: &BigInt) -> Result<f64> {
    let float = x.to_f64().filter(|float| float.is_finite());
    float.map_or_else(|| fail(ErrorKind::OverflowError, "int too large to convert to float"), Ok)
}

fn big_from_float(_: &mut Context<'_>, x: f64) -> Result<Integer> {
    Ok(Integer(BigInt::from_f64(x).expect("the prelude has checked that it is finite")))
}

fn big_from_uint(_: &mut Context<'_>, n: u64) -> Result<Integer> {
    Ok(Integer(n.into()))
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
    Ok(Integer(base.modpow(&exponent.abs(), &modulus)))
}

fn big_isqrt(_: &mut Context<'_>, n: Object<'_>) -> Result<Integer> {
    Ok(Integer(BigInt::from_biguint(Sign::Plus, value_of(n).magnitude().sqrt())))
}

fn big_bit_length(n: Object<'_>) -> i64 {
    value_of(n).bits() as i64
}

fn big_bit_count(n: Object<'_>) -> i64 {
    value_of(n).magnitude().count_ones() as i64
}

/// The remainder by 2**61 - 1, with the number's sign, as in CPython.
fn big_hash(n: Object<'_>) -> i64 {
    const MODULUS: u128 = (1 << 61) - 1;
    let digits = value_of(n).iter_u64_digits().rev();
    let size = digits.fold(0, |rest, digit| (rest << 64 | u128::from(digit)) % MODULUS) as i64;
    if value_of(n).is_negative() { -size } else { size }
}
