//! Parallelises a loop whose sum changes type, as `total = 0` does in undecorated code when the first float is added.
//!
//! Iterations run in order, in batches that double in size, until every such variable has reached a type that it then
//! keeps. The rest run in a *type-stable* copy of the loop, which has no unions and whose sums are ordinary reductions.

use jitpad_ir::{
    BinaryOp, Block, Callee, Cfg, CompareOp, Diagnostic, Edge, Flags, Function, Inst, InstBuilder, Location, Op,
    Terminator, Type, Value,
};
use rustc_hash::FxHashMap;

use super::outline::parallelize;
use super::parallel_loop::{ParallelLoop, extract, skip_loop};
use crate::context::{PassContext, line_of};
use crate::outlined::{Outlined, Prange};
use crate::passes::dce::remove_dead_code;
use crate::passes::fold::fold_all;
use crate::passes::inline::splice;
use crate::passes::simplify_cfg::simplify_fully;
use crate::transform::add_preheader;

/// The variant that each union is known to hold, or `None` if it may hold several. Unreachable values are absent.
type Variants = FxHashMap<Value, Option<Type>>;

/// Parallelises the loop and returns its remark. Returns `None`, with the function unchanged, if that is not possible.
pub(super) fn parallelize_once_stable(
    function: &mut Function,
    test: Value,
    parallel_loop: &ParallelLoop,
    context: &mut dyn PassContext,
) -> Result<Option<String>, Diagnostic> {
    let (mut changing, captures) = extract(function, parallel_loop);
    let unions = (0..parallel_loop.carried.len()).filter(|&at| function.ty(parallel_loop.carried[at]).is_union());
    let lasting = |at: usize| {
        let first = changing.params()[2 + at];
        let carried = parallel_loop.carried[at];
        let lasts = |&variant: &Type| variants(&changing, &[(first, variant)]).get(&carried) == Some(&Some(variant));
        function.ty(carried).variants().iter().copied().find(lasts).map(|variant| (at, variant))
    };
    let Some(lasting) = unions.map(lasting).collect::<Option<Vec<_>>>().filter(|all| !all.is_empty()) else {
        return Ok(None);
    };
    let mut stable = changing.clone();
    narrow(&mut stable, &lasting.iter().map(|&(at, variant)| (changing.params()[2 + at], variant)).collect::<Vec<_>>());
    clean_up(&mut stable);
    let Ok(remark) = parallelize(&mut stable, test, context)? else { return Ok(None) };

    let at = function[test].location;
    changing.signature =
        format!("{}, start of prange at {}", function.signature, line_of(context.sources(), function, at));
    let part = Outlined::Iterations(Prange {
        reductions: Vec::new(),
        is_implicit: false,
        is_light: false,
        frames: function.frames(at),
    });
    let name = changing.name;
    let callee = Callee::Function(context.set_aside(changing, part), name);
    call_both(function, parallel_loop, &lasting, callee, &stable, &captures);
    Ok(Some(remark + "; its first rounds run in one thread, until the variables keep their types"))
}

/// Folds away the tests and conversions of the unions that have been narrowed.
fn clean_up(function: &mut Function) {
    fold_all(function, &Cfg::new(function));
    simplify_fully(function);
    fold_all(function, &Cfg::new(function));
    remove_dead_code(function);
    simplify_fully(function);
}

/// Propagates the variants of unions from the parameters in `given`, following only the branches that can be taken.
fn variants(function: &Function, given: &[(Value, Type)]) -> Variants {
    let mut known: Variants = function.params().iter().map(|&param| (param, None)).collect();
    known.extend(given.iter().map(|&(param, variant)| (param, Some(variant))));
    let cfg = Cfg::new(function);
    let mut reached = vec![function.entry()];
    let mut before = None;
    while before.replace((known.clone(), reached.len())) != Some((known.clone(), reached.len())) {
        for &block in cfg.order() {
            if !reached.contains(&block) {
                continue;
            }
            for &inst in &function[block].insts {
                match function[inst].op {
                    Op::Retag => join(function, &mut known, inst, &function[inst].args),
                    Op::Select => join(function, &mut known, inst, &function[inst].args[1..]),
                    _ => {}
                }
            }
            for edge in open_edges(function, &known, block) {
                if !reached.contains(&edge.block) {
                    reached.push(edge.block);
                }
                let passed = function[edge.block].params.iter().zip(&edge.args);
                for (&param, &arg) in passed {
                    join(function, &mut known, param, &[arg]);
                }
            }
        }
    }
    known
}

fn variant_of(function: &Function, known: &Variants, value: Value) -> Option<Type> {
    let ty = function.ty(value);
    if ty.is_union() { known.get(&value).copied().flatten() } else { Some(ty) }
}

fn join(function: &Function, known: &mut Variants, value: Value, sources: &[Value]) {
    for &source in sources.iter().filter(|_| function.ty(value).is_union()) {
        let new = variant_of(function, known, source);
        known.entry(value).and_modify(|old| *old = new.filter(|_| new == *old)).or_insert(new);
    }
}

