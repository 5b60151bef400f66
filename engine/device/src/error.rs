//! The errors of device operations.

use crate::{ComputeCapability, Finding, LaunchError};

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Error {
    #[error("there is no device {ordinal} on the {platform} platform, which has {count}")]
    NoSuchDevice { platform: String, ordinal: usize, count: usize },

    #[error("out of memory on {device}: cannot allocate {requested} bytes")]
    OutOfMemory { device: String, requested: u128 },

    /// A copy or a slice is out of bounds. `what` names the buffer that is too small. The numbers count elements.
    #[error("{count} elements at offset {offset} overflow the {what}, which has {len}")]
    Overflow { what: &'static str, offset: usize, count: usize, len: usize },

    #[error("{bytes} bytes at {address:#x} are not whole, aligned elements of {element_size} bytes")]
    BadCast { address: u64, bytes: usize, element_size: usize },

    #[error("the source and the destination of a device copy overlap")]
    OverlappingCopy,

    #[error("the {what} belongs to {owner}, not to {user}")]
    WrongDevice { what: &'static str, owner: String, user: String },

    #[error("kernel {kernel} has no code for compute capability {capability}")]
    NoImage { kernel: String, capability: ComputeCapability },

    /// The platform rejected the code, because it is malformed, lacks the kernel, or uses an unsupported feature.
    #[error("cannot load kernel {kernel}: {reason}")]
    Load { kernel: String, reason: String },

    #[error("cannot launch {kernel}: {reason}")]
    Launch { kernel: String, reason: LaunchError },

    /// The emulator detected a fault in a running kernel, and stopped it.
    #[error("{0}")]
    Finding(Box<Finding>),

    #[error("the kernel was interrupted")]
    Interrupted,

    #[error("{call} failed: {message}")]
    Driver { call: &'static str, message: String },
}
