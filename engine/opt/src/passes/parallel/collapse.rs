//! Gives the iterations of a nested `prange` loop their own threads of a device.
//!
//! The outer loop is made to count pairs of an iteration and a *lane*. Each pair runs one iteration of the inner loop,
//! so adjacent threads usually access adjacent elements. If the run-time checks fail there is one lane, which runs the
//! whole inner loop.

use jitpad_ir::{
    BinaryOp, Cfg, CompareOp, Dominators, Function, Inst, InstBuilder, Loop, Loops, Op, Terminator, Type, Value,
};
use rustc_hash::FxHashMap;

use super::footprints::{self, Check};
use super::parallel_loop::ParallelLoop;
use crate::analysis::may_write::MayWrite;
use crate::context::PassContext;
use crate::transform::rename_operands;

/// Collapses the innermost `prange` loop within `outer` into it, if that is possible, and returns that loop's test.
pub(super) fn collapse(
    function: &mut Function,
    outer: &mut ParallelLoop,
    check: &mut Check,
    context: &dyn PassContext,
) -> Option<Value> {
    let cfg = Cfg::new(function);
    let dominators = Dominators::new(&cfg);
    let loops = Loops::new(&cfg, &dominators);
    let within: Vec<&Loop> = loops.iter().filter(|it| outer.blocks[1..].contains(&it.header)).collect();
    let is_marked = |body: &&&Loop| function[body.header].insts.iter().any(|&inst| function[inst].flags.parallel);
    let body = *within.iter().filter(is_marked).min_by_key(|body| body.blocks.len())?;
    let inner = ParallelLoop::of(function, &cfg, &dominators, body)?;
    (outer.carried.is_empty() && inner.carried.is_empty() && inner.counted.step == 1).then_some(())?;
    // Every lane repeats what is outside the inner loop, so that has to be cheap.
    let is_nested = |other: &&Loop| other.blocks.contains(&body.header) || body.blocks.contains(&other.header);
    let is_cheap = |inst: &Value| {
        let Inst { op, flags, .. } = &function[*inst];
        flags.pure || !matches!(op, Op::Call(_) | Op::Elementwise(_) | Op::Store { .. })
    };
    let mut around = outer.blocks.iter().filter(|block| !inner.blocks.contains(block));
    (within.iter().all(is_nested) && around.all(|&block| function[block].insts.iter().all(is_cheap))).then_some(())?;

    // This asks whether two values of the inner counter can meet anywhere in the whole nest.
    let nest = ParallelLoop { blocks: outer.blocks.clone(), inside: outer.inside.clone(), ..inner };
    let outside: Vec<Value> = outer.uses_from_outside(function).into_iter().collect();
    let effects = MayWrite::new(context).trace(function, &outer.blocks, &outside);
    let inner_check = footprints::check(function, &nest, &loops, &effects, &outside).ok()?;
    function[check.block].terminator = Terminator::jump(inner_check.entry, &[]);
    check.block = inner_check.block;
    let (lanes, pairs) = count_lanes(&mut InstBuilder::new(function, check.block), check, &inner_check);
    count_pairs(function, outer, &nest, lanes);
    outer.counted.start = function.constant(0);
    outer.counted.stop = pairs;
    Some(function[nest.header].insts[0])
}

/// Emits the number of lanes, and the number of pairs.
fn count_lanes(out: &mut InstBuilder<'_>, outer: &Check, inner: &Check) -> (Value, Value) {
    let [rounds, width] = [outer, inner].map(|&Check { bounds: [start, stop], .. }| {
        let stop = out.pick(CompareOp::Gt, start, stop);
        out.binary(BinaryOp::Sub, stop, start)
    });
    let mut is_fine = out.binary(BinaryOp::And, outer.passes, inner.passes);
    let is_wide = out.compare_to(CompareOp::Gt, width, 0);
    is_fine = out.binary(BinaryOp::And, is_fine, is_wide);
    for (op, operands) in [(BinaryOp::Mul, [rounds, width]), (BinaryOp::Add, [inner.bounds[1], width])] {
        let wraps = out.test(Op::Overflows(op), &operands);
        let fits = out.not(wraps);
        is_fine = out.binary(BinaryOp::And, is_fine, fits);
    }
    let one = out.int(1);
    let lanes = out.select(is_fine, width, one);
    (lanes, out.binary(BinaryOp::Mul, rounds, lanes))
}

/// Makes the outer counter number the pairs, and the inner loop start at its lane and step by `lanes`.
fn count_pairs(function: &mut Function, outer: &mut ParallelLoop, inner: &ParallelLoop, lanes: Value) {
    let pair = outer.counter(function);
    let split = function.add_block();
    let mut onward = std::mem::replace(&mut function[outer.header].terminator.edges_mut()[0], split.into());
    let mut out = InstBuilder::new(function, split);
    let round = out.binary(BinaryOp::Div, pair, lanes);
    let counter = out.binary(BinaryOp::Add, outer.counted.start, round);
    let lane = out.binary(BinaryOp::Rem, pair, lanes);
    onward.args.iter_mut().filter(|arg| **arg == pair).for_each(|arg| *arg = counter);
    out.end(Terminator::Jump(onward));
    for &block in &outer.blocks[1..] {
        rename_operands(function, block, &FxHashMap::from_iter([(pair, counter)]));
    }
    outer.blocks.insert(1, split);

    let entry = if inner.counted.entry == outer.header { split } else { inner.counted.entry };
    let one = function.constant(1);
    let changes = [
        (outer.counted.latch, outer.header, outer.counted.counter, BinaryOp::Step, Some(pair), one),
        (
            inner.counted.latch,
            inner.header,
            inner.counted.counter,
            BinaryOp::Step,
            Some(inner.counter(function)),
            lanes,
        ),
        (entry, inner.header, inner.counted.counter, BinaryOp::Add, None, lane),
    ];
    for (from, to, position, op, base, amount) in changes {
        let edge = function[from].terminator.edges().iter().position(|edge| edge.block == to).expect("it leads there");
        let base = base.unwrap_or(function[from].terminator.edges()[edge].args[position]);
        let sum = function.append(from, Inst::new(Op::Binary(op), &[base, amount], Default::default()), Type::int());
        function[from].terminator.edges_mut()[edge].args[position] = sum;
    }
    outer.inside.extend(outer.blocks.iter().flat_map(|&block| &function[block].insts));
}
