//! Edits that several passes make.

use jitpad_ir::{ArrayType, Block, CompareOp, Function, InstBuilder, Op, Scalar, Value};
use rustc_hash::FxHashMap;

/// Redirects the edges from `entries` to `header` into a new block, which has no terminator yet. Returns the block and
/// its parameters, which match the header's.
pub fn add_preheader(function: &mut Function, entries: &[Block], header: Block) -> (Block, Vec<Value>) {
    let preheader = function.add_block();
    let params = function[header].params.clone();
    for &entry in entries {
        function[entry].terminator.redirect(header, preheader);
    }
    (preheader, params.iter().map(|&param| function.add_param(preheader, function.ty(param))).collect())
}

/// Copies blocks and the edges between them, and returns the copies. Each block must come after its dominators.
/// `values` gives replacements for some of their values, and receives the copies of the rest. Guards that are then
/// known to pass are omitted.
pub fn copy_blocks(function: &mut Function, blocks: &[Block], values: &mut FxHashMap<Value, Value>) -> Vec<Block> {
    let copies: FxHashMap<Block, Block> = blocks.iter().map(|&block| (block, function.add_block())).collect();
    for &block in blocks {
        for param in function[block].params.clone() {
            let copy = function.add_param(copies[&block], function.ty(param));
            values.entry(param).or_insert(copy);
        }
    }
    for &block in blocks {
        let mut out = InstBuilder::new(function, copies[&block]);
        for value in out.function[block].insts.clone() {
            let mut inst = out.function[value].clone();
            for arg in &mut inst.args {
                *arg = values.get(arg).copied().unwrap_or(*arg);
            }
            let passes = matches!(inst.op, Op::Guard(_)) && out.function.as_integer(inst.args[0]) == Some(1);
            if !passes && !values.contains_key(&value) {
                values.insert(value, out.push(inst, out.ty(value)));
            }
        }
        let mut terminator = function[block].terminator.clone();
        for edge in terminator.edges_mut().iter_mut() {
            edge.block = *copies.get(&edge.block).unwrap_or(&edge.block);
        }
        for operand in terminator.operands_mut() {
            *operand = values.get(operand).copied().unwrap_or(*operand);
        }
        function[copies[&block]].terminator = terminator;
    }
    blocks.iter().map(|block| copies[block]).collect()
}

/// Gives `block` a parameter for each value in `carried(block)`, and makes it pass each successor that block's values.
pub fn pass_as_params<I: Iterator<Item = Value>>(function: &mut Function, block: Block, carried: &impl Fn(Block) -> I) {
    let renamed: FxHashMap<Value, Value> =
        carried(block).map(|value| (value, function.add_param(block, function.ty(value)))).collect();
    for edge in function[block].terminator.edges_mut() {
        edge.args.extend(carried(edge.block));
    }
    rename_operands(function, block, &renamed);
}

/// Emits a test that two arrays are views of different allocations, and so cannot overlap.
pub fn have_different_owners(out: &mut InstBuilder<'_>, arrays: [Value; 2]) -> Value {
    let [a, b] = arrays.map(|array| {
        let owner = out.field(array, ArrayType::OWNER);
        out.cast(owner, Scalar::U64)
    });
    let mut differ = out.compare(CompareOp::Ne, a, b);
    // An array that was made from an address has no owner, and may be a view of any other.
    for owner in [a, b] {
        let is_known = out.compare_to(CompareOp::Ne, owner, 0);
        differ = out.binary(jitpad_ir::BinaryOp::And, differ, is_known);
    }
    differ
}

/// Replaces each operand of a block that `renamed` has an entry for.
pub fn rename_operands(function: &mut Function, block: Block, renamed: &FxHashMap<Value, Value>) {
    function.map_operands(block, |value| renamed.get(&value).copied().unwrap_or(value));
}
