//! Recognises reductions: variables that a loop updates in a way that does not depend on the order of iterations.

use jitpad_ir::{BinaryOp, CompareOp, Function, Op, Scalar, UnaryOp, Value};
use rustc_hash::FxHashSet;

use super::parallel_loop::ParallelLoop;
use crate::outlined::Reduction;

/// Recognises the header parameter `param` as a reduction, by following its *versions*: all the values that the loop
/// computes from it. Each version must derive from one other by the same kind of operation, and nothing else may use
/// one. With `may_check`, a sum may have overflow checks.
pub(super) fn recognise(
    function: &Function,
    parallel_loop: &ParallelLoop,
    param: Value,
    may_check: bool,
) -> Option<Reduction> {
    let scalar = function.ty(param).scalar().filter(|scalar| !scalar.is_address())?;
    let all = || parallel_loop.blocks.iter().flat_map(|&block| function[block].insts.iter().copied());
    let checks = if may_check { overflow_checks(function, parallel_loop) } else { Vec::new() };
    let insts = || all().filter(|inst| !checks.contains(inst));
    let edges = parallel_loop.blocks[1..].iter().flat_map(|&block| function[block].terminator.edges());
    let passed: Vec<(Value, Value)> = (edges.chain(&function[parallel_loop.header].terminator.edges()[..1]))
        .flat_map(|edge| edge.args.iter().copied().zip(function[edge.block].params.iter().copied()))
        .collect();

    let mut versions = FxHashSet::from_iter([param]);
    let mut count = 0;
    while std::mem::replace(&mut count, versions.len()) != versions.len() {
        for inst in insts() {
            versions.extend(function[inst].args.iter().any(|arg| versions.contains(arg)).then_some(inst));
        }
        for &(arg, param) in &passed {
            versions.extend(versions.contains(&arg).then_some(param));
        }
    }
    let is_test = |value: Value| function.as_inst(value).is_some_and(|inst| matches!(inst.op, Op::Compare(_)));
    let is_version = |value: Value| versions.contains(&value) && !is_test(value);
    let is_own = |to: Value| to == param || !function[parallel_loop.header].params.contains(&to);
    let tested = parallel_loop.blocks.iter().filter_map(|&block| function[block].terminator.subject());
    if passed.iter().any(|&(arg, to)| versions.contains(&to) && !(is_version(arg) && is_own(to)))
        || tested.into_iter().any(|value| versions.contains(&value))
    {
        return None;
    }

    let mut found = None;
    for value in insts().filter(|&inst| is_version(inst)) {
        let inst = &function[value];
        let are_versions: Vec<bool> = inst.args.iter().map(|&arg| is_version(arg)).collect();
        let looks = inst.args.iter().any(|&arg| versions.contains(&arg) && is_test(arg));
        let kind = match (&inst.op, &are_versions[..]) {
            _ if function.ty(value).scalar() != Some(scalar) => return None,
            (Op::Select, [false, true, false] | [false, false, true]) => extreme(function, value, are_versions[1])?,
            _ if looks => return None,
            (Op::Cast | Op::Bitcast, _) | (Op::Select, [false, true, true]) => continue,
            (Op::Binary(BinaryOp::Sub | BinaryOp::Step), [true, false]) => Reduction::Fold(BinaryOp::Add),
            (Op::Binary(BinaryOp::Div), [true, false]) if scalar.is_float() => Reduction::Fold(BinaryOp::Mul),
            (
                &Op::Binary(op @ (BinaryOp::Add | BinaryOp::Mul | BinaryOp::And | BinaryOp::Or | BinaryOp::Xor)),
                [true, false] | [false, true],
            ) => Reduction::Fold(op),
            _ => return None,
        };
        if *found.get_or_insert(kind) != kind {
            return None;
        }
    }
    let is_checked = checks.iter().any(|&check| function[check].args.iter().any(|arg| versions.contains(arg)));
    if is_checked { (found? == Reduction::Fold(BinaryOp::Add)).then_some(Reduction::CheckedSum) } else { found }
}

/// The overflow tests of additions and subtractions whose only use is to raise on overflow.
fn overflow_checks(function: &Function, parallel_loop: &ParallelLoop) -> Vec<Value> {
    let insts = || parallel_loop.blocks.iter().flat_map(|&block| function[block].insts.iter().copied());
    let is_passed_on =
        |value| parallel_loop.blocks.iter().any(|&block| function[block].terminator.operands().any(|x| x == value));
    let only_user = |value: Value| {
        let mut users = insts().filter(|&user| function[user].args.contains(&value));
        users.next().filter(|_| users.next().is_none() && !is_passed_on(value))
    };
    let is_check = |&inst: &Value| {
        let mut chain = std::iter::successors(Some(inst), |&value| only_user(value)).map(|user| &function[user].op);
        matches!(chain.next(), Some(Op::Overflows(BinaryOp::Add | BinaryOp::Sub)))
            && matches!(chain.next(), Some(Op::Unary(UnaryOp::Not)))
            && matches!(chain.next(), Some(Op::Guard(_)))
    };
    insts().filter(is_check).collect()
}

/// Recognises a `select` as a minimum or a maximum. `keeps_if_true` says whether the variable is its true operand.
fn extreme(function: &Function, select: Value, keeps_if_true: bool) -> Option<Reduction> {
    use CompareOp::{Ge, Gt, Le, Lt};
    let [test, yes, no] = function[select].args[..] else { return None };
    let test = function.as_inst(test)?;
    let Op::Compare(op @ (Lt | Le | Gt | Ge)) = test.op else { return None };
    let takes_less = matches!(op, Lt | Le) == (test.args[..] == [yes, no]);
    // If a false test replaces the variable, then a NaN replaces it and is replaced in turn, which depends on order.
    let has_nans = function.ty(select).scalar().is_some_and(Scalar::is_float);
    let is_pick = test.args[..] == [yes, no] || test.args[..] == [no, yes];
    (is_pick && !(keeps_if_true && has_nans)).then_some(Reduction::Extreme(if takes_less { Lt } else { Gt }))
}
