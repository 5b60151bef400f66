//! Range analysis of `int` values. It folds the tests for a negative index, the overflow checks and the bounds checks
//! that a loop's own bounds already imply.
//!
//! One walk in reverse postorder is enough, because the only loop variables that it bounds are counters: a parameter
//! that only ever increases is at least its initial value.

use cranelift_entity::SecondaryMap;
use jitpad_ir::{
    ArrayType, BinaryOp, Block, Cfg, CompareOp, Constant, Diagnostic, Dominators, Function, Op, Scalar, Terminator,
    Value,
};
use jitpad_pass::{Analyses, Analysis, Effect, PassInfo};
use rustc_hash::FxHashMap;

use super::fold;
use crate::analysis::affine::SignCorrection;
use crate::analysis::bounded_counters::{MAX_COUNT, bounded_counters};
use crate::builtin::{Builtin, TYPED};
use crate::context::PassContext;

inventory::submit!(Builtin::new(INFO, run));

const INFO: PassInfo = PassInfo {
    requires: &[Cfg::ID, Dominators::ID],
    ..PassInfo::new("ranges", "Decides the checks that follow from the ranges of integers", TYPED, Effect::Instructions)
};

fn run(function: &mut Function, analyses: &mut Analyses, _: &mut dyn PassContext) -> Result<bool, Diagnostic> {
    let cfg = analyses.get::<Cfg>(function);
    let dominators = analyses.get::<Dominators>(function);
    let changed = RangeAnalysis::walk(function, &cfg, &dominators).changed;
    Ok(function.apply_replacements() || changed)
}

/// The least and the greatest value of each integer that the pass finds bounds for.
pub fn integer_ranges(function: &Function) -> Vec<(Value, i128, i128)> {
    let cfg = Cfg::new(function);
    let dominators = Dominators::new(&cfg);
    let mut copy = function.clone();
    let analysis = RangeAnalysis::walk(&mut copy, &cfg, &dominators);
    analysis.defined.iter().filter_map(|(value, &range)| range.map(|Range(low, high)| (value, low, high))).collect()
}

/// What the pass would find in a function, for users to read.
#[derive(Default)]
pub(crate) struct Findings {
    /// The bounds of a value, or the constant that it always is.
    pub values: SecondaryMap<Value, Option<String>>,
    /// What the branch into a block establishes.
    pub blocks: SecondaryMap<Block, Option<String>>,
}

pub(crate) fn findings(function: &Function, cfg: &Cfg, dominators: &Dominators) -> Findings {
    let mut copy = function.clone();
    let analysis = RangeAnalysis::walk(&mut copy, cfg, dominators);
    let copy = &*analysis.function;
    let mut findings = Findings::default();
    for &value in cfg.order().iter().flat_map(|&block| function[block].params.iter().chain(&function[block].insts)) {
        findings.values[value] = match copy.as_constant(copy.resolve(value)) {
            Some(constant) => Some(format!("{value} is always {constant}")),
            None => analysis.defined[value].and_then(|range| range.describe(value)),
        };
    }
    let name = |value| copy.as_integer(value).map_or(value.to_string(), describe_bound);
    for (&value, relations) in &analysis.known {
        for &Relation { within, other, gap, .. } in relations.iter().filter(|relation| relation.is_less) {
            let sign = if gap > 0 { "<" } else { "<=" };
            findings.blocks[within] = Some(format!("here {} {sign} {}", name(value), name(other)));
        }
    }
    findings
}

/// Writes a large number that is close to a power of two as, for example, `2**63 - 2`.
fn describe_bound(bound: i128) -> String {
    let near = |power: u32| Some((power, bound - (bound.signum() << power))).filter(|(_, rest)| rest.abs() <= 1 << 16);
    let sign = if bound < 0 { "-" } else { "" };
    match (31..64).find_map(near).filter(|_| bound != 0) {
        Some((power, 0)) => format!("{sign}2**{power}"),
        Some((power, rest)) => format!("{sign}2**{power} {} {}", if rest < 0 { '-' } else { '+' }, rest.abs()),
        None => bound.to_string(),
    }
}

