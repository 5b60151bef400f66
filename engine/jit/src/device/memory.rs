//! Serves the prelude's requests about device arrays. The owner of a device array is an object that wraps its memory.

use std::ops::Range;
use std::time::Instant;

use jitpad_compiler::Compiler;
use jitpad_device::{AccessKind, DeviceMemory, Touch};
use jitpad_ir::{Diagnostic, ErrorKind};
use jitpad_runtime::TypedValue;

use super::elements::ArrayLayout;
use super::failure::{explain_hazard, from_device, no_service};
use super::hazards::Moment;
use super::mirrors::{Direction, Traffic, extent, host_bytes};
use super::operands::{BorrowedMemory, handle, memory_at};
use super::pins::Pins;
use super::scheduler::Scheduler;
use super::selection::Queue;

/// What a request about memory may use.
pub struct MemoryService<'a> {
    pub scheduler: &'a mut Scheduler,
    pub pins: &'a mut Pins,
    pub traffic: &'a mut Traffic,
    pub compiler: &'a mut Compiler,
}

impl MemoryService<'_> {
    pub fn serve(&mut self, service: &str, operands: &TypedValue<'_>) -> Result<Vec<u64>, Diagnostic> {
        match (service, operands.words()) {
            ("allocate", &[bytes]) => {
                let memory = self.scheduler.selection.device()?.allocate::<u8>(bytes as usize).map_err(from_device)?;
                let address = memory.address();
                return Ok(vec![handle(memory)?, address]);
            }
            ("borrow", &[_, start, bytes, must_wait]) => {
                let device = self.scheduler.selection.device()?;
                // SAFETY: the handle holds the object that owns the allocation, and waits for the device before it
                // lets go.
                let memory =
                    unsafe { device.borrow_allocation(start) }.filter(|it| start + bytes <= it.addresses().end);
                let message = || format!("this array is not in the memory of the device in use, {}", device.name());
                let memory = memory.ok_or_else(|| Diagnostic::new(ErrorKind::CudaError, message()))?;
                if must_wait != 0 {
                    device.synchronize().map_err(from_device)?;
                }
                return Ok(vec![handle(BorrowedMemory { memory, _keeper: operands.object_at(0).into() })?]);
            }
            ("upload", &[_, _, start, bytes, _, _]) => self.copy(Direction::In, operands, start..start + bytes)?,
            ("download", &[_, _, start, bytes, _, _]) => self.copy(Direction::Out, operands, start..start + bytes)?,
            ("check_written", _) if self.scheduler.is_sanitized()? => check_written(operands)?,
            ("check_written", _) => {}
            ("duplicate", &[.., bytes, _]) => {
                let to = part_at(operands, 0, bytes)?;
                let from = part_at(operands, 2, bytes)?;
                let queue = self.scheduler.queue_at(operands, 5)?;
                self.note_copy(&queue, "a copy on the device", &[(&from, AccessKind::Read), (&to, AccessKind::Write)])?;
                self.scheduler.enqueue(&queue, |stream| stream.then_copy_on_device(&from, &to))?;
            }
            ("pin", &[_, start, bytes]) => {
                let is_pinned =
                    self.pins.pin(operands.object_at(0), start..start + bytes, self.scheduler, self.compiler)?;
                return Ok(vec![is_pinned.into()]);
            }
            ("unpin", &[start]) => {
                let waited = self.scheduler.synchronize(self.compiler);
                self.pins.unpin(start);
                waited?;
            }
            _ => return Err(no_service(service)),
        }
        Ok(Vec::new())
    }

    /// Copies between a device array and the host. As in CUDA, the copy is asynchronous only if the host memory is
    /// pinned and a stream is named, and it waits for other streams only if none is.
    fn copy(&mut self, direction: Direction, operands: &TypedValue<'_>, host: Range<u64>) -> Result<(), Diagnostic> {
        let memory = part_at(operands, 0, host.end - host.start)?;
        self.scheduler.in_flight.complete_overlapping(&host)?;
        let queue = self.scheduler.queue_at(operands, 4)?;
        if queue.clock.is_default() || *memory.device() != self.scheduler.selection.device()? {
            self.scheduler.synchronize(self.compiler)?;
            return self.copy_now(direction, &memory, &host);
        }
        let (name, kind) = match direction {
            Direction::In => ("a copy to the device", AccessKind::Write),
            Direction::Out => ("a copy to the host", AccessKind::Read),
        };
        let moment = self.note_copy(&queue, name, &[(&memory, kind)])?;
        let is_pinned = self.pins.covers(&host, memory.device());
        if self.scheduler.is_lockstep()? {
            self.scheduler.wait(self.compiler)?;
            self.copy_now(direction, &memory, &host)?;
            if let Some(moment) = moment.filter(|_| is_pinned) {
                // SAFETY: the prelude passes the bytes of a host array and their owner, and no compiled code runs
                // during a request.
                unsafe { self.scheduler.in_flight.add(moment, direction, operands.object_at(5), host) };
            }
        } else {
            let start = std::ptr::with_exposed_provenance_mut(host.start as usize);
            // SAFETY: a pin keeps the memory allocated until the device is idle, and other memory is waited for below.
            // It holds plain numbers, so a program that reads it too soon only gets stale values, as from a card.
            self.scheduler.enqueue(&queue, |stream| unsafe {
                match direction {
                    Direction::In => stream.then_copy_from_pointer(start, &memory),
                    Direction::Out => stream.then_copy_to_pointer(&memory, start),
                }
            })?;
        }
        match direction {
            _ if is_pinned => Ok(()),
            // CUDA may return once it has read the host's bytes, so the program cannot count on more.
            Direction::In => self.scheduler.wait_for(&queue, self.compiler),
            Direction::Out => self.scheduler.synchronize_stream(&queue, self.compiler),
        }
    }

    fn copy_now(&mut self, direction: Direction, memory: &DeviceMemory, host: &Range<u64>) -> Result<(), Diagnostic> {
        // SAFETY: the prelude passes the bytes of a host array that it keeps alive.
        let bytes = unsafe { host_bytes(host) };
        let began = Instant::now();
        let copied = match direction {
            Direction::In => memory.copy_from_host(0, bytes),
            Direction::Out => memory.copy_to_host(0, bytes),
        };
        self.traffic.note(direction, bytes.len(), began);
        copied.map_err(from_device)
    }

    /// Has the sanitizer, if it is on, check a copy against the work of other streams.
    fn note_copy(
        &mut self,
        queue: &Queue,
        name: &str,
        parts: &[(&DeviceMemory, AccessKind)],
    ) -> Result<Option<Moment>, Diagnostic> {
        if !self.scheduler.is_sanitized()? {
            return Ok(None);
        }
        let touch =
            |&(memory, kind): &(&DeviceMemory, _)| Touch { addresses: memory.addresses(), kind, location: None };
        let memory = parts.iter().map(|&(memory, _)| memory.clone()).collect();
        let noted = self.scheduler.hazards.add(&queue.clock, name, parts.iter().map(touch).collect(), memory);
        noted.map(Some).map_err(|hazard| explain_hazard(*hazard, None, &self.scheduler.lines, &self.compiler.sources))
    }
}

