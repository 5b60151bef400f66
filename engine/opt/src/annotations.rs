//! Writes what the analyses find into a function's text, as comments.

use std::fmt::Display;

use cranelift_entity::SecondaryMap;
use jitpad_ir::{Block, Cfg, Dominators, Function, Loops, Span, Type, Value};

use crate::analysis::liveness::{Live, live_in};
use crate::passes::ranges;

/// A longer list goes on over several lines.
const MAX_ITEMS_PER_LINE: usize = 8;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ShownAnalysis {
    Dominators,
    Loops,
    Liveness,
    Ranges,
}

/// The comments on one function.
pub struct Annotations<'f> {
    function: &'f Function,
    /// The comments after each block's header, and those after its terminator.
    starts: SecondaryMap<Block, Vec<String>>,
    ends: SecondaryMap<Block, Vec<String>>,
    values: SecondaryMap<Value, Option<String>>,
}

impl<'f> Annotations<'f> {
    pub fn new(function: &'f Function, analyses: &[ShownAnalysis]) -> Annotations<'f> {
        let cfg = Cfg::new(function);
        let dominators = Dominators::new(&cfg);
        let mut annotations = Annotations {
            function,
            starts: SecondaryMap::new(),
            ends: SecondaryMap::new(),
            values: SecondaryMap::new(),
        };
        for analysis in analyses {
            match analysis {
                ShownAnalysis::Dominators => annotations.add_dominators(&cfg, &dominators),
                ShownAnalysis::Loops => annotations.add_loops(&Loops::new(&cfg, &dominators)),
                ShownAnalysis::Liveness => annotations.add_liveness(&cfg),
                ShownAnalysis::Ranges => annotations.add_ranges(&cfg, &dominators),
            }
        }
        annotations
    }

    fn add_dominators(&mut self, cfg: &Cfg, dominators: &Dominators) {
        let mut children = SecondaryMap::<Block, Vec<Block>>::new();
        for &block in cfg.order() {
            if let Some(parent) = dominators.parent(block) {
                self.starts[block].push(format!("immediate dominator: {parent}"));
                children[parent].push(block);
            }
        }
        for (block, children) in children.iter().filter(|(_, children)| !children.is_empty()) {
            self.starts[block].extend(list("immediately dominates", children));
        }
    }

    fn add_loops(&mut self, loops: &Loops) {
        for &block in &self.function.layout {
            let around: Vec<_> = loops.iter().filter(|body| body.blocks.contains(&block)).collect();
            let Some(body) = around.last() else { continue };
            let exits = self.function[block].terminator.edges().iter().any(|edge| !body.blocks.contains(&edge.block));
            let roles =
                [(body.header == block, ", header"), (body.latches.contains(&block), ", latch"), (exits, ", exiting")];
            let roles: String = roles.into_iter().filter_map(|(holds, role)| holds.then_some(role)).collect();
            self.starts[block].push(format!("loop {}, depth {}{roles}", body.header, around.len()));
        }
    }

    fn add_liveness(&mut self, cfg: &Cfg) {
        let function = self.function;
        let live = live_in(function, cfg, |value| function.ty(value) != Type::none());
        for &block in cfg.order() {
            let edges = function[block].terminator.edges();
            let live_out: Live = edges.iter().flat_map(|edge| &live[edge.block]).copied().collect();
            self.starts[block].extend(list("live in", &live[block]));
            self.ends[block].extend(list("live out", &live_out));
        }
    }

    fn add_ranges(&mut self, cfg: &Cfg, dominators: &Dominators) {
        let mut findings = ranges::findings(self.function, cfg, dominators);
        for &block in cfg.order() {
            self.starts[block].extend(findings.blocks[block].take());
            self.starts[block].extend(self.function[block].params.iter().filter_map(|&it| findings.values[it].take()));
        }
        self.values = findings.values;
    }

    /// The lines of [`Function::block_lines`], with the comments between them.
    pub fn block_lines(&self, block: Block) -> Vec<(String, Option<Span>)> {
        let of_insts = self.function[block].insts.iter().map(|&inst| self.values[inst].as_slice());
        let comments = std::iter::once(&self.starts[block][..]).chain(of_insts).chain([&self.ends[block][..]]);
        let mut lines = Vec::new();
        for ((line, span), comments) in self.function.block_lines(block).into_iter().zip(comments) {
            lines.push((line, span));
            lines.extend(comments.iter().map(|comment| (format!("    # {comment}"), span)));
        }
        lines
    }
}

fn list(label: &str, items: impl IntoIterator<Item = impl Display>) -> Vec<String> {
    let items: Vec<String> = items.into_iter().map(|item| item.to_string()).collect();
    if items.is_empty() {
        return vec![format!("{label}: nothing")];
    }
    items.chunks(MAX_ITEMS_PER_LINE).map(|items| format!("{label}: {}", items.join(", "))).collect()
}
