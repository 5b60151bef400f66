//! Runs a plain `range` loop on threads, in a way that the program cannot notice.
//!
//! The loop starts on the calling thread, and is shared only if the clock shows that the rest is worth it. A chunk saves
//! what it may write before it runs. If an earlier chunk then fails, the later ones are undone.

use std::ops::Range;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use jitpad_abi::{MAX_CHUNKS, Touch};
use jitpad_ir::{Diagnostic, ErrorKind};

use super::independence::{Access, accesses, has_independent_iterations};
use super::pool::lock;
use super::prange::FunctionSlot;
use super::undo::{Lattice, Saved};
use crate::binding::routines;
use crate::{Context, Result};

routines! {
    safe []
    unsafe [run_range(context, body, start, stop, table, captures, results, size)]
}

/// The first chunk is this fraction of the loop. Each later one on the calling thread is as long as all before it.
const FIRST_FRACTION: i128 = 64;
/// The least remaining time that repays waking a thread.
const MIN_SHARED: Duration = Duration::from_micros(80);
/// After a first chunk this quick, the rest is not timed.
const NEGLIGIBLE: Duration = Duration::from_nanos(150);
/// The least time for a shared chunk, and the least time for each KiB that it has to save.
const MIN_CHUNK: Duration = Duration::from_micros(15);
const MIN_PER_SAVED_KIB: Duration = Duration::from_nanos(200);
/// The most chunks that are shared. The others have run before, on the calling thread.
const MAX_SHARED: u32 = MAX_CHUNKS - FIRST_FRACTION.ilog2() - 2;

struct RangeLoop<'t> {
    body: FunctionSlot<'t>,
    iterations: Range<i128>,
    table: &'t [i64],
    captures: usize,
    results: usize,
    size: usize,
}

/// Calls `body(first, last, captures)` for consecutive chunks, and returns how many there were. Their results go to
/// `results`, `size` bytes apart.
///
/// # Safety
/// `body` takes these captures, and `results` has room for [`MAX_CHUNKS`] results. `table` points to a count of words,
/// and then those words. They describe all the loop's accesses to live arrays, with a [`Touch::Whole`] after each write.
#[expect(clippy::too_many_arguments, reason = "compiled code passes each in a register")]
unsafe fn run_range(
    context: &mut Context<'_>,
    body: FunctionSlot<'_>,
    start: i64,
    stop: i64,
    table: *mut u8,
    captures: *mut u8,
    results: *mut u8,
    size: i64,
) -> Result<i64> {
    // SAFETY: guaranteed by the caller.
    let table = unsafe { std::slice::from_raw_parts(table.cast::<i64>().add(1), table.cast::<usize>().read()) };
    let [captures, results] = [captures, results].map(<*mut u8>::expose_provenance);
    let range =
        RangeLoop { body, iterations: start.into()..stop.into(), table, captures, results, size: size as usize };
    // SAFETY: as above.
    unsafe { range.run(context) }.map(|chunks| chunks as i64)
}

