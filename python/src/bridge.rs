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
