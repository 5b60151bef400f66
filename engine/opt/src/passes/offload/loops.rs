//! Makes a kernel from each loop that `parallelize` has outlined, and replaces each call to the loop by a launch.
//!
//! The kernel's parameters are the number of threads, an array with a slot for each thread's result, and then the
//! parameters of the outlined loop.

use indexmap::IndexMap;
use jitpad_abi::Header;
use jitpad_ir::{
    ArrayType, BinaryOp, Cfg, Diagnostic, Dominators, Function, FunctionId, Inst, InstBuilder, Loops, Name, Op, Order,
    Place, Request, Scalar, Service, Terminator, Type, TypeKind, Value,
};

use super::retarget;
use super::rewriter::Rewriter;
use crate::analysis::counted::CountedLoop;
use crate::context::PassContext;
use crate::device::device_refusal;
use crate::outlined::{Outlined, Prange, Reduction};

/// The type of a contiguous array of bytes.
fn bytes() -> Type {
    TypeKind::Array(ArrayType::new(Scalar::U8.into(), 1, Order::C)).into()
}

/// Whether a type is the raw buffer of an array. Folding exposes the buffer in the function that creates the array.
fn is_buffer(ty: Type) -> bool {
    matches!(ty.kind(), TypeKind::Buffer(_))
}

impl Rewriter<'_> {
    /// Replaces a call to the outlined loop `part` by a launch. `kernels` caches the kernel of each loop, so that its
    /// parallel call and its serial call share one.
    pub(super) fn launch_loop(
        &mut self,
        call: Value,
        part: FunctionId,
        kernels: &mut IndexMap<FunctionId, FunctionId>,
    ) -> Result<(), Diagnostic> {
        let inst = self.out.function[call].clone();
        let ty = self.out.ty(call);
        let (prange, frames) = match self.context.function(part).outlined {
            Some(Outlined::Iterations(prange)) => (Some(prange.clone()), prange.frames.clone()),
            Some(Outlined::Loop(frames)) => (None, frames.clone()),
            _ => unreachable!("staged code calls no other part"),
        };
        // Errors and timings are attributed to the loop. The call itself adds no frame to a traceback.
        let frames = [frames, self.out.function.frames(inst.location)].concat();
        let kernel = match kernels.get(&part) {
            Some(&kernel) => kernel,
            None => make_kernel(part, prange.as_ref(), self.context)?,
        };
        kernels.insert(part, kernel);
        let portable = |&arg: &Value| {
            self.portable(arg).map_err(|action| device_refusal(self.context.sources(), &action, frames.clone()))
        };
        let mut args = inst.args.iter().map(portable).collect::<Result<Vec<_>, _>>()?;
        self.set_launch_site(frames);

        let reductions = prange.filter(|_| inst.flags.parallel).map(|prange| prange.reductions);
        let mut threads = self.out.int(1);
        if let Some(reductions) = &reductions {
            threads = self.call("count_threads", &args[..2], Type::int())?;
            for (arg, reduction) in args[2..].iter_mut().zip(reductions) {
                *arg = reduction.identity(self.out.ty(*arg)).map_or(*arg, |identity| self.out.constant(identity));
            }
        }
        let kind = self.type_value(ty);
        let slots =
            if ty.is_singleton() { self.out.zeroed(bytes()) } else { self.call("_slots", &[threads, kind], bytes())? };
        let operands = [&[threads, threads, slots], &args[..]].concat();
        let types = Type::tuple(operands.iter().map(|&operand| self.out.ty(operand)));
        let request = Request { service: Service::GridLaunch(kernel), operands: types, result: Type::none() };
        self.out.effect(Op::Request(self.context.add_request(request)), &operands);

        let result = match reductions {
            _ if ty.is_singleton() => self.out.zeroed(ty),
            Some(reductions) => {
                let names: Vec<Value> =
                    reductions.iter().map(|&reduction| self.literal(operation(reduction))).collect();
                let [names, initial] = [&names, &inst.args[2..][..names.len()]].map(|items| self.out.tuple(items));
                self.call("merge_totals", &[names, initial, slots, threads], ty)?
            }
            None => {
                let first = self.out.int(0);
                self.call("_get", &[slots, first, kind], ty)?
            }
        };
        self.out.function.replace(call, result);
        Ok(())
    }

    /// Converts a captured value to a form that a launch can pass. The error describes what the device cannot do.
    fn portable(&mut self, value: Value) -> Result<Value, String> {
        let ty = self.out.ty(value);
        match self.out.function.as_inst(value).map(|inst| (inst.op.clone(), inst.args.clone())) {
            Some((Op::Allocate(element), args)) if is_buffer(ty) && element.scalar() == Some(Scalar::U8) => {
                let [header, one] = [Header::SIZE.into(), 1].map(|n| self.out.int(n));
                let owner = self.out.emit(Op::Reinterpret, &[value], Scalar::Ref);
                let data = self.out.offset(value, header);
                let [shape, strides] = [args[0], one].map(|item| self.out.tuple(&[item]));
                Ok(self.out.emit(Op::Make, &[owner, data, shape, strides], bytes()))
            }
            // An array's owner is meaningless on the device.
            _ if ty == Scalar::Ref.into() => Ok(self.out.int(0)),
            _ if ty == Scalar::Ptr.into() => Err("reach the host's memory".into()),
            _ => match ty.host_only_part() {
                Some(part) => Err(format!("use a {part}; use an array or a tuple")),
                None => Ok(value),
            },
        }
    }
}

