//! Finds hot code and has LLVM compile it in the background, while Cranelift's code runs on.
//!
//! A timer sets a flag every millisecond, and the next poll of the running code reports where it is. Code that is
//! never caught running is never compiled again, and costs nothing more.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::thread::{self, JoinHandle};

use jitpad_compiler::Compiler;
use jitpad_ir::{Function, FunctionId};
use jitpad_runtime::{Continuation, with_own_core};
use jitpad_targets::{NativeCode, Phase, Unit};

use crate::hotness::Hotness;
use crate::native::{HostCode, OPTIMISING_BACKEND};
use crate::timer::Timer;
use crate::{STACK_BYTES, phases};

/// The ticks that make a function or a loop hot.
const HOT_TICKS: u32 = 2;
/// After this many ticks in other code, the program is taken to be no longer waiting for a job.
const STALE_TICKS: u32 = 5;
const MAX_JOBS: usize = 3;
/// A continuation serves only one call, so that call must first have run for a tick for every so many instructions that
/// LLVM would compile. That is about a tenth of the time that LLVM takes.
const SIZE_PER_TICK_OF_PATIENCE: usize = 150;

/// Decides what to optimise, and owns the threads that do it.
pub struct Tiering {
    timer: Timer,
    interrupt: Arc<AtomicBool>,
    /// Whether to treat every poll as hot and wait for the optimiser, so that tests switch tiers at once and in
    /// mid-loop.
    pub is_eager: bool,
    /// The number of polls until a forced interrupt. While this is set, every poll reports and no code switches tiers.
    polls_left: Option<u64>,
    jobs: Vec<Job>,
    /// Whether running code has reported a tick since the last `catch_up`.
    has_ticked: bool,
}

struct Job {
    function: FunctionId,
    /// The poll that a continuation is being made for, or `None` for the whole function.
    point: Option<usize>,
    /// The number of ticks since one last found the program in the code that this job optimises.
    idle_ticks: u32,
    /// The function's slot. If the function has another by the time the job ends, the job's addresses are stale.
    slot: Arc<AtomicUsize>,
    thread: JoinHandle<Option<OptimisedCode>>,
}

type OptimisedCode = (Box<dyn NativeCode>, Vec<Phase>);

/// The id under which a continuation is compiled. No function has it, so the continuation's recursive calls go to the
/// original function.
fn continuation_id() -> FunctionId {
    FunctionId::from_u32(u32::MAX - 1)
}

impl Tiering {
    pub(crate) fn new(interrupt: Arc<AtomicBool>) -> Tiering {
        Tiering {
            timer: Timer::default(),
            interrupt,
            is_eager: false,
            polls_left: None,
            jobs: Vec::new(),
            has_ticked: false,
        }
    }

    pub(crate) fn flag_address(&self) -> usize {
        self.timer.flag().as_ptr().expose_provenance()
    }

    /// Whether another job may start. Jobs run one at a time to leave cores to the program, unless it has moved on from
    /// the code of the running jobs.
    fn has_room(&self) -> bool {
        self.jobs.len() < MAX_JOBS && self.jobs.iter().all(|job| job.idle_ticks >= STALE_TICKS)
    }

    pub(crate) fn has_pending_work(&self) -> bool {
        self.has_ticked || self.jobs.iter().any(|job| job.thread.is_finished())
    }

    pub(crate) fn set_running(&mut self, is_running: bool) {
        self.timer.flag().store(self.is_eager || self.polls_left.is_some(), Ordering::Relaxed);
        self.timer.set_running(is_running);
    }

    /// Arranges an interrupt at the nth poll from now, to test what a host does then. Returns what was left of the
    /// previous count.
    pub fn interrupt_at_poll(&mut self, count: Option<u64>) -> Option<u64> {
        std::mem::replace(&mut self.polls_left, count)
    }

    /// Whether LLVM is compiling hot code in the background.
    pub fn is_optimising(&self) -> bool {
        !self.jobs.is_empty()
    }

