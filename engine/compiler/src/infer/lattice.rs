//! The type that holds the values of two others, and converting a value to it.

use jitpad_ir::{Arithmetic, ArrayType, Op, Order, Type, TypeKind, Value};

use super::promotion::unify_numbers;
use super::{Flow, Inferrer};
use crate::vars::{Demand, unify};

/// Python's table keeps different types apart in a union. Numba's unifies numbers. Where the types differ only in
/// that one has an empty container, this demands that its element type be settled as in the other.
pub fn join(a: Type, b: Type, arithmetic: Arithmetic, demands: &mut Vec<Demand>) -> Type {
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
        match variants.iter().enumerate().find_map(|(at, &old)| Some((at, merge(old, new, arithmetic, demands)?))) {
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
fn merge(a: Type, b: Type, arithmetic: Arithmetic, demands: &mut Vec<Demand>) -> Option<Type> {
    match (a.kind(), b.kind()) {
        _ if a == b => Some(a),
        // Merging would forget which items go together, as the types of a signature do.
        (TypeKind::Tuple(_), TypeKind::Tuple(_)) if is_constant_tuple(a) && is_constant_tuple(b) => None,
        (TypeKind::Tuple(xs), TypeKind::Tuple(ys)) if xs.len() == ys.len() => {
            Some(Type::tuple(xs.iter().zip(ys).map(|(&x, &y)| join(x, y, arithmetic, demands))))
        }
        (&TypeKind::Array(x), &TypeKind::Array(y)) => {
            let order = if x.order == y.order { x.order } else { Order::Any };
            let is_permuted = order == Order::Any && !(x.has_c_axes() && y.has_c_axes());
            let is_empty = x.is_empty && y.is_empty;
            let [x, y] = [x, y].map(|array| ArrayType { order, is_permuted, is_empty, ..array });
            (x == y).then(|| TypeKind::Array(x).into())
        }
        _ if a.has_vars() || b.has_vars() => unify(a, b).map(|found| demands.extend(found)).map(|()| a),
        _ if arithmetic == Arithmetic::Numba => unify_numbers(a, b),
        _ => None,
    }
}

fn is_constant_tuple(ty: Type) -> bool {
    !ty.has_vars() && ty.is_singleton()
}

impl Inferrer<'_> {
    pub(super) fn join(&mut self, a: Type, b: Type) -> Type {
        join(a, b, self.mode.options.arithmetic, &mut self.facts.demands)
    }

    /// Converts a value to a type that joining it with leaves unchanged.
    pub(super) fn coerce(&mut self, value: Value, to: Type) -> Flow {
        let from = self.out.ty(value);
        if from.variants().iter().all(|variant| to.variants().contains(variant)) {
            return Ok(self.out.emit(Op::Retag, &[value], to));
        }
        if from.is_union() {
            return self.split(value, &mut |this, variant| this.coerce(variant, to));
        }
        let taker = |arithmetic| {
            to.variants().iter().copied().find(|&it| merge(it, from, arithmetic, &mut Vec::new()) == Some(it))
        };
        let Some(variant) = taker(Arithmetic::Python).or_else(|| taker(self.mode.options.arithmetic)) else {
            // Empty containers are about to be settled, and the function will then be inferred again.
            return if from.has_vars() || to.has_vars() {
                Ok(self.out.zeroed(to))
            } else {
                self.bug(format_args!("{from} is no {to}"))
            };
        };
        let converted = match (from.kind(), variant.kind()) {
            (TypeKind::Array(_), _) => self.out.emit(Op::Reinterpret, &[value], variant),
            (_, TypeKind::Tuple(items)) => {
                let fields = self.out.fields(value).into_iter().zip(items);
                let fields = fields.map(|(field, &ty)| self.coerce(field, ty)).collect::<Flow<Vec<_>>>()?;
                self.out.emit(Op::Make, &fields, variant)
            }
            _ if from.has_vars() || variant.has_vars() => self.out.zeroed(variant),
            _ => self.cast_number(value, variant),
        };
        Ok(self.out.emit(Op::Retag, &[converted], to))
    }

    /// Converts a real or complex number as C would. A complex number can only become another.
    pub(super) fn cast_number(&mut self, value: Value, to: Type) -> Value {
        let Some(&[part, _]) = to.fields() else { return self.out.cast(value, to) };
        let parts = if self.out.ty(value).scalar().is_some() {
            vec![value, self.out.zeroed(part)]
        } else {
            self.out.fields(value)
        };
        let parts: Vec<Value> = parts.into_iter().map(|value| self.out.cast(value, part)).collect();
        self.out.emit(Op::Make, &parts, to)
    }

    /// Gives each number in a value, tuples and unions included, the type that `rule` picks for it.
    pub(super) fn convert_numbers(&mut self, value: Value, rule: fn(Type) -> Type) -> Flow {
        fn changes(ty: Type, rule: fn(Type) -> Type) -> bool {
            match ty.kind() {
                TypeKind::Tuple(inner) | TypeKind::Union(inner) => inner.iter().any(|&ty| changes(ty, rule)),
                _ => rule(ty) != ty,
            }
        }
        let ty = self.out.ty(value);
        match ty.kind() {
            _ if !changes(ty, rule) => Ok(value),
            TypeKind::Union(_) => self.split(value, &mut |this, variant| this.convert_numbers(variant, rule)),
            TypeKind::Tuple(_) => {
                let items = self.out.fields(value).into_iter().map(|item| self.convert_numbers(item, rule));
                let items = items.collect::<Flow<Vec<_>>>()?;
                Ok(self.out.tuple(&items))
            }
            _ => Ok(self.cast_number(value, rule(ty))),
        }
    }
}
