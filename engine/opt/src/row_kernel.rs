//! Describes the function that computes one row of an elementwise operation. Equal descriptions share one function.

use jitpad_ir::{Step, Type};

/// A formula and the kinds of its operands, which determine the code for one row.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct RowKernel {
    pub steps: Vec<Step>,
    pub operands: Vec<Operand>,
    pub destination: RowArray,
}

/// How a row kernel receives one operand of its formula.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Operand {
    Scalar(Type),
    Array(RowArray),
    /// The element that is about to be replaced.
    Destination,
}

/// An array that a row kernel reads or writes.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct RowArray {
    pub dtype: Type,
    /// Whether the kernel's fast path expects a stride of zero, rather than the item size.
    pub has_zero_stride: bool,
}
