//! Operators on scalars, under both Python's and Numba's arithmetic. Those that need a loop or the math library are in
//! the prelude.

use jitpad_ir::{
    Arithmetic, Attr, BinaryOp, BinaryOperator, CodeKind, CompareOp, Constant, ErrorKind, Fault, Inst, Op, Place,
    Scalar, Type, TypeKind, UnaryOp, UnaryOperator, Value,
};
use jitpad_prelude::LangItem;

use crate::inferrer::{Flow, Inferrer};
use crate::promotion::{in_numba, promote};

fn overflow() -> Fault {
    Fault::overflow()
        .with_hint(Some("use floats, reduce modulo something first, or put it under @njit, where ints wrap"))
}

/// The fault that makes speculative code bail out where NumPy would issue a warning.
fn numpy_warning(what: &str) -> Fault {
    Fault::new(ErrorKind::UnsupportedError, format!("NumPy has to warn of {what}"))
}

impl Inferrer<'_> {
    /// Whether integer arithmetic has to bail out where NumPy would warn. For floats, the host reads the processor's
    /// exception flags instead.
    fn detects_numpy_warnings(&self) -> bool {
        self.mode.is_speculative && !self.is_numba()
    }

    pub fn is_numba(&self) -> bool {
        self.mode.options.arithmetic == Arithmetic::Numba
    }

    /// Whether values of this type follow Python's own rules, raising where NumPy and Numba would not.
    fn is_strict(&self, ty: Type) -> bool {
        !self.is_numba() && matches!(ty.kind(), TypeKind::Python(_))
    }

    /// Whether dividing by a zero of this type raises.
    pub fn raises_on_zero(&self, ty: Type) -> bool {
        if self.is_numba() { !self.mode.options.quiet_division } else { self.is_strict(ty) }
    }

    fn scalar_of(&self, value: Value) -> Scalar {
        self.out.ty(value).scalar().expect("the operand is a scalar")
    }

    /// Emits a binary operator. Returns `None` unless both operands are scalars and the operator applies to them.
    pub fn scalar_binary(&mut self, op: BinaryOperator, x: Value, y: Value) -> Option<Flow> {
        let common = promote(self.out.ty(x), self.out.ty(y), self.mode.options.arithmetic)?;
        let ty = self.operand_type(op, common, x)?;
        if op == BinaryOperator::Pow {
            return Some(self.power(x, y, ty));
        }
        if op == BinaryOperator::TrueDiv && self.is_strict(common) && !common.scalar()?.is_float() {
            return Some(self.call_item(LangItem::DivideInts, &[x, y]));
        }
        // `&` needs no range check: a negative operand has the right bits even when it is cast to unsigned.
        let is_unchecked = op == BinaryOperator::And && self.is_strict(ty);
        let [x, y] = [x, y].map(|value| if is_unchecked { self.out.cast(value, ty) } else { self.fit(value, ty) });
        let scalar = ty.scalar()?;
        Some(Ok(match op {
            BinaryOperator::Add if scalar == Scalar::Bool => self.out.binary(BinaryOp::Or, x, y),
            BinaryOperator::Mul if scalar == Scalar::Bool => self.out.binary(BinaryOp::And, x, y),
            BinaryOperator::Add => self.checked(BinaryOp::Add, x, y),
            BinaryOperator::Sub => self.checked(BinaryOp::Sub, x, y),
            BinaryOperator::Mul => self.checked(BinaryOp::Mul, x, y),
            BinaryOperator::And => self.out.binary(BinaryOp::And, x, y),
            BinaryOperator::Or => self.out.binary(BinaryOp::Or, x, y),
            BinaryOperator::Xor => self.out.binary(BinaryOp::Xor, x, y),
            BinaryOperator::LShift | BinaryOperator::RShift => self.shift(op == BinaryOperator::LShift, x, y),
            BinaryOperator::TrueDiv => {
                self.check_divisor(y, "float division by zero");
                self.out.binary(BinaryOp::Div, x, y)
            }
            BinaryOperator::Mod if scalar.is_float() => {
                self.check_divisor(y, "float modulo");
                return Some(self.call_item(LangItem::FloatMod, &[x, y]));
            }
            BinaryOperator::FloorDiv if scalar.is_float() => {
                self.check_divisor(y, "float floor division by zero");
                return Some(self.call_item(LangItem::FloatFloordiv, &[x, y]));
            }
            BinaryOperator::Mod | BinaryOperator::FloorDiv => self.floor_divide(op == BinaryOperator::Mod, x, y),
            BinaryOperator::MatMul | BinaryOperator::Pow => unreachable!("handled above"),
        }))
    }

    /// Emits a comparison. Returns `None` unless both operands are scalars.
    pub fn scalar_comparison(&mut self, op: CompareOp, x: Value, y: Value) -> Option<Flow> {
        let common = promote(self.out.ty(x), self.out.ty(y), self.mode.options.arithmetic)?;
        Some(self.compare_scalars(op, x, y, common))
    }

    /// The type that an operator works in, given the promoted type of its operands.
    fn operand_type(&self, op: BinaryOperator, common: Type, left: Value) -> Option<Type> {
        use BinaryOperator::{Add, And, LShift, MatMul, Mul, Or, RShift, Sub, TrueDiv, Xor};
        let scalar = common.scalar()?;
        let is_numpy = !self.is_numba() && !self.is_strict(common);
        Some(match op {
            MatMul => return None,
            And | Or | Xor | LShift | RShift if scalar.is_float() => return None,
            And | Or | Xor => common,
            LShift | RShift if self.is_numba() && self.scalar_of(left).is_unsigned() => Scalar::U64.into(),
            LShift | RShift if self.is_numba() => Type::int(),
            TrueDiv if !scalar.is_float() && is_numpy => Scalar::F64.into(),
            TrueDiv if !scalar.is_float() => Type::float(),
            _ if scalar != Scalar::Bool => common,
            _ if !is_numpy => Type::int(),
            Add | Mul => common,
            Sub => return None,
            _ => Scalar::I8.into(),
        })
    }

    /// Converts an operand to `to`. Under Python's arithmetic, this raises if a Python int is out of range for the
    /// type.
    pub fn fit(&mut self, value: Value, to: Type) -> Value {
        let from = self.scalar_of(value);
        let scalar = to.scalar().expect("the type is a scalar");
        let converted = self.out.cast(value, to);
        if self.is_strict(self.out.ty(value)) && from.is_integer() && scalar.is_integer() && from != scalar {
            let least = scalar.range().start().max(from.range().start()).to_owned();
            let most = scalar.range().end().min(from.range().end()).to_owned();
            let above = self.out.compare_to(CompareOp::Ge, value, least);
            let below = self.out.compare_to(CompareOp::Le, value, most);
            let fits = self.out.binary(BinaryOp::And, above, below);
            match (self.is_strict(to), from) {
                (true, _) => self.out.guard(fits, overflow(), &[]),
                (false, Scalar::U64) => {
                    let is_long = self.out.compare_to(CompareOp::Le, value, i64::MAX.into());
                    let fault = Fault::new(ErrorKind::OverflowError, "Python int too large to convert to C long");
                    self.out.guard(is_long, fault, &[]);
                    let signed = self.out.cast(value, Type::int());
                    return self.fit(signed, to);
                }
                (false, _) => self.out.guard(
                    fits,
                    Fault::new(ErrorKind::OverflowError, format!("Python integer {{}} out of bounds for {to}")),
                    &[value],
                ),
            }
        }
        converted
    }

    /// Emits an `add`, `sub` or `mul`, with an overflow check if the arithmetic rules call for one.
    fn checked(&mut self, op: BinaryOp, x: Value, y: Value) -> Value {
        let is_strict = self.is_strict(self.out.ty(x));
        // NumPy warns when a scalar overflows, though not when an array's element does.
        let warns = self.detects_numpy_warnings()
            && (self.code.kind != CodeKind::Prelude || self.code.attrs.contains(Attr::WarnsOfOverflow));
        if (is_strict || warns) && !self.scalar_of(x).is_float() {
            let wraps = self.out.test(Op::Overflows(op), &[x, y]);
            let fits = self.out.not(wraps);
            self.out.guard(fits, if is_strict { overflow() } else { numpy_warning("an overflow") }, &[]);
        }
        self.out.binary(op, x, y)
    }

    fn check_divisor(&mut self, divisor: Value, python_message: &str) {
        if self.raises_on_zero(self.out.ty(divisor)) {
            let is_nonzero = self.out.compare_to(CompareOp::Ne, divisor, 0);
            let message = if self.is_numba() { "division by zero" } else { python_message };
            self.out.guard(is_nonzero, Fault::new(ErrorKind::ZeroDivisionError, message), &[]);
        } else if self.detects_numpy_warnings() && !self.scalar_of(divisor).is_float() {
            let is_nonzero = self.out.compare_to(CompareOp::Ne, divisor, 0);
            self.out.guard(is_nonzero, numpy_warning("a division by zero"), &[]);
        }
    }

    /// Emits `x // y`, or `x % y` if `wants_remainder`. Where dividing by zero does not raise, the result is 0.
    fn floor_divide(&mut self, wants_remainder: bool, x: Value, y: Value) -> Value {
        let scalar = self.scalar_of(x);
        if let Some(divisor) = self.out.function.as_integer(y).filter(|&n| n > 0 && n & (n - 1) == 0) {
            let (op, operand) =
                if wants_remainder { (BinaryOp::And, divisor - 1) } else { (BinaryOp::Shr, divisor.ilog2().into()) };
            let operand = self.out.like(x, operand);
            return self.out.binary(op, x, operand);
        }
        self.check_divisor(
            y,
            if wants_remainder { "integer modulo by zero" } else { "integer division or modulo by zero" },
        );
        let [zero, one] = [0, 1].map(|number| self.out.like(x, number));
        let is_zero = if self.raises_on_zero(self.out.ty(y)) {
            self.out.bool(false)
        } else {
            self.out.compare(CompareOp::Eq, y, zero)
        };
        let is_minus_one =
            if scalar.is_signed() { self.out.compare_to(CompareOp::Eq, y, -1) } else { self.out.bool(false) };
        // The machine can trap on a divisor of 0 or -1, so divide by 1 instead and correct the result.
        let traps = self.out.binary(BinaryOp::Or, is_zero, is_minus_one);
        let divisor = self.out.select(traps, one, y);
        let quotient = self.out.binary(BinaryOp::Div, x, divisor);
        let remainder = if wants_remainder {
            self.out.binary(BinaryOp::Rem, x, divisor)
        } else {
            let product = self.out.binary(BinaryOp::Mul, quotient, divisor);
            self.out.binary(BinaryOp::Sub, x, product)
        };
        let was_rounded_up = if scalar.is_unsigned() {
            self.out.bool(false)
        } else {
            let [is_positive, below, above] =
                [(CompareOp::Gt, y), (CompareOp::Lt, remainder), (CompareOp::Gt, remainder)]
                    .map(|(op, value)| self.out.compare(op, value, zero));
            self.out.select(is_positive, below, above)
        };
        if wants_remainder {
            let correction = self.out.select(was_rounded_up, y, zero);
            return self.out.binary(BinaryOp::Add, remainder, correction);
        }
        let correction = self.out.select(was_rounded_up, one, zero);
        let quotient = self.out.binary(BinaryOp::Sub, quotient, correction);
        let sign = self.out.select(traps, y, one);
        self.checked(BinaryOp::Mul, quotient, sign)
    }

    fn shift(&mut self, is_left: bool, x: Value, count: Value) -> Value {
        let op = if is_left { BinaryOp::Shl } else { BinaryOp::Shr };
        let ty = self.out.ty(x);
        let scalar = self.scalar_of(x);
        if self.is_numba() {
            return self.out.binary(op, x, count);
        }
        if self.is_strict(ty) {
            let is_valid = self.out.compare_to(CompareOp::Ge, count, 0);
            self.out.guard(is_valid, Fault::new(ErrorKind::ValueError, "negative shift count"), &[]);
        }
        let [zero, last, width] = [0, scalar.bits() - 1, scalar.bits()].map(|number| self.out.like(x, number.into()));
        let is_short = self.out.is_below(count, width);
        let shifted = self.out.binary(op, x, count);
        let all_gone = if !is_left && scalar.is_signed() { self.out.binary(op, x, last) } else { zero };
        let result = self.out.select(is_short, shifted, all_gone);
        if is_left && self.is_strict(ty) {
            let restored = self.out.binary(BinaryOp::Shr, result, count);
            let fits = self.out.compare(CompareOp::Eq, restored, x);
            self.out.guard(fits, overflow(), &[]);
        }
        result
    }

    fn power(&mut self, base: Value, exponent: Value, ty: Type) -> Flow {
        if self.is_numba() && self.scalar_of(base).is_float() && !self.scalar_of(exponent).is_float() {
            let base = self.out.cast(base, in_numba(self.out.ty(base)));
            return self.call_item(LangItem::PowerBySquaring, &[base, exponent]);
        }
        if !self.is_strict(ty) || ty == Type::float() || !self.scalar_of(exponent).is_signed() {
            return self.power_in(ty, base, exponent);
        }
        // Python's `int ** int` is a float if the exponent is negative. Speculative code can bail out instead, and a
        // union is costly in code for a device, so those compile the float case only if it looks likely.
        let is_negation =
            |inst: &Inst| inst.op == Op::Binary(BinaryOp::Sub) && self.out.function.as_integer(inst.args[0]) == Some(0);
        let is_likely =
            self.out.function.as_inst(exponent).is_some_and(is_negation) || self.constant_of(exponent).is_some();
        if !is_likely && (self.mode.is_speculative || self.mode.place != Place::Host || self.is_staged) {
            return self.power_in(ty, base, exponent);
        }
        let is_negative = self.out.compare_to(CompareOp::Lt, exponent, 0);
        self.if_else(is_negative, |this, is_negative| {
            this.power_in(if is_negative { Type::float() } else { ty }, base, exponent)
        })
    }

    /// Emits `base ** exponent` with both operands converted to `ty`.
    fn power_in(&mut self, ty: Type, base: Value, exponent: Value) -> Flow {
        let known = self.out.function.as_integer(exponent);
        let [base, exponent] = [base, exponent].map(|value| self.fit(value, ty));
        let exact = || self.out.function.as_integer(base)?.checked_pow(known?.try_into().ok()?);
        match exact().filter(|power| self.scalar_of(base).range().contains(power)) {
            Some(power) => Ok(self.out.constant(Constant::integer(ty, power))),
            None if self.scalar_of(base).is_float() => self.call_item(LangItem::FloatPow, &[base, exponent]),
            None if known == Some(2) => Ok(self.checked(BinaryOp::Mul, base, base)),
            None => self.call_item(LangItem::PowerBySquaring, &[base, exponent]),
        }
    }

    fn compare_scalars(&mut self, op: CompareOp, x: Value, y: Value, common: Type) -> Flow {
        let scalars = [x, y].map(|value| self.scalar_of(value));
        // Python compares an int with a float exactly, and a float holds integers up to 2**53.
        let is_inexact = |value| {
            self.scalar_of(value).is_integer() && self.out.function.as_integer(value).is_none_or(|n| n.abs() > 1 << 53)
        };
        let holds = if !scalars.iter().any(|scalar| scalar.is_float()) {
            self.compare_integers(op, x, y)
        } else if self.is_strict(common) && (is_inexact(x) || is_inexact(y)) {
            let difference = self.call_item(LangItem::ExactDifference, &[x, y])?;
            self.out.compare_to(op, difference, 0)
        } else {
            let [x, y] = [x, y].map(|value| self.out.cast(value, common));
            self.out.compare(op, x, y)
        };
        Ok(if self.is_numba() || self.is_strict(common) { holds } else { self.out.cast(holds, Scalar::Bool) })
    }

    /// Compares two integers by mathematical value, whatever their widths and signedness.
    fn compare_integers(&mut self, op: CompareOp, x: Value, y: Value) -> Value {
        let scalars = [x, y].map(|value| self.scalar_of(value));
        if scalars[0] == scalars[1] && scalars[0] != Scalar::Bool {
            return self.out.compare(op, x, y);
        }
        let wide = if scalars.contains(&Scalar::U64) { Scalar::U64.into() } else { Type::int() };
        let [wide_x, wide_y] = [x, y].map(|value| self.out.cast(value, wide));
        let holds = self.out.compare(op, wide_x, wide_y);
        let Some(signed) = scalars.iter().position(|scalar| scalar.is_signed() && wide != Type::int()) else {
            return holds;
        };
        let is_negative = self.out.compare_to(CompareOp::Lt, [x, y][signed], 0);
        let if_negative = self.out.bool(op.holds_for(Some(signed.cmp(&(1 - signed)))));
        self.out.select(is_negative, if_negative, holds)
    }

    /// Emits a unary operator. Returns `None` unless the operand is a scalar and the operator applies to it.
    pub fn scalar_unary(&mut self, op: UnaryOperator, x: Value) -> Option<Flow> {
        let common = promote(self.out.ty(x), self.out.ty(x), self.mode.options.arithmetic)?;
        let scalar = common.scalar()?;
        if scalar == Scalar::Bool && !self.is_strict(common) && op == UnaryOperator::Invert {
            return Some(Ok(self.out.not(x)));
        }
        let ty = self.operand_type(BinaryOperator::Sub, common, x)?;
        // Numba works in the operand's own width, and widens afterwards.
        if self.is_numba() && self.scalar_of(x).is_integer() && op != UnaryOperator::Pos {
            let result = self.out.unary(if op == UnaryOperator::Neg { UnaryOp::Neg } else { UnaryOp::Not }, x);
            let is_literal = self.out.ty(x) == Type::unsigned_int() && op == UnaryOperator::Neg;
            return Some(Ok(self.out.cast(result, if is_literal { Type::int() } else { ty })));
        }
        // `-9223372036854775808` is the negation of a literal that only an unsigned int can hold.
        let negated = self.out.function.as_integer(x).map(|n| -n).filter(|n| Scalar::I64.range().contains(n));
        if let Some(negated) = negated.filter(|_| op == UnaryOperator::Neg && matches!(ty.kind(), TypeKind::Python(_)))
        {
            return Some(Ok(self.out.int(negated as i64)));
        }
        let x = self.fit(x, if ty == Type::unsigned_int() && op != UnaryOperator::Pos { Type::int() } else { ty });
        Some(Ok(match op {
            UnaryOperator::Pos => x,
            UnaryOperator::Neg if scalar.is_float() => self.out.unary(UnaryOp::Neg, x),
            UnaryOperator::Neg => {
                let zero = self.out.like(x, 0);
                self.checked(BinaryOp::Sub, zero, x)
            }
            UnaryOperator::Invert if scalar.is_float() => return None,
            UnaryOperator::Invert => self.out.not(x),
        }))
    }
}
