//! The reasons why code did not run natively.

use jitpad_ir::{Diagnostic, ErrorKind};

use pyo3::prelude::*;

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

/// The `ValueError` for a wrong argument.
pub fn invalid(error: impl ToString) -> PyErr {
    pyo3::exceptions::PyValueError::new_err(error.to_string())
}
