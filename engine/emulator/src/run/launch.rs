//! The state of a launch, which its workers share.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::sync::{Mutex, OnceLock};

use jitpad_device::{
    Access, AccessKind, Dim3, Error, Finding, FindingKind, LaunchOptions, LaunchShape, LineCounts, Touch,
};

use super::stalls::Stalls;
use crate::memory::{Heap, Region, split, window_start};
use crate::program::{CollectiveKind, Op, Pc, Program};
use crate::races::{CellBudget, LaunchOrder, Shadow};

pub type Outcome<T = ()> = Result<T, Box<Finding>>;

/// What all blocks of a launch share.
pub struct Launch<'a> {
    name: &'a str,
    pub program: &'a Program,
    pub heap: &'a Heap,
    pub shape: &'a LaunchShape,
    pub options: &'a LaunchOptions,
    pub parameters: Region,
    /// Present if the race detector is on.
    pub order: Option<LaunchOrder>,
    /// The shadow of each window of the heap, or `None` for a race-free one. Empty if the race detector is off.
    shadows: Vec<Option<OnceLock<Box<Shadow>>>>,
    pub budget: CellBudget,
    pub next_block: AtomicU64,
    /// The blocks that have started and not finished.
    pub resident_blocks: AtomicU64,
    pub stalls: Stalls,
    /// Whether more than one core runs the launch.
    pub is_parallel: AtomicBool,
    pub is_stopped: AtomicBool,
    pub results: Mutex<Results>,
}

/// The results of one worker, or of all of them merged. Errors and text are paired with their block's index.
#[derive(Default)]
pub struct Results {
    pub errors: Vec<(u64, Error)>,
    pub printed: Vec<(u64, String)>,
    /// The counters of each op when profiling, and otherwise empty.
    pub counts: Vec<LineCounts>,
    /// How many atomics threads have done on global memory.
    pub global_atomics: u64,
}

impl<'a> Launch<'a> {
    pub fn new(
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
        let can_race = options.sanitize && (blocks > 1 || threads > 1 || options.touches.is_some());
        let is_watched = |window| options.race_free.iter().all(|bytes| split(bytes.start).0 != window);
        let windows = 0..if can_race { heap.window_count() } else { 0 };
        Self {
            name,
            program,
            heap,
            shape,
            options,
            parameters,
            order: can_race.then(|| LaunchOrder::new(program.code.len(), blocks, threads)),
            shadows: windows.map(|window| is_watched(window).then(OnceLock::new)).collect(),
            budget: CellBudget::default(),
            next_block: AtomicU64::new(0),
            resident_blocks: AtomicU64::new(0),
            stalls: Stalls::default(),
            is_parallel: AtomicBool::new(false),
            is_stopped: AtomicBool::new(false),
            results: Mutex::default(),
        }
    }

    pub fn is_interrupted(&self) -> bool {
        self.options.interrupt.as_ref().is_some_and(|is_interrupted| is_interrupted())
    }

    #[inline(always)]
    pub fn is_parallel(&self) -> bool {
        self.is_parallel.load(Relaxed)
    }

    #[inline(always)]
    pub fn shadow(&self, window: usize) -> Option<&Shadow> {
        Some(self.shadows.get(window)?.as_ref()?.get_or_init(Box::default))
    }

    /// The global memory that the finished launch has accessed, according to its shadows.
    pub fn touches(&self) -> Vec<Touch> {
        let mut touches = Vec::<Touch>::new();
        for (window, shadow) in self.shadows.iter().enumerate() {
            let Some((shadow, order)) = shadow.as_ref().and_then(OnceLock::get).zip(self.order.as_ref()) else {
                continue;
            };
            shadow.for_each_access(|offsets, stamp| {
                let pc = order.pc_of(stamp) as usize;
                let kind = access_kind(&self.program.code[pc]);
                let location = self.program.origins[pc].location;
                let addresses = window_start(window) + offsets.start as u64..window_start(window) + offsets.end as u64;
                match touches.last_mut() {
                    Some(last)
                        if (last.addresses.end, last.kind, last.location) == (addresses.start, kind, location) =>
                    {
                        last.addresses.end = addresses.end;
                    }
                    _ => touches.push(Touch { addresses, kind, location }),
                }
            });
        }
        touches
    }

    pub fn unstarted_blocks(&self) -> u64 {
        self.shape.grid.volume().saturating_sub(self.next_block.load(Relaxed))
    }

    /// Describes what a thread does at `pc`. `block` and `thread` are linear indices, with `x` varying fastest.
    pub fn access(&self, pc: Pc, block: u64, thread: usize) -> Access {
        let kind = access_kind(&self.program.code[pc as usize]);
        let location = self.program.origins[pc as usize].location;
        Access {
            kind,
            location,
            block: position(block, self.shape.grid),
            thread: position(thread as u64, self.shape.block),
        }
    }

    #[cold]
    pub fn finding(&self, kind: FindingKind, message: &str, access: Access, other: Option<Access>) -> Box<Finding> {
        Box::new(Finding {
            kind,
            kernel: self.name.to_owned(),
            message: message.to_owned(),
            access,
            other,
            memory: None,
        })
    }
}

fn access_kind(op: &Op) -> AccessKind {
    match op {
        Op::Load(_) | Op::Print { .. } => AccessKind::Read,
        Op::Store(_) => AccessKind::Write,
        Op::Atomic(_) => AccessKind::Atomic,
        Op::Collective(collective) if matches!(collective.kind, CollectiveKind::Shuffle { .. }) => AccessKind::Shuffle,
        Op::Barrier(_) | Op::Collective(_) => AccessKind::Barrier,
        _ => AccessKind::Other,
    }
}

pub fn position(index: u64, size: Dim3) -> Dim3 {
    let width = u64::from(size.x);
    let height = u64::from(size.y);
    Dim3::new((index % width) as u32, (index / width % height) as u32, (index / width / height) as u32)
}
