//! An elementwise loop over arrays, as one instruction.
//!
//! An elementwise op evaluates a formula at each position of a shape. Its operands are scalars, and arrays that are
//! known to broadcast to that shape. The shape checks are separate instructions, so fusing ops does not reorder them.

use std::fmt;

use strum::{Display, EnumString};

use crate::{FunctionId, Name, Type};

/// A formula over scalars, and what to do with its value at each position.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ElementwiseOp {
    pub sink: Sink,
    /// The formula. Its value is the result of the last step, or the first operand if there are no steps.
    pub steps: Vec<Step>,
}

/// What an elementwise op does with its values. Each variant's comment lists the instruction's arguments that come
/// before the formula's operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Display, EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum Sink {
    /// `(shape)`: stores the values in a new array.
    Map,
    /// `(array)`: stores the values in this array, as if all were computed before the first store. The exception is an
    /// operand that is the very same view: it sees earlier stores, so a destination with a zero stride accumulates.
    Assign,
    /// `(shape)`: folds in C order. Each value replaces the first operand at the next position, and the last is the
    /// result.
    Reduce,
    /// `(shape, run, totals)`: adds each run of `run` floats in C order, pairwise as NumPy does. The sums are stored at
    /// the address `totals` unless it is null, and the last sum is the result.
    Sum,
}

/// One step of a formula: a call to a function of scalars, which has no effect except perhaps to raise.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Step {
    pub function: FunctionId,
    pub name: Name,
    pub inputs: Vec<Term>,
    pub ty: Type,
    pub raises: bool,
}

/// An input of a step: one of the formula's operands, or the result of an earlier step.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Term {
    Operand(usize),
    Step(usize),
}

impl Sink {
    /// How many arguments come before the formula's operands.
    pub fn arity(self) -> usize {
        if self == Sink::Sum { 3 } else { 1 }
    }
}

impl ElementwiseOp {
    /// The term that is the formula's value.
    pub fn value(&self) -> Term {
        self.steps.len().checked_sub(1).map_or(Term::Operand(0), Term::Step)
    }

    pub fn has_raising_step(&self) -> bool {
        self.steps.iter().any(|step| step.raises)
    }

    /// Whether every input refers to one of the `operands` operands or to an earlier step.
    pub(crate) fn is_well_formed(&self, operands: usize) -> bool {
        let exists = |term: &Term, steps: usize| match *term {
            Term::Operand(index) => index < operands,
            Term::Step(index) => index < steps,
        };
        operands > 0 && self.steps.iter().enumerate().all(|(at, step)| step.inputs.iter().all(|term| exists(term, at)))
    }
}

/// Prints as `map[t0: float64 = multiply(x0, x1); t1: float64 = add(t0, x2)]`, where `x0` is the first operand.
impl fmt::Display for ElementwiseOp {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let step = |(index, step): (usize, &Step)| {
            let inputs: Vec<String> = step.inputs.iter().map(Term::to_string).collect();
            let raising = if step.raises { "raising " } else { "" };
            format!("t{index}: {} = {raising}{}({})", step.ty, step.name, inputs.join(", "))
        };
        write!(f, "{}[{}]", self.sink, self.steps.iter().enumerate().map(step).collect::<Vec<_>>().join("; "))
    }
}

impl fmt::Display for Term {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Term::Operand(index) => write!(f, "x{index}"),
            Term::Step(index) => write!(f, "t{index}"),
        }
    }
}
