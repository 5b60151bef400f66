//! Decides whether a loop can run in parallel, and if so replaces it by a call.

use jitpad_ir::{
    Callee, Cfg, CompareOp, Diagnostic, Dominators, Flags, Function, InstBuilder, Location, Loops, Op, Place, Scalar,
    Terminator, Type, Value,
};

use super::blame;
use super::collapse::collapse;
use super::parallel_loop::{ParallelLoop, extract, skip_loop};
use super::{footprints, reductions};
use crate::analysis::counted::CountedLoop;
use crate::analysis::may_write::MayWrite;
use crate::context::{PassContext, line_of};
use crate::outlined::{Outlined, Prange};
use crate::transform::add_preheader;

/// Why a loop stays serial.
pub type Refusal = String;

/// Outlines the loop whose test is `test`. Returns the remark for the loop, or the reason why it stays serial.
pub fn parallelize(
    function: &mut Function,
    test: Value,
    context: &mut dyn PassContext,
) -> Result<Result<String, Refusal>, Diagnostic> {
    let (mut parallel_loop, prange, mut check) = match analyse(function, test, context) {
        Ok(found) => found,
        Err(why) => return Ok(Err(why)),
    };
    let is_staged = context.current().is_staged;
    let mut remark = String::from(if is_staged { "parallel, as a kernel" } else { "parallel" }) + &reducing(&prange);
    if function.as_constant(check.passes).is_none() {
        remark += ", unless a check finds that its iterations overlap";
    }
    if is_staged && let Some(inner) = collapse(function, &mut parallel_loop, &mut check, context) {
        function[inner].flags.parallel = false;
        context.remark(function[inner].location, "parallel, with a thread for each iteration of the nest".into());
    }
    outline(function, test, &parallel_loop, prange, &check, context)?;
    Ok(Ok(remark))
}

/// The part of a remark that names a loop's reductions.
pub(super) fn reducing(prange: &Prange) -> String {
    let kinds: Vec<&str> = prange.reductions.iter().map(|reduction| reduction.name()).collect();
    if kinds.is_empty() { String::new() } else { format!(", reducing by {}", kinds.join(", ")) }
}

/// Moves a loop's iterations to a new function, and calls that instead.
pub(super) fn outline(
    function: &mut Function,
    test: Value,
    parallel_loop: &ParallelLoop,
    prange: Prange,
    check: &footprints::Check,
    context: &mut dyn PassContext,
) -> Result<(), Diagnostic> {
    let (mut body, captures) = extract(function, parallel_loop);
    let kind = if prange.is_implicit { "loop" } else { "prange" };
    let line = line_of(context.sources(), function, function[test].location);
    body.signature = format!("{}, {kind} at {line}", function.signature);
    if prange.is_implicit {
        body.add_param(body.entry(), Scalar::Ptr.into());
    }
    let name = body.name;
    let result = body.result;
    let part = Outlined::Iterations(prange);
    let id = if context.current().is_staged { context.set_aside(body, part) } else { context.outline(body, part)? };
    call_instead(function, parallel_loop, check, Callee::Function(id, name), &captures, result);
    Ok(())
}

/// Checks that a loop can run in parallel, and emits its run-time check.
fn analyse(
    function: &mut Function,
    test: Value,
    context: &dyn PassContext,
) -> Result<(ParallelLoop, Prange, footprints::Check), Refusal> {
    let current = context.current();
    match current.key.mode {
        mode if mode.place != Place::Host => return Err("it is inside a kernel".into()),
        mode if !mode.options.parallel && !current.is_staged => {
            return Err("its function lacks @njit(parallel=True)".into());
        }
        _ if current.outlined.is_some() => return Err("it is inside a parallel loop".into()),
        _ if current.is_generator => return Err("it is inside a generator".into()),
        _ => {}
    }
    let cfg = Cfg::new(function);
    let dominators = Dominators::new(&cfg);
    let loops = Loops::new(&cfg, &dominators);
    let body = loops.iter().find(|body| function[body.header].terminator.subject() == Some(test));
    let parallel_loop = body.and_then(|body| ParallelLoop::of(function, &cfg, &dominators, body));
    let parallel_loop = parallel_loop.ok_or("it can end early, or is not a plain loop over the prange")?;
    let reduction = |&param: &Value| {
        reductions::recognise(function, &parallel_loop, param, current.is_staged).ok_or_else(|| {
            let variable = blame::variable(function, context.sources(), &parallel_loop, param);
            format!("{variable} passes from one iteration to the next, and is no sum, product or extreme")
        })
    };
    let reductions = parallel_loop.carried.iter().map(reduction).collect::<Result<Vec<_>, _>>()?;

    let outside: Vec<Value> = parallel_loop.uses_from_outside(function).into_iter().collect();
    let effects = MayWrite::new(context).trace(function, &parallel_loop.blocks, &outside);
    if let Some(obstacle) = effects.obstacle {
        return Err(blame::instruction(function, context.sources(), obstacle));
    }
    let is_heavy = |&inst: &Value| match function[inst].op {
        Op::Call(_) => !function[inst].flags.pure,
        ref op => matches!(op, Op::Elementwise(_) | Op::Allocate(_)),
    };
    let is_light = body.is_some_and(|body| {
        body.is_innermost && !body.blocks.iter().any(|&block| function[block].insts.iter().any(is_heavy))
    });
    let check = footprints::check(function, &parallel_loop, &loops, &effects, &outside)
        .map_err(|obstacle| blame::instruction(function, context.sources(), obstacle))?;
    Ok((
        parallel_loop,
        Prange { reductions, is_light, is_implicit: false, frames: function.frames(function[test].location) },
        check,
    ))
}

/// Replaces a loop by calls to its outlined function. The header keeps its parameters, which now receive the call's
/// results, and jumps straight to the loop's exit.
fn call_instead(
    function: &mut Function,
    parallel_loop: &ParallelLoop,
    check: &footprints::Check,
    callee: Callee,
    captures: &[Value],
    result: Type,
) {
    let header = parallel_loop.header;
    let CountedLoop { counter, start, stop, .. } = parallel_loop.counted;
    let (preheader, mut initial) = add_preheader(function, &[parallel_loop.counted.entry], header);
    initial.remove(counter);
    let args = [&[start, stop], &initial[..], captures].concat();
    function[preheader].terminator = Terminator::jump(check.entry, &[]);

    // The outlined instructions keep their own lines, so the call adds no frame.
    let mut out = InstBuilder { location: Location::default(), ..InstBuilder::new(function, check.block) };
    let serial = out.fork(check.passes);
    let parallel = out.block;
    if let Some(deferred) = &check.deferred {
        out.function[deferred.short].terminator = Terminator::jump(serial, &[]);
    }
    for (block, parallel) in [(parallel, true), (serial, false)] {
        out.block = block;
        let table = check.deferred.as_ref().map(|it| if parallel { it.table } else { out.zeroed(Scalar::Ptr) });
        let args: Vec<Value> = args.iter().copied().chain(table).collect();
        let totals = out.call(callee, &args, Flags { raises: true, parallel, ..Flags::default() }, result);
        if let Some(deferred) = check.deferred.as_ref().filter(|_| parallel) {
            footprints::keep_alive(&mut out, &deferred.written);
        }
        let mut totals = out.fields(totals);
        totals.insert(counter, out.pick(CompareOp::Gt, start, stop));
        out.end(Terminator::jump(header, &totals));
    }
    skip_loop(function, header);
}
