//! Proves that a launch can never end: every running block polls memory in a cycle of states, nothing writes to memory,
//! and no other block can start.

use std::sync::Mutex;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::SeqCst;

use crate::program::Pc;
use crate::queue::lock;

/// The time slices without a write before a block's states are compared, which costs far more than a slice.
const PATIENCE: u32 = 32;
/// The longest cycle of states that is found, in time slices.
const MAX_CYCLE: usize = 8;

/// What a block has done since memory last changed.
#[derive(Default)]
pub struct Polling {
    /// The instruction and the thread of the latest atomic that changed nothing.
    pub last_poll: Option<(Pc, usize)>,
    /// Whether the current time slice has changed memory.
    pub has_written: bool,
    epoch: u64,
    slices: u32,
    states: Vec<u64>,
    is_cycling: bool,
}

impl Polling {
    /// Call it after each time slice. `epoch` is from before the slice, and `state` hashes the block's registers.
    pub fn end_slice(&mut self, stalls: &Stalls, epoch: u64, state: impl FnOnce() -> u64) {
        if self.has_written {
            stalls.note_progress();
        }
        if self.has_written || epoch != self.epoch {
            *self = Self { epoch, ..Self::default() };
        } else if self.last_poll.is_some() && !self.is_cycling {
            self.slices += 1;
            if self.slices > PATIENCE {
                let state = state();
                self.is_cycling = self.states.contains(&state);
                self.states.insert(0, state);
                self.states.truncate(MAX_CYCLE);
            }
        }
    }

    /// Whether the block stays as it is for as long as this epoch lasts.
    pub fn is_stuck_in(&self, epoch: u64) -> bool {
        self.is_cycling && self.epoch == epoch
    }
}

/// The progress of a launch's workers.
#[derive(Default)]
pub struct Stalls {
    /// Changes when a block starts or ends, and after each time slice that wrote to memory.
    epoch: AtomicU64,
    /// For each worker that has not finished, the latest epoch in which all its blocks were stuck.
    stuck: Mutex<Vec<(usize, Option<u64>)>>,
}

impl Stalls {
    pub fn epoch(&self) -> u64 {
        self.epoch.load(SeqCst)
    }

    pub fn note_progress(&self) {
        self.epoch.fetch_add(1, SeqCst);
    }

    pub fn add_worker(&self, worker: usize) {
        lock(&self.stuck).push((worker, None));
    }

    pub fn remove_worker(&self, worker: usize) {
        lock(&self.stuck).retain(|it| it.0 != worker);
    }

    /// Notes that all the blocks of a worker are stuck. Returns whether those of every worker are.
    pub fn note_stuck(&self, worker: usize, epoch: u64) -> bool {
        let mut stuck = lock(&self.stuck);
        for entry in stuck.iter_mut().filter(|it| it.0 == worker) {
            entry.1 = Some(epoch);
        }
        stuck.iter().all(|it| it.1 == Some(epoch)) && self.epoch() == epoch
    }
}
