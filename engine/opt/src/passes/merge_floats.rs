//! Removes the branches on whether a value is a `float` or a `float64`, where both sides do the same.
//!
//! A sum that starts at `0.0` and adds elements of an array has that union as its type. Without this pass its loop
//! would branch in every iteration, and the passes for loops would not see a plain number.

use jitpad_ir::{Block, Cfg, Diagnostic, Function, Inst, InstBuilder, Op, Scalar, Terminator, Type, Value};
use jitpad_pass::{Analyses, Analysis, Effect, PassInfo};
use rustc_hash::{FxHashMap, FxHashSet};

use super::dce::remove_dead_code;
use super::simplify_cfg::simplify_fully;
use crate::builtin::{Builtin, TYPED};
use crate::context::PassContext;

inventory::submit!(Builtin::new(INFO, run));

const INFO: PassInfo = PassInfo {
    requires: &[Cfg::ID],
    after: &["generators"],
    ..PassInfo::new(
        "merge-floats",
        "Treats float and float64 as one where they behave alike",
        TYPED,
        Effect::ControlFlow,
    )
};

fn run(function: &mut Function, analyses: &mut Analyses, context: &mut dyn PassContext) -> Result<bool, Diagnostic> {
    // `parallelize` has its own way with such sums, which also covers ints.
    if context.current().is_staged || !function.insts().any(|inst| function[inst].op == Op::Holds(Type::float())) {
        return Ok(false);
    }
    let cfg = analyses.get::<Cfg>(function);
    let mut numbers = Numbers::new(function, &cfg);
    let mut changed = false;
    for &block in cfg.order() {
        changed |= merge(function, &cfg, block, &mut numbers).is_some();
    }
    if changed {
        numbers.fill_edges(function);
        function.apply_replacements();
        simplify_fully(function);
        remove_dead_code(function);
    }
    Ok(changed)
}

fn float64() -> Type {
    Scalar::F64.into()
}

/// Replaces a block's branch by a jump to its side for `float64`.
fn merge(function: &mut Function, cfg: &Cfg, block: Block, numbers: &mut Numbers) -> Option<()> {
    let Terminator::Branch(test, edges) = &function[block].terminator else { return None };
    let &[union] = function.operands_of(*test, &Op::Holds(Type::float()))? else { return None };
    let variants = function.ty(union).variants().to_vec();
    let sides = edges.each_ref().map(|edge| edge.block);
    let is_private = |&side: &Block| cfg.predecessors(side).len() == 1 && function[side].params.is_empty();
    (variants.len() == 2 && variants.contains(&float64()) && sides.iter().all(is_private)).then_some(())?;
    let narrowings = do_the_same(function, union, sides)?;
    let number = numbers.of(function, union, block);
    for narrowing in narrowings {
        function.replace(narrowing, number);
    }
    function[block].terminator = Terminator::jump(sides[1], &[]);
    Some(())
}

/// Whether the first block converts the union to `float64` and then does what the second does. If so, returns the
/// instructions of the second that take the number out of the union.
fn do_the_same(function: &Function, union: Value, sides: [Block; 2]) -> Option<Vec<Value>> {
    let is_narrowing = |value: Value| {
        function.operands_of(value, &Op::Retag) == Some(&[union]) && function.ty(value).scalar().is_some()
    };
    let is_conversion = |value: Value| {
        function.ty(value) == float64()
            && function.operands_of(value, &Op::Cast).is_some_and(|args| is_narrowing(args[0]))
    };
    let rest = |side: Block| -> Vec<Value> {
        function[side].insts.iter().copied().filter(|&inst| !is_narrowing(inst) && !is_conversion(inst)).collect()
    };
    let [first, second] = sides.map(rest);
    let twins: FxHashMap<Value, Value> = first.iter().copied().zip(second.iter().copied()).collect();
    let match_up = |own: &[Value], other: &[Value]| {
        let are_alike = |(&own, &other): (&Value, &Value)| {
            *twins.get(&own).unwrap_or(&own) == other || is_conversion(own) && is_narrowing(other)
        };
        own.len() == other.len() && own.iter().zip(other).all(are_alike)
    };
    let are_twins = |(&own, &other): (&Value, &Value)| {
        let [Inst { op, args, flags, .. }, twin] = [&function[own], &function[other]];
        (op, flags, function.ty(own)) == (&twin.op, &twin.flags, function.ty(other)) && match_up(args, &twin.args)
    };
    let [Terminator::Jump(own), Terminator::Jump(other)] = sides.map(|side| &function[side].terminator) else {
        return None;
    };
    let are_same = first.len() == second.len() && first.iter().zip(&second).all(are_twins);
    (are_same && own.block == other.block && match_up(&own.args, &other.args))
        .then(|| function[sides[1]].insts.iter().copied().filter(|&inst| is_narrowing(inst)).collect())
}

/// The `float64` that each union holds or stands for. A block's parameter gets a second parameter for that.
struct Numbers {
    known: FxHashMap<Value, Value>,
    /// The block and the position of each parameter whose new twin has no arguments yet.
    unfilled: Vec<(Block, usize)>,
    /// The parameters that may get a twin.
    homes: FxHashMap<Value, (Block, usize)>,
}

impl Numbers {
    fn new(function: &Function, cfg: &Cfg) -> Numbers {
        // Nothing can be added to a block that a `try` ends, since the last instruction is the one that it guards.
        let is_open = |&before: &Block| !matches!(function[before].terminator, Terminator::Try(_));
        let blocks = cfg.order()[1..].iter().filter(|&&block| cfg.predecessors(block).iter().all(is_open));
        let params = |&block: &Block| function[block].params.iter().enumerate().map(move |(at, &it)| (it, (block, at)));
        Numbers { known: FxHashMap::default(), unfilled: Vec::new(), homes: blocks.flat_map(params).collect() }
    }

    /// The number of a union, for use at the end of `block`.
    fn of(&mut self, function: &mut Function, union: Value, block: Block) -> Value {
        if let Some(&known) = self.known.get(&union) {
            return known;
        }
        if let Some(&(home, position)) = self.homes.get(&union) {
            self.unfilled.push((home, position));
            return *self.known.entry(union).or_insert(function.add_param(home, float64()));
        }
        let source = function.operands_of(union, &Op::Retag).map(|args| args[0]);
        let mut out = InstBuilder::new(function, block);
        if let Some(number) = source.filter(|&source| out.ty(source).scalar().is_some()) {
            return out.cast(number, float64());
        }
        let is_float = out.test(Op::Holds(Type::float()), &[union]);
        let [float, other] = [Type::float(), float64()].map(|ty| out.emit(Op::Retag, &[union], ty));
        let float = out.cast(float, float64());
        out.select(is_float, float, other)
    }

    /// Passes arguments for the new parameters, in the order in which they were added.
    fn fill_edges(&mut self, function: &mut Function) {
        let cfg = Cfg::new(function);
        function.layout = cfg.order().to_vec();
        let mut next = 0;
        while let Some(&(home, position)) = self.unfilled.get(next) {
            next += 1;
            for from in FxHashSet::from_iter(cfg.predecessors(home).iter().copied()) {
                for index in 0..function[from].terminator.edges().len() {
                    let edge = &function[from].terminator.edges()[index];
                    if edge.block == home {
                        let number = self.of(function, edge.args[position], from);
                        function[from].terminator.edges_mut()[index].args.push(number);
                    }
                }
            }
        }
    }
}
