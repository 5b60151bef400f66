//! Which values are still needed on entry to each block.

use std::collections::BTreeSet;

use cranelift_entity::SecondaryMap;
use jitpad_ir::{Block, Cfg, Function, Value};
use rustc_hash::FxHashMap;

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

/// Gives `block` a parameter for each value carried into it, and passes its successors theirs.
pub fn pass_as_params<I: Iterator<Item = Value>>(function: &mut Function, block: Block, carried: &impl Fn(Block) -> I) {
    let renamed: FxHashMap<Value, Value> =
        carried(block).map(|value| (value, function.add_param(block, function.ty(value)))).collect();
    let rename = |value: &mut Value| *value = renamed.get(value).copied().unwrap_or(*value);
    for inst in function[block].insts.clone() {
        function[inst].args.iter_mut().for_each(rename);
    }
    let terminator = &mut function[block].terminator;
    for edge in terminator.edges_mut().iter_mut() {
        edge.args.extend(carried(edge.block));
    }
    terminator.operands_mut().for_each(rename);
}
