//! Splits a loop-carried tuple, such as the cursor of `enumerate`, into a block parameter for each field. The loop
//! passes can then see the counters inside it.

use jitpad_ir::{Block, Cfg, Diagnostic, Function, InstBuilder, Op, Terminator, Type, Value};
use jitpad_pass::{Analyses, Analysis, Effect, PassInfo};

use crate::builtin::{Builtin, TYPED};
use crate::context::PassContext;

inventory::submit!(Builtin::new(INFO, run));

const INFO: PassInfo = PassInfo {
    requires: &[Cfg::ID],
    ..PassInfo::new("split-cursors", "Takes apart the tuples that loops carry", TYPED, Effect::Instructions)
};

fn run(function: &mut Function, analyses: &mut Analyses, _: &mut dyn PassContext) -> Result<bool, Diagnostic> {
    let cfg = analyses.get::<Cfg>(function);
    for &header in cfg.order().iter().filter(|&&block| cfg.is_loop_header(block)) {
        // No instruction may be added after the one that a `try` catches.
        let is_plain = |&from: &Block| !matches!(function[from].terminator, Terminator::Try(_));
        if cfg.predecessors(header).iter().all(is_plain) {
            while let Some(at) = function[header].params.iter().position(|&param| has_int(function, param)) {
                split(function, header, at);
            }
        }
    }
    Ok(function.apply_replacements())
}

fn has_int(function: &Function, value: Value) -> bool {
    function.ty(value).items().is_some_and(|items| items.contains(&Type::int()))
}

fn split(function: &mut Function, header: Block, at: usize) {
    for from in function.layout.clone() {
        for index in 0..function[from].terminator.edges().len() {
            let edge = &mut function[from].terminator.edges_mut()[index];
            if edge.block == header {
                let tuple = edge.args.remove(at);
                let tuple = function.resolve(tuple);
                let fields = InstBuilder::new(function, from).fields(tuple);
                function[from].terminator.edges_mut()[index].args.extend(fields);
            }
        }
    }
    let aggregate = function[header].params.remove(at);
    let rest = std::mem::take(&mut function[header].insts);
    let ty = function.ty(aggregate);
    let fields: Vec<Value> =
        ty.fields().into_iter().flatten().map(|&field| function.add_param(header, field)).collect();
    let made = InstBuilder::new(function, header).emit(Op::Make, &fields, ty);
    function[header].insts.extend(rest);
    function.replace(aggregate, made);
}
