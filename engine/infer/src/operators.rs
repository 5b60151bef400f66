//! What an operator means: the user's overload, else a built-in rule, else a special method of the prelude.

use jitpad_ir::{
    BinaryOperator, CompareOp, Op, Operator, Scalar, Subscript, SyntaxOp, Type, TypeKind, UnaryOperator, Value,
};
use jitpad_prelude::LangItem;

use crate::inferrer::{Args, Flow, Inferrer};
use crate::overloads::Overloaded;
use crate::type_names::{class_of, name_in_errors};

/// The classes for which `+` and `*` have errors of their own.
const SEQUENCES: &[&str] = &["collections.deque", "list", "str", "tuple"];

impl Inferrer<'_> {
    /// Emits an operator, trying the user's overloads first.
    pub fn operator(&mut self, op: Operator, operands: &[Value]) -> Flow {
        self.overloadable(Overloaded::Operator(op), &Args::of(operands), &mut |this, args| {
            this.split_all(&args.positional, &mut |this, operands| this.built_in_operator(op, operands))
        })
    }

    /// Emits an operator on operands that are not unions, ignoring the user's overloads of it.
    pub fn built_in_operator(&mut self, op: Operator, operands: &[Value]) -> Flow {
        match op {
            Operator::Truth => self.truth(operands[0]),
            Operator::Unary(op) => self.unary(op, operands[0]),
            Operator::Binary(op) => self.binary(op, operands[0], operands[1]),
            Operator::Compare(op) => self.comparison(op, operands[0], operands[1]),
            Operator::InPlace(plain) => {
                self.require_no_object_array(operands[0], operands[1])?;
                let attempt = (format!("__{op}__"), [operands[0], operands[1]]);
                self.first_implemented(&[attempt], &mut |this| this.operator(plain.into(), operands))
            }
            Operator::Subscript(op) => self.subscript(op, operands),
            Operator::Contains => self.contains(operands[0], operands[1]),
        }
    }

    fn unary(&mut self, op: UnaryOperator, x: Value) -> Flow {
        let result = self
            .wide_unary(op, x)
            .or_else(|| self.scalar_unary(op, x))
            .or_else(|| self.special_method(&format!("__{op}__"), &[x]));
        result.unwrap_or_else(|| {
            let class = name_in_errors(self.out.ty(x));
            self.lacks_operation(&[x], format!("bad operand type for unary {}: '{class}'", op.symbol()))
        })
    }

    fn contains(&mut self, items: Value, wanted: Value) -> Flow {
        if self.folds_search(items, wanted) {
            let items = self.items(items).expect("it is a tuple");
            return self.search_constants(&items, wanted);
        }
        let found = self.special_method("__contains__", &[items, wanted]);
        let found = found.unwrap_or_else(|| self.call_item(LangItem::Search, &[items, wanted]))?;
        self.operator(Operator::Truth, &[found])
    }

    fn truth(&mut self, x: Value) -> Flow {
        let measure = match self.kind(x) {
            TypeKind::None => return Ok(self.out.bool(false)),
            TypeKind::Python(_) | TypeKind::Scalar(_) => x,
            &TypeKind::Instance(class) => {
                let is_tested = ["__bool__", "__len__"].iter().any(|name| self.has_member(class.instance(), name));
                return if is_tested { self.call_item(LangItem::TruthOf, &[x]) } else { Ok(self.out.bool(true)) };
            }
            // A class is true even if it has a length, as an enum does.
            TypeKind::TypeOf(_) => return Ok(self.out.bool(true)),
            _ => match self.text_of(x) {
                Some(text) => self.out.bool(!text.is_empty()),
                None => self
                    .special_method("__bool__", &[x])
                    .or_else(|| self.special_method("__len__", &[x]))
                    .unwrap_or_else(|| Ok(self.out.bool(true)))?,
            },
        };
        Ok(self.out.cast(measure, Type::bool()))
    }

    fn binary(&mut self, op: BinaryOperator, x: Value, y: Value) -> Flow {
        if let Some(result) = self.wide_binary(op, x, y).or_else(|| self.scalar_binary(op, x, y)) {
            return result;
        }
        if let (BinaryOperator::Add, Some(x), Some(y)) = (op, self.text_of(x), self.text_of(y)) {
            return Ok(self.text(&format!("{x}{y}")));
        }
        self.require_no_object_array(x, y)?;
        let reflected = format!("__r{op}__");
        let mut attempts = vec![(format!("__{op}__"), [x, y]), (reflected.clone(), [y, x])];
        match self.out.ty(x).instance().zip(self.out.ty(y).instance()) {
            Some((left, right)) if left == right => attempts.truncate(1),
            // A subclass that overrides the reflected method goes first.
            Some((left, right))
                if self.definition_of(right).mro.contains(&left)
                    && self.user_member_type(left, &reflected) != self.user_member_type(right, &reflected) =>
            {
                attempts.reverse();
            }
            _ => {}
        }
        self.first_implemented(&attempts, &mut |this| this.no_binary_operator(op, x, y))
    }

    fn no_binary_operator(&mut self, op: BinaryOperator, x: Value, y: Value) -> Flow {
        let [a, b] = [x, y].map(|operand| name_in_errors(self.out.ty(operand)));
        let sequence = [&a, &b].iter().position(|class| SEQUENCES.contains(&class.as_str()));
        let message = match (op, sequence) {
            (BinaryOperator::Mul, Some(at)) => format!("can't multiply sequence by non-int of type '{}'", [b, a][at]),
            (BinaryOperator::Add, Some(0)) => {
                let own = a.trim_start_matches("collections.");
                format!("can only concatenate {own} (not \"{b}\") to {own}")
            }
            _ => {
                let is_in_place =
                    self.source.as_inst(self.inst).is_some_and(|inst| inst.applies(Operator::InPlace(op)));
                let suffix = match op {
                    _ if is_in_place => "=",
                    BinaryOperator::Pow => " or pow()",
                    _ => "",
                };
                format!("unsupported operand type(s) for {}{suffix}: '{a}' and '{b}'", op.symbol())
            }
        };
        self.lacks_operation(&[x, y], message)
    }

    fn comparison(&mut self, op: CompareOp, x: Value, y: Value) -> Flow {
        if let Some(result) = self.scalar_comparison(op, x, y) {
            return result;
        }
        if let (CompareOp::Eq | CompareOp::Ne, Some(x), Some(y)) = (op, self.text_of(x), self.text_of(y)) {
            return Ok(self.out.bool((x == y) == (op == CompareOp::Eq)));
        }
        self.require_no_object_array(x, y)?;
        let mut attempts = [(format!("__{op}__"), [x, y]), (format!("__{}__", op.swapped()), [y, x])];
        if let Some((left, right)) = self.out.ty(x).instance().zip(self.out.ty(y).instance())
            && self.definition_of(right).mro[1..].contains(&left)
        {
            attempts.reverse();
        }
        self.first_implemented(&attempts, &mut |this| this.default_comparison(op, x, y))
    }

    fn default_comparison(&mut self, op: CompareOp, x: Value, y: Value) -> Flow {
        let symbol = match op {
            CompareOp::Eq => return self.identical(x, y),
            CompareOp::Ne => {
                let equal = self.comparison(CompareOp::Eq, x, y)?;
                return self.apply(SyntaxOp::Not.into(), &[equal]);
            }
            CompareOp::Lt => "<",
            CompareOp::Le => "<=",
            CompareOp::Gt => ">",
            CompareOp::Ge => ">=",
        };
        let [a, b] = [x, y].map(|operand| name_in_errors(self.out.ty(operand)));
        self.lacks_operation(&[x, y], format!("'{symbol}' not supported between instances of '{a}' and '{b}'"))
    }

    /// The result of the first of these special methods that exists and does not return `NotImplemented`.
    fn first_implemented(
        &mut self,
        attempts: &[(String, [Value; 2])],
        otherwise: &mut dyn FnMut(&mut Self) -> Flow,
    ) -> Flow {
        let Some(((method, operands), rest)) = attempts.split_first() else { return otherwise(self) };
        let Some(result) = self.special_method(method, operands).transpose()? else {
            return self.first_implemented(rest, otherwise);
        };
        let declined = self.holds(result, Type::not_implemented());
        self.if_else(declined, |this, declined| {
            if declined { this.first_implemented(rest, otherwise) } else { Ok(this.narrowest(result)) }
        })
    }

    /// Refuses an operator between NumPy's value and an instance, which NumPy would put in an array of objects.
    fn require_no_object_array(&mut self, x: Value, y: Value) -> Flow<()> {
        if self.out.ty(y).instance().is_some() && ["ndarray", "generic"].iter().any(|it| self.is_a(self.out.ty(x), it))
        {
            return self
                .unsupported("an operator between NumPy's value and an instance of your class is not supported");
        }
        Ok(())
    }

    fn subscript(&mut self, op: Subscript, operands: &[Value]) -> Flow {
        let built_in = match (self.kind(operands[0]), op) {
            (TypeKind::Array(_), Subscript::GetItem | Subscript::SetItem) => self.index_array(operands),
            (&TypeKind::Buffer(element), _) => Some(self.index_buffer(element, op, operands)),
            (TypeKind::Tuple(_), Subscript::GetItem) => Some(self.index_tuple(operands[0], operands[1])),
            (&TypeKind::Class(class), Subscript::GetItem) => self.instantiate(class, operands[1]).map(Ok),
            _ => None,
        };
        built_in.or_else(|| self.special_method(&format!("__{op}__"), operands)).unwrap_or_else(|| {
            let lack = match op {
                Subscript::GetItem => "is not subscriptable",
                Subscript::SetItem => "does not support item assignment",
                _ if self.has_member(self.out.ty(operands[0]), "__len__")
                    && self.out.ty(operands[1]).scalar().is_some_and(Scalar::is_integer) =>
                {
                    "doesn't support item deletion"
                }
                _ => "does not support item deletion",
            };
            self.lacks_operation(
                &operands[..1],
                format!("'{}' object {lack}", name_in_errors(self.out.ty(operands[0]))),
            )
        })
    }

    /// The `is` operator.
    pub fn identical(&mut self, x: Value, y: Value) -> Flow {
        for (value, other) in [(x, y), (y, x)] {
            if *self.kind(other) == TypeKind::None {
                return Ok(self.holds(value, Type::none()));
            }
        }
        self.split_all(&[x, y], &mut |this, values| {
            let a = this.out.ty(values[0]);
            let b = this.out.ty(values[1]);
            match (a.kind(), b.kind()) {
                _ if a != b && [a, b].iter().any(|ty| ty.instance().or(ty.user_class()).is_some()) => {
                    Ok(this.out.bool(false))
                }
                (TypeKind::TypeOf(ty), TypeKind::Class(class)) | (TypeKind::Class(class), TypeKind::TypeOf(ty)) => {
                    Ok(this.out.bool(class_of(*ty) == *class))
                }
                (TypeKind::TypeOf(x), TypeKind::TypeOf(y)) => Ok(this.out.bool(class_of(*x) == class_of(*y))),
                (TypeKind::Function(_), TypeKind::Function(_))
                    if this.mode.is_speculative && !values.iter().any(|&value| this.is_library(value)) =>
                {
                    this.unsupported("functions have no identity in native code")
                }
                (TypeKind::Function(function), _)
                    if a == b && a.is_singleton() && this.context.codes()[function.code].is_repeated =>
                {
                    this.unsupported("functions that one def or lambda has made cannot be told apart")
                }
                _ if a.is_singleton() || b.is_singleton() || class_of(a) != class_of(b) => Ok(this.out.bool(a == b)),
                _ if values[0] == values[1] => Ok(this.out.bool(true)),
                (TypeKind::Python(Scalar::Bool), _) => this.operator(CompareOp::Eq.into(), values),
                (TypeKind::Object { .. } | TypeKind::Instance(_), _) => {
                    let [x, y] = [0, 1].map(|side| this.out.emit(Op::Reinterpret, &values[side..=side], Scalar::Ref));
                    Ok(this.out.compare(CompareOp::Eq, x, y))
                }
                _ => this.special_method("__is__", values).unwrap_or_else(|| {
                    this.unsupported(format!("values of type {a} have no identity for 'is' to compare"))
                }),
            }
        })
    }
}
