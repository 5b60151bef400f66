//! A thread's call stack, in its local memory.

use std::iter;

use crate::memory::Region;
use crate::program::{Function, Pc, Slot};

#[derive(Default)]
pub struct Stack {
    pub memory: Region,
    pub calls: Vec<ActiveCall>,
}

pub struct ActiveCall {
    pub callee: usize,
    pub site: Pc,
    pub caller_frame: u64,
    /// A function has one set of registers, so a recursive call saves those of the call it interrupts.
    pub saved_registers: Vec<u64>,
}

impl Stack {
    pub fn start(&mut self, kernel: &Function) {
        self.calls.clear();
        self.push_frame(0, kernel);
    }

    pub fn push_frame(&mut self, start: u64, function: &Function) {
        let end = (start + function.frame_bytes) as usize;
        let start = start as usize;
        if end > self.memory.len() {
            let mut larger = Region::undefined(end.max(2 * start));
            larger.copy_from(&mut self.memory, 0, 0, start);
            self.memory = larger;
        }
        self.memory.undefine(start..end);
    }

    /// Copies arguments or results, slot by slot, from one frame to another.
    pub fn copy_slots(&mut self, (from_frame, from): (u64, &[Slot]), (to_frame, to): (u64, &[Slot])) {
        for (from, to) in iter::zip(from, to) {
            let size = from.size.min(to.size) as usize;
            self.memory.copy_within((from_frame + from.offset) as usize, (to_frame + to.offset) as usize, size);
        }
    }
}
