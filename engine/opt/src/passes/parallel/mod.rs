//! Outlines each `prange` loop whose iterations can run in any order, for `expand` to share between threads.
//!
//! The only loop-carried variables may be reductions, and the only shared memory that is written may be arrays. Whether
//! those writes conflict is known only at run time, so a check before the loop chooses between a parallel and a serial
//! call. Any other loop stays as it is, and `:loops` says why.
//!
//! For a device target every `prange` loop is outlined, and `offload` makes a kernel from it.

mod automatic;
mod blame;
mod collapse;
mod footprints;
mod outline;
mod parallel_loop;
mod reductions;
mod serial;
mod type_stable;

use jitpad_ir::{Cfg, CodeKind, Diagnostic, Dominators, Function, Loops, Op, Value};
use jitpad_pass::{Analyses, Effect, PassInfo};

use outline::{Refusal, parallelize};
use parallel_loop::ParallelLoop;

use crate::builtin::{Builtin, TYPED};
use crate::context::PassContext;
use crate::device::device_refusal;

inventory::submit!(Builtin::new(INFO, run));

const INFO: PassInfo = PassInfo {
    after: &["generators"],
    before: &["expand"],
    ..PassInfo::new("parallelize", "Moves the iterations of a prange loop to a function", TYPED, Effect::ControlFlow)
};

fn run(function: &mut Function, _: &mut Analyses, context: &mut dyn PassContext) -> Result<bool, Diagnostic> {
    let mut changed = false;
    // The library's `prange` keeps its `parallel` flag, so that the callers that inline it see the flag.
    while let Some(test) = marked_test(function).filter(|_| context.current().kind != CodeKind::Prelude) {
        function[test].flags.parallel = false;
        changed = true;
        let at = function[test].location;
        let mut remark = parallelize(function, test, context)?;
        if let Err(why) = &remark
            && context.current().is_staged
        {
            remark = keep_on_device(function, test, why, context)?;
        }
        context.remark(at, remark.unwrap_or_else(|why| format!("not parallel: {why}")));
    }
    Ok(changed)
}

/// The first loop test that is flagged `parallel`. Outer loops come before inner ones.
fn marked_test(function: &Function) -> Option<Value> {
    let is_marked = |&inst: &Value| function[inst].flags.parallel && matches!(function[inst].op, Op::Compare(_));
    function.insts().find(is_marked)?;
    Cfg::new(function).order().iter().flat_map(|&block| function[block].insts.iter().copied()).find(is_marked)
}

/// Handles a loop of a staged function that `parallelize` has rejected. The loop never stays on the host: at worst, one
/// thread of the device runs it.
fn keep_on_device(
    function: &mut Function,
    test: Value,
    why: &str,
    context: &mut dyn PassContext,
) -> Result<Result<String, Refusal>, Diagnostic> {
    if context.current().is_generator {
        return Err(device_refusal(
            context.sources(),
            "run a loop of a generator",
            function.frames(function[test].location),
        ));
    }
    let cfg = Cfg::new(function);
    let dominators = Dominators::new(&cfg);
    let loops = Loops::new(&cfg, &dominators);
    let Some(body) = loops.iter().find(|body| function[body.header].terminator.subject() == Some(test)) else {
        return Ok(Err("it never comes to a second iteration".into()));
    };
    if let Some(parallel_loop) = ParallelLoop::of(function, &cfg, &dominators, body)
        && let Some(remark) = type_stable::parallelize_once_stable(function, test, &parallel_loop, context)?
    {
        return Ok(Ok(remark));
    }
    serial::outline(function, test, body, context)?;
    Ok(Err(format!("{why}, so it is a kernel of one thread")))
}
