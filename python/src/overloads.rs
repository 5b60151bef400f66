//! `@overload` and the related decorators. CPython runs an overload's body while its caller is being compiled.

use std::rc::Rc;

use jitpad_compiler::{Compiler, Subject, opaque_description};
use jitpad_ir::{Constant, Diagnostic, ErrorKind, Name, Type};
use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyTuple};

use crate::counterparts::argument_type;
use crate::errors::unsupported;
use crate::host::{Host, Lock};
use crate::interop::Interop;
use crate::observe::Observer;

/// Registers an overload. `kind` is "function", "method" or "attribute", and `subject` is the function or the member's
/// name. `source` is the name and the text of the file that holds the body.
#[pyfunction]
pub fn add_overload(
    kind: &str,
    subject: Bound<'_, PyAny>,
    target: &str,
    body: Py<PyAny>,
    prefers_literals: bool,
    source: (String, String),
) -> PyResult<()> {
    let py = subject.py();
    let Host { engine, interop, .. } = &mut *Lock::take(py)?;
    let compiler = &mut engine.compiler;
    let target = compiler.targets().get(target).map_err(|error| PyValueError::new_err(error.to_string()))?.name;
    let subject = match kind {
        "method" => Subject::Method(subject.extract::<&str>()?.into()),
        "attribute" => Subject::Attribute(subject.extract::<&str>()?.into()),
        _ => {
            interop.refresh();
            let ty = Observer::new(py, interop, compiler).types_of(&[subject])[0];
            opaque_description(ty)
                .map_or(Ok(()), |what| Err(PyTypeError::new_err(format!("{what} cannot be overloaded"))))?;
            Subject::Callable(ty)
        }
    };
    let file = interop.functions.file(source.0, source.1, compiler);
    let interop = interop.clone();
    let chooser = move |compiler: &mut Compiler, positional: &[Type], keywords: &[(Name, Type)]| {
        Python::attach(|py| choose(body.bind(py), positional, keywords, &interop, compiler))
    };
    compiler.add_host_overload(subject, target, Rc::new(chooser), prefers_literals, Some(file));
    Ok(())
}

fn choose(
    body: &Bound<'_, PyAny>,
    positional: &[Type],
    keywords: &[(Name, Type)],
    interop: &Interop,
    compiler: &mut Compiler,
) -> Result<Option<Constant>, Diagnostic> {
    let py = body.py();
    let run = || {
        let named = PyDict::new(py);
        keywords.iter().try_for_each(|&(name, ty)| named.set_item(name.as_str(), argument_type(py, ty)?))?;
        let types = positional.iter().map(|&ty| argument_type(py, ty)).collect::<PyResult<Vec<_>>>()?;
        body.call(PyTuple::new(py, types)?, Some(&named))
    };
    let chosen = run().map_err(|error| {
        let is_limit = error.get_type(py).name().is_ok_and(|name| name == "UnsupportedError");
        match () {
            _ if is_limit => unsupported(error.value(py).to_string()),
            _ if error.is_instance_of::<PyTypeError>(py) => {
                Diagnostic::new(ErrorKind::TypeError, error.value(py).to_string())
            }
            _ => interop.stash(error),
        }
    })?;
    if chosen.is_none() {
        return Ok(None);
    }
    let mut observer = Observer::new(py, interop, compiler);
    let ty = observer.function_type(&chosen, false, true);
    let ty =
        ty.map_err(|what| observer.failure.unwrap_or_else(|| unsupported(format!("an overload has returned {what}"))))?;
    match ty.is_singleton() {
        true => Ok(Some(Constant::zeroed(ty))),
        false => {
            Err(unsupported("an overload's implementation can capture only numbers, strings, types and functions"))
        }
    }
}
