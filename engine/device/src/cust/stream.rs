//! Streams and events through `cust`.

use std::ptr;
use std::sync::Arc;
use std::time::Duration;

use cust::context::Context;
use cust::stream::{Stream, StreamFlags};
use cust::sys::{self, CUresult};

use super::context::{bind, check, check_cust, driver};
use super::kernel::CustKernel;
use crate::cuda::packed_arguments;
use crate::platform::{RawEvent, RawKernel, RawStream, Transfer, downcast};
use crate::{LaunchOptions, LaunchShape, Result};

pub(super) struct CustStream {
    /// `None` for the default stream.
    stream: Option<Stream>,
    context: Arc<Context>,
}

impl CustStream {
    pub fn new(context: &Arc<Context>) -> Result<Self> {
        bind(context)?;
        let stream = check_cust("Stream::new", Stream::new(StreamFlags::DEFAULT, None))?;
        Ok(Self { stream: Some(stream), context: context.clone() })
    }

    pub fn null(context: &Arc<Context>) -> Self {
        Self { stream: None, context: context.clone() }
    }

    /// Makes the stream's context current, and returns the driver's handle.
    fn bind_handle(&self) -> Result<sys::CUstream> {
        bind(&self.context).map(|()| self.stream.as_ref().map_or(ptr::null_mut(), Stream::as_inner))
    }
}

impl RawStream for CustStream {
    unsafe fn transfer(&self, transfer: Transfer, bytes: usize) -> Result<()> {
        let stream = self.bind_handle()?;
        // SAFETY: The stream is live, and the caller guarantees that the host pointer is valid.
        unsafe {
            match transfer {
                Transfer::ToDevice { from, to } => driver!(cuMemcpyHtoDAsync_v2(to, from.cast(), bytes, stream)),
                Transfer::ToHost { from, to } => driver!(cuMemcpyDtoHAsync_v2(to.cast(), from, bytes, stream)),
                Transfer::OnDevice { from, to } => driver!(cuMemcpyDtoDAsync_v2(to, from, bytes, stream)),
                Transfer::Fill { byte, to } => driver!(cuMemsetD8Async(to, byte, bytes, stream)),
            }
        }
    }

    fn launch(&self, kernel: &dyn RawKernel, shape: &LaunchShape, arguments: &[u8], _: &LaunchOptions) -> Result<()> {
        let stream = self.bind_handle()?;
        let function = downcast::<CustKernel>(kernel).function();
        let LaunchShape { grid, block, .. } = *shape;
        let shared = shape.dynamic_shared_bytes as u32;
        // SAFETY: The kernel and the stream are live, and the driver copies the arguments before it returns.
        packed_arguments(arguments, |extra| unsafe {
            let unpacked = ptr::null_mut();
            driver!(cuLaunchKernel(
                function, grid.x, grid.y, grid.z, block.x, block.y, block.z, shared, stream, unpacked, extra
            ))
        })
    }

    fn record_event(&self) -> Result<Box<dyn RawEvent>> {
        let stream = self.bind_handle()?;
        let mut handle = ptr::null_mut();
        // SAFETY: `handle` is valid for writes.
        unsafe { driver!(cuEventCreate(&mut handle, 0))? };
        let event = CustEvent { handle: handle.expose_provenance(), context: self.context.clone() };
        // SAFETY: The event and the stream are live and belong to the same context.
        unsafe { driver!(cuEventRecord(handle, stream))? };
        Ok(Box::new(event))
    }

    fn wait_for(&self, event: &dyn RawEvent) -> Result<()> {
        let event = downcast::<CustEvent>(event).bind_handle()?;
        let stream = self.bind_handle()?;
        // SAFETY: The stream and the event are live.
        unsafe { driver!(cuStreamWaitEvent(stream, event, 0)) }
    }

    fn synchronize(&self) -> Result<()> {
        // SAFETY: The stream is live.
        self.bind_handle().and_then(|stream| unsafe { driver!(cuStreamSynchronize(stream)) })
    }
}

impl Drop for CustStream {
    fn drop(&mut self) {
        let _ = bind(&self.context);
    }
}

/// A raw driver event. `cust`'s `Event` does not fit, because waiting for one on a stream consumes it.
struct CustEvent {
    handle: usize,
    context: Arc<Context>,
}

impl CustEvent {
    fn bind_handle(&self) -> Result<sys::CUevent> {
        bind(&self.context).map(|()| ptr::with_exposed_provenance_mut(self.handle))
    }
}

impl RawEvent for CustEvent {
    fn is_complete(&self) -> Result<bool> {
        // SAFETY: The event is live.
        match self.bind_handle().map(|event| unsafe { sys::cuEventQuery(event) })? {
            CUresult::CUDA_ERROR_NOT_READY => Ok(false),
            status => check("cuEventQuery", status).map(|()| true),
        }
    }

    fn synchronize(&self) -> Result<()> {
        // SAFETY: The event is live.
        self.bind_handle().and_then(|event| unsafe { driver!(cuEventSynchronize(event)) })
    }

    fn elapsed_since(&self, earlier: &dyn RawEvent) -> Result<Duration> {
        let start = downcast::<Self>(earlier).bind_handle()?;
        let end = self.bind_handle()?;
        let mut milliseconds = 0.0;
        // SAFETY: Both events are live, and `milliseconds` is valid for writes.
        unsafe { driver!(cuEventElapsedTime(&mut milliseconds, start, end))? };
        Ok(Duration::try_from_secs_f32(milliseconds / 1000.0).unwrap_or_default())
    }
}

impl Drop for CustEvent {
    fn drop(&mut self) {
        // SAFETY: The event is live. The driver keeps it for as long as a stream waits for it.
        let _ = self.bind_handle().map(|event| unsafe { sys::cuEventDestroy_v2(event) });
    }
}
