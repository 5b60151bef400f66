//! LLVM contexts whose errors come back as values. Left alone, LLVM prints them and ends the process.

use std::cell::RefCell;
use std::ffi::{CStr, c_void};

use inkwell::context::Context;
use inkwell::llvm_sys::LLVMDiagnosticSeverity;
use inkwell::llvm_sys::core::{
    LLVMContextSetDiagnosticHandler, LLVMDisposeMessage, LLVMGetDiagInfoDescription, LLVMGetDiagInfoSeverity,
};
use inkwell::llvm_sys::prelude::LLVMDiagnosticInfoRef;

use crate::{Error, Result};

type Messages = RefCell<Vec<String>>;

/// Runs `work` in a new context. It fails if LLVM reported an error meanwhile.
pub(crate) fn with_context<T>(work: impl FnOnce(&Context) -> Result<T>) -> Result<T> {
    let errors = Messages::default();
    let context = Context::create();
    // SAFETY: `errors` was declared first, so it outlives the context.
    unsafe { LLVMContextSetDiagnosticHandler(context.raw(), Some(collect), (&raw const errors).cast_mut().cast()) };
    let result = work(&context);
    match (result, errors.take().join("\n")) {
        (result @ Err(Error::Unavailable(_)), _) => result,
        (result, errors) if errors.is_empty() => result,
        (_, errors) => Err(Error::llvm(errors)),
    }
}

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
