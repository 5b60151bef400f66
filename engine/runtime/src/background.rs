//! Makes work interruptible that never checks for an interrupt itself, such as a library's.

use std::cmp::Ordering;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::process;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::mpsc::{Receiver, channel};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use jitpad_ir::{Diagnostic, ErrorKind};
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::error::fail;
use crate::panics::contain;
use crate::parallel::lock;
use crate::{Context, Result};

const STACK_BYTES: usize = 32 << 20;
const POLL_INTERVAL: Duration = Duration::from_millis(10);

/// Work on its own thread. The work owns all that it uses, so after an interrupt it can be left to finish unobserved.
pub struct BackgroundTask<T> {
    pub thread: JoinHandle<()>,
    result: Receiver<Result<T>>,
}

impl<T: Send + 'static> BackgroundTask<T> {
    pub fn start(work: impl FnOnce() -> Result<T> + Send + 'static) -> Result<BackgroundTask<T>> {
        let (sender, result) = channel();
        let builder = thread::Builder::new().name("background".into()).stack_size(STACK_BYTES);
        let thread = builder.spawn(move || drop(sender.send(contain(work))));
        Ok(BackgroundTask { thread: thread.map_err(refusal)?, result })
    }

    pub fn wait(&self, interrupt: &AtomicBool) -> Result<T> {
        wait(&self.result, interrupt)
    }
}

fn refusal(error: impl std::fmt::Display) -> Diagnostic {
    Diagnostic::new(ErrorKind::MemoryError, format!("unable to start a thread: {error}"))
}

fn wait<T>(result: &Receiver<Result<T>>, interrupt: &AtomicBool) -> Result<T> {
    while !interrupt.load(Relaxed) {
        if let Ok(result) = result.recv_timeout(POLL_INTERVAL) {
            return result;
        }
    }
    fail(ErrorKind::KeyboardInterrupt, "")
}

/// The pools whose work has ended, each with the process that has its threads. They are kept because a new thread takes
/// milliseconds to fault in its stack and faer's buffers.
static IDLE_POOLS: Mutex<Vec<(u32, ThreadPool)>> = Mutex::new(Vec::new());

impl Context<'_> {
    /// Runs work that takes about `operations` arithmetic operations. Long work runs on another thread, so that an
    /// interrupt can abandon it.
    pub(crate) fn run_interruptibly<T: Send + 'static>(
        &self,
        operations: usize,
        work: impl FnOnce() -> Result<T> + Send + 'static,
    ) -> Result<T> {
        self.run_on_threads(operations, |_| work())
    }

    /// As [`Context::run_interruptibly`], for work that is told how many threads of the current rayon pool it may use.
    pub(crate) fn run_on_threads<T: Send + 'static>(
        &self,
        operations: usize,
        work: impl FnOnce(usize) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        const MIN_INTERRUPTIBLE: usize = 1 << 23;
        if operations < MIN_INTERRUPTIBLE {
            return work(1);
        }
        let threads = if self.thread.is_some() { 1 } else { self.threads() };
        let idle = || lock(&IDLE_POOLS);
        let fits = |(process, pool): &mut (u32, ThreadPool)| {
            *process == process::id() && pool.current_num_threads() == threads
        };
        let kept = idle().extract_if(.., fits).next();
        let builder = ThreadPoolBuilder::new().num_threads(threads).stack_size(STACK_BYTES);
        let pool = match kept {
            Some((_, pool)) => pool,
            None => builder.thread_name(|_| "background".into()).build().map_err(refusal)?,
        };
        let (sender, result) = channel();
        pool.spawn(move || drop(sender.send(Ok(contain(|| work(threads))))));
        let outcome = wait(&result, self.interrupt)?;
        idle().push((process::id(), pool));
        outcome
    }

    /// Sorts stably and interruptibly. After an interrupt, the items are in an unspecified order.
    pub(crate) fn sort_by<T>(&self, items: &mut [T], compare: impl Fn(&T, &T) -> Ordering) -> Result<()> {
        const MIN_INTERRUPTIBLE: usize = 1 << 17;
        match items.len() {
            ..MIN_INTERRUPTIBLE => items.sort_by(compare),
            _ => catch_interrupt(|| items.sort_by(self.polling(compare))),
        }
        self.check_interrupt()
    }

    /// Moves the item of this rank to its sorted position, with the lesser items before it.
    pub(crate) fn select<T: Ord>(&self, items: &mut [T], rank: usize) -> Result<()> {
        const MIN_INTERRUPTIBLE: usize = 1 << 23;
        match items.len() {
            ..MIN_INTERRUPTIBLE => _ = items.select_nth_unstable(rank),
            _ => catch_interrupt(|| _ = items.select_nth_unstable_by(rank, self.polling(T::cmp))),
        }
        self.check_interrupt()
    }

    /// Wraps a comparison so that it unwinds on an interrupt. That is the only way out of the standard sorts, and they
    /// allow it.
    fn polling<T>(&self, compare: impl Fn(&T, &T) -> Ordering) -> impl Fn(&T, &T) -> Ordering {
        let interrupt = self.interrupt;
        move |a, b| if interrupt.load(Relaxed) { unwind_interrupted() } else { compare(a, b) }
    }
}

fn catch_interrupt(work: impl FnOnce()) {
    _ = catch_unwind(AssertUnwindSafe(work)).map_err(|panic| panic.is::<Interrupted>() || resume_unwind(panic));
}

struct Interrupted;

#[cold]
fn unwind_interrupted() -> ! {
    resume_unwind(Box::new(Interrupted))
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;

    use super::*;
    use crate::testing::run;

    #[test]
    fn a_sort_compares_no_more_after_an_interrupt_and_loses_no_item() {
        let mut items: Vec<u64> = (0..1 << 18).map(|index| index * 7919 % (1 << 18)).collect();
        let comparisons = Cell::new(0);
        let outcome = run(|context| {
            let compare = |a: &u64, b: &u64| {
                comparisons.set(comparisons.get() + 1);
                context.interrupt.store(comparisons.get() == 1000, Relaxed);
                a.cmp(b)
            };
            context.sort_by(&mut items, compare).map(|()| "sorted")
        });
        assert_eq!((&*outcome, comparisons.get()), ("KeyboardInterrupt: ", 1000));
        items.sort_unstable();
        assert!(items.into_iter().eq(0..1 << 18));
    }

    #[test]
    fn an_interrupt_ends_the_wait_for_a_background_task() {
        let (release, released) = channel::<u8>();
        let task = BackgroundTask::start(move || Ok(released.recv().unwrap())).unwrap();
        assert_eq!(task.wait(&AtomicBool::new(true)).unwrap_err().kind, ErrorKind::KeyboardInterrupt);
        release.send(7).unwrap();
        assert_eq!(task.wait(&AtomicBool::new(false)).unwrap(), 7);
    }
}
