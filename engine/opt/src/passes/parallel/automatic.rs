//! Outlines the plain `range` loops whose iterations are independent, for the runtime to share between threads if they
//! turn out to be long.
//!
//! The tests are those of `prange`, but nothing may change for the program. So no float is reduced, and each write is
//! described well enough for the runtime to undo it after an error.

use std::cmp::Reverse;

use jitpad_ir::{
    Attr, BinaryOp, Block, Cfg, CodeKind, CompareOp, Diagnostic, Dominators, Function, Inst, Loop, Loops, Op, Place,
    Region, Scalar, Sink, Type, Value,
};
use jitpad_pass::{Analyses, Effect, PassInfo};
use rustc_hash::FxHashSet;

use super::blame;
use super::footprints::{self, FootprintBuilder};
use super::outline::{Refusal, outline, reducing};
use super::parallel_loop::ParallelLoop;
use super::reductions;
use crate::analysis::counted::CountedLoop;
use crate::analysis::may_write::MayWrite;
use crate::builtin::{Builtin, TYPED};
use crate::context::PassContext;
use crate::outlined::Prange;

inventory::submit!(Builtin::new(INFO, run));

const INFO: PassInfo = PassInfo {
    after: &["generators"],
    before: &["expand"],
    ..PassInfo::new(
        "auto-parallelize",
        "Lets threads share a plain loop's independent rounds",
        TYPED,
        Effect::ControlFlow,
    )
};

/// The most loops of one function that are examined, since each takes time in proportion to the function's size.
const MAX_LOOPS: usize = 24;
/// Estimates of work, in iterations of a light inner loop: the least that is offered to the runtime, that of a call to
/// the math library, and that of anything unknown.
const MIN_WORK: f64 = 8192.0;
const MATH_WORK: f64 = 8.0;
const UNKNOWN_WORK: f64 = 256.0;

fn run(function: &mut Function, _: &mut Analyses, context: &mut dyn PassContext) -> Result<bool, Diagnostic> {
    let current = context.current();
    let is_plain = current.outlined.is_none() && !current.is_generator && !current.is_staged;
    let may_share = current.kind == CodeKind::User || current.attrs.contains(Attr::SharesLoops);
    let is_users = current.kind == CodeKind::User;
    if !is_plain || !may_share || current.key.mode.place != Place::Host {
        return Ok(false);
    }
    if !function.insts().any(|inst| function[inst].op == Op::Poll) {
        return Ok(false);
    }
    let mut examined = FxHashSet::default();
    let mut changed = false;
    'outlined: loop {
        let cfg = Cfg::new(function);
        let dominators = Dominators::new(&cfg);
        let loops = Loops::new(&cfg, &dominators);
        let mut outer_first: Vec<&Loop> = loops.iter().collect();
        outer_first.sort_by_key(|body| Reverse(body.blocks.len()));
        for body in outer_first {
            if examined.len() == MAX_LOOPS || !is_candidate(function, body) || !examined.insert(body.header) {
                continue;
            }
            let Some(parallel_loop) = ParallelLoop::of(function, &cfg, &dominators, body) else { continue };
            let test = function[body.header].terminator.subject().expect("it is counted");
            // A loop of the library that was inlined here has no line of its own.
            if is_users && function[test].location.span.is_none() {
                continue;
            }
            let original = (is_users && !changed).then(|| function.clone());
            match analyse(function, test, &parallel_loop, &loops, context) {
                Ok((prange, check)) => {
                    // A caller that inlines the function may have a loop around this one, which is a better choice.
                    original.into_iter().for_each(|original| context.keep_for_inlining(original));
                    context.remark(function[test].location, format!("on all cores if it is long{}", reducing(&prange)));
                    outline(function, test, &parallel_loop, prange, &check, context)?;
                    changed = true;
                    continue 'outlined;
                }
                Err(why) => context.remark(function[test].location, format!("on one core: {why}")),
            }
        }
        return Ok(changed);
    }
}

fn insts<'f>(function: &'f Function, body: &'f Loop) -> impl Iterator<Item = &'f Inst> {
    body.blocks.iter().flat_map(|&block| &function[block].insts).map(|&inst| &function[inst])
}

