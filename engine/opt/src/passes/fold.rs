//! Constant folding and algebraic identities. The rules are [`jitpad_ir::fold`]'s.

use jitpad_ir::{Cfg, Constant, Diagnostic, Function, Op, Value, fold};
use jitpad_pass::{Analyses, Analysis, Effect, PassInfo};

use crate::builtin::{Builtin, TYPED_OR_LOWERED};
use crate::context::PassContext;

inventory::submit!(Builtin::new(INFO, run));

const INFO: PassInfo = PassInfo {
    requires: &[Cfg::ID],
    ..PassInfo::new(
        "fold",
        "Evaluates constants, and removes checks that always pass",
        TYPED_OR_LOWERED,
        Effect::Instructions,
    )
};

fn run(function: &mut Function, analyses: &mut Analyses, _: &mut dyn PassContext) -> Result<bool, Diagnostic> {
    Ok(fold_all(function, &analyses.get(function)))
}

/// Folds every instruction, and returns whether anything changed.
pub fn fold_all(function: &mut Function, cfg: &Cfg) -> bool {
    for &block in cfg.order() {
        for index in 0..function[block].insts.len() {
            let inst = function[block].insts[index];
            function.resolve_args(inst);
            if let Some(simpler) = simplify(function, inst) {
                function.replace(inst, simpler);
            }
        }
    }
    function.apply_replacements()
}

/// The value that an instruction folds to, if any. A guard that always passes folds to `None`.
pub(super) fn simplify(function: &mut Function, value: Value) -> Option<Value> {
    let inst = &function[value];
    if matches!(inst.op, Op::Guard(_)) && function.as_integer(inst.args[0]) == Some(1) {
        return Some(function.constant(Constant::none()));
    }
    let (op, args) = inst.op.is_pure().then(|| (inst.op.clone(), inst.args.clone()))?;
    fold(function, &op, &args, function.ty(value))
}
