//! The intrinsics that step through iterables and generators.

use jitpad_ir::{CompareOp, DeviceWork, Flags, Inst, Op, Type, Value};
use strum::EnumString;

use crate::inferrer::{Flow, Inferrer, done};

/// An intrinsic for loops and generators.
#[derive(Clone, Copy, EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum IterationIntrinsic {
    /// `(step, iterable, cursor...)`: one step of a loop, named as in `py.NAME`.
    Step,
    /// `(counter, stop)`: the test of a `prange` loop.
    HasIteration,
    /// `()`: the most threads that a `prange` loop may use.
    MaxThreads,
    /// `(generator)`: whether its body may raise `StopIteration`.
    MayStop,
    /// `(generator)`: its next item in a tuple, or `None` at its end.
    Resume,
    /// `(generator)`: whether it has a `yield from`.
    Delegates,
    /// `(generator)`: whether it has handlers that closing it would run.
    CanBeClosed,
    /// `(generator, value)`: what its state must hold for a `yield` to have that value.
    ToSend,
}

impl Inferrer<'_> {
    pub(super) fn iteration_intrinsic(&mut self, intrinsic: IterationIntrinsic, args: &[Value]) -> Option<Flow> {
        let code = || Some(self.out.ty(*args.first()?).fields()?.first()?.function()?.code);
        match intrinsic {
            IterationIntrinsic::Delegates => {
                let delegates = self.context.codes()[code()?].delegates;
                done(self.out.bool(delegates))
            }
            IterationIntrinsic::CanBeClosed => {
                let can_be_closed = self.context.codes()[code()?].can_be_closed();
                done(self.out.bool(can_be_closed))
            }
            IterationIntrinsic::ToSend => Some(self.wrap_sent(code()?, *args.get(1)?)),
            IterationIntrinsic::Step => Some(self.apply(self.text_of(*args.first()?)?.parse().ok()?, &args[1..])),
            IterationIntrinsic::HasIteration => {
                self.note_work(DeviceWork::Parallel);
                let test = Inst::new(Op::Compare(CompareOp::Lt), args.get(..2)?, self.out.location);
                done(self.out.push(Inst { flags: Flags { parallel: true, ..Flags::default() }, ..test }, Type::bool()))
            }
            IterationIntrinsic::MaxThreads => done(self.out.int(self.context.max_threads() as i64)),
            IterationIntrinsic::MayStop => {
                let may_stop = self.may_stop(*args.first()?);
                done(self.out.bool(may_stop))
            }
            IterationIntrinsic::Resume => Some(self.resume_generator(*args.first()?)),
        }
    }
}
