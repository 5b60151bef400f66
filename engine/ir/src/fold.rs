//! Evaluates and simplifies single instructions. Inference folds as it emits, so that constants prune branches, and
//! the `fold` pass does it again after inlining.

use crate::{ArrayType, BinaryOp, CompareOp, Constant, Datum, Function, Op, Scalar, Type, UnaryOp, Value};

/// Returns a constant or an existing value that equals `op` applied to `args`, if there is one. `ty` is the result
/// type.
pub fn fold(function: &mut Function, op: &Op, args: &[Value], ty: Type) -> Option<Value> {
    if !op.is_pure() {
        return None;
    }
    if ty.is_singleton() {
        return Some(function.constant(Constant::zeroed(ty)));
    }
    if let Some(value) = reuse(function, op, args).filter(|&value| function.ty(value) == ty) {
        return Some(value);
    }
    let constant = decide(function, op, args, ty).or_else(|| {
        let constants: Option<Vec<&Constant>> = args.iter().map(|&arg| function.as_constant(arg)).collect();
        evaluate(op, &constants?, ty)
    })?;
    Some(function.constant(constant))
}

/// Applies algebraic identities. Returns an existing value that equals the result, provided that its type matches,
/// which the caller checks.
fn reuse(function: &Function, op: &Op, args: &[Value]) -> Option<Value> {
    use BinaryOp::*;
    let integer = |index: usize| function.as_integer(args[index]);
    let is_bool = || function.ty(args[0]).scalar() == Some(Scalar::Bool);
    let is_mapped_array = || {
        function.ty(args[0]).array().is_some()
            && function.as_inst(args[0]).is_some_and(|inst| inst.elementwise().is_some())
    };
    let value = match op {
        // Only a `map` yields an array. Reading the shape from the array would be a use that prevents fusion.
        Op::Field(ArrayType::SHAPE) if is_mapped_array() => function[args[0]].args[0],
        Op::Field(index) => function.operands_of(args[0], &Op::Make)?[*index as usize],
        Op::Retag | Op::Reinterpret | Op::Bitcast => {
            function.operands_of(args[0], op).map_or(args[0], |inner| inner[0])
        }
        Op::Cast => args[0],
        Op::Unary(UnaryOp::Not) => function.operands_of(args[0], op)?[0],
        Op::Select if args[1] == args[2] => args[1],
        Op::Select => args[if integer(0)? != 0 { 1 } else { 2 }],
        Op::Binary(Add | Step | Sub | Or | Xor | Shl | Shr) if integer(1) == Some(0) => args[0],
        Op::Binary(Add | Or | Xor) if integer(0) == Some(0) => args[1],
        Op::Binary(Mul | Div) if integer(1) == Some(1) => args[0],
        Op::Binary(Mul) if integer(0) == Some(1) => args[1],
        Op::Binary(And | Mul) => {
            args[(0..2)
                .find(|&i| integer(i) == Some(0))
                .or_else(|| (0..2).find(|&i| is_bool() && integer(1 - i) == Some(1)))?]
        }
        Op::Binary(Or) if is_bool() => args[(0..2).find(|&i| integer(i) == Some(1))?],
        Op::Offset if integer(1) == Some(0) => args[0],
        _ => return None,
    };
    Some(function.resolve(value))
}

/// Evaluates a test whose outcome is known even though its operands are not all constants.
fn decide(function: &Function, op: &Op, args: &[Value], ty: Type) -> Option<Constant> {
    let truth = match op {
        Op::Holds(variant) => {
            let source = function.operands_of(args[0], &Op::Retag).map_or(args[0], |inner| inner[0]);
            let known = function.ty(source);
            match known.variants() {
                [only] => only == variant,
                variants if !variants.contains(variant) => false,
                _ => return None,
            }
        }
        Op::Compare(op) if args[0] == args[1] && !function.ty(args[0]).scalar()?.is_float() => {
            matches!(op, CompareOp::Eq | CompareOp::Le | CompareOp::Ge)
        }
        _ => return None,
    };
    Some(Constant::integer(ty, truth.into()))
}

