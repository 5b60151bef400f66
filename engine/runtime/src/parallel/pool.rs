//! Shares numbered tasks between the calling thread and a pool of workers.
//!
//! The caller starts at once, and waits only for the workers that joined in time. So a short job costs it just the
//! wake-up call, where a rayon scope would make it wait until a sleeping thread has answered.

use std::num::NonZero;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, RwLock};
use std::time::Duration;

use jitpad_ir::Diagnostic;
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::object::with_atomic_counts;
use crate::panics::contain;
use crate::{Context, Continuation, FloatFlags, Host, OutputStream, Result, State};

const STACK_BYTES: usize = 128 << 20;
/// The stack that compiled code may use on a worker. The rest is for the runtime and the session.
const RECURSION_BYTES: usize = STACK_BYTES / 2;
/// How many times the caller checks whether the last task has ended before it sleeps. Sleeping costs tens of
/// microseconds.
const MAX_SPINS: usize = 4000;

/// The result of [`max_threads`], or zero until it is first needed.
static MAX_THREADS: AtomicUsize = AtomicUsize::new(0);
static POOL: Mutex<Option<&'static ThreadPool>> = Mutex::new(None);

/// The most threads that a job may use, including its caller. `NUMBA_NUM_THREADS` sets that number. Otherwise it is
/// that of the cores which the process may use, or `OMP_NUM_THREADS` if that is less.
pub fn max_threads() -> usize {
    // OpenMP's variable may list a number for each level of nesting.
    let variable = |name| std::env::var(name).ok()?.split(',').next()?.trim().parse::<NonZero<usize>>().ok();
    if MAX_THREADS.load(Ordering::Relaxed) == 0 {
        let cores = std::thread::available_parallelism().unwrap_or(NonZero::<usize>::MIN);
        let default = variable("OMP_NUM_THREADS").map_or(cores, |limit| limit.min(cores));
        MAX_THREADS.store(variable("NUMBA_NUM_THREADS").unwrap_or(default).get(), Ordering::Relaxed);
    }
    MAX_THREADS.load(Ordering::Relaxed)
}

/// Forgets the workers in a forked child, which does not inherit them, and may be given other cores.
pub fn forget_threads() {
    MAX_THREADS.store(0, Ordering::Relaxed);
    if let Ok(mut pool) = POOL.try_lock() {
        *pool = None;
    }
}

/// The pool of workers. There is none if the system refuses the threads, or while another thread is starting them.
fn pool() -> Option<&'static ThreadPool> {
    // A child that was forked while the lock was held must not wait for it.
    let mut pool = POOL.try_lock().ok()?;
    if pool.is_none() {
        let builder = ThreadPoolBuilder::new().num_threads(max_threads() - 1).stack_size(STACK_BYTES);
        *pool = Some(Box::leak(builder.thread_name(|index| format!("helper-{index}")).build().ok()?.into()));
    }
    *pool
}

/// The number of threads that are optimising code.
static OPTIMISERS: AtomicUsize = AtomicUsize::new(0);

/// Runs `work` on this thread with a core that parallel jobs leave to it. That is for the optimiser: the sooner it ends,
/// the sooner they run faster, and a worker that has to wait for a core holds up its whole job.
pub fn with_own_core<T>(work: impl FnOnce() -> T) -> T {
    struct Claim;
    impl Drop for Claim {
        fn drop(&mut self) {
            OPTIMISERS.fetch_sub(1, Ordering::Relaxed);
        }
    }
    OPTIMISERS.fetch_add(1, Ordering::Relaxed);
    let _claim = Claim;
    work()
}

/// How often a worker that has left its core to the optimiser looks whether it is free.
const CORE_POLL_INTERVAL: Duration = Duration::from_micros(500);

/// Takes a thread's number.
type Work<'w> = dyn Fn(usize) + Sync + 'w;

