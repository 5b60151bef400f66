//! Serves the prelude's requests about streams and events.

use std::cell::RefCell;

use jitpad_compiler::Compiler;
use jitpad_device::Event;
use jitpad_ir::{Diagnostic, ErrorKind};
use jitpad_runtime::TypedValue;

use super::failure::{from_device, no_service};
use super::hazards::VectorClock;
use super::operands::handle;
use super::scheduler::Scheduler;
use super::selection::Queue;

/// What the user's event object holds. It is empty until the event is recorded.
type EventSlot = RefCell<Option<(Event, VectorClock)>>;

pub fn serve_stream(
    service: &str,
    operands: &TypedValue<'_>,
    scheduler: &mut Scheduler,
    compiler: &mut Compiler,
) -> Result<Vec<u64>, Diagnostic> {
    match service {
        "new" => {
            let stream = scheduler.selection.device()?.create_stream().map_err(from_device)?;
            return Ok(vec![handle(Queue::new(stream, scheduler.hazards.new_stream()))?]);
        }
        "synchronize" if operands.words()[0] == 0 => scheduler.synchronize(compiler)?,
        "synchronize" => {
            let queue = scheduler.queue_at(operands, 0)?;
            scheduler.synchronize_stream(&queue, compiler)?;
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
            let queue = scheduler.queue_at(operands, 1)?;
            let event = queue.stream.borrow().record_event().map_err(from_device)?;
            let slot = operands.object_at(0).foreign::<EventSlot>().expect("the prelude passes an event");
            slot.replace(Some((event, scheduler.hazards.record(&queue.clock))));
        }
        ("query", None) => return Ok(vec![true.into()]),
        ("query", Some((event, clock))) => {
            let is_complete = event.is_complete().map_err(from_device)?;
            if is_complete {
                scheduler.note_wait(&clock)?;
            }
            return Ok(vec![is_complete.into()]);
        }
        ("elapsed", start) => {
            let unrecorded = || Diagnostic::new(ErrorKind::CudaError, "both events must have been recorded");
            let (start, end) = start.zip(recorded(1)).ok_or_else(unrecorded)?;
            let time = end.0.elapsed_since(&start.0).map_err(from_device)?;
            scheduler.note_wait(&start.1).and(scheduler.note_wait(&end.1))?;
            return Ok(vec![(time.as_secs_f64() * 1e3).to_bits()]);
        }
        ("synchronize", Some((event, clock))) => {
            scheduler.check_so_far(event.synchronize(), compiler).and(scheduler.note_wait(&clock))?;
        }
        ("wait", Some((event, clock))) => {
            let queue = scheduler.queue_at(operands, 1)?;
            scheduler.hazards.stream_waits(&queue.clock, &clock);
            scheduler.enqueue(&queue, |stream| stream.then_wait_for(&event))?;
        }
        ("synchronize" | "wait", None) => {}
        _ => return Err(no_service(service)),
    }
    Ok(Vec::new())
}