/// Evaluates an operation on constants.
fn evaluate(op: &Op, args: &[&Constant], ty: Type) -> Option<Constant> {
    match (op, args) {
        (Op::Make, _) => Some(Constant::fields(ty, args.iter().map(|&field| field.clone()))),
        (Op::Field(index), [aggregate]) => aggregate.field(*index as usize),
        (Op::Bitcast, [x]) if matches!(x.datum, Datum::Bits(_)) => Some(Constant { ty, datum: x.datum.clone() }),
        (Op::Cast, [x]) => cast(x, ty),
        (Op::Unary(op), [x]) => match x.as_float() {
            Some(x) => float_unary(*op, x).map(|result| Constant::float(ty, result)),
            None => integer_unary(*op, x.as_integer()?, ty.scalar()?).map(|result| Constant::integer(ty, result)),
        },
        (Op::Binary(op), [x, y]) => match x.as_float() {
            Some(x) => float_binary(*op, x, y.as_float()?).map(|result| Constant::float(ty, result)),
            None => exact(*op, x.as_integer()?, y.as_integer()?, ty.scalar()?).map(|n| Constant::integer(ty, n)),
        },
        (Op::Overflows(op), [x, y]) => {
            let scalar = x.ty.scalar()?;
            let result = exact(*op, x.as_integer()?, y.as_integer()?, scalar)?;
            Some(Constant::integer(ty, (!scalar.range().contains(&result)).into()))
        }
        (Op::Compare(op), [x, y]) => {
            let order = match x.as_float() {
                Some(x) => x.partial_cmp(&y.as_float()?),
                None => Some(x.as_integer()?.cmp(&y.as_integer()?)),
            };
            Some(Constant::integer(ty, op.holds_for(order).into()))
        }
        _ => None,
    }
}

fn cast(x: &Constant, ty: Type) -> Option<Constant> {
    let to = ty.scalar()?;
    Some(match (x.as_float(), to) {
        (Some(x), Scalar::F32 | Scalar::F64) => Constant::float(ty, x),
        (Some(x), _) => Constant::integer(ty, (x as i128).clamp(*to.range().start(), *to.range().end())),
        // Going through `f64` would round twice.
        (None, Scalar::F32) => Constant::float(ty, (x.as_integer()? as f32).into()),
        (None, Scalar::F64) => Constant::float(ty, x.as_integer()? as f64),
        (None, _) => Constant::integer(ty, x.as_integer()?),
    })
}

// For each float operation below, computing in `f64` and rounding to `float32` gives the correctly rounded result.
fn float_unary(op: UnaryOp, x: f64) -> Option<f64> {
    Some(match op {
        UnaryOp::Neg => -x,
        UnaryOp::Abs => x.abs(),
        UnaryOp::Sqrt => x.sqrt(),
        UnaryOp::Floor => x.floor(),
        UnaryOp::Ceil => x.ceil(),
        UnaryOp::Trunc => x.trunc(),
        UnaryOp::Rint => x.round_ties_even(),
        _ => return None,
    })
}

fn float_binary(op: BinaryOp, x: f64, y: f64) -> Option<f64> {
    Some(match op {
        BinaryOp::Add => x + y,
        BinaryOp::Sub => x - y,
        BinaryOp::Mul => x * y,
        BinaryOp::Div => x / y,
        BinaryOp::Copysign => x.copysign(y),
        _ => return None,
    })
}

fn integer_unary(op: UnaryOp, x: i128, scalar: Scalar) -> Option<i128> {
    let bits = x as u64 & u64::MAX >> (64 - scalar.bits());
    Some(match op {
        UnaryOp::Neg => -x,
        UnaryOp::Not => !x,
        UnaryOp::Abs => x.abs(),
        UnaryOp::LeadingZeros => (bits.leading_zeros() - (64 - scalar.bits())).into(),
        UnaryOp::TrailingZeros => bits.trailing_zeros().min(scalar.bits()).into(),
        UnaryOp::CountOnes => bits.count_ones().into(),
        _ => return None,
    })
}

/// The result of an integer operation before it is wrapped to the range of `scalar`.
fn exact(op: BinaryOp, x: i128, y: i128, scalar: Scalar) -> Option<i128> {
    let count = y as u32 & (scalar.bits() - 1);
    match op {
        BinaryOp::Add | BinaryOp::Step => Some(x + y),
        BinaryOp::Sub => Some(x - y),
        // Two `uint64`s may fill all 128 bits. The product then reads as negative, which is out of range too.
        BinaryOp::Mul => Some(x.wrapping_mul(y)),
        BinaryOp::MulHigh => Some(x.wrapping_mul(y) >> 64),
        BinaryOp::Div => x.checked_div(y),
        BinaryOp::Rem => x.checked_rem(y),
        BinaryOp::And => Some(x & y),
        BinaryOp::Or => Some(x | y),
        BinaryOp::Xor => Some(x ^ y),
        BinaryOp::Shl => Some(x << count),
        BinaryOp::Shr => Some(x >> count),
        BinaryOp::Copysign => None,
    }
}
