//! The settings that LLVM takes only from a command line, and so for the whole process.

use std::ffi::CStr;
use std::sync::Once;

use inkwell::llvm_sys::support::LLVMParseCommandLineOptions;
use inkwell::targets::TargetMachine;

const COMMAND_LINE: [&CStr; 6] = [
    c"jitpad",
    // A float sum keeps its order, and the work that leads up to it can still use vectors.
    c"-force-ordered-reductions",
    // These four nearly halve the time to machine code, and on CPUs that reorder instructions themselves the code is no
    // slower. A GPU's pipeline reduces strength as a step of its own.
    c"-disable-lsr",
    c"-enable-misched=false",
    c"-disable-post-ra",
    c"-force-target-max-vector-interleave=2",
];

/// Has to come before any target is used.
pub(crate) fn set_once() {
    static SET: Once = Once::new();
    SET.call_once(|| {
        let words: Vec<_> = COMMAND_LINE.into_iter().chain(jump_alignment()).map(CStr::as_ptr).collect();
        // SAFETY: there are that many strings, and no other thread is in LLVM's passes before this has returned.
        unsafe { LLVMParseCommandLineOptions(words.len() as i32, words.as_ptr(), c"".as_ptr()) }
    });
}

/// Skylake's cache of decoded instructions cannot hold a jump across a 32-byte boundary, and every check is a jump.
fn jump_alignment() -> Option<&'static CStr> {
    let cpu = TargetMachine::get_host_cpu_name().to_string();
    matches!(&*cpu, "skylake" | "skylake-avx512" | "cascadelake").then_some(c"-x86-branches-within-32B-boundaries")
}
