//! How ints of any size are held and passed.
//!
//! Compiled code passes one as two words: a reference to a big int, or null and a machine int. An int is big only if it
//! has to be. Its object holds a word that is 1 for a negative number, and then the [limbs](super::limbs).

use jitpad_ir::{Scalar, Type};
use num_bigint::{BigInt, BigUint, Sign};
use num_traits::Signed;

use super::limbs::limb;
use crate::binding::Returned;
use crate::{Object, Owned, Result};

/// A routine's operand.
#[derive(Clone, Copy)]
pub(super) struct Operand<'a> {
    pub is_negative: bool,
    /// The limbs of a big int, or nothing.
    big: &'a [u64],
    small: u64,
}

impl<'a> Operand<'a> {
    /// Any object but a big int reads as `small`, since a routine that cannot raise must not panic either.
    #[inline]
    pub fn new(big: Option<Object<'a>>, small: i64) -> Operand<'a> {
        match big.and_then(Object::big_int) {
            Some([sign, big @ ..]) => Operand { is_negative: *sign != 0, big, small: 0 },
            _ => Operand { is_negative: small < 0, big: &[], small: small.unsigned_abs() },
        }
    }

    #[inline]
    pub fn limbs(&self) -> &[u64] {
        if self.small == 0 { self.big } else { std::slice::from_ref(&self.small) }
    }

    /// The value, if it is a machine int that is not negative.
    #[inline]
    pub fn as_count(&self) -> Option<u64> {
        (self.big.is_empty() && !self.is_negative).then_some(self.small)
    }

    pub fn to_big_int(self) -> BigInt {
        const { assert!(cfg!(target_endian = "little"), "limbs are read as pairs of 32-bit digits") };
        let magnitude = BigUint::from_slice(bytemuck::cast_slice(self.limbs()));
        BigInt::from_biguint(if self.is_negative { Sign::Minus } else { Sign::Plus }, magnitude)
    }
}

/// A routine's result.
#[repr(C)]
pub(crate) struct Integer(pub(super) Option<Owned>, pub(super) i64);

impl Integer {
    /// An int of at most `room` limbs, which `fill` writes over zeros.
    #[inline(always)]
    pub(super) fn with_limbs(is_negative: bool, room: usize, fill: impl FnOnce(&mut [u64])) -> Result<Integer> {
        let mut small = None;
        let object = Owned::big_int(1 + room, |words| {
            words[0] = is_negative.into();
            let limbs = &mut words[1..];
            fill(limbs);
            let length = limbs.iter().rposition(|&limb| limb != 0).map_or(0, |top| top + 1);
            if length <= 1 {
                let size = limb(limbs, 0);
                small = if is_negative { 0i64.checked_sub_unsigned(size) } else { size.try_into().ok() };
            }
            1 + if small.is_some() { room } else { length }
        })?;
        Ok(small.map_or(Integer(Some(object), 0), |small| Integer(None, small)))
    }

    pub(crate) fn of(value: &BigInt) -> Result<Integer> {
        let digits = value.iter_u64_digits();
        Integer::with_limbs(value.is_negative(), digits.len(), |out| {
            for (out, digit) in out.iter_mut().zip(digits) {
                *out = digit;
            }
        })
    }
}

impl From<i64> for Integer {
    fn from(small: i64) -> Integer {
        Integer(None, small)
    }
}

impl Returned for Integer {
    type Raw = Integer;

    fn ty() -> Type {
        Type::tuple([Scalar::Ref.into(), Type::int()])
    }

    fn into_raw(self) -> Result<Integer> {
        Ok(self)
    }
}

/// The number in a big int's object.
pub fn big_int(object: Object<'_>) -> BigInt {
    Operand::new(Some(object), 0).to_big_int()
}

/// The object for an int, unless it fits in a signed machine word or there is no memory.
pub fn new_big_int(value: &BigInt) -> Option<Owned> {
    Integer::of(value).ok()?.0
}
