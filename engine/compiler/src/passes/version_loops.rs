//! Takes the checks out of counted innermost loops, so that checked code vectorises like unchecked.
//!
//! An index that is linear in the counter is in range throughout if it is for the first and the last value. So those
//! two are tested before the loop. If all pass, a copy without the checks runs. Otherwise the original does, and
//! fails, if it must, after just the stores that Python would have made.

use jitpad_ir::{BinaryOp, Block, Cfg, CompareOp, Function, Inst, Loop, Loops, Op, Scalar, Terminator, UnaryOp, Value};
use jitpad_pass::{Analysis, Effect, PassInfo};
use rustc_hash::{FxHashMap, FxHashSet};

use super::counted::Counted;
use super::{Builtin, TYPED};
use crate::cursor::Cursor;

pub const PASS: Builtin = Builtin {
    info: PassInfo {
        requires: &[Cfg::ID, Loops::ID],
        after: &["generators"],
        ..PassInfo::new(
            "version-loops",
            "Gives a counted loop a copy without checks, for when they cannot fail",
            TYPED,
            Effect::ControlFlow,
        )
    },
    run: |function, analyses, compiler| {
        // A device's loops are short, and it has no vectors to gain.
        if compiler.device_tables().is_some() {
            return Ok(false);
        }
        let (cfg, loops) = (analyses.get::<Cfg>(function), analyses.get::<Loops>(function));
        Ok(loops.iter().filter(|body| body.is_innermost).filter_map(|body| version(function, &cfg, body)).count() > 0)
    },
};

/// Shorter loops get unrolled, and larger ones would cost too much to compile twice.
const FEWEST_TRIPS: i64 = 8;
const MOST_INSTRUCTIONS: usize = 400;
/// With a slope and a number of trips below this, an index cannot wrap around and come back into range.
const SMALL: i128 = 1 << 31;

fn version(function: &mut Function, cfg: &Cfg, body: &Loop) -> Option<()> {
    let counted = Counted::recognise(function, body).filter(|counted| !counted.is_within(function, FEWEST_TRIPS))?;
    let blocks: Vec<Block> = cfg.order().iter().copied().filter(|block| body.blocks.contains(block)).collect();
    let leaves =
        |&block: &Block| function[block].terminator.edges().iter().any(|edge| !body.blocks.contains(&edge.block));
    if blocks[1..].iter().any(leaves)
        || blocks.iter().map(|&block| function[block].insts.len()).sum::<usize>() > MOST_INSTRUCTIONS
    {
        return None;
    }
    let plan = Plan::new(function, &blocks, function[body.header].params[counted.counter]);
    if plan.predicted.is_empty() {
        return None;
    }

    let (preheader, carried) = counted.add_preheader(function, body.header);
    let mut cursor = Cursor::new(function, preheader);
    for &block in &blocks {
        let (hoisted, kept) = cursor.function[block].insts.iter().partition(|inst| plan.invariant.contains(inst));
        cursor.function[block].insts = kept;
        cursor.function[preheader].insts.extend::<Vec<_>>(hoisted);
    }
    let (first, one) = (carried[counted.counter], cursor.int(1));
    let last = cursor.binary(BinaryOp::Sub, counted.stop, one);
    let (span, most) = (cursor.binary(BinaryOp::Sub, last, first), cursor.int(SMALL as i64));
    let mut is_safe = cursor.is_below(span, most);
    for end in [first, last] {
        let mut at_end = FxHashMap::from_iter([(plan.counter, end)]);
        for &(test, outcome) in &plan.predicted {
            let holds = plan.evaluate(&mut cursor, test, &mut at_end);
            let agrees = if outcome { holds } else { cursor.not(holds) };
            is_safe = cursor.binary(BinaryOp::And, is_safe, agrees);
            at_end.insert(test, cursor.bool(outcome));
        }
    }
    let unchecked = plan.copy(cursor.function, &blocks);
    let edge = |block| jitpad_ir::Edge { block, args: carried[..].into() };
    cursor.end(Terminator::Branch(is_safe, [edge(unchecked), edge(body.header)]));
    Some(())
}

