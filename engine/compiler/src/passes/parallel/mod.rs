//! Makes a function of each `prange` loop whose rounds can run in any order, for `expand` to share between threads.
//!
//! The rounds may pass nothing on but reductions, and may write nothing that they share but arrays. Whether those writes
//! keep apart shows only when the arrays are known, so a check before the loop picks between a parallel call and a plain
//! one. Any other loop stays as it is, and `:loops` says why.
//!
//! On a device's target every `prange` loop becomes a function, which `offload` makes a kernel of.

mod footprints;
mod reductions;
mod steady;
mod whole;

use indexmap::IndexSet;
use jitpad_ir::{
    Block, Callee, Cfg, CompareOp, Diagnostic, Dominators, Edge, Flags, Function, Location, Loop, Loops, Op, Scalar,
    Span, Terminator, Type, Value,
};
use jitpad_pass::{Effect, PassInfo};
use rustc_hash::{FxHashMap, FxHashSet};

use super::counted::{Counted, add_preheader};
use super::effects::Tracer;
use super::{Builtin, TYPED};
use crate::cursor::Cursor;
use crate::syntax::CodeKind;
use crate::{Compiler, Part, Place};
pub use reductions::Reduction;

pub const PASS: Builtin = Builtin {
    info: PassInfo {
        after: &["generators"],
        before: &["expand"],
        ..PassInfo::new("parallelize", "Moves the rounds of a prange loop to a function", TYPED, Effect::ControlFlow)
    },
    run: |function, _, compiler| {
        let mut changed = false;
        // The library's `prange` keeps its mark, for its callers to inline.
        while let Some(test) = marked_test(function).filter(|_| compiler.current().code.kind != CodeKind::Prelude) {
            (function[test].flags.parallel, changed) = (false, true);
            let at = function[test].location;
            let mut remark = parallelize(function, test, compiler)?;
            if let (Err(why), true) = (&remark, compiler.current().is_staged) {
                remark = keep_on_device(function, test, why, compiler)?;
            }
            compiler.remark(at, remark.unwrap_or_else(|why| format!("not parallel: {why}")));
        }
        Ok(changed)
    },
};

#[derive(Clone)]
pub struct Prange {
    pub reductions: Vec<Reduction>,
    /// Whether a round has no loop or call of its own, so that only thousands of them are worth sharing.
    pub is_light: bool,
    /// Where the loop is, innermost frame first.
    pub frames: Vec<Span>,
}

/// Why a loop stays serial.
type Refusal = String;

/// A loop, with the blocks in which its rounds raise.
struct Rounds {
    header: Block,
    counted: Counted,
    /// The header first.
    blocks: Vec<Block>,
    inside: FxHashSet<Value>,
    /// The header's parameters but for the counter.
    carried: Vec<Value>,
}

/// The outermost comes first.
fn marked_test(function: &Function) -> Option<Value> {
    let is_marked = |&inst: &Value| function[inst].flags.parallel && matches!(function[inst].op, Op::Compare(_));
    function.insts().find(is_marked)?;
    Cfg::new(function).order().iter().flat_map(|&block| function[block].insts.iter().copied()).find(is_marked)
}

fn parallelize(
    function: &mut Function,
    test: Value,
    compiler: &mut Compiler,
) -> Result<Result<String, Refusal>, Diagnostic> {
    let (rounds, prange, check) = match analyse(function, test, compiler) {
        Ok(found) => found,
        Err(why) => return Ok(Err(why)),
    };
    let (mut body, captures) = extract(function, &rounds);
    body.signature =
        format!("{}, prange at {}", function.signature, compiler.line_of(function, function[test].location));
    let is_staged = compiler.current().is_staged;
    let mut remark = String::from(if is_staged { "parallel, as a kernel" } else { "parallel" });
    if !prange.reductions.is_empty() {
        let kinds: Vec<&str> = prange.reductions.iter().map(|reduction| reduction.name()).collect();
        remark += &format!(", reducing by {}", kinds.join(", "));
    }
    if function.as_constant(check.passes).is_none() {
        remark += ", unless a check finds that its rounds overlap";
    }
    let name = body.name;
    let result = body.result;
    let part = Part::Rounds(prange);
    let id = if is_staged { compiler.set_aside(body, part) } else { compiler.outline(body, part)? };
    call_instead(function, &rounds, &check, Callee::Function(id, name), &captures, result);
    Ok(Ok(remark))
}

