//! Attribute access: `object.name`.

use jitpad_ir::{Attr, CodeKind, ErrorKind, Fault, Name, TypeKind, Value};
use jitpad_prelude::{Class, LangItem, Module, is_missing};

use crate::inferrer::{Args, Flow, Inferrer};
use crate::names::spelling_hint;
use crate::overloads::Overloaded;
use crate::type_names::{class_of, name_in_errors};

/// Special methods that only the prelude has. They check nothing, so user code cannot call them.
const PROTOCOLS: &[&str] = &["__after__", "__is__", "__item__", "__more__", "__seek__", "__start__"];

impl Inferrer<'_> {
    pub fn attribute(&mut self, object: Value, name: Name) -> Flow {
        self.split(object, &mut |this, object| {
            if let TypeKind::Module(module) = *this.kind(object) {
                return this.module_attribute(module, name, ErrorKind::AttributeError);
            }
            if this.has_overloads_for(Overloaded::Method(name), object)? {
                let method = this.out.constant(name);
                let method = this.wrap_literal(method);
                return Ok(this.out.record("overloaded_method", &[method, object]));
            }
            this.overloadable(Overloaded::Attribute(name), &Args::of(&[object]), &mut |this, _| {
                this.built_in_attribute(object, name).unwrap_or_else(|| this.no_attribute(object, name))
            })
        })
    }

    /// Whether the current code may access this name. The prelude's underscored names give unchecked access to memory,
    /// so they are hidden from user code, except for the string fields that Numba documents.
    pub fn may_see(&self, name: &str) -> bool {
        let is_private =
            name.starts_with('_') && !name.ends_with("__") && !["_length", "_kind", "_data"].contains(&name);
        !(is_private || PROTOCOLS.contains(&name)) || self.code.kind == CodeKind::Prelude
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
        let described = self.as_class(object).filter(|_| name != "__repr__" && name != "__name__");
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
        let member = self.member(class, &name)?;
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
        let ty = name_in_errors(self.out.ty(object));
        let class = class_of(self.out.ty(object));
        let members = Class::public_names(&class);
        let own = [class.as_str()];
        let owners = Class::find(&class).map_or(&own[..], |class| class.lineage);
        // Python's classes all have special attributes that the prelude's leave out.
        let is_in_python = name.starts_with("__") || owners.iter().any(|owner| is_missing(owner, &name));
        if is_in_python && !PROTOCOLS.contains(&name.as_str()) {
            return self.unsupported(format!("{class}.{name} is not supported"));
        }
        let hint = spelling_hint(&name, members);
        self.fail(
            Fault::new(ErrorKind::AttributeError, format!("'{ty}' object has no attribute '{name}'")).with_hint(hint),
        )
    }

    pub fn set_attribute(&mut self, object: Value, name: Value, value: Value) -> Flow {
        let name = self.text_of(name).expect("the builder passes a constant");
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
            _ => self.unsupported(format!("assigning to an attribute of a {} is not supported", self.out.ty(object))),
        }
    }
}
