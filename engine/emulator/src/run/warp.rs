//! The state of a warp.

use super::paths::{Path, Paths};
use super::stack::Stack;
use super::undefined_lanes::Undefined;
use crate::lanes::{Lanes, Registers, Row, WARP_SIZE};
use crate::program::{FRAME_POINTER, Pc, Program};
use crate::races::WarpClock;

/// A warp. Each live lane is in exactly one of `paths`, `at_barrier` and `rendezvous`.
pub struct Warp {
    pub index: usize,
    pub registers: Registers,
    pub alive: Lanes,
    pub paths: Paths,
    pub at_barrier: Vec<Path>,
    pub rendezvous: Rendezvous,
    pub stacks: [Stack; WARP_SIZE],
    pub clock: WarpClock,
    pub undefined: Undefined,
    /// The latest store or atomic, which shows whether lanes that exit have gone past a barrier.
    pub last_access: Option<Path>,
}

impl Warp {
    pub fn new(index: usize, program: &Program) -> Self {
        let mut registers = Registers::new(program.register_count as usize);
        for &(register, value) in program.constants.iter() {
            registers.fill(register, Lanes::ALL, value);
        }
        Self {
            index,
            registers,
            alive: Lanes::NONE,
            paths: Paths::default(),
            at_barrier: Vec::new(),
            rendezvous: Rendezvous::default(),
            stacks: Default::default(),
            clock: WarpClock::default(),
            undefined: Undefined::default(),
            last_access: None,
        }
    }

    pub fn start(&mut self, program: &Program, lanes: Lanes) {
        self.alive = lanes;
        self.paths.add(program.kernel().entry, lanes);
        self.clock = WarpClock::default();
        self.undefined = Undefined::default();
        self.last_access = None;
        if program.kernel().frame_bytes > 0 || program.functions.len() > 1 {
            self.registers.fill(FRAME_POINTER, lanes, 0);
            for lane in lanes {
                self.stacks[lane].start(program.kernel());
            }
        }
    }

    /// A lane's thread index within the block.
    pub fn thread(&self, lane: usize) -> usize {
        self.index * WARP_SIZE + lane
    }
}

/// The lanes that wait at a collective, each with its instruction, its member mask and the value that it contributes.
#[derive(Default)]
pub struct Rendezvous {
    pub waiting: Lanes,
    pub pcs: [Pc; WARP_SIZE],
    pub members: [Lanes; WARP_SIZE],
    pub values: Row,
    /// The lanes whose value is undefined.
    pub undefined: Lanes,
}
