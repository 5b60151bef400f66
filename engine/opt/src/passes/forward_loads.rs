//! Load elimination: replaces a load of a number by the value that was last loaded from or stored at its address.

use jitpad_ir::{Block, Cfg, Diagnostic, Function, Op, Region, Terminator, Value};
use jitpad_pass::{Analyses, Analysis, Effect, PassInfo};
use rustc_hash::FxHashMap;

use crate::analysis::may_write::may_change_region;
use crate::builtin::{Builtin, TYPED};
use crate::context::PassContext;

inventory::submit!(Builtin::new(INFO, run));

const INFO: PassInfo = PassInfo {
    requires: &[Cfg::ID],
    after: &["generators"],
    ..PassInfo::new("forward-loads", "Reuses an element that was just loaded or stored", TYPED, Effect::Instructions)
};

/// The most elements that are remembered, which keeps the pass linear in the function's size.
const MAX_KNOWN: usize = 24;

/// An element whose value is known.
#[derive(Clone, Copy)]
struct Known {
    place: (Value, u32, Region),
    value: Value,
}

fn run(function: &mut Function, analyses: &mut Analyses, context: &mut dyn PassContext) -> Result<bool, Diagnostic> {
    // The sanitizer has to see each of a kernel's accesses.
    if context.is_on_device() || context.current().is_staged {
        return Ok(false);
    }
    let cfg = analyses.get::<Cfg>(function);
    let mut at_ends = FxHashMap::<Block, Vec<Known>>::default();
    for &block in cfg.order() {
        let mut known = match cfg.predecessors(block) {
            [only] => at_ends.get(only).cloned().unwrap_or_default(),
            _ => Vec::new(),
        };
        for index in 0..function[block].insts.len() {
            step(function, function[block].insts[index], &mut known);
        }
        if !known.is_empty() && !matches!(function[block].terminator, Terminator::Try(_)) {
            at_ends.insert(block, known);
        }
    }
    Ok(function.apply_replacements())
}

fn step(function: &mut Function, value: Value, known: &mut Vec<Known>) {
    function.resolve_args(value);
    let inst = &function[value];
    known.retain(|it| inst.is_removable() || !may_change_region(function, inst, it.place.2));
    let (held, offset, region) = match inst.op {
        Op::Load { offset, region } => (value, offset, region),
        Op::Store { offset, region } => (inst.args[1], offset, region),
        _ => return,
    };
    let ty = function.ty(held);
    if !matches!(region, Region::Array | Region::Buffer) || ty.scalar().is_none_or(|scalar| scalar.is_address()) {
        return;
    }
    let place = (inst.args[0], offset, region);
    match known.iter().find(|it| it.place == place && function.ty(it.value) == ty) {
        Some(earlier) => function.replace(value, earlier.value),
        None if known.len() < MAX_KNOWN => known.push(Known { place, value: held }),
        None => {}
    }
}