/// A staged loop that `parallelize` has refused does not stay on the host. At worst one thread of the device runs it.
fn keep_on_device(
    function: &mut Function,
    test: Value,
    why: &str,
    compiler: &mut Compiler,
) -> Result<Result<String, Refusal>, Diagnostic> {
    if compiler.current().code.is_generator {
        return Err(compiler.refusal("run a loop of a generator", function.frames(function[test].location)));
    }
    let cfg = Cfg::new(function);
    let dominators = Dominators::new(&cfg);
    let loops = Loops::new(&cfg, &dominators);
    let Some(body) = loops.iter().find(|body| function[body.header].terminator.subject() == Some(test)) else {
        return Ok(Err("it never comes to a second round".into()));
    };
    if let Some(rounds) = Rounds::of(function, &cfg, &dominators, body)
        && let Some(remark) = steady::parallelize_once_steady(function, test, &rounds, compiler)?
    {
        return Ok(Ok(remark));
    }
    whole::outline(function, test, body, compiler)?;
    Ok(Err(format!("{why}, so it is a kernel of one thread")))
}

fn analyse(
    function: &mut Function,
    test: Value,
    compiler: &Compiler,
) -> Result<(Rounds, Prange, footprints::Check), Refusal> {
    let current = compiler.current();
    match current.key.mode {
        mode if mode.place != Place::Host => return Err("it is inside a kernel".into()),
        mode if !mode.options.parallel && !current.is_staged => {
            return Err("its function lacks @njit(parallel=True)".into());
        }
        _ if current.part().is_some() => return Err("it is inside a parallel loop".into()),
        _ if current.code.is_generator => return Err("it is inside a generator".into()),
        _ => {}
    }
    let cfg = Cfg::new(function);
    let dominators = Dominators::new(&cfg);
    let loops = Loops::new(&cfg, &dominators);
    let body = loops.iter().find(|body| function[body.header].terminator.subject() == Some(test));
    let rounds = body.and_then(|body| Rounds::of(function, &cfg, &dominators, body));
    let rounds = rounds.ok_or("it can end early, or is not a plain loop over the prange")?;
    let reduction = |&param: &Value| reductions::recognise(function, &rounds, param, current.is_staged);
    let reductions = rounds.carried.iter().map(reduction).collect::<Option<Vec<_>>>();
    let reductions = reductions.ok_or("a variable passes from round to round, and is no sum, product or extreme")?;

    let outside: Vec<Value> = rounds.uses_from_outside(function).into_iter().collect();
    let effects = Tracer::new(compiler).trace(function, &rounds.blocks, &outside);
    let blame = |function: &Function, (inst, what): (Value, &str)| {
        format!("{} {what}", compiler.line_of(function, function[inst].location))
    };
    effects.obstacle.map_or(Ok(()), |obstacle| Err(blame(function, obstacle)))?;
    let is_heavy = |&inst: &Value| match function[inst].op {
        Op::Call(_) => !function[inst].flags.pure,
        ref op => matches!(op, Op::Sweep(_) | Op::Allocate(_)),
    };
    let is_light = body.is_some_and(|body| {
        body.is_innermost && !body.blocks.iter().any(|&block| function[block].insts.iter().any(is_heavy))
    });
    let check = footprints::check(function, &rounds, &loops, &effects, &outside).map_err(|it| blame(function, it))?;
    Ok((rounds, Prange { reductions, is_light, frames: function.frames(function[test].location) }, check))
}

impl Rounds {
    fn of(function: &Function, cfg: &Cfg, dominators: &Dominators, body: &Loop) -> Option<Rounds> {
        let header = body.header;
        let counted = Counted::recognise(function, body)?;
        let first = function[header].terminator.edges()[0].block;
        let is_within = |&block: &Block| block == header || dominators.dominates(first, block);
        let blocks: Vec<Block> = cfg.order().iter().copied().filter(is_within).collect();
        let stays = |&block: &Block| {
            let terminator = &function[block].terminator;
            !matches!(terminator, Terminator::Return(_)) && terminator.edges().iter().all(|edge| is_within(&edge.block))
        };
        let defined = |&block: &Block| function[block].params.iter().chain(&function[block].insts).copied();
        let mut carried = function[header].params.clone();
        carried.remove(counted.counter);
        // Anything else that the header computes could be used after the loop.
        (function[header].insts.len() == 1 && blocks[1..].iter().all(stays)).then(|| Rounds {
            inside: blocks.iter().flat_map(defined).collect(),
            header,
            counted,
            blocks,
            carried,
        })
    }

    fn counter(&self, function: &Function) -> Value {
        function[self.header].params[self.counted.counter]
    }

