//! Turns a generator into a function that runs to its next `yield` and returns.
//!
//! Its caller passes the same arguments at each resumption, and last a state object, which holds where to resume and
//! a frame with the values that are live across a `yield`.

use std::hash::{BuildHasher, BuildHasherDefault};

use jitpad_ir::{
    Block, Cfg, CompareOp, ErrorKind, Fault, Function, Op, Region, Scalar, Terminator, Type, TypeKind, Value,
};
use jitpad_pass::{Effect, PassInfo};
use jitpad_runtime::Header;
use rustc_hash::{FxHashMap, FxHasher};

use super::liveness::{Live, live_in};
use super::{Builtin, TYPED};
use crate::cursor::Cursor;

pub const PASS: Builtin = Builtin {
    info: PassInfo {
        essential: Some("no backend can suspend a function"),
        ..PassInfo::new("generators", "Turns a generator into a state machine", TYPED, Effect::ControlFlow)
    },
    run: |function, _, _| {
        let is_generator = function.params().last().is_some_and(|&last| function.ty(last) == generator_state().0);
        if is_generator {
            make_resumable(function);
        }
        Ok(is_generator)
    },
};

/// The type of the state object, and of its contents.
pub fn generator_state() -> (Type, Type) {
    let object = TypeKind::Object { class: "generator_state".into(), params: Vec::new() };
    (object.into(), Type::tuple([Type::int(), Scalar::Ref.into()]))
}

const RESUME_AT: u32 = Header::SIZE;
const FRAME: u32 = Header::SIZE + 8;
const FRESH: i64 = 0;
const FINISHED: i64 = 1;

struct Suspension {
    /// The block that ends with the `yield`, and the one that goes on afterwards.
    from: Block,
    to: Block,
    item: Value,
}

fn make_resumable(function: &mut Function) {
    let (entry, state) = (function.entry(), function.params()[function.params().len() - 1]);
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

    // The function may be recompiled while suspended. A state's number covers the frame's meaning, so that new code
    // can tell whether it understands an old frame.
    let number =
        |index: usize| BuildHasherDefault::<FxHasher>::new().hash_one((index, &saved, frame_type)) as i64 | i64::MIN;
    for (index, suspension) in suspensions.iter().enumerate() {
        function[suspension.from].insts.pop();
        let mut cursor = Cursor::new(function, suspension.from);
        let frame = cursor.load(state, FRAME, Region::Field, Scalar::Ref);
        live[suspension.to].iter().for_each(|&value| cursor.store(frame, offsets[&value], Region::Field, value));
        let number = cursor.int(number(index));
        cursor.store(state, RESUME_AT, Region::Field, number);
        cursor.end(Terminator::Return(suspension.item));
    }
    // Resuming enters in the middle, where definitions no longer dominate, so saved values travel as parameters.
    let carried = |block: Block| live[block].intersection(&saved).copied();
    cfg.order()[1..].iter().for_each(|&block| pass_as_params(function, block, &carried));

    let mut cursor = Cursor::new(function, entry);
    let (resume_at, finished) = (cursor.load(state, RESUME_AT, Region::Field, Type::int()), cursor.int(FINISHED));
    cursor.store(state, RESUME_AT, Region::Field, finished);
    let mut case = |number: i64, body: &mut dyn FnMut(&mut Cursor<'_>) -> Terminator| {
        let matches = cursor.compare_to(CompareOp::Eq, resume_at, number.into());
        let otherwise = cursor.fork(matches);
        let terminator = body(&mut cursor);
        cursor.end(terminator);
        cursor.block = otherwise;
    };
    for (index, suspension) in suspensions.iter().enumerate() {
        case(number(index), &mut |cursor| {
            let frame = cursor.load(state, FRAME, Region::Field, Scalar::Ref);
            let restore = |value| cursor.load(frame, offsets[&value], Region::Field, cursor.ty(value));
            Terminator::jump(suspension.to, &carried(suspension.to).map(restore).collect::<Vec<_>>())
        });
    }
    case(FRESH, &mut |cursor| {
        let one = cursor.int(1);
        let frame = cursor.emit(Op::Allocate(frame_type), &[one], Scalar::Ref);
        cursor.store(state, FRAME, Region::Field, frame);
        Terminator::jump(start, &[])
    });
    let is_finished = cursor.compare(CompareOp::Eq, resume_at, finished);
    let stale = "a generator cannot resume after a function or a type that it uses has changed";
    cursor.guard(is_finished, Fault::new(ErrorKind::UnsupportedError, stale), &[]);
    let none = cursor.none();
    let result = cursor.emit(Op::Retag, &[none], cursor.function.result);
    cursor.end(Terminator::Return(result));
}

fn split_at_yields(function: &mut Function) -> Vec<Suspension> {
    let (mut suspensions, mut pending) = (Vec::new(), function.layout.clone());
    while let Some(from) = pending.pop() {
        let Some(at) = function[from].insts.iter().position(|&inst| function[inst].op == Op::Yield) else { continue };
        let to = function.split_block(from, at + 1);
        function[from].terminator = Terminator::jump(to, &[]);
        suspensions.push(Suspension { from, to, item: function[function[from].insts[at]].args[0] });
        pending.push(to);
    }
    suspensions
}

/// Gives `block` a parameter for each value carried into it, and passes its successors theirs.
fn pass_as_params<I: Iterator<Item = Value>>(function: &mut Function, block: Block, carried: &impl Fn(Block) -> I) {
    let renamed: FxHashMap<Value, Value> =
        carried(block).map(|value| (value, function.add_param(block, function.ty(value)))).collect();
    let rename = |value: &mut Value| *value = renamed.get(value).copied().unwrap_or(*value);
    for inst in function[block].insts.clone() {
        function[inst].args.iter_mut().for_each(rename);
    }
    let terminator = &mut function[block].terminator;
    terminator.edges_mut().iter_mut().for_each(|edge| edge.args.extend(carried(edge.block)));
    terminator.operands_mut().for_each(rename);
}
