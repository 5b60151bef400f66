//! Dead code elimination. It marks live values backwards from side effects, so it also removes dead cycles, such as a
//! loop variable that only feeds itself.

use cranelift_entity::SecondaryMap;
use jitpad_ir::{Diagnostic, Function, Value};
use jitpad_pass::{Analyses, Effect, PassInfo};
use smallvec::SmallVec;

use super::simplify_cfg::retain_params;
use crate::builtin::{Builtin, TYPED_OR_LOWERED};
use crate::context::PassContext;

inventory::submit!(Builtin::new(INFO, run));

const INFO: PassInfo =
    PassInfo::new("dce", "Removes unused instructions and block parameters", TYPED_OR_LOWERED, Effect::Instructions);

fn run(function: &mut Function, _: &mut Analyses, _: &mut dyn PassContext) -> Result<bool, Diagnostic> {
    Ok(remove_dead_code(function))
}

/// Removes unused instructions and block parameters, and returns whether there were any.
pub fn remove_dead_code(function: &mut Function) -> bool {
    let live = mark(function);
    let values = |function: &Function| {
        function.size() + function.layout.iter().map(|&b| function[b].params.len()).sum::<usize>()
    };
    let before = values(function);
    retain_params(function, |param| live[param]);
    for block in function.layout.clone() {
        function[block].insts.retain(|&inst| live[inst]);
    }
    values(function) != before
}

/// Marks the values that a side effect, a branch or a return depends on.
fn mark(function: &Function) -> SecondaryMap<Value, bool> {
    let mut pending: Vec<Value> = function.insts().filter(|&inst| !function[inst].is_removable()).collect();
    let mut passed = SecondaryMap::<Value, SmallVec<[Value; 2]>>::new();
    for terminator in function.layout.iter().map(|&block| &function[block].terminator) {
        pending.extend(terminator.subject());
        for edge in terminator.edges() {
            for (&arg, &param) in edge.args.iter().zip(&function[edge.block].params) {
                passed[param].push(arg);
            }
        }
    }
    let mut live = SecondaryMap::new();
    while let Some(value) = pending.pop() {
        if !std::mem::replace(&mut live[value], true) {
            let passed = passed.get(value).map_or(&[][..], |args| args);
            pending.extend(function.as_inst(value).map_or(passed, |inst| &inst.args));
        }
    }
    live
}
