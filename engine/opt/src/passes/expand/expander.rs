//! The state that the parts of `expand` share.

use jitpad_ir::{Callee, ElementwiseOp, Flags, InstBuilder, Type, Value};

use super::formula::StridedOperand;
use crate::context::PassContext;

/// Rewrites one block.
pub struct Expander<'a> {
    pub out: InstBuilder<'a>,
    pub context: &'a mut dyn PassContext,
    /// Whether the block could run so often that the start-up cost of an elementwise op matters.
    pub may_repeat: bool,
}

/// An elementwise op as a loop nest: the length of each axis, and the strides of each operand.
pub struct LoopNest<'s> {
    pub op: &'s ElementwiseOp,
    pub lengths: Vec<Value>,
    pub operands: Vec<StridedOperand>,
}

impl Expander<'_> {
    /// Returns the destination as an operand. If it is not in C order, the axes of the whole nest are reversed to
    /// match.
    pub fn target(&mut self, nest: &mut LoopNest<'_>, array: Value) -> StridedOperand {
        let mut target = StridedOperand::of(&mut self.out, array, &nest.lengths);
        if self.out.ty(array).array().is_some_and(|array| !array.has_c_axes()) {
            nest.lengths.reverse();
            for operand in nest.operands.iter_mut().chain([&mut target]) {
                operand.strides.reverse();
            }
        }
        target
    }

    /// Calls a routine of the runtime that may raise.
    pub fn raising_routine(&mut self, name: &str, args: &[Value], result: Type) -> Value {
        self.out.call(Callee::Routine(name.into()), args, Flags { raises: true, ..Flags::default() }, result)
    }
}
