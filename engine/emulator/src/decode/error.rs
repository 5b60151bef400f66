//! The errors of decoding.

use crate::ptx::PtxError;

/// Why an instruction cannot be decoded. [`DecodeError::at`] adds its line and name.
pub enum DecodeError {
    Unsupported,
    BadOperands,
    Other(String),
}

pub type Result<T> = std::result::Result<T, DecodeError>;

impl DecodeError {
    pub fn at(self, line: u32, name: &str) -> PtxError {
        let message = match self {
            Self::Unsupported => format!("the emulator does not support `{name}`"),
            Self::BadOperands => format!("`{name}` has the wrong operands"),
            Self::Other(message) => message,
        };
        PtxError { line, message }
    }
}

pub fn undeclared(name: &str) -> DecodeError {
    DecodeError::Other(format!("`{name}` is not declared, or is a special register that the emulator does not support"))
}
