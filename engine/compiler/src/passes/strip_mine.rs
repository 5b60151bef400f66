//! Moves the interrupt poll out of counted innermost loops, where it would stop LLVM from vectorising. The loop runs
//! in strips, with a poll after each.

use jitpad_ir::{BinaryOp, Block, Cfg, CompareOp, Function, Loop, Loops, Op, Terminator, Type, Value};
use jitpad_pass::{Analysis, Effect, PassInfo};

use super::{Builtin, TYPED};
use crate::cursor::Cursor;

pub const PASS: Builtin = Builtin {
    info: PassInfo {
        requires: &[Cfg::ID, Loops::ID],
        ..PassInfo::new(
            "strip-mine",
            "Polls for an interrupt once per strip of a counted loop",
            TYPED,
            Effect::ControlFlow,
        )
    },
    run: |function, analyses, _| {
        let loops = analyses.get::<Loops>(function);
        let mut changed = false;
        for innermost in loops.iter().filter(|candidate| candidate.is_innermost) {
            if let Some(counted) = Counted::recognise(function, innermost) {
                counted.strip_mine(function, innermost);
                changed = true;
            }
        }
        Ok(changed)
    },
};

/// Iterations between polls. Without calls or inner loops, these take a few milliseconds at most.
const STRIP: i64 = 1 << 15;

/// A loop whose header tests `counter < stop`, for a counter that only goes up.
struct Counted {
    /// The counter's position among the header's parameters.
    counter: usize,
    start: Value,
    stop: Value,
    /// The one block that leads into the loop.
    entry: Block,
    poll: (Block, Value),
}

impl Counted {
    fn recognise(function: &Function, body: &Loop) -> Option<Counted> {
        let (header, &[latch]) = (&function[body.header], &body.latches[..]) else { return None };
        let Terminator::Branch(test, [inside, outside]) = &header.terminator else { return None };
        let compare = function.as_inst(*test).filter(|inst| inst.op == Op::Compare(CompareOp::Lt))?;
        let (counter, stop) = (header.params.iter().position(|&param| param == compare.args[0])?, compare.args[1]);
        let Terminator::Jump(back) = &function[latch].terminator else { return None };
        let step = function.as_inst(back.args[counter]).filter(|inst| inst.op == Op::Binary(BinaryOp::Step))?;
        let poll = function[latch].insts.iter().copied().find(|&inst| function[inst].op == Op::Poll)?;

        let mut entries = function.layout.iter().filter(|block| !body.blocks.contains(block)).flat_map(|&block| {
            let edges = function[block].terminator.edges().iter();
            edges.filter(|edge| edge.block == body.header).map(move |edge| (block, edge.args[counter]))
        });
        let (entry, start) = entries.next().filter(|_| entries.next().is_none())?;

        let counts_up = function.ty(start) == Type::int()
            && step.args[0] == compare.args[0]
            && function.as_integer(step.args[1])? > 0;
        let defines = |&block: &Block| function[block].params.contains(&stop) || function[block].insts.contains(&stop);
        let is_slow = |&inst: &Value| {
            matches!(function[inst].op, Op::Call(_) | Op::Request(_) | Op::Allocate(_)) && !function[inst].flags.pure
        };
        let fits = counts_up
            && body.blocks.contains(&inside.block)
            && !body.blocks.contains(&outside.block)
            && header.insts.iter().all(|&inst| function[inst].is_pure())
            && !body.blocks.iter().any(|block| defines(block) || function[*block].insts.iter().any(is_slow));
        fits.then_some(Counted { counter, start, stop, entry, poll: (latch, poll) })
    }

    fn strip_mine(self, function: &mut Function, body: &Loop) {
        let (header, (latch, poll)) = (body.header, self.poll);
        function[latch].insts.retain(|&inst| inst != poll);
        let trips =
            function.as_integer(self.stop).zip(function.as_integer(self.start)).map(|(stop, start)| stop - start);
        if trips.is_some_and(|trips| trips <= STRIP.into()) {
            return;
        }

        let (strip, params) = (function.add_block(), function[header].params.clone());
        let entering = function[self.entry].terminator.edges_mut().iter_mut();
        entering.filter(|edge| edge.block == header).for_each(|edge| edge.block = strip);
        let carried: Vec<Value> = params.iter().map(|&param| function.add_param(strip, function.ty(param))).collect();
        let mut cursor = Cursor { location: function[poll].location, ..Cursor::new(function, strip) };
        let first = carried[self.counter];
        let [length, last_start] = [STRIP, i64::MAX - STRIP].map(|number| cursor.like(first, number.into()));
        let unwrapped = cursor.pick(CompareOp::Lt, first, last_start);
        let end = cursor.binary(BinaryOp::Step, unwrapped, length);
        let limit = cursor.pick(CompareOp::Lt, end, self.stop);
        cursor.end(Terminator::jump(header, &carried));

        let Terminator::Branch(_, [inside, outside]) = cursor.function[header].terminator.clone() else {
            unreachable!()
        };
        let (between, again) = (cursor.function.add_block(), cursor.function.add_block());
        cursor.block = header;
        let in_strip = cursor.compare(CompareOp::Lt, params[self.counter], limit);
        cursor.end(Terminator::Branch(in_strip, [inside, between.into()]));
        cursor.block = between;
        let is_partial = cursor.compare(CompareOp::Lt, limit, self.stop);
        cursor.end(Terminator::Branch(is_partial, [again.into(), outside]));
        cursor.block = again;
        cursor.place(poll);
        cursor.end(Terminator::jump(strip, &params));
    }
}
