//! Natural loops.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::{Block, Cfg, Dominators, Function};

/// A natural loop: a header, and the blocks that reach a back edge to it without passing through it.
pub struct Loop {
    pub header: Block,
    /// The blocks that lead to the header from outside.
    pub entries: Vec<Block>,
    /// The blocks that jump back to the header.
    pub latches: Vec<Block>,
    pub blocks: FxHashSet<Block>,
    pub is_innermost: bool,
    pub is_nested: bool,
}

impl Loop {
    /// The loop's blocks in reverse postorder, which puts the header first.
    pub fn in_order(&self, cfg: &Cfg) -> Vec<Block> {
        let mut blocks = Vec::from_iter(self.blocks.iter().copied());
        blocks.sort_unstable_by_key(|&block| cfg.position(block));
        blocks
    }

    /// Whether a block other than the header leaves the loop, as a `break`, a `return` or a `raise` does.
    pub fn has_side_exit(&self, function: &Function) -> bool {
        let body = self.blocks.iter().filter(|&&block| block != self.header);
        body.flat_map(|&block| function[block].terminator.edges()).any(|edge| !self.blocks.contains(&edge.block))
    }
}

/// A function's loops, outer ones first.
pub struct Loops(Vec<Loop>);

impl Loops {
    pub fn new(cfg: &Cfg, dominators: &Dominators) -> Loops {
        let mut loops = Vec::<Loop>::new();
        let mut numbers = FxHashMap::<Block, usize>::default();
        for &header in cfg.order().iter().rev() {
            let from_inside = |&from: &Block| dominators.dominates(header, from);
            let latches: Vec<Block> = cfg.predecessors(header).iter().copied().filter(from_inside).collect();
            if latches.is_empty() {
                continue;
            }
            let mut blocks = FxHashSet::from_iter([header]);
            let mut pending = latches.clone();
            while let Some(block) = pending.pop() {
                if blocks.insert(block) {
                    pending.extend(cfg.predecessors(block));
                }
            }
            let mut is_innermost = true;
            for &inner in blocks.iter().filter_map(|block| numbers.get(block)) {
                loops[inner].is_nested = true;
                is_innermost = false;
            }
            let entries = cfg.predecessors(header).iter().copied().filter(|from| !from_inside(from)).collect();
            numbers.insert(header, loops.len());
            loops.push(Loop { header, entries, latches, blocks, is_innermost, is_nested: false });
        }
        loops.reverse();
        Loops(loops)
    }

    pub fn iter(&self) -> impl Iterator<Item = &Loop> {
        self.0.iter()
    }

    /// The innermost loops in reverse order. A pass can then change a loop's exit without invalidating the `entries` of
    /// the loops that it has yet to visit.
    pub fn innermost_backwards(&self) -> impl Iterator<Item = &Loop> {
        self.0.iter().rev().filter(|body| body.is_innermost)
    }
}
