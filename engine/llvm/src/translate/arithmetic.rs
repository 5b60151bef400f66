//! Scalar operations. A function that returns an `Option` gives `None` for a type that the operation does not support.

use inkwell::intrinsics::Intrinsic;
use inkwell::types::{BasicTypeEnum, IntType};
use inkwell::values::{BasicValueEnum, InstructionOpcode, IntValue};
use inkwell::{FloatPredicate, IntPredicate};
use jitpad_ir::{BinaryOp, CompareOp, Scalar, UnaryOp};

use super::Translator;
use crate::{Error, Result};

type Operand<'ctx> = BasicValueEnum<'ctx>;

impl<'ctx> Translator<'_, 'ctx> {
    /// The integer type that is as wide as `scalar` is in memory.
    pub(super) fn bits_type(&self, scalar: Scalar) -> IntType<'ctx> {
        self.ty(Scalar::integer(false, scalar.bytes()).expect("every scalar has an integer's size")).into_int_type()
    }

    /// Converts a value to an integer of [`Self::bits_type`]. Arithmetic on booleans and addresses goes through this.
    pub(super) fn bits(&self, x: Operand<'ctx>, scalar: Scalar) -> Result<IntValue<'ctx>> {
        let op = match scalar {
            Scalar::Bool => InstructionOpcode::ZExt,
            Scalar::Ptr | Scalar::Ref => InstructionOpcode::PtrToInt,
            _ => InstructionOpcode::BitCast,
        };
        Ok(self.builder.build_cast(op, x, self.bits_type(scalar), "")?.into_int_value())
    }

    /// The inverse of [`Self::bits`].
    pub(super) fn reinterpret(&self, bits: IntValue<'ctx>, scalar: Scalar) -> Result<Operand<'ctx>> {
        let op = match scalar {
            Scalar::Bool => InstructionOpcode::Trunc,
            Scalar::Ptr | Scalar::Ref => InstructionOpcode::IntToPtr,
            _ => InstructionOpcode::BitCast,
        };
        Ok(self.builder.build_cast(op, bits, self.ty(scalar), "")?)
    }

    pub(super) fn intrinsic(
        &self,
        name: &str,
        types: &[BasicTypeEnum<'ctx>],
        args: &[Operand<'ctx>],
    ) -> Result<Operand<'ctx>> {
        let missing = || Error::llvm(format_args!("there is no {name} for {types:?}"));
        let callee = Intrinsic::find(name).and_then(|it| it.get_declaration(self.module, types)).ok_or_else(missing)?;
        let args: Vec<_> = args.iter().map(|&arg| arg.into()).collect();
        self.builder.build_call(callee, &args, "")?.try_as_basic_value().basic().ok_or_else(missing)
    }

    pub(super) fn unary(&self, op: UnaryOp, scalar: Scalar, x: Operand<'ctx>) -> Result<Option<Operand<'ctx>>> {
        if scalar.is_float() {
            let name = match op {
                UnaryOp::Neg => return Ok(Some(self.builder.build_float_neg(x.into_float_value(), "")?.into())),
                UnaryOp::Abs => "llvm.fabs",
                UnaryOp::Sqrt => "llvm.sqrt",
                UnaryOp::Floor => "llvm.floor",
                UnaryOp::Ceil => "llvm.ceil",
                UnaryOp::Trunc => "llvm.trunc",
                UnaryOp::Rint => "llvm.roundeven",
                _ => return Ok(None),
            };
            return self.intrinsic(name, &[x.get_type()], &[x]).map(Some);
        }
        if (op, scalar) == (UnaryOp::Not, Scalar::Bool) {
            return Ok(Some(self.builder.build_not(x.into_int_value(), "")?.into()));
        }
        let x = self.bits(x, scalar)?;
        let call = |name, args: &[_]| self.intrinsic(name, &[x.get_type().into()], args).map(Operand::into_int_value);
        // The second operand tells the intrinsic that no input gives poison.
        let no_poison = [x.into(), self.context.bool_type().const_zero().into()];
        let result = match op {
            UnaryOp::Neg => self.builder.build_int_neg(x, "")?,
            UnaryOp::Not => self.builder.build_not(x, "")?,
            UnaryOp::Abs if scalar.is_signed() => call("llvm.abs", &no_poison)?,
            UnaryOp::Abs => x,
            UnaryOp::LeadingZeros => call("llvm.ctlz", &no_poison)?,
            UnaryOp::TrailingZeros => call("llvm.cttz", &no_poison)?,
            UnaryOp::CountOnes => call("llvm.ctpop", &[x.into()])?,
            _ => return Ok(None),
        };
        self.reinterpret(result, scalar).map(Some)
    }

    pub(super) fn binary(
        &self,
        op: BinaryOp,
        scalar: Scalar,
        x: Operand<'ctx>,
        y: Operand<'ctx>,
    ) -> Result<Option<Operand<'ctx>>> {
        let opcode = match op {
            BinaryOp::Add if scalar.is_float() => InstructionOpcode::FAdd,
            BinaryOp::Sub if scalar.is_float() => InstructionOpcode::FSub,
            BinaryOp::Mul if scalar.is_float() => InstructionOpcode::FMul,
            BinaryOp::Div if scalar.is_float() => InstructionOpcode::FDiv,
            BinaryOp::Copysign if scalar.is_float() => {
                return self.intrinsic("llvm.copysign", &[x.get_type()], &[x, y]).map(Some);
            }
            _ if scalar.is_float() => return Ok(None),
            BinaryOp::And if scalar == Scalar::Bool => InstructionOpcode::And,
            BinaryOp::Or if scalar == Scalar::Bool => InstructionOpcode::Or,
            _ => {
                let result = self.integer_binary(op, scalar, self.bits(x, scalar)?, self.bits(y, scalar)?)?;
                return result.map(|result| self.reinterpret(result, scalar)).transpose();
            }
        };
        Ok(Some(self.builder.build_binop(opcode, x, y, "")?))
    }

    fn integer_binary(
        &self,
        op: BinaryOp,
        scalar: Scalar,
        x: IntValue<'ctx>,
        y: IntValue<'ctx>,
    ) -> Result<Option<IntValue<'ctx>>> {
        let builder = &self.builder;
        let signed = scalar.is_signed();
        let count = || builder.build_and(y, y.get_type().const_int((scalar.bits() - 1).into(), false), "");
        Ok(Some(match op {
            BinaryOp::Add => builder.build_int_add(x, y, "")?,
            BinaryOp::Step if signed => builder.build_int_nsw_add(x, y, "")?,
            BinaryOp::Step => builder.build_int_nuw_add(x, y, "")?,
            BinaryOp::Sub => builder.build_int_sub(x, y, "")?,
            BinaryOp::Mul => builder.build_int_mul(x, y, "")?,
            BinaryOp::MulHigh if scalar.bits() == 64 => {
                let wide = self.context.i128_type();
                let widen = |factor| builder.build_int_cast_sign_flag(factor, wide, signed, "");
                let product = builder.build_int_mul(widen(x)?, widen(y)?, "")?;
                let high = builder.build_right_shift(product, wide.const_int(64, false), false, "")?;
                builder.build_int_truncate(high, x.get_type(), "")?
            }
            BinaryOp::Div if signed => builder.build_int_signed_div(x, y, "")?,
            BinaryOp::Div => builder.build_int_unsigned_div(x, y, "")?,
            BinaryOp::Rem if signed => builder.build_int_signed_rem(x, y, "")?,
            BinaryOp::Rem => builder.build_int_unsigned_rem(x, y, "")?,
            BinaryOp::And => builder.build_and(x, y, "")?,
            BinaryOp::Or => builder.build_or(x, y, "")?,
            BinaryOp::Xor => builder.build_xor(x, y, "")?,
            BinaryOp::Shl => builder.build_left_shift(x, count()?, "")?,
            BinaryOp::Shr => builder.build_right_shift(x, count()?, signed, "")?,
            BinaryOp::MulHigh | BinaryOp::Copysign => return Ok(None),
        }))
    }

    pub(super) fn compare(
        &self,
        op: CompareOp,
        scalar: Scalar,
        x: Operand<'ctx>,
        y: Operand<'ctx>,
    ) -> Result<Operand<'ctx>> {
        let (float, signed, unsigned) = match op {
            CompareOp::Eq => (FloatPredicate::OEQ, IntPredicate::EQ, IntPredicate::EQ),
            CompareOp::Ne => (FloatPredicate::UNE, IntPredicate::NE, IntPredicate::NE),
            CompareOp::Lt => (FloatPredicate::OLT, IntPredicate::SLT, IntPredicate::ULT),
            CompareOp::Le => (FloatPredicate::OLE, IntPredicate::SLE, IntPredicate::ULE),
            CompareOp::Gt => (FloatPredicate::OGT, IntPredicate::SGT, IntPredicate::UGT),
            CompareOp::Ge => (FloatPredicate::OGE, IntPredicate::SGE, IntPredicate::UGE),
        };
        let integer = if scalar.is_signed() { signed } else { unsigned };
        let holds = match x {
            Operand::FloatValue(x) => self.builder.build_float_compare(float, x, y.into_float_value(), "")?,
            Operand::PointerValue(x) => self.builder.build_int_compare(integer, x, y.into_pointer_value(), "")?,
            _ => self.builder.build_int_compare(integer, x.into_int_value(), y.into_int_value(), "")?,
        };
        Ok(holds.into())
    }

    pub(super) fn overflows(
        &self,
        op: BinaryOp,
        scalar: Scalar,
        x: Operand<'ctx>,
        y: Operand<'ctx>,
    ) -> Result<Option<Operand<'ctx>>> {
        if !scalar.is_integer() || !matches!(op, BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul) {
            return Ok(None);
        }
        let name = format!("llvm.{}{op}.with.overflow", if scalar.is_signed() { 's' } else { 'u' });
        let pair = self.intrinsic(&name, &[x.get_type()], &[x, y])?;
        Ok(Some(self.builder.build_extract_value(pair.into_struct_value(), 1, "")?))
    }

    pub(super) fn cast(&self, from: Scalar, to: Scalar, x: Operand<'ctx>) -> Result<Operand<'ctx>> {
        if x.get_type() == self.ty(to) {
            return Ok(x);
        }
        let bits = match (from.is_float(), to.is_float()) {
            (true, true) => {
                let op = if to == Scalar::F64 { InstructionOpcode::FPExt } else { InstructionOpcode::FPTrunc };
                return Ok(self.builder.build_cast(op, x, self.ty(to), "")?);
            }
            (false, true) => {
                let op = if from.is_signed() { InstructionOpcode::SIToFP } else { InstructionOpcode::UIToFP };
                return Ok(self.builder.build_cast(op, self.bits(x, from)?, self.ty(to), "")?);
            }
            (true, false) => {
                let name = if to.is_signed() { "llvm.fptosi.sat" } else { "llvm.fptoui.sat" };
                self.intrinsic(name, &[self.bits_type(to).into(), x.get_type()], &[x])?.into_int_value()
            }
            (false, false) => {
                self.builder.build_int_cast_sign_flag(self.bits(x, from)?, self.bits_type(to), from.is_signed(), "")?
            }
        };
        self.reinterpret(bits, to)
    }
}
