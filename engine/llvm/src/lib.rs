//! The LLVM backends. The entry points are [`Llvm`], the optimising tier for this CPU, and [`Nvptx`], which emits PTX
//! for NVIDIA GPUs. They share one translation from lowered IR and one pipeline runner.
//!
//! Invariants:
//!
//! - The input is lowered IR. No feature of the language is implemented here.
//! - Each compilation has its own LLVM context, so threads share nothing and no memory accumulates.
//! - An error or a crash inside LLVM becomes a [`BackendError`].
//! - An LLVM target is initialised when it is first used.

mod context;
mod crash;
mod host;
mod lines;
mod listing;
mod nvptx;
mod options;
mod passes;
mod pipeline;
mod translate;

use jitpad_targets::BackendError;

pub use host::Llvm;
pub use nvptx::Nvptx;

type Result<T> = std::result::Result<T, Error>;

#[derive(Debug, thiserror::Error)]
enum Error {
    #[error("{0}")]
    Unavailable(String),
    #[error("{0}")]
    Internal(String),
    #[error("LLVM refused an instruction: {0}")]
    Builder(#[from] inkwell::builder::BuilderError),
}

impl Error {
    fn llvm(message: impl std::fmt::Display) -> Error {
        Error::Internal(format!("LLVM failed: {message}"))
    }
}

impl From<inkwell::support::LLVMString> for Error {
    fn from(message: inkwell::support::LLVMString) -> Error {
        Error::llvm(message.to_string_lossy())
    }
}

impl From<Error> for BackendError {
    fn from(error: Error) -> BackendError {
        match error {
            Error::Unavailable(message) => BackendError::Unavailable(message),
            other => BackendError::Internal(other.to_string()),
        }
    }
}
