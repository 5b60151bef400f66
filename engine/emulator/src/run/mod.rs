//! Runs a grid: distributes its blocks over the host's cores, and collects their results.

mod access;
mod block;
mod call;
mod collective;
mod interpreter;
mod launch;
mod paths;
mod print;
mod profile;
mod stack;
mod warp;

use std::num::NonZero;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{LazyLock, PoisonError};
use std::time::{Duration, Instant};

use jitpad_device::{Error, LaunchOptions, LaunchShape, LineCounts, Profile};

use self::block::{Block, BlockStatus};
use self::launch::{Launch, Results};
use crate::memory::Heap;
use crate::program::Program;

/// A launch runs on one thread for this long, since a shorter one is not worth waking other cores for.
const SINGLE_THREAD_TIME: Duration = Duration::from_micros(200);
/// A block that has run this many time slices may be waiting for a block that has not started, so another is admitted.
const SLICES_BEFORE_ADMISSION: u32 = 256;

pub fn worker_count() -> usize {
    static COUNT: LazyLock<usize> = LazyLock::new(|| std::thread::available_parallelism().map_or(1, NonZero::get));
    *COUNT
}

/// Runs a launch to its end. Returns what the kernel printed, in block order, and its profile or error.
pub fn launch(
    name: &str,
    program: &Program,
    heap: &Heap,
    shape: &LaunchShape,
    arguments: &[u8],
    options: &LaunchOptions,
) -> (String, Result<Option<Profile>, Error>) {
    let launch = Launch::new(name, program, heap, shape, arguments, options);
    let started = Instant::now();
    let mut first = Worker::new(&launch);
    // A forked child does not inherit rayon's threads, so it has to work alone.
    static PROCESS: LazyLock<u32> = LazyLock::new(std::process::id);
    let has_thread_pool = *PROCESS == std::process::id();
    if first.work(|| has_thread_pool && started.elapsed() > SINGLE_THREAD_TIME && launch.unstarted_blocks() > 0) {
        rayon::in_place_scope(|scope| {
            for _ in 0..launch.unstarted_blocks().min(worker_count() as u64 - 1) {
                scope.spawn(|_| Worker::new(&launch).finish());
            }
            first.finish();
        });
    } else {
        first.finish();
    }

    let mut results = launch.results.into_inner().unwrap_or_else(PoisonError::into_inner);
    results.printed.sort_by_key(|&(block, _)| block);
    let printed = results.printed.into_iter().map(|(_, text)| text).collect();
    let result = match results.errors.into_iter().min_by_key(|&(block, _)| block) {
        Some((_, error)) => Err(error),
        None => Ok(options.profile.then(|| profile::by_line(name, program, &results.counts))),
    };
    (printed, result)
}

/// One core's share of a launch. It runs one block at a time, and takes on more if that block seems stalled.
struct Worker<'a> {
    launch: &'a Launch<'a>,
    resident: Vec<Block>,
    /// A finished block, whose registers the next one reuses.
    spare: Option<Block>,
    slices_since_admission: u32,
    results: Results,
}

impl<'a> Worker<'a> {
    fn new(launch: &'a Launch<'a>) -> Self {
        let counts = vec![LineCounts::default(); if launch.options.profile { launch.program.code.len() } else { 0 }];
        let results = Results { counts, ..Results::default() };
        Self { launch, resident: Vec::new(), spare: None, slices_since_admission: 0, results }
    }

    /// Runs blocks until none is left or `should_pause` holds. Returns whether it paused.
    fn work(&mut self, should_pause: impl Fn() -> bool) -> bool {
        while !self.launch.is_stopped.load(Relaxed) {
            if should_pause() {
                return true;
            }
            self.admit();
            if self.resident.is_empty() {
                break;
            }
            if let Err(error) = self.run_slice() {
                self.results.errors.push(error);
                self.launch.is_stopped.store(true, Relaxed);
            }
        }
        false
    }

    fn admit(&mut self) {
        let is_stalled = self.slices_since_admission >= SLICES_BEFORE_ADMISSION;
        let has_room =
            self.resident.is_empty() || is_stalled && (self.resident.len() as u64) < self.launch.max_resident_blocks();
        if has_room && self.launch.unstarted_blocks() > 0 {
            let index = self.launch.next_block.fetch_add(1, Relaxed);
            if index < self.launch.shape.grid.volume() {
                let mut block = self.spare.take().unwrap_or_else(|| Block::new(self.launch));
                block.start(self.launch, index);
                self.resident.push(block);
                self.slices_since_admission = 0;
            }
        }
    }

    /// Runs every resident block for a time slice.
    fn run_slice(&mut self) -> Result<(), (u64, Error)> {
        for slot in (0..self.resident.len()).rev() {
            let block = &mut self.resident[slot];
            if self.launch.is_interrupted() {
                return Err((block.index(), Error::Interrupted));
            }
            match block.run_slice(self.launch, &mut self.results) {
                Ok(BlockStatus::Running) => self.slices_since_admission = self.slices_since_admission.saturating_add(1),
                Ok(BlockStatus::Finished) => {
                    self.spare = Some(self.resident.remove(slot));
                    if let Some(count) = &self.launch.options.finished_blocks {
                        count.fetch_add(1, Relaxed);
                    }
                }
                Err(finding) => return Err((block.index(), Error::Finding(finding))),
            }
        }
        Ok(())
    }

    fn finish(mut self) {
        self.work(|| false);
        let mut all = self.launch.results.lock().unwrap_or_else(PoisonError::into_inner);
        all.errors.append(&mut self.results.errors);
        all.printed.append(&mut self.results.printed);
        all.counts.resize(self.results.counts.len(), LineCounts::default());
        for (total, counts) in all.counts.iter_mut().zip(self.results.counts) {
            *total += counts;
        }
    }
}
