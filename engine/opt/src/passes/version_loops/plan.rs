//! Finds the checks that a loop's copy can omit, and the preconditions for omitting them.

use indexmap::IndexSet;
use jitpad_ir::{BinaryOp, Block, CompareOp, Function, GlobalId, Inst, Op, Scalar, UnaryOp, Value};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::peeling::Peeling;
use crate::analysis::affine::{AffineOp, Offset, SignCorrection, is_64_bit};
use crate::analysis::may_write::{global_at, may_change};

/// The trip count must fit in this many bits, and a slope in `SLOPE_BITS`. An affine value then cannot wrap around and
/// come back into range.
pub const TRIP_COUNT_BITS: u32 = 30;
const SLOPE_BITS: u32 = 32;
/// A factor that is not a constant must fit in this many bits.
const FACTOR_BITS: u32 = 28;

/// A condition that is established before the unchecked copy runs.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Precondition {
    /// A test has this outcome in the first and last iterations, and so in all.
    Outcome(Value, bool),
    /// The magnitude of an affine value fits in this many bits.
    Small(Value, u32),
    /// A remainder equals its affine dividend in the first and last iterations, and so in all.
    Unwrapped(Value),
    /// A test holds, given the earlier preconditions.
    Implied(Value),
    /// An invariant load or division is safe, given the earlier preconditions.
    Reachable(Value),
}

/// What the unchecked copy of a loop can omit, and under which preconditions.
pub struct Plan {
    counter: Value,
    /// The values that the loop defines.
    inside: FxHashSet<Value>,
    /// The loop's values that are the same in every iteration of the copy, in order of definition.
    pub invariant: IndexSet<Value, FxBuildHasher>,
    /// The invariants that are safe to compute without any precondition. They are hoisted out of the original too.
    pub moved: FxHashSet<Value>,
    /// The most that each affine value changes by when the counter increases by 1.
    slopes: FxHashMap<Value, i128>,
    /// The affine values whose preconditions have been added.
    relied: FxHashSet<Value>,
    pub preconditions: IndexSet<Precondition, FxBuildHasher>,
    /// The blocks that the copy can reach.
    pub live_blocks: Vec<Block>,
    /// Whether something in the copy can still raise.
    pub can_fail: bool,
    /// Whether every iteration raises.
    pub must_fail: bool,
    /// The assignments to globals that the loop never reads. Only the last of each matters, unless the loop raises.
    pub last_only: Vec<Value>,
    pub peeling: Peeling,
}

/// Whether a value is an integer division or remainder that traps for some operands.
pub fn can_trap(function: &Function, value: Value) -> bool {
    matches!(function[value].op, Op::Binary(BinaryOp::Div | BinaryOp::Rem))
        && function.ty(value).scalar().is_some_and(|scalar| !scalar.is_float())
        && function.as_integer(function[value].args[1]).is_none_or(|divisor| divisor <= 0)
}

