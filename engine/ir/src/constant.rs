//! Making and reading constants. They are operands, not instructions, so no pass has to place or share them.

use crate::{Constant, Datum, Name, Scalar, Symbol, Type, TypeKind};

impl Constant {
    /// The constant whose leaves are all zero.
    pub fn zeroed(ty: Type) -> Constant {
        Constant { ty, datum: if ty.scalar().is_some() { Datum::Bits(0) } else { Datum::Zeroed } }
    }

    pub fn none() -> Constant {
        Constant::zeroed(Type::none())
    }

    /// An integer, a boolean or an address, wrapped to the range of the scalar type `ty`.
    pub fn integer(ty: Type, value: i128) -> Constant {
        let scalar = ty.scalar().expect("an integer constant has a scalar type");
        Constant { ty, datum: Datum::Bits(scalar.wrap(value) as u64 & u64::MAX >> (64 - scalar.bits())) }
    }

    /// A float, rounded to the width of `ty`.
    pub fn float(ty: Type, value: f64) -> Constant {
        let single = ty.scalar() == Some(Scalar::F32);
        Constant { ty, datum: Datum::Bits(if single { (value as f32).to_bits().into() } else { value.to_bits() }) }
    }

    /// An aggregate, such as a tuple or a record.
    pub fn fields(ty: Type, fields: impl IntoIterator<Item = Constant>) -> Constant {
        if ty.is_singleton() {
            return Constant::zeroed(ty);
        }
        Constant { ty, datum: Datum::Fields(fields.into_iter().collect()) }
    }

    pub fn as_integer(&self) -> Option<i128> {
        match (self.ty.scalar(), &self.datum) {
            (Some(scalar), &Datum::Bits(bits)) if !scalar.is_float() => Some(scalar.wrap(bits.into())),
            _ => None,
        }
    }

    pub fn as_float(&self) -> Option<f64> {
        match (self.ty.scalar()?, &self.datum) {
            (Scalar::F32, &Datum::Bits(bits)) => Some(f32::from_bits(bits as u32).into()),
            (Scalar::F64, &Datum::Bits(bits)) => Some(f64::from_bits(bits)),
            _ => None,
        }
    }

    pub fn as_text(&self) -> Option<Name> {
        match self.datum {
            Datum::Text(text) => Some(text),
            _ => None,
        }
    }

    pub fn field(&self, index: usize) -> Option<Constant> {
        match &self.datum {
            Datum::Fields(fields) => fields.get(index).cloned(),
            Datum::Zeroed => self.ty.fields()?.get(index).copied().map(Constant::zeroed),
            _ => None,
        }
    }

    /// The singleton type that carries this constant.
    pub fn literal_type(&self) -> Type {
        if self.ty.is_singleton() { self.ty } else { Type::new(TypeKind::Literal(self.clone())) }
    }
}

impl From<bool> for Constant {
    fn from(value: bool) -> Constant {
        Constant::integer(Type::bool(), value.into())
    }
}

impl From<i64> for Constant {
    fn from(value: i64) -> Constant {
        Constant::integer(Type::int(), value.into())
    }
}

impl From<f64> for Constant {
    fn from(value: f64) -> Constant {
        Constant::float(Type::float(), value)
    }
}

impl From<Name> for Constant {
    fn from(text: Name) -> Constant {
        Constant { ty: Type::str(), datum: Datum::Text(text) }
    }
}

impl From<Symbol> for Constant {
    fn from(symbol: Symbol) -> Constant {
        let scalar = if matches!(symbol, Symbol::Text(_)) { Scalar::Ref } else { Scalar::Ptr };
        Constant { ty: scalar.into(), datum: Datum::Symbol(symbol) }
    }
}

/// The one value of a singleton type.
impl From<TypeKind> for Constant {
    fn from(kind: TypeKind) -> Constant {
        Constant::zeroed(Type::new(kind))
    }
}
