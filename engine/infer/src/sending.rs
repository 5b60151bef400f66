//! A generator's `send`.
//!
//! The value travels in the generator's state, inside an instance of a hidden class. Each generator function has its
//! own such class, so the type of a `yield` expression widens like that of an attribute.

use jitpad_abi::Header;
use jitpad_ir::{CodeId, CompareOp, Name, Op, Region, Scalar, Type, UserClass, Value};

use crate::inferrer::{Flow, Inferrer};

/// The state's field for it, of those in [`Type::generator_state_fields`].
const FIELD: usize = 2;
const VALUE: &str = "<sent>";

impl Inferrer<'_> {
    /// Wraps a value for a generator of the function `code`, and returns the plain reference.
    pub fn wrap_sent(&mut self, code: CodeId, value: Value) -> Flow {
        let class = self.message_class(code);
        let message = self.instance_with(class, Name::new(VALUE), value)?;
        Ok(self.out.emit(Op::Reinterpret, &[message], Scalar::Ref))
    }

    /// The value of a `yield` expression in the current function.
    pub fn sent(&mut self) -> Flow {
        let class = self.message_class(self.key.function.function().expect("a generator is a function").code);
        let Some(slot) = self.slot_of(class, Name::new(VALUE)) else { return Ok(self.out.none()) };
        let state = *self.out.function.params().last().expect("a generator has a state");
        let offset = Header::SIZE + Type::generator_state_fields().layout().field_offsets[FIELD];
        let message = self.out.load(state, offset, Region::Field, Scalar::Ref);
        let address = self.out.cast(message, Type::int());
        let is_absent = self.out.compare_to(CompareOp::Eq, address, 0);
        self.if_else(is_absent, |this, is_absent| {
            if is_absent {
                return Ok(this.out.none());
            }
            let message = this.out.emit(Op::Reinterpret, &[message], class.instance());
            this.load_attribute(message, Name::new(VALUE), slot)
        })
    }

    fn message_class(&mut self, code: CodeId) -> UserClass {
        self.context.types().classes.built_in(format!("sent{}", code.as_u32()).into(), None)
    }
}
