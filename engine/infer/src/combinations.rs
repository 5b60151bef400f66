//! Compiling an operation for each combination of the types that its operands may have.

use jitpad_ir::{BinaryOp, ErrorKind, Fault, Op, Scalar, Type, TypeKind, Value};

use crate::inferrer::{Flow, Inferrer};

/// Emits an operation on operands that are not unions.
type Operation<'o, 'a> = &'o mut dyn FnMut(&mut Inferrer<'a>, &[Value]) -> Flow;

/// Up to this many combinations are all compiled. Beyond that, only the likely ones are.
const MAX_CASES: usize = 256;
const MAX_LIKELY_CASES: usize = 1024;
const TOO_MANY: &str = "these values can have too many combinations of types";

/// The number of combinations of these types' variants, including the variants inside tuples.
pub fn count_cases(types: impl IntoIterator<Item = Type>) -> usize {
    let own = |ty: Type| ty.items().map_or(ty.variants().len(), |items| count_cases(items.iter().copied()));
    types.into_iter().map(own).fold(1, usize::saturating_mul)
}

/// Whether two operands of an operation are likely to have these types. An array from a file may have any dtype and any
/// number of axes, but it usually meets an array of the same kind or a scalar, unless both are of the commonest kinds.
fn is_likely_pair(a: Type, b: Type) -> bool {
    let form = |ty: Type| match *ty.kind() {
        TypeKind::Array(array) => Some((array.dtype, array.ndim)),
        TypeKind::Scalar(_) => Some((ty, 0)),
        _ => None,
    };
    let Some((a, b)) = form(a).zip(form(b)) else { return true };
    let is_common = |(dtype, ndim): (Type, u8)| {
        matches!((dtype.scalar(), ndim), (Some(Scalar::F64), ..=3) | (Some(Scalar::I64), ..=1))
    };
    a.0 == b.0 && (a.1 == b.1 || a.1 == 0 || b.1 == 0) || is_common(a) && is_common(b)
}

impl<'a> Inferrer<'a> {
    /// Emits `operation` once for each combination of the values' variants.
    pub fn split_all(&mut self, values: &[Value], operation: Operation<'_, 'a>) -> Flow {
        let values = &values.iter().map(|&value| self.unbox(value)).collect::<Flow<Vec<_>>>()?;
        let Some(&union) = values.iter().find(|&&value| self.out.ty(value).is_union()) else {
            return operation(self, values);
        };
        let mut others: Vec<Value> = values.iter().copied().filter(|&value| value != union).collect();
        others.sort();
        others.dedup();
        let own = self.out.ty(union);
        let others: Vec<Type> = others.iter().map(|&value| self.out.ty(value)).collect();
        let cases = |fits: fn(Type, Type) -> bool| {
            let beside = |variant, other: &Type| {
                other.variants().iter().filter(|&&theirs| !other.is_union() || fits(variant, theirs)).count()
            };
            let each =
                |&variant: &Type| others.iter().map(|other| beside(variant, other)).fold(1, usize::saturating_mul);
            own.variants().iter().map(each).fold(0, usize::saturating_add)
        };
        let has_too_many = cases(|_, _| true) > MAX_CASES;
        if has_too_many && cases(is_likely_pair) > MAX_LIKELY_CASES {
            return self.unsupported(TOO_MANY);
        }
        self.split(union, &mut |this, narrow| {
            let narrowed = values.iter().map(|&value| match value {
                _ if value == union => Ok(narrow),
                _ if has_too_many => this.keep_likely(this.narrowest(value), this.out.ty(narrow)),
                _ => Ok(value),
            });
            let values = narrowed.collect::<Flow<Vec<_>>>()?;
            this.split_all(&values, operation)
        })
    }

    /// Emits `operation` once, with the values as they are.
    pub fn keep_unions(&mut self, values: &[Value], operation: Operation<'_, 'a>) -> Flow {
        operation(self, values)
    }

    /// Narrows a union to the variants that are likely with an operand of type `beside`. The others raise
    /// `UnsupportedError`.
    fn keep_likely(&mut self, value: Value, beside: Type) -> Flow {
        let ty = self.out.ty(value);
        let likely: Vec<Type> =
            ty.variants().iter().copied().filter(|&variant| is_likely_pair(beside, variant)).collect();
        if !ty.is_union() || likely.len() == ty.variants().len() {
            return Ok(value);
        }
        let hint = "load each array into a global variable first, so that its type is known";
        let refusal = Fault::new(ErrorKind::UnsupportedError, TOO_MANY).with_hint(Some(hint));
        if likely.is_empty() {
            return self.fail(refusal);
        }
        let mut is_likely = self.out.bool(false);
        for &variant in &likely {
            let holds = self.out.test(Op::Holds(variant), &[value]);
            is_likely = self.out.binary(BinaryOp::Or, is_likely, holds);
        }
        self.out.guard(is_likely, refusal, &[]);
        Ok(self.narrow(value, &likely))
    }

    /// Like [`Inferrer::split_all`], but also splits the items of tuples, such as a ufunc's operands.
    pub fn split_within_tuples(&mut self, values: &[Value], operation: Operation<'_, 'a>) -> Flow {
        self.split_all(values, &mut |this, values| {
            let holds_union =
                |&value: &Value| this.out.ty(value).items().is_some_and(|items| items.iter().any(|ty| ty.is_union()));
            let Some(at) = values.iter().position(holds_union) else { return operation(this, values) };
            let items = this.out.fields(values[at]);
            this.split_all(&items, &mut |this, items| {
                let mut values = values.to_vec();
                values[at] = this.out.tuple(items);
                this.split_within_tuples(&values, operation)
            })
        })
    }
}
