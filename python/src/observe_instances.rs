//! Finds the types of the user's classes and instances, and of the attributes that those instances have.

use std::rc::Rc;

use indexmap::IndexMap;
use jitpad_compiler::{opaque, opaque_description, storable};
use jitpad_ir::{Name, Type, TypeKind, UserClass};
use pyo3::prelude::*;
use pyo3::types::PyType;

use crate::border::{ContainerKind, Wrapper};
use crate::classes::HostClass;
use crate::observe::{Observed, Observer, covers, join};

/// The most instances that are looked at to begin with. The rest are probably alike, and crossing checks that they are.
/// The limit grows each time that they are not.
const FIRST_SAMPLE: usize = 1000;
/// The most variants in the type of an attribute. Values of any further type are opaque.
const MAX_VARIANTS: usize = 24;

impl<'py> Observer<'_, 'py> {
    /// The type of an instance whose class has been met before.
    pub fn known_instance(&mut self, value: &Bound<'py, PyAny>) -> Option<Type> {
        let class = self.classes.get(&value.get_type_ptr().addr())?.clone().filter(|class| !class.is_error)?;
        let ty = class.class.instance();
        self.instances.entry(value.as_ptr().addr()).or_insert_with(|| (value.clone(), class));
        Some(ty)
    }

    /// The type of one of the user's classes, of an instance, or of what wraps a method. Returns `None` for other
    /// values.
    pub fn observe_with_class(&mut self, value: &Bound<'py, PyAny>) -> Option<Observed> {
        // A plain call meets only the members of a `jitclass`.
        let is_member = || matches!(Wrapper::of_value(value), Some(Wrapper::Property | Wrapper::StaticMethod));
        if !self.interop.is_speculative.get() && !is_member() {
            return None;
        }
        if let Ok(class) = value.cast::<PyType>() {
            return self.class(class).map(|class| Ok(class.class.value()));
        }
        if let Some(wrapper) = Wrapper::of_value(value) {
            let parts: Vec<Type> =
                wrapper.parts(value)?.iter().map(|part| self.observe(part).ok()).collect::<Option<_>>()?;
            let is_bound = |receiver: &Type| receiver.instance().or(receiver.user_class()).is_some();
            let is_usable = wrapper != Wrapper::Method || parts[0].function().is_some() && is_bound(&parts[1]);
            return is_usable.then(|| Ok(Type::record(<&str>::from(wrapper), parts)));
        }
        self.class(&value.get_type())?;
        self.known_instance(value).map(Ok)
    }

    fn class(&mut self, class: &Bound<'py, PyType>) -> Option<Rc<HostClass>> {
        let find = || {
            let found = self.interop.classes.find(class, self.compiler);
            found.map_err(|error| self.failure = Some(self.interop.stash(error))).ok()?
        };
        self.classes.entry(class.as_ptr().addr()).or_insert_with(find).clone()
    }

    /// Widens the attributes of classes to hold what the instances that have been met have, and what those lead to.
    pub fn observe_attributes(&mut self) {
        let mut found = IndexMap::<(UserClass, Name), Type>::new();
        let mut containers = Vec::new();
        let limit = FIRST_SAMPLE << (3 * self.interop.failed_samples.get()).min(20);
        let mut next = 0;
        while let Some((_, (instance, class))) = self.instances.get_index(next).filter(|_| next < limit) {
            next += 1;
            let instance = instance.clone();
            let class = class.clone();
            for (name, value) in class.attributes(&instance) {
                let is_container = ContainerKind::of_value(&value).is_some();
                let shared = self.interop.shared.borrow().get(&value.as_ptr().addr()).copied();
                let ty = shared.unwrap_or_else(|| self.observe(&value).map_or_else(|it| opaque(&it), storable));
                let all = found.entry((class.class, name)).or_insert(ty);
                *all = widened(*all, ty);
                containers.extend(is_container.then_some((value, class.class, name)));
            }
        }
        self.interop.has_sampled.update(|has| has || next < self.instances.len());
        self.instances.clear();
        for ((class, name), seen) in found {
            let old = self.compiler.types.slot(class, name).map_or(Type::never(), |slot| slot.ty);
            let wider = widened(without_vars(old), seen);
            let seen = self.with_vars(seen);
            if wider != without_vars(old) && !covers(old, seen) {
                let wider = self.with_vars(wider);
                self.compiler.types.classes.set_type(class, name, wider);
            }
        }
        for (container, class, name) in containers {
            let ty = self.compiler.types.slot(class, name).expect("it has just been observed").ty;
            self.note_shared(&container, ty);
        }
    }
}

/// Joins the types of an attribute's values. One opaque variant stands for all the values that cannot cross.
fn widened(all: Type, new: Type) -> Type {
    if all == new {
        return all;
    }
    let is_opaque = |ty: &Type| opaque_description(*ty).is_some();
    new.variants().iter().fold(all, |all, &variant| {
        let wider = join(all, variant);
        match () {
            _ if !is_opaque(&variant) && wider.variants().len() <= MAX_VARIANTS => wider,
            _ if all.variants().iter().any(is_opaque) => all,
            _ if is_opaque(&variant) => wider,
            _ => join(all, opaque("one of too many types")),
        }
    })
}

/// The inverse of [`Observer::with_vars`].
fn without_vars(ty: Type) -> Type {
    match ty.kind() {
        TypeKind::Var(_) => Type::never(),
        _ if ty.has_vars() => ty.map_children(without_vars),
        _ => ty,
    }
}
