//! The blocks and edges that `:cfg` draws, from jitpad's IR or from a backend's text.

use jitpad_ir::{Block, Cfg, Function, Terminator};
use jitpad_opt::{Annotations, ShownAnalysis};
use jitpad_output::Node;
use rustc_hash::FxHashMap;

pub fn of_function(function: &Function, analyses: &[ShownAnalysis]) -> Vec<Node> {
    let cfg = Cfg::new(function);
    let annotations = Annotations::new(function, analyses);
    let positions: FxHashMap<Block, usize> = cfg.order().iter().copied().zip(0..).collect();
    let node = |&block: &Block| {
        let terminator = &function[block].terminator;
        let labels = match terminator {
            Terminator::Branch(..) => ["true", "false"],
            Terminator::Try(_) => ["ok", "error"],
            _ => [""; 2],
        };
        let edges = terminator.edges().iter().zip(labels).map(|(edge, label)| (positions[&edge.block], label.into()));
        let lines = annotations.block_lines(block).into_iter().map(|(line, _)| line);
        Node { name: block.to_string(), lines: lines.collect(), edges: edges.collect() }
    };
    cfg.order().iter().map(node).collect()
}

/// Reads the first function in CLIF or LLVM IR. In both, a block starts with its name at the margin, and its
/// instructions are indented.
pub fn of_text(text: &str) -> Vec<Node> {
    let body = text.lines().skip_while(|line| !line.starts_with("function ") && !line.starts_with("define ")).skip(1);
    let mut nodes: Vec<Node> = Vec::new();
    for line in body.take_while(|&line| line != "}").filter(|line| !line.is_empty()) {
        if !line.starts_with(' ') {
            let name = line.split(['(', ':', ' ']).next().unwrap_or_default();
            nodes.push(Node { name: name.into(), lines: Vec::new(), edges: Vec::new() });
        }
        // Comments and metadata would double the width of a block.
        let code = line.split(" ; ").next().and_then(|code| code.split(", !").next()).unwrap_or_default();
        if let Some(node) = nodes.last_mut() {
            node.lines.push(code.trim_end().into());
        }
    }
    let positions: FxHashMap<String, usize> = nodes.iter().map(|node| node.name.clone()).zip(0..).collect();
    for node in &mut nodes {
        let is_terminator = |line: &&String| {
            line.split_whitespace().next().is_some_and(|word| ["br", "switch", "jump", "brif"].contains(&word))
        };
        let terminator = node.lines.iter().skip(1).skip_while(|line| !is_terminator(line));
        let words = terminator.flat_map(|line| line.split([' ', ',', '(', '%']));
        node.edges = words.filter_map(|word| Some((*positions.get(word)?, String::new()))).collect();
        if let ([yes, no], Some(last)) = (&mut node.edges[..], node.lines.last())
            && last.trim_start().starts_with("br")
        {
            yes.1 = "true".into();
            no.1 = "false".into();
        }
    }
    in_reverse_postorder(&nodes)
}

/// Later edges are visited first, so that a loop's body comes before what follows the loop.
fn in_reverse_postorder(nodes: &[Node]) -> Vec<Node> {
    let mut order = Vec::new();
    let mut is_seen = vec![false; nodes.len()];
    let mut stack = Vec::from_iter(nodes.first().map(|entry| (0, entry.edges.iter())));
    while let Some((index, edges)) = stack.last_mut() {
        is_seen[*index] = true;
        match edges.rfind(|(to, _)| !is_seen[*to]) {
            Some(&(to, _)) => stack.push((to, nodes[to].edges.iter())),
            None => order.extend(stack.pop().map(|(index, _)| index)),
        }
    }
    let positions: FxHashMap<usize, usize> = order.iter().rev().copied().zip(0..).collect();
    let moved = |&index: &usize| {
        let edges = nodes[index].edges.iter().map(|(to, label)| (positions[to], label.clone())).collect();
        Node { edges, ..nodes[index].clone() }
    };
    order.iter().rev().map(moved).collect()
}
