//! The backend's result type, and the conversion of Cranelift's errors to it.

use jitpad_targets::BackendError;

pub(crate) type Result<T> = std::result::Result<T, BackendError>;

/// Wraps an error of Cranelift's, using `Debug` because `Display` leaves out the details.
pub(crate) fn internal(error: impl std::fmt::Debug) -> BackendError {
    BackendError::Internal(format!("Cranelift failed: {error:?}"))
}
