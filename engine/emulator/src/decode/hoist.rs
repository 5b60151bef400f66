//! Moves the ops whose results are the same in every block out of the code, so that a warp computes them only once.
//!
//! A finished block hands its registers to the next. In a short kernel most ops load parameters, or compute from them
//! and the thread's index.

use crate::lanes::Register;
use crate::program::{AddressSpace, Op, Pc, Program, RESERVED_REGISTERS, SINK, Special};

pub fn hoist_invariants(program: &Program) -> Program {
    let mut writes = vec![0_usize; program.register_count as usize];
    for register in program.code.iter().flat_map(Op::results) {
        writes[register.0 as usize] += 1;
    }
    let mut is_invariant = vec![false; writes.len()];
    let specials = program.specials.iter().filter(|(_, special)| !matches!(special, Special::BlockIndex(_)));
    for register in program.constants.iter().map(|it| it.0).chain(specials.map(|it| it.0)).chain([SINK]) {
        is_invariant[register.0 as usize] = true;
    }

    let mut hoisted = Program { code: Vec::new(), origins: Vec::new(), ..program.clone() };
    let mut new_addresses = Vec::new();
    for (op, &origin) in program.code.iter().zip(&program.origins) {
        new_addresses.push(hoisted.code.len() as Pc);
        let is_known = |register: &Register| is_invariant[register.0 as usize];
        let has_known_inputs = match op {
            // An op without sources reads a clock.
            Op::Compute(_, operands) => operands.sources[0] != SINK && operands.sources.iter().all(is_known),
            Op::Load(load) => {
                let end = usize::try_from(load.address.offset).map(|offset| offset + load.bytes());
                load.address.space == AddressSpace::KernelParameters
                    && program.constants.contains(&(load.address.base, 0))
                    && end.is_ok_and(|end| end <= program.parameter_bytes && end % load.bytes() == 0)
            }
            _ => false,
        };
        if has_known_inputs && op.results().all(|it| it.0 >= RESERVED_REGISTERS && writes[it.0 as usize] == 1) {
            for register in op.results() {
                is_invariant[register.0 as usize] = true;
            }
            hoisted.prologue.push(op.clone());
        } else {
            hoisted.code.push(op.clone());
            hoisted.origins.push(origin);
        }
    }
    let entries = hoisted.functions.iter_mut().map(|function| &mut function.entry);
    for address in hoisted.code.iter_mut().flat_map(Op::targets_mut).chain(entries) {
        *address = new_addresses[*address as usize];
    }
    hoisted
}
