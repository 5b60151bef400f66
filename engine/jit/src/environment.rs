//! What running code needs from the engine's host.

use jitpad_compiler::Compiler;
use jitpad_ir::{Diagnostic, ErrorKind, GlobalId};
use jitpad_output::Output;
use jitpad_runtime::TypedValue;

use crate::{Devices, Slots};

/// The services that the engine's host provides to running code.
pub trait Environment {
    fn output(&mut self, output: Output);

    /// Writes to one of the host's own files, by the number that the host gave it.
    fn write_later(&mut self, _file: usize, _text: &str, _flushes: bool) -> Result<(), Diagnostic> {
        Err(Diagnostic::new(ErrorKind::UnsupportedError, "this file cannot be written here"))
    }

    /// Shows a prompt and waits for a line, which is returned without its line break.
    fn read_line(&mut self, prompt: &str) -> Result<String, Diagnostic>;

    /// Reports that the program is reading a clock, so that a second run would print something else.
    fn note_clock_reading(&mut self) {}

    /// The value of `sys.argv`.
    fn arguments(&self) -> &[String] {
        &[]
    }

    /// Answers a request from the prelude that the engine does not handle itself. Returns the words of the result.
    fn serve(
        &mut self,
        service: &str,
        operands: &TypedValue<'_>,
        compiler: &mut Compiler,
        devices: &mut Devices,
    ) -> Result<Vec<u64>, Diagnostic>;

    /// Puts the values of these globals in their slots. A kernel is compiled at its launch, so the globals that it
    /// reads are not known before the call.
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
    /// The bytes of stack that recursion may use.
    pub stack_bytes: usize,
    /// See [`jitpad_ir::Mode::is_speculative`].
    pub is_speculative: bool,
}
