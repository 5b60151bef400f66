//! An open device: a GPU or the emulator. The modules for memory, kernels and streams add the methods that create
//! those.

use std::fmt;
use std::sync::Arc;

use crate::platform::{RawDevice, Transfer};
use crate::{DeviceMemory, Error, HostMemory, Kernel, LaunchLimits, LoaderSpec, Pod, Result, Stream};

/// A shared handle to an open device. Memory, kernels and streams keep their device open.
#[derive(Clone)]
pub struct Device {
    raw: Arc<dyn RawDevice>,
}

impl Device {
    pub(crate) fn new(raw: Box<dyn RawDevice>) -> Self {
        Self { raw: raw.into() }
    }

    /// The device's name, such as `cuda:0` or `emulator`.
    pub fn name(&self) -> &str {
        &self.info().name
    }

    pub fn info(&self) -> &DeviceInfo {
        self.raw.info()
    }

    pub fn memory_usage(&self) -> Result<MemoryUsage> {
        self.raw.memory_usage()
    }

    /// Allocates `len` uninitialized elements. Untyped memory is `allocate::<u8>`.
    pub fn allocate<T: Pod>(&self, len: usize) -> Result<DeviceMemory<T>> {
        DeviceMemory::allocate(self, len)
    }

    /// Allocates a copy of `data`.
    pub fn upload<T: Pod>(&self, data: &[T]) -> Result<DeviceMemory<T>> {
        let memory = self.allocate(data.len())?;
        memory.copy_from_host(0, data)?;
        Ok(memory)
    }

    /// Allocates `len` zeroed elements of pinned host memory.
    pub fn allocate_host<T: Pod>(&self, len: usize) -> Result<HostMemory<T>> {
        HostMemory::allocate(self, len)
    }

    /// Pins host memory that the caller owns, until the result is dropped.
    ///
    /// # Safety
    /// `start` must be non-null, aligned, and valid for reads and writes of `len` elements for as long as the result
    /// lives. The owner must not access the memory while it is borrowed as a slice or a copy is in flight.
    pub unsafe fn register_host<T: Pod>(&self, start: *mut T, len: usize) -> Result<HostMemory<T>> {
        // SAFETY: The caller upholds the same contract.
        unsafe { HostMemory::register(self, start, len) }
    }

    /// Loads the image in `spec` that suits this device best.
    pub fn load(&self, spec: &LoaderSpec) -> Result<Kernel> {
        Kernel::load(self, spec)
    }

    pub fn create_stream(&self) -> Result<Stream> {
        Ok(Stream::new(self, self.raw.create_stream()?))
    }

    /// Returns CUDA's default stream, whose work never overlaps that of another stream.
    pub fn default_stream(&self) -> Result<Stream> {
        Ok(Stream::new(self, self.raw.default_stream()?))
    }

    /// Waits for every stream. Errors are not reported here: each stream keeps its first for
    /// [`Stream::synchronize`](crate::Stream::synchronize).
    pub fn synchronize(&self) -> Result<()> {
        self.raw.synchronize()
    }

    pub(crate) fn raw(&self) -> &dyn RawDevice {
        &*self.raw
    }

    /// # Safety
    /// As for [`RawDevice::transfer`].
    pub(crate) unsafe fn transfer(&self, transfer: Transfer, bytes: usize) -> Result<()> {
        // SAFETY: The caller upholds the same contract.
        if bytes == 0 { Ok(()) } else { unsafe { self.raw.transfer(transfer, bytes) } }
    }

    pub(crate) fn check_owns(&self, what: &'static str, owner: &Device) -> Result<()> {
        if self == owner {
            return Ok(());
        }
        let prefix = if owner.name() == self.name() { "another instance of " } else { "" };
        Err(Error::WrongDevice { what, owner: format!("{prefix}{}", owner.name()), user: self.name().to_owned() })
    }
}

impl PartialEq for Device {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.raw, &other.raw)
    }
}

impl Eq for Device {}

impl fmt::Debug for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DeviceInfo {
    pub name: String,
    /// A human-readable description, such as the GPU's model.
    pub description: String,
    pub compute_capability: ComputeCapability,
    pub multiprocessors: u32,
    pub limits: LaunchLimits,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ComputeCapability {
    pub major: u32,
    pub minor: u32,
}

impl ComputeCapability {
    pub const fn new(major: u32, minor: u32) -> Self {
        Self { major, minor }
    }

    /// The name that LLVM and PTX use, such as `sm_75`.
    pub fn architecture(self) -> String {
        format!("sm_{}{}", self.major, self.minor)
    }
}

impl fmt::Display for ComputeCapability {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.major, self.minor)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MemoryUsage {
    pub free_bytes: usize,
    pub total_bytes: usize,
}
