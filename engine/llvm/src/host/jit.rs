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

/// One object file and its memory, which is freed on drop.
pub(super) struct Jit(LLVMOrcLLJITRef);

// SAFETY: ORC's JIT locks its own state, and belongs to no thread.
unsafe impl Send for Jit {}

impl Jit {
    /// A name that is not among `imports` is looked up in the process, since LLVM adds calls such as `memset`.
    pub fn new(object: MemoryBuffer<'static>, imports: &[(String, usize)]) -> Result<Jit> {
        let mut raw = null_mut();
        // SAFETY: a null builder asks for the defaults.
        check(unsafe { LLVMOrcCreateLLJIT(&mut raw, null_mut()) })?;
        let jit = Jit(raw);
        jit.define(imports)?;
        let object = ManuallyDrop::new(object).as_mut_ptr();
        // SAFETY: the JIT is alive, and takes the buffer over.
        check(unsafe { LLVMOrcLLJITAddObjectFile(raw, LLVMOrcLLJITGetMainJITDylib(raw), object) })?;
        Ok(jit)
    }

    fn define(&self, imports: &[(String, usize)]) -> Result<()> {
        let pair = |(name, address): &(String, usize)| {
            let name = c_string(name)?;
            let flags = LLVMJITSymbolFlags { GenericFlags: 0, TargetFlags: 0 };
            // SAFETY: the JIT is alive, and copies the name.
            let name = unsafe { LLVMOrcLLJITMangleAndIntern(self.0, name.as_ptr()) };
            Ok(LLVMOrcCSymbolMapPair {
                Name: name,
                Sym: LLVMJITEvaluatedSymbol { Address: *address as u64, Flags: flags },
            })
        };
        let mut pairs = imports.iter().map(pair).collect::<Result<Vec<_>>>()?;
        // SAFETY: `symbols` takes the names over, and the JIT takes `symbols` over unless it fails.
        unsafe {
            let symbols = LLVMOrcAbsoluteSymbols(pairs.as_mut_ptr(), pairs.len());
            let defined = check(LLVMOrcJITDylibDefine(LLVMOrcLLJITGetMainJITDylib(self.0), symbols));
            defined.inspect_err(|_| LLVMOrcDisposeMaterializationUnit(symbols))
        }
    }

    /// The first look-up links the object.
    pub fn lookup(&self, name: &str) -> Result<usize> {
        let name = c_string(name)?;
        let mut address = 0;
        // SAFETY: the JIT is alive.
        check(unsafe { LLVMOrcLLJITLookup(self.0, &mut address, name.as_ptr()) })?;
        Ok(address as usize)
    }
}

impl Drop for Jit {
    fn drop(&mut self) {
        // SAFETY: whoever calls an entry point keeps its `NativeCode` alive meanwhile.
        unsafe { LLVMConsumeError(LLVMOrcDisposeLLJIT(self.0)) };
    }
}

fn c_string(name: &str) -> Result<CString> {
    CString::new(name).map_err(Error::llvm)
}

/// Consumes what an ORC function has just returned.
fn check(error: LLVMErrorRef) -> Result<()> {
    if error.is_null() {
        return Ok(());
    }
    // SAFETY: the error has not been consumed, and its message is copied before it is freed.
    unsafe {
        let message = LLVMGetErrorMessage(error);
        let error = Error::llvm(CStr::from_ptr(message).to_string_lossy());
        LLVMDisposeErrorMessage(message);
        Err(error)
    }
}
