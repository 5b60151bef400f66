//! Loads kernels through `cust`.

use std::ffi::{CStr, CString, c_void};
use std::ptr;
use std::sync::Arc;

use cust::context::Context;
use cust::function::FunctionAttribute;
use cust::module::Module;
use cust::sys::{self, CUfunction_attribute, CUjit_option};

use super::context::{bind, check_cust, driver, synchronize};
use crate::platform::RawKernel;
use crate::{Error, Image, KernelInfo, LaunchLimits, Result};

pub(super) struct CustKernel {
    /// The driver's function handle, as an address. `cust`'s `Function` borrows the module, so it cannot be stored
    /// here.
    function: usize,
    info: KernelInfo,
    /// Declared before `context`, so that it is dropped first.
    _module: Module,
    context: Arc<Context>,
}

impl CustKernel {
    pub fn load(
        context: &Arc<Context>,
        limits: &LaunchLimits,
        image: &Image,
        name: &str,
        readable_name: &str,
    ) -> Result<Self> {
        let rejected = |reason| Error::Load { kernel: readable_name.to_owned(), reason };
        bind(context)?;
        let module = match image {
            Image::Cubin(bytes) => Module::from_cubin(bytes, &[]).map_err(|error| rejected(format!("{error:?}")))?,
            Image::Ptx(text) => {
                let text = CString::new(text.trim_end_matches('\0')).map_err(|error| rejected(error.to_string()))?;
                Module::from_ptx_cstr(&text, &[])
                    .map_err(|error| rejected(format!("{error:?}\n{}", error_log(&text))))?
            }
        };
        // `cust` panics if the name contains a NUL.
        let function = (!name.contains('\0')).then(|| module.get_function(name).ok()).flatten();
        let function = function.ok_or_else(|| rejected(format!("there is no kernel named {name}")))?;
        let get = |attribute| check_cust("Function::get_attribute", function.get_attribute(attribute));
        let info = KernelInfo {
            static_shared_bytes: get(FunctionAttribute::SharedMemorySizeBytes)? as usize,
            max_threads_per_block: get(FunctionAttribute::MaxThreadsPerBlock)? as u32,
            local_bytes: get(FunctionAttribute::LocalSizeBytes)? as usize,
            constant_bytes: get(FunctionAttribute::ConstSizeBytes)? as usize,
            registers: Some(get(FunctionAttribute::NumRegisters)? as u32),
        };
        // A kernel must opt in before it can use more than 48 KiB of shared memory.
        if limits.shared_bytes_per_block > 48 << 10 {
            let limit_attribute = CUfunction_attribute::CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES;
            let bytes = limits.shared_bytes_per_block.saturating_sub(info.static_shared_bytes) as i32;
            // SAFETY: The function's module is loaded.
            unsafe { driver!(cuFuncSetAttribute(function.to_raw(), limit_attribute, bytes))? };
        }
        Ok(Self { function: function.to_raw().expose_provenance(), info, _module: module, context: context.clone() })
    }

    pub fn function(&self) -> sys::CUfunction {
        ptr::with_exposed_provenance_mut(self.function)
    }
}

/// Returns the driver's error log for PTX that it rejected. `cust` cannot ask for the log, so this compiles the PTX
/// again.
fn error_log(ptx: &CStr) -> String {
    let mut log = vec![0u8; 16 << 10];
    let mut module = ptr::null_mut();
    let mut options = [CUjit_option::CU_JIT_ERROR_LOG_BUFFER, CUjit_option::CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES];
    let mut values: [*mut c_void; 2] = [log.as_mut_ptr().cast(), ptr::without_provenance_mut(log.len())];
    // SAFETY: There are two options with two values, the log has the size given, and nothing else has the module.
    unsafe {
        let image = ptx.as_ptr().cast();
        if driver!(cuModuleLoadDataEx(&mut module, image, 2, options.as_mut_ptr(), values.as_mut_ptr())).is_ok() {
            sys::cuModuleUnload(module);
        }
    }
    crate::cuda::string_from_buffer(&log)
}

impl RawKernel for CustKernel {
    fn info(&self) -> KernelInfo {
        self.info
    }

    fn resident_blocks(&self, threads: u32, shared_bytes: usize) -> Result<u32> {
        bind(&self.context)?;
        let mut blocks = 0;
        let function = self.function();
        // SAFETY: The function's module is loaded, and `blocks` is valid for writes.
        unsafe {
            driver!(cuOccupancyMaxActiveBlocksPerMultiprocessor(&mut blocks, function, threads as i32, shared_bytes))?;
        }
        Ok(blocks as u32)
    }
}

impl Drop for CustKernel {
    fn drop(&mut self) {
        // Wait for launches to finish before the module is unloaded. Failure means a broken context, which other calls
        // report.
        let _ = synchronize(&self.context);
    }
}
