//! Macros that instantiate an operation for the Rust type that matches a PTX type.

/// Evaluates `$body` with `$alias` standing for the Rust integer type that matches a PTX type.
macro_rules! with_integer {
    ($ty:expr, $alias:ident => $body:expr) => {
        $crate::decode::types::with_type!($ty, $alias => $body;
            Unsigned 8 u8, Unsigned 16 u16, Unsigned 32 u32, Unsigned 64 u64,
            Signed 8 i8, Signed 16 i16, Signed 32 i32, Signed 64 i64)
    };
}

/// Evaluates `$body` with `$alias` standing for `f32` or `f64`.
macro_rules! with_float {
    ($ty:expr, $alias:ident => $body:expr) => {
        $crate::decode::types::with_type!($ty, $alias => $body; Float 32 f32, Float 64 f64)
    };
}

/// Evaluates `$body` with `$alias` standing for the listed Rust type. Rejects the instruction if its type is not
/// listed.
macro_rules! with_type {
    ($ty:expr, $alias:ident => $body:expr; $($class:ident $bits:literal $rust:ty),*) => {
        match $ty {
            $($crate::ptx::Type { class: $crate::ptx::Class::$class, bits: $bits } => {
                type $alias = $rust;
                $body
            })*
            _ => return Err($crate::decode::error::DecodeError::Unsupported),
        }
    };
}

pub(super) use {with_float, with_integer, with_type};
