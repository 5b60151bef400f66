//! The executable memory that holds a unit's machine code.

use std::ops::Range;

use cranelift_codegen::isa::OwnedTargetIsa;
use cranelift_codegen::{CompiledCode, ir};
use cranelift_jit::{JITBuilder, JITModule};
use cranelift_module::{FuncId, Module, ModuleReloc, default_libcall_names};
use jitpad_ir::{Function, FunctionId, Span, Value};
use jitpad_targets::{CodeLines, NativeCode};

use crate::error::{Result, internal};

pub(crate) struct JitCode {
    /// `None` only during `drop`, because freeing the memory consumes the module.
    module: Option<JITModule>,
    entries: Vec<(FunctionId, FuncId)>,
    /// Ranges of the functions' code, as offsets from their entries, if a profile needs them.
    lines: Vec<(FunctionId, Range<u32>, Option<Span>)>,
}

impl JitCode {
    pub fn new(isa: OwnedTargetIsa) -> JitCode {
        let module = JITModule::new(JITBuilder::with_isa(isa, default_libcall_names()));
        JitCode { module: Some(module), entries: Vec::new(), lines: Vec::new() }
    }

    /// Makes the defined functions executable.
    pub fn finalize(&mut self) -> Result<()> {
        self.module().finalize_definitions().map_err(internal)
    }

    fn module(&mut self) -> &mut JITModule {
        self.module.as_mut().expect("the code is alive")
    }

    /// With `source`, the IR that the code was translated from, its lines are kept.
    pub fn define(
        &mut self,
        id: FunctionId,
        clif: &ir::Function,
        compiled: &CompiledCode,
        source: Option<&Function>,
    ) -> Result<()> {
        let module = self.module();
        let buffer = &compiled.buffer;
        let entry = module.declare_anonymous_function(&clif.signature).map_err(internal)?;
        let relocs: Vec<_> = buffer.relocs().iter().map(|it| ModuleReloc::from_mach_reloc(it, clif, entry)).collect();
        module.define_function_bytes(entry, buffer.alignment.into(), buffer.data(), &relocs).map_err(internal)?;
        self.entries.push((id, entry));
        if let Some(source) = source {
            self.lines.push((id, 0..buffer.total_size(), None));
            for range in buffer.get_srclocs_sorted().iter().filter(|it| !it.loc.is_default() && it.start < it.end) {
                self.lines.push((id, range.start..range.end, source[Value::from_u32(range.loc.bits())].location.span));
            }
        }
        Ok(())
    }
}

impl NativeCode for JitCode {
    fn entry(&self, function: FunctionId) -> usize {
        let &(_, entry) = self.entries.iter().find(|(id, _)| *id == function).expect("the function is in the unit");
        self.module.as_ref().expect("the code is alive").get_finalized_function(entry).expose_provenance()
    }

    fn lines(&self) -> Option<CodeLines> {
        let located = |&(id, ref range, span): &(_, Range<u32>, _)| {
            (self.entry(id) + range.start as usize..self.entry(id) + range.end as usize, span)
        };
        Some(CodeLines { backend: "cranelift", ranges: self.lines.iter().map(located).collect() })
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
