//! The may-write analysis: which memory an instruction, a loop or a call may change.
//!
//! `instruction` is the one description of what each instruction writes. On top of it, `regions` answers by the kind of
//! memory, which is cheap, and `origins` by the object, which takes a fixed point. [`MayWrite`] follows calls for both.

mod arguments;
mod instruction;
mod origins;
mod regions;

pub use arguments::ArgumentWrites;
pub use origins::{Access, Effects, GLOBALS, MayWrite, can_point, origin_bit};
pub use regions::{global_at, may_change, may_hold_elements};