/// The edges that a block can take, given the known variants.
fn open_edges<'f>(function: &'f Function, known: &Variants, block: Block) -> &'f [Edge] {
    let terminator = &function[block].terminator;
    let test = terminator.subject().filter(|_| matches!(terminator, Terminator::Branch(..)));
    let holds = test.and_then(|test| function.as_inst(test)).and_then(|test| match test.op {
        Op::Holds(wanted) => variant_of(function, known, test.args[0]).map(|variant| variant == wanted),
        _ => None,
    });
    holds.map_or(terminator.edges(), |holds| &terminator.edges()[usize::from(!holds)..][..1])
}

/// Narrows each block parameter and `select` that holds only one variant to that type. Its uses get a `retag` back to
/// the union, which lets them fold.
fn narrow(function: &mut Function, given: &[(Value, Type)]) {
    let known = variants(function, given);
    let is_join = |value: Value| match function.as_inst(value) {
        Some(inst) => inst.op == Op::Select,
        None => !function.params().contains(&value),
    };
    let joins = known.iter().filter(|&(&value, _)| is_join(value));
    let narrowed: FxHashMap<Value, (Type, Type)> =
        joins.filter_map(|(&value, &variant)| Some((value, (function.ty(value), variant?)))).collect();
    for (&value, &(_, variant)) in &narrowed {
        function.set_type(value, variant);
    }
    // Converts `value` for `user`. A different variant can only arrive along an edge that is never taken.
    let convert = |out: &mut InstBuilder<'_>, value: Value, user: Option<Value>| match (
        user.and_then(|user| narrowed.get(&user)),
        narrowed.get(&value),
    ) {
        (Some(&(_, variant)), _) if variant_of(out.function, &known, value) != Some(variant) => out.zeroed(variant),
        (Some(&(_, ty)), _) | (None, Some(&(ty, _))) => out.emit(Op::Retag, &[value], ty),
        (None, None) => value,
    };
    for block in function.layout.clone() {
        let insts = std::mem::take(&mut function[block].insts);
        let mut terminator = function[block].terminator.clone();
        let mut out = InstBuilder::new(function, block);
        for inst in insts {
            for at in 0..out.function[inst].args.len() {
                let arg = out.function[inst].args[at];
                out.function[inst].args[at] = convert(&mut out, arg, Some(inst).filter(|_| at > 0));
            }
            out.place(inst);
        }
        for edge in terminator.edges_mut() {
            let params = out.function[edge.block].params.clone();
            for (arg, param) in edge.args.iter_mut().zip(params) {
                *arg = convert(&mut out, *arg, Some(param));
            }
        }
        out.end(terminator);
    }
}

/// Replaces the loop by calls to `changing` until the types are stable, and then by an inlined copy of `stable`.
/// `lasting` has the position of each union among the carried variables, and the variant that it ends up keeping.
fn call_both(
    function: &mut Function,
    parallel_loop: &ParallelLoop,
    lasting: &[(usize, Type)],
    changing: Callee,
    stable: &Function,
    captures: &[Value],
) {
    let counter = parallel_loop.counted.counter;
    let stop = parallel_loop.counted.stop;
    let flags = Flags { raises: true, ..Flags::default() };
    let (preheader, mut initial) = add_preheader(function, &[parallel_loop.counted.entry], parallel_loop.header);
    let start = initial.remove(counter);
    let probe = function.add_block();
    let [next, length] = [(); 2].map(|()| function.add_param(probe, Type::int()));
    let carried: Vec<Value> = initial.iter().map(|&value| function.add_param(probe, function.ty(value))).collect();
    let mut out = InstBuilder::new(function, preheader);
    let one = out.int(1);
    out.end(Terminator::jump(probe, &[&[start, one], &initial[..]].concat()));

    out.block = probe;
    let has_more = out.compare(CompareOp::Lt, next, stop);
    let finished = out.fork(has_more);
    let mut is_stable = out.bool(true);
    for &(at, variant) in lasting {
        let holds = out.test(Op::Holds(variant), &[carried[at]]);
        is_stable = out.binary(BinaryOp::And, is_stable, holds);
    }
    let in_order = out.fork(is_stable);
    let call = Inst::new(Op::Call(changing), &[&[next, stop], &carried[..], captures].concat(), Location::default());
    let call = out.function.create(call, stable.result);
    splice(&mut out, call, stable);
    let totals = out.fields(out.function.resolve(call));
    out.end(Terminator::jump(probe, &[&[stop, length], &totals[..]].concat()));

    out.block = in_order;
    let left = out.binary(BinaryOp::Sub, stop, next);
    let end = out.binary(BinaryOp::Add, next, length);
    let fits = out.is_below(length, left);
    let end = out.select(fits, end, stop);
    let longer = out.binary(BinaryOp::Add, length, length);
    let totals = out.call(changing, &[&[next, end], &carried[..], captures].concat(), flags, stable.result);
    let totals = out.fields(totals);
    out.end(Terminator::jump(probe, &[&[end, longer], &totals[..]].concat()));

    out.block = finished;
    out.end(Terminator::jump(parallel_loop.header, &[&carried[..counter], &[next], &carried[counter..]].concat()));
    skip_loop(function, parallel_loop.header);
    function.apply_replacements();
}
