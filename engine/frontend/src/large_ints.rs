//! Constant ints beyond 64 bits, such as `10**23`. Each is a big int, unless it meets a float: Python converts it then,
//! so the float can replace it, in a kernel too. The prelude's `_syntax` module makes that choice.

use jitpad_ir::{Constant, LibraryOp, Type, Value};
use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::{FromPrimitive, Signed, ToPrimitive, Zero};
use ruff_python_ast::{self as ast, Expr, Operator};
use ruff_text_size::{Ranged, TextRange};

use crate::builder::Builder;
use crate::expressions::binary_operator;
use crate::literals::integer_value;

fn is_large(value: &BigInt) -> bool {
    value.to_i64().is_none() && value.to_u64().is_none()
}

/// If `expr` is a large constant, returns it, the nearest float, and whether that float is exact.
fn rounded(expr: &Expr) -> Option<(BigInt, f64, bool)> {
    let value = integer_value(expr).filter(is_large)?;
    let float = value.to_f64().filter(|float| float.is_finite())?;
    let is_exact = BigInt::from_f64(float).as_ref() == Some(&value);
    Some((value, float, is_exact))
}

/// `a / b` for two constants of which one is large, rounded once as Python does.
fn quotient(binary: &ast::ExprBinOp) -> Option<f64> {
    let b = integer_value(&binary.right)?;
    let a = integer_value(&binary.left)?;
    if b.is_zero() || !is_large(&a) && !is_large(&b) {
        return None;
    }
    // Scale so that the quotient has about 63 bits. Its lowest bit is a sticky bit, set if there is a remainder.
    let shift = i32::try_from(63 + b.bits() as i64 - a.bits() as i64).ok().filter(|shift| shift.abs() < 900)?;
    let (quotient, remainder) = (a.abs() << shift.max(0)).div_rem(&(b.abs() << (-shift).max(0)));
    let size = (quotient.to_u64()? | u64::from(!remainder.is_zero())) as f64 * 2f64.powi(-shift);
    Some(if a.is_negative() == b.is_negative() { size } else { -size })
}

impl<'a> Builder<'a, '_> {
    pub fn integer(&mut self, value: &BigInt, range: TextRange) -> Value {
        match (value.to_i64(), value.to_u64()) {
            (Some(signed), _) => self.constant(signed),
            (_, Some(unsigned)) => self.constant(Constant::integer(Type::unsigned_int(), unsigned.into())),
            _ => {
                let digits = self.digits(value);
                self.apply(LibraryOp::HugeLiteral, &[digits], range)
            }
        }
    }

    /// The text from which the prelude makes a big int.
    fn digits(&mut self, value: &BigInt) -> Value {
        self.text(&value.to_str_radix(16))
    }

    pub fn binary(&mut self, binary: &'a ast::ExprBinOp) -> Value {
        if let Some(quotient) = (binary.op == Operator::Div).then(|| quotient(binary)).flatten() {
            return self.constant(quotient);
        }
        let op = binary_operator(binary.op);
        let operands = if rounded(&binary.left).is_some() {
            let right = self.expr(&binary.right);
            [self.operand(&binary.left, right, op.into()), right]
        } else {
            let left = self.expr(&binary.left);
            [left, self.operand(&binary.right, left, op.into())]
        };
        self.apply(op, &operands, binary.range)
    }

    /// Translates one operand of an operator, which may be a large constant. `other` is the other operand, and
    /// `operator` is the operator's name or `compare`.
    pub fn operand(&mut self, expr: &'a Expr, other: Value, operator: &str) -> Value {
        let Some((value, float, is_exact)) = rounded(expr) else { return self.expr(expr) };
        let operands = [self.digits(&value), self.constant(float), self.constant(is_exact), other, self.text(operator)];
        self.apply(LibraryOp::LargeOperand, &operands, expr.range())
    }

    /// Translates an argument if it is a large constant, and otherwise returns `None`.
    pub fn large_argument(&mut self, expr: &Expr, callee: Value) -> Option<Value> {
        let (value, float, _) = rounded(expr)?;
        let operands = [self.digits(&value), self.constant(float), callee];
        Some(self.apply(LibraryOp::LargeArgument, &operands, expr.range()))
    }
}
