//! The result type of routines.

use std::io;

use jitpad_ir::{Diagnostic, ErrorKind};

pub(crate) type Result<T> = std::result::Result<T, Diagnostic>;

/// Returns a new error from a routine.
pub(crate) fn fail<T>(kind: ErrorKind, message: impl Into<String>) -> Result<T> {
    Err(Diagnostic::new(kind, message))
}

/// Words an error as Python's `OSError` does.
pub(crate) fn os_error(error: io::Error, path: &str) -> Diagnostic {
    let kind = match error.kind() {
        io::ErrorKind::NotFound => ErrorKind::FileNotFoundError,
        io::ErrorKind::AlreadyExists => ErrorKind::FileExistsError,
        io::ErrorKind::IsADirectory => ErrorKind::IsADirectoryError,
        io::ErrorKind::PermissionDenied => ErrorKind::PermissionError,
        _ => ErrorKind::OSError,
    };
    let text = error.to_string();
    let cause = text.split(" (os error").next().unwrap_or_default();
    let number = error.raw_os_error().map_or(String::new(), |number| format!("[Errno {number}] "));
    Diagnostic::new(kind, format!("{number}{cause}: '{path}'"))
}