impl Plan {
    /// Analyses a loop. `induction_variables` change by a constant whenever the counter increases by 1. `always_runs`
    /// says whether every iteration passes through a block.
    pub fn new(
        function: &Function,
        all_blocks: &[Block],
        counter: Value,
        induction_variables: &[(Value, i128)],
        peeling: Peeling,
        always_runs: impl Fn(Block) -> bool,
    ) -> Plan {
        let blocks = &peeling.live_blocks(function, all_blocks)[..];
        let insts = || blocks.iter().flat_map(|&block| function[block].insts.iter().map(move |&inst| (block, inst)));
        let defined = |&block: &Block| function[block].params.iter().chain(&function[block].insts).copied();
        let inside = all_blocks.iter().flat_map(defined).collect();
        let slopes =
            induction_variables.iter().map(|&(param, gain)| (param, gain.abs())).chain([(counter, 1)]).collect();

        let mut plan = Plan {
            counter,
            inside,
            invariant: IndexSet::default(),
            moved: FxHashSet::default(),
            slopes,
            relied: FxHashSet::default(),
            preconditions: IndexSet::default(),
            last_only: Vec::new(),
            peeling,
            live_blocks: blocks.to_vec(),
            can_fail: false,
            must_fail: false,
        };
        let effects: Vec<&Inst> =
            insts().map(|(_, inst)| &function[inst]).filter(|inst| !inst.is_removable()).collect();
        let mut tests_position = false;
        let is_tested = |value| blocks[1..].iter().any(|&block| function[block].terminator.subject() == Some(value));
        for (block, value) in insts() {
            let inst = &function[value];
            let has_fixed_operands = inst.args.iter().all(|&arg| plan.is_invariant(arg));
            match inst.op {
                _ if let Some(&outcome) = plan.peeling.outcomes.get(&value) => {
                    for &arg in &inst.args {
                        plan.rely_on(function, arg);
                    }
                    plan.preconditions.insert(Precondition::Outcome(value, outcome));
                }
                _ if plan.peeling.unwrapped.contains(&value) && plan.is_invariant(inst.args[1]) => {
                    plan.slopes.insert(value, 1);
                    plan.preconditions.insert(Precondition::Unwrapped(value));
                }
                // Under a test such as `i > k`, an index may well be out of range in the iterations that skip it.
                Op::Guard(_) | Op::Element if tests_position && !always_runs(block) && !has_fixed_operands => {
                    plan.can_fail = true
                }
                Op::Compare(_) if !has_fixed_operands => {
                    tests_position |= inst.args.iter().all(|&arg| plan.slope(arg).is_some()) && is_tested(value);
                }
                Op::Guard(_) => {
                    plan.can_fail |= !plan.eliminate_check(function, inst.args[0]);
                    plan.must_fail |= always_runs(block) && function.as_integer(inst.args[0]) == Some(0);
                }
                Op::Binary(BinaryOp::Div | BinaryOp::Rem) | Op::Load { .. } if has_fixed_operands => {
                    // A check that stays in the loop may be all that keeps a divisor from being zero.
                    let is_reached =
                        always_runs(block) && !plan.must_fail && !(plan.can_fail && can_trap(function, value));
                    let is_safe = is_reached || global_at(function, inst).is_some();
                    if is_safe && effects.iter().all(|effect| !may_change(function, effect, value)) {
                        plan.invariant.insert(value);
                        plan.preconditions.insert(Precondition::Reachable(value));
                    }
                }
                ref op if op.is_pure() && has_fixed_operands => {
                    if *op != Op::Binary(BinaryOp::Step) && inst.args.iter().all(|&arg| plan.is_available(arg)) {
                        plan.moved.insert(value);
                    } else {
                        plan.invariant.insert(value);
                    }
                }
                // With `boundscheck=False` there is no guard, so only this predicts the sign of the index.
                Op::Element => {
                    let corrected: Vec<Value> =
                        inst.args[1..].iter().copied().filter(|&index| plan.is_corrected(function, index)).collect();
                    for index in corrected {
                        plan.rely_on(function, index);
                    }
                }
                _ if inst.may_raise() || matches!(inst.op, Op::Call(_)) && !inst.flags.pure => plan.can_fail = true,
                _ => plan.note_if_affine(function, value),
            }
        }
        // If nothing else in the loop accesses a global, only its last value matters.
        let is_only_use = |set: Value, global: GlobalId| {
            let touches = |inst: &Inst| inst.op == Op::SetGlobal(global) || global_at(function, inst) == Some(global);
            insts().all(|(_, other)| other == set || !touches(&function[other]))
        };
        let can_wait = |&(block, set): &(Block, Value)| {
            let is_number = || function.ty(function[set].args[0]).scalar().is_some_and(|scalar| !scalar.is_address());
            let Op::SetGlobal(global) = function[set].op else { return false };
            always_runs(block) && is_number() && is_only_use(set, global)
        };
        plan.last_only = insts().filter(can_wait).map(|(_, set)| set).collect();
        plan
    }

    /// Whether the copy omits any check. Hoisted loads and the tests that peeling decides do not count.
    pub fn removes_checks(&self) -> bool {
        self.preconditions.iter().any(|precondition| match precondition {
            Precondition::Outcome(test, _) => !self.peeling.outcomes.contains_key(test),
            Precondition::Reachable(_) => false,
            Precondition::Small(..) | Precondition::Unwrapped(_) | Precondition::Implied(_) => true,
        })
    }

    /// Whether the code before the loop can use a value directly.
    pub fn is_available(&self, value: Value) -> bool {
        !self.inside.contains(&value) || self.moved.contains(&value)
    }

    pub fn is_invariant(&self, value: Value) -> bool {
        self.is_available(value) || self.invariant.contains(&value)
    }

    /// Whether the preconditions make a guard's condition hold.
    pub fn eliminates_check(&self, test: Value) -> bool {
        [Precondition::Outcome(test, true), Precondition::Implied(test)]
            .iter()
            .any(|wanted| self.preconditions.contains(wanted))
    }

    /// The most that a value changes by in one iteration, or `None` if it is not affine.
    pub fn slope(&self, value: Value) -> Option<i128> {
        if self.is_invariant(value) { Some(0) } else { self.slopes.get(&value).copied() }
    }

    fn note_if_affine(&mut self, function: &Function, value: Value) {
        let scaled = |x, factor| {
            let size = function.as_integer(factor).map_or(1 << FACTOR_BITS, i128::abs);
            self.slope(x).filter(|_| self.is_invariant(factor)).map(|slope| slope * size)
        };
        let found = match AffineOp::of(function, value) {
            Some(AffineOp::Add(x, y) | AffineOp::Sub(x, y)) => self.slope(x).zip(self.slope(y)).map(|(a, b)| a + b),
            Some(AffineOp::Mul(x, y)) => scaled(x, y).or_else(|| scaled(y, x)),
            Some(AffineOp::Neg(x) | AffineOp::Cast(x)) => self.slope(x),
            None if function[value].op == Op::Select && is_64_bit(function, value) => {
                self.predicted_side(function, value).and_then(|(_, side)| self.slope(side))
            }
            None => None,
        };
        self.slopes.extend(found.filter(|&slope| slope < 1 << SLOPE_BITS).map(|slope| (value, slope)));
    }

