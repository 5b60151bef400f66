//! Loads, stores, atomics and address conversions.

use std::slice;

use super::error::{DecodeError, Result};
use super::function::Decoder;
use super::opcode::Opcode;
use super::types::{with_float, with_integer};
use crate::lanes::{LaneValue, Register, lanewise};
use crate::memory::{FIRST_GLOBAL_WINDOW, LOCAL_WINDOW, PARAMETER_WINDOW, SHARED_WINDOW, split, window_start};
use crate::program::{Address, AddressSpace, Atomic, AtomicKind, MemoryAccess, Op, SINK, Scope};
use crate::ptx::{Operand, Space, Type};

pub fn take_scope(opcode: &mut Opcode<'_>) -> Option<Scope> {
    opcode.take_with(|modifier| match modifier {
        // Without clusters, a cluster is one block.
        "cta" | "cluster" => Some(Scope::Block),
        "gl" | "gpu" | "sys" => Some(Scope::Device),
        _ => None,
    })
}

impl<'a> Decoder<'a, '_, '_> {
    pub fn load_or_store(&mut self, opcode: &mut Opcode<'a>) -> Result<()> {
        let ty = opcode.take_type()?;
        let space = opcode.take_with(Space::from_name);
        let count = opcode.take_any(&["v2", "v4"]).map_or(1, |vector| if vector == "v2" { 2 } else { 4 });
        let is_atomic = self.ordering(opcode);
        // Ignore the modifiers that are only hints to caches and optimisers.
        while opcode.take_any(&["volatile", "weak", "nc", "ca", "cg", "cs", "lu", "cv", "wb", "wt"]).is_some() {}
        while opcode.take_with(|hint| (hint.starts_with("L1::") || hint.starts_with("L2::")).then_some(())).is_some() {}

        let is_store = opcode.name == "st";
        let [first, second] = self.operands()?;
        let (address, values) = if is_store { (first, second) } else { (second, first) };
        let values = match values {
            Operand::List(values) => values,
            value => slice::from_ref(value),
        };
        if values.len() != count {
            return Err(DecodeError::BadOperands);
        }
        let mut registers = [SINK; 4];
        for (register, value) in registers.iter_mut().zip(values) {
            *register = if is_store { self.source(value, ty)? } else { self.result(value)? };
        }
        let access = MemoryAccess {
            registers,
            count: count as u8,
            is_atomic,
            ..scalar_access(self.address(address, space)?, SINK, ty)
        };
        self.emit(if is_store { Op::Store(access) } else { Op::Load(access) });
        Ok(())
    }

    pub fn atomic(&mut self, opcode: &mut Opcode<'a>) -> Result<()> {
        let ty = opcode.take_type()?;
        let space = opcode.take_with(Space::from_name);
        self.ordering(opcode);
        let operation = opcode.require_any(&["add", "inc", "dec", "xor", "min", "max", "and", "or", "exch", "cas"])?;
        let (kind, update) = atomic_update(operation, ty, space)?;
        let is_integer_sum = operation == "add" && !ty.is_float();
        let (result, operands) = match self.operands {
            [result, operands @ ..] if opcode.name == "atom" => (self.result(result)?, operands),
            operands => (SINK, operands),
        };
        let (address, sources) = match (operands, kind == AtomicKind::CompareAndSwap) {
            ([address, value], false) => (address, [self.source(value, ty)?, SINK]),
            ([address, expected, value], true) => (address, [self.source(expected, ty)?, self.source(value, ty)?]),
            _ => return Err(DecodeError::BadOperands),
        };
        let address = self.address(address, space)?;
        self.emit(Op::Atomic(Atomic {
            address,
            result,
            sources,
            bytes: ty.bytes() as u8,
            kind,
            update,
            is_integer_sum,
        }));
        Ok(())
    }

    /// Takes the memory ordering and its scope, and returns whether there was an ordering. Only a release needs a
    /// fence, because the interpreter treats every atomic access as an acquire.
    fn ordering(&mut self, opcode: &mut Opcode<'a>) -> bool {
        let scope = take_scope(opcode).unwrap_or(Scope::Device);
        let ordering = opcode.take_any(&["relaxed", "acquire", "release", "acq_rel"]);
        if let Some("release" | "acq_rel") = ordering {
            self.emit(Op::Fence(scope));
        }
        ordering.is_some()
    }

