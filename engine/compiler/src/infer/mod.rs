//! Type inference, which also resolves every operator, call and overload: untyped IR in, typed IR out.
//!
//! Each typing rule *emits* the typed instructions, so that a builtin's type and meaning are written in one place.
//! The function is translated in reverse postorder, and again whenever a loop brings back a wider type than its
//! header assumed. Constants fold on the way and prune the branches that they decide. What Python would report as a
//! `TypeError` becomes an instruction that raises one, so it costs nothing on a path that is not taken.

mod arithmetic;
mod arrays;
mod attributes;
mod binding;
mod calls;
mod classes;
mod combinations;
mod containers;
mod control;
mod declarations;
mod einsum;
mod intrinsics;
mod lattice;
mod names;
mod operators;
mod overloads;
mod promotion;
mod requests;
mod staging;
mod sweeps;
mod syntax;
mod tuples;
mod views;

use std::rc::Rc;

use cranelift_entity::SecondaryMap;
use jitpad_ir::{
    Block, Cfg, Constant, Diagnostic, Edge, ErrorKind, Fault, Function, Op, Stage, Terminator, Type, TypeKind, Value,
};
use jitpad_pass::{Analysis, Effect, PassInfo};
use rustc_hash::FxHashMap;

pub use classes::class_of;
pub(crate) use classes::class_value;
pub use containers::storable;
pub(crate) use lattice::join;
pub use promotion::{complex, in_numpy};
pub(crate) use requests::host_only;
pub(crate) use views::ArrayKind;

use crate::cursor::Cursor;
use crate::passes::{Builtin, generator_state};
use crate::specialisation::{Facts, Key, Mode, Place};
use crate::syntax::{Code, CodeKind};
use crate::{Compiler, limits};
use control::{Arm, Test};

pub(crate) const PASS: Builtin = Builtin {
    info: PassInfo {
        produces: Some(Stage::Typed),
        requires: &[Cfg::ID],
        after: &["ssa"],
        essential: Some("machine code needs types"),
        ..PassInfo::new(
            "infer",
            "Finds every value's type, and what each operator and call means",
            &[Stage::Untyped],
            Effect::ControlFlow,
        )
    },
    run: |function, analyses, compiler| {
        *function = infer(compiler, function, &analyses.get(function))?;
        Ok(true)
    },
};

/// Types that still grow after this many passes over a function never stop, as in `x = (x,)`.
pub(crate) const MAX_PASSES: usize = 64;

fn infer(compiler: &mut Compiler, source: &Function, cfg: &Cfg) -> Result<Function, Diagnostic> {
    let key = compiler.current().key.clone();
    let code = compiler.code_of(key.function);
    let mut loop_types = FxHashMap::default();
    for _ in 0..MAX_PASSES {
        let mut typed = Function::new(source.name, Stage::Typed);
        typed.signature = source.signature.clone();
        let entry = typed.entry();
        let mut inferrer = Inferrer {
            out: Cursor { fast: key.mode.options.fastmath, ..Cursor::new(&mut typed, entry) },
            mode: match code.kind {
                CodeKind::Statement => Mode { is_speculative: key.mode.is_speculative, ..Mode::host() },
                _ => key.mode,
            },
            inst: source.params()[0],
            compiler: &mut *compiler,
            source,
            cfg,
            key: &key,
            code: code.clone(),
            values: SecondaryMap::new(),
            arriving: SecondaryMap::new(),
            headers: FxHashMap::default(),
            loop_types: &mut loop_types,
            copy: 0,
            copies: 0,
            is_stable: true,
            exits: Vec::new(),
            narrowed: Vec::new(),
            tests: FxHashMap::default(),
            facts: Facts::default(),
            error: None,
        };
        if let Some(facts) = inferrer.function()? {
            compiler.current_mut().facts = facts;
            if compiler.current().is_recursive && key.mode.place == Place::Host {
                check_stack_on_entry(&mut typed);
            }
            return Ok(typed);
        }
    }
    Err(endless_type(&code))
}

fn check_stack_on_entry(function: &mut Function) {
    let entry = function.entry();
    let body = function.split_block(function.entry(), 0);
    let mut cursor = Cursor::new(function, entry);
    cursor.effect(Op::CheckStack, &[]);
    cursor.end(Terminator::jump(body, &[]));
}

pub(crate) fn endless_type(code: &Code) -> Diagnostic {
    let message = format!("a value in {} gets a more deeply nested type at each repetition", code.name);
    Diagnostic::new(ErrorKind::UnsupportedError, message).at(code.span).with_hint("collect the items in a list instead")
}

/// The code being emitted has raised for certain, so its block has ended and the operation has no result.
#[derive(Clone, Copy)]
struct Diverged;

