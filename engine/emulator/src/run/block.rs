//! A block: its warps, its shared memory and its barriers.

use std::hash::BuildHasher;

use jitpad_device::{Access, Dim3, FindingKind};
use rustc_hash::FxBuildHasher;

use super::access::extend;
use super::interpreter::{BlockState, Interpreter};
use super::launch::{Launch, Outcome, Results, position};
use super::paths::Path;
use super::warp::Warp;
use crate::lanes::{Lanes, Registers, WARP_SIZE};
use crate::memory::Region;
use crate::program::{Barrier, Op, Special};

pub struct Block {
    state: BlockState,
    warps: Vec<Warp>,
}

pub enum BlockStatus {
    Running,
    Finished,
}

impl Block {
    pub fn new(launch: &Launch<'_>) -> Self {
        let shared = Region::undefined(launch.program.static_shared_bytes + launch.shape.dynamic_shared_bytes);
        let new_warp = |index| {
            let mut warp = Warp::new(index, launch.program);
            for &(register, special) in &launch.program.specials {
                warp.registers[register] = std::array::from_fn(|lane| special_value(special, launch, index, lane));
            }
            for op in &launch.program.prologue {
                run_once(op, launch, &mut warp.registers);
            }
            warp
        };
        let warps = (0..(launch.shape.block.volume() as usize).div_ceil(WARP_SIZE)).map(new_warp).collect();
        Self { state: BlockState { shared, ..BlockState::default() }, warps }
    }

    pub fn index(&self) -> u64 {
        self.state.index
    }

    pub fn start(&mut self, launch: &Launch<'_>, index: u64) {
        let mut shared = std::mem::take(&mut self.state.shared);
        shared.undefine(0..shared.len());
        self.state = BlockState { index, shared, ..BlockState::default() };
        let position = position(index, launch.shape.grid);
        for warp in &mut self.warps {
            warp.start(launch.program, Lanes::below(launch.shape.block.volume() as usize - warp.index * WARP_SIZE));
            for &(register, special) in &launch.program.specials {
                if let Special::BlockIndex(axis) = special {
                    warp.registers.fill(register, Lanes::ALL, along(position, axis));
                }
            }
        }
    }

    /// Runs each warp for a time slice, and then releases the barrier if all live threads have reached it.
    pub fn run_slice(&mut self, launch: &Launch<'_>, results: &mut Results) -> Outcome<BlockStatus> {
        let epoch = launch.stalls.epoch();
        let mut warps = self.warps.iter_mut().take_while(|_| !launch.is_interrupted());
        let outcome = warps.try_for_each(|warp| Interpreter::new(launch, &mut self.state, warp, results).run());
        let is_race = outcome.as_ref().is_err_and(|finding| finding.kind == FindingKind::Race);
        if let Some(finding) = self.state.uninitialized.take().filter(|_| !is_race) {
            return Err(finding);
        }
        outcome?;
        if self.warps.iter().all(|warp| warp.alive.is_empty()) {
            launch.stalls.note_progress();
            return Ok(BlockStatus::Finished);
        }
        if self.warps.iter().all(|warp| warp.paths.is_empty()) {
            self.check_barrier(launch)?;
            self.release_barrier(launch);
        }
        let states = self.warps.iter().map(|warp| (&warp.registers, &warp.paths, &warp.at_barrier));
        self.state.polling.end_slice(&launch.stalls, epoch, || FxBuildHasher.hash_one(Vec::from_iter(states)));
        Ok(BlockStatus::Running)
    }

    /// If the block can do nothing until memory changes, the access at which it waits.
    pub fn stuck_at(&self, launch: &Launch<'_>, epoch: u64) -> Option<Access> {
        let (pc, thread) = self.state.polling.last_poll.filter(|_| self.state.polling.is_stuck_in(epoch))?;
        Some(launch.access(pc, self.state.index, thread))
    }

    fn waiting(&self) -> impl Iterator<Item = (&Warp, Path)> {
        self.warps.iter().flat_map(|warp| warp.at_barrier.iter().map(move |&path| (warp, path)))
    }

