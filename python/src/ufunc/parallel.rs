//! Shares the outer loop of a ufunc with `target="parallel"` between threads, each of which makes `nogil` calls.

use std::ops::Range;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use jitpad_jit::STACK_BYTES;
use jitpad_runtime::FloatFlags;
use pyo3::prelude::*;

use crate::bridge;

/// Starting a thread takes about a tenth of this.
const MIN_SHARED: Duration = Duration::from_micros(500);
/// How many chunks each thread gets on average, so that uneven ones balance.
const CHUNKS_PER_THREAD: usize = 8;
/// The first iterations, which are timed, are about this share of all.
const SAMPLED_ONE_IN: usize = 32;

/// Runs `count` iterations in chunks. If several fail, the earliest one's error is raised.
pub fn run(
    py: Python<'_>,
    count: usize,
    chunk: impl Fn(Python<'_>, Range<usize>) -> PyResult<()> + Sync,
) -> PyResult<()> {
    let sampled = count / SAMPLED_ONE_IN;
    let began = Instant::now();
    // With few iterations this is empty, and only compiles the loop. Each may then be a lot of work.
    chunk(py, 0..sampled)?;
    if sampled > 0 && began.elapsed() * (SAMPLED_ONE_IN as u32) < MIN_SHARED {
        return chunk(py, sampled..count);
    }
    let threads = bridge::ask(py, "thread_count", ())?.extract::<usize>()?.min(count - sampled).max(1);
    let size = (count - sampled).div_ceil(threads * CHUNKS_PER_THREAD);
    let next = AtomicUsize::new(sampled);
    let has_failed = AtomicBool::new(false);
    let work = |py: Python<'_>| loop {
        let start = next.fetch_add(size, Ordering::Relaxed);
        if start >= count {
            return None;
        }
        if let Err(error) = chunk(py, start..count.min(start + size)) {
            has_failed.store(true, Ordering::Relaxed);
            return Some((start, error));
        }
        if has_failed.load(Ordering::Relaxed) {
            return None;
        }
    };
    std::thread::scope(|scope| {
        let help = || (Python::attach(work), FloatFlags::take());
        // This thread does the share of any that the system refuses.
        let spawn = |_| std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, help).ok();
        let helpers: Vec<_> = (1..threads).filter_map(spawn).collect();
        let mut failures = Vec::from_iter(work(py));
        for helper in helpers {
            let (failure, flags) = py.detach(|| helper.join()).unwrap_or_else(|panic| std::panic::resume_unwind(panic));
            failures.extend(failure);
            // NumPy warns of the flags that it finds on this thread.
            flags.raise();
        }
        failures.into_iter().min_by_key(|&(start, _)| start).map_or(Ok(()), |(_, error)| Err(error))
    })
}
