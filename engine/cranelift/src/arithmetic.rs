//! Scalar operations. A function that returns an `Option` gives `None` for a type that the operation does not support.

use cranelift_codegen::cursor::FuncCursor;
use cranelift_codegen::ir::condcodes::{CondCode, FloatCC, IntCC};
use cranelift_codegen::ir::{InstBuilder, InstructionData, MemFlagsData, Type, Value, types};
use jitpad_ir::{BinaryOp, CompareOp, Scalar, UnaryOp};

use crate::types::machine_type;

pub(crate) fn unary(cursor: &mut FuncCursor<'_>, op: UnaryOp, scalar: Scalar, x: Value) -> Option<Value> {
    let ins = cursor.ins();
    let result = match (op, scalar.is_float()) {
        (UnaryOp::Neg, true) => ins.fneg(x),
        (UnaryOp::Abs, true) => ins.fabs(x),
        (UnaryOp::Sqrt, true) => ins.sqrt(x),
        (UnaryOp::Floor, true) => ins.floor(x),
        (UnaryOp::Ceil, true) => ins.ceil(x),
        (UnaryOp::Trunc, true) => ins.trunc(x),
        (UnaryOp::Rint, true) => ins.nearest(x),
        (UnaryOp::Neg, false) => ins.ineg(x),
        (UnaryOp::Not, false) if scalar == Scalar::Bool => return Some(ins.icmp_imm_u(IntCC::Equal, x, 0)),
        (UnaryOp::Not, false) => ins.bnot(x),
        (UnaryOp::Abs, false) if scalar.is_signed() => ins.iabs(x),
        (UnaryOp::Abs, false) => x,
        (UnaryOp::LeadingZeros, false) => ins.clz(x),
        (UnaryOp::TrailingZeros, false) => ins.ctz(x),
        (UnaryOp::CountOnes, false) => ins.popcnt(x),
        _ => return None,
    };
    Some(wrap(cursor, scalar, result))
}

pub(crate) fn binary(cursor: &mut FuncCursor<'_>, op: BinaryOp, scalar: Scalar, x: Value, y: Value) -> Option<Value> {
    let ins = cursor.ins();
    if scalar.is_float() {
        return Some(match op {
            BinaryOp::Add => ins.fadd(x, y),
            BinaryOp::Sub => ins.fsub(x, y),
            BinaryOp::Mul => ins.fmul(x, y),
            BinaryOp::Div => ins.fdiv(x, y),
            BinaryOp::Copysign => ins.fcopysign(x, y),
            _ => return None,
        });
    }
    let result = match (op, scalar.is_signed()) {
        (BinaryOp::And, _) => return Some(ins.band(x, y)),
        (BinaryOp::Or, _) => return Some(ins.bor(x, y)),
        (BinaryOp::Xor, _) => return Some(ins.bxor(x, y)),
        (BinaryOp::Add | BinaryOp::Step, _) => ins.iadd(x, y),
        (BinaryOp::Sub, _) => ins.isub(x, y),
        (BinaryOp::Mul, _) => ins.imul(x, y),
        (BinaryOp::MulHigh, true) if scalar.bits() == 64 => ins.smulhi(x, y),
        (BinaryOp::MulHigh, false) if scalar.bits() == 64 => ins.umulhi(x, y),
        (BinaryOp::Div, true) => ins.sdiv(x, y),
        (BinaryOp::Div, false) => ins.udiv(x, y),
        (BinaryOp::Rem, true) => ins.srem(x, y),
        (BinaryOp::Rem, false) => ins.urem(x, y),
        (BinaryOp::Shl, _) => ins.ishl(x, y),
        (BinaryOp::Shr, true) => ins.sshr(x, y),
        (BinaryOp::Shr, false) => ins.ushr(x, y),
        (BinaryOp::MulHigh | BinaryOp::Copysign, _) => return None,
    };
    Some(wrap(cursor, scalar, result))
}

/// Masks a boolean result to one bit, since booleans are held in a byte. Other types pass through.
fn wrap(cursor: &mut FuncCursor<'_>, scalar: Scalar, x: Value) -> Value {
    if scalar == Scalar::Bool { cursor.ins().band_imm_u(x, 1) } else { x }
}

