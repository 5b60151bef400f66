//! Tracks the kinds of array that user code has made views of.
//!
//! An array is a value with no identity, so `a[:]` and `a` look the same to `is`. If no such view has been made, two
//! arrays that look the same are the same array. Otherwise the prelude raises `UnsupportedError` for the test.

use jitpad_ir::{ArrayType, Attr, CodeKind, Op, Order, Subscript, Type, TypeKind, Value};

use crate::inferrer::Inferrer;
use crate::results::ArrayKind;
use crate::type_names::class_of;

fn kinds(array: ArrayType) -> impl Iterator<Item = ArrayKind> {
    let orders =
        [Order::C, Order::F].into_iter().filter(move |&order| array.order == order || array.order == Order::Any);
    orders.map(move |order| (array.dtype, array.ndim, order))
}

impl Inferrer<'_> {
    /// Records the kind of `result`, if the current instruction may have made it as a view of a whole array.
    pub fn note_view(&mut self, result: Value) {
        let ty = self.out.ty(result);
        let mut arrays = ty.variants().iter().filter_map(|variant| variant.array()).peekable();
        if arrays.peek().is_some() && self.code.kind != CodeKind::Prelude && self.may_make_whole_view() {
            let viewed: Vec<ArrayKind> = arrays.flat_map(kinds).collect();
            let inst = &self.source[self.inst];
            let indexed = (inst.applies(Subscript::GetItem)).then(|| self.value(inst.args[0]));
            let ndim = indexed.and_then(|container| self.out.ty(container).array()).map(|array| array.ndim);
            self.findings.whole_views.extend(viewed.iter().filter(|kind| ndim.is_none_or(|ndim| ndim == kind.1)));
            self.context.types().viewed.extend(viewed);
        }
    }

    /// Whether an array of this type may be a view of a whole array. A negative answer is recorded as a dependency.
    pub fn may_be_view(&mut self, array: ArrayType) -> bool {
        let is_viewed = kinds(array).any(|kind| self.context.types().viewed.contains(&kind));
        self.dependencies.unviewed.extend(kinds(array).filter(|_| !is_viewed));
        is_viewed
    }

    /// Whether the current instruction may return a view that covers the whole of an array.
    fn may_make_whole_view(&mut self) -> bool {
        let source = self.source;
        let inst = &self.source[self.inst];
        match inst.op {
            Op::Attribute(_) => self.may_be_array(inst.args[0]),
            _ if inst.applies(Subscript::GetItem) && self.may_be_array(inst.args[0]) => {
                let index = self.value(inst.args[1]);
                let items = self.items(index).unwrap_or_else(|| vec![index]);
                !items.into_iter().any(|item| self.excludes_elements(item))
            }
            Op::CallValue(_) => {
                let callee = self.value(inst.args[0]);
                let function = match self.kind(callee) {
                    TypeKind::Record { class, fields } if *class == "method" => fields[0].function(),
                    _ => self.out.ty(callee).function(),
                };
                let may_view =
                    function.is_some_and(|function| self.context.codes()[function.code].attrs.contains(Attr::MayView));
                // A view of a temporary, as in `np.arange(6).reshape(2, 3)`, cannot be compared with the original.
                let receiver = source.as_inst(inst.args[0]).filter(|inst| matches!(inst.op, Op::Attribute(_)));
                let maker = receiver
                    .and_then(|inst| source.as_inst(inst.args[0]))
                    .filter(|inst| matches!(inst.op, Op::CallValue(_)));
                let is_temporary = maker.is_some_and(|maker| !maker.args.iter().any(|&arg| self.may_be_array(arg)));
                may_view && !is_temporary
            }
            _ => false,
        }
    }

    fn may_be_array(&mut self, source: Value) -> bool {
        let value = self.value(source);
        self.out.ty(value).variants().iter().any(|variant| variant.array().is_some())
    }

    /// Whether this component of an index is certain to give a copy, or a view that lacks some of the elements.
    fn excludes_elements(&mut self, item: Value) -> bool {
        match class_of(self.out.ty(item)).as_str() {
            "list" | "ndarray" => true,
            "slice" => {
                let [start, stop] = [0, 1].map(|at| self.field(item, at));
                let [start, stop] = [start, stop].map(|bound| self.out.function.as_integer(bound));
                self.kind(item).children()[2] == Type::none() && (start > Some(0) || stop.is_some_and(|stop| stop < 0))
            }
            _ => self.out.function.as_integer(item).is_some_and(|index| !(-1..=0).contains(&index)),
        }
    }
}
