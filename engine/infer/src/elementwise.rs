//! The intrinsics that emit an [`ElementwiseOp`], and the shape checks that precede it.

use jitpad_ir::{
    ArrayType, BinaryOp, CompareOp, Container, DeviceWork, ElementwiseOp, ErrorKind, Fault, Key, Mode, Op, Options,
    Order, Place, Region, Role, Scalar, Sink, Step, Term, Type, TypeKind, Value,
};
use jitpad_prelude::LangItem;

use crate::inferrer::{Diverged, Flow, Inferrer};
use crate::promotion::{complex_part, converts_in_prelude, in_numba, in_numpy, is_half};
use crate::type_names::class_of;

/// The operands and steps of an elementwise op under construction.
#[derive(Default)]
struct Formula {
    operands: Vec<Value>,
    steps: Vec<Step>,
}

/// A term of a formula, with its type.
type TypedTerm = (Term, Type);

impl Inferrer<'_> {
    /// Emits `kernel(*operands)` at each position. If `kernel` is `None`, the only operand is copied. Each operand is
    /// first converted to its entry in `types`.
    ///
    /// `target` is an array to assign to, the shape or the order of a new array, or `None`. With `None` the result
    /// follows the operands, and is a scalar if they have no axes.
    pub fn elementwise(&mut self, kernel: Value, types: &[Type], operands: &[Value], target: Value) -> Flow {
        let has_kernel = self.out.ty(kernel) != Type::none();
        let has_axes = operands.iter().any(|&operand| self.out.ty(operand).array().is_some_and(|ty| ty.ndim > 0));
        if !has_axes && self.out.ty(target) == Type::none() {
            let scalars = operands.iter().zip(types).map(|(&operand, &ty)| self.scalar_operand(operand, ty));
            let scalars = scalars.collect::<Flow<Vec<_>>>()?;
            let result = if has_kernel { self.invoke(kernel, &scalars, None, self.kernel_mode())? } else { scalars[0] };
            return self.number_for_caller(result);
        }

        let mut formula = Formula::default();
        let inputs = operands.iter().zip(types).map(|(&operand, &ty)| self.input(&mut formula, operand, ty));
        let inputs = inputs.collect::<Flow<Vec<_>>>()?;
        let value = if has_kernel { self.step(&mut formula, kernel, &inputs, None)? } else { inputs[0] };
        if let Some(destination) = self.out.ty(target).array() {
            if destination.on_device {
                return self.type_error("the host cannot store in a device array; use copy_to_device()".into());
            }
            self.require_writable(destination, if has_kernel { "output array" } else { "assignment destination" })?;
            self.check_output(kernel, value.1, destination.dtype)?;
            self.converted(&mut formula, value, destination.dtype)?;
            return self.assign(formula, target, has_kernel);
        }
        let (_, dtype) = self.converted(&mut formula, value, in_numpy(value.1))?;
        let shape = self.items(target).unwrap_or_else(|| self.broadcast(operands));
        let order = self.text_of(target).and_then(|name| name.parse().ok()).unwrap_or_else(|| self.order_of(operands));
        let order = if shape.len() > 1 { order } else { Order::C };
        let is_permuted = order == Order::Any;
        let is_empty = operands.iter().any(|&operand| self.out.ty(operand).array().is_some_and(|ty| ty.is_empty));
        let ty =
            TypeKind::Array(ArrayType { is_permuted, is_empty, ..ArrayType::new(dtype, shape.len() as u8, order) });
        let shape = self.out.tuple(&shape);
        Ok(self.emit_elementwise(Sink::Map, &[shape], formula, ty.into()))
    }

    /// Emits a left fold: `kernel(kernel(initial, first element), second element)` and so on.
    pub fn reduce_elements(&mut self, kernel: Value, initial: Value, array: Value, dtype: Type) -> Flow {
        let initial = self.convert_numbers(initial, in_numpy)?;
        let mut formula = Formula { operands: vec![initial], steps: Vec::new() };
        let ty = self.out.ty(initial);
        let element = self.input(&mut formula, array, dtype)?;
        if self.step(&mut formula, kernel, &[(Term::Operand(0), ty), element], None)?.1 != ty {
            return self.bug(format_args!("a reduction that starts with {ty} changes its type"));
        }
        let shape = self.out.field(array, ArrayType::SHAPE);
        let result = self.emit_elementwise(Sink::Reduce, &[shape], formula, ty);
        self.number_for_caller(result)
    }

    /// Emits a pairwise sum. See [`Sink::Sum`].
    pub fn sum_runs(&mut self, array: Value, dtype: Type, run: Value, totals: Value) -> Flow {
        let mut formula = Formula::default();
        self.input(&mut formula, array, dtype)?;
        let shape = self.out.field(array, ArrayType::SHAPE);
        let result = self.emit_elementwise(Sink::Sum, &[shape, run, totals], formula, dtype);
        self.number_for_caller(result)
    }

    fn emit_elementwise(&mut self, sink: Sink, leading: &[Value], formula: Formula, ty: Type) -> Value {
        self.note_work(DeviceWork::Parallel);
        let op = ElementwiseOp { sink, steps: formula.steps };
        self.out.emit(Op::Elementwise(op.into()), &[leading, &formula.operands].concat(), ty)
    }

    /// The mode of a formula's steps. They follow NumPy's rules even in jitted code: small integers stay small, and
    /// dividing by zero does not raise.
    fn kernel_mode(&self) -> Mode {
        Mode { options: Options { role: Role::Helper, ..Options::default() }, ..self.mode }
    }

    fn number_for_caller(&mut self, value: Value) -> Flow {
        self.convert_numbers(value, if self.is_numba() { in_numba } else { in_numpy })
    }

    fn converter(&mut self) -> Flow {
        self.lang_item(LangItem::Convert).ok_or(Diverged)
    }

    /// Converts a number, or the only element of an array without axes, to the type `to`.
    fn scalar_operand(&mut self, mut value: Value, to: Type) -> Flow {
        if let Some(array) = self.out.ty(value).array() {
            let address = self.out.emit(Op::Element, &[value], Scalar::Ptr);
            value = self.out.load(address, 0, Region::Array, array.dtype);
        }
        match (self.out.ty(value).scalar(), to.scalar()) {
            (Some(from), Some(scalar)) if !from.is_float() || !scalar.is_integer() => Ok(self.fit(value, to)),
            (_, None) if ![to, self.out.ty(value)].into_iter().any(converts_in_prelude) => {
                Ok(self.cast_number(value, to))
            }
            _ => {
                let convert = self.converter()?;
                let to = self.type_value(to);
                self.invoke(convert, &[value, to], None, self.kernel_mode())
            }
        }
    }

    /// Adds an operand to a formula, converted to the type `to`.
    fn input(&mut self, formula: &mut Formula, operand: Value, to: Type) -> Flow<TypedTerm> {
        let (operand, ty) = match self.out.ty(operand).array() {
            Some(array) if array.on_device => {
                return self.type_error("the host cannot compute with a device array; use copy_to_host()".into());
            }
            Some(array) if array.ndim > 0 => (operand, array.dtype),
            _ => (self.scalar_operand(operand, to)?, to),
        };
        formula.operands.push(operand);
        self.converted(formula, (Term::Operand(formula.operands.len() - 1), ty), to)
    }

    fn converted(&mut self, formula: &mut Formula, value: TypedTerm, to: Type) -> Flow<TypedTerm> {
        if value.1 == to {
            return Ok(value);
        }
        let convert = self.converter()?;
        self.step(formula, convert, &[value], Some(TypeKind::TypeOf(to).into()))
    }

    /// Adds a call of `kernel` to a formula. `setting` is the singleton type of an extra last argument.
    fn step(
        &mut self,
        formula: &mut Formula,
        kernel: Value,
        inputs: &[TypedTerm],
        setting: Option<Type>,
    ) -> Flow<TypedTerm> {
        let function = self.out.ty(kernel);
        let mode = self.kernel_mode();
        if function.function().is_none() || !function.is_singleton() {
            return self.bug(format_args!("{function} cannot be applied to elements"));
        }
        let args: Vec<Type> = inputs.iter().map(|&(_, ty)| ty).chain(setting).collect();
        let callee = self.specialise(Key { function, args: args.clone(), mode })?;
        if callee.result == Type::never() {
            // The kernel rejects these types, which is an error even if there are no elements.
            let zeros: Vec<Value> = args.into_iter().map(|ty| self.out.zeroed(ty)).collect();
            self.invoke(kernel, &zeros, None, mode)?;
        }
        let inputs = inputs.iter().map(|&(term, _)| term).collect();
        let ty = callee.result;
        formula.steps.push(Step { function: callee.id, name: callee.name, inputs, ty, raises: callee.may_raise });
        Ok((Term::Step(formula.steps.len() - 1), ty))
    }

    /// Applies the casting rule `same_kind` to a ufunc's `out`: the result may lose precision, but not change its kind.
    /// Under Numba's arithmetic it may also lose its sign.
    fn check_output(&mut self, kernel: Value, from: Type, to: Type) -> Flow<()> {
        let kind = |ty: Type| {
            let real = if is_half(ty) { Some(Scalar::F32) } else { ty.scalar() };
            (complex_part(ty).is_some(), real.map(|s| (s.is_float(), s.is_signed(), s.is_integer())))
        };
        let is_integer = |ty: Type| ty.scalar().is_some_and(Scalar::is_integer);
        let is_refused = kind(from) > kind(to) && !(self.is_numba() && is_integer(from) && is_integer(to));
        let Some(ufunc) = self.out.ty(kernel).function().filter(|_| is_refused) else {
            return Ok(());
        };
        let [from, to] = [from, to].map(|ty| ty.to_string().replace("bool_", "bool"));
        self.type_error(format!(
            "Cannot cast ufunc '{}' output from dtype('{from}') to dtype('{to}') with casting rule 'same_kind'",
            ufunc.name
        ))
    }

    fn assign(&mut self, formula: Formula, destination: Value, is_ufunc: bool) -> Flow {
        let sources: Vec<Value> = formula.operands.iter().copied().filter(|&x| x != destination).collect();
        let to = self.shape_of(destination);
        let from = self.broadcast(if is_ufunc { &formula.operands } else { &sources });
        let mut fits = self.out.bool(from.len() <= to.len());
        for (&length, &wanted) in from.iter().rev().zip(to.iter().rev()) {
            let is_same = self.out.compare(CompareOp::Eq, length, wanted);
            let is_one = self.out.compare_to(CompareOp::Eq, length, 1);
            let broadcasts = self.out.binary(BinaryOp::Or, is_same, is_one);
            fits = self.out.binary(BinaryOp::And, fits, broadcasts);
        }
        let source = pattern(&from);
        let target = pattern(&to);
        if is_ufunc {
            let message = format!(
                "non-broadcastable output operand with shape {target} doesn't match the broadcast shape {source}"
            );
            self.check_shapes(fits, message, &[to, from].concat());
        } else {
            let message = format!("could not broadcast input array from shape {source} into shape {target}");
            self.check_shapes(fits, message, &[from, to].concat());
        }
        self.emit_elementwise(Sink::Assign, &[destination], formula, Type::none());
        Ok(self.out.none())
    }

    /// Converts a shape argument to a tuple. If its length is known only at run time, the result is a union of tuples.
    pub fn shape_argument(&mut self, shape: Value) -> Flow {
        let shape = self.written_shape(shape);
        match class_of(self.out.ty(shape)).as_str() {
            "list" | "vartuple" | "ndarray" => self.call_item(LangItem::AsAnyTuple, &[shape]),
            _ => self.check_axes(self.out.ty(shape).items().map_or(0, <[Type]>::len)).map(|()| shape),
        }
    }

    /// Converts a list display in the call, as in `np.zeros([2, 3])`, to a tuple, since its length is known.
    fn written_shape(&mut self, shape: Value) -> Value {
        let source = self.source;
        let Some(call) = source.as_inst(self.inst) else { return shape };
        // `a.reshape(*shape)` gets the list inside a tuple.
        let made = self.out.function.as_inst(shape).filter(|inst| inst.op == Op::Make && inst.args.len() == 1);
        let list = made.map_or(shape, |tuple| tuple.args[0]);
        let is_display = |&arg: &Value| source.as_inst(arg).is_some_and(|inst| inst.applies(Container::List));
        let Some(display) = call.args.iter().copied().filter(is_display).find(|&arg| self.values[arg] == Some(list))
        else {
            return shape;
        };
        let passed = source.layout.iter().flat_map(|&block| source[block].terminator.operands());
        let uses = source.insts().flat_map(|inst| source[inst].args.iter().copied()).chain(passed);
        if uses.filter(|&value| value == display).count() > 1 {
            return shape;
        }
        let lengths: Vec<Value> = source[display].args.iter().map(|&length| self.value(length)).collect();
        self.out.tuple(&lengths)
    }

    /// The lengths of an array's axes or the items of a tuple. A scalar has none.
    fn shape_of(&mut self, operand: Value) -> Vec<Value> {
        let is_array = self.out.ty(operand).array().is_some();
        let shape = if is_array { self.out.field(operand, ArrayType::SHAPE) } else { operand };
        self.items(shape).unwrap_or_default()
    }

    /// The shape that the operands, or shapes, broadcast to. Raises if there is none.
    pub fn broadcast(&mut self, operands: &[Value]) -> Vec<Value> {
        let shapes: Vec<Vec<Value>> = operands.iter().map(|&operand| self.shape_of(operand)).collect();
        let mut reversed = Vec::<Value>::new();
        let mut agree = self.out.bool(true);
        for (axis, &length) in shapes.iter().flat_map(|shape| shape.iter().rev().enumerate()) {
            let Some(common) = reversed.get_mut(axis) else {
                reversed.push(length);
                continue;
            };
            if *common == length {
                continue;
            }
            let was_one = self.out.compare_to(CompareOp::Eq, *common, 1);
            *common = self.out.select(was_one, length, *common);
            let is_same = self.out.compare(CompareOp::Eq, length, *common);
            let is_one = self.out.compare_to(CompareOp::Eq, length, 1);
            let broadcasts = self.out.binary(BinaryOp::Or, is_same, is_one);
            agree = self.out.binary(BinaryOp::And, agree, broadcasts);
        }
        let patterns: String = shapes.iter().map(|shape| pattern(shape) + " ").collect();
        let message = format!("operands could not be broadcast together with shapes {patterns}");
        self.check_shapes(agree, message, &shapes.concat());
        reversed.into_iter().rev().collect()
    }

    /// Raises `ValueError` unless `agree` holds. `lengths` fill the `{}` placeholders in the message.
    fn check_shapes(&mut self, agree: Value, message: String, lengths: &[Value]) {
        if lengths.len() <= Fault::MAX_OPERANDS || self.out.function.as_integer(agree) == Some(1) {
            return self.out.guard(agree, Fault::new(ErrorKind::ValueError, message), lengths);
        }
        if self.mode.place != Place::Host {
            return self.out.guard(agree, Fault::new(ErrorKind::ValueError, "the arrays' shapes do not match"), &[]);
        }
        let failed = self.out.fork(agree);
        let next = std::mem::replace(&mut self.out.block, failed);
        self.out.function[failed].cold = true;
        let message = self.text(&message);
        let lengths = self.out.spill(lengths);
        _ = self.routine("raise_shape_error".into(), &[message, lengths]);
        self.out.block = next;
    }

    /// The order of a result, which follows its operands. `Any` means that their strides decide at run time.
    fn order_of(&self, operands: &[Value]) -> Order {
        let arrays = operands.iter().filter_map(|&operand| self.out.ty(operand).array());
        let mut arrays = arrays.filter(|array| array.ndim > 1);
        if arrays.clone().all(ArrayType::has_c_axes) {
            Order::C
        } else if arrays.all(|array| array.order == Order::F) {
            Order::F
        } else {
            Order::Any
        }
    }
}

/// A shape as NumPy's messages show it, with a `{}` placeholder for each length.
fn pattern(shape: &[Value]) -> String {
    format!("({}{})", vec!["{}"; shape.len()].join(","), if shape.len() == 1 { "," } else { "" })
}
