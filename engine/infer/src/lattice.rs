//! The type that holds the values of two others.

use jitpad_ir::{Arithmetic, ArrayType, Order, Type, TypeKind, TypeVar};

use crate::promotion::unify_numbers;

/// What a container needs in order to hold something.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Constraint {
    /// The variable has to cover this type.
    Cover(TypeVar, Type),
    /// Containers of this type need a wider parameter. That is possible for those that do not exist yet.
    Widen { container: Type, index: usize, wider: Type },
}

/// Python's table keeps different types apart in a union. Numba's unifies numbers. Where the types differ only in
/// that one has an empty container, this demands that its element type be settled as in the other.
pub fn join(a: Type, b: Type, arithmetic: Arithmetic, constraints: &mut Vec<Constraint>) -> Type {
    if a == b || a == Type::never() {
        return b;
    }
    // Numba has no such union, so it has come from Python, and each number in it keeps its own type.
    let mixes_numbers = |ty: Type| ty.variants().iter().filter(|&&it| unify_numbers(it, it).is_some()).count() > 1;
    let arithmetic = if arithmetic == Arithmetic::Numba && (mixes_numbers(a) || mixes_numbers(b)) {
        Arithmetic::Python
    } else {
        arithmetic
    };
    let mut variants = a.variants().to_vec();
    for &new in b.variants().iter().filter(|new| !a.variants().contains(new)) {
        match variants.iter().enumerate().find_map(|(at, &old)| Some((at, merge(old, new, arithmetic, constraints)?))) {
            Some((at, merged)) => variants[at] = merged,
            None => variants.push(new),
        }
    }
    if variants == a.variants() {
        return a;
    }
    variants.sort();
    variants.dedup();
    Type::union(variants)
}

/// One type, not a union, for both.
pub fn merge(a: Type, b: Type, arithmetic: Arithmetic, constraints: &mut Vec<Constraint>) -> Option<Type> {
    match (a.kind(), b.kind()) {
        _ if a == b => Some(a),
        // Merging would forget which items go together, as the types of a signature do.
        (TypeKind::Tuple(_), TypeKind::Tuple(_)) if is_constant_tuple(a) && is_constant_tuple(b) => None,
        (TypeKind::Tuple(xs), TypeKind::Tuple(ys)) if xs.len() == ys.len() => {
            Some(Type::tuple(xs.iter().zip(ys).map(|(&x, &y)| join(x, y, arithmetic, constraints))))
        }
        (&TypeKind::Array(x), &TypeKind::Array(y)) => {
            let order = if x.order == y.order { x.order } else { Order::Any };
            let is_permuted = order == Order::Any && !(x.has_c_axes() && y.has_c_axes());
            let is_empty = x.is_empty && y.is_empty;
            let [x, y] = [x, y].map(|array| ArrayType { order, is_permuted, is_empty, ..array });
            (x == y).then(|| TypeKind::Array(x).into())
        }
        _ if a.has_vars() || b.has_vars() => unify(a, b).map(|found| constraints.extend(found)).map(|()| a),
        _ if arithmetic == Arithmetic::Numba => unify_numbers(a, b),
        _ => None,
    }
}

fn is_constant_tuple(ty: Type) -> bool {
    !ty.has_vars() && ty.is_singleton()
}

/// What would make two types equal, if settling variables can.
pub fn unify(a: Type, b: Type) -> Option<Vec<Constraint>> {
    match (a.kind(), b.kind()) {
        _ if a == b => Some(Vec::new()),
        (_, &TypeKind::Var(var)) => (!mentions(a, var)).then(|| vec![Constraint::Cover(var, a)]),
        (TypeKind::Var(_), _) => unify(b, a),
        _ if a.map_children(|_| Type::never()) != b.map_children(|_| Type::never()) => None,
        (x, y) => x
            .children()
            .iter()
            .zip(y.children())
            .map(|(&x, &y)| unify(x, y))
            .collect::<Option<Vec<_>>>()
            .map(|all| all.concat()),
    }
}

pub fn mentions(ty: Type, var: TypeVar) -> bool {
    ty.has_vars()
        && (*ty.kind() == TypeKind::Var(var) || ty.kind().children().iter().any(|&child| mentions(child, var)))
}

/// The type under which a container keeps a value. Arrays of any strides then go in the same list.
pub fn storable(ty: Type) -> Type {
    match *ty.kind() {
        TypeKind::Array(array) => TypeKind::Array(array.strided()).into(),
        TypeKind::Tuple(_) | TypeKind::Union(_) => ty.map_children(storable),
        _ => ty,
    }
}
