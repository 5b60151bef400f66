//! Integer, bit and predicate arithmetic.

use super::error::{DecodeError, Result};
use super::function::Decoder;
use super::opcode::Opcode;
use super::types::{with_integer, with_type};
use crate::lanes::{Compute, lanewise};
use crate::program::CARRY;
use crate::ptx::Type;

impl<'a> Decoder<'a, '_, '_> {
    pub fn integer_arithmetic(&mut self, opcode: &mut Opcode<'a>, ty: Type) -> Result<()> {
        let sets_carry = matches!(opcode.name, "add" | "sub" | "mad" | "addc" | "subc" | "madc") && opcode.take("cc");
        if sets_carry || matches!(opcode.name, "addc" | "subc" | "madc") {
            return self.with_carry(opcode, ty, sets_carry);
        }
        if matches!(opcode.name, "mad" | "mad24") {
            let product = multiply(opcode, ty)?;
            let (result, sources) = self.result_and_sources(&[ty; 3])?;
            let product = self.intermediate(product, &sources);
            self.compute(lanewise!(|a: u64, b: u64| a.wrapping_add(b)), result, &[product, sources[2]]);
            return Ok(());
        }
        let (arity, compute) = operation(opcode, ty)?;
        self.simple(&[ty; 4][..arity], compute)
    }

    /// Decodes `add.cc`, `addc` and the other instructions that use the carry flag.
    fn with_carry(&mut self, opcode: &mut Opcode<'a>, ty: Type, sets_carry: bool) -> Result<()> {
        let carry = if opcode.name.ends_with('c') { CARRY } else { self.linker.constant(0) };
        let (result, terms) = if opcode.name.starts_with("mad") {
            let product = multiply(opcode, ty)?;
            let (result, sources) = self.result_and_sources(&[ty; 3])?;
            (result, [self.intermediate(product, &sources), sources[2], carry])
        } else {
            let (result, sources) = self.result_and_sources(&[ty; 2])?;
            (result, [sources[0], sources[1], carry])
        };
        let (value, carry_out) = with_type!(ty, T => if opcode.name.starts_with("sub") {
            (lanewise!(|a: T, b: T, c: bool| a.borrowing_sub(b, c).0), lanewise!(|a: T, b: T, c: bool| a.borrowing_sub(b, c).1))
        } else {
            (lanewise!(|a: T, b: T, c: bool| a.carrying_add(b, c).0), lanewise!(|a: T, b: T, c: bool| a.carrying_add(b, c).1))
        }; Unsigned 32 u32, Signed 32 u32, Unsigned 64 u64, Signed 64 u64);
        // The result register may also be a source, so write it last.
        let value = self.intermediate(value, &terms);
        if sets_carry {
            self.compute(carry_out, CARRY, &terms);
        }
        self.compute(lanewise!(|a: u64| a), result, &[value]);
        Ok(())
    }
}

