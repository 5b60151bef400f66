//! Collects the reports and remarks about a function's loops, for `:loops`.

use jitpad_ir::FunctionId;
use jitpad_opt::{LoopReport, Remark};

use crate::SpecialisationCache;

/// The loops of a compiled function, and of the functions that were outlined from it.
pub fn loop_reports(cache: &SpecialisationCache, function: FunctionId) -> Vec<LoopReport> {
    let owner = &cache[function];
    let own = owner.typed.iter().flat_map(|typed| jitpad_opt::loop_reports(function, typed));
    own.chain(owner.parts.iter().flat_map(|&part| loop_reports(cache, part))).collect()
}

/// The passes' remarks about a function, and about the functions that were outlined from it.
pub fn remarks(cache: &SpecialisationCache, function: FunctionId) -> Vec<Remark> {
    let owner = &cache[function];
    owner.remarks.iter().cloned().chain(owner.parts.iter().flat_map(|&part| remarks(cache, part))).collect()
}