/// Whether a loop does more than a few instructions per iteration, and stores in nothing but arrays.
fn is_candidate(function: &Function, body: &Loop) -> bool {
    let is_counted =
        CountedLoop::recognise(function, body).is_some_and(|it| it.step == 1 && !it.is_within(function, 3));
    let is_heavy = |inst: &Inst| matches!(inst.op, Op::Call(_) | Op::Elementwise(_));
    let fills_array = |inst: &Inst| match &inst.op {
        Op::Store { region, .. } => *region == Region::Array,
        Op::Elementwise(op) => op.sink == Sink::Assign,
        Op::Call(_) => inst.args.iter().any(|&arg| function.ty(arg).array().is_some()),
        _ => false,
    };
    let is_shared_state = |inst: &Inst| matches!(inst.op, Op::SetGlobal(_) | Op::Store { region: Region::Field, .. });
    let wraps = |&param: &Value| function.ty(param).scalar().is_some_and(Scalar::is_integer);
    let params = &function[body.header].params;
    is_counted
        && (!body.is_innermost || insts(function, body).any(is_heavy))
        && (insts(function, body).any(fills_array) || params.len() > 1 && params.iter().all(wraps))
        && !insts(function, body).any(is_shared_state)
}

fn analyse(
    function: &mut Function,
    test: Value,
    parallel_loop: &ParallelLoop,
    loops: &Loops,
    context: &dyn PassContext,
) -> Result<(Prange, footprints::Check), Refusal> {
    let is_exact = |param: Value| function.ty(param).scalar().is_some_and(|scalar| !scalar.is_float());
    let reduction = |&param: &Value| {
        reductions::recognise(function, parallel_loop, param, false).filter(|_| is_exact(param)).ok_or_else(|| {
            let variable = blame::variable(function, context.sources(), parallel_loop, param);
            format!("{variable} depends on the order of the iterations")
        })
    };
    let reductions = parallel_loop.carried.iter().map(reduction).collect::<Result<Vec<_>, _>>()?;
    let outside: Vec<Value> = parallel_loop.uses_from_outside(function).into_iter().collect();
    let effects = MayWrite::new(context).trace(function, &parallel_loop.blocks, &outside);
    let is_long = |builder: &mut FootprintBuilder<'_>| {
        let work = estimate(builder, loops, parallel_loop.header);
        let least = builder.out.constant(MIN_WORK);
        builder.out.compare(CompareOp::Ge, work, least)
    };
    let check = match effects.obstacle {
        Some(obstacle) => Err(obstacle),
        None => footprints::deferred_check(function, parallel_loop, loops, &effects, &outside, is_long),
    };
    let check = check.map_err(|obstacle| blame::instruction(function, context.sources(), obstacle))?;
    let frames = function.frames(function[test].location);
    Ok((Prange { reductions, is_light: false, is_implicit: true, frames }, check))
}

/// Emits an estimate of the work in the loop with this header, from the bounds that are known before the outer loop.
fn estimate(builder: &mut FootprintBuilder<'_>, loops: &Loops, header: Block) -> Value {
    let body = loops.iter().find(|body| body.header == header).expect("it is a loop's header");
    let within = |outer: &Loop, inner: &Loop| inner.header != outer.header && outer.blocks.contains(&inner.header);
    let inner: Vec<&Loop> = loops.iter().filter(|inner| within(body, inner)).collect();
    let function = &*builder.out.function;
    let own = body.blocks.iter().filter(|block| inner.iter().all(|inner| !inner.blocks.contains(block)));
    let cost = |inst: &Inst| match inst.op {
        _ if inst.is_slow() => UNKNOWN_WORK,
        Op::Call(_) => MATH_WORK,
        _ => 1.0,
    };
    let each = own.flat_map(|&block| &function[block].insts).map(|&inst| cost(&function[inst])).fold(1.0, f64::max);
    let counted = CountedLoop::recognise(function, body);
    let mut each = builder.out.constant(each);
    for child in inner.iter().filter(|child| !inner.iter().any(|other| within(other, child))) {
        let work = estimate(builder, loops, child.header);
        each = builder.out.binary(BinaryOp::Add, each, work);
    }
    let bounds = counted.and_then(|counted| builder.hoist(counted.start).zip(builder.hoist(counted.stop)));
    let out = &mut builder.out;
    let trips = match bounds {
        Some((start, stop)) => {
            let count = out.binary(BinaryOp::Sub, stop, start);
            out.cast(count, Type::float())
        }
        None => out.constant(UNKNOWN_WORK),
    };
    out.binary(BinaryOp::Mul, trips, each)
}
