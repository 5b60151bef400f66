//! How the compiler learns about globals. It sees their types only, and owns no value.
//!
//! Code is compiled for the types that a global has or may get while the present statement runs, and reads its value at
//! run time.

use std::rc::Rc;

use jitpad_ir::{Constant, GlobalId, Name, Type};
use rustc_hash::FxHashMap;

use crate::Compiler;

/// The global in which a statement leaves the value that it has shown.
pub const SHOWN: &str = "<shown>";

/// The names of the last values shown, newest first. As in Python they are builtins, so a global hides them.
pub const LAST_VALUES: [&str; 3] = ["_", "__", "___"];

/// The owner of the user's globals: a standalone session, or CPython.
///
/// The methods are given the compiler, since finding a value's type may mean defining a function or reading the library.
pub trait Namespace {
    /// The type of a global's present value, or `unbound`.
    fn type_of(&self, global: GlobalId, compiler: &mut Compiler) -> Type;

    /// The present value, if it consists of numbers and strings.
    fn constant(&self, global: GlobalId, compiler: &mut Compiler) -> Option<Constant>;

    /// The names that a module has bound, oldest first.
    fn names(&self, module: Name) -> Vec<Name>;

    /// Whether this namespace holds the attributes of a module that the compiler has not parsed. For the user's code
    /// it then takes the place of the library's module of that name.
    fn has_module(&self, _module: Name) -> bool {
        false
    }

    /// Gives existing containers a wider type, if it can, and says whether it did. The code being compiled uses the
    /// globals in `used`, and takes arguments of the types in `args`.
    fn widen(&self, widening: Widening, used: &[GlobalId], args: &mut [Type], compiler: &mut Compiler) -> bool;

    /// Tells that the element types of some empty containers have been settled. See [`Compiler::resolve`].
    fn settled(&self, _compiler: &Compiler) {}

    /// The version of Python whose answers to give.
    fn python_version(&self) -> (u8, u8) {
        (3, 11)
    }
}

/// Code stores something in a container of type `narrow` that only one of type `wide` can hold.
#[derive(Clone, Copy)]
pub struct Widening {
    pub narrow: Type,
    pub wide: Type,
}

impl Widening {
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

#[derive(Default)]
pub struct Globals {
    /// Without one, no global is bound.
    pub namespace: Option<Rc<dyn Namespace>>,
    /// The types that the statement being compiled, or a function that it calls, may assign.
    pub assigned: FxHashMap<GlobalId, Vec<Type>>,
}

impl Compiler {
    pub fn new(namespace: Rc<dyn Namespace>) -> Compiler {
        Compiler { globals: Globals { namespace: Some(namespace), ..Globals::default() }, ..Compiler::default() }
    }

    /// Where one of the [`LAST_VALUES`] is kept.
    pub fn last_value(name: &str) -> GlobalId {
        GlobalId { module: "builtins".into(), name: name.into() }
    }

    /// The names that a module has bound, oldest first.
    pub fn global_names(&self, module: Name) -> Vec<Name> {
        self.globals.namespace.as_ref().map_or_else(Vec::new, |namespace| namespace.names(module))
    }

    pub fn present_type(&mut self, global: GlobalId) -> Type {
        let ty = self.globals.namespace.clone().map_or(Type::unbound(), |namespace| namespace.type_of(global, self));
        self.vars.resolve(ty)
    }

    /// A global has a cell for each exact type, so this union merges none of them.
    pub(crate) fn possible_type(&mut self, global: GlobalId) -> Type {
        let present = self.present_type(global);
        let Some(assigned) = self.globals.assigned.get(&global) else { return present };
        let mut variants: Vec<Type> = assigned.iter().map(|&ty| self.vars.resolve(ty)).chain([present]).collect();
        variants.sort();
        variants.dedup();
        Type::union(variants)
    }

    pub(crate) fn constant_value(&mut self, global: GlobalId) -> Option<Constant> {
        self.globals.namespace.clone()?.constant(global, self)
    }

    pub(crate) fn is_hosted_module(&self, module: Name) -> bool {
        self.globals.namespace.as_ref().is_some_and(|namespace| namespace.has_module(module))
    }

    pub(crate) fn python_version(&self) -> (u8, u8) {
        self.globals.namespace.as_ref().map_or((3, 11), |namespace| namespace.python_version())
    }

    /// The type with the element types that have been settled since it was made.
    pub fn resolve(&self, ty: Type) -> Type {
        self.vars.resolve(ty)
    }

    /// An element type for an empty container, which the first code to store in it will settle.
    pub fn fresh_var(&mut self) -> Type {
        self.vars.fresh()
    }

    /// The fields of an object of one of the library's classes, as a tuple.
    pub fn contents_of(&mut self, object: Type) -> Option<Type> {
        self.prelude.contents_of(object)
    }
}
