//! A GPU's primary CUDA context, and helpers for calling the driver.

use std::ffi::CStr;
use std::ptr;

use cudarc::driver::sys::{self, CUresult};

use crate::{Error, Result};

/// Calls a driver function and turns its status into a `Result` that names the call.
macro_rules! driver {
    ($function:ident($($argument:expr),* $(,)?)) => {
        $crate::cuda::context::check(stringify!($function), cudarc::driver::sys::$function($($argument),*))
    };
}
pub(super) use driver;

pub(super) fn check(call: &'static str, status: CUresult) -> Result<()> {
    if status == CUresult::CUDA_SUCCESS {
        return Ok(());
    }
    let mut text = ptr::null();
    // SAFETY: The driver returns a static C string, or null for a status that it does not know.
    let text = unsafe {
        let _ = sys::cuGetErrorString(status, &mut text);
        if text.is_null() { c"unknown error" } else { CStr::from_ptr(text) }
    };
    Err(Error::Driver { call, message: format!("{} ({status:?})", text.to_string_lossy()) })
}

/// Reads the NUL-terminated string that the driver wrote into a zeroed buffer.
pub(crate) fn string_from_buffer(buffer: &[u8]) -> String {
    String::from_utf8_lossy(CStr::from_bytes_until_nul(buffer).map_or(buffer, CStr::to_bytes)).trim().to_owned()
}

/// An opaque pointer from the driver.
pub(super) struct Handle<T>(pub *mut T);

// SAFETY: The driver's API is thread-safe, and a handle is only ever passed back to it.
unsafe impl<T> Send for Handle<T> {}
// SAFETY: The driver's API is thread-safe, so threads may share a handle.
unsafe impl<T> Sync for Handle<T> {}

/// A GPU's primary context, which is shared with the other CUDA libraries in the process.
pub(super) struct Context {
    device: sys::CUdevice,
    handle: Handle<sys::CUctx_st>,
}

impl Context {
    pub fn retain(ordinal: usize) -> Result<Self> {
        let mut device = 0;
        let mut handle = ptr::null_mut();
        // SAFETY: Both out-pointers are valid for writes.
        unsafe {
            driver!(cuDeviceGet(&mut device, ordinal as i32))?;
            driver!(cuDevicePrimaryCtxRetain(&mut handle, device))?;
        }
        Ok(Self { device, handle: Handle(handle) })
    }

    pub fn device(&self) -> sys::CUdevice {
        self.device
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
    pub fn release(&self, release: impl FnOnce() -> CUresult) {
        if self.bind().is_ok() {
            let _ = release();
        }
    }

    /// Like [`Self::release`], but first waits for queued work, which may still use the resource.
    pub fn release_when_idle(&self, release: impl FnOnce() -> CUresult) {
        let _ = self.synchronize();
        self.release(release);
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        // SAFETY: This balances the retain, and every resource created in the context keeps `self` alive.
        let _ = unsafe { sys::cuDevicePrimaryCtxRelease_v2(self.device) };
    }
}
