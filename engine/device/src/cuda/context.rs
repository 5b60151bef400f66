//! A GPU's primary CUDA context, and helpers for calling the driver.

use std::ffi::{CStr, c_int};
use std::ptr;

use super::api::{Opaque, Status, api, driver};
use crate::Result;

/// Reads the NUL-terminated string that the driver wrote into a zeroed buffer.
pub(crate) fn string_from_buffer(buffer: &[u8]) -> String {
    String::from_utf8_lossy(CStr::from_bytes_until_nul(buffer).map_or(buffer, CStr::to_bytes)).trim().to_owned()
}

/// An opaque pointer from the driver.
pub(super) struct Handle(pub Opaque);

// SAFETY: The driver's API is thread-safe, and a handle is only ever passed back to it.
unsafe impl Send for Handle {}
// SAFETY: The driver's API is thread-safe, so threads may share a handle.
unsafe impl Sync for Handle {}

/// A GPU's primary context, which is shared with the other CUDA libraries in the process.
pub(super) struct Context {
    device: c_int,
    handle: Handle,
}

impl Context {
    pub fn retain(device: c_int) -> Result<Self> {
        let mut handle = ptr::null_mut();
        // SAFETY: `handle` is valid for writes.
        unsafe { driver!(cuDevicePrimaryCtxRetain(&mut handle, device))? };
        Ok(Self { device, handle: Handle(handle) })
    }

    /// Makes this the calling thread's current context. Any thread may use any GPU, so every operation calls this
    /// first.
    pub fn bind(&self) -> Result<()> {
        // SAFETY: The context is retained while `self` lives.
        unsafe { driver!(cuCtxSetCurrent(self.handle.0)) }
    }

    pub fn synchronize(&self) -> Result<()> {
        self.bind()?;
        // SAFETY: A context is current.
        unsafe { driver!(cuCtxSynchronize()) }
    }

    /// Runs `release` for a destructor and ignores failure. It fails only if the context is broken, which every other
    /// call reports.
    pub fn release(&self, release: impl FnOnce() -> Status) {
        if self.bind().is_ok() {
            let _ = release();
        }
    }

    /// Like [`Self::release`], but first waits for queued work, which may still use the resource.
    pub fn release_when_idle(&self, release: impl FnOnce() -> Status) {
        let _ = self.synchronize();
        self.release(release);
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        // SAFETY: This balances the retain, and every resource created in the context keeps `self` alive.
        let _ = unsafe { (api().cuDevicePrimaryCtxRelease_v2)(self.device) };
    }
}
