//! Calls: choosing the callee's mode, specialising it, and converting the values that cross between Python's and
//! Numba's arithmetic.

use jitpad_abi::Routine;
use jitpad_frontend::{Code, Param};
use jitpad_ir::{
    Arithmetic, Attr, Callee, CodeId, CodeKind, Constant, Diagnostic, ErrorKind, Fault, Flags, FunctionType, Key, Mode,
    Name, Op, Options, Place, Role, Scalar, Summary, Type, TypeKind, Value,
};

use crate::combinations::count_cases;
use crate::inferrer::{Args, Diverged, Flow, Inferrer};
use crate::limits::MAX_TYPE_DEPTH;
use crate::overloads::Overloaded;
use crate::promotion::{holds_half, in_numba, in_python};
use crate::speculation::{check_call, check_routine};
use crate::structures::holds_structure;
use crate::times::holds_time;
use crate::type_names::{class_of, name_in_errors};

/// A call into Numba's arithmetic is split so that each argument has one type, if that takes at most this many
/// specialisations.
const MAX_NUMBA_CASES: usize = 32;

/// The functions for which a kernel with `fastmath` uses a GPU's approximate instructions, as in Numba.
const APPROXIMATED: [&str; 8] = ["cosf", "expf", "log10f", "log2f", "logf", "powf", "sinf", "tanf"];

