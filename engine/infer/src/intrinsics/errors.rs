//! The intrinsics that inspect and raise exceptions.

use jitpad_ir::{Fault, Type, Value};
use strum::EnumString;

use crate::inferrer::{Diverged, Flow, Inferrer, done};

/// An intrinsic on exceptions.
#[derive(Clone, Copy, EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum ErrorIntrinsic {
    /// `(exception class)`: its number.
    ExceptionKind,
    /// `(exception)`: its class, as a union of all exception classes.
    ClassOfException,
    /// `(class, base)`: whether the first descends from the second.
    IsSubclass,
    /// `(instance of an exception class, message)`: raises it.
    RaiseInstance,
    /// `(condition, class, message, ints...)`: raises unless the condition holds, with the ints in place of each `{}`.
    Guard,
}

impl Inferrer<'_> {
    pub(super) fn error_intrinsic(&mut self, intrinsic: ErrorIntrinsic, args: &[Value]) -> Option<Flow> {
        match intrinsic {
            ErrorIntrinsic::ExceptionKind => done(self.out.int(self.exception_class(*args.first()?)? as i64)),
            ErrorIntrinsic::ClassOfException => Some(self.class_of_exception(*args.first()?)),
            ErrorIntrinsic::IsSubclass => {
                let descends = self.is_subclass(*args.first()?, *args.get(1)?)?;
                done(self.out.bool(descends))
            }
            ErrorIntrinsic::RaiseInstance => {
                let instance = *args.first()?;
                Some(self.raise_instance(instance, self.out.ty(instance).instance()?, *args.get(1)?))
            }
            ErrorIntrinsic::Guard => {
                let ([condition, class, message], operands) = args.split_first_chunk()?;
                let mut types =
                    operands.iter().chain([condition]).flat_map(|&value| self.out.ty(value).variants().to_vec());
                if !types.all(|ty| ty.scalar().is_some()) {
                    return None;
                }
                let truth = self.split(*condition, &mut |this, variant| Ok(this.out.cast(variant, Type::bool())));
                let Ok(condition) = &truth else { return Some(truth) };
                let fault = Fault::new(self.exception_class(*class)?, self.text_of(*message)?);
                let condition = *condition;
                let operands = operands.iter().map(|&n| self.out.cast(n, Type::int())).collect::<Vec<_>>();
                self.out.guard(condition, fault, &operands);
                Some(if self.out.function.as_integer(condition) == Some(0) {
                    Err(Diverged)
                } else {
                    Ok(self.out.none())
                })
            }
        }
    }
}
