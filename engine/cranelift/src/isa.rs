//! Cranelift's settings for this CPU, and the choice between its two register allocators.

use cranelift_codegen::isa::OwnedTargetIsa;
use cranelift_codegen::settings::{self, Configurable};
use jitpad_ir::{Cfg, Function, FunctionId};

/// Functions of this size or more get the single-pass allocator, because the backtracking one's time is superlinear.
pub(crate) const MAX_BACKTRACKING_SIZE: usize = 5000;

/// Whether a function should get the backtracking register allocator, which makes better code but takes twice as long.
/// A function without a loop or recursion runs too briefly to benefit.
pub(crate) fn needs_backtracking(id: FunctionId, function: &Function) -> bool {
    function.size() < MAX_BACKTRACKING_SIZE && (Cfg::new(function).has_loop() || function.callees().any(|it| it == id))
}

pub(crate) fn host_isa(register_allocator: &str) -> Result<OwnedTargetIsa, String> {
    let mut flags = settings::builder();
    for (name, value) in [
        // jitpad's passes have already folded constants and removed common subexpressions. On a matrix product, `speed`
        // took longer to compile and ran no faster.
        ("opt_level", "none"),
        ("regalloc_algorithm", register_allocator),
        ("enable_verifier", if cfg!(debug_assertions) { "true" } else { "false" }),
        // Compiled code reports errors by returning, so its frames are never unwound.
        ("unwind_info", "false"),
        // A large frame must not step over the stack's guard page.
        ("enable_probestack", "true"),
        ("probestack_strategy", "inline"),
    ] {
        flags.set(name, value).map_err(|error| error.to_string())?;
    }
    let isa = cranelift_native::builder().map_err(|why| format!("Cranelift cannot compile for this machine: {why}"))?;
    isa.finish(settings::Flags::new(flags)).map_err(|error| error.to_string())
}
