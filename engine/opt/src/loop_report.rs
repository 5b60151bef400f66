//! Reports how the user's loops were optimised, by inspecting the optimised IR.

use std::collections::BTreeMap;

use jitpad_ir::{Block, Cfg, Dominators, ErrorKind, Function, FunctionId, Inst, Loop, Loops, Op, Span};

use crate::passes::version_loops::{Obstacle, obstacle_to_versioning};

/// How one of the user's loops was optimised.
pub struct LoopReport {
    /// The function that contains the loop: the user's own, or one outlined from it.
    pub function: FunctionId,
    pub span: Span,
    pub is_innermost: bool,
    /// The number of checks that versioning has moved before the loop.
    pub hoisted: usize,
    /// The checks that each iteration still makes.
    pub checks: Vec<(ErrorKind, Option<Span>)>,
    pub obstacle: Option<Obstacle>,
    /// Where the loop first makes a call, other than of a math function.
    pub call: Option<Span>,
}

/// Reports on the loops of an optimised function.
pub fn loop_reports(id: FunctionId, function: &Function) -> Vec<LoopReport> {
    let cfg = Cfg::new(function);
    let dominators = Dominators::new(&cfg);
    let loops = Loops::new(&cfg, &dominators);
    let inner_loops = |body: &Loop| -> Vec<&Loop> {
        loops.iter().filter(|inner| inner.header != body.header && body.blocks.contains(&inner.header)).collect()
    };
    // One source loop may have become a loop over strips that contains a checked and an unchecked copy.
    let mut versions = BTreeMap::<_, Vec<LoopReport>>::new();
    for (body, span) in loops.iter().filter_map(|body| Some((body, span_of(function, body)?))) {
        let inner = inner_loops(body);
        if inner.iter().any(|inner| span_of(function, inner) == Some(span)) {
            continue;
        }
        let is_own = |block: &Block| inner.iter().all(|inner| !inner.blocks.contains(block));
        let blocks: Vec<Block> = body.in_order(&cfg).into_iter().filter(is_own).collect();
        let insts = || blocks.iter().flat_map(|&block| &function[block].insts).map(|&inst| &function[inst]);
        let innermost_span = |inst: &Inst| function.frames(inst.location).first().copied();
        let check =
            |inst: &Inst| if let Op::Guard(fault) = inst.op { Some((fault.kind, innermost_span(inst))) } else { None };
        versions.entry((span.file, span.start)).or_default().push(LoopReport {
            function: id,
            span,
            is_innermost: body.is_innermost,
            hoisted: 0,
            checks: insts().filter_map(check).collect(),
            obstacle: obstacle_to_versioning(function, &dominators, body),
            call: insts().find(|inst| inst.is_slow()).map(|inst| innermost_span(inst).unwrap_or(span)),
        });
    }
    let best = |copies: Vec<LoopReport>| {
        let most = copies.iter().map(|copy| copy.checks.len()).max()?;
        let best = copies.into_iter().min_by_key(|copy| (copy.checks.len(), copy.obstacle.is_some()))?;
        Some(LoopReport { hoisted: most - best.checks.len(), ..best })
    };
    versions.into_values().filter_map(best).collect()
}

/// A loop's source position: that of its poll or, if the poll has been moved out, of its test.
fn span_of(function: &Function, body: &Loop) -> Option<Span> {
    let ends = body.latches.iter().flat_map(|&latch| &function[latch].insts).map(|&inst| &function[inst]);
    let test = function[body.header].terminator.subject().and_then(|test| function.as_inst(test));
    ends.filter(|inst| inst.op == Op::Poll).chain(test).next()?.location.span
}
