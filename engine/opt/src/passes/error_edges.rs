//! Turns every check and raising call into a branch. A function then returns whether it succeeded, and an error
//! propagates through ordinary returns, gaining a frame at each.
//!
//! On the host, a failed check only records its site in the context, and one call on the way out raises the error. A
//! call at each check would take a backend longer to compile than the rest of the function.

use jitpad_abi::Context;
use jitpad_ir::{
    Block, Callee, CompareOp, Diagnostic, Edge, ErrorKind, Fault, Flags, Function, Inst, InstBuilder, Op, Region,
    Scalar, Site, Space, Symbol, Terminator, Type, Value,
};
use jitpad_pass::{Analyses, Effect, PassInfo};

use crate::builtin::{Builtin, LOWERED};
use crate::context::PassContext;
use crate::device::DeviceTables;

inventory::submit!(Builtin::new(INFO, run));

const INFO: PassInfo = PassInfo {
    essential: Some("backends know nothing of errors"),
    ..PassInfo::new("error-edges", "Turns checks and raising calls into branches", LOWERED, Effect::ControlFlow)
};

fn run(function: &mut Function, _: &mut Analyses, context: &mut dyn PassContext) -> Result<bool, Diagnostic> {
    expand(function, context.is_on_device().then(|| context.device_tables()));
    Ok(true)
}

fn expand(function: &mut Function, mut device: Option<&mut DeviceTables>) {
    function.result = Scalar::Bool.into();
    let context = function.params()[0];
    let mut unwind = None;
    for block in function.layout.clone() {
        let (mut out, insts, terminator) = InstBuilder::rewriting(function, block);
        let handler = out.handler.take();
        Expander { out, handler, context, unwind: &mut unwind, device: device.as_deref_mut() }.block(insts, terminator);
    }
    if let Some(unwind) = unwind.filter(|_| !function.sites.is_empty()) {
        raise_noted(&mut InstBuilder::new(function, unwind), context);
    }
}

/// Raises the error whose site has been recorded in the context.
fn raise_noted(out: &mut InstBuilder<'_>, context: Value) {
    out.call(Callee::Routine("fault".into()), &[context], Flags::default(), Type::none());
}

/// Rewrites one block.
struct Expander<'a> {
    out: InstBuilder<'a>,
    handler: Option<Edge>,
    context: Value,
    /// The function's shared block that returns failure, created on first use.
    unwind: &'a mut Option<Block>,
    device: Option<&'a mut DeviceTables>,
}

impl Expander<'_> {
    fn block(&mut self, insts: Vec<Value>, mut terminator: Terminator) {
        if let Terminator::Return(result) = &mut terminator {
            *result = self.out.bool(true);
        }
        for value in insts {
            if !self.out.function[value].may_raise() {
                self.out.place(value);
                continue;
            }
            let Inst { op, args, location, .. } = self.out.function[value].clone();
            self.out.location = location;
            match op {
                Op::Guard(fault) => self.check(args[0], Some((fault, &args[1..]))),
                Op::Poll => self.poll(),
                Op::CheckStack => {
                    self.check_stack();
                    self.poll();
                }
                _ => {
                    self.out.function[value].flags.raises = false;
                    self.out.place(value);
                    self.check(value, None);
                }
            }
        }
        self.out.end(terminator);
    }

    fn poll(&mut self) {
        let flag = self.out.load(self.context, Context::INTERRUPT, Region::Frozen, Scalar::Ptr);
        let is_set = self.out.load(flag, 0, Region::Volatile, Scalar::U8);
        let is_clear = self.out.compare_to(CompareOp::Eq, is_set, 0);
        self.check(is_clear, Some((Fault::new(ErrorKind::KeyboardInterrupt, ""), &[])));
    }

    fn check_stack(&mut self) {
        let here = self.out.emit(Op::Reserve { space: Space::Stack, bytes: 1 }, &[], Scalar::Ptr);
        let here = self.out.cast(here, Scalar::U64);
        let limit = self.out.load(self.context, Context::STACK_LIMIT, Region::Frozen, Scalar::U64);
        let has_room = self.out.compare(CompareOp::Gt, here, limit);
        let fault = Fault::new(ErrorKind::RecursionError, "maximum recursion depth exceeded");
        self.check(has_room, Some((fault, &[])));
    }

    /// Continues if `is_fine`. Otherwise raises `fault` or, if that is `None`, propagates a callee's error.
    fn check(&mut self, is_fine: Value, fault: Option<(Fault, &[Value])>) {
        let failed = self.out.fork(is_fine);
        let next = std::mem::replace(&mut self.out.block, failed);
        self.out.function[failed].cold = true;
        let frames = self.out.function.frames(self.out.location);
        if fault.is_some() || !frames.is_empty() {
            let site = Site { frames, fault: fault.map(|(fault, operands)| (fault, operands.len())) };
            self.report(site, fault.map_or(&[], |(_, operands)| operands));
        }
        let onward = self.handler.clone().unwrap_or_else(|| self.unwind().into());
        self.out.end(Terminator::Jump(onward));
        self.out.block = next;
    }

    /// Records a failure at `site`.
    fn report(&mut self, site: Site, operands: &[Value]) {
        if let Some(device) = &mut self.device {
            let mut args = vec![self.context, self.out.zeroed(Scalar::Ptr), self.out.int(device.add_site(site))];
            let padding = std::iter::repeat(self.out.int(0));
            args.extend(operands.iter().copied().chain(padding).take(Fault::MAX_OPERANDS));
            self.out.call(device.fault_handler(), &args, Flags::default(), Scalar::Bool);
            return;
        }
        let symbol = self.out.constant(Symbol::Site(self.out.function.sites.len() as u32));
        self.out.function.sites.push(site);
        self.out.store(self.context, Context::SITE, Region::Any, symbol);
        for (&operand, index) in operands.iter().zip(0..Fault::MAX_OPERANDS as u32) {
            self.out.store(self.context, Context::OPERANDS + 8 * index, Region::Any, operand);
        }
        if self.handler.is_some() {
            raise_noted(&mut self.out, self.context);
        }
    }

    fn unwind(&mut self) -> Block {
        *self.unwind.get_or_insert_with(|| {
            let block = self.out.function.add_block();
            let failure = self.out.bool(false);
            self.out.function[block].terminator = Terminator::Return(failure);
            self.out.function[block].cold = true;
            block
        })
    }
}
