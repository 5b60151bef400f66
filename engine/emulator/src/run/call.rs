//! Calls and returns. Each thread has its own stack, so lanes from different callers can share a callee.

use std::iter;

use jitpad_device::FindingKind;

use super::interpreter::Interpreter;
use super::launch::Outcome;
use super::stack::ActiveCall;
use crate::lanes::Lanes;
use crate::memory::{FUNCTION_WINDOW, split};
use crate::program::{Call, FRAME_POINTER, MAX_STACK_BYTES, Op, Pc};

const MAX_CALL_DEPTH: usize = 1024;

/// Roughly the ops of a small function, plus the cost of entering it lane by lane.
const FUEL_PER_CALL: u32 = 256;

impl Interpreter<'_> {
    pub fn call(&mut self, call: &Call, pc: Pc, lanes: Lanes) -> Outcome {
        let functions = &self.launch.program.functions;
        for lane in lanes {
            let trap = |message| Err(self.fault(FindingKind::Trap, message, pc, lane));
            let (window, index) = split(self.warp.registers[call.callee][lane]);
            let Some(callee) = functions.get(index).filter(|_| window == FUNCTION_WINDOW && index != 0) else {
                return trap("a call to an address that is not a function's");
            };
            if callee.parameters.len() != call.arguments.len() {
                return trap("a call with the wrong number of arguments");
            }
            let calls = &self.warp.stacks[lane].calls;
            let caller_frame = self.warp.registers[FRAME_POINTER][lane];
            let frame = caller_frame + functions[calls.last().map_or(0, |call| call.callee)].frame_bytes;
            let is_recursive = calls.iter().rev().any(|call| call.callee == index);
            let limit = self.launch.options.stack_bytes.filter(|_| is_recursive).unwrap_or(MAX_STACK_BYTES);
            if calls.len() == MAX_CALL_DEPTH || frame + callee.frame_bytes > limit.min(MAX_STACK_BYTES) {
                return trap("the call stack overflowed");
            }

            let saved = if is_recursive { &callee.registers[..] } else { &[] };
            let saved_registers = saved.iter().map(|&register| self.warp.registers[register][lane]).collect();
            let stack = &mut self.warp.stacks[lane];
            stack.calls.push(ActiveCall { callee: index, site: pc, caller_frame, saved_registers });
            stack.push_frame(frame, callee);
            stack.copy_slots((caller_frame, &call.arguments), (frame, &callee.parameters));
            self.warp.registers[FRAME_POINTER][lane] = frame;
            self.warp.paths.add(callee.entry, Lanes::only(lane));
        }
        self.fuel = self.fuel.saturating_sub(FUEL_PER_CALL);
        Ok(())
    }

    pub fn return_to_callers(&mut self, lanes: Lanes) {
        let program = self.launch.program;
        for lane in lanes {
            let stack = &mut self.warp.stacks[lane];
            let Some(ActiveCall { callee, site, caller_frame, saved_registers }) = stack.calls.pop() else {
                self.exit(Lanes::only(lane));
                continue;
            };
            let Op::Call(call) = &program.code[site as usize] else { unreachable!("only a call opens a frame") };
            let callee = &program.functions[callee];
            let frame = std::mem::replace(&mut self.warp.registers[FRAME_POINTER][lane], caller_frame);
            stack.copy_slots((frame, &callee.results), (caller_frame, &call.results));
            for (&register, value) in iter::zip(&callee.registers, saved_registers) {
                self.warp.registers[register][lane] = value;
            }
            self.warp.paths.add(site + 1, Lanes::only(lane));
        }
    }
}
