//! The `infer` pass: walks a function's blocks, and hands each instruction to its typing rule.
//!
//! The function is translated in reverse postorder, and again whenever a loop brings back a wider type than its header
//! assumed.

use cranelift_entity::SecondaryMap;
use jitpad_ir::{
    Block, Cfg, CodeKind, Diagnostic, Edge, Function, InstBuilder, Mode, Op, Stage, Terminator, Type, TypeKind, Value,
};
use jitpad_pass::{Analyses, Analysis, Effect, Pass, PassInfo};
use rustc_hash::FxHashMap;

use crate::context::InferContext;
use crate::device_expressions::Deferred;
use crate::inferrer::{Diverged, Flow, Inferrer};
use crate::limits::{MAX_ATTEMPTS, MAX_TYPE_PARTS, unbounded_type_error};
use crate::promotion::complex_part;
use crate::results::{Dependencies, Findings};

/// The pass that turns untyped IR into typed IR.
pub struct Infer;

impl<C: InferContext> Pass<C> for Infer {
    fn info(&self) -> PassInfo {
        let description = "Finds every value's type, and what each operator and call means";
        PassInfo {
            produces: Some(Stage::Typed),
            requires: &[Cfg::ID],
            after: &["ssa"],
            essential: Some("machine code needs types"),
            ..PassInfo::new("infer", description, &[Stage::Untyped], Effect::ControlFlow)
        }
    }

    fn run(&self, function: &mut Function, analyses: &mut Analyses, context: &mut C) -> Result<bool, Diagnostic> {
        *function = infer(context, function, &analyses.get(function))?;
        Ok(true)
    }
}

/// Translates `source` repeatedly, until the types of its loop variables reach a fixed point.
fn infer(context: &mut dyn InferContext, source: &Function, cfg: &Cfg) -> Result<Function, Diagnostic> {
    let key = context.current().key.clone();
    let code = context.codes().of(key.function);
    let mut loop_types = FxHashMap::default();
    for _ in 0..MAX_ATTEMPTS {
        let mut typed = Function::new(source.name, Stage::Typed);
        typed.signature = source.signature.clone();
        let entry = typed.entry();
        let mut inferrer = Inferrer {
            out: InstBuilder { fast: key.mode.options.fastmath, ..InstBuilder::new(&mut typed, entry) },
            mode: match code.kind {
                CodeKind::Statement => Mode { is_speculative: key.mode.is_speculative, ..Mode::host() },
                _ => key.mode,
            },
            params: Vec::new(),
            literal_requests: 0,
            inst: source.params()[0],
            is_wide: false,
            is_staged: context.current().is_staged,
            context: &mut *context,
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
            facts: Vec::new(),
            tests: FxHashMap::default(),
            dependencies: Dependencies::default(),
            findings: Findings::default(),
            error: None,
        };
        inferrer.function()?;
        if let Inferrer { is_stable: true, dependencies, findings, .. } = inferrer {
            context.record(dependencies, findings);
            if context.current().is_recursive {
                check_stack_on_entry(&mut typed);
            }
            return Ok(typed);
        }
    }
    Err(unbounded_type_error(&code))
}

fn check_stack_on_entry(function: &mut Function) {
    let entry = function.entry();
    let body = function.split_block(function.entry(), 0);
    let mut out = InstBuilder::new(function, entry);
    out.effect(Op::CheckStack, &[]);
    out.end(Terminator::jump(body, &[]));
}

