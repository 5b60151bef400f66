//! Puts work on the selected device's streams, and waits for it. A wait is where the host learns that a kernel failed.

use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use bytemuck::Zeroable;
use jitpad_abi::ErrorRecord;
use jitpad_compiler::Compiler;
use jitpad_device::{Error, Stream};
use jitpad_ir::{Diagnostic, ErrorKind, Span};
use jitpad_runtime::TypedValue;

use super::elements::NamedArrays;
use super::failure::{check_home, explain, from_device, recorded_error};
use super::hazards::{Hazards, VectorClock};
use super::in_flight::InFlight;
use super::selection::{DeviceSelection, Queue};
use super::settings::LaunchSettings;
use super::tables::LineTable;

pub struct Scheduler {
    pub selection: DeviceSelection,
    pub settings: LaunchSettings,
    pub lines: LineTable,
    /// The loop or array expression that is being offloaded.
    pub part: Option<Span>,
    /// What the program has ordered, as opposed to what the scheduler has happened to wait for.
    pub hazards: Hazards,
    pub in_flight: InFlight,
    /// The arrays of the launch that is being sanitized.
    pub arrays: NamedArrays,
    /// The selected device's streams that may still have work.
    busy: Vec<Rc<Queue>>,
    interrupt: Arc<AtomicBool>,
}

impl Scheduler {
    pub fn new(selection: DeviceSelection, interrupt: Arc<AtomicBool>) -> Scheduler {
        Scheduler {
            selection,
            settings: LaunchSettings::default(),
            lines: LineTable::default(),
            part: None,
            hazards: Hazards::default(),
            in_flight: InFlight::default(),
            arrays: NamedArrays::default(),
            busy: Vec::new(),
            interrupt,
        }
    }

    pub fn interrupt(&self) -> &Arc<AtomicBool> {
        &self.interrupt
    }

    /// Whether kernels run under the sanitizer. They do not while profiling, which measures the code that a card would
    /// run.
    pub fn is_sanitized(&mut self) -> Result<bool, Diagnostic> {
        Ok(self.selection.is_emulated()? && !self.settings.skips_sanitizer && self.settings.profiles.is_none())
    }

    /// Whether the host waits for each launch and copy, so that an error shows at the launch that caused it.
    pub fn is_lockstep(&mut self) -> Result<bool, Diagnostic> {
        Ok(self.settings.is_timed || self.settings.profiles.is_some() || self.is_sanitized()?)
    }

    /// Notes that the program has waited for all that an event follows.
    pub fn note_wait(&mut self, event: &VectorClock) -> Result<(), Diagnostic> {
        self.hazards.host_waits(event);
        self.in_flight.complete_finished(|moment| self.hazards.has_finished(moment))
    }

    /// Waits for all streams because the program asks to.
    pub fn synchronize(&mut self, compiler: &mut Compiler) -> Result<(), Diagnostic> {
        self.hazards.host_waits_for_all();
        self.wait(compiler).and(self.in_flight.complete_finished(|_| true))
    }

    /// Waits for one stream because the program asks to.
    pub fn synchronize_stream(&mut self, queue: &Rc<Queue>, compiler: &mut Compiler) -> Result<(), Diagnostic> {
        let end = self.hazards.record(&queue.clock);
        self.wait_for(queue, compiler).and(self.note_wait(&end))
    }

    /// Waits for one stream.
    pub fn wait_for(&mut self, queue: &Rc<Queue>, compiler: &mut Compiler) -> Result<(), Diagnostic> {
        let waited = queue.stream.borrow_mut().synchronize();
        self.check_so_far(waited, compiler)?;
        // Other streams may still write the error record, so the wait at the end of the cell reads it again.
        self.busy.retain(|busy| !Rc::ptr_eq(busy, queue));
        Ok(())
    }

