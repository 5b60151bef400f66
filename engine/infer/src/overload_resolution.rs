//! Choosing among the user's overloads.
//!
//! An overload's body needs no interpreter. It is inferred like any function, with types as its arguments. Its tests
//! on them fold, and the *type* of its result says which implementation it returns, or that it returns `None`.

use jitpad_ir::{Arithmetic, CodeKind, Constant, ErrorKind, Fault, Name, Options, Role, Type, TypeKind, Value};

use crate::inferrer::{Args, Flow, Inferrer};
use crate::overloads::{Overload, OverloadSelector, Overloaded};
use crate::promotion::in_numpy;

impl Inferrer<'_> {
    /// The overloads of `subject` that apply here, most specific first, and the target that they were selected for.
    fn applicable(&mut self, subject: Overloaded, args: &Args) -> Option<(Vec<Overload>, Name)> {
        let is_user_function =
            matches!(subject, Overloaded::Function(code) if self.context.codes()[code].kind != CodeKind::Prelude);
        let target = if is_user_function { self.target_of(args) } else { args.target.unwrap_or(self.mode.target) };
        if self.code.kind == CodeKind::Prelude && !is_user_function || !self.is_numba() && target == "cpu" {
            return None;
        }
        if !self.dependencies.overloads.contains(&(subject, target)) {
            self.dependencies.overloads.push((subject, target));
        }
        let all = self.context.overloads().of(subject)?;
        let lineage = self.context.targets().lineage(target);
        Some((
            lineage.flat_map(|target| all.iter().filter(move |overload| overload.target == target)).cloned().collect(),
            target,
        ))
    }

    /// Whether a method or an attribute has an overload that applies to this receiver.
    pub fn has_overloads_for(&mut self, subject: Overloaded, receiver: Value) -> Flow<bool> {
        for overload in self.applicable(subject, &Args::default()).into_iter().flat_map(|(overloads, _)| overloads) {
            if self.receives(&overload, receiver)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Calls the overload that accepts the arguments, or else `otherwise`.
    pub fn overloadable(
        &mut self,
        subject: Overloaded,
        args: &Args,
        otherwise: &mut dyn FnMut(&mut Self, &Args) -> Flow,
    ) -> Flow {
        let Some((overloads, target)) = self.applicable(subject, args) else { return otherwise(self, args) };
        let args = &Args { target: Some(target), ..args.clone() };
        let values = args.values();
        let literals: Vec<Value> = values.iter().map(|&value| self.as_literal(value)).collect();
        let mut objection = None;
        for overload in &overloads {
            let mut attempts = vec![&values, &literals];
            attempts.dedup();
            let mut stopgap = None;
            if overload.prefers_literals {
                attempts.reverse();
            }
            for (at, attempt) in attempts.iter().enumerate() {
                let Some(implementation) = self.choose(overload, &args.with_values(attempt), &mut objection)? else {
                    continue;
                };
                // An implementation that calls `literally` asks to be chosen again.
                let may_retry = at + 1 < attempts.len() && !overload.prefers_literals;
                if !(may_retry && self.wants_literals(implementation, args)) {
                    return self.call_function(implementation, args);
                }
                stopgap = Some(implementation);
            }
            if let Some(implementation) = stopgap {
                return self.call_function(implementation, args);
            }
        }
        if values.iter().any(|&value| self.out.ty(value).is_union()) {
            return self.split_all(&values, &mut |this, values| {
                this.overloadable(subject, &args.with_values(values), otherwise)
            });
        }
        let name = match subject {
            Overloaded::Function(code) if self.context.codes()[code].kind != CodeKind::Prelude => {
                Some(self.context.codes()[code].name)
            }
            Overloaded::Callable(callee) => overloaded_name(callee),
            _ => None,
        };
        // What an overload of a builtin rejects, the builtin itself may accept.
        let is_member = matches!(subject, Overloaded::Method(_) | Overloaded::Attribute(_));
        let message = match (objection.filter(|_| is_member || name.is_some()), name) {
            (None, None) => return otherwise(self, args),
            (Some(objection), _) => objection,
            (_, Some(name)) => {
                let types: Vec<String> = values.iter().map(|&value| self.out.ty(value).to_string()).collect();
                let types = types.join(", ");
                let targets = self.context.overloads().targets_of(subject).join(", ");
                format!("no overload of {name} accepts ({types}) on target '{target}'; it has overloads for {targets}")
            }
        };
        // An overload may yet accept the constants that a caller passes.
        for value in values {
            self.want_literal(value);
        }
        self.fail(Fault::new(ErrorKind::TypeError, message))
    }

    /// The `numba.types` object that describes a value's type.
    fn describe(&mut self, value: Value) -> Value {
        let plain = self.unwrap_literal(value);
        let ty = self.type_value(in_numpy(self.out.ty(plain)));
        if plain == value { self.out.record("NumbaType", &[ty]) } else { self.out.record("_LiteralType", &[ty, value]) }
    }

    /// Whether a method or attribute is overloaded for the type of this receiver.
    fn receives(&mut self, overload: &Overload, receiver: Value) -> Flow<bool> {
        let Some(class) = overload.receiver else { return Ok(true) };
        let class = self.out.zeroed(class);
        let receiver = self.describe(receiver);
        let matches = self.call_method(class, "_covers", &[receiver])?;
        Ok(self.out.function.as_integer(matches) == Some(1))
    }

    /// Runs an overload's selector, and returns its implementation for these arguments if it has one. A callback that
    /// raises `TypeError` has none, and leaves the message in `objection`.
    fn choose(&mut self, overload: &Overload, args: &Args, objection: &mut Option<String>) -> Flow<Option<Value>> {
        if !args.positional.first().map_or(Ok(true), |&receiver| self.receives(overload, receiver))? {
            return Ok(None);
        }
        let chosen = match &overload.selector {
            OverloadSelector::Function(selector) => {
                let types: Vec<Value> = args.values().into_iter().map(|value| self.describe(value)).collect();
                let selector = self.out.zeroed(*selector);
                self.call_function(selector, &args.with_values(&types))?
            }
            OverloadSelector::Callback(callback) => {
                let positional: Vec<Type> = args.positional.iter().map(|&value| self.out.ty(value)).collect();
                let keywords: Vec<_> = args.keywords.iter().map(|&(name, value)| (name, self.out.ty(value))).collect();
                let chosen = match self.context.select_overload(*callback, &positional, &keywords) {
                    Err(error) if error.kind == ErrorKind::TypeError => {
                        objection.get_or_insert(error.message);
                        Ok(None)
                    }
                    chosen => chosen,
                };
                self.library_constant(chosen).unwrap_or_else(|| self.out.constant(Constant::none()))
            }
        };
        match self.kind(chosen) {
            TypeKind::None => Ok(None),
            // An implementation is jitted, even if it was written as an undecorated function.
            TypeKind::Function(function) => {
                let options = Options { role: Role::Plain, arithmetic: Arithmetic::Numba, ..self.mode.options };
                let is_jitted =
                    function.options.arithmetic == Arithmetic::Numba && function.options.role == Role::Plain;
                if is_jitted { Ok(Some(chosen)) } else { self.with_options(chosen, options).map(Some) }
            }
            TypeKind::Union(_) => {
                self.unsupported("an overload must choose its implementation from the argument types alone")
            }
            _ => self.type_error(format!("an overload must return a function or None, not {}", self.out.ty(chosen))),
        }
    }
}

/// The name of a host's callable that has no code here, only overloads. See the prelude's `_Overloaded`.
fn overloaded_name(callee: Type) -> Option<Name> {
    let TypeKind::Record { class, fields } = callee.kind() else { return None };
    let TypeKind::Literal(name) = fields.last()?.kind() else { return None };
    name.as_text().filter(|_| *class == "_Overloaded")
}
