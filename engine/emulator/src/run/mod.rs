//! Runs a grid: distributes its blocks over the host's cores, and collects their results.

mod access;
mod block;
mod call;
mod collective;
mod paths;
mod print;
mod profile;
mod warp;

use std::num::NonZero;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::sync::{LazyLock, Mutex, OnceLock, PoisonError};
use std::time::{Duration, Instant};

use jitpad_device::{
    Access, AccessKind, Dim3, Error, Finding, FindingKind, LaunchOptions, LaunchShape, LineCounts, Profile,
};

use self::block::{Block, Progress};
use crate::memory::{Heap, Region};
use crate::program::{Op, Pc, Program};
use crate::races::{Allowance, LaunchOrder, Shadow};

/// A launch runs on one thread for this long, since a shorter one is not worth waking other cores for.
const SOLO_TIME: Duration = Duration::from_micros(200);
/// A block that has run this many time slices may be waiting for a block that has not started, so another is admitted.
const ROUNDS_BEFORE_ADMISSION: u32 = 256;
const MAX_RESIDENT_BLOCKS_PER_WORKER: u64 = 32;
/// Fewer blocks are resident if their threads' local memory would come to more than this.
const MAX_LOCAL_BYTES_PER_WORKER: u64 = 64 << 20;

type Outcome<T = ()> = Result<T, Box<Finding>>;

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
    // A forked child does not inherit rayon's threads.
    static PROCESS: LazyLock<u32> = LazyLock::new(std::process::id);
    let has_helpers = *PROCESS == std::process::id();
    if first.work(|| has_helpers && started.elapsed() > SOLO_TIME && launch.unstarted_blocks() > 0) {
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

/// What all blocks of a launch share.
struct Launch<'a> {
    name: &'a str,
    program: &'a Program,
    heap: &'a Heap,
    shape: &'a LaunchShape,
    options: &'a LaunchOptions,
    parameters: Region,
    /// Present if the race detector is on.
    order: Option<LaunchOrder>,
    /// The shadow of each window of the heap. Empty if the race detector is off.
    shadows: Vec<OnceLock<Box<Shadow>>>,
    allowance: Allowance,
    next_block: AtomicU64,
    is_stopped: AtomicBool,
    results: Mutex<Results>,
}

/// The results of one worker, or of all of them merged. Errors and text are paired with their block's index.
#[derive(Default)]
struct Results {
    errors: Vec<(u64, Error)>,
    printed: Vec<(u64, String)>,
    /// The counters of each op when profiling, and otherwise empty.
    counts: Vec<LineCounts>,
}

impl<'a> Launch<'a> {
    fn new(
        name: &'a str,
        program: &'a Program,
        heap: &'a Heap,
        shape: &'a LaunchShape,
        arguments: &[u8],
        options: &'a LaunchOptions,
    ) -> Self {
        let mut parameters = Region::undefined(arguments.len());
        parameters.write(0, arguments.len()).copy_from_slice(arguments);
        let blocks = shape.grid.volume();
        let threads = shape.block.volume();
        let can_race = options.sanitize && (blocks > 1 || threads > 1);
        Self {
            name,
            program,
            heap,
            shape,
            options,
            parameters,
            order: can_race.then(|| LaunchOrder::new(program.code.len(), blocks, threads)),
            shadows: (0..if can_race { heap.window_count() } else { 0 }).map(|_| OnceLock::new()).collect(),
            allowance: Allowance::default(),
            next_block: AtomicU64::new(0),
            is_stopped: AtomicBool::new(false),
            results: Mutex::default(),
        }
    }

    fn is_interrupted(&self) -> bool {
        self.options.interrupt.as_ref().is_some_and(|is_interrupted| is_interrupted())
    }

    fn most_resident(&self) -> u64 {
        let local_bytes = self.program.kernel().frame_bytes * self.shape.block.volume();
        MAX_RESIDENT_BLOCKS_PER_WORKER.min(MAX_LOCAL_BYTES_PER_WORKER / local_bytes.max(1))
    }

    fn unstarted_blocks(&self) -> u64 {
        self.shape.grid.volume().saturating_sub(self.next_block.load(Relaxed))
    }

    /// Describes what a thread does at `pc`. `block` and `thread` are linear indices, with `x` varying fastest.
    fn access(&self, pc: Pc, block: u64, thread: usize) -> Access {
        let kind = match self.program.code[pc as usize] {
            Op::Load(_) | Op::Print { .. } => AccessKind::Read,
            Op::Store(_) => AccessKind::Write,
            Op::Atomic(_) => AccessKind::Atomic,
            Op::Barrier(_) | Op::Collective(_) => AccessKind::Barrier,
            _ => AccessKind::Other,
        };
        let location = self.program.origins[pc as usize].location;
        Access {
            kind,
            location,
            block: position(block, self.shape.grid),
            thread: position(thread as u64, self.shape.block),
        }
    }

    #[cold]
    fn finding(&self, kind: FindingKind, message: &str, access: Access, other: Option<Access>) -> Box<Finding> {
        Box::new(Finding { kind, kernel: self.name.to_owned(), message: message.to_owned(), access, other })
    }
}

fn position(index: u64, size: Dim3) -> Dim3 {
    let width = u64::from(size.x);
    let height = u64::from(size.y);
    Dim3::new((index % width) as u32, (index / width % height) as u32, (index / width / height) as u32)
}

/// One core's share of a launch. It runs one block at a time, and takes on more if that block seems stalled.
struct Worker<'a> {
    launch: &'a Launch<'a>,
    resident: Vec<Block>,
    /// A finished block, whose registers the next one reuses.
    spare: Option<Block>,
    rounds_since_admission: u32,
    results: Results,
}

impl<'a> Worker<'a> {
    fn new(launch: &'a Launch<'a>) -> Self {
        let counts = vec![LineCounts::default(); if launch.options.profile { launch.program.code.len() } else { 0 }];
        let results = Results { counts, ..Results::default() };
        Self { launch, resident: Vec::new(), spare: None, rounds_since_admission: 0, results }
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
            if let Err(error) = self.round() {
                self.results.errors.push(error);
                self.launch.is_stopped.store(true, Relaxed);
            }
        }
        false
    }

    fn admit(&mut self) {
        let is_stalled = self.rounds_since_admission >= ROUNDS_BEFORE_ADMISSION;
        let has_room =
            self.resident.is_empty() || is_stalled && (self.resident.len() as u64) < self.launch.most_resident();
        if has_room && self.launch.unstarted_blocks() > 0 {
            let index = self.launch.next_block.fetch_add(1, Relaxed);
            if index < self.launch.shape.grid.volume() {
                let mut block = self.spare.take().unwrap_or_else(|| Block::new(self.launch));
                block.start(self.launch, index);
                self.resident.push(block);
                self.rounds_since_admission = 0;
            }
        }
    }

    /// Runs every resident block for a time slice.
    fn round(&mut self) -> Result<(), (u64, Error)> {
        for slot in (0..self.resident.len()).rev() {
            let block = &mut self.resident[slot];
            if self.launch.is_interrupted() {
                return Err((block.index(), Error::Interrupted));
            }
            match block.round(self.launch, &mut self.results) {
                Ok(Progress::Running) => self.rounds_since_admission = self.rounds_since_admission.saturating_add(1),
                Ok(Progress::Finished) => {
                    self.spare = Some(self.resident.remove(slot));
                    self.launch.options.finished_blocks.as_ref().map(|count| count.fetch_add(1, Relaxed));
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