    /// Ends the engine's threads. A `fork` would lose them, and at exit LLVM would be destroyed while they use it. They
    /// start again when they are needed.
    pub(crate) fn stop_threads(&mut self, native: &mut HostCode, compiler: &mut Compiler) {
        self.finish_jobs(native, compiler);
        native.join_background_tasks();
        self.timer.stop();
    }

    /// Gives up the running jobs, for a process that is about to exit.
    pub(crate) fn abandon_jobs(&mut self, native: &HostCode) {
        #[cfg(all(target_os = "linux", target_arch = "x86_64"))]
        if let Ok(backend) = native.host_backend(OPTIMISING_BACKEND) {
            for job in self.jobs.drain(..) {
                crate::parking::park(job.thread, backend.stoppable_code());
            }
        }
    }

    /// Handles a tick at poll `point` of a call that `call_ticks` ticks have found running. Returns optimised code in
    /// which the call can continue, if that is ready.
    pub(crate) fn tick(
        &mut self,
        function: FunctionId,
        point: usize,
        call_ticks: u64,
        native: &mut HostCode,
        compiler: &mut Compiler,
    ) -> Option<Continuation> {
        if let Some(left) = &mut self.polls_left {
            *left = left.saturating_sub(1);
            self.interrupt.fetch_or(*left == 0, Ordering::Relaxed);
            return None;
        }
        let is_eager = self.is_eager;
        self.has_ticked = true;
        self.timer.flag().store(is_eager, Ordering::Relaxed);
        self.collect_jobs(native, compiler);
        for job in &mut self.jobs {
            let is_awaited = job.function == function && job.point.is_none_or(|it| it == point);
            job.idle_ticks = if is_awaited { 0 } else { job.idle_ticks.saturating_add(1) };
        }
        let is_statement = native.is_statement(function);
        let size = (native.hotness(function)?.ticks == 0)
            .then(|| native.unit_of(function, true).values().map(|body| body.size()).sum::<usize>());
        let hotness = native.hotness(function)?;
        hotness.patience = size.map_or(hotness.patience, |size| (size / SIZE_PER_TICK_OF_PATIENCE) as u32);
        hotness.calls += u32::from(call_ticks == 1);
        let this_loop = hotness.loops.entry(point).or_default();
        let hot = if is_eager { 1 } else { HOT_TICKS };
        hotness.ticks += 1;
        this_loop.ticks += 1;
        hotness.has_long_calls |= call_ticks > 1;
        if self.has_room() {
            // A long call needs a continuation for the loop that it is in. Later calls need the whole function
            // optimised even so, because they could enter the continuation only at a tick.
            let is_long = call_ticks > 1 && (hotness.calls == 1 || call_ticks > u64::from(hotness.patience));
            let is_stuck = is_long && hotness.tierable.has_continuation(point);
            let is_hot =
                call_ticks > u64::from(hot.max(if is_eager { 0 } else { hotness.patience })) && this_loop.ticks >= hot;
            if is_stuck && is_hot && !std::mem::replace(&mut this_loop.was_requested, true) {
                let continuation = hotness.tierable.continuation(point);
                self.start_job(function, Some((point, continuation)), native);
            } else if !is_stuck
                && hotness.ticks > hot
                && !is_statement
                && !std::mem::replace(&mut hotness.is_replaced, true)
            {
                self.start_job(function, None, native);
            }
            self.collect_jobs(native, compiler);
        }
        native.hotness(function)?.loops.get(&point)?.continuation
    }

    /// Counts a tick that no poll has seen by the end of a call to `root`. A loop polls only between its strips, so
    /// short calls would otherwise never be found hot.
    #[inline]
    pub(crate) fn count_unseen_tick(&mut self, root: FunctionId, native: &mut HostCode, compiler: &mut Compiler) {
        if self.timer.flag().load(Ordering::Relaxed) && !self.is_eager && self.polls_left.is_none() {
            for function in native.outermost_with_polls(root) {
                self.tick(function, 0, 1, native, compiler);
            }
        }
    }

