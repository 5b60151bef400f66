//! The intrinsics that allocate objects and access memory, unchecked.

use jitpad_abi::Header;
use jitpad_ir::{Op, Region, Scalar, Space, Type, TypeKind, Value};
use strum::EnumString;

use crate::inferrer::{Flow, Inferrer, done};

/// An intrinsic on objects and raw memory.
#[derive(Clone, Copy, EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum MemoryIntrinsic {
    /// `(type, fields...)`: an object.
    New,
    /// `(container, index of a type parameter, value)`: converts the value to that parameter, which is solved or
    /// widened to cover it.
    Admit,
    /// `(element type, count)`: a zeroed buffer.
    Buffer,
    /// `(buffer or string)`: the number of its elements.
    Length,
    /// `(buffer or string)`: the size of an element.
    Width,
    /// `(buffer or string)`: the address of the first element.
    Data,
    /// `(address, bytes)`: their sum.
    Offset,
    /// `(address, type, region)`: the value there.
    Load,
    /// `(address, value, region)`: stores the value.
    Store,
    /// `(name, address, operands...)`: the old value.
    Atomic,
    /// `(value)`: stores it on the stack, and yields an address that is valid until this function returns.
    Spill,
    /// `(value)`: keeps its objects alive up to here. A raw address that has crossed a call does not do that.
    KeepAlive,
}

impl Inferrer<'_> {
    pub(super) fn memory_intrinsic(&mut self, intrinsic: MemoryIntrinsic, args: &[Value]) -> Option<Flow> {
        match intrinsic {
            MemoryIntrinsic::New => Some(self.new_object(self.as_type(*args.first()?)?, &args[1..])),
            MemoryIntrinsic::Admit => {
                let index = self.out.function.as_integer(*args.get(1)?)? as usize;
                Some(self.admit(self.out.ty(args[0]), index, *args.get(2)?))
            }
            MemoryIntrinsic::Buffer => {
                let element = self.as_type(*args.first()?)?;
                Some(self.allocate(element, *args.get(1)?, TypeKind::Buffer(element).into()))
            }
            MemoryIntrinsic::Length => done(self.out.load(*args.first()?, Header::LENGTH, Region::Frozen, Type::int())),
            MemoryIntrinsic::Width => done(self.out.load(*args.first()?, Header::WIDTH, Region::Frozen, Type::int())),
            MemoryIntrinsic::Data => {
                let header = self.out.int(Header::SIZE.into());
                done(self.out.offset(*args.first()?, header))
            }
            MemoryIntrinsic::Offset => done(self.out.offset(*args.first()?, *args.get(1)?)),
            MemoryIntrinsic::Load => done(self.out.load(
                *args.first()?,
                0,
                self.text_of(*args.get(2)?)?.parse().ok()?,
                self.as_type(args[1])?,
            )),
            MemoryIntrinsic::Store => {
                self.out.store(*args.first()?, 0, self.text_of(*args.get(2)?)?.parse().ok()?, args[1]);
                done(self.out.none())
            }
            MemoryIntrinsic::Atomic => done(self.out.emit(
                Op::Atomic(self.text_of(*args.first()?)?.parse().ok()?),
                &args[1..],
                self.out.ty(*args.get(2)?),
            )),
            MemoryIntrinsic::Spill => {
                let bytes = self.out.ty(*args.first()?).layout().size;
                let address = self.out.emit(Op::Reserve { space: Space::Stack, bytes }, &[], Scalar::Ptr);
                self.out.store(address, 0, Region::Any, args[0]);
                (self.out.ty(args[0]).layout().ref_offsets().count() == 0).then_some(Ok(address))
            }
            MemoryIntrinsic::KeepAlive => done(self.out.emit(Op::KeepAlive, args.get(..1)?, Type::none())),
        }
    }
}
