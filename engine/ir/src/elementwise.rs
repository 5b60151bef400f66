//! An element-wise loop over arrays, as one instruction.
//!
//! A sweep evaluates a formula at each position of a shape. Its operands are scalars, and arrays that are known to
//! broadcast to that shape: the checks are separate instructions, so they stay in order when sweeps are fused.

use std::fmt;

use strum::{Display, EnumString};

use crate::{FunctionId, Name, Type};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ElementwiseOp {
    pub sink: Sink,
    /// The formula's value is that of the last step, or without steps that of the first operand.
    pub steps: Vec<Step>,
}

/// Where the values go. Each variant's comment gives the arguments that come before the formula's operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Display, EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum Sink {
    /// `(shape)`: to a new array.
    Map,
    /// `(array)`: to this array, as if all had been computed before the first was stored. An operand that is the very
    /// same view does see earlier stores, so a destination with a stride of zero accumulates.
    Assign,
    /// `(shape)`: each becomes the first operand at the next position in C order, and the last is the result.
    Reduce,
    /// `(shape, run, totals)`: each `run` floats in C order are added pairwise, as NumPy adds them. The sums go to the
    /// address `totals` unless it is null, and the last is the result.
    Sum,
}

/// A call to a function of scalars, which has no effect except perhaps to raise.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Step {
    pub function: FunctionId,
    pub name: Name,
    pub inputs: Vec<Term>,
    pub ty: Type,
    pub raises: bool,
}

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
    pub fn value(&self) -> Term {
        self.steps.len().checked_sub(1).map_or(Term::Operand(0), Term::Step)
    }

    pub fn has_raising_step(&self) -> bool {
        self.steps.iter().any(|step| step.raises)
    }

    /// Whether each term names one of this many operands, or an earlier step.
    pub(crate) fn is_well_formed(&self, operands: usize) -> bool {
        let exists = |term: &Term, steps: usize| match *term {
            Term::Operand(index) => index < operands,
            Term::Step(index) => index < steps,
        };
        operands > 0 && self.steps.iter().enumerate().all(|(at, step)| step.inputs.iter().all(|term| exists(term, at)))
    }
}

/// Reads `map[t0: float64 = multiply(x0, x1); t1: float64 = add(t0, x2)]`, where `x0` is the first operand.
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
