//! Finds the loaded references that need no count of their own.
//!
//! The place that a reference was loaded from keeps its object alive, for as long as that place is not overwritten and
//! its own holder lives. That holder may be borrowed in turn, and so on up to a parameter, a global or a counted value.

use cranelift_entity::SecondaryMap;
use jitpad_ir::{Cfg, Function, Inst, Location, Op, Scalar, Type, Value};

use crate::analysis::liveness::live_in;
use crate::context::Callees;
use crate::overwrites::Overwrites;

/// What keeps a borrowed reference's object alive.
#[derive(Clone, Copy, Default)]
struct Chain {
    /// The places that lead to it.
    places: Overwrites,
    /// The counted value that they start from, unless the caller or a global holds the first object.
    root: Option<Value>,
}

/// Clears `owned` for the loads that can be borrowed, and keeps their roots alive until their last uses.
pub(super) fn borrow_loads(
    function: &mut Function,
    cfg: &Cfg,
    callees: &dyn Callees,
    owned: &mut SecondaryMap<Value, bool>,
) {
    let is_load = |value| owned[value] && function.as_inst(value).is_some_and(|it| matches!(it.op, Op::Load { .. }));
    let loads: Vec<Value> = function.insts().filter(|&inst| is_load(inst)).collect();
    if loads.is_empty() {
        return;
    }
    let crossed = overwrites_while_live(function, cfg, callees, &is_load);
    // A root cannot be kept alive along an edge.
    let mut is_passed = SecondaryMap::<Value, bool>::new();
    for value in function.layout.iter().flat_map(|&block| function[block].terminator.operands()) {
        is_passed[value] = true;
    }
    let mut chains = SecondaryMap::<Value, Chain>::new();
    for load in loads {
        let Op::Load { offset, region } = function[load].op else { unreachable!("it is a load") };
        let holder = holder(function, load);
        let is_traceable = function.ty(holder) == Scalar::Ref.into() || function.as_constant(holder).is_some();
        let above = if owned[holder] { Chain { root: Some(holder), ..Chain::default() } } else { chains[holder] };
        let chain = Chain { places: above.places | Overwrites::at(region, offset), ..above };
        if is_traceable && !crossed[load].overlaps(chain.places) && !(is_passed[load] && chain.root.is_some()) {
            owned[load] = false;
            chains[load] = chain;
        }
    }
    for &block in cfg.order() {
        for inst in std::mem::take(&mut function[block].insts) {
            function[block].insts.push(inst);
            for root in function[inst].args.clone().into_iter().filter_map(|arg| chains[arg].root) {
                let keep = function.create(Inst::new(Op::KeepAlive, &[root], Location::default()), Type::none());
                function[block].insts.push(keep);
            }
        }
    }
}

/// The object, or other memory, that a load reads from.
fn holder(function: &Function, load: Value) -> Value {
    let inner =
        |&address: &Value| function.as_inst(address).filter(|inst| inst.op == Op::Offset).map(|inst| inst.args[0]);
    std::iter::successors(Some(function[load].args[0]), inner).last().expect("there is a first")
}

/// For each load, what may be overwritten between it and the end of any of its uses.
fn overwrites_while_live(
    function: &Function,
    cfg: &Cfg,
    callees: &dyn Callees,
    is_load: &dyn Fn(Value) -> bool,
) -> SecondaryMap<Value, Overwrites> {
    let live = live_in(function, cfg, is_load);
    let mut crossed = SecondaryMap::<Value, Overwrites>::new();
    // The number of each load among all the instructions, counted from 1. It is less than any in a later block.
    let mut positions = SecondaryMap::<Value, usize>::new();
    let mut position = 0;
    for &block in cfg.order() {
        // Where in this block each place was last overwritten.
        let mut latest: Vec<(usize, Overwrites)> = Vec::new();
        let mut note_use = |value: Value, defined: usize, latest: &[(usize, Overwrites)]| {
            let since = latest.iter().filter(|&&(at, _)| at > defined).map(|&(_, places)| places);
            crossed[value] = crossed[value] | since.collect();
        };
        for &inst in &function[block].insts {
            position += 1;
            let overwrites = Overwrites::of_lowered(&function[inst], callees);
            if overwrites != Overwrites::default() {
                for (_, places) in &mut latest {
                    *places = places.without(overwrites);
                }
                latest.retain(|&(_, places)| places != Overwrites::default());
                latest.push((position, overwrites));
            }
            for &arg in function[inst].args.iter().filter(|&&arg| is_load(arg)) {
                note_use(arg, positions[arg], &latest);
            }
            positions[inst] = position;
        }
        let terminator = &function[block].terminator;
        let onward = terminator.edges().iter().flat_map(|edge| live[edge.block].iter().copied());
        for value in terminator.operands().filter(|&value| is_load(value)).chain(onward) {
            note_use(value, positions[value], &latest);
        }
    }
    crossed
}
