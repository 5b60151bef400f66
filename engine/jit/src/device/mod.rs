//! Runs kernels on a card or on the emulator.

mod constants;
mod context;
mod devices;
mod elements;
mod failure;
mod hazards;
mod in_flight;
mod inspection;
mod kernels;
mod launch;
mod loaded;
mod memory;
mod mirrors;
mod offload;
mod operands;
mod pins;
mod queries;
mod scheduler;
mod selection;
mod settings;
mod streams;
mod tables;
mod watched;

pub use constants::{needed_as_constants, specialise};
pub use devices::Devices;
pub use inspection::Inspection;
pub use launch::Launcher;
pub use loaded::LoadedKernel;
pub use mirrors::Traffic;
pub use settings::{LaunchSettings, ProfiledLaunch};
pub use tables::LineTable;
