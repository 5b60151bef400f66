//! A replacement for `builtins.__import__`. Unlike a Python function, it adds no frame to tracebacks and warnings.

use pyo3::prelude::*;
use pyo3::types::{PyDict, PyTuple};

/// Passes the imports whose names start with "numba" to `redirect`, and all others to `original`.
#[pyclass(frozen, module = "jitpad._native")]
pub struct Importer {
    #[pyo3(get)]
    original: Py<PyAny>,
    redirect: Py<PyAny>,
}

#[pymethods]
impl Importer {
    #[new]
    fn new(original: Py<PyAny>, redirect: Py<PyAny>) -> Importer {
        Importer { original, redirect }
    }

    #[pyo3(signature = (*arguments, **keywords))]
    fn __call__<'py>(
        &self,
        arguments: &Bound<'py, PyTuple>,
        keywords: Option<&Bound<'py, PyDict>>,
    ) -> PyResult<Bound<'py, PyAny>> {
        let is_numba =
            arguments.get_item(0).is_ok_and(|name| name.extract::<&str>().is_ok_and(|it| it.starts_with("numba")));
        if is_numba { &self.redirect } else { &self.original }.bind(arguments.py()).call(arguments, keywords)
    }
}
