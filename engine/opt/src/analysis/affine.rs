//! The affine analysis: how a 64-bit integer depends on a loop's counter.
//!
//! [`AffineOp`] is the one definition of the instructions that keep a value affine. `version-loops` follows it to bound
//! a value's slope, and `parallelize` to compute the range of indices that one iteration touches.

use jitpad_ir::{BinaryOp, CompareOp, Function, Op, Scalar, UnaryOp, Value};

/// An instruction whose result is affine if its operands are.
#[derive(Clone, Copy)]
pub enum AffineOp {
    Add(Value, Value),
    Sub(Value, Value),
    /// Affine only if one of the factors is loop-invariant.
    Mul(Value, Value),
    Neg(Value),
    /// A cast between `int64` and `uint64`.
    Cast(Value),
}

impl AffineOp {
    pub fn of(function: &Function, value: Value) -> Option<AffineOp> {
        let inst = function.as_inst(value).filter(|_| is_64_bit(function, value))?;
        Some(match (&inst.op, &inst.args[..]) {
            (Op::Binary(BinaryOp::Add | BinaryOp::Step), &[x, y]) => AffineOp::Add(x, y),
            (Op::Binary(BinaryOp::Sub), &[x, y]) => AffineOp::Sub(x, y),
            (Op::Binary(BinaryOp::Mul), &[x, y]) => AffineOp::Mul(x, y),
            (Op::Unary(UnaryOp::Neg), &[x]) => AffineOp::Neg(x),
            (Op::Cast, &[x]) if is_64_bit(function, x) => AffineOp::Cast(x),
            _ => return None,
        })
    }
}

/// Whether a value is a 64-bit integer. Narrower integers wrap too soon to be treated as affine.
pub fn is_64_bit(function: &Function, value: Value) -> bool {
    matches!(function.ty(value).scalar(), Some(Scalar::I64 | Scalar::U64))
}

/// `base + offset` for a small constant `offset`, or just the constant if `base` is `None`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Offset {
    pub base: Option<Value>,
    pub offset: i64,
}

impl Offset {
    pub fn of(function: &Function, value: Value) -> Offset {
        let small = |value| function.as_integer(value).and_then(|number| i32::try_from(number).ok()).map(i64::from);
        match AffineOp::of(function, value) {
            _ if let Some(offset) = small(value) => Offset { base: None, offset },
            Some(AffineOp::Add(x, y)) if let Some(amount) = small(y) => Offset::of(function, x).plus(amount),
            Some(AffineOp::Sub(x, y)) if let Some(amount) = small(y) => Offset::of(function, x).plus(-amount),
            _ => Offset { base: Some(value), offset: 0 },
        }
    }

    pub fn plus(self, amount: i64) -> Offset {
        Offset { offset: self.offset + amount, ..self }
    }
}

/// Python's rule for a negative index: it counts from the end. A remainder is corrected in the same way.
#[derive(Clone, Copy)]
pub struct SignCorrection {
    pub index: Value,
    pub length: Value,
}

impl SignCorrection {
    /// Matches `length if index < 0 else 0`.
    pub fn of_select(function: &Function, value: Value) -> Option<SignCorrection> {
        let &[test, length, otherwise] = function.operands_of(value, &Op::Select)? else { return None };
        let &[index, bound] = function.operands_of(test, &Op::Compare(CompareOp::Lt))? else { return None };
        let are_zero = [bound, otherwise].iter().all(|&operand| function.as_integer(operand) == Some(0));
        are_zero.then_some(SignCorrection { index, length })
    }

    /// Matches `index + (length if index < 0 else 0)`.
    pub fn of_sum(function: &Function, value: Value) -> Option<SignCorrection> {
        let AffineOp::Add(index, correction) = AffineOp::of(function, value)? else { return None };
        SignCorrection::of_select(function, correction).filter(|found| found.index == index)
    }
}
