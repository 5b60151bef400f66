//! Simplifies the control-flow graph, by removing redundant blocks, edges and block parameters.

use cranelift_entity::SecondaryMap;
use jitpad_ir::{Block, Cfg, Diagnostic, Edge, Function, InstBuilder, Op, Scalar, Stage, Terminator, UnaryOp, Value};
use jitpad_pass::{Analyses, Effect, PassInfo};

use crate::builtin::Builtin;
use crate::context::PassContext;

inventory::submit!(Builtin::new(INFO, run));

const INFO: PassInfo = PassInfo::new(
    "simplify-cfg",
    "Removes decided branches, empty and unreachable blocks, and needless block parameters",
    &[Stage::Untyped, Stage::Typed, Stage::Lowered],
    Effect::ControlFlow,
);

fn run(function: &mut Function, _: &mut Analyses, _: &mut dyn PassContext) -> Result<bool, Diagnostic> {
    Ok(simplify_fully(function))
}

/// Simplifies until nothing more changes, and returns whether anything did.
pub fn simplify_fully(function: &mut Function) -> bool {
    let mut changed = false;
    while simplify(function) {
        changed = true;
    }
    changed
}

fn simplify(function: &mut Function) -> bool {
    let mut changed = false;
    for index in 0..function.layout.len() {
        changed |= simplify_terminator(function, function.layout[index]);
    }
    if function.layout.len() == 1 {
        return changed;
    }
    let cfg = Cfg::new(function);
    changed |= function.layout != cfg.order();
    function.layout = cfg.order().to_vec();
    changed |= remove_trivial_params(function);
    changed |= merge_blocks(function, &cfg);
    changed || skip_empty_blocks(function, &cfg)
}

fn simplify_terminator(function: &mut Function, block: Block) -> bool {
    let data = &function[block];
    let simpler = match &data.terminator {
        Terminator::Try([ok, _]) if !data.insts.last().is_some_and(|&last| function[last].may_raise()) => {
            Terminator::Jump(ok.clone())
        }
        Terminator::Branch(test, [yes, no]) => match (function.as_integer(*test), function.as_inst(*test)) {
            (Some(truth), _) => Terminator::Jump(if truth != 0 { yes } else { no }.clone()),
            (_, Some(not)) if not.op == Op::Unary(UnaryOp::Not) => {
                Terminator::Branch(not.args[0], [no.clone(), yes.clone()])
            }
            _ if yes.block == no.block && can_select(function, yes, no) => {
                select_arguments(function, block, *test, yes.clone(), no.clone())
            }
            _ => return false,
        },
        _ => return false,
    };
    function[block].terminator = simpler;
    true
}

/// Whether two edges to one block can become one edge with `select`s as arguments. References are excluded, since
/// `refcount` would not know which of the two is moved.
pub(super) fn can_select(function: &Function, yes: &Edge, no: &Edge) -> bool {
    let is_plain = |value| function.ty(value).scalar().is_some_and(|scalar| scalar != Scalar::Ref);
    yes.args.iter().zip(&no.args).all(|(&a, &b)| a == b || function.stage != Stage::Untyped && is_plain(a))
}

fn select_arguments(function: &mut Function, block: Block, test: Value, mut yes: Edge, no: Edge) -> Terminator {
    let location = function.as_inst(test).map(|inst| inst.location).unwrap_or_default();
    let mut out = InstBuilder { location, ..InstBuilder::new(function, block) };
    for (arg, &other) in yes.args.iter_mut().zip(&no.args).filter(|(a, b)| **a != **b) {
        *arg = out.select(test, *arg, other);
    }
    Terminator::Jump(yes)
}

/// Replaces each parameter that only ever gets one value. Every block of the layout must be reachable.
pub fn remove_trivial_params(function: &mut Function) -> bool {
    /// The distinct arguments that are passed for a parameter.
    #[derive(Clone, Copy, Default)]
    enum Incoming {
        #[default]
        Nothing,
        One(Value),
        Many,
    }
    let mut incoming = SecondaryMap::<Value, Incoming>::new();
    for edge in function.layout.iter().flat_map(|&block| function[block].terminator.edges()) {
        for (&arg, &param) in edge.args.iter().zip(&function[edge.block].params).filter(|(arg, param)| arg != param) {
            incoming[param] = match incoming[param] {
                Incoming::Nothing => Incoming::One(arg),
                Incoming::One(other) if other == arg => Incoming::One(arg),
                _ => Incoming::Many,
            };
        }
    }
    let mut found = false;
    for (param, &incoming) in incoming.iter() {
        if let Incoming::One(value) = incoming {
            function.replace(param, value);
            found = true;
        }
    }
    if found {
        retain_params(function, |param| !matches!(incoming[param], Incoming::One(_)));
    }
    function.apply_replacements()
}

