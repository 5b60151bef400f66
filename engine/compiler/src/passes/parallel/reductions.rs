//! Recognises the variables that rounds of a loop only add to, or otherwise change in a way that has no order.

use jitpad_ir::{BinaryOp, CompareOp, Constant, Function, Op, Scalar, Type, UnaryOp, Value};
use rustc_hash::FxHashSet;

use super::Rounds;
use crate::cursor::Cursor;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reduction {
    /// `add`, `mul`, `and`, `or` or `xor`.
    Fold(BinaryOp),
    /// Of Python's ints, which raise where they would wrap. Only a device runs those in parallel.
    CheckedSum,
    /// A value takes the variable's place if it compares so with it.
    Extreme(CompareOp),
}

impl Reduction {
    pub fn name(self) -> &'static str {
        match self {
            Reduction::Fold(BinaryOp::Add) | Reduction::CheckedSum => "sum",
            Reduction::Fold(BinaryOp::Mul) => "product",
            Reduction::Fold(_) => "bits",
            Reduction::Extreme(CompareOp::Lt | CompareOp::Le) => "minimum",
            Reduction::Extreme(_) => "maximum",
        }
    }

    /// What each chunk of rounds starts from, unless that is the variable's own first value.
    pub fn identity(self, ty: Type) -> Option<Constant> {
        let op = match self {
            Reduction::Fold(op) => op,
            Reduction::CheckedSum => BinaryOp::Add,
            Reduction::Extreme(_) => return None,
        };
        Some(match (op, ty.scalar()?.is_float()) {
            (BinaryOp::Add, true) => Constant::float(ty, -0.0),
            (_, true) => Constant::float(ty, 1.0),
            (BinaryOp::Mul, _) => Constant::integer(ty, 1),
            (BinaryOp::And, _) => Constant::integer(ty, -1),
            _ => Constant::integer(ty, 0),
        })
    }

    pub(crate) fn combine(self, out: &mut Cursor<'_>, total: Value, part: Value) -> Value {
        match self {
            Reduction::Fold(op) => out.binary(op, total, part),
            Reduction::CheckedSum => unreachable!("the host shares out only loops with Numba's arithmetic"),
            Reduction::Extreme(op) => out.pick(op, part, total),
        }
    }
}

/// Follows a parameter of the header through its *versions*: all that the rounds compute from it. Each must come from
/// one other by the same kind of operation, and nothing else may look at any.
pub(super) fn recognise(function: &Function, rounds: &Rounds, param: Value, may_check: bool) -> Option<Reduction> {
    let scalar = function.ty(param).scalar().filter(|scalar| !scalar.is_address())?;
    let all = || rounds.blocks.iter().flat_map(|&block| function[block].insts.iter().copied());
    let checks = if may_check { overflow_checks(function, rounds) } else { Vec::new() };
    let insts = || all().filter(|inst| !checks.contains(inst));
    let edges = rounds.blocks[1..].iter().flat_map(|&block| function[block].terminator.edges());
    let passed: Vec<(Value, Value)> = (edges.chain(&function[rounds.header].terminator.edges()[..1]))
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
    let is_own = |to: Value| to == param || !function[rounds.header].params.contains(&to);
    let tested = rounds.blocks.iter().filter_map(|&block| function[block].terminator.subject());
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

/// The tests for a sum that wraps which do nothing but raise if it does.
fn overflow_checks(function: &Function, rounds: &Rounds) -> Vec<Value> {
    let insts = || rounds.blocks.iter().flat_map(|&block| function[block].insts.iter().copied());
    let is_passed_on =
        |value| rounds.blocks.iter().any(|&block| function[block].terminator.operands().any(|x| x == value));
    let only_user = |value: Value| {
        let mut users = insts().filter(|&user| function[user].args.contains(&value));
        users.next().filter(|_| users.next().is_none() && !is_passed_on(value))
    };
    let is_check = |&inst: &Value| {
        let mut chain = std::iter::successors(Some(inst), |&value| only_user(value)).map(|it| &function[it].op);
        matches!(chain.next(), Some(Op::Overflows(BinaryOp::Add | BinaryOp::Sub)))
            && matches!(chain.next(), Some(Op::Unary(UnaryOp::Not)))
            && matches!(chain.next(), Some(Op::Guard(_)))
    };
    insts().filter(is_check).collect()
}

/// `keeps_if_true` says on which side of the `select` the variable is.
fn extreme(function: &Function, select: Value, keeps_if_true: bool) -> Option<Reduction> {
    use CompareOp::{Ge, Gt, Le, Lt};
    let [test, yes, no] = function[select].args[..] else { return None };
    let test = function.as_inst(test)?;
    let Op::Compare(op @ (Lt | Le | Gt | Ge)) = test.op else { return None };
    let takes_less = matches!(op, Lt | Le) == (test.args[..] == [yes, no]);
    // Where a false test replaces the variable, so does a NaN, and the next value then replaces that.
    let has_nans = function.ty(select).scalar().is_some_and(Scalar::is_float);
    let is_pick = test.args[..] == [yes, no] || test.args[..] == [no, yes];
    (is_pick && !(keeps_if_true && has_nans)).then_some(Reduction::Extreme(if takes_less { Lt } else { Gt }))
}
