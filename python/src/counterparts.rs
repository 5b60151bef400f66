//! Which of the prelude's values and types correspond to which Python objects.

use jitpad_compiler::{Compiler, Library as _, Structure, class_of, in_numpy, time_unit};
use jitpad_ir::{Constant, ErrorKind, Type, TypeKind};
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;

use crate::border::{ContainerKind, arrays, jitclass_module};
use crate::bridge;
use crate::interop::Interop;

/// The value of a name or a constant expression in one of the prelude's modules. If `text` is empty, the module itself.
pub fn constant(module: &str, text: &str, compiler: &mut Compiler) -> Option<Constant> {
    if text.is_empty() {
        return Some(TypeKind::Module(module.into()).into());
    }
    compiler.library_value(module, text).ok()?.or_else(|| compiler.library_expression(module, text))
}

/// As [`numba_type`], but a literal int, bool or string has a literal type.
pub fn argument_type(py: Python<'_>, ty: Type) -> PyResult<Bound<'_, PyAny>> {
    let TypeKind::Literal(constant) = ty.kind() else { return numba_type(py, ty) };
    let value = match (constant.as_text(), constant.as_integer()) {
        (Some(text), _) => text.as_str().into_bound_py_any(py)?,
        (_, Some(number)) if constant.ty == Type::bool() => (number != 0).into_bound_py_any(py)?,
        (_, Some(number)) => number.into_bound_py_any(py)?,
        _ => return numba_type(py, ty),
    };
    bridge::ask(py, "numba_type", ("literal", (value,)))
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
        _ if Structure::of(ty).is_some() => ("void".into(), (arrays::dtype_of(py, ty)?,).into_bound_py_any(py)?),
        _ if let Some(unit) = time_unit(ty) => (class_of(ty), (unit.as_str(),).into_bound_py_any(py)?),
        TypeKind::TypeOf(number) if arrays::scalar_class(py, in_numpy(number)).is_some() => {
            ("number class".into(), (numba_type(py, number)?,).into_bound_py_any(py)?)
        }
        TypeKind::Record { class, ref fields }
            if matches!(class.as_str(), "dtype" | "_Pointer" | "NumbaType")
                && let TypeKind::TypeOf(element) = *fields[0].kind() =>
        {
            (class, (numba_type(py, element)?,).into_bound_py_any(py)?)
        }
        _ if let Some(module) = jitclass_module(ty) => (class_of(ty), (module.as_str(),).into_bound_py_any(py)?),
        TypeKind::Record { class, ref fields } if class == "ValueTuple" => {
            let identity =
                if let TypeKind::Literal(it) = fields[0].kind() { it.as_text().map(|it| it.as_str()) } else { None };
            (class, (identity, numba_type(py, fields[2])?).into_bound_py_any(py)?)
        }
        TypeKind::Record { class, ref fields } if matches!(class.as_str(), "_Overloaded" | "_Family") => {
            (class, (argument_type(py, fields[0])?,).into_bound_py_any(py)?)
        }
        TypeKind::Record { class, ref fields } if class == "_TypedFunction" => {
            let signature = fields[0].kind().children().iter().map(|&part| numba_type(py, part));
            (class, signature.collect::<PyResult<Vec<_>>>()?.into_bound_py_any(py)?)
        }
        TypeKind::Function(ref function) => ("function".into(), (function.name.as_str(),).into_bound_py_any(py)?),
        TypeKind::Union(_) => ("union".into(), parts()?.into_bound_py_any(py)?),
        TypeKind::Tuple(_) | TypeKind::Object { .. } => (class_of(ty), parts()?.into_bound_py_any(py)?),
        _ => (class_of(in_numpy(ty)), ().into_bound_py_any(py)?),
    };
    bridge::ask(py, "numba_type", (class.as_str(), arguments))
}

/// The Python object that corresponds to a value of this type, if the type alone determines it.
pub fn counterpart<'py>(py: Python<'py>, ty: Type, interop: &Interop) -> PyResult<Option<Bound<'py, PyAny>>> {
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
        TypeKind::Class(class) if let Some(kind) = ContainerKind::named(&class) => {
            Ok(Some(kind.class(py)?.clone().into_any()))
        }
        TypeKind::Class(class) if class.parse().is_ok_and(ErrorKind::is_builtin) => builtin(&class),
        TypeKind::Record { class, .. } if class == "NumbaType" => described().map(|it| numba_type(py, it)).transpose(),
        TypeKind::Record { class, .. } if class == "dtype" => {
            Ok(described().and_then(|it| arrays::dtype_of(py, it).ok()))
        }
        _ => {
            let known = interop.known.borrow().values().find(|known| known.1 == ty).map(|it| it.0.bind(py).clone());
            // A stand-in for a generated method is not that method.
            let substitute = py.import("jitpad._classes")?.getattr("Substitute")?;
            Ok(known.filter(|it| !it.is_exact_instance(&substitute)))
        }
    }
}
