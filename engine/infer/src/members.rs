//! Python's rules for the attributes of the user's classes and their instances: the method resolution order,
//! descriptors, `super`, `__getattr__` and `__setattr__`.

use jitpad_ir::{Attr, CodeKind, ErrorKind, Fault, Name, Type, TypeKind, UserClass, Value};
use jitpad_prelude::{Class, LangItem, is_missing};

use crate::attributes::is_internal;
use crate::inferrer::{Args, Flow, Inferrer};
use crate::names::spelling_hint;
use crate::speculation::opaque_description;
use crate::type_names::class_of;

/// The members of named tuples, which Python documents although they start with an underscore.
const NAMED_TUPLE_MEMBERS: &[&str] = &["_asdict", "_make", "_replace"];

impl Inferrer<'_> {
    /// The type of the first of these classes' own attributes with this name, or `unbound`.
    pub fn member_type(&mut self, mro: &[UserClass], name: Name) -> Type {
        for &class in mro {
            let global = self.class_global(class, name);
            let ty = self.global_type(global);
            if ty != Type::unbound() {
                return ty;
            }
        }
        Type::unbound()
    }

    /// The type of the attribute that a class has or inherits from the user's classes, or `unbound`.
    pub fn user_member_type(&mut self, class: UserClass, name: &str) -> Type {
        let definition = self.definition_of(class);
        self.member_type(&definition.mro, name.into())
    }

    pub fn has_user_member(&mut self, class: UserClass, name: &str) -> bool {
        self.user_member_type(class, name) != Type::unbound()
    }

    /// The first of these classes' own attributes with this name, which may be `unbound`. With `is_assigned_early`, or
    /// if a class's body assigns the name, an attribute that the current statement assigns is taken to be assigned by
    /// now.
    pub fn class_member(&mut self, mro: &[UserClass], name: Name, is_assigned_early: bool) -> Flow {
        let Some((&class, rest)) = mro.split_first() else { return Ok(self.out.zeroed(Type::unbound())) };
        let global = self.class_global(class, name);
        if self.global_type(global) == Type::unbound() {
            return self.class_member(rest, name, is_assigned_early);
        }
        self.require_host("use a class of your own")?;
        if is_assigned_early || self.definition_of(class).defined.contains(&name) {
            return self.get_bound_global(global);
        }
        let value = self.get_global(global)?;
        let is_unbound = self.holds(value, Type::unbound());
        self.if_else(is_unbound, |this, is_unbound| {
            if is_unbound { this.class_member(rest, name, false) } else { Ok(this.narrowest(value)) }
        })
    }

    /// A special method of an instance, bound to it, if one of the user's classes defines it.
    pub fn user_method(&mut self, object: Value, name: Name) -> Option<Flow> {
        let class = self.out.ty(object).instance().filter(|_| !is_internal(&name))?;
        let definition = self.definition_of(class);
        self.has_user_member(class, &name).then(|| {
            self.require_instances(class)?;
            let member = self.class_member(&definition.mro, name, true)?;
            self.split(member, &mut |this, member| this.bind_member(name, member, Some(object), class))
        })
    }

    /// A member that the prelude defines for values of a type.
    pub fn library_member(&mut self, ty: Type, name: &str) -> Option<Value> {
        if self.is_a(ty, "_EnumType") {
            return self.member("_EnumType".into(), name).or_else(|| self.member(class_of(ty), name));
        }
        let Some(class) = ty.instance() else { return self.member(class_of(ty), name) };
        let base = self.definition_of(class).library_base;
        // The prelude iterates in a protocol of its own, and these classes adapt Python's to it.
        let adapters =
            [("_Iterable", "__iter__"), ("_Stepper", "__next__"), (base.as_str(), ""), ("_Iterable", "__getitem__")];
        adapters.into_iter().find_map(|(owner, needs)| {
            let is_own = Class::member(owner, name).is_some_and(|(found, _)| needs.is_empty() || found.name == owner);
            (is_own && (needs.is_empty() || self.has_user_member(class, needs)))
                .then(|| self.member(owner.into(), name))?
        })
    }

    /// Whether values of a type have a method or a property. The prelude's own names never mean the user's.
    pub fn has_member(&mut self, ty: Type, name: &str) -> bool {
        ty.instance().is_some_and(|class| !is_internal(name) && self.has_user_member(class, name))
            || self.library_member(ty, name).is_some()
    }

    /// Whether values of a type are instances of one of the prelude's classes.
    pub fn is_a(&mut self, ty: Type, name: &str) -> bool {
        if name == "_EnumType" {
            return ty.user_class().is_some_and(|class| self.definition_of(class).library_base == "Enum");
        }
        let Some(class) = ty.instance() else { return name == "object" || Class::descends_from(&class_of(ty), name) };
        let definition = self.definition_of(class);
        match name {
            "ABC" => definition.checks_abstract_methods,
            "iterator" | "_Stepper" => self.has_user_member(class, "__next__"),
            "_Iterable" => true,
            _ => Class::descends_from(&definition.library_base, name),
        }
    }

    /// Applies the descriptor protocol to a member of `class`, which was looked up on `object` or on the class itself.
    fn bind_member(&mut self, name: Name, member: Value, object: Option<Value>, class: UserClass) -> Flow {
        let member = self.usable(name, member)?;
        match (self.kind(member), object) {
            (TypeKind::Function(function), Some(object)) => {
                let code = self.context.codes()[function.code].clone();
                match code.kind {
                    _ if code.attrs.contains(Attr::Static) => Ok(member),
                    // Whether a library's function binds depends on whether CPython's is written in C.
                    CodeKind::Prelude if code.class.is_none() && !code.attrs.contains(Attr::Binds) => {
                        self.unsupported(format!("{name} is a library's function in a class; wrap it in staticmethod"))
                    }
                    _ => Ok(self.out.record("method", &[member, object])),
                }
            }
            (TypeKind::Record { class, .. }, Some(object)) if *class == "property" => {
                let getter = self.field(member, 0);
                self.call(getter, &Args::of(&[object]))
            }
            _ => {
                let object = object.unwrap_or_else(|| self.out.none());
                let owner = self.out.zeroed(class.value());
                self.special_method("__get__", &[member, object, owner]).unwrap_or(Ok(member))
            }
        }
    }

    /// A member that a class's library base gives to the user's code.
    fn inherited_member(&mut self, class: UserClass, name: Name) -> Option<Value> {
        let is_public = !is_internal(&name) || NAMED_TUPLE_MEMBERS.contains(&name.as_str());
        let base = self.definition_of(class).library_base;
        is_public.then(|| self.member(base, &name)).flatten()
    }

    /// Reads an attribute of an instance. If there is none, the result is `default`, or else an error.
    pub fn instance_attribute(&mut self, object: Value, class: UserClass, name: Name, default: Option<Value>) -> Flow {
        self.require_instances(class)?;
        let mro = &self.definition_of(class).mro;
        let member = self.class_member(mro, name, false)?;
        self.split(member, &mut |this, member| {
            let member = Some(member).filter(|&member| this.out.ty(member) != Type::unbound());
            let member = member.or_else(|| this.inherited_member(class, name));
            let has_getter = member.is_some_and(|member| this.is_data_descriptor(this.out.ty(member)));
            let has_fallback = member.is_none() && this.has_user_member(class, "__getattr__");
            if let Some(default) = default.filter(|_| has_getter || has_fallback) {
                let name = this.out.constant(name);
                return this.call_item(LangItem::AttributeOr, &[object, name, default]);
            }
            let otherwise = |this: &mut Self| match (member, default) {
                (Some(member), _) => this.bind_member(name, member, Some(object), class),
                _ if name == "__class__" => Ok(this.out.zeroed(class.value())),
                _ if this.is_left_out(class, name) => this.unsupported(format!("{name} is not supported")),
                _ if let Some(method) = this.user_method(object, "__getattr__".into()) => {
                    let name = this.literal_text(name);
                    this.call(method?, &Args::of(&[name]))
                }
                (None, Some(default)) => Ok(default),
                (None, None) => {
                    let fault = this.no_instance_attribute(class, name);
                    this.fail(fault)
                }
            };
            let Some(slot) = (!has_getter).then(|| this.slot_of(class, name)).flatten() else { return otherwise(this) };
            let is_present = this.has_attribute(object, name, slot);
            if member.is_none() && default.is_none() && !has_fallback {
                let fault = this.no_instance_attribute(class, name);
                this.out.guard(is_present, fault, &[]);
                return this.load_attribute(object, name, slot);
            }
            this.if_else(
                is_present,
                |this, has| if has { this.load_attribute(object, name, slot) } else { otherwise(this) },
            )
        })
    }

    /// A name as an argument that stays a constant inside the user's function.
    fn literal_text(&mut self, name: Name) -> Value {
        let name = self.out.constant(name);
        self.wrap_literal(name)
    }

    /// Whether Python's instances of a class have an attribute that compiled ones lack.
    fn is_left_out(&mut self, class: UserClass, name: Name) -> bool {
        is_missing("object", &name) || is_missing(&self.definition_of(class).library_base, &name)
    }

    pub fn no_instance_attribute(&mut self, class: UserClass, name: Name) -> Fault {
        let mro = &self.definition_of(class).mro;
        let mut known: Vec<Name> = mro.iter().flat_map(|&owner| self.definition_of(owner).defined.clone()).collect();
        known.extend(self.context.types().classes.attributes(class).map(|(name, _)| name));
        let hint =
            (!known.contains(&name)).then(|| spelling_hint(&name, known.into_iter().map(Name::as_str))).flatten();
        Fault::new(ErrorKind::AttributeError, format!("'{}' object has no attribute '{name}'", class.name))
            .with_hint(hint)
    }

    /// Whether a class's member takes precedence over an instance's attribute. One that is opaque may.
    fn is_data_descriptor(&mut self, ty: Type) -> bool {
        opaque_description(ty).is_some() || self.has_member(ty, "__set__") || self.has_member(ty, "__delete__")
    }

    /// Reads an attribute of a class. If there is none, the result is `default`, or else an error.
    pub fn class_attribute(&mut self, class: UserClass, name: Name, default: Option<Value>) -> Flow {
        let definition = self.definition_of(class);
        match name.as_str() {
            "__name__" => return Ok(self.out.constant(class.name)),
            "__qualname__" => return Ok(self.out.constant(definition.qualified_name)),
            _ => self.require_instances(class)?,
        }
        let member = self.class_member(&definition.mro, name, false)?;
        self.split(member, &mut |this, member| {
            let member = Some(member).filter(|&member| this.out.ty(member) != Type::unbound());
            if let Some(member) = member.or_else(|| this.inherited_member(class, name)) {
                return this.bind_member(name, member, None, class);
            }
            let is_slot = definition.slots.as_ref().is_some_and(|slots| slots.contains(&name));
            let is_in_python =
                name.starts_with("__") || name == "mro" || definition.library_base != "object" || is_slot;
            match default {
                _ if is_in_python => this.unsupported(format!("{}.{name} is not supported", class.name)),
                Some(default) => Ok(default),
                None => {
                    let message = format!("type object '{}' has no attribute '{name}'", class.name);
                    this.fail(Fault::new(ErrorKind::AttributeError, message))
                }
            }
        })
    }

    /// Reads an attribute of `super(after, receiver)`.
    pub fn super_attribute(&mut self, proxy: Value, name: Name) -> Flow {
        let [after, receiver] = [0, 1].map(|index| self.field(proxy, index));
        let ty = self.out.ty(receiver);
        let (Some(after), Some(class)) = (self.out.ty(after).user_class(), ty.instance().or(ty.user_class())) else {
            return self.unsupported("super() is supported only for your own classes");
        };
        let mro = &self.definition_of(class).mro;
        let Some(position) = mro.iter().position(|&owner| owner == after) else {
            return self.type_error("super(type, obj): obj must be an instance or subtype of type".into());
        };
        let member = self.class_member(&mro[position + 1..], name, false)?;
        self.split(member, &mut |this, member| {
            let member = Some(member).filter(|&member| this.out.ty(member) != Type::unbound());
            match member.or_else(|| this.inherited_member(class, name)) {
                Some(member) => this.bind_member(name, member, ty.instance().map(|_| receiver), class),
                None if name.starts_with("__") => this.unsupported(format!("super().{name} is not supported")),
                None => this
                    .fail(Fault::new(ErrorKind::AttributeError, format!("'super' object has no attribute '{name}'"))),
            }
        })
    }

    /// Assigns an attribute of an instance, through the class's `__setattr__` if it has one.
    pub fn assign_attribute(&mut self, object: Value, class: UserClass, name: Name, value: Value) -> Flow {
        let Some(method) = self.user_method(object, "__setattr__".into()) else {
            return self.assign_directly(object, class, name, value);
        };
        let name = self.literal_text(name);
        self.call(method?, &Args::of(&[name, value]))
    }

    /// `object.__setattr__`: calls a descriptor's setter, or else stores the attribute.
    pub fn assign_directly(&mut self, object: Value, class: UserClass, name: Name, value: Value) -> Flow {
        self.through_descriptor(class, name, "__set__", &[object, value], &mut |this| {
            let is_allowed = this.definition_of(class).slots.as_ref().is_none_or(|slots| slots.contains(&name));
            if is_allowed || name.starts_with('<') {
                this.store_attribute(object, class, name, value)
            } else if this.has_user_member(class, &name) {
                let message = format!("'{}' object attribute '{name}' is read-only", class.name);
                this.fail(Fault::new(ErrorKind::AttributeError, message))
            } else {
                let fault = this.no_instance_attribute(class, name);
                this.fail(fault)
            }
        })
    }

    pub fn delete_attribute(&mut self, object: Value, name: Name) -> Flow {
        let ty = self.out.ty(object);
        // Frozen classes refuse deletion too, and `__setattr__` is what marks them.
        let Some(class) = ty.instance().filter(|&class| !self.has_user_member(class, "__setattr__")) else {
            return self.unsupported(format!("deleting an attribute of a {ty} is not supported"));
        };
        self.through_descriptor(class, name, "__delete__", &[object], &mut |this| {
            let absent = this.no_instance_attribute(class, name);
            this.remove_attribute(object, class, name, absent)
        })
    }

    /// Calls a method of the class's member `name` if that is a data descriptor, and otherwise emits `plain`.
    fn through_descriptor(
        &mut self,
        class: UserClass,
        name: Name,
        method: &str,
        args: &[Value],
        plain: &mut dyn FnMut(&mut Self) -> Flow,
    ) -> Flow {
        if name == "__class__" || self.is_left_out(class, name) {
            return self.unsupported(format!("changing {name} is not supported"));
        }
        let mut types = self.user_member_type(class, &name).variants().to_vec();
        types.extend(self.inherited_member(class, name).map(|member| self.out.ty(member)));
        if !types.into_iter().any(|ty| self.is_data_descriptor(ty)) {
            return plain(self);
        }
        let mro = &self.definition_of(class).mro;
        let member = self.class_member(mro, name, false)?;
        self.split(member, &mut |this, member| {
            let member = this.usable(name, member)?;
            let member = Some(member).filter(|&member| this.out.ty(member) != Type::unbound());
            let member = member.or_else(|| this.inherited_member(class, name));
            let Some(member) = member.filter(|&member| this.is_data_descriptor(this.out.ty(member))) else {
                return plain(this);
            };
            let mut operands = [&[member], args].concat();
            // A property does not know its name, which its errors give.
            operands.extend((class_of(this.out.ty(member)) == "property").then(|| this.out.constant(name)));
            let called = this.special_method(method, &operands);
            called.unwrap_or_else(|| this.fail(Fault::new(ErrorKind::AttributeError, method)))?;
            Ok(this.out.none())
        })
    }
}
