//! What compiled code and the runtime agree on: the layout of the data that they share, and the signatures and effects
//! of the runtime's routines. The compiler depends on this crate instead of on the runtime.
//!
//! The entry point is [`Routine::find`]. This crate holds no addresses and runs no routine. The runtime asserts each
//! offset at compile time, and its tests compare each declared signature with that of the Rust function bound to it.

mod declarations;
mod device;
mod layout;
mod math;
mod routine;
mod table;

pub use device::{DEVICE_STACK_BYTES, ErrorRecord};
pub use layout::{Context, Header, MAX_CHUNKS, Tick, Touch};
pub use math::cpu_has_fma;
pub use routine::{Changes, Routine};
