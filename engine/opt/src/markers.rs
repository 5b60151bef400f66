//! Prepares a lowered function for a profile. See the runtime's `marker` module.

use jitpad_ir::{Block, Callee, Constant, Flags, Function, FunctionId, InstBuilder, Op, Region, Scalar, Span, Value};

/// A copy of a function that sets its thread's marker around each call that leaves the user's code.
///
/// `site` gives the address that stands for a place in the source. Pure calls get no marker, which would keep them from
/// being vectorised. An outlined loop starts by clearing the marker of the call that has shared it out.
pub fn with_markers(
    lowered: &Function,
    is_outlined: bool,
    is_library: impl Fn(FunctionId) -> bool,
    mut site: impl FnMut(Span) -> usize,
) -> Function {
    let span_of = |inst: Value| {
        let leaves = match lowered[inst].op {
            Op::Call(Callee::Function(callee, _)) => is_library(callee),
            Op::Call(Callee::Routine(name)) => name != "retain" && name != "release",
            _ => false,
        };
        (leaves && !lowered[inst].flags.pure).then(|| lowered.frames(lowered[inst].location).first().copied())?
    };
    let has_marked_call =
        |block: &&Block| !lowered[**block].cold && lowered[**block].insts.iter().any(|&it| span_of(it).is_some());
    let blocks: Vec<_> = lowered.layout.iter().filter(has_marked_call).copied().collect();
    let mut function = lowered.clone();
    let clears = is_outlined && lowered.insts().any(|inst| lowered[inst].location.span.is_some());
    if blocks.is_empty() && !clears {
        return function;
    }

    let entry = function.entry();
    let rest = std::mem::take(&mut function[entry].insts);
    let mut out = InstBuilder::new(&mut function, entry);
    let address = out.call(Callee::Routine("marker_address".into()), &[], Flags::default(), Scalar::U64);
    let marker = out.cast(address, Scalar::Ptr);
    let set = |out: &mut InstBuilder<'_>, site: usize| {
        let site = out.constant(Constant::integer(Scalar::U64.into(), site as i128));
        out.store(marker, 0, Region::Global, site);
    };
    if clears {
        set(&mut out, 0);
    }
    let preamble = function[entry].insts.len();
    function[entry].insts.extend(rest);
    for block in blocks {
        let (mut out, insts, terminator) = InstBuilder::rewriting(&mut function, block);
        for (at, inst) in insts.into_iter().enumerate() {
            let span = (block != entry || at >= preamble).then(|| span_of(inst)).flatten();
            out.location = out.function[inst].location;
            span.inspect(|&span| set(&mut out, site(span)));
            out.place(inst);
            span.inspect(|_| set(&mut out, 0));
        }
        out.end(terminator);
    }
    function
}
