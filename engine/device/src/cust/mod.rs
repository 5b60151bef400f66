//! A platform for NVIDIA GPUs on Rust-CUDA's `cust`, for programs that already use that crate.
//!
//! Like `cust`, it uses the primary context, so a kernel can take memory allocated by either. Where `cust`'s types lack
//! a feature, such as launching with packed arguments, it calls the raw bindings that `cust` exports.

mod context;
mod kernel;
mod stream;

use std::ops::Range;
use std::ptr;
use std::sync::Arc;

use cust::context::{Context, CurrentContext, ResourceLimit};
use cust::device::{Device as Gpu, DeviceAttribute as Attribute};
use cust::error::CudaError;
use cust::memory::{self, DeviceCopy, DevicePointer};
use cust::{CudaFlags, sys};

use self::context::{bind, check_cust, driver, synchronize};
use self::kernel::CustKernel;
use self::stream::CustStream;
use crate::platform::{RawDevice, RawKernel, RawStream, Transfer};
use crate::{
    Argument, Arguments, ComputeCapability, DeviceInfo, Dim3, Image, LaunchLimits, MemoryUsage, Platform, Result,
};

/// This machine's NVIDIA GPUs, named `cust:0`, `cust:1` and so on.
#[derive(Clone, Copy, Debug, Default)]
pub struct CustPlatform;

impl Platform for CustPlatform {
    fn name(&self) -> &str {
        "cust"
    }

    fn device_count(&self) -> usize {
        cust::init(CudaFlags::empty()).and_then(|()| Gpu::num_devices()).unwrap_or(0) as usize
    }

    fn open(&self, ordinal: usize) -> Result<Box<dyn RawDevice>> {
        let device = check_cust("Device::get_device", Gpu::get_device(ordinal as u32))?;
        let context = Arc::new(check_cust("Context::new", Context::new(device))?);
        Ok(Box::new(CustDevice { context, info: device_info(device, ordinal)? }))
    }
}

impl<T: DeviceCopy> Argument for DevicePointer<T> {
    fn pack(&self, arguments: &mut Arguments) {
        self.as_raw().pack(arguments);
    }
}

fn device_info(device: Gpu, ordinal: usize) -> Result<DeviceInfo> {
    let get =
        |attribute| check_cust("Device::get_attribute", device.get_attribute(attribute)).map(|value| value as u32);
    let dim3 = |[x, y, z]: [Attribute; 3]| Ok(Dim3::new(get(x)?, get(y)?, get(z)?));
    let opt_in = sys::CUdevice_attribute::CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN;
    let mut shared_bytes = 0;
    // SAFETY: `shared_bytes` is valid for writes.
    unsafe { driver!(cuDeviceGetAttribute(&mut shared_bytes, opt_in, device.as_raw()))? };
    Ok(DeviceInfo {
        name: format!("cust:{ordinal}"),
        description: check_cust("Device::name", device.name())?,
        compute_capability: ComputeCapability::new(
            get(Attribute::ComputeCapabilityMajor)?,
            get(Attribute::ComputeCapabilityMinor)?,
        ),
        multiprocessors: get(Attribute::MultiprocessorCount)?,
        limits: LaunchLimits {
            grid: dim3([Attribute::MaxGridDimX, Attribute::MaxGridDimY, Attribute::MaxGridDimZ])?,
            block: dim3([Attribute::MaxBlockDimX, Attribute::MaxBlockDimY, Attribute::MaxBlockDimZ])?,
            threads_per_block: get(Attribute::MaxThreadsPerBlock)?,
            shared_bytes_per_block: get(Attribute::MaxSharedMemoryPerBlock)?.max(shared_bytes as u32) as usize,
        },
    })
}

struct CustDevice {
    context: Arc<Context>,
    info: DeviceInfo,
}

impl RawDevice for CustDevice {
    fn info(&self) -> &DeviceInfo {
        &self.info
    }

    fn memory_usage(&self) -> Result<MemoryUsage> {
        bind(&self.context)?;
        let (free_bytes, total_bytes) = check_cust("mem_get_info", memory::mem_get_info())?;
        Ok(MemoryUsage { free_bytes, total_bytes })
    }

    fn allocate(&self, bytes: usize) -> Result<Option<u64>> {
        bind(&self.context)?;
        // SAFETY: The host never reads through the pointer, and any bytes are valid.
        match unsafe { memory::cuda_malloc::<u8>(bytes) } {
            Err(CudaError::OutOfMemory) => Ok(None),
            other => check_cust("cuda_malloc", other).map(|pointer| Some(pointer.as_raw())),
        }
    }

    fn free(&self, address: u64, _: usize) {
        // SAFETY: The address came from `allocate`, and no queued work is left to use it.
        let _ =
            synchronize(&self.context).map(|()| unsafe { memory::cuda_free(DevicePointer::<u8>::from_raw(address)) });
    }

    fn allocation_at(&self, address: u64) -> Option<Range<u64>> {
        bind(&self.context).ok()?;
        let mut start = 0;
        let mut bytes = 0;
        // SAFETY: Both out-pointers are valid for writes.
        unsafe { driver!(cuMemGetAddressRange_v2(&mut start, &mut bytes, address)) }.ok()?;
        Some(start..start + bytes as u64)
    }

    fn reserve_stack(&self, bytes: usize) -> Result<()> {
        bind(&self.context)?;
        let limit = ResourceLimit::StackSize;
        if check_cust("get_resource_limit", CurrentContext::get_resource_limit(limit))? >= bytes {
            return Ok(());
        }
        check_cust("set_resource_limit", CurrentContext::set_resource_limit(limit, bytes))
    }

    unsafe fn register_host(&self, start: *mut u8, bytes: usize) -> Result<()> {
        bind(&self.context)?;
        // SAFETY: The caller keeps the memory allocated until it is unregistered.
        unsafe { driver!(cuMemHostRegister_v2(start.cast(), bytes, 0)) }
    }

    fn unregister_host(&self, start: *mut u8) {
        // SAFETY: The driver only looks the pointer up among those registered.
        let _ = bind(&self.context).map(|()| unsafe { sys::cuMemHostUnregister(start.cast()) });
    }

    unsafe fn transfer(&self, transfer: Transfer, bytes: usize) -> Result<()> {
        // SAFETY: The caller's pointer is valid until the wait returns.
        unsafe {
            CustStream::null(&self.context).transfer(transfer, bytes)?;
            driver!(cuStreamSynchronize(ptr::null_mut()))
        }
    }

    fn runs_machine_code(&self) -> bool {
        true
    }

    fn load(&self, image: &Image, name: &str, readable_name: &str) -> Result<Box<dyn RawKernel>> {
        Ok(Box::new(CustKernel::load(&self.context, &self.info.limits, image, name, readable_name)?))
    }

    fn create_stream(&self) -> Result<Box<dyn RawStream>> {
        Ok(Box::new(CustStream::new(&self.context)?))
    }

    fn default_stream(&self) -> Result<Box<dyn RawStream>> {
        Ok(Box::new(CustStream::null(&self.context)))
    }

    fn synchronize(&self) -> Result<()> {
        synchronize(&self.context)
    }
}
