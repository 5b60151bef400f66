//! Expands an elementwise op in one thread of a device, with a loop for each axis. `offload` leaves only reductions,
//! and assignments whose operands do not overlap their destination.

use jitpad_ir::{InstBuilder, Region, Sink, Value};

use super::expander::{Expander, LoopNest};
use super::formula::{StridedOperand, evaluate};
use crate::context::PassContext;

impl Expander<'_> {
    pub(super) fn on_device(&mut self, mut nest: LoopNest<'_>, destination: Value) -> Value {
        let mut carried = vec![nest.operands[0].operand];
        if nest.op.sink == Sink::Assign {
            let target = self.target(&mut nest, destination);
            nest.operands.push(target);
            carried.clear();
        }
        let carried = axis(&mut self.out, self.context, &nest, 0, &nest.operands, carried);
        carried.first().copied().unwrap_or_else(|| self.out.none())
    }
}

/// Emits the loop over axis `depth` and the loops inside it. A reduction carries its first operand in `carried`.
/// Otherwise `carried` is empty, and the last of `strided` is the destination.
fn axis(
    out: &mut InstBuilder<'_>,
    context: &dyn PassContext,
    nest: &LoopNest<'_>,
    depth: usize,
    strided: &[StridedOperand],
    carried: Vec<Value>,
) -> Vec<Value> {
    if let Some(&length) = nest.lengths.get(depth) {
        return out.repeat(length, carried, |out, index, carried| {
            let strided: Vec<StridedOperand> = strided.iter().map(|operand| operand.at(out, depth, index)).collect();
            axis(out, context, nest, depth + 1, &strided, carried)
        });
    }
    let (sources, target) = strided.split_at(strided.len() - usize::from(carried.is_empty()));
    let read = |operand: &StridedOperand| {
        operand.dtype.map_or(operand.start, |ty| out.load(operand.start, 0, Region::Array, ty))
    };
    let mut operands: Vec<Value> = sources.iter().map(read).collect();
    operands[..carried.len()].copy_from_slice(&carried);
    let value = evaluate(out, context, &nest.op.steps, &operands);
    if let [target] = target {
        out.store(target.start, 0, Region::Array, value);
    }
    carried.iter().map(|_| value).collect()
}