type Flow<T = Value> = Result<T, Diverged>;

struct Inferrer<'a> {
    compiler: &'a mut Compiler,
    source: &'a Function,
    cfg: &'a Cfg,
    key: &'a Key,
    code: Rc<Code>,
    /// A top-level statement stays on the host, so its mode differs from its key's, which applies to its calls.
    mode: Mode,
    out: Cursor<'a>,
    /// The source instruction being translated.
    inst: Value,
    /// Source values to typed ones.
    values: SecondaryMap<Value, Option<Value>>,
    /// The edges into source blocks that are not translated yet.
    arriving: SecondaryMap<Block, Vec<Arm>>,
    /// The typed block of each loop header, and the copy that it is in.
    headers: FxHashMap<Block, (Block, usize)>,
    /// What earlier passes found that loops bring back to their headers' parameters, in each copy.
    loop_types: &'a mut FxHashMap<(usize, Value), Type>,
    /// Which copy of the rest of the function this is, and how many there have been. See `continue_apart`.
    copy: usize,
    copies: usize,
    is_stable: bool,
    /// The returns and yields, which wait for the result type. A yield has a block to go on in.
    exits: Vec<(Arm, Option<Block>)>,
    /// Unions that the tests on the way here have narrowed, each with its narrower value.
    narrowed: Vec<(Value, Value)>,
    /// What a boolean says about a union.
    tests: FxHashMap<Value, Test>,
    facts: Facts,
    /// A failure of the compiler itself, as opposed to an error of the program.
    error: Option<Diagnostic>,
}

