//! Common subexpression elimination: replaces an instruction by an equal one that dominates it.

use jitpad_ir::{Block, Cfg, Diagnostic, Dominators, Flags, Function, Op, Region, Terminator, Type, Value, Values};
use jitpad_pass::{Analyses, Analysis, Effect, PassInfo};
use rustc_hash::FxHashMap;

use crate::builtin::{Builtin, TYPED_OR_LOWERED};
use crate::context::PassContext;

inventory::submit!(Builtin::new(INFO, run));

const INFO: PassInfo = PassInfo {
    requires: &[Cfg::ID, Dominators::ID],
    // Reusing a value extends its lifetime, which is not allowed once reference counts are inserted.
    before: &["refcount"],
    ..PassInfo::new(
        "cse",
        "Reuses values and checks that were already computed",
        TYPED_OR_LOWERED,
        Effect::Instructions,
    )
};

fn run(function: &mut Function, analyses: &mut Analyses, _: &mut dyn PassContext) -> Result<bool, Diagnostic> {
    eliminate(function, &analyses.get(function), &analyses.get(function));
    Ok(function.apply_replacements())
}

/// What makes two instructions interchangeable.
#[derive(PartialEq, Eq, Hash)]
enum Key {
    Expression(Op, Values, Flags, Type),
    /// Once a guard has passed, so does any other on the same condition.
    Checked(Value),
}

fn eliminate(function: &mut Function, cfg: &Cfg, dominators: &Dominators) {
    // In reverse postorder, the latest occurrence is the likeliest to dominate, and keeping only it stays linear.
    let mut latest = FxHashMap::<Key, (Value, Block)>::default();
    for &block in cfg.order() {
        let is_caught = matches!(function[block].terminator, Terminator::Try(_));
        for index in 0..function[block].insts.len() {
            let value = function[block].insts[index];
            function.resolve_args(value);
            let inst = &function[value];
            let key = match inst.op {
                Op::Guard(_) if !is_caught => Key::Checked(inst.args[0]),
                _ if inst.is_pure() || matches!(inst.op, Op::Load { region: Region::Frozen, .. }) => {
                    Key::Expression(inst.op.clone(), inst.args.clone(), inst.flags, function.ty(value))
                }
                _ => continue,
            };
            match latest.get(&key) {
                Some(&(earlier, home)) if dominators.dominates(home, block) => function.replace(value, earlier),
                _ => _ = latest.insert(key, (value, block)),
            }
        }
    }
}
