//! What an operator means: the user's overload, else a built-in rule, else a special method of the prelude.

use jitpad_ir::{Name, Op, Scalar, Type, TypeKind, Value};

use super::binding::Args;
use super::classes::{class_of, name_in_errors};
use super::{Flow, Inferrer};
use crate::overloads::Overloaded;

/// Each binary operator's name, its symbol, and the method that the right operand answers it with.
const BINARY: &[(&str, &str, &str)] = &[
    ("add", "+", "__radd__"),
    ("sub", "-", "__rsub__"),
    ("mul", "*", "__rmul__"),
    ("matmul", "@", "__rmatmul__"),
    ("truediv", "/", "__rtruediv__"),
    ("floordiv", "//", "__rfloordiv__"),
    ("mod", "%", "__rmod__"),
    ("pow", "**", "__rpow__"),
    ("lshift", "<<", "__rlshift__"),
    ("rshift", ">>", "__rrshift__"),
    ("and", "&", "__rand__"),
    ("or", "|", "__ror__"),
    ("xor", "^", "__rxor__"),
    ("eq", "==", "__eq__"),
    ("ne", "!=", "__ne__"),
    ("lt", "<", "__gt__"),
    ("le", "<=", "__ge__"),
    ("gt", ">", "__lt__"),
    ("ge", ">=", "__le__"),
];

/// The classes for which `+` and `*` have errors of their own.
const SEQUENCES: &[&str] = &["collections.deque", "list", "str", "tuple"];

fn binary_operator(name: &str) -> Option<&'static (&'static str, &'static str, &'static str)> {
    BINARY.iter().find(|(known, ..)| *known == name)
}

pub fn is_operator(name: &str) -> bool {
    let others = ["neg", "pos", "invert", "truth", "contains", "getitem", "setitem", "delitem"];
    others.contains(&name) || binary_operator(name).or(name.strip_prefix('i').and_then(binary_operator)).is_some()
}

