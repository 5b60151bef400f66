//! The built-in passes, and the pipeline that targets start with.

mod counted;
mod cse;
mod dce;
mod defer_signs;
pub(crate) mod effects;
mod error_edges;
mod expand;
mod fold;
mod fuse;
mod generators;
mod hoist_bounds;
mod inline;
mod invariance;
pub(crate) mod liveness;
mod lower;
mod offload;
mod parallel;
mod ranges;
mod refcount;
mod simplify_cfg;
mod split_cursors;
mod ssa;
mod strip_mine;
mod tallies;
mod unroll;
mod version_loops;

use jitpad_ir::{Cfg, Diagnostic, Function, Stage};
use jitpad_pass::{Analyses, Pass, PassInfo, PassRegistry, PipelineBuilder};

pub(crate) use expand::Kernels;
pub(crate) use generators::generator_state;
pub(crate) use offload::Formula;
pub use parallel::{Prange, Reduction};
pub(crate) use simplify_cfg::remove_trivial_params;
pub use version_loops::Obstacle;
pub(crate) use version_loops::obstacle as obstacle_to_versioning;

use crate::Compiler;

const UNTYPED: &[Stage] = &[Stage::Untyped];
const TYPED: &[Stage] = &[Stage::Typed];
const LOWERED: &[Stage] = &[Stage::Lowered];
const TYPED_OR_LOWERED: &[Stage] = &[Stage::Typed, Stage::Lowered];

/// A pass that is a plain function.
pub(crate) struct Builtin {
    pub info: PassInfo,
    pub run: fn(&mut Function, &mut Analyses, &mut Compiler) -> Result<bool, Diagnostic>,
}

impl Pass<Compiler> for Builtin {
    fn info(&self) -> PassInfo {
        self.info
    }

    fn run(
        &self,
        function: &mut Function,
        analyses: &mut Analyses,
        compiler: &mut Compiler,
    ) -> Result<bool, Diagnostic> {
        (self.run)(function, analyses, compiler)
    }
}

pub(crate) fn registry() -> PassRegistry<Compiler> {
    let mut registry = PassRegistry::default();
    for pass in [
        ssa::PASS,
        simplify_cfg::PASS,
        crate::infer::PASS,
        generators::PASS,
        inline::PASS,
        fold::PASS,
        split_cursors::PASS,
        unroll::PASS,
        hoist_bounds::PASS,
        cse::PASS,
        ranges::PASS,
        dce::PASS,
        strip_mine::PASS,
        fuse::PASS,
        parallel::PASS,
        offload::PASS,
        expand::PASS,
        version_loops::PASS,
        lower::PASS,
        error_edges::PASS,
        refcount::PASS,
        defer_signs::PASS,
    ] {
        registry.add(pass).expect("the built-in passes have distinct names");
    }
    registry
}

/// Does the work of the untyped passes on a function of the prelude, once for all its specialisations.
pub(crate) fn prepare_library(function: &mut Function) {
    ssa::construct(function, &Cfg::new(function));
    simplify_cfg::simplify_fully(function);
    function.compact();
}

/// The passes that no pipeline can do without. It compiles fastest and runs slowest.
pub fn minimal_pipeline() -> PipelineBuilder<Compiler> {
    PipelineBuilder::new("minimal")
        .then("ssa", "give each assignment its own value, and so its own type")
        .then("infer", "find the types, and resolve operators, calls and overloads")
        .then("generators", "make a generator resumable")
        .then("offload", "on a device's target, launch loops and array expressions as kernels")
        .then("expand", "spell out the loops of array expressions")
        .then("lower", "leave only what a machine has")
        .then("error-edges", "spell out what happens after an error")
        .then("refcount", "free each object after its last use")
}

pub fn default_pipeline() -> PipelineBuilder<Compiler> {
    let after_ssa = [("simplify-cfg", "leave inference fewer blocks to visit")];
    let typed = [
        ("inline", "bring in the library's small functions, and the user's"),
        ("simplify-cfg", "join the inlined blocks to their neighbours"),
        ("split-cursors", "bring the counters of enumerate and the like into view"),
        ("fold", "use the constants that inlining exposed"),
        ("unroll", "write out tiny loops, so that the one around them is innermost"),
        ("cse", "compute repeated indices and checks once"),
        ("ranges", "remove the checks that loop bounds already imply"),
        ("dce", "drop what is now unused"),
        ("simplify-cfg", "remove the branches that folding decided"),
        ("fuse", "compute an array expression in one loop, with no temporary arrays"),
        ("parallelize", "share the rounds of a prange loop between threads"),
        ("hoist-bounds", "ask for a length once, so that a loop over a container is counted"),
        ("strip-mine", "keep interrupt polls out of loops that could vectorise"),
        ("version-loops", "make the remaining checks once, before each inner loop"),
    ];
    let lowered = [
        ("simplify-cfg", "drop the parts of tuples and unions that never change"),
        ("cse", "share address arithmetic"),
        ("dce", "drop the unused parts of tuples and arrays"),
    ];
    let last = [("defer-signs", "leave one comparison of each check in an inner loop")];
    let segments = [("ssa", &after_ssa[..]), ("generators", &typed), ("lower", &lowered), ("refcount", &last)];
    let steps = segments.into_iter().flat_map(|(anchor, steps)| steps.iter().rev().map(move |step| (anchor, step)));
    steps.fold(minimal_pipeline().named("default"), |builder, (anchor, (pass, why))| {
        builder.add_after(anchor, pass, why)
    })
}
