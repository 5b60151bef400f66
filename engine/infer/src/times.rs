//! NumPy's `datetime64` and `timedelta64`. Each is a record of a literal unit and a count, which the prelude's `_times`
//! module defines.

use jitpad_ir::{Constant, Name, Type, TypeKind};

/// The type of a time. `class` is `datetime64` or `timedelta64`.
pub fn time(class: &str, unit: Name) -> Type {
    Type::record(class, [Constant::from(unit).literal_type(), Type::int()])
}

/// The unit of a time's type, or `None` for any other type.
pub fn time_unit(ty: Type) -> Option<Name> {
    let TypeKind::Record { class, fields } = ty.kind() else { return None };
    let TypeKind::Literal(unit) = fields.first()?.kind() else { return None };
    unit.as_text().filter(|_| *class == "datetime64" || *class == "timedelta64")
}

/// Whether a type is that of a time, or has one within it.
pub fn holds_time(ty: Type) -> bool {
    time_unit(ty).is_some()
        || ty.array().map_or_else(|| ty.kind().children().iter().copied().any(holds_time), |it| holds_time(it.dtype))
}
