//! Half-precision arithmetic. A `float64` holds the sum or product of two halves exactly, and has enough digits that
//! rounding any other result twice does no harm.

use half::f16;

use super::error::{DecodeError, Result};
use super::function::Decoder;
use super::opcode::Opcode;
use super::rounding::{F16, Rounding};
use crate::lanes::{Register, lanewise};
use crate::ptx::Type;

/// Rounds once, which `f16::from_f64` does not on every CPU.
pub fn narrow(value: f64) -> u16 {
    let single = value as f32;
    let is_exact = f64::from(single) == value || !single.is_finite();
    // Rounding to odd first keeps the second rounding from seeing a false tie.
    let toward_zero = single.to_bits() - u32::from(f64::from(single).abs() > value.abs());
    f16::from_f32(if is_exact { single } else { f32::from_bits(toward_zero | 1) }).to_bits()
}

pub fn widen(bits: u16) -> f64 {
    f16::from_bits(bits).to_f64()
}

impl<'a> Decoder<'a, '_, '_> {
    pub fn half_arithmetic(&mut self, opcode: &mut Opcode<'a>) -> Result<()> {
        opcode.take_any(&["rn", "approx"]);
        let (arity, compute) = match opcode.name {
            "add" => (2, lanewise!(|a: u16, b: u16| narrow(widen(a) + widen(b)))),
            "sub" => (2, lanewise!(|a: u16, b: u16| narrow(widen(a) - widen(b)))),
            "mul" => (2, lanewise!(|a: u16, b: u16| narrow(widen(a) * widen(b)))),
            "fma" => (3, lanewise!(|a: F16, b: F16, c: F16| Rounding::Nearest.multiply_add(a, b, c))),
            "neg" => (1, lanewise!(|a: u16| a ^ 0x8000)),
            "abs" => (1, lanewise!(|a: u16| a & 0x7fff)),
            "ex2" => (1, lanewise!(|a: u16| narrow(widen(a).exp2()))),
            "tanh" => (1, lanewise!(|a: u16| narrow(widen(a).tanh()))),
            _ => return Err(DecodeError::Unsupported),
        };
        self.simple(&[Type::F16; 3][..arity], compute)
    }

    /// Converts a half to a `float32`, which holds it exactly.
    pub fn widened(&mut self, half: Register) -> Register {
        self.intermediate(lanewise!(|a: u16| f16::from_bits(a).to_f32()), &[half])
    }
}
