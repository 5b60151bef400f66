//! Fuses a `map` into the only elementwise op that reads its array, so that the array is never allocated.
//!
//! This delays the `map`'s work, which is unobservable if its formula cannot raise and no array is written in between.
//! Whether an assignment's destination overlaps its operands is known only at run time, and `expand` checks that.

use cranelift_entity::SecondaryMap;
use jitpad_ir::{ArrayType, Block, Cfg, Diagnostic, ElementwiseOp, Function, Inst, Op, Sink, Step, Term, Value};
use jitpad_pass::{Analyses, Analysis, Effect, PassInfo};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::may_write::MayWrite;
use crate::builtin::{Builtin, TYPED};
use crate::context::PassContext;

inventory::submit!(Builtin::new(INFO, run));

const INFO: PassInfo = PassInfo {
    requires: &[Cfg::ID],
    before: &["expand"],
    ..PassInfo::new("fuse", "Makes one loop of an array expression", TYPED, Effect::Instructions)
};

fn run(function: &mut Function, analyses: &mut Analyses, context: &mut dyn PassContext) -> Result<bool, Diagnostic> {
    if function.insts().filter(|&inst| function[inst].elementwise().is_some()).count() < 2 {
        return Ok(false);
    }
    Ok(fuse(function, &analyses.get(function), &mut MayWrite::new(context)))
}

/// A block, and a position in it.
type Position = (Block, usize);

fn fuse(function: &mut Function, cfg: &Cfg, may_write: &mut MayWrite<'_>) -> bool {
    let mut uses = SecondaryMap::<Value, usize>::new();
    let mut places = FxHashMap::default();
    let mut ops = Vec::new();
    for &block in cfg.order() {
        for (index, &inst) in function[block].insts.iter().enumerate() {
            for &arg in &function[inst].args {
                uses[arg] += 1;
            }
            if function[inst].elementwise().is_some() {
                places.insert(inst, (block, index));
                ops.push(inst);
            }
        }
        for operand in function[block].terminator.operands() {
            uses[operand] += 1;
        }
    }

    // Go backwards, so that an array's several readers have been fused into one before the array is considered.
    let mut absorbed = FxHashSet::default();
    for &reader in ops.iter().rev() {
        while !absorbed.contains(&reader) {
            let operands = function[reader].elementwise().map_or(&[][..], |(_, operands)| operands);
            let Some(&map) = operands.iter().find(|&&map| {
                operands.iter().filter(|&&operand| operand == map).count() == uses[map]
                    && is_worth_merging(function, map, reader)
                    && has_no_writes_between(function, cfg, places[&map], places[&reader], may_write)
            }) else {
                break;
            };
            for &arg in [map, reader].iter().flat_map(|&inst| &function[inst].args) {
                uses[arg] -= 1;
            }
            merge(function, map, reader);
            for &arg in &function[reader].args {
                uses[arg] += 1;
            }
            absorbed.insert(map);
        }
    }
    for &block in cfg.order() {
        function[block].insts.retain(|inst| !absorbed.contains(inst));
    }
    !absorbed.is_empty()
}

/// Whether `map` is a `map` that cannot raise, and `reader` is not known to repeat its elements by broadcasting.
fn is_worth_merging(function: &Function, map: Value, reader: Value) -> bool {
    let is_movable =
        |inst: &&Inst| matches!(&inst.op, Op::Elementwise(op) if op.sink == Sink::Map && !op.has_raising_step());
    // A permuted result takes its axis order from its operand arrays, so those have to exist.
    let is_permuted = |value| function.ty(value).array().is_some_and(|array| array.is_permuted);
    let keeps_order = !is_permuted(reader) || is_permuted(map);
    let Some(map) = function.as_inst(map).filter(|inst| keeps_order && is_movable(inst)) else { return false };
    let inner = unit_axes(function, map.args[0]);
    let outer = unit_axes(function, function[reader].args[0]);
    inner.len() == outer.len() && inner.into_iter().zip(outer).all(|(inner, outer)| !inner || outer)
}

/// For each axis of a shape or an array, whether it is known to have length one.
fn unit_axes(function: &Function, value: Value) -> Vec<bool> {
    let made = function.as_inst(value).filter(|inst| inst.op == Op::Make);
    match (function.ty(value).array(), made) {
        (Some(_), Some(array)) => unit_axes(function, array.args[ArrayType::SHAPE as usize]),
        (Some(array), None) => vec![false; array.ndim.into()],
        (None, Some(shape)) => shape.args.iter().map(|&length| function.as_integer(length) == Some(1)).collect(),
        (None, None) => {
            let length = |axis| function.as_constant(value)?.field(axis)?.as_integer();
            (0..function.ty(value).items().map_or(0, <[_]>::len)).map(|axis| length(axis) == Some(1)).collect()
        }
    }
}

/// Whether no path from `from` to `to` writes an array or passes through `to` twice. `from` must dominate `to`.
fn has_no_writes_between(
    function: &Function,
    cfg: &Cfg,
    from: Position,
    to: Position,
    may_write: &mut MayWrite<'_>,
) -> bool {
    let mut pending = vec![to];
    let mut seen = FxHashSet::default();
    while let Some((block, end)) = pending.pop() {
        let start = if block == from.0 { from.1 + 1 } else { 0 };
        if function[block].insts[start..end].iter().any(|&inst| may_write.writes_elements(function, inst)) {
            return false;
        }
        for &before in cfg.predecessors(block).iter().filter(|_| block != from.0) {
            if before == to.0 {
                return false;
            }
            pending.extend(seen.insert(before).then(|| (before, function[before].insts.len())));
        }
    }
    true
}

/// Puts the formula of `map` in place of the reader's operand.
fn merge(function: &mut Function, map: Value, reader: Value) {
    let [(inner, inner_operands), (outer, outer_operands)] =
        [map, reader].map(|inst| function[inst].elementwise().expect("both are elementwise ops"));
    let mut operands: Vec<Value> = Vec::new();
    // Equal scalars are not merged, since a reduction updates its first operand.
    let mut place = |value: Value| {
        let known = operands.iter().position(|&other| other == value && function.ty(value).array().is_some());
        Term::Operand(known.unwrap_or_else(|| {
            operands.push(value);
            operands.len() - 1
        }))
    };
    let mut outer_terms = Vec::new();
    let mut inner_terms = Vec::new();
    for &operand in outer_operands {
        if operand == map && inner_terms.is_empty() {
            inner_terms = inner_operands.iter().map(|&operand| place(operand)).collect();
        }
        outer_terms.push(if operand == map { renumber(inner.value(), &inner_terms, 0) } else { place(operand) });
    }
    let moved = |step: &Step, terms: &[Term], shift| Step {
        inputs: step.inputs.iter().map(|&term| renumber(term, terms, shift)).collect(),
        ..step.clone()
    };
    let first = inner.steps.iter().map(|step| moved(step, &inner_terms, 0));
    let steps = first.chain(outer.steps.iter().map(|step| moved(step, &outer_terms, inner.steps.len()))).collect();
    let merged = ElementwiseOp { sink: outer.sink, steps };
    function[reader].args.truncate(merged.sink.arity());
    function[reader].args.extend(operands);
    function[reader].op = Op::Elementwise(merged.into());
}

/// Maps a term into the fused formula, where `earlier_steps` steps come before those of the term's own formula.
fn renumber(term: Term, operands: &[Term], earlier_steps: usize) -> Term {
    match term {
        Term::Operand(index) => operands[index],
        Term::Step(index) => Term::Step(earlier_steps + index),
    }
}
