//! Copies small callees into their callers. The library is ordinary functions, so this is what makes `len(a)` or a
//! `range` loop cost nothing.

use cranelift_entity::SecondaryMap;
use jitpad_ir::{
    Attr, Block, CallSite, Callee, Cfg, CodeKind, Diagnostic, Function, FunctionId, Inst, InstBuilder, Location, Loops,
    Op, Terminator, Value,
};
use jitpad_pass::{Analyses, Effect, PassInfo};
use rustc_hash::FxHashSet;

use super::forward_attributes::is_new_instance;
use crate::builtin::{Builtin, TYPED};
use crate::context::PassContext;

inventory::submit!(Builtin::new(INFO, run));

const INFO: PassInfo = PassInfo {
    after: &["generators"],
    ..PassInfo::new("inline", "Copies small functions into their callers", TYPED, Effect::ControlFlow)
};

fn run(function: &mut Function, analyses: &mut Analyses, context: &mut dyn PassContext) -> Result<bool, Diagnostic> {
    if !function.insts().any(|inst| matches!(function[inst].op, Op::Call(Callee::Function(..)))) {
        return Ok(false);
    }
    let is_parallel = context.current().key.mode.options.parallel || context.current().is_staged;
    let in_loop = if is_parallel { SIZE_LIMIT_IN_PRANGE } else { SIZE_LIMIT_IN_LOOP };
    // A function that is being timed must not vanish because its result is unused.
    let is_timing =
        function.callees().filter_map(|id| context.lookup(id)).any(|info| info.attrs.contains(Attr::ReadsClock));
    let is_timed = |callee| is_timing && context.lookup(callee).is_some_and(|info| info.kind != CodeKind::Prelude);
    let body_of = |callee| inlinable(context, callee).filter(|body| !(is_timed(callee) && is_array_expression(body)));
    let loops = analyses.get(function);
    let unvarying = unvarying_calls(function, &loops, context);
    let changed = inline_calls(function, &loops, in_loop, &unvarying, body_of);
    Ok(inline_recursion(function, context.current().id) || changed)
}

/// The most instructions that an inlined callee may have. A larger one is compiled once and shared, to save compile
/// time.
const SIZE_LIMIT: usize = 30;
/// In a caller of more than this size, such as one with pasted data, only tiny callees are inlined outside loops.
const HUGE_CALLER: usize = 1000;
const SIZE_LIMIT_IN_HUGE: usize = 6;
const SIZE_LIMIT_IN_LOOP: usize = 120;
const SIZE_LIMIT_WITH_NEW_INSTANCE: usize = 100;
/// A `prange` loop stays serial unless the elements that its callees write are known, which needs them inlined.
const SIZE_LIMIT_IN_PRANGE: usize = 400;

/// The body of `callee`, if it may be inlined into the current function.
pub fn inlinable(context: &dyn PassContext, callee: FunctionId) -> Option<&Function> {
    let callee =
        context.lookup(callee).filter(|info| info.is_optimised && !info.is_recursive && info.outlined.is_none())?;
    let caller = context.current();
    // A statement runs only once. A user function that it calls gets its own code, which can be reused and inspected.
    if callee.kind == CodeKind::User && caller.kind == CodeKind::Statement && caller.outlined.is_none() {
        return None;
    }
    // Only staged code synchronises arrays with the device before it accesses them.
    if callee.is_staged != caller.is_staged {
        return None;
    }
    // The call may still move to the device with its loop, where the callee compiles differently.
    if callee.is_staged && callee.depends_on_place {
        return None;
    }
    callee
        .inlined_body
        .or(callee.body)
        .filter(|body| !(callee.attrs.contains(Attr::InlineIfCheap) && outweighs_a_call(body)))
}

/// Whether a body is larger than a call, and allocates or calls a raising routine, which makes a call's cost
/// negligible.
fn outweighs_a_call(body: &Function) -> bool {
    let is_heavy = |inst: Value| match body[inst].op {
        Op::Call(Callee::Routine(_)) => body[inst].flags.raises,
        ref op => matches!(op, Op::Allocate(_)),
    };
    body.size() > 4 && body.insts().any(is_heavy)
}

