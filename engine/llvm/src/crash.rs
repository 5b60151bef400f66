//! Recovers from crashes inside LLVM with `CrashRecoveryContext`, as libclang does. The C API does not expose that
//! class, so its methods are linked by their mangled C++ names.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Once;

/// Room for the C++ object, which takes 24 bytes.
#[derive(Default)]
#[repr(C)]
struct Recovery([usize; 8]);

type Task<'a> = &'a mut dyn FnMut();

unsafe extern "C" {
    #[link_name = "_ZN4llvm20CrashRecoveryContext6EnableEv"]
    safe fn install_signal_handlers();
    #[link_name = "_ZN4llvm20CrashRecoveryContextC1Ev"]
    fn construct(this: *mut Recovery);
    #[link_name = "_ZN4llvm20CrashRecoveryContextD1Ev"]
    fn destroy(this: *mut Recovery);
    /// The C++ method takes a `function_ref`, whose two fields are passed here as `call` and `task`.
    #[link_name = "_ZN4llvm20CrashRecoveryContext9RunSafelyENS_12function_refIFvvEEE"]
    fn run_safely(this: *mut Recovery, call: extern "C" fn(&mut Task<'_>), task: *mut std::ffi::c_void) -> bool;
}

/// Runs `work`, and returns `None` if it aborts or faults. A crash on a thread that is not inside this function still
/// ends the process.
///
/// # Safety
/// A crash jumps over the frames of `work` without running destructors, so everything that `work` owns while it calls
/// LLVM must be safe to leak.
pub(crate) unsafe fn catch_crash<T>(work: impl FnOnce() -> T) -> Option<T> {
    extern "C" fn call(task: &mut Task<'_>) {
        task();
    }
    static INSTALL: Once = Once::new();
    INSTALL.call_once(|| install_signal_handlers());

    let mut work = Some(work);
    let mut outcome = None;
    let mut recovery = Recovery::default();
    let mut task: Task<'_> = &mut || outcome = work.take().map(|work| catch_unwind(AssertUnwindSafe(work)));
    // SAFETY: `recovery` does not move between construction and destruction, `task` outlives the call, and no panic
    // reaches C++.
    unsafe {
        let this = &raw mut recovery;
        construct(this);
        run_safely(this, call, (&raw mut task).cast());
        destroy(this);
    }
    outcome.map(|outcome| outcome.unwrap_or_else(|panic| resume_unwind(panic)))
}
