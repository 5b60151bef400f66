//! The emulator as a device.

use std::sync::Arc;

use jitpad_device::platform::{RawDevice, RawKernel, RawStream, Transfer};
use jitpad_device::{
    ComputeCapability, DeviceInfo, Dim3, Error, Image, KernelInfo, LaunchLimits, MemoryUsage, Platform, Result,
};

use crate::memory::Heap;
use crate::program::Program;
use crate::queue::Queue;
use crate::stream::{EmulatedStream, perform};
use crate::{decode, ptx, run};

/// The emulator reports this compute capability, and has the limits of such a GPU.
const COMPUTE_CAPABILITY: ComputeCapability = ComputeCapability::new(7, 5);
const LIMITS: LaunchLimits = LaunchLimits {
    grid: Dim3::new(i32::MAX as u32, 65535, 65535),
    block: Dim3::new(1024, 1024, 64),
    threads_per_block: 1024,
    shared_bytes_per_block: 64 << 10,
};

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

    fn free(&self, address: u64) {
        self.queue.finish().free(address);
    }

    /// Does nothing, because the emulator gains nothing from pinned memory.
    unsafe fn register_host(&self, _start: *mut u8, _bytes: usize) -> Result<()> {
        Ok(())
    }

    fn unregister_host(&self, _start: *mut u8) {}

    unsafe fn transfer(&self, transfer: Transfer, bytes: usize) -> Result<()> {
        // SAFETY: The transfer finishes within this call, during which the caller guarantees the host pointer.
        unsafe { perform(&mut self.queue.finish(), transfer, bytes) };
        Ok(())
    }

    fn runs_machine_code(&self) -> bool {
        false
    }

    fn load(&self, image: &Image, name: &str, readable_name: &str) -> Result<Box<dyn RawKernel>> {
        let refused = |reason| Error::Load { kernel: readable_name.to_owned(), reason };
        let Image::Ptx(text) = image else { return Err(refused("the emulator runs only PTX".to_owned())) };
        let module = ptx::parse(text).map_err(|error| refused(error.to_string()))?;
        let entry = module.functions.get(name).filter(|function| function.is_kernel);
        let entry = entry.ok_or_else(|| refused(format!("there is no kernel named {name}")))?;
        let mut data = ModuleData { queue: self.queue.clone(), addresses: Vec::new() };
        let decoded = decode::decode(&module, entry, &mut self.queue.finish(), &mut data.addresses);
        let program = decoded.map_err(|error| refused(error.to_string()))?;
        Ok(Box::new(EmulatedKernel { code: Arc::new(Code { name: readable_name.to_owned(), program }), _data: data }))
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

pub struct EmulatedKernel {
    pub code: Arc<Code>,
    _data: ModuleData,
}

/// A kernel's readable name and program. Queued launches share it, so it can outlive the kernel's handle.
pub struct Code {
    pub name: String,
    pub program: Program,
}

impl RawKernel for EmulatedKernel {
    fn info(&self) -> KernelInfo {
        KernelInfo {
            static_shared_bytes: self.code.program.static_shared_bytes,
            max_threads_per_block: self.code.program.max_threads.unwrap_or(LIMITS.threads_per_block),
        }
    }
}

/// The `.global` and `.const` variables of a kernel.
struct ModuleData {
    queue: Arc<Queue>,
    addresses: Vec<u64>,
}

impl Drop for ModuleData {
    fn drop(&mut self) {
        for &address in self.addresses.iter() {
            self.queue.finish().free(address);
        }
    }
}
