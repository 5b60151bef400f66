//! The engine's settings that the Python package has to read or change.

use std::cell::RefCell;

use jitpad_pass::DumpRequest;
use jitpad_targets::{OverrideGuard, target_override};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyTuple;

use crate::bridge;
use crate::host::Lock;

/// Returns whether the active target is not `cpu`, whether the user is watching the passes or has added one, whether
/// tiering is eager, and whether a command is timing native code.
#[pyfunction]
pub fn settings(py: Python<'_>) -> PyResult<(bool, bool, bool, bool)> {
    let engine = &mut Lock::take(py)?.engine;
    let is_watched = engine.history.shows_passes || engine.compiler.dumps().request != DumpRequest::default();
    let target = engine.active_target().unwrap_or("cpu".into());
    let is_watched = is_watched || engine.compiler.has_added_pass(target);
    Ok((target != "cpu", is_watched, engine.tiering().is_eager, engine.is_timing))
}

/// Waits for the device, and shows the cell's passes if that has been asked for.
#[pyfunction]
pub fn end_cell(py: Python<'_>) -> PyResult<()> {
    // This does not wait for the lock, because another thread may be in a long call.
    let Some(mut host) = Lock::try_take() else { return Ok(()) };
    let finished = host.engine.finish_on_device(Ok(()));
    let mut outputs = Vec::new();
    host.engine.history.end_compilation(&mut |output| outputs.push(output));
    outputs.iter().try_for_each(|output| bridge::show(py, output))?;
    finished.map_err(|error| host.exception(py, error))
}

thread_local! {
    static OVERRIDES: RefCell<Vec<OverrideGuard>> = const { RefCell::new(Vec::new()) };
}

/// Sets this thread's target within a `with` block.
#[pyclass(frozen, subclass, module = "jitpad._native")]
pub struct TargetOverride(String);

#[pymethods]
impl TargetOverride {
    #[new]
    fn new(name: String) -> TargetOverride {
        TargetOverride(name)
    }

    fn __enter__(&self, py: Python<'_>) -> PyResult<()> {
        Lock::take(py)?
            .engine
            .compiler
            .targets()
            .get(&self.0)
            .map_err(|error| PyValueError::new_err(error.to_string()))?;
        OVERRIDES.with_borrow_mut(|all| all.push(target_override(&self.0)));
        Ok(())
    }

    #[pyo3(signature = (*_exception))]
    fn __exit__(&self, _exception: &Bound<'_, PyTuple>) {
        OVERRIDES.with_borrow_mut(Vec::pop);
    }
}
