//! Runs a call without the engine's lock, so that other threads can run and compile meanwhile, and so that the Python
//! or C code which it calls can call compiled code in turn.
//!
//! A [`Lease`] keeps its code alive, reference counts change atomically, and its globals are in
//! [shared slots](crate::loaded).

use std::sync::atomic::AtomicBool;

use jitpad_ir::{Diagnostic, ErrorKind};
use jitpad_jit::Lease;
use jitpad_output::{Output, Stream};
use jitpad_runtime::{Context, Continuation, OutputStream, OwnedValue, State, TypedValue, with_atomic_counts};
use pyo3::prelude::*;

use crate::border::{Crossing, Exporter, Importer};
use crate::entry::{PreparedCall, stack_room};
use crate::errors::unsupported;
use crate::host::{Host, Lock};
use crate::lock::AssertSendSync;
use crate::observe::type_of;
use crate::{bridge, interrupts};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Gil {
    Held,
    Released,
}

/// Runs a call whose variant [can detach](crate::site::Variant::can_detach). If it fails because Python raised an
/// exception, that is the second result.
pub fn run(entry: &mut PreparedCall<'_>, host: &mut Lock, gil: Gil) -> (Result<OwnedValue, Diagnostic>, Option<PyErr>) {
    let py = entry.crossing.py;
    let variant = &*entry.variant;
    let lease = variant.lease.get_or_init(|| Lease::new(&host.engine, &variant.instance));
    let words: Vec<u64> = entry.args.iter().flat_map(|it| it.words().iter().copied()).collect();
    let result_type = variant.instance.result();
    let mut result = vec![0_u64; result_type.layout().size.div_ceil(8) as usize];
    let mut state = std::mem::take(&mut host.state);
    let mut callbacks = Callbacks { lease, state: State::default(), raised: None };
    let never = AtomicBool::new(false);
    let interrupt = interrupts::detached_flag().unwrap_or(&never);

    lease.begin_call(&mut host.engine);
    host.shared_slots.share(&entry.loaded);
    let parts = AssertSendSync((&mut callbacks, &mut state, result.as_mut_ptr().cast()));
    let entry_point = lease.entry;
    let native = || {
        let AssertSendSync((callbacks, state, result)) = { parts };
        // SAFETY: the lease and the variant keep the code alive, the crossing keeps its arguments alive, and the slots
        // stay filled. The closure stays on this thread.
        unsafe { Context::new(callbacks, interrupt, stack_room(), state).run(entry_point, &words, result) }
    };
    let ran = with_atomic_counts(|| host.unlocked(py, || if gil == Gil::Held { native() } else { py.detach(native) }));
    host.shared_slots.withdraw(&entry.loaded);
    lease.end_call(&mut host.engine);
    host.state = state;

    match (ran, callbacks.raised) {
        // SAFETY: code that succeeds has stored its result, and passes that result's counts to its caller.
        (Ok(()), _) => (Ok(unsafe { OwnedValue::take(result.as_ptr().cast(), result_type) }), None),
        (Err(error), Some((stand_in, raised)))
            if (error.kind, &error.message) == (stand_in.kind, &stand_in.message) =>
        {
            (Err(*error), Some(raised))
        }
        (Err(error), _) if error.kind == ErrorKind::KeyboardInterrupt => (Err(*error), py.check_signals().err()),
        (Err(error), _) => (Err(*error), None),
    }
}

struct Callbacks<'a> {
    lease: &'a Lease,
    /// The call's state, during a request.
    state: State,
    /// The last exception of an `objmode` block, and the error that stands for it in compiled code.
    raised: Option<(Diagnostic, PyErr)>,
}

// SAFETY: `tick` uses the engine only under its lock. The lease keeps each continuation alive.
unsafe impl jitpad_runtime::Host for Callbacks<'_> {
    fn write(&mut self, stream: OutputStream, text: &str) {
        let stream = if stream == OutputStream::Stdout { Stream::Stdout } else { Stream::Stderr };
        bridge::show_or_report(&Output::Text(stream, text.into()));
    }

    fn arguments(&self) -> &[String] {
        &[]
    }

    fn tick(&mut self, function: u32, point: usize, call_ticks: u64) -> Option<Continuation> {
        let mut host = Lock::try_take();
        // SAFETY: the process's engine is never dropped.
        unsafe { self.lease.tick(host.as_mut().map(|it| &mut it.engine), function, point, call_ticks) }
    }

    fn exchange_state(&mut self, state: &mut State) {
        std::mem::swap(&mut self.state, state);
    }

    unsafe fn serve(&mut self, request: u32, operands: *const u8, result: *mut u8) -> Result<(), Diagnostic> {
        Python::attach(|py| {
            let served = Lock::take(py).and_then(|mut host| {
                self.exchange_state(&mut host.state);
                // SAFETY: guaranteed by the caller.
                let ran = unsafe { run_block(py, &mut host, request, operands, result) };
                self.exchange_state(&mut host.state);
                ran
            });
            served.map_err(|raised| self.raised.insert((stand_in(py, &raised), raised)).0.clone())
        })
    }
}

/// Has CPython run an `objmode` block, which is the only request that a detached call makes.
///
/// # Safety
/// As for [`jitpad_runtime::Host::serve`].
unsafe fn run_block(
    py: Python<'_>,
    host: &mut Lock,
    request: u32,
    operands: *const u8,
    result: *mut u8,
) -> PyResult<()> {
    let request = host.engine.compiler.request(request);
    let mut crossing = Crossing::new(py, false);
    // SAFETY: guaranteed by the caller.
    let operands = unsafe { TypedValue::read(operands, request.operands) };
    let Host { engine, interop, .. } = &mut **host;
    let exported = Exporter::new(&mut crossing, interop, &mut engine.compiler).export(&operands);
    let exported = exported.map_err(|error| host.exception(py, error))?;
    let returned = host.unlocked(py, || bridge::ask(py, "run_block", (exported,)));
    // Python has dealt with any Ctrl-C that came meanwhile.
    interrupts::detached_flag();

    let Host { engine, interop, .. } = &mut **host;
    let mut importer = Importer::new(&mut crossing, interop, &mut engine.compiler, type_of);
    let imported = importer.import_stored(&returned?, request.result).filter(|_| crossing.unindexed.is_empty());
    let message = || unsupported(format!("an objmode block cannot give its values as {}", request.result));
    let imported = imported.ok_or_else(|| host.exception(py, message()))?;
    // SAFETY: the caller has room for the result, and takes over its counts.
    unsafe { imported.store_at(result) };
    Ok(())
}

/// The error that compiled handlers see for one of Python's exceptions. It has the nearest class that the engine knows.
fn stand_in(py: Python<'_>, raised: &PyErr) -> Diagnostic {
    let classes = raised.get_type(py).mro();
    let kind = classes.iter().find_map(|class| class.getattr("__name__").ok()?.extract::<&str>().ok()?.parse().ok());
    Diagnostic::new(kind.unwrap_or(ErrorKind::UsageError), raised.value(py).to_string())
}
