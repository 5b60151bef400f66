//! Calls into the package's Python code.

use jitpad_output::{Output, Stream, Style};
use pyo3::call::PyCallArgs;
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;

/// Calls a function of `jitpad._bridge`.
pub fn ask<'py>(py: Python<'py>, name: &str, args: impl PyCallArgs<'py>) -> PyResult<Bound<'py, PyAny>> {
    static MODULE: PyOnceLock<Py<PyModule>> = PyOnceLock::new();
    MODULE.get_or_try_init(py, || py.import("jitpad._bridge").map(Bound::unbind))?.bind(py).call_method1(name, args)
}

/// Writes or displays an output in the same place as Python's own.
pub fn show(py: Python<'_>, output: &Output) -> PyResult<()> {
    match output {
        Output::Text(stream, text) => ask(py, "write", (text, *stream == Stream::Stderr))?,
        // A launch's progress bar needs a front end that can redraw it, so it is dropped here.
        Output::Progress(_) => return Ok(()),
        _ => {
            let colored = output.styled(Style { color: true, width: None }).to_string();
            ask(py, "display", (output.to_string(), colored, output.to_html()))?
        }
    };
    Ok(())
}

/// Shows the output of running code. That cannot handle a failure, which is reported as an unraisable exception.
pub fn show_or_report(output: &Output) {
    Python::attach(|py| show(py, output).unwrap_or_else(|error| error.write_unraisable(py, None)));
}

/// Attaches to Python in a function that C code has called. That code may have released the GIL within one of PyO3's
/// calls, which PyO3 cannot know.
pub fn attach_from_c<T>(work: impl FnOnce(Python<'_>) -> T) -> T {
    // SAFETY: the interpreter is running, since one of its objects keeps the function callable.
    let state = unsafe { pyo3::ffi::PyGILState_Ensure() };
    let result = Python::attach(work);
    // SAFETY: this pairs with the call above.
    unsafe { pyo3::ffi::PyGILState_Release(state) };
    result
}
