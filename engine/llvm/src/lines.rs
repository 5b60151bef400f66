//! Minimal debug information: enough to trace printed code, a device's reports and vectorised loops to their source.
//!
//! Even "line tables only" makes LLVM mark the PTX as a debug build, which `ptxas` does not optimise. "Directives only"
//! avoids that, but is missing from the Rust bindings' enum, so this module declares the C function itself.

use std::ffi::{CStr, c_char, c_uint};
use std::ptr::{null, null_mut};

use inkwell::builder::Builder;
use inkwell::debug_info::debug_metadata_version;
use inkwell::llvm_sys::core::{LLVMGetDebugLocLine, LLVMSetCurrentDebugLocation2};
use inkwell::llvm_sys::debuginfo::{
    LLVMCreateDIBuilder, LLVMDIBuilderCreateDebugLocation, LLVMDIBuilderCreateFile, LLVMDIBuilderCreateFunction,
    LLVMDIBuilderCreateSubroutineType, LLVMDIBuilderFinalize, LLVMDIBuilderFinalizeSubprogram, LLVMDWARFSourceLanguage,
    LLVMDisposeDIBuilder, LLVMGetSubprogram, LLVMInstructionSetDebugLoc, LLVMSetSubprogram,
};
use inkwell::llvm_sys::prelude::{LLVMBool, LLVMDIBuilderRef, LLVMMetadataRef};
use inkwell::module::{FlagBehavior, Module};
use inkwell::values::{AsValueRef, FunctionValue, InstructionValue};

const FILE: &CStr = c"cell";
const DIRECTIVES_ONLY: c_uint = 3;

unsafe extern "C" {
    fn LLVMDIBuilderCreateCompileUnit(
        builder: LLVMDIBuilderRef,
        language: LLVMDWARFSourceLanguage,
        file: LLVMMetadataRef,
        producer: *const c_char,
        producer_length: usize,
        is_optimized: LLVMBool,
        flags: *const c_char,
        flags_length: usize,
        runtime_version: c_uint,
        split_name: *const c_char,
        split_name_length: usize,
        kind: c_uint,
        dwo_id: c_uint,
        split_debug_inlining: LLVMBool,
        for_profiling: LLVMBool,
        sysroot: *const c_char,
        sysroot_length: usize,
        sdk: *const c_char,
        sdk_length: usize,
    ) -> LLVMMetadataRef;
}

/// The line that an instruction was given, or 0.
pub(crate) fn line_of(inst: InstructionValue<'_>) -> u32 {
    // SAFETY: The value is an instruction.
    unsafe { LLVMGetDebugLocLine(inst.as_value_ref()) }
}

pub(crate) fn instructions(function: FunctionValue<'_>) -> impl Iterator<Item = InstructionValue<'_>> {
    function.get_basic_block_iter().flat_map(|block| block.get_instructions())
}

/// Names each value after its line, for [`restore_lines`]. LLVM drops or replaces the line of an instruction that it
/// moves out of a branch or a loop, but keeps its name.
pub(crate) fn name_after_lines(module: &Module<'_>) {
    for inst in module.get_functions().flat_map(instructions) {
        // This fails for an instruction without a value, which LLVM does not move.
        _ = inst.set_name(&format!("line{}.", line_of(inst)));
    }
}

/// Gives back the lines that passes have taken, so that a profile has a row for each line that ran.
pub(crate) fn restore_lines(module: &Module<'_>) {
    let named = |inst: InstructionValue<'_>| {
        inst.get_name()?.to_str().ok()?.strip_prefix("line")?.split_once('.')?.0.parse().ok()
    };
    for function in module.get_functions() {
        for inst in instructions(function) {
            let lost = named(inst).filter(|&line| line != 0 && line != line_of(inst));
            if let Some(location) = lost.and_then(|line| location(module, function, line)) {
                // SAFETY: The location is in the scope of the instruction's function.
                unsafe { LLVMInstructionSetDebugLoc(inst.as_value_ref(), location) };
            }
        }
    }
}

/// A line of a function, if that has a line table.
fn location(module: &Module<'_>, function: FunctionValue<'_>, line: u32) -> Option<LLVMMetadataRef> {
    // SAFETY: Everything belongs to the module's context, and the scope is checked.
    unsafe {
        let scope = LLVMGetSubprogram(function.as_value_ref());
        (!scope.is_null())
            .then(|| LLVMDIBuilderCreateDebugLocation(module.get_context().raw(), line, 0, scope, null_mut()))
    }
}

pub(crate) struct LineTable<'a, 'ctx> {
    module: &'a Module<'ctx>,
    builder: LLVMDIBuilderRef,
    file: LLVMMetadataRef,
}

impl<'a, 'ctx> LineTable<'a, 'ctx> {
    pub fn new(module: &'a Module<'ctx>) -> LineTable<'a, 'ctx> {
        let version = module.get_context().i32_type().const_int(debug_metadata_version().into(), false);
        module.add_basic_value_flag("Debug Info Version", FlagBehavior::Warning, version);
        let language = LLVMDWARFSourceLanguage::LLVMDWARFSourceLanguagePython;
        let none = null();
        // SAFETY: The module outlives the builder, and each string is passed with its length or is null and empty.
        unsafe {
            let builder = LLVMCreateDIBuilder(module.as_mut_ptr());
            let file = LLVMDIBuilderCreateFile(builder, FILE.as_ptr(), FILE.count_bytes(), none, 0);
            #[rustfmt::skip]
            LLVMDIBuilderCreateCompileUnit(
                builder, language, file, none, 0, 1, none, 0, 0, none, 0, DIRECTIVES_ONLY, 0, 0, 0, none, 0, none, 0,
            );
            LineTable { module, builder, file }
        }
    }

    pub fn add_function(&self, function: FunctionValue<'ctx>) {
        let LineTable { builder, file, .. } = *self;
        let name = function.get_name().as_ptr();
        let length = function.get_name().count_bytes();
        // SAFETY: Everything belongs to the module's context, and the name is passed with its length.
        unsafe {
            let ty = LLVMDIBuilderCreateSubroutineType(builder, file, null_mut(), 0, 0);
            let scope =
                LLVMDIBuilderCreateFunction(builder, file, name, length, name, length, file, 0, ty, 0, 1, 0, 0, 1);
            LLVMDIBuilderFinalizeSubprogram(builder, scope);
            LLVMSetSubprogram(function.as_value_ref(), scope);
        }
    }

    /// Sets the line of the instructions that `builder` adds from now on. Call [`Self::add_function`] first.
    pub fn set_line(&self, builder: &Builder<'ctx>, function: FunctionValue<'ctx>, line: u32) {
        let location = location(self.module, function, line).expect("the function has a line table");
        // SAFETY: The builder and the location belong to the module's context.
        unsafe { LLVMSetCurrentDebugLocation2(builder.as_mut_ptr(), location) };
    }
}

impl Drop for LineTable<'_, '_> {
    fn drop(&mut self) {
        // SAFETY: The builder and its module are alive.
        unsafe {
            LLVMDIBuilderFinalize(self.builder);
            LLVMDisposeDIBuilder(self.builder);
        }
    }
}
