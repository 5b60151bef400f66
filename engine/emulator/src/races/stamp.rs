//! The types that describe stamps. A stamp is one word that records an access: its kind, instruction, thread and time.

use crate::program::Pc;

/// The kind of access that a stamp records.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum StampKind {
    /// A non-atomic access. The field that holds the stamp tells whether it was a read or a write.
    Plain,
    /// A write of the same value that other threads wrote. It does not matter which of them a read sees.
    SameValue,
    Atomic,
    /// An atomic that leaves a partial result, such as an addition.
    Accumulate,
}

/// Extracts the [`StampKind`] from a stamp's lowest two bits.
#[inline(always)]
pub fn kind_of(stamp: u64) -> StampKind {
    match stamp & 3 {
        0 => StampKind::Plain,
        1 => StampKind::SameValue,
        2 => StampKind::Atomic,
        _ => StampKind::Accumulate,
    }
}

/// The earlier access of a race.
pub struct Conflict {
    pub pc: Pc,
    /// The thread's index in the whole grid.
    pub thread: u64,
}

pub type Checked<T = ()> = Result<T, Conflict>;
