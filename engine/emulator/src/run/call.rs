//! Calls and returns. Each thread has its own stack, so lanes from different callers can share a callee.

use std::iter;

use jitpad_device::FindingKind;

use super::Outcome;
use super::warp::Turn;
use crate::lanes::Lanes;
use crate::memory::{FUNCTION_WINDOW, Region, split};
use crate::program::{Call, FRAME_POINTER, Function, MAX_STACK_BYTES, Op, Pc, Slot};

const MAX_CALL_DEPTH: usize = 1024;

#[derive(Default)]
pub struct Stack {
    pub memory: Region,
    calls: Vec<ActiveCall>,
}

struct ActiveCall {
    callee: usize,
    site: Pc,
    caller_frame: u64,
    /// A function has one set of registers, so a recursive call saves those of the call it interrupts.
    saved_registers: Vec<u64>,
}

impl Stack {
    pub fn start(&mut self, kernel: &Function) {
        self.calls.clear();
        self.open_frame(0, kernel);
    }

    fn open_frame(&mut self, start: u64, function: &Function) {
        let (start, end) = (start as usize, (start + function.frame_bytes) as usize);
        if end > self.memory.len() {
            let mut larger = Region::undefined(end.max(2 * start));
            larger.copy_from(&mut self.memory, 0, 0, start);
            self.memory = larger;
        }
        self.memory.undefine(start..end);
    }

    /// Copies arguments or results, slot by slot, from one frame to another.
    fn pass(&mut self, (from_frame, from): (u64, &[Slot]), (to_frame, to): (u64, &[Slot])) {
        for (from, to) in iter::zip(from, to) {
            let size = from.size.min(to.size) as usize;
            self.memory.copy_within((from_frame + from.offset) as usize, (to_frame + to.offset) as usize, size);
        }
    }
}

/// Roughly the ops of a small function, plus the cost of entering it lane by lane.
const FUEL_PER_CALL: u32 = 256;

impl Turn<'_> {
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
            if calls.len() == MAX_CALL_DEPTH || frame + callee.frame_bytes > MAX_STACK_BYTES {
                return trap("the call stack overflowed");
            }

            let is_recursive = calls.iter().rev().any(|call| call.callee == index);
            let saved = if is_recursive { &callee.registers[..] } else { &[] };
            let saved_registers = saved.iter().map(|&register| self.warp.registers[register][lane]).collect();
            let stack = &mut self.warp.stacks[lane];
            stack.calls.push(ActiveCall { callee: index, site: pc, caller_frame, saved_registers });
            stack.open_frame(frame, callee);
            stack.pass((caller_frame, &call.arguments), (frame, &callee.parameters));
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
            stack.pass((frame, &callee.results), (caller_frame, &call.results));
            for (&register, value) in iter::zip(&callee.registers, saved_registers) {
                self.warp.registers[register][lane] = value;
            }
            self.warp.paths.add(site + 1, Lanes::only(lane));
        }
    }
}
