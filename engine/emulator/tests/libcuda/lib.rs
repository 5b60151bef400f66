//! A fake CUDA driver library with emulated GPUs, so that tests can run the CUDA platform without hardware.
//!
//! It exports the calls that the platforms make, and enforces the driver's rules that are easy to break: work needs a
//! current context, a handle belongs to one context, a kernel must opt in to more than 48 KiB of shared memory, and
//! recursion has 1 KiB of stack until the limit is raised. These variables control it:
//!
//! | Variable | Meaning |
//! |---|---|
//! | `FAKE_CUDA_GPUS` | The number of GPUs, by default 2 |
//! | `FAKE_CUDA_UNAVAILABLE` | The ordinal of a GPU that gives no context |
//! | `FAKE_CUDA_FAIL` | `FUNCTION=STATUS` makes every call of that function return the status |
//! | `FAKE_CUDA_LOG` | A file to which the name of each call is appended |

#![allow(non_snake_case, reason = "the names are the driver's")]

use std::cell::Cell;
use std::ffi::{CStr, c_char, c_int, c_uint, c_void};
use std::fs::OpenOptions;
use std::io::Write;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{LazyLock, OnceLock};
use std::time::Instant;
use std::{env, ptr};

use jitpad_device::platform::{RawDevice, RawKernel, Transfer};
use jitpad_device::{Image, LaunchOptions, LaunchShape, Platform};
use jitpad_emulator::EmulatorPlatform;

#[repr(C)]
enum Status {
    Success = 0,
    InvalidValue = 1,
    OutOfMemory = 2,
    NotInitialized = 3,
    Unavailable = 46,
    InvalidDevice = 101,
    InvalidContext = 201,
    InvalidPtx = 218,
    InvalidHandle = 400,
    NotFound = 500,
    LaunchFailed = 719,
}

type Gpu = Box<dyn RawDevice>;

const DEFAULT_SHARED_BYTES: usize = 48 << 10;

static GPUS: OnceLock<Vec<Gpu>> = OnceLock::new();
static STACK_BYTES: AtomicUsize = AtomicUsize::new(1 << 10);
static START: LazyLock<Instant> = LazyLock::new(Instant::now);

thread_local! {
    /// The thread's current context, which is represented by a reference to its GPU.
    static CURRENT: Cell<Option<&'static Gpu>> = const { Cell::new(None) };
}

fn number_in(variable: &str) -> Option<c_int> {
    env::var(variable).ok()?.parse().ok()
}

/// Logs a call, and returns the status that it is to fail with, if any.
fn intercept(function: &str) -> Option<c_int> {
    if let Some(log) = env::var_os("FAKE_CUDA_LOG") {
        writeln!(OpenOptions::new().create(true).append(true).open(log).unwrap(), "{function}").unwrap();
    }
    env::var("FAKE_CUDA_FAIL").ok()?.strip_prefix(function)?.strip_prefix('=')?.parse().ok()
}

fn gpu(ordinal: c_int) -> Result<&'static Gpu, Status> {
    GPUS.get().ok_or(Status::NotInitialized)?.get(ordinal as usize).ok_or(Status::InvalidDevice)
}

fn current() -> Result<&'static Gpu, Status> {
    CURRENT.get().ok_or(Status::InvalidContext)
}

/// The object behind a handle, with the context that owns it.
struct Owned<T> {
    context: &'static Gpu,
    value: T,
}

impl<T> Owned<T> {
    fn create(value: T) -> Result<*mut Self, Status> {
        Ok(Box::into_raw(Box::new(Self { context: current()?, value })))
    }

    fn get(&self) -> Result<&T, Status> {
        if ptr::eq(self.context, current()?) { Ok(&self.value) } else { Err(Status::InvalidHandle) }
    }
}

/// A module has one kernel, and the two share a handle.
struct Module {
    name: String,
    kernel: Box<dyn RawKernel>,
    dynamic_shared_limit: Cell<usize>,
}