impl Inferrer<'_> {
    /// Creates a function value from its code and its environment.
    pub fn closure(&mut self, code: CodeId, env: &[Value]) -> Value {
        let inner = self.context.codes()[code].clone();
        let role = self.mode.options.role;
        let options = match inner.kind {
            CodeKind::Prelude => Options { role: Role::Helper, ..Options::default() },
            _ => Options { role: Role::Plain, ..self.mode.options },
        };
        // A constant in the type costs a specialisation for each value, which would be wasteful for a user's function
        // that creates many closures.
        let defaults = inner.params.iter().filter_map(|param| param.default).min().unwrap_or(env.len());
        let is_static = |index| {
            inner.kind == CodeKind::Prelude
                || role == Role::OverloadSelector
                || index >= defaults && self.code.kind == CodeKind::Statement
        };
        let statics: Vec<bool> = (0..env.len()).map(is_static).collect();
        let env: Vec<Value> = env
            .iter()
            .zip(statics)
            .map(|(&value, is_static)| if is_static { self.wrap_literal(value) } else { value })
            .collect();
        let types = env.iter().map(|&value| self.out.ty(value)).collect();
        self.out.emit(Op::Make, &env, TypeKind::Function(FunctionType { code, name: inner.name, options, env: types }))
    }

    /// The same function with a decorator's options. A library function keeps its own.
    pub fn with_options(&mut self, function: Value, options: Options) -> Flow {
        let function = self.declare(function, None);
        let Some(ty) = self.out.ty(function).function() else {
            return self.type_error(format!("a function is needed here, not {}", self.out.ty(function)));
        };
        if self.is_library(function) {
            return Ok(function);
        }
        Ok(self.out.emit(Op::Reinterpret, &[function], TypeKind::Function(FunctionType { options, ..ty.clone() })))
    }

    pub fn is_library(&self, function: Value) -> bool {
        self.out.ty(function).function().is_some_and(|ty| self.context.codes()[ty.code].kind == CodeKind::Prelude)
    }

    /// Calls any value, trying the user's overloads first.
    pub fn call(&mut self, callee: Value, args: &Args) -> Flow {
        self.split(callee, &mut |this, callee| {
            let subject = Overloaded::callee(this.context.codes(), this.out.ty(callee));
            this.overloadable(subject, args, &mut |this, args| this.call_directly(callee, args))
        })
    }

    /// Calls a value that is not a union, ignoring the user's overloads of it.
    pub fn call_directly(&mut self, callee: Value, args: &Args) -> Flow {
        match self.kind(callee) {
            TypeKind::Function(_) => self.call_function(callee, args),
            &TypeKind::Intrinsic(name) => self.intrinsic(name, args),
            &TypeKind::Routine(name) => {
                self.split_all(&args.positional, &mut |this, values| this.routine(name, values))
            }
            TypeKind::Record { class, .. } if *class == "method" => {
                let method = self.field(callee, 0);
                let receiver = self.field(callee, 1);
                self.call_function(method, &args.with_first(receiver))
            }
            TypeKind::Record { class, .. } if *class == "overloaded_method" => {
                let name = self.field(callee, 0);
                let receiver = self.field(callee, 1);
                let name = self.text_of(name).expect("the record holds a literal name");
                self.overloadable(Overloaded::Method(name), &args.with_first(receiver), &mut |this, _| {
                    let method = this.own_attribute(receiver, name)?;
                    this.call(method, args)
                })
            }
            TypeKind::Instance(_) if let Some(method) = self.user_method(callee, "__call__".into()) => {
                self.call(method?, args)
            }
            _ => match (self.as_class(callee), self.member(class_of(self.out.ty(callee)), "__call__")) {
                (Some(class), _) => self.construct(callee, class, args),
                (_, Some(method)) => self.call_function(method, &args.with_first(callee)),
                _ => self.lacks_operation(
                    &[callee],
                    format!("'{}' object is not callable", name_in_errors(self.out.ty(callee))),
                ),
            },
        }
    }

    pub fn result_type(&mut self, callee: Value, args: &Args) -> Type {
        self.dry_run(|this| this.call(callee, args))
    }

    /// Whether a generator's body may raise `StopIteration`.
    pub fn may_stop(&mut self, generator: Value) -> bool {
        let own = std::mem::take(&mut self.findings.may_stop);
        self.dry_run(|this| this.resume_generator(generator));
        std::mem::replace(&mut self.findings.may_stop, own)
    }

    /// The result type of an operation. The operation is emitted into unreachable blocks, which are then dropped.
    fn dry_run(&mut self, operation: impl FnOnce(&mut Self) -> Flow) -> Type {
        let here = self.arm(Vec::new());
        let handler = self.out.handler.take();
        let blocks = self.out.function.layout.len();
        self.out.block = self.out.function.add_block();
        let result = operation(self).map_or(Type::never(), |result| self.out.ty(result));
        self.out.function.layout.truncate(blocks);
        self.out.handler = handler;
        self.resume(&here);
        result
    }

    /// The target that a call to a user function is compiled for.
    pub fn target_of(&self, args: &Args) -> Name {
        args.target.unwrap_or(self.key.mode.target)
    }

    /// Binds the arguments, chooses the callee's mode, and calls a Python function.
    pub fn call_function(&mut self, function: Value, args: &Args) -> Flow {
        let code = self.context.codes().of(self.out.ty(function));
        let declared = self.out.ty(function).function().expect("it is one").options;
        let values = self.bind(function, &code, args)?;
        let options =
            if declared.role == Role::Helper { Options { role: Role::Helper, ..self.mode.options } } else { declared };
        let options = Options { is_wide: self.is_wide && code.attrs.contains(Attr::MayGrow), ..options };
        if self.mode.is_speculative {
            check_call(&code).or_else(|reason| self.unsupported(reason))?;
        }
        if code.kind == CodeKind::Prelude {
            let convert = |(value, param): (Value, &Param)| {
                if param.is_shape { self.shape_argument(value) } else { Ok(value) }
            };
            let values = values.into_iter().zip(&code.params).map(convert).collect::<Flow<Vec<_>>>()?;
            // The prelude tells types apart with `isinstance`, so it gets each variant of a union on its own. The
            // methods that it makes for the user's classes only pass their arguments on.
            let split = match () {
                _ if code.attrs.contains(Attr::ArrayFunction) => Self::split_within_tuples,
                _ if code.attrs.contains(Attr::Binds) => Self::keep_unions,
                _ => Self::split_all,
            };
            return split(self, &values, &mut |this, values| {
                this.check_receiver(&code, values)?;
                let is_object = |&value: &Value| {
                    let ty = this.out.ty(value);
                    ty.holds_instance() || ty.holds_big_int() || ty.holds_bytes()
                };
                if code.attrs.contains(Attr::ArrayFunction) && values.iter().any(is_object) {
                    return this.unsupported(
                        "NumPy's functions do not support big ints, bytes or instances of your own classes",
                    );
                }
                if code.attrs.contains(Attr::ArrayFunction) && this.code.kind != CodeKind::Prelude {
                    let lacks = |attr, holds: fn(Type) -> bool| {
                        !code.attrs.contains(attr) && values.iter().any(|&value| holds(this.out.ty(value)))
                    };
                    let name = if code.name.starts_with('_') { "this" } else { &code.name };
                    if lacks(Attr::TakesRecords, holds_time) {
                        return match this.member("_TimeFunctions".into(), code.name.rsplit('.').next().unwrap_or("")) {
                            Some(own) => this.call(own, args),
                            None => this.unsupported(format!("{name} does not support times; view them as int64")),
                        };
                    } else if lacks(Attr::TakesRecords, holds_structure) {
                        return this.unsupported(format!("{name} does not support arrays of records or strings"));
                    } else if lacks(Attr::TakesHalves, holds_half) {
                        return this.unsupported(format!("{name} does not support float16; use astype(np.float32)"));
                    }
                }
                let keep = |(&value, param): (&Value, &Param)| {
                    if param.keeps_constant { this.wrap_literal(value) } else { value }
                };
                let values: Vec<Value> = values.iter().zip(&code.params).map(keep).collect();
                let options = Options { parallel: false, ..options };
                let mode = Mode { options, ..this.mode };
                if code.attrs.contains(Attr::KeepsDeviceArrays) && this.has_device_arrays(&values) {
                    return this.call_with_device_arrays(function, &values, mode);
                }
                let result = this.call_or_create_generator(function, &values, mode)?;
                this.make_reservation(result)
            });
        }
        if options.role == Role::Kernel && self.mode.place == Place::Host {
            let fault = Fault::new(
                ErrorKind::ValueError,
                format!("{} is a kernel, and its launch configuration was not specified", code.name),
            );
            return self.fail(fault.with_hint(Some(format!("launch it with {}[blocks, threads](...)", code.name))));
        }
        let mode = Mode { options, target: self.target_of(args), ..self.mode };
        self.conform(function, &values, &mut |this, function, values| {
            let crosses = options.arithmetic == Arithmetic::Numba && !this.is_numba();
            if crosses && count_cases(values.iter().map(|&value| this.out.ty(value))) <= MAX_NUMBA_CASES {
                this.split_within_tuples(values, &mut |this, values| this.call_user_function(function, values, mode))
            } else {
                this.call_user_function(function, values, mode)
            }
        })
    }

    /// Checks the receiver's class. A method trusts its receiver's layout, which a call such as `list.append(x, y)`
    /// could otherwise violate.
    fn check_receiver(&mut self, code: &Code, values: &[Value]) -> Flow<()> {
        let Some(owner) = code.class.filter(|_| !code.attrs.contains(Attr::Static)).map(Name::as_str) else {
            return Ok(());
        };
        let method = code.name.rsplit('.').next().unwrap_or_default();
        let receiver = self.out.ty(values[0]);
        if self.is_a(receiver, owner) && (owner != "object" || receiver.instance().is_some()) {
            return Ok(());
        }
        let given = name_in_errors(receiver);
        match owner {
            "dict" | "float" | "int" | "list" | "set" | "str" if !method.starts_with('_') && given != owner => self
                .type_error(format!("descriptor '{method}' for '{owner}' objects doesn't apply to a '{given}' object")),
            _ => self.unsupported(format!("calling another class's {method} on a {given} is not supported")),
        }
    }

    /// Calls a user function with bound arguments, on the host or on a device.
    fn call_user_function(&mut self, function: Value, values: &[Value], mut mode: Mode) -> Flow {
        let options = mode.options;
        let crosses = options.arithmetic == Arithmetic::Numba && !self.is_numba();
        let values =
            values.iter().map(|&value| if crosses { self.convert_numbers(value, in_numba) } else { Ok(value) });
        let values = values.collect::<Flow<Vec<_>>>()?;
        // An overload's body only selects an implementation, so it is host code whatever the target is.
        if options.role == Role::OverloadSelector && mode.place == Place::Host {
            mode.target = Mode::host().target;
        }
        let result = if self.runs_on_device(mode.target)? && mode.place == Place::Host && !self.is_staged {
            self.offload(function, &values, mode)?
        } else {
            self.call_or_create_generator(function, &values, mode)?
        };
        if crosses { self.convert_numbers(result, in_python) } else { Ok(result) }
    }

    fn runs_on_device(&mut self, name: Name) -> Flow<bool> {
        let target = self.context.targets().get(&name).expect("a target is checked when it is named");
        if target.backends.is_empty() {
            let fault = Fault::new(
                ErrorKind::UnsupportedError,
                format!("the target '{name}' has no backend, so it can carry overloads but run nothing"),
            );
            return self.fail(fault.with_hint(Some("use cpu, cuda, or a target made from one with :target new")));
        }
        Ok(target.is_device)
    }

    /// Calls a function. For a generator function, this only creates the generator.
    fn call_or_create_generator(&mut self, function: Value, values: &[Value], mode: Mode) -> Flow {
        if !self.context.codes().of(self.out.ty(function)).is_generator {
            return self.invoke_with_constants(function, values, mode);
        }
        let one = self.out.int(1);
        let state = self.allocate(Type::generator_state_fields(), one, Type::generator_state())?;
        let ty = FunctionType { options: mode.options, ..self.out.ty(function).function().expect("it is one").clone() };
        let function = self.out.emit(Op::Reinterpret, &[function], TypeKind::Function(ty));
        let fields =
            [function, self.out.tuple(values), state, self.out.zeroed(Constant::from(mode.target).literal_type())];
        Ok(self.out.record("generator", &fields))
    }

    /// Resumes a generator. The result is its next item wrapped in a tuple, or `None` at its end.
    pub fn resume_generator(&mut self, generator: Value) -> Flow {
        let [function, values, state, target] = [0, 1, 2, 3].map(|index| self.field(generator, index));
        let options = self.out.ty(function).function().expect("a generator has a function").options;
        let mode = Mode { options, target: self.text_of(target).expect("and a target"), ..self.mode };
        let values = self.out.fields(values);
        let mut resume = |this: &mut Self| this.invoke(function, &values, Some(state), mode);
        let enters_staged = self.runs_on_device(mode.target)? && mode.place == Place::Host && !self.is_staged;
        let item = if enters_staged { self.staged(&mut resume) } else { resume(self) }?;
        let crosses = options.arithmetic == Arithmetic::Numba && !self.is_numba();
        if crosses { self.convert_numbers(item, in_python) } else { Ok(item) }
    }

    /// Specialises a function and emits the call instruction. `state` is a generator's state object.
    pub fn invoke(&mut self, function: Value, values: &[Value], state: Option<Value>, mode: Mode) -> Flow {
        let mut values = values.to_vec();
        let callee = self.infer_with_literals(function, &mut values, mode)?;
        self.depend_on(&callee);
        if let Some(constant) = callee.constant.clone().filter(|_| callee.is_trivial) {
            return Ok(self.out.constant(constant));
        }
        let mut operands: Vec<Value> = std::iter::once(function).chain(values.iter().copied()).chain(state).collect();
        operands.retain(|&operand| !self.out.ty(operand).is_singleton());
        let flags = Flags { raises: callee.may_raise, ..Flags::default() };
        let result = self.out.call(Callee::Function(callee.id, callee.name), &operands, flags, callee.result);
        self.result_of(&callee, result)
    }

    /// Refines a call's result to a constant, or diverges, according to the callee's summary.
    pub fn result_of(&mut self, callee: &Summary, result: Value) -> Flow {
        match &callee.constant {
            _ if callee.result == Type::never() => Err(Diverged),
            _ if callee.result.is_singleton() => Ok(self.out.zeroed(callee.result)),
            Some(constant) => Ok(self.out.constant(constant.clone())),
            None => Ok(result),
        }
    }

    /// Infers a callee that the current function depends on.
    pub fn specialise(&mut self, key: Key) -> Flow<Summary> {
        let callee = self.infer_callee(key)?;
        self.depend_on(&callee);
        Ok(callee)
    }

    pub fn infer_callee(&mut self, key: Key) -> Flow<Summary> {
        if key.types().any(|ty| ty.depth() > MAX_TYPE_DEPTH) {
            return self.unsupported("a value here gets a more deeply nested type at each repetition");
        }
        if self.error.is_some() {
            return Err(Diverged);
        }
        self.context.specialise(key).map_err(|error| self.error = Some(error)).map_err(|()| Diverged)
    }

    /// Records the dependency on a callee, and merges its findings into the current function's.
    fn depend_on(&mut self, callee: &Summary) {
        self.dependencies.callees.push(callee.id);
        let state = self.context.callee(callee.id);
        let on_device = state.key.mode.place != Place::Host;
        if state.is_staged == self.is_staged {
            self.findings.work = self.findings.work.max(callee.work);
        }
        // A callee that is still being inferred may raise anything, unless it is the current function.
        self.findings.may_stop |= state.findings.map_or(state.key != self.key, |found| found.may_stop);
        if state.kind == CodeKind::Prelude && callee.result == Type::never() {
            let first = state.findings.and_then(|found| found.refusals.first());
            self.findings.refusals.extend(first.map(|refusal| refusal.clone().at(self.out.location.span)));
        }
        if let Some(refusal) = callee.refusal.clone().filter(|_| on_device && self.findings.refusal.is_none()) {
            // An error from inside the library has no location, so quote the user's expression that led to it.
            let construct = self.out.location.span.filter(|_| refusal.trace.is_empty());
            let message = self.context.sources().quote_before(construct, &refusal.message);
            self.findings.refusal = Some(Diagnostic { message, ..refusal }.at(self.out.location.span));
        }
    }

    /// Calls a routine of the runtime. A device has only the math routines.
    pub fn routine(&mut self, name: Name, args: &[Value]) -> Flow {
        let Some(routine) = Routine::find(&name).filter(|routine| routine.params.len() == args.len()) else {
            return self.bug(format_args!("the runtime has no {name} with {} parameters", args.len()));
        };
        if self.mode.is_speculative {
            check_routine(routine, self.is_numba()).or_else(|reason| self.unsupported(reason))?;
        }
        self.findings.may_stop |= name == "exception_raise";
        let mut operands = Vec::new();
        for (&arg, &param) in args.iter().zip(&routine.params) {
            let is_narrow = self.out.ty(arg).scalar().is_some_and(|it| it.is_integer() && it.bytes() < 8);
            let arg = if is_narrow && param == Type::int() { self.out.cast(arg, param) } else { arg };
            // A routine that takes any object is given the reference, whatever it refers to.
            let ty = self.out.ty(arg);
            let is_exact = param == Type::str();
            if ty.is_union() || !ty.layout().scalars().eq(param.layout().scalars()) || is_exact && ty != param {
                return self.bug(format_args!("{name} takes {param}, not {ty}"));
            }
            operands.push(self.out.emit(Op::Reinterpret, &[arg], param));
        }
        let name = match self.mode.place {
            Place::Host if self.out.fast => Routine::vector_version(&name).map_or(name, |vector| vector.name.into()),
            Place::Host => name,
            Place::Kernel if self.out.fast && APPROXIMATED.contains(&name.as_str()) => {
                format!("__nv_fast_{name}").into()
            }
            _ if Routine::in_libm(&name).is_some() => format!("__nv_{name}").into(),
            _ => {
                return self.unsupported(
                    "a device cannot call the host's runtime, which builds strings and does input and output",
                );
            }
        };
        // A routine that takes an address is not pure, since the memory may change between two calls.
        let reads_memory = routine.params.iter().any(|param| param.scalar().is_some_and(Scalar::is_address));
        let flags = Flags { raises: routine.raises, pure: !routine.raises && !reads_memory, ..Flags::default() };
        Ok(self.out.call(Callee::Routine(name), &operands, flags, routine.result))
    }
}
