//! Natural loops.

use rustc_hash::FxHashSet;

use crate::{Block, Cfg, Dominators};

pub struct Loop {
    pub header: Block,
    /// The blocks that jump back to the header.
    pub latches: Vec<Block>,
    pub blocks: FxHashSet<Block>,
    pub is_innermost: bool,
}

/// A function's loops, outer ones first.
pub struct Loops(Vec<Loop>);

impl Loops {
    pub fn new(cfg: &Cfg, dominators: &Dominators) -> Loops {
        let mut loops: Vec<Loop> = Vec::new();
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
            let is_innermost = !loops.iter().rev().any(|inner| blocks.contains(&inner.header));
            loops.push(Loop { header, latches, blocks, is_innermost });
        }
        loops.reverse();
        Loops(loops)
    }

    pub fn iter(&self) -> impl Iterator<Item = &Loop> {
        self.0.iter()
    }
}
