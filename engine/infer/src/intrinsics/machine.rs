//! The intrinsics that emit single machine operations.

use jitpad_ir::{ErrorKind, Fault, Op, Scalar, Type, TypeKind, Value};
use jitpad_prelude::LangItem;
use strum::EnumString;

use crate::inferrer::{Flow, Inferrer, done};
use crate::promotion::{converts_in_prelude, in_numba};

/// An intrinsic that is one machine operation or conversion.
#[derive(Clone, Copy, EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum MachineIntrinsic {
    /// `(name, operands...)`: an arithmetic or comparing instruction, by its name in the IR, on scalars of one type.
    Op,
    /// `(name, x, y)`: whether `add`, `sub` or `mul` would wrap.
    Overflows,
    /// `(number, type)`: converts as C does, with no check. Under Numba's arithmetic, `np.int64` gives `int` and so on.
    Cast,
    /// `(Python int, type)`: converts, and outside Numba checks that it fits.
    Fit,
    /// `(scalar, type)`: the same bits as another scalar of that size.
    Bitcast,
    /// `(value, type)`: the same machine scalars with another type.
    Reinterpret,
    /// `(value, type)`: converts the value to a union or another supertype.
    Widen,
}

impl Inferrer<'_> {
    pub(super) fn machine_intrinsic(&mut self, intrinsic: MachineIntrinsic, args: &[Value]) -> Option<Flow> {
        let is_big = |&value: &Value| self.out.ty(value) == Type::big_int();
        if args.iter().any(is_big) {
            let is_to_numpy = || self.as_type(args[1]).is_some_and(|to| matches!(to.kind(), TypeKind::Scalar(_)));
            match intrinsic {
                MachineIntrinsic::Widen | MachineIntrinsic::Reinterpret => {}
                MachineIntrinsic::Fit if is_to_numpy() && self.as_type(args[1]) != Some(Scalar::U64.into()) => {
                    let fault = Fault::new(ErrorKind::OverflowError, "Python int too large to convert to C long");
                    return Some(self.fail(fault));
                }
                _ => return Some(self.unsupported(format!("{} does not support big ints", self.code.name))),
            }
        }
        match intrinsic {
            MachineIntrinsic::Op => {
                let name = self.text_of(*args.first()?)?;
                let operands = &args[1..];
                done(match *operands {
                    [x] => self.out.unary(name.parse().ok()?, x),
                    [x, y] if self.out.ty(x).scalar()? != self.out.ty(y).scalar()? => return None,
                    [x, y] => match name.parse() {
                        Ok(op) => self.out.compare(op, x, y),
                        Err(_) => self.out.binary(name.parse().ok()?, x, y),
                    },
                    [x, _, _] if &*name == "mul_add" => self.out.emit(Op::MulAdd, operands, self.out.ty(x)),
                    _ => return None,
                })
            }
            MachineIntrinsic::Overflows => {
                done(self.out.test(Op::Overflows(self.text_of(*args.first()?)?.parse().ok()?), args.get(1..3)?))
            }
            MachineIntrinsic::Cast => {
                let to = self.as_type(*args.get(1)?)?;
                let to = if self.is_numba() { in_numba(to) } else { to };
                Some(self.split(args[0], &mut |this, number| match this.out.ty(number) == Type::big_int() {
                    true => this.unsupported(format!("{} does not support big ints", this.code.name)),
                    false if [to, this.out.ty(number)].into_iter().any(converts_in_prelude) => {
                        let to = this.type_value(to);
                        this.call_item(LangItem::Convert, &[number, to])
                    }
                    false => Ok(this.cast_number(number, to)),
                }))
            }
            MachineIntrinsic::Fit => done(self.fit(*args.first()?, self.as_type(*args.get(1)?)?)),
            MachineIntrinsic::Bitcast => done(self.out.emit(Op::Bitcast, args.get(..1)?, self.as_type(*args.get(1)?)?)),
            MachineIntrinsic::Reinterpret => {
                done(self.out.emit(Op::Reinterpret, args.get(..1)?, self.as_type(*args.get(1)?)?))
            }
            MachineIntrinsic::Widen => Some(self.coerce(*args.first()?, self.as_type(*args.get(1)?)?)),
        }
    }
}
