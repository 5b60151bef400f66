//! Lets a host call a function whose signature it only knows at run time.

use jitpad_ir::{Callee, Flags, Function, FunctionId, Region, Scalar, Stage, Terminator};

use crate::cursor::Cursor;

/// A function `(context, result address, words)` that calls a lowered one with one of the words for each parameter.
/// One that has no parameters of its own needs none.
pub fn trampoline(id: FunctionId, callee: &Function) -> Option<Function> {
    let params = callee.params().get(2..).filter(|params| !params.is_empty())?;
    let mut function = Function::new("<trampoline>".into(), Stage::Lowered);
    let entry = function.entry();
    function.result = Scalar::Bool.into();
    let [context, result, words] = [(); 3].map(|()| function.add_param(entry, Scalar::Ptr.into()));
    let mut out = Cursor::new(&mut function, entry);
    let mut args = vec![context, result];
    for (offset, &param) in (0..).step_by(size_of::<u64>()).zip(params) {
        args.push(out.load(words, offset, Region::Any, callee.ty(param)));
    }
    let succeeded = out.call(Callee::Function(id, callee.name), &args, Flags::default(), Scalar::Bool);
    out.end(Terminator::Return(succeeded));
    Some(function)
}
