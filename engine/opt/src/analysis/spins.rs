//! Finds a loop that waits for another thread with plain loads. A GPU's compiler loads the value only once, so such a
//! loop never ends.

use jitpad_ir::{Callee, Cfg, Dominators, Function, Location, Loop, Loops, Op, Region, Value};
use rustc_hash::FxHashSet;

use super::may_write::writes_of;

/// The test of the first loop that writes nothing, and can be ended only by a change to an array.
pub fn plain_spin(function: &Function) -> Option<Location> {
    let cfg = Cfg::new(function);
    let loops = Loops::new(&cfg, &Dominators::new(&cfg));
    loops.iter().find_map(|body| spin_test(function, &cfg, body)).map(|test| function[test].location)
}

fn spin_test(function: &Function, cfg: &Cfg, body: &Loop) -> Option<Value> {
    let blocks = body.in_order(cfg);
    let mut varying: FxHashSet<Value> = blocks.iter().flat_map(|&block| &function[block].params).copied().collect();
    for &value in blocks.iter().flat_map(|&block| &function[block].insts) {
        let inst = &function[value];
        let sleeps = matches!(inst.op, Op::Call(Callee::Routine(name)) if name == "llvm.nvvm.nanosleep");
        (sleeps || writes_of(function, inst).is_empty()).then_some(())?;
        if inst.args.iter().any(|arg| varying.contains(arg))
            || matches!(inst.op, Op::Load { region: Region::Volatile, .. })
        {
            varying.insert(value);
        }
    }
    let terminators = blocks.iter().map(|&block| &function[block].terminator);
    let tests: Vec<Value> = terminators.clone().filter_map(|terminator| terminator.subject()).collect();
    tests.iter().all(|test| !varying.contains(test)).then_some(())?;
    let mut exits = terminators.filter(|it| it.edges().iter().any(|edge| !body.blocks.contains(&edge.block)));
    exits.find_map(|exit| exit.subject().filter(|&test| reads_array(function, test)))
}

fn reads_array(function: &Function, value: Value) -> bool {
    let mut seen = FxHashSet::default();
    let mut pending = vec![value];
    while let Some(value) = pending.pop() {
        match function.as_inst(value).filter(|_| seen.insert(value)) {
            Some(inst) if matches!(inst.op, Op::Load { region: Region::Array, .. }) => return true,
            Some(inst) => pending.extend(&inst.args),
            None => {}
        }
    }
    false
}
