//! Makes every way to fail a branch. A function then returns whether it succeeded, and an error travels up through
//! ordinary returns, gaining a frame at each.

use jitpad_ir::{
    Block, Callee, CompareOp, Edge, ErrorKind, Fault, Flags, Function, Inst, Op, Region, Scalar, Site, Space, Symbol,
    Terminator, Type, Value,
};
use jitpad_pass::{Effect, PassInfo};
use jitpad_runtime::Context;

use super::{Builtin, LOWERED};
use crate::cursor::Cursor;
use crate::device::DeviceTables;

pub const PASS: Builtin = Builtin {
    info: PassInfo {
        essential: Some("backends know nothing of errors"),
        ..PassInfo::new("error-edges", "Turns checks and raising calls into branches", LOWERED, Effect::ControlFlow)
    },
    run: |function, _, compiler| {
        expand(function, compiler.device_tables());
        Ok(true)
    },
};

fn expand(function: &mut Function, device: Option<&mut DeviceTables>) {
    function.result = Scalar::Bool.into();
    let (blocks, context, entry) = (function.layout.clone(), function.params()[0], function.entry());
    let mut expander = Expander { out: Cursor::new(function, entry), context, unwind: None, device };
    blocks.into_iter().for_each(|block| expander.block(block));
}

struct Expander<'a> {
    out: Cursor<'a>,
    context: Value,
    /// The block that returns failure.
    unwind: Option<Block>,
    device: Option<&'a mut DeviceTables>,
}

impl Expander<'_> {
    fn block(&mut self, block: Block) {
        self.out.block = block;
        let insts = std::mem::take(&mut self.out.function[block].insts);
        let (terminator, handler) = match std::mem::take(&mut self.out.function[block].terminator) {
            Terminator::Try([ok, handler]) => (Terminator::Jump(ok), Some(handler)),
            Terminator::Return(_) => (Terminator::Return(self.out.bool(true)), None),
            other => (other, None),
        };
        for value in insts {
            if !self.out.function[value].may_raise() {
                self.out.place(value);
                continue;
            }
            let Inst { op, args, location, .. } = self.out.function[value].clone();
            self.out.location = location;
            match op {
                Op::Guard(fault) => self.check(args[0], Some((fault, &args[1..])), &handler),
                Op::Poll => self.poll(&handler),
                Op::CheckStack => {
                    self.check_stack(&handler);
                    self.poll(&handler);
                }
                _ => {
                    self.out.function[value].flags.raises = false;
                    self.out.place(value);
                    self.check(value, None, &handler);
                }
            }
        }
        self.out.end(terminator);
    }

    fn poll(&mut self, handler: &Option<Edge>) {
        let flag = self.out.load(self.context, Context::INTERRUPT, Region::Frozen, Scalar::Ptr);
        let is_set = self.out.load(flag, 0, Region::Volatile, Scalar::U8);
        let is_clear = self.out.compare_to(CompareOp::Eq, is_set, 0);
        self.check(is_clear, Some((Fault::new(ErrorKind::KeyboardInterrupt, ""), &[])), handler);
    }

    fn check_stack(&mut self, handler: &Option<Edge>) {
        let here = self.out.emit(Op::Reserve { space: Space::Stack, bytes: 1 }, &[], Scalar::Ptr);
        let here = self.out.cast(here, Scalar::U64);
        let limit = self.out.load(self.context, Context::STACK_LIMIT, Region::Frozen, Scalar::U64);
        let has_room = self.out.compare(CompareOp::Gt, here, limit);
        let fault = Fault::new(ErrorKind::RecursionError, "maximum recursion depth exceeded");
        self.check(has_room, Some((fault, &[])), handler);
    }

    /// Goes on if `is_fine`. Otherwise raises the fault, or passes on a callee's error if there is none.
    fn check(&mut self, is_fine: Value, fault: Option<(Fault, &[Value])>, handler: &Option<Edge>) {
        let failed = self.out.fork(is_fine);
        let next = std::mem::replace(&mut self.out.block, failed);
        self.out.function[failed].cold = true;
        let frames = self.out.function.frames(self.out.location);
        if fault.is_some() || !frames.is_empty() {
            let site = Site { frames, fault: fault.map(|(fault, operands)| (fault, operands.len())) };
            self.report(site, fault.map_or(&[], |(_, operands)| operands));
        }
        let onward = handler.clone().unwrap_or_else(|| self.unwind().into());
        self.out.end(Terminator::Jump(onward));
        self.out.block = next;
    }

    fn report(&mut self, site: Site, operands: &[Value]) {
        let (callee, mut args, result) = match &mut self.device {
            Some(device) => {
                let args = vec![self.context, self.out.zeroed(Scalar::Ptr), self.out.int(device.add_site(site))];
                (device.fault_handler(), args, Scalar::Bool.into())
            }
            None => {
                let index = self.out.function.sites.len() as u32;
                self.out.function.sites.push(site);
                (
                    Callee::Routine("fault".into()),
                    vec![self.context, self.out.constant(Symbol::Site(index))],
                    Type::none(),
                )
            }
        };
        let padding = std::iter::repeat(self.out.int(0));
        args.extend(operands.iter().copied().chain(padding).take(Fault::MAX_OPERANDS));
        self.out.call(callee, &args, Flags::default(), result);
    }

    fn unwind(&mut self) -> Block {
        *self.unwind.get_or_insert_with(|| {
            let (block, failure) = (self.out.function.add_block(), self.out.bool(false));
            self.out.function[block].terminator = Terminator::Return(failure);
            self.out.function[block].cold = true;
            block
        })
    }
}
