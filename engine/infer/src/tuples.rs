//! Tuples, whose length is part of their type.

use jitpad_ir::{Arithmetic, BinaryOp, CodeKind, CompareOp, ErrorKind, Fault, Operator, Scalar, Type, TypeKind, Value};
use jitpad_prelude::LangItem;

use crate::inferrer::{Flow, Inferrer};
use crate::type_names::name_in_errors;

impl Inferrer<'_> {
    /// The items of a tuple, or `None` if the value is not a tuple.
    pub fn items(&mut self, tuple: Value) -> Option<Vec<Value>> {
        let count = self.out.ty(tuple).items()?.len();
        Some((0..count).map(|index| self.field(tuple, index)).collect())
    }

    /// The items of a tuple that `*` unpacks.
    pub fn spread(&mut self, tuple: Value) -> Flow<Vec<Value>> {
        self.items(tuple).map_or_else(|| self.cannot_spread(tuple), Ok)
    }

    pub fn cannot_spread<T>(&mut self, iterable: Value) -> Flow<T> {
        let message = format!("passing a {} with * is not supported in this call", self.out.ty(iterable));
        self.fail(Fault::new(ErrorKind::UnsupportedError, message).with_hint(Some("unpack it into names first")))
    }

    pub fn concat(&mut self, tuples: &[Value]) -> Flow {
        if tuples.iter().any(|&part| self.out.ty(part).items().is_none()) {
            return self.call_item(LangItem::ConcatTuples, tuples);
        }
        let items = tuples.iter().map(|&tuple| self.spread(tuple)).collect::<Flow<Vec<_>>>()?;
        let joined = self.out.tuple(&items.concat());
        if self.code.kind == CodeKind::Prelude { Ok(joined) } else { self.call_item(LangItem::Grown, &[joined]) }
    }

    pub fn unpack(&mut self, items: Value, count: Value, wanted: usize) -> Flow {
        let message = match self.out.ty(items).items().map(<[Type]>::len) {
            None => return self.call_item(LangItem::Unpack, &[items, count]),
            Some(found) if found == wanted => return Ok(items),
            Some(found) if found > wanted => format!("too many values to unpack (expected {wanted})"),
            Some(found) => format!("not enough values to unpack (expected {wanted}, got {found})"),
        };
        self.fail(Fault::new(ErrorKind::ValueError, message))
    }

    /// Whether `wanted in items` involves only constants, as when an overload asks whether a type is one of several.
    pub fn folds_search(&self, items: Value, wanted: Value) -> bool {
        self.out.ty(items).items().is_some() && [items, wanted].iter().all(|&value| self.constant_of(value).is_some())
    }

    pub fn search_constants(&mut self, items: &[Value], wanted: Value) -> Flow {
        let Some((&first, rest)) = items.split_first() else { return Ok(self.out.bool(false)) };
        let equal = self.built_in_operator(CompareOp::Eq.into(), &[first, wanted])?;
        let equal = self.built_in_operator(Operator::Truth, &[equal])?;
        self.if_else(
            equal,
            |this, is_found| if is_found { Ok(this.out.bool(true)) } else { this.search_constants(rest, wanted) },
        )
    }

    pub fn index_tuple(&mut self, tuple: Value, index: Value) -> Flow {
        let items = self.items(tuple).expect("the container is a tuple");
        if matches!(self.kind(index), TypeKind::Record { class, .. } if *class == "slice") {
            return self.slice_tuple(&items, index);
        }
        let index = self.without_enum(index);
        if self.out.ty(index) == Type::big_int() || self.has_member(self.out.ty(index), "__index__") {
            return self.unsupported(format!("indexing a tuple with a {} is not supported", self.out.ty(index)));
        }
        if !self.out.ty(index).scalar().is_some_and(|scalar| scalar.is_integer() || scalar == Scalar::Bool) {
            return self.type_error(format!(
                "tuple indices must be integers or slices, not {}",
                name_in_errors(self.out.ty(index))
            ));
        }
        let length = self.out.int(items.len() as i64);
        let fault = Fault::new(ErrorKind::IndexError, "tuple index out of range");
        let index = self.wrap_index(index, length);
        let is_valid = self.out.is_below(index, length);
        if items.is_empty() || self.out.function.as_integer(is_valid) == Some(0) {
            return self.fail(fault);
        }
        self.out.guard(is_valid, fault, &[]);
        let arms = self.cases(
            items.len(),
            |this, at| this.out.compare_to(CompareOp::Eq, index, at as i128),
            |_, at| Ok(items[at]),
        );
        // An item keeps its type under Numba's arithmetic too, as it does in a loop over `literal_unroll`.
        Ok(self.merge_by(Arithmetic::Python, arms)?[0])
    }

    /// An index as an `int`, counted from the end if it is negative.
    pub fn wrap_index(&mut self, index: Value, length: Value) -> Value {
        let signed = self.out.cast(index, Type::int());
        let zero = self.out.int(0);
        if !self.out.ty(index).scalar().is_some_and(Scalar::is_signed) {
            return signed;
        }
        let is_negative = self.out.compare(CompareOp::Lt, signed, zero);
        let correction = self.out.select(is_negative, length, zero);
        self.out.binary(BinaryOp::Add, signed, correction)
    }

    fn slice_tuple(&mut self, items: &[Value], slice: Value) -> Flow {
        let bound = |index| {
            let bound = self.field(slice, index);
            if *self.kind(bound) == TypeKind::None { Some(None) } else { self.out.function.as_integer(bound).map(Some) }
        };
        let [Some(start), Some(stop), Some(step)] = [0, 1, 2].map(bound) else {
            let tuple = self.out.tuple(items);
            return self.call_item(LangItem::SliceTuple, &[tuple, slice]);
        };
        let length = items.len() as i128;
        let step = step.unwrap_or(1);
        let (first, last) = match step {
            0 => return self.fail(Fault::new(ErrorKind::ValueError, "slice step cannot be zero")),
            1.. => (0, length),
            _ => (length - 1, -1),
        };
        let clamp = |bound: i128| (bound + if bound < 0 { length } else { 0 }).clamp(first.min(last), first.max(last));
        let start = start.map_or(first, clamp);
        let stop = stop.map_or(last, clamp);
        let picked = std::iter::successors(Some(start), |at| Some(at + step)).take_while(|at| (stop - at) * step > 0);
        Ok(self.out.tuple(&picked.map(|at| items[at as usize]).collect::<Vec<_>>()))
    }
}
