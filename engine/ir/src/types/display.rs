//! Types as users write them.

use std::fmt;

use super::{Order, Scalar, Type, TypeKind};
use crate::text::Separated;

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.kind() {
            TypeKind::Unknown => f.write_str("unknown"),
            TypeKind::Never => f.write_str("Never"),
            TypeKind::Unbound => f.write_str("unbound"),
            TypeKind::None => f.write_str("None"),
            TypeKind::Python(Scalar::Bool) => f.write_str("bool"),
            TypeKind::Python(Scalar::F64) => f.write_str("float"),
            TypeKind::Python(Scalar::U64) => f.write_str("uint"),
            TypeKind::Python(_) => f.write_str("int"),
            TypeKind::Scalar(scalar) => write!(f, "{scalar}"),
            TypeKind::Str => f.write_str("str"),
            TypeKind::Tuple(items) => write!(f, "tuple[{}]", Separated(items, ", ")),
            TypeKind::Record { class, .. } | TypeKind::Object { class, .. } if self.kind().children().is_empty() => {
                write!(f, "{class}")
            }
            TypeKind::Record { class, .. }
                if class.starts_with("complex") || [Type::big_int(), Type::bytes()].contains(self) =>
            {
                write!(f, "{class}")
            }
            TypeKind::Record { class, fields } if *class == "vartuple" => {
                write!(f, "tuple[{}, ...]", Separated(fields[0].kind().children(), ", "))
            }
            TypeKind::Record { class, fields } => write!(f, "{class}({})", Separated(fields, ", ")),
            TypeKind::Object { class, params } => write!(f, "{class}[{}]", Separated(params, ", ")),
            TypeKind::Instance(class) => write!(f, "{}", class.name),
            TypeKind::Buffer(element) => write!(f, "buffer[{element}]"),
            TypeKind::Array(array) => {
                let dense = match array.order {
                    Order::C => array.ndim.checked_sub(1),
                    Order::F => Some(0),
                    Order::Any => None,
                };
                let axes: Vec<_> = (0..array.ndim).map(|axis| if Some(axis) == dense { "::1" } else { ":" }).collect();
                let marks = [
                    (array.on_device, "device "),
                    (array.is_read_only, "readonly "),
                    (array.is_permuted, "permuted "),
                    (array.is_empty, "empty "),
                ];
                let marks: String = marks.into_iter().filter_map(|(holds, word)| holds.then_some(word)).collect();
                write!(f, "{marks}{}[{}]", array.dtype, Separated(&axes, ", "))
            }
            TypeKind::Function(function) => write!(f, "function[{}]", function.name),
            TypeKind::Intrinsic(name) => write!(f, "function[{name}]"),
            TypeKind::Routine(name) => write!(f, "function[_rt.{name}]"),
            TypeKind::Module(name) => write!(f, "module[{name}]"),
            TypeKind::Class(name) => write!(f, "type[{name}]"),
            TypeKind::TypeOf(ty) => write!(f, "type[{ty}]"),
            TypeKind::Literal(constant) => write!(f, "Literal[{constant}]"),
            TypeKind::Var(_) => f.write_str("?"),
            TypeKind::Union(variants) => write!(f, "{}", Separated(variants, " | ")),
        }
    }
}

impl fmt::Debug for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
