//! Small lowered functions through which a host enters compiled code.

use jitpad_abi::ErrorRecord;
use jitpad_ir::{
    Callee, CompareOp, Flags, Function, FunctionId, InstBuilder, Op, Region, Scalar, Space, Stage, Terminator, Type,
    Value,
};

/// Builds a function `(context, result address, words)` that calls `callee` with one word for each parameter. Returns
/// `None` if `callee` has no parameters of its own, and so can be called directly.
pub fn trampoline(id: FunctionId, callee: &Function) -> Option<Function> {
    let params = callee.params().get(2..).filter(|params| !params.is_empty())?;
    let mut function = Function::new("<trampoline>".into(), Stage::Lowered);
    let entry = function.entry();
    function.result = Scalar::Bool.into();
    let [context, result, words] = [(); 3].map(|()| function.add_param(entry, Scalar::Ptr.into()));
    let mut out = InstBuilder::new(&mut function, entry);
    let mut args = vec![context, result];
    for (offset, &param) in (0..).step_by(size_of::<u64>()).zip(params) {
        args.push(out.load(words, offset, Region::Any, callee.ty(param)));
    }
    let succeeded = out.call(Callee::Function(id, callee.name), &args, Flags::default(), Scalar::Bool);
    out.end(Terminator::Return(succeeded));
    Some(function)
}

/// How code from another compiler calls a device function.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum FunctionAbi {
    /// It returns its result.
    C,
    /// It stores its result through a first parameter, and returns zero unless it failed.
    Numba,
}

/// Builds the function through which other code calls `body`, whose result has at most one leaf. There is no context,
/// so a failure is reported to a record on the stack.
pub fn device_function_entry(id: FunctionId, body: &Function, result: Type, abi: FunctionAbi) -> Function {
    let mut entry = Function::new(body.name, Stage::Lowered);
    let block = entry.entry();
    let given = (abi == FunctionAbi::Numba).then(|| entry.add_param(block, Scalar::Ptr.into()));
    let args: Vec<Value> = body.params()[3..].iter().map(|&param| entry.add_param(block, body.ty(param))).collect();
    let mut out = InstBuilder::new(&mut entry, block);
    let zero = out.int(0);
    let bytes = size_of::<ErrorRecord>() as u32;
    let [record, own] = [bytes, 8].map(|bytes| out.emit(Op::Reserve { space: Space::Stack, bytes }, &[], Scalar::Ptr));
    for offset in (0..bytes).step_by(8) {
        out.store(record, offset, Region::Any, zero);
    }
    let place = given.unwrap_or(own);
    let args = [&[record, place, record], &args[..]].concat();
    let has_succeeded = out.call(Callee::Function(id, body.name), &args, Flags::default(), body.result);
    let returned = match (abi, result.layout().scalars().next()) {
        (FunctionAbi::Numba, _) => {
            let has_failed = out.not(has_succeeded);
            out.cast(has_failed, Scalar::I32)
        }
        (FunctionAbi::C, Some(scalar)) => out.load(place, 0, Region::Any, scalar),
        (FunctionAbi::C, None) => out.none(),
    };
    out.end(Terminator::Return(returned));
    entry.result = entry.ty(returned);
    entry
}

/// Builds the kernel that the host launches in order to call `body`. If the host reads the result, `result` is its
/// type. Each string in the result is replaced by the number in its header, since the host cannot follow a device
/// address.
pub fn kernel_entry(id: FunctionId, body: &Function, result: Option<Type>) -> Function {
    let mut entry = Function::new(body.name, Stage::Lowered);
    let block = entry.entry();
    entry.result = Type::none();
    let passed = body.params()[..2].iter().chain(&body.params()[3..]);
    let mut args: Vec<Value> = passed.map(|&param| entry.add_param(block, body.ty(param))).collect();
    let mut out = InstBuilder::new(&mut entry, block);
    args.insert(2, out.emit(Op::Reserve { space: Space::Stack, bytes: 1 }, &[], Scalar::Ptr));
    out.call(Callee::Function(id, body.name), &args, Flags::default(), body.result);
    for offset in result.into_iter().flat_map(|ty| ty.layout().ref_offsets()) {
        let string = out.load(args[1], offset, Region::Any, Scalar::Ptr);
        let is_present = out.compare_to(CompareOp::Ne, string, 0);
        let next = out.fork(is_present);
        let number = out.load(string, 0, Region::Frozen, Scalar::U64);
        out.store(args[1], offset, Region::Any, number);
        out.end(Terminator::jump(next, &[]));
        out.block = next;
    }
    let none = out.none();
    out.end(Terminator::Return(none));
    entry
}