/// Runs `work` here as thread 0, and on each of up to `workers` threads that is free before that returns.
///
/// # Safety
/// `work` does not unwind.
unsafe fn with_workers(pool: &ThreadPool, workers: usize, work: &Work<'_>) {
    // SAFETY: a worker uses the work only under the read lock, and it is withdrawn under the write lock below. `work`
    // does not unwind.
    let unbounded = unsafe { std::mem::transmute::<&Work<'_>, &'static Work<'static>>(work) };
    let offer = Arc::new(RwLock::new(Some(unbounded)));
    for thread in 1..=workers {
        let offer = offer.clone();
        pool.spawn(move || {
            let is_open = || offer.try_read().is_ok_and(|offer| offer.is_some());
            while thread + OPTIMISERS.load(Ordering::Relaxed) >= max_threads() && is_open() {
                std::thread::sleep(CORE_POLL_INTERVAL);
            }
            if let Ok(offer) = offer.try_read()
                && let Some(work) = *offer
            {
                work(thread);
            }
        });
    }
    work(0);
    let soon = (0..MAX_SPINS).find_map(|_| offer.try_write().inspect_err(|_| std::hint::spin_loop()).ok());
    *soon.unwrap_or_else(|| offer.write().unwrap_or_else(PoisonError::into_inner)) = None;
}

impl Context<'_> {
    pub(crate) fn threads(&self) -> usize {
        self.state.threads.unwrap_or(usize::MAX).min(max_threads())
    }

    /// Runs each task once, on any thread. The error is that of the lowest-numbered task that fails, as if they had run
    /// in order, though some later tasks may have run too. A task must not use the session's state or make requests.
    pub(crate) fn share(
        &mut self,
        tasks: usize,
        run: impl Fn(&mut Context<'_>, usize) -> Result<()> + Sync,
    ) -> Result<()> {
        let workers = if self.thread.is_some() { 0 } else { self.threads().min(tasks).saturating_sub(1) };
        let Some(pool) = (workers > 0).then(pool).flatten() else {
            return (0..tasks).try_for_each(|task| run(self, task));
        };
        let interrupt = self.interrupt;
        let State { threads, hides_threads, .. } = *self.state;
        let shared_host = SharedHost(Mutex::new(&mut *self.host));
        let next = AtomicUsize::new(0);
        let failure = Mutex::new(None::<(usize, Diagnostic)>);
        let own_limit = self.stack_limit;
        let is_speculative = self.is_speculative;
        let float_flags = Mutex::new(Vec::new());
        let work = |thread| {
            let mut host = &shared_host;
            let mut state = State { threads, hides_threads, ..State::default() };
            let mut context = Context::new(&mut host, interrupt, RECURSION_BYTES, &mut state);
            context.thread = Some(thread);
            context.is_speculative = is_speculative;
            if thread == 0 {
                context.stack_limit = own_limit;
            }
            let claimed = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
            for task in claimed.take_while(|&task| task < tasks) {
                if let Err(error) = contain(|| run(&mut context, task)) {
                    next.store(tasks, Ordering::Relaxed);
                    let mut first = lock(&failure);
                    if first.as_ref().is_none_or(|&(earlier, _)| task < earlier) {
                        *first = Some((task, error));
                    }
                }
            }
            lock(&float_flags).push(FloatFlags::take());
        };
        // SAFETY: `work` catches the panics of its tasks.
        with_atomic_counts(|| unsafe { with_workers(pool, workers, &work) });
        for flags in lock(&float_flags).drain(..) {
            flags.raise();
        }

        lock(&failure).take().map_or(Ok(()), |(_, error)| Err(error))
    }

    /// As [`Context::share`], for a program's own code that has not asked for threads.
    pub(super) fn share_unseen(
        &mut self,
        tasks: usize,
        run: impl Fn(&mut Context<'_>, usize) -> Result<()> + Sync,
    ) -> Result<()> {
        self.state.hides_threads = true;
        let outcome = self.share(tasks, run);
        self.state.hides_threads = false;
        outcome
    }
}

/// Lets the tasks of [`Context::share`] use a view that is otherwise bound to one thread.
pub(crate) struct Shared<T>(T);

impl<T> Shared<T> {
    /// # Safety
    /// While the wrapper lives, no thread touches an element that another writes.
    pub(crate) unsafe fn new(view: T) -> Shared<T> {
        Shared(view)
    }

    pub(crate) fn get(&self) -> &T {
        &self.0
    }
}

// SAFETY: guaranteed by the caller of `new`.
unsafe impl<T> Sync for Shared<T> {}

pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The host during a parallel job. Any thread may report ticks to it, and nothing else.
struct SharedHost<'h, 'a>(Mutex<&'h mut (dyn Host + 'a)>);

// SAFETY: the host's own thread is in the job too, so the host is reached only through this lock, and `Host::tick` may
// be called from any thread.
unsafe impl Sync for SharedHost<'_, '_> {}

// SAFETY: `tick` takes the lock, and passes on what the real host returns.
unsafe impl Host for &SharedHost<'_, '_> {
    fn write(&mut self, _: OutputStream, _: &str) {
        unreachable!("code that prints is not shared between threads")
    }

    fn arguments(&self) -> &[String] {
        &[]
    }

    fn tick(&mut self, function: u32, point: usize, call_ticks: u64) -> Option<Continuation> {
        lock(&self.0).tick(function, point, call_ticks)
    }

    unsafe fn serve(&mut self, _: u32, _: *const u8, _: *mut u8) -> Result<()> {
        unreachable!("code that makes requests is not shared between threads")
    }
}