    pub fn convert_address(&mut self, opcode: &mut Opcode<'a>) -> Result<()> {
        opcode.require_any(&["u64"])?;
        let is_to_space = opcode.take("to");
        let (result, sources) = self.result_and_sources(&[Type::U64])?;
        let (compute, start) = match self.window(opcode)? {
            None => (lanewise!(|address: u64| address), 0),
            Some(window) if is_to_space => (lanewise!(|address: u64, start: u64| address.wrapping_sub(start)), window),
            Some(window) => (lanewise!(|offset: u32, start: u64| start + u64::from(offset)), window),
        };
        let start = self.linker.constant(window_start(start));
        self.compute(compute, result, &[sources[0], start]);
        Ok(())
    }

    pub fn test_address(&mut self, opcode: &mut Opcode<'a>) -> Result<()> {
        // Constant memory is allocated among global memory, so its addresses cannot be recognised.
        if opcode.take("const") {
            return Err(DecodeError::Unsupported);
        }
        let (result, sources) = self.result_and_sources(&[Type::U64])?;
        let (compute, window) = match self.window(opcode)? {
            None => (lanewise!(|address: u64, first: u64| split(address).0 as u64 >= first), FIRST_GLOBAL_WINDOW),
            Some(window) => (lanewise!(|address: u64, window: u64| split(address).0 as u64 == window), window),
        };
        let window = self.linker.constant(window as u64);
        self.compute(compute, result, &[sources[0], window]);
        Ok(())
    }

    /// The window of the instruction's state space, or `None` if addresses in that space are generic already.
    fn window(&self, opcode: &mut Opcode<'a>) -> Result<Option<usize>> {
        Ok(match self.address_space(opcode.take_with(Space::from_name)) {
            AddressSpace::Generic => return Err(DecodeError::Unsupported),
            AddressSpace::Global => None,
            AddressSpace::Shared => Some(SHARED_WINDOW),
            AddressSpace::Local | AddressSpace::CallParameters => Some(LOCAL_WINDOW),
            AddressSpace::KernelParameters => Some(PARAMETER_WINDOW),
        })
    }
}

pub fn scalar_access(address: Address, register: Register, ty: Type) -> MemoryAccess {
    let element_bytes = ty.bytes() as u8;
    MemoryAccess {
        address,
        registers: [register; 4],
        count: 1,
        element_bytes,
        is_signed: ty.is_signed(),
        is_atomic: false,
    }
}

fn flushed(x: f32) -> f32 {
    if x.is_subnormal() { 0f32.copysign(x) } else { x }
}

type Update = fn(u64, u64, u64) -> u64;

fn atomic_update(operation: &str, ty: Type, space: Option<Space>) -> Result<(AtomicKind, Update)> {
    macro_rules! update {
        (|$old:ident, $value:ident: $ty:ty| $new:expr) => {{
            let update: Update = |old, value, _| {
                let $old = <$ty>::from_lane(old);
                let $value = <$ty>::from_lane(value);
                LaneValue::into_lane($new)
            };
            update
        }};
    }
    use AtomicKind::{Accumulate, CompareAndSwap, Exchange, Idempotent};
    Ok(match operation {
        // An `f32` atomic add flushes subnormals in global memory. A generic address is assumed to be global.
        "add" if ty == Type::F32 && space != Some(Space::Shared) => {
            (Accumulate, update!(|old, value: f32| flushed(flushed(old) + flushed(value))))
        }
        "add" if ty.is_float() => (Accumulate, with_float!(ty, T => update!(|old, value: T| old + value))),
        _ if ty.is_float() => return Err(DecodeError::Unsupported),
        "add" => (Accumulate, update!(|old, value: u64| old.wrapping_add(value))),
        "inc" => (Accumulate, with_integer!(ty, T => update!(|old, limit: T| if old >= limit { 0 } else { old + 1 }))),
        "dec" => (
            Accumulate,
            with_integer!(ty, T => update!(|old, limit: T| {
                if old == 0 || old > limit { limit } else { old.wrapping_sub(1) }
            })),
        ),
        "xor" => (Accumulate, update!(|old, value: u64| old ^ value)),
        "min" => (Idempotent, with_integer!(ty, T => update!(|old, value: T| old.min(value)))),
        "max" => (Idempotent, with_integer!(ty, T => update!(|old, value: T| old.max(value)))),
        "and" => (Idempotent, update!(|old, value: u64| old & value)),
        "or" => (Idempotent, update!(|old, value: u64| old | value)),
        "exch" => (Exchange, |_, value, _| value),
        _ => (
            CompareAndSwap,
            with_integer!(ty, T => {
                |old, expected, value| if T::from_lane(old) == T::from_lane(expected) { value } else { old }
            }),
        ),
    })
}