/// Whether a body is an array expression. These get a larger size limit, since only inlining lets them fuse with the
/// caller's.
fn is_array_expression(body: &Function) -> bool {
    const SIZE_LIMIT: usize = 200;
    body.size() <= SIZE_LIMIT
        && body.insts().any(|inst| body[inst].elementwise().is_some())
        && body.insts().all(|inst| body[inst].op != Op::Poll)
}

/// Inlines a small recursive function into itself once. This halves the number of calls, and avoids calls for base
/// cases.
fn inline_recursion(function: &mut Function, own: FunctionId) -> bool {
    const SIZE_LIMIT: usize = 200;
    let calls = function.callees().filter(|&callee| callee == own).count();
    let checks_stack = function.insts().any(|inst| function[inst].op == Op::CheckStack);
    if calls == 0 || calls * function.size() > SIZE_LIMIT || !checks_stack {
        return false;
    }
    let mut body = function.clone();
    for block in body.layout.clone() {
        body[block].insts.retain(|&inst| function[inst].op != Op::CheckStack);
    }
    inline_where(function, |_, _, callee| (callee == own).then_some(&body))
}

fn inline_calls<'c>(
    function: &mut Function,
    loops: &Loops,
    limit_in_loop: usize,
    excluded: &FxHashSet<Value>,
    body_of: impl Fn(FunctionId) -> Option<&'c Function>,
) -> bool {
    let outside = if function.size() > HUGE_CALLER { SIZE_LIMIT_IN_HUGE } else { SIZE_LIMIT };
    let in_loop: FxHashSet<Block> = loops.iter().flat_map(|around| around.blocks.iter().copied()).collect();
    let with_new_instances = calls_with_new_instances(function, &body_of);
    inline_where(function, |block, call, callee| {
        let limit = if in_loop.contains(&block) { limit_in_loop } else { outside };
        let limit = if with_new_instances.contains(&call) { limit.max(SIZE_LIMIT_WITH_NEW_INSTANCE) } else { limit };
        let fits = |body: &&Function| body.size() <= limit || is_array_expression(body);
        body_of(callee).filter(|body| fits(body) && !excluded.contains(&call))
    })
}

/// The calls to functions that share a loop between threads, with arguments that no loop around the call changes. No
/// outer loop could be shared instead, so inlining would only compile the inner one again for each call.
fn unvarying_calls(function: &Function, loops: &Loops, context: &dyn PassContext) -> FxHashSet<Value> {
    let shares_a_loop = |callee| context.lookup(callee).is_some_and(|info| info.inlined_body.is_some());
    let mut calls: FxHashSet<Value> =
        function.insts().filter(|&inst| function[inst].callee().is_some_and(shares_a_loop)).collect();
    if calls.is_empty() || context.current().key.mode.options.parallel {
        return FxHashSet::default();
    }
    for body in loops.iter() {
        let blocks = body.blocks.iter().map(|&block| &function[block]);
        let own: FxHashSet<Value> = blocks.flat_map(|block| block.params.iter().chain(&block.insts)).copied().collect();
        calls.retain(|&call| !own.contains(&call) || !function[call].args.iter().any(|arg| own.contains(arg)));
    }
    calls
}

/// The first calls that return a new instance or are given one, since inlining them may save allocating it.
fn calls_with_new_instances<'c>(
    function: &Function,
    body_of: impl Fn(FunctionId) -> Option<&'c Function>,
) -> FxHashSet<Value> {
    let mut new = FxHashSet::default();
    let mut calls = FxHashSet::default();
    let mut room = HUGE_CALLER.saturating_sub(function.size());
    for inst in function.insts() {
        let body =
            function[inst].callee().and_then(&body_of).filter(|body| body.size() <= SIZE_LIMIT_WITH_NEW_INSTANCE);
        let Some(body) = body.filter(|body| body.size() <= room) else { continue };
        let is_given_one = function[inst].args.iter().any(|arg| new.contains(arg) || is_new_instance(function, *arg));
        let returns =
            |&block: &Block| matches!(body[block].terminator, Terminator::Return(it) if is_new_instance(body, it));
        if is_given_one || body.layout.iter().any(returns) {
            new.extend(function.ty(inst).instance().map(|_| inst));
            calls.insert(inst);
            room -= body.size();
        }
    }
    calls
}

