//! Reads types and constants, each of which may contain the other.

use super::cursor::Cursor;
use super::error::Result;
use crate::{ArrayType, Constant, Name, Order, Scalar, Symbol, Type, TypeKind};

impl Cursor<'_> {
    pub(super) fn ty(&mut self) -> Result<Type> {
        let variants = self.separated("|", Cursor::variant)?;
        if let Some((_, twice)) = variants.iter().enumerate().find(|&(at, ty)| variants[..at].contains(ty)) {
            return self.fail(format!("{twice} is in the union twice"));
        }
        Ok(Type::union(variants))
    }

    fn variant(&mut self) -> Result<Type> {
        for (text, ty) in self.known_types {
            let mut ahead = *self;
            if ahead.eat(text)
                && (ahead.at_end() || [",", ")", "]", ">", "=", "|", "{"].iter().any(|it| ahead.sees(it)))
            {
                *self = ahead;
                return Ok(*ty);
            }
        }
        let [on_device, is_read_only, is_permuted, is_empty] =
            ["device", "readonly", "permuted", "empty"].map(|word| self.eat_word(word));
        let dtype = self.element_type()?;
        if !(on_device || is_read_only || is_permuted || is_empty || self.sees("[")) {
            return Ok(dtype);
        }
        let dense =
            self.list("[", "]", |line| if line.eat("::1") { Ok(true) } else { line.expect(":").map(|()| false) })?;
        let order = match dense.iter().position(|&is_dense| is_dense) {
            None if dense.is_empty() => Order::C,
            None => Order::Any,
            Some(axis) if axis + 1 == dense.len() => Order::C,
            Some(0) if !dense[1..].contains(&true) => Order::F,
            Some(_) => return self.fail("either the first axis or the last may be `::1`"),
        };
        let ndim = dense.len().try_into().or_else(|_| self.fail("the array has too many axes"))?;
        Ok(Type::new(TypeKind::Array(ArrayType { dtype, ndim, order, on_device, is_read_only, is_permuted, is_empty })))
    }

    fn element_type(&mut self) -> Result<Type> {
        let start = *self;
        let word = self.word();
        if let Some(ty) = named_type(word) {
            return Ok(ty);
        }
        let types = |line: &mut Self| line.separated(",", Cursor::ty);
        Ok(Type::new(match word {
            "" if self.sees("?") => return self.fail("a type variable cannot be rebuilt from its text"),
            "" => return start.expected("a type"),
            "function" => return self.fail("a function's type cannot be rebuilt from its text"),
            "tuple" => TypeKind::Tuple(self.list("[", "]", Cursor::ty)?),
            "buffer" => TypeKind::Buffer(self.bracketed(Cursor::ty)?),
            "module" => TypeKind::Module(self.bracketed_name()?),
            "Literal" => TypeKind::Literal(self.bracketed(Cursor::constant)?),
            "type" => self.bracketed(Cursor::type_as_value)?,
            _ if self.sees("(") => TypeKind::Record { class: word.into(), fields: self.enclosed("(", ")", types)? },
            _ if self.sees("[") => TypeKind::Object { class: word.into(), params: self.bracketed(types)? },
            _ => return self.fail(format!("`{word}` is no type that can be rebuilt from its text")),
        }))
    }

    fn type_as_value(&mut self) -> Result<TypeKind> {
        let mut ahead = *self;
        let word = ahead.word();
        if word.is_empty() || !ahead.sees("]") || named_type(word).is_some() {
            return self.ty().map(TypeKind::TypeOf);
        }
        *self = ahead;
        Ok(TypeKind::Class(word.into()))
    }

    pub(super) fn constant(&mut self) -> Result<Constant> {
        if self.sees("\"") {
            return Ok(Name::from(self.string()?).into());
        }
        if self.eat("@") {
            return self.symbol().map(Constant::from);
        }
        if self.sees("(") {
            let fields = self.list("(", ")", Cursor::constant)?;
            return Ok(Constant::fields(Type::tuple(fields.iter().map(|field| field.ty)), fields));
        }
        if self.sees("<") {
            return self.aggregate();
        }
        let mut ahead = *self;
        let ty = match named_type(ahead.word()) {
            Some(ty) if ty == Type::none() || ty == Type::unbound() => {
                *self = ahead;
                return Ok(Constant::zeroed(ty));
            }
            Some(ty) => ty,
            None => return self.scalar(None),
        };
        *self = ahead;
        self.enclosed("(", ")", |line| line.scalar(Some(ty)))
    }

    fn aggregate(&mut self) -> Result<Constant> {
        let ty = self.enclosed("<", ">", Cursor::ty)?;
        if !self.sees("(") {
            return Ok(Constant::zeroed(ty));
        }
        let fields = self.list("(", ")", Cursor::constant)?;
        if ty.fields().map(<[Type]>::len) != Some(fields.len()) {
            return self.fail(format!("{ty} does not have {} fields", fields.len()));
        }
        Ok(Constant::fields(ty, fields))
    }

    /// Reads a number or a boolean. If `ty` is `None`, the constant gets the matching Python type.
    fn scalar(&mut self, ty: Option<Type>) -> Result<Constant> {
        let start = *self;
        let text = self.take_while(|c| c.is_alphanumeric() || "+-.".contains(c));
        let truth = ["False", "True"].iter().position(|&word| word == text);
        let integer = text.parse::<i128>().ok();
        let plain = if truth.is_some() { Type::bool() } else { integer.map_or(Type::float(), |_| Type::int()) };
        let typed = ty.unwrap_or(plain);
        let constant = typed.scalar().and_then(|scalar| match scalar {
            Scalar::Bool => truth.map(|truth| Constant::integer(typed, truth as i128)),
            Scalar::F32 => text.parse::<f32>().ok().map(|x| Constant::float(typed, x.into())),
            Scalar::F64 => text.parse().ok().map(|x| Constant::float(typed, x)),
            _ => integer.filter(|n| scalar.range().contains(n)).map(|n| Constant::integer(typed, n)),
        });
        let wanted =
            if ty.is_some() || integer.is_some() { format!("a value of {typed}") } else { "an operand".into() };
        constant.map_or_else(|| start.expected(&wanted), Ok)
    }

    fn symbol(&mut self) -> Result<Symbol> {
        let start = *self;
        let kind = self.word();
        self.bracketed(|line| match kind {
            "text" => Ok(Symbol::Text(line.string()?.into())),
            "shape" => line.ty().map(Symbol::Shape),
            "site" => line.parsed("a number").map(Symbol::Site),
            "global" => line.global("]").map(Symbol::Global),
            "slot" => line.numbered("fn").map(|number| Symbol::Slot(crate::FunctionId::from_u32(number as u32))),
            "tag" => line.ty().map(Symbol::Tag),
            "cell" => {
                let global = line.global(":")?;
                line.expect(":")?;
                Ok(Symbol::Cell(global, line.ty()?))
            }
            _ => start.expected("a symbol"),
        })
    }
}

/// The types that are written as one word.
fn named_type(word: &str) -> Option<Type> {
    Some(match word {
        "unknown" => Type::unknown(),
        "Never" => Type::never(),
        "unbound" => Type::unbound(),
        "None" => Type::none(),
        "bool" => Type::bool(),
        "int" => Type::int(),
        "uint" => Type::unsigned_int(),
        "bigint" => Type::big_int(),
        "bytes" => Type::bytes(),
        "float" => Type::float(),
        "str" => Type::str(),
        "exception" | "generator_state" => TypeKind::Object { class: word.into(), params: Vec::new() }.into(),
        "complex" => Type::record(word, [Type::float(); 2]),
        "float16" | "bfloat16" => Type::record(word, [Scalar::U16.into()]),
        "complex64" => Type::record(word, [Scalar::F32.into(); 2]),
        "complex128" => Type::record(word, [Scalar::F64.into(); 2]),
        _ => word.parse::<Scalar>().ok()?.into(),
    })
}
