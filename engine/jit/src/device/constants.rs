//! Compiles a kernel for the values of the ints that it captures, and of those arguments that it needs as constants.
//!
//! A constant becomes part of its type, so it has a specialisation of its own, and is not passed.

use jitpad_compiler::{Compiler, on_device};
use jitpad_ir::{FunctionType, Key, Scalar, Type, TypeKind};
use jitpad_runtime::TypedValue;

/// Whether values of a type can be shapes, counts or options.
fn is_countable(ty: Type) -> bool {
    match ty.kind() {
        TypeKind::Tuple(items) => !ty.is_singleton() && items.iter().all(|&it| it.is_singleton() || is_countable(it)),
        _ => ty.scalar().is_some_and(|scalar| scalar.is_integer() || scalar == Scalar::Bool),
    }
}

fn as_literal(value: TypedValue<'_>) -> TypedValue<'_> {
    value.constant().map_or(value, |constant| TypedValue::zeroed(constant.literal_type()))
}

/// Makes constants of the ints that a function captures, and of those of the functions within it.
fn freeze_captures(value: TypedValue<'_>) -> TypedValue<'_> {
    let ty = value.ty();
    let is_closure =
        ty.function().is_some() || matches!(ty.kind(), TypeKind::Record { class, .. } if *class == "_Declaration");
    let Some(fields) = value.fields().filter(|_| is_closure && !ty.is_singleton()) else { return value };
    let freeze = |field: TypedValue<'_>| is_countable(field.ty());
    let fields: Vec<_> =
        fields.into_iter().map(|it| if freeze(it.clone()) { as_literal(it) } else { freeze_captures(it) }).collect();
    let types = fields.iter().map(TypedValue::ty);
    let ty = match ty.kind() {
        TypeKind::Function(function) => {
            TypeKind::Function(FunctionType { env: types.collect(), ..function.clone() }).into()
        }
        _ => Type::record("_Declaration", types),
    };
    TypedValue::aggregate(ty, fields.into_iter())
}

/// A kernel's key and operands, with its captures and the arguments at `positions` as constants. The operands are the
/// kernel and then its arguments.
pub fn specialise<'v>(key: &Key, operands: TypedValue<'v>, positions: &[usize]) -> (Key, TypedValue<'v>) {
    if positions.is_empty() && key.types().all(|ty| ty.function().is_none() || ty.is_singleton()) {
        return (key.clone(), operands);
    }
    let values = operands.fields().expect("operands are a tuple").into_iter().enumerate();
    let is_constant = |at: usize| at > 0 && positions.contains(&(at - 1));
    let values: Vec<_> =
        values.map(|(at, it)| if is_constant(at) { as_literal(it) } else { freeze_captures(it) }).collect();
    let args = values[1..].iter().map(|value| on_device(value.ty())).collect();
    let key = Key { function: on_device(values[0].ty()), args, mode: key.mode };
    (key, TypedValue::aggregate(Type::tuple(values.iter().map(TypedValue::ty)), values.into_iter()))
}

/// The arguments that have to be constants for a kernel to compile, such as the size of a shared array.
pub fn needed_as_constants(key: &Key, operands: &TypedValue<'_>, compiler: &mut Compiler) -> Vec<usize> {
    let mut compiles = |positions: &[usize]| {
        let (key, _) = specialise(key, operands.clone(), positions);
        compiler.infer_function(&key).is_ok_and(|id| compiler.cache[id].refusal().is_none())
    };
    let mut needed: Vec<usize> = (0..key.args.len()).filter(|&at| is_countable(key.args[at])).collect();
    if needed.is_empty() || compiles(&[]) || !compiles(&needed) {
        return Vec::new();
    }
    for candidate in needed.clone() {
        let others: Vec<usize> = needed.iter().copied().filter(|&at| at != candidate).collect();
        if compiles(&others) {
            needed = others;
        }
    }
    needed
}
