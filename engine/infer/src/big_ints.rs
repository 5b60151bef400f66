//! Where ints may outgrow 64 bits.
//!
//! An `int` is a machine word, and overflowing it stops the code. The host then marks the expression as *wide* and runs
//! the code again. A wide operation, and any that is given its result, yields an `int | bigint`. So code that never
//! overflows is compiled as if there were no big ints. The arithmetic itself is in the prelude's `_big` module.

use jitpad_ir::{BinaryOperator, CodeKind, LibraryOp, Operator, Place, Scalar, Type, TypeKind, UnaryOperator, Value};
use jitpad_prelude::LangItem;

use crate::inferrer::{Flow, Inferrer};

impl Inferrer<'_> {
    /// Whether the current instruction, which has these operands, is wide.
    pub fn needs_big_ints(&mut self, operands: &[Value]) -> bool {
        // An overflow in a lazy iterator is reported at the expression that consumes it, so inner expressions count
        // too.
        let has_overflowed = |this: &mut Self| {
            let span = this.out.location.span.filter(|_| this.code.kind != CodeKind::Prelude);
            span.is_some_and(|span| this.context.types().wide.iter().any(|wide| wide.contains(span)))
        };
        let is_given_one = operands.iter().any(|&value| self.out.ty(value).variants().contains(&Type::big_int()));
        (self.mode.options.is_wide || is_given_one || has_overflowed(self))
            && !self.is_numba()
            && self.mode.place == Place::Host
    }

    fn is_python_int(&self, value: Value) -> bool {
        matches!(self.kind(value), TypeKind::Python(scalar) if *scalar != Scalar::F64)
    }

    /// Emits a wide operator on two machine ints. Returns `None` if the usual rule cannot overflow, or does not apply.
    pub fn wide_binary(&mut self, op: BinaryOperator, x: Value, y: Value) -> Option<Flow> {
        use BinaryOperator::{Add, FloorDiv, LShift, MatMul, Mul, Pow, Sub};
        if !self.is_wide || !self.is_python_int(x) || !self.is_python_int(y) || op == MatMul {
            return None;
        }
        if op == Mul && self.is_reduced_at_once() {
            let nothing = self.out.int(0);
            return Some(Ok(self.out.record("_Product", &[x, y, nothing])));
        }
        let has_unsigned = [x, y].iter().any(|&value| self.out.ty(value) == Type::unsigned_int());
        let divides_safely = op == FloorDiv && self.out.function.as_integer(y).is_some_and(|n| n != -1);
        (has_unsigned || matches!(op, Add | Sub | Mul | Pow | LShift | FloorDiv) && !divides_safely).then(|| {
            let name = self.text(op.into());
            self.call_item(LangItem::WideBinary, &[name, x, y])
        })
    }

    pub fn wide_unary(&mut self, op: UnaryOperator, x: Value) -> Option<Flow> {
        let minuend = match op {
            UnaryOperator::Neg => 0,
            UnaryOperator::Invert if self.out.ty(x) == Type::unsigned_int() => -1,
            _ => return None,
        };
        let minuend = self.out.int(minuend);
        self.wide_binary(BinaryOperator::Sub, minuend, x)
    }

    /// Whether the current instruction is the product in `a * b % m`, `(a * b + c) & mask` or the like.
    fn is_reduced_at_once(&self) -> bool {
        let applies = |inst: Value, op| self.source[inst].applies(Operator::Binary(op));
        let is_reduction = |inst: Value| applies(inst, BinaryOperator::Mod) || applies(inst, BinaryOperator::And);
        applies(self.inst, BinaryOperator::Mul)
            && self.sole_operator_on(self.inst).is_some_and(|user| {
                is_reduction(user)
                    || applies(user, BinaryOperator::Add) && self.sole_operator_on(user).is_some_and(is_reduction)
            })
    }

    /// The instruction that has a source value as its first operand, if nothing else can see that value.
    fn sole_operator_on(&self, value: Value) -> Option<Value> {
        let source = self.source;
        // Choosing how to represent a large constant looks only at the other operand's type.
        let is_use =
            |&inst: &Value| source[inst].args.contains(&value) && !source[inst].applies(LibraryOp::LargeOperand);
        let mut users = source.insts().filter(is_use);
        let user = users.next().filter(|_| users.next().is_none())?;
        let is_passed = source.layout.iter().any(|&block| source[block].terminator.operands().any(|it| it == value));
        (!is_passed && !source[user].args[1..].contains(&value)).then_some(user)
    }
}
