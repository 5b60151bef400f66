//! The interpreter's main loop.

use jitpad_device::{Access, Finding, FindingKind};

use super::launch::{Launch, Outcome, Results};
use super::paths::Path;
use super::stalls::Polling;
use super::warp::Warp;
use crate::lanes::{Lanes, Register, with_wide_vectors};
use crate::memory::Region;
use crate::program::{Op, Pc, Scope};
use crate::races::{BlockClock, DeferredReads, Shadow};

/// Roughly the number of ops in a time slice. A backward jump costs the ops that it jumps over, and a call a fixed
/// amount. Every endless run has one or the other, so checking for an interrupt after each slice is enough.
const FUEL_PER_SLICE: u32 = 1 << 14;

/// What the warps of a block share.
#[derive(Default)]
pub struct BlockState {
    pub index: u64,
    pub shared: Region,
    pub shadow: Shadow,
    pub deferred_reads: DeferredReads,
    pub clock: BlockClock,
    /// A read of uninitialized memory, reported only after every warp has run its time slice. If another warp writes
    /// the memory meanwhile, the fault is reported as a race instead.
    pub uninitialized: Option<Box<Finding>>,
    pub polling: Polling,
    /// The last store or atomic of a thread that has exited since the last barrier, and that thread.
    pub departed: Option<(Pc, usize)>,
}

/// Runs one warp for one time slice. Sibling modules add the methods for memory accesses, calls and collectives.
pub struct Interpreter<'a> {
    pub launch: &'a Launch<'a>,
    pub block: &'a mut BlockState,
    pub warp: &'a mut Warp,
    pub results: &'a mut Results,
    pub fuel: u32,
}

impl<'a> Interpreter<'a> {
    pub fn new(
        launch: &'a Launch<'a>,
        block: &'a mut BlockState,
        warp: &'a mut Warp,
        results: &'a mut Results,
    ) -> Self {
        Self { launch, block, warp, results, fuel: FUEL_PER_SLICE }
    }

    /// Runs until the fuel is spent or no lane can continue.
    pub fn run(mut self) -> Outcome {
        while let Some((path, limit)) = self.warp.paths.take_next() {
            if self.launch.options.profile || !self.warp.undefined.is_empty() {
                self.run_path::<true>(path, limit)?;
            } else {
                with_wide_vectors(
                    #[inline(always)]
                    || self.run_path::<false>(path, limit),
                )?;
            }
            if self.fuel == 0 {
                self.warp.paths.preempt(path.lanes);
                return Ok(());
            }
        }
        self.check_rendezvous()
    }

    /// Ends the time slice at the next backward jump, because these lanes seem to be waiting for others.
    pub fn yield_slice(&mut self) {
        self.fuel = 1;
    }

    /// Runs a path until its lanes diverge, wait, run out of fuel, or jump to `limit` or beyond.
    #[inline(always)]
    fn run_path<const IS_WATCHED: bool>(&mut self, Path { mut pc, lanes }: Path, limit: Pc) -> Outcome {
        let code = &self.launch.program.code[..];
        loop {
            // Most ops are `Compute`, and this loop spares them the jump table.
            while !IS_WATCHED && let Op::Compute(compute, operands) = &code[pc as usize] {
                compute(&mut self.warp.registers, operands, lanes);
                pc += 1;
            }
            if IS_WATCHED {
                if self.launch.options.profile {
                    self.count(pc, lanes);
                }
                self.follow_undefined(pc, lanes)?;
            }
            let mut jump = None;
            match &code[pc as usize] {
                Op::Compute(compute, operands) => compute(&mut self.warp.registers, operands, lanes),
                Op::Load(load) => self.load(load, pc, lanes)?,
                Op::Store(store) => self.store(store, pc, lanes)?,
                Op::Atomic(atomic) => self.atomic(atomic, pc, lanes)?,
                &Op::Fence(scope) => self.fence(scope),
                Op::Sleep => self.yield_slice(),
                &Op::ActiveMask(result) => self.warp.registers.fill(result, lanes, lanes.0.into()),
                &Op::Print { result, format, arguments } => self.print(result, format, arguments, pc, lanes)?,
                &Op::Jump(target) => jump = Some(target),
                &Op::Branch { condition, if_true, if_false } => match lanes.where_true(&self.warp.registers[condition])
                {
                    Lanes::NONE => jump = Some(if_false),
                    taken if taken == lanes => jump = Some(if_true),
                    taken => {
                        self.schedule(pc, if_true, taken);
                        self.schedule(pc, if_false, lanes - taken);
                        return Ok(());
                    }
                },
                Op::Switch { index, targets } => return self.switch(*index, targets, pc, lanes),
                Op::Call(call) => return self.call(call, pc, lanes),
                Op::Return => {
                    self.return_to_callers(lanes);
                    return Ok(());
                }
                Op::Collective(collective) => return self.arrive(collective, pc, lanes),
                Op::Barrier(_) => {
                    self.warp.at_barrier.push(Path { pc, lanes });
                    return Ok(());
                }
                Op::Exit => {
                    self.exit(lanes);
                    return Ok(());
                }
                Op::Trap(message) => return Err(self.fault(FindingKind::Trap, message, pc, lanes.first())),
            }
            pc = match jump {
                None => pc + 1,
                Some(target) if self.spend_fuel(pc, target) && target < limit => target,
                Some(target) => {
                    self.warp.paths.add(target, lanes);
                    return Ok(());
                }
            };
        }
    }

    /// Charges fuel for a jump, and returns whether any is left.
    fn spend_fuel(&mut self, from: Pc, to: Pc) -> bool {
        self.fuel = self.fuel.saturating_sub((from + 1).saturating_sub(to));
        self.fuel > 0
    }

    pub fn schedule(&mut self, from: Pc, to: Pc, lanes: Lanes) {
        self.spend_fuel(from, to);
        self.warp.paths.add(to, lanes);
    }

    fn switch(&mut self, index: Register, targets: &[Pc], pc: Pc, lanes: Lanes) -> Outcome {
        for lane in lanes {
            let target = targets.get(self.warp.registers[index][lane] as u32 as usize);
            let target = target.ok_or_else(|| self.fault(FindingKind::Trap, "a jump outside its table", pc, lane))?;
            self.schedule(pc, *target, Lanes::only(lane));
        }
        Ok(())
    }

    pub fn exit(&mut self, lanes: Lanes) {
        self.warp.alive -= lanes;
        if let Some(last) = self.warp.last_access.filter(|last| !(last.lanes & lanes).is_empty()) {
            self.block.departed = Some((last.pc, self.warp.thread((last.lanes & lanes).first())));
        }
        self.complete_collectives();
    }

    fn fence(&mut self, scope: Scope) {
        std::sync::atomic::fence(std::sync::atomic::Ordering::SeqCst);
        if let Some(order) = &self.launch.order {
            order.fence(scope, self.block.index, self.warp.index, &mut self.block.clock);
        }
    }

    pub fn access(&self, pc: Pc, lane: usize) -> Access {
        self.launch.access(pc, self.block.index, self.warp.thread(lane))
    }

    #[cold]
    pub fn fault(&self, kind: FindingKind, message: &str, pc: Pc, lane: usize) -> Box<Finding> {
        self.launch.finding(kind, message, self.access(pc, lane), None)
    }
}
