//! Fuses a `map` into the elementwise ops that read its array, so that the array is never allocated.
//!
//! This delays the `map`'s work, which is unobservable if its formula cannot raise and no array is written in between.
//! Whether an assignment's destination overlaps its operands is known only at run time, and `expand` checks that.

mod cost;
mod formula;

use indexmap::IndexSet;
use jitpad_ir::{Block, Cfg, Constant, Diagnostic, Dominators, ElementwiseOp, Function, Op, Sink, Terminator, Value};
use jitpad_pass::{Analyses, Analysis, Effect, PassInfo};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::may_write::MayWrite;
use crate::builtin::{Builtin, TYPED};
use crate::context::{Callees, PassContext};

inventory::submit!(Builtin::new(INFO, run));

const INFO: PassInfo = PassInfo {
    requires: &[Cfg::ID],
    before: &["expand"],
    ..PassInfo::new("fuse", "Makes one loop of an array expression", TYPED, Effect::Instructions)
};

fn run(function: &mut Function, analyses: &mut Analyses, context: &mut dyn PassContext) -> Result<bool, Diagnostic> {
    if function.insts().filter(|&inst| function[inst].elementwise().is_some()).count() < 2 {
        return Ok(false);
    }
    let (cfg, dominators) = (analyses.get::<Cfg>(function), analyses.get::<Dominators>(function));
    let (maps, users) = maps_and_users(function, &cfg);
    let (may_write, absorbed) = (MayWrite::new(context), FxHashSet::default());
    let mut fusion = Fusion { function, cfg: &cfg, dominators: &dominators, may_write, users, absorbed };
    // Go backwards, so that an array's several readers have been fused into one before the array is considered.
    for &(map, mut place) in maps.iter().rev() {
        while let Some(later) = fusion.absorb_update(map, place) {
            place = later;
        }
        fusion.merge_into_readers(map, place, context);
    }
    let absorbed = fusion.absorbed;
    for &block in cfg.order() {
        function[block].insts.retain(|inst| !absorbed.contains(inst));
    }
    // An absorbed update yielded `None`. Nothing uses an absorbed `map`.
    let none = function.constant(Constant::none());
    for &inst in &absorbed {
        function.replace(inst, none);
    }
    function.apply_replacements();
    Ok(!absorbed.is_empty())
}

/// A block, and a position in it. The terminator comes after the last instruction.
type Position = (Block, usize);
/// Where each `map` is used.
type Users = FxHashMap<Value, IndexSet<Position>>;

fn maps_and_users(function: &Function, cfg: &Cfg) -> (Vec<(Value, Position)>, Users) {
    let (mut maps, mut users) = (Vec::new(), Users::default());
    for &block in cfg.order() {
        let insts = &function[block].insts;
        for (index, &inst) in insts.iter().enumerate() {
            for arg in &function[inst].args {
                users.get_mut(arg).map(|users| users.insert((block, index)));
            }
            if function[inst].elementwise().is_some_and(|(op, _)| op.sink == Sink::Map) {
                maps.push((inst, (block, index)));
                users.insert(inst, IndexSet::new());
            }
        }
        for operand in function[block].terminator.operands() {
            users.get_mut(&operand).map(|users| users.insert((block, insts.len())));
        }
    }
    (maps, users)
}

struct Fusion<'a> {
    function: &'a mut Function,
    cfg: &'a Cfg,
    dominators: &'a Dominators,
    may_write: MayWrite<'a>,
    users: Users,
    /// The instructions to remove. They stay until the end, so that positions remain valid.
    absorbed: FxHashSet<Value>,
}

