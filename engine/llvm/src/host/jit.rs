//! Loads an object file into this process with ORC, which inkwell does not wrap.

use std::ffi::{CStr, CString};
use std::mem::ManuallyDrop;
use std::ptr::null_mut;

use inkwell::llvm_sys::error::{LLVMConsumeError, LLVMDisposeErrorMessage, LLVMErrorRef, LLVMGetErrorMessage};
use inkwell::llvm_sys::orc2::lljit::{
    LLVMOrcCreateLLJIT, LLVMOrcDisposeLLJIT, LLVMOrcLLJITAddObjectFile, LLVMOrcLLJITGetMainJITDylib,
    LLVMOrcLLJITLookup, LLVMOrcLLJITMangleAndIntern, LLVMOrcLLJITRef,
};
use inkwell::llvm_sys::orc2::{
    LLVMJITEvaluatedSymbol, LLVMJITSymbolFlags, LLVMOrcAbsoluteSymbols, LLVMOrcCSymbolMapPair,
    LLVMOrcDisposeMaterializationUnit, LLVMOrcJITDylibDefine,
};
use inkwell::memory_buffer::MemoryBuffer;

use crate::{Error, Result};

/// One loaded object file. Dropping it frees the code.
pub(super) struct Jit(LLVMOrcLLJITRef);

// SAFETY: ORC's JIT locks its own state, and is not tied to a thread.
unsafe impl Send for Jit {}

impl Jit {
    /// Loads `object`. Symbols missing from `imports` are looked up in the process, since LLVM adds calls such as
    /// `memset`.
    pub fn new(object: MemoryBuffer<'static>, imports: &[(String, usize)]) -> Result<Jit> {
        let mut raw = null_mut();
        // SAFETY: A null builder asks for the defaults.
        unsafe { check(LLVMOrcCreateLLJIT(&mut raw, null_mut())) }?;
        let jit = Jit(raw);
        jit.define(imports)?;
        let object = ManuallyDrop::new(object).as_mut_ptr();
        // SAFETY: The JIT is alive, and takes ownership of the buffer.
        unsafe { check(LLVMOrcLLJITAddObjectFile(raw, LLVMOrcLLJITGetMainJITDylib(raw), object)) }?;
        Ok(jit)
    }

    fn define(&self, imports: &[(String, usize)]) -> Result<()> {
        let pair = |(name, address): &(String, usize)| {
            let name = c_string(name)?;
            let flags = LLVMJITSymbolFlags { GenericFlags: 0, TargetFlags: 0 };
            // SAFETY: The JIT is alive, and copies the name.
            let name = unsafe { LLVMOrcLLJITMangleAndIntern(self.0, name.as_ptr()) };
            Ok(LLVMOrcCSymbolMapPair {
                Name: name,
                Sym: LLVMJITEvaluatedSymbol { Address: *address as u64, Flags: flags },
            })
        };
        let mut pairs = imports.iter().map(pair).collect::<Result<Vec<_>>>()?;
        // SAFETY: `symbols` takes ownership of the names, and the JIT takes ownership of `symbols` unless the call
        // fails.
        unsafe {
            let symbols = LLVMOrcAbsoluteSymbols(pairs.as_mut_ptr(), pairs.len());
            let defined = check(LLVMOrcJITDylibDefine(LLVMOrcLLJITGetMainJITDylib(self.0), symbols));
            defined.inspect_err(|_| LLVMOrcDisposeMaterializationUnit(symbols))
        }
    }

    /// Returns the address of a symbol. The first lookup links the object.
    pub fn lookup(&self, name: &str) -> Result<usize> {
        let name = c_string(name)?;
        let mut address = 0;
        // SAFETY: The JIT is alive.
        unsafe { check(LLVMOrcLLJITLookup(self.0, &mut address, name.as_ptr())) }?;
        Ok(address as usize)
    }
}

impl Drop for Jit {
    fn drop(&mut self) {
        // SAFETY: Callers of an entry point keep its `NativeCode` alive during the call.
        unsafe { LLVMConsumeError(LLVMOrcDisposeLLJIT(self.0)) };
    }
}

fn c_string(name: &str) -> Result<CString> {
    CString::new(name).map_err(Error::llvm)
}

/// Converts the result of an ORC function to a `Result`.
///
/// # Safety
/// `error` must be null, or an error from LLVM that has not been consumed yet.
unsafe fn check(error: LLVMErrorRef) -> Result<()> {
    if error.is_null() {
        return Ok(());
    }
    // SAFETY: The error has not been consumed, and its message is copied before it is freed.
    unsafe {
        let message = LLVMGetErrorMessage(error);
        let error = Error::llvm(CStr::from_ptr(message).to_string_lossy());
        LLVMDisposeErrorMessage(message);
        Err(error)
    }
}
