//! Serves the prelude's requests about streams and events.

use std::cell::RefCell;

use jitpad_compiler::Compiler;
use jitpad_device::Event;
use jitpad_ir::{Diagnostic, ErrorKind};
use jitpad_runtime::TypedValue;

use super::failure::{from_device, no_service};
use super::operands::handle;
use super::scheduler::Scheduler;
use super::selection::Queue;

/// What the user's event object holds. It is empty until the event is recorded.
type EventSlot = RefCell<Option<Event>>;

pub fn serve_stream(
    service: &str,
    operands: &TypedValue<'_>,
    scheduler: &mut Scheduler,
    compiler: &mut Compiler,
) -> Result<Vec<u64>, Diagnostic> {
    match service {
        "new" => {
            return Ok(vec![handle(Queue::new(scheduler.selection.device()?.create_stream().map_err(from_device)?))?]);
        }
        "synchronize" if operands.words()[0] == 0 => scheduler.wait(compiler)?,
        "synchronize" => {
            let queue = scheduler.queue_at(operands, 0)?;
            scheduler.wait_for(&queue, compiler)?;
        }
        _ => return Err(no_service(service)),
    }
    Ok(Vec::new())
}

pub fn serve_event(
    service: &str,
    operands: &TypedValue<'_>,
    scheduler: &mut Scheduler,
    compiler: &mut Compiler,
) -> Result<Vec<u64>, Diagnostic> {
    if service == "new" {
        return Ok(vec![handle(EventSlot::default())?]);
    }
    let recorded = |leaf| operands.object_at(leaf).foreign::<EventSlot>().and_then(|slot| slot.borrow().clone());
    match (service, recorded(0)) {
        ("record", _) => {
            let event = scheduler.queue_at(operands, 1)?.0.borrow().record_event().map_err(from_device)?;
            operands.object_at(0).foreign::<EventSlot>().expect("the prelude passes an event").replace(Some(event));
        }
        ("query", event) => {
            return Ok(vec![event.map_or(Ok(true), |it| it.is_complete()).map_err(from_device)?.into()]);
        }
        ("elapsed", start) => {
            let unrecorded = || Diagnostic::new(ErrorKind::CudaError, "both events must have been recorded");
            let (start, end) = start.zip(recorded(1)).ok_or_else(unrecorded)?;
            let time = end.elapsed_since(&start).map_err(from_device)?;
            return Ok(vec![(time.as_secs_f64() * 1e3).to_bits()]);
        }
        ("synchronize", Some(event)) => scheduler.check_so_far(event.synchronize(), compiler)?,
        ("wait", Some(event)) => {
            let queue = scheduler.queue_at(operands, 1)?;
            scheduler.enqueue(&queue, |stream| stream.then_wait_for(&event))?;
        }
        ("synchronize" | "wait", None) => {}
        _ => return Err(no_service(service)),
    }
    Ok(Vec::new())
}
