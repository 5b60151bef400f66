//! Turns a generator into a function that runs to its next `yield` and returns.
//!
//! Each resumption passes the same arguments, followed by a state object. That object holds where to resume and
//! a frame with the values that are live across a `yield`.

use jitpad_abi::Header;
use jitpad_ir::{
    Block, Cfg, CompareOp, Constant, Diagnostic, ErrorKind, Fault, Function, InstBuilder, Op, Region, Scalar, Symbol,
    Terminator, Type, Value,
};
use jitpad_pass::{Analyses, Effect, PassInfo};
use rustc_hash::FxHashMap;

use crate::analysis::liveness::{Live, live_in};
use crate::builtin::{Builtin, TYPED};
use crate::context::PassContext;
use crate::transform::pass_as_params;

inventory::submit!(Builtin::new(INFO, run));

const INFO: PassInfo = PassInfo {
    essential: Some("no backend can suspend a function"),
    ..PassInfo::new("generators", "Turns a generator into a state machine", TYPED, Effect::ControlFlow)
};

fn run(function: &mut Function, _: &mut Analyses, _: &mut dyn PassContext) -> Result<bool, Diagnostic> {
    let is_generator = function.params().last().is_some_and(|&last| function.ty(last) == Type::generator_state());
    if is_generator {
        make_resumable(function);
    }
    Ok(is_generator)
}

/// The offsets of the state object's fields, whose types are [`Type::generator_state_fields`].
const RESUME_AT: u32 = Header::SIZE;
const FRAME: u32 = Header::SIZE + 8;

/// One `yield` of a generator.
struct Suspension {
    /// The block that ends with the `yield`. The generator resumes in `to`.
    from: Block,
    to: Block,
    item: Value,
}

fn make_resumable(function: &mut Function) {
    let entry = function.entry();
    let state = function.params()[function.params().len() - 1];
    function.layout = Cfg::new(function).order().to_vec();
    let start = function.split_block(entry, 0);
    function[entry].terminator = Terminator::jump(start, &[]);
    let suspensions = split_at_yields(function);
    let cfg = Cfg::new(function);
    let live = live_in(function, &cfg, |value| !function.params().contains(&value));
    let saved: Live = suspensions.iter().flat_map(|suspension| &live[suspension.to]).copied().collect();
    let frame_type = Type::tuple(saved.iter().map(|&value| function.ty(value)));
    let offsets: FxHashMap<Value, u32> =
        saved.iter().copied().zip(&frame_type.layout().field_offsets).map(|(v, at)| (v, Header::SIZE + at)).collect();

    // The function may be recompiled while it is suspended. A state is therefore the tag of a type that describes the
    // frame's contents, which lets new code detect an old frame that it does not understand.
    let names: String = saved.iter().map(|value| format!("_{value}")).collect();
    let state_of =
        |index: usize| Constant::from(Symbol::Tag(Type::record(format!("yield{index}{names}"), [frame_type])));
    let [fresh, finished] = [0, 1].map(|word| Constant::integer(Scalar::Ptr.into(), word));
    for (index, suspension) in suspensions.iter().enumerate() {
        function[suspension.from].insts.pop();
        let mut out = InstBuilder::new(function, suspension.from);
        let frame = out.load(state, FRAME, Region::Field, Scalar::Ref);
        for &value in &live[suspension.to] {
            out.store(frame, offsets[&value], Region::Field, value);
        }
        let suspended = out.constant(state_of(index));
        out.store(state, RESUME_AT, Region::Field, suspended);
        out.end(Terminator::Return(suspension.item));
    }
    // Resuming jumps into the middle of the function, past the definitions, so saved values become block parameters.
    let carried = |block: Block| live[block].intersection(&saved).copied();
    for &block in &cfg.order()[1..] {
        pass_as_params(function, block, &carried);
    }

    let mut out = InstBuilder::new(function, entry);
    let resume_at = out.load(state, RESUME_AT, Region::Field, Scalar::Ptr);
    let finished = out.constant(finished);
    out.store(state, RESUME_AT, Region::Field, finished);
    let mut case = |wanted: Constant, body: &mut dyn FnMut(&mut InstBuilder<'_>) -> Terminator| {
        let wanted = out.constant(wanted);
        let matches = out.compare(CompareOp::Eq, resume_at, wanted);
        let otherwise = out.fork(matches);
        let terminator = body(&mut out);
        out.end(terminator);
        out.block = otherwise;
    };
    for (index, suspension) in suspensions.iter().enumerate() {
        case(state_of(index), &mut |out| {
            let frame = out.load(state, FRAME, Region::Field, Scalar::Ref);
            let restore = |value| out.load(frame, offsets[&value], Region::Field, out.ty(value));
            Terminator::jump(suspension.to, &carried(suspension.to).map(restore).collect::<Vec<_>>())
        });
    }
    case(fresh, &mut |out| {
        let one = out.int(1);
        let frame = out.emit(Op::Allocate(frame_type), &[one], Scalar::Ref);
        out.store(state, FRAME, Region::Field, frame);
        Terminator::jump(start, &[])
    });
    let is_finished = out.compare(CompareOp::Eq, resume_at, finished);
    let stale = "a generator cannot resume after a function or a type that it uses has changed";
    out.guard(is_finished, Fault::new(ErrorKind::UnsupportedError, stale), &[]);
    let none = out.none();
    let result = out.emit(Op::Retag, &[none], out.function.result);
    out.end(Terminator::Return(result));
}

fn split_at_yields(function: &mut Function) -> Vec<Suspension> {
    let mut suspensions = Vec::new();
    let mut pending = function.layout.clone();
    while let Some(from) = pending.pop() {
        let Some(at) = function[from].insts.iter().position(|&inst| function[inst].op == Op::Yield) else { continue };
        let to = function.split_block(from, at + 1);
        function[from].terminator = Terminator::jump(to, &[]);
        suspensions.push(Suspension { from, to, item: function[function[from].insts[at]].args[0] });
        pending.push(to);
    }
    suspensions
}
