//! The shape and options of a launch, and the limits it must respect.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;

use crate::{Dim3, Touch};

/// The limit on static shared memory on every GPU. Only dynamic shared memory can exceed it.
const MAX_STATIC_SHARED_BYTES: usize = 48 << 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LaunchShape {
    pub grid: Dim3,
    pub block: Dim3,
    pub dynamic_shared_bytes: usize,
}

impl LaunchShape {
    pub fn new(grid: impl Into<Dim3>, block: impl Into<Dim3>) -> Self {
        Self { grid: grid.into(), block: block.into(), dynamic_shared_bytes: 0 }
    }

    pub fn with_shared_bytes(self, dynamic_shared_bytes: usize) -> Self {
        Self { dynamic_shared_bytes, ..self }
    }

    pub(crate) fn check(&self, limits: &LaunchLimits, kernel: &KernelInfo) -> Result<(), LaunchError> {
        for (what, size, limit) in [("grid", self.grid, limits.grid), ("block", self.block, limits.block)] {
            if size.volume() == 0 {
                return Err(LaunchError::Empty { what, size });
            }
            if !size.fits_in(limit) {
                return Err(LaunchError::TooLarge { what, size, limit });
            }
        }
        let limit = limits.threads_per_block.min(kernel.max_threads_per_block);
        if self.block.volume() > limit.into() {
            return Err(LaunchError::TooManyThreads { block: self.block, limit });
        }
        if kernel.static_shared_bytes > MAX_STATIC_SHARED_BYTES {
            let requested = kernel.static_shared_bytes;
            let limit = MAX_STATIC_SHARED_BYTES;
            return Err(LaunchError::TooMuchSharedMemory { requested, limit });
        }
        let requested = self.dynamic_shared_bytes.saturating_add(kernel.static_shared_bytes);
        if requested > limits.shared_bytes_per_block {
            return Err(LaunchError::TooMuchSharedMemory { requested, limit: limits.shared_bytes_per_block });
        }
        Ok(())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LaunchLimits {
    pub grid: Dim3,
    pub block: Dim3,
    pub threads_per_block: u32,
    /// The limit on static and dynamic shared memory together.
    pub shared_bytes_per_block: usize,
}

/// The resources that a loaded kernel needs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct KernelInfo {
    pub static_shared_bytes: usize,
    /// On a GPU, this is lower than the device's limit if the kernel needs many registers.
    pub max_threads_per_block: u32,
    /// The local memory of one thread.
    pub local_bytes: usize,
    pub constant_bytes: usize,
    /// The registers of one thread. The emulator allocates none.
    pub registers: Option<u32>,
}

/// Why a launch was refused before it started.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum LaunchError {
    #[error("the {what} {size} is empty")]
    Empty { what: &'static str, size: Dim3 },
    #[error("the {what} {size} is larger than the limit of {limit}")]
    TooLarge { what: &'static str, size: Dim3, limit: Dim3 },
    #[error("the block {block} has {} threads, and the limit is {limit}", block.volume())]
    TooManyThreads { block: Dim3, limit: u32 },
    #[error("a block needs {requested} bytes of shared memory, and the limit is {limit}")]
    TooMuchSharedMemory { requested: usize, limit: usize },
    #[error("the kernel takes {expected} bytes of arguments, and was given {given}")]
    WrongArguments { expected: usize, given: usize },
}

/// Returns true to stop a running kernel. It is called often, from any thread.
pub type InterruptCheck = Arc<dyn Fn() -> bool + Send + Sync>;

/// Receives what a kernel printed, on any thread.
pub type PrintSink = Arc<dyn Fn(&str) + Send + Sync>;

/// Receives the global memory that a launch has accessed, on any thread.
pub type TouchSink = Arc<dyn Fn(Vec<Touch>) + Send + Sync>;

/// Sanitizing, profiling and other extras of a launch. Only the emulator uses them; a GPU ignores them all.
#[derive(Clone, Default)]
pub struct LaunchOptions {
    /// Stop at the first race, divergent barrier or load of uninitialized memory.
    pub sanitize: bool,
    /// Allocations that cannot have races, since the kernel only reads them or only updates them atomically.
    pub race_free: Vec<Range<u64>>,
    /// Under the sanitizer, learns which scalars outside `race_free` the kernel has accessed.
    pub touches: Option<TouchSink>,
    /// The stack that a thread has for recursion, as on a GPU. By default only its 512 KiB of local memory limit it.
    pub stack_bytes: Option<u64>,
    /// Record a [`Profile`](crate::Profile) for [`Stream::take_profiles`](crate::Stream::take_profiles).
    pub profile: bool,
    pub interrupt: Option<InterruptCheck>,
    /// Incremented each time a block finishes.
    pub finished_blocks: Option<Arc<AtomicU64>>,
    /// Where printed text goes. By default it goes to the process's standard output, as it does from a GPU.
    pub print: Option<PrintSink>,
}
