//! What went wrong on a device, in terms of the user's source.

use std::sync::atomic::Ordering;

use jitpad_compiler::ErrorRecord;
use jitpad_device::{Access, Error, Finding};
use jitpad_ir::{Diagnostic, ErrorKind, Span};

use crate::{Engine, errors};

pub fn from_device(error: Error) -> Diagnostic {
    let kind = if matches!(error, Error::OutOfMemory { .. }) { ErrorKind::MemoryError } else { ErrorKind::CudaError };
    Diagnostic::new(kind, error.to_string())
}

impl Engine {
    /// The record comes first: a thread that left with an error may be why the sanitizer then found something.
    pub(super) fn check(
        &mut self,
        record: &ErrorRecord,
        ran: Result<(), Error>,
        names_thread: bool,
    ) -> Result<(), Diagnostic> {
        if record.owner != 0 {
            return Err(self.recorded_error(record, names_thread));
        }
        ran.map_err(|error| match error {
            Error::Finding(finding) => self.explain(&finding),
            Error::Interrupted => {
                self.interrupt.store(false, Ordering::Relaxed);
                Diagnostic::new(ErrorKind::KeyboardInterrupt, "")
            }
            other => from_device(other),
        })
    }

    fn recorded_error(&mut self, record: &ErrorRecord, names_thread: bool) -> Diagnostic {
        let tables = self.compiler.device();
        let mut sites = record.sites.iter().take(record.site_count as usize).filter_map(|&index| tables.site(index));
        let Some(mut error) = sites.next().and_then(|site| site.diagnostic(record.operands)) else {
            return Diagnostic::new(ErrorKind::CudaError, "the kernel overwrote its error record");
        };
        // The same thread of a later kernel may have added its own failure.
        error.trace.extend(sites.take_while(|site| site.fault.is_none()).flat_map(|site| &site.frames));
        if names_thread {
            let triple = |[x, y, z]: [i64; 3]| format!("({x}, {y}, {z})");
            let place = format!("in thread {} of block {}", triple(record.thread), triple(record.block));
            error.message = if error.message.is_empty() { place } else { format!("{}, {place}", error.message) };
        }
        error
    }

    fn frames_of(&self, access: &Access) -> &[Span] {
        access.location.map_or(&[], |location| self.devices.frames_of_line(location.line))
    }

    fn explain(&self, finding: &Finding) -> Diagnostic {
        let describe = |access: &Access| {
            let frame = self.frames_of(access).first().map(|&span| errors::frame(span, &self.compiler.sources));
            let place = frame.map_or(String::new(), |frame| format!(" at {}:{}", frame.file, frame.line));
            format!("{}{place}", Access { location: None, ..*access })
        };
        let accesses: Vec<String> = std::iter::once(&finding.access).chain(&finding.other).map(describe).collect();
        let message = format!("{}: {}", finding.message, accesses.join("; "));
        Diagnostic::new(ErrorKind::CudaError, message).at(self.frames_of(&finding.access).iter().copied())
    }
}
