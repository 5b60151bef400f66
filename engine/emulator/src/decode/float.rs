//! Floating-point arithmetic. The `.approx` forms are computed as exactly as the host can.

use super::error::{DecodeError, Result};
use super::function::Decoder;
use super::opcode::Opcode;
use super::rounding::Rounding;
use super::types::with_float;
use crate::lanes::{Compute, LaneValue, Register, lanewise};
use crate::ptx::Type;

impl<'a> Decoder<'a, '_, '_> {
    pub fn float_arithmetic(&mut self, opcode: &mut Opcode<'a>, ty: Type) -> Result<()> {
        let flushes = opcode.take("ftz");
        let rounding = opcode.take_with(Rounding::from_name).filter(|&rounding| rounding != Rounding::Nearest);
        opcode.take_any(&["approx", "full"]);
        let (arity, compute) = if rounding.is_some() { directed(opcode.name, ty)? } else { nearest(opcode, ty)? };

        let (result, mut sources) = self.result_and_sources(&[ty; 3][..arity])?;
        if flushes {
            self.flush_sources(&mut sources, ty)?;
        }
        sources.extend(rounding.map(|rounding| self.linker.constant(rounding.into_lane())));
        self.compute(compute, result, &sources);
        self.finish_float(opcode, result, ty, flushes)
    }

    pub fn flush_sources(&mut self, sources: &mut [Register], ty: Type) -> Result<()> {
        let flush = flush_to_zero(ty)?;
        for source in sources.iter_mut() {
            *source = self.intermediate(flush, &[*source]);
        }
        Ok(())
    }

    /// Applies `.ftz` and `.sat` to a result.
    pub fn finish_float(&mut self, opcode: &mut Opcode<'a>, result: Register, ty: Type, flushes: bool) -> Result<()> {
        if flushes {
            self.compute(flush_to_zero(ty)?, result, &[result]);
        }
        if opcode.take("sat") {
            let saturate = with_float!(ty, T => lanewise!(|a: T| if a > 0.0 { a.min(1.0) } else { 0.0 }));
            self.compute(saturate, result, &[result]);
        }
        Ok(())
    }
}

fn flush_to_zero(ty: Type) -> Result<Compute> {
    Ok(with_float!(ty, T => lanewise!(|a: T| if a.is_subnormal() { T::copysign(0.0, a) } else { a })))
}

/// Returns the arity and implementation of an operation that rounds to nearest.
fn nearest(opcode: &mut Opcode<'_>, ty: Type) -> Result<(usize, Compute)> {
    let name = opcode.name;
    Ok(with_float!(ty, T => match name {
        "add" => (2, lanewise!(|a: T, b: T| a + b)),
        "sub" => (2, lanewise!(|a: T, b: T| a - b)),
        "mul" => (2, lanewise!(|a: T, b: T| a * b)),
        "div" => (2, lanewise!(|a: T, b: T| a / b)),
        "fma" | "mad" => (3, lanewise!(|a: T, b: T, c: T| a.mul_add(b, c))),
        "neg" => (1, lanewise!(|a: T| -a)),
        "abs" => (1, lanewise!(|a: T| a.abs())),
        "copysign" => (2, lanewise!(|sign: T, magnitude: T| magnitude.copysign(sign))),
        // Unlike Rust's `min` and `max`, PTX orders -0 below +0.
        "min" if opcode.take("NaN") => {
            (2, lanewise!(|a: T, b: T| if a.is_nan() || !b.is_nan() && a.total_cmp(&b).is_le() { a } else { b }))
        }
        "max" if opcode.take("NaN") => {
            (2, lanewise!(|a: T, b: T| if a.is_nan() || !b.is_nan() && a.total_cmp(&b).is_ge() { a } else { b }))
        }
        "min" => (2, lanewise!(|a: T, b: T| if b.is_nan() || !a.is_nan() && a.total_cmp(&b).is_le() { a } else { b })),
        "max" => (2, lanewise!(|a: T, b: T| if b.is_nan() || !a.is_nan() && a.total_cmp(&b).is_ge() { a } else { b })),
        "rcp" => (1, lanewise!(|a: T| a.recip())),
        "sqrt" => (1, lanewise!(|a: T| a.sqrt())),
        "rsqrt" => (1, lanewise!(|a: T| a.sqrt().recip())),
        "sin" => (1, lanewise!(|a: T| a.sin())),
        "cos" => (1, lanewise!(|a: T| a.cos())),
        "tanh" => (1, lanewise!(|a: T| a.tanh())),
        "ex2" => (1, lanewise!(|a: T| a.exp2())),
        "lg2" => (1, lanewise!(|a: T| a.log2())),
        "testp" => (1, match opcode.require_any(&["finite", "infinite", "number", "notanumber", "normal", "subnormal"])? {
            "finite" => lanewise!(|a: T| a.is_finite()),
            "infinite" => lanewise!(|a: T| a.is_infinite()),
            "number" => lanewise!(|a: T| !a.is_nan()),
            "notanumber" => lanewise!(|a: T| a.is_nan()),
            "normal" => lanewise!(|a: T| a.is_normal() || a == 0.0),
            _ => lanewise!(|a: T| a.is_subnormal()),
        }),
        _ => return Err(DecodeError::Unsupported),
    }))
}

/// Like [`nearest`], for the other rounding modes. These operations take the mode after their sources.
fn directed(name: &str, ty: Type) -> Result<(usize, Compute)> {
    Ok(with_float!(ty, T => match name {
        "add" => (2, lanewise!(|a: T, b: T, mode: Rounding| mode.add(a, b))),
        "sub" => (2, lanewise!(|a: T, b: T, mode: Rounding| mode.add(a, -b))),
        "mul" => (2, lanewise!(|a: T, b: T, mode: Rounding| mode.multiply(a, b))),
        "div" => (2, lanewise!(|a: T, b: T, mode: Rounding| mode.divide(a, b))),
        "fma" | "mad" => (3, lanewise!(|a: T, b: T, c: T, mode: Rounding| mode.multiply_add(a, b, c))),
        "rcp" => (1, lanewise!(|a: T, mode: Rounding| mode.divide(1.0, a))),
        "sqrt" => (1, lanewise!(|a: T, mode: Rounding| mode.convert::<f64, T>(mode.square_root(a as _)))),
        _ => return Err(DecodeError::Unsupported),
    }))
}
