//! Streams, events, and waiting for the device. A wait is where the host learns that a kernel has failed.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::atomic::Ordering;

use bytemuck::Zeroable;
use jitpad_compiler::ErrorRecord;
use jitpad_device::{Error, Event, Stream};
use jitpad_ir::{Diagnostic, ErrorKind};

use super::failure::from_device;
use super::{Words, handle, no_service};
use crate::Engine;

/// A stream that both the user's object and the list of busy ones can hold.
pub struct Queue(pub RefCell<Stream>);

/// The user's event: nothing until it is recorded.
type Mark = RefCell<Option<Event>>;

impl Queue {
    pub fn new(stream: Stream) -> Rc<Queue> {
        Rc::new(Queue(stream.into()))
    }
}

impl Engine {
    /// The stream that a leaf refers to, or the default one for a null.
    pub(super) fn queue_at(&mut self, operands: &Words, leaf: usize) -> Result<Rc<Queue>, Diagnostic> {
        let opened = self.opened()?;
        if operands.leaves[leaf] == 0 {
            return Ok(opened.default_stream.clone());
        }
        let queue: Rc<Queue> = operands.object(leaf).foreign().cloned().expect("the prelude passes a stream");
        let home = queue.0.borrow().device().clone();
        super::memory::check_home("stream", &home, &opened.device).map(|()| queue)
    }

    /// Adds work to a stream without waiting for it.
    pub(super) fn enqueue(
        &mut self,
        queue: &Rc<Queue>,
        work: impl FnOnce(&mut Stream) -> &mut Stream,
    ) -> Result<(), Diagnostic> {
        if !self.devices.busy.iter().any(|busy| Rc::ptr_eq(busy, queue)) {
            self.devices.busy.push(queue.clone());
        }
        work(&mut queue.0.borrow_mut()).take_error().map_err(from_device)
    }

    /// Waits for all streams. Gives the record, which is then cleared, and the first failure that the device saw.
    pub(super) fn drain(&mut self) -> (ErrorRecord, Result<(), Error>) {
        let mut ran = Ok(());
        for queue in std::mem::take(&mut self.devices.busy) {
            let mut stream = queue.0.borrow_mut();
            ran = ran.and(stream.synchronize());
            let profiles = stream.take_profiles().into_iter().map(|profile| (profile, self.devices.part));
            if let Some(wanted) = &mut self.devices.profiles {
                wanted.extend(profiles);
            }
        }
        let context = self.devices.selected.map(|selected| &mut self.devices.opened[selected].context);
        let Some(context) = context.filter(|context| context.is_in_doubt) else { return (ErrorRecord::zeroed(), ran) };
        context.is_in_doubt = false;
        match context.record() {
            Ok(record) if record.owner == 0 && record.log_used == 0 => (record, ran),
            Ok(record) => (record, ran.and(context.clear_record())),
            Err(error) => (ErrorRecord::zeroed(), ran.and(Err(error))),
        }
    }

    /// Waits for all streams, and raises the error of any kernel that was not waited for at its launch.
    pub(super) fn wait(&mut self) -> Result<(), Diagnostic> {
        self.wait_after(Ok(()))
    }

    fn wait_after(&mut self, earlier: Result<(), Error>) -> Result<(), Diagnostic> {
        let (record, ran) = self.drain();
        self.check(&record, earlier.and(ran), true).map_err(|error| match error.kind {
            ErrorKind::KeyboardInterrupt => error,
            _ if error.hint.is_some() => error,
            _ => error.with_hint("the kernel was launched earlier; its error shows when the host next waits for it"),
        })
    }

    /// Follows a wait for one stream or event. The others go on, unless something has failed.
    fn check_so_far(&mut self, waited: Result<(), Error>) -> Result<(), Diagnostic> {
        let context = &mut self.opened()?.context;
        let is_clear = !context.is_in_doubt || context.record().is_ok_and(|record| record.owner == 0);
        if waited.is_ok() && is_clear { Ok(()) } else { self.wait_after(waited) }
    }

    /// Leaves the device idle at the end of a cell, whose own error comes before any other.
    pub fn finish_on_device(&mut self, ended: Result<(), Diagnostic>) -> Result<(), Diagnostic> {
        // The host has used up the interrupt, which is meant for the kernels too.
        let is_interrupted = ended.as_ref().is_err_and(|error| error.kind == ErrorKind::KeyboardInterrupt);
        self.interrupt.fetch_or(is_interrupted, Ordering::Relaxed);
        let waited = self.wait();
        self.interrupt.fetch_and(!is_interrupted, Ordering::Relaxed);
        self.devices.pins.release_unused();
        ended.and(waited).and(self.devices.mirrors.close().map_err(from_device))
    }

    pub(super) fn serve_stream(&mut self, service: &str, operands: &Words) -> Result<Vec<u64>, Diagnostic> {
        match service {
            "new" => return Ok(vec![handle(Queue::new(self.device()?.create_stream().map_err(from_device)?))?]),
            "synchronize" if operands.leaves[0] == 0 => self.wait()?,
            "synchronize" => {
                let queue = self.queue_at(operands, 0)?;
                let waited = queue.0.borrow_mut().synchronize();
                self.check_so_far(waited)?;
                // The record stays in doubt, for the wait at the end of the cell.
                self.devices.busy.retain(|busy| !Rc::ptr_eq(busy, &queue));
            }
            _ => return Err(no_service(service)),
        }
        Ok(Vec::new())
    }

    pub(super) fn serve_event(&mut self, service: &str, operands: &Words) -> Result<Vec<u64>, Diagnostic> {
        if service == "new" {
            return Ok(vec![handle(Mark::default())?]);
        }
        let recorded = |leaf| operands.object(leaf).foreign::<Mark>().and_then(|mark| mark.borrow().clone());
        match (service, recorded(0)) {
            ("record", _) => {
                let event = self.queue_at(operands, 1)?.0.borrow().record_event().map_err(from_device)?;
                operands.object(0).foreign::<Mark>().expect("the prelude passes an event").replace(Some(event));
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
            ("synchronize", Some(event)) => self.check_so_far(event.synchronize())?,
            ("wait", Some(event)) => {
                let queue = self.queue_at(operands, 1)?;
                self.enqueue(&queue, |stream| stream.then_wait_for(&event))?;
            }
            ("synchronize" | "wait", None) => {}
            _ => return Err(no_service(service)),
        }
        Ok(Vec::new())
    }
}
