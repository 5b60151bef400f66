//! Orders a function's blocks so that divergent lanes reconverge.
//!
//! A warp always runs the lanes with the lowest program counter. If each block comes after its predecessors, and a
//! loop's exits come after its whole body, then lanes that reach a join wait there for the rest, which is also where a
//! GPU reconverges. Post-dominators would not work, because every bounds check leads to an early return.

use crate::program::{Op, Origin, Pc, Program};

pub type BasicBlock = Vec<(Op, Origin)>;

/// Appends the reachable blocks to the program's code, and returns the address of the entry block.
pub fn append(mut blocks: Vec<BasicBlock>, program: &mut Program) -> Pc {
    merge_back_edges(&mut blocks);
    let order = Graph::new(&mut blocks).loop_order();
    let mut addresses = vec![0; blocks.len()];
    let mut next = program.code.len();
    for &block in &order {
        addresses[block] = next as Pc;
        next += blocks[block].len();
    }
    for block in order {
        for (mut op, origin) in blocks[block].drain(..) {
            for target in op.targets_mut() {
                *target = addresses[*target as usize];
            }
            program.code.push(op);
            program.origins.push(origin);
        }
    }
    addresses[0]
}

/// Gives each loop a single back edge, so that lanes which `continue` do not start the next iteration alone.
fn merge_back_edges(blocks: &mut Vec<BasicBlock>) {
    let graph = Graph::new(blocks);
    for &header in &graph.reverse_postorder {
        let latches = graph.latches(header);
        if latches.len() > 1 {
            let merged = blocks.len() as Pc;
            for latch in latches {
                let back_edges = targets(&mut blocks[latch]).into_iter().filter(|target| **target == header as Pc);
                for target in back_edges {
                    *target = merged;
                }
            }
            blocks.push(vec![(Op::Jump(header as Pc), Origin::default())]);
        }
    }
}

fn targets(block: &mut BasicBlock) -> Vec<&mut Pc> {
    block.last_mut().map(|(terminator, _)| terminator.targets_mut()).unwrap_or_default()
}

/// The reachable part of a control-flow graph.
struct Graph {
    predecessors: Vec<Vec<usize>>,
    reverse_postorder: Vec<usize>,
    /// Each block's position in `reverse_postorder`.
    ranks: Vec<usize>,
}

impl Graph {
    fn new(blocks: &mut [BasicBlock]) -> Self {
        let mut unvisited: Vec<Vec<usize>> = blocks
            .iter_mut()
            .map(|block| targets(block).into_iter().map(|target| *target as usize).collect())
            .collect();
        let mut predecessors = vec![Vec::new(); blocks.len()];
        let mut stack = vec![0];
        let mut reverse_postorder = Vec::new();
        while let Some(&block) = stack.last() {
            let Some(successor) = unvisited[block].pop() else {
                reverse_postorder.extend(stack.pop());
                continue;
            };
            if successor != 0 && predecessors[successor].is_empty() {
                stack.push(successor);
            }
            predecessors[successor].push(block);
        }
        reverse_postorder.reverse();
        let mut ranks = vec![0; blocks.len()];
        for (rank, &block) in reverse_postorder.iter().enumerate() {
            ranks[block] = rank;
        }
        Self { predecessors, reverse_postorder, ranks }
    }

    /// The blocks that jump back to `header`.
    fn latches(&self, header: usize) -> Vec<usize> {
        self.predecessors[header].iter().copied().filter(|&block| self.ranks[block] >= self.ranks[header]).collect()
    }

    /// Reverse postorder, except that the blocks of a loop stay together.
    fn loop_order(&self) -> Vec<usize> {
        // A block's sort key is the ranks of its enclosing loop headers, outermost first, followed by its own rank.
        let mut keys = vec![Vec::new(); self.ranks.len()];
        for (rank, &header) in self.reverse_postorder.iter().enumerate() {
            keys[header].push(rank);
            let mut body = self.latches(header);
            while let Some(block) = body.pop() {
                if self.ranks[block] > rank && keys[block].last() != Some(&rank) {
                    keys[block].push(rank);
                    body.extend(&self.predecessors[block]);
                }
            }
        }
        let mut order = self.reverse_postorder.clone();
        order.sort_by_key(|&block| &keys[block]);
        order
    }
}