/// Returns the arity and implementation of an integer operation.
fn operation(opcode: &mut Opcode<'_>, ty: Type) -> Result<(usize, Compute)> {
    let name = opcode.name;
    Ok(match name {
        "add" if ty == Type::S32 && opcode.take("sat") => (2, lanewise!(|a: i32, b: i32| a.saturating_add(b))),
        "sub" if ty == Type::S32 && opcode.take("sat") => (2, lanewise!(|a: i32, b: i32| a.saturating_sub(b))),
        "add" => (2, lanewise!(|a: u64, b: u64| a.wrapping_add(b))),
        "sub" => (2, lanewise!(|a: u64, b: u64| a.wrapping_sub(b))),
        "neg" => (1, lanewise!(|a: u64| a.wrapping_neg())),
        "and" => (2, lanewise!(|a: u64, b: u64| a & b)),
        "or" => (2, lanewise!(|a: u64, b: u64| a | b)),
        "xor" => (2, lanewise!(|a: u64, b: u64| a ^ b)),
        "not" => (1, lanewise!(|a: u64| !a)),
        "mul" | "mul24" => (2, multiply(opcode, ty)?),
        // PTX leaves the result of division by zero to the hardware, which does not fault.
        "div" => (2, with_integer!(ty, T => lanewise!(|a: T, b: T| if b == 0 { !0 } else { a.wrapping_div(b) }))),
        "rem" => (2, with_integer!(ty, T => lanewise!(|a: T, b: T| if b == 0 { !0 } else { a.wrapping_rem(b) }))),
        "abs" => (1, with_integer!(ty, T => lanewise!(|a: T| a.abs_diff(0)))),
        "sad" => (3, with_integer!(ty, T => lanewise!(|a: T, b: T, c: u64| c.wrapping_add(a.abs_diff(b) as _)))),
        "min" => (2, with_integer!(ty, T => lanewise!(|a: T, b: T| a.min(b)))),
        "max" => (2, with_integer!(ty, T => lanewise!(|a: T, b: T| a.max(b)))),
        "cnot" => (1, with_integer!(ty, T => lanewise!(|a: T| a == 0))),
        "shl" => (2, lanewise!(|a: u64, count: u32| a.unbounded_shl(count))),
        "shr" => (2, with_integer!(ty, T => lanewise!(|a: T, count: u32| a.unbounded_shr(count)))),
        "popc" => (1, with_integer!(ty, T => lanewise!(|a: T| a.count_ones()))),
        "clz" => (1, with_integer!(ty, T => lanewise!(|a: T| a.leading_zeros()))),
        "brev" => (1, with_integer!(ty, T => lanewise!(|a: T| a.reverse_bits()))),
        "bfind" if opcode.take("shiftamt") => {
            (1, with_integer!(ty, T => lanewise!(|a: T| top_bit(a.into()).map_or(u32::MAX, |bit| T::BITS - 1 - bit))))
        }
        "bfind" => (1, with_integer!(ty, T => lanewise!(|a: T| top_bit(a.into()).unwrap_or(u32::MAX)))),
        "bfe" => (
            3,
            with_integer!(ty, T => lanewise!(|a: T, start: u8, len: u8| extract(a.into(), start, len, T::MIN != 0))),
        ),
        "bfi" => (4, lanewise!(|field: u64, base: u64, start: u8, len: u8| insert(field, base, start, len))),
        "szext" if ty.bits == 32 => (
            2,
            match opcode.require_any(&["wrap", "clamp"])? {
                "wrap" => {
                    with_integer!(ty, T => lanewise!(|a: T, len: u8| extract(a.into(), 0, len % 32, T::MIN != 0)))
                }
                _ => {
                    with_integer!(ty, T => lanewise!(|a: T, len: u32| extract(a.into(), 0, len.min(32) as u8, T::MIN != 0)))
                }
            },
        ),
        "bmsk" if ty == Type::U32 => (
            2,
            match opcode.require_any(&["wrap", "clamp"])? {
                "wrap" => lanewise!(|start: u8, len: u8| insert(!0, 0, start % 32, len % 32)),
                _ => lanewise!(|start: u32, len: u32| insert(!0, 0, start.min(32) as u8, len.min(32) as u8)),
            },
        ),
        "shf" if ty == Type::U32 => (3, funnel_shift(opcode)?),
        "prmt" if ty == Type::U32 => {
            (3, lanewise!(|low: u32, high: u32, selectors: u32| permute(low, high, selectors)))
        }
        "dp4a" if ty.bits == 32 => (
            3,
            match (ty.is_signed(), opcode.take_type()?.is_signed()) {
                (false, false) => lanewise!(|a: u32, b: u32, c: u32| dot_bytes((a, false), (b, false), c)),
                (false, true) => lanewise!(|a: u32, b: u32, c: u32| dot_bytes((a, false), (b, true), c)),
                (true, false) => lanewise!(|a: u32, b: u32, c: u32| dot_bytes((a, true), (b, false), c)),
                (true, true) => lanewise!(|a: u32, b: u32, c: u32| dot_bytes((a, true), (b, true), c)),
            },
        ),
        "lop3" if ty == Type::U32 => (4, lanewise!(|a: u32, b: u32, c: u32, table: u8| truth_table([a, b, c], table))),
        _ => return Err(DecodeError::Unsupported),
    })
}

