//! Fully unrolls tiny loops with constant bounds, such as those over three coordinates or a cell's neighbours. The
//! enclosing loop then becomes innermost, so later passes can remove its polls and checks.

use jitpad_ir::{Cfg, Constant, Diagnostic, Dominators, Function, Location, Loop, Loops, Op, Terminator, Value};
use jitpad_pass::{Analyses, Effect, PassInfo};
use rustc_hash::FxHashMap;

use super::simplify_cfg::simplify_fully;
use crate::analysis::counted::CountedLoop;
use crate::builtin::{Builtin, TYPED};
use crate::context::PassContext;
use crate::transform::copy_blocks;

inventory::submit!(Builtin::new(INFO, run));

const INFO: PassInfo = PassInfo {
    after: &["generators"],
    ..PassInfo::new("unroll", "Writes out short constant loops inside other loops", TYPED, Effect::ControlFlow)
};

fn run(function: &mut Function, _: &mut Analyses, context: &mut dyn PassContext) -> Result<bool, Diagnostic> {
    let mut changed = false;
    // A device has many threads, and its own compiler unrolls loops.
    while !context.is_on_device() && unroll_innermost(function, context) {
        changed = true;
        simplify_fully(function);
    }
    Ok(changed)
}

const MAX_ITERATIONS: i128 = 5;
const MAX_INSTRUCTIONS: usize = 500;

fn unroll_innermost(function: &mut Function, context: &mut dyn PassContext) -> bool {
    if function.insts().filter(|&inst| function[inst].op == Op::Poll).count() < 2 {
        return false;
    }
    let cfg = Cfg::new(function);
    let loops = Loops::new(&cfg, &Dominators::new(&cfg));
    let nested = loops.innermost_backwards().filter(|body| body.is_nested);
    let mut changed = false;
    for at in nested.filter_map(|body| unroll(function, &cfg, body)) {
        context.remark(at, "unrolled".into());
        changed = true;
    }
    changed
}

/// Unrolls a loop if that is worthwhile, and returns its source location.
fn unroll(function: &mut Function, cfg: &Cfg, body: &Loop) -> Option<Location> {
    let counted = CountedLoop::recognise(function, body)?;
    let start = function.as_integer(counted.start)?;
    let stop = function.as_integer(counted.stop)?;
    let iterations = stop - start;
    let blocks = body.in_order(cfg);
    let is_plain = |&inst: &Value| !function[inst].is_slow() && !function[inst].flags.parallel;
    let is_worthwhile = (1..=MAX_ITERATIONS).contains(&iterations)
        && counted.step == 1
        && function.size_of(&blocks) * iterations as usize <= MAX_INSTRUCTIONS
        && blocks.iter().all(|&block| function[block].insts.iter().all(is_plain));
    if !is_worthwhile || body.has_side_exit(function) {
        return None;
    }
    let Terminator::Branch(test, [_, outside]) = function[body.header].terminator.clone() else { unreachable!() };
    let mut insts = std::mem::take(&mut function[counted.latch].insts);
    insts.retain(|&inst| function[inst].op != Op::Poll);
    function[counted.latch].insts = insts;

    // Each copy goes between the previous copy and the original header, which ends up jumping straight to the exit.
    let counter = function[body.header].params[counted.counter];
    let mut before = counted.entry;
    let mut target = body.header;
    let latch = blocks.iter().position(|&block| block == counted.latch)?;
    for iteration in start..stop {
        let constant = |value, number| (value, Constant::integer(function.ty(value), number));
        let known =
            [constant(counter, iteration), constant(test, 1)].map(|(value, number)| (value, function.constant(number)));
        let copies = copy_blocks(function, &blocks, &mut FxHashMap::from_iter(known));
        function[before].terminator.redirect(target, copies[0]);
        before = copies[latch];
        target = copies[0];
    }
    function[before].terminator.redirect(target, body.header);
    function[body.header].terminator = Terminator::Jump(outside);
    Some(function[test].location)
}
