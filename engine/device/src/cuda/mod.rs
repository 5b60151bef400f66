//! The platform for NVIDIA GPUs, on the CUDA driver library.
//!
//! The library is loaded when devices are first counted.

mod api;
mod context;
mod frees;
mod kernel;
mod stream;

use std::ffi::c_int;
use std::ops::Range;
use std::ptr;
use std::sync::{Arc, LazyLock};

use self::api::{DeviceAttribute as Attribute, Limit, NO_DEVICE, OUT_OF_MEMORY, STUB_LIBRARY, api, check, driver};
use self::context::Context;
pub(crate) use self::context::string_from_buffer;
use self::frees::DeferredFrees;
use self::kernel::CudaKernel;
use self::stream::CudaStream;
#[cfg(feature = "cust")]
pub(crate) use self::stream::packed_arguments;
use crate::platform::{RawDevice, RawKernel, RawStream, Transfer};
use crate::{ComputeCapability, DeviceInfo, Dim3, Error, Image, LaunchLimits, MemoryUsage, Platform, Result};

/// This machine's NVIDIA GPUs, named `cuda:0`, `cuda:1` and so on. Without a working driver it has no devices.
#[derive(Clone, Copy, Debug, Default)]
pub struct CudaPlatform;

impl Platform for CudaPlatform {
    fn name(&self) -> &str {
        "cuda"
    }

    fn device_count(&self) -> usize {
        *DEVICE_COUNT.as_ref().unwrap_or(&0)
    }

    fn failure(&self) -> Option<Error> {
        DEVICE_COUNT.clone().err()
    }

    fn describe(&self, ordinal: usize) -> Result<DeviceInfo> {
        device_info(device_at(ordinal)?, ordinal)
    }

    fn open(&self, ordinal: usize) -> Result<Box<dyn RawDevice>> {
        let context = Arc::new(Context::retain(device_at(ordinal)?)?);
        let frees = DeferredFrees::new(context.clone(), memory_usage(&context)?.total_bytes);
        Ok(Box::new(CudaDevice { context, frees, info: self.describe(ordinal)? }))
    }
}

static DEVICE_COUNT: LazyLock<Result<usize>> = LazyLock::new(|| {
    let Some(api) = api::load().transpose()? else { return Ok(0) };
    // SAFETY: The flags are zero, as required.
    match unsafe { (api.cuInit)(0) } {
        NO_DEVICE | STUB_LIBRARY => return Ok(0),
        status => check("cuInit", status)?,
    }
    let mut count = 0;
    // SAFETY: `count` is valid for writes.
    unsafe { driver!(cuDeviceGetCount(&mut count))? };
    Ok(count as usize)
});

fn device_at(ordinal: usize) -> Result<c_int> {
    CudaPlatform.check_ordinal(ordinal)?;
    let mut device = 0;
    // SAFETY: `device` is valid for writes.
    unsafe { driver!(cuDeviceGet(&mut device, ordinal as c_int))? };
    Ok(device)
}

fn memory_usage(context: &Context) -> Result<MemoryUsage> {
    context.bind()?;
    let mut usage = MemoryUsage { free_bytes: 0, total_bytes: 0 };
    // SAFETY: Both out-pointers are valid for writes.
    unsafe { driver!(cuMemGetInfo_v2(&mut usage.free_bytes, &mut usage.total_bytes))? };
    Ok(usage)
}

fn device_info(device: c_int, ordinal: usize) -> Result<DeviceInfo> {
    let attribute = |attribute| {
        let mut value = 0;
        // SAFETY: `value` is valid for writes.
        unsafe { driver!(cuDeviceGetAttribute(&mut value, attribute, device)) }.map(|()| value as u32)
    };
    let mut model = [0u8; 256];
    // SAFETY: The length given is that of the buffer.
    unsafe { driver!(cuDeviceGetName(model.as_mut_ptr().cast(), model.len() as i32, device))? };
    Ok(DeviceInfo {
        name: format!("cuda:{ordinal}"),
        description: string_from_buffer(&model),
        compute_capability: ComputeCapability::new(
            attribute(Attribute::CapabilityMajor)?,
            attribute(Attribute::CapabilityMinor)?,
        ),
        multiprocessors: attribute(Attribute::Multiprocessors)?,
        limits: LaunchLimits {
            grid: Dim3::new(
                attribute(Attribute::MaxGridX)?,
                attribute(Attribute::MaxGridY)?,
                attribute(Attribute::MaxGridZ)?,
            ),
            block: Dim3::new(
                attribute(Attribute::MaxBlockX)?,
                attribute(Attribute::MaxBlockY)?,
                attribute(Attribute::MaxBlockZ)?,
            ),
            threads_per_block: attribute(Attribute::MaxThreadsPerBlock)?,
            shared_bytes_per_block: attribute(Attribute::MaxSharedBytesOptIn)?
                .max(attribute(Attribute::MaxSharedBytes)?) as usize,
        },
    })
}

