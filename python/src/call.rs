//! Plain calls, such as those of decorated functions. Nothing is rolled back, and an error is raised as an exception.

use jitpad_ir::{Diagnostic, ErrorKind};
use pyo3::prelude::*;

use crate::border::Purpose;
use crate::entry::PreparedCall;
use crate::errors::unsupported;
use crate::host::{Host, Lock};
use crate::interrupts::{Activity, InterruptScope};
use crate::site::{Site, Values};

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
) -> PyResult<Bound<'py, PyAny>> {
    let mut entry = match host.enter(py, site, values, Purpose::Call) {
        Some(entry) => entry,
        None => compile_and_enter(py, host, site, values, refusals).map_err(|error| {
            let class =
                if error.kind == ErrorKind::UnsupportedError { "Refusal".into() } else { error.kind.to_string() };
            py.check_signals().err().unwrap_or_else(|| host.exception_of_class(py, &class, error))
        })?,
    };
    entry.prepare(host).map_err(|error| host.exception(py, error))?;
    // Cached types are dropped, because a kernel is compiled or checked against the globals when it is launched.
    host.interop.refresh();
    let watch = InterruptScope::start(Activity::Call);
    let ran = entry
        .run(host)
        .or_else(|error| host.engine.finish_on_device(Err(error)).map(|()| unreachable!("it keeps the error")));
    let interrupt = watch.finish(py, ran.as_ref().err());

    // What was stored before an error stays, as in Python.
    let changes = entry.changes(host).map_err(|error| host.exception(py, error))?;
    let result = ran.and_then(|result| entry.exporter(host).export(result.value()));
    entry.apply(changes, host)?;
    result.map_err(|error| interrupt.unwrap_or_else(|| host.exception(py, error)))
}

#[cold]
fn compile_and_enter<'py>(
    py: Python<'py>,
    host: &mut Host,
    site: &Site,
    values: Values<'_, 'py>,
    refusals: Refusals,
) -> Result<PreparedCall<'py>, Diagnostic> {
    let function = host.infer(site, values, values.len(), false)?;
    if refusals == Refusals::AtOnce {
        jitpad_compiler::refusals(&mut host.engine.compiler, function).into_iter().next().map_or(Ok(()), Err)?;
    }
    host.add_variant(py, site, function)?;
    host.enter(py, site, values, Purpose::Call)
        .ok_or_else(|| unsupported("a container here would need two types at once"))
}
