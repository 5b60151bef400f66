//! Loop-invariant code motion: computes before a loop what would be the same in each of its iterations.

use std::cmp::Reverse;

use jitpad_ir::{BinaryOp, Cfg, Diagnostic, Dominators, Function, Inst, Loop, Loops, Op, Scalar, Terminator, Value};
use jitpad_pass::{Analyses, Analysis, Effect, PassInfo};
use rustc_hash::FxHashSet;

use super::version_loops::can_trap;
use crate::analysis::may_write::{global_at, may_change};
use crate::builtin::{Builtin, TYPED};
use crate::context::PassContext;
use crate::transform::add_preheader;

inventory::submit!(Builtin::new(INFO, run));

const INFO: PassInfo = PassInfo {
    requires: &[Cfg::ID, Dominators::ID, Loops::ID],
    after: &["generators"],
    ..PassInfo::new("licm", "Moves what a loop does not change to before the loop", TYPED, Effect::ControlFlow)
};

/// In a larger loop, the moved values would not stay in registers.
const MAX_BLOCKS: usize = 40;

fn run(function: &mut Function, analyses: &mut Analyses, context: &mut dyn PassContext) -> Result<bool, Diagnostic> {
    // A device's threads have few registers, and its loops are short.
    if context.is_on_device() || context.current().is_staged {
        return Ok(false);
    }
    let cfg = analyses.get::<Cfg>(function);
    let dominators = analyses.get::<Dominators>(function);
    let loops = analyses.get::<Loops>(function);
    let mut outer_first: Vec<&Loop> = loops.iter().filter(|body| body.blocks.len() <= MAX_BLOCKS).collect();
    outer_first.sort_by_key(|body| Reverse(body.blocks.len()));
    Ok(outer_first.into_iter().fold(false, |changed, body| hoist(function, &cfg, &dominators, body) | changed))
}

fn hoist(function: &mut Function, cfg: &Cfg, dominators: &Dominators, body: &Loop) -> bool {
    let blocks = body.in_order(cfg);
    let defined = blocks.iter().flat_map(|&block| function[block].params.iter().chain(&function[block].insts));
    let mut varying: FxHashSet<Value> = defined.copied().collect();
    let insts = || blocks.iter().flat_map(|&block| &function[block].insts).map(|&inst| &function[inst]);
    let effects: Vec<&Inst> = insts().filter(|inst| !inst.is_removable()).collect();
    let mut moved = Vec::new();
    for (block, value) in blocks.iter().flat_map(|&block| function[block].insts.iter().map(move |&inst| (block, inst)))
    {
        let inst = &function[value];
        let can_move = || match inst.op {
            Op::Load { .. } => {
                global_at(function, inst).is_some() && effects.iter().all(|effect| !may_change(function, effect, value))
            }
            // Each is valid only where it stands.
            Op::Binary(BinaryOp::Step) | Op::Retag | Op::Reinterpret | Op::Element | Op::Offset => false,
            // A float operation that may not have run could raise a flag.
            _ if inst.args.iter().any(|&arg| function.ty(arg).scalar().is_some_and(Scalar::is_float))
                && !body.latches.iter().all(|&latch| dominators.dominates(block, latch)) =>
            {
                false
            }
            // An aggregate costs nothing where it is made, and a moved reference would have to be counted.
            _ => inst.op.is_pure() && !can_trap(function, value) && is_plain(function, value),
        };
        if inst.args.iter().all(|arg| !varying.contains(arg)) && !function[block].cold && can_move() {
            varying.remove(&value);
            moved.push(value);
        }
    }
    if moved.is_empty() {
        return false;
    }
    for &block in &blocks {
        function[block].insts.retain(|inst| varying.contains(inst));
    }
    match body.entries[..] {
        [entry] if matches!(function[entry].terminator, Terminator::Jump(_)) => function[entry].insts.extend(moved),
        _ => {
            let (preheader, carried) = add_preheader(function, &body.entries, body.header);
            function[preheader].insts = moved;
            function[preheader].terminator = Terminator::jump(body.header, &carried);
        }
    }
    true
}

fn is_plain(function: &Function, value: Value) -> bool {
    function[value].op != Op::Make && !function.ty(value).layout().scalars().any(Scalar::is_address)
}
