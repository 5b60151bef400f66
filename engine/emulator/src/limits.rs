//! The GPU that the emulator imitates.

use jitpad_device::{ComputeCapability, Dim3, LaunchLimits};

/// The emulator reports this compute capability, and has the limits of such a GPU.
pub const COMPUTE_CAPABILITY: ComputeCapability = ComputeCapability::new(7, 5);
pub const LIMITS: LaunchLimits = LaunchLimits {
    grid: Dim3::new(i32::MAX as u32, 65535, 65535),
    block: Dim3::new(1024, 1024, 64),
    threads_per_block: 1024,
    shared_bytes_per_block: 64 << 10,
};
