//! Moves the interrupt poll out of counted innermost loops, where it would stop LLVM from vectorising. The loop runs
//! in strips, with a poll after each.

use jitpad_ir::{
    BinaryOp, Cfg, CompareOp, Diagnostic, Function, InstBuilder, Loop, Loops, Op, Terminator, Type, Value,
};
use jitpad_pass::{Analyses, Analysis, Effect, PassInfo};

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
    Ok(loops.innermost_backwards().filter_map(|body| strip_mine(function, body)).count() > 0)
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
    if counted.is_within(function, STRIP) {
        return Some(());
    }

    let (first, entering) = add_preheader(function, &[counted.entry], header);
    let (strip, carried) = add_preheader(function, &[], header);
    let params = function[header].params.clone();
    let mut cursor = InstBuilder { location: function[poll].location, ..InstBuilder::new(function, strip) };
    let limit = cursor.function.add_param(strip, Type::int());
    cursor.end(Terminator::jump(header, &carried));
    // The strip's end is computed before entering it. For a short inner loop, which has only one strip, a backend can
    // then hoist that out of the outer loop.
    let begin_strip = |cursor: &mut InstBuilder<'_>, values: &[Value]| {
        let [length, last_start] = [STRIP, i64::MAX - STRIP].map(|number| cursor.int(number));
        let unwrapped = cursor.pick(CompareOp::Lt, values[counted.counter], last_start);
        let end = cursor.binary(BinaryOp::Step, unwrapped, length);
        let limit = cursor.pick(CompareOp::Lt, end, counted.stop);
        cursor.end(Terminator::jump(strip, &[values, &[limit]].concat()));
    };
    cursor.block = first;
    begin_strip(&mut cursor, &entering);

    let Terminator::Branch(_, [inside, outside]) = cursor.function[header].terminator.clone() else { unreachable!() };
    let between = cursor.function.add_block();
    let again = cursor.function.add_block();
    cursor.block = header;
    let in_strip = cursor.compare(CompareOp::Lt, params[counted.counter], limit);
    cursor.end(Terminator::Branch(in_strip, [inside, between.into()]));
    cursor.block = between;
    let is_partial = cursor.compare(CompareOp::Lt, limit, counted.stop);
    cursor.end(Terminator::Branch(is_partial, [again.into(), outside]));
    cursor.block = again;
    cursor.place(poll);
    begin_strip(&mut cursor, &params);
    Some(())
}