fn multiply(opcode: &mut Opcode<'_>, ty: Type) -> Result<Compute> {
    Ok(match (opcode.name.ends_with("24"), opcode.require_any(&["lo", "hi", "wide"])?) {
        (false, "lo") if ty.bits <= 32 => lanewise!(|a: u32, b: u32| a.wrapping_mul(b)),
        (false, "lo") => lanewise!(|a: u64, b: u64| a.wrapping_mul(b)),
        (false, "hi") => {
            with_integer!(ty, T => lanewise!(|a: T, b: T| (i128::from(a).wrapping_mul(b.into()) >> T::BITS) as u64))
        }
        (false, _) => with_type!(ty, T => lanewise!(|a: T, b: T| i64::from(a).wrapping_mul(b.into()));
            Unsigned 16 u16, Unsigned 32 u32, Signed 16 i16, Signed 32 i32),
        (true, "lo") => with_type!(ty, T => lanewise!(|a: T, b: T| i64::from(a << 8 >> 8) * i64::from(b << 8 >> 8));
            Unsigned 32 u32, Signed 32 i32),
        (true, _) => return Err(DecodeError::Unsupported),
    })
}

fn funnel_shift(opcode: &mut Opcode<'_>) -> Result<Compute> {
    Ok(match (opcode.require_any(&["l", "r"])?, opcode.require_any(&["wrap", "clamp"])?) {
        ("l", "wrap") => lanewise!(|low: u32, high: u32, count: u32| join(low, high) << (count % 32) >> 32),
        ("l", _) => lanewise!(|low: u32, high: u32, count: u32| join(low, high) << count.min(32) >> 32),
        (_, "wrap") => lanewise!(|low: u32, high: u32, count: u32| join(low, high) >> (count % 32)),
        (_, _) => lanewise!(|low: u32, high: u32, count: u32| join(low, high) >> count.min(32)),
    })
}

fn join(low: u32, high: u32) -> u64 {
    u64::from(high) << 32 | u64::from(low)
}

/// The highest bit that differs from the sign.
fn top_bit(value: i128) -> Option<u32> {
    if value < 0 { !value } else { value }.checked_ilog2()
}

fn extract(value: i128, start: u8, len: u8, is_signed: bool) -> u64 {
    let field = value.unbounded_shr(start.into()) as u64;
    let spare_bits = 64u32.saturating_sub(len.into());
    match len {
        0 => 0,
        _ if is_signed => ((field << spare_bits) as i64 >> spare_bits) as u64,
        _ => field << spare_bits >> spare_bits,
    }
}

fn insert(field: u64, base: u64, start: u8, len: u8) -> u64 {
    let mask = (!u64::MAX.unbounded_shl(len.into())).unbounded_shl(start.into());
    base & !mask | field.unbounded_shl(start.into()) & mask
}

/// Implements `prmt`. Each nibble of `selectors` picks one of eight bytes or, if its top bit is set, that byte's sign.
fn permute(low: u32, high: u32, selectors: u32) -> u32 {
    let bytes = join(low, high).to_le_bytes();
    u32::from_le_bytes(std::array::from_fn(|index| {
        let selector = selectors >> (4 * index);
        let byte = bytes[selector as usize & 7];
        if selector & 8 == 0 { byte } else { (byte as i8 >> 7) as u8 }
    }))
}

/// Implements `dp4a`. Each factor is paired with whether its bytes are signed.
fn dot_bytes(a: (u32, bool), b: (u32, bool), start: u32) -> u32 {
    let byte = |(word, is_signed): (u32, bool), index: u8| extract(word.into(), 8 * index, 8, is_signed) as u32;
    (0..4).fold(start, |sum, index| sum.wrapping_add(byte(a, index).wrapping_mul(byte(b, index))))
}

/// Implements `lop3`, which applies a three-input truth table to each bit.
fn truth_table([a, b, c]: [u32; 3], table: u8) -> u32 {
    let term = |input: u32, is_set| if is_set { input } else { !input };
    let true_rows = (0..8).filter(|row| table >> row & 1 != 0);
    true_rows.fold(0, |bits, row| bits | term(a, row & 4 != 0) & term(b, row & 2 != 0) & term(c, row & 1 != 0))
}
