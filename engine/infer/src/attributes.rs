//! Attribute access: `object.name`.

use jitpad_ir::{Attr, CodeKind, ErrorKind, Fault, Name, TypeKind, Value};
use jitpad_prelude::{Class, LangItem, Module, is_missing};

use crate::inferrer::{Args, Flow, Inferrer};
use crate::names::spelling_hint;
use crate::overloads::Overloaded;
use crate::promotion::in_numpy;
use crate::type_names::{class_of, name_in_errors};

/// Special methods that only the prelude has. They check nothing, so user code cannot call them.
const PROTOCOLS: &[&str] = &["__after__", "__is__", "__item__", "__more__", "__seek__", "__start__"];

/// Whether the prelude keeps a name for its own protocols. On an instance, it never means the user's attribute there.
pub fn is_internal(name: &str) -> bool {
    name.starts_with('_') && !name.ends_with("__") || PROTOCOLS.contains(&name)
}

impl Inferrer<'_> {
    pub fn attribute(&mut self, object: Value, name: Name) -> Flow {
        if let Some(shared) = self.shared_attribute(object, name) {
            return shared;
        }
        self.split(object, &mut |this, object| {
            // The prelude calls special methods as Python does, so for a class it means those of `type`.
            let is_special =
                name.starts_with("__") && name != "__qualname__" && this.out.ty(object).user_class().is_some();
            let is_users = this.code.kind != CodeKind::Prelude || !is_internal(&name) && !is_special;
            if let Some(found) = is_users.then(|| this.user_attribute(object, name, None)).flatten() {
                return found;
            }
            if let TypeKind::Module(module) = *this.kind(object) {
                return this.module_attribute(module, name, ErrorKind::AttributeError);
            }
            if this.has_overloads_for(Overloaded::Method(name), object)? {
                let method = this.out.constant(name);
                let method = this.wrap_literal(method);
                return Ok(this.out.record("overloaded_method", &[method, object]));
            }
            this.overloadable(Overloaded::Attribute(name), &Args::of(&[object]), &mut |this, _| {
                this.own_attribute(object, name)
            })
        })
    }

    /// Reads an attribute of one of the library's objects, ignoring the user's overloads.
    pub fn own_attribute(&mut self, object: Value, name: Name) -> Flow {
        let found = self.built_in_attribute(object, name).or_else(|| self.field_attribute(object, name, None));
        let ty = self.out.ty(object);
        // Under Numba, Python's numbers also stand for NumPy's.
        let is_scalars =
            self.is_numba() && in_numpy(ty) != ty && Class::member(&class_of(in_numpy(ty)), &name).is_some();
        match found {
            Some(found) => found,
            None if is_scalars => {
                let scalar = self.cast_number(object, in_numpy(ty));
                self.own_attribute(scalar, name)
            }
            None => self.no_attribute(object, name),
        }
    }

    /// Reads an attribute of one of the user's classes, of an instance or of `super()`. Returns `None` for other
    /// values.
    fn user_attribute(&mut self, object: Value, name: Name, default: Option<Value>) -> Option<Flow> {
        let ty = self.out.ty(object);
        match (ty.instance(), ty.user_class()) {
            (Some(class), _) => Some(self.instance_attribute(object, class, name, default)),
            (_, Some(class)) => Some(self.class_attribute(class, name, default)),
            _ if class_of(ty) == "super" && default.is_none() => Some(self.super_attribute(object, name)),
            _ => None,
        }
    }

    /// The builtin `getattr`, for an object that is not a union and a name that is known.
    pub fn attribute_or(&mut self, object: Value, name: Name, default: Option<Value>) -> Flow {
        if let Some(found) = self.user_attribute(object, name, default) {
            return found;
        }
        let ty = self.out.ty(object);
        match default {
            // The prelude's view of its own objects has names that Python's lacks.
            _ if is_internal(&name) => self.unsupported(format!("looking up {name} in a {ty} is not supported")),
            None => self.attribute(object, name),
            Some(_) if matches!(ty.kind(), TypeKind::Module(_)) || class_of(ty) == "super" => {
                self.unsupported(format!("asking whether a {ty} has an attribute is not supported"))
            }
            Some(default) => match self.built_in_attribute(object, name) {
                Some(found) => found,
                None => self.require_absent(object, name).map(|()| default),
            },
        }
    }

    /// Whether the current code may access this name. The prelude's underscored names give unchecked access to memory,
    /// so they are hidden from user code, except for the string fields that Numba documents.
    pub fn may_see(&self, name: &str) -> bool {
        !is_internal(name) || ["_length", "_kind", "_data"].contains(&name) || self.code.kind == CodeKind::Prelude
    }

    /// Looks up an attribute, ignoring the user's overloads. Returns `None` if there is none.
    pub fn built_in_attribute(&mut self, object: Value, name: Name) -> Option<Flow> {
        if !self.may_see(&name) {
            return None;
        }
        if name == "__class__" {
            return Some(self.call_item(LangItem::TypeOf, &[object]));
        }
        if name == "__name__" && self.mode.is_speculative && self.code.kind != CodeKind::Prelude {
            return Some(self.unsupported("a __name__ has to be Python's own"));
        }
        let kind = self.kind(object);
        let class = class_of(self.out.ty(object));
        // A class's own `__repr__` is that of `type`, not the one that the class defines for its instances.
        let described = self
            .as_class(object)
            .filter(|_| name != "__repr__" && name != "__name__" && self.out.ty(object).user_class().is_none());
        // The user's exception classes call the methods of the built-in ones, as in `Exception.__init__(self)`.
        let described =
            self.exception_class(object).filter(|_| name == "__init__").map(|_| "_Error".into()).or(described);
        if let Some(member) = described.and_then(|class| self.member(class, &name)) {
            return Some(Ok(member));
        }
        let declared = Class::find(&class);
        let position = |names: &[&str]| names.iter().position(|&known| name == known);
        match (
            kind,
            declared.and_then(|class| position(class.fields)),
            declared.and_then(|class| position(class.params)),
        ) {
            (TypeKind::Record { .. }, Some(index), _) => return Some(Ok(self.field(object, index))),
            (TypeKind::Object { .. }, Some(index), _) => return Some(self.get_field(object, index)),
            (TypeKind::Object { params, .. }, _, Some(index)) if self.code.kind == CodeKind::Prelude => {
                return Some(Ok(self.type_value(params[index])));
            }
            _ => {}
        }
        let member = self.library_member(self.out.ty(object), &name)?;
        Some(match self.kind(member) {
            TypeKind::Record { class, .. } if *class == "property" => {
                let getter = self.field(member, 0);
                self.call(getter, &Args::of(&[object]))
            }
            TypeKind::Function(function) if self.context.codes()[function.code].attrs.contains(Attr::Static) => {
                Ok(member)
            }
            TypeKind::Function(_) => Ok(self.out.record("method", &[member, object])),
            _ => Ok(member),
        })
    }

    /// Raises `AttributeError`, or `UnsupportedError` if the attribute exists in Python.
    pub fn no_attribute(&mut self, object: Value, name: Name) -> Flow {
        self.require_absent(object, name)?;
        let ty = name_in_errors(self.out.ty(object));
        let hint = spelling_hint(&name, Class::public_names(&class_of(self.out.ty(object))));
        self.fail(
            Fault::new(ErrorKind::AttributeError, format!("'{ty}' object has no attribute '{name}'")).with_hint(hint),
        )
    }

    /// Raises `UnsupportedError` if an attribute that the prelude lacks exists in Python.
    fn require_absent(&mut self, object: Value, name: Name) -> Flow<()> {
        let class = class_of(self.out.ty(object));
        let own = [class.as_str()];
        let owners = Class::find(&class).map_or(&own[..], |class| class.lineage);
        // Python's classes all have special attributes that the prelude's leave out.
        let is_in_python = name.starts_with("__") || owners.iter().any(|owner| is_missing(owner, &name));
        if is_in_python && !PROTOCOLS.contains(&name.as_str()) {
            let class = if class.starts_with('_') { name_in_errors(self.out.ty(object)) } else { class.to_string() };
            return self.unsupported(format!("{class}.{name} is not supported"));
        }
        Ok(())
    }

    /// `object.name = value`, where the object may be a union.
    pub fn assign_to(&mut self, object: Value, name: Name, value: Value) -> Flow {
        self.assign_shared_attribute(object, name, value)
            .unwrap_or_else(|| self.split(object, &mut |this, object| this.set_attribute(object, name, value)))
    }

    pub fn set_attribute(&mut self, object: Value, name: Name, value: Value) -> Flow {
        if let Some(class) = self.out.ty(object).instance() {
            return self.assign_attribute(object, class, name, value);
        }
        if let Some(class) = self.out.ty(object).user_class() {
            if self.code.kind != CodeKind::Prelude && self.definition_of(class).library_base == "Enum" {
                return self.unsupported("assigning to an attribute of an Enum is not supported");
            }
            return self.set_class_attribute(class, name, value);
        }
        if let Some(assigned) = self.field_attribute(object, name, Some(value)) {
            return assigned;
        }
        let class = Class::find(&class_of(self.out.ty(object)));
        match (self.kind(object), class.and_then(|class| class.fields.iter().position(|&field| name == field))) {
            (TypeKind::Object { .. }, Some(index)) if self.code.kind == CodeKind::Prelude => {
                self.set_field(object, index, value)
            }
            (TypeKind::Module(module), _)
                if Module::find(module).is_some_and(|module| module.lists("__ignored_assignments__", &name)) =>
            {
                Ok(self.out.none())
            }
            (TypeKind::None, _) => self.no_attribute(object, name),
            _ => self.unsupported(format!("assigning to an attribute of a {} is not supported", self.out.ty(object))),
        }
    }
}
