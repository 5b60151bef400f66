//! The may-write analysis: which memory an instruction, a loop or a call may change.
//!
//! `instruction` is the one description of what each instruction writes. Two analyses build on it: `regions`
//! distinguishes kinds of memory, which is cheap, and `origins` distinguishes objects, which needs a fixed point.
//! [`MayWrite`] follows calls for both.

mod arguments;
mod instruction;
mod origins;
mod regions;

pub use arguments::ArgumentWrites;
pub(super) use instruction::{Write, writes_of};
pub use origins::{Access, Effects, GLOBALS, MayWrite, can_point, origin_bit};
pub use regions::{global_at, may_change, may_change_region, may_hold_elements};
