//! The functions of the CUDA driver that the platform calls, as `cuda.h` declares them.
//!
//! A status is a plain integer here. Generated bindings make it an enum, which a newer driver's codes would not fit.

use std::ffi::{CStr, c_char, c_int, c_uint, c_void};
use std::ptr;
use std::sync::LazyLock;

use libloading::Library;

use crate::{Error, Result};

/// A context, module, function, stream or event.
pub(super) type Opaque = *mut c_void;
pub(super) type Status = c_int;

pub(super) const SUCCESS: Status = 0;
pub(super) const OUT_OF_MEMORY: Status = 2;
/// The library is the toolkit's stub for linking, not a driver.
pub(super) const STUB_LIBRARY: Status = 34;
pub(super) const NO_DEVICE: Status = 100;
pub(super) const NOT_READY: Status = 600;

#[derive(Clone, Copy)]
#[repr(C)]
pub(super) enum DeviceAttribute {
    MaxThreadsPerBlock = 1,
    MaxBlockX = 2,
    MaxBlockY = 3,
    MaxBlockZ = 4,
    MaxGridX = 5,
    MaxGridY = 6,
    MaxGridZ = 7,
    MaxSharedBytes = 8,
    Multiprocessors = 16,
    CapabilityMajor = 75,
    CapabilityMinor = 76,
    MaxSharedBytesOptIn = 97,
}

#[derive(Clone, Copy)]
#[repr(C)]
pub(super) enum FunctionAttribute {
    MaxThreadsPerBlock = 0,
    SharedBytes = 1,
    ConstantBytes = 2,
    LocalBytes = 3,
    Registers = 4,
    MaxDynamicSharedBytes = 8,
}

#[repr(C)]
pub(super) enum JitOption {
    ErrorLog = 5,
    ErrorLogBytes = 6,
}

#[repr(C)]
pub(super) enum Limit {
    StackBytes = 0,
}

macro_rules! functions {
    ($($name:ident($($parameter:ty),*);)*) => {
        #[expect(non_snake_case, reason = "the names are the driver's")]
        pub(super) struct Api {
            $(pub $name: unsafe extern "C" fn($($parameter),*) -> Status,)*
            _library: Library,
        }

        impl Api {
            fn new(library: Library) -> Result<Self, libloading::Error> {
                // SAFETY: The types are those of `cuda.h`, and the library stays loaded for as long as its functions.
                Ok(Self { $($name: *unsafe { library.get(stringify!($name)) }?,)* _library: library })
            }
        }
    };
}

functions! {
    cuInit(c_uint);
    cuGetErrorString(Status, *mut *const c_char);
    cuDeviceGetCount(*mut c_int);
    cuDeviceGet(*mut c_int, c_int);
    cuDeviceGetName(*mut c_char, c_int, c_int);
    cuDeviceGetAttribute(*mut c_int, DeviceAttribute, c_int);
    cuDevicePrimaryCtxRetain(*mut Opaque, c_int);
    cuDevicePrimaryCtxRelease_v2(c_int);
    cuCtxSetCurrent(Opaque);
    cuCtxSynchronize();
    cuCtxGetLimit(*mut usize, Limit);
    cuCtxSetLimit(Limit, usize);
    cuMemGetInfo_v2(*mut usize, *mut usize);
    cuMemAlloc_v2(*mut u64, usize);
    cuMemFree_v2(u64);
    cuMemGetAddressRange_v2(*mut u64, *mut usize, u64);
    cuMemHostRegister_v2(*mut c_void, usize, c_uint);
    cuMemHostUnregister(*mut c_void);
    cuMemcpyHtoDAsync_v2(u64, *const c_void, usize, Opaque);
    cuMemcpyDtoHAsync_v2(*mut c_void, u64, usize, Opaque);
    cuMemcpyDtoDAsync_v2(u64, u64, usize, Opaque);
    cuMemsetD8Async(u64, u8, usize, Opaque);
    cuStreamCreate(*mut Opaque, c_uint);
    cuStreamDestroy_v2(Opaque);
    cuStreamSynchronize(Opaque);
    cuStreamWaitEvent(Opaque, Opaque, c_uint);
    cuEventCreate(*mut Opaque, c_uint);
    cuEventDestroy_v2(Opaque);
    cuEventRecord(Opaque, Opaque);
    cuEventQuery(Opaque);
    cuEventSynchronize(Opaque);
    cuEventElapsedTime(*mut f32, Opaque, Opaque);
    cuModuleLoadDataEx(*mut Opaque, *const c_void, c_uint, *mut JitOption, *mut *mut c_void);
    cuModuleUnload(Opaque);
    cuModuleGetFunction(*mut Opaque, Opaque, *const c_char);
    cuFuncGetAttribute(*mut c_int, FunctionAttribute, Opaque);
    cuFuncSetAttribute(Opaque, FunctionAttribute, c_int);
    cuOccupancyMaxActiveBlocksPerMultiprocessor(*mut c_int, Opaque, c_int, usize);
    cuLaunchKernel(
        Opaque, c_uint, c_uint, c_uint, c_uint, c_uint, c_uint, c_uint, Opaque, *mut *mut c_void, *mut *mut c_void
    );
}

/// The driver, or `None` if the machine has none.
pub(super) fn load() -> Option<Result<&'static Api>> {
    static API: LazyLock<Option<Result<Api>>> = LazyLock::new(|| {
        // SAFETY: Loading the driver runs only its own initialisers.
        let library = unsafe { Library::new("libcuda.so.1") }.ok()?;
        Some(Api::new(library).map_err(|error| Error::Driver { call: "dlsym", message: error.to_string() }))
    });
    API.as_ref().map(|loaded| loaded.as_ref().map_err(Error::clone))
}

/// The driver's functions. Only code that has counted a device gets here.
pub(super) fn api() -> &'static Api {
    load().and_then(Result::ok).expect("the driver has been loaded")
}

/// Calls a driver function and turns its status into a `Result` that names the call.
macro_rules! driver {
    ($function:ident($($argument:expr),* $(,)?)) => {
        $crate::cuda::api::check(stringify!($function), ($crate::cuda::api::api().$function)($($argument),*))
    };
}
pub(super) use driver;

pub(super) fn check(call: &'static str, status: Status) -> Result<()> {
    if status == SUCCESS {
        return Ok(());
    }
    let mut text = ptr::null();
    // SAFETY: The driver returns a static C string, or null for a status that it does not know.
    let text = unsafe {
        (api().cuGetErrorString)(status, &mut text);
        if text.is_null() { c"unknown error" } else { CStr::from_ptr(text) }
    };
    Err(Error::Driver { call, message: format!("{} (CUDA error {status})", text.to_string_lossy()) })
}
