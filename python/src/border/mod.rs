//! Carries values between CPython and compiled code, for the length of one call.
//!
//! Arrays pass by reference. Each container and instance is copied once, however many references lead to it, and what
//! the call changes in the copy is written back to the original.

pub mod arrays;
mod containers;
mod crossing;
mod export;
mod export_instances;
mod import;
mod import_containers;
mod import_instances;
mod kinds;
mod owners;
mod ownership;
pub mod patterns;
mod plans;
pub mod recursion;
mod scalars;
mod sets;
mod stand_ins;
mod structures;
mod types;
mod wrappers;
mod write_back;

pub use crossing::{Crossing, Imported, Purpose};
pub use export::Exporter;
pub use import::Importer;
pub use kinds::ContainerKind;
pub use plans::Plans;
pub use scalars::{export_number, import_number, numbers};
pub use sets::{adopt_hashes, check_sets};
pub use stand_ins::{StandIn, jitclass_module};
pub use types::{generator_type, is_function, range_type, writer_type};
pub use wrappers::Wrapper;
pub use write_back::Change;
