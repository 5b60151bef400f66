//! Diagnostics as Python's exceptions, and the other way round.

use jitpad_ir::{Diagnostic, ErrorKind, MessageForm};
use jitpad_jit::errors::present;
use pyo3::prelude::*;

use crate::bridge;
use crate::host::Host;
use crate::namespace::World;

/// Why some code did not run natively, and where.
#[pyclass(frozen, module = "jitpad._native")]
pub struct Reason(pub Diagnostic);

#[pymethods]
impl Reason {
    #[getter]
    fn message(&self) -> &str {
        &self.0.message
    }
}

impl Reason {
    pub fn of(mut error: Diagnostic) -> Reason {
        if error.kind != ErrorKind::UnsupportedError {
            error.message = error.to_string();
        }
        Reason(error)
    }
}

pub fn unsupported(message: impl Into<String>) -> Diagnostic {
    Diagnostic::new(ErrorKind::UnsupportedError, message)
}

/// The message of the diagnostic that stands for an exception while it passes through the engine.
const STAND_IN: &str = "Python code raised an exception";

impl World {
    /// Keeps an exception for [`Host::exception`] to find again. No handler of compiled code catches the result.
    pub fn stash(&self, error: PyErr) -> Diagnostic {
        self.stashed.set(Some(error));
        Diagnostic::new(ErrorKind::UsageError, STAND_IN)
    }

    pub fn unstash(&self, error: &Diagnostic) -> Option<PyErr> {
        self.stashed.take().filter(|_| error.message == STAND_IN)
    }
}

impl Host {
    pub fn exception(&self, py: Python<'_>, error: Diagnostic) -> PyErr {
        self.exception_of_class(py, &error.kind.to_string(), error)
    }

    pub fn exception_of_class(&self, py: Python<'_>, class: &str, error: Diagnostic) -> PyErr {
        if let Some(original) = self.world.unstash(&error) {
            return original;
        }
        let is_text = matches!(error.form, MessageForm::Text | MessageForm::Paraphrase);
        let error = present(error, &self.engine.compiler.sources);
        let frames: Vec<_> = error.frames.into_iter().map(|it| (it.file, it.line, it.function)).collect();
        bridge::ask(py, "exception", (class, error.message, is_text, error.hint, frames))
            .map_or_else(|it| it, PyErr::from_value)
    }
}
