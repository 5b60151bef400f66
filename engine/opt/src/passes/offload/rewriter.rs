//! Replaces instructions by calls to the prelude and requests to the session.

use jitpad_ir::{
    Arithmetic, Callee, Cfg, Constant, Diagnostic, Flags, Function, InstBuilder, Key, Mode, Op, Options, Place,
    Request, Role, Service, Site, Span, Type, TypeKind, Value,
};

use crate::context::PassContext;

/// An [`InstBuilder`] that can also call `_offload` and emit requests.
pub struct Rewriter<'a> {
    pub out: InstBuilder<'a>,
    pub context: &'a mut dyn PassContext,
    /// Where the emitted code will run.
    pub place: Place,
}

impl<'a> Rewriter<'a> {
    pub fn new(out: InstBuilder<'a>, context: &'a mut dyn PassContext) -> Self {
        Rewriter { out, place: context.current().key.mode.place, context }
    }
}

/// Calls `visit` to emit a replacement for each instruction that satisfies `is_chosen`. Returns whether there were any.
pub fn rewrite(
    function: &mut Function,
    context: &mut dyn PassContext,
    is_chosen: impl Fn(&Function, Value) -> bool,
    mut visit: impl FnMut(&mut Rewriter<'_>, Value) -> Result<(), Diagnostic>,
) -> Result<bool, Diagnostic> {
    let mut changed = false;
    // Definitions come before their uses in this order. Unreachable blocks follow.
    let cfg = Cfg::new(function);
    let unreachable = function.layout.iter().filter(|&&block| !cfg.is_reachable(block));
    for block in Vec::from_iter(cfg.order().iter().chain(unreachable).copied()) {
        if !function[block].insts.iter().any(|&inst| is_chosen(function, inst)) {
            continue;
        }
        changed = true;
        let (out, insts, terminator) = InstBuilder::rewriting(function, block);
        let mut rewriter = Rewriter::new(out, context);
        for inst in insts {
            rewriter.out.function.resolve_args(inst);
            rewriter.out.location = rewriter.out.function[inst].location;
            if is_chosen(rewriter.out.function, inst) {
                visit(&mut rewriter, inst)?;
            } else {
                rewriter.out.place(inst);
            }
        }
        rewriter.out.end(terminator);
    }
    function.apply_replacements();
    Ok(changed)
}

impl Rewriter<'_> {
    /// Emits a request for the service `device.offload.{service}`.
    pub fn request(&mut self, service: &str, operands: &[Value]) {
        let service = format!("device.offload.{service}");
        let types = operands.iter().map(|&x| self.out.ty(x));
        let request =
            Request { service: Service::Named(service.into()), operands: Type::tuple(types), result: Type::none() };
        self.out.effect(Op::Request(self.context.add_request(request)), operands);
    }

    /// Tells the session which source line to attribute the next launches to. Library code has no lines, so it leaves
    /// that to its caller.
    pub fn set_launch_site(&mut self, frames: Vec<Span>) {
        if !frames.is_empty() {
            let site = self.context.device_tables().add_site(Site { frames, fault: None });
            let site = self.out.int(site);
            self.request("part", &[site]);
        }
    }

    pub fn frames(&self) -> Vec<Span> {
        self.out.function.frames(self.out.location)
    }

    /// A constant with a literal type, so that the prelude function that receives it is specialised for its value.
    pub fn literal(&mut self, constant: impl Into<Constant>) -> Value {
        self.out.zeroed(constant.into().literal_type())
    }

    pub fn type_value(&mut self, ty: Type) -> Value {
        self.out.constant(TypeKind::TypeOf(ty))
    }

    /// Calls a function of `_offload`. Its result is reinterpreted as `result`, which must have the same leaves.
    pub fn call(&mut self, name: &str, args: &[Value], result: Type) -> Result<Value, Diagnostic> {
        let function = self.context.offload_support(name)?;
        let mode = Mode { options: unchecked_arithmetic(), place: self.place, ..self.context.current().key.mode };
        let callee =
            self.context.specialise(Key { function, args: args.iter().map(|&x| self.out.ty(x)).collect(), mode })?;
        if let Some(refusal) = callee.refusal.filter(|_| mode.place != Place::Host) {
            return Err(refusal.at(self.frames()));
        }
        self.context.add_callee(callee.id)?;
        let operands: Vec<Value> = args.iter().copied().filter(|&x| !self.out.ty(x).is_singleton()).collect();
        let flags = Flags { raises: callee.may_raise, ..Flags::default() };
        let value = self.out.call(Callee::Function(callee.id, callee.name), &operands, flags, callee.result);
        Ok(if callee.result == Type::never() || result.is_singleton() {
            self.out.zeroed(result)
        } else {
            self.out.emit(Op::Reinterpret, &[value], result)
        })
    }
}

/// The options for compiling `_offload`. That module only computes positions, so it needs no checks, and the host need
/// not wait for a kernel that cannot fail.
fn unchecked_arithmetic() -> Options {
    let arithmetic = Arithmetic::Numba;
    Options { role: Role::Helper, arithmetic, unchecked: true, quiet_division: true, ..Options::default() }
}
