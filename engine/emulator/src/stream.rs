//! Streams and events on the emulator.

use std::io::{self, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::slice;
use std::sync::{Arc, Mutex, OnceLock};
use std::time::{Duration, Instant};

use jitpad_device::platform::{RawEvent, RawKernel, RawStream, Transfer, downcast};
use jitpad_device::{Error, LaunchError, LaunchOptions, LaunchShape, Profile, Result};

use crate::kernel::EmulatedKernel;
use crate::memory::Heap;
use crate::queue::{Queue, lock};
use crate::run;

pub struct EmulatedStream {
    queue: Arc<Queue>,
    report: Arc<Mutex<Report>>,
}

/// The error and profiles of a stream's finished work, until its owner takes them.
#[derive(Default)]
struct Report {
    error: Option<Error>,
    profiles: Vec<Profile>,
}

impl EmulatedStream {
    pub fn new(queue: &Arc<Queue>) -> Self {
        Self { queue: queue.clone(), report: Arc::default() }
    }

    /// Queues work. It is skipped if earlier work of this stream has failed by the time it would run.
    fn push(&self, work: impl FnOnce(&mut Heap) -> Result<Option<Profile>> + Send + 'static) {
        let report = self.report.clone();
        self.queue.push(move |heap| {
            if lock(&report).error.is_some() {
                return;
            }
            let crashed = |_| Err(Error::Driver { call: "the emulator", message: "it has a bug".to_owned() });
            match catch_unwind(AssertUnwindSafe(|| work(heap))).unwrap_or_else(crashed) {
                Ok(profile) => lock(&report).profiles.extend(profile),
                Err(error) => lock(&report).error = Some(error),
            }
        });
    }
}

/// # Safety
/// The host pointer, if there is one, must be valid for `bytes` bytes, and otherwise unused during the call.
pub unsafe fn run_transfer(heap: &mut Heap, transfer: Transfer, bytes: usize) {
    match transfer {
        Transfer::ToDevice { from, to } => {
            let (allocation, offset) = heap.locate(to);
            // SAFETY: The caller guarantees `bytes` readable bytes.
            allocation.region.write(offset, bytes).copy_from_slice(unsafe { slice::from_raw_parts(from, bytes) });
        }
        Transfer::ToHost { from, to } => {
            let (allocation, offset) = heap.locate(from);
            // SAFETY: The caller guarantees `bytes` writable bytes, which cannot overlap the device's own memory.
            unsafe { to.copy_from_nonoverlapping(allocation.region.read(offset, bytes).as_ptr(), bytes) };
        }
        Transfer::OnDevice { from, to } => heap.copy(from, to, bytes),
        Transfer::Fill { byte, to } => {
            let (allocation, offset) = heap.locate(to);
            allocation.region.write(offset, bytes).fill(byte);
        }
    }
}

struct Queued(Transfer);

// SAFETY: The caller of `RawStream::transfer` gives the stream sole use of the host memory, on whichever thread it
// runs.
unsafe impl Send for Queued {}

impl RawStream for EmulatedStream {
    unsafe fn transfer(&self, transfer: Transfer, bytes: usize) -> Result<()> {
        let queued = Queued(transfer);
        self.push(move |heap| {
            // Naming the wrapper keeps the closure from capturing only its field.
            let whole = queued;
            // SAFETY: The caller keeps the host pointer valid until the stream has finished the transfer.
            unsafe { run_transfer(heap, whole.0, bytes) };
            Ok(None)
        });
        self.queue.wake();
        Ok(())
    }

    fn launch(
        &self,
        kernel: &dyn RawKernel,
        shape: &LaunchShape,
        arguments: &[u8],
        options: &LaunchOptions,
    ) -> Result<()> {
        let code = downcast::<EmulatedKernel>(kernel).code.clone();
        if arguments.len() != code.program.parameter_bytes {
            let reason = LaunchError::WrongArguments { expected: code.program.parameter_bytes, given: arguments.len() };
            return Err(Error::Launch { kernel: code.name.clone(), reason });
        }
        let shape = *shape;
        let arguments = arguments.to_vec();
        let options = options.clone();
        // The host waits for a sanitized launch, and starts it sooner than another thread could.
        let is_awaited = options.sanitize;
        self.push(move |heap| {
            let program = if options.profile { &code.program } else { &code.hoisted };
            let (printed, result) = run::launch(&code.name, program, heap, &shape, &arguments, &options);
            if !printed.is_empty() {
                match &options.print {
                    Some(sink) => sink(&printed),
                    // There is no way to report a failed write to the kernel.
                    None => drop(io::stdout().write_all(printed.as_bytes())),
                }
            }
            result
        });
        if !is_awaited {
            self.queue.wake();
        }
        Ok(())
    }

    fn record_event(&self) -> Result<Box<dyn RawEvent>> {
        let event = EmulatedEvent { queue: self.queue.clone(), reached: Arc::default() };
        let reached = event.reached.clone();
        self.queue.push(move |_| _ = reached.set(Instant::now()));
        self.queue.wake();
        Ok(Box::new(event))
    }

    /// Does nothing, because the event is already earlier in the device's single queue.
    fn wait_for(&self, _event: &dyn RawEvent) -> Result<()> {
        Ok(())
    }

    fn synchronize(&self) -> Result<()> {
        drop(self.queue.finish());
        lock(&self.report).error.take().map_or(Ok(()), Err)
    }

    fn take_profiles(&self) -> Vec<Profile> {
        std::mem::take(&mut lock(&self.report).profiles)
    }
}

struct EmulatedEvent {
    queue: Arc<Queue>,
    reached: Arc<OnceLock<Instant>>,
}

impl RawEvent for EmulatedEvent {
    fn is_complete(&self) -> Result<bool> {
        Ok(self.reached.get().is_some())
    }

    fn synchronize(&self) -> Result<()> {
        if self.reached.get().is_none() {
            drop(self.queue.finish());
        }
        Ok(())
    }

    fn elapsed_since(&self, earlier: &dyn RawEvent) -> Result<Duration> {
        let moments = self.reached.get().zip(downcast::<Self>(earlier).reached.get());
        Ok(moments.map_or(Duration::ZERO, |(later, earlier)| later.saturating_duration_since(*earlier)))
    }
}
