//! Counts of what a kernel did, per source line.

use std::collections::BTreeMap;
use std::ops::AddAssign;

/// The counts of one launch.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Profile {
    /// The kernel's readable name.
    pub kernel: String,
    /// Keyed by the file number and line of `.loc`. Code without a location is counted under `(0, 0)`.
    pub lines: BTreeMap<(u32, u32), LineCounts>,
}

/// The counters of one source line. A request is one memory instruction executed by one warp.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct LineCounts {
    /// Instructions executed, once per warp.
    pub instructions: u64,
    /// Floating-point operations, once per thread. A fused multiply-add counts as two.
    pub flops: u64,
    /// The bytes of global memory that threads loaded or stored, as if there were no cache.
    pub global_bytes: u64,
    pub global_requests: u64,
    /// The 32-byte sectors that the requests touched.
    pub global_transactions: u64,
    /// The sectors that the same requests would touch if they were perfectly coalesced.
    pub ideal_global_transactions: u64,
    pub shared_requests: u64,
    /// Extra passes over shared memory, because lanes accessed different words of one bank.
    pub bank_conflicts: u64,
    /// Conditional branches executed, once per warp.
    pub branches: u64,
    /// The branches on which the lanes of a warp disagreed.
    pub divergent_branches: u64,
}

impl Profile {
    pub fn total(&self) -> LineCounts {
        let mut total = LineCounts::default();
        for &counts in self.lines.values() {
            total += counts;
        }
        total
    }
}

impl AddAssign for LineCounts {
    fn add_assign(&mut self, other: Self) {
        self.instructions += other.instructions;
        self.flops += other.flops;
        self.global_bytes += other.global_bytes;
        self.global_requests += other.global_requests;
        self.global_transactions += other.global_transactions;
        self.ideal_global_transactions += other.ideal_global_transactions;
        self.shared_requests += other.shared_requests;
        self.bank_conflicts += other.bank_conflicts;
        self.branches += other.branches;
        self.divergent_branches += other.divergent_branches;
    }
}
