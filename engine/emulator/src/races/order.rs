//! The happens-before relation, without a vector clock for each thread.
//!
//! Each block has one clock, which ticks at every synchronisation. Access A happens before access B if one thread made
//! both, if a block or warp barrier lies between them, or if A's warp then fenced widely enough and B's warp did an atomic after that
//! fence. The last rule ignores the atomic's address, so it can miss races but never reports a false one.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{Acquire, Release, SeqCst};
use std::sync::{Mutex, MutexGuard, PoisonError};

use rustc_hash::FxHashMap;

use super::shadow::ShadowCell;
use super::stamp::{Checked, Conflict, StampKind, kind_of};
use crate::lanes::{Lanes, WARP_SIZE};
use crate::program::{Pc, Scope};

const KIND_BITS: u32 = 2;
/// The most bits that a stamp gives to a thread index. A larger grid would never finish on the emulator.
const MAX_THREAD_BITS: u32 = 36;

/// The ordering state that all the blocks of a launch share.
pub struct LaunchOrder {
    format: StampFormat,
    fence_count: AtomicU64,
    fences_by_block: Mutex<FxHashMap<u64, Vec<Fence>>>,
}

/// The bit layout of a stamp. From the low end, it holds a [`StampKind`], a program counter, a thread and a time.
#[derive(Clone, Copy)]
struct StampFormat {
    threads_per_block: u64,
    thread_shift: u32,
    thread_mask: u64,
    time_shift: u32,
}

struct Fence {
    scope: Scope,
    warp: u64,
    time: u64,
    last_barrier: u64,
    /// The fence's position among all the fences of the launch.
    sequence: u64,
}

#[derive(Clone, Copy, Default)]
pub struct BlockClock {
    now: u64,
    last_barrier: u64,
}

#[derive(Default)]
pub struct WarpClock {
    /// The warp has acquired the fences whose sequence number is below this.
    fences_seen: u64,
    /// For each lane, the time at which it last synchronised with each other lane. Empty before the first warp barrier.
    last_sync: Vec<[u64; WARP_SIZE]>,
}

impl LaunchOrder {
    pub fn new(code_len: usize, blocks: u64, threads_per_block: u64) -> Self {
        let bits = |count: u64| u64::BITS - count.leading_zeros();
        let thread_shift = KIND_BITS + bits(code_len as u64);
        let thread_bits = bits(blocks.saturating_mul(threads_per_block)).min(MAX_THREAD_BITS).min(63 - thread_shift);
        Self {
            format: StampFormat {
                threads_per_block,
                thread_shift,
                thread_mask: (1 << thread_bits) - 1,
                time_shift: thread_shift + thread_bits,
            },
            fence_count: AtomicU64::new(0),
            fences_by_block: Mutex::default(),
        }
    }

    pub fn fence(&self, scope: Scope, block: u64, warp: usize, clock: &mut BlockClock) {
        clock.now += 1;
        let mut fences = self.fences();
        let sequence = self.fence_count.fetch_add(1, SeqCst);
        let fence = Fence { scope, warp: warp as u64, time: clock.now, last_barrier: clock.last_barrier, sequence };
        fences.entry(block).or_default().push(fence);
    }

    pub fn acquire(&self, clock: &mut WarpClock) {
        clock.fences_seen = self.fence_count.load(SeqCst);
    }

    pub fn race_checker<'a>(
        &'a self,
        (block, block_clock): (u64, &BlockClock),
        (warp, warp_clock): (usize, &'a WarpClock),
        pc: Pc,
    ) -> RaceChecker<'a> {
        let block_start = block * self.format.threads_per_block;
        // A time too large for a stamp is recorded as an earlier one, which can only hide a race.
        let time = block_clock.now.min(u64::MAX >> self.format.time_shift);
        RaceChecker {
            order: self,
            format: self.format,
            clock: warp_clock,
            block_start,
            warp_start: block_start + (warp * WARP_SIZE) as u64,
            last_barrier: block_clock.last_barrier,
            stamp: time << self.format.time_shift | u64::from(pc + 1) << KIND_BITS,
        }
    }

    /// The instruction that a stamp records.
    pub fn pc_of(&self, stamp: u64) -> Pc {
        ((stamp & ((1 << self.format.thread_shift) - 1)) >> KIND_BITS) as Pc - 1
    }

    fn fences(&self) -> MutexGuard<'_, FxHashMap<u64, Vec<Fence>>> {
        self.fences_by_block.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl StampFormat {
    #[inline(always)]
    fn thread_and_time(&self, stamp: u64) -> (u64, u64) {
        (stamp >> self.thread_shift & self.thread_mask, stamp >> self.time_shift)
    }
}