impl Fusion<'_> {
    fn elementwise_at(&self, (block, index): Position) -> Option<(Value, &ElementwiseOp, &[Value])> {
        let inst = *self.function[block].insts.get(index)?;
        self.function[inst].elementwise().map(|(op, operands)| (inst, op, operands))
    }

    /// Whether the `map` at `from` can be computed by the elementwise op at `to`.
    fn can_delay(&mut self, map: Value, from: Position, to: Position) -> bool {
        let reader = self.function[to.0].insts[to.1];
        cost::is_worth_merging(self.function, map, reader)
            && has_no_writes_between(self.function, self.cfg, from, to, &mut self.may_write)
    }

    /// Notes that the operands of the `map` at `from` are now used at the positions `to`.
    fn move_uses(&mut self, map: Value, from: Position, to: &[Position]) {
        for operand in &self.function[map].args {
            if let Some(users) = self.users.get_mut(operand) {
                users.shift_remove(&from);
                users.extend(to);
            }
        }
    }

    fn merge_into_readers(&mut self, map: Value, place: Position, callees: &dyn Callees) -> Option<()> {
        let places = Vec::from_iter(self.users[&map].iter().copied());
        cost::is_worth_repeating(self.function, map, places.len(), callees).then_some(())?;
        let reader = |&at: &Position| {
            let (reader, op, _) = self.elementwise_at(at)?;
            (!self.function[reader].args[..op.sink.arity()].contains(&map)).then_some(reader)
        };
        let readers: Vec<Value> = places.iter().map(reader).collect::<Option<_>>()?;
        places.iter().all(|&at| self.can_delay(map, place, at)).then_some(())?;
        self.move_uses(map, place, &places);
        for reader in readers {
            formula::merge(self.function, map, reader);
        }
        self.absorbed.insert(map);
        Some(())
    }

    /// If the first use of a new array updates it, as `c += a` does, makes the array there with its updated values.
    /// Returns that position.
    fn absorb_update(&mut self, map: Value, place: Position) -> Option<Position> {
        let precedes =
            |a: Position, b: Position| if a.0 == b.0 { a.1 <= b.1 } else { self.dominators.dominates(a.0, b.0) };
        let users = &self.users[&map];
        let first = users.iter().copied().reduce(|first, user| if precedes(user, first) { user } else { first })?;
        let (update, op, operands) = self.elementwise_at(first)?;
        let array = self.function.ty(map).array()?;
        let is_update = op.sink == Sink::Assign && self.function[update].args[0] == map && operands.contains(&map);
        let is_plain = !array.is_permuted && !op.has_raising_step() && op.steps.last()?.ty == array.dtype;
        // A handler could otherwise use the array before it exists.
        let has_handler = matches!(self.function[first.0].terminator, Terminator::Try(_));
        (is_update && is_plain && !has_handler && users.iter().all(|&user| precedes(first, user))).then_some(())?;
        self.can_delay(map, place, first).then_some(())?;

        self.move_uses(map, place, &[first]);
        self.users.get_mut(&map)?.shift_remove(&first);
        formula::merge(self.function, map, update);
        let mut updated = self.function[update].clone();
        let steps = updated.elementwise()?.0.steps.clone();
        updated.op = Op::Elementwise(ElementwiseOp { sink: Sink::Map, steps }.into());
        updated.args[0] = self.function[map].args[0];
        // The two change places, so that the array keeps its value and its users need no change.
        self.function[update] = std::mem::replace(&mut self.function[map], updated);
        self.function[place.0].insts[place.1] = update;
        self.function[first.0].insts[first.1] = map;
        self.absorbed.insert(update);
        Some(first)
    }
}

/// Whether no path from `from` to `to` writes an array or passes through `to` twice. `from` must dominate `to`.
fn has_no_writes_between(
    function: &Function,
    cfg: &Cfg,
    from: Position,
    to: Position,
    may_write: &mut MayWrite<'_>,
) -> bool {
    let mut pending = vec![to];
    let mut seen = FxHashSet::default();
    while let Some((block, end)) = pending.pop() {
        let start = if block == from.0 { from.1 + 1 } else { 0 };
        if function[block].insts[start..end].iter().any(|&inst| may_write.writes_elements(function, inst)) {
            return false;
        }
        for &before in cfg.predecessors(block).iter().filter(|_| block != from.0) {
            if before == to.0 {
                return false;
            }
            pending.extend(seen.insert(before).then(|| (before, function[before].insts.len())));
        }
    }
    true
}
