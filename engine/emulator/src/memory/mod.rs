//! The device's address space.
//!
//! A device address is never a host address. Its upper bits select a window, and the rest is an offset that is checked
//! against that window's [`Region`]. Each allocation has its own window, so an overrun never lands in another.

mod heap;
mod region;

pub use self::heap::Heap;
pub use self::region::{Region, View};

const OFFSET_BITS: u32 = 40;

pub const SHARED_WINDOW: usize = 1;
pub const LOCAL_WINDOW: usize = 2;
pub const PARAMETER_WINDOW: usize = 3;
/// The window of function pointers, in which an offset is an index into the program's functions.
pub const FUNCTION_WINDOW: usize = 4;
pub const FIRST_GLOBAL_WINDOW: usize = 5;

pub const fn window_start(window: usize) -> u64 {
    (window as u64) << OFFSET_BITS
}

/// The window and the offset of a generic address.
#[inline]
pub fn split(address: u64) -> (usize, usize) {
    ((address >> OFFSET_BITS) as usize, (address & ((1 << OFFSET_BITS) - 1)) as usize)
}
