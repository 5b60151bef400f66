//! The element types of containers that start empty, or that later receive a value of a new type.
//!
//! Each instruction that creates a container has a variable for each type parameter. Inference never changes a
//! variable. It records *constraints*, which are solved between iterations of inference until no new ones arise.

use cranelift_entity::PrimaryMap;
use jitpad_ir::{Arithmetic, Key, Type, TypeKind, TypeVar, Value};
use rustc_hash::FxHashMap;

use crate::lattice::{Constraint, join, mentions};

/// The solutions of all type variables, and the variables of each instruction that creates a container.
#[derive(Default)]
pub struct TypeVars {
    values: PrimaryMap<TypeVar, Option<Type>>,
    sites: FxHashMap<(Key, Value, (usize, usize)), TypeVar>,
}

/// A container that the code being compiled creates. Its parameter `index` can still be widened, by solving `var`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct OpenContainer {
    pub container: Type,
    pub index: usize,
    pub var: TypeVar,
}

impl TypeVars {
    /// The variable for an instruction of a specialisation. `index` is the number of the container within the
    /// instruction, and the number of the type parameter.
    pub fn at_site(&mut self, key: &Key, inst: Value, index: (usize, usize)) -> TypeVar {
        // Erase variables from the key. A function that passes a new empty list to itself would otherwise need a new
        // variable for each call.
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

    /// The variable's solution, or the variable itself if it is unsolved.
    pub fn value(&self, var: TypeVar) -> Type {
        self.values[var].map_or_else(|| TypeKind::Var(var).into(), |ty| self.resolve(ty))
    }

    /// Replaces each solved variable in a type by its solution.
    pub fn resolve(&self, ty: Type) -> Type {
        match *ty.kind() {
            _ if !ty.has_vars() => ty,
            TypeKind::Var(var) => self.value(var),
            _ => ty.map_children(|child| self.resolve(child)),
        }
    }

    /// Widens variables to satisfy the constraints. Returns whether any variable changed.
    pub fn solve(&mut self, mut constraints: Vec<Constraint>, open: &[OpenContainer]) -> bool {
        let mut changed = false;
        let mut next = 0;
        let open: Vec<OpenContainer> =
            open.iter().map(|&open| OpenContainer { container: self.resolve(open.container), ..open }).collect();
        while let Some(&constraint) = constraints.get(next) {
            next += 1;
            match constraint {
                Constraint::Cover(var, ty) => changed |= self.cover(var, ty, &mut constraints),
                Constraint::Widen { container, index, wider } => {
                    let alike = open.iter().filter(|open| open.container == container && open.index == index);
                    constraints.extend(alike.map(|open| Constraint::Cover(open.var, wider)));
                }
            }
        }
        changed
    }

    /// Replaces the solutions of these containers' variables. That drops a container type which the code no longer
    /// makes.
    pub fn revise(&mut self, open: &[OpenContainer], change: impl Fn(Type) -> Type) {
        for &OpenContainer { var, .. } in open {
            self.values[var] = self.values[var].map(&change);
        }
    }

    /// Widens `var` to cover `ty`, which may add constraints. Returns whether a variable changed.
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
