//! The errors that end the command.

use std::io;

/// Why jitpad could not do what its command line asked.
#[derive(Debug)]
pub enum Failure {
    Usage(String),
    Other(String),
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Failure {
        Failure::Other(error.to_string())
    }
}

impl From<jitpad_kernel::Error> for Failure {
    fn from(error: jitpad_kernel::Error) -> Failure {
        Failure::Other(error.to_string())
    }
}
