//! What a transaction prints. It is held back, because CPython prints it again after a bailout.

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use jitpad_compiler::Compiler;
use jitpad_ir::Diagnostic;
use jitpad_jit::{Devices, Environment};
use jitpad_output::Output;
use jitpad_runtime::TypedValue;
use pyo3::prelude::*;

use crate::errors::unsupported;
use crate::interrupts;

/// The longest that a transaction delays its output or blocks other threads, one of which it may be waiting for.
pub const MAX_WAIT: Duration = Duration::from_millis(500);

/// The most bytes that wait for the commit.
const MAX_DEFERRED_BYTES: usize = 32 << 20;

/// The number of `sys.stdout` among a transaction's files.
pub const STDOUT: usize = 0;

/// The text that may be shown before the transaction ends, since a replay would print the same.
fn held() -> MutexGuard<'static, String> {
    static HELD: Mutex<String> = Mutex::new(String::new());
    HELD.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Takes the output that transactions have printed. It may be called while one is still running.
#[pyfunction]
pub fn take_held_output() -> String {
    std::mem::take(&mut held())
}

/// Consecutive writes to one file. For a binary file, the text has a character for each byte.
pub struct Write {
    pub file: usize,
    pub text: String,
    pub flushes: bool,
}

/// The environment of a transaction. Speculative code is compiled to make no requests.
#[derive(Default)]
pub struct BufferingEnvironment {
    has_read_clock: bool,
    /// The writes that have to wait for the commit: all from the first that follows a clock reading, or that is not to
    /// `sys.stdout`.
    pub deferred: Vec<Write>,
    deferred_bytes: usize,
}

impl BufferingEnvironment {
    fn write(&mut self, file: usize, text: &str, flushes: bool) {
        match self.deferred.last_mut() {
            None if file == STDOUT && !self.has_read_clock => return held().push_str(text),
            Some(last) if last.file == file => {
                last.text += text;
                last.flushes |= flushes;
            }
            last => {
                if last.is_none() {
                    interrupts::limit_transaction(MAX_WAIT);
                }
                self.deferred.push(Write { file, text: text.into(), flushes });
            }
        }
        self.deferred_bytes += text.len();
    }
}

impl Environment for BufferingEnvironment {
    fn output(&mut self, output: Output) {
        if let Output::Text(_, text) = output {
            self.write(STDOUT, &text, false);
        }
    }

    fn write_later(&mut self, file: usize, text: &str, flushes: bool) -> Result<(), Diagnostic> {
        self.write(file, text, flushes);
        if self.deferred_bytes > MAX_DEFERRED_BYTES {
            Err(unsupported("it writes too much to hold back"))
        } else {
            Ok(())
        }
    }

    fn note_clock_reading(&mut self) {
        self.has_read_clock = true;
    }

    fn read_line(&mut self, _: &str) -> Result<String, Diagnostic> {
        Err(unsupported("input cannot be rolled back"))
    }

    fn serve(
        &mut self,
        service: &str,
        _: &TypedValue<'_>,
        _: &mut Compiler,
        _: &mut Devices,
    ) -> Result<Vec<u64>, Diagnostic> {
        Err(unsupported(format!("{service} cannot be rolled back")))
    }
}
