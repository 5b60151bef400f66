//! Turns a loop that was inferred as host code into device code.
//!
//! Its types stay the same, since both versions have the same target and so the same overloads. Only its callees have
//! to be inferred again.

use std::sync::Arc;

use indexmap::IndexMap;
use jitpad_abi::Routine;
use jitpad_ir::{
    ArrayType, Callee, Diagnostic, Function, FunctionId, Inst, Key, Mode, Op, Place, Region, Scalar, Summary,
    Terminator, Value,
};
use rustc_hash::FxHashMap;

use super::rewriter::{Rewriter, rewrite};
use crate::context::PassContext;
use crate::device::device_refusal;
use crate::passes::inline::splice;

/// Rewrites a function for the device, or fails if it does something that a device cannot.
pub fn for_device(function: &mut Function, context: &mut dyn PassContext) -> Result<(), Diagnostic> {
    inline_outlined_loops(function, context)?;
    let catches = function.layout.iter().find(|&&block| matches!(function[block].terminator, Terminator::Try(_)));
    if let Some(&inst) = catches.and_then(|&block| function[block].insts.last()) {
        return Err(device_refusal(context.sources(), "catch an exception", function.frames(function[inst].location)));
    }
    rewrite(function, context, |_, _| true, |rewriter, inst| rewriter.on_device(inst)).map(drop)
}

/// Inlines the calls to outlined loops. A nested `prange` loop, from an inlined function, runs within one thread.
fn inline_outlined_loops(function: &mut Function, context: &mut dyn PassContext) -> Result<(), Diagnostic> {
    let bodies: FxHashMap<Value, Function> = calls_to_outlined(function, context)
        .into_iter()
        .map(|(call, part)| (call, context.function(part).body.cloned().expect("a part is typed")))
        .collect();
    let absorb = |rewriter: &mut Rewriter<'_>, call: Value| {
        splice(&mut rewriter.out, call, &bodies[&call]);
        Ok(())
    };
    if rewrite(function, context, |_, inst| bodies.contains_key(&inst), absorb)? {
        inline_outlined_loops(function, context)?;
    }
    Ok(())
}

impl Rewriter<'_> {
    fn on_device(&mut self, value: Value) -> Result<(), Diagnostic> {
        let mut inst = self.out.function[value].clone();
        match &mut inst.op {
            Op::Poll => return Ok(()),
            Op::Call(Callee::Routine(name)) if *name == "are_independent" => {
                let serial = self.out.bool(false);
                self.out.function.replace(value, serial);
                return Ok(());
            }
            Op::Call(Callee::Routine(name)) if let Some(plain) = Routine::in_libm(name) => {
                *name = format!("__nv_{plain}").into()
            }
            Op::Call(Callee::Function(callee, _)) => {
                let device_version = self.device_version_of(*callee)?;
                *callee = device_version.id;
                inst.flags.raises = device_version.may_raise;
            }
            Op::Elementwise(elementwise) => {
                for step in &mut Arc::make_mut(elementwise).steps {
                    let device_version = self.device_version_of(step.function)?;
                    step.function = device_version.id;
                    step.raises = device_version.may_raise;
                }
            }
            _ => {
                if let Some(action) = unsupported_action(self.out.function, &inst) {
                    return Err(self.refuse(action));
                }
            }
        }
        self.out.function[value] = inst;
        self.out.place(value);
        Ok(())
    }

    /// Infers the device version of a host function.
    fn device_version_of(&mut self, callee: FunctionId) -> Result<Summary, Diagnostic> {
        let original = self.context.function(callee);
        let key = original.key.clone();
        let result = original.result;
        if original.is_generator {
            return Err(self.refuse("run a generator"));
        }
        let device_version =
            self.context.specialise(Key { mode: Mode { place: Place::Offloaded, ..key.mode }, ..key })?;
        if let Some(refusal) = device_version.refusal {
            let frames = self.frames();
            let construct = frames.first().copied().filter(|_| refusal.trace.is_empty());
            let message = self.context.sources().quote_before(construct, &refusal.message);
            return Err(Diagnostic { message, ..refusal }.at(frames));
        }
        if device_version.result != result {
            return Err(self.refuse(&format!("make a {result}")));
        }
        self.context.add_callee(device_version.id)?;
        Ok(device_version)
    }

    pub(super) fn refuse(&self, action: &str) -> Diagnostic {
        device_refusal(self.context.sources(), action, self.frames())
    }
}

/// If a device cannot run an instruction, describes what the instruction does.
fn unsupported_action(function: &Function, inst: &Inst) -> Option<&'static str> {
    let is_device_array = |&arg: &Value| matches!(function.ty(arg).array(), Some(ArrayType { on_device: true, .. }));
    Some(match inst.op {
        Op::Allocate(_) => "allocate memory",
        Op::SetGlobal(_) => "assign to a global",
        Op::Request(_) => "ask the host for anything",
        Op::Call(_) => "call the host's runtime, which builds strings and does input and output",
        Op::Load { region, .. } | Op::Store { region, .. } if matches!(region, Region::Buffer | Region::Field) => {
            "use a list, a dict or another object; use an array or a tuple"
        }
        // The launch does not pass an owner that is captured without its array.
        Op::Offset | Op::Load { .. } | Op::Store { .. }
            if function.ty(inst.args[0]) == Scalar::Ref.into() && function.params().contains(&inst.args[0]) =>
        {
            "reach the host's memory"
        }
        _ if inst.args.iter().any(is_device_array) => "use this device array in a prange loop; pass it as an argument",
        _ => return None,
    })
}

/// Maps each call to an outlined function to that function.
pub fn calls_to_outlined(function: &Function, context: &dyn PassContext) -> IndexMap<Value, FunctionId> {
    let part = |inst: Value| match function[inst].op {
        Op::Call(Callee::Function(callee, _)) => context.function(callee).outlined.map(|_| (inst, callee)),
        _ => None,
    };
    function.insts().filter_map(part).collect()
}
