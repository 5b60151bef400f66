//! Assignment to an array's `shape`. A native array is a value, so only the variable that is assigned through can
//! change. That is all that Python changes too, provided that nothing else refers to the same array object.

use jitpad_ir::{Attr, Op, Operator, PyOp, Subscript, SyntaxOp, Type, TypeKind, Value};
use jitpad_prelude::LangItem;

use crate::inferrer::{Flow, Inferrer};
use crate::promotion::complex_part;

impl Inferrer<'_> {
    /// Returns the new value of the variable that holds `object`.
    pub fn set_shape(&mut self, object: Value, shape: Value) -> Flow {
        if self.out.ty(object).array().is_none() {
            return self.assign_to(object, "shape".into(), shape).map(|_| object);
        }
        let array = self.source[self.inst].args[0];
        if !self.is_new_array(array) || !self.has_no_alias(array) {
            return self.unsupported(
                "assigning to the shape of an array that may have other names is not supported; use reshape",
            );
        }
        self.call_item(LangItem::WithShape, &[object, shape])
    }

    /// The type of a source value, if it has been translated.
    fn source_type(&self, value: Value) -> Option<Type> {
        self.source
            .as_constant(value)
            .map(|constant| constant.ty)
            .or(self.values[value].map(|typed| self.out.ty(typed)))
    }

    fn is_source_array(&self, value: Value) -> bool {
        self.source_type(value).is_some_and(|ty| ty.array().is_some())
    }

    /// Whether a source value is made of numbers alone, or also of arrays. No method of the user's can then be involved.
    fn is_numeric(&self, value: Value, may_be_array: bool) -> bool {
        fn is_number(ty: Type) -> bool {
            let is_scalar = ty.scalar().is_some_and(|scalar| !scalar.is_address()) || complex_part(ty).is_some();
            is_scalar
                || matches!(ty.kind(), TypeKind::TypeOf(_))
                || ty.items().is_some_and(|items| items.iter().copied().all(is_number))
        }
        may_be_array && self.is_source_array(value) || self.source_type(value).is_some_and(is_number)
    }

    /// Whether a source value is an array object that its instruction has just made.
    fn is_new_array(&self, value: Value) -> bool {
        let Some(inst) = self.source.as_inst(value) else { return false };
        match inst.op {
            Op::Apply(PyOp::Operator(Operator::Binary(_) | Operator::Unary(_) | Operator::Compare(_))) => {
                inst.args.iter().all(|&arg| self.is_numeric(arg, true))
            }
            Op::Apply(PyOp::Operator(Operator::Subscript(Subscript::GetItem))) => self.is_source_array(inst.args[0]),
            Op::Apply(PyOp::Syntax(SyntaxOp::Field)) => {
                let unpacked = self.source.as_inst(inst.args[0]).filter(|inst| inst.applies(SyntaxOp::Unpack));
                unpacked.is_some_and(|unpacked| self.is_source_array(unpacked.args[0]))
            }
            Op::Apply(PyOp::Syntax(SyntaxOp::SetShape)) => true,
            Op::CallValue(_) => {
                let callee = self.source_type(inst.args[0]).and_then(Type::function);
                let is_numpys =
                    callee.is_some_and(|it| self.context.codes()[it.code].attrs.contains(Attr::ArrayFunction));
                is_numpys && inst.args[1..].iter().all(|&arg| self.is_numeric(arg, false))
            }
            _ => false,
        }
    }

    /// Whether every other use of a source value only looks at the array or changes its elements.
    fn has_no_alias(&self, array: Value) -> bool {
        let source = self.source;
        let is_passed = source.layout.iter().any(|&block| source[block].terminator.operands().any(|it| it == array));
        let only_looks = |user: Value| match &source[user].op {
            Op::Attribute(name) => matches!(name.as_str(), "shape" | "size" | "ndim" | "dtype"),
            Op::Apply(PyOp::Operator(Operator::Subscript(_))) => self.is_source_array(source[user].args[0]),
            Op::Apply(PyOp::Operator(Operator::Binary(_) | Operator::Unary(_) | Operator::Compare(_))) => {
                self.is_new_array(user)
            }
            _ => false,
        };
        !is_passed
            && source.insts().filter(|&user| user != self.inst && source[user].args.contains(&array)).all(only_looks)
    }
}
