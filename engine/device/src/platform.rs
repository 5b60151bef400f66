//! The traits that a platform implements. Programs use the checked wrappers at the crate's root instead.

pub use crate::raw::{RawDevice, RawEvent, RawKernel, RawStream, Transfer, downcast};
use crate::{Device, Error, Result};

/// A kind of device, such as CUDA GPUs or the emulator. It counts and opens devices of that kind.
pub trait Platform: Send + Sync {
    fn name(&self) -> &str;

    /// Returns the number of devices, which is zero if the platform is not installed.
    fn device_count(&self) -> usize;

    /// Opens a device whose ordinal is below [`Platform::device_count`].
    fn open(&self, ordinal: usize) -> Result<Box<dyn RawDevice>>;

    /// Opens a device. Each call creates a new [`Device`] that shares nothing with earlier ones, so clone it to share
    /// it.
    fn device(&self, ordinal: usize) -> Result<Device> {
        let count = self.device_count();
        if ordinal >= count {
            return Err(Error::NoSuchDevice { platform: self.name().to_owned(), ordinal, count });
        }
        self.open(ordinal).map(Device::new)
    }

    fn devices(&self) -> Result<Vec<Device>> {
        (0..self.device_count()).map(|ordinal| self.device(ordinal)).collect()
    }
}
