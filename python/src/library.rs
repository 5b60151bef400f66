//! The prelude's names and types, as Python sees them.

use jitpad_compiler::{Compiler, LoopDefinition, class_of, in_numpy};
use jitpad_ir::{Constant, ErrorKind, Name, Type, TypeKind};
use jitpad_runtime::{Leaves, Retained};
use pyo3::IntoPyObjectExt;
use pyo3::exceptions::PyLookupError;
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::border::{Kind, arrays};
use crate::bridge;
use crate::errors::Reason;
use crate::functions::on_large_stack;
use crate::host::{Host, Lock};
use crate::namespace::World;
use crate::observe::Observer;
use crate::proxy::Proxy;

/// A name or a constant expression in one of the prelude's modules. Without either, the module.
pub fn constant(module: &str, text: &str, compiler: &mut Compiler) -> Option<Constant> {
    if text.is_empty() {
        return Some(TypeKind::Module(module.into()).into());
    }
    compiler.library_value(module, text).ok()?.or_else(|| compiler.library_expression(module, text))
}

#[pyfunction]
pub fn library_modules() -> Vec<&'static str> {
    Compiler::library_modules().collect()
}

/// It does not use the engine, which may be what is asking.
#[pyfunction]
pub fn library_names(module: &str) -> Vec<&'static str> {
    Compiler::default().library_names(module)
}

/// A proxy for a [`constant`].
#[pyfunction]
pub fn library_value<'py>(py: Python<'py>, module: &str, text: &str) -> PyResult<Bound<'py, PyAny>> {
    let Host { engine, world, .. } = &mut *Lock::take(py)?;
    let value = constant(module, text, &mut engine.compiler).as_ref().and_then(Leaves::of_constant);
    let value = value.ok_or_else(|| PyLookupError::new_err(format!("the library has no {module}.{text}")))?;
    Proxy::wrap(py, Retained::new(value), world, &mut engine.compiler)
}

/// The function of a [`LoopDefinition`], or the reason why there is none.
#[pyfunction]
pub fn define_loop<'py>(
    globals: &Bound<'py, PyDict>,
    name: String,
    text: String,
    start: (u32, u32),
    variables: Vec<String>,
) -> PyResult<Bound<'py, PyAny>> {
    let py = globals.py();
    let Host { engine, world, .. } = &mut *Lock::take(py)?;
    let module = world.module_name(globals);
    let file = world.functions.file(name, text, &mut engine.compiler);
    let variables: Vec<Name> = variables.into_iter().map(Name::from).collect();
    let definition = LoopDefinition { module, file, start, variables: &variables };
    match on_large_stack(|| engine.guarded(|engine| engine.compiler.define_loop(&definition))) {
        Ok(function) => Proxy::of(Retained::new(Leaves::zeroed(function))).into_bound_py_any(py),
        Err(error) => Reason::of(error).into_bound_py_any(py),
    }
}

/// `numba.typeof`.
#[pyfunction]
pub fn type_of<'py>(value: Bound<'py, PyAny>) -> PyResult<Bound<'py, PyAny>> {
    let py = value.py();
    let Host { engine, world, .. } = &mut *Lock::take(py)?;
    world.refresh();
    numba_type(py, Observer::new(py, world, &mut engine.compiler).types_of(&[value])[0])
}

/// The object of `numba.types` that describes a type.
pub fn numba_type(py: Python<'_>, ty: Type) -> PyResult<Bound<'_, PyAny>> {
    let ty = if let TypeKind::Literal(constant) = ty.kind() { constant.ty } else { ty };
    let parts = || ty.kind().children().iter().map(|&part| numba_type(py, part)).collect::<PyResult<Vec<_>>>();
    let (class, arguments) = match *ty.kind() {
        TypeKind::Array(array) => {
            let arguments = (numba_type(py, array.dtype)?, array.ndim, array.order.to_string(), array.is_read_only);
            ("ndarray".into(), arguments.into_bound_py_any(py)?)
        }
        TypeKind::Union(_) => ("union".into(), parts()?.into_bound_py_any(py)?),
        TypeKind::Tuple(_) | TypeKind::Object { .. } => (class_of(ty), parts()?.into_bound_py_any(py)?),
        _ => (class_of(in_numpy(ty)), ().into_bound_py_any(py)?),
    };
    bridge::ask(py, "numba_type", (class.as_str(), arguments))
}

/// The Python object that a value of this type is, where the type alone tells.
pub fn counterpart<'py>(py: Python<'py>, ty: Type, world: &World) -> PyResult<Option<Bound<'py, PyAny>>> {
    let builtin = |name: &str| py.import("builtins")?.getattr(name).map(Some);
    let described = || {
        ty.fields()?.first().and_then(|field| if let TypeKind::TypeOf(it) = *field.kind() { Some(it) } else { None })
    };
    match *ty.kind() {
        _ if !ty.is_singleton() => Ok(None),
        TypeKind::TypeOf(it) if ["bool", "complex", "float", "int", "str"].contains(&class_of(it).as_str()) => {
            builtin(&class_of(it))
        }
        TypeKind::TypeOf(it) if let Some(class) = arrays::scalar_class(py, it) => Ok(Some(class)),
        TypeKind::Class(class) if let Some(kind) = Kind::named(&class) => Ok(Some(kind.class(py)?.clone().into_any())),
        TypeKind::Class(class) if class.parse().is_ok_and(ErrorKind::is_builtin) => builtin(&class),
        TypeKind::Record { class, .. } if class == "NumbaType" => described().map(|it| numba_type(py, it)).transpose(),
        TypeKind::Record { class, .. } if class == "dtype" => {
            let scalars = described().and_then(|it| arrays::scalar_class(py, it));
            scalars.map(|class| py.import("numpy")?.call_method1("dtype", (class,))).transpose()
        }
        _ => Ok(world.known.borrow().values().find(|known| known.1 == ty).map(|known| known.0.bind(py).clone())),
    }
}