impl Inferrer<'_> {
    /// One pass over the function. Returns `None` if another is needed.
    fn function(&mut self) -> Result<Option<Facts>, Diagnostic> {
        let key = self.key;
        let mut values = Vec::new();
        for &ty in std::iter::once(&key.function).chain(&key.args) {
            // A singleton carries nothing, so it is not passed.
            let value =
                if ty.is_singleton() { self.out.zeroed(ty) } else { self.out.function.add_param(self.out.block, ty) };
            values.push(self.unwrap_literal(value));
        }
        if self.code.is_generator {
            self.out.function.add_param(self.out.block, generator_state().0);
        }
        self.arriving[self.source.entry()] = vec![self.arm(values)];
        self.blocks(0);
        self.finish();
        match self.error.take() {
            Some(error) => Err(error),
            None => Ok(self.is_stable.then(|| std::mem::take(&mut self.facts))),
        }
    }

    /// Translates the blocks that are reached, from this position in their order on.
    fn blocks(&mut self, first: usize) {
        for (position, &block) in self.cfg.order().iter().enumerate().skip(first) {
            if self.enter(block).is_ok() {
                _ = self.block(position, 0);
            }
        }
    }

    fn enter(&mut self, block: Block) -> Flow<()> {
        let mut arms = std::mem::take(&mut self.arriving[block]);
        let params = &self.source[block].params;
        let values = if self.cfg.is_loop_header(block) && !arms.is_empty() {
            let header = self.out.function.add_block();
            for (index, &param) in params.iter().enumerate() {
                let entering = arms.iter().map(|arm| self.out.ty(arm.values[index])).collect::<Vec<_>>();
                let known = self.loop_types.get(&(self.copy, param)).copied().unwrap_or(Type::never());
                let ty = entering.into_iter().fold(known, |all, ty| self.join(all, ty));
                self.loop_types.insert((self.copy, param), ty);
                self.out.function.add_param(header, ty);
            }
            self.headers.insert(block, (header, self.copy));
            self.jump_all(&mut arms, header);
            self.out.function[header].params.clone()
        } else {
            self.merge(arms)?
        };
        for (&param, value) in params.iter().zip(values) {
            self.values[param] = Some(value);
        }
        Ok(())
    }

    /// Translates the block at this position in the order, from one of its instructions on.
    fn block(&mut self, position: usize, first: usize) -> Flow<()> {
        let block = self.cfg.order()[position];
        let data = &self.source[block];
        for (index, &inst) in data.insts.iter().enumerate().skip(first) {
            let value = match &data.terminator {
                Terminator::Try([_, handler]) if index + 1 == data.insts.len() => self.protected(block, inst, handler),
                _ => self.translate(inst),
            }?;
            if self.out.ty(value).parts() > limits::TYPE_PARTS {
                let error = limits::exceeded("this value's type has", limits::TYPE_PARTS as usize, "parts");
                self.error = Some(error.at(self.out.location.span).with_hint("use a list or an array"));
                return Err(Diverged);
            }
            self.note_view(value);
            if self.is_better_apart(value) {
                return self.continue_apart(position, index, value);
            }
            self.values[inst] = Some(value);
        }
        match &data.terminator {
            Terminator::Jump(edge) | Terminator::Try([edge, _]) => self.follow(block, edge),
            Terminator::Branch(test, [yes, no]) => {
                let test = self.value(*test);
                self.both_ways(test, |this, holds| this.follow(block, if holds { yes } else { no }));
            }
            Terminator::Return(value) => {
                let value = self.value(*value);
                let value =
                    if self.code.is_generator { self.out.none() } else { self.as_declared("_returned", &[value])? };
                self.exits.push((self.arm(vec![value]), None));
            }
            Terminator::Unreachable => {}
        }
        Ok(())
    }

    /// Whether a call in the library has given one of a few kinds of array or NumPy scalar, as `asarray` of a list does.
    fn is_better_apart(&self, result: Value) -> bool {
        const MAX_VARIANTS: usize = 8;
        const MAX_COPIES: usize = 100;
        let is_numpys = |ty: &Type| {
            matches!(ty.kind(), TypeKind::Array(_) | TypeKind::Scalar(_)) || promotion::complex_part(*ty).is_some()
        };
        let is_choice =
            |ty: &Type| (2..=MAX_VARIANTS).contains(&ty.variants().len()) && ty.variants().iter().all(is_numpys);
        let ty = self.out.ty(result);
        self.code.kind == CodeKind::Prelude
            && matches!(self.source[self.inst].op, Op::CallValue(_))
            && ty.items().unwrap_or(&[ty]).iter().any(is_choice)
            && self.copies < MAX_COPIES
    }

    /// Translates all that follows an instruction once for each variant of its result. The library decides by dtypes
    /// and numbers of axes, which it needs as constants.
    fn continue_apart(&mut self, position: usize, index: usize, result: Value) -> Flow<()> {
        let inst = self.inst;
        let own = self.copy;
        let waiting = std::mem::take(&mut self.arriving);
        _ = self.split_within_tuples(&[result], &mut |this, narrow| {
            this.copies += 1;
            this.copy = this.copies;
            this.values[inst] = Some(narrow[0]);
            _ = this.block(position, index + 1);
            this.blocks(position + 1);
            Err(Diverged)
        });
        (self.arriving, self.copy) = (waiting, own);
        Err(Diverged)
    }

    /// Translates an instruction inside a `try`.
    fn protected(&mut self, block: Block, inst: Value, handler: &Edge) -> Flow {
        let landing = self.out.function.add_block();
        let narrowed = self.narrowed.clone();
        (self.out.handler, self.out.has_raised) = (Some(landing.into()), false);
        let result = self.translate(inst);
        self.out.handler = None;
        if self.out.has_raised {
            let normal = self.arm(Vec::new());
            (self.out.block, self.narrowed) = (landing, narrowed);
            self.follow(block, handler);
            self.resume(&normal);
        }
        result
    }

    fn follow(&mut self, from: Block, edge: &Edge) {
        let values = edge.args.iter().map(|&arg| self.value(arg)).collect();
        let arm = self.arm(values);
        if !self.cfg.is_back_edge(from, edge.block) {
            return self.arriving[edge.block].push(arm);
        }
        let (header, copy) = self.headers[&edge.block];
        for (&param, &value) in self.source[edge.block].params.iter().zip(&arm.values) {
            let wider = self.join(self.loop_types[&(copy, param)], self.out.ty(value));
            self.is_stable &= self.loop_types.insert((copy, param), wider) == Some(wider);
        }
        if self.is_stable {
            self.jump_all(&mut [arm], header);
        }
    }

    fn finish(&mut self) {
        let exits = std::mem::take(&mut self.exits);
        // Recursive calls have been given this result already.
        let assumed = self.compiler.current().result;
        let least = if self.code.is_generator { self.join(assumed, Type::none()) } else { assumed };
        let result = exits.iter().fold(least, |all, (arm, _)| self.join(all, self.out.ty(arm.values[0])));
        self.out.function.result = result;
        if let Some((first, _)) =
            exits.first().filter(|(first, _)| exits.iter().all(|(arm, _)| arm.values == first.values))
        {
            self.facts.constant = self.constant_of(first.values[0]).filter(|constant| constant.ty == result);
        }
        for (arm, onward) in exits {
            self.resume(&arm);
            let Ok(value) = self.coerce(arm.values[0], result) else { continue };
            for _ in onward.iter() {
                self.out.effect(Op::Yield, &[value]);
            }
            self.out.end(onward.map_or(Terminator::Return(value), |block| Terminator::jump(block, &[])));
        }
    }

    fn translate(&mut self, value: Value) -> Flow {
        let inst = &self.source[value];
        (self.inst, self.out.location) = (value, inst.location);
        let mut args: Vec<Value> = inst.args.iter().map(|&arg| self.value(arg)).collect();
        match inst.op {
            Op::Bound(name) => self.bound(name, args[0]),
            Op::Apply(name) if name == "hosts_variable" => Ok(args[0]),
            Op::GetName(name) => self.get_name(name),
            Op::PeekName(name) => self.peek_name(name),
            Op::SetName(name) => self.set_name(name, args[0]),
            Op::Attribute(name) => self.attribute(args[0], name),
            Op::Apply(name) => self.apply(name, &args),
            Op::CallValue(ref arguments) => {
                self.keep_displays(inst, &mut args);
                self.call_value(args[0], arguments, &args[1..])
            }
            Op::Closure(code) => Ok(self.closure(code, &args)),
            Op::Catch => {
                self.require_host("catch an exception")?;
                Ok(self.out.emit(Op::Catch, &[], classes::exception_type()))
            }
            Op::Yield => {
                // Wrapped in a tuple, an item cannot be taken for the `None` that marks the end.
                let item = self.out.tuple(&args);
                let onward = self.out.function.add_block();
                self.exits.push((self.arm(vec![item]), Some(onward)));
                self.out.block = onward;
                Ok(self.out.none())
            }
            ref op => unreachable!("{op} does not reach inference"),
        }
    }

    fn value(&mut self, source: Value) -> Value {
        match self.source.as_constant(source) {
            Some(constant) => self.out.constant(constant.clone()),
            None => self.narrowest(self.values[source].expect("a definition is translated before its uses")),
        }
    }

    fn kind(&self, value: Value) -> &'static TypeKind {
        self.out.ty(value).kind()
    }

    fn constant_of(&self, value: Value) -> Option<Constant> {
        self.out.function.as_constant(value).cloned()
    }

    fn text_of(&self, value: Value) -> Option<jitpad_ir::Name> {
        self.out.function.as_constant(value)?.as_text()
    }

    fn text(&mut self, text: &str) -> Value {
        self.out.constant(jitpad_ir::Name::new(text))
    }

    /// A type as a value.
    fn type_value(&mut self, ty: Type) -> Value {
        self.out.constant(TypeKind::TypeOf(ty))
    }

    /// Moves a constant into the type, where it survives a call or a capture.
    fn wrap_literal(&mut self, value: Value) -> Value {
        self.constant_of(value).map_or(value, |constant| self.out.zeroed(constant.literal_type()))
    }

    fn unwrap_literal(&mut self, value: Value) -> Value {
        match self.kind(value) {
            TypeKind::Literal(constant) => self.out.constant(constant.clone()),
            _ => value,
        }
    }

    fn field(&mut self, aggregate: Value, index: usize) -> Value {
        let field = self.out.field(aggregate, index as u32);
        self.unwrap_literal(field)
    }

    fn fail<T>(&mut self, fault: Fault) -> Flow<T> {
        self.raise_here(fault);
        Err(Diverged)
    }

    fn raise_here(&mut self, fault: Fault) {
        if fault.kind == ErrorKind::UnsupportedError {
            let refusal = Diagnostic::new(fault.kind, fault.message.as_str()).at(self.out.location.span);
            let refusal = Diagnostic { hint: fault.hint.map(|hint| hint.to_string()), ..refusal };
            self.facts.refusal.get_or_insert_with(|| refusal.clone());
            self.facts.refusals.push(refusal);
        }
        self.facts.may_stop |= fault.kind == ErrorKind::StopIteration;
        self.out.fail(fault);
    }

    fn type_error<T>(&mut self, message: String) -> Flow<T> {
        self.fail(Fault::new(ErrorKind::TypeError, message))
    }

    fn unsupported<T>(&mut self, message: impl Into<String>) -> Flow<T> {
        self.fail(Fault::new(ErrorKind::UnsupportedError, message.into()))
    }

    /// The prelude has misused an intrinsic, or a rule has met what it was promised it would not.
    fn bug<T>(&mut self, message: impl std::fmt::Display) -> Flow<T> {
        self.fail(Fault::new(ErrorKind::InternalError, format!("in {}: {message}", self.source.signature)))
    }

    /// Refuses, in speculative code only.
    fn leave_to_python(&mut self, reason: &str) -> Flow<()> {
        if self.mode.is_speculative { self.unsupported(reason) } else { Ok(()) }
    }

    fn require_host(&mut self, action: &str) -> Flow<()> {
        if self.mode.place == Place::Host { Ok(()) } else { self.unsupported(format!("a device cannot {action}")) }
    }
}
