//! The functions by which the Python package asks about the prelude's names and about the types of values.

use jitpad_compiler::LoopDefinition;
use jitpad_ir::Name;
use jitpad_runtime::{OwnedValue, TypedValue};
use pyo3::IntoPyObjectExt;
use pyo3::exceptions::PyLookupError;
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::counterparts::{constant, numba_type};
use crate::errors::Reason;
use crate::functions::on_large_stack;
use crate::host::{Host, Lock};
use crate::observe::{Observer, Sketch};
use crate::proxy::Proxy;

#[pyfunction]
pub fn library_modules() -> Vec<&'static str> {
    jitpad_compiler::library_modules().collect()
}

/// The names in one of the prelude's modules. This does not use the engine, because the engine may be what is asking.
#[pyfunction]
pub fn library_names(module: &str) -> Vec<&'static str> {
    jitpad_compiler::library_names(module)
}

/// A proxy for a [`constant`].
#[pyfunction]
pub fn library_value<'py>(py: Python<'py>, module: &str, text: &str) -> PyResult<Bound<'py, PyAny>> {
    let Host { engine, interop, .. } = &mut *Lock::take(py)?;
    let value = constant(module, text, &mut engine.compiler).as_ref().and_then(TypedValue::of_constant);
    let value = value.ok_or_else(|| PyLookupError::new_err(format!("the library has no {module}.{text}")))?;
    Proxy::wrap(py, OwnedValue::new(value), interop)
}

/// Defines a function from a [`LoopDefinition`]. Returns its proxy, or the `Reason` why it cannot be defined.
#[pyfunction]
pub fn define_loop<'py>(
    globals: &Bound<'py, PyDict>,
    name: String,
    text: String,
    start: (u32, u32),
    variables: Vec<String>,
) -> PyResult<Bound<'py, PyAny>> {
    let py = globals.py();
    let Host { engine, interop, .. } = &mut *Lock::take(py)?;
    let module = interop.module_name(globals);
    let file = interop.functions.file(name, text, &mut engine.compiler);
    let variables: Vec<Name> = variables.into_iter().map(Name::from).collect();
    let definition = LoopDefinition { module, file, start, variables: &variables };
    match on_large_stack(|| engine.guarded(|engine| engine.compiler.define_loop(&definition))) {
        Ok(function) => Proxy::of(OwnedValue::new(TypedValue::zeroed(function))).into_bound_py_any(py),
        Err(error) => Reason::of(error).into_bound_py_any(py),
    }
}

/// Implements `numba.typeof`.
#[pyfunction]
pub fn type_of<'py>(value: Bound<'py, PyAny>) -> PyResult<Bound<'py, PyAny>> {
    let py = value.py();
    let Host { engine, interop, .. } = &mut *Lock::take(py)?;
    interop.refresh();
    numba_type(py, Observer::new(py, interop, &mut engine.compiler).types_of(&[value])[0])
}

#[pymethods]
impl Sketch {
    #[new]
    fn new(value: Bound<'_, PyAny>) -> PyResult<Sketch> {
        let Host { interop, engine, .. } = &mut *Lock::take(value.py())?;
        interop.refresh();
        interop.is_speculative.set(true);
        Ok(Sketch(Observer::new(value.py(), interop, &mut engine.compiler).types_of(&[value])[0]))
    }
}
