//! The traits that a platform implements. Programs use the checked wrappers at the crate's root instead.

pub use crate::raw::{RawDevice, RawEvent, RawKernel, RawStream, Transfer, downcast};
use crate::{Device, DeviceInfo, Error, Result};

/// A kind of device, such as CUDA GPUs or the emulator. It counts and opens devices of that kind.
pub trait Platform: Send + Sync {
    fn name(&self) -> &str;

    /// Returns the number of devices, which is zero if the platform is not installed.
    fn device_count(&self) -> usize;

    /// Why a platform that is installed has no devices, such as a driver that does not match the kernel's module.
    fn failure(&self) -> Option<Error> {
        None
    }

    /// A device's properties. A platform on which opening a device takes some of its memory finds them without that.
    fn describe(&self, ordinal: usize) -> Result<DeviceInfo> {
        self.device(ordinal).map(|device| device.info().clone())
    }

    /// Opens a device whose ordinal is below [`Platform::device_count`].
    fn open(&self, ordinal: usize) -> Result<Box<dyn RawDevice>>;

    /// Opens a device. Each call creates a new [`Device`] that shares nothing with earlier ones, so clone it to share
    /// it.
    fn device(&self, ordinal: usize) -> Result<Device> {
        self.check_ordinal(ordinal)?;
        self.open(ordinal).map(Device::new)
    }

    /// Fails unless the platform has this device.
    fn check_ordinal(&self, ordinal: usize) -> Result<()> {
        let count = self.device_count();
        let absent = || Error::NoSuchDevice { platform: self.name().to_owned(), ordinal, count };
        if ordinal < count { Ok(()) } else { Err(self.failure().unwrap_or_else(absent)) }
    }

    fn devices(&self) -> Result<Vec<Device>> {
        (0..self.device_count()).map(|ordinal| self.device(ordinal)).collect()
    }
}
