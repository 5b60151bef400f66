//! An open device: a GPU or the emulator. The modules for memory, kernels and streams add the methods that create
//! those.

use std::fmt;
use std::sync::Arc;

use crate::raw::{RawDevice, Transfer};
use crate::{DeviceInfo, Error, MemoryUsage, Result};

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

    /// Waits for every stream. Errors are not reported here: each stream keeps its first for
    /// [`Stream::synchronize`](crate::Stream::synchronize).
    pub fn synchronize(&self) -> Result<()> {
        self.raw.synchronize()
    }

    /// Gives each thread of later launches at least this much stack. Only recursion needs to ask.
    pub fn reserve_stack(&self, bytes: usize) -> Result<()> {
        self.raw.reserve_stack(bytes)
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
