//! The state of a launch, which its workers share.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::sync::{Mutex, OnceLock};

use jitpad_device::{Access, AccessKind, Dim3, Error, Finding, FindingKind, LaunchOptions, LaunchShape, LineCounts};

use crate::memory::{Heap, Region};
use crate::program::{Op, Pc, Program};
use crate::races::{CellBudget, LaunchOrder, Shadow};

const MAX_RESIDENT_BLOCKS_PER_WORKER: u64 = 32;
/// Fewer blocks are resident if their threads' local memory would come to more than this.
const MAX_LOCAL_BYTES_PER_WORKER: u64 = 64 << 20;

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
    /// The shadow of each window of the heap. Empty if the race detector is off.
    pub shadows: Vec<OnceLock<Box<Shadow>>>,
    pub budget: CellBudget,
    pub next_block: AtomicU64,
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
            budget: CellBudget::default(),
            next_block: AtomicU64::new(0),
            is_stopped: AtomicBool::new(false),
            results: Mutex::default(),
        }
    }

    pub fn is_interrupted(&self) -> bool {
        self.options.interrupt.as_ref().is_some_and(|is_interrupted| is_interrupted())
    }

    pub fn max_resident_blocks(&self) -> u64 {
        let local_bytes = self.program.kernel().frame_bytes * self.shape.block.volume();
        MAX_RESIDENT_BLOCKS_PER_WORKER.min(MAX_LOCAL_BYTES_PER_WORKER / local_bytes.max(1))
    }

    pub fn unstarted_blocks(&self) -> u64 {
        self.shape.grid.volume().saturating_sub(self.next_block.load(Relaxed))
    }

    /// Describes what a thread does at `pc`. `block` and `thread` are linear indices, with `x` varying fastest.
    pub fn access(&self, pc: Pc, block: u64, thread: usize) -> Access {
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
    pub fn finding(&self, kind: FindingKind, message: &str, access: Access, other: Option<Access>) -> Box<Finding> {
        Box::new(Finding { kind, kernel: self.name.to_owned(), message: message.to_owned(), access, other })
    }
}

pub fn position(index: u64, size: Dim3) -> Dim3 {
    let width = u64::from(size.x);
    let height = u64::from(size.y);
    Dim3::new((index % width) as u32, (index / width % height) as u32, (index / width / height) as u32)
}
