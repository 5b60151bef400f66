//! The user's classes, and the attributes that their instances have.
//!
//! A class declares no attributes: one is added when code that assigns it is inferred, and its type widens to cover all
//! that is assigned. Attributes are never removed or reordered. What the class itself holds, such as its methods, is
//! kept in globals, whose module is the class's [scope](ClassDefinition::scope).

use std::rc::Rc;

use cranelift_entity::PrimaryMap;
use indexmap::{IndexMap, IndexSet};
use jitpad_ir::{Arithmetic, ClassId, CodeId, ErrorKind, Name, Scalar, Type, UserClass, Value};
use rustc_hash::FxHashMap;

use crate::lattice::{Constraint, join};
use crate::type_vars::TypeVars;

/// The special methods that change how all instances are made, freed or read. A class with one is not compiled.
pub const REFUSED_METHODS: &[&str] =
    &["__class_getitem__", "__del__", "__delattr__", "__getattribute__", "__init_subclass__", "__new__"];

/// The most attributes that a class's instances can have, since a rank is one byte.
pub const MAX_ATTRIBUTES: usize = 250;

/// A word of ranks comes before each run of this many attributes. Its first byte is not a rank: in the first word, that
/// byte counts the attributes that the instance has.
const RANKS_PER_WORD: usize = 7;

/// What is fixed about a class once its `class` statement has run.
#[derive(Clone)]
pub struct ClassDefinition {
    pub qualified_name: Name,
    pub module: Name,
    /// The module of the globals that hold the class's own attributes. [`ClassTable::add`] sets it.
    pub scope: Name,
    /// The user's classes in the order in which members are looked up. [`ClassTable::add`] puts the class first.
    pub mro: Vec<UserClass>,
    /// The prelude class that has the members which none of those has, such as `object` or `Enum`.
    pub library_base: Name,
    /// The built-in exception class that it extends.
    pub error: Option<ErrorKind>,
    /// Whether it descends from `ABC`, so that abstract methods keep it from being instantiated.
    pub checks_abstract_methods: bool,
    /// The abstract methods that it has or inherits, in sorted order.
    pub abstract_methods: Vec<Name>,
    /// The names that its body assigns, and those that it annotates.
    pub defined: Vec<Name>,
    pub annotated: Vec<Name>,
    /// The only attributes that an instance may have, if `__slots__` limits them.
    pub slots: Option<Vec<Name>>,
}

impl ClassDefinition {
    /// A class with no bases and an empty body.
    pub fn new(module: Name, qualified_name: Name) -> ClassDefinition {
        ClassDefinition {
            qualified_name,
            module,
            scope: qualified_name,
            mro: Vec::new(),
            library_base: "object".into(),
            error: None,
            checks_abstract_methods: false,
            defined: Vec::new(),
            abstract_methods: Vec::new(),
            annotated: Vec::new(),
            slots: None,
        }
    }
}

/// Where an instance keeps an attribute. Offsets are in bytes from the start of its contents.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct AttributeSlot {
    pub ty: Type,
    pub offset: u32,
    /// The offset of the attribute's *rank*: a byte that is zero if the instance lacks the attribute, and otherwise its
    /// position in the instance's `__dict__`, counted from 1.
    pub rank_offset: u32,
    /// Whether any code deletes the attribute. If none does, an instance that has it keeps it.
    pub may_be_deleted: bool,
}

impl AttributeSlot {
    /// The offset of the byte that counts an instance's attributes.
    pub const COUNT_OFFSET: u32 = 0;
}

/// What tells one run of a `class` statement from another: its code, its instruction, and the types that it depends on.
pub(crate) type ClassSite = (CodeId, Value, Vec<Type>);

/// All the user's classes.
#[derive(Default)]
pub struct ClassTable {
    classes: PrimaryMap<ClassId, Entry>,
    pub(crate) sites: FxHashMap<ClassSite, UserClass>,
    /// The classes that no statement defines, such as that of `object()`.
    built_in: FxHashMap<Name, UserClass>,
    /// The exception classes that some code raises.
    pub raised: IndexSet<UserClass>,
    changes: u64,
}

struct Entry {
    definition: Rc<ClassDefinition>,
    attributes: IndexMap<Name, Attribute>,
    contents: Type,
    /// The contents as of the last [`ClassTable::commit`].
    committed: Option<Type>,
}

struct Attribute {
    ty: Type,
    /// The part of `ty` that existing objects may have. The rest has only been inferred.
    existing: Type,
    may_be_deleted: bool,
}

impl ClassTable {
    pub fn add(&mut self, name: Name, mut definition: ClassDefinition) -> UserClass {
        let class = UserClass { id: self.classes.next_key(), name };
        definition.scope = format!("{}#{}", definition.qualified_name, class.id.as_u32()).into();
        definition.mro.insert(0, class);
        let contents = contents_for(class, []);
        self.classes.push(Entry {
            definition: definition.into(),
            attributes: IndexMap::new(),
            contents,
            committed: None,
        });
        class
    }

    /// The built-in class with this name, which is added at its first use.
    pub(crate) fn built_in(&mut self, name: Name, slots: Option<Vec<Name>>) -> UserClass {
        let class = self.built_in.get(&name).copied().unwrap_or_else(|| {
            self.add(name, ClassDefinition { slots, ..ClassDefinition::new("builtins".into(), name) })
        });
        self.built_in.insert(name, class);
        class
    }

