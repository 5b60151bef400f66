//! What inference reports about a function, besides its typed IR.

use jitpad_ir::{Constant, DeviceWork, Diagnostic, FunctionId, GlobalId, Name, Order, Type, TypeVar};

use crate::lattice::Constraint;
use crate::overloads::Overloaded;
use crate::type_vars::OpenContainer;

/// An array's dtype, its number of axes, and `C` or `F` for its order. An array in any order counts as both.
pub type ArrayKind = (Type, u8, Order);

/// What the typed IR relies on. It is out of date as soon as one of these changes.
#[derive(Default)]
pub struct Dependencies {
    /// The types that globals were taken to have.
    pub globals: Vec<(GlobalId, Type)>,
    /// The globals whose values a kernel uses as constants.
    pub values: Vec<(GlobalId, Constant)>,
    /// What type variables stood for.
    pub vars: Vec<(TypeVar, Type)>,
    /// The kinds of array that were taken to have no views.
    pub unviewed: Vec<ArrayKind>,
    /// What overloads were looked for, and on which target.
    pub overloads: Vec<(Overloaded, Name)>,
    /// The imports that found no module.
    pub missing_modules: Vec<Name>,
    /// Whether a target was looked up by name.
    pub mentions_targets: bool,
    pub callees: Vec<FunctionId>,
}

impl Dependencies {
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
    /// The containers that it makes, whose element types can therefore still change.
    pub containers: Vec<OpenContainer>,
    /// The kinds of array of which it may make a view that looks just like the original.
    pub whole_views: Vec<ArrayKind>,
    /// The result, if it is always the same.
    pub constant: Option<Constant>,
    /// The first unsupported construct. Host code raises when it gets there, but a kernel is refused as a whole.
    pub refusal: Option<Diagnostic>,
    /// All the unsupported constructs in its own code, and each call to the library that can do nothing but refuse.
    pub refusals: Vec<Diagnostic>,
    pub work: DeviceWork,
    /// Whether it compiles to different code on the host and on a device.
    pub depends_on_place: bool,
    /// Whether it may raise `StopIteration`, which must not get out of a generator.
    pub may_stop: bool,
}
