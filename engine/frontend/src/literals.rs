//! The constant folding that CPython does on literals, where it affects a program's results.

use jitpad_ir::Type;
use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::{Num, ToPrimitive, Zero};
use ruff_python_ast::{Expr, Number, Operator, UnaryOp};

/// The widest intermediate result that is folded. It is well beyond the range of a float.
const MAX_BITS: u64 = 1 << 14;

/// Evaluates arithmetic on int literals, such as `2**64 - 1`. Intermediate results may be wider than 64 bits.
pub fn integer_value(expr: &Expr) -> Option<BigInt> {
    match expr {
        Expr::NumberLiteral(literal) => {
            let integer = literal.value.as_int()?;
            integer.as_u64().map(BigInt::from).or_else(|| parse(&integer.to_string()))
        }
        Expr::UnaryOp(unary) if unary.op == UnaryOp::USub => Some(-integer_value(&unary.operand)?),
        Expr::BinOp(binary) => {
            let right = integer_value(&binary.right)?;
            let left = integer_value(&binary.left)?;
            let count = right.to_u16();
            let value = match binary.op {
                Operator::Add => left + right,
                Operator::Sub => left - right,
                Operator::Mult => left * right,
                Operator::Pow if left.bits() * u64::from(count?) <= MAX_BITS => left.pow(count?.into()),
                Operator::LShift => left << count?,
                Operator::RShift => left >> count?,
                Operator::FloorDiv if !right.is_zero() => left.div_floor(&right),
                Operator::Mod if !right.is_zero() => left.mod_floor(&right),
                Operator::BitAnd => left & right,
                Operator::BitOr => left | right,
                Operator::BitXor => left ^ right,
                _ => return None,
            };
            (value.bits() <= MAX_BITS).then_some(value)
        }
        _ => None,
    }
}

fn parse(token: &str) -> Option<BigInt> {
    let token = Some(token.to_lowercase()).filter(|token| token.len() as u64 <= MAX_BITS)?;
    let prefixes = [("0x", 16), ("0o", 8), ("0b", 2), ("", 10)];
    let (digits, base) = prefixes.into_iter().find_map(|(prefix, base)| Some((token.strip_prefix(prefix)?, base)))?;
    BigInt::from_str_radix(&digits.replace('_', ""), base).ok()
}

/// If the items are all int literals or all float literals, returns their type and their text, separated by spaces.
pub fn numbers_as_text(items: &[Expr]) -> Option<(Type, String)> {
    fn float_value(expr: &Expr) -> Option<f64> {
        match expr {
            Expr::UnaryOp(unary) if unary.op == UnaryOp::USub => Some(-float_value(&unary.operand)?),
            _ => match expr.as_number_literal_expr()?.value {
                Number::Float(value) => Some(value),
                _ => None,
            },
        }
    }
    let joined =
        |text: fn(&Expr) -> Option<String>| Some(items.iter().map(text).collect::<Option<Vec<_>>>()?.join(" "));
    let floats = joined(|item| Some(format!("{:?}", float_value(item)?))).map(|text| (Type::float(), text));
    floats.or_else(|| Some((Type::int(), joined(|item| Some(integer_value(item)?.to_i64()?.to_string()))?)))
}

/// Whether `expr` is a set display that CPython builds from a constant `frozenset`, which changes the element order.
/// Sets of strings do not count, since their order in CPython is random.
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
