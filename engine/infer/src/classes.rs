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
        if self.out.ty(operands[0]).instance().is_some()
            && let Some(method) = self.user_method(operands[0], name.into())
        {
            return Some(method.and_then(|method| self.call(method, &Args::of(&operands[1..]))));
        }
        let method = self.library_member(self.out.ty(operands[0]), name)?;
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
        if let Some(class) = self.out.ty(class_value).user_class() {
            return self.construct_instance(class, args);
        }
        if class == "object" {
            self.leave_to_python("a plain object has to be made by Python")?;
            let class = self.plain_object();
            return self.construct_instance(class, args);
        }
        // A class that the prelude itself makes as a plain record may have a constructor for the user's code.
        let name = if self.code.kind != CodeKind::Prelude && Class::member(&class, "_create").is_some() {
            "_create"
        } else {
            "__new__"
        };
        let constructor = match self.exception_class(class_value) {
            Some(kind) => (self.lang_item(LangItem::NewException), self.out.int(kind as i64)),
            None => (self.member(class, name), class_value),
        };
        match constructor {
            (Some(function), first) => self.call(function, &args.with_first(first)),
            _ if self.code.kind == CodeKind::Prelude => Ok(self.out.record(&class, &args.positional)),
            _ if Class::descends_from(&class, "object") => {
                self.unsupported(format!("calling {class} is not supported"))
            }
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

    /// Whether one class descends from another. Returns `None` unless both values are classes.
    pub fn is_subclass(&mut self, class: Value, base: Value) -> Option<bool> {
        let own = self.out.ty(class).user_class();
        let name = self.as_class(class)?;
        let base_name = self.as_class(base)?;
        if let Some(base) = self.out.ty(base).user_class() {
            return Some(own.is_some_and(|own| self.definition_of(own).mro.contains(&base)));
        }
        let error = own.map_or(name.parse().ok(), |own| self.definition_of(own).error);
        Some(match (error.zip(self.exception_class(base)), own) {
            (Some((error, base)), _) => error.descends_from(base),
            (None, Some(own)) => self.is_a(own.instance(), if base_name == "tuple" { "_AnyTuple" } else { &base_name }),
            (None, None) => base_name == "object" || Class::descends_from(&name, &base_name),
        })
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
            if this.out.ty(class).user_class().is_some()
                || ty.instance().is_some() && this.exception_class(class).is_some()
            {
                let own = this.type_value(ty);
                let descends = this.is_subclass(own, class).expect("both are classes");
                return Ok(this.out.bool(descends));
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
                "int" if is_user_code && ty == Type::big_int() => class_of(ty),
                "dict" if is_user_code && class_of(ty) == "keywords" => "keywords".into(),
                _ => name,
            };
            // Numba's typed containers extend the built-in ones only in the prelude.
            let is_typed = is_user_code && matches!(class_of(ty).as_str(), "List" | "Dict" | "Set");
            let descends = this.is_a(ty, &name) && !(is_typed && matches!(name.as_str(), "list" | "dict" | "set"));
            Ok(this.out.bool(descends))
        })
    }
}