struct Plan {
    counter: Value,
    /// The values that the loop defines.
    inside: FxHashSet<Value>,
    /// Those of them that are the same in every round, and safe to compute before the first.
    invariant: FxHashSet<Value>,
    /// What each linear value gains when the counter gains 1, if the predictions hold.
    slopes: FxHashMap<Value, i128>,
    /// The tests that the copy does without, each with the outcome that it assumes, in order of definition.
    predicted: Vec<(Value, bool)>,
}

impl Plan {
    fn new(function: &Function, blocks: &[Block], counter: Value) -> Plan {
        let insts = || blocks.iter().flat_map(|&block| function[block].insts.iter().copied());
        let inside = blocks.iter().flat_map(|&block| function[block].params.iter().copied()).chain(insts()).collect();
        let slopes = FxHashMap::from_iter([(counter, 1)]);
        let mut plan = Plan { counter, inside, invariant: FxHashSet::default(), slopes, predicted: Vec::new() };
        for value in insts() {
            let inst = &function[value];
            let can_trap = matches!(inst.op, Op::Binary(BinaryOp::Div | BinaryOp::Rem));
            // A `step` is known not to wrap only where it stands.
            let can_move = inst.op.is_pure() && !can_trap && inst.op != Op::Binary(BinaryOp::Step);
            match inst.op {
                _ if can_move && inst.args.iter().all(|&arg| plan.is_invariant(arg)) => {
                    _ = plan.invariant.insert(value)
                }
                Op::Guard(_) if plan.is_monotonic(function, inst.args[0]) => plan.predict(inst.args[0], true),
                _ => plan.note_if_linear(function, value),
            }
        }
        plan
    }

    fn is_invariant(&self, value: Value) -> bool {
        !self.inside.contains(&value) || self.invariant.contains(&value)
    }

    fn slope(&self, value: Value) -> Option<i128> {
        if self.is_invariant(value) { Some(0) } else { self.slopes.get(&value).copied() }
    }

    fn predict(&mut self, test: Value, outcome: bool) {
        if self.predicted.iter().all(|&(known, _)| known != test) {
            self.predicted.push((test, outcome));
        }
    }

    fn note_if_linear(&mut self, function: &Function, value: Value) {
        let (inst, is_wide) =
            (&function[value], |value| matches!(function.ty(value).scalar(), Some(Scalar::I64 | Scalar::U64)));
        let slope = |index: usize| self.slope(inst.args[index]);
        let found = match inst.op {
            _ if !is_wide(value) => None,
            Op::Binary(BinaryOp::Add | BinaryOp::Step) => slope(0).zip(slope(1)).map(|(a, b)| a + b),
            Op::Binary(BinaryOp::Sub) => slope(0).zip(slope(1)).map(|(a, b)| a - b),
            Op::Binary(BinaryOp::Mul) => {
                (0..2).find_map(|side| slope(side)?.checked_mul(function.as_integer(inst.args[1 - side])?))
            }
            Op::Cast if is_wide(inst.args[0]) => slope(0),
            // The correction of a negative index, which is predicted not to be needed.
            Op::Select if function.as_integer(inst.args[2]) == Some(0) && self.is_sign_test(function, inst.args[0]) => {
                self.predict(inst.args[0], false);
                Some(0)
            }
            _ => None,
        };
        self.slopes.extend(found.filter(|slope| slope.abs() < SMALL).map(|slope| (value, slope)));
    }

    fn is_sign_test(&self, function: &Function, test: Value) -> bool {
        function.as_inst(test).is_some_and(|inst| {
            inst.op == Op::Compare(CompareOp::Lt)
                && function.ty(inst.args[0]).scalar() == Some(Scalar::I64)
                && function.as_integer(inst.args[1]) == Some(0)
                && self.slope(inst.args[0]).is_some()
        })
    }

