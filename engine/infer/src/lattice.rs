//! The type lattice: joining two types into one that holds the values of both.

use jitpad_ir::{Arithmetic, ArrayType, Order, Type, TypeKind, TypeVar};

use crate::promotion::unify_numbers;

/// A requirement on a container's element type, which the compiler solves between iterations of inference.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Constraint {
    /// The variable has to cover this type.
    Cover(TypeVar, Type),
    /// Containers of this type need a wider parameter. Solving can widen those that have not been created yet.
    Widen { container: Type, index: usize, wider: Type },
}

/// A type that holds the values of both `a` and `b`. Python's arithmetic keeps different number types apart in a union,
/// and Numba's unifies them. If the types differ only in that one has an empty container, this adds a constraint that
/// its element type match the other's.
pub fn join(a: Type, b: Type, arithmetic: Arithmetic, constraints: &mut Vec<Constraint>) -> Type {
    if a == b || a == Type::never() {
        return b;
    }
    // Numba never makes a union of numbers, so such a union came from Python, and its numbers keep their types.
    let mixes_numbers =
        |ty: Type| ty.variants().iter().filter(|&&variant| unify_numbers(variant, variant).is_some()).count() > 1;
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

/// A single type that covers both `a` and `b` without being a union, if there is one.
pub fn merge(a: Type, b: Type, arithmetic: Arithmetic, constraints: &mut Vec<Constraint>) -> Option<Type> {
    match (a.kind(), b.kind()) {
        _ if a == b => Some(a),
        // Merging would lose which items belong together, which matters for the types of a signature.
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

/// The constraints that would make two types equal, or `None` if solving variables cannot do that.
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

/// Whether `var` occurs in `ty`.
pub fn mentions(ty: Type, var: TypeVar) -> bool {
    ty.has_vars()
        && (*ty.kind() == TypeKind::Var(var) || ty.kind().children().iter().any(|&child| mentions(child, var)))
}

/// The type that a container stores a value as. Arrays forget their order, so one list can hold arrays of any strides.
pub fn storable(ty: Type) -> Type {
    match *ty.kind() {
        TypeKind::Array(array) => TypeKind::Array(array.strided()).into(),
        TypeKind::Tuple(_) | TypeKind::Union(_) => ty.map_children(storable),
        _ => ty,
    }
}
