//! Divides a function of a device's target between the host and the device.
//!
//! Its sweeps and `prange` loops become calls to the prelude's `_offload` module, which launches kernels for them. The
//! rest stays host code, with ordinary host arrays. The session keeps copies of those on the device, so before host code
//! touches an element it has to ask for it: `coherence` adds those requests.

mod coherence;
mod retarget;
mod rounds;
mod sweeps;

use jitpad_ir::{Callee, Constant, Diagnostic, Flags, Function, Op, Options, Role, Site, Span, Type, TypeKind, Value};
use jitpad_pass::{Effect, PassInfo};

use super::{Builtin, TYPED};
use crate::cursor::Cursor;
use crate::{Compiler, Key, Mode, Place, Request, Service};
pub(crate) use sweeps::Formula;

pub const PASS: Builtin = Builtin {
    info: PassInfo {
        after: &["generators"],
        before: &["expand"],
        essential: Some("a device's target would run its loops on the host"),
        ..PassInfo::new("offload", "Turns prange loops and array expressions into launches", TYPED, Effect::ControlFlow)
    },
    run: |function, _, compiler| {
        let is_staged = compiler.current().is_staged;
        let on_device = compiler.current().key.mode.place != Place::Host;
        if !is_staged && !on_device {
            return Ok(false);
        }
        let loops = rounds::calls_to_parts(function, compiler);
        let mut kernels = Default::default();
        let is_part = |function: &Function, inst: Value| function[inst].sweep().is_some() || loops.contains_key(&inst);
        let mut changed = rewrite(function, compiler, is_part, |this, inst| match loops.get(&inst) {
            Some(&part) => this.launch_loop(inst, part, &mut kernels),
            None if on_device => this.sweep_in_thread(inst),
            None => this.sweep_on_grid(inst),
        })?;
        if is_staged {
            changed |= coherence::insert(function, compiler)?;
        }
        Ok(changed)
    },
};

struct Rewriter<'a> {
    out: Cursor<'a>,
    compiler: &'a mut Compiler,
    /// Where the code that it writes will run.
    place: Place,
}

impl<'a> Rewriter<'a> {
    fn new(out: Cursor<'a>, compiler: &'a mut Compiler) -> Self {
        Rewriter { out, place: compiler.current().key.mode.place, compiler }
    }
}

/// Has `visit` emit what goes in place of each chosen instruction. Says whether there were any.
fn rewrite(
    function: &mut Function,
    compiler: &mut Compiler,
    is_chosen: impl Fn(&Function, Value) -> bool,
    mut visit: impl FnMut(&mut Rewriter<'_>, Value) -> Result<(), Diagnostic>,
) -> Result<bool, Diagnostic> {
    let mut changed = false;
    for block in function.layout.clone() {
        if !function[block].insts.iter().any(|&inst| is_chosen(function, inst)) {
            continue;
        }
        changed = true;
        let (out, insts, terminator) = Cursor::rewriting(function, block);
        let mut rewriter = Rewriter::new(out, compiler);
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
    fn request(&mut self, service: &str, operands: &[Value]) {
        let service = format!("device.offload.{service}");
        let types = operands.iter().map(|&x| self.out.ty(x));
        let request =
            Request { service: Service::Named(service.into()), operands: Type::tuple(types), result: Type::none() };
        self.out.effect(Op::Request(self.compiler.add_request(request)), operands);
    }

    /// Tells the session which line the next launches are for. The library has no lines, and leaves that to its caller.
    fn name_part(&mut self, frames: Vec<Span>) {
        if !frames.is_empty() {
            let site = self.compiler.device().add_site(Site { frames, fault: None });
            let site = self.out.int(site);
            self.request("part", &[site]);
        }
    }

    fn frames(&self) -> Vec<Span> {
        self.out.function.frames(self.out.location)
    }

    /// A constant that a function of the prelude is specialised for.
    fn literal(&mut self, constant: impl Into<Constant>) -> Value {
        self.out.zeroed(constant.into().literal_type())
    }

    fn type_value(&mut self, ty: Type) -> Value {
        self.out.constant(TypeKind::TypeOf(ty))
    }

    /// Calls a function of `_offload`, whose result has the leaves of `result`.
    fn call(&mut self, name: &str, args: &[Value], result: Type) -> Result<Value, Diagnostic> {
        let function = self.compiler.library_value("_offload", name)?.expect("the prelude has it").ty;
        let mode = Mode { options: unchecked_arithmetic(), place: self.place, ..self.compiler.current().key.mode };
        let callee =
            self.compiler.specialise(Key { function, args: args.iter().map(|&x| self.out.ty(x)).collect(), mode })?;
        if let Some(refusal) = callee.refusal.filter(|_| mode.place != Place::Host) {
            return Err(refusal.at(self.frames()));
        }
        self.compiler.current_mut().facts.callees.push(callee.id);
        self.compiler.optimise(callee.id)?;
        let operands: Vec<Value> = args.iter().copied().filter(|&x| !self.out.ty(x).is_singleton()).collect();
        let flags = Flags { raises: callee.may_raise, ..Flags::default() };
        let value = self.out.call(Callee::Function(callee.id, callee.name), &operands, flags, callee.result);
        Ok(match callee.result == Type::never() || result.is_singleton() {
            true => self.out.zeroed(result),
            false => self.out.emit(Op::Reinterpret, &[value], result),
        })
    }
}

/// What `_offload` is compiled with. It only computes positions, and a kernel that cannot fail need not be waited for.
fn unchecked_arithmetic() -> Options {
    let arithmetic = jitpad_ir::Arithmetic::Numba;
    Options { role: Role::Helper, arithmetic, unchecked: true, quiet_division: true, ..Options::default() }
}
