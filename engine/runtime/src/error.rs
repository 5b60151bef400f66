//! The result type of routines.

use jitpad_ir::{Diagnostic, ErrorKind};

pub(crate) type Result<T> = std::result::Result<T, Diagnostic>;

/// Returns a new error from a routine.
pub(crate) fn fail<T>(kind: ErrorKind, message: impl Into<String>) -> Result<T> {
    Err(Diagnostic::new(kind, message))
}
