//! Constant folding and algebraic identities. The rules are [`jitpad_ir::fold`]'s.

use jitpad_ir::{Cfg, Function, Op, Value, fold};
use jitpad_pass::{Analysis, Effect, PassInfo};

use super::{Builtin, TYPED_OR_LOWERED};

pub const PASS: Builtin = Builtin {
    info: PassInfo {
        requires: &[Cfg::ID],
        ..PassInfo::new(
            "fold",
            "Evaluates constants, and removes checks that always pass",
            TYPED_OR_LOWERED,
            Effect::Instructions,
        )
    },
    run: |function, analyses, _| {
        for &block in analyses.get::<Cfg>(function).order() {
            for index in 0..function[block].insts.len() {
                let inst = function[block].insts[index];
                function.resolve_args(inst);
                if let Some(simpler) = simplify(function, inst) {
                    function.replace(inst, simpler);
                }
            }
        }
        Ok(function.apply_replacements())
    },
};

pub(super) fn simplify(function: &mut Function, value: Value) -> Option<Value> {
    let inst = &function[value];
    if matches!(inst.op, Op::Guard(_)) && function.as_integer(inst.args[0]) == Some(1) {
        return Some(function.constant(jitpad_ir::Constant::none()));
    }
    let (op, args) = inst.op.is_pure().then(|| (inst.op.clone(), inst.args.clone()))?;
    fold(function, &op, &args, function.ty(value))
}
