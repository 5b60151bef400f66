//! What CPython works out from literals when it compiles, where that shows in a program's results.

use ruff_python_ast::{Expr, Number, Operator, UnaryOp};

/// The value of arithmetic on int literals, such as `2**64 - 1`, whose steps may be wider than its result.
pub fn integer_value(expr: &Expr) -> Option<i128> {
    match expr {
        Expr::NumberLiteral(literal) => match &literal.value {
            Number::Int(integer) => integer.as_u64().map(i128::from).or_else(|| integer.to_string().parse().ok()),
            _ => None,
        },
        Expr::UnaryOp(unary) if unary.op == UnaryOp::USub => integer_value(&unary.operand)?.checked_neg(),
        Expr::BinOp(binary) => {
            let (right, left) = (integer_value(&binary.right)?, integer_value(&binary.left)?);
            match binary.op {
                Operator::Add => left.checked_add(right),
                Operator::Sub => left.checked_sub(right),
                Operator::Mult => left.checked_mul(right),
                Operator::Pow => left.checked_pow(right.try_into().ok()?),
                Operator::LShift => left.checked_mul(2i128.checked_pow(right.try_into().ok()?)?),
                Operator::RShift => left.checked_shr(right.try_into().ok()?),
                Operator::FloorDiv if right > 0 => Some(left.div_euclid(right)),
                Operator::Mod if right > 0 => Some(left.rem_euclid(right)),
                Operator::BitAnd => Some(left & right),
                Operator::BitOr => Some(left | right),
                Operator::BitXor => Some(left ^ right),
                _ => None,
            }
        }
        _ => None,
    }
}

/// Whether it is a set display that CPython makes from a frozenset, which changes its order. The order of strings is
/// random there, so it is left alone.
pub fn is_constant_set(expr: &Expr) -> bool {
    fn is_constant(expr: &Expr) -> bool {
        match expr {
            Expr::NumberLiteral(_) | Expr::BooleanLiteral(_) => true,
            Expr::UnaryOp(unary) => is_constant(&unary.operand),
            Expr::BinOp(binary) => is_constant(&binary.left) && is_constant(&binary.right),
            Expr::Tuple(tuple) => tuple.iter().all(is_constant),
            _ => false,
        }
    }
    expr.as_set_expr().is_some_and(|set| set.len() > 2 && set.iter().all(is_constant))
}
