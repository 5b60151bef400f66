//! What is known about the Python objects that compiled code has met.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use jitpad_compiler::Compiler;
use jitpad_ir::{Diagnostic, ErrorKind, GlobalId, Name, Type};
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyString, PyType};
use rustc_hash::FxHashMap;

use crate::classes::{Classes, Substitution};
use crate::functions::{Function, Functions};
use crate::lock::Locked;

/// The message of the diagnostic that stands for an exception while it passes through the engine.
const STAND_IN: &str = "Python code raised an exception";

/// Caches what is known about the Python objects that compiled code has met. The engine's lock protects it.
#[derive(Default)]
pub struct Interop {
    pub locked: Locked,
    modules: RefCell<FxHashMap<Name, Py<PyDict>>>,
    /// The objects that are recognised by identity, such as modules and the library's functions, keyed by address.
    pub known: RefCell<FxHashMap<usize, (Py<PyAny>, Type)>>,
    pub functions: Functions,
    pub classes: Classes,
    /// Whether types are being found for a transaction. Elsewhere, the user's classes and big ints are opaque.
    pub is_speculative: Cell<bool>,
    /// Whether the last compilation met too many instances to look at them all, and how often the others then differed.
    pub has_sampled: Cell<bool>,
    pub failed_samples: Cell<u32>,
    /// The types of the globals that have been observed since Python last ran.
    pub present: RefCell<FxHashMap<GlobalId, Type>>,
    /// The type that each global was last compiled for. A container keeps that type while its value still fits it.
    pub remembered: RefCell<FxHashMap<GlobalId, Type>>,
    /// The types that containers have been given since Python last ran, keyed by address, so that all references to one
    /// agree.
    pub shared: RefCell<FxHashMap<usize, Type>>,
    /// The subclass of `Proxy` for each of the library's classes.
    pub proxy_classes: RefCell<FxHashMap<Name, Py<PyAny>>>,
    /// The Python exception that is passing through the engine, if any.
    stashed: Cell<Option<PyErr>>,
}

/// Where to find one global, or one attribute of a class.
pub struct Variable {
    pub module: Py<PyDict>,
    pub name: Py<PyString>,
    pub scope: Scope,
}

pub enum Scope {
    Module { builtins: Py<PyDict> },
    Class { class: Py<PyType>, substitution: Option<Substitution> },
}

impl Variable {
    #[inline]
    pub fn get<'py>(&self, py: Python<'py>) -> Option<Bound<'py, PyAny>> {
        let find = |names: &Py<PyDict>| names.bind(py).get_item(self.name.bind(py)).ok().flatten();
        let value = find(&self.module);
        match &self.scope {
            Scope::Module { builtins } => value.or_else(|| find(builtins)),
            Scope::Class { substitution: Some([original, replacement]), .. }
                if value.as_ref().map(Bound::as_ptr) == original.as_ref().map(Py::as_ptr) =>
            {
                replacement.as_ref().map(|it| it.bind(py).clone())
            }
            Scope::Class { .. } => value,
        }
    }
}

impl Interop {
    /// Forgets the types of values that Python may have changed.
    pub fn refresh(&self) {
        self.present.borrow_mut().clear();
        self.shared.borrow_mut().clear();
        self.is_speculative.set(false);
        self.has_sampled.set(false);
    }

    /// The name of the module with these globals. Globals that belong to no module in `sys.modules` get a unique name.
    pub fn module_name(&self, globals: &Bound<'_, PyDict>) -> Name {
        let py = globals.py();
        let own = globals.get_item(intern!(py, "__name__")).ok().flatten().map(|name| name.to_string());
        let own = Name::new(own.as_deref().unwrap_or("<globals>"));
        if self.module(py, own).is_some_and(|it| it.is(globals)) {
            return own;
        }
        let name = format!("{own}@{:x}", globals.as_ptr().addr()).into();
        self.modules.borrow_mut().insert(name, globals.clone().unbind());
        name
    }

    pub fn module<'py>(&self, py: Python<'py>, name: Name) -> Option<Bound<'py, PyDict>> {
        if let Some(known) = self.modules.borrow().get(&name) {
            return Some(known.bind(py).clone());
        }
        // Numba's modules always come from the prelude, even if the real ones are imported.
        if name == "numba" || name.starts_with("numba.") {
            return None;
        }
        let module = py.import("sys").ok()?.getattr("modules").ok()?.get_item(name.as_str()).ok()?;
        let globals = module.cast::<PyModule>().ok()?.dict();
        self.modules.borrow_mut().insert(name, globals.clone().unbind());
        Some(globals)
    }

    /// Keeps an exception for [`Interop::unstash`] to find again. No handler of compiled code catches the result.
    pub fn stash(&self, error: PyErr) -> Diagnostic {
        self.stashed.set(Some(error));
        Diagnostic::new(ErrorKind::UsageError, STAND_IN)
    }

    pub fn unstash(&self, error: &Diagnostic) -> Option<PyErr> {
        self.stashed.take().filter(|_| error.message == STAND_IN)
    }

    /// Compiles a function's source to untyped IR, unless that has been done.
    pub fn define(
        &self,
        function: &Bound<'_, PyAny>,
        has_typed_locals: bool,
        compiler: &mut Compiler,
    ) -> Result<Rc<Function>, Diagnostic> {
        self.functions.define(
            function,
            has_typed_locals,
            |globals| self.module_name(globals),
            |error| self.stash(error),
            compiler,
        )
    }

    pub fn variable(&self, py: Python<'_>, global: GlobalId) -> Option<Variable> {
        let name = PyString::intern(py, &global.name).unbind();
        if let Some(owner) = self.classes.with_scope(global.module) {
            let copy = |pair: &Substitution| pair.each_ref().map(|it| it.as_ref().map(|it| it.clone_ref(py)));
            let substitution = owner.substitutes.get(&global.name).map(copy);
            let scope = Scope::Class { class: owner.python.clone_ref(py), substitution };
            return Some(Variable { module: owner.namespace.clone_ref(py), name, scope });
        }
        let scope = Scope::Module { builtins: self.module(py, "builtins".into())?.unbind() };
        Some(Variable { module: self.module(py, global.module)?.unbind(), name, scope })
    }
}
