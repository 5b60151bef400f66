//! Turns what the compiler has lowered into machine code and kernels, and runs it.
//!
//! The entry point is [`Engine`]. A host has it [link](Engine::link) a program into an [`Instance`], and
//! [calls](Engine::call) that with arguments. The engine moves hot code to LLVM and launches kernels by itself. For
//! everything else that running code needs, such as output, it turns to the host's [`Environment`].
//!
//! The engine only owns its parts: host code, [`Tiering`], [`Devices`], [`History`], the [`Clock`] and the progress
//! [`Bars`]. No part sees the engine, and each is passed the others that it needs.
//!
//! Invariants:
//! - Every call between compiled functions goes through a slot, so that code can be replaced while its callers run.
//! - Machine code is freed only between calls, and an [`Instance`] is called only while [`Engine::is_current`] holds.
//!   A call that runs without the engine keeps its code through a [`Lease`].
//! - A thread that compiles in the background owns copies of its inputs, so an interrupt can abandon it.

mod addresses;
mod background;
mod clock;
mod device;
mod dumps;
mod edits;
mod engine;
mod environment;
pub mod errors;
mod history;
mod hotness;
mod inspect;
mod lease;
mod native;
#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
mod parking;
mod phases;
mod pipeline_edits;
mod plugin;
mod profiler;
mod progress;
mod registry;
mod requests;
mod shared;
mod slots;
mod target;
mod targets;
mod tiering;
mod timer;

pub use clock::{Clock, Launches, RunStart};
pub use device::{Devices, LaunchSettings, LineTable, ProfiledLaunch, Traffic};
pub use dumps::{Line, line_of, origins, source_line};
pub use engine::{Engine, Instance};
pub use environment::{Environment, Limits};
pub use history::{Compilation, Compiled, History};
pub use inspect::Inspector;
pub use lease::Lease;
pub use pipeline_edits::PipelineEdit;
pub use plugin::TargetPlugin;
pub use profiler::{HOST_NANOSECONDS, Profile};
pub use progress::Bars;
pub use registry::{global_registry, register_globally};
pub use shared::{MAIN, STACK_BYTES, Sink};
pub use slots::Slots;
pub use tiering::Tiering;
