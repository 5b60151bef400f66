//! Which stored references a piece of code may replace. That is what can end the life of a borrowed one.

use jitpad_abi::{Changes, Routine};
use jitpad_ir::{Callee, Function, FunctionId, Inst, Name, Op, Scalar, Type};

use super::may_write::{Write, writes_of};
use crate::context::Callees;
use crate::overwrites::Overwrites;

impl Overwrites {
    /// What a typed function may replace in the objects that exist before it is called.
    pub fn of_function(id: FunctionId, function: &Function, callees: &dyn Callees) -> Overwrites {
        let of_write = |inst: &Inst, write| match (write, &inst.op) {
            (Write::Memory { place, .. }, _)
                if function.as_inst(place).is_some_and(|it| matches!(it.op, Op::Allocate(_))) =>
            {
                Overwrites::default()
            }
            (Write::Memory { stored: Some(stored), .. }, &Op::Store { offset, region }) => {
                let offsets = function.ty(stored).layout().ref_offsets();
                offsets.map(|at| Overwrites::at(region, offset + at)).collect()
            }
            (Write::Memory { .. }, _) => Overwrites::default(),
            (Write::Global(_), _) => Overwrites::GLOBALS,
            (Write::Callee(callee), _) if callee == id => Overwrites::default(),
            (Write::Callee(callee) | Write::Step(callee), _) => Overwrites::of_callee(callee, callees),
            (Write::Routine(name), _) => Overwrites::of_routine(name),
            (Write::Unknown, _) => Overwrites::ALL,
        };
        let insts = function.insts().map(|inst| &function[inst]);
        insts.flat_map(|inst| writes_of(function, inst).into_iter().map(move |write| of_write(inst, write))).collect()
    }

    /// What a lowered instruction may replace.
    pub fn of_lowered(inst: &Inst, callees: &dyn Callees) -> Overwrites {
        match inst.op {
            Op::Exchange { offset, region } => Overwrites::at(region, offset),
            Op::Call(_) if inst.flags.pure => Overwrites::default(),
            Op::Call(Callee::Function(callee, _)) => Overwrites::of_callee(callee, callees),
            Op::Call(Callee::Routine(name)) => Overwrites::of_routine(name),
            _ => Overwrites::default(),
        }
    }

    fn of_callee(callee: FunctionId, callees: &dyn Callees) -> Overwrites {
        callees.lookup(callee).map_or(Overwrites::ALL, |info| info.overwrites)
    }

    fn of_routine(name: Name) -> Overwrites {
        // Strings never change, so only other objects and raw addresses can lead to a stored reference.
        let is_address = |ty: &Type| ty.scalar().is_some_and(Scalar::is_address) && *ty != Type::str();
        match Routine::find(&name) {
            _ if matches!(name.as_str(), "allocate" | "fault") => Overwrites::default(),
            Some(routine) if routine.changes == Changes::Result || !routine.params.iter().any(is_address) => {
                Overwrites::default()
            }
            Some(routine) if routine.changes == Changes::Buffers => Overwrites::BUFFERS,
            _ => Overwrites::ALL,
        }
    }
}
