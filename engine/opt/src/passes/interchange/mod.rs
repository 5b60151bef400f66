//! Loop interchange: turns a nest whose inner loop runs down columns into one whose inner loop runs along rows.
//!
//! The nest has to accumulate: its inner loop may change only variables, and array elements that depend on the outer
//! counter alone, called *cells*. The outer loop is cut into strips. For each, the accumulators of all its iterations
//! are kept on the stack and advance together, each by the same operations in the same order as before. Nothing is
//! stored until they are complete. So if a check fails on the way, the original nest takes over, and fails as in Python.

mod nest;
mod rewrite;

use jitpad_ir::{Diagnostic, Function, Loops};
use jitpad_pass::{Analyses, Analysis, Effect, PassInfo};

use nest::Nest;

use crate::builtin::{Builtin, TYPED};
use crate::context::{PassContext, line_of};

inventory::submit!(Builtin::new(INFO, run));

const INFO: PassInfo = PassInfo {
    requires: &[Loops::ID],
    after: &["generators"],
    ..PassInfo::new("interchange", "Swaps two loops, so that the inner one runs along rows", TYPED, Effect::ControlFlow)
};

/// The most nests of one function that are rewritten, since each takes time in proportion to the function's size.
const MAX_NESTS: usize = 16;

fn run(function: &mut Function, analyses: &mut Analyses, context: &mut dyn PassContext) -> Result<bool, Diagnostic> {
    if context.is_on_device() || context.current().is_staged {
        return Ok(false);
    }
    let loops = analyses.get::<Loops>(function);
    let nests: Vec<Nest> = loops.iter().filter_map(|outer| Nest::of(function, &loops, outer)).take(MAX_NESTS).collect();
    for nest in &nests {
        let [outer, inner] = nest.locations(function);
        let line = line_of(context.sources(), function, inner);
        context.remark(outer, format!("interchanged with {line}, to run along rows"));
        rewrite::interchange(function, nest);
    }
    Ok(!nests.is_empty())
}
