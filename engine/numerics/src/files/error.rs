//! The ways in which reading or writing a file fails.

use std::io;

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Debug)]
pub enum Error {
    Io {
        error: io::Error,
        path: String,
    },
    /// A `.npy` file has no bytes at all.
    Empty,
    /// The file's contents are wrong. The hint says how the user may mend that.
    Invalid {
        message: String,
        hint: Option<String>,
    },
    /// An archive already has an array of this name.
    DuplicateName(String),
    /// NumPy could handle the file, but this crate cannot.
    Unsupported(String),
    /// The caller's [`Limits`](super::Limits) stopped the work, with this error of the caller's own.
    Stopped(Box<dyn std::error::Error + Send + Sync>),
}

impl Error {
    pub(super) fn io(error: io::Error, path: &str) -> Error {
        Error::Io { error, path: path.into() }
    }

    pub(super) fn invalid(message: String) -> Error {
        Error::Invalid { message, hint: None }
    }
}
