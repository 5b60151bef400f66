//! Faults that the emulator detects in a running kernel, as data that a caller can map back to source code.

use std::fmt;
use std::ops::Range;

use crate::Dim3;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Finding {
    pub kind: FindingKind,
    /// The kernel's readable name.
    pub kernel: String,
    /// One sentence that describes the fault. It names no source line, because only the caller has the source.
    pub message: String,
    /// What the faulting thread was doing.
    pub access: Access,
    /// The earlier access of a race, or the other barrier of a divergent pair.
    pub other: Option<Access>,
    /// The memory that the fault is about.
    pub memory: Option<MemoryPlace>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum MemoryPlace {
    Global {
        address: u64,
    },
    /// A byte of a `.shared` variable. The dynamic shared memory has no name, and a size of zero.
    Shared {
        variable: String,
        size: u64,
        offset: u64,
    },
}

/// Adjacent bytes of global memory that one instruction of a kernel has accessed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Touch {
    pub addresses: Range<u64>,
    pub kind: AccessKind,
    pub location: Option<Location>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FindingKind {
    Race,
    Barrier,
    Uninitialized,
    /// The kernel uses a result that PTX leaves undefined, such as a shuffle's from a lane that takes no part.
    Undefined,
    /// Every running thread waits in a loop for a change that no thread can make. Reported even with the sanitizer off.
    Deadlock,
    /// The launch accesses more memory than the sanitizer can watch.
    TooLarge,
    /// An address is outside every allocation, misaligned, or not writable. Reported even with the sanitizer off.
    BadAddress,
    /// A `trap`, a call stack overflow, or an out-of-range jump table index. Reported even with the sanitizer off.
    Trap,
}

/// One instruction as executed by one thread.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Access {
    pub kind: AccessKind,
    /// `None` where the PTX has no `.loc` for the instruction.
    pub location: Option<Location>,
    pub block: Dim3,
    pub thread: Dim3,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AccessKind {
    Read,
    Write,
    Atomic,
    Shuffle,
    Barrier,
    Other,
}

/// The operands of a PTX `.loc` directive.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Location {
    pub file: u32,
    pub line: u32,
    pub column: u32,
}

impl AccessKind {
    pub fn verb(self) -> &'static str {
        match self {
            AccessKind::Read => "reads",
            AccessKind::Write => "writes",
            AccessKind::Atomic => "updates atomically",
            AccessKind::Shuffle => "shuffles",
            AccessKind::Barrier => "waits",
            AccessKind::Other => "stops",
        }
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "in kernel {}: {}: {}", self.kernel, self.message, self.access)?;
        self.other.iter().try_for_each(|other| write!(f, "; {other}"))
    }
}

impl fmt::Display for Access {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "thread {} of block {} {}", self.thread, self.block, self.kind.verb())?;
        self.location.iter().try_for_each(|location| write!(f, " at line {}", location.line))
    }
}
