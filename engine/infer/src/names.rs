//! Globals, builtins and imports.

use jitpad_ir::{
    Attr, CodeKind, CompareOp, Constant, Diagnostic, ErrorKind, Fault, GlobalId, Name, Op, Place, Region, Scalar,
    Symbol, Type, TypeKind, Value,
};
use jitpad_prelude::{BUILTINS, CORE, LangItem, Module, is_missing, is_missing_module};

use crate::context::{LAST_VALUES, last_value};
use crate::inferrer::{Args, Diverged, Flow, Inferrer};
use crate::intrinsics::{RUNTIME_MODULE, builtin_of_prelude};
use crate::requests::on_device;
use crate::speculation::opaque_description;
use crate::type_names::class_of;

/// A "did you mean" hint with the name in `known` that is closest to `name`, if one is close enough.
pub fn spelling_hint<'k>(name: &str, known: impl IntoIterator<Item = &'k str>) -> Option<String> {
    let public = known.into_iter().filter(|known| !known.starts_with('_') && *known != name);
    let (distance, best) =
        public.map(|known| (strsim::osa_distance(&name.to_lowercase(), &known.to_lowercase()), known)).min()?;
    (distance <= name.len() / 3).then(|| format!("did you mean '{best}'?"))
}

impl Inferrer<'_> {
    fn global(&self, name: Name) -> GlobalId {
        GlobalId { module: self.code.module, name }
    }

    /// The global that a name refers to when it is read. `_` is the last value shown, until the user binds it.
    fn global_to_read(&mut self, name: Name) -> GlobalId {
        let own = self.global(name);
        if !LAST_VALUES.contains(&name.as_str()) || self.context.possible_type(own) != Type::unbound() {
            return own;
        }
        self.dependencies.assume_global(own, Type::unbound());
        last_value(&name)
    }

    pub fn get_name(&mut self, name: Name) -> Flow {
        if self.code.kind == CodeKind::Prelude {
            // NumPy defines its own `min` and Numba its own `int32`, but inside their modules those names keep their
            // meaning for the rest of the library.
            let is_reserved = self.code.attrs.contains(Attr::BuiltinsFirst) && !name.starts_with('_');
            let found = [BUILTINS, CORE]
                .into_iter()
                .filter(|_| is_reserved)
                .chain([self.code.module.as_str(), CORE, BUILTINS])
                .find_map(|module| self.library(module, &name));
            let found = found
                .or_else(|| self.builtin(name))
                .or_else(|| builtin_of_prelude(&name).map(|kind| self.out.constant(kind)));
            return found.map_or_else(|| self.bug(format_args!("the prelude has no name {name}")), Ok);
        }
        let global = self.global_to_read(name);
        let value = self.get_global(global)?;
        let is_unbound = self.holds(value, Type::unbound());
        self.if_else(is_unbound, |this, is_unbound| {
            if is_unbound {
                this.builtin(name).map_or_else(|| this.name_error(name), Ok)
            } else {
                this.usable(name, this.narrowest(value))
            }
        })
    }

    /// Returns a variable's value, or raises `UnsupportedError` if it is opaque: a value that the host could not
    /// convert.
    pub fn usable(&mut self, name: Name, value: Value) -> Flow {
        let ty = self.out.ty(value);
        let Some((variant, what)) =
            ty.variants().iter().find_map(|&variant| Some((variant, opaque_description(variant)?)))
        else {
            return Ok(value);
        };
        let is_opaque = self.holds(value, variant);
        self.if_else(is_opaque, |this, is_opaque| {
            if is_opaque {
                this.unsupported(format!("{name} is {what}, which cannot be compiled"))
            } else {
                this.usable(name, this.narrowest(value))
            }
        })
    }

    /// Reads a global at the start of a top-level statement, when its exact type is known. The result may be `unbound`.
    pub fn peek_name(&mut self, name: Name) -> Flow {
        let mut global = self.global(name);
        if LAST_VALUES.contains(&name.as_str()) && self.context.present_type(global) == Type::unbound() {
            global = last_value(&name);
        }
        let ty = self.context.present_type(global);
        match (ty == Type::unbound()).then(|| self.builtin(name)).flatten() {
            Some(builtin) => Ok(builtin),
            None => Ok(self.load_global(global, ty)),
        }
    }

    pub fn set_name(&mut self, name: Name, value: Value) -> Flow {
        self.require_host("assign to a global")?;
        self.set_global(self.global(name), value)
    }

    pub fn set_global(&mut self, global: GlobalId, value: Value) -> Flow {
        self.split(value, &mut |this, value| {
            this.findings.assigned_globals.push((global, this.out.ty(value)));
            Ok(this.out.emit(Op::SetGlobal(global), &[value], Type::none()))
        })
    }

    /// Reads a global, which may be `unbound`. The result covers every type that the global may get while this code
    /// runs.
    pub fn get_global(&mut self, global: GlobalId) -> Flow {
        let ty = self.global_type(global);
        if let Some(constant) =
            (self.mode.place == Place::Kernel).then(|| self.context.constant_value(global)).flatten()
        {
            self.dependencies.values.push((global, constant.clone()));
            return Ok(self.out.constant(constant));
        }
        self.load_variant(global, ty.variants())
    }

    /// Reads a global that is known to be bound by now, although the current statement is the one that binds it.
    pub fn get_bound_global(&mut self, global: GlobalId) -> Flow {
        let ty = self.global_type(global);
        let bound: Vec<Type> = ty.variants().iter().copied().filter(|&it| it != Type::unbound()).collect();
        if bound.len() < ty.variants().len() {
            let is_unbound = self.global_has_type(global, Type::unbound());
            let is_bound = self.out.not(is_unbound);
            let message = format!("using {} before its class has it is not supported", global.name);
            self.out.guard(is_bound, Fault::new(ErrorKind::UnsupportedError, message), &[]);
        }
        self.load_variant(global, &bound)
    }

    /// Every type that a global may have while this code runs.
    pub fn global_type(&mut self, global: GlobalId) -> Type {
        let ty = self.context.possible_type(global);
        self.dependencies.assume_global(global, ty);
        ty
    }

    /// Loads a global that has one of these types.
    fn load_variant(&mut self, global: GlobalId, variants: &[Type]) -> Flow {
        self.switch(
            variants.len(),
            |this, index| this.global_has_type(global, variants[index]),
            |this, index| Ok(this.load_global(global, variants[index])),
        )
    }

    fn global_has_type(&mut self, global: GlobalId, ty: Type) -> Value {
        let [slot, tag] = [Symbol::Global(global), Symbol::Tag(ty)].map(|symbol| self.out.constant(symbol));
        let present = self.out.load(slot, 0, Region::Global, Scalar::Ptr);
        self.out.compare(CompareOp::Eq, present, tag)
    }

    fn load_global(&mut self, global: GlobalId, ty: Type) -> Value {
        let cell = self.out.constant(Symbol::Cell(global, ty));
        let local = if self.mode.place == Place::Host { ty } else { on_device(ty) };
        let value = self.out.load(cell, 0, Region::Global, local);
        self.unwrap_literal(value)
    }

    fn builtin(&mut self, name: Name) -> Option<Value> {
        match name.as_str() {
            "__name__" => Some(self.out.constant(self.code.module)),
            "isinstance" => Some(self.out.constant(TypeKind::Intrinsic(name))),
            _ if name
                .parse::<ErrorKind>()
                .is_ok_and(|kind| kind.is_builtin() || self.code.kind == CodeKind::Prelude) =>
            {
                Some(self.out.constant(TypeKind::Class(name)))
            }
            _ if self.may_see(&name) => self.library(BUILTINS, &name),
            _ => None,
        }
    }

    fn name_error(&mut self, name: Name) -> Flow {
        if is_missing(BUILTINS, &name) {
            return self.unsupported(format!("the builtin {name} is not supported"));
        }
        let body = &self.code.body;
        let locals =
            body.insts().filter_map(|inst| if let Op::SetLocal(name) = body[inst].op { Some(name) } else { None });
        let known = locals.chain(self.context.global_names(self.code.module)).map(Name::as_str).collect::<Vec<_>>();
        let hint = spelling_hint(&name, known.into_iter().chain(Module::public_names(BUILTINS)));
        self.fail(Fault::new(ErrorKind::NameError, format!("name '{name}' is not defined")).with_hint(hint))
    }

    /// Raises if the variable `name` is unbound, and otherwise yields its value.
    pub fn bound(&mut self, name: Name, value: Value) -> Flow {
        let is_unbound = self.holds(value, Type::unbound());
        self.if_else(is_unbound, |this, is_unbound| {
            if !is_unbound {
                this.usable(name, this.narrowest(value))
            } else if this.code.kind == CodeKind::Statement {
                this.name_error(name)
            } else {
                let message = format!("cannot access local variable '{name}' where it is not associated with a value");
                this.fail(Fault::new(ErrorKind::UnboundLocalError, message))
            }
        })
    }

    /// Looks up a name in a prelude module.
    pub fn library(&mut self, module: &str, name: &str) -> Option<Value> {
        let found = self.context.library_value(module, name);
        self.library_constant(found)
    }

    /// Unwraps the result of a lookup in the library. A failure becomes the error of the current function.
    pub fn library_constant(&mut self, found: Result<Option<Constant>, Diagnostic>) -> Option<Value> {
        let constant = found.map_err(|error| self.error = Some(error)).ok()??;
        Some(self.out.constant(constant))
    }

    /// The value of a lang item. Returns `None` only if its definition fails to compile, which fails this function too.
    pub fn lang_item(&mut self, item: LangItem) -> Option<Value> {
        let (module, name) = item.path();
        self.library(module, name)
    }

    /// Calls a lang item.
    pub fn call_item(&mut self, item: LangItem, args: &[Value]) -> Flow {
        let function = self.lang_item(item).ok_or(Diverged)?;
        self.call(function, &Args::of(args))
    }

    pub fn import(&mut self, module: Name) -> Flow {
        self.require_module(module)?;
        Ok(self.out.constant(TypeKind::Module(module)))
    }

    pub fn import_from(&mut self, module: Name, name: Name) -> Flow {
        self.require_module(module)?;
        self.module_attribute(module, name, ErrorKind::ImportError)
    }

    pub fn import_all(&mut self, module: Name) -> Flow {
        self.require_module(module)?;
        let mut names = self.context.global_names(module);
        names.extend(Module::public_names(&module).into_iter().map(Name::new));
        for name in names.into_iter().filter(|name| !name.starts_with('_')) {
            let value = self.module_attribute(module, name, ErrorKind::ImportError)?;
            self.set_name(name, value)?;
        }
        Ok(self.out.none())
    }

    /// Whether a module's attributes are globals, and not the library's definitions.
    fn has_globals(&self, module: Name) -> bool {
        self.context.has_module(module) || self.code.kind != CodeKind::Prelude && self.context.is_hosted_module(module)
    }

    fn require_module(&mut self, name: Name) -> Flow<()> {
        let is_private = name.starts_with('_') && name != "__future__" && self.code.kind != CodeKind::Prelude;
        if Module::find(&name).is_some() && !is_private || self.has_globals(name) {
            return Ok(());
        }
        self.dependencies.missing_modules.push(name);
        let package = name.split('.').next().unwrap_or_default();
        if is_missing_module(package) || Module::find(package).is_some() {
            return self.unsupported(format!("the module {name} is not supported"));
        }
        self.fail(Fault::new(ErrorKind::ModuleNotFoundError, format!("No module named '{name}'")))
    }

    /// Reads `module.name`. `if_absent` is the error for a name that a user module or a hosted module lacks.
    pub fn module_attribute(&mut self, module: Name, name: Name, if_absent: ErrorKind) -> Flow {
        if module == RUNTIME_MODULE {
            return Ok(self.out.constant(TypeKind::Routine(name)));
        }
        let absent = |this: &mut Self, kind, known: Vec<&str>| {
            let message = match kind {
                ErrorKind::UnsupportedError => format!("{module}.{name} is not supported"),
                ErrorKind::ImportError => format!("cannot import name '{name}' from '{module}'"),
                _ => format!("module '{module}' has no attribute '{name}'"),
            };
            this.fail(Fault::new(kind, message).with_hint(spelling_hint(&name, known)))
        };
        if self.has_globals(module) {
            let value = self.get_global(GlobalId { module, name })?;
            let is_unbound = self.holds(value, Type::unbound());
            return self.if_else(is_unbound, |this, is_unbound| {
                if is_unbound {
                    absent(this, if_absent, this.context.global_names(module).into_iter().map(Name::as_str).collect())
                } else {
                    this.usable(format!("{module}.{name}").into(), this.narrowest(value))
                }
            });
        }
        let submodule = format!("{module}.{name}");
        match self.may_see(&name).then(|| self.library(&module, &name)).flatten() {
            // Some attributes of modules, such as `sys.argv`, are computed.
            Some(value) if class_of(self.out.ty(value)) == "property" => {
                let getter = self.field(value, 0);
                self.call(getter, &Args::default())
            }
            Some(value) => Ok(value),
            None if Module::find(&submodule).is_some() => Ok(self.out.constant(TypeKind::Module(submodule.into()))),
            // The real module may have the name, in which case Python would not raise.
            None => {
                let known = Module::public_names(&module);
                absent(self, ErrorKind::UnsupportedError, known)
            }
        }
    }
}