pub(crate) fn compare(cursor: &mut FuncCursor<'_>, op: CompareOp, scalar: Scalar, x: Value, y: Value) -> Value {
    let (float, signed) = match op {
        CompareOp::Eq => (FloatCC::Equal, IntCC::Equal),
        CompareOp::Ne => (FloatCC::NotEqual, IntCC::NotEqual),
        CompareOp::Lt => (FloatCC::LessThan, IntCC::SignedLessThan),
        CompareOp::Le => (FloatCC::LessThanOrEqual, IntCC::SignedLessThanOrEqual),
        CompareOp::Gt => (FloatCC::GreaterThan, IntCC::SignedGreaterThan),
        CompareOp::Ge => (FloatCC::GreaterThanOrEqual, IntCC::SignedGreaterThanOrEqual),
    };
    if scalar.is_float() {
        return cursor.ins().fcmp(float, x, y);
    }
    cursor.ins().icmp(if scalar.is_signed() { signed } else { signed.unsigned() }, x, y)
}

/// Negates a condition. A comparison is emitted again with the opposite code, since only that form fuses with a branch.
pub(crate) fn negation(cursor: &mut FuncCursor<'_>, test: Value) -> Value {
    match cursor.func.dfg.value_def(test).inst().map(|inst| cursor.func.dfg.insts[inst]) {
        Some(InstructionData::IntCompare { cond, args: [x, y], .. }) => cursor.ins().icmp(cond.complement(), x, y),
        Some(InstructionData::FloatCompare { cond, args: [x, y], .. }) => cursor.ins().fcmp(cond.complement(), x, y),
        _ => cursor.ins().icmp_imm_u(IntCC::Equal, test, 0),
    }
}

pub(crate) fn overflows(
    cursor: &mut FuncCursor<'_>,
    op: BinaryOp,
    scalar: Scalar,
    x: Value,
    y: Value,
) -> Option<Value> {
    let ins = cursor.ins();
    let (_, overflowed) = match (op, scalar.is_signed()) {
        _ if !scalar.is_integer() => return None,
        (BinaryOp::Add, true) => ins.sadd_overflow(x, y),
        (BinaryOp::Add, false) => ins.uadd_overflow(x, y),
        (BinaryOp::Sub, true) => ins.ssub_overflow(x, y),
        (BinaryOp::Sub, false) => ins.usub_overflow(x, y),
        (BinaryOp::Mul, true) => ins.smul_overflow(x, y),
        (BinaryOp::Mul, false) => ins.umul_overflow(x, y),
        _ => return None,
    };
    Some(overflowed)
}

pub(crate) fn cast(cursor: &mut FuncCursor<'_>, from: Scalar, to: Scalar, x: Value) -> Value {
    let ty = machine_type(to);
    match (from.is_float(), to.is_float()) {
        (false, false) => resize(cursor, from, ty, x),
        (true, false) => saturate(cursor, to, x),
        (false, true) if from.bits() == 64 && !from.is_signed() => cursor.ins().fcvt_from_uint(ty, x),
        (false, true) => {
            let wide = resize(cursor, from, types::I64, x);
            cursor.ins().fcvt_from_sint(ty, wide)
        }
        (true, true) if from == to => x,
        (true, true) if to == Scalar::F64 => cursor.ins().fpromote(ty, x),
        (true, true) => cursor.ins().fdemote(ty, x),
    }
}

fn resize(cursor: &mut FuncCursor<'_>, from: Scalar, to: Type, x: Value) -> Value {
    match to.bits().cmp(&from.bits()) {
        std::cmp::Ordering::Less => cursor.ins().ireduce(to, x),
        std::cmp::Ordering::Equal => x,
        std::cmp::Ordering::Greater if from.is_signed() => cursor.ins().sextend(to, x),
        std::cmp::Ordering::Greater => cursor.ins().uextend(to, x),
    }
}

fn saturate(cursor: &mut FuncCursor<'_>, to: Scalar, x: Value) -> Value {
    let ty = machine_type(to);
    if to.bits() >= 32 {
        return if to.is_signed() {
            cursor.ins().fcvt_to_sint_sat(ty, x)
        } else {
            cursor.ins().fcvt_to_uint_sat(ty, x)
        };
    }
    // Cranelift's x86-64 backend converts to 32 and 64 bits only.
    let wide = cursor.ins().fcvt_to_sint_sat(types::I64, x);
    let [low, high] = [*to.range().start(), *to.range().end()].map(|end| cursor.ins().iconst(types::I64, end as i64));
    let raised = cursor.ins().smax(wide, low);
    let clamped = cursor.ins().smin(raised, high);
    cursor.ins().ireduce(ty, clamped)
}

pub(crate) fn bitcast(cursor: &mut FuncCursor<'_>, to: Type, x: Value) -> Value {
    if cursor.func.dfg.value_type(x) == to { x } else { cursor.ins().bitcast(to, MemFlagsData::new(), x) }
}
