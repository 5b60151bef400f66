//! Loads kernels onto a GPU through the driver.

use std::ffi::{CString, c_void};
use std::ptr;
use std::sync::Arc;

use super::api::{FunctionAttribute as Attribute, JitOption, Status, api, check, driver};
use super::context::{Context, Handle, string_from_buffer};
use crate::platform::RawKernel;
use crate::{Error, Image, KernelInfo, LaunchLimits, Result};

pub(super) struct CudaKernel {
    pub function: Handle,
    info: KernelInfo,
    module: Module,
}

impl CudaKernel {
    pub fn load(
        context: &Arc<Context>,
        limits: &LaunchLimits,
        image: &Image,
        name: &str,
        readable_name: &str,
    ) -> Result<Self> {
        let rejected = |reason| Error::Load { kernel: readable_name.to_owned(), reason };
        context.bind()?;
        let module = Module::load(context, image).map_err(rejected)?;
        let function = module.function(name)?.ok_or_else(|| rejected(format!("there is no kernel named {name}")))?;

        let attribute = |attribute| {
            let mut value = 0;
            // SAFETY: The function's module is loaded, and `value` is valid for writes.
            unsafe { driver!(cuFuncGetAttribute(&mut value, attribute, function.0)) }.map(|()| value)
        };
        let info = KernelInfo {
            static_shared_bytes: attribute(Attribute::SharedBytes)? as usize,
            max_threads_per_block: attribute(Attribute::MaxThreadsPerBlock)? as u32,
            local_bytes: attribute(Attribute::LocalBytes)? as usize,
            constant_bytes: attribute(Attribute::ConstantBytes)? as usize,
            registers: Some(attribute(Attribute::Registers)? as u32),
        };

        // A kernel must opt in before it can use more than 48 KiB of shared memory.
        let limit_attribute = Attribute::MaxDynamicSharedBytes;
        let dynamic_bytes = limits.shared_bytes_per_block.saturating_sub(info.static_shared_bytes) as i32;
        if dynamic_bytes > attribute(limit_attribute)? {
            // SAFETY: The function's module is loaded.
            unsafe { driver!(cuFuncSetAttribute(function.0, limit_attribute, dynamic_bytes))? };
        }
        Ok(Self { function, info, module })
    }
}

impl RawKernel for CudaKernel {
    fn info(&self) -> KernelInfo {
        self.info
    }

    fn resident_blocks(&self, threads: u32, shared_bytes: usize) -> Result<u32> {
        self.module.context.bind()?;
        let mut blocks = 0;
        let function = self.function.0;
        // SAFETY: The function's module is loaded, and `blocks` is valid for writes.
        unsafe {
            driver!(cuOccupancyMaxActiveBlocksPerMultiprocessor(&mut blocks, function, threads as i32, shared_bytes))?;
        }
        Ok(blocks as u32)
    }
}

struct Module {
    context: Arc<Context>,
    handle: Handle,
}

impl Module {
    /// Loads `image`. On failure, the message includes the log of the driver's PTX compiler.
    fn load(context: &Arc<Context>, image: &Image) -> Result<Self, String> {
        let code = match image {
            Image::Ptx(text) => [text.as_bytes(), b"\0"].concat(),
            Image::Cubin(bytes) => [bytes, &b"\0"[..]].concat(),
        };
        let mut log = vec![0u8; 16 << 10];
        let mut options = [JitOption::ErrorLog, JitOption::ErrorLogBytes];
        let mut values: [*mut c_void; 2] = [log.as_mut_ptr().cast(), ptr::without_provenance_mut(log.len())];
        let mut handle = ptr::null_mut();
        // SAFETY: The code ends in a NUL, there are two options with two values, and the log has the size given.
        let loaded = unsafe {
            driver!(cuModuleLoadDataEx(&mut handle, code.as_ptr().cast(), 2, options.as_mut_ptr(), values.as_mut_ptr()))
        };
        match loaded {
            Ok(()) => Ok(Self { context: context.clone(), handle: Handle(handle) }),
            Err(error) => Err(format!("{error}\n{}", string_from_buffer(&log)).trim_end().to_owned()),
        }
    }

    fn function(&self, name: &str) -> Result<Option<Handle>> {
        const NOT_FOUND: Status = 500;
        let Ok(name) = CString::new(name) else { return Ok(None) };
        let mut function = ptr::null_mut();
        // SAFETY: The module is loaded, the name is a C string, and `function` is valid for writes.
        match unsafe { (api().cuModuleGetFunction)(&mut function, self.handle.0, name.as_ptr()) } {
            NOT_FOUND => Ok(None),
            status => check("cuModuleGetFunction", status).map(|()| Some(Handle(function))),
        }
    }
}

impl Drop for Module {
    fn drop(&mut self) {
        // SAFETY: The module is loaded, and none of its kernels is running or queued.
        self.context.release_when_idle(|| unsafe { (api().cuModuleUnload)(self.handle.0) });
    }
}
