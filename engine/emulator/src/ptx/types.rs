//! The scalar types of PTX.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Type {
    pub class: Class,
    pub bits: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    Predicate,
    /// `.b32` behaves as `.u32` wherever both are allowed, so the two are not told apart.
    Unsigned,
    Signed,
    Float,
}

impl Type {
    pub const PREDICATE: Self = Self { class: Class::Predicate, bits: 1 };
    pub const U32: Self = Self { class: Class::Unsigned, bits: 32 };
    pub const U64: Self = Self { class: Class::Unsigned, bits: 64 };
    pub const S32: Self = Self { class: Class::Signed, bits: 32 };
    pub const F16: Self = Self { class: Class::Float, bits: 16 };
    pub const F32: Self = Self { class: Class::Float, bits: 32 };
    pub const F64: Self = Self { class: Class::Float, bits: 64 };

    pub fn from_name(name: &str) -> Option<Self> {
        let (class, bits) = match name.split_at_checked(1)? {
            ("p", "red") => return Some(Self::PREDICATE),
            ("b" | "u", bits @ ("8" | "16" | "32" | "64")) => (Class::Unsigned, bits),
            ("s", bits @ ("8" | "16" | "32" | "64")) => (Class::Signed, bits),
            ("f", bits @ ("16" | "32" | "64")) => (Class::Float, bits),
            _ => return None,
        };
        Some(Self { class, bits: bits.parse().ok()? })
    }

    pub fn bytes(self) -> u32 {
        self.bits.div_ceil(8)
    }

    pub fn is_float(self) -> bool {
        self.class == Class::Float
    }

    pub fn is_signed(self) -> bool {
        self.class == Class::Signed
    }
}
