//! CPython's modules, as the compiler sees them.

use std::rc::Rc;

use jitpad_compiler::{Compiler, Namespace, Used, Widening};
use jitpad_ir::{Constant, GlobalId, Name, Type, TypeKind};
use pyo3::prelude::*;

use crate::border::ContainerKind;
use crate::interop::Interop;
use crate::observe::{self, Observer, covers};

pub struct PythonNamespace(pub Rc<Interop>);

impl PythonNamespace {
    fn observe(&self, py: Python<'_>, global: GlobalId, compiler: &mut Compiler) -> Type {
        let find = || self.0.variable(py, global)?.get(py);
        // NumPy imports some of its submodules when they are first named.
        let import = || {
            let name = format!("{}.{}", global.module, global.name);
            jitpad_compiler::library_modules()
                .any(|module| module == name)
                .then(|| py.import(name).ok())?
                .and_then(|_| find())
        };
        let Some(value) = find().or_else(import) else {
            return Type::unbound();
        };
        let is_shared = self.0.shared.borrow().contains_key(&value.as_ptr().addr());
        let mut observer = Observer::new(py, &self.0, compiler);
        // The library's constants, such as `math.pi`, get literal types so that they fold, as they do standalone.
        let is_library = jitpad_compiler::library_modules().any(|module| global.module == module);
        let ty = if is_library { observer.literal_type(&value) } else { observer.types_of(&[value])[0] };
        let remembered = self.0.remembered.borrow().get(&global).map(|&old| compiler.resolve(old));
        let ty = remembered.filter(|&old| !is_shared && covers(old, ty)).unwrap_or(ty);
        self.0.remembered.borrow_mut().insert(global, ty);
        ty
    }
}

impl Namespace<Compiler> for PythonNamespace {
    fn type_of(&self, global: GlobalId, compiler: &mut Compiler) -> Type {
        if let Some(&ty) = self.0.present.borrow().get(&global) {
            return ty;
        }
        let ty = Python::attach(|py| self.observe(py, global, compiler));
        self.0.present.borrow_mut().insert(global, ty);
        ty
    }

    fn constant(&self, global: GlobalId, compiler: &mut Compiler) -> Option<Constant> {
        let ty = self.type_of(global, compiler);
        match ty.kind() {
            TypeKind::Literal(constant) => Some(constant.clone()),
            _ if ty.is_singleton() => Some(Constant::zeroed(ty)),
            _ => Python::attach(|py| observe::constant(&self.0.variable(py, global)?.get(py)?, ty, &self.0, compiler)),
        }
    }

    fn names(&self, module: Name) -> Vec<Name> {
        Python::attach(|py| {
            let keys = self.0.module(py, module).into_iter().flat_map(|globals| globals.keys());
            keys.filter_map(|key| key.extract::<&str>().ok().map(Name::new)).collect()
        })
    }

    fn has_module(&self, module: Name) -> bool {
        Python::attach(|py| self.0.module(py, module).is_some())
    }

    /// Widens only the types. A container is copied in for each call, so the copy can have any type that holds its
    /// items.
    fn widen(&self, widening: Widening, used: &Used, args: &mut [Type], compiler: &mut Compiler) -> bool {
        if ContainerKind::of_type(widening.narrow).is_none() {
            return false;
        }
        let mut has_changed = false;
        let mut widen = |ty: &mut Type| {
            let wide = widening.apply(compiler.resolve(*ty));
            has_changed |= wide != compiler.resolve(*ty);
            *ty = wide;
        };
        for ty in args {
            widen(ty);
        }
        for (global, ty) in self.0.present.borrow_mut().iter_mut().filter(|(global, _)| used.globals.contains(global)) {
            widen(ty);
            self.0.remembered.borrow_mut().insert(*global, *ty);
        }
        for ty in self.0.shared.borrow_mut().values_mut() {
            *ty = widening.apply(compiler.resolve(*ty));
        }
        for &(class, name) in &used.attributes {
            if let Some(slot) = compiler.types.slot(class, name).filter(|slot| widening.affects(slot.ty)) {
                compiler.types.classes.set_type(class, name, widening.apply(slot.ty));
                has_changed = true;
            }
        }
        has_changed
    }

    fn python_version(&self) -> (u8, u8) {
        Python::attach(|py| (py.version_info().major, py.version_info().minor))
    }
}