    /// Checks that all threads wait at the same barrier. Different barrier numbers would hang a GPU. Different
    /// instructions with one number pair up only by accident, unless the compiler duplicated one barrier of the source.
    fn check_barrier(&self, launch: &Launch<'_>) -> Outcome {
        let number =
            |warp: &Warp, path: Path| warp.registers[barrier_at(launch, path).number][path.lanes.first()] as u32;
        let location = |path: Path| launch.program.origins[path.pc as usize].location;
        let access = |warp: &Warp, path: Path| -> Access {
            launch.access(path.pc, self.state.index, warp.thread(path.lanes.first()))
        };
        let Some((first_warp, first)) = self.waiting().min_by_key(|(_, path)| path.pc) else { return Ok(()) };
        for (warp, path) in self.waiting() {
            let is_same_place = path.pc == first.pc || location(path).is_some() && location(path) == location(first);
            if number(warp, path) != number(first_warp, first) || launch.options.sanitize && !is_same_place {
                let message = "the threads of a block wait at different barriers";
                return Err(launch.finding(
                    FindingKind::Barrier,
                    message,
                    access(first_warp, first),
                    Some(access(warp, path)),
                ));
            }
        }
        // A GPU does not wait for threads that have exited, so an early return is harmless. A thread that went on with
        // the code after the barrier has skipped it.
        if let Some((pc, thread)) = self.state.departed.filter(|_| launch.options.sanitize)
            && pc > first.pc
            && launch.program.reaches(first.pc, pc)
        {
            let message = "some threads of a block wait at a barrier that others have skipped";
            let other = launch.access(pc, self.state.index, thread);
            return Err(launch.finding(FindingKind::Barrier, message, access(first_warp, first), Some(other)));
        }
        Ok(())
    }

    fn release_barrier(&mut self, launch: &Launch<'_>) {
        self.state.departed = None;
        self.state.deferred_reads.after_barrier();
        self.state.shared.note_if_all_defined();
        let mut votes = 0;
        let mut voters = 0;
        for (warp, path) in self.waiting() {
            if let Some(reduction) = barrier_at(launch, path).reduction {
                votes += path.lanes.where_true(&warp.registers[reduction.predicate]).len();
                voters += path.lanes.len();
            }
        }
        for warp in &mut self.warps {
            warp.last_access = None;
            for path in warp.at_barrier.drain(..) {
                if let Some(reduction) = barrier_at(launch, path).reduction {
                    warp.registers.fill(reduction.result, path.lanes, (reduction.combine)(votes, voters));
                }
                warp.paths.add(path.pc + 1, path.lanes);
            }
        }
        if launch.order.is_some() {
            self.state.clock.barrier(self.warps.iter_mut().map(|warp| &mut warp.clock));
        }
    }
}

/// Runs an op of the prologue for a whole warp.
fn run_once(op: &Op, launch: &Launch<'_>, registers: &mut Registers) {
    match op {
        Op::Compute(compute, operands) => compute(registers, operands, Lanes::ALL),
        Op::Load(load) => {
            let size = usize::from(load.element_bytes);
            for (register, offset) in op.results().zip((load.address.offset as usize..).step_by(size)) {
                let value = launch.parameters.view().load(offset, size);
                registers.fill(register, Lanes::ALL, extend(value, size, load.is_signed));
            }
        }
        _ => unreachable!("a prologue only computes and loads parameters"),
    }
}

fn barrier_at<'a>(launch: &Launch<'a>, path: Path) -> &'a Barrier {
    match &launch.program.code[path.pc as usize] {
        Op::Barrier(barrier) => barrier,
        _ => unreachable!("only a barrier makes lanes wait for the block"),
    }
}

/// The value of a special register in block 0. [`Block::start`] sets the real block index.
fn special_value(special: Special, launch: &Launch<'_>, warp: usize, lane: usize) -> u64 {
    let shape = launch.shape;
    let static_shared_bytes = launch.program.static_shared_bytes;
    match special {
        Special::ThreadIndex(axis) => along(position((warp * WARP_SIZE + lane) as u64, shape.block), axis),
        Special::BlockSize(axis) => along(shape.block, axis),
        Special::BlockIndex(_) => 0,
        Special::GridSize(axis) => along(shape.grid, axis),
        Special::Lane => lane as u64,
        Special::Warp => warp as u64,
        Special::LaneMask { below, own, above } => Lanes::ALL
            .filter(|other| {
                if other == lane {
                    own
                } else if other < lane {
                    below
                } else {
                    above
                }
            })
            .0
            .into(),
        Special::DynamicSharedStart => static_shared_bytes as u64,
        Special::DynamicSharedBytes => shape.dynamic_shared_bytes as u64,
        Special::TotalSharedBytes => (static_shared_bytes + shape.dynamic_shared_bytes) as u64,
    }
}

fn along(vector: Dim3, axis: usize) -> u64 {
    [vector.x, vector.y, vector.z][axis].into()
}
