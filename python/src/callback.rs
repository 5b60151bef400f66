//! Gives a `@cfunc` an address that C code can call, from any thread.
//!
//! A stub saves the argument registers just below the arguments on the stack. The prelude's `Callback` decodes those
//! words by the signature, and returns the bits of the result.

use std::sync::atomic::AtomicBool;

use jitpad_ir::{Diagnostic, ErrorKind};
use jitpad_jit::Lease;
use jitpad_runtime::{Context, Entry, OutputStream, State};
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::PyTuple;

use crate::bridge::attach_from_c;
use crate::call::{Refusals, enter};
use crate::detached::Gil;
use crate::dispatcher::Dispatcher;
use crate::entry::stack_room;
use crate::host::Lock;
use crate::lock::Guarded;
use crate::site::Site;

/// Keeps an address callable.
#[pyclass(frozen, module = "jitpad._native")]
pub struct Callback {
    _target: Box<Target>,
    stub: memmap2::Mmap,
}

struct Target {
    /// Takes the address of the saved words.
    dispatcher: Py<Dispatcher>,
    direct: Option<Direct>,
}

/// Code that is [self-contained](crate::site::Variant::is_self_contained), and so runs without the GIL or the lock.
struct Direct {
    entry: Entry,
    /// The words of the numbers that the function has captured, and a place for the argument.
    words: smallvec::SmallVec<[u64; 8]>,
    /// Keeps the code alive.
    _owners: Guarded<(Site, Lease)>,
}

#[pymethods]
impl Callback {
    #[new]
    fn new(dispatcher: Bound<'_, Dispatcher>) -> PyResult<Callback> {
        let target = Box::new(Target { direct: Direct::of(&dispatcher)?, dispatcher: dispatcher.unbind() });
        let addresses = [std::ptr::from_ref(&*target).expose_provenance(), (save_registers as *const ()).addr()];
        let [data, code] = addresses.map(usize::to_ne_bytes);
        // mov r11, data; mov rax, code; jmp rax
        let bytes = [&[0x49, 0xBB][..], &data, &[0x48, 0xB8], &code, &[0xFF, 0xE0]].concat();
        let mut page = memmap2::MmapMut::map_anon(bytes.len())?;
        page.copy_from_slice(&bytes);
        Ok(Callback { _target: target, stub: page.make_exec()? })
    }

    #[getter]
    fn address(&self) -> usize {
        self.stub.as_ptr().expose_provenance()
    }
}

impl Direct {
    fn of(dispatcher: &Bound<'_, Dispatcher>) -> PyResult<Option<Direct>> {
        let py = dispatcher.py();
        let mut host = Lock::take(py)?;
        let site = Site::new("a0(a1)".into(), 2);
        let values = [Some(dispatcher.clone().into_any()), Some(0.into_bound_py_any(py)?)];
        let call = enter(py, &mut host, &site, &values, Refusals::WhenReached)?;
        if !call.variant.is_self_contained || call.args[0].objects().next().is_some() {
            return Ok(None);
        }
        let lease = Lease::new(&host.engine, &call.variant.instance);
        let words = call.args.iter().flat_map(|it| it.words().iter().copied()).collect();
        Ok(Some(Direct { entry: lease.entry, words, _owners: Guarded::new((site, lease)) }))
    }

    /// # Safety
    /// `saved` is the address of the words of a call with the function's signature.
    unsafe fn run(&self, saved: usize) -> Result<i64, Box<Diagnostic>> {
        static NEVER: AtomicBool = AtomicBool::new(false);
        let mut words = self.words.clone();
        *words.last_mut().expect("there is an argument") = saved as u64;
        let mut bits = 0_i64;
        let mut state = State::default();
        // SAFETY: `_owners` keep the code alive, and it reads no slot. It takes these words and returns an int.
        unsafe {
            Context::new(&mut NoHost, &NEVER, stack_room(), &mut state).run(self.entry, &words, (&raw mut bits).cast())
        }?;
        Ok(bits)
    }
}

struct NoHost;

// SAFETY: it keeps the default `tick`, which does nothing.
unsafe impl jitpad_runtime::Host for NoHost {
    fn write(&mut self, _: OutputStream, _: &str) {}

    fn arguments(&self) -> &[String] {
        &[]
    }

    unsafe fn serve(&mut self, _: u32, _: *const u8, _: *mut u8) -> Result<(), Diagnostic> {
        Err(Diagnostic::new(ErrorKind::InternalError, "self-contained code has made a request"))
    }
}

/// Calls [`run`] with the target in r11. Six words are for integers, eight are for floats, and the next two are padding
/// and the return address.
#[unsafe(naked)]
unsafe extern "C" fn save_registers() {
    std::arch::naked_asm!(
        "sub rsp, 120",
        "mov [rsp], rdi; mov [rsp + 8], rsi; mov [rsp + 16], rdx",
        "mov [rsp + 24], rcx; mov [rsp + 32], r8; mov [rsp + 40], r9",
        "movq [rsp + 48], xmm0; movq [rsp + 56], xmm1; movq [rsp + 64], xmm2; movq [rsp + 72], xmm3",
        "movq [rsp + 80], xmm4; movq [rsp + 88], xmm5; movq [rsp + 96], xmm6; movq [rsp + 104], xmm7",
        "mov rdi, r11",
        "mov rsi, rsp",
        "call {run}",
        "movq xmm0, rax",
        "add rsp, 120",
        "ret",
        run = sym run,
    )
}

/// C code cannot take an exception, so as in Numba one is only reported, and the result is zero.
///
/// # Safety
/// As for [`Direct::run`].
unsafe extern "C" fn run(target: &Target, saved: usize) -> i64 {
    // SAFETY: guaranteed by the caller.
    let failure = match target.direct.as_ref().map(|direct| unsafe { direct.run(saved) }) {
        Some(Ok(bits)) => return bits,
        other => other.and_then(Result::err),
    };
    attach_from_c(|py| {
        let dispatcher = target.dispatcher.bind(py);
        let call = || match failure {
            Some(error) => Err(Lock::take(py)?.exception(py, *error)),
            None => Dispatcher::dispatch(dispatcher, &PyTuple::new(py, [saved])?, None, Gil::Held)?.extract(),
        };
        call().map_err(|error| error.write_unraisable(py, Some(dispatcher))).unwrap_or(0)
    })
}
