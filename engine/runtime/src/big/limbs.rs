//! Arithmetic on magnitudes, as slices of 64-bit limbs with the lowest first and no zeros at the top.
//!
//! These are the operations that take linear time, for which converting to a [`num_bigint::BigInt`] would cost more
//! than the operation itself. Each writes to zeroed room that is long enough, and may leave zeros at its top.

use std::cmp::Ordering;

pub(super) fn compare(x: &[u64], y: &[u64]) -> Ordering {
    x.len().cmp(&y.len()).then_with(|| x.iter().rev().cmp(y.iter().rev()))
}

pub(super) fn bits(x: &[u64]) -> u64 {
    x.last().map_or(0, |top| 64 * x.len() as u64 - u64::from(top.leading_zeros()))
}

/// The limb at `at`, or zero above the top.
#[inline]
pub(super) fn limb(x: &[u64], at: usize) -> u64 {
    x.get(at).copied().unwrap_or(0)
}

#[inline]
pub(super) fn add(out: &mut [u64], x: &[u64], y: &[u64]) {
    let mut carry = false;
    for (at, out) in out.iter_mut().enumerate() {
        (*out, carry) = limb(x, at).carrying_add(limb(y, at), carry);
    }
}

/// `x` is at least `y`.
#[inline]
pub(super) fn subtract(out: &mut [u64], x: &[u64], y: &[u64]) {
    let mut borrow = false;
    for (at, (out, &x)) in out.iter_mut().zip(x).enumerate() {
        (*out, borrow) = x.borrowing_sub(limb(y, at), borrow);
    }
}

/// Takes time in proportion to the product of the lengths.
#[inline]
pub(super) fn multiply(out: &mut [u64], long: &[u64], short: &[u64]) {
    for (shift, &factor) in short.iter().enumerate() {
        let mut carry = 0;
        for (out, &x) in out[shift..].iter_mut().zip(long) {
            (*out, carry) = x.carrying_mul_add(factor, *out, carry);
        }
        out[shift + long.len()] = carry;
    }
}

/// Returns the remainder. `out` may be empty, if the quotient is not wanted.
pub(super) fn divide(out: &mut [u64], x: &[u64], divisor: u64) -> u64 {
    let mut rest = 0;
    for (at, &limb) in x.iter().enumerate().rev() {
        let quotient = ((u128::from(rest) << 64 | u128::from(limb)) / u128::from(divisor)) as u64;
        rest = limb.wrapping_sub(quotient.wrapping_mul(divisor));
        if let Some(out) = out.get_mut(at) {
            *out = quotient;
        }
    }
    rest
}

#[inline]
pub(super) fn shift_left(out: &mut [u64], x: &[u64], bits: usize) {
    let mut carry = 0;
    for (at, out) in out.iter_mut().skip(bits / 64).enumerate() {
        let wide = u128::from(limb(x, at)) << (bits % 64);
        *out = wide as u64 | carry;
        carry = (wide >> 64) as u64;
    }
}

pub(super) fn shift_right(out: &mut [u64], x: &[u64], bits: usize) {
    for (out, at) in out.iter_mut().zip(bits / 64..) {
        *out = ((u128::from(limb(x, at + 1)) << 64 | u128::from(limb(x, at))) >> (bits % 64)) as u64;
    }
}
