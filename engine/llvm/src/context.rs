//! LLVM contexts that return errors as values. By default LLVM prints an error and exits the process.

use std::cell::RefCell;
use std::ffi::{CStr, c_void};

use inkwell::context::Context;
use inkwell::llvm_sys::LLVMDiagnosticSeverity;
use inkwell::llvm_sys::core::{
    LLVMContextSetDiagnosticHandler, LLVMDisposeMessage, LLVMGetDiagInfoDescription, LLVMGetDiagInfoSeverity,
};
use inkwell::llvm_sys::prelude::LLVMDiagnosticInfoRef;

use crate::{Error, Result, crash};

type Messages = RefCell<Vec<String>>;

/// Runs `work` in a new context. Fails if LLVM reports an error or crashes during it.
pub(crate) fn with_context<T>(work: impl FnOnce(&Context) -> Result<T>) -> Result<T> {
    // Nested so that nothing else can call it: it trusts its pointers, but the bindings need a safe function.
    extern "C" fn collect(diagnostic: LLVMDiagnosticInfoRef, errors: *mut c_void) {
        // SAFETY: LLVM passes a live diagnostic, and the address that `with_context` gave it.
        unsafe {
            if LLVMGetDiagInfoSeverity(diagnostic) == LLVMDiagnosticSeverity::LLVMDSError {
                let message = LLVMGetDiagInfoDescription(diagnostic);
                (*errors.cast::<Messages>()).borrow_mut().push(CStr::from_ptr(message).to_string_lossy().into());
                LLVMDisposeMessage(message);
            }
        }
    }

    let errors = Messages::default();
    let context = Context::create();
    // SAFETY: `errors` was declared first, so it outlives the context.
    unsafe { LLVMContextSetDiagnosticHandler(context.raw(), Some(collect), (&raw const errors).cast_mut().cast()) };
    // SAFETY: A compilation calls LLVM with no lock held and nothing borrowed by another thread.
    let Some(result) = (unsafe { crash::catch_crash(|| work(&context)) }) else {
        // After a crash the context may be corrupt, so leak it.
        std::mem::forget(context);
        return Err(Error::llvm("it crashed; `:backend cranelift` does without it on the CPU"));
    };
    match (result, errors.take().join("\n")) {
        (result @ Err(Error::Unavailable(_)), _) => result,
        (result, errors) if errors.is_empty() => result,
        (_, errors) => Err(Error::llvm(errors)),
    }
}

#[cfg(test)]
mod tests {
    use inkwell::llvm_sys::core::LLVMGetFirstFunction;

    use super::*;

    #[test]
    fn an_abort_or_a_fault_is_an_error_and_llvm_carries_on() {
        // SAFETY: The call reads the first page, which is never mapped, so it faults.
        let fault = || _ = unsafe { LLVMGetFirstFunction(std::ptr::null_mut()) };
        for crash in [|| std::process::abort(), fault, || std::process::abort()] {
            let compile = |context: &Context| {
                let module = context.create_module("unit");
                crash();
                Ok(module.to_string())
            };
            assert!(with_context(compile).unwrap_err().to_string().contains("it crashed"));
        }
        assert!(with_context(|context| Ok(context.create_module("next").to_string())).unwrap().contains("next"));
    }
}
