//! The memory that a kernel shares with the host that launches it.

use jitpad_ir::Fault;

/// The start of a kernel's context. The globals that the kernel reads follow it.
///
/// The first thread to fail claims the record and fills it, and every failing thread returns. A `trap` would poison
/// the whole CUDA context instead. The prelude's `_device` module writes these words.
#[derive(Clone, Copy, Debug, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct ErrorRecord {
    /// One more than the failing thread's number in the grid, or zero.
    pub owner: i64,
    pub operands: [i64; Fault::MAX_OPERANDS],
    pub block: [i64; 3],
    pub thread: [i64; 3],
    pub site_count: i64,
    /// Where it failed, and then each call that it returned through.
    pub sites: [i64; 16],
    /// What `print` has written: the words used, the words that there is room for, and their address.
    pub log_used: i64,
    pub log_capacity: i64,
    pub log: u64,
    /// Counts the blocks that have reached a barrier of the whole grid.
    pub arrivals: u64,
}

/// The stack that recursion may take in one thread of a device. A GPU reserves it for every thread that it can run.
pub const DEVICE_STACK_BYTES: usize = 14 << 10;
