//! The GPU that the emulator imitates.

use jitpad_device::{ComputeCapability, Dim3, LaunchLimits};

use crate::program::Program;

/// The emulator reports this compute capability, and has the limits of such a GPU.
pub const COMPUTE_CAPABILITY: ComputeCapability = ComputeCapability::new(7, 5);
pub const LIMITS: LaunchLimits = LaunchLimits {
    grid: Dim3::new(i32::MAX as u32, 65535, 65535),
    block: Dim3::new(1024, 1024, 64),
    threads_per_block: 1024,
    shared_bytes_per_block: 64 << 10,
};

/// How many blocks can be running for each core. They are fewer if their threads' local memory would be too much.
pub fn resident_blocks_per_core(program: &Program, threads: u64) -> u32 {
    const MAX_BLOCKS: u64 = 32;
    const MAX_LOCAL_BYTES: u64 = 64 << 20;
    (MAX_LOCAL_BYTES / (program.kernel().frame_bytes * threads).max(1)).clamp(1, MAX_BLOCKS) as u32
}
