//! Runs kernels on a card or on the emulator.

mod context;
mod devices;
mod failure;
mod kernels;
mod launch;
mod memory;
mod mirrors;
mod offload;
mod operands;
mod pins;
mod queries;
mod scheduler;
mod selection;
mod streams;
mod tables;

pub use devices::Devices;
pub use kernels::LoadedKernel;
pub use launch::Launcher;
pub use mirrors::Traffic;
pub use scheduler::LaunchSettings;
pub use tables::LineTable;