    fn uses_from_outside(&self, function: &Function) -> IndexSet<Value> {
        let operands = self.blocks[1..].iter().flat_map(|&block| {
            let insts = function[block].insts.iter().flat_map(|&inst| function[inst].args.iter().copied());
            insts.chain(function[block].terminator.operands())
        });
        let entering = function[self.header].terminator.edges()[0].args.iter().copied();
        let is_outside = |value: &Value| !self.inside.contains(value) && function.as_constant(*value).is_none();
        operands.chain(entering).filter(is_outside).collect()
    }
}

/// The function for the rounds, and the values that it captures. It keeps their numbers, so dumps of both compare.
fn extract(function: &Function, rounds: &Rounds) -> (Function, Vec<Value>) {
    let mut body = function.clone();
    let entry = body.add_block();
    let exit = body.add_block();
    let [start, stop] = [(); 2].map(|()| body.add_param(entry, Type::int()));
    let mut entering: Vec<Value> = rounds.carried.iter().map(|&old| body.add_param(entry, function.ty(old))).collect();
    entering.insert(rounds.counted.counter, start);

    let mut renamed = FxHashMap::default();
    let mut captures = Vec::new();
    let mut out = Cursor::new(&mut body, entry);
    for value in rounds.uses_from_outside(function) {
        capture(&mut out, value, &mut renamed, &mut captures);
    }
    out.end(Terminator::jump(rounds.header, &entering));
    out.block = exit;
    let totals = out.tuple(&rounds.carried);
    out.end(Terminator::Return(totals));

    let rename = |value: &mut Value| *value = renamed.get(value).copied().unwrap_or(*value);
    for &block in &rounds.blocks {
        for &inst in function[block].insts.iter() {
            body[inst].args.iter_mut().for_each(rename);
        }
        body[block].terminator.operands_mut().for_each(rename);
    }
    body[function[rounds.header].insts[0]].args[1] = stop;
    body[rounds.header].terminator.edges_mut()[1] = exit.into();
    body.layout = [&[entry], &rounds.blocks[..], &[exit]].concat();
    body.result = body.ty(totals);
    (body, captures)
}

/// Makes a value a parameter. An address is computed anew from its array, which the caller then keeps alive.
fn capture(
    out: &mut Cursor<'_>,
    value: Value,
    renamed: &mut FxHashMap<Value, Value>,
    captures: &mut Vec<Value>,
) -> Value {
    if let Some(known) = renamed.get(&value).copied().or(out.function.as_constant(value).map(|_| value)) {
        return known;
    }
    let ty = out.ty(value);
    let new = match out.function.as_inst(value).filter(|inst| inst.op.is_pure() && ty == Scalar::Ptr.into()).cloned() {
        Some(mut inst) => {
            for arg in inst.args.iter_mut() {
                *arg = capture(out, *arg, renamed, captures);
            }
            out.push(inst, ty)
        }
        None => {
            captures.push(value);
            out.function.add_param(out.block, ty)
        }
    };
    renamed.insert(value, new);
    new
}

/// The header keeps its parameters, which now come from the call, and goes straight to what follows the loop.
fn call_instead(
    function: &mut Function,
    rounds: &Rounds,
    check: &footprints::Check,
    callee: Callee,
    captures: &[Value],
    result: Type,
) {
    let header = rounds.header;
    let Counted { counter, start, stop, .. } = rounds.counted;
    let (preheader, mut initial) = add_preheader(function, &[rounds.counted.entry], header);
    initial.remove(counter);
    let args = [&[start, stop], &initial[..], captures].concat();
    function[preheader].terminator = Terminator::jump(check.block, &[]);

    // The rounds' instructions name their own lines, so the call adds no frame.
    let mut out = Cursor { location: Location::default(), ..Cursor::new(function, check.block) };
    let serial = out.fork(check.passes);
    for (block, parallel) in [(out.block, true), (serial, false)] {
        out.block = block;
        let totals = out.call(callee, &args, Flags { raises: true, parallel, ..Flags::default() }, result);
        let mut totals = out.fields(totals);
        totals.insert(counter, out.pick(CompareOp::Gt, start, stop));
        out.end(Terminator::jump(header, &totals));
    }
    skip_loop(function, header);
}

fn skip_loop(function: &mut Function, header: Block) {
    let after: Edge = function[header].terminator.edges()[1].clone();
    function[header].terminator = Terminator::Jump(after);
    function.layout = Cfg::new(function).order().to_vec();
}