    /// Whether a guard's condition holds throughout the loop if it does at both ends.
    fn is_monotonic(&self, function: &Function, test: Value) -> bool {
        let Some(inst) = function.as_inst(test).filter(|_| !self.is_invariant(test)) else {
            return self.is_invariant(test);
        };
        let is_exact = |&arg: &Value| arg == self.counter || self.is_invariant(arg);
        match inst.op {
            // A bounds check, against a length that was an `int`.
            Op::Compare(CompareOp::Lt) => {
                let is_length = |value| function.ty(value).scalar() == Some(Scalar::I64);
                let bound =
                    function.as_inst(inst.args[1]).filter(|cast| cast.op == Op::Cast && is_length(cast.args[0]));
                let is_small = function.as_integer(inst.args[1]).is_some_and(|bound| bound <= i64::MAX.into());
                function.ty(inst.args[0]).scalar() == Some(Scalar::U64)
                    && (bound.is_some() || is_small)
                    && self.slope(inst.args[0]).is_some()
                    && self.is_invariant(inst.args[1])
            }
            Op::Unary(UnaryOp::Not) => function.as_inst(inst.args[0]).is_some_and(|check| {
                matches!(check.op, Op::Overflows(_))
                    && check.args[0] != check.args[1]
                    && check.args.iter().all(is_exact)
            }),
            _ => false,
        }
    }

    /// Computes a value for one value of the counter, which `known` has.
    fn evaluate(&self, cursor: &mut Cursor<'_>, value: Value, known: &mut FxHashMap<Value, Value>) -> Value {
        if let Some(result) = known.get(&value).copied().or(self.is_invariant(value).then_some(value)) {
            return result;
        }
        let mut inst = cursor.function[value].clone();
        inst.args.iter_mut().for_each(|arg| *arg = self.evaluate(cursor, *arg, known));
        if inst.op == Op::Binary(BinaryOp::Step) {
            inst.op = Op::Binary(BinaryOp::Add);
        }
        let result = cursor.push(inst, cursor.ty(value));
        known.insert(value, result);
        result
    }

    /// Copies the loop with the predictions in place of the tests, and returns the copy's header. The copy ends by
    /// going to the original header, which then leaves at once, so the code after the loop needs no change.
    fn copy(&self, function: &mut Function, blocks: &[Block]) -> Block {
        let mut values: FxHashMap<Value, Value> =
            self.predicted.iter().map(|&(test, outcome)| (test, function.constant(outcome))).collect();
        let copies: FxHashMap<Block, Block> = blocks.iter().map(|&block| (block, function.add_block())).collect();
        for &block in blocks {
            for param in function[block].params.clone() {
                values.insert(param, function.add_param(copies[&block], function.ty(param)));
            }
        }
        for &block in blocks {
            let mut cursor = Cursor::new(function, copies[&block]);
            for value in cursor.function[block].insts.clone() {
                let mut inst: Inst = cursor.function[value].clone();
                inst.args.iter_mut().for_each(|arg| *arg = values.get(arg).copied().unwrap_or(*arg));
                let passes = matches!(inst.op, Op::Guard(_)) && cursor.function.as_integer(inst.args[0]) == Some(1);
                if !passes && !values.contains_key(&value) {
                    values.insert(value, cursor.push(inst, cursor.ty(value)));
                }
            }
            let mut terminator = function[block].terminator.clone();
            for edge in terminator.edges_mut() {
                match copies.get(&edge.block) {
                    Some(&copy) => edge.block = copy,
                    None => *edge = jitpad_ir::Edge { block, args: function[block].params[..].into() },
                }
            }
            terminator.operands_mut().for_each(|operand| *operand = values.get(operand).copied().unwrap_or(*operand));
            function[copies[&block]].terminator = terminator;
        }
        copies[&blocks[0]]
    }
}
