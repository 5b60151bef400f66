//! Describes what went wrong on a device, in terms of the user's source.

use jitpad_abi::ErrorRecord;
use jitpad_compiler::Compiler;
use jitpad_device::{Access, Device, Error, Finding, FindingKind, Location, MemoryPlace};
use jitpad_ir::{Diagnostic, ErrorKind, SourceMap};

use super::elements::{ArrayLayout, NamedArrays};
use super::hazards::Hazard;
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
pub fn explain(finding: &Finding, arrays: &NamedArrays, lines: &LineTable, compiler: &Compiler) -> Diagnostic {
    let element = match &finding.memory {
        Some(MemoryPlace::Global { address }) => arrays.element_at(*address),
        Some(MemoryPlace::Shared { size: 0, offset, .. }) => {
            Some(format!("byte {offset} of the dynamic shared memory"))
        }
        Some(MemoryPlace::Shared { variable, size, offset }) => {
            shared_element(variable, *size, *offset, lines, compiler)
        }
        None => None,
    };
    let party = |access: &Access| (Access { location: None, ..*access }.to_string(), access.location);
    let parties: Vec<_> = std::iter::once(&finding.access).chain(&finding.other).map(party).collect();
    let error = report(&finding.message, element, &parties, lines, &compiler.sources);
    match finding.kind {
        FindingKind::TooLarge => error.with_hint("`:sanitize off` runs it unchecked"),
        _ => error,
    }
}

/// The error for work on two streams that nothing orders.
pub fn explain_hazard(hazard: Hazard, element: Option<String>, lines: &LineTable, sources: &SourceMap) -> Diagnostic {
    let parties = hazard.parties.map(|party| (format!("{} {}", party.name, party.kind.verb()), party.location));
    report("a data race between streams that no event orders", element, &parties, lines, sources)
        .with_hint("record an event in one stream, and wait for it in the other")
}

/// Joins a fault, the element that it is about, and what each party did. Each party gets a line, followed by its source.
/// The traceback is that of the first party.
fn report(
    fault: &str,
    element: Option<String>,
    parties: &[(String, Option<Location>)],
    lines: &LineTable,
    sources: &SourceMap,
) -> Diagnostic {
    let frames_at = |location: Option<Location>| location.map_or(&[][..], |location| lines.frames(location.line));
    let frame_at = |location| frames_at(location).first().map(|&span| errors::frame(span, sources));
    let describe = |(action, location): &(String, _)| match frame_at(*location) {
        Some(frame) => format!("\n  {action} at {}:{}\n      {}", frame.file, frame.line, frame.source.trim()),
        None => format!("\n  {action}"),
    };
    let element = element.map_or(String::new(), |element| format!(", in {element}"));
    let message = format!("{fault}{element}:{}", String::from_iter(parties.iter().map(describe)));
    Diagnostic::new(ErrorKind::CudaError, message).at(frames_at(parties[0].1).iter().copied())
}

/// Names an element of a shared array. The backend has put the line that makes the array in its variable's name.
fn shared_element(variable: &str, size: u64, offset: u64, lines: &LineTable, compiler: &Compiler) -> Option<String> {
    let call = *lines.frames(variable.split('_').find_map(|part| part.parse().ok())?).first()?;
    let (&item_size, shape) = compiler.device.shared_arrays.get(&(call, size))?.split_first()?;
    let frame = errors::frame(call, &compiler.sources);
    let assigned = frame.source[..frame.marked.start].trim().strip_suffix('=').map(str::trim);
    ArrayLayout::dense(item_size, shape).element_at(assigned.unwrap_or(compiler.sources.text(call)), offset)
}
