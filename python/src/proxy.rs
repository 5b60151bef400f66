//! Wraps the native values that have no Python counterpart, such as device arrays and typed lists.

use std::sync::Arc;

use jitpad_compiler::class_of;
use jitpad_ir::ArrayType;
use jitpad_runtime::{OwnedValue, TypedValue};
use pyo3::prelude::*;

use crate::bridge;
use crate::interop::Interop;
use crate::lock::Guarded;

/// The special methods that the library's classes may have.
const SPECIAL: &[&str] = &[
    "__array__",
    "__call__",
    "__contains__",
    "__delitem__",
    "__enter__",
    "__eq__",
    "__getitem__",
    "__len__",
    "__next__",
    "__repr__",
    "__setitem__",
    "__start__",
    "__str__",
    "__add__",
    "__iadd__",
    "__mul__",
    "__imul__",
    "__lt__",
    "__le__",
    "__gt__",
    "__ge__",
];

/// A native value as a Python object. Each of the prelude's classes gets a subclass, whose methods run compiled
/// expressions. A proxy is also the base object of a NumPy array over native memory.
#[pyclass(frozen, subclass, module = "jitpad._native")]
pub struct Proxy(Arc<Guarded<OwnedValue>>, Option<usize>);

#[pymethods]
impl Proxy {
    #[new]
    fn new(other: &Proxy) -> Proxy {
        Proxy(other.0.clone(), other.1)
    }
}

impl Proxy {
    pub fn of(value: OwnedValue) -> Proxy {
        let owner = value.value().ty().array().map(|_| value.value().words()[ArrayType::OWNER as usize] as usize);
        Proxy(Arc::new(Guarded::new(value)), owner)
    }

    /// The address of the owner, if this is the proxy of an array.
    pub fn owner_at(object: Borrowed<'_, '_, PyAny>) -> Option<usize> {
        object.cast_exact::<Proxy>().ok()?.get().1
    }

    pub fn value<'a>(&'a self, interop: &Interop) -> &'a TypedValue<'a> {
        self.0.get(&interop.locked).value()
    }

    /// Wraps a value in an instance of the subclass for its class.
    pub fn wrap<'py>(py: Python<'py>, value: OwnedValue, interop: &Interop) -> PyResult<Bound<'py, PyAny>> {
        let ty = value.value().ty();
        let name = class_of(ty);
        let known = interop.proxy_classes.borrow().get(&name).map(|class| class.bind(py).clone());
        let class = match known {
            Some(class) => class,
            None => {
                // The compiler indexes arrays itself, so the prelude has no such methods for them.
                let is_indexing =
                    |method: &str| ty.array().is_some() && matches!(method, "__getitem__" | "__setitem__");
                let special: Vec<&str> = SPECIAL
                    .iter()
                    .copied()
                    .filter(|method| is_indexing(method) || jitpad_compiler::has_member(ty, method))
                    .collect();
                let class = bridge::ask(py, "proxy_class", (name.as_str(), special, jitpad_compiler::methods(ty)))?;
                interop.proxy_classes.borrow_mut().insert(name, class.clone().unbind());
                class
            }
        };
        class.call1((Proxy::of(value),))
    }
}
