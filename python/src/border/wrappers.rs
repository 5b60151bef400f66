//! Python's objects that wrap a function of a class. Each crosses as the prelude's record of the same name.

use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::PyType;
use strum::{EnumCount, EnumIter, EnumString, IntoEnumIterator, IntoStaticStr};

#[derive(Clone, Copy, PartialEq, Eq, EnumCount, EnumIter, EnumString, IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Wrapper {
    Property,
    StaticMethod,
    ClassMethod,
    /// A bound method.
    Method,
}

impl Wrapper {
    pub fn of_value(value: &Bound<'_, PyAny>) -> Option<Wrapper> {
        static CLASSES: [PyOnceLock<Py<PyType>>; Wrapper::COUNT] = [const { PyOnceLock::new() }; _];
        Wrapper::iter().find(|&wrapper| {
            let (module, name) =
                if wrapper == Wrapper::Method { ("types", "MethodType") } else { ("builtins", wrapper.into()) };
            let class = CLASSES[wrapper as usize].import(value.py(), module, name);
            class.is_ok_and(|class| class.as_type_ptr() == value.get_type_ptr())
        })
    }

    /// The values of the record's fields.
    pub fn parts<'py>(self, value: &Bound<'py, PyAny>) -> Option<Vec<Bound<'py, PyAny>>> {
        let names: &[&str] = match self {
            Wrapper::Property => &["fget", "fset", "fdel"],
            Wrapper::StaticMethod | Wrapper::ClassMethod => &["__func__"],
            Wrapper::Method => &["__func__", "__self__"],
        };
        names.iter().map(|name| value.getattr(name).ok()).collect()
    }
}
