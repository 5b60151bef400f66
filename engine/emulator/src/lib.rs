//! A [`Platform`](jitpad_device::Platform) that executes PTX on the CPU, and can check it for races, divergent barriers
//! and the use of undefined values. The entry point is [`EmulatorPlatform`].
//!
//! Loading a kernel parses the text (`ptx`) and decodes it once (`decode`) into a `program`. A launch interprets that
//! program a warp at a time (`run`), with bounds-checked `memory` and, optionally, a race detector (`races`).
//!
//! Invariants:
//!
//! - The emulator sees only PTX. It knows nothing of jitpad's IR or kernels.
//! - No PTX can make it panic or touch host memory, and an interrupt can stop any kernel.
//! - An unsupported instruction or modifier is rejected when the kernel is loaded.
//! - Work runs in the order in which it was queued, across all streams.

mod decode;
mod kernel;
mod lanes;
mod limits;
mod memory;
mod platform;
mod program;
mod ptx;
mod queue;
mod races;
mod run;
mod stream;

pub use platform::EmulatorPlatform;
