//! Converts a value to a wider type, or to another type of number.

use jitpad_ir::{Arithmetic, Op, Type, TypeKind, Value};

use crate::inferrer::{Flow, Inferrer};
use crate::lattice::{join, merge};
use crate::recursive_types::{has_box, is_boxable};

impl Inferrer<'_> {
    pub fn join(&mut self, a: Type, b: Type) -> Type {
        join(a, b, self.mode.options.arithmetic, &mut self.findings.constraints)
    }

    /// Converts a value to a supertype: a type `to` that is unchanged by joining it with the value's type.
    pub fn coerce(&mut self, value: Value, to: Type) -> Flow {
        let from = self.out.ty(value);
        if from.variants().iter().all(|variant| to.variants().contains(variant)) {
            return Ok(self.out.emit(Op::Retag, &[value], to));
        }
        if from.is_union() {
            return self.split_variants(value, &mut |this, variant| this.coerce(variant, to));
        }
        let find_variant = |arithmetic| {
            to.variants()
                .iter()
                .copied()
                .find(|&variant| merge(variant, from, arithmetic, &mut Vec::new()) == Some(variant))
        };
        let Some(variant) = find_variant(Arithmetic::Python).or_else(|| find_variant(self.mode.options.arithmetic))
        else {
            if has_box(to) && is_boxable(from) {
                let boxed = self.box_where(value, &|_| true)?;
                return self.coerce(boxed, to);
            }
            // The type variables are about to be solved, and the function will then be inferred again.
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

    /// Converts a real or complex number as C would. A complex number converts only to another complex type.
    pub fn cast_number(&mut self, value: Value, to: Type) -> Value {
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
    pub fn convert_numbers(&mut self, value: Value, rule: fn(Type) -> Type) -> Flow {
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
