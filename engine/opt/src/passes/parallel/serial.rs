//! Outlines an entire loop whose iterations have to run in order, so that a device can run it in one thread.
//!
//! The outlined function returns the number of the exit that it took, and the values that the code after the loop uses.

use indexmap::IndexSet;
use jitpad_ir::{
    Block, Callee, Cfg, CompareOp, Diagnostic, Dominators, Flags, Function, InstBuilder, Loop, Terminator, Value,
};
use rustc_hash::FxHashMap;

use super::parallel_loop::capture;
use crate::context::{PassContext, line_of};
use crate::device::device_refusal;
use crate::outlined::Outlined;
use crate::transform::rename_operands;

/// A loop, and how the rest of its function depends on it.
struct Boundary {
    header: Block,
    /// The loop's blocks, header first.
    blocks: Vec<Block>,
    /// The defining block of each value in the loop.
    homes: FxHashMap<Value, Block>,
    /// Each edge that leaves the loop, as a block and a position among that block's edges.
    exits: Vec<(Block, usize)>,
    /// The loop's values that are used after it, and that the outlined function returns.
    results: IndexSet<Value>,
    /// The addresses and views that are used after the loop. The caller recomputes them from the results.
    recomputed: IndexSet<Value>,
}

/// Outlines the loop `body`, whose test is `test`, and replaces it by a call.
pub(super) fn outline(
    function: &mut Function,
    test: Value,
    body: &Loop,
    context: &mut dyn PassContext,
) -> Result<(), Diagnostic> {
    let cfg = Cfg::new(function);
    let at = function[test].location;
    let boundary = Boundary::of(function, &cfg, body).ok_or_else(|| {
        device_refusal(
            context.sources(),
            "hand an array or a string from one iteration to the next, or out of its loop",
            function.frames(at),
        )
    })?;
    let (mut part, captures) = boundary.extract(function, &Dominators::new(&cfg));
    part.signature = format!("{}, prange at {}", function.signature, line_of(context.sources(), function, at));
    let name = part.name;
    let result = part.result;
    let callee = Callee::Function(context.set_aside(part, Outlined::Loop(function.frames(at))), name);

    let outside = function.layout.clone();
    let entry = function.add_block();
    let header_params = function[body.header].params.clone();
    let entering: Vec<Value> = header_params.iter().map(|&old| function.add_param(entry, function.ty(old))).collect();
    for &block in outside.iter().filter(|block| !body.blocks.contains(block)) {
        let edges = function[block].terminator.edges_mut().iter_mut();
        for edge in edges.filter(|edge| edge.block == body.header) {
            edge.block = entry;
        }
    }
    // The outlined instructions keep their own lines, so the call adds no frame.
    let mut out = InstBuilder::new(function, entry);
    let returned = out.call(callee, &[entering, captures].concat(), Flags { raises: true, ..Flags::default() }, result);
    boundary.branch_to_exit(&mut out, returned);
    Ok(())
}

impl Boundary {
    /// Returns `None` if the code after the loop needs a reference that cannot be recomputed outside the loop.
    fn of(function: &Function, cfg: &Cfg, body: &Loop) -> Option<Boundary> {
        let (blocks, others): (Vec<Block>, Vec<Block>) =
            cfg.order().iter().partition(|block| body.blocks.contains(block));
        let defined =
            |&block: &Block| function[block].params.iter().chain(&function[block].insts).map(move |&x| (x, block));
        let edges =
            blocks.iter().flat_map(|&block| (0..function[block].terminator.edges().len()).map(move |at| (block, at)));
        let edge = |&(block, at): &(Block, usize)| &function[block].terminator.edges()[at];
        let mut boundary = Boundary {
            header: body.header,
            homes: blocks.iter().flat_map(defined).collect(),
            exits: edges.filter(|exit| !body.blocks.contains(&edge(exit).block)).collect(),
            results: IndexSet::new(),
            recomputed: IndexSet::new(),
            blocks,
        };
        let passed: Vec<Value> = boundary.exits.iter().flat_map(|exit| edge(exit).args.iter().copied()).collect();
        let mut used = passed.into_iter().chain(others.iter().flat_map(|&block| operands(function, block)));
        used.try_for_each(|value| boundary.provide(function, value)).map(|()| boundary)
    }

