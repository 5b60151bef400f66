//! The names of `jitpad_abi` under the paths by which the compiler imports them from this crate.

pub use jitpad_abi::{Changes, Header, MAX_CHUNKS, Routine, Tick, Touch};

pub use crate::parallel::max_threads as most_threads;

impl crate::Context<'_> {
    pub const INTERRUPT: u32 = jitpad_abi::Context::INTERRUPT;
    pub const STACK_LIMIT: u32 = jitpad_abi::Context::STACK_LIMIT;
    pub const SITE: u32 = jitpad_abi::Context::SITE;
    pub const OPERANDS: u32 = jitpad_abi::Context::OPERANDS;
}
