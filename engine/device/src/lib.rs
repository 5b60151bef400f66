//! The device runtime: memory, streams and kernel launches on GPUs and the emulator, modelled on StreamExecutor.
//!
//! Start from a [`Platform`], such as [`CudaPlatform`], and open a [`Device`]. The device allocates memory, loads
//! kernels and creates [`Stream`]s. A new platform implements the traits in [`platform`].
//!
//! Invariants:
//!
//! - Platform-independent checks (counts, offsets, launch shapes, the choice of image) happen once, in the wrappers
//!   exported here, so every platform rejects the same mistakes with the same message.
//! - Memory, kernels, streams and events keep their device open, and are rejected by any other device.
//! - This crate knows nothing of the IR, or of where PTX comes from.

mod arguments;
mod cuda;
#[cfg(feature = "cust")]
mod cust;
mod device;
mod dim3;
mod error;
mod event;
mod finding;
mod host;
mod image;
mod info;
mod kernel;
mod launch;
mod memory;
mod occupancy;
pub mod platform;
mod profile;
mod raw;
mod stream;

pub use arguments::{Argument, ArgumentList, Arguments};
pub use bytemuck::Pod;
pub use cuda::CudaPlatform;
pub use device::Device;
pub use dim3::Dim3;
pub use error::{Error, Result};
pub use event::Event;
pub use finding::{Access, AccessKind, Finding, FindingKind, Location, MemoryPlace, Touch};
pub use host::HostMemory;
pub use image::{Image, LoaderSpec};
pub use info::{ComputeCapability, DeviceInfo, MemoryUsage};
pub use kernel::{Kernel, TypedKernel};
pub use launch::{
    InterruptCheck, KernelInfo, LaunchError, LaunchLimits, LaunchOptions, LaunchShape, PrintSink, TouchSink,
};
pub use memory::DeviceMemory;
pub use occupancy::{Multiprocessor, Occupancy};
pub use platform::Platform;
pub use profile::{LineCounts, Profile};
pub use stream::Stream;

#[cfg(feature = "cust")]
pub use self::cust::CustPlatform;