/// Inlines each call for which `body_of` returns a body. Returns whether there were any.
fn inline_where<'c>(
    function: &mut Function,
    body_of: impl Fn(Block, Value, FunctionId) -> Option<&'c Function>,
) -> bool {
    let mut changed = false;
    for block in function.layout.clone() {
        let small_callee = |function: &Function, inst: Value| body_of(block, inst, function[inst].callee()?);
        if !function[block].insts.iter().any(|&inst| small_callee(function, inst).is_some()) {
            continue;
        }
        changed = true;
        let (mut out, insts, terminator) = InstBuilder::rewriting(function, block);
        for inst in insts {
            out.function.resolve_args(inst);
            match small_callee(out.function, inst) {
                Some(callee) => splice(&mut out, inst, callee),
                None => out.place(inst),
            }
        }
        out.end(terminator);
    }
    function.apply_replacements();
    changed
}

/// Appends a copy of `callee` in place of `call`, and leaves the builder at the point where the callee returns.
pub fn splice(out: &mut InstBuilder<'_>, call: Value, callee: &Function) {
    let Inst { args, location, .. } = out.function[call].clone();
    let mut copy =
        Copier { callee, values: SecondaryMap::new(), call: location, call_sites: Vec::new(), this_call: None };
    for (&param, arg) in callee.params().iter().zip(args) {
        copy.values[param] = Some(arg);
    }
    for &inner in callee.call_sites.values() {
        let inner = copy.location(out.function, inner);
        copy.call_sites.push(out.function.call_sites.push(inner));
    }

    if let ([only], Terminator::Return(result)) = (&callee.layout[..], &callee[callee.entry()].terminator) {
        copy.insts(out, *only);
        let result = copy.value(out.function, *result);
        return out.function.replace(call, result);
    }

    let cfg = Cfg::new(callee);
    let mut blocks = SecondaryMap::with_default(out.block);
    for &block in &cfg.order()[1..] {
        blocks[block] = out.function.add_block();
        for &param in &callee[block].params {
            copy.values[param] = Some(out.function.add_param(blocks[block], callee.ty(param)));
        }
    }
    let after = out.function.add_block();
    let outer_handler = out.handler.clone();
    for &block in cfg.order() {
        let is_caught = matches!(callee[block].terminator, Terminator::Try(_));
        out.block = blocks[block];
        if is_caught {
            out.split_if_may_raise();
        }
        out.handler = outer_handler.clone().filter(|_| !is_caught);
        copy.insts(out, block);
        let mut terminator = callee[block].terminator.clone();
        for operand in terminator.operands_mut() {
            *operand = copy.value(out.function, *operand);
        }
        for edge in terminator.edges_mut() {
            edge.block = blocks[edge.block];
        }
        out.end(match terminator {
            Terminator::Return(result) => Terminator::jump(after, &[result]),
            other => other,
        });
    }
    out.block = after;
    out.handler = outer_handler;
    let result = out.function.add_param(after, callee.result);
    out.function.replace(call, result);
}

/// Maps a callee's values and locations into its caller.
struct Copier<'c> {
    callee: &'c Function,
    values: SecondaryMap<Value, Option<Value>>,
    call: Location,
    call_sites: Vec<CallSite>,
    this_call: Option<CallSite>,
}

impl Copier<'_> {
    fn value(&self, caller: &mut Function, value: Value) -> Value {
        match self.callee.as_constant(value) {
            Some(constant) => caller.constant(constant.clone()),
            None => self.values[value].expect("a value is copied before its uses"),
        }
    }

    /// Maps a location into the caller. Library instructions take the call's location, and user instructions gain a
    /// frame.
    fn location(&mut self, caller: &mut Function, inner: Location) -> Location {
        let inlined_at = match inner.inlined_at {
            Some(call) => self.call_sites[call.as_u32() as usize],
            None if inner.span.is_none() => return self.call,
            None => *self.this_call.get_or_insert_with(|| caller.call_sites.push(self.call)),
        };
        Location { span: inner.span, inlined_at: Some(inlined_at) }
    }

    fn insts(&mut self, out: &mut InstBuilder<'_>, block: Block) {
        for &value in &self.callee[block].insts {
            let mut inst = self.callee[value].clone();
            for arg in &mut inst.args {
                *arg = self.value(out.function, *arg);
            }
            inst.location = self.location(out.function, inst.location);
            self.values[value] = Some(out.push(inst, self.callee.ty(value)));
        }
    }
}
