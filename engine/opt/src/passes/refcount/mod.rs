//! Inserts reference counting, based on liveness.
//!
//! A function borrows its parameters. Every other reference owns one count, which is released after the last use, or
//! moved by that use into memory or a block parameter. A loaded reference is also borrowed if nothing can free it
//! before its last use, which keeps counting out of most inner loops. Device code has no reference counting.

mod borrows;

use std::cmp::Reverse;
use std::ops::Range;

use cranelift_entity::SecondaryMap;
use jitpad_ir::{
    Block, Callee, Cfg, Diagnostic, Edge, Function, Inst, Location, Op, Region, Scalar, Terminator, Type, Value,
};
use jitpad_pass::{Analyses, Analysis, Effect, PassInfo};
use rustc_hash::FxHashMap;

use crate::analysis::liveness::{Live, live_in};
use crate::builtin::{Builtin, LOWERED};
use crate::context::{Callees, PassContext};

inventory::submit!(Builtin::new(INFO, run));

const INFO: PassInfo = PassInfo {
    requires: &[Cfg::ID],
    after: &["error-edges"],
    essential: Some("objects would never be freed"),
    ..PassInfo::new("refcount", "Retains and releases references, from their liveness", LOWERED, Effect::ControlFlow)
};

fn run(function: &mut Function, analyses: &mut Analyses, context: &mut dyn PassContext) -> Result<bool, Diagnostic> {
    let cfg = analyses.get::<Cfg>(function);
    let before = function.insts().collect::<Vec<_>>();
    function.layout = cfg.order().to_vec();
    if !context.is_on_device() {
        count_references(function, &cfg, context);
    }
    let had_pseudo_ops = lower_pseudo_ops(function);
    Ok(had_pseudo_ops || !function.insts().eq(before))
}

fn is_ref(function: &Function, value: Value) -> bool {
    function.ty(value) == Scalar::Ref.into() && function.as_constant(value).is_none()
}

fn count_references(function: &mut Function, cfg: &Cfg, callees: &dyn Callees) {
    let mut owned = SecondaryMap::<Value, bool>::new();
    let params = function.layout[1..].iter().flat_map(|&block| function[block].params.iter().copied());
    let insts = function.insts().filter(|&inst| !matches!(function[inst].op, Op::Load { region: Region::Frozen, .. }));
    for value in params.chain(insts).filter(|&value| is_ref(function, value)) {
        owned[value] = true;
    }
    borrows::borrow_loads(function, cfg, callees, &mut owned);
    let live_in = live_in(function, cfg, |value| owned[value]);
    let mut lives = SecondaryMap::<Value, Range<usize>>::new();
    let values = cfg.order().iter().flat_map(|&block| function[block].params.iter().chain(&function[block].insts));
    for (position, &value) in values.enumerate() {
        lives[value] = position..position;
        for &arg in function.as_inst(value).iter().flat_map(|inst| &inst.args) {
            lives[arg].end = position;
        }
    }
    let cleanups = FxHashMap::default();
    let postponed = SecondaryMap::new();
    let peak = cfg.order().iter().copied().max_by_key(|&block| live_in[block].len());
    let mut counter = RefCounter { function, cfg, owned, live_in, lives, is_past_peak: false, cleanups, postponed };
    for &block in cfg.order() {
        counter.block(block);
        counter.is_past_peak |= peak == Some(block);
    }
}

/// Inserts the `retain` and `release` calls.
struct RefCounter<'a> {
    function: &'a mut Function,
    cfg: &'a Cfg,
    owned: SecondaryMap<Value, bool>,
    live_in: SecondaryMap<Block, Live>,
    /// The positions in the layout where each value is defined and last used.
    lives: SecondaryMap<Value, Range<usize>>,
    /// Whether the block with the most live references has been processed.
    is_past_peak: bool,
    /// For a value and a block, the cleanup block that releases the value and jumps to that block. Error paths share
    /// these, since every check would otherwise repeat the release of every live reference.
    cleanups: FxHashMap<(Value, Block), Block>,
    /// The values that each error block releases on its outgoing edge, on behalf of its predecessor.
    postponed: SecondaryMap<Block, Vec<Value>>,
}

