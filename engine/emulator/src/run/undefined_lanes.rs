//! Which of a warp's values are undefined.

use crate::lanes::{Lanes, Register};
use crate::program::{Pc, SINK};

/// The lanes in which each register is undefined.
#[derive(Default)]
pub struct Undefined {
    /// Indexed by register. Empty until a value is undefined.
    lanes: Vec<Lanes>,
    /// The instruction and the lane that first made an undefined value.
    pub source: Option<(Pc, usize)>,
}

impl Undefined {
    pub fn is_empty(&self) -> bool {
        self.source.is_none()
    }

    pub fn of(&self, register: Register) -> Lanes {
        self.lanes.get(register.0 as usize).copied().unwrap_or_default()
    }

    /// Notes that the instruction at `pc` has written a register in `written`, and left it undefined in `undefined`.
    pub fn assign(&mut self, register: Register, written: Lanes, undefined: Lanes, pc: Pc) {
        let new = (self.of(register) - written) | (undefined & written);
        if new != self.of(register) && register != SINK {
            self.lanes.resize(self.lanes.len().max(register.0 as usize + 1), Lanes::NONE);
            self.lanes[register.0 as usize] = new;
            self.source.get_or_insert((pc, new.first()));
        }
    }
}
