//! Turns a call that is marked `parallel` into a request to the runtime's threads, and a loop over their results.

use jitpad_abi::MAX_CHUNKS;
use jitpad_ir::{
    BinaryOp, Callee, Diagnostic, Flags, Function, Inst, InstBuilder, Op, Region, Scalar, Space, Stage, Symbol,
    Terminator, Type, Value,
};

use super::expander::Expander;
use crate::outlined::{Outlined, Prange};

/// The fewest iterations in a chunk, for a loop whose iterations are only a few instructions each.
const LIGHT_GRAIN: i64 = 1 << 12;

impl Expander<'_> {
    pub(super) fn prange(&mut self, call: &Inst, ty: Type) -> Result<Value, Diagnostic> {
        let Op::Call(Callee::Function(body, name)) = call.op else {
            unreachable!("only a call to a function is marked parallel")
        };
        let Some(Outlined::Iterations(prange)) = self.context.function(body).outlined.cloned() else {
            unreachable!("only `parallelize` marks a call")
        };
        let shared = self.out.tuple(&call.args[2..]);
        let mut entry = entry(Callee::Function(body, name), &prange, self.out.ty(shared), ty);
        entry.name = name;
        entry.signature = format!("{}, a chunk", self.context.function(body).signature);
        let entry = self.context.outline(entry, Outlined::Entry)?;

        let out = &mut self.out;
        let size = ty.layout().size;
        let [captures, results] = [out.ty(shared).layout().size, MAX_CHUNKS * size]
            .map(|bytes| out.emit(Op::Reserve { space: Space::Stack, bytes }, &[], Scalar::Ptr));
        out.store(captures, 0, Region::Frozen, shared);
        let [grain, size] = [if prange.is_light { LIGHT_GRAIN } else { 1 }, size.into()].map(|n| out.int(n));
        let (routine, option) =
            if prange.is_implicit { ("run_range", call.args[call.args.len() - 1]) } else { ("run_prange", grain) };
        let args = [out.constant(Symbol::Slot(entry)), call.args[0], call.args[1], option, captures, results, size];
        let chunks = self.raising_routine(routine, &args, Type::int());
        self.out.effect(Op::KeepAlive, &[shared]);
        if prange.reductions.is_empty() {
            return Ok(self.out.zeroed(ty));
        }

        let initial = call.args[2..][..prange.reductions.len()].to_vec();
        let totals = self.out.repeat(chunks, initial, |out, chunk, totals| {
            let bytes = out.binary(BinaryOp::Mul, chunk, size);
            let address = out.offset(results, bytes);
            let parts = out.load(address, 0, Region::Any, ty);
            let pairs = prange.reductions.iter().zip(totals).zip(out.fields(parts));
            pairs.map(|((reduction, total), part)| reduction.combine(out, total, part)).collect()
        });
        Ok(self.out.tuple(&totals))
    }
}

/// Builds the function `(start, stop, address of the other arguments)` that the runtime calls to run one chunk.
fn entry(body: Callee, prange: &Prange, shared: Type, result: Type) -> Function {
    let mut function = Function::new("chunk".into(), Stage::Typed);
    let block = function.entry();
    let [start, stop, address] = [Type::int(), Type::int(), Scalar::Ptr.into()].map(|ty| function.add_param(block, ty));
    function.result = result;
    let mut out = InstBuilder::new(&mut function, block);
    let shared = out.load(address, 0, Region::Frozen, shared);
    let mut args = out.fields(shared);
    for (arg, reduction) in args.iter_mut().zip(&prange.reductions) {
        *arg = reduction.identity(out.ty(*arg)).map_or(*arg, |identity| out.constant(identity));
    }
    let flags = Flags { raises: true, ..Flags::default() };
    let totals = out.call(body, &[&[start, stop], &args[..]].concat(), flags, result);
    out.end(Terminator::Return(totals));
    function
}
