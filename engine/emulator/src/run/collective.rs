//! Shuffles, votes and warp barriers. A lane waits until every live lane of its mask has arrived with the same mask, at
//! this instruction or at another.

use jitpad_device::FindingKind;

use super::interpreter::Interpreter;
use super::launch::Outcome;
use super::warp::Rendezvous;
use crate::lanes::{Lanes, WARP_SIZE};
use crate::program::{Collective, CollectiveKind, Op, Pc, ShuffleMode};

/// What a shuffle reads from a lane that takes no part. It is conspicuous as an integer, and a NaN as a float.
const GARBAGE: u32 = 0x7ffb_adad;

impl Interpreter<'_> {
    pub fn arrive(&mut self, collective: &Collective, pc: Pc, lanes: Lanes) -> Outcome {
        let registers = &self.warp.registers;
        let is_outside = |&lane: &usize| !Lanes(registers[collective.members][lane] as u32).contains(lane);
        if let Some(lane) = lanes.into_iter().filter(|_| self.launch.options.sanitize).find(is_outside) {
            let message = "a thread is not in the mask of its own warp barrier, shuffle or vote";
            return Err(self.fault(FindingKind::Undefined, message, pc, lane));
        }
        let rendezvous = &mut self.warp.rendezvous;
        rendezvous.undefined = (rendezvous.undefined - lanes) | (self.warp.undefined.of(collective.value) & lanes);
        rendezvous.waiting |= lanes;
        for lane in lanes {
            rendezvous.pcs[lane] = pc;
            rendezvous.members[lane] = Lanes(registers[collective.members][lane] as u32);
            rendezvous.values[lane] = registers[collective.value][lane];
        }
        self.complete_collectives();
        Ok(())
    }

    /// Releases each group whose lanes have all arrived. Call it after a lane arrives or exits.
    pub fn complete_collectives(&mut self) {
        let mut unexamined = self.warp.rendezvous.waiting;
        while !unexamined.is_empty() {
            let rendezvous = &mut self.warp.rendezvous;
            let members = rendezvous.members[unexamined.first()];
            let group = unexamined.filter(|lane| rendezvous.members[lane] == members);
            unexamined -= group;
            if ((members & self.warp.alive) - group).is_empty() {
                rendezvous.waiting -= group;
                self.complete(group, group & members);
            }
        }
    }

    fn complete(&mut self, mut group: Lanes, members: Lanes) {
        let Rendezvous { pcs, values, undefined, .. } = &self.warp.rendezvous;
        while !group.is_empty() {
            let pc = pcs[group.first()];
            let lanes = group.filter(|lane| pcs[lane] == pc);
            group -= lanes;
            let Op::Collective(collective) = &self.launch.program.code[pc as usize] else {
                unreachable!("only a collective makes lanes wait for the warp")
            };
            if matches!(collective.kind, CollectiveKind::Sync) && self.launch.order.is_some() {
                self.block.clock.warp_barrier(&mut self.warp.clock, members);
            }
            let registers = &mut self.warp.registers;
            let mut undefined_results = Lanes::NONE;
            let ballot = members.where_true(values);
            for lane in lanes {
                let matching = || members.filter(|other| values[other] == values[lane]);
                let (result, predicate) = match collective.kind {
                    CollectiveKind::Sync => break,
                    CollectiveKind::Shuffle { mode, lane: selector, clamp } => {
                        let source = shuffle_source(mode, lane, registers[selector][lane], registers[clamp][lane]);
                        let from = source.unwrap_or(lane);
                        if !(members - *undefined).contains(from) {
                            undefined_results |= Lanes::only(lane);
                        }
                        (if members.contains(from) { values[from] as u32 } else { GARBAGE }, source.is_some())
                    }
                    CollectiveKind::Ballot => (ballot.0, false),
                    CollectiveKind::All => ((ballot == members).into(), false),
                    CollectiveKind::Any => ((!ballot.is_empty()).into(), false),
                    CollectiveKind::Uniform => ((ballot == members || ballot.is_empty()).into(), false),
                    CollectiveKind::MatchAny => (matching().0, false),
                    CollectiveKind::MatchAll if matching() == members => (members.0, true),
                    CollectiveKind::MatchAll => (0, false),
                    CollectiveKind::Reduce(combine) => {
                        (members.into_iter().map(|other| values[other] as u32).reduce(combine).unwrap_or(0), false)
                    }
                };
                registers[collective.result][lane] = result.into();
                registers[collective.predicate_result][lane] = predicate.into();
            }
            if self.launch.options.sanitize {
                self.warp.undefined.assign(collective.result, lanes, undefined_results, pc);
            }
            self.warp.paths.add(pc + 1, lanes);
        }
    }

    /// Reports a deadlock if any lane still waits at a collective. Call it when no lane of the warp can run.
    pub fn check_rendezvous(&self) -> Outcome {
        let Rendezvous { waiting, pcs, members, .. } = &self.warp.rendezvous;
        if waiting.is_empty() {
            return Ok(());
        }
        let lane = waiting.first();
        let absent = (members[lane] & self.warp.alive) - waiting.filter(|other| members[other] == members[lane]);
        let at_barrier = self.warp.at_barrier.iter().find(|path| path.lanes.contains(absent.first()));
        let other = self.access(at_barrier.map_or(pcs[absent.first()], |path| path.pc), absent.first());
        let message = "a warp barrier, shuffle or vote waits for a lane of its mask that waits for something else";
        Err(self.launch.finding(FindingKind::Barrier, message, self.access(pcs[lane], lane), Some(other)))
    }
}

/// The lane to read from, if it is within the reader's segment of the warp.
fn shuffle_source(mode: ShuffleMode, lane: usize, selector: u64, clamp: u64) -> Option<usize> {
    let selector = selector as usize % WARP_SIZE;
    let segment_mask = (clamp >> 8) as usize % WARP_SIZE;
    let segment_start = lane & segment_mask;
    let bound = segment_start | (clamp as usize % WARP_SIZE) & !segment_mask;
    let source = match mode {
        ShuffleMode::Up => return lane.checked_sub(selector).filter(|&source| source >= bound),
        ShuffleMode::Down => lane + selector,
        ShuffleMode::Butterfly => lane ^ selector,
        ShuffleMode::Index => segment_start | selector & !segment_mask,
    };
    (source <= bound).then_some(source)
}
