//! Converts between types and the names of the prelude's classes.

use jitpad_ir::{Name, Scalar, Type, TypeKind};

use crate::promotion::{complex, half};

/// The class of the prelude that has a type's methods.
pub fn class_of(ty: Type) -> Name {
    match *ty.kind() {
        TypeKind::Record { class, .. } | TypeKind::Object { class, .. } => class,
        TypeKind::Scalar(scalar) => scalar.to_string().into(),
        TypeKind::Python(Scalar::Bool) => "bool".into(),
        TypeKind::Python(Scalar::F64) => "float".into(),
        TypeKind::Python(_) => "int".into(),
        TypeKind::Str => "str".into(),
        TypeKind::None => "NoneType".into(),
        TypeKind::Tuple(_) => "tuple".into(),
        TypeKind::Buffer(_) => "buffer".into(),
        TypeKind::Array(array) => if array.on_device { "DeviceNDArray" } else { "ndarray" }.into(),
        TypeKind::Function(_) | TypeKind::Intrinsic(_) | TypeKind::Routine(_) => "function".into(),
        TypeKind::Module(_) => "module".into(),
        TypeKind::Class(_) | TypeKind::TypeOf(_) => "type".into(),
        TypeKind::Instance(_) => "object".into(),
        _ => "value".into(),
    }
}

/// A type's class, as Python's messages name it.
pub fn name_in_errors(ty: Type) -> String {
    match class_of(ty).as_str() {
        _ if let Some(class) = ty.instance() => class.name.to_string(),
        "vartuple" => "tuple".into(),
        "keywords" => "dict".into(),
        "bigint" => "int".into(),
        "_Lines" => "list".into(),
        "_Iterator" => "iterator".into(),
        "_TextFile" => "_io.TextIOWrapper".into(),
        "_BinaryFile" => "_io.BufferedIOBase".into(),
        "bool_" => "numpy.bool".into(),
        class @ ("deque" | "defaultdict" | "OrderedDict") => format!("collections.{class}"),
        class @ ("ndarray" | "float16" | "complex64" | "complex128") => format!("numpy.{class}"),
        class if matches!(ty.kind(), TypeKind::Scalar(_)) => format!("numpy.{class}"),
        class => class.into(),
    }
}

/// The value of a class's name. A class with exactly one type, such as `int`, evaluates to that type.
pub fn class_value(name: &str) -> TypeKind {
    TypeKind::TypeOf(match name {
        "bool" => Type::bool(),
        "int" => Type::int(),
        "float" => Type::float(),
        "str" => Type::str(),
        "NoneType" => Type::none(),
        "complex" | "complex64" | "complex128" => complex(name),
        "float16" | "bfloat16" => half(name),
        _ => match name.parse::<Scalar>() {
            Ok(scalar) => scalar.into(),
            Err(_) => return TypeKind::Class(name.into()),
        },
    })
}

/// The type that `class[params]` stands for.
pub fn instantiate(class: Name, params: Vec<Type>) -> Type {
    match (class.as_str(), &params[..]) {
        ("tuple", _) => Type::tuple(params),
        ("buffer", &[element]) => TypeKind::Buffer(element).into(),
        _ => TypeKind::Object { class, params }.into(),
    }
}
