//! The types that fit a machine register.

use strum::{Display, EnumCount, EnumIter, EnumString, FromRepr};

/// A machine type. Integers carry their signedness, so one `div`, `shr` or `lt` serves both signed and unsigned.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Display, EnumCount, EnumIter, EnumString, FromRepr,
)]
#[repr(u8)]
pub enum Scalar {
    /// 0 or 1, and one byte in memory.
    #[strum(serialize = "bool_")]
    Bool,
    #[strum(serialize = "int8")]
    I8,
    #[strum(serialize = "int16")]
    I16,
    #[strum(serialize = "int32")]
    I32,
    #[strum(serialize = "int64")]
    I64,
    #[strum(serialize = "uint8")]
    U8,
    #[strum(serialize = "uint16")]
    U16,
    #[strum(serialize = "uint32")]
    U32,
    #[strum(serialize = "uint64")]
    U64,
    #[strum(serialize = "float32")]
    F32,
    #[strum(serialize = "float64")]
    F64,
    /// A raw address, which does not keep anything alive.
    #[strum(serialize = "ptr")]
    Ptr,
    /// The address of a counted heap object, or null. To a backend it is a `Ptr`.
    #[strum(serialize = "ref")]
    Ref,
}

impl Scalar {
    pub fn bytes(self) -> u32 {
        match self {
            Scalar::Bool | Scalar::I8 | Scalar::U8 => 1,
            Scalar::I16 | Scalar::U16 => 2,
            Scalar::I32 | Scalar::U32 | Scalar::F32 => 4,
            Scalar::I64 | Scalar::U64 | Scalar::F64 | Scalar::Ptr | Scalar::Ref => 8,
        }
    }

    pub fn bits(self) -> u32 {
        self.bytes() * 8
    }

    pub fn is_signed(self) -> bool {
        matches!(self, Scalar::I8 | Scalar::I16 | Scalar::I32 | Scalar::I64)
    }

    pub fn is_unsigned(self) -> bool {
        matches!(self, Scalar::U8 | Scalar::U16 | Scalar::U32 | Scalar::U64)
    }

    pub fn is_integer(self) -> bool {
        self.is_signed() || self.is_unsigned()
    }

    pub fn is_float(self) -> bool {
        matches!(self, Scalar::F32 | Scalar::F64)
    }

    pub fn is_address(self) -> bool {
        matches!(self, Scalar::Ptr | Scalar::Ref)
    }

    /// The integer type of this signedness and size.
    pub fn integer(signed: bool, bytes: u32) -> Option<Scalar> {
        let fits = |scalar: &Scalar| scalar.is_integer() && scalar.is_signed() == signed && scalar.bytes() == bytes;
        <Scalar as strum::IntoEnumIterator>::iter().find(fits)
    }

    /// The range of values of an integer type or of `Bool`.
    pub fn range(self) -> std::ops::RangeInclusive<i128> {
        match self {
            Scalar::Bool => 0..=1,
            _ if self.is_signed() => -(1 << (self.bits() - 1))..=(1 << (self.bits() - 1)) - 1,
            _ => 0..=(1 << self.bits()) - 1,
        }
    }

    /// `value` modulo this type's range.
    pub fn wrap(self, value: i128) -> i128 {
        let spare = 128 - if self == Scalar::Bool { 1 } else { self.bits() };
        if self.is_signed() { (value << spare) >> spare } else { ((value << spare) as u128 >> spare) as i128 }
    }
}
