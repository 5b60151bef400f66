//! The control-flow graph and its dominator tree.

use cranelift_entity::SecondaryMap;
use smallvec::SmallVec;

use crate::{Block, Function};

/// The reachable blocks, their order and their predecessors.
pub struct Cfg {
    order: Vec<Block>,
    position: SecondaryMap<Block, Option<u32>>,
    predecessors: SecondaryMap<Block, SmallVec<[Block; 2]>>,
}

impl Cfg {
    pub fn new(function: &Function) -> Cfg {
        let mut cfg = Cfg { order: Vec::new(), position: SecondaryMap::new(), predecessors: SecondaryMap::new() };
        // Later edges are visited first, so that a loop's body is ordered before the code that follows the loop.
        let mut stack = vec![(function.entry(), function[function.entry()].terminator.edges().iter())];
        while let Some((block, edges)) = stack.last_mut() {
            let Some(edge) = edges.next_back() else {
                cfg.order.push(*block);
                stack.pop();
                continue;
            };
            cfg.predecessors[edge.block].push(*block);
            if cfg.predecessors[edge.block].len() == 1 && edge.block != function.entry() {
                stack.push((edge.block, function[edge.block].terminator.edges().iter()));
            }
        }
        cfg.order.reverse();
        for (position, &block) in cfg.order.iter().enumerate() {
            cfg.position[block] = Some(position as u32);
        }
        cfg
    }

    /// Reverse postorder: each block comes after its predecessors, back edges aside.
    pub fn order(&self) -> &[Block] {
        &self.order
    }

    /// A block's index in [`Cfg::order`], or `None` if it is unreachable.
    pub(crate) fn position(&self, block: Block) -> Option<u32> {
        self.position[block]
    }

    pub fn is_reachable(&self, block: Block) -> bool {
        self.position[block].is_some()
    }

    /// A block's predecessors. There is one entry for each edge, so a predecessor may occur twice.
    pub fn predecessors(&self, block: Block) -> &[Block] {
        &self.predecessors[block]
    }

    pub fn is_back_edge(&self, from: Block, to: Block) -> bool {
        self.position[to] <= self.position[from]
    }

    pub fn has_loop(&self) -> bool {
        self.order.iter().any(|&block| self.is_loop_header(block))
    }

    pub fn is_loop_header(&self, block: Block) -> bool {
        self.predecessors(block).iter().any(|&from| self.is_back_edge(from, block))
    }
}

/// The dominator tree, computed by the iterative algorithm of Cooper, Harvey and Kennedy.
pub struct Dominators {
    parent: SecondaryMap<Block, Option<Block>>,
    /// A block's number in a preorder walk of the tree, and the size of its subtree.
    subtree: SecondaryMap<Block, (u32, u32)>,
}

impl Dominators {
    pub fn new(cfg: &Cfg) -> Dominators {
        let (entry, rest) = cfg.order.split_first().expect("the entry is reachable");
        let mut parent = SecondaryMap::<Block, Option<Block>>::new();
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for &block in rest {
                // Visit the predecessors in reverse. When many checks share an exit block, the tree is then climbed
                // once in all, not once for each check.
                let known =
                    cfg.predecessors(block).iter().rev().copied().filter(|&p| p == *entry || parent[p].is_some());
                let common = known.reduce(|mut a, mut b| {
                    while a != b {
                        let deeper = if cfg.position[a] > cfg.position[b] { &mut a } else { &mut b };
                        *deeper = parent[*deeper].expect("only the entry has no dominator");
                    }
                    a
                });
                changed |= std::mem::replace(&mut parent[block], common) != common;
            }
        }

        let mut subtree = SecondaryMap::with_default((0, 1));
        let parent_of = |block| parent[block].expect("only the entry has no dominator");
        for &block in rest.iter().rev() {
            subtree[parent_of(block)].1 += subtree[block].1;
        }
        let mut numbered = SecondaryMap::<Block, u32>::with_default(1);
        for &block in rest {
            let above = parent_of(block);
            subtree[block].0 = subtree[above].0 + numbered[above];
            numbered[above] += subtree[block].1;
        }
        Dominators { parent, subtree }
    }

    /// A block's immediate dominator.
    pub fn parent(&self, block: Block) -> Option<Block> {
        self.parent[block]
    }

    /// Whether every path to `block` passes through `above`. A block dominates itself.
    pub fn dominates(&self, above: Block, block: Block) -> bool {
        let (first, size) = self.subtree[above];
        (first..first + size).contains(&self.subtree[block].0)
    }
}
