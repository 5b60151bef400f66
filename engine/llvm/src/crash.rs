//! Survives a crash inside LLVM, with the `CrashRecoveryContext` that libclang uses for the same end. The C interface
//! lacks it, so its methods are named as C++ exports them.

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
    /// Its `function_ref` is passed as the two fields.
    #[link_name = "_ZN4llvm20CrashRecoveryContext9RunSafelyENS_12function_refIFvvEEE"]
    fn run_safely(this: *mut Recovery, call: extern "C" fn(&mut Task<'_>), task: *mut std::ffi::c_void) -> bool;
}

/// Gives `None` if `work` aborts or faults. A crash on a thread that is not in here still ends the process.
///
/// # Safety
/// A crash jumps over the frames of `work`, so whenever it calls LLVM, all that it owns must be fit to leak.
pub(crate) unsafe fn contain<T>(work: impl FnOnce() -> T) -> Option<T> {
    extern "C" fn call(task: &mut Task<'_>) {
        task();
    }
    static INSTALL: Once = Once::new();
    INSTALL.call_once(|| install_signal_handlers());

    let mut work = Some(work);
    let mut outcome = None;
    let mut recovery = Recovery::default();
    let mut task: Task<'_> = &mut || outcome = work.take().map(|work| catch_unwind(AssertUnwindSafe(work)));
    // SAFETY: the object stays in place from its construction to its end, `task` outlives the call, and no panic
    // reaches C++.
    unsafe {
        let this = &raw mut recovery;
        construct(this);
        run_safely(this, call, (&raw mut task).cast());
        destroy(this);
    }
    outcome.map(|outcome| outcome.unwrap_or_else(|panic| resume_unwind(panic)))
}
