//! Moves the interrupt poll out of counted innermost loops, where it would stop LLVM from vectorising. The loop runs
//! in strips, with a poll after each.

use jitpad_ir::{
    BinaryOp, Cfg, CompareOp, Diagnostic, Function, InstBuilder, Loop, Loops, Op, Terminator, Type, Value,
};
use jitpad_pass::{Analyses, Analysis, Effect, PassInfo};

use super::version_loops::max_trips;
use crate::analysis::counted::CountedLoop;
use crate::builtin::{Builtin, TYPED};
use crate::context::PassContext;
use crate::transform::add_preheader;

inventory::submit!(Builtin::new(INFO, run));

const INFO: PassInfo = PassInfo {
    requires: &[Cfg::ID, Loops::ID],
    ..PassInfo::new("strip-mine", "Polls for an interrupt once per strip of a counted loop", TYPED, Effect::ControlFlow)
};

fn run(function: &mut Function, analyses: &mut Analyses, _: &mut dyn PassContext) -> Result<bool, Diagnostic> {
    let loops = analyses.get::<Loops>(function);
    let mut changed = false;
    for body in loops.innermost_backwards() {
        changed |= strip_mine(function, body).is_some();
    }
    Ok(changed)
}

/// The number of iterations between polls. Without calls or inner loops, they take a few milliseconds at most.
const STRIP: i64 = 1 << 15;

fn strip_mine(function: &mut Function, body: &Loop) -> Option<()> {
    let header = body.header;
    let counted = CountedLoop::recognise(function, body)?;
    let poll = function[counted.latch].insts.iter().copied().find(|&inst| function[inst].op == Op::Poll)?;
    if body.blocks.iter().any(|&block| function[block].insts.iter().any(|&inst| function[inst].is_slow())) {
        return None;
    }
    function[counted.latch].insts.retain(|&inst| inst != poll);
    let length = max_trips(function, body).unwrap_or(STRIP);
    if counted.is_within(function, length) {
        return Some(());
    }

    let (first, entering) = add_preheader(function, &[counted.entry], header);
    let (strip, carried) = add_preheader(function, &[], header);
    let params = function[header].params.clone();
    let mut out = InstBuilder { location: function[poll].location, ..InstBuilder::new(function, strip) };
    let limit = out.function.add_param(strip, Type::int());
    out.end(Terminator::jump(header, &carried));
    // The strip's end is computed before entering it. For a short inner loop, which has only one strip, a backend can
    // then hoist that out of the outer loop.
    let begin_strip = |out: &mut InstBuilder<'_>, values: &[Value]| {
        let [length, last_start] = [length, i64::MAX - length].map(|number| out.int(number));
        let unwrapped = out.pick(CompareOp::Lt, values[counted.counter], last_start);
        let end = out.binary(BinaryOp::Step, unwrapped, length);
        let limit = out.pick(CompareOp::Lt, end, counted.stop);
        out.end(Terminator::jump(strip, &[values, &[limit]].concat()));
    };
    out.block = first;
    begin_strip(&mut out, &entering);

    let Terminator::Branch(_, [inside, outside]) = out.function[header].terminator.clone() else { unreachable!() };
    let between = out.function.add_block();
    let again = out.function.add_block();
    out.block = header;
    let in_strip = out.compare(CompareOp::Lt, params[counted.counter], limit);
    out.end(Terminator::Branch(in_strip, [inside, between.into()]));
    out.block = between;
    let is_partial = out.compare(CompareOp::Lt, limit, counted.stop);
    out.end(Terminator::Branch(is_partial, [again.into(), outside]));
    out.block = again;
    out.place(poll);
    begin_strip(&mut out, &params);
    Some(())
}
