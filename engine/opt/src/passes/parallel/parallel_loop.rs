//! Recognises a `prange` loop that has the right form to run in parallel, and extracts it into a function.

use indexmap::IndexSet;
use jitpad_ir::{Block, Cfg, Dominators, Edge, Function, InstBuilder, Loop, Scalar, Terminator, Type, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::counted::CountedLoop;
use crate::transform::rename_operands;

/// A counted loop that can be left only through its header or by raising.
pub struct ParallelLoop {
    pub header: Block,
    pub counted: CountedLoop,
    /// The loop's blocks, header first, including the blocks in which an iteration raises.
    pub blocks: Vec<Block>,
    pub inside: FxHashSet<Value>,
    /// The header's parameters other than the counter.
    pub carried: Vec<Value>,
}

impl ParallelLoop {
    pub fn of(function: &Function, cfg: &Cfg, dominators: &Dominators, body: &Loop) -> Option<ParallelLoop> {
        let header = body.header;
        let counted = CountedLoop::recognise(function, body)?;
        let first = function[header].terminator.edges()[0].block;
        let is_within = |&block: &Block| block == header || dominators.dominates(first, block);
        let blocks: Vec<Block> = cfg.order().iter().copied().filter(is_within).collect();
        let stays = |&block: &Block| {
            let terminator = &function[block].terminator;
            !matches!(terminator, Terminator::Return(_)) && terminator.edges().iter().all(|edge| is_within(&edge.block))
        };
        let defined = |&block: &Block| function[block].params.iter().chain(&function[block].insts).copied();
        let mut carried = function[header].params.clone();
        carried.remove(counted.counter);
        // The header must hold only the test, since any other value in it could be used after the loop.
        (function[header].insts.len() == 1 && blocks[1..].iter().all(stays)).then(|| ParallelLoop {
            inside: blocks.iter().flat_map(defined).collect(),
            header,
            counted,
            blocks,
            carried,
        })
    }

    pub fn counter(&self, function: &Function) -> Value {
        function[self.header].params[self.counted.counter]
    }

    /// The non-constant values that the loop's body uses and that are defined before the loop.
    pub fn uses_from_outside(&self, function: &Function) -> IndexSet<Value> {
        let operands = self.blocks[1..].iter().flat_map(|&block| {
            let insts = function[block].insts.iter().flat_map(|&inst| function[inst].args.iter().copied());
            insts.chain(function[block].terminator.operands())
        });
        let entering = function[self.header].terminator.edges()[0].args.iter().copied();
        let is_outside = |value: &Value| !self.inside.contains(value) && function.as_constant(*value).is_none();
        operands.chain(entering).filter(is_outside).collect()
    }
}

/// Builds the function that runs a range of the iterations, and returns it with the values that it captures. Values
/// keep their numbers, so that the dumps of the two functions can be compared.
pub fn extract(function: &Function, parallel_loop: &ParallelLoop) -> (Function, Vec<Value>) {
    let mut body = function.clone();
    let entry = body.add_block();
    let exit = body.add_block();
    let [start, stop] = [(); 2].map(|()| body.add_param(entry, Type::int()));
    let mut entering: Vec<Value> =
        parallel_loop.carried.iter().map(|&old| body.add_param(entry, function.ty(old))).collect();
    entering.insert(parallel_loop.counted.counter, start);

    let mut renamed = FxHashMap::default();
    let mut captures = Vec::new();
    let mut out = InstBuilder::new(&mut body, entry);
    for value in parallel_loop.uses_from_outside(function) {
        capture(&mut out, value, &mut renamed, &mut captures);
    }
    out.end(Terminator::jump(parallel_loop.header, &entering));
    out.block = exit;
    let totals = out.tuple(&parallel_loop.carried);
    out.end(Terminator::Return(totals));

    for &block in &parallel_loop.blocks {
        rename_operands(&mut body, block, &renamed);
    }
    body[function[parallel_loop.header].insts[0]].args[1] = stop;
    body[parallel_loop.header].terminator.edges_mut()[1] = exit.into();
    body.layout = [&[entry], &parallel_loop.blocks[..], &[exit]].concat();
    body.result = body.ty(totals);
    (body, captures)
}

/// Turns a captured value into a parameter. An address is instead recomputed from its array, so that the caller keeps
/// the array alive.
pub fn capture(
    out: &mut InstBuilder<'_>,
    value: Value,
    renamed: &mut FxHashMap<Value, Value>,
    captures: &mut Vec<Value>,
) -> Value {
    if let Some(known) = renamed.get(&value).copied().or(out.function.as_constant(value).map(|_| value)) {
        return known;
    }
    let ty = out.ty(value);
    let new = match out.function.as_inst(value).filter(|inst| inst.op.is_pure() && ty == Scalar::Ptr.into()).cloned() {
        Some(mut inst) => {
            for arg in &mut inst.args {
                *arg = capture(out, *arg, renamed, captures);
            }
            out.push(inst, ty)
        }
        None => {
            captures.push(value);
            out.function.add_param(out.block, ty)
        }
    };
    renamed.insert(value, new);
    new
}

/// Makes a loop's header jump straight to its exit, and drops the body.
pub fn skip_loop(function: &mut Function, header: Block) {
    let after: Edge = function[header].terminator.edges()[1].clone();
    function[header].terminator = Terminator::Jump(after);
    function.layout = Cfg::new(function).order().to_vec();
}
