//! Turns every check and raising call into a branch. A function then returns whether it succeeded, and an error
//! propagates through ordinary returns, gaining a frame at each.
//!
//! On the host, a failed check only records its site in the context, and one call on the way out raises the error. A
//! call at each check would take a backend longer to compile than the rest of the function.

use jitpad_abi::{Context, DEVICE_STACK_BYTES};
use jitpad_ir::{
    BinaryOp, Block, Callee, CompareOp, Diagnostic, Edge, ErrorKind, Fault, Flags, Function, Inst, InstBuilder, Op,
    Region, Scalar, Site, Space, Symbol, Terminator, Type, UnaryOp, Value, Values,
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
    let (mut unwind, mut reporter) = (None, None);
    for block in function.layout.clone() {
        let (mut out, insts, terminator) = InstBuilder::rewriting(function, block);
        let handler = out.handler.take();
        let (unwind, reporter, device) = (&mut unwind, &mut reporter, device.as_deref_mut());
        Expander { out, handler, context, unwind, reporter, device }.block(insts, terminator);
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
    /// A device function's shared block that reports a failure.
    reporter: &'a mut Option<Block>,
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
                Op::CheckStack if self.device.is_some() => self.check_stack(),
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
        let has_room = if self.device.is_some() {
            // The stack grows down on a GPU, and up on the emulator.
            let base = self.out.cast(self.out.function.params()[2], Scalar::U64);
            let difference = self.out.binary(BinaryOp::Sub, here, base);
            let difference = self.out.cast(difference, Scalar::I64);
            let used = self.out.unary(UnaryOp::Abs, difference);
            self.out.compare_to(CompareOp::Lt, used, DEVICE_STACK_BYTES as i128)
        } else {
            let limit = self.out.load(self.context, Context::STACK_LIMIT, Region::Frozen, Scalar::U64);
            self.out.compare(CompareOp::Gt, here, limit)
        };
        let fault = Fault::new(ErrorKind::RecursionError, "maximum recursion depth exceeded");
        self.check(has_room, Some((fault, &[])));
    }

    /// Continues if `is_fine`. Otherwise raises `fault` or, if that is `None`, propagates a callee's error.
    fn check(&mut self, is_fine: Value, fault: Option<(Fault, &[Value])>) {
        let failed = self.out.fork(is_fine);
        let next = std::mem::replace(&mut self.out.block, failed);
        self.out.function[failed].cold = true;
        let frames = self.out.function.frames(self.out.location);
        let mut onward = self.handler.clone().unwrap_or_else(|| self.unwind().into());
        if fault.is_some() || !frames.is_empty() {
            let site = Site { frames, fault: fault.map(|(fault, operands)| (fault, operands.len())) };
            let operands = fault.map_or(&[][..], |(_, operands)| operands);
            match self.device.as_mut().map(|device| (device.add_site(site.clone()), device.fault_handler())) {
                Some((site, report)) => onward = self.report_on_device(report, site, operands, onward),
                None => self.report(site, operands),
            }
        }
        self.out.end(Terminator::Jump(onward));
        self.out.block = next;
    }

    /// Returns the edge to a block that calls `report`, and goes `onward`. Checks share it, since the call is inlined.
    fn report_on_device(&mut self, report: Callee, site: i64, operands: &[Value], onward: Edge) -> Edge {
        let padded = operands.iter().copied().chain(std::iter::repeat(self.out.int(0))).take(Fault::MAX_OPERANDS);
        let args: Values = std::iter::once(self.out.int(site)).chain(padded).collect();
        if let Some(block) = self.reporter.filter(|_| self.handler.is_none()) {
            return Edge { block, args };
        }
        let block = self.out.function.add_block();
        self.out.function[block].cold = true;
        let params: Vec<Value> = args.iter().map(|_| self.out.function.add_param(block, Scalar::I64.into())).collect();
        let mut out = InstBuilder::new(self.out.function, block);
        let null = out.zeroed(Scalar::Ptr);
        out.call(report, &[&[self.context, null, null], &params[..]].concat(), Flags::default(), Scalar::Bool);
        out.end(Terminator::Jump(onward));
        if self.handler.is_none() {
            *self.reporter = Some(block);
        }
        Edge { block, args }
    }

    /// Records a failure at `site` in the host's context.
    fn report(&mut self, site: Site, operands: &[Value]) {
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
