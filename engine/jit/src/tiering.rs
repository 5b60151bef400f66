//! Finds hot code and has LLVM compile it in the background, while Cranelift's code runs on.
//!
//! A timer sets a flag every millisecond, and the next poll of the running code reports where it is. Code that is
//! never caught running is never compiled again, and costs nothing more.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use jitpad_compiler::Tierable;
use jitpad_ir::{Function, FunctionId};
use jitpad_runtime::Continuation;
use jitpad_targets::{NativeCode, Phase, Unit};
use rustc_hash::FxHashMap;

use crate::errands::Errands;
use crate::native::{Addresses, OPTIMISING_BACKEND};
use crate::{Engine, STACK_BYTES, phases};

const TICK: Duration = Duration::from_millis(1);
/// The ticks that make a function or a loop hot.
const HOT: u32 = 2;
/// The ticks elsewhere after which nothing seems to wait for a job.
const STALE: u32 = 5;
const MAX_JOBS: usize = 3;

#[derive(Default)]
pub struct Tiering {
    timer: Timer,
    /// Treats every poll as hot and waits for the compiler, so that tests move over at once and in mid-loop.
    pub is_eager: bool,
    /// How many more polls are to pass before one is interrupted. Until then all report, and nothing moves over.
    polls_left: Option<u64>,
    jobs: Vec<Job>,
    /// Whether running code has reported a tick since the last look at what is hot.
    has_ticked: bool,
}

/// What is known of a function that runs in the quick tier.
pub struct Heat {
    pub tierable: Tierable,
    ticks: u32,
    is_replaced: bool,
    has_long_calls: bool,
    loops: FxHashMap<usize, LoopHeat>,
}

#[derive(Default)]
struct LoopHeat {
    ticks: u32,
    was_requested: bool,
    continuation: Option<Continuation>,
}

struct Job {
    function: FunctionId,
    /// The poll that a continuation is being made for, or `None` for the whole function.
    point: Option<usize>,
    /// The ticks since one found the code that it is for.
    idle_ticks: u32,
    /// If the function has been linked anew since, the job's addresses are stale.
    slot: Arc<AtomicUsize>,
    thread: JoinHandle<Option<Compiled>>,
}

type Compiled = (Box<dyn NativeCode>, Vec<Phase>);

/// No function has this id, so a continuation's recursive calls go to the function itself.
fn continuation_id() -> FunctionId {
    FunctionId::from_u32(u32::MAX - 1)
}

impl Heat {
    pub fn new(tierable: Tierable) -> Heat {
        Heat { tierable, ticks: 0, is_replaced: false, has_long_calls: false, loops: FxHashMap::default() }
    }
}

impl Tiering {
    pub fn flag_address(&self) -> usize {
        self.timer.shared.flag.as_ptr().expose_provenance()
    }

    /// The program wants the other cores, so jobs run one at a time, unless it has moved on from those that are running.
    fn has_room(&self) -> bool {
        self.jobs.len() < MAX_JOBS && self.jobs.iter().all(|job| job.idle_ticks >= STALE)
    }

    pub fn has_news(&self) -> bool {
        self.has_ticked || self.jobs.iter().any(|job| job.thread.is_finished())
    }

    pub fn set_running(&mut self, is_running: bool) {
        self.timer.shared.flag.store(self.is_eager || self.polls_left.is_some(), Ordering::Relaxed);
        self.timer.set_running(is_running);
    }
}

/// LLVM must not be at work while the process runs its destructors.
impl Drop for Tiering {
    fn drop(&mut self) {
        for job in self.jobs.drain(..) {
            let _ = job.thread.join();
        }
    }
}

impl Engine {
    pub fn is_eager(&self) -> bool {
        self.tiering.is_eager
    }

    /// Treats every loop as hot and waits for LLVM, so that code moves over as early as it can.
    pub fn set_eager(&mut self, is_eager: bool) {
        self.tiering.is_eager = is_eager;
    }

    /// Has the running code interrupted at its nth poll from now, to try out what a host does then. Returns what was
    /// left of the count before.
    pub fn interrupt_at_poll(&mut self, count: Option<u64>) -> Option<u64> {
        std::mem::replace(&mut self.tiering.polls_left, count)
    }

    /// Whether LLVM is at work on code that is hot.
    pub fn is_optimising(&self) -> bool {
        !self.tiering.jobs.is_empty()
    }

    /// Ends the engine's threads, which a `fork` would lose and the end of the process would pull LLVM out from under.
    /// They start again when they are needed.
    pub fn stop_threads(&mut self) {
        for job in std::mem::take(&mut self.tiering.jobs) {
            self.collect(job);
        }
        self.native.errands = Errands::default();
        self.tiering.timer.stop();
    }

