//! Describes the function that computes one row of an elementwise operation. Equal descriptions share one function.

use jitpad_ir::{Step, Type};

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct RowKernel {
    pub steps: Vec<Step>,
    pub operands: Vec<Operand>,
    pub destination: Lane,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Operand {
    Scalar(Type),
    Array(Lane),
    /// The element that is about to be replaced.
    Destination,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Lane {
    pub dtype: Type,
    /// Whether the stride to expect is zero, in place of the item size.
    pub stays: bool,
}
