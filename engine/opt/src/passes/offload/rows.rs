//! Finds runs of elementwise ops that may share one kernel, in which a warp takes each row through all of them.
//!
//! A softmax is such a run: its reductions along the last axis keep `fuse` from making one loop of it. The ops wait for
//! the last one's launch, so they must not raise, and nothing between them may see what they store. Whether each row
//! depends on itself alone is known only at run time, and the prelude's `run_stages` checks that.

use jitpad_ir::{ArrayType, Block, Callee, Cfg, Function, Op, Sink, Terminator, Value};
use rustc_hash::FxHashSet;

use crate::analysis::may_write::MayWrite;

/// The most bytes of arguments that a run's kernel may have. A GPU takes 4 KiB.
const MAX_ARGUMENT_BYTES: u32 = 3072;

/// Each run's ops, in order.
pub fn find(function: &Function, may_write: &mut MayWrite<'_>) -> Vec<Vec<Value>> {
    let cfg = Cfg::new(function);
    let mut runs = Vec::new();
    let mut seen = FxHashSet::default();
    for &first in cfg.order() {
        let mut run = Vec::new();
        let mut next = Some(first);
        while let Some(block) = next.filter(|&block| seen.insert(block)) {
            for &inst in &function[block].insts {
                if is_transparent(function, inst, may_write) {
                    continue;
                }
                if !can_join(function, &run, inst) {
                    runs.push(std::mem::take(&mut run));
                }
                if can_join(function, &run, inst) {
                    run.push(inst);
                }
            }
            next = continuation(function, &cfg, block);
        }
        runs.push(run);
    }
    runs.retain(|run| run.len() > 1 && run.iter().any(|&inst| sink(function, inst) != Some(Sink::Map)));
    runs
}

/// The number of axes that an elementwise op ranges over.
pub fn axes(function: &Function, inst: Value) -> usize {
    let first = function.ty(function[inst].args[0]);
    first.array().map(|array| array.ndim.into()).or(first.items().map(<[_]>::len)).unwrap_or(0)
}

fn sink(function: &Function, inst: Value) -> Option<Sink> {
    function[inst].elementwise().map(|(op, _)| op.sink)
}

/// Whether an instruction cannot read a run's results, let them escape, or change its operands.
fn is_transparent(function: &Function, inst: Value, may_write: &mut MayWrite<'_>) -> bool {
    match function[inst].op {
        Op::Guard(_) | Op::Allocate(_) | Op::KeepAlive => true,
        Op::Call(Callee::Function(callee, _)) => {
            let effects = may_write.summary(callee);
            effects.reads | effects.writes == 0 && effects.obstacle.is_none()
        }
        ref op => op.is_pure(),
    }
}

/// The block that follows this one unless shapes do not match, if it has no other predecessor.
fn continuation(function: &Function, cfg: &Cfg, block: Block) -> Option<Block> {
    let next = match &function[block].terminator {
        Terminator::Jump(edge) => edge.block,
        Terminator::Branch(_, [yes, no]) if only_reports_shapes(function, no.block) => yes.block,
        _ => return None,
    };
    (cfg.predecessors(next).len() == 1).then_some(next)
}

fn only_reports_shapes(function: &Function, block: Block) -> bool {
    let is_part = |&inst: &Value| match function[inst].op {
        Op::Call(Callee::Routine(name)) => name == "raise_shape_error",
        Op::Store { .. } => {
            function.as_inst(function[inst].args[0]).is_some_and(|it| matches!(it.op, Op::Reserve { .. }))
        }
        ref op => op.is_pure() || matches!(op, Op::Reserve { .. }),
    };
    function[block].terminator == Terminator::Unreachable && function[block].insts.iter().all(is_part)
}

fn can_join(function: &Function, run: &[Value], inst: Value) -> bool {
    let Some((op, _)) = function[inst].elementwise() else { return false };
    let args = &function[inst].args;
    let stores_privately = match op.sink {
        Sink::Map => true,
        Sink::Assign => run.contains(&origin(function, args[0])),
        Sink::Sum => function.as_constant(args[2]).is_none(),
        Sink::Reduce => false,
    };
    // An op with one axis fewer than the others computes with one value for each row.
    let ndim = axes(function, inst);
    let is_alike = ndim > 0 && run.iter().all(|&other| axes(function, other).abs_diff(ndim) <= 1);
    let view_bytes = 16 * (ndim as u32 + 2);
    let views: usize = run.iter().chain([&inst]).map(|&member| function[member].args.len()).sum();
    stores_privately && is_alike && !op.has_raising_step() && views as u32 * view_bytes <= MAX_ARGUMENT_BYTES
}

/// The array that a view was made from.
fn origin(function: &Function, view: Value) -> Value {
    let owner = function.operands_of(view, &Op::Make).map(|fields| fields[ArrayType::OWNER as usize]);
    let base = owner.and_then(|owner| function.operands_of(owner, &Op::Field(ArrayType::OWNER)));
    base.map_or(view, |base| origin(function, base[0]))
}
