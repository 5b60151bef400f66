//! Carries values between CPython and compiled code, for the length of one call.
//!
//! Arrays pass by reference. Each container is copied once, however many references lead to it, and what the call
//! changes in the copy is written back to the original.

pub mod arrays;
mod containers;
mod crossing;
mod export;
mod import;
mod kinds;
mod owners;
mod ownership;
pub mod patterns;
mod scalars;
mod types;
mod write_back;

pub use crossing::{Crossing, Imported};
pub use export::Exporter;
pub use import::Importer;
pub use kinds::ContainerKind;
pub use scalars::{export_number, import_number, numbers};
pub use types::{generator_type, is_function, range_type};
pub use write_back::Change;
