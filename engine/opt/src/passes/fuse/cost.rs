//! Whether fusing a `map` into its readers saves time.

use jitpad_ir::{ArrayType, BinaryOp, Function, Inst, Op, Order, Sink, Step, UnaryOp, Value};

use crate::context::Callees;

/// The limits for repeating a formula: its readers, its array operands, and its instructions.
const MAX_READERS: usize = 3;
const MAX_REPEATED_ARRAYS: usize = 2;
const MAX_REPEATED_SIZE: usize = 6;

/// Whether it pays to compute a `map` in each of this many readers.
pub fn is_worth_repeating(function: &Function, map: Value, readers: usize, callees: &dyn Callees) -> bool {
    readers == 1 || (2..=MAX_READERS).contains(&readers) && is_cheap(function, map, callees)
}

/// Whether a `map` takes about as long to compute as its result takes to load. One that reads another's result does
/// not count, since that result would gain readers and might have to be stored instead.
fn is_cheap(function: &Function, map: Value, callees: &dyn Callees) -> bool {
    let Some((op, operands)) = function[map].elementwise() else { return false };
    let arrays = operands.iter().filter(|&&operand| function.ty(operand).array().is_some());
    let is_computed = |&array: &Value| function.as_inst(array).is_some_and(|inst| inst.elementwise().is_some());
    let size = |step: &Step| {
        let body = callees.body(step.function)?;
        let is_light = |inst: Value| match body[inst].op {
            Op::Binary(BinaryOp::Div | BinaryOp::Rem) | Op::Unary(UnaryOp::Sqrt) => false,
            ref op => op.is_pure(),
        };
        (body.layout.len() == 1 && body.insts().all(is_light)).then(|| body.insts().count())
    };
    // Loading a strided row again costs far more than loading a contiguous copy.
    let is_strided = |&array: &Value| {
        function.ty(array).array().is_some_and(|it| it.order == Order::Any)
            && unit_axes(function, array).last() != Some(&true)
    };
    arrays.clone().count() <= MAX_REPEATED_ARRAYS
        && !arrays.into_iter().any(|array| is_computed(array) || is_strided(array))
        && op.steps.iter().map(size).sum::<Option<usize>>().is_some_and(|size| size <= MAX_REPEATED_SIZE)
}

/// Whether `map` is a `map` that cannot raise, and `reader` is not known to repeat its elements by broadcasting.
pub fn is_worth_merging(function: &Function, map: Value, reader: Value) -> bool {
    let is_movable =
        |inst: &&Inst| matches!(&inst.op, Op::Elementwise(op) if op.sink == Sink::Map && !op.has_raising_step());
    // A permuted result takes its axis order from its operand arrays, so those have to exist.
    let is_permuted = |value| function.ty(value).array().is_some_and(|array| array.is_permuted);
    let keeps_order = !is_permuted(reader) || is_permuted(map);
    let Some(map) = function.as_inst(map).filter(|inst| keeps_order && is_movable(inst)) else { return false };
    let inner = unit_axes(function, map.args[0]);
    let outer = unit_axes(function, function[reader].args[0]);
    inner.len() == outer.len() && inner.into_iter().zip(outer).all(|(inner, outer)| !inner || outer)
}

/// For each axis of a shape or an array, whether it is known to have length one.
fn unit_axes(function: &Function, value: Value) -> Vec<bool> {
    let made = function.as_inst(value).filter(|inst| inst.op == Op::Make);
    match (function.ty(value).array(), made) {
        (Some(_), Some(array)) => unit_axes(function, array.args[ArrayType::SHAPE as usize]),
        (Some(array), None) => vec![false; array.ndim.into()],
        (None, Some(shape)) => shape.args.iter().map(|&length| function.as_integer(length) == Some(1)).collect(),
        (None, None) => {
            let length = |axis| function.as_constant(value)?.field(axis)?.as_integer();
            (0..function.ty(value).items().map_or(0, <[_]>::len)).map(|axis| length(axis) == Some(1)).collect()
        }
    }
}
