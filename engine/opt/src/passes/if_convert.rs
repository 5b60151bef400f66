//! If-conversion: replaces a branch around a few cheap instructions by `select`s, which cannot be mispredicted.

use jitpad_ir::{BinaryOp, Block, Cfg, Diagnostic, Edge, Function, Loops, Op, Scalar, Terminator, Value};
use jitpad_pass::{Analyses, Analysis, Effect, PassInfo};

use super::simplify_cfg::{can_select, simplify_fully};
use crate::builtin::{Builtin, LOWERED};
use crate::context::PassContext;

inventory::submit!(Builtin::new(INFO, run));

const INFO: PassInfo = PassInfo {
    requires: &[Cfg::ID, Loops::ID],
    before: &["refcount"],
    ..PassInfo::new(
        "if-convert",
        "Computes both sides of a short branch, and selects one",
        LOWERED,
        Effect::ControlFlow,
    )
};

/// The most instructions on both sides together.
const MAX_INSTRUCTIONS: usize = 6;

fn run(function: &mut Function, analyses: &mut Analyses, context: &mut dyn PassContext) -> Result<bool, Diagnostic> {
    // Only Cranelift gains, since LLVM does this by itself, and a device's code never goes through Cranelift.
    if context.is_on_device() {
        return Ok(false);
    }
    let cfg = analyses.get::<Cfg>(function);
    let loops = analyses.get::<Loops>(function);
    let mut changed = false;
    for body in loops.iter().filter(|body| body.is_innermost) {
        for block in body.in_order(&cfg) {
            changed |= convert(function, &cfg, block).is_some();
        }
    }
    if changed {
        simplify_fully(function);
    }
    Ok(changed)
}

/// Moves the instructions of both sides above the branch. `simplify-cfg` then makes the `select`s.
fn convert(function: &mut Function, cfg: &Cfg, block: Block) -> Option<()> {
    let Terminator::Branch(test, edges) = function[block].terminator.clone() else { return None };
    let [(first, yes), (second, no)] = edges.map(|edge| side(function, cfg, edge));
    let moved: Vec<Value> = first.into_iter().chain(second).flat_map(|it| function[it].insts.clone()).collect();
    let is_short = (1..=MAX_INSTRUCTIONS).contains(&moved.len());
    (is_short && yes.block == no.block && can_select(function, &yes, &no)).then_some(())?;
    for side in first.into_iter().chain(second) {
        function[side].insts.clear();
    }
    function[block].insts.extend(moved);
    function[block].terminator = Terminator::Branch(test, [yes, no]);
    Some(())
}

/// The block that an edge leads to and the edge out of it, if that block is only cheap integer arithmetic. Otherwise no
/// block, and the edge itself.
fn side(function: &Function, cfg: &Cfg, edge: Edge) -> (Option<Block>, Edge) {
    use BinaryOp::{Add, And, Or, Shl, Shr, Sub, Xor};
    let data = &function[edge.block];
    let is_integer = |&value: &Value| function.ty(value).scalar().is_some_and(Scalar::is_integer);
    let is_cheap = |inst: &Value| {
        let is_quick = matches!(function[*inst].op, Op::Binary(Add | Sub | And | Or | Xor | Shl | Shr) | Op::Cast);
        is_quick && is_integer(inst) && function[*inst].args.iter().all(is_integer)
    };
    let is_private = cfg.predecessors(edge.block).len() == 1 && data.params.is_empty() && !data.cold;
    match &data.terminator {
        Terminator::Jump(onward) if is_private && data.insts.iter().all(is_cheap) => (Some(edge.block), onward.clone()),
        _ => (None, edge),
    }
}