struct CudaDevice {
    context: Arc<Context>,
    frees: DeferredFrees,
    info: DeviceInfo,
}

impl RawDevice for CudaDevice {
    fn info(&self) -> &DeviceInfo {
        &self.info
    }

    fn memory_usage(&self) -> Result<MemoryUsage> {
        self.frees.flush();
        memory_usage(&self.context)
    }

    fn allocate(&self, bytes: usize) -> Result<Option<u64>> {
        self.context.bind()?;
        let mut address = 0;
        // SAFETY: `address` is valid for writes.
        match unsafe { (api().cuMemAlloc_v2)(&mut address, bytes) } {
            OUT_OF_MEMORY if self.frees.flush() => self.allocate(bytes),
            OUT_OF_MEMORY => Ok(None),
            status => check("cuMemAlloc_v2", status).map(|()| Some(address)),
        }
    }

    fn free(&self, address: u64, bytes: usize) {
        self.frees.add(address, bytes);
    }

    fn allocation_at(&self, address: u64) -> Option<Range<u64>> {
        self.context.bind().ok()?;
        let mut start = 0;
        let mut bytes = 0;
        // SAFETY: Both out-pointers are valid for writes.
        unsafe { driver!(cuMemGetAddressRange_v2(&mut start, &mut bytes, address)) }.ok()?;
        Some(start..start + bytes as u64)
    }

    fn reserve_stack(&self, bytes: usize) -> Result<()> {
        self.context.bind()?;
        let mut present = 0;
        // SAFETY: A context is current, and `present` is valid for writes.
        unsafe {
            driver!(cuCtxGetLimit(&mut present, Limit::StackBytes))?;
            if present < bytes { driver!(cuCtxSetLimit(Limit::StackBytes, bytes)) } else { Ok(()) }
        }
    }

    unsafe fn register_host(&self, start: *mut u8, bytes: usize) -> Result<()> {
        self.context.bind()?;
        // SAFETY: The caller keeps the memory allocated until it is unregistered.
        unsafe { driver!(cuMemHostRegister_v2(start.cast(), bytes, 0)) }
    }

    fn unregister_host(&self, start: *mut u8) {
        // SAFETY: The driver only looks the pointer up among those registered.
        self.context.release(|| unsafe { (api().cuMemHostUnregister)(start.cast()) });
    }

    unsafe fn transfer(&self, transfer: Transfer, bytes: usize) -> Result<()> {
        self.context.bind()?;
        // The null stream synchronises with all our streams, because they are created without the non-blocking flag.
        // SAFETY: The caller's pointer is valid until the wait returns.
        unsafe {
            stream::enqueue(ptr::null_mut(), transfer, bytes)?;
            driver!(cuStreamSynchronize(ptr::null_mut()))
        }
    }

    fn runs_machine_code(&self) -> bool {
        true
    }

    fn load(&self, image: &Image, name: &str, readable_name: &str) -> Result<Box<dyn RawKernel>> {
        Ok(Box::new(CudaKernel::load(&self.context, &self.info.limits, image, name, readable_name)?))
    }

    fn create_stream(&self) -> Result<Box<dyn RawStream>> {
        Ok(Box::new(CudaStream::new(&self.context)?))
    }

    fn default_stream(&self) -> Result<Box<dyn RawStream>> {
        Ok(Box::new(CudaStream::null(&self.context)))
    }

    fn synchronize(&self) -> Result<()> {
        self.context.synchronize()
    }
}
