//! Spells out sweeps and parallel calls.
//!
//! On the host a sweep becomes a *kernel*, a small function for one row, and the runtime walks the rows. So the code does
//! not grow with the number of axes, LLVM need compile only the kernel, and equal formulas share theirs. On a device a
//! sweep becomes plain loops.
//!
//! It runs only when a function is lowered, so a caller that inlines the function gets sweeps that it can still fuse.

mod formula;
mod host;
mod kernel;
mod nest;
mod prange;

use jitpad_ir::{ArrayType, Callee, Diagnostic, Flags, Function, Inst, Loops, Op, Sink, Sweep, Type, Value};
use jitpad_pass::{Effect, PassInfo};

use super::{Builtin, TYPED};
use crate::Compiler;
use crate::cursor::Cursor;
use formula::Stream;
pub(crate) use kernel::Kernels;

pub const PASS: Builtin = Builtin {
    info: PassInfo {
        after: &["generators"],
        essential: Some("backends know nothing of arrays"),
        ..PassInfo::new("expand", "Turns array expressions into loops, and shares them out", TYPED, Effect::ControlFlow)
    },
    run: |function, analyses, compiler| {
        let has_work = function.insts().any(|inst| needs_expanding(&function[inst]));
        Ok(has_work && expand(function, &analyses.get(function), compiler)?)
    },
};

fn needs_expanding(inst: &Inst) -> bool {
    inst.sweep().is_some() || inst.flags.parallel && matches!(inst.op, Op::Call(_))
}

fn expand(function: &mut Function, loops: &Loops, compiler: &mut Compiler) -> Result<bool, Diagnostic> {
    let is_leaf = loops.iter().next().is_none() && !compiler.current().is_statement();
    for block in function.layout.clone() {
        if !function[block].insts.iter().any(|&inst| needs_expanding(&function[inst])) {
            continue;
        }
        let (out, insts, terminator) = Cursor::rewriting(function, block);
        let may_repeat = is_leaf || loops.iter().any(|around| around.blocks.contains(&block));
        let mut expander = Expander { out, compiler, may_repeat };
        insts.into_iter().try_for_each(|inst| expander.inst(inst))?;
        expander.out.end(terminator);
    }
    Ok(function.apply_replacements())
}

struct Expander<'a> {
    out: Cursor<'a>,
    compiler: &'a mut Compiler,
    /// Whether this code could run so often that the time to start a sweep counts.
    may_repeat: bool,
}

/// A sweep with its operands taken apart.
struct Nest<'s> {
    sweep: &'s Sweep,
    lengths: Vec<Value>,
    operands: Vec<Stream>,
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
        let result = match inst.sweep() {
            Some((sweep, operands)) => self.sweep(sweep, &inst.args, operands, ty)?,
            None => self.prange(&inst, ty)?,
        };
        self.out.function.replace(value, result);
        Ok(())
    }

    fn sweep(&mut self, sweep: &Sweep, args: &[Value], operands: &[Value], ty: Type) -> Result<Value, Diagnostic> {
        let shape = if sweep.sink == Sink::Assign { self.out.field(args[0], ArrayType::SHAPE) } else { args[0] };
        let lengths = self.out.fields(shape);
        let operands = operands.iter().map(|&operand| Stream::of(&mut self.out, operand, &lengths)).collect();
        let nest = Nest { sweep, lengths, operands };
        let result = match self.compiler.device_tables() {
            Some(_) => self.on_device(nest, args[0]),
            None => self.on_host(nest, args, ty)?,
        };
        // The loops hold only addresses. A result that nothing reads would be freed before they fill it.
        for &array in args.iter().chain([&result]) {
            if self.out.ty(array).array().is_some() {
                self.out.effect(Op::KeepAlive, &[array]);
            }
        }
        Ok(result)
    }

    /// Where the values go, with the axes of everything put in the order that suits it.
    fn target(&mut self, nest: &mut Nest<'_>, array: Value) -> Stream {
        let mut target = Stream::of(&mut self.out, array, &nest.lengths);
        if self.out.ty(array).array().is_some_and(|array| !array.has_c_axes()) {
            nest.lengths.reverse();
            for stream in nest.operands.iter_mut().chain([&mut target]) {
                stream.strides.reverse();
            }
        }
        target
    }

    fn raising_routine(&mut self, name: &str, args: &[Value], result: Type) -> Value {
        self.out.call(Callee::Routine(name.into()), args, Flags { raises: true, ..Flags::default() }, result)
    }
}
