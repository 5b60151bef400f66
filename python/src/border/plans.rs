//! Which attributes of a class's instances cross for one piece of compiled code.
//!
//! Only those that the code uses do. The others may hold anything, and whatever they lead to costs nothing.

use std::cell::RefCell;
use std::rc::Rc;

use jitpad_compiler::{AttributeSlot, Compiler, Footprint};
use jitpad_ir::{Name, Type, TypeKind, UserClass};
use jitpad_runtime::Shape;
use pyo3::prelude::*;
use pyo3::types::{PyFunction, PyString};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::classes::{Classes, HostClass, Keys};

/// How deeply instances may nest in the key of a dict or a set that crosses.
const MAX_KEY_DEPTH: usize = 4;

pub struct Plans {
    used: Vec<(UserClass, Name)>,
    enumerated: FxHashSet<UserClass>,
    made: RefCell<FxHashMap<UserClass, Rc<Plan>>>,
}

pub struct Plan {
    pub class: Rc<HostClass>,
    pub instance: Type,
    pub contents: Type,
    pub shape: &'static Shape,
    pub attributes: Vec<PlannedAttribute>,
    /// Where an instance keeps its hash, if that is by identity and any code asks for it.
    pub identity: Option<AttributeSlot>,
    /// Whether every attribute has to cross.
    pub is_complete: bool,
    /// Whether an instance's hash depends on its attributes, which then have to be there before it is used as a key.
    pub is_value_key: bool,
}

pub struct PlannedAttribute {
    pub name: Name,
    pub python_name: Py<PyString>,
    /// `None` if the code relies on no instance having the attribute.
    pub slot: Option<AttributeSlot>,
    pub lookup: Lookup,
}

/// How to find what an instance itself has under a name. Asking for its `__dict__` is the last resort, because CPython
/// then has to make one, and reads the instance's attributes more slowly from there on.
pub enum Lookup {
    /// The class has no such member, or it is a slot.
    Direct,
    /// The class has this function, so a lookup finds either the instance's attribute or a bound method.
    UnlessMethod(Py<PyAny>),
    InDict,
}

impl Lookup {
    fn of(class: &HostClass, name: &Bound<'_, PyString>) -> Lookup {
        let mro = class.python.bind(name.py()).mro();
        let member = mro.iter().find_map(|owner| owner.getattr("__dict__").ok()?.get_item(name).ok());
        match member {
            _ if class.slots.iter().any(|slot| *name == slot.as_str()) => Lookup::Direct,
            None => Lookup::Direct,
            Some(function) if function.is_exact_instance_of::<PyFunction>() => Lookup::UnlessMethod(function.unbind()),
            Some(_) => Lookup::InDict,
        }
    }
}

impl Plans {
    pub fn new(footprint: &Footprint) -> Plans {
        Plans {
            used: footprint.attributes.iter().copied().collect(),
            enumerated: footprint.enumerated_classes.iter().copied().collect(),
            made: RefCell::default(),
        }
    }

    pub fn of(&self, py: Python<'_>, class: UserClass, classes: &Classes, compiler: &Compiler) -> Option<Rc<Plan>> {
        let contents = compiler.types.instance_contents(class);
        if let Some(known) = self.made.borrow().get(&class).filter(|known| known.contents == contents) {
            return Some(known.clone());
        }
        let host = classes.of(class).filter(|host| !host.is_error)?;
        let is_complete = self.enumerated.contains(&class) || host.is_tuple || host.keys == Keys::Value;
        let names: Vec<Name> = match is_complete {
            true => compiler.types.classes.attributes(class).map(|(name, _)| name).collect(),
            false => self.used.iter().filter(|(owner, _)| *owner == class).map(|&(_, name)| name).collect(),
        };
        let planned = |name: Name| PlannedAttribute {
            name,
            python_name: PyString::intern(py, &name).unbind(),
            slot: compiler.types.slot(class, name),
            lookup: Lookup::of(&host, &PyString::intern(py, &name)),
        };
        let plan = Rc::new(Plan {
            instance: class.instance(),
            contents,
            shape: Shape::of(contents),
            attributes: names.into_iter().filter(|name| !name.starts_with('<')).map(planned).collect(),
            identity: compiler.types.slot(class, "<identity>".into()).filter(|_| host.keys == Keys::Identity),
            is_complete,
            is_value_key: host.keys == Keys::Value && can_be_key(class.instance(), classes, compiler),
            class: host,
        });
        self.made.borrow_mut().insert(class, plan.clone());
        Some(plan)
    }
}

/// Whether keys of this type can be hashed while they cross, which must run none of the user's code.
pub fn can_be_key(ty: Type, classes: &Classes, compiler: &Compiler) -> bool {
    fn check(ty: Type, depth: usize, classes: &Classes, compiler: &Compiler) -> bool {
        let Some(class) = ty.instance() else {
            let is_mutable = depth > 0 && matches!(ty.kind(), TypeKind::Object { .. });
            return !ty.holds_instance()
                || !is_mutable && ty.kind().children().iter().all(|&it| check(it, depth, classes, compiler));
        };
        match classes.of(class).map(|host| host.keys) {
            Some(Keys::Identity) => true,
            Some(Keys::Value) if depth < MAX_KEY_DEPTH => compiler
                .types
                .classes
                .attributes(class)
                .all(|(_, ty)| check(compiler.resolve(ty), depth + 1, classes, compiler)),
            _ => false,
        }
    }
    check(ty, 0, classes, compiler)
}
