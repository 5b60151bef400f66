//! CPython's modules, as the compiler sees them.

use std::cell::{Cell, RefCell};

use jitpad_compiler::{Compiler, Namespace, Widening};
use jitpad_ir::{Constant, GlobalId, Name, Type, TypeKind};
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyString};
use rustc_hash::FxHashMap;

use crate::border::{Crossing, Kind};
use crate::functions::Functions;
use crate::observe::{Observer, covers};

/// What is known of the Python objects that compiled code has met.
#[derive(Default)]
pub struct World {
    modules: RefCell<FxHashMap<Name, Py<PyDict>>>,
    /// The objects that are known by identity, such as modules and the library's functions, by their addresses.
    pub known: RefCell<FxHashMap<usize, (Py<PyAny>, Type)>>,
    pub functions: Functions,
    /// The types of the globals that have been looked at since Python last ran.
    present: RefCell<FxHashMap<GlobalId, Type>>,
    /// The type that each container among the globals was last compiled for. It is kept while the value still fits.
    remembered: RefCell<FxHashMap<GlobalId, Type>>,
    /// The types that containers with several references have been given since Python last ran, by their addresses.
    pub shared: RefCell<FxHashMap<usize, Type>>,
    /// The subclass of `Proxy` for each of the library's classes.
    pub proxy_classes: RefCell<FxHashMap<Name, Py<PyAny>>>,
    pub stashed: Cell<Option<PyErr>>,
}

/// Where to find one global.
pub struct Variable {
    pub module: Py<PyDict>,
    builtins: Py<PyDict>,
    pub name: Py<PyString>,
}

impl Variable {
    #[inline]
    pub fn get<'py>(&self, py: Python<'py>) -> Option<Bound<'py, PyAny>> {
        let find = |names: &Py<PyDict>| names.bind(py).get_item(self.name.bind(py)).ok().flatten();
        find(&self.module).or_else(|| find(&self.builtins))
    }
}

impl World {
    /// Forgets the types of values that Python may have changed.
    pub fn refresh(&self) {
        self.present.borrow_mut().clear();
        self.shared.borrow_mut().clear();
    }

    /// The name of the module with these globals. One that `sys.modules` lacks gets a name of its own.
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

    fn module<'py>(&self, py: Python<'py>, name: Name) -> Option<Bound<'py, PyDict>> {
        if let Some(known) = self.modules.borrow().get(&name) {
            return Some(known.bind(py).clone());
        }
        // These are always the library's own.
        if name == "numba" || name.starts_with("numba.") {
            return None;
        }
        let module = py.import("sys").ok()?.getattr("modules").ok()?.get_item(name.as_str()).ok()?;
        let globals = module.cast::<PyModule>().ok()?.dict();
        self.modules.borrow_mut().insert(name, globals.clone().unbind());
        Some(globals)
    }

    pub fn variable(&self, py: Python<'_>, global: GlobalId) -> Option<Variable> {
        Some(Variable {
            module: self.module(py, global.module)?.unbind(),
            builtins: self.module(py, "builtins".into())?.unbind(),
            name: PyString::intern(py, &global.name).unbind(),
        })
    }

    fn observe(&self, py: Python<'_>, global: GlobalId, compiler: &mut Compiler) -> Type {
        let find = || self.variable(py, global)?.get(py);
        // NumPy imports some of its submodules when they are first named.
        let import = || {
            let name = format!("{}.{}", global.module, global.name);
            Compiler::library_modules().any(|module| module == name).then(|| py.import(name).ok())?.and_then(|_| find())
        };
        let Some(value) = find().or_else(import) else {
            return Type::unbound();
        };
        let is_shared = self.shared.borrow().contains_key(&value.as_ptr().addr());
        let mut observer = Observer::new(py, self, compiler);
        // Such constants as `math.pi` fold, as they do standalone.
        let is_library = Compiler::library_modules().any(|module| global.module == module);
        let ty = if is_library { observer.literal_type(&value) } else { observer.types_of(&[value])[0] };
        let remembered = self.remembered.borrow().get(&global).map(|&old| compiler.resolve(old));
        let ty = remembered.filter(|&old| !is_shared && covers(old, ty)).unwrap_or(ty);
        self.remembered.borrow_mut().insert(global, ty);
        ty
    }
}

impl Namespace for World {
    fn type_of(&self, global: GlobalId, compiler: &mut Compiler) -> Type {
        if let Some(&ty) = self.present.borrow().get(&global) {
            return ty;
        }
        let ty = Python::attach(|py| self.observe(py, global, compiler));
        self.present.borrow_mut().insert(global, ty);
        ty
    }

    fn constant(&self, global: GlobalId, compiler: &mut Compiler) -> Option<Constant> {
        let ty = self.type_of(global, compiler);
        match ty.kind() {
            TypeKind::Literal(constant) => Some(constant.clone()),
            _ if ty.is_singleton() => Some(Constant::zeroed(ty)),
            _ => Python::attach(|py| Crossing::constant(&self.variable(py, global)?.get(py)?, ty, self, compiler)),
        }
    }

    fn names(&self, module: Name) -> Vec<Name> {
        Python::attach(|py| {
            let keys = self.module(py, module).into_iter().flat_map(|globals| globals.keys());
            keys.filter_map(|key| key.extract::<&str>().ok().map(Name::new)).collect()
        })
    }

    fn has_module(&self, module: Name) -> bool {
        Python::attach(|py| self.module(py, module).is_some())
    }

    /// A container is copied in, so the copy can have any type that holds its items.
    fn widen(&self, widening: Widening, used: &[GlobalId], args: &mut [Type], compiler: &mut Compiler) -> bool {
        if Kind::of_type(widening.narrow).is_none() {
            return false;
        }
        let mut has_changed = false;
        let mut widen = |ty: &mut Type| {
            let wide = widening.apply(compiler.resolve(*ty));
            has_changed |= wide != compiler.resolve(*ty);
            *ty = wide;
        };
        args.iter_mut().for_each(&mut widen);
        for (global, ty) in self.present.borrow_mut().iter_mut().filter(|(global, _)| used.contains(global)) {
            widen(ty);
            self.remembered.borrow_mut().insert(*global, *ty);
        }
        for ty in self.shared.borrow_mut().values_mut() {
            *ty = widening.apply(compiler.resolve(*ty));
        }
        has_changed
    }

    fn python_version(&self) -> (u8, u8) {
        Python::attach(|py| (py.version_info().major, py.version_info().minor))
    }
}