type Stream = Owned<()>;
type Event = Owned<Cell<f32>>;

/// Checks that a stream belongs to the current context. The null stream always does.
fn check_stream(stream: Option<&Stream>) -> Result<(), Status> {
    current().and(stream.map(Owned::get).transpose()).map(drop)
}

/// # Safety
/// As for [`RawDevice::transfer`].
unsafe fn transfer(stream: Option<&Stream>, transfer: Transfer, bytes: usize) -> Result<(), Status> {
    check_stream(stream)?;
    // SAFETY: The caller upholds the same contract.
    unsafe { current()?.transfer(transfer, bytes) }.map_err(|_| Status::InvalidValue)
}

/// Exports C functions whose bodies may use `?`, and may trust pointers as far as the driver does.
macro_rules! driver_api {
    ($(fn $name:ident $parameters:tt $body:block)*) => {$(
        #[unsafe(no_mangle)]
        #[allow(unsafe_op_in_unsafe_fn, unused_mut)]
        unsafe extern "C" fn $name $parameters -> c_int {
            let mut run = || {
                $body;
                Ok(Status::Success)
            };
            intercept(stringify!($name)).unwrap_or_else(|| run().unwrap_or_else(|status| status) as c_int)
        }
    )*};
}

driver_api! {
    fn cuInit(_flags: c_uint) {
        let count = number_in("FAKE_CUDA_GPUS").unwrap_or(2);
        GPUS.get_or_init(|| (0..count).map(|_| EmulatorPlatform::new().open(0).unwrap()).collect())
    }
    fn cuGetErrorString(_status: c_int, text: &mut *const c_char) { *text = c"the emulated driver refused".as_ptr() }

    fn cuDeviceGetCount(count: &mut c_int) { *count = GPUS.get().ok_or(Status::NotInitialized)?.len() as c_int }
    fn cuDeviceGet(device: &mut c_int, ordinal: c_int) { *device = gpu(ordinal).map(|_| ordinal)? }
    fn cuDeviceGetName(name: *mut c_char, len: c_int, _device: c_int) {
        libc::strncpy(name, c"Emulated card".as_ptr(), len as usize)
    }
    fn cuDeviceGetAttribute(value: &mut c_uint, attribute: c_int, device: c_int) {
        let info = gpu(device)?.info();
        *value = match attribute {
            1 => info.limits.threads_per_block,
            2 => info.limits.block.x,
            3 => info.limits.block.y,
            4 => info.limits.block.z,
            5 => info.limits.grid.x,
            6 => info.limits.grid.y,
            7 => info.limits.grid.z,
            8 => DEFAULT_SHARED_BYTES as c_uint,
            16 => info.multiprocessors,
            75 => info.compute_capability.major,
            76 => info.compute_capability.minor,
            97 => info.limits.shared_bytes_per_block as c_uint,
            _ => return Err(Status::InvalidValue),
        }
    }

    fn cuDevicePrimaryCtxRetain(context: &mut *const Gpu, device: c_int) {
        if number_in("FAKE_CUDA_UNAVAILABLE") == Some(device) {
            return Err(Status::Unavailable);
        }
        *context = gpu(device)?
    }
    fn cuDevicePrimaryCtxRelease_v2(device: c_int) { gpu(device)? }
    fn cuCtxSetCurrent(context: Option<&'static Gpu>) { CURRENT.set(context) }
    fn cuCtxSynchronize() { current()? }
    fn cuCtxGetLimit(bytes: &mut usize, limit: c_int) {
        assert_eq!(limit, 0, "the limit is the stack's");
        *bytes = current().map(|_| STACK_BYTES.load(Ordering::Relaxed))?
    }
    fn cuCtxSetLimit(limit: c_int, bytes: usize) {
        assert_eq!(limit, 0, "the limit is the stack's");
        current().map(|_| STACK_BYTES.store(bytes, Ordering::Relaxed))?
    }

    fn cuMemGetInfo_v2(free: &mut usize, total: &mut usize) {
        let usage = current()?.memory_usage().unwrap();
        *free = usage.free_bytes;
        *total = usage.total_bytes
    }
    fn cuMemAlloc_v2(address: &mut u64, bytes: usize) {
        if bytes == 0 {
            return Err(Status::InvalidValue);
        }
        *address = current()?.allocate(bytes).unwrap().ok_or(Status::OutOfMemory)?
    }
    fn cuMemFree_v2(address: u64) {
        let bytes = current()?.allocation_at(address).ok_or(Status::InvalidValue)?;
        current()?.free(address, (bytes.end - bytes.start) as usize)
    }
    fn cuMemGetAddressRange_v2(start: &mut u64, size: &mut usize, address: u64) {
        let bytes = current()?.allocation_at(address).ok_or(Status::NotFound)?;
        *start = bytes.start;
        *size = (bytes.end - bytes.start) as usize
    }
    fn cuMemHostRegister_v2(_start: *mut c_void, _bytes: usize, _flags: c_uint) { current()? }
    fn cuMemHostUnregister(_start: *mut c_void) { current()? }
    fn cuMemcpyHtoD_v2(to: u64, from: *const u8, bytes: usize) {
        transfer(None, Transfer::ToDevice { from, to }, bytes)?
    }
    fn cuMemcpyDtoH_v2(to: *mut u8, from: u64, bytes: usize) { transfer(None, Transfer::ToHost { from, to }, bytes)? }
    fn cuMemcpyHtoDAsync_v2(to: u64, from: *const u8, bytes: usize, stream: Option<&Stream>) {
        transfer(stream, Transfer::ToDevice { from, to }, bytes)?
    }
    fn cuMemcpyDtoHAsync_v2(to: *mut u8, from: u64, bytes: usize, stream: Option<&Stream>) {
        transfer(stream, Transfer::ToHost { from, to }, bytes)?
    }
    fn cuMemcpyDtoDAsync_v2(to: u64, from: u64, bytes: usize, stream: Option<&Stream>) {
        transfer(stream, Transfer::OnDevice { from, to }, bytes)?
    }
    fn cuMemsetD8Async(to: u64, byte: u8, bytes: usize, stream: Option<&Stream>) {
        transfer(stream, Transfer::Fill { byte, to }, bytes)?
    }

    fn cuStreamCreate(stream: &mut *mut Stream, _flags: c_uint) { *stream = Owned::create(())? }
    fn cuStreamCreateWithPriority(stream: &mut *mut Stream, _flags: c_uint, _priority: c_int) {
        *stream = Owned::create(())?
    }
    fn cuStreamDestroy_v2(stream: Box<Stream>) { stream.get()? }
    fn cuStreamSynchronize(stream: Option<&Stream>) { check_stream(stream)? }
    fn cuStreamWaitEvent(stream: Option<&Stream>, _event: &Event, _flags: c_uint) { check_stream(stream)? }

    fn cuEventCreate(event: &mut *mut Event, _flags: c_uint) { *event = Owned::create(Cell::new(f32::NAN))? }
    fn cuEventDestroy_v2(event: Box<Event>) { event.get()? }
    fn cuEventRecord(event: &Event, stream: Option<&Stream>) {
        check_stream(stream).and(event.get())?.set(START.elapsed().as_secs_f32())
    }
    fn cuEventQuery(event: &Event) { event.get()? }
    fn cuEventSynchronize(event: &Event) { event.get()? }
    fn cuEventElapsedTime(milliseconds: &mut f32, start: &Event, end: &Event) {
        *milliseconds = 1000.0 * (end.get()?.get() - start.get()?.get())
    }

    fn cuModuleLoadDataEx(
        module: &mut *mut Owned<Module>,
        image: *const c_char,
        option_count: c_uint,
        options: *const [c_int; 2],
        values: *const [*mut c_char; 2],
    ) {
        let log = (option_count > 0).then(|| {
            assert_eq!((option_count, *options), (2, [5, 6]), "the options are the error log and its size");
            *values
        });
        let ptx = CStr::from_ptr(image).to_string_lossy();
        let name = ptx.split(".entry").nth(1).and_then(|rest| rest.split('(').next()).unwrap_or_default().trim();
        let kernel = current()?.load(&Image::Ptx(ptx.as_ref().into()), name, name).map_err(|error| {
            if let Some([buffer, size]) = log {
                libc::strncpy(buffer, format!("{error}\0").as_ptr().cast(), size.addr());
            }
            Status::InvalidPtx
        })?;
        let dynamic_shared_limit = DEFAULT_SHARED_BYTES.saturating_sub(kernel.info().static_shared_bytes).into();
        *module = Owned::create(Module { name: name.to_owned(), kernel, dynamic_shared_limit })?
    }
    fn cuModuleUnload(module: Box<Owned<Module>>) { module.get()? }
    fn cuModuleGetFunction(function: &mut *const Owned<Module>, module: &Owned<Module>, name: *const c_char) {
        if CStr::from_ptr(name).to_bytes() != module.get()?.name.as_bytes() {
            return Err(Status::NotFound);
        }
        *function = module
    }
    fn cuFuncGetAttribute(value: &mut c_uint, attribute: c_int, function: &Owned<Module>) {
        let module = function.get()?;
        *value = match attribute {
            0 => module.kernel.info().max_threads_per_block,
            1 => module.kernel.info().static_shared_bytes as c_uint,
            2 => module.kernel.info().constant_bytes as c_uint,
            3 => module.kernel.info().local_bytes as c_uint,
            4 => 32,
            8 => module.dynamic_shared_limit.get() as c_uint,
            _ => return Err(Status::InvalidValue),
        }
    }
    fn cuFuncSetAttribute(function: &Owned<Module>, attribute: c_int, value: c_uint) {
        assert_eq!(attribute, 8, "the attribute is the limit on dynamic shared memory");
        function.get()?.dynamic_shared_limit.set(value as usize)
    }
    fn cuOccupancyMaxActiveBlocksPerMultiprocessor(
        blocks: &mut c_uint,
        function: &Owned<Module>,
        threads: c_uint,
        shared_bytes: usize,
    ) {
        *blocks = function.get()?.kernel.resident_blocks(threads, shared_bytes).unwrap()
    }
    fn cuLaunchKernel(
        function: &Owned<Module>,
        grid_x: c_uint,
        grid_y: c_uint,
        grid_z: c_uint,
        block_x: c_uint,
        block_y: c_uint,
        block_z: c_uint,
        shared_bytes: c_uint,
        stream: Option<&Stream>,
        parameters: *const c_void,
        extra: Option<&[*const u8; 5]>,
    ) {
        let module = check_stream(stream).and(function.get())?;
        let arguments = match extra {
            None => &[],
            Some(&[a, buffer, b, size, end]) if [a, b, end].map(|key| key.addr()) == [1, 2, 0] => {
                std::slice::from_raw_parts(buffer, size.cast::<usize>().read())
            }
            Some(_) => return Err(Status::InvalidValue),
        };
        if !parameters.is_null() || shared_bytes as usize > module.dynamic_shared_limit.get() {
            return Err(Status::InvalidValue);
        }
        let shape = LaunchShape::new((grid_x, grid_y, grid_z), (block_x, block_y, block_z));
        let shape = shape.with_shared_bytes(shared_bytes as usize);
        let stream = current()?.create_stream().unwrap();
        let stack_bytes = Some(STACK_BYTES.load(Ordering::Relaxed) as u64);
        let options = LaunchOptions { stack_bytes, ..LaunchOptions::default() };
        let launched = stream.launch(&*module.kernel, &shape, arguments, &options);
        launched.and_then(|()| stream.synchronize()).map_err(|_| Status::LaunchFailed)?
    }
}
