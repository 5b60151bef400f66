//! Finds the target that code is compiled for. This is the only place that reads the thread's override.

use jitpad_compiler::Compiler;
use jitpad_ir::{Diagnostic, Name};
use jitpad_targets::current_override;

use crate::errors;

/// This thread's override, or else the target that `:target` chose.
#[inline]
pub fn active_target(chosen: Name, compiler: &Compiler) -> Result<Name, Diagnostic> {
    let Some(name) = current_override() else { return Ok(chosen) };
    compiler.targets().get(&name).map(|target| target.name).map_err(errors::usage)
}