/// Drops block parameters, other than the function's own, and the arguments passed for them.
pub fn retain_params(function: &mut Function, keep: impl Fn(Value) -> bool) {
    for index in 0..function.layout.len() {
        let block = function.layout[index];
        let mut terminator = std::mem::take(&mut function[block].terminator);
        for edge in terminator.edges_mut() {
            let mut params = function[edge.block].params.iter();
            edge.args.retain(|_| params.next().is_some_and(|&param| keep(param)));
        }
        function[block].terminator = terminator;
    }
    for index in 1..function.layout.len() {
        let block = function.layout[index];
        function[block].params.retain(|&param| keep(param));
    }
}

/// Merges into each block the successor that has no other predecessor.
fn merge_blocks(function: &mut Function, cfg: &Cfg) -> bool {
    let mut merged = SecondaryMap::<Block, bool>::new();
    for &block in cfg.order() {
        let mut raises = function[block].insts.iter().any(|&inst| function[inst].may_raise());
        while let Terminator::Jump(Edge { block: next, .. }) = function[block].terminator {
            // Merging must not make a `try` catch the error of an earlier instruction.
            let would_catch = raises && matches!(function[next].terminator, Terminator::Try(_));
            if cfg.predecessors(next).len() > 1 || !function[next].params.is_empty() || would_catch {
                break;
            }
            let tail = std::mem::take(&mut function[next]);
            raises |= tail.insts.iter().any(|&inst| function[inst].may_raise());
            function[block].insts.extend(tail.insts);
            function[block].terminator = tail.terminator;
            merged[next] = true;
        }
    }
    let count = function.layout.len();
    function.layout.retain(|&block| !merged[block]);
    function.layout.len() != count
}

/// Threads edges through empty blocks whose outgoing edge is known.
fn skip_empty_blocks(function: &mut Function, cfg: &Cfg) -> bool {
    let mut uses = SecondaryMap::<Value, u32>::new();
    for &block in &function.layout {
        let operands = function[block].insts.iter().flat_map(|&inst| function[inst].args.iter().copied());
        for value in operands.chain(function[block].terminator.operands()) {
            uses[value] += 1;
        }
    }
    // Skipping a loop's header would give the loop a second entry.
    let is_skippable = |function: &Function, block: Block| {
        let data = &function[block];
        let is_private =
            |&param: &Value| data.terminator.operands().filter(|&v| v == param).count() == uses[param] as usize;
        data.insts.is_empty() && !cfg.is_loop_header(block) && data.params.iter().all(is_private)
    };
    let mut skippable = SecondaryMap::<Block, bool>::new();
    for &block in &function.layout {
        skippable[block] = is_skippable(function, block);
    }

    let mut changed = false;
    for &block in cfg.order() {
        for index in 0..function[block].terminator.edges().len() {
            let edge = |function: &Function| function[block].terminator.edges()[index].clone();
            while let Some(beyond) =
                Some(edge(function)).filter(|edge| skippable[edge.block]).and_then(|edge| follow(function, &edge))
            {
                function[block].terminator.edges_mut()[index] = beyond;
                changed = true;
            }
        }
    }
    changed
}

/// The edge that is taken after `edge` has passed through its empty block, if that is known.
fn follow(function: &Function, edge: &Edge) -> Option<Edge> {
    let data = &function[edge.block];
    let passed = |value: Value| data.params.iter().position(|&param| param == value).map_or(value, |at| edge.args[at]);
    let next = match &data.terminator {
        Terminator::Jump(next) => next,
        Terminator::Branch(test, edges) => &edges[usize::from(function.as_integer(passed(*test))? == 0)],
        _ => return None,
    };
    Some(Edge { block: next.block, args: next.args.iter().map(|&arg| passed(arg)).collect() })
}
