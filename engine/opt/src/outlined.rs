//! What the functions that passes make are for.

use jitpad_ir::{BinaryOp, CompareOp, Constant, InstBuilder, Span, Type, Value};

/// What a function that no source defines is for.
#[derive(Clone)]
pub enum Outlined {
    /// `(start, stop, a value for each reduction, captured values...)`: runs those rounds of a loop, and returns the
    /// tuple of the reductions. A call that is marked `parallel` may be split into calls for shorter ranges.
    Iterations(Prange),
    /// A whole `prange` loop whose rounds have to run in order, on a device's target, with its frames.
    Loop(Vec<Span>),
    /// What a device runs for one of the above.
    Kernel,
    /// What the runtime calls, through its slot.
    Entry,
}

#[derive(Clone)]
pub struct Prange {
    pub reductions: Vec<Reduction>,
    /// Whether a round has no loop or call of its own, so that only thousands of them are worth sharing.
    pub is_light: bool,
    /// Where the loop is, innermost frame first.
    pub frames: Vec<Span>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reduction {
    /// `add`, `mul`, `and`, `or` or `xor`.
    Fold(BinaryOp),
    /// Of Python's ints, which raise where they would wrap. Only a device runs those in parallel.
    CheckedSum,
    /// A value takes the variable's place if it compares so with it.
    Extreme(CompareOp),
}

impl Reduction {
    pub fn name(self) -> &'static str {
        match self {
            Reduction::Fold(BinaryOp::Add) | Reduction::CheckedSum => "sum",
            Reduction::Fold(BinaryOp::Mul) => "product",
            Reduction::Fold(_) => "bits",
            Reduction::Extreme(CompareOp::Lt | CompareOp::Le) => "minimum",
            Reduction::Extreme(_) => "maximum",
        }
    }

    /// What each chunk of rounds starts from, unless that is the variable's own first value.
    pub fn identity(self, ty: Type) -> Option<Constant> {
        let op = match self {
            Reduction::Fold(op) => op,
            Reduction::CheckedSum => BinaryOp::Add,
            Reduction::Extreme(_) => return None,
        };
        Some(match (op, ty.scalar()?.is_float()) {
            (BinaryOp::Add, true) => Constant::float(ty, -0.0),
            (_, true) => Constant::float(ty, 1.0),
            (BinaryOp::Mul, _) => Constant::integer(ty, 1),
            (BinaryOp::And, _) => Constant::integer(ty, -1),
            _ => Constant::integer(ty, 0),
        })
    }

    pub(crate) fn combine(self, out: &mut InstBuilder<'_>, total: Value, part: Value) -> Value {
        match self {
            Reduction::Fold(op) => out.binary(op, total, part),
            Reduction::CheckedSum => unreachable!("the host shares out only loops with Numba's arithmetic"),
            Reduction::Extreme(op) => out.pick(op, part, total),
        }
    }
}