impl Inferrer<'_> {
    /// Translates the function once. Clears `is_stable` if it has to be translated again.
    fn function(&mut self) -> Result<(), Diagnostic> {
        let key = self.key;
        let mut values = Vec::new();
        for &ty in std::iter::once(&key.function).chain(&key.args) {
            // A singleton carries no data, so it is not passed.
            let value =
                if ty.is_singleton() { self.out.zeroed(ty) } else { self.out.function.add_param(self.out.block, ty) };
            values.push(self.unwrap_literal(value));
        }
        self.params = values[1..].to_vec();
        if self.code.is_generator {
            self.out.function.add_param(self.out.block, Type::generator_state());
        }
        if let Ok(values) = values.into_iter().map(|value| self.unbox(value)).collect() {
            self.arriving[self.source.entry()] = vec![self.arm(values)];
        }
        self.blocks(0);
        self.finish();
        self.error.take().map_or(Ok(()), Err)
    }

    /// Translates the reachable blocks in reverse postorder, starting at position `first`.
    fn blocks(&mut self, first: usize) {
        for (position, &block) in self.cfg.order().iter().enumerate().skip(first) {
            if self.enter(block).is_ok() {
                _ = self.block(position, 0);
            }
        }
    }

    /// Merges the edges into a source block, and binds its parameters. Diverges if no edge reaches the block.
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

    /// Translates the block at `position` in reverse postorder, starting at its instruction `first`.
    fn block(&mut self, position: usize, first: usize) -> Flow<()> {
        let block = self.cfg.order()[position];
        let data = &self.source[block];
        let mut deferred = Deferred::default();
        for (index, &inst) in data.insts.iter().enumerate().skip(first) {
            let value = match &data.terminator {
                Terminator::Try([_, handler]) if index + 1 == data.insts.len() => {
                    self.translate_in_try(block, inst, handler)
                }
                Terminator::Try(_) => self.translate(inst),
                _ => {
                    let fused = self.device_expression(&data.insts[index..], &mut deferred)?;
                    fused.map_or_else(|| self.translate(inst), Ok)
                }
            }?;
            let value = self.unbox(value)?;
            if self.out.ty(value).parts() > MAX_TYPE_PARTS {
                let error = Diagnostic::over_limit("this value's type has", MAX_TYPE_PARTS as usize, "parts");
                self.error = Some(error.at(self.out.location.span).with_hint("use a list or an array"));
                return Err(Diverged);
            }
            self.note_view(value);
            if self.should_duplicate_tail(value) {
                return self.duplicate_tail(position, index, value);
            }
            self.values[inst] = Some(value);
        }
        match &data.terminator {
            Terminator::Jump(edge) | Terminator::Try([edge, _]) => self.follow(block, edge),
            Terminator::Branch(test, [yes, no]) => {
                let test = self.value(*test);
                self.branch_on(test, |this, holds| this.follow(block, if holds { yes } else { no }));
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

    /// Whether to duplicate the rest of a library function after the current call. That is worthwhile if the call
    /// returned a small union of arrays or NumPy scalars, as `asarray` of a list does.
    fn should_duplicate_tail(&self, result: Value) -> bool {
        const MAX_VARIANTS: usize = 8;
        const MAX_COPIES: usize = 100;
        let is_numpy_type =
            |ty: &Type| matches!(ty.kind(), TypeKind::Array(_) | TypeKind::Scalar(_)) || complex_part(*ty).is_some();
        let is_choice =
            |ty: &Type| (2..=MAX_VARIANTS).contains(&ty.variants().len()) && ty.variants().iter().all(is_numpy_type);
        let ty = self.out.ty(result);
        self.code.kind == CodeKind::Prelude
            && matches!(self.source[self.inst].op, Op::CallValue(_))
            && ty.items().unwrap_or(&[ty]).iter().any(is_choice)
            && self.copies < MAX_COPIES
    }

    /// Translates everything after the current instruction once for each variant of its result. The library branches on
    /// dtypes and numbers of axes, and needs them to be constants.
    fn duplicate_tail(&mut self, position: usize, index: usize, result: Value) -> Flow<()> {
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
        self.arriving = waiting;
        self.copy = own;
        Err(Diverged)
    }

    /// Translates an instruction inside a `try`.
    fn translate_in_try(&mut self, block: Block, inst: Value, handler: &Edge) -> Flow {
        let facts = self.facts.clone();
        let region = self.out.begin_try();
        let result = self.translate(inst);
        if let Some(landing) = self.out.end_try(region) {
            let normal = self.arm(Vec::new());
            self.out.block = landing;
            self.facts = facts;
            self.follow(block, handler);
            self.resume(&normal);
        }
        result
    }

    /// Follows a source edge. A back edge that widens a loop variable's type clears `is_stable`.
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

    /// Computes the result type, and emits the returns and yields that were waiting for it.
    fn finish(&mut self) {
        let exits = std::mem::take(&mut self.exits);
        // Recursive calls have already been typed with the assumed result, so the real one must cover it.
        let assumed = self.context.current().assumed_result;
        let least = if self.code.is_generator { self.join(assumed, Type::none()) } else { assumed };
        let result = exits.iter().fold(least, |all, (arm, _)| self.join(all, self.out.ty(arm.values[0])));
        self.out.function.result = result;
        if let Some((first, _)) =
            exits.first().filter(|(first, _)| exits.iter().all(|(arm, _)| arm.values == first.values))
        {
            self.findings.constant = self.constant_of(first.values[0]).filter(|constant| constant.ty == result);
        }
        for (arm, onward) in exits {
            self.resume(&arm);
            let Ok(value) = self.coerce(arm.values[0], result) else { continue };
            if onward.is_some() {
                self.out.effect(Op::Yield, &[value]);
            }
            self.out.end(onward.map_or(Terminator::Return(value), |block| Terminator::jump(block, &[])));
        }
    }

    fn translate(&mut self, value: Value) -> Flow {
        let inst = &self.source[value];
        self.inst = value;
        self.out.location = inst.location;
        let mut args: Vec<Value> = inst.args.iter().map(|&arg| self.value(arg)).collect();
        self.is_wide = self.needs_big_ints(&args);
        match inst.op {
            Op::Bound(name) => self.bound(name, args[0]),
            Op::GetName(name) => self.get_name(name),
            Op::PeekName(name) => self.peek_name(name),
            Op::SetName(name) => self.set_name(name, args[0]),
            Op::Attribute(name) => self.attribute(args[0], name),
            Op::Apply(op) => self.apply(op, &args),
            Op::CallValue(ref arguments) => {
                self.keep_displays(inst, &mut args);
                self.call_value(args[0], arguments, &args[1..])
            }
            Op::Closure(code) => Ok(self.closure(code, &args)),
            Op::Catch => {
                self.require_host("catch an exception")?;
                let exception = self.out.emit(Op::Catch, &[], Type::exception());
                self.caught(exception)
            }
            Op::Yield => {
                // Wrap the item in a tuple, so that it cannot be mistaken for the `None` that marks the end.
                let item = self.out.tuple(&args);
                let onward = self.out.function.add_block();
                self.exits.push((self.arm(vec![item]), Some(onward)));
                self.out.block = onward;
                Ok(self.out.none())
            }
            ref op => unreachable!("{op} does not reach inference"),
        }
    }
}
