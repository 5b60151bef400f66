//! The element types of containers that start empty, or that are later given something new.
//!
//! Each place that makes a container has a variable for each of its type parameters. Inference never changes one. It
//! records *constraints*, which are met between rounds of inference, until a round demands nothing new.

use cranelift_entity::PrimaryMap;
use jitpad_ir::{Arithmetic, Key, Type, TypeKind, TypeVar, Value};
use rustc_hash::FxHashMap;

use crate::lattice::{Constraint, join, mentions};

#[derive(Default)]
pub struct TypeVars {
    values: PrimaryMap<TypeVar, Option<Type>>,
    sites: FxHashMap<(Key, Value, (usize, usize)), TypeVar>,
}

/// A container that holds nothing yet, so that one of its parameters can still change, by way of a variable.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct OpenContainer {
    pub container: Type,
    pub index: usize,
    pub var: TypeVar,
}

impl TypeVars {
    /// The variable of an instruction of a specialisation, by the number of its container and of the parameter.
    pub fn at_site(&mut self, key: &Key, inst: Value, index: (usize, usize)) -> TypeVar {
        // A function that passes a new empty list to itself would otherwise need a new variable for each call.
        fn erase(ty: Type) -> Type {
            match ty.kind() {
                TypeKind::Var(_) => Type::never(),
                _ if ty.has_vars() => ty.map_children(erase),
                _ => ty,
            }
        }
        let key = Key { function: erase(key.function), args: key.args.iter().copied().map(erase).collect(), ..*key };
        *self.sites.entry((key, inst, index)).or_insert_with(|| self.values.push(None))
    }

    pub fn fresh(&mut self) -> Type {
        TypeKind::Var(self.values.push(None)).into()
    }

    pub fn retain_sites(&mut self, can_recur: impl Fn(&Key) -> bool) {
        self.sites.retain(|(key, ..), _| can_recur(key));
    }

    /// What the variable stands for, which is itself until it is settled.
    pub fn value(&self, var: TypeVar) -> Type {
        self.values[var].map_or_else(|| TypeKind::Var(var).into(), |ty| self.resolve(ty))
    }

    pub fn resolve(&self, ty: Type) -> Type {
        match *ty.kind() {
            _ if !ty.has_vars() => ty,
            TypeKind::Var(var) => self.value(var),
            _ => ty.map_children(|child| self.resolve(child)),
        }
    }

    /// Says whether any variable changed.
    pub fn solve(&mut self, mut constraints: Vec<Constraint>, open: &[OpenContainer]) -> bool {
        let mut changed = false;
        let mut next = 0;
        let open: Vec<OpenContainer> =
            open.iter().map(|&it| OpenContainer { container: self.resolve(it.container), ..it }).collect();
        while let Some(&constraint) = constraints.get(next) {
            next += 1;
            match constraint {
                Constraint::Cover(var, ty) => changed |= self.cover(var, ty, &mut constraints),
                Constraint::Widen { container, index, wider } => {
                    let alike = open.iter().filter(|it| it.container == container && it.index == index);
                    constraints.extend(alike.map(|it| Constraint::Cover(it.var, wider)));
                }
            }
        }
        changed
    }

    fn cover(&mut self, var: TypeVar, ty: Type, constraints: &mut Vec<Constraint>) -> bool {
        let old = self.value(var);
        let ty = self.resolve(ty);
        let (var, new) = match (old.kind(), ty.kind()) {
            _ if old == ty => return false,
            (&TypeKind::Var(var), _) => (var, ty),
            (_, &TypeKind::Var(other)) => (other, old),
            _ => (var, join(old, ty, Arithmetic::Python, constraints)),
        };
        let is_progress = new != self.value(var) && !mentions(new, var);
        if is_progress {
            self.values[var] = Some(new);
        }
        is_progress
    }
}

/// Whether a variable is part of the type's own layout, and not behind a reference.
pub fn holds_var(ty: Type) -> bool {
    match ty.kind() {
        TypeKind::Var(_) => true,
        TypeKind::Object { .. } | TypeKind::Buffer(_) | TypeKind::TypeOf(_) => false,
        kind => ty.has_vars() && kind.children().iter().any(|&child| holds_var(child)),
    }
}
