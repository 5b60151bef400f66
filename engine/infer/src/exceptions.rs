//! Raising and catching. A built-in exception is an `exception` object, whose class is known only at run time. One of
//! the user's is an instance like any other, which travels inside such an object from `raise` to `except`.

use jitpad_abi::Header;
use jitpad_ir::{Attr, CodeKind, CompareOp, ErrorKind, Fault, Name, Op, Region, Scalar, Type, UserClass, Value};
use jitpad_prelude::LangItem;

use crate::inferrer::{Args, Diverged, Flow, Inferrer};

/// The attribute that holds the `exception` which an instance last came in, and so its traceback.
const CAUGHT: &str = "<caught>";

impl Inferrer<'_> {
    /// The rule for [`SyntaxOp::Raise`](jitpad_ir::SyntaxOp::Raise), whose operands are not unions.
    pub fn raise(&mut self, operands: &[Value], cause: Option<Value>) -> Flow {
        let kind = self.exception_class(operands[0]);
        if kind == Some(ErrorKind::TypeError) && self.may_misjudge_arguments() {
            let types: Vec<String> = self.key.args.iter().map(Type::to_string).collect();
            return self.unsupported(format!("{} does not support ({})", self.code.name, types.join(", ")));
        }
        let exception = match (kind, &operands[1..]) {
            (Some(kind), []) => return self.raise_written(Fault::new(kind, "")),
            // `KeyError` is excluded because it quotes its argument.
            (Some(kind), &[message])
                if kind != ErrorKind::KeyError && self.text_of(message).is_some_and(|text| !text.is_empty()) =>
            {
                return self.raise_written(Fault::new(kind, self.text_of(message).expect("just checked")));
            }
            (None, []) if self.out.ty(operands[0]).user_class().is_none() => operands[0],
            (_, arguments) => self.call(operands[0], &Args::of(arguments))?,
        };
        self.split(exception, &mut |this, exception| {
            if let Some((class, cause)) = this.out.ty(exception).instance().zip(cause) {
                let cause = this.split(cause, &mut |this, cause| match this.as_class(cause) {
                    Some(_) => this.call(cause, &Args::default()),
                    None => Ok(cause),
                })?;
                this.store_attribute(exception, class, "__cause__".into(), cause)?;
            }
            this.call_item(LangItem::Throw, &[exception])?;
            Err(Diverged)
        })
    }

    /// The library raises a `TypeError` for a mistake in its caller, but the user's own is no reason to refuse a kernel.
    fn raise_written(&mut self, fault: Fault) -> Flow {
        if self.code.kind == CodeKind::Prelude || fault.kind == ErrorKind::UnsupportedError {
            return self.fail(fault);
        }
        self.emit_fault(fault);
        Err(Diverged)
    }

    /// Whether this is library code whose `TypeError` may only mean that it takes no big int or bytes, or does not use
    /// a special method of the user's which Python would.
    fn may_misjudge_arguments(&self) -> bool {
        let knows_instances = self.code.attrs.contains(Attr::KnowsInstances);
        let is_unusual = |ty: &Type| ty.holds_big_int() || ty.holds_bytes() || ty.holds_instance() && !knows_instances;
        self.code.kind == CodeKind::Prelude && self.key.args.iter().any(is_unusual)
    }

    /// Raises an instance of one of the user's exception classes. `message` is shown if nothing catches it.
    pub fn raise_instance(&mut self, instance: Value, class: UserClass, message: Value) -> Flow {
        let kind = self.definition_of(class).error.expect("the prelude has checked the class");
        self.context.types().classes.raised.insert(class);
        let kind = self.out.int(kind as i64);
        let name = Name::new(CAUGHT);
        // An attribute that an instance lacks is null, which is how the routine takes no exception.
        let caught = match self.slot_of(class, name) {
            Some(slot) => {
                let offset = Header::SIZE + slot.offset;
                self.out.load(instance, offset, Region::Field, slot.ty)
            }
            None => self.out.zeroed(Scalar::Ref),
        };
        self.routine("instance_raise".into(), &[instance, kind, message, caught])?;
        Err(Diverged)
    }

    /// What the user's handler sees of an exception that it has caught: the instance inside it, if there is one.
    pub fn caught(&mut self, exception: Value) -> Flow {
        if self.code.kind == CodeKind::Prelude {
            return Ok(exception);
        }
        let classes: Vec<UserClass> = self.context.types().classes.raised.iter().copied().collect();
        self.dependencies.raised_classes.get_or_insert(classes.len());
        if classes.is_empty() {
            return Ok(exception);
        }
        let number = self.routine("exception_class".into(), &[exception])?;
        self.switch(
            classes.len() + 1,
            |this, at| this.out.compare_to(CompareOp::Eq, number, classes[at].id.as_u32().into()),
            |this, at| {
                let Some(&class) = classes.get(at) else { return Ok(exception) };
                let instance = this.routine("exception_take".into(), &[exception])?;
                let instance = this.out.emit(Op::Reinterpret, &[instance], class.instance());
                // Speculative code never reports a traceback.
                if !this.mode.is_speculative && !this.is_numba() {
                    this.store_attribute(instance, class, CAUGHT.into(), exception)?;
                }
                Ok(instance)
            },
        )
    }
}
