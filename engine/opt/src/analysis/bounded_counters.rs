//! Finds *bounded counters*: ints that start as small constants and increase by at most 1 at a time. No program runs
//! long enough to overflow one.

use cranelift_entity::SecondaryMap;
use jitpad_ir::{BinaryOp, Function, Op, Scalar, Value};
use smallvec::SmallVec;

/// The upper bound of a counter. Counting to it would take 70 years at a billion increments a second.
pub const MAX_COUNT: i128 = 1 << 61;

/// For each block parameter, whether it is a bounded counter, and so lies between zero and [`MAX_COUNT`].
pub fn bounded_counters(function: &Function) -> SecondaryMap<Value, bool> {
    // Assume that every parameter is a counter. Each one that is refuted then refutes those that depend on it.
    let mut is_counter = SecondaryMap::new();
    let mut dependents = SecondaryMap::<Value, SmallVec<[Value; 2]>>::new();
    let mut refuted = Vec::new();
    let is_int = |value: Value| function.ty(value).scalar() == Some(Scalar::I64);
    for edge in function.layout.iter().flat_map(|&block| function[block].terminator.edges()) {
        for (&arg, &param) in edge.args.iter().zip(&function[edge.block].params).filter(|(_, param)| is_int(**param)) {
            is_counter[param] = true;
            let mut sources = SmallVec::<[Value; 4]>::new();
            if !trace(function, arg, &mut sources, 6) {
                refuted.push(param);
            }
            for source in sources {
                dependents[source].push(param);
            }
        }
    }
    refuted.extend(dependents.keys().filter(|&source| !is_counter[source]));
    while let Some(value) = refuted.pop() {
        is_counter[value] = false;
        refuted.extend(std::mem::take(&mut dependents[value]));
    }
    is_counter
}

/// Whether a value is a bounded counter, assuming that the parameters that it derives from are. Adds those to `params`.
fn trace(function: &Function, value: Value, params: &mut SmallVec<[Value; 4]>, depth: u32) -> bool {
    if function.as_constant(value).is_some() {
        return function.as_integer(value).is_some_and(|number| (0..1 << 32).contains(&number));
    }
    let Some(inst) = function.as_inst(value) else {
        params.push(value);
        return true;
    };
    let is_bit = |value: Value| {
        let cast = function.as_inst(value).filter(|cast| cast.op == Op::Cast);
        function.as_integer(value) == Some(1)
            || cast.is_some_and(|cast| function.ty(cast.args[0]).scalar() == Some(Scalar::Bool))
    };
    let mut follow = |value| depth > 0 && trace(function, value, params, depth - 1);
    match inst.op {
        Op::Binary(BinaryOp::Add | BinaryOp::Step) => is_bit(inst.args[1]) && follow(inst.args[0]),
        Op::Select => follow(inst.args[1]) && follow(inst.args[2]),
        _ => false,
    }
}
