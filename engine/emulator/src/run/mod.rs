//! Runs a grid: distributes its blocks over the host's cores, and collects their results.

mod access;
mod addresses;
mod block;
mod call;
mod collective;
mod interpreter;
mod launch;
mod paths;
mod print;
mod profile;
mod stack;
mod stalls;
mod undefined;
mod undefined_lanes;
mod warp;

use std::num::NonZero;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{LazyLock, PoisonError};
use std::time::{Duration, Instant};

use jitpad_device::{Error, FindingKind, LaunchOptions, LaunchShape, LineCounts, Profile};

use self::block::{Block, BlockStatus};
use self::launch::{Launch, Results};
use crate::limits::resident_blocks_per_core;
use crate::memory::Heap;
use crate::program::Program;

/// A launch runs on one thread for this long, which shows how long its blocks take.
const SINGLE_THREAD_TIME: Duration = Duration::from_micros(200);
/// It is then shared if its other blocks would take this long. With less, waking another core and updating the shadows
/// atomically cost more than they save.
const MIN_SHARED_TIME: Duration = Duration::from_millis(1);
/// A launch also stays on one thread while its global atomics are this frequent. On several, most of them would have to
/// fetch their cache line from another core.
const CONTENDED_ATOMIC_NANOS: u128 = 100;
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
    launch.stalls.add_worker(0);
    let mut first = Worker::new(&launch, 0);
    // A forked child does not inherit rayon's threads, so it has to work alone.
    static PROCESS: LazyLock<u32> = LazyLock::new(std::process::id);
    let has_thread_pool = *PROCESS == std::process::id() && worker_count() > 1;
    let is_worth_sharing = |results: &Results| {
        let least = SINGLE_THREAD_TIME.as_nanos().max(u128::from(results.global_atomics) * CONTENDED_ATOMIC_NANOS);
        let spent = started.elapsed().as_nanos();
        let unstarted = u128::from(launch.unstarted_blocks());
        let begun = u128::from(shape.grid.volume()) - unstarted;
        has_thread_pool && spent > least && spent * unstarted > MIN_SHARED_TIME.as_nanos() * begun.max(1)
    };
    if first.work(is_worth_sharing) {
        launch.is_parallel.store(true, Relaxed);
        let launch = &launch;
        rayon::in_place_scope(|scope| {
            for number in 1..worker_count().min(launch.unstarted_blocks() as usize + 1) {
                launch.stalls.add_worker(number);
                scope.spawn(move |_| Worker::new(launch, number).finish());
            }
            first.finish();
        });
    } else {
        first.finish();
    }
    if let Some(sink) = &options.touches {
        sink(launch.touches());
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
    number: usize,
    resident: Vec<Block>,
    /// A finished block, whose registers the next one reuses.
    spare: Option<Block>,
    slices_since_admission: u32,
    results: Results,
}

impl<'a> Worker<'a> {
    fn new(launch: &'a Launch<'a>, number: usize) -> Self {
        let counts = vec![LineCounts::default(); if launch.options.profile { launch.program.code.len() } else { 0 }];
        let results = Results { counts, ..Results::default() };
        Self { launch, number, resident: Vec::new(), spare: None, slices_since_admission: 0, results }
    }

    /// Runs blocks until none is left or `should_pause` holds. Returns whether it paused.
    fn work(&mut self, should_pause: impl Fn(&Results) -> bool) -> bool {
        while !self.launch.is_stopped.load(Relaxed) {
            if should_pause(&self.results) {
                return true;
            }
            let has_admitted = self.admit();
            if self.resident.is_empty() {
                break;
            }
            let checked = if has_admitted { Ok(()) } else { self.check_deadlock() };
            if let Err(error) = checked.and_then(|()| self.run_slice()) {
                self.results.errors.push(error);
                self.launch.is_stopped.store(true, Relaxed);
            }
        }
        false
    }

    /// Starts another block if there is none or they seem to be waiting for one. Returns whether it did.
    fn admit(&mut self) -> bool {
        let launch = self.launch;
        let is_stalled = self.slices_since_admission >= SLICES_BEFORE_ADMISSION;
        if !(self.resident.is_empty() || is_stalled && self.has_room()) || launch.unstarted_blocks() == 0 {
            return false;
        }
        let index = launch.next_block.fetch_add(1, Relaxed);
        if index < launch.shape.grid.volume() {
            launch.resident_blocks.fetch_add(1, Relaxed);
            launch.stalls.note_progress();
            let mut block = self.spare.take().unwrap_or_else(|| Block::new(launch));
            block.start(launch, index);
            self.resident.push(block);
            self.slices_since_admission = 0;
        }
        true
    }

    fn max_resident_blocks(&self) -> u64 {
        let each = resident_blocks_per_core(self.launch.program, self.launch.shape.block.volume());
        u64::from(each) * worker_count() as u64
    }

    fn has_room(&self) -> bool {
        self.launch.resident_blocks.load(Relaxed) < self.max_resident_blocks()
    }

    fn check_deadlock(&self) -> Result<(), (u64, Error)> {
        let launch = self.launch;
        let epoch = launch.stalls.epoch();
        let waits: Option<Vec<_>> = self.resident.iter().map(|block| block.stuck_at(launch, epoch)).collect();
        let Some(waits) = waits.filter(|_| launch.unstarted_blocks() == 0 || !self.has_room()) else { return Ok(()) };
        if !launch.stalls.note_stuck(self.number, epoch) {
            return Ok(());
        }
        let message = match launch.unstarted_blocks() {
            0 => "a deadlock: every running thread waits for a change that none will make".to_owned(),
            _ => format!(
                "a deadlock: the running blocks wait for others, but the device can run only {} at once",
                self.max_resident_blocks()
            ),
        };
        Err((self.resident[0].index(), Error::Finding(launch.finding(FindingKind::Deadlock, &message, waits[0], None))))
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
                    self.launch.resident_blocks.fetch_sub(1, Relaxed);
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
        self.work(|_| false);
        self.launch.stalls.remove_worker(self.number);
        let mut all = self.launch.results.lock().unwrap_or_else(PoisonError::into_inner);
        all.errors.append(&mut self.results.errors);
        all.printed.append(&mut self.results.printed);
        all.counts.resize(self.results.counts.len(), LineCounts::default());
        for (total, counts) in all.counts.iter_mut().zip(self.results.counts) {
            *total += counts;
        }
    }
}
