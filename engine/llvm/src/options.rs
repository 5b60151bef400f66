//! LLVM options that can only be set through its command-line parser, and so apply to the whole process.

use std::ffi::CStr;
use std::sync::Once;

use inkwell::llvm_sys::support::LLVMParseCommandLineOptions;
use inkwell::targets::TargetMachine;

const COMMAND_LINE: [&CStr; 10] = [
    c"jitpad",
    // Vectorise the work that feeds a float sum, while keeping the order of its additions.
    c"-force-ordered-reductions",
    // These four nearly halve code generation time, and the code is no slower on out-of-order CPUs. The GPU pipeline
    // runs strength reduction as an explicit step.
    c"-disable-lsr",
    c"-enable-misched=false",
    c"-disable-post-ra",
    c"-force-target-max-vector-interleave=2",
    // These two searches are quadratic in functions with thousands of blocks, as inlined methods make.
    c"-grow-region-complexity-budget=500",
    c"-memdep-block-number-limit=60",
    // Without these, libdevice's `float32` square roots and quotients are approximations.
    c"-nvvm-reflect-add=__CUDA_PREC_SQRT=1",
    c"-nvvm-reflect-add=__CUDA_PREC_DIV=1",
];

/// Sets the options. Call it before using any target.
pub(crate) fn set_once() {
    static SET: Once = Once::new();
    SET.call_once(|| {
        let words: Vec<_> = COMMAND_LINE.into_iter().chain(jump_alignment()).map(CStr::as_ptr).collect();
        // SAFETY: The count matches the strings, and no other thread enters LLVM's passes until this has returned.
        unsafe { LLVMParseCommandLineOptions(words.len() as i32, words.as_ptr(), c"".as_ptr()) }
    });
}

/// On Skylake, keeps jumps within 32-byte boundaries. Its micro-op cache cannot hold a jump that crosses one, and every
/// run-time check is a jump.
fn jump_alignment() -> Option<&'static CStr> {
    let cpu = TargetMachine::get_host_cpu_name().to_string();
    matches!(&*cpu, "skylake" | "skylake-avx512" | "cascadelake").then_some(c"-x86-branches-within-32B-boundaries")
}
