//! The sanitizer's view of pinned memory that a stream is copying. On a GPU, the copy happens at some time before the
//! host has waited for it, so until then the host must leave the memory alone.

use std::ops::Range;

use jitpad_ir::{Diagnostic, ErrorKind};
use jitpad_runtime::{Object, Owned};

use super::hazards::Moment;
use super::mirrors::{Direction, host_bytes};

/// Fills an array until its copy has arrived. It makes a NaN of every float.
const POISON: u8 = 0xff;

#[derive(Default)]
pub struct InFlight(Vec<PinnedCopy>);

struct PinnedCopy {
    moment: Moment,
    direction: Direction,
    host: Range<u64>,
    /// The bytes that were copied.
    bytes: Vec<u8>,
    _owner: Owned,
}

impl InFlight {
    /// Notes a copy that has just been made. If it went to the host, its bytes are held back.
    ///
    /// # Safety
    /// `host` is within the array of `owner`, and nothing else uses those bytes during any call on this.
    pub unsafe fn add(&mut self, moment: Moment, direction: Direction, owner: Object<'_>, host: Range<u64>) {
        // SAFETY: guaranteed by the caller.
        let memory = unsafe { host_bytes(&host) };
        let bytes = memory.to_vec();
        if let Direction::Out = direction {
            memory.fill(POISON);
        }
        self.0.push(PinnedCopy { moment, direction, host, bytes, _owner: owner.into() });
    }

    /// Completes the copies that overlap these bytes, which later work is about to use.
    pub fn complete_overlapping(&mut self, bytes: &Range<u64>) -> Result<(), Diagnostic> {
        self.complete_where(|copy| copy.host.start < bytes.end && bytes.start < copy.host.end)
    }

    pub fn complete_finished(&mut self, has_finished: impl Fn(Moment) -> bool) -> Result<(), Diagnostic> {
        self.complete_where(|copy| has_finished(copy.moment))
    }

    fn complete_where(&mut self, is_due: impl Fn(&PinnedCopy) -> bool) -> Result<(), Diagnostic> {
        let mut was_written = false;
        for copy in self.0.extract_if(.., |copy| is_due(copy)) {
            // SAFETY: the copy holds the owner, and the caller of `add` guarantees the rest.
            let memory = unsafe { host_bytes(&copy.host) };
            match copy.direction {
                Direction::In => was_written |= *memory != copy.bytes,
                Direction::Out => {
                    was_written |= memory.iter().any(|&byte| byte != POISON);
                    memory.copy_from_slice(&copy.bytes);
                }
            }
        }
        if !was_written {
            return Ok(());
        }
        let message = "a data race on pinned memory: the host wrote to an array while a stream was copying it";
        Err(Diagnostic::new(ErrorKind::CudaError, message).with_hint("synchronize the stream before reusing the array"))
    }
}
