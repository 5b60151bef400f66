//! The emulator as a device.
//!
//! Work runs at the moment it is queued, one piece at a time. That is one of the orders that streams allow, and it
//! keeps a kernel's errors, output and interrupts on the thread that launched it.

use std::io::{self, Write};
use std::slice;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use jitpad_device::platform::{RawDevice, RawEvent, RawKernel, RawStream, Transfer, downcast};
use jitpad_device::{
    ComputeCapability, DeviceInfo, Dim3, Error, Image, KernelInfo, LaunchError, LaunchLimits, LaunchOptions,
    LaunchShape, MemoryUsage, Platform, Profile, Result,
};

use crate::memory::Heap;
use crate::program::Program;
use crate::{decode, ptx, run};

/// The limits are those of a card of this compute capability.
const COMPUTE_CAPABILITY: ComputeCapability = ComputeCapability::new(7, 5);
const LIMITS: LaunchLimits = LaunchLimits {
    grid: Dim3::new(i32::MAX as u32, 65535, 65535),
    block: Dim3::new(1024, 1024, 64),
    threads_per_block: 1024,
    shared_bytes_per_block: 64 << 10,
};

/// Has one device, named `emulator`.
#[derive(Clone, Copy, Debug)]
pub struct EmulatorPlatform {
    memory_bytes: usize,
}

impl EmulatorPlatform {
    /// An emulator with 8 GiB of device memory, of which the host provides only what is used.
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
        Ok(Box::new(Emulator { info, machine: Machine(Arc::new(Mutex::new(Heap::new(self.memory_bytes)))) }))
    }
}

struct Emulator {
    info: DeviceInfo,
    machine: Machine,
}

/// Whoever holds the heap has the whole device. Every stream is a handle to this.
#[derive(Clone)]
struct Machine(Arc<Mutex<Heap>>);

impl Machine {
    fn heap(&self) -> MutexGuard<'_, Heap> {
        // A panic during a launch leaves the table of allocations whole.
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl RawDevice for Emulator {
    fn info(&self) -> &DeviceInfo {
        &self.info
    }

    fn memory_usage(&self) -> Result<MemoryUsage> {
        Ok(self.machine.heap().usage())
    }

    fn allocate(&self, bytes: usize) -> Result<Option<u64>> {
        Ok(self.machine.heap().allocate(bytes))
    }

    fn free(&self, address: u64) {
        self.machine.heap().free(address);
    }

    /// The emulator copies from any host memory equally well.
    unsafe fn register_host(&self, _start: *mut u8, _bytes: usize) -> Result<()> {
        Ok(())
    }

    fn unregister_host(&self, _start: *mut u8) {}

    unsafe fn transfer(&self, transfer: Transfer, bytes: usize) -> Result<()> {
        // SAFETY: The transfer is over when this returns, so the caller's promise is enough.
        unsafe { self.machine.transfer(transfer, bytes) }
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
        let mut data = ModuleData { machine: self.machine.clone(), addresses: Vec::new() };
        let decoded = decode::decode(&module, entry, &mut self.machine.heap(), &mut data.addresses);
        let program = decoded.map_err(|error| refused(error.to_string()))?;
        Ok(Box::new(EmulatedKernel { name: readable_name.to_owned(), program, _data: data }))
    }

    fn create_stream(&self) -> Result<Box<dyn RawStream>> {
        Ok(Box::new(self.machine.clone()))
    }

    fn synchronize(&self) -> Result<()> {
        self.machine.synchronize()
    }
}

impl RawStream for Machine {
    unsafe fn transfer(&self, transfer: Transfer, bytes: usize) -> Result<()> {
        let mut heap = self.heap();
        match transfer {
            Transfer::ToDevice { from, to } => {
                let (allocation, offset) = heap.locate(to);
                // SAFETY: The caller promises `bytes` readable bytes.
                allocation.region.write(offset, bytes).copy_from_slice(unsafe { slice::from_raw_parts(from, bytes) });
            }
            Transfer::ToHost { from, to } => {
                let (allocation, offset) = heap.locate(from);
                // SAFETY: The caller promises `bytes` writable bytes, which cannot be the device's own.
                unsafe { to.copy_from_nonoverlapping(allocation.region.read(offset, bytes).as_ptr(), bytes) };
            }
            Transfer::OnDevice { from, to } => heap.copy(from, to, bytes),
            Transfer::Fill { byte, to } => {
                let (allocation, offset) = heap.locate(to);
                allocation.region.write(offset, bytes).fill(byte);
            }
        }
        Ok(())
    }

    fn launch(
        &self,
        kernel: &dyn RawKernel,
        shape: &LaunchShape,
        arguments: &[u8],
        options: &LaunchOptions,
    ) -> Result<Option<Profile>> {
        let EmulatedKernel { name, program, .. } = downcast(kernel);
        if arguments.len() != program.parameter_bytes {
            let reason = LaunchError::WrongArguments { expected: program.parameter_bytes, given: arguments.len() };
            return Err(Error::Launch { kernel: name.clone(), reason });
        }
        let (printed, result) = run::launch(name, program, &self.heap(), shape, arguments, options);
        if !printed.is_empty() {
            match &options.print {
                Some(sink) => sink(&printed),
                // A kernel cannot be told that nobody is listening.
                None => drop(io::stdout().write_all(printed.as_bytes())),
            }
        }
        result
    }

    fn record_event(&self) -> Result<Box<dyn RawEvent>> {
        Ok(Box::new(Moment(Instant::now())))
    }

    fn wait_for(&self, _event: &dyn RawEvent) -> Result<()> {
        Ok(())
    }

    /// Only another thread's work can still be running.
    fn synchronize(&self) -> Result<()> {
        drop(self.heap());
        Ok(())
    }
}

struct EmulatedKernel {
    name: String,
    program: Program,
    _data: ModuleData,
}

impl RawKernel for EmulatedKernel {
    fn info(&self) -> KernelInfo {
        KernelInfo {
            static_shared_bytes: self.program.static_shared_bytes,
            max_threads_per_block: self.program.max_threads.unwrap_or(LIMITS.threads_per_block),
        }
    }
}

/// The `.global` and `.const` variables of a kernel.
struct ModuleData {
    machine: Machine,
    addresses: Vec<u64>,
}

impl Drop for ModuleData {
    fn drop(&mut self) {
        self.addresses.iter().for_each(|&address| self.machine.heap().free(address));
    }
}

/// An event, which is complete as soon as it is recorded.
struct Moment(Instant);

impl RawEvent for Moment {
    fn is_complete(&self) -> Result<bool> {
        Ok(true)
    }

    fn synchronize(&self) -> Result<()> {
        Ok(())
    }

    fn elapsed_since(&self, earlier: &dyn RawEvent) -> Result<Duration> {
        Ok(self.0.saturating_duration_since(downcast::<Self>(earlier).0))
    }
}
