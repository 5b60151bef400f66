//! What a decorated function is, apart from how it is called.

use std::sync::OnceLock;

use jitpad_ir::{Name, Type};
use pyo3::prelude::*;
use pyo3::{PyTraverseError, PyVisit};

/// The base class of `Dispatcher`. It holds all that is needed to pass a decorated function to compiled code.
#[pyclass(frozen, subclass, module = "jitpad._native")]
pub struct Decorated {
    pub function: Py<PyAny>,
    /// The decorator, as an expression of `f` in the prelude's `_hosted` module.
    pub decorator: Name,
    pub has_typed_locals: bool,
    /// Whether a call from Python releases the GIL.
    pub nogil: bool,
    /// The function's type, once that is known to determine its whole value.
    pub singleton: OnceLock<Type>,
}

#[pymethods]
impl Decorated {
    fn __traverse__(&self, visit: PyVisit<'_>) -> Result<(), PyTraverseError> {
        visit.call(&self.function)
    }
}
