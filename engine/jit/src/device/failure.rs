//! Describes what went wrong on a device, in terms of the user's source.

use jitpad_abi::ErrorRecord;
use jitpad_compiler::Compiler;
use jitpad_device::{Access, Device, Error, Finding};
use jitpad_ir::{Diagnostic, ErrorKind, SourceMap};

use super::tables::LineTable;
use crate::errors;

pub fn from_device(error: Error) -> Diagnostic {
    let kind = if matches!(error, Error::OutOfMemory { .. }) { ErrorKind::MemoryError } else { ErrorKind::CudaError };
    Diagnostic::new(kind, error.to_string())
}

pub fn no_service(name: &str) -> Diagnostic {
    Diagnostic::new(ErrorKind::InternalError, format!("a device has no service {name}"))
}

/// Fails unless an array or a stream belongs to the selected device.
pub fn check_home(what: &str, home: &Device, selected: &Device) -> Result<(), Diagnostic> {
    let message = || format!("this {what} is on {}, but the device in use is {}", home.name(), selected.name());
    if home == selected { Ok(()) } else { Err(Diagnostic::new(ErrorKind::CudaError, message())) }
}

/// The error that a failing thread wrote to the record.
pub fn recorded_error(record: &ErrorRecord, names_thread: bool, compiler: &mut Compiler) -> Diagnostic {
    let tables = &compiler.device;
    let mut sites = record.sites.iter().take(record.site_count as usize).filter_map(|&index| tables.site(index));
    let Some(mut error) = sites.next().and_then(|site| site.diagnostic(record.operands)) else {
        return Diagnostic::new(ErrorKind::CudaError, "the kernel overwrote its error record");
    };
    // The trace ends at the next fault, which the same thread of a later kernel may have appended.
    error.trace.extend(sites.take_while(|site| site.fault.is_none()).flat_map(|site| &site.frames));
    if names_thread {
        let triple = |[x, y, z]: [i64; 3]| format!("({x}, {y}, {z})");
        let place = format!("in thread {} of block {}", triple(record.thread), triple(record.block));
        error.message = if error.message.is_empty() { place } else { format!("{}, {place}", error.message) };
    }
    error
}

/// The error for a finding of the emulator's sanitizer.
pub fn explain(finding: &Finding, lines: &LineTable, sources: &SourceMap) -> Diagnostic {
    let frames_of = |access: &Access| access.location.map_or(&[][..], |location| lines.frames(location.line));
    let describe = |access: &Access| {
        let frame = frames_of(access).first().map(|&span| errors::frame(span, sources));
        let place = frame.map_or(String::new(), |frame| format!(" at {}:{}", frame.file, frame.line));
        format!("{}{place}", Access { location: None, ..*access })
    };
    let accesses: Vec<String> = std::iter::once(&finding.access).chain(&finding.other).map(describe).collect();
    let message = format!("{}: {}", finding.message, accesses.join("; "));
    Diagnostic::new(ErrorKind::CudaError, message).at(frames_of(&finding.access).iter().copied())
}
