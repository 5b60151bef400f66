//! The two sets of promotion rules: NumPy 2's, in which Python's scalars are weak, and Numba's.

use jitpad_ir::{Arithmetic, Scalar, Type, TypeKind};

/// The type that both operands of arithmetic on two scalars convert to.
pub fn promote(a: Type, b: Type, arithmetic: Arithmetic) -> Option<Type> {
    let x = a.scalar().filter(|x| !x.is_address())?;
    let y = b.scalar().filter(|y| !y.is_address())?;
    if arithmetic == Arithmetic::Numba {
        let scalar = match (x, y) {
            (Scalar::Bool, Scalar::Bool) => Scalar::Bool,
            _ if x.is_float() || y.is_float() => numpy(x, y),
            _ if x.is_signed() || y.is_signed() => Scalar::I64,
            _ => Scalar::U64,
        };
        return Some(in_numba(scalar.into()));
    }
    let is_weak = |ty: Type| matches!(ty.kind(), TypeKind::Python(_));
    let with_weak = |strong: Scalar, weak: Scalar| match (rank(strong) >= rank(weak), weak) {
        (true, _) => strong,
        (false, Scalar::U64) => Scalar::I64,
        (false, _) => weak,
    };
    Some(match (is_weak(a), is_weak(b)) {
        (true, true) => {
            if (rank(x), x.is_unsigned()) >= (rank(y), y.is_unsigned()) {
                a
            } else {
                b
            }
        }
        (false, true) => with_weak(x, y).into(),
        (true, false) => with_weak(y, x).into(),
        (false, false) => numpy(x, y).into(),
    })
}

/// The element type that a ufunc converts numbers and arrays of these types to. Numba has no weak scalars, but lets
/// an integer of any width go into a float of any width.
pub fn common_dtype(operands: &[Type], arithmetic: Arithmetic) -> Option<Type> {
    let numbers = operands.iter().map(|&ty| ty.array().map_or(ty, |array| array.dtype));
    let mut parts: Vec<Type> = numbers.clone().map(|ty| complex_part(ty).unwrap_or(ty)).collect();
    if arithmetic == Arithmetic::Numba {
        let is_float = |ty: &Type| ty.scalar().is_some_and(Scalar::is_float);
        let has_float = parts.iter().any(is_float);
        parts = parts.into_iter().filter(|ty| is_float(ty) || !has_float).map(in_numpy).collect();
    }
    parts.sort_by_key(|ty| matches!(ty.kind(), TypeKind::Python(_)));
    let part = in_numpy(parts.iter().try_fold(*parts.first()?, |all, &ty| promote(all, ty, Arithmetic::Python))?);
    Some(match numbers.clone().find_map(complex_part) {
        Some(_) => complex(if part == Scalar::F32.into() { "complex64" } else { "complex128" }),
        None => part,
    })
}

/// Orders the kinds of scalar: booleans, then integers, then floats.
fn rank(scalar: Scalar) -> u8 {
    u8::from(scalar != Scalar::Bool) + u8::from(scalar.is_float())
}

/// The smallest type that both convert to safely, by NumPy's idea of safety.
fn numpy(x: Scalar, y: Scalar) -> Scalar {
    let (low, high) = if (rank(x), x.bytes()) <= (rank(y), y.bytes()) { (x, y) } else { (y, x) };
    match high {
        _ if low == Scalar::Bool => high,
        Scalar::F32 if low.is_integer() && low.bytes() > 2 => Scalar::F64,
        _ if high.is_float() || low.is_signed() == high.is_signed() => high,
        _ if high.is_signed() && high.bytes() > low.bytes() => high,
        _ => Scalar::integer(true, 2 * high.bytes()).unwrap_or(Scalar::F64),
    }
}

/// The complex number type with this class name.
pub fn complex(class: &str) -> Type {
    let part = match class {
        "complex64" => Scalar::F32.into(),
        "complex128" => Scalar::F64.into(),
        _ => Type::float(),
    };
    Type::record(class, [part; 2])
}

/// The type of a complex number's two parts.
pub fn complex_part(ty: Type) -> Option<Type> {
    match ty.kind() {
        TypeKind::Record { class, fields } if class.starts_with("complex") => Some(fields[0]),
        _ => None,
    }
}

/// `float16` or `bfloat16`. It is a record of its bits, and the prelude computes with it in `float32`.
pub fn half(class: &str) -> Type {
    Type::record(class, [Scalar::U16.into()])
}

pub fn is_half(ty: Type) -> bool {
    matches!(ty.kind(), TypeKind::Record { class, .. } if class.ends_with("float16"))
}

/// Whether a type is a half, or has one within it.
pub fn holds_half(ty: Type) -> bool {
    is_half(ty)
        || ty.array().map_or_else(|| ty.kind().children().iter().copied().any(holds_half), |it| is_half(it.dtype))
}

/// The type of a Numba variable that is assigned numbers of both types.
pub fn unify_numbers(a: Type, b: Type) -> Option<Type> {
    let real = |ty: Type| complex_part(ty).unwrap_or(ty).scalar().filter(|scalar| !scalar.is_address());
    let scalar = numpy(real(a)?, real(b)?);
    Some(match complex_part(a).or(complex_part(b)) {
        Some(_) => complex(if scalar == Scalar::F32 { "complex64" } else { "complex" }),
        None => in_numba(scalar.into()),
    })
}

/// The type that a number has under Numba's arithmetic. Numba does not distinguish `int` from `np.int64`, nor `float`
/// from `np.float64`, so Python's types represent both.
pub fn in_numba(ty: Type) -> Type {
    match *ty.kind() {
        TypeKind::Scalar(scalar @ (Scalar::Bool | Scalar::I64 | Scalar::F64)) => TypeKind::Python(scalar).into(),
        TypeKind::Python(Scalar::U64) => Scalar::U64.into(),
        TypeKind::Record { class, .. } if class == "complex128" => complex("complex"),
        _ => ty,
    }
}

/// The type that a number gets when jitted code returns it to Python.
pub fn in_python(ty: Type) -> Type {
    match ty.scalar() {
        Some(Scalar::Bool) => Type::bool(),
        Some(Scalar::U64) => Type::unsigned_int(),
        Some(scalar) if scalar.is_integer() => Type::int(),
        Some(scalar) if scalar.is_float() => Type::float(),
        _ => complex_part(ty).map_or(ty, |_| complex("complex")),
    }
}

/// The dtype of an array that holds this number.
pub fn in_numpy(ty: Type) -> Type {
    match *ty.kind() {
        TypeKind::Python(scalar) => scalar.into(),
        TypeKind::Record { class, .. } if class == "complex" => complex("complex128"),
        _ => ty,
    }
}

/// Whether a type of array elements is a record that no instruction converts.
pub fn converts_in_prelude(ty: Type) -> bool {
    is_half(ty) || crate::times::time_unit(ty).is_some()
}
