//! The memory of the user's instances: making one, and loading and storing its attributes.

use std::rc::Rc;

use jitpad_abi::Header;
use jitpad_ir::{BinaryOp, CompareOp, Diagnostic, ErrorKind, Fault, Name, Op, Region, Scalar, Type, UserClass, Value};

use crate::class_table::{AttributeSlot, ClassDefinition, MAX_ATTRIBUTES};
use crate::inferrer::{Args, Diverged, Fact, Flow, Inferrer};
use crate::lattice::storable;
use crate::type_state::TypeState;
use crate::type_vars::holds_var;

/// The most nodes in the type of an attribute. A larger one is taken to be growing without end.
const MAX_ATTRIBUTE_PARTS: u32 = 500;

impl Inferrer<'_> {
    pub fn definition_of(&mut self, class: UserClass) -> Rc<ClassDefinition> {
        self.context.types().classes.definition(class)
    }

    /// Raises `UnsupportedError` where there can be no plain classes.
    pub fn require_classes(&mut self) -> Flow<()> {
        self.require_host("use a class of your own")?;
        if self.is_numba() {
            self.unsupported("code under Numba's decorators cannot use a plain class; decorate it with @jitclass")
        } else {
            Ok(())
        }
    }

    /// Raises `UnsupportedError` where there can be no instances of a class. Numba has named tuples and enumerations.
    pub fn require_instances(&mut self, class: UserClass) -> Flow<()> {
        match self.definition_of(class).library_base.as_str() {
            "NamedTuple" | "Enum" if !self.mode.is_speculative => self.require_host("use a class of your own"),
            _ => self.require_classes(),
        }
    }

    /// Calls one of the user's classes.
    pub fn construct_instance(&mut self, class: UserClass, args: &Args) -> Flow {
        let base = self.definition_of(class).library_base;
        if let Some(constructor) = self.member(base, "_construct") {
            let class = self.out.zeroed(class.value());
            return self.call(constructor, &args.with_first(class));
        }
        if let names @ [_, more @ ..] = &self.definition_of(class).abstract_methods[..] {
            let plural = if more.is_empty() { "" } else { "s" };
            let names = names.iter().map(|name| name.as_str()).collect::<Vec<_>>().join(", ");
            let name = class.name;
            return self
                .type_error(format!("Can't instantiate abstract class {name} with abstract method{plural} {names}"));
        }
        let object = self.emit_allocation(class)?;
        let initialised = self.initialise(object, class, args);
        // `__init__` adds attributes. Sizing the object after it saves inferring this function again.
        self.out.function[object].op = Op::Allocate(self.assume_contents(class));
        initialised.map(|()| object)
    }

    fn initialise(&mut self, object: Value, class: UserClass, args: &Args) -> Flow<()> {
        let base = self.definition_of(class).library_base;
        if let Some(prepare) = self.member(base, "_prepare") {
            self.call(prepare, &Args::of(&args.positional).with_first(object))?;
        }
        let name = Name::new("__init__");
        let result = match self.user_method(object, name) {
            Some(method) => self.call(method?, args)?,
            None if args.keywords.is_empty() && (base != "object" || args.positional.is_empty()) => return Ok(()),
            None if base == "object" => return self.type_error(format!("{}() takes no arguments", class.name)),
            None => return self.type_error(format!("{}() takes no keyword arguments", class.name)),
        };
        let is_none = self.holds(result, Type::none());
        let message = format!("{}__init__() should return None", Diagnostic::PARAPHRASE);
        self.out.guard(is_none, Fault::new(ErrorKind::TypeError, message), &[]);
        Ok(())
    }

    /// Makes an instance that has no attributes.
    pub fn allocate_instance(&mut self, class: UserClass) -> Flow {
        self.assume_contents(class);
        self.emit_allocation(class)
    }

    fn emit_allocation(&mut self, class: UserClass) -> Flow {
        self.require_instances(class)?;
        let contents = self.context.types().instance_contents(class);
        let one = self.out.int(1);
        Ok(self.out.emit(Op::Allocate(contents), &[one], class.instance()))
    }

    /// Makes an instance that has one attribute.
    pub fn instance_with(&mut self, class: UserClass, name: Name, value: Value) -> Flow {
        let object = self.emit_allocation(class)?;
        self.store_attribute(object, class, name, value)?;
        self.out.function[object].op = Op::Allocate(self.assume_contents(class));
        Ok(object)
    }

    /// The class whose instances `object()` makes.
    pub fn plain_object(&mut self) -> UserClass {
        self.context.types().classes.built_in("object".into(), Some(Vec::new()))
    }

    fn assume_contents(&mut self, class: UserClass) -> Type {
        let contents = self.context.types().instance_contents(class);
        self.dependencies.contents.push((class, contents));
        contents
    }

    /// The attributes that a class's instances may have, without those that jitpad keeps for itself.
    pub fn attribute_names(&mut self, class: UserClass) -> Vec<Name> {
        self.assume_contents(class);
        self.findings.enumerated_classes.push(class);
        let attributes = self.context.types().classes.attributes(class);
        attributes.map(|(name, _)| name).filter(|name| !name.starts_with('<')).collect()
    }

    /// Where a class's instances keep an attribute, if any of them can have it.
    pub fn slot_of(&mut self, class: UserClass, name: Name) -> Option<AttributeSlot> {
        let slot = self.context.types().slot(class, name);
        if !self.dependencies.attributes.contains(&(class, name, slot)) {
            self.dependencies.attributes.push((class, name, slot));
        }
        slot
    }

    fn is_known_to_have(&self, object: Value, name: Name, slot: AttributeSlot) -> bool {
        !slot.may_be_deleted && self.facts.contains(&Fact::HasAttribute(object, name))
    }

    fn load_byte(&mut self, object: Value, offset: u32) -> Value {
        self.out.load(object, Header::SIZE + offset, Region::Field, Scalar::U8)
    }

    fn store_byte(&mut self, object: Value, offset: u32, byte: Value) {
        self.out.store(object, Header::SIZE + offset, Region::Field, byte);
    }

    /// Tests whether an instance has an attribute.
    pub fn has_attribute(&mut self, object: Value, name: Name, slot: AttributeSlot) -> Value {
        if self.is_known_to_have(object, name, slot) {
            return self.out.bool(true);
        }
        let rank = self.load_byte(object, slot.rank_offset);
        self.out.compare_to(CompareOp::Ne, rank, 0)
    }

    /// Loads an attribute that the instance has.
    pub fn load_attribute(&mut self, object: Value, name: Name, slot: AttributeSlot) -> Flow {
        if !self.is_known_to_have(object, name, slot) {
            self.facts.push(Fact::HasAttribute(object, name));
        }
        let value = self.out.load(object, Header::SIZE + slot.offset, Region::Field, slot.ty);
        self.usable(name, value)
    }

    /// Stores an attribute in an instance, whatever its class defines.
    pub fn store_attribute(&mut self, object: Value, class: UserClass, name: Name, value: Value) -> Flow {
        self.require_instances(class)?;
        let slot = self.slot_for(class, name, storable(self.out.ty(value)))?;
        let value = self.coerce(value, slot.ty)?;
        if !self.is_known_to_have(object, name, slot) {
            let rank = self.load_byte(object, slot.rank_offset);
            let is_new = self.out.compare_to(CompareOp::Eq, rank, 0);
            self.if_else(is_new, |this, is_new| {
                if is_new {
                    let count = this.add_to_count(object, 1);
                    this.store_byte(object, slot.rank_offset, count);
                }
                Ok(this.out.none())
            })?;
            self.facts.push(Fact::HasAttribute(object, name));
        }
        self.out.store(object, Header::SIZE + slot.offset, Region::Field, value);
        Ok(self.out.none())
    }

    fn add_to_count(&mut self, object: Value, change: i128) -> Value {
        let count = self.load_byte(object, AttributeSlot::COUNT_OFFSET);
        let change = self.out.like(count, change);
        let count = self.out.binary(BinaryOp::Add, count, change);
        self.store_byte(object, AttributeSlot::COUNT_OFFSET, count);
        count
    }

    /// The slot of an attribute, once it has been added or widened to hold values of type `ty`.
    fn slot_for(&mut self, class: UserClass, name: Name, ty: Type) -> Flow<AttributeSlot> {
        // No value has a type that is still a variable, so this code cannot run.
        if holds_var(ty) {
            return self.bug("an attribute was given an item of an empty container");
        }
        if ty.parts() > MAX_ATTRIBUTE_PARTS {
            return self.unsupported(format!("the attribute {name} gets a more deeply nested type at each assignment"));
        }
        let TypeState { classes, vars, .. } = self.context.types();
        if classes.slot(class, name, vars).is_none() && classes.attributes(class).count() >= MAX_ATTRIBUTES {
            self.error = Some(Diagnostic::over_limit("this class's instances have", MAX_ATTRIBUTES, "attributes"));
            return Err(Diverged);
        }
        if classes.cover(class, name, ty, vars, &mut self.findings.constraints) {
            self.note_layout_change(class);
        }
        Ok(self.slot_of(class, name).expect("it has just been covered"))
    }

    /// Has the function translated again if what it has already assumed of a class no longer holds.
    fn note_layout_change(&mut self, class: UserClass) {
        let types = self.context.types();
        let mut assumed = self.dependencies.attributes.iter().filter(|&&(owner, ..)| owner == class);
        self.is_stable &= assumed.all(|&(_, name, slot)| types.slot(class, name) == slot);
    }

    /// Removes an attribute from an instance, or raises `absent`.
    pub fn remove_attribute(&mut self, object: Value, class: UserClass, name: Name, absent: Fault) -> Flow {
        self.require_instances(class)?;
        self.leave_to_python("an attribute has to be deleted by Python")?;
        if self.context.types().slot(class, name).is_some() {
            self.context.types().classes.note_deletion(class, name);
            self.note_layout_change(class);
        }
        let Some(slot) = self.slot_of(class, name) else { return self.fail(absent) };
        let rank = self.load_byte(object, slot.rank_offset);
        let is_present = self.out.compare_to(CompareOp::Ne, rank, 0);
        self.out.guard(is_present, absent, &[]);
        self.assume_contents(class);
        let names: Vec<Name> = self.context.types().classes.attributes(class).map(|(name, _)| name).collect();
        for other in names {
            let offset = self.slot_of(class, other).expect("the class has it").rank_offset;
            let old = self.load_byte(object, offset);
            let is_later = self.out.compare(CompareOp::Gt, old, rank);
            let is_later = self.out.cast(is_later, Scalar::U8);
            let new = if other == name { self.out.like(old, 0) } else { self.out.binary(BinaryOp::Sub, old, is_later) };
            self.store_byte(object, offset, new);
        }
        self.add_to_count(object, -1);
        let nothing = self.out.zeroed(slot.ty);
        self.out.store(object, Header::SIZE + slot.offset, Region::Field, nothing);
        Ok(self.out.none())
    }
}
