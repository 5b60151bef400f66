//! Serves the requests that the `offload` pass puts in a function's host code, which keep host arrays and their mirrors
//! coherent.

use std::ops::Range;

use jitpad_compiler::Compiler;
use jitpad_ir::{Diagnostic, ErrorKind};
use jitpad_runtime::TypedValue;

use super::failure::{check_home, from_device, no_service};
use super::mirrors::{Mirrors, extent};
use super::operands::{handle, memory_at};
use super::scheduler::Scheduler;

pub fn serve(
    service: &str,
    operands: &TypedValue<'_>,
    scheduler: &mut Scheduler,
    compiler: &mut Compiler,
    mirrors: &mut Mirrors,
) -> Result<Vec<u64>, Diagnostic> {
    let whole_array = || {
        let array = operands.ty().kind().children()[0].array().expect("the operand is an array");
        extent(array, operands.words())
    };
    match (service, operands.words()) {
        ("enter", _) => mirrors.enter(),
        ("leave" | "settle", _) => {
            if service == "leave" {
                mirrors.leave();
            }
            let waited = if mirrors.is_empty() { Ok(()) } else { scheduler.wait(compiler) };
            waited.and(mirrors.sync_to_host().map_err(from_device))?;
        }
        ("part", &[site]) => {
            scheduler.part = compiler.device.site(site as i64).and_then(|it| it.frames.first().copied());
        }
        ("read" | "write", &[address, bytes]) => {
            touch(address..address + bytes, service == "write", scheduler, compiler, mirrors)?
        }
        ("read_all" | "write_all", _) => {
            whole_array().map_or(Ok(()), |it| touch(it, service == "write_all", scheduler, compiler, mirrors))?
        }
        ("blank", _) => {
            let Some(range) = whole_array() else { return Ok(Vec::new()) };
            let device = scheduler.selection.device()?;
            mirrors.reserve(&device, operands.object_at(0), &range).map_err(from_device)?;
            mirrors.note_blank(range);
        }
        ("adopt", &[_, address]) => {
            let memory = memory_at(operands, 0);
            check_home("array", memory.device(), &scheduler.selection.device()?)?;
            let offset = address.wrapping_sub(memory.address());
            let (owner, start) = mirrors.adopt(memory)?;
            return Ok(vec![owner.into_address() as u64, start.wrapping_add(offset)]);
        }
        ("disown", &[_, address, ..]) => {
            let device = scheduler.selection.device()?;
            let (memory, shift) = match whole_array() {
                Some(range) => mirrors.disown(&device, operands.object_at(0), &range),
                None => device.allocate(0).map(|memory| (memory, address.wrapping_neg())),
            }
            .map_err(from_device)?;
            return Ok(vec![handle(memory)?, address.wrapping_add(shift)]);
        }
        // A device array's stand-in would outlive the operation, and then hide what a launch writes to the array.
        ("require_idle", _) if mirrors.is_entered() => {
            let message =
                "computing with device arrays on the CPU's target, within a call on a device's, is not supported";
            return Err(Diagnostic::new(ErrorKind::UnsupportedError, message));
        }
        ("require_idle", _) => {}
        _ => return Err(no_service(service)),
    }
    Ok(Vec::new())
}

/// Lets host code read these addresses, and write them too if `writes` is set.
fn touch(
    range: Range<u64>,
    writes: bool,
    scheduler: &mut Scheduler,
    compiler: &mut Compiler,
    mirrors: &mut Mirrors,
) -> Result<(), Diagnostic> {
    if mirrors.is_stale_on_host(&range) {
        scheduler.wait(compiler)?;
        mirrors.fetch_around(&range).map_err(from_device)?;
    }
    if writes {
        mirrors.note_written_on_host(range);
    }
    Ok(())
}