    pub fn definition(&self, class: UserClass) -> Rc<ClassDefinition> {
        self.classes[class.id].definition.clone()
    }

    pub(crate) fn definition_mut(&mut self, class: UserClass) -> &mut ClassDefinition {
        Rc::make_mut(&mut self.classes[class.id].definition)
    }

    /// A number that grows whenever an attribute changes.
    pub fn changes(&self) -> u64 {
        self.changes
    }

    pub fn all(&self) -> impl Iterator<Item = UserClass> {
        self.classes.values().map(|entry| entry.definition.mro[0])
    }

    /// The attributes that a class's instances may have, oldest first. Their types may have solved variables.
    pub fn attributes(&self, class: UserClass) -> impl Iterator<Item = (Name, Type)> {
        self.classes[class.id].attributes.iter().map(|(&name, attribute)| (name, attribute.ty))
    }

    /// The type of the one element of an instance's heap object.
    pub fn contents(&self, class: UserClass, vars: &TypeVars) -> Type {
        vars.resolve(self.classes[class.id].contents)
    }

    /// What the contents would be if `change` gave each attribute its type.
    pub fn contents_if(&self, class: UserClass, change: impl Fn(Name, Type) -> Type) -> Type {
        contents_for(class, self.attributes(class).map(|(name, ty)| change(name, ty)))
    }

    pub fn slot(&self, class: UserClass, name: Name, vars: &TypeVars) -> Option<AttributeSlot> {
        let (index, _, attribute) = self.classes[class.id].attributes.get_full(&name)?;
        let contents = self.contents(class, vars);
        let word = 1 + index / RANKS_PER_WORD * (RANKS_PER_WORD + 1);
        let within = 1 + index % RANKS_PER_WORD;
        let offsets = &contents.layout().field_offsets;
        Some(AttributeSlot {
            ty: contents.kind().children()[word + within],
            offset: offsets[word + within],
            rank_offset: offsets[word] + within as u32,
            may_be_deleted: attribute.may_be_deleted,
        })
    }

    /// Adds an attribute, or widens it to hold values of type `ty`. Returns whether it changed.
    pub(crate) fn cover(
        &mut self,
        class: UserClass,
        name: Name,
        ty: Type,
        vars: &TypeVars,
        constraints: &mut Vec<Constraint>,
    ) -> bool {
        let old = self.slot(class, name, vars).map_or(Type::never(), |slot| slot.ty);
        let wider = join(old, vars.resolve(ty), Arithmetic::Python, constraints);
        if wider != old {
            self.update(class, name, |attribute| attribute.ty = wider);
        }
        wider != old
    }

    /// Gives an attribute the type that existing objects have for it.
    pub fn set_type(&mut self, class: UserClass, name: Name, ty: Type) {
        self.update(class, name, |attribute| (attribute.ty, attribute.existing) = (ty, ty));
    }

    pub(crate) fn note_deletion(&mut self, class: UserClass, name: Name) {
        self.update(class, name, |attribute| attribute.may_be_deleted = true);
    }

    /// Replaces the types that have only been inferred. That drops a container type which the code no longer makes.
    pub fn revise(&mut self, vars: &TypeVars, change: impl Fn(Type) -> Type) {
        for class in self.all().collect::<Vec<_>>() {
            let inferred = self.classes[class.id].attributes.iter().filter(|(_, it)| it.ty != it.existing);
            let revised = |it: &Attribute| {
                join(vars.resolve(it.existing), change(vars.resolve(it.ty)), Arithmetic::Python, &mut Vec::new())
            };
            for (name, ty) in inferred.map(|(&name, it)| (name, revised(it))).collect::<Vec<_>>() {
                self.update(class, name, |attribute| attribute.ty = ty);
            }
        }
    }

    /// Declares that objects will now have the inferred types. Returns whether any that exist have an older layout.
    pub fn commit(&mut self, vars: &TypeVars) -> bool {
        let mut has_changed = false;
        for entry in self.classes.values_mut() {
            entry.contents = vars.resolve(entry.contents);
            let old = entry.committed.replace(entry.contents);
            if old != Some(entry.contents) {
                has_changed |= old.is_some();
                for attribute in entry.attributes.values_mut() {
                    attribute.ty = vars.resolve(attribute.ty);
                    attribute.existing = attribute.ty;
                }
            }
        }
        has_changed
    }

    fn update(&mut self, class: UserClass, name: Name, change: impl FnOnce(&mut Attribute)) {
        self.changes += 1;
        let new = Attribute { ty: Type::never(), existing: Type::never(), may_be_deleted: false };
        change(self.classes[class.id].attributes.entry(name).or_insert(new));
        self.classes[class.id].contents = self.contents_if(class, |_, ty| ty);
    }
}

/// Lays attributes out so that adding one moves none, and the attributes that subclasses share are in the same places.
fn contents_for(class: UserClass, attributes: impl IntoIterator<Item = Type>) -> Type {
    let mut fields = vec![Scalar::U64.into()];
    for (index, ty) in attributes.into_iter().enumerate() {
        fields.extend((index > 0 && index % RANKS_PER_WORD == 0).then_some(Type::from(Scalar::U64)));
        fields.push(ty);
    }
    class.contents(fields)
}