impl RangeLoop<'_> {
    /// # Safety
    /// As for [`run_range`].
    unsafe fn run(&self, context: &mut Context<'_>) -> Result<usize> {
        let Range { start, end } = self.iterations;
        let mut chunks = 0;
        let mut at = start;
        let mut length = ((end - start) / FIRST_FRACTION).max(1);
        let mut began = (context.thread.is_none() && context.threads() > 1).then(Instant::now);
        while let Some(earlier) = began.filter(|_| 2 * length <= end - at) {
            // SAFETY: guaranteed by the caller.
            unsafe { self.run_chunk(context, chunks, at..at + length) }?;
            (chunks, at) = (chunks + 1, at + length);
            let now = Instant::now();
            let left = (now - earlier).as_secs_f64() * (end - at) as f64 / length as f64;
            if left >= MIN_SHARED.as_secs_f64() {
                // SAFETY: as above.
                if let Some(shared) = unsafe { self.share(context, chunks, at..end, left) } {
                    return shared;
                }
                break;
            }
            began = (now - earlier > NEGLIGIBLE).then_some(now);
            length = at - start;
        }
        // SAFETY: as above.
        unsafe { self.run_chunk(context, chunks, at..end) }.map(|()| chunks + 1)
    }

    /// # Safety
    /// As for [`run_range`]. The chunk's number is below [`MAX_CHUNKS`], and no other thread has that number or touches
    /// what these iterations write.
    unsafe fn run_chunk(&self, context: &mut Context<'_>, chunk: usize, part: Range<i128>) -> Result<()> {
        let args = [part.start as usize, part.end as usize, self.captures];
        // SAFETY: guaranteed by the caller.
        unsafe { self.body.call(context, self.results + chunk * self.size, args) }
    }

    /// Each write, with the array that it goes through.
    fn writes(&self) -> impl Iterator<Item = (Access<'_>, Access<'_>)> {
        accesses(self.table).zip(accesses(self.table).skip(1)).filter(|(write, _)| write.is(Touch::Write))
    }

    fn written(&self, rest: &Range<i128>, part: Range<i128>) -> impl Iterator<Item = Lattice> {
        self.writes().map(move |(write, _)| write.lattice(rest, part.clone()))
    }

    /// Runs the iterations `rest`, which would take about `seconds`, on all threads. Returns `None` without running any
    /// if that is unsafe or would not pay, and otherwise the number of chunks, including those `done` before.
    ///
    /// # Safety
    /// As for [`run_range`].
    unsafe fn share(
        &self,
        context: &mut Context<'_>,
        done: usize,
        rest: Range<i128>,
        seconds: f64,
    ) -> Option<Result<usize>> {
        let is_within = |(write, whole): (Access<'_>, Access<'_>)| {
            let [write, whole] = [write, whole].map(|access| access.extent(&rest));
            whole.start <= write.start && write.end <= whole.end
        };
        // SAFETY: guaranteed by the caller.
        (self.writes().all(is_within) && unsafe { has_independent_iterations(self.table, &rest) }).then_some(())?;
        let length = rest.end - rest.start;
        let most = (16 * context.threads() as i128).min(MAX_SHARED.into()).min(length);
        let chunks = ((seconds / MIN_CHUNK.as_secs_f64()) as i128).min(most);
        let edge = |chunk: usize| rest.start + length * chunk as i128 / chunks;
        let cost: f64 = self.written(&rest, edge(0)..edge(1)).map(|part| part.cost() as f64).sum();
        (seconds / chunks as f64 >= cost / 1024.0 * MIN_PER_SAVED_KIB.as_secs_f64()).then_some(())?;

        let progress = Mutex::new(Progress::new(chunks as usize));
        let outcome = context.share_unseen(chunks as usize, |context, chunk| {
            let part = edge(chunk)..edge(chunk + 1);
            if lock(&progress).first_unfinished < chunk {
                // SAFETY: the bytes are within live arrays, and no other chunk writes to them.
                let saved = self.written(&rest, part.clone()).map(|part| unsafe { part.save() }).collect::<Option<_>>();
                let refused = || Diagnostic::new(ErrorKind::MemoryError, "unable to run a loop on threads");
                lock(&progress).saved[chunk] = saved.ok_or_else(refused)?;
            }
            // SAFETY: the iterations are independent, and each chunk has its own number.
            unsafe { self.run_chunk(context, done + chunk, part) }.map(|()| lock(&progress).finish(chunk))
        });
        // The chunk that failed first has left what Python would. Everything after it is undone.
        let Progress { saved, first_unfinished, .. } = &mut *lock(&progress);
        for saved in saved.drain(..).skip(*first_unfinished + 1).flatten() {
            // SAFETY: the threads have stopped, and the arrays are still alive.
            unsafe { saved.restore() };
        }
        Some(outcome.map(|()| done + chunks as usize))
    }
}

/// The shared chunks that have succeeded, and what the chunks that may yet be undone have saved.
struct Progress {
    has_succeeded: Vec<bool>,
    first_unfinished: usize,
    saved: Vec<Vec<Saved>>,
}

impl Progress {
    fn new(chunks: usize) -> Progress {
        let saved = std::iter::repeat_with(Vec::new).take(chunks).collect();
        Progress { has_succeeded: vec![false; chunks], first_unfinished: 0, saved }
    }

    fn finish(&mut self, chunk: usize) {
        self.has_succeeded[chunk] = true;
        while self.has_succeeded.get(self.first_unfinished) == Some(&true) {
            self.saved[self.first_unfinished].clear();
            self.first_unfinished += 1;
        }
    }
}
