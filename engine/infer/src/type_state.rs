//! What inference knows about types, across all functions.

use indexmap::IndexSet;
use jitpad_ir::{Name, Scalar, Span, Type, TypeKind, UserClass};
use jitpad_prelude::{Annotation, Class};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::class_table::{AttributeSlot, ClassTable};
use crate::results::ArrayKind;
use crate::type_names::{class_value, instantiate};
use crate::type_vars::TypeVars;

/// The type variables and caches that all specialisations share.
#[derive(Default)]
pub struct TypeState {
    pub vars: TypeVars,
    pub classes: ClassTable,
    /// The kinds of array that the user's code has made views of.
    pub viewed: FxHashSet<ArrayKind>,
    /// The expressions that have overflowed, and are therefore compiled with big ints.
    pub wide: FxHashSet<Span>,
    /// Each signature that a function has been converted to, with that function. The position is its number.
    pub numbered_functions: IndexSet<(Type, Type)>,
    contents: FxHashMap<Type, Type>,
}

impl TypeState {
    /// See [`ClassTable::contents`].
    pub fn instance_contents(&self, class: UserClass) -> Type {
        self.classes.contents(class, &self.vars)
    }

    /// Where a class's instances keep an attribute, if any of them can have it.
    pub fn slot(&self, class: UserClass, name: Name) -> Option<AttributeSlot> {
        self.classes.slot(class, name, &self.vars)
    }

    /// The fields of a heap object, as a tuple, from the annotations of its class.
    pub fn contents_of(&mut self, object: Type) -> Option<Type> {
        if let Some(&known) = self.contents.get(&object) {
            return Some(known);
        }
        let TypeKind::Object { class, params } = object.kind() else { return None };
        let contents = Type::tuple(annotated_types(Class::find(class)?.field_types, params)?);
        self.contents.insert(object, contents);
        Some(contents)
    }
}

/// The types that annotations stand for, given the type arguments of their class.
fn annotated_types(annotations: &[Annotation], params: &[Type]) -> Option<Vec<Type>> {
    let one = |annotation: &Annotation| match *annotation {
        Annotation::Param(index) => params.get(index).copied(),
        Annotation::Named(name @ ("_ptr" | "_ref")) => name[1..].parse::<Scalar>().ok().map(Type::from),
        Annotation::Named(name) if let TypeKind::TypeOf(ty) = class_value(name) => Some(ty),
        Annotation::Named(name) => Some(instantiate(name.into(), Vec::new())),
        Annotation::Generic(name, args) => Some(instantiate(name.into(), annotated_types(args, params)?)),
        Annotation::Other => None,
    };
    annotations.iter().map(one).collect()
}
