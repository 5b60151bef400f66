//! The passes of LLVM that users can name. LLVM has others, but those write files, instrument code or change its
//! meaning.

use Level::{CallGraph, Function, Loop, Module};

/// What a pass runs on, from the largest unit to the smallest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Level {
    Module,
    /// A strongly connected component of the call graph, callees first.
    CallGraph,
    Function,
    Loop,
}

impl Level {
    pub fn name(self) -> &'static str {
        match self {
            Module => "module",
            CallGraph => "call graph",
            Function => "function",
            Loop => "loop",
        }
    }
}

pub(super) struct Pass {
    pub name: &'static str,
    pub level: Level,
    pub description: &'static str,
}

pub(super) const ALWAYS_INLINE: &str = "always-inline";

pub(super) fn find(name: &str) -> Option<&'static Pass> {
    PASSES.iter().find(|pass| pass.name == name)
}

const fn pass(name: &'static str, level: Level, description: &'static str) -> Pass {
    Pass { name, level, description }
}

pub(super) const PASSES: &[Pass] = &[
    pass("adce", Function, "Removes instructions and branches that nothing needs"),
    pass("aggressive-instcombine", Function, "Matches long patterns, such as a population count"),
    pass("alignment-from-assumptions", Function, "Raises the alignment of accesses from assumptions"),
    pass("always-inline", Module, "Inlines the functions that must be inlined"),
    pass("annotation2metadata", Module, "Turns source annotations into metadata"),
    pass("argpromotion", CallGraph, "Passes a value in place of a pointer to it"),
    pass("bdce", Function, "Removes the computation of bits that nothing reads"),
    pass("called-value-propagation", Module, "Finds the possible targets of indirect calls"),
    pass("callsite-splitting", Function, "Duplicates a call whose arguments are known on some paths"),
    pass("canonicalize-aliases", Module, "Points each alias straight at its target"),
    pass("constmerge", Module, "Merges equal constants"),
    pass("constraint-elimination", Function, "Decides comparisons from earlier conditions"),
    pass("correlated-propagation", Function, "Simplifies with the ranges that branches imply"),
    pass("dce", Function, "Removes unused instructions"),
    pass("deadargelim", Module, "Removes unused parameters and results"),
    pass("dfa-jump-threading", Function, "Threads the jumps of a state machine"),
    pass("div-rem-pairs", Function, "Brings a quotient and its remainder together"),
    pass("dse", Function, "Removes stores that nothing reads"),
    pass("early-cse", Function, "Reuses values along the dominator tree"),
    pass("float2int", Function, "Computes in integers where floats hold only integers"),
    pass("forceattrs", Module, "Adds the attributes that LLVM's options ask for"),
    pass("function-attrs", CallGraph, "Infers what a function reads, writes and captures"),
    pass("globaldce", Module, "Removes unused functions and globals"),
    pass("globalopt", Module, "Simplifies globals and internal functions"),
    pass("gvn", Function, "Reuses values and loads, by global value numbering"),
    pass("gvn-hoist", Function, "Hoists what both sides of a branch compute"),
    pass("gvn-sink", Function, "Sinks what both sides of a branch compute"),
    pass("indvars", Loop, "Simplifies induction variables and exit tests"),
    pass("infer-address-spaces", Function, "Replaces generic pointers by specific ones"),
    pass("infer-alignment", Function, "Raises the alignment of accesses from known bits"),
    pass("inferattrs", Module, "Adds attributes to known library functions"),
    pass("inject-tli-mappings", Function, "Notes the vector variants of library functions"),
    pass("inline", CallGraph, "Inlines the calls that are worth it"),
    pass("instcombine", Function, "Rewrites short patterns to simpler, canonical ones"),
    pass("instsimplify", Function, "Replaces instructions by values that exist already"),
    pass("ipsccp", Module, "Propagates constants through calls"),
    pass("irce", Function, "Splits a loop to remove its range checks"),
    pass("jump-threading", Function, "Jumps past a branch whose outcome is known on a path"),
    pass("lcssa", Function, "Routes the values that leave a loop through phis"),
    pass("libcalls-shrinkwrap", Function, "Guards library calls that matter only for errno"),
    pass("licm", Loop, "Moves what a loop does not change out of it"),
    pass("load-store-vectorizer", Function, "Joins adjacent loads and stores into vectors"),
    pass("loop-deletion", Loop, "Removes loops that have no effect"),
    pass("loop-distribute", Function, "Splits a loop so that a part can vectorise"),
    pass("loop-flatten", Loop, "Turns a nest of two loops into one"),
    pass("loop-fusion", Function, "Joins adjacent loops with equal trip counts"),
    pass("loop-idiom", Loop, "Replaces loops by memset, memcpy and the like"),
    pass("loop-instsimplify", Loop, "Runs instsimplify within a loop"),
    pass("loop-interchange", Loop, "Swaps nested loops for locality"),
    pass("loop-load-elim", Function, "Reuses what the previous iteration stored"),
    pass("loop-reduce", Loop, "Replaces index arithmetic by running pointers"),
    pass("loop-rotate", Loop, "Moves a loop's test to its end"),
    pass("loop-simplify", Function, "Gives each loop a preheader, one latch and its own exits"),
    pass("loop-simplifycfg", Loop, "Merges blocks within a loop"),
    pass("loop-sink", Function, "Moves hoisted code back into a loop's cold blocks"),
    pass("loop-unroll", Function, "Unrolls loops, fully or in part"),
    pass("loop-unroll-and-jam", Loop, "Unrolls an outer loop and fuses its inner loops"),
    pass("loop-unroll-full", Loop, "Unrolls loops of few, constant iterations"),
    pass("loop-vectorize", Function, "Runs several iterations at once, in vectors"),
    pass("lower-constant-intrinsics", Function, "Evaluates queries about constants and object sizes"),
    pass("lower-expect", Function, "Turns branch hints into weights"),
    pass("mem2reg", Function, "Turns stack slots into values"),
    pass("memcpyopt", Function, "Removes and merges copies of memory"),
    pass("mldst-motion", Function, "Merges the stores on both sides of a branch"),
    pass("move-auto-init", Function, "Moves automatic initialisation to where it is needed"),
    pass("nary-reassociate", Function, "Reorders sums to reuse earlier ones"),
    pass("newgvn", Function, "Reuses values, by optimistic value numbering"),
    pass("nvvm-intr-range", Function, "Notes the ranges of thread and block indices"),
    pass("nvvm-reflect", Module, "Answers libdevice's questions about the GPU"),
    pass("openmp-opt", Module, "Optimises calls of OpenMP's runtime"),
    pass("openmp-opt-cgscc", CallGraph, "Optimises calls of OpenMP's runtime"),
    pass("reassociate", Function, "Reorders sums and products to expose constants"),
    pass("recompute-globalsaa", Module, "Updates the alias analysis of globals"),
    pass("rpo-function-attrs", Module, "Infers which functions do not recurse"),
    pass("sccp", Function, "Propagates constants along the branches that can run"),
    pass("separate-const-offset-from-gep", Function, "Splits constant offsets from addresses"),
    pass("simple-loop-unswitch", Loop, "Moves a branch that never changes out of a loop"),
    pass("simplifycfg", Function, "Merges blocks and removes needless branches"),
    pass("sink", Function, "Moves instructions to the branch that uses them"),
    pass("slp-vectorizer", Function, "Packs similar scalar operations into vectors"),
    pass("slsr", Function, "Derives products from earlier ones by adding"),
    pass("speculative-execution", Function, "Hoists cheap instructions above a GPU's branches"),
    pass("sroa", Function, "Splits stack slots, and turns them into values"),
    pass("tailcallelim", Function, "Marks tail calls, and turns tail recursion into loops"),
    pass("vector-combine", Function, "Rewrites short patterns of vector operations"),
];
