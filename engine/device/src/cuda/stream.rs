//! Streams and events on the CUDA driver.

use std::ffi::c_void;
use std::ptr;
use std::sync::Arc;
use std::time::Duration;

use super::api::{NOT_READY, Opaque, api, check, driver};
use super::context::{Context, Handle};
use super::kernel::CudaKernel;
use crate::platform::{RawEvent, RawKernel, RawStream, Transfer, downcast};
use crate::{LaunchOptions, LaunchShape, Result};

const DEFAULT_FLAGS: u32 = 0;

// The keys of `cuLaunchKernel`'s `extra` list, which cuda.h defines as casts.
const LAUNCH_PARAM_END: *mut c_void = ptr::null_mut();
const LAUNCH_PARAM_BUFFER_POINTER: *mut c_void = ptr::without_provenance_mut(1);
const LAUNCH_PARAM_BUFFER_SIZE: *mut c_void = ptr::without_provenance_mut(2);

pub(super) struct CudaStream {
    context: Arc<Context>,
    handle: Handle,
}

impl CudaStream {
    pub fn new(context: &Arc<Context>) -> Result<Self> {
        context.bind()?;
        let mut handle = ptr::null_mut();
        // SAFETY: `handle` is valid for writes.
        unsafe { driver!(cuStreamCreate(&mut handle, DEFAULT_FLAGS))? };
        Ok(Self { context: context.clone(), handle: Handle(handle) })
    }

    /// The driver's legacy default stream.
    pub fn null(context: &Arc<Context>) -> Self {
        Self { context: context.clone(), handle: Handle(ptr::null_mut()) }
    }
}

/// # Safety
/// As for [`RawStream::transfer`], and the stream must be null or belong to the current context.
pub(super) unsafe fn enqueue(stream: Opaque, transfer: Transfer, bytes: usize) -> Result<()> {
    // SAFETY: The caller guarantees that the stream and the host pointer are valid.
    unsafe {
        match transfer {
            Transfer::ToDevice { from, to } => driver!(cuMemcpyHtoDAsync_v2(to, from.cast(), bytes, stream)),
            Transfer::ToHost { from, to } => driver!(cuMemcpyDtoHAsync_v2(to.cast(), from, bytes, stream)),
            Transfer::OnDevice { from, to } => driver!(cuMemcpyDtoDAsync_v2(to, from, bytes, stream)),
            Transfer::Fill { byte, to } => driver!(cuMemsetD8Async(to, byte, bytes, stream)),
        }
    }
}

/// Calls `launch` with the `extra` list of `cuLaunchKernel` for these arguments. Passing one sized buffer, instead of
/// an array of pointers, keeps the driver from reading past the end when there are too few arguments.
pub(crate) fn packed_arguments<T>(arguments: &[u8], launch: impl FnOnce(*mut *mut c_void) -> T) -> T {
    let mut size = arguments.len();
    let mut extra = [
        LAUNCH_PARAM_BUFFER_POINTER,
        arguments.as_ptr().cast_mut().cast(),
        LAUNCH_PARAM_BUFFER_SIZE,
        (&raw mut size).cast(),
        LAUNCH_PARAM_END,
    ];
    launch(if arguments.is_empty() { ptr::null_mut() } else { extra.as_mut_ptr() })
}

impl RawStream for CudaStream {
    unsafe fn transfer(&self, transfer: Transfer, bytes: usize) -> Result<()> {
        self.context.bind()?;
        // SAFETY: The stream's context is current, and the caller guarantees that the host pointer is valid.
        unsafe { enqueue(self.handle.0, transfer, bytes) }
    }

    fn launch(&self, kernel: &dyn RawKernel, shape: &LaunchShape, arguments: &[u8], _: &LaunchOptions) -> Result<()> {
        self.context.bind()?;
        let LaunchShape { grid, block, dynamic_shared_bytes } = *shape;
        // SAFETY: The kernel and the stream are live, and the driver copies the arguments before it returns.
        packed_arguments(arguments, |extra| unsafe {
            driver!(cuLaunchKernel(
                downcast::<CudaKernel>(kernel).function.0,
                grid.x,
                grid.y,
                grid.z,
                block.x,
                block.y,
                block.z,
                dynamic_shared_bytes as u32,
                self.handle.0,
                ptr::null_mut(),
                extra,
            ))
        })
    }

    fn record_event(&self) -> Result<Box<dyn RawEvent>> {
        self.context.bind()?;
        let mut handle = ptr::null_mut();
        // SAFETY: `handle` is valid for writes.
        unsafe { driver!(cuEventCreate(&mut handle, DEFAULT_FLAGS))? };
        let event = CudaEvent { context: self.context.clone(), handle: Handle(handle) };
        // SAFETY: The event and the stream are live and belong to the same context.
        unsafe { driver!(cuEventRecord(handle, self.handle.0))? };
        Ok(Box::new(event))
    }

    fn wait_for(&self, event: &dyn RawEvent) -> Result<()> {
        self.context.bind()?;
        // SAFETY: The event and the stream are live.
        unsafe { driver!(cuStreamWaitEvent(self.handle.0, downcast::<CudaEvent>(event).handle.0, 0)) }
    }

    fn synchronize(&self) -> Result<()> {
        self.context.bind()?;
        // SAFETY: The stream is live.
        unsafe { driver!(cuStreamSynchronize(self.handle.0)) }
    }
}

impl Drop for CudaStream {
    fn drop(&mut self) {
        if !self.handle.0.is_null() {
            // SAFETY: The stream is live. The driver lets its queued work finish.
            self.context.release(|| unsafe { (api().cuStreamDestroy_v2)(self.handle.0) });
        }
    }
}

struct CudaEvent {
    context: Arc<Context>,
    handle: Handle,
}

impl RawEvent for CudaEvent {
    fn is_complete(&self) -> Result<bool> {
        self.context.bind()?;
        // SAFETY: The event is live.
        match unsafe { (api().cuEventQuery)(self.handle.0) } {
            NOT_READY => Ok(false),
            status => check("cuEventQuery", status).map(|()| true),
        }
    }

    fn synchronize(&self) -> Result<()> {
        self.context.bind()?;
        // SAFETY: The event is live.
        unsafe { driver!(cuEventSynchronize(self.handle.0)) }
    }

    fn elapsed_since(&self, earlier: &dyn RawEvent) -> Result<Duration> {
        self.context.bind()?;
        let start = downcast::<CudaEvent>(earlier).handle.0;
        let mut milliseconds = 0.0;
        // SAFETY: Both events are live, and `milliseconds` is valid for writes.
        unsafe { driver!(cuEventElapsedTime(&mut milliseconds, start, self.handle.0))? };
        Ok(Duration::try_from_secs_f32(milliseconds / 1000.0).unwrap_or_default())
    }
}

impl Drop for CudaEvent {
    fn drop(&mut self) {
        // SAFETY: The event is live. The driver keeps it for as long as a stream waits for it.
        self.context.release(|| unsafe { (api().cuEventDestroy_v2)(self.handle.0) });
    }
}
