//! Recognises loops that count up to a bound.

use jitpad_ir::{BinaryOp, Block, CompareOp, Function, Loop, Op, Scalar, Terminator, Type, Value};

/// A loop whose header tests `counter < stop` and has no side effects, for a counter that only increases.
#[derive(Clone, Copy)]
pub struct CountedLoop {
    /// The counter's position among the header's parameters.
    pub counter: usize,
    pub start: Value,
    pub stop: Value,
    pub step: i128,
    /// The only block that enters the loop. `latch` is the only block that jumps back to the header.
    pub entry: Block,
    pub latch: Block,
}

impl CountedLoop {
    pub fn recognise(function: &Function, body: &Loop) -> Option<CountedLoop> {
        let header = &function[body.header];
        let [latch] = body.latches[..] else { return None };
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
        fits.then_some(CountedLoop { counter, start, stop, step: amount, entry, latch })
    }

    /// Whether the loop is known to run at most `trips` times.
    pub fn is_within(&self, function: &Function, trips: i64) -> bool {
        let bounds = function.as_integer(self.start).zip(function.as_integer(self.stop));
        bounds.is_some_and(|(start, stop)| stop - start <= trips.into())
    }

    /// The secondary induction variables: header parameters that change by a small constant whenever the counter
    /// increases by 1. Each comes with its constant.
    pub fn induction_variables(&self, function: &Function, header: Block) -> Vec<(Value, i128)> {
        let passed = function[header].params.iter().zip(&function[self.latch].terminator.edges()[0].args);
        let induction_variable = |(index, (&param, &next)): (usize, (&Value, &Value))| {
            let sum =
                function.as_inst(next).filter(|inst| matches!(inst.op, Op::Binary(BinaryOp::Add | BinaryOp::Step)))?;
            let gain = function.as_integer(sum.args[1]).filter(|gain| gain.abs() < 1 << 16)?;
            let is_64_bit = function.ty(param).scalar() == Some(Scalar::I64);
            (index != self.counter && self.step == 1 && is_64_bit && sum.args[0] == param).then_some((param, gain))
        };
        passed.enumerate().filter_map(induction_variable).collect()
    }
}
