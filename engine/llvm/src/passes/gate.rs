//! Calls back before each of LLVM's optional passes, through the `OptPassGate` of a context, as `-opt-bisect-limit`
//! does. The C API has no instrumentation, so the C++ object is laid out here.

use std::any::Any;
use std::borrow::Cow;
use std::ffi::c_void;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use inkwell::context::ContextRef;
use inkwell::llvm_sys::prelude::LLVMContextRef;

unsafe extern "C" {
    #[link_name = "_ZNK4llvm11LLVMContext14getOptPassGateEv"]
    fn get_gate(context: LLVMContextRef) -> *mut c_void;
    #[link_name = "_ZN4llvm11LLVMContext14setOptPassGateERNS_11OptPassGateE"]
    fn set_gate(context: LLVMContextRef, gate: *mut c_void);
}

/// A subclass of `OptPassGate`.
#[repr(C)]
struct Gate<'a> {
    methods: &'static Methods,
    before_pass: &'a mut dyn FnMut(&str, &str),
    panic: Option<Box<dyn Any + Send>>,
}

/// The virtual methods of `OptPassGate`, in order.
#[repr(C)]
struct Methods {
    /// A context does not own its gate, so it calls neither of these.
    destructors: [usize; 2],
    should_run_pass: extern "C" fn(&mut Gate<'_>, StringRef, StringRef) -> bool,
    is_enabled: extern "C" fn(&Gate<'_>) -> bool,
}

/// `llvm::StringRef`. Only LLVM makes one.
#[repr(C)]
struct StringRef {
    data: *const u8,
    length: usize,
}

impl StringRef {
    fn text(&self) -> Cow<'_, str> {
        if self.length == 0 {
            return "".into();
        }
        // SAFETY: LLVM keeps the bytes alive during the call that it passes them to.
        String::from_utf8_lossy(unsafe { std::slice::from_raw_parts(self.data, self.length) })
    }
}

/// Runs `work`, and calls `before_pass` with the name of each optional pass and LLVM's description of what it is about
/// to run on. `before_pass` may read the module, and must not change what an analysis could have cached.
pub(super) fn with_gate<T>(
    context: ContextRef<'_>,
    before_pass: &mut dyn FnMut(&str, &str),
    work: impl FnOnce() -> T,
) -> T {
    extern "C" fn should_run_pass(gate: &mut Gate<'_>, pass: StringRef, subject: StringRef) -> bool {
        if gate.panic.is_none() {
            let call = || (gate.before_pass)(&pass.text(), &subject.text());
            gate.panic = catch_unwind(AssertUnwindSafe(call)).err();
        }
        true
    }
    extern "C" fn is_enabled(_: &Gate<'_>) -> bool {
        true
    }
    static METHODS: Methods = Methods { destructors: [0; 2], should_run_pass, is_enabled };

    let mut gate = Gate { methods: &METHODS, before_pass, panic: None };
    // SAFETY: `gate` has the layout of the class, and is neither moved nor used until the context has let go of it.
    let result = unsafe {
        let usual = get_gate(context.raw());
        set_gate(context.raw(), (&raw mut gate).cast());
        let result = catch_unwind(AssertUnwindSafe(work));
        set_gate(context.raw(), usual);
        result
    };
    gate.panic.map_or(result, Err).unwrap_or_else(|panic| resume_unwind(panic))
}
