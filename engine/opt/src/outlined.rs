//! Describes outlined functions, which passes create from parts of other functions.

use jitpad_ir::{BinaryOp, CompareOp, Constant, InstBuilder, Span, Type, Value};

/// The purpose of a function that a pass has created.
#[derive(Clone)]
pub enum Outlined {
    /// `(start, stop, a value for each reduction, captured values...)`: runs that range of a loop's iterations, and
    /// returns the tuple of the reductions. A call that is marked `parallel` may be split into calls for shorter
    /// ranges.
    Iterations(Prange),
    /// An entire `prange` loop for a device target, whose iterations have to run in order. Holds its traceback frames.
    Loop(Vec<Span>),
    /// The kernel that a device runs for an `Iterations` or a `Loop` function.
    Kernel,
    /// A function that the runtime calls through its slot.
    Entry,
}

/// The properties of an outlined `prange` loop.
#[derive(Clone)]
pub struct Prange {
    pub reductions: Vec<Reduction>,
    /// Whether an iteration has no inner loop or call, so that only thousands of them are worth a thread.
    pub is_light: bool,
    /// Whether it is a plain `range` loop. Its function then has an unused last parameter, for which the parallel call
    /// passes the table of the loop's accesses.
    pub is_implicit: bool,
    /// The loop's traceback frames, innermost first.
    pub frames: Vec<Span>,
}

/// How the iterations of a parallel loop update a shared variable.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reduction {
    /// `add`, `mul`, `and`, `or` or `xor`.
    Fold(BinaryOp),
    /// A sum of Python ints, which raises on overflow. Only a device runs this in parallel.
    CheckedSum,
    /// A minimum or a maximum: a value replaces the variable if `value op variable` holds.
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

    /// The value that each chunk of iterations starts from, or `None` to start from the variable's initial value.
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

    /// Emits code that combines a chunk's result, `part`, into the running `total`.
    pub(crate) fn combine(self, out: &mut InstBuilder<'_>, total: Value, part: Value) -> Value {
        match self {
            Reduction::Fold(op) => out.binary(op, total, part),
            Reduction::CheckedSum => unreachable!("the host shares out only loops with Numba's arithmetic"),
            Reduction::Extreme(op) => out.pick(op, part, total),
        }
    }
}
