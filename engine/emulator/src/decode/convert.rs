//! Moves, conversions, comparisons and selection.

use super::error::{DecodeError, Result};
use super::function::Decoder;
use super::opcode::Opcode;
use super::rounding::{F16, Rounding};
use super::types::{with_float, with_integer, with_type};
use crate::lanes::{Compute, LaneValue, Register, lanewise};
use crate::program::{OpClass, SINK};
use crate::ptx::{Operand, Type};

impl<'a> Decoder<'a, '_, '_> {
    pub fn mov(&mut self, opcode: &mut Opcode<'a>) -> Result<()> {
        let ty = opcode.take_type()?;
        let part_bits = |parts: &[_]| match parts.len() {
            count @ (1 | 2 | 4) if ty.bits >= 16 => Ok(u64::from(ty.bits) / count as u64),
            _ => Err(DecodeError::BadOperands),
        };
        match self.operands()? {
            [Operand::List(parts), whole] => {
                let bits = part_bits(parts)?;
                let whole = self.source(whole, ty)?;
                for (index, part) in (0..).zip(parts) {
                    let part = self.result(part)?;
                    let start = self.linker.constant(index * bits);
                    self.compute(lanewise!(|whole: u64, start: u32| whole >> start), part, &[whole, start]);
                }
                Ok(())
            }
            [whole, Operand::List(parts)] => {
                let bits = part_bits(parts)?;
                let mut packed = self.linker.constant(0);
                for (index, part) in (0..).zip(parts) {
                    let sources = [packed, self.source(part, ty)?, self.linker.constant(index * bits)];
                    packed = if index as usize + 1 == parts.len() { self.result(whole)? } else { self.temporary() };
                    let append = lanewise!(|low: u64, part: u64, start: u32| low & ((1 << start) - 1) | part << start);
                    self.compute(append, packed, &sources);
                }
                Ok(())
            }
            _ => self.simple(&[ty], lanewise!(|a: u64| a)),
        }
    }

    pub fn select(&mut self, opcode: &mut Opcode<'a>) -> Result<()> {
        let ty = opcode.take_type()?;
        self.origin.class = OpClass::Select;
        self.simple(
            &[ty, ty, Type::PREDICATE],
            lanewise!(|a: u64, b: u64, condition: bool| if condition { a } else { b }),
        )
    }

    /// Decodes `setp`, which writes a predicate and optionally its negation, and `set`, which writes a number.
    pub fn compare(&mut self, opcode: &mut Opcode<'a>) -> Result<()> {
        let result_type = if opcode.name == "set" { Some(opcode.take_type()?) } else { None };
        let ty = opcode.take_type()?;
        let comparison = comparison(opcode, if ty == Type::F16 { Type::F32 } else { ty })?;
        let combine = opcode.take_any(&["and", "or", "xor"]).map(|operator| match operator {
            "and" => lanewise!(|a: bool, b: bool| a & b),
            "or" => lanewise!(|a: bool, b: bool| a | b),
            _ => lanewise!(|a: bool, b: bool| a ^ b),
        });
        let (results, a, b, extra) = match (self.operands, combine) {
            ([results, a, b], None) => (results, a, b, None),
            ([results, a, b, c], Some(combine)) => (results, a, b, Some((combine, self.source(c, Type::PREDICATE)?))),
            _ => return Err(DecodeError::BadOperands),
        };
        let (result, opposite) = self.result_pair(results)?;
        let mut sources = [self.source(a, ty)?, self.source(b, ty)?];
        if ty == Type::F16 {
            sources = sources.map(|source| self.widened(source));
        } else if opcode.take("ftz") {
            self.flush_sources(&mut sources, ty)?;
        }

        let extra = extra.map(|(combine, c)| (combine, self.intermediate(lanewise!(|c: bool| c), &[c])));
        self.compute(comparison, result, &sources);
        if opposite != SINK {
            self.compute(lanewise!(|a: bool| !a), opposite, &[result]);
        }
        if let Some((combine, c)) = extra {
            for predicate in [result, opposite] {
                self.compute(combine, predicate, &[predicate, c]);
            }
        }
        match result_type {
            None => {}
            Some(Type::F32) => self.compute(lanewise!(|a: bool| f32::from(a)), result, &[result]),
            Some(Type::U32 | Type::S32) => self.compute(lanewise!(|a: bool| -i32::from(a)), result, &[result]),
            Some(_) => return Err(DecodeError::Unsupported),
        }
        Ok(())
    }

    pub fn convert(&mut self, opcode: &mut Opcode<'a>) -> Result<()> {
        let to = opcode.take_type()?;
        let mut from = opcode.take_type()?;
        let (result, mut sources) = self.result_and_sources(&[from])?;
        let flushes = opcode.take("ftz");
        if flushes && from == Type::F32 {
            self.flush_sources(&mut sources, from)?;
        }
        let mut source = sources[0];
        if from == Type::F16 {
            source = self.widened(source);
            from = Type::F32;
        }
        let to_integral = opcode.take_with(|modifier| Rounding::from_name(modifier.strip_suffix('i')?));
        // Rounding toward zero needs no step of its own, because the cast to an integer truncates.
        if let Some(rounding) = to_integral.filter(|&rounding| to.is_float() || rounding != Rounding::Zero) {
            source = self.intermediate(round_to_integral(rounding, from)?, &[source]);
        }

        if to.is_float() {
            let rounding = opcode.take_with(Rounding::from_name).unwrap_or(Rounding::Nearest);
            let mode = self.linker.constant(rounding.into_lane());
            self.compute(to_float(to, from, rounding)?, result, &[source, mode]);
            self.finish_float(opcode, result, to, flushes && to == Type::F32)
        } else if from.is_float() {
            opcode.take("sat");
            self.compute(float_to_integer(to, from)?, result, &[source]);
            Ok(())
        } else {
            self.convert_integer(result, source, to, from, opcode.take("sat"))
        }
    }

