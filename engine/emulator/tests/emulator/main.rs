//! Tests through the public API. Those that need only a device also run on every GPU of the machine.

mod contract;
#[cfg(feature = "cust")]
mod cust;
#[cfg(target_os = "linux")]
mod driver;
mod execution;
mod faults;
mod fuzz;
mod instructions;
mod nvrtc;
mod profile;
mod sanitizer;
mod support;
