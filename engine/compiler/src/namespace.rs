//! How the compiler learns about globals. It sees only their types, and owns no value.
//!
//! Code is compiled for the types that a global has or may get while the current statement runs, and reads the value at
//! run time.

use std::rc::Rc;

use jitpad_infer::Constraint;
use jitpad_ir::{Constant, GlobalId, Name, Type, UserClass};
use rustc_hash::{FxHashMap, FxHashSet};

/// The owner of the user's globals: a standalone session, or CPython.
///
/// The methods are given the compiler, a `C`, since finding a value's type may mean defining a function or reading the
/// library.
pub trait Namespace<C> {
    /// The type of a global's current value, or `unbound`.
    fn type_of(&self, global: GlobalId, compiler: &mut C) -> Type;

    /// A global's current value, if it consists of numbers and strings.
    fn constant(&self, global: GlobalId, compiler: &mut C) -> Option<Constant>;

    /// The names that a module has bound, oldest first.
    fn names(&self, module: Name) -> Vec<Name>;

    /// Whether this namespace holds the attributes of a module that the compiler has not parsed. In user code, that
    /// module then replaces the library's module of the same name.
    fn has_module(&self, _module: Name) -> bool {
        false
    }

    /// Converts existing containers to a wider type if possible, and returns whether it did. The code being compiled
    /// takes arguments of the types in `args`.
    fn widen(&self, widening: Widening, used: &Used, args: &mut [Type], compiler: &mut C) -> bool;

    /// Called when the element types of some empty containers have become known. See
    /// [`Compiler::resolve`](crate::Compiler::resolve).
    fn type_vars_solved(&self, _compiler: &mut C) {}

    /// The version of Python whose behaviour to reproduce.
    fn python_version(&self) -> (u8, u8) {
        PYTHON_VERSION
    }
}

/// The places that the code being compiled reads or assigns.
#[derive(Default)]
pub struct Used {
    pub globals: FxHashSet<GlobalId>,
    pub attributes: FxHashSet<(UserClass, Name)>,
}

/// A request to convert containers of type `narrow` to type `wide`, because code stores a value that they cannot hold.
#[derive(Clone, Copy)]
pub struct Widening {
    pub narrow: Type,
    pub wide: Type,
}

impl Widening {
    /// The widening that a constraint asks for, if it asks for one.
    pub(crate) fn of(constraint: Constraint) -> Option<Widening> {
        let Constraint::Widen { container: narrow, index, wider } = constraint else { return None };
        let mut position = 0..;
        let wide = narrow.map_children(|param| if position.next() == Some(index) { wider } else { param });
        Some(Widening { narrow, wide }).filter(|widening| !widening.affects(wider))
    }

    /// Whether a type contains the narrow type.
    pub fn affects(self, ty: Type) -> bool {
        ty == self.narrow || ty.kind().children().iter().any(|&child| self.affects(child))
    }

    /// The type that a value has once its containers are widened.
    pub fn apply(self, ty: Type) -> Type {
        match ty.variants() {
            _ if ty == self.narrow => self.wide,
            variants @ [_, _, ..] => {
                let mut variants: Vec<Type> = variants.iter().map(|&variant| self.apply(variant)).collect();
                variants.sort();
                variants.dedup();
                Type::union(variants)
            }
            _ => ty.map_children(|child| self.apply(child)),
        }
    }
}

/// What the compiler itself knows about the user's modules and globals.
pub(crate) struct GlobalState<C> {
    /// If `None`, no global is bound.
    pub namespace: Option<Rc<dyn Namespace<C>>>,
    /// The modules that have been parsed, each with the names that its functions declare `global`.
    pub modules: FxHashMap<Name, FxHashSet<Name>>,
    /// The types that the statement being compiled, or a function that it calls, may assign.
    pub assigned: FxHashMap<GlobalId, Vec<Type>>,
}

impl<C> GlobalState<C> {
    pub fn new(namespace: Option<Rc<dyn Namespace<C>>>) -> Self {
        GlobalState { namespace, modules: FxHashMap::default(), assigned: FxHashMap::default() }
    }

    pub fn note_assignment(&mut self, global: GlobalId, ty: Type) {
        let types = self.assigned.entry(global).or_default();
        if !types.contains(&ty) {
            types.push(ty);
        }
    }
}

/// The version of Python whose behaviour jitpad reproduces, unless a host has another.
pub(crate) const PYTHON_VERSION: (u8, u8) = (3, 11);