/// Fails if a device array, the only operand, has an element that nothing has written.
fn check_written(operands: &TypedValue<'_>) -> Result<(), Diagnostic> {
    let array = operands.ty().fields().and_then(|fields| fields.first()?.array()).expect("the prelude passes an array");
    let Some(extent) = extent(array, operands.words()) else { return Ok(()) };
    let whole = memory_at(operands, 0);
    let memory = whole.slice((extent.start - whole.address()) as usize, (extent.end - extent.start) as usize);
    let layout = ArrayLayout::of(array, operands.words());
    let runs = memory.map_err(from_device)?.unwritten().into_iter();
    let first = runs.flat_map(|run| run.step_by(layout.item_size() as usize)).find_map(|at| layout.element_at("", at));
    let Some(element) = first else { return Ok(()) };
    let message = format!("a copy of uninitialized memory to the host: nothing has written the element {element}");
    let hint = "check that the launch covers the array, or copy only the slice that it fills";
    Err(Diagnostic::new(ErrorKind::CudaError, message).with_hint(hint))
}

/// A range of a device array's memory. Leaf `leaf` is the array's owner, and the next leaf is the start address.
fn part_at(operands: &TypedValue<'_>, leaf: usize, bytes: u64) -> Result<DeviceMemory, Diagnostic> {
    let memory = memory_at(operands, leaf);
    let offset = if bytes == 0 { 0 } else { operands.words()[leaf + 1].wrapping_sub(memory.address()) };
    memory.slice(offset as usize, bytes as usize).map_err(from_device)
}
