//! Expands elementwise ops and parallel calls into loops and calls to the runtime.
//!
//! On the host, an elementwise op becomes a *row kernel*, a small function for one row, and the runtime iterates over
//! the rows. The code therefore does not grow with the number of axes, LLVM need compile only the kernel, and equal
//! formulas share one. On a device, an elementwise op becomes plain loops.
//!
//! The pass runs only when a function is lowered, so a caller that inlines the function can still fuse its ops.

mod device;
mod expander;
mod formula;
mod host;
mod kernel;
mod prange;

use jitpad_ir::{
    ArrayType, CodeKind, Diagnostic, ElementwiseOp, Function, Inst, InstBuilder, Loops, Op, Sink, Type, Value,
};
use jitpad_pass::{Analyses, Effect, PassInfo};

use expander::{Expander, LoopNest};
use formula::StridedOperand;

use crate::builtin::{Builtin, TYPED};
use crate::context::PassContext;

inventory::submit!(Builtin::new(INFO, run));

const INFO: PassInfo = PassInfo {
    after: &["generators"],
    essential: Some("backends know nothing of arrays"),
    ..PassInfo::new("expand", "Turns array expressions into loops, and shares them out", TYPED, Effect::ControlFlow)
};

fn run(function: &mut Function, analyses: &mut Analyses, context: &mut dyn PassContext) -> Result<bool, Diagnostic> {
    let has_work = function.insts().any(|inst| needs_expanding(&function[inst]));
    Ok(has_work && expand(function, &analyses.get(function), context)?)
}

fn needs_expanding(inst: &Inst) -> bool {
    inst.elementwise().is_some() || inst.flags.parallel && matches!(inst.op, Op::Call(_))
}

fn expand(function: &mut Function, loops: &Loops, context: &mut dyn PassContext) -> Result<bool, Diagnostic> {
    let current = context.current();
    let is_leaf = loops.iter().next().is_none() && (current.kind != CodeKind::Statement || current.outlined.is_some());
    for block in function.layout.clone() {
        if !function[block].insts.iter().any(|&inst| needs_expanding(&function[inst])) {
            continue;
        }
        let (out, insts, terminator) = InstBuilder::rewriting(function, block);
        let may_repeat = is_leaf || loops.iter().any(|around| around.blocks.contains(&block));
        let mut expander = Expander { out, context, may_repeat };
        for inst in insts {
            expander.inst(inst)?;
        }
        expander.out.end(terminator);
    }
    Ok(function.apply_replacements())
}

impl Expander<'_> {
    fn inst(&mut self, value: Value) -> Result<(), Diagnostic> {
        self.out.function.resolve_args(value);
        let inst = self.out.function[value].clone();
        let ty = self.out.ty(value);
        if !needs_expanding(&inst) {
            self.out.place(value);
            return Ok(());
        }
        self.out.location = inst.location;
        let result = match inst.elementwise() {
            Some((op, operands)) => self.elementwise(op, &inst.args, operands, ty)?,
            None => self.prange(&inst, ty)?,
        };
        self.out.function.replace(value, result);
        Ok(())
    }

    fn elementwise(
        &mut self,
        op: &ElementwiseOp,
        args: &[Value],
        operands: &[Value],
        ty: Type,
    ) -> Result<Value, Diagnostic> {
        let shape = if op.sink == Sink::Assign { self.out.field(args[0], ArrayType::SHAPE) } else { args[0] };
        let lengths = self.out.fields(shape);
        let operands = operands.iter().map(|&operand| StridedOperand::of(&mut self.out, operand, &lengths)).collect();
        let nest = LoopNest { op, lengths, operands };
        let result =
            if self.context.is_on_device() { self.on_device(nest, args[0]) } else { self.on_host(nest, args, ty)? };
        // The loops use only raw addresses. Without this, an unused result would be freed before they fill it.
        for &array in args.iter().chain([&result]) {
            if self.out.ty(array).array().is_some() {
                self.out.effect(Op::KeepAlive, &[array]);
            }
        }
        Ok(result)
    }
}
