//! The undo log of a speculative loop. Each store first records its address and what it overwrites, on the stack.

use jitpad_ir::{BinaryOp, CompareOp, InstBuilder, Op, Region, Scalar, Space, Terminator, Type, Value};

/// The most iterations that a log has room for. It stays in the first-level cache.
pub const MAX_LOGGED_TRIPS: i64 = 512;

/// The log of one store instruction, with an entry for each iteration.
pub struct UndoLog {
    addresses: Value,
    values: Value,
    ty: Type,
    region: Region,
}

impl UndoLog {
    pub fn reserve(out: &mut InstBuilder<'_>, ty: Type, region: Region) -> UndoLog {
        let [addresses, values] = [Scalar::Ptr.into(), ty].map(|ty| {
            let bytes = MAX_LOGGED_TRIPS as u32 * ty.layout().size;
            out.emit(Op::Reserve { space: Space::Stack, bytes }, &[], Scalar::Ptr)
        });
        UndoLog { addresses, values, ty, region }
    }

    /// The places of an iteration's address and value.
    fn entry(&self, out: &mut InstBuilder<'_>, trip: Value) -> [Value; 2] {
        [(self.addresses, Scalar::Ptr.into()), (self.values, self.ty)].map(|(start, ty)| {
            let size = out.int(ty.layout().size.into());
            let bytes = out.binary(BinaryOp::Mul, trip, size);
            out.offset(start, bytes)
        })
    }

    /// Records what is at `address`, in the iteration `trip`, counted from zero.
    pub fn record(&self, out: &mut InstBuilder<'_>, trip: Value, address: Value) {
        let old = out.load(address, 0, self.region, self.ty);
        for (place, value) in self.entry(out, trip).into_iter().zip([address, old]) {
            out.store(place, 0, Region::Any, value);
        }
    }

    fn restore(&self, out: &mut InstBuilder<'_>, trip: Value) {
        let [address, value] = self.entry(out, trip);
        let address = out.load(address, 0, Region::Any, Scalar::Ptr);
        let old = out.load(value, 0, Region::Any, self.ty);
        out.store(address, 0, self.region, old);
    }
}

/// Emits a loop that undoes the iterations from `last` down to zero. `logs` are in the order of their stores. Going
/// backwards restores the oldest value of an element that was written twice.
pub fn undo(out: &mut InstBuilder<'_>, logs: &[UndoLog], last: Value) {
    let header = out.function.add_block();
    let trip = out.function.add_param(header, Type::int());
    out.end(Terminator::jump(header, &[last]));
    out.block = header;
    let has_more = out.compare_to(CompareOp::Ge, trip, 0);
    out.function[has_more].flags.cold = true;
    let done = out.fork(has_more);
    for log in logs.iter().rev() {
        log.restore(out, trip);
    }
    let one = out.int(1);
    let next = out.binary(BinaryOp::Sub, trip, one);
    out.end(Terminator::jump(header, &[next]));
    out.block = done;
}
