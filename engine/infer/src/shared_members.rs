//! Members of a value that may be an instance of several classes.
//!
//! Subclasses usually inherit the same method, or keep an attribute in the same place. Then no test of the class is
//! needed, and the method is compiled once for all of them. Each function returns `None` if the classes differ.

use jitpad_ir::{CodeKind, Diagnostic, ErrorKind, Fault, Layout, Name, Op, Scalar, Type, UserClass, Value};

use crate::class_table::AttributeSlot;
use crate::inferrer::{Fact, Flow, Inferrer};
use crate::lattice::storable;

impl Inferrer<'_> {
    pub fn shared_attribute(&mut self, object: Value, name: Name) -> Option<Flow> {
        let classes = self.classes_of(object)?;
        if self.out.ty(object).variants().contains(&Type::none()) {
            return Some(self.unless_none(object, &mut |this, object| this.attribute(object, name)));
        }
        if let Some(owner) = self.shared_method_owner(&classes, name) {
            let method = self.class_member(&[owner], name, true);
            return Some(method.map(|method| self.out.record("method", &[method, object])));
        }
        let slot = self.shared_slot(&classes, name, "__getattr__")?;
        let address = self.address_of(object);
        let is_present = self.has_attribute(address, name, slot);
        if self.mode.is_speculative {
            // CPython raises the error again, so one check can stand for all the classes.
            let message = format!("{}an instance has no attribute '{name}'", Diagnostic::PARAPHRASE);
            self.out.guard(is_present, Fault::new(ErrorKind::AttributeError, message), &[]);
            return Some(self.load_attribute(address, name, slot));
        }
        Some(self.if_else(is_present, |this, is_present| {
            if is_present {
                return this.load_attribute(address, name, slot);
            }
            this.out.function[this.out.block].cold = true;
            this.split(object, &mut |this, object| {
                let fault = this.no_instance_attribute(this.out.ty(object).instance().expect("each is one"), name);
                this.fail(fault)
            })
        }))
    }

    pub fn assign_shared_attribute(&mut self, object: Value, name: Name, value: Value) -> Option<Flow> {
        let classes = self.classes_of(object)?;
        if self.out.ty(object).variants().contains(&Type::none()) {
            return Some(self.unless_none(object, &mut |this, object| this.assign_to(object, name, value)));
        }
        let slot = self.shared_slot(&classes, name, "__setattr__")?;
        let is_covered = storable(self.out.ty(value)).variants().iter().all(|it| slot.ty.variants().contains(it));
        is_covered.then(|| {
            let address = self.address_of(object);
            self.store_attribute(address, classes[0], name, value)
        })
    }

    /// The classes of a union in the user's code, if it has several and nothing else but `None`.
    fn classes_of(&self, object: Value) -> Option<Vec<UserClass>> {
        let variants = self.out.ty(object).variants().to_vec();
        let classes: Vec<UserClass> =
            variants.into_iter().filter(|&ty| ty != Type::none()).map(Type::instance).collect::<Option<_>>()?;
        (classes.len() > 1 && self.code.kind != CodeKind::Prelude && !self.is_numba()).then_some(classes)
    }

    /// Emits an operation once for `None`, and once for all the other variants together.
    fn unless_none(&mut self, object: Value, operation: &mut dyn FnMut(&mut Self, Value) -> Flow) -> Flow {
        let is_none = self.holds(object, Type::none());
        self.if_else(is_none, |this, is_none| {
            let mut variants = this.out.ty(object).variants().to_vec();
            variants.retain(|&ty| (ty == Type::none()) == is_none);
            let narrow = this.narrow(object, &variants);
            operation(this, narrow)
        })
    }

    /// The class whose plain method all these classes have under a name.
    fn shared_method_owner(&mut self, classes: &[UserClass], name: Name) -> Option<UserClass> {
        let mut owners = classes.iter().map(|&class| {
            let definition = self.definition_of(class);
            let owner = definition.mro.iter().copied().find(|&it| self.member_type(&[it], name) != Type::unbound());
            owner.filter(|_| self.slot_of(class, name).is_none())
        });
        let owner = owners.next()??;
        owners.all(|other| other == Some(owner)).then_some(())?;
        let function = self.member_type(&[owner], name).function()?;
        (self.context.codes()[function.code].kind != CodeKind::Prelude).then_some(owner)
    }

    /// Where all these classes keep an attribute, if none has a member with its name or the special method `hook`.
    fn shared_slot(&mut self, classes: &[UserClass], name: Name, hook: &str) -> Option<AttributeSlot> {
        let mut slots = classes.iter().map(|&class| {
            let is_plain = !self.has_user_member(class, &name)
                && !self.has_user_member(class, hook)
                && self.definition_of(class).library_base == "object";
            is_plain.then(|| self.slot_of(class, name))?
        });
        let slot = slots.next()??;
        slots.all(|other| other == Some(slot)).then_some(slot)
    }

    /// The reference in a union of instances, which they all keep after the tag. Asking again gives the same value, so
    /// that what is known of its attributes applies.
    fn address_of(&mut self, object: Value) -> Value {
        let known = self.facts.iter().find_map(|&fact| match fact {
            Fact::Address { union, address } if union == object => Some(address),
            _ => None,
        });
        known.unwrap_or_else(|| {
            let leaves =
                self.out.emit(Op::Reinterpret, &[object], Type::tuple([Layout::TAG.into(), Scalar::Ref.into()]));
            let address = self.out.emit(Op::Field(1), &[leaves], Scalar::Ref);
            self.facts.push(Fact::Address { union: object, address });
            address
        })
    }
}
