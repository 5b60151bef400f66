//! The operands of an elementwise op, and the evaluation of its formula at one position.

use jitpad_ir::{ArrayType, BinaryOp, Callee, CompareOp, Flags, Inst, InstBuilder, Op, Step, Term, Type, Value};

use crate::context::PassContext;
use crate::passes::inline::{inlinable, splice};

/// The most instructions that a step may have for it to be inlined into the loop.
const INLINE_LIMIT: usize = 120;

/// An operand of an elementwise op, described by where its value is at each position.
#[derive(Clone)]
pub struct StridedOperand {
    pub operand: Value,
    /// The address of an array's first element, or a scalar itself.
    pub start: Value,
    /// The stride for each axis of the op. This is empty for a scalar.
    pub strides: Vec<Value>,
    /// The element type, or `None` for a scalar.
    pub dtype: Option<Type>,
}

impl StridedOperand {
    /// Broadcasts an operand to the shape `lengths`. An axis that it lacks, or is broadcast along, gets a zero stride.
    pub fn of(out: &mut InstBuilder<'_>, operand: Value, lengths: &[Value]) -> StridedOperand {
        let Some(array) = out.ty(operand).array() else {
            return StridedOperand { operand, start: operand, strides: Vec::new(), dtype: None };
        };
        let [start, shape, own] =
            [ArrayType::DATA, ArrayType::SHAPE, ArrayType::STRIDES].map(|at| out.field(operand, at));
        let zero = out.int(0);
        let mut strides = vec![zero; lengths.len()];
        let axes = out.fields(shape).into_iter().zip(out.fields(own)).rev();
        for ((length, own), (stride, &wanted)) in axes.zip(strides.iter_mut().zip(lengths).rev()) {
            if length == wanted || out.function.as_integer(length) != Some(1) {
                let is_full_length = out.compare(CompareOp::Eq, length, wanted);
                *stride = out.select(is_full_length, own, zero);
            }
        }
        StridedOperand { operand, start, strides, dtype: Some(array.dtype) }
    }

    /// The operand advanced to `index` along `axis`.
    pub fn at(&self, out: &mut InstBuilder<'_>, axis: usize, index: Value) -> StridedOperand {
        let Some(&stride) = self.strides.get(axis) else { return self.clone() };
        let bytes = out.binary(BinaryOp::Mul, index, stride);
        StridedOperand { start: out.offset(self.start, bytes), ..self.clone() }
    }
}

/// Emits a formula at one position. Returns the last step's result, or the first operand if there are no steps.
pub fn evaluate(out: &mut InstBuilder<'_>, context: &dyn PassContext, steps: &[Step], operands: &[Value]) -> Value {
    let mut results = Vec::new();
    for step in steps {
        let input = |&term: &Term| match term {
            Term::Operand(index) => operands[index],
            Term::Step(index) => results[index],
        };
        let inputs: Vec<Value> = step.inputs.iter().map(input).collect();
        let call = Inst {
            flags: Flags { raises: step.raises, ..Flags::default() },
            ..Inst::new(Op::Call(Callee::Function(step.function, step.name)), &inputs, out.location)
        };
        let call = out.function.create(call, step.ty);
        match inlinable(context, step.function).filter(|body| body.size() <= INLINE_LIMIT) {
            Some(body) => splice(out, call, body),
            None => out.place(call),
        }
        results.push(out.function.resolve(call));
    }
    results.last().copied().unwrap_or(operands[0])
}