impl RefCounter<'_> {
    fn block(&mut self, block: Block) {
        let terminator = self.function[block].terminator.clone();
        let mut live: Live = terminator.operands().filter(|&value| self.owned[value]).collect();
        live.extend(terminator.edges().iter().flat_map(|edge| &self.live_in[edge.block]));
        let at_exit = live.clone();

        let insts = std::mem::take(&mut self.function[block].insts);
        if let Some(last) = insts.iter().rposition(|&inst| self.function[inst].op != Op::KeepAlive) {
            self.append_in_place(insts[last], &terminator);
        }
        let mut reversed = Vec::new();
        for inst in insts.into_iter().rev() {
            let Inst { op, args, .. } = &self.function[inst];
            let stored = matches!(op, Op::Store { .. } | Op::Exchange { .. })
                .then(|| args[1])
                .filter(|&v| is_ref(self.function, v));
            let is_counted_load = self.owned[inst] && matches!(op, Op::Load { .. });
            let mut dying: Vec<Value> =
                args.iter().copied().filter(|&arg| self.owned[arg] && live.insert(arg)).collect();
            let moves = stored.is_some_and(|value| dying.contains(&value) && args[0] != value);
            dying.retain(|&value| !moves || Some(value) != stored);
            dying.extend((self.owned[inst] && !live.remove(&inst)).then_some(inst));

            reversed.extend(dying.into_iter().map(|value| self.count("release", value)));
            reversed.extend(is_counted_load.then(|| self.count("retain", inst)));
            reversed.push(inst);
            reversed.extend(stored.filter(|_| !moves).map(|value| self.count("retain", value)));
        }
        for param in self.function[block].params.clone() {
            reversed.extend((self.owned[param] && !live.contains(&param)).then(|| self.count("release", param)));
        }
        reversed.reverse();
        self.function[block].insts = reversed;

        for (index, edge) in terminator.edges().iter().enumerate() {
            let to = self.edge(block, edge.clone(), &at_exit);
            self.function[block].terminator.edges_mut()[index] = to;
        }
    }

    /// Lets `s + t` reuse the memory of `s` if `s` is dead after the call succeeds, so that a string that grows in a
    /// loop is not copied each time. The runtime checks the count for other holders.
    fn append_in_place(&mut self, last: Value, terminator: &Terminator) {
        let Inst { op, args, .. } = &self.function[last];
        let Terminator::Branch(_, [succeeded, _]) = terminator else { return };
        let [.., left, right] = args[..] else { return };
        let is_needed = self.live_in[succeeded.block].contains(&left) || succeeded.args.contains(&left);
        if *op == Op::Call(Callee::Routine("str_concat".into())) && self.owned[left] && left != right && !is_needed {
            self.function[last].op = Op::Call(Callee::Routine("str_append".into()));
        }
    }

    /// Inserts the counting for one edge, and returns the edge to take instead.
    fn edge(&mut self, from: Block, edge: Edge, at_exit: &Live) -> Edge {
        let mut dying: Vec<Value> = at_exit.difference(&self.live_in[edge.block]).copied().collect();
        let mut insts = Vec::new();
        for &arg in &edge.args {
            match dying.iter().position(|&value| value == arg) {
                Some(at) => _ = dying.remove(at),
                None => insts.extend(is_ref(self.function, arg).then(|| self.count("retain", arg))),
            }
        }
        // Chains of cleanup blocks share their tails, so the reference that stays live the longest comes first. That is
        // the oldest while references accumulate, and the last to be used while they are being consumed.
        if self.is_past_peak {
            dying.sort_by_key(|&value| Reverse(self.lives[value].end));
        } else {
            dying.sort_by_key(|&value| self.lives[value].start);
        }
        dying.append(&mut self.postponed[from]);

        let target = &self.function[edge.block];
        let is_exit = |block: Block| {
            self.function[block].cold && matches!(self.function[block].terminator, Terminator::Return(_))
        };
        if edge.args.is_empty() && is_exit(edge.block) {
            return dying.into_iter().fold(edge.block, |next, value| self.cleanup(value, next)).into();
        }
        let leaves_at_once = matches!(&target.terminator, Terminator::Jump(next) if is_exit(next.block));
        if edge.args.is_empty() && leaves_at_once && self.cfg.predecessors(edge.block).len() == 1 {
            self.postponed[edge.block] = dying;
            return edge;
        }
        insts.extend(dying.into_iter().map(|value| self.count("release", value)));
        if insts.is_empty() || matches!(self.function[from].terminator, Terminator::Jump(_)) {
            self.function[from].insts.extend(insts);
            return edge;
        }
        self.detour(insts, edge).into()
    }

    fn cleanup(&mut self, value: Value, next: Block) -> Block {
        if let Some(&block) = self.cleanups.get(&(value, next)) {
            return block;
        }
        let release = self.count("release", value);
        let block = self.detour(vec![release], next.into());
        self.cleanups.insert((value, next), block);
        block
    }

    /// Adds a block that runs `insts` and then takes the edge `onward`.
    fn detour(&mut self, insts: Vec<Value>, onward: Edge) -> Block {
        let block = self.function.add_block();
        self.function[block].cold = self.function[onward.block].cold;
        self.function[block].insts = insts;
        self.function[block].terminator = Terminator::Jump(onward);
        block
    }

    fn count(&mut self, routine: &str, value: Value) -> Value {
        let call = Inst::new(Op::Call(Callee::Routine(routine.into())), &[value], Location::default());
        self.function.create(call, Type::none())
    }
}

/// Replaces `exchange` and `take` by plain loads and stores, and removes `keep_alive`.
fn lower_pseudo_ops(function: &mut Function) -> bool {
    let mut changed = false;
    for block in function.layout.clone() {
        let mut insts = Vec::with_capacity(function[block].insts.len());
        for value in std::mem::take(&mut function[block].insts) {
            insts.push(value);
            match function[value].op {
                Op::KeepAlive => _ = insts.pop(),
                Op::Take { offset } => function[value].op = Op::Load { offset, region: Region::Any },
                Op::Exchange { offset, region } => {
                    let store = Inst { op: Op::Store { offset, region }, ..function[value].clone() };
                    insts.push(function.create(store, Type::none()));
                    function[value].op = Op::Load { offset, region };
                    function[value].args.truncate(1);
                }
                _ => continue,
            }
            changed = true;
        }
        function[block].insts = insts;
    }
    changed
}