    fn convert_integer(
        &mut self,
        result: Register,
        source: Register,
        to: Type,
        from: Type,
        saturates: bool,
    ) -> Result<()> {
        let extend = |ty| Ok(with_integer!(ty, T => lanewise!(|a: T| a)));
        if saturates {
            let (min, max) = with_integer!(to, T => (T::MIN.into_lane(), T::MAX.into_lane()));
            let sources = [source, self.linker.constant(min), self.linker.constant(max)];
            let clamp = with_integer!(from, T => lanewise!(|a: T, min: i64, max: u64| {
                i128::from(a).clamp(min.into(), max.into()) as u64
            }));
            self.compute(clamp, result, &sources);
        } else {
            self.compute(extend(if from.bits < to.bits { from } else { to })?, result, &[source]);
            // The register may be wider than the destination type. Its upper bits then follow that type's sign, not the
            // source's.
            if from.is_signed() && !to.is_signed() && from.bits < to.bits && to.bits < 64 {
                self.compute(extend(to)?, result, &[result]);
            }
        }
        Ok(())
    }
}

fn comparison(opcode: &mut Opcode<'_>, ty: Type) -> Result<Compute> {
    let name = opcode.take_with(Some).ok_or(DecodeError::Unsupported)?;
    if !ty.is_float() {
        return Ok(with_integer!(ty, T => match name {
            "eq" => lanewise!(|a: T, b: T| a == b),
            "ne" => lanewise!(|a: T, b: T| a != b),
            "lt" | "lo" => lanewise!(|a: T, b: T| a < b),
            "le" | "ls" => lanewise!(|a: T, b: T| a <= b),
            "gt" | "hi" => lanewise!(|a: T, b: T| a > b),
            "ge" | "hs" => lanewise!(|a: T, b: T| a >= b),
            _ => return Err(DecodeError::Unsupported),
        }));
    }
    Ok(with_float!(ty, T => {
        fn unordered(a: T, b: T) -> bool {
            a.is_nan() | b.is_nan()
        }
        match name {
            "eq" => lanewise!(|a: T, b: T| a == b),
            "ne" => lanewise!(|a: T, b: T| (a != b) & !unordered(a, b)),
            "lt" => lanewise!(|a: T, b: T| a < b),
            "le" => lanewise!(|a: T, b: T| a <= b),
            "gt" => lanewise!(|a: T, b: T| a > b),
            "ge" => lanewise!(|a: T, b: T| a >= b),
            "equ" => lanewise!(|a: T, b: T| (a == b) | unordered(a, b)),
            "neu" => lanewise!(|a: T, b: T| a != b),
            "ltu" => lanewise!(|a: T, b: T| (a < b) | unordered(a, b)),
            "leu" => lanewise!(|a: T, b: T| (a <= b) | unordered(a, b)),
            "gtu" => lanewise!(|a: T, b: T| (a > b) | unordered(a, b)),
            "geu" => lanewise!(|a: T, b: T| (a >= b) | unordered(a, b)),
            "num" => lanewise!(|a: T, b: T| !unordered(a, b)),
            "nan" => lanewise!(|a: T, b: T| unordered(a, b)),
            _ => return Err(DecodeError::Unsupported),
        }
    }))
}

fn round_to_integral(rounding: Rounding, ty: Type) -> Result<Compute> {
    Ok(with_float!(ty, T => match rounding {
        Rounding::Nearest => lanewise!(|a: T| a.round_ties_even()),
        Rounding::Zero => lanewise!(|a: T| a.trunc()),
        Rounding::Down => lanewise!(|a: T| a.floor()),
        Rounding::Up => lanewise!(|a: T| a.ceil()),
    }))
}

/// Returns the conversion to a float type. It takes the rounding mode as a second source.
fn to_float(to: Type, from: Type, rounding: Rounding) -> Result<Compute> {
    if rounding == Rounding::Nearest && to != Type::F16 {
        return Ok(with_float!(to, To => match from.is_float() {
            true => with_float!(from, From => lanewise!(|a: From| a as To)),
            false => with_integer!(from, From => lanewise!(|a: From| a as To)),
        }));
    }
    if rounding == Rounding::Nearest && from.is_float() {
        return Ok(with_float!(from, From => lanewise!(|a: From| super::half::narrow(a as _))));
    }
    Ok(with_type!(to, To => match from.is_float() {
        true => with_float!(from, From => lanewise!(|a: From, mode: Rounding| mode.convert::<From, To>(a))),
        false => with_integer!(from, From => lanewise!(|a: From, mode: Rounding| mode.integer_to_float::<To>(a.into()))),
    }; Float 16 F16, Float 32 f32, Float 64 f64))
}

/// Returns the saturating conversion to an integer. NaN gives the top bit if either type has 64 bits, and otherwise
/// zero.
fn float_to_integer(to: Type, from: Type) -> Result<Compute> {
    Ok(with_float!(from, From => with_integer!(to, To => lanewise!(|a: From| {
        if a.is_nan() && size_of::<From>().max(size_of::<To>()) == 8 { 1 << (To::BITS - 1) } else { a as To }
    }))))
}
