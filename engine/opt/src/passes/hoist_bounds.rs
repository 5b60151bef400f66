//! Hoists the computation of a loop's bound, when the header reloads a length that cannot change. The loop then counts
//! up to a fixed value, which is the form that later passes recognise.

use jitpad_ir::{Cfg, Diagnostic, Function, Inst, Loop, Loops, Op, Terminator};
use jitpad_pass::{Analyses, Analysis, Effect, PassInfo};
use rustc_hash::FxHashSet;

use crate::analysis::counted::CountedLoop;
use crate::analysis::may_write::may_change;
use crate::builtin::{Builtin, TYPED};
use crate::context::PassContext;
use crate::transform::add_preheader;

inventory::submit!(Builtin::new(INFO, run));

const INFO: PassInfo = PassInfo {
    requires: &[Cfg::ID, Loops::ID],
    after: &["generators"],
    ..PassInfo::new("hoist-bounds", "Finds an inner loop's bound before the loop", TYPED, Effect::ControlFlow)
};

fn run(function: &mut Function, analyses: &mut Analyses, _: &mut dyn PassContext) -> Result<bool, Diagnostic> {
    let loops = analyses.get::<Loops>(function);
    let mut changed = false;
    for body in loops.innermost_backwards() {
        changed |= hoist(function, body).is_some();
    }
    Ok(changed)
}

/// Moves the invariant instructions of a loop's header to a preheader. Returns `None` if nothing changed.
fn hoist(function: &mut Function, body: &Loop) -> Option<()> {
    let header = body.header;
    let [entry] = body.entries[..] else { return None };
    // The header runs at least once, so if it has no side effects, its instructions are safe to run before the loop.
    let is_removable = function[header].insts.iter().all(|&inst| function[inst].is_removable());
    if !is_removable || CountedLoop::recognise(function, body).is_some() {
        return None;
    }
    let insts = || body.blocks.iter().flat_map(|&block| function[block].insts.iter().copied());
    let effects: Vec<&Inst> = insts().map(|inst| &function[inst]).filter(|inst| !inst.is_removable()).collect();
    let mut varying = FxHashSet::from_iter(function[header].params.iter().copied());
    let mut fixed = Vec::new();
    for &value in &function[header].insts {
        let inst = &function[value];
        let is_load = matches!(inst.op, Op::Load { .. });
        let is_invariant =
            inst.op.is_pure() || is_load && effects.iter().all(|effect| !may_change(function, effect, value));
        if is_invariant && inst.args.iter().all(|arg| !varying.contains(arg)) {
            fixed.push(value);
        } else {
            varying.insert(value);
        }
    }
    if fixed.is_empty() {
        return None;
    }
    let (preheader, carried) = add_preheader(function, &[entry], header);
    function[header].insts.retain(|inst| varying.contains(inst));
    function[preheader].insts = fixed;
    function[preheader].terminator = Terminator::jump(header, &carried);
    Some(())
}
