//! What running code needs from the engine's host.

use jitpad_compiler::Compiler;
use jitpad_ir::{Diagnostic, GlobalId};
use jitpad_output::Output;
use jitpad_runtime::TypedValue;

use crate::{Devices, Slots};

/// The host's side of a call.
pub trait Environment {
    fn output(&mut self, output: Output);

    /// Shows a prompt and waits for a line, which is returned without its line break.
    fn read_line(&mut self, prompt: &str) -> Result<String, Diagnostic>;

    /// `sys.argv`.
    fn arguments(&self) -> &[String] {
        &[]
    }

    /// Answers a request of the prelude's that is not the engine's own with the leaves of its result.
    fn serve(
        &mut self,
        service: &str,
        operands: &TypedValue<'_>,
        compiler: &mut Compiler,
        devices: &mut Devices,
    ) -> Result<Vec<u64>, Diagnostic>;

    /// Puts the values of these globals in their slots. A kernel is compiled at its launch, so only then is it known
    /// which it reads.
    fn load_globals(
        &mut self,
        _globals: &[GlobalId],
        _slots: &Slots,
        _compiler: &mut Compiler,
    ) -> Result<(), Diagnostic> {
        Ok(())
    }
}

#[derive(Clone, Copy)]
pub struct Limits {
    /// How much stack recursion may use.
    pub stack_bytes: usize,
    /// See [`jitpad_compiler::Mode::is_speculative`].
    pub is_speculative: bool,
}
