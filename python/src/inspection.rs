//! What a decorated function has been compiled for, the code of that, and the time that it took.

use jitpad_compiler::{Remark, Specialisation};
use jitpad_ir::{Key, Place, Stage, Type};
use jitpad_jit::line_of;
use jitpad_output::PassRun;
use pyo3::exceptions::PyIndexError;
use pyo3::prelude::*;

use crate::counterparts::numba_type;
use crate::functions::undecorated;
use crate::host::{Host, Lock};
use crate::observe::type_of;

type Types<'py> = Vec<Bound<'py, PyAny>>;

/// The key and the result of each specialisation of a decorated function, oldest first.
fn specialisations(function: &Bound<'_, PyAny>, place: Place, host: &mut Host) -> Vec<(Key, Type)> {
    host.interop.refresh();
    let ty = type_of(function, &host.interop, &mut host.engine.compiler);
    let identity = |ty: Type| match place {
        Place::Host => ty.function().map(|it| (it.code, Some(it.options), undecorated(ty))),
        // A kernel's environment has other types on the device.
        _ => ty.function().map(|it| (it.code, None, None)),
    };
    let code = |ty: Type| ty.function().map(|it| it.code);
    let wanted = identity(ty);
    let is_it = |it: &&Specialisation| {
        let Key { function, mode, .. } = it.key;
        code(function) == code(ty) && mode.place == place && identity(function) == wanted && it.refusal().is_none()
    };
    let mut compiled: Vec<_> = host.engine.compiler.cache.iter().filter(is_it).collect();
    compiled.sort_by_key(|it| it.id);
    compiled.into_iter().map(|it| (it.key.clone(), it.result())).collect()
}

fn describe<'py>(py: Python<'py>, types: &[Type]) -> PyResult<Types<'py>> {
    types.iter().map(|&ty| numba_type(py, ty)).collect()
}

/// The argument types that a kernel has been compiled for, oldest first.
#[pyfunction]
pub fn kernel_signatures<'py>(kernel: &Bound<'py, PyAny>) -> PyResult<Vec<Types<'py>>> {
    let found = specialisations(kernel, Place::Kernel, &mut *Lock::take(kernel.py())?);
    found.iter().map(|(key, _)| describe(kernel.py(), &key.args)).collect()
}

/// The result type and the argument types of each specialisation for the CPU, oldest first.
#[pyfunction]
pub fn signatures<'py>(function: &Bound<'py, PyAny>) -> PyResult<Vec<(Bound<'py, PyAny>, Types<'py>)>> {
    let py = function.py();
    let found = specialisations(function, Place::Host, &mut *Lock::take(py)?);
    found.iter().map(|(key, result)| Ok((numba_type(py, *result)?, describe(py, &key.args)?))).collect()
}

fn key_at(function: &Bound<'_, PyAny>, position: usize, host: &mut Host) -> PyResult<Key> {
    let found = specialisations(function, Place::Host, host).into_iter().nth(position);
    found.map(|(key, _)| key).ok_or_else(|| PyIndexError::new_err("the function has been invalidated"))
}

/// The code of one of a function's [`signatures`]. `stage` is "typed", "llvm" or "asm", or "remarks" for what the
/// passes say of its loops.
#[pyfunction]
pub fn inspect(function: &Bound<'_, PyAny>, position: usize, stage: &str) -> PyResult<String> {
    let py = function.py();
    let mut host = Lock::take(py)?;
    let key = key_at(function, position, &mut host)?;
    let text = host.engine.guarded(|engine| {
        let program = engine.compiler.compile_function(&key)?;
        match stage {
            "typed" => Ok(engine.inspector().stage_of(&program, Stage::Typed).to_string()),
            "remarks" => {
                let remarks = jitpad_compiler::remarks(&engine.compiler.cache, program.0[0]);
                let line =
                    |it: &Remark| format!("line {}: {}\n", line_of(it.span, &engine.compiler.sources).1, it.text);
                Ok(remarks.iter().map(line).collect())
            }
            _ => engine.inspector().text_by("llvm", &program, stage).map(|printed| printed.text),
        }
    });
    text.map_err(|error| host.exception(py, error))
}

/// Each pass that has run on one of a function's [`signatures`], with the seconds that it took to set up, to run, to tear
/// down, and to compile other functions.
#[pyfunction]
pub fn pass_times(function: &Bound<'_, PyAny>, position: usize) -> PyResult<Vec<(&'static str, [f64; 4])>> {
    let mut host = Lock::take(function.py())?;
    let key = key_at(function, position, &mut host)?;
    let rows = host.engine.compiler.cache.iter().filter(|it| it.key == key).min_by_key(|it| it.id);
    let rows = rows.into_iter().flat_map(|it| &it.report.rows).map(|row| (row.pass, row.timing));
    Ok(rows.map(|(pass, it)| (pass, [it.set_up, it.run, it.tear_down, it.nested].map(|it| it.as_secs_f64()))).collect())
}

type Timed = (String, f64);

/// Runs LLVM on one of a function's [`signatures`]. Returns the seconds of each phase, and of each pass within it.
#[pyfunction]
pub fn llvm_times(function: &Bound<'_, PyAny>, position: usize) -> PyResult<Vec<(Timed, Vec<Timed>)>> {
    let mut host = Lock::take(function.py())?;
    let key = key_at(function, position, &mut host)?;
    let phases = host.engine.guarded(|engine| {
        let program = engine.compiler.compile_function(&key)?;
        engine.inspector().llvm_phases(program.0[0], false)
    });
    let timed = |run: &PassRun| (run.name.clone(), run.time.as_secs_f64());
    let phases = phases.map_err(|error| host.exception(function.py(), error))?;
    Ok(phases.iter().map(|phase| (timed(phase), phase.parts.iter().map(timed).collect())).collect())
}