impl Inferrer<'_> {
    pub(super) fn operator(&mut self, name: Name, operands: &[Value]) -> Flow {
        self.overloadable(Overloaded::Operator(name), &Args::of(operands), &mut |this, args| {
            this.split_all(&args.positional, &mut |this, operands| this.built_in_operator(name, operands))
        })
    }

    pub(super) fn built_in_operator(&mut self, name: Name, operands: &[Value]) -> Flow {
        let first = self.out.ty(operands[0]);
        match (name.as_str(), operands) {
            ("truth", &[x]) => self.truth(x),
            ("neg" | "pos" | "invert", &[x]) => {
                let result =
                    self.scalar_unary(&name, x).or_else(|| self.special_method(&format!("__{name}__"), operands));
                result.unwrap_or_else(|| {
                    let symbol = if name == "neg" {
                        '-'
                    } else if name == "pos" {
                        '+'
                    } else {
                        '~'
                    };
                    self.lacks_operation(
                        operands,
                        format!("bad operand type for unary {symbol}: '{}'", name_in_errors(first)),
                    )
                })
            }
            ("contains", &[items, wanted]) if self.folds_search(items, wanted) => {
                let items = self.items(items).expect("it is a tuple");
                self.search_constants(&items, wanted)
            }
            ("contains", _) => {
                let found = self.special_method("__contains__", operands);
                let found = found.unwrap_or_else(|| self.call_library("_syntax", "search", operands))?;
                self.operator("truth".into(), &[found])
            }
            ("getitem" | "setitem" | "delitem", _) => self.subscript(name, operands),
            (_, &[x, y]) => match binary_operator(&name) {
                Some(operator) => self.binary(operator, x, y),
                None => match self.answer(&format!("__{name}__"), x, y)? {
                    Some(result) => Ok(result),
                    None => self.operator(name[1..].into(), operands),
                },
            },
            _ => self.bug(format_args!("{name} has {} operands", operands.len())),
        }
    }

    fn truth(&mut self, x: Value) -> Flow {
        let measure = match self.kind(x) {
            TypeKind::None => return Ok(self.out.bool(false)),
            TypeKind::Python(_) | TypeKind::Scalar(_) => x,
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

    fn binary(&mut self, &(name, symbol, reflected): &(&str, &str, &str), x: Value, y: Value) -> Flow {
        if let Some(result) = self.scalar_binary(name, x, y) {
            return result;
        }
        match (name, self.text_of(x).zip(self.text_of(y))) {
            ("add", Some((x, y))) => return Ok(self.text(&format!("{x}{y}"))),
            ("eq" | "ne", Some((x, y))) => return Ok(self.out.bool((x == y) == (name == "eq"))),
            _ => {}
        }
        for (method, this, other) in [(&*format!("__{name}__"), x, y), (reflected, y, x)] {
            if let Some(result) = self.answer(method, this, other)? {
                return Ok(result);
            }
        }
        let [a, b] = [x, y].map(|operand| name_in_errors(self.out.ty(operand)));
        match name {
            "eq" => self.identical(x, y),
            "ne" => {
                let equal = self.binary(binary_operator("eq").expect("it is listed"), x, y)?;
                self.apply("not".into(), &[equal])
            }
            "lt" | "le" | "gt" | "ge" => {
                self.lacks_operation(&[x, y], format!("'{symbol}' not supported between instances of '{a}' and '{b}'"))
            }
            "mul" if let Some(at) = [&a, &b].iter().position(|it| SEQUENCES.contains(&it.as_str())) => {
                self.lacks_operation(&[x, y], format!("can't multiply sequence by non-int of type '{}'", [b, a][at]))
            }
            "add" if SEQUENCES.contains(&a.as_str()) => {
                let own = a.trim_start_matches("collections.");
                self.lacks_operation(&[x, y], format!("can only concatenate {own} (not \"{b}\") to {own}"))
            }
            _ => {
                let written = self.source.as_inst(self.inst).map(|inst| &inst.op);
                let suffix = match written == Some(&Op::Apply(format!("i{name}").into())) {
                    true => "=",
                    false => {
                        if name == "pow" {
                            " or pow()"
                        } else {
                            ""
                        }
                    }
                };
                self.lacks_operation(
                    &[x, y],
                    format!("unsupported operand type(s) for {symbol}{suffix}: '{a}' and '{b}'"),
                )
            }
        }
    }

    /// The result of a special method, unless there is none or it returns `NotImplemented`.
    fn answer(&mut self, method: &str, this: Value, other: Value) -> Flow<Option<Value>> {
        let result = self.special_method(method, &[this, other]).transpose()?;
        Ok(result.filter(|&result| class_of(self.out.ty(result)) != "NotImplementedType"))
    }

    fn subscript(&mut self, name: Name, operands: &[Value]) -> Flow {
        let built_in = match (self.kind(operands[0]), name.as_str()) {
            (TypeKind::Array(_), "getitem" | "setitem") => self.index_array(operands),
            (&TypeKind::Buffer(element), _) => Some(self.index_buffer(element, name, operands)),
            (TypeKind::Tuple(_), "getitem") => Some(self.index_tuple(operands[0], operands[1])),
            (&TypeKind::Class(class), "getitem") => self.instantiate(class, operands[1]).map(Ok),
            _ => None,
        };
        built_in.or_else(|| self.special_method(&format!("__{name}__"), operands)).unwrap_or_else(|| {
            let lack = match name.as_str() {
                "getitem" => "is not subscriptable",
                "setitem" => "does not support item assignment",
                _ if self.member(class_of(self.out.ty(operands[0])), "__len__").is_some()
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
    pub(super) fn identical(&mut self, x: Value, y: Value) -> Flow {
        for (value, other) in [(x, y), (y, x)] {
            if *self.kind(other) == TypeKind::None {
                return Ok(self.holds(value, Type::none()));
            }
        }
        self.split_all(&[x, y], &mut |this, values| {
            let a = this.out.ty(values[0]);
            let b = this.out.ty(values[1]);
            match (a.kind(), b.kind()) {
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
                    if a == b && a.is_singleton() && this.compiler.codes[function.code].is_repeated =>
                {
                    this.unsupported("functions that one def or lambda has made cannot be told apart")
                }
                _ if a.is_singleton() || b.is_singleton() || class_of(a) != class_of(b) => Ok(this.out.bool(a == b)),
                _ if values[0] == values[1] => Ok(this.out.bool(true)),
                (TypeKind::Python(Scalar::Bool), _) => this.operator("eq".into(), values),
                (TypeKind::Object { .. }, _) => {
                    let [x, y] = [0, 1].map(|side| this.out.emit(Op::Reinterpret, &values[side..=side], Scalar::Ref));
                    Ok(this.out.compare(jitpad_ir::CompareOp::Eq, x, y))
                }
                _ => this.special_method("__is__", values).unwrap_or_else(|| {
                    this.unsupported(format!("values of type {a} have no identity for 'is' to compare"))
                }),
            }
        })
    }
}
