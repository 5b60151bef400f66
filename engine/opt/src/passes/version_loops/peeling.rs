//! Loop peeling: finds the tests that differ only in a loop's first or last few iterations, such as `i > 0`, `min(i +
//! 1, n - 1)`, `(i + 1) % n`, or the sign of the index in `a[i - 1]`.
//!
//! Those iterations run in checked copies of the loop. The unchecked copy runs only the *interior* iterations, in which
//! the outcome of each such test is known.

use indexmap::IndexSet;
use jitpad_ir::{BinaryOp, Block, CompareOp, Function, Op, Scalar, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::affine::Offset;
use crate::analysis::counted::CountedLoop;

/// The most iterations that are peeled from either end.
const MAX_PEELED: i64 = 8;

/// Which iterations to peel from a loop, and what is known in the interior ones.
#[derive(Default)]
pub struct Peeling {
    /// The outcome of each test in the interior iterations.
    pub outcomes: FxHashMap<Value, bool>,
    /// The remainders that equal their dividends in the interior iterations.
    pub unwrapped: FxHashSet<Value>,
    /// The first interior value of the counter, or 0 if no leading iterations are peeled.
    pub start: i64,
    /// Exclusive upper bounds on the counter in the interior iterations.
    pub stops: IndexSet<Offset>,
}

impl Peeling {
    pub fn find(function: &Function, counted: &CountedLoop, blocks: &[Block]) -> Peeling {
        let counter = Some(function[blocks[0]].params[counted.counter]);
        let bound = source_stop(function, counted, blocks[0]);
        let mut peeling = Peeling::default();
        for &value in blocks[1..].iter().flat_map(|&block| &function[block].insts) {
            let &[x, y] = &function[value].args[..] else { continue };
            match (&function[value].op, [x, y].map(|operand| Offset::of(function, operand))) {
                _ if function.ty(x).scalar() != Some(Scalar::I64) => {}
                (&Op::Compare(op), [x, y]) if x.base == counter => {
                    peeling.note_test(value, op, y.plus(-x.offset), bound)
                }
                (&Op::Compare(op), [x, y]) if y.base == counter => {
                    peeling.note_test(value, op.swapped(), x.plus(-y.offset), bound);
                }
                (Op::Binary(BinaryOp::Rem), [x, y]) if x.base == counter && y.base == bound.base => {
                    peeling.note_remainder(value, -x.offset, y.plus(-x.offset), bound);
                }
                _ => {}
            }
        }
        peeling
    }

    /// Records the outcome of the test `counter op pivot`, if it changes only near an end of the loop.
    fn note_test(&mut self, test: Value, op: CompareOp, pivot: Offset, bound: Offset) {
        let start = pivot.offset + i64::from(!matches!(op, CompareOp::Lt | CompareOp::Ge));
        let stop = pivot.plus(matches!(op, CompareOp::Le | CompareOp::Gt).into());
        if pivot.base.is_none() && (1..=MAX_PEELED).contains(&start) {
            self.start = self.start.max(start);
            self.outcomes.insert(test, matches!(op, CompareOp::Gt | CompareOp::Ge | CompareOp::Ne));
        } else if stop.base == bound.base && (0..=MAX_PEELED).contains(&(bound.offset - stop.offset)) {
            self.stops.insert(stop);
            self.outcomes.insert(test, matches!(op, CompareOp::Lt | CompareOp::Le | CompareOp::Ne));
        }
    }

    /// Records a remainder that equals its dividend while the counter is in `start..stop`, if that is nearly always.
    fn note_remainder(&mut self, remainder: Value, start: i64, stop: Offset, bound: Offset) {
        let peeled_after = bound.offset - stop.offset;
        if start <= MAX_PEELED && peeled_after <= MAX_PEELED {
            self.start = self.start.max(start);
            self.stops.extend((peeled_after > 0).then_some(stop));
            self.unwrapped.insert(remainder);
        }
    }

    /// The blocks of a loop that an interior iteration can reach.
    pub fn live_blocks(&self, function: &Function, blocks: &[Block]) -> Vec<Block> {
        let mut reached = FxHashSet::from_iter([blocks[0]]);
        let is_live = |block: &Block| {
            let terminator = &function[*block].terminator;
            let taken = match terminator.subject().and_then(|test| self.outcomes.get(&test)) {
                Some(&outcome) => &terminator.edges()[usize::from(!outcome)..][..1],
                None => terminator.edges(),
            };
            reached.contains(block).then(|| reached.extend(taken.iter().map(|edge| edge.block))).is_some()
        };
        blocks.iter().copied().filter(is_live).collect()
    }
}

/// The bound of the source loop. It differs from `counted.stop` if this loop is one strip of that loop.
fn source_stop(function: &Function, counted: &CountedLoop, header: Block) -> Offset {
    let after = &function[function[header].terminator.edges()[1].block];
    let is_partial = after.terminator.subject().and_then(|test| function.as_inst(test));
    let is_partial = is_partial.filter(|test| test.op == Op::Compare(CompareOp::Lt) && test.args[0] == counted.stop);
    let varies = |value| function[header].params.contains(&value) || function[header].insts.contains(&value);
    let source =
        is_partial.map(|test| Offset::of(function, test.args[1])).filter(|stop| !stop.base.is_some_and(varies));
    source.unwrap_or_else(|| Offset::of(function, counted.stop))
}