    /// The stream that an operand's leaf refers to, or the default stream if the leaf is null.
    pub fn queue_at(&mut self, operands: &TypedValue<'_>, leaf: usize) -> Result<Rc<Queue>, Diagnostic> {
        let opened = self.selection.current()?;
        if operands.words()[leaf] == 0 {
            return Ok(opened.default_stream.clone());
        }
        let queue: Rc<Queue> = operands.object_at(leaf).foreign().cloned().expect("the prelude passes a stream");
        let home = queue.stream.borrow().device().clone();
        check_home("stream", &home, &opened.device).map(|()| queue)
    }

    /// Adds work to a stream without waiting for it.
    pub fn enqueue(
        &mut self,
        queue: &Rc<Queue>,
        work: impl FnOnce(&mut Stream) -> &mut Stream,
    ) -> Result<(), Diagnostic> {
        if !self.busy.iter().any(|busy| Rc::ptr_eq(busy, queue)) {
            self.busy.push(queue.clone());
        }
        work(&mut queue.stream.borrow_mut()).take_error().map_err(from_device)
    }

    /// Waits for all streams. Returns the error record, which is then cleared, and the first failure that the device
    /// reported.
    pub fn drain(&mut self) -> (ErrorRecord, Result<(), Error>) {
        let mut ran = Ok(());
        for queue in std::mem::take(&mut self.busy) {
            ran = ran.and(queue.stream.borrow_mut().synchronize());
        }
        let context = self.selection.if_selected().map(|opened| &mut opened.context);
        let Some(context) = context.filter(|context| context.may_be_dirty) else { return (ErrorRecord::zeroed(), ran) };
        context.may_be_dirty = false;
        match context.record() {
            Ok(record) if record.owner == 0 && record.log_used == 0 => (record, ran),
            Ok(record) => (record, ran.and(context.clear_record())),
            Err(error) => (ErrorRecord::zeroed(), ran.and(Err(error))),
        }
    }

    /// Waits for all streams, and raises the error of any kernel that was not waited for at its launch.
    pub fn wait(&mut self, compiler: &mut Compiler) -> Result<(), Diagnostic> {
        self.wait_after(Ok(()), compiler)
    }

    fn wait_after(&mut self, earlier: Result<(), Error>, compiler: &mut Compiler) -> Result<(), Diagnostic> {
        let (record, ran) = self.drain();
        self.check(&record, earlier.and(ran), true, compiler).map_err(|error| match error.kind {
            ErrorKind::KeyboardInterrupt => error,
            _ if error.hint.is_some() => error,
            _ => error.with_hint("the kernel was launched earlier; its error shows when the host next waits for it"),
        })
    }

    /// Checks for errors after a wait for one stream or event. It waits for the other streams only if something has
    /// failed.
    pub fn check_so_far(&mut self, waited: Result<(), Error>, compiler: &mut Compiler) -> Result<(), Diagnostic> {
        let context = &mut self.selection.current()?.context;
        let is_clear = !context.may_be_dirty || context.record().is_ok_and(|record| record.owner == 0);
        if waited.is_ok() && is_clear { Ok(()) } else { self.wait_after(waited, compiler) }
    }

    /// Turns the outcome of a wait into an error. The record takes precedence, because a thread that left early with an
    /// error may be why the sanitizer then found something.
    pub fn check(
        &mut self,
        record: &ErrorRecord,
        ran: Result<(), Error>,
        names_thread: bool,
        compiler: &mut Compiler,
    ) -> Result<(), Diagnostic> {
        if record.owner != 0 {
            return Err(recorded_error(record, names_thread, compiler));
        }
        ran.map_err(|error| match error {
            Error::Finding(finding) => explain(&finding, &self.arrays, &self.lines, compiler),
            Error::Interrupted => {
                self.interrupt.store(false, Ordering::Relaxed);
                Diagnostic::new(ErrorKind::KeyboardInterrupt, "")
            }
            other => from_device(other),
        })
    }
}