    /// Adds the preconditions under which a value is affine. This is done on demand, so unneeded values cost no tests.
    fn rely_on(&mut self, function: &Function, value: Value) {
        let is_new = !self.is_invariant(value) && self.relied.insert(value);
        let Some(inst) = function.as_inst(value).filter(|_| is_new) else { return };
        match inst.op {
            Op::Select if let Some((outcome, side)) = self.predicted_side(function, value) => {
                self.rely_on(function, inst.args[0]);
                self.preconditions.insert(Precondition::Outcome(inst.args[0], outcome));
                self.rely_on(function, side);
            }
            _ => {
                for &arg in &inst.args {
                    self.rely_on(function, arg);
                }
            }
        }
        if inst.op == Op::Binary(BinaryOp::Mul) {
            let factors =
                inst.args.iter().filter(|&&arg| self.is_invariant(arg) && function.as_constant(arg).is_none());
            let small: Vec<Precondition> = factors.map(|&factor| Precondition::Small(factor, FACTOR_BITS)).collect();
            self.preconditions.extend(small);
        }
    }

    /// Whether an affine index includes the correction for a negative value.
    fn is_corrected(&self, function: &Function, index: Value) -> bool {
        let is_select = |&value: &Value| function.as_inst(value).is_some_and(|inst| inst.op == Op::Select);
        self.slope(index).is_some() && function.as_inst(index).is_some_and(|sum| sum.args.iter().any(is_select))
    }

    /// The predicted outcome of a `select`, and the operand that it then yields.
    fn predicted_side(&self, function: &Function, select: Value) -> Option<(bool, Value)> {
        let args = &function[select].args;
        let outcome = self.peeling.outcomes.get(&args[0]).copied().or_else(|| self.predicted_sign(function, select))?;
        Some((outcome, args[if outcome { 1 } else { 2 }]))
    }

    /// Predicts whether the affine index that a `select` corrects is negative. Only forms such as `-i - 1` are.
    fn predicted_sign(&self, function: &Function, select: Value) -> Option<bool> {
        let SignCorrection { index, .. } = SignCorrection::of_select(function, select)?;
        self.slope(index).filter(|_| function.ty(index).scalar() == Some(Scalar::I64))?;
        let Offset { base, offset } = Offset::of(function, index);
        Some(match base.and_then(|base| AffineOp::of(function, base)) {
            Some(AffineOp::Neg(_)) => offset <= 0,
            Some(AffineOp::Sub(from, _)) => function.as_integer(from).is_some_and(|from| from < 0),
            _ => false,
        })
    }

    /// Adds preconditions under which a guard's condition holds throughout the loop. Returns whether that was possible.
    fn eliminate_check(&mut self, function: &Function, test: Value) -> bool {
        if self.is_invariant(test) || self.is_bounds_check(function, test) {
            self.rely_on(function, test);
            // A guard that always fails is a `raise`.
            let can_hold = function.as_integer(test) != Some(0);
            self.preconditions.extend(can_hold.then_some(Precondition::Outcome(test, true)));
            return can_hold;
        }
        let negated = function.as_inst(test).filter(|inst| inst.op == Op::Unary(UnaryOp::Not));
        let Some(&Inst { op: Op::Overflows(op), ref args, .. }) = negated.and_then(|not| function.as_inst(not.args[0]))
        else {
            return false;
        };
        let is_exact = |&arg: &Value| arg == self.counter || self.is_invariant(arg);
        if args[0] != args[1] && args.iter().all(is_exact) {
            self.preconditions.insert(Precondition::Outcome(test, true));
            return true;
        }
        if !args.iter().all(|&arg| self.slope(arg).is_some() && function.ty(arg).scalar() == Some(Scalar::I64)) {
            return false;
        }
        for &arg in args {
            self.rely_on(function, arg);
            self.preconditions.insert(Precondition::Small(arg, if op == BinaryOp::Mul { 31 } else { 61 }));
        }
        self.preconditions.insert(Precondition::Implied(test));
        true
    }

    /// Whether a test is an unsigned comparison of an affine index with an invariant length that fits in an `int`.
    fn is_bounds_check(&self, function: &Function, test: Value) -> bool {
        let Some(inst) = function.as_inst(test).filter(|inst| inst.op == Op::Compare(CompareOp::Lt)) else {
            return false;
        };
        let is_length = |cast: &Inst| cast.op == Op::Cast && function.ty(cast.args[0]).scalar() == Some(Scalar::I64);
        let is_small = function.as_integer(inst.args[1]).is_some_and(|bound| bound <= i64::MAX.into());
        function.ty(inst.args[0]).scalar() == Some(Scalar::U64)
            && (is_small || function.as_inst(inst.args[1]).is_some_and(is_length))
            && self.slope(inst.args[0]).is_some()
            && self.is_invariant(inst.args[1])
    }
}