/// An interval of integers, including both ends.
#[derive(Clone, Copy)]
struct Range(i128, i128);

impl Range {
    const ANY: Range = Range(i64::MIN as i128, i64::MAX as i128);
    const NATURAL: Range = Range(0, i64::MAX as i128);

    /// Whether every value in the range fits in an `int64`.
    fn fits(self) -> bool {
        self.0 >= Range::ANY.0 && self.1 <= Range::ANY.1
    }

    /// The bounds that are tighter than those of `int64`, if any.
    fn describe(self, value: Value) -> Option<String> {
        let [low, high] = [self.0, self.1].map(describe_bound);
        match (self.0 > Range::ANY.0, self.1 < Range::ANY.1) {
            _ if self.0 == self.1 => Some(format!("{value} is always {low}")),
            (true, true) => Some(format!("{low} <= {value} <= {high}")),
            (true, false) => Some(format!("{value} >= {low}")),
            (false, true) => Some(format!("{value} <= {high}")),
            (false, false) => None,
        }
    }

    fn hull(self, other: Range) -> Range {
        Range(self.0.min(other.0), self.1.max(other.1))
    }

    /// The range of the results of `op`, before they wrap.
    fn apply(self, op: BinaryOp, other: Range) -> Option<Range> {
        let Range(a, b) = self;
        let Range(c, d) = other;
        Some(match op {
            BinaryOp::Add | BinaryOp::Step => Range(a + c, b + d),
            BinaryOp::Sub => Range(a - d, b - c),
            BinaryOp::Mul => {
                [a * d, b * c, b * d].into_iter().fold(Range(a * c, a * c), |all, x| all.hull(Range(x, x)))
            }
            BinaryOp::And if c >= 0 => Range(0, d),
            BinaryOp::Shr if c == d && (0..64).contains(&c) => Range(a >> c, b >> c),
            BinaryOp::Shr if a >= 0 => Range(0, b),
            BinaryOp::Div if a >= 0 && c > 0 => Range(0, b / c),
            BinaryOp::Rem if c > 0 => Range(if a >= 0 { 0 } else { 1 - d }, d - 1),
            _ => return None,
        })
    }
}

/// A fact about a value: in the blocks that `within` dominates, it is less (or greater) than `other` by at least `gap`.
#[derive(Clone, Copy)]
struct Relation {
    within: Block,
    is_less: bool,
    other: Value,
    gap: i128,
}

/// The state of the walk. `known` has the relations that branches have established for each value.
struct RangeAnalysis<'a> {
    function: &'a mut Function,
    cfg: &'a Cfg,
    dominators: &'a Dominators,
    is_counter: SecondaryMap<Value, bool>,
    /// The range of each value at its definition, which holds wherever it is used.
    defined: SecondaryMap<Value, Option<Range>>,
    known: FxHashMap<Value, Vec<Relation>>,
    changed: bool,
}

