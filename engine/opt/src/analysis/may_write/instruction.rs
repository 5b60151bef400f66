//! What a single instruction may write.

use jitpad_ir::{Callee, Function, FunctionId, GlobalId, Inst, Name, Op, Region, Sink, Value};
use smallvec::{SmallVec, smallvec};

/// One thing that an instruction may write.
#[derive(Clone, Copy)]
pub enum Write {
    /// Memory at an address, or the elements of an array. `stored` is the value that is written, if there is only one.
    Memory {
        place: Value,
        region: Region,
        stored: Option<Value>,
    },
    Global(GlobalId),
    /// Whatever this function writes, given the instruction's operands.
    Callee(FunctionId),
    /// Whatever a step of an elementwise operation writes. A step is given only scalars.
    Step(FunctionId),
    /// Whatever this routine writes: memory that is reachable from its operands, and perhaps the session's state.
    Routine(Name),
    /// Anything, since control leaves compiled code.
    Unknown,
}

/// Everything that an instruction may write.
pub fn writes_of(function: &Function, inst: &Inst) -> SmallVec<[Write; 2]> {
    let args = &inst.args;
    match inst.op {
        _ if inst.is_pure() => SmallVec::new(),
        Op::Store { region, .. } => smallvec![Write::Memory { place: args[0], region, stored: Some(args[1]) }],
        Op::Atomic(_) => smallvec![Write::Memory { place: args[0], region: Region::Any, stored: Some(args[1]) }],
        Op::Elementwise(ref op) => {
            let output = match op.sink {
                Sink::Map | Sink::Reduce => None,
                Sink::Assign => Some(args[0]),
                // The only constant address is null, which means that the sums are not stored.
                Sink::Sum => Some(args[2]).filter(|&totals| function.as_constant(totals).is_none()),
            };
            let elements = output.map(|place| Write::Memory { place, region: Region::Array, stored: None });
            elements.into_iter().chain(op.steps.iter().map(|step| Write::Step(step.function))).collect()
        }
        Op::SetGlobal(global) => smallvec![Write::Global(global)],
        Op::Call(Callee::Function(callee, _)) => smallvec![Write::Callee(callee)],
        Op::Call(Callee::Routine(name)) => smallvec![Write::Routine(name)],
        Op::Load { .. } | Op::Guard(_) | Op::Poll | Op::CheckStack | Op::Catch | Op::KeepAlive => SmallVec::new(),
        Op::Allocate(_) | Op::Reserve { .. } => SmallVec::new(),
        _ => smallvec![Write::Unknown],
    }
}
