//! A decorated function that its own closure leads back to. Its type would contain itself, so the inner reference
//! crosses as the prelude's `_Recursion`, which finds the function as a global of a module of its own.

use jitpad_ir::{Type, TypeKind};
use pyo3::prelude::*;

/// The type of a reference back to a function. The module keeps the function alive, and so its name unique.
pub fn type_of(function: &Bound<'_, PyAny>) -> PyResult<Type> {
    let py = function.py();
    let module = PyModule::new(py, &module_name(function))?;
    module.add("function", function)?;
    py.import("sys")?.getattr("modules")?.call_method1("setdefault", (module_name(function), module))?;
    Ok(reference_type(function))
}

pub fn refers_to(ty: Type, function: &Bound<'_, PyAny>) -> bool {
    ty == reference_type(function)
}

fn reference_type(function: &Bound<'_, PyAny>) -> Type {
    Type::record("_Recursion", [TypeKind::Module(module_name(function).into()).into()])
}

fn module_name(function: &Bound<'_, PyAny>) -> String {
    format!("<function {:p}>", function.as_ptr())
}
