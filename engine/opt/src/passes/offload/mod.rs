//! Splits a function for a device target between the host and the device.
//!
//! Its elementwise ops and `prange` loops become calls to the prelude's `_offload` module, which launches kernels for
//! them. The rest stays host code, with ordinary host arrays. The session mirrors those on the device, so host code has
//! to synchronise an element before accessing it. `coherence` inserts those requests.

mod coherence;
mod elementwise;
mod loops;
mod retarget;
mod rewriter;
mod rows;

use indexmap::IndexMap;
use jitpad_ir::{Diagnostic, Function, Place, Value};
use jitpad_pass::{Analyses, Effect, PassInfo};
use rustc_hash::FxHashMap;

use rewriter::rewrite;

use crate::analysis::may_write::MayWrite;
use crate::builtin::{Builtin, TYPED};
use crate::context::PassContext;

inventory::submit!(Builtin::new(INFO, run));

const INFO: PassInfo = PassInfo {
    after: &["generators"],
    before: &["expand"],
    is_late: true,
    essential: Some("a device's target would run its loops on the host"),
    ..PassInfo::new("offload", "Turns prange loops and array expressions into launches", TYPED, Effect::ControlFlow)
};

fn run(function: &mut Function, _: &mut Analyses, context: &mut dyn PassContext) -> Result<bool, Diagnostic> {
    let is_staged = context.current().is_staged;
    let on_device = context.current().key.mode.place != Place::Host;
    if !is_staged && !on_device {
        return Ok(false);
    }
    let loops = retarget::calls_to_outlined(function, context);
    let mut kernels = IndexMap::new();
    let runs = if on_device { Vec::new() } else { rows::find(function, &mut MayWrite::new(context)) };
    let run_of: FxHashMap<Value, &[Value]> =
        runs.iter().flat_map(|run| run.iter().map(|&inst| (inst, run.as_slice()))).collect();
    let mut stages = FxHashMap::default();
    let is_part =
        |function: &Function, inst: Value| function[inst].elementwise().is_some() || loops.contains_key(&inst);
    let mut changed = rewrite(function, context, is_part, |rewriter, inst| match loops.get(&inst) {
        Some(&part) => rewriter.launch_loop(inst, part, &mut kernels),
        None if on_device => rewriter.elementwise_in_thread(inst),
        None => match run_of.get(&inst) {
            Some(run) => rewriter.elementwise_in_rows(inst, run, &mut stages),
            None => rewriter.elementwise_on_grid(inst),
        },
    })?;
    if is_staged {
        changed |= coherence::insert(function, context)?;
    }
    Ok(changed)
}
