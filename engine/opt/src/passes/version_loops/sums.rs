//! Finds the checked integer sums of a loop. A check of each partial sum would keep the loop from vectorising, so a
//! speculative copy checks instead that the terms are too small to overflow.

use jitpad_ir::{BinaryOp, Block, Function, InstBuilder, Op, Scalar, UnaryOp, Value};
use rustc_hash::{FxHashMap, FxHashSet};

/// The copy runs only if it has at most 2¹⁵ iterations, and each sum starts within ±2⁶¹.
const TRIP_BITS: u32 = 15;
const START_BITS: u32 = 61;

#[derive(Default)]
pub struct Sums {
    /// The position of each sum among the header's parameters.
    positions: Vec<usize>,
    /// The term that each overflow check is about.
    pub terms: FxHashMap<Value, Value>,
}

impl Sums {
    /// `blocks` are those of the loop, in reverse postorder.
    pub fn find(function: &Function, blocks: &[Block]) -> Sums {
        let mut sums = Sums::default();
        // Vectors have no integer division, and a loop that takes them apart for it is slower than a scalar one.
        let divides = |&inst: &Value| {
            let is_division =
                matches!(function[inst].op, Op::Binary(BinaryOp::Div | BinaryOp::Rem | BinaryOp::MulHigh));
            is_division && function.ty(inst).scalar().is_some_and(Scalar::is_integer)
        };
        if blocks.iter().any(|&block| function[block].insts.iter().any(divides)) {
            return sums;
        }
        for (position, &param) in function[blocks[0]].params.iter().enumerate() {
            let is_int = function.ty(param).scalar() == Some(Scalar::I64);
            if let Some(terms) = is_int.then(|| terms_of(function, blocks, position)).flatten() {
                sums.positions.push(position);
                sums.terms.extend(terms);
            }
        }
        sums
    }

    /// Emits the tests before the loop, given its first values and its number of iterations less one.
    pub fn tests(&self, out: &mut InstBuilder<'_>, entering: &[Value], span: Value) -> Vec<Value> {
        let mut tests: Vec<Value> = self.positions.iter().map(|&at| is_within(out, entering[at], START_BITS)).collect();
        if !tests.is_empty() {
            let most = out.int(1 << TRIP_BITS);
            tests.push(out.is_below(span, most));
        }
        tests
    }

    /// Emits the test that replaces a term's overflow check. All the terms together stay within ±2⁶².
    pub fn is_small(&self, out: &mut InstBuilder<'_>, term: Value) -> Value {
        is_within(out, term, 62 - TRIP_BITS - self.terms.len().next_power_of_two().ilog2())
    }
}

fn is_within(out: &mut InstBuilder<'_>, value: Value, bits: u32) -> Value {
    let half = out.like(value, 1 << bits);
    let width = out.int(2 << bits);
    let shifted = out.binary(BinaryOp::Add, value, half);
    out.is_below(shifted, width)
}

/// The checks and their terms, if a header's parameter changes only by checked additions and subtractions.
fn terms_of(function: &Function, blocks: &[Block], position: usize) -> Option<Vec<(Value, Value)>> {
    let passed_to = |to: Block, position: usize| {
        let edges = blocks.iter().flat_map(|&block| function[block].terminator.edges());
        edges.filter(move |edge| edge.block == to).map(move |edge| edge.args[position])
    };
    let mut partial = FxHashSet::from_iter([function[blocks[0]].params[position]]);
    let mut checked = FxHashSet::default();
    let mut terms = Vec::new();
    for &block in &blocks[1..] {
        for (at, &param) in function[block].params.iter().enumerate() {
            partial.extend(passed_to(block, at).all(|arg| partial.contains(&arg)).then_some(param));
        }
        // A check covers only the additions of its own block, which run just as often.
        checked.clear();
        for &value in &function[block].insts {
            match (&function[value].op, &function[value].args[..]) {
                (Op::Guard(_), &[holds, ..])
                    if let Some((op, [sum, term])) = overflow_test(function, holds)
                        && partial.contains(&sum) =>
                {
                    checked.insert((op, sum, term));
                    terms.push((value, term));
                }
                (&Op::Binary(op), &[sum, term]) if checked.contains(&(op, sum, term)) => _ = partial.insert(value),
                (Op::Select, &[_, yes, no]) if partial.contains(&yes) && partial.contains(&no) => {
                    _ = partial.insert(value)
                }
                _ => {}
            }
        }
    }
    (!terms.is_empty() && passed_to(blocks[0], position).all(|next| partial.contains(&next))).then_some(terms)
}

/// Matches the condition that an addition or a subtraction does not overflow.
fn overflow_test(function: &Function, holds: Value) -> Option<(BinaryOp, [Value; 2])> {
    let test = function.as_inst(*function.operands_of(holds, &Op::Unary(UnaryOp::Not))?.first()?)?;
    let Op::Overflows(op @ (BinaryOp::Add | BinaryOp::Sub)) = test.op else { return None };
    Some((op, [test.args[0], test.args[1]]))
}
