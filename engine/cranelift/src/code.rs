//! The executable memory that holds a unit's machine code.

use cranelift_codegen::isa::OwnedTargetIsa;
use cranelift_codegen::{CompiledCode, ir};
use cranelift_jit::{JITBuilder, JITModule};
use cranelift_module::{FuncId, Module, ModuleReloc, default_libcall_names};
use jitpad_ir::FunctionId;
use jitpad_targets::NativeCode;

use crate::error::{Result, internal};

pub(crate) struct JitCode {
    /// `None` only during `drop`, because freeing the memory consumes the module.
    module: Option<JITModule>,
    entries: Vec<(FunctionId, FuncId)>,
}

impl JitCode {
    pub fn new(isa: OwnedTargetIsa) -> JitCode {
        let module = JITModule::new(JITBuilder::with_isa(isa, default_libcall_names()));
        JitCode { module: Some(module), entries: Vec::new() }
    }

    /// Makes the defined functions executable.
    pub fn finalize(&mut self) -> Result<()> {
        self.module().finalize_definitions().map_err(internal)
    }

    fn module(&mut self) -> &mut JITModule {
        self.module.as_mut().expect("the code is alive")
    }

    pub fn define(&mut self, id: FunctionId, clif: &ir::Function, compiled: &CompiledCode) -> Result<()> {
        let module = self.module();
        let buffer = &compiled.buffer;
        let entry = module.declare_anonymous_function(&clif.signature).map_err(internal)?;
        let relocs: Vec<_> = buffer.relocs().iter().map(|it| ModuleReloc::from_mach_reloc(it, clif, entry)).collect();
        module.define_function_bytes(entry, buffer.alignment.into(), buffer.data(), &relocs).map_err(internal)?;
        self.entries.push((id, entry));
        Ok(())
    }
}

impl NativeCode for JitCode {
    fn entry(&self, function: FunctionId) -> usize {
        let &(_, entry) = self.entries.iter().find(|(id, _)| *id == function).expect("the function is in the unit");
        self.module.as_ref().expect("the code is alive").get_finalized_function(entry).expose_provenance()
    }
}

impl Drop for JitCode {
    fn drop(&mut self) {
        if let Some(module) = self.module.take() {
            // SAFETY: Callers of an entry point keep its `NativeCode` alive during the call.
            unsafe { module.free_memory() };
        }
    }
}
