//! Makes the copies of a loop.

use jitpad_ir::{BinaryOp, Block, CompareOp, Edge, Function, Inst, InstBuilder, Op, Terminator, Value};
use rustc_hash::FxHashMap;

use super::plan::{Plan, Precondition};
use super::speculation::SpeculativeLoop;
use super::undo::undo;
use crate::analysis::counted::CountedLoop;
use crate::transform::copy_blocks;

/// How a loop's unchecked copy differs from the original.
pub struct Version {
    pub plan: Plan,
    pub speculation: Option<SpeculativeLoop>,
    /// The assignments to globals that the copy makes only once, after its last iteration.
    pub deferred: Vec<Value>,
}

impl Version {
    /// Returns `None` if a copy would gain nothing.
    pub fn new(function: &Function, plan: Plan, always_runs: impl Fn(Block) -> bool) -> Option<Version> {
        let speculation = SpeculativeLoop::find(function, &plan, always_runs);
        let deferred = if plan.can_fail && speculation.is_none() { Vec::new() } else { plan.last_only.clone() };
        let is_worthwhile = !deferred.is_empty() || speculation.is_some() || plan.removes_checks();
        is_worthwhile.then_some(Version { plan, speculation, deferred })
    }
}

/// Peels the iterations whose counter is below `end` into a copy that keeps all checks. Returns the copy's exit block.
pub fn peel_first_iterations(function: &mut Function, counted: &CountedLoop, blocks: &[Block], end: i64) -> Block {
    let header = copy_blocks(function, blocks, &mut FxHashMap::default())[0];
    function[counted.entry].terminator.redirect(blocks[0], header);
    let exit = function.add_block();
    let params = function[header].params.clone();
    function[exit].terminator = Terminator::jump(blocks[0], &params);

    let Terminator::Branch(has_more, [inside, _]) = function[header].terminator.clone() else {
        unreachable!("it is counted")
    };
    let mut out = InstBuilder::new(function, header);
    let is_early = out.compare_to(CompareOp::Lt, params[counted.counter], end.into());
    let goes_on = out.binary(BinaryOp::And, has_more, is_early);
    out.function[goes_on].flags.cold = true;
    out.end(Terminator::Branch(goes_on, [inside, exit.into()]));
    exit
}

/// The iterations of the unchecked copy.
pub struct Trips {
    /// The counter's position among the header's parameters.
    pub counter: usize,
    pub stop: Value,
    /// Their number, less one.
    pub span: Value,
}

/// Emits the unchecked copy of the loop, entered from the current block of `out`. The values in `known` replace their
/// instructions. The copy exits to the original header, which runs the iterations from `stop` on, so the code after the
/// loop needs no change.
pub fn unchecked(
    mut out: InstBuilder<'_>,
    Version { plan, speculation, deferred }: &Version,
    blocks: &[Block],
    mut known: FxHashMap<Value, Value>,
    carried: &[Value],
    Trips { counter, stop, span }: Trips,
) {
    let none = out.none();
    known.extend(deferred.iter().map(|&set| (set, none)));
    let copies = copy_blocks(out.function, blocks, &mut known);
    for precondition in &plan.preconditions {
        let Precondition::Unwrapped(remainder) = precondition else { continue };
        // The remainder becomes `dividend + 0`, which `fold` removes.
        let copy = known[remainder];
        let zero = out.like(*remainder, 0);
        if let Some(Inst { op: Op::Binary(BinaryOp::Rem), .. }) = out.function.as_inst(copy) {
            out.function[copy].op = Op::Binary(BinaryOp::Add);
            out.function[copy].args[1] = zero;
        }
    }
    let before = out.block;
    let header = copies[0];
    let exit = out.function.add_block();
    let finished = Edge { block: blocks[0], args: out.function[header].params[..].into() };
    let Terminator::Branch(test, [_, outside]) = &mut out.function[header].terminator else {
        unreachable!("it is counted")
    };
    let test = *test;
    *outside = exit.into();
    out.function[test].args[1] = stop;

    let mut entering = carried.to_vec();
    entering.extend(speculation.iter().flat_map(|speculation| speculation.start(&mut out, &known)));
    let logs = speculation.as_ref().map_or(Vec::new(), |speculation| speculation.logs(&mut out));
    out.block = exit;
    if let Some(speculation) = speculation {
        let at = out.function[header].params[counter];
        let location = out.function[test].location;
        let mut in_header = InstBuilder { location, ..InstBuilder::new(out.function, header) };
        let trip = in_header.binary(BinaryOp::Sub, at, carried[counter]);
        let state = speculation.thread(out.function, &copies, &entering[carried.len()..], (&logs, trip), &known);
        let failed = out.fork(state[0]);
        let mut recovery = InstBuilder::new(out.function, failed);
        if !logs.is_empty() {
            undo(&mut recovery, &logs, span);
        }
        recovery.end(Terminator::jump(blocks[0], carried));
        speculation.commit(&mut out, &state, &known);
    }

    // The copy runs at least once, so the placeholder that a deferred assignment starts with is never stored.
    for &set in deferred {
        let mut inst = out.function[set].clone();
        let value = known.get(&inst.args[0]).copied().unwrap_or(inst.args[0]);
        let ty = out.ty(inst.args[0]);
        for &block in &copies {
            let edges = out.function[block].terminator.edges_mut().iter_mut();
            for edge in edges.filter(|edge| edge.block == header) {
                edge.args.push(value);
            }
        }
        inst.args[0] = out.function.add_param(header, ty);
        entering.push(out.zeroed(ty));
        out.push(inst, out.ty(set));
    }
    out.end(Terminator::Jump(finished));
    out.function[before].terminator = Terminator::jump(header, &entering);
}
