//! Recognises loops that count up to a bound, and copies them.

use jitpad_ir::{BinaryOp, Block, CompareOp, Function, Loop, Op, Scalar, Terminator, Type, Value};
use rustc_hash::FxHashMap;

use crate::cursor::Cursor;

/// A loop whose header tests `counter < stop` and does nothing else, for a counter that only goes up.
#[derive(Clone, Copy)]
pub struct Counted {
    /// The counter's position among the header's parameters.
    pub counter: usize,
    pub start: Value,
    pub stop: Value,
    pub step: i128,
    /// The one block that leads into the loop, and the one that jumps back.
    pub entry: Block,
    pub latch: Block,
}

impl Counted {
    pub fn recognise(function: &Function, body: &Loop) -> Option<Counted> {
        let (header, &[latch]) = (&function[body.header], &body.latches[..]) else { return None };
        let Terminator::Branch(test, [inside, outside]) = &header.terminator else { return None };
        let compare = function.as_inst(*test).filter(|inst| inst.op == Op::Compare(CompareOp::Lt))?;
        let counter = header.params.iter().position(|&param| param == compare.args[0])?;
        let stop = compare.args[1];
        let Terminator::Jump(back) = &function[latch].terminator else { return None };
        let step = function.as_inst(back.args[counter]).filter(|inst| inst.op == Op::Binary(BinaryOp::Step))?;

        let mut entries = body.entries.iter().flat_map(|&block| {
            let edges = function[block].terminator.edges().iter();
            edges.filter(|edge| edge.block == body.header).map(move |edge| (block, edge.args[counter]))
        });
        let (entry, start) = entries.next().filter(|_| entries.next().is_none())?;

        let defines = |&block: &Block| function[block].params.contains(&stop) || function[block].insts.contains(&stop);
        let amount = function.as_integer(step.args[1])?;
        let fits = function.ty(start) == Type::int()
            && step.args[0] == compare.args[0]
            && amount > 0
            && body.blocks.contains(&inside.block)
            && !body.blocks.contains(&outside.block)
            && header.insts.iter().all(|&inst| function[inst].is_pure())
            && !body.blocks.iter().any(defines);
        fits.then_some(Counted { counter, start, stop, step: amount, entry, latch })
    }

    /// Whether it is known to run no more than this many times.
    pub fn is_within(&self, function: &Function, trips: i64) -> bool {
        let bounds = function.as_integer(self.start).zip(function.as_integer(self.stop));
        bounds.is_some_and(|(start, stop)| stop - start <= trips.into())
    }

    /// The header's other parameters that gain a small constant whenever the counter gains 1, each with that constant.
    pub fn followers(&self, function: &Function, header: Block) -> Vec<(Value, i128)> {
        let passed = function[header].params.iter().zip(&function[self.latch].terminator.edges()[0].args);
        let follower = |(index, (&param, &next)): (usize, (&Value, &Value))| {
            let sum =
                function.as_inst(next).filter(|it| matches!(it.op, Op::Binary(BinaryOp::Add | BinaryOp::Step)))?;
            let gain = function.as_integer(sum.args[1]).filter(|gain| gain.abs() < 1 << 16)?;
            let is_wide = function.ty(param).scalar() == Some(Scalar::I64);
            (index != self.counter && self.step == 1 && is_wide && sum.args[0] == param).then_some((param, gain))
        };
        passed.enumerate().filter_map(follower).collect()
    }
}

/// Puts a new block on the ways into a loop, with a parameter for each of the header's and no terminator yet.
pub fn add_preheader(function: &mut Function, entries: &[Block], header: Block) -> (Block, Vec<Value>) {
    let preheader = function.add_block();
    let params = function[header].params.clone();
    for &entry in entries.iter() {
        function[entry].terminator.redirect(header, preheader);
    }
    (preheader, params.iter().map(|&param| function.add_param(preheader, function.ty(param))).collect())
}

/// Copies blocks, each after those that dominate it, with the edges between them, and returns the copies. `values` says
/// what is to stand for some of their values, and gains the rest. Guards that then pass are left out.
pub fn copy_blocks(function: &mut Function, blocks: &[Block], values: &mut FxHashMap<Value, Value>) -> Vec<Block> {
    let copies: FxHashMap<Block, Block> = blocks.iter().map(|&block| (block, function.add_block())).collect();
    for &block in blocks {
        for param in function[block].params.clone() {
            let copy = function.add_param(copies[&block], function.ty(param));
            values.entry(param).or_insert(copy);
        }
    }
    for &block in blocks {
        let mut cursor = Cursor::new(function, copies[&block]);
        for value in cursor.function[block].insts.clone() {
            let mut inst = cursor.function[value].clone();
            for arg in inst.args.iter_mut() {
                *arg = values.get(arg).copied().unwrap_or(*arg);
            }
            let passes = matches!(inst.op, Op::Guard(_)) && cursor.function.as_integer(inst.args[0]) == Some(1);
            if !passes && !values.contains_key(&value) {
                values.insert(value, cursor.push(inst, cursor.ty(value)));
            }
        }
        let mut terminator = function[block].terminator.clone();
        for edge in terminator.edges_mut().iter_mut() {
            edge.block = *copies.get(&edge.block).unwrap_or(&edge.block);
        }
        for operand in terminator.operands_mut() {
            *operand = values.get(operand).copied().unwrap_or(*operand);
        }
        function[copies[&block]].terminator = terminator;
    }
    blocks.iter().map(|block| copies[block]).collect()
}