    /// Collects finished jobs, and starts optimising the hottest function that so far has only continuations.
    pub(crate) fn catch_up(&mut self, native: &mut HostCode, compiler: &mut Compiler) {
        self.has_ticked = false;
        self.collect_jobs(native, compiler);
        let is_due = |hotness: &Hotness| hotness.ticks > HOT_TICKS && !hotness.is_replaced;
        if let Some(function) = native.hottest(is_due, |hotness| hotness.ticks).filter(|_| self.jobs.is_empty()) {
            if let Some(hotness) = native.hotness(function) {
                hotness.is_replaced = true;
            }
            self.start_job(function, None, native);
        }
        for job in self.jobs.iter_mut() {
            job.idle_ticks = STALE_TICKS;
        }
    }

    /// Optimises a function without waiting for it to be found hot, and waits for the code.
    pub(crate) fn optimise_now(&mut self, function: FunctionId, native: &mut HostCode, compiler: &mut Compiler) {
        let Some(hotness) = native.hotness(function) else { return };
        hotness.is_replaced = true;
        self.start_job(function, None, native);
        self.finish_jobs(native, compiler);
    }

    pub(crate) fn finish_jobs(&mut self, native: &mut HostCode, compiler: &mut Compiler) {
        for job in std::mem::take(&mut self.jobs) {
            Tiering::install(job, native, compiler);
        }
    }

    fn start_job(&mut self, function: FunctionId, continuation: Option<(usize, Function)>, native: &mut HostCode) {
        let Ok(backend) = native.host_backend(OPTIMISING_BACKEND) else { return };
        let has_long_calls = native.hotness(function).is_some_and(|hotness| hotness.has_long_calls);
        let mut bodies: Vec<(FunctionId, Function)> =
            native.unit_of(function, has_long_calls).into_iter().map(|(id, body)| (id, body.clone())).collect();
        let mut addresses = native.addresses(bodies.iter().map(|(id, body)| (*id, body)));
        let point = continuation.map(|(point, continuation)| {
            addresses.alias(continuation_id(), function);
            bodies.insert(0, (continuation_id(), continuation));
            point
        });
        let edits = native.backend_edits(function);
        let compile = move || {
            let mut functions: Vec<_> = bodies.iter().map(|(id, body)| (*id, body)).collect();
            let callees = functions.split_off(1);
            let mut log = Vec::new();
            // A failure is ignored, since the quick tier's code is still correct.
            let code = jitpad_runtime::catch_panic(|| {
                backend.compile(&Unit { functions, callees, edits }, &addresses, &mut log)
            });
            Some((code.ok()?.ok()?, log))
        };
        let thread = thread::Builder::new()
            .name("optimiser".into())
            .stack_size(STACK_BYTES / 4)
            .spawn(|| with_own_core(compile));
        let slot = native.slot(function);
        self.jobs.extend(thread.map(|thread| Job { function, point, idle_ticks: 0, slot, thread }));
    }

    fn collect_jobs(&mut self, native: &mut HostCode, compiler: &mut Compiler) {
        let Tiering { jobs, is_eager, .. } = self;
        let finished: Vec<Job> = jobs.extract_if(.., |job| *is_eager || job.thread.is_finished()).collect();
        for job in finished {
            Tiering::install(job, native, compiler);
        }
    }

    /// Waits for a job, and puts its code to use unless the function has been linked anew.
    fn install(job: Job, native: &mut HostCode, compiler: &mut Compiler) {
        let Ok(Some((code, phases))) = job.thread.join() else { return };
        if !native.is_linked_as(job.function, &job.slot) {
            return;
        }
        match job.point.zip(native.hotness(job.function)) {
            Some((point, hotness)) => {
                // SAFETY: the address is that of a continuation, whose code is kept for as long as the function's.
                let continuation = unsafe { std::mem::transmute::<usize, Continuation>(code.entry(continuation_id())) };
                hotness.loops.entry(point).or_default().continuation = Some(continuation);
            }
            None => {
                job.slot.store(code.entry(job.function), Ordering::Release);
                phases::append(compiler, job.function, phases);
            }
        }
        native.keep(job.function, code.into());
    }
}

/// Joins the jobs, because LLVM must not be running while the process runs its static destructors.
impl Drop for Tiering {
    fn drop(&mut self) {
        for job in self.jobs.drain(..) {
            let _ = job.thread.join();
        }
    }
}
