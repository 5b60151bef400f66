//! Where `input()` gets its lines.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use jitpad_ir::{Diagnostic, ErrorKind};

/// A front end's answer to `input()`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Input {
    /// A line, without its line break.
    Line(String),
    End,
    /// The user interrupted the wait.
    Interrupted,
    /// No line can be read, for this reason.
    Failed(String),
}

type Reader = Box<dyn FnMut(&str) -> Input>;

pub(crate) struct InputSource {
    pub reader: Option<Reader>,
    pub interrupt: Arc<AtomicBool>,
}

impl InputSource {
    pub fn read_line(&mut self, prompt: &str) -> Result<String, Diagnostic> {
        match self.reader.as_mut().map_or(Input::End, |read| read(prompt)) {
            Input::Line(line) => Ok(line),
            Input::End => Err(Diagnostic::new(ErrorKind::EOFError, "EOF when reading a line")),
            Input::Interrupted => {
                self.interrupt.store(false, Ordering::Relaxed);
                Err(Diagnostic::new(ErrorKind::KeyboardInterrupt, ""))
            }
            Input::Failed(why) => Err(Diagnostic::new(ErrorKind::RuntimeError, why)),
        }
    }
}
