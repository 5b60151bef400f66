//! Classes. Each type belongs to a prelude class, which defines its methods.

use jitpad_ir::{Attr, BinaryOp, CodeKind, CompareOp, ErrorKind, Name, Op, Scalar, Type, TypeKind, Value};
use jitpad_prelude::{Class, LangItem};

use crate::inferrer::{Args, Flow, Inferrer};
use crate::type_names::{class_of, instantiate};

impl Inferrer<'_> {
    /// The class that a value stands for, if it is one.
    pub fn as_class(&self, value: Value) -> Option<Name> {
        match *self.kind(value) {
            TypeKind::Class(class) => Some(class),
            TypeKind::TypeOf(ty) => Some(class_of(ty)),
            _ => None,
        }
    }

    pub fn exception_class(&self, value: Value) -> Option<ErrorKind> {
        self.as_class(value)?.parse().ok()
    }

    /// The class of an exception object, as a union of all exception classes.
    pub fn class_of_exception(&mut self, exception: Value) -> Flow {
        let kinds: Vec<ErrorKind> = (0..).map_while(ErrorKind::from_repr).collect();
        let exception = self.out.emit(Op::Reinterpret, &[exception], Scalar::Ref);
        let raised = self.routine("exception_kind".into(), &[exception])?;
        self.switch(
            kinds.len(),
            |this, number| this.out.compare_to(CompareOp::Eq, raised, number as i128),
            |this, number| Ok(this.out.constant(TypeKind::Class(kinds[number].to_string().into()))),
        )
    }

    /// A method or other attribute that a class or one of its bases defines.
    pub fn member(&mut self, class: Name, name: &str) -> Option<Value> {
        let found = self.context.member(class, name);
        self.library_constant(found)
    }

    /// Calls a method of the first operand, if it has that method.
    pub fn special_method(&mut self, name: &str, operands: &[Value]) -> Option<Flow> {
        let method = self.member(class_of(self.out.ty(operands[0])), name)?;
        Some(self.call(method, &Args::of(operands)))
    }

    pub fn call_method(&mut self, object: Value, name: &str, args: &[Value]) -> Flow {
        let result = self.special_method(name, &[&[object], args].concat());
        result.unwrap_or_else(|| self.bug(format_args!("{} has no method {name}", self.out.ty(object))))
    }

    /// Raises the `TypeError` for an operation that the operands' classes lack. Only the built-in classes and the
    /// collections are known to have all of Python's operations, so for other classes this is an `UnsupportedError`.
    pub fn lacks_operation<T>(&mut self, operands: &[Value], message: String) -> Flow<T> {
        let is_complete = |&operand: &Value| {
            let name = class_of(self.out.ty(operand));
            let has_all = Class::find(&name).is_none_or(|class| class.has_attr(Attr::CompleteClasses));
            has_all && !name.starts_with('_') && name != "exception"
        };
        if operands.iter().all(is_complete) { self.type_error(message) } else { self.unsupported(message) }
    }

    /// Calls a class. In prelude code, calling a class that has no `__new__` makes a record of the arguments.
    pub fn construct(&mut self, class_value: Value, class: Name, args: &Args) -> Flow {
        let constructor = match self.exception_class(class_value) {
            Some(kind) => (self.lang_item(LangItem::NewException), self.out.int(kind as i64)),
            None => (self.member(class, "__new__"), class_value),
        };
        match constructor {
            (Some(function), first) => self.call(function, &args.with_first(first)),
            _ if self.code.kind == CodeKind::Prelude => Ok(self.out.record(&class, &args.positional)),
            _ => self.type_error(format!("cannot create '{class}' instances")),
        }
    }

    /// Subscripts a class with types, as in `list[int]`.
    pub fn instantiate(&mut self, class: Name, params: Value) -> Option<Value> {
        let params = self.items(params).unwrap_or_else(|| vec![params]);
        let params = params.into_iter().map(|param| self.as_type(param)).collect::<Option<Vec<_>>>()?;
        Some(self.type_value(instantiate(class, params)))
    }

    pub fn as_type(&self, value: Value) -> Option<Type> {
        match *self.kind(value) {
            TypeKind::TypeOf(ty) => Some(ty),
            TypeKind::None => Some(Type::none()),
            _ => None,
        }
    }

    pub fn is_instance(&mut self, value: Value, class: Value) -> Flow {
        self.split_all(&[value, class], &mut |this, operands| {
            let value = operands[0];
            let class = operands[1];
            let ty = this.out.ty(operands[0]);
            if let Some(classes) = this.items(class) {
                let none = this.out.bool(false);
                return classes.into_iter().try_fold(none, |any, class| {
                    let is_this = this.is_instance(value, class)?;
                    Ok(this.out.binary(BinaryOp::Or, any, is_this))
                });
            }
            if let Some(kind) = this.exception_class(class).filter(|_| ty == Type::exception()) {
                let exception = this.out.emit(Op::Reinterpret, &[value], Scalar::Ref);
                let raised = this.routine("exception_kind".into(), &[exception])?;
                let caught = this.out.int(kind.catches() as i64);
                let bits = this.out.binary(BinaryOp::Shr, caught, raised);
                let one = this.out.int(1);
                let bit = this.out.binary(BinaryOp::And, bits, one);
                return Ok(this.out.compare(CompareOp::Eq, bit, one));
            }
            let Some(name) = this.as_class(class) else {
                return this.special_method("__instancecheck__", &[class, value]).unwrap_or_else(|| {
                    this.type_error("isinstance() arg 2 must be a type or a tuple of types".into())
                });
            };
            // User code sees all tuples as `tuple` and `**kwargs` as a `dict`. Only the prelude tells the kinds apart.
            let is_user_code = this.code.kind != CodeKind::Prelude;
            let name = match name.as_str() {
                "tuple" if is_user_code => "_AnyTuple".into(),
                "dict" if is_user_code && class_of(ty) == "keywords" => "keywords".into(),
                _ => name,
            };
            let descends = name == "object" || Class::descends_from(&class_of(ty), &name);
            Ok(this.out.bool(descends))
        })
    }
}
