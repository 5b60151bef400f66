//! What inference reports about a function, besides its typed IR.

use jitpad_ir::{Constant, DeviceWork, Diagnostic, FunctionId, GlobalId, Name, Order, Type, TypeVar, UserClass};

use crate::class_table::AttributeSlot;
use crate::lattice::Constraint;
use crate::overloads::Overloaded;
use crate::type_vars::OpenContainer;

/// An array's dtype, its number of axes, and `C` or `F` for its order. An array in any order counts as both.
pub type ArrayKind = (Type, u8, Order);

/// What the typed IR relies on. It is out of date as soon as one of these changes.
#[derive(Default)]
pub struct Dependencies {
    /// The types that globals were assumed to have.
    pub globals: Vec<(GlobalId, Type)>,
    /// The globals whose values a kernel uses as constants.
    pub values: Vec<(GlobalId, Constant)>,
    /// The values that type variables were assumed to have.
    pub vars: Vec<(TypeVar, Type)>,
    /// Where instances were assumed to keep attributes, or `None` for one that none can have.
    pub attributes: Vec<(UserClass, Name, Option<AttributeSlot>)>,
    /// The contents that were assumed for the classes that the function instantiates or enumerates.
    pub contents: Vec<(UserClass, Type)>,
    /// The number of the user's exception classes that were assumed to be raised anywhere.
    pub raised_classes: Option<usize>,
    /// The number of functions that were assumed to have been converted to a signature.
    pub numbered_functions: Option<usize>,
    /// The kinds of array that were assumed to have no views.
    pub unviewed: Vec<ArrayKind>,
    /// The subjects whose overloads were looked up, each with the target of the lookup.
    pub overloads: Vec<(Overloaded, Name)>,
    /// The imports that found no module.
    pub missing_modules: Vec<Name>,
    /// Whether a target was looked up by name.
    pub mentions_targets: bool,
    pub callees: Vec<FunctionId>,
}

impl Dependencies {
    /// Whether the function relies on nothing that can change, its callees aside.
    pub fn are_fixed(&self) -> bool {
        self.globals.is_empty()
            && self.vars.is_empty()
            && self.attributes.is_empty()
            && self.contents.is_empty()
            && self.raised_classes.is_none()
            && self.numbered_functions.is_none()
            && self.unviewed.is_empty()
            && self.overloads.is_empty()
            && !self.mentions_targets
    }

    pub fn assume_global(&mut self, global: GlobalId, ty: Type) {
        if !self.globals.contains(&(global, ty)) {
            self.globals.push((global, ty));
        }
    }
}

/// What the function was found to do.
#[derive(Default)]
pub struct Findings {
    pub assigned_globals: Vec<(GlobalId, Type)>,
    /// What the element types of containers have to cover.
    pub constraints: Vec<Constraint>,
    /// The containers that the function creates, whose element types can therefore still change.
    pub containers: Vec<OpenContainer>,
    /// The classes whose attributes the function uses all of, without naming them.
    pub enumerated_classes: Vec<UserClass>,
    /// The kinds of array for which the function may create a view that covers the whole array.
    pub whole_views: Vec<ArrayKind>,
    /// The positions of the arguments whose values the function needs to know.
    pub wanted_literals: Vec<usize>,
    /// The result, if it is a constant.
    pub constant: Option<Constant>,
    /// The first unsupported construct. Host code raises only when it reaches the construct, but a kernel is rejected
    /// at compile time.
    pub refusal: Option<Diagnostic>,
    /// Every unsupported construct in the function itself, and every call to the library that is certain to hit one.
    pub refusals: Vec<Diagnostic>,
    pub work: DeviceWork,
    /// Whether the function compiles to different code on the host and on a device.
    pub depends_on_place: bool,
    /// Whether the function may raise `StopIteration`, which must not escape from a generator.
    pub may_stop: bool,
}
