//! Which values are still needed on entry to each block.

use std::collections::BTreeSet;

use cranelift_entity::SecondaryMap;
use jitpad_ir::{Block, Cfg, Function, Value};

/// A set of live values. It is ordered, so that the code generated from it is deterministic.
pub type Live = BTreeSet<Value>;

/// The tracked values that are live on entry to each block, its own parameters aside.
pub fn live_in(function: &Function, cfg: &Cfg, is_tracked: impl Fn(Value) -> bool) -> SecondaryMap<Block, Live> {
    let mut home = SecondaryMap::<Value, Option<Block>>::new();
    for &block in cfg.order() {
        for &value in function[block].params.iter().chain(&function[block].insts) {
            home[value] = Some(block);
        }
    }
    // Each use makes its value live along every path back to the definition.
    let mut live = SecondaryMap::<Block, Live>::new();
    let mut pending = Vec::new();
    for &block in cfg.order() {
        let operands = function[block].insts.iter().flat_map(|&inst| function[inst].args.iter().copied());
        for value in operands.chain(function[block].terminator.operands()) {
            pending.extend(home[value].filter(|_| is_tracked(value)).map(|_| block));
            while let Some(block) = pending.pop() {
                if home[value] != Some(block) && live[block].insert(value) {
                    pending.extend(cfg.predecessors(block));
                }
            }
        }
    }
    live
}
