//! Loads, stores, atomics and stack slots.
//!
//! Alias regions are not passed to Cranelift, because it has no region that overlaps all others as [`Region::Any`]
//! does. It has no volatile accesses either, so those become atomic accesses, which it never merges.

use cranelift_codegen::cursor::{Cursor, FuncCursor};
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{AtomicRmwOp, InstBuilder, MemFlagsData, StackSlotData, StackSlotKind, Type, Value};
use jitpad_ir::{AtomicOp, Region, Scalar};

use crate::arithmetic::bitcast;
use crate::types::{POINTER, machine_type};

const TRUSTED: MemFlagsData = MemFlagsData::trusted();

pub(crate) fn reserve(cursor: &mut FuncCursor<'_>, bytes: u32) -> Value {
    let slot = StackSlotData::new(StackSlotKind::ExplicitSlot, bytes, 16u8.ilog2() as u8);
    let slot = cursor.func.create_sized_stack_slot(slot);
    cursor.ins().stack_addr(POINTER, slot, 0)
}

pub(crate) fn load(cursor: &mut FuncCursor<'_>, region: Region, base: Value, offset: u32, scalar: Scalar) -> Value {
    let ty = machine_type(scalar);
    if let Some(offset) = plain_offset(region, offset) {
        return cursor.ins().load(ty, TRUSTED, base, offset);
    }
    let address = cursor.ins().iadd_imm_u(base, i64::from(offset));
    let bits = cursor.ins().atomic_load(ty.as_int(), TRUSTED, address);
    bitcast(cursor, ty, bits)
}

pub(crate) fn store(cursor: &mut FuncCursor<'_>, region: Region, base: Value, offset: u32, x: Value) {
    if let Some(offset) = plain_offset(region, offset) {
        cursor.ins().store(TRUSTED, x, base, offset);
        return;
    }
    let address = cursor.ins().iadd_imm_u(base, i64::from(offset));
    let bits = bits_of(cursor, x);
    cursor.ins().atomic_store(TRUSTED, bits, address);
}

/// Returns the immediate offset for an ordinary load or store, or `None` if the access is volatile or the offset too
/// big.
fn plain_offset(region: Region, offset: u32) -> Option<i32> {
    offset.try_into().ok().filter(|_| region != Region::Volatile)
}

fn bits_of(cursor: &mut FuncCursor<'_>, x: Value) -> Value {
    bitcast(cursor, cursor.func.dfg.value_type(x).as_int(), x)
}

pub(crate) fn atomic(
    cursor: &mut FuncCursor<'_>,
    op: AtomicOp,
    scalar: Scalar,
    address: Value,
    operands: &[Value],
) -> Option<Value> {
    let ty = machine_type(scalar);
    let (update, x) = match (op, operands) {
        (AtomicOp::Add, &[x]) if scalar.is_float() => return add_float(cursor, ty, address, x),
        _ if scalar.is_float() => return None,
        (AtomicOp::Cas, &[expected, new]) => return Some(cursor.ins().atomic_cas(TRUSTED, address, expected, new)),
        (AtomicOp::Add, &[x]) => (AtomicRmwOp::Add, x),
        (AtomicOp::And, &[x]) => (AtomicRmwOp::And, x),
        (AtomicOp::Or, &[x]) => (AtomicRmwOp::Or, x),
        (AtomicOp::Xor, &[x]) => (AtomicRmwOp::Xor, x),
        (AtomicOp::Min, &[x]) => (if scalar.is_signed() { AtomicRmwOp::Smin } else { AtomicRmwOp::Umin }, x),
        (AtomicOp::Max, &[x]) => (if scalar.is_signed() { AtomicRmwOp::Smax } else { AtomicRmwOp::Umax }, x),
        (AtomicOp::Exchange, &[x]) => (AtomicRmwOp::Xchg, x),
        _ => return None,
    };
    Some(cursor.ins().atomic_rmw(ty, TRUSTED, update, address, x))
}

/// Emits an atomic float addition as a compare-and-swap loop. It compares bits, so that a NaN cannot make it loop
/// forever.
fn add_float(cursor: &mut FuncCursor<'_>, ty: Type, address: Value, x: Value) -> Option<Value> {
    let retry = cursor.func.dfg.make_block();
    let done = cursor.func.dfg.make_block();
    let current = cursor.current_block()?;
    cursor.func.layout.insert_block_after(retry, current);
    cursor.func.layout.insert_block_after(done, retry);
    let first = cursor.ins().atomic_load(ty.as_int(), TRUSTED, address);
    cursor.ins().jump(retry, &[first.into()]);

    cursor.goto_bottom(retry);
    let expected = cursor.func.dfg.append_block_param(retry, ty.as_int());
    let old = bitcast(cursor, ty, expected);
    let sum = cursor.ins().fadd(old, x);
    let new = bits_of(cursor, sum);
    let found = cursor.ins().atomic_cas(TRUSTED, address, expected, new);
    let stored = cursor.ins().icmp(IntCC::Equal, found, expected);
    cursor.ins().brif(stored, done, &[], retry, &[found.into()]);

    cursor.goto_bottom(done);
    Some(old)
}
