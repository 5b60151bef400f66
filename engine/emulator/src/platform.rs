//! The emulator as a device.

use std::ops::Range;
use std::sync::Arc;

use jitpad_device::platform::{RawDevice, RawKernel, RawStream, Transfer};
use jitpad_device::{DeviceInfo, Image, MemoryUsage, Platform, Result};

use crate::kernel::EmulatedKernel;
use crate::limits::{COMPUTE_CAPABILITY, LIMITS};
use crate::memory::{Heap, split, window_start};
use crate::queue::Queue;
use crate::run;
use crate::stream::{EmulatedStream, run_transfer};

/// The emulator's platform. It has one device, named `emulator`.
#[derive(Clone, Copy, Debug)]
pub struct EmulatorPlatform {
    memory_bytes: usize,
}

impl EmulatorPlatform {
    /// An emulator with 8 GiB of device memory. Only the part in use takes host memory.
    pub fn new() -> Self {
        Self::with_memory(8 << 30)
    }

    pub fn with_memory(memory_bytes: usize) -> Self {
        Self { memory_bytes }
    }
}

impl Default for EmulatorPlatform {
    fn default() -> Self {
        Self::new()
    }
}

impl Platform for EmulatorPlatform {
    fn name(&self) -> &str {
        "emulator"
    }

    fn device_count(&self) -> usize {
        1
    }

    fn open(&self, _ordinal: usize) -> Result<Box<dyn RawDevice>> {
        let info = DeviceInfo {
            name: self.name().to_owned(),
            description: "PTX emulator on the CPU".to_owned(),
            compute_capability: COMPUTE_CAPABILITY,
            multiprocessors: run::worker_count() as u32,
            limits: LIMITS,
        };
        Ok(Box::new(Emulator { info, queue: Arc::new(Queue::new(Heap::new(self.memory_bytes))) }))
    }
}

struct Emulator {
    info: DeviceInfo,
    queue: Arc<Queue>,
}

impl RawDevice for Emulator {
    fn info(&self) -> &DeviceInfo {
        &self.info
    }

    fn memory_usage(&self) -> Result<MemoryUsage> {
        Ok(self.queue.finish().usage())
    }

    fn allocate(&self, bytes: usize) -> Result<Option<u64>> {
        Ok(self.queue.finish().allocate(bytes))
    }

    fn free(&self, address: u64, _bytes: usize) {
        self.queue.finish().free(address);
    }

    /// Does nothing, because a thread's stack grows as needed.
    fn reserve_stack(&self, _bytes: usize) -> Result<()> {
        Ok(())
    }

    fn allocation_at(&self, address: u64) -> Option<Range<u64>> {
        let (window, offset) = split(address);
        let bytes = self.queue.finish().get(window)?.region.len();
        (offset < bytes).then(|| window_start(window)..window_start(window) + bytes as u64)
    }

    fn unwritten(&self, bytes: Range<u64>) -> Vec<Range<u64>> {
        let mut heap = self.queue.finish();
        let (allocation, offset) = heap.locate(bytes.start);
        let runs = allocation.region.undefined_runs(offset, (bytes.end - bytes.start) as usize);
        runs.into_iter().map(|run| bytes.start + run.start as u64..bytes.start + run.end as u64).collect()
    }

    /// Does nothing, because the emulator gains nothing from pinned memory.
    unsafe fn register_host(&self, _start: *mut u8, _bytes: usize) -> Result<()> {
        Ok(())
    }

    fn unregister_host(&self, _start: *mut u8) {}

    unsafe fn transfer(&self, transfer: Transfer, bytes: usize) -> Result<()> {
        // SAFETY: The transfer finishes within this call, during which the caller guarantees the host pointer.
        unsafe { run_transfer(&mut self.queue.finish(), transfer, bytes) };
        Ok(())
    }

    fn runs_machine_code(&self) -> bool {
        false
    }

    fn load(&self, image: &Image, name: &str, readable_name: &str) -> Result<Box<dyn RawKernel>> {
        Ok(Box::new(EmulatedKernel::load(&self.queue, image, name, readable_name)?))
    }

    fn create_stream(&self) -> Result<Box<dyn RawStream>> {
        Ok(Box::new(EmulatedStream::new(&self.queue)))
    }

    /// Any stream will do, because all the emulator's streams share one ordered queue.
    fn default_stream(&self) -> Result<Box<dyn RawStream>> {
        self.create_stream()
    }

    fn synchronize(&self) -> Result<()> {
        drop(self.queue.finish());
        Ok(())
    }
}