/// The name of a reduction in the prelude's `_combine`.
fn operation(reduction: Reduction) -> Name {
    match reduction {
        Reduction::Fold(op) => op.to_string().into(),
        Reduction::CheckedSum => "checked add".into(),
        Reduction::Extreme(op) => op.to_string().into(),
    }
}

/// Wraps an outlined loop in a kernel that runs one thread's share of the iterations and stores its results.
fn make_kernel(
    part: FunctionId,
    prange: Option<&Prange>,
    context: &mut dyn PassContext,
) -> Result<FunctionId, Diagnostic> {
    let mut kernel = context.function(part).body.cloned().expect("a part is typed");
    let body = kernel.entry();
    let entry = kernel.add_block();
    let result = kernel.result;
    let [threads, slots] = [Type::int(), bytes()].map(|ty| kernel.add_param(entry, ty));
    let step = prange.map(|_| add_step_param(&mut kernel));
    kernel.layout.retain(|&block| block != entry);
    retarget::for_device(&mut kernel, context)?;
    let exits = kernel.layout.clone();
    let types: Vec<Type> = kernel.params().iter().map(|&param| kernel.ty(param)).collect();
    kernel.layout.insert(0, entry);

    let mut rewriter = Rewriter { out: InstBuilder::new(&mut kernel, entry), context, place: Place::Offloaded };
    let own = types.len() - usize::from(step.is_some());
    let mut args: Vec<Value> = types[..own].iter().map(|&ty| receive(&mut rewriter.out, ty)).collect();
    if let Some(prange) = prange {
        // `0.0` and `-0.0` compare equal and the first one wins, so a float minimum or maximum depends on order.
        let has_float = result.layout().scalars().any(Scalar::is_float);
        let in_order =
            has_float && prange.reductions.iter().any(|reduction| matches!(reduction, Reduction::Extreme(_)));
        let in_order = rewriter.literal(in_order);
        let share = rewriter.call("share_of", &[args[0], args[1], threads, in_order], Type::tuple([Type::int(); 3]))?;
        let [start, stop, step] = [0, 1, 2].map(|index| rewriter.out.field(share, index));
        args = [&[start, stop], &args[2..], &[step]].concat();
    }
    rewriter.out.end(Terminator::jump(body, &args));
    for block in exits {
        if let Terminator::Return(totals) = rewriter.out.function[block].terminator {
            rewriter.out.block = block;
            if !result.is_singleton() {
                rewriter.call("keep_totals", &[slots, threads, totals], Type::none())?;
            }
            let none = rewriter.out.none();
            rewriter.out.end(Terminator::Return(none));
        }
    }
    kernel.result = Type::none();
    context.outline_kernel(kernel)
}

/// Adds a kernel parameter for a value of type `ty` that `portable` has converted, and converts it back.
fn receive(out: &mut InstBuilder<'_>, ty: Type) -> Value {
    if ty == Scalar::Ref.into() {
        out.function.add_param(out.block, Type::int());
        return out.zeroed(ty);
    }
    let param = out.function.add_param(out.block, if is_buffer(ty) { bytes() } else { ty });
    if !is_buffer(ty) {
        return param;
    }
    let data = out.field(param, ArrayType::DATA);
    let back = out.int(-i64::from(Header::SIZE));
    let start = out.offset(data, back);
    let reference = out.cast(start, Scalar::Ref);
    out.emit(Op::Reinterpret, &[reference], ty)
}

/// Makes the counter advance by a new last parameter, so that adjacent threads can run adjacent iterations.
fn add_step_param(function: &mut Function) -> Value {
    let cfg = Cfg::new(function);
    let loops = Loops::new(&cfg, &Dominators::new(&cfg));
    let header = function.layout[1];
    let counted =
        loops.iter().find(|body| body.header == header).and_then(|body| CountedLoop::recognise(function, body));
    let CountedLoop { counter, latch, .. } = counted.expect("an outlined prange is a counted loop");
    let step = function.add_param(function.entry(), Type::int());
    let advance = Inst::new(Op::Binary(BinaryOp::Step), &[function[header].params[counter], step], Default::default());
    let next = function.append(latch, advance, Type::int());
    function[latch].terminator.edges_mut()[0].args[counter] = next;
    step
}