    /// Makes a value available after the loop, by returning it or recomputing it. Returns `None` if neither works.
    fn provide(&mut self, function: &Function, value: Value) -> Option<()> {
        if !self.homes.contains_key(&value) || self.recomputed.contains(&value) {
            return Some(());
        }
        if !function.ty(value).layout().scalars().any(|scalar| scalar.is_address()) {
            self.results.insert(value);
            return Some(());
        }
        let inst = function.as_inst(value).filter(|inst| inst.op.is_pure())?;
        for &arg in &inst.args {
            self.provide(function, arg)?;
        }
        self.recomputed.insert(value);
        Some(())
    }

    /// Builds the outlined function, and returns it with its captured values. Its parameters are the header's, followed
    /// by those values.
    fn extract(&self, function: &Function, dominators: &Dominators) -> (Function, Vec<Value>) {
        let mut part = function.clone();
        let entry = part.add_block();
        let mut layout = self.blocks.clone();
        let params = &function[self.header].params;
        let entering: Vec<Value> = params.iter().map(|&old| part.add_param(entry, function.ty(old))).collect();
        for (number, &(from, position)) in self.exits.iter().enumerate() {
            let exit = part.add_block();
            let mut out = InstBuilder::new(&mut part, exit);
            let mut results = vec![out.int(number as i64)];
            for &value in &self.results {
                let exists = dominators.dominates(self.homes[&value], from);
                results.push(if exists { value } else { out.zeroed(function.ty(value)) });
            }
            let results = out.tuple(&results);
            out.end(Terminator::Return(results));
            part.result = part.ty(results);
            part[from].terminator.edges_mut()[position] = exit.into();
            layout.push(exit);
        }

        let used: Vec<Value> = self.blocks.iter().flat_map(|&block| operands(&part, block)).collect();
        let mut renamed = FxHashMap::default();
        let mut captures = Vec::new();
        let mut out = InstBuilder::new(&mut part, entry);
        for value in used.into_iter().filter(|value| !self.homes.contains_key(value)) {
            capture(&mut out, value, &mut renamed, &mut captures);
        }
        out.end(Terminator::jump(self.header, &entering));
        part.layout = layout;
        rename(&mut part, &renamed);
        part.layout.insert(0, entry);
        (part, captures)
    }

    /// After the call that replaces the loop, branches to the exit that the loop took.
    fn branch_to_exit(&self, out: &mut InstBuilder<'_>, returned: Value) {
        let fields = out.fields(returned);
        let mut renamed: FxHashMap<Value, Value> = self.results.iter().copied().zip(fields[1..].to_vec()).collect();
        for &value in &self.recomputed {
            let mut inst = out.function[value].clone();
            for arg in &mut inst.args {
                *arg = renamed.get(arg).copied().unwrap_or(*arg);
            }
            renamed.insert(value, out.push(inst, out.ty(value)));
        }
        for (number, &(from, position)) in self.exits.iter().enumerate() {
            let onward = Terminator::Jump(out.function[from].terminator.edges()[position].clone());
            if number + 1 == self.exits.len() {
                out.end(onward);
            } else {
                let is_this = out.compare_to(CompareOp::Eq, fields[0], number as i128);
                let other = out.fork(is_this);
                out.end(onward);
                out.block = other;
            }
        }
        out.function.layout = Cfg::new(out.function).order().to_vec();
        rename(out.function, &renamed);
    }
}

fn operands(function: &Function, block: Block) -> impl Iterator<Item = Value> {
    let args = function[block].insts.iter().flat_map(|&inst| function[inst].args.iter().copied());
    args.chain(function[block].terminator.operands())
}

fn rename(function: &mut Function, renamed: &FxHashMap<Value, Value>) {
    for block in function.layout.clone() {
        rename_operands(function, block, renamed);
    }
}
