//! What became of a function's loops, for `:loops`.

use jitpad_ir::FunctionId;
use jitpad_opt::{LoopReport, Remark};

use crate::SpecialisationCache;

/// The loops of a function that has been compiled, and of the parts that passes have moved out of it.
pub fn loop_reports(cache: &SpecialisationCache, function: FunctionId) -> Vec<LoopReport> {
    let owner = &cache[function];
    let own = owner.typed.iter().flat_map(|typed| jitpad_opt::loop_reports(function, typed));
    own.chain(owner.parts.iter().flat_map(|&part| loop_reports(cache, part))).collect()
}

/// What the passes said of a function and its parts.
pub fn remarks(cache: &SpecialisationCache, function: FunctionId) -> Vec<Remark> {
    let owner = &cache[function];
    owner.remarks.iter().cloned().chain(owner.parts.iter().flat_map(|&part| remarks(cache, part))).collect()
}
