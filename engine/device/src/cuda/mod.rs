//! The platform for NVIDIA GPUs, on the CUDA driver library.
//!
//! The library is loaded when devices are first counted. This module uses cudarc's raw bindings, because cudarc's safe
//! wrappers impose their own ownership model and discard the log that explains why PTX was rejected.

mod context;
mod kernel;
mod stream;

use std::ptr;
use std::sync::{Arc, OnceLock};

use cudarc::driver::sys::{self, CUdevice_attribute as Attribute, CUresult};

pub(crate) use self::context::string_from_buffer;
use self::context::{Context, check, driver};
use self::kernel::CudaKernel;
use self::stream::CudaStream;
#[cfg(feature = "cust")]
pub(crate) use self::stream::packed_arguments;
use crate::platform::{RawDevice, RawKernel, RawStream, Transfer};
use crate::{ComputeCapability, DeviceInfo, Dim3, Image, LaunchLimits, MemoryUsage, Platform, Result};

/// This machine's NVIDIA GPUs, named `cuda:0`, `cuda:1` and so on. Without a working driver it has no devices.
#[derive(Clone, Copy, Debug, Default)]
pub struct CudaPlatform;

impl Platform for CudaPlatform {
    fn name(&self) -> &str {
        "cuda"
    }

    fn device_count(&self) -> usize {
        static COUNT: OnceLock<usize> = OnceLock::new();
        // Check for the library first, because cudarc panics on any call without it.
        // SAFETY: Loading the driver runs only its own initialisers.
        *COUNT.get_or_init(|| if unsafe { sys::is_culib_present() } { count_devices().unwrap_or(0) } else { 0 })
    }

    fn open(&self, ordinal: usize) -> Result<Box<dyn RawDevice>> {
        let context = Arc::new(Context::retain(ordinal)?);
        let info = device_info(context.device(), ordinal)?;
        Ok(Box::new(CudaDevice { context, info }))
    }
}

fn count_devices() -> Result<usize> {
    let mut count = 0;
    // SAFETY: The flags are zero, as required, and `count` is valid for writes.
    unsafe {
        driver!(cuInit(0))?;
        driver!(cuDeviceGetCount(&mut count))?;
    }
    Ok(count as usize)
}

fn device_info(device: sys::CUdevice, ordinal: usize) -> Result<DeviceInfo> {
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
            attribute(Attribute::CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR)?,
            attribute(Attribute::CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR)?,
        ),
        multiprocessors: attribute(Attribute::CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT)?,
        limits: LaunchLimits {
            grid: Dim3::new(
                attribute(Attribute::CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X)?,
                attribute(Attribute::CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y)?,
                attribute(Attribute::CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z)?,
            ),
            block: Dim3::new(
                attribute(Attribute::CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X)?,
                attribute(Attribute::CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y)?,
                attribute(Attribute::CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z)?,
            ),
            threads_per_block: attribute(Attribute::CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK)?,
            shared_bytes_per_block: attribute(Attribute::CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN)?
                .max(attribute(Attribute::CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK)?)
                as usize,
        },
    })
}

struct CudaDevice {
    context: Arc<Context>,
    info: DeviceInfo,
}

impl RawDevice for CudaDevice {
    fn info(&self) -> &DeviceInfo {
        &self.info
    }

    fn memory_usage(&self) -> Result<MemoryUsage> {
        self.context.bind()?;
        let mut free_bytes = 0;
        let mut total_bytes = 0;
        // SAFETY: Both out-pointers are valid for writes.
        unsafe { driver!(cuMemGetInfo_v2(&mut free_bytes, &mut total_bytes))? };
        Ok(MemoryUsage { free_bytes, total_bytes })
    }

    fn allocate(&self, bytes: usize) -> Result<Option<u64>> {
        self.context.bind()?;
        let mut address = 0;
        // SAFETY: `address` is valid for writes.
        match unsafe { sys::cuMemAlloc_v2(&mut address, bytes) } {
            CUresult::CUDA_ERROR_OUT_OF_MEMORY => Ok(None),
            status => check("cuMemAlloc_v2", status).map(|()| Some(address)),
        }
    }

    fn free(&self, address: u64) {
        // SAFETY: The address came from `allocate`, and no queued work is left to use it.
        self.context.release_when_idle(|| unsafe { sys::cuMemFree_v2(address) });
    }

    unsafe fn register_host(&self, start: *mut u8, bytes: usize) -> Result<()> {
        self.context.bind()?;
        // SAFETY: The caller keeps the memory allocated until it is unregistered.
        unsafe { driver!(cuMemHostRegister_v2(start.cast(), bytes, 0)) }
    }

    fn unregister_host(&self, start: *mut u8) {
        // SAFETY: The driver only looks the pointer up among those registered.
        self.context.release(|| unsafe { sys::cuMemHostUnregister(start.cast()) });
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
