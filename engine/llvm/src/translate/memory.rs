//! Addresses, loads, stores and atomics.

use inkwell::AtomicOrdering;
use inkwell::attributes::{Attribute, AttributeLoc};
use inkwell::context::ContextRef;
use inkwell::llvm_sys::core::LLVMBuildAtomicRMW;
use inkwell::llvm_sys::{LLVMAtomicOrdering, LLVMAtomicRMWBinOp};
use inkwell::values::{AsValueRef, BasicValue, BasicValueEnum, InstructionValue, IntValue, PointerValue};
use jitpad_ir::{AtomicOp, Region, Scalar};

use super::{Translator, attribute};
use crate::{Error, Result};

type Operand<'ctx> = BasicValueEnum<'ctx>;

impl<'ctx> Translator<'_, 'ctx> {
    /// Allocates stack memory. The `alloca` goes in the entry block, so that it is static and can be promoted to
    /// registers.
    pub(super) fn reserve(&self, bytes: u32) -> Result<Operand<'ctx>> {
        let builder = self.context.create_builder();
        let entry = self.blocks[&self.function.entry()];
        match entry.get_first_instruction() {
            Some(first) => builder.position_before(&first),
            None => builder.position_at_end(entry),
        }
        let address = builder.build_alloca(self.context.i8_type().array_type(bytes), "")?;
        instruction(address.into())?.set_alignment(16).map_err(Error::llvm)?;
        Ok(address.into())
    }

    pub(super) fn offset(&self, base: Operand<'ctx>, bytes: IntValue<'ctx>) -> Result<PointerValue<'ctx>> {
        // SAFETY: A single index is valid for every element type.
        Ok(unsafe {
            self.builder.build_in_bounds_gep(self.context.i8_type(), base.into_pointer_value(), &[bytes], "")
        }?)
    }

    fn address(&self, base: Operand<'ctx>, offset: u32) -> Result<PointerValue<'ctx>> {
        match offset {
            0 => Ok(base.into_pointer_value()),
            _ => self.offset(base, self.context.i64_type().const_int(offset.into(), false)),
        }
    }

    pub(super) fn load(
        &self,
        region: Region,
        base: Operand<'ctx>,
        offset: u32,
        scalar: Scalar,
    ) -> Result<Operand<'ctx>> {
        let stored = if scalar == Scalar::Bool { Scalar::U8 } else { scalar };
        let value = self.builder.build_load(self.ty(stored), self.address(base, offset)?, "")?;
        self.annotate_access(instruction(value)?, region, offset)?;
        if scalar == Scalar::Bool { self.reinterpret(value.into_int_value(), scalar) } else { Ok(value) }
    }

    /// Loads a fixed field of the run-time context, as an invariant load. The context outlives the call, so LLVM may
    /// hoist the load out of a loop, or repeat it instead of spilling.
    pub(super) fn load_from_context(&self, base: Operand<'ctx>, offset: u32, scalar: Scalar) -> Result<Operand<'ctx>> {
        let context = self.context;
        let value = self.load(Region::Frozen, base, offset, scalar)?;
        let owner = self.declared[&self.id];
        let place = AttributeLoc::Param(0);
        let bytes = u64::from(offset) + 8;
        let known = owner.get_enum_attribute(place, Attribute::get_named_enum_kind_id("dereferenceable"));
        let bytes = known.map_or(bytes, |known| known.get_enum_value().max(bytes));
        owner.add_attribute(place, attribute(context, "dereferenceable", bytes));
        owner.add_attribute(place, attribute(context, "align", 8));
        let kind = context.get_kind_id("invariant.load");
        instruction(value)?.set_metadata(context.metadata_node(&[]), kind).map_err(Error::llvm)?;
        Ok(value)
    }

    pub(super) fn store(
        &self,
        region: Region,
        base: Operand<'ctx>,
        offset: u32,
        scalar: Scalar,
        x: Operand<'ctx>,
    ) -> Result<()> {
        let stored = if scalar == Scalar::Bool { self.bits(x, scalar)?.into() } else { x };
        self.annotate_access(self.builder.build_store(self.address(base, offset)?, stored)?, region, offset)
    }

    /// Marks an access as volatile, or tags it with its region. An untagged access may alias any region.
    fn annotate_access(&self, access: InstructionValue<'ctx>, region: Region, offset: u32) -> Result<()> {
        if region == Region::Volatile || region == Region::Array && self.platform.sanitizes() {
            return access.set_volatile(true).map_err(Error::llvm);
        }
        match region {
            Region::Any => Ok(()),
            // Objects do not overlap, so neither do the fields in different words of them.
            Region::Field => set_alias_class(self.context, access, &format!("{region}.{}", offset / 8)),
            _ => set_alias_class(self.context, access, &region.to_string()),
        }
    }

    pub(super) fn atomic(
        &self,
        op: AtomicOp,
        scalar: Scalar,
        address: Operand<'ctx>,
        operands: &[Operand<'ctx>],
    ) -> Result<Option<Operand<'ctx>>> {
        use LLVMAtomicRMWBinOp::*;
        let address = address.into_pointer_value();
        let (atomic_rmw, x) = match (op, operands) {
            (AtomicOp::Add, &[x]) if scalar.is_float() => {
                return Ok(Some(self.atomic_rmw(LLVMAtomicRMWBinOpFAdd, address, x)));
            }
            _ if scalar.is_float() => return Ok(None),
            (AtomicOp::Cas, &[expected, new]) => {
                let expected = self.bits(expected, scalar)?;
                let new = self.bits(new, scalar)?;
                let relaxed = AtomicOrdering::Monotonic;
                let pair = self.builder.build_cmpxchg(address, expected, new, relaxed, relaxed)?;
                let old = self.builder.build_extract_value(pair, 0, "")?;
                return self.reinterpret(old.into_int_value(), scalar).map(Some);
            }
            (AtomicOp::Add, &[x]) => (LLVMAtomicRMWBinOpAdd, x),
            (AtomicOp::And, &[x]) => (LLVMAtomicRMWBinOpAnd, x),
            (AtomicOp::Or, &[x]) => (LLVMAtomicRMWBinOpOr, x),
            (AtomicOp::Xor, &[x]) => (LLVMAtomicRMWBinOpXor, x),
            (AtomicOp::Min, &[x]) => {
                (if scalar.is_signed() { LLVMAtomicRMWBinOpMin } else { LLVMAtomicRMWBinOpUMin }, x)
            }
            (AtomicOp::Max, &[x]) => {
                (if scalar.is_signed() { LLVMAtomicRMWBinOpMax } else { LLVMAtomicRMWBinOpUMax }, x)
            }
            (AtomicOp::Exchange, &[x]) => (LLVMAtomicRMWBinOpXchg, x),
            _ => return Ok(None),
        };
        let old = self.atomic_rmw(atomic_rmw, address, self.bits(x, scalar)?.into());
        self.reinterpret(old.into_int_value(), scalar).map(Some)
    }

    /// Emits an `atomicrmw` through the C API, because inkwell's `build_atomicrmw` does not accept floats.
    fn atomic_rmw(&self, op: LLVMAtomicRMWBinOp, address: PointerValue<'ctx>, x: Operand<'ctx>) -> Operand<'ctx> {
        let address = address.as_value_ref();
        let x = x.as_value_ref();
        let relaxed = LLVMAtomicOrdering::LLVMAtomicOrderingMonotonic;
        // SAFETY: The builder is within a block, and both values belong to its context.
        unsafe { Operand::new(LLVMBuildAtomicRMW(self.builder.as_mut_ptr(), op, address, x, relaxed, 0)) }
    }
}

/// Tags an access with a type of type-based alias analysis. Accesses with different names never overlap.
pub(crate) fn set_alias_class<'ctx>(
    context: ContextRef<'ctx>,
    access: InstructionValue<'ctx>,
    name: &str,
) -> Result<()> {
    let zero = context.i64_type().const_zero().into();
    let root = context.metadata_node(&[context.metadata_string("region").into()]).into();
    let ty = context.metadata_node(&[context.metadata_string(name).into(), root, zero]).into();
    access.set_metadata(context.metadata_node(&[ty, ty, zero]), context.get_kind_id("tbaa")).map_err(Error::llvm)
}

fn instruction(value: Operand<'_>) -> Result<InstructionValue<'_>> {
    value.as_instruction_value().ok_or_else(|| Error::llvm("a memory operation was folded"))
}