impl<'a> RangeAnalysis<'a> {
    /// Analyses every block, and marks the values that it decides for replacement.
    fn walk(function: &'a mut Function, cfg: &'a Cfg, dominators: &'a Dominators) -> RangeAnalysis<'a> {
        let defined = SecondaryMap::new();
        let known = FxHashMap::default();
        let is_counter = if cfg.has_loop() { bounded_counters(function) } else { SecondaryMap::new() };
        let mut analysis = RangeAnalysis { function, cfg, dominators, is_counter, defined, known, changed: false };
        for &block in cfg.order() {
            analysis.block(block);
        }
        analysis
    }

    fn is_int(&self, value: Value) -> bool {
        self.function.ty(value).scalar() == Some(Scalar::I64)
    }

    /// The range of a value, ignoring what branches have established.
    fn anywhere(&self, value: Value) -> Range {
        self.function.as_integer(value).map(|n| Range(n, n)).or(self.defined[value]).unwrap_or(Range::ANY)
    }

    fn relations(&self, value: Value, block: Block) -> impl Iterator<Item = &Relation> {
        // The latest few relations are the likeliest to apply, and ignoring the rest keeps the pass linear.
        let latest = self.known.get(&value).into_iter().flat_map(|all| all.iter().rev().take(8));
        latest.filter(move |relation| self.dominators.dominates(relation.within, block))
    }

    /// The range of a value within `block`.
    fn range(&self, value: Value, block: Block) -> Range {
        self.relations(value, block).fold(self.anywhere(value), |Range(low, high), relation| {
            let other = self.anywhere(relation.other);
            if relation.is_less {
                Range(low, high.min(other.1 - relation.gap))
            } else {
                Range(low.max(other.0 + relation.gap), high)
            }
        })
    }

    fn block(&mut self, block: Block) {
        for (index, &param) in self.function[block].params.iter().enumerate() {
            let range = self.is_int(param).then(|| self.incoming(block, index, param)).flatten();
            let Range(low, high) = range.unwrap_or(Range::ANY);
            self.defined[param] =
                if self.is_counter[param] { Some(Range(low.max(0), high.min(MAX_COUNT))) } else { range };
        }
        for index in 0..self.function[block].insts.len() {
            let value = self.function[block].insts[index];
            self.function.resolve_args(value);
            if let Some(truth) = self.decide(value, block) {
                let truth = self.function.constant(Constant::integer(self.function.ty(value), truth.into()));
                self.function.replace(value, truth);
            } else if let Some(simpler) = fold::simplify(self.function, value) {
                self.function.replace(value, simpler);
            } else if self.is_int(value) {
                self.defined[value] = self.result(value, block);
            }
        }
        self.learn_from_branch(block);
    }

    /// The range of a block parameter, from the arguments that are passed for it.
    fn incoming(&self, block: Block, index: usize, param: Value) -> Option<Range> {
        let passed = self.cfg.predecessors(block).iter().flat_map(|&from| {
            let edges = self.function[from].terminator.edges().iter().filter(|edge| edge.block == block);
            edges.map(move |edge| (from, self.function.resolve(edge.args[index])))
        });
        let mut all = None::<Range>;
        let mut rises = false;
        let mut falls = false;
        for (from, arg) in passed {
            if !self.cfg.is_back_edge(from, block) {
                let range = self.range(arg, from);
                all = Some(all.map_or(range, |all| all.hull(range)));
                continue;
            }
            let step = self
                .function
                .as_inst(arg)
                .filter(|inst| inst.op == Op::Binary(BinaryOp::Step) && inst.args[0] == param)?;
            let amount = self.function.as_integer(step.args[1])?;
            rises |= amount > 0;
            falls |= amount < 0;
        }
        all.map(|Range(low, high)| {
            Range(if falls { Range::ANY.0 } else { low }, if rises { Range::ANY.1 } else { high })
        })
    }

    /// The range of an instruction's result. An `add` that cannot wrap is changed to a `step`.
    fn result(&mut self, value: Value, block: Block) -> Option<Range> {
        let inst = &self.function[value];
        let operand = |index: usize| self.range(inst.args[index], block);
        match inst.op {
            Op::Binary(BinaryOp::Add)
                if let Some(divisor) =
                    self.floor_divisor(value).filter(|&divisor| self.range(divisor, block).0 > 0) =>
            {
                Some(Range(0, self.range(divisor, block).1 - 1))
            }
            Op::Binary(op) => {
                let range = operand(0).apply(op, operand(1)).filter(|range| range.fits())?;
                if op == BinaryOp::Add {
                    self.function[value].op = Op::Binary(BinaryOp::Step);
                    self.changed = true;
                }
                Some(range)
            }
            Op::Select => Some(operand(1).hull(operand(2))),
            Op::Cast if self.is_int(inst.args[0]) => Some(operand(0)),
            Op::Cast => {
                let from = self.function.ty(inst.args[0]).scalar().filter(|from| !from.is_float())?.range();
                Some(Range(*from.start(), *from.end())).filter(|range| range.fits())
            }
            Op::Field(_) => {
                let tuple =
                    self.function.as_inst(inst.args[0]).filter(|tuple| tuple.op == Op::Field(ArrayType::SHAPE))?;
                self.function.ty(tuple.args[0]).array().map(|_| Range::NATURAL)
            }
            _ => None,
        }
    }

    /// If a value is Python's `x % y`, returns `y`. That is the machine's remainder, plus `y` if the remainder is
    /// negative.
    fn floor_divisor(&self, value: Value) -> Option<Value> {
        let SignCorrection { index: remainder, length } = SignCorrection::of_sum(self.function, value)?;
        Some(length).filter(|_| {
            self.function.operands_of(remainder, &Op::Binary(BinaryOp::Rem)).is_some_and(|args| args[1] == length)
        })
    }

    /// The outcome of a comparison or an overflow test, if the ranges determine it.
    fn decide(&self, value: Value, block: Block) -> Option<bool> {
        let inst = &self.function[value];
        let &[x, y] = &inst.args[..] else { return None };
        match inst.op {
            Op::Overflows(op) if self.is_int(x) => {
                self.range(x, block).apply(op, self.range(y, block))?.fits().then_some(false)
            }
            Op::Compare(op) if self.is_int(x) => self.order(op, x, y, block),
            // A bounds check compares as unsigned, which is the same for numbers that are not negative.
            Op::Compare(op) => {
                let signed = |value| {
                    self.function
                        .as_inst(value)
                        .filter(|cast| cast.op == Op::Cast && self.function.ty(value).scalar() == Some(Scalar::U64))
                        .map(|cast| cast.args[0])
                };
                let (x, y) = signed(x).zip(signed(y)).filter(|&(x, y)| self.is_int(x) && self.is_int(y))?;
                (op == CompareOp::Lt && self.range(x, block).0 >= 0 && self.is_less(x, y, block)).then_some(true)
            }
            _ => None,
        }
    }

    fn order(&self, op: CompareOp, x: Value, y: Value, block: Block) -> Option<bool> {
        let (x, y, negates) = match op {
            CompareOp::Lt | CompareOp::Ge => (x, y, op == CompareOp::Ge),
            CompareOp::Gt | CompareOp::Le => (y, x, op == CompareOp::Le),
            CompareOp::Eq | CompareOp::Ne => {
                return (self.is_less(x, y, block) || self.is_less(y, x, block)).then_some(op == CompareOp::Ne);
            }
        };
        let is_less = self.is_less(x, y, block);
        (is_less || self.range(x, block).0 >= self.range(y, block).1).then_some(is_less != negates)
    }

    fn is_less(&self, x: Value, y: Value, block: Block) -> bool {
        self.range(x, block).1 < self.range(y, block).0
            || self.relations(x, block).any(|relation| relation.is_less && relation.other == y && relation.gap > 0)
    }

    fn learn_from_branch(&mut self, block: Block) {
        let Terminator::Branch(test, edges) = &self.function[block].terminator else { return };
        let Some(compare) = self.function.as_inst(*test) else { return };
        let (x, y, holds_on) = match (&compare.op, &compare.args[..]) {
            (Op::Compare(CompareOp::Lt), &[x, y]) | (Op::Compare(CompareOp::Gt), &[y, x]) => (x, y, 0),
            (Op::Compare(CompareOp::Ge), &[x, y]) | (Op::Compare(CompareOp::Le), &[y, x]) => (x, y, 1),
            _ => return,
        };
        // On one edge `x < y`, and on the other `y <= x`.
        for (edge, low, high, gap) in [(&edges[holds_on], x, y, 1), (&edges[1 - holds_on], y, x, 0)] {
            if self.is_int(x) && self.cfg.predecessors(edge.block).len() == 1 {
                let within = edge.block;
                self.known.entry(low).or_default().push(Relation { within, is_less: true, other: high, gap });
                self.known.entry(high).or_default().push(Relation { within, is_less: false, other: low, gap });
            }
        }
    }
}
