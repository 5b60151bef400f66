//! The state that the parts of `expand` share.

use jitpad_ir::{Callee, ElementwiseOp, Flags, InstBuilder, Type, Value};

use super::formula::StridedOperand;
use crate::context::PassContext;

pub struct Expander<'a> {
    pub out: InstBuilder<'a>,
    pub context: &'a mut dyn PassContext,
    /// Whether this code could run so often that the time to start a sweep counts.
    pub may_repeat: bool,
}

/// A sweep with its operands taken apart.
pub struct Nest<'s> {
    pub op: &'s ElementwiseOp,
    pub lengths: Vec<Value>,
    pub operands: Vec<StridedOperand>,
}

impl Expander<'_> {
    /// Where the values go, with the axes of everything put in the order that suits it.
    pub fn target(&mut self, nest: &mut Nest<'_>, array: Value) -> StridedOperand {
        let mut target = StridedOperand::of(&mut self.out, array, &nest.lengths);
        if self.out.ty(array).array().is_some_and(|array| !array.has_c_axes()) {
            nest.lengths.reverse();
            for stream in nest.operands.iter_mut().chain([&mut target]) {
                stream.strides.reverse();
            }
        }
        target
    }

    pub fn raising_routine(&mut self, name: &str, args: &[Value], result: Type) -> Value {
        self.out.call(Callee::Routine(name.into()), args, Flags { raises: true, ..Flags::default() }, result)
    }
}