    /// Running code is at a poll, in a call that has been seen `call_ticks` times. Returns where it should go on.
    pub(crate) fn tick(&mut self, function: FunctionId, point: usize, call_ticks: u64) -> Option<Continuation> {
        if let Some(left) = &mut self.tiering.polls_left {
            *left = left.saturating_sub(1);
            self.interrupt.fetch_or(*left == 0, Ordering::Relaxed);
            return None;
        }
        let is_eager = self.tiering.is_eager;
        self.tiering.has_ticked = true;
        self.tiering.timer.shared.flag.store(is_eager, Ordering::Relaxed);
        self.collect_jobs();
        for job in &mut self.tiering.jobs {
            let is_awaited = job.function == function && job.point.is_none_or(|it| it == point);
            job.idle_ticks = if is_awaited { 0 } else { job.idle_ticks.saturating_add(1) };
        }
        let is_statement = self.native.is_statement(function);
        let heat = self.native.heat(function)?;
        let this_loop = heat.loops.entry(point).or_default();
        let hot = if is_eager { 1 } else { HOT };
        (heat.ticks, this_loop.ticks) = (heat.ticks + 1, this_loop.ticks + 1);
        heat.has_long_calls |= call_ticks > 1;
        if self.tiering.has_room() {
            // A long call needs a way out of the loop that it is in. Further calls need a better start, even if there
            // is such a way: they would take it only at a tick.
            let is_stuck = call_ticks > 1 && heat.tierable.has_continuation(point);
            let is_hot = call_ticks > u64::from(hot) && this_loop.ticks >= hot;
            if is_stuck && is_hot && !std::mem::replace(&mut this_loop.was_requested, true) {
                let continuation = heat.tierable.continuation(point);
                self.start_job(function, Some((point, continuation)));
            } else if !is_stuck && heat.ticks > hot && !is_statement && !std::mem::replace(&mut heat.is_replaced, true)
            {
                self.start_job(function, None);
            }
            self.collect_jobs();
        }
        self.native.heat(function)?.loops.get(&point)?.continuation
    }

    /// Between calls, starts on a function that only its continuations have sped up so far.
    pub fn catch_up(&mut self) {
        self.tiering.has_ticked = false;
        self.collect_jobs();
        let is_due = |heat: &Heat| heat.ticks > HOT && !heat.is_replaced;
        if let Some(function) = self.native.hottest(is_due, |heat| heat.ticks).filter(|_| self.tiering.jobs.is_empty())
        {
            if let Some(heat) = self.native.heat(function) {
                heat.is_replaced = true;
            }
            self.start_job(function, None);
        }
        for job in self.tiering.jobs.iter_mut() {
            job.idle_ticks = STALE;
        }
    }

    fn start_job(&mut self, function: FunctionId, continuation: Option<(usize, Function)>) {
        let Ok(backend) = self.host_backend(OPTIMISING_BACKEND) else { return };
        let has_long_calls = self.native.heat(function).is_some_and(|heat| heat.has_long_calls);
        let mut bodies: Vec<(FunctionId, Function)> =
            self.native.closure(function, has_long_calls).into_iter().map(|(id, body)| (id, body.clone())).collect();
        let mut addresses = Addresses::resolve(&self.native, &self.slots, bodies.iter().map(|(id, body)| (*id, body)));
        let point = continuation.map(|(point, continuation)| {
            addresses.alias(continuation_id(), function);
            bodies.insert(0, (continuation_id(), continuation));
            point
        });
        let compile = move || {
            let mut functions: Vec<_> = bodies.iter().map(|(id, body)| (*id, body)).collect();
            let callees = functions.split_off(1);
            let mut log = Vec::new();
            // If this fails, the quick tier's code is still right.
            let code =
                jitpad_runtime::catch_panic(|| backend.compile(&Unit { functions, callees }, &addresses, &mut log));
            Some((code.ok()?.ok()?, log))
        };
        let thread = thread::Builder::new().name("optimiser".into()).stack_size(STACK_BYTES / 4).spawn(compile);
        let slot = self.native.slot(function);
        self.tiering.jobs.extend(thread.map(|thread| Job { function, point, idle_ticks: 0, slot, thread }));
    }

    fn collect_jobs(&mut self) {
        let Tiering { jobs, is_eager, .. } = &mut self.tiering;
        let finished: Vec<Job> = jobs.extract_if(.., |job| *is_eager || job.thread.is_finished()).collect();
        for job in finished {
            self.collect(job);
        }
    }

    fn collect(&mut self, job: Job) {
        let Ok(Some((code, phases))) = job.thread.join() else { return };
        if !self.native.is_linked_as(job.function, &job.slot) {
            return;
        }
        match job.point.zip(self.native.heat(job.function)) {
            Some((point, heat)) => {
                // SAFETY: that is the code of a continuation, and it is kept for as long as the function's.
                let continuation = unsafe { std::mem::transmute::<usize, Continuation>(code.entry(continuation_id())) };
                heat.loops.entry(point).or_default().continuation = Some(continuation);
            }
            None => {
                job.slot.store(code.entry(job.function), Ordering::Release);
                phases::append(&mut self.compiler, job.function, phases);
            }
        }
        self.native.keep(job.function, code.into());
    }
}

/// Sets a flag at each tick while code runs. Its thread starts with the first code that polls, and sleeps in between.
#[derive(Default)]
struct Timer {
    shared: Arc<Shared>,
    thread: Option<JoinHandle<()>>,
}

#[derive(Default)]
struct Shared {
    flag: AtomicBool,
    is_running: AtomicBool,
    is_stopping: AtomicBool,
}

impl Timer {
    fn set_running(&mut self, is_running: bool) {
        self.shared.is_running.store(is_running, Ordering::Relaxed);
        if !is_running {
            return;
        }
        if let Some(started) = &self.thread {
            return started.thread().unpark();
        }
        let shared = self.shared.clone();
        let run = move || {
            while !shared.is_stopping.load(Ordering::Relaxed) {
                thread::sleep(TICK);
                if shared.is_running.load(Ordering::Relaxed) {
                    shared.flag.store(true, Ordering::Relaxed)
                } else {
                    thread::park()
                }
            }
        };
        self.thread = thread::Builder::new().name("timer".into()).spawn(run).ok();
    }

    fn stop(&mut self) {
        let Some(started) = self.thread.take() else { return };
        self.shared.is_stopping.store(true, Ordering::Relaxed);
        started.thread().unpark();
        _ = started.join();
        self.shared.is_stopping.store(false, Ordering::Relaxed);
    }
}

impl Drop for Timer {
    fn drop(&mut self) {
        self.stop();
    }
}
