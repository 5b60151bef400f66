//! The order in which the built-in passes run.

use jitpad_opt::Builtin;
use jitpad_pass::PipelineBuilder;

/// Each step, with the reason that `:pipeline` gives for it.
const STEPS: &[(&str, &str)] = &[
    ("ssa", "give each assignment its own value, and so its own type"),
    ("simplify-cfg", "leave inference fewer blocks to visit"),
    ("infer", "find the types, and resolve operators, calls and overloads"),
    ("generators", "make a generator resumable"),
    ("inline", "bring in the library's small functions, and the user's"),
    ("simplify-cfg", "join the inlined blocks to their neighbours"),
    ("forward-attributes", "drop the instances whose methods have all been inlined"),
    ("split-cursors", "bring the counters of enumerate and the like into view"),
    ("fold", "use the constants that inlining exposed"),
    ("merge-floats", "stop asking whether a sum has become a float64 yet"),
    ("unroll", "write out tiny loops, so that the one around them is innermost"),
    ("cse", "compute repeated indices and checks once"),
    ("forward-loads", "read an element once, now that equal indices are one value"),
    ("ranges", "remove the checks that loop bounds already imply"),
    ("dce", "drop what is now unused"),
    ("simplify-cfg", "remove the branches that folding decided"),
    ("fuse", "compute an array expression in one loop, with no temporary arrays"),
    ("parallelize", "share the rounds of a prange loop between threads"),
    ("auto-parallelize", "share the rounds of a plain loop, where the program cannot notice"),
    ("licm", "compute once what a loop does not change"),
    ("simplify-cfg", "join the moved instructions to their neighbours"),
    ("interchange", "walk along rows, not down columns"),
    ("hoist-bounds", "ask for a length once, so that a loop over a container is counted"),
    ("strip-mine", "keep interrupt polls out of loops that could vectorise"),
    ("version-loops", "make the remaining checks once, before each inner loop"),
    ("offload", "on a device's target, launch loops and array expressions as kernels"),
    ("expand", "spell out the loops of array expressions"),
    ("lower", "leave only what a machine has"),
    ("simplify-cfg", "drop the parts of tuples and unions that never change"),
    ("cse", "share address arithmetic"),
    ("dce", "drop the unused parts of tuples and arrays"),
    ("if-convert", "select instead of branching, where both sides are cheap"),
    ("error-edges", "spell out what happens after an error"),
    ("refcount", "free each object after its last use"),
];

/// The pipeline that every target starts with: the steps above, and the passes that give their own position.
pub fn default_pipeline() -> PipelineBuilder {
    let mut pipeline = PipelineBuilder::new("default");
    for (pass, reason) in STEPS {
        pipeline = pipeline.then(pass, reason);
    }
    for pass in Builtin::all() {
        if let Some((step, reason)) = pass.default_position {
            pipeline = pipeline.add_after(step, pass.info.name, reason);
        }
    }
    pipeline
}

/// Only the passes that no pipeline can do without. It compiles fastest and runs slowest.
pub fn minimal_pipeline() -> PipelineBuilder {
    let optional = Builtin::all().into_iter().filter(|pass| pass.info.essential.is_none());
    let names: Vec<&str> = optional.map(|pass| pass.info.name).collect();
    default_pipeline().retain(|pass| !names.contains(&pass)).named("minimal")
}
