//! Moves the correction of a negative index off the hot path of the bounds checks that remain in inner loops.
//!
//! An uncorrected index that passes the unsigned comparison with the length is not negative. One comparison thus tests
//! both the sign and the bound, and the load need not wait for the correction.

use jitpad_ir::{
    BinaryOp, Block, Cfg, CompareOp, Diagnostic, Dominators, Edge, Function, InstBuilder, Loop, Loops, Op, Scalar,
    Terminator, Value,
};
use jitpad_pass::{Analyses, Effect, PassInfo};
use rustc_hash::FxHashSet;

use crate::analysis::affine::SignCorrection;
use crate::builtin::{Builtin, LOWERED};
use crate::context::PassContext;

inventory::submit!(
    Builtin::new(INFO, run).by_default_after("refcount", "leave one comparison of each check in an inner loop")
);

const INFO: PassInfo = PassInfo {
    // Reference counting is cheapest along a straight path, and this pass adds branches.
    after: &["refcount"],
    ..PassInfo::new(
        "defer-signs",
        "Corrects a negative index only once it has failed its bounds check",
        LOWERED,
        Effect::ControlFlow,
    )
};

fn run(function: &mut Function, _: &mut Analyses, context: &mut dyn PassContext) -> Result<bool, Diagnostic> {
    // On a device a branch costs more than the correction.
    if context.is_on_device() || function.layout.iter().all(|&block| BoundsCheck::at_end_of(function, block).is_none())
    {
        return Ok(false);
    }
    let cfg = Cfg::new(function);
    let loops = Loops::new(&cfg, &Dominators::new(&cfg));
    let inner = loops.iter().filter(|body| body.is_innermost);
    let checks: Vec<BoundsCheck> = inner.flat_map(|body| varying_checks(function, &cfg, body)).collect();
    for check in &checks {
        check.defer(function);
    }
    Ok(!checks.is_empty())
}

/// A bounds check that ends `block`. It branches to `next` if `corrected < length`, where `corrected` is `index +
/// (length if index < 0 else 0)`.
struct BoundsCheck {
    block: Block,
    next: Block,
    index: Value,
    length: Value,
    corrected: Value,
}

/// The checks in a loop whose index varies. A check of an invariant index is left as it is, so that a backend can hoist
/// it.
fn varying_checks(function: &Function, cfg: &Cfg, body: &Loop) -> Vec<BoundsCheck> {
    let test = function[body.header].terminator.subject().and_then(|test| function.as_inst(test));
    if test.is_some_and(|test| test.flags.cold) {
        return Vec::new();
    }
    let blocks = body.in_order(cfg);
    let mut varying = FxHashSet::from_iter(blocks.iter().flat_map(|&block| function[block].params.iter().copied()));
    for &value in blocks.iter().flat_map(|&block| &function[block].insts) {
        if !function[value].op.is_pure() || function[value].args.iter().any(|arg| varying.contains(arg)) {
            varying.insert(value);
        }
    }
    let checks = blocks.iter().filter_map(|&block| BoundsCheck::at_end_of(function, block));
    checks.filter(|check| varying.contains(&check.index) && cfg.predecessors(check.next).len() == 1).collect()
}

impl BoundsCheck {
    /// Matches a bounds check at the end of `block`.
    fn at_end_of(function: &Function, block: Block) -> Option<BoundsCheck> {
        let Terminator::Branch(test, [passed, failed]) = &function[block].terminator else { return None };
        let operands = |value, op| function.operands_of(value, &op);
        let &[unsigned, bound] = operands(*test, Op::Compare(CompareOp::Lt))? else { return None };
        let corrected = operands(unsigned, Op::Cast)?[0];
        operands(corrected, Op::Binary(BinaryOp::Add))?;
        let SignCorrection { index, length } = SignCorrection::of_sum(function, corrected)?;
        let is_length = operands(bound, Op::Cast).is_some_and(|cast| cast[0] == length)
            || function.as_integer(bound).is_some_and(|number| function.as_integer(length) == Some(number));
        let is_used = function[passed.block].insts.iter().any(|&inst| function[inst].args.contains(&corrected));
        let fits = [index, unsigned].map(|value| function.ty(value).scalar()) == [Some(Scalar::I64), Some(Scalar::U64)]
            && function[failed.block].cold
            && passed.args.is_empty();
        (fits && is_length && is_used).then_some(BoundsCheck { block, next: passed.block, index, length, corrected })
    }

    /// Tests the uncorrected index first, and corrects it in a cold block only if that fails.
    fn defer(&self, function: &mut Function) {
        let Terminator::Branch(_, [_, failed]) = function[self.block].terminator.clone() else {
            unreachable!("it is a check")
        };
        let checked_index = function.add_param(self.next, function.ty(self.index));
        let retry = function.add_block();
        for inst in function[self.next].insts.clone() {
            for arg in function[inst].args.iter_mut().filter(|arg| **arg == self.corrected) {
                *arg = checked_index;
            }
        }
        function[retry].cold = true;

        let attempt = |out: &mut InstBuilder<'_>, index: Value, otherwise: Edge| {
            let is_within = out.is_below(index, self.length);
            out.end(Terminator::Branch(is_within, [Edge { block: self.next, args: [index][..].into() }, otherwise]));
        };
        attempt(&mut InstBuilder::new(function, self.block), self.index, retry.into());
        let mut out = InstBuilder::new(function, retry);
        let from_end = out.binary(BinaryOp::Add, self.index, self.length);
        attempt(&mut out, from_end, failed);
    }
}