impl BlockClock {
    pub fn barrier<'a>(&mut self, warps: impl Iterator<Item = &'a mut WarpClock>) {
        self.now += 1;
        self.last_barrier = self.now;
        let warps: Vec<_> = warps.collect();
        let fences_seen = warps.iter().map(|warp| warp.fences_seen).max().unwrap_or(0);
        for warp in warps {
            warp.fences_seen = fences_seen;
        }
    }

    pub fn warp_barrier(&mut self, warp: &mut WarpClock, lanes: Lanes) {
        self.now += 1;
        warp.last_sync.resize(WARP_SIZE, [0; WARP_SIZE]);
        let latest = |other| lanes.into_iter().map(|lane| warp.last_sync[lane][other]).max().unwrap_or(0);
        let pooled = std::array::from_fn(|other| if lanes.contains(other) { self.now } else { latest(other) });
        for lane in lanes {
            warp.last_sync[lane] = pooled;
        }
    }
}

/// Checks the accesses that one warp makes in one instruction.
#[derive(Clone, Copy)]
pub struct RaceChecker<'a> {
    order: &'a LaunchOrder,
    /// A copy of `order.format`, which can stay in CPU registers across the atomic loads of cells.
    format: StampFormat,
    clock: &'a WarpClock,
    block_start: u64,
    warp_start: u64,
    last_barrier: u64,
    /// The stamp of this instruction, without the thread and kind bits.
    stamp: u64,
}

impl RaceChecker<'_> {
    #[inline(always)]
    pub(super) fn stamp(&self, lane: usize, kind: StampKind) -> u64 {
        self.stamp
            | ((self.warp_start + lane as u64) & self.format.thread_mask) << self.format.thread_shift
            | kind as u64
    }

    /// Records a plain read. It replaces an earlier one that it is known to follow.
    #[inline(always)]
    pub(super) fn note_read(&self, cell: &ShadowCell, lane: usize) {
        let slot = usize::from(!self.trivially_follows(cell.reads[0].load(Acquire), lane));
        cell.reads[slot].store(self.stamp(lane, StampKind::Plain), Release);
    }

    /// Fails unless the stamped access happens before this one by `lane`.
    #[inline(always)]
    pub(super) fn check(&self, stamp: u64, lane: usize) -> Checked {
        if self.trivially_follows(stamp, lane) { Ok(()) } else { self.check_synchronised(stamp, lane) }
    }

    /// The fast check. True if there was no earlier access, or if this thread made it, or if it preceded the block's
    /// last barrier.
    #[inline(always)]
    pub(super) fn trivially_follows(&self, stamp: u64, lane: usize) -> bool {
        let (thread, time) = self.format.thread_and_time(stamp);
        let is_same_block = thread.wrapping_sub(self.block_start) < self.format.threads_per_block;
        (stamp == 0) | (thread == self.warp_start + lane as u64) | (is_same_block & (time < self.last_barrier))
    }

    #[cold]
    fn check_synchronised(self, stamp: u64, lane: usize) -> Checked {
        let RaceChecker { order, format, .. } = self;
        let (thread, time) = format.thread_and_time(stamp);
        let block = thread / format.threads_per_block;
        let warp = thread % format.threads_per_block / WARP_SIZE as u64;

        let last_sync = self
            .clock
            .last_sync
            .get(lane)
            .and_then(|last_sync| last_sync.get(thread.wrapping_sub(self.warp_start) as usize));
        if last_sync.is_some_and(|&last_sync| time < last_sync) {
            return Ok(());
        }
        if self.clock.fences_seen > 0
            && let Some(fences) = order.fences().get(&block)
        {
            // An atomic that follows a fence is what publishes it, so a reader is ordered after that atomic too.
            let is_atomic = matches!(kind_of(stamp), StampKind::Atomic | StampKind::Accumulate);
            let later = if is_atomic { 0 } else { fences.partition_point(|fence| fence.time <= time) };
            let mut acquired = fences[later..].iter().take_while(|fence| fence.sequence < self.clock.fences_seen);
            let covers =
                |fence: &Fence| fence.scope == Scope::Device || block * format.threads_per_block == self.block_start;
            if acquired.any(|fence| covers(fence) && (fence.warp == warp || time < fence.last_barrier)) {
                return Ok(());
            }
        }
        Err(Conflict { pc: order.pc_of(stamp), thread })
    }
}
