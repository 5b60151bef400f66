//! Edits a pipeline by the names of its steps, which may be jitpad's passes or LLVM's.

use jitpad_compiler::Compiler;
use jitpad_ir::{Diagnostic, Name};
use jitpad_pass::{BackendEdit, LLVM_PREFIX, Pipeline};
use jitpad_targets::InnerStep;

use crate::Engine;
use crate::errors::usage;

type Result<T> = std::result::Result<T, Diagnostic>;

const HINT: &str = ":pipeline --llvm lists LLVM's steps";

#[derive(Clone, Copy)]
pub enum PipelineEdit<'a> {
    Add { pass: &'a str, after: &'a str, reason: &'a str },
    Remove(&'a str),
}

impl Engine {
    /// An edited copy of a pipeline, which has been checked for this target.
    pub fn edit_pipeline(
        &mut self,
        target: Name,
        pipeline: &Pipeline<Compiler>,
        edit: PipelineEdit<'_>,
    ) -> Result<Pipeline<Compiler>> {
        let builder = pipeline.edit();
        let unprefixed = |name: &str| name.trim_start_matches(LLVM_PREFIX).to_owned();
        let edited = match edit {
            PipelineEdit::Add { pass, after, .. } if self.is_llvms(after) => {
                builder.edit_backend(BackendEdit::Add { pass: unprefixed(pass), after: unprefixed(after) })
            }
            PipelineEdit::Add { pass, .. } if self.is_llvms(pass) => {
                let message = format!("'{pass}' is LLVM's pass, so it must come after one of LLVM's steps");
                return Err(usage(message).with_hint(HINT));
            }
            PipelineEdit::Add { pass, after, reason } => builder.add_after(after, pass, reason),
            PipelineEdit::Remove(step) if self.is_llvms(step) => {
                builder.edit_backend(BackendEdit::Remove { step: unprefixed(step) })
            }
            PipelineEdit::Remove(step) => builder.remove(step),
        };
        let edited = edited.named("edited").finish(self.compiler.passes()).map_err(usage)?;
        if edited.backend_edits() != pipeline.backend_edits() {
            self.llvm_steps(target, edited.backend_edits())?;
        }
        Ok(edited)
    }

    /// LLVM's passes for a target, after these edits.
    pub fn llvm_steps(&mut self, target: Name, edits: &[BackendEdit]) -> Result<Vec<InnerStep>> {
        let backend = self.inspector().optimising_backend(target)?;
        let optimiser = backend.as_ref().and_then(|backend| backend.optimiser());
        let optimiser = optimiser.ok_or_else(|| usage(format!("the target {target} does not compile with LLVM")))?;
        optimiser.steps(edits).map_err(|refusal| usage(refusal).with_hint(HINT))
    }

    /// Whether a pass or a step is LLVM's. A name that jitpad has too needs the prefix for that.
    fn is_llvms(&mut self, step: &str) -> bool {
        let name = step.split(['#', '<']).next().unwrap_or_default();
        self.compiler.passes().get(name).is_err()
            && (name.starts_with(LLVM_PREFIX)
                || name.starts_with("llvm-")
                || self.inspector().llvm_passes().iter().any(|&(known, _)| known == name))
    }
}
