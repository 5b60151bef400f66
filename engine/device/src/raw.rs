//! The traits behind a platform's devices, streams, kernels and events. [`crate::platform`] exports them.

use std::any::Any;
use std::ops::Range;
use std::time::Duration;

use crate::{DeviceInfo, Image, KernelInfo, LaunchOptions, LaunchShape, MemoryUsage, Profile, Result};

/// A copy or a fill. The device addresses have been checked to lie in live allocations.
#[derive(Clone, Copy, Debug)]
pub enum Transfer {
    ToDevice { from: *const u8, to: u64 },
    ToHost { from: u64, to: *mut u8 },
    OnDevice { from: u64, to: u64 },
    Fill { byte: u8, to: u64 },
}

/// A platform's implementation of a device. No method is ever called with a size of zero.
pub trait RawDevice: Send + Sync {
    fn info(&self) -> &DeviceInfo;

    fn memory_usage(&self) -> Result<MemoryUsage>;

    /// Returns an address aligned to 256 bytes, or `None` when memory is exhausted.
    fn allocate(&self, bytes: usize) -> Result<Option<u64>>;

    /// Frees an allocation once the queued work that may use it has finished.
    fn free(&self, address: u64, bytes: usize);

    /// Gives each thread of later launches at least this much stack. Only recursion needs to ask.
    fn reserve_stack(&self, bytes: usize) -> Result<()>;

    /// The allocation that holds an address, whichever library made it.
    fn allocation_at(&self, address: u64) -> Option<Range<u64>>;

    /// The addresses within these bytes that nothing has written. Only the emulator knows of any.
    fn unwritten(&self, _bytes: Range<u64>) -> Vec<Range<u64>> {
        Vec::new()
    }

    /// Pins host memory.
    ///
    /// # Safety
    /// The memory must stay allocated until [`RawDevice::unregister_host`].
    unsafe fn register_host(&self, start: *mut u8, bytes: usize) -> Result<()>;

    fn unregister_host(&self, start: *mut u8);

    /// Performs a synchronous transfer, after the work already queued on every stream and before any queued later.
    ///
    /// # Safety
    /// The host pointer, if there is one, must be valid for `bytes` bytes during the call.
    unsafe fn transfer(&self, transfer: Transfer, bytes: usize) -> Result<()>;

    /// Whether [`RawDevice::load`] takes cubins.
    fn runs_machine_code(&self) -> bool;

    fn load(&self, image: &Image, name: &str, readable_name: &str) -> Result<Box<dyn RawKernel>>;

    fn create_stream(&self) -> Result<Box<dyn RawStream>>;

    /// Returns a stream whose work runs after that already queued on every other stream, and before any queued later.
    fn default_stream(&self) -> Result<Box<dyn RawStream>>;

    fn synchronize(&self) -> Result<()>;
}

/// A platform's implementation of a stream. The kernels and events passed to it come from its own device.
pub trait RawStream: Send + Sync {
    /// # Safety
    /// The host pointer, if there is one, must be valid for `bytes` bytes, and otherwise unused, until the stream has
    /// finished the transfer.
    unsafe fn transfer(&self, transfer: Transfer, bytes: usize) -> Result<()>;

    /// Queues a launch. The caller has checked the shape against the limits of the device and the kernel.
    fn launch(
        &self,
        kernel: &dyn RawKernel,
        shape: &LaunchShape,
        arguments: &[u8],
        options: &LaunchOptions,
    ) -> Result<()>;

    fn record_event(&self) -> Result<Box<dyn RawEvent>>;

    fn wait_for(&self, event: &dyn RawEvent) -> Result<()>;

    /// Waits for the queued work, and returns its first error.
    fn synchronize(&self) -> Result<()>;

    fn take_profiles(&self) -> Vec<Profile> {
        Vec::new()
    }
}

pub trait RawKernel: Any + Send + Sync {
    fn info(&self) -> KernelInfo;

    /// How many blocks of this size, with this much dynamic shared memory, one multiprocessor can hold at once.
    fn resident_blocks(&self, threads: u32, shared_bytes: usize) -> Result<u32>;
}

pub trait RawEvent: Any + Send + Sync {
    fn is_complete(&self) -> Result<bool>;

    fn synchronize(&self) -> Result<()>;

    /// Returns the time since `earlier`, or zero if that event came later. Both events have completed.
    fn elapsed_since(&self, earlier: &dyn RawEvent) -> Result<Duration>;
}

/// Recovers a platform's own kernel or event type from a trait object.
///
/// # Panics
/// If the object belongs to another platform, which the checked wrappers rule out.
pub fn downcast<T: Any>(object: &dyn Any) -> &T {
    object.downcast_ref().expect("the wrappers check that an object belongs to the device")
}
