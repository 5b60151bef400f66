//! The classes of container that are copied across the border.

use jitpad_ir::{Type, TypeKind};
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyDict, PyList, PyType};
use strum::{Display, EnumCount, EnumIter, EnumString, IntoEnumIterator, IntoStaticStr};

/// A class of container. Each has the same name in Python and in the prelude.
#[derive(Clone, Copy, PartialEq, Eq, Display, EnumCount, EnumIter, EnumString, IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum ContainerKind {
    List,
    Dict,
    Set,
    FrozenSet,
    Deque,
    DefaultDict,
    #[strum(serialize = "Counter")]
    Counter,
}

impl ContainerKind {
    pub fn named(class: &str) -> Option<ContainerKind> {
        class.parse().ok()
    }

    pub fn of_type(ty: Type) -> Option<ContainerKind> {
        if let TypeKind::Object { class, .. } = ty.kind() { ContainerKind::named(class) } else { None }
    }

    /// The kind of a value, by its exact class. A subclass may override anything, so it has no kind.
    pub fn of_value(value: &Bound<'_, PyAny>) -> Option<ContainerKind> {
        ContainerKind::iter().find(|kind| kind.is_class_of(value))
    }

    pub fn is_class_of(self, value: &Bound<'_, PyAny>) -> bool {
        if self == ContainerKind::List {
            return value.is_exact_instance_of::<PyList>();
        }
        self.class(value.py()).is_ok_and(|class| class.as_type_ptr() == value.get_type_ptr())
    }

    pub fn class(self, py: Python<'_>) -> PyResult<&Bound<'_, PyType>> {
        static CLASSES: [PyOnceLock<Py<PyType>>; ContainerKind::COUNT] = [const { PyOnceLock::new() }; _];
        let module = if matches!(self, ContainerKind::Deque | ContainerKind::DefaultDict | ContainerKind::Counter) {
            "collections"
        } else {
            "builtins"
        };
        CLASSES[self as usize].import(py, module, self.into())
    }

    pub fn is_mapping(self) -> bool {
        matches!(self, ContainerKind::Dict | ContainerKind::DefaultDict | ContainerKind::Counter)
    }

    pub fn is_set(self) -> bool {
        matches!(self, ContainerKind::Set | ContainerKind::FrozenSet)
    }

    pub fn with_params(self, params: Vec<Type>) -> Type {
        TypeKind::Object { class: <&str>::from(self).into(), params }.into()
    }

    /// The type of such a container while nothing is known about its elements.
    pub fn empty(self) -> Type {
        self.with_params(vec![Type::never(); 1 + usize::from(self.is_mapping())])
    }

    /// The keys of a mapping.
    pub fn keys<'py>(mapping: &Bound<'py, PyAny>) -> Bound<'py, PyList> {
        mapping.cast::<PyDict>().map_or_else(|_| PyList::empty(mapping.py()), |dict| dict.keys())
    }

    /// The items of a container of this kind, or the values of a mapping.
    pub fn values<'py>(self, container: &Bound<'py, PyAny>) -> Bound<'py, PyList> {
        let listed = || match self {
            ContainerKind::List => Some(container.cast::<PyList>().ok()?.clone()),
            _ if self.is_mapping() => Some(container.cast::<PyDict>().ok()?.values()),
            _ => ContainerKind::List.class(container.py()).ok()?.call1((container,)).ok()?.cast_into().ok(),
        };
        listed().unwrap_or_else(|| PyList::empty(container.py()))
    }
}
