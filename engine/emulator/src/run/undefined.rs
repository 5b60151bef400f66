//! Follows the values that PTX leaves undefined through a warp's registers, and reports the first that is used.
//!
//! A shuffle that reads an absent lane is no fault by itself, since correct reductions do that and drop the result.

use jitpad_device::FindingKind;

use super::interpreter::Interpreter;
use super::launch::Outcome;
use crate::lanes::{Lanes, Register};
use crate::program::{AddressSpace, CollectiveKind, Op, OpClass, Pc};

impl Interpreter<'_> {
    /// Checks and updates the undefined registers, just before `lanes` run the op at `pc`.
    pub fn follow_undefined(&mut self, pc: Pc, lanes: Lanes) -> Outcome {
        let program = self.launch.program;
        let op = &program.code[pc as usize];
        let any_of =
            |registers: &[Register]| registers.iter().fold(Lanes::NONE, |all, &it| all | self.warp.undefined.of(it));
        let (used, computed) = match op {
            Op::Compute(_, operands) if program.origins[pc as usize].class == OpClass::Select => {
                let [yes, no, condition, _] = operands.sources;
                let holds = lanes.where_true(&self.warp.registers[condition]);
                (Lanes::NONE, any_of(&[condition]) | (any_of(&[yes]) & holds) | (any_of(&[no]) - holds))
            }
            Op::Compute(_, operands) => (Lanes::NONE, any_of(&operands.sources)),
            Op::Load(load) => (any_of(&[load.address.base]), Lanes::NONE),
            Op::Store(store) if store.address.space == AddressSpace::CallParameters => (Lanes::NONE, Lanes::NONE),
            Op::Store(store) => (any_of(&[store.address.base]) | any_of(&store.registers), Lanes::NONE),
            Op::Atomic(atomic) => (any_of(&[atomic.address.base]) | any_of(&atomic.sources), Lanes::NONE),
            &Op::Branch { condition: register, .. } | &Op::Switch { index: register, .. } => {
                (any_of(&[register]), Lanes::NONE)
            }
            // A shuffle passes undefined values on when it completes.
            Op::Collective(collective) if matches!(collective.kind, CollectiveKind::Shuffle { .. }) => return Ok(()),
            Op::Collective(collective) => (any_of(&[collective.value]), Lanes::NONE),
            _ => (Lanes::NONE, Lanes::NONE),
        };
        if !(used & lanes).is_empty() {
            let message = "a value is used that a shuffle read from a lane that has exited or is not in the mask";
            let other = self.warp.undefined.source.map(|(pc, lane)| self.access(pc, lane));
            return Err(self.launch.finding(
                FindingKind::Undefined,
                message,
                self.access(pc, (used & lanes).first()),
                other,
            ));
        }
        for register in op.results() {
            self.warp.undefined.assign(register, lanes, computed, pc);
        }
        Ok(())
    }
}
