//! Plain calls, such as those of decorated functions. Nothing is rolled back, and an error is raised as an exception.

use jitpad_ir::{Diagnostic, ErrorKind};
use jitpad_runtime::FloatFlags;
use pyo3::prelude::*;

use crate::border::Purpose;
use crate::detached::{self, Gil};
use crate::entry::PreparedCall;
use crate::errors::unsupported;
use crate::host::{Host, Lock};
use crate::interrupts::{Activity, InterruptScope};
use crate::lock::pause;
use crate::site::{Site, Values};

/// How often a call is compiled before its values are taken not to fit any code.
const MAX_ATTEMPTS: usize = 8;

/// What to do about code that has something unsupported on some path.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Refusals {
    /// Raise `Refusal` before anything has run.
    AtOnce,
    WhenReached,
}

pub fn call<'py>(
    py: Python<'py>,
    host: &mut Lock,
    site: &Site,
    values: Values<'_, 'py>,
    refusals: Refusals,
    gil: Gil,
) -> PyResult<Bound<'py, PyAny>> {
    let entry = enter(py, host, site, values, refusals)?;
    complete(entry, host, site, values, refusals, gil)
}

/// Makes a call whose values have been imported.
#[inline]
pub fn complete<'py>(
    mut entry: PreparedCall<'py>,
    host: &mut Lock,
    site: &Site,
    values: Values<'_, 'py>,
    refusals: Refusals,
    gil: Gil,
) -> PyResult<Bound<'py, PyAny>> {
    let py = entry.crossing.py;
    while entry.is_blocked && !host.shared_slots.has_own() {
        drop(entry);
        host.unlocked(py, || {
            pause(py);
            py.check_signals()
        })?;
        entry = enter(py, host, site, values, refusals)?;
    }
    entry.prepare(host).map_err(|error| host.exception(py, error))?;
    // Cached types are dropped, because a kernel is compiled or checked against the globals when it is launched.
    host.interop.refresh();
    let (ran, raised) = if entry.variant.can_detach && (gil == Gil::Released || entry.variant.calls_out) {
        detached::run(&mut entry, host, gil)
    } else {
        let watch = InterruptScope::start(Activity::Call);
        let ran = entry
            .run(host)
            .or_else(|error| host.engine.finish_on_device(Err(error)).map(|()| unreachable!("it keeps the error")));
        let interrupt = watch.finish(py, ran.as_ref().err());
        (ran, interrupt)
    };

    // What was stored before an error stays, as in Python.
    let changes = entry.changes(host).map_err(|error| host.exception(py, error))?;
    let result = ran.and_then(|result| entry.exporter(host).export(result.value()));
    entry.apply(changes, host)?;
    result.map_err(|error| raised.unwrap_or_else(|| host.exception(py, error)))
}

/// Imports the values, and first compiles the site for them if that has not been done.
pub fn enter<'py>(
    py: Python<'py>,
    host: &mut Host,
    site: &Site,
    values: Values<'_, 'py>,
    refusals: Refusals,
) -> PyResult<PreparedCall<'py>> {
    if let Some(entry) = host.enter(py, site, values, Purpose::Call) {
        return Ok(entry);
    }
    // NumPy would warn of the compiler's own floating-point errors, if this call is in a ufunc's loop.
    let flags = FloatFlags::take();
    let entered = compile_and_enter(py, host, site, values, refusals);
    FloatFlags::take();
    flags.raise();
    entered.map_err(|error| {
        let class = if error.kind == ErrorKind::UnsupportedError { "Refusal".into() } else { error.kind.to_string() };
        py.check_signals().err().unwrap_or_else(|| host.exception_of_class(py, &class, error))
    })
}

#[cold]
fn compile_and_enter<'py>(
    py: Python<'py>,
    host: &mut Host,
    site: &Site,
    values: Values<'_, 'py>,
    refusals: Refusals,
) -> Result<PreparedCall<'py>, Diagnostic> {
    // Compiling runs Python code, during which another thread may give a global another type.
    for _ in 0..MAX_ATTEMPTS {
        let function = host.infer(site, values, values.len(), false)?;
        if refusals == Refusals::AtOnce {
            jitpad_compiler::refusals(&mut host.engine.compiler, function).into_iter().next().map_or(Ok(()), Err)?;
        }
        host.add_variant(py, site, function)?;
        if let Some(entry) = host.enter(py, site, values, Purpose::Call) {
            return Ok(entry);
        }
    }
    Err(unsupported("a container here would need two types at once"))
}
