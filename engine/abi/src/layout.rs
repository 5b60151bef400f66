//! The offsets and numeric codes that compiled code shares with the runtime.

/// Byte offsets in the header that starts every heap object.
pub enum Header {}

impl Header {
    /// The offset of the number of elements.
    pub const LENGTH: u32 = 16;
    /// The offset of the size of an element in bytes.
    pub const WIDTH: u32 = 24;
    /// The size of the header, which is also the offset of the first element.
    pub const SIZE: u32 = 32;
}

/// Byte offsets in the per-thread context that every compiled function takes as its first argument.
pub enum Context {}

impl Context {
    /// The offset of the pointer to the interrupt flag.
    pub const INTERRUPT: u32 = 16;
    /// The offset of the lowest address that a recursive function's stack frame may have.
    pub const STACK_LIMIT: u32 = 24;
    /// The offset of the pointer to the site where compiled code has just failed.
    pub const SITE: u32 = 56;
    /// The offset of the integers that go into that failure's message.
    pub const OPERANDS: u32 = 64;
}

/// The result of the `tick` routine, which first-tier code calls when a poll finds the timer's flag set.
#[repr(u8)]
pub enum Tick {
    /// No optimised continuation is ready, so the caller goes on in its own code.
    Stay,
    /// An optimised continuation ran the rest of the function, and succeeded.
    Succeeded,
    /// An optimised continuation ran the rest of the function, and raised an error.
    Failed,
}

/// How a parallel loop accesses an array. It is the first word of an entry in the table that `are_independent` reads.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Touch {
    Read,
    Write,
    /// A read of any element of the array's owner.
    ReadAnywhere,
    /// A read of any array that a container or a global holds.
    ReadStored,
    /// No access: the array that the write before it goes through.
    Whole,
}

/// The most chunks that `run_prange` cuts a loop into. Compiled code reserves room for one result per chunk.
pub const MAX_CHUNKS: u32 = 256;
