//! Speculative calls. Either all of a call's effects reach Python, or it bails out and none do.
//!
//! Containers, globals and random states are copies until the commit, and output is held back. Only arrays and files
//! are changed in place, so those that may be written are saved first.

use std::time::{Duration, Instant};

use jitpad_ir::{Diagnostic, ErrorKind, MessageForm};
use jitpad_jit::Limits;
use jitpad_runtime::{FloatFlags, OwnedValue};
use numpy::{PyArrayDescrMethods, PyUntypedArrayMethods};
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::{PyEllipsis, PyTuple};
use rustc_hash::FxHashSet;

use crate::border::{Change, arrays};
use crate::bridge;
use crate::entry::{PreparedCall, stack_room};
use crate::errors::{Reason, unsupported};
use crate::held_output::{self, BufferingEnvironment, MAX_WAIT};
use crate::host::Host;
use crate::interrupts::{Activity, InterruptScope};
use crate::lock::AssertSendSync;

/// The smallest native stack frame. Allowing this many bytes per level of Python's recursion limit is therefore never
/// too lax.
const MIN_FRAME_BYTES: usize = 32;
const KEPT_WAITING: &str = "it kept its output, or the program's other threads, waiting";

/// What the program's other threads are doing.
#[pyclass(name = "Company", frozen, eq, eq_int, from_py_object, module = "jitpad._native")]
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum OtherThreads {
    /// There are no other threads, so the GIL is released for the threads that serve the notebook.
    Alone,
    /// The other threads must not run during the transaction, so the GIL is held.
    Waiting,
    /// As `Waiting`, but a thread may be writing to an array without the GIL, and a rollback would undo its writes.
    Working,
}

#[pyclass(frozen, get_all, module = "jitpad._native")]
pub struct Outcome {
    /// Why the transaction bailed out, if it did.
    reason: Option<Py<Reason>>,
    /// Whether compiling the code again will avoid that reason.
    has_learnt: bool,
    /// What the function returned, or how many iterations of the loop were completed.
    value: Option<Py<PyAny>>,
    /// Whether the next iteration leaves the loop. If so, the completed iterations have been rolled back.
    has_left_loop: bool,
    /// The `SystemExit` that the function raised, after a commit.
    exit: Option<Py<PyAny>>,
    /// The seconds spent in copying values in, and in native code. `total` includes both, and copying back.
    entering: f64,
    running: f64,
    total: f64,
    has_array_operations: bool,
    /// Whether LLVM is still optimising code in the background.
    is_warming_up: bool,
}

/// The names of a loop's variables, and the mapping that holds them.
pub struct Variables<'a, 'py> {
    pub scope: &'a Bound<'py, PyAny>,
    pub names: &'a Names<'py>,
}

/// See `Names` in `sites.py`.
#[derive(FromPyObject)]
pub struct Names<'py>(pub Bound<'py, PyTuple>, pub Bound<'py, PyTuple>, pub bool);

pub struct Transaction<'a, 'py> {
    pub entry: PreparedCall<'py>,
    pub variables: Option<Variables<'a, 'py>>,
    pub other_threads: OtherThreads,
    /// The poll at which to force a bailout, for testing that one leaves no trace.
    pub bail_at: Option<u64>,
    /// The time that NumPy would take. A transaction with array operations bails out after this long.
    pub numpys_time: Option<Duration>,
    pub began: Instant,
}

/// The outcome of a run, before anything is written back.
enum Verdict<'py> {
    Commit(Vec<Change<'py>>, Option<Bound<'py, PyAny>>),
    Exit(Vec<Change<'py>>, Bound<'py, PyAny>),
    LeftLoop(Bound<'py, PyAny>),
}

impl<'py> Transaction<'_, 'py> {
    /// Runs the transaction, and commits it or rolls it back. It fails only on an interrupt, or if Python code raises
    /// while the results are stored.
    pub fn run(mut self, host: &mut Host) -> PyResult<Outcome> {
        let py = self.entry.crossing.py;
        let mut entering = self.began.elapsed();
        let mut running = Duration::ZERO;
        let mut exit = None;
        let mut environment = BufferingEnvironment::default();
        let mut interrupt = None;
        let mut snapshot = Snapshot::default();
        let verdict = self.prepare(host, &mut snapshot).and_then(|limits| {
            let limit = self.numpys_time.filter(|_| self.entry.variant.footprint.has_array_operations);
            let deadlines = [
                (self.other_threads != OtherThreads::Alone).then_some((MAX_WAIT, KEPT_WAITING)),
                limit.map(|time| (time, "NumPy is faster at it")),
            ];
            let deadline = deadlines.into_iter().flatten().min();
            let watch = InterruptScope::start(Activity::Transaction(deadline.map(|it| it.0)));
            let began = Instant::now();
            entering = began - self.began;
            host.engine.tiering().interrupt_at_poll(self.bail_at);
            let (ran, flags) = self.execute(host, limits, &mut environment);
            let is_forced = host.engine.tiering().interrupt_at_poll(None) == Some(0);
            running = began.elapsed();
            let abort = watch
                .abort_reason(py, deadline.map_or(KEPT_WAITING, |it| it.1))
                .or(is_forced.then_some("it was told to bail out"));
            interrupt = abort.is_none().then(|| watch.finish(py, ran.as_ref().err())).flatten();
            abort.map_or(Ok(()), |reason| Err(unsupported(reason)))?;
            without_collections(py, || self.judge(host, ran, flags, interrupt.is_some()))
        });
        let has_learnt =
            verdict.as_ref().is_err_and(|error| host.engine.compiler.learn_from(error) || self.entry.is_outdated(host));
        if matches!(verdict, Ok(Verdict::Commit(..) | Verdict::Exit(..))) {
            host.state.files.commit();
        }
        let (value, reason, has_left_loop) = match verdict {
            Ok(Verdict::Commit(changes, value)) => {
                self.entry.apply(changes, host)?;
                (value, None, false)
            }
            Ok(Verdict::Exit(changes, error)) => {
                self.entry.apply(changes, host)?;
                exit = Some(error.unbind());
                (None, None, false)
            }
            Ok(Verdict::LeftLoop(count)) => (Some(count), None, true),
            Err(error) => {
                // An exception during conversion is dropped, since CPython will raise it again in the replay. An
                // interrupt is kept.
                let raised =
                    host.interop.unstash(&error).filter(|it| !it.is_instance_of::<pyo3::exceptions::PyException>(py));
                interrupt = interrupt.or(raised);
                (None, Some(Py::new(py, Reason::of(error))?), false)
            }
        };
        if reason.is_some() || has_left_loop {
            held_output::take_held_output();
            environment.deferred.clear();
            snapshot.restore(&self.entry, &host.snapshots)?;
            host.state.files.roll_back()?;
        }
        let has_array_operations = self.entry.variant.footprint.has_array_operations;
        let Transaction { entry, began, .. } = self;
        let file = |number: usize| Some(entry.crossing.writers[number.checked_sub(1)?].clone().unbind());
        let writes: Vec<_> = environment.deferred.into_iter().map(|it| (file(it.file), it.text, it.flushes)).collect();
        drop(entry);
        // SAFETY: this thread holds the engine, and no code is running.
        unsafe { jitpad_runtime::collect_cycles() };
        if !writes.is_empty() {
            bridge::ask(py, "defer_writes", (writes,))?;
        }
        interrupt.map_or(Ok(()), Err)?;
        Ok(Outcome {
            reason,
            has_learnt,
            value: value.map(Bound::unbind),
            has_left_loop,
            exit,
            entering: entering.as_secs_f64(),
            running: running.as_secs_f64(),
            total: began.elapsed().as_secs_f64(),
            has_array_operations,
            is_warming_up: host.engine.tiering().is_optimising(),
        })
    }

    fn prepare(&mut self, host: &mut Host, snapshot: &mut Snapshot<'py>) -> Result<Limits, Diagnostic> {
        self.entry.prepare(host)?;
        let PreparedCall { variant, crossing, .. } = &self.entry;
        let py = crossing.py;
        let footprint = &variant.footprint;
        let ask = |question| bridge::ask(py, question, ()).map_err(|error| host.interop.stash(error));
        if self.other_threads == OtherThreads::Working && crossing.arrays.iter().any(|array| array.may_change) {
            return Err(unsupported("it stores to an array while another thread is at work"));
        }
        if self.other_threads != OtherThreads::Alone && crossing.has_nogil_function() {
            return Err(unsupported("it calls a nogil function, which other threads must be able to run beside"));
        }
        if footprint.prints && ask("can_hold_output")?.is_truthy().is_ok_and(|can| !can) {
            return Err(unsupported("it prints, and sys.stdout is not a plain stream"));
        }
        let opens_files = footprint.routines.iter().any(|&name| name == "stream_open");
        if opens_files && ask("defaults_to_utf8")?.is_truthy().is_ok_and(|does| !does) {
            return Err(unsupported("it may open a file, and the default encoding is not UTF-8"));
        }
        if opens_files && !crossing.writers.is_empty() {
            return Err(unsupported("it may open a file that it also writes through one of Python's"));
        }
        let levels = if footprint.is_recursive { ask("recursion_room")?.extract().unwrap_or(0) } else { usize::MAX };
        let stack_bytes = stack_room().min(levels.saturating_mul(MIN_FRAME_BYTES));
        snapshot.take(&self.entry, &mut host.snapshots).map_err(|error| host.interop.stash(error))?;
        Ok(Limits { stack_bytes, is_speculative: true })
    }

    fn execute(
        &mut self,
        host: &mut Host,
        limits: Limits,
        environment: &mut BufferingEnvironment,
    ) -> (Result<OwnedValue, Diagnostic>, FloatFlags) {
        let PreparedCall { variant, args, crossing, .. } = &self.entry;
        let parts = AssertSendSync((&mut host.engine, &mut host.state, &variant.instance, &args[..]));
        let run = move || {
            let AssertSendSync((engine, state, instance, args)) = { parts };
            FloatFlags::take();
            // SAFETY: the crossing keeps the arguments alive, and the entry has filled the slots.
            let ran = unsafe { engine.call(instance, args, limits, state, environment) };
            AssertSendSync((ran, FloatFlags::take()))
        };
        if self.other_threads == OtherThreads::Alone { crossing.py.detach(run) } else { run() }.0
    }

    fn judge(
        &mut self,
        host: &mut Host,
        ran: Result<OwnedValue, Diagnostic>,
        flags: FloatFlags,
        is_interrupted: bool,
    ) -> Result<Verdict<'py>, Diagnostic> {
        let may_exit = self.variables.as_ref().is_none_or(|it| it.names.2);
        let ran = match ran {
            // After an interrupt, a function's work so far is committed. A loop's is not, because its variables were in
            // registers.
            Err(error) if is_interrupted && error.kind == ErrorKind::KeyboardInterrupt && self.variables.is_none() => {
                return Ok(Verdict::Commit(self.entry.changes(host)?, None));
            }
            // The traceback of an exit is never shown, so CPython need not run the call again to make one.
            Err(error) if error.kind == ErrorKind::SystemExit && error.class.is_none() && may_exit => Err(error),
            ran => Ok(ran?),
        };
        let py = self.entry.crossing.py;
        let errors: Vec<&str> = flags.names().filter(|_| self.entry.variant.footprint.uses_numpy).collect();
        if !errors.is_empty() {
            let reported =
                bridge::ask(py, "reported_float_error", (errors,)).and_then(|it| it.extract::<Option<String>>());
            if let Some(error) = reported.map_err(|error| host.interop.stash(error))? {
                return Err(unsupported(format!("NumPy may have to report a floating-point error ({error})")));
            }
        }
        let result = match ran {
            Ok(result) => result,
            Err(error) => {
                let exit = bridge::ask(py, "system_exit", (error.message, error.form != MessageForm::Shown));
                return Ok(Verdict::Exit(self.entry.changes(host)?, exit.map_err(|error| host.interop.stash(error))?));
            }
        };
        let result = result.value().variant();
        let Some(Variables { scope, names: Names(read, overwritten, _) }) = self.variables else {
            let changes = self.entry.changes(host)?;
            return Ok(Verdict::Commit(changes, Some(self.entry.exporter(host).export(&result)?)));
        };
        let Some(fields) = result.fields() else {
            return self.entry.exporter(host).export(&result).map(Verdict::LeftLoop);
        };
        let mut changes = self.entry.changes(host)?;
        let before = self.entry.args[self.entry.args.len() - read.len() - overwritten.len()..].to_vec();
        let mut exporter = self.entry.exporter(host);
        for ((name, before), now) in read.iter().chain(overwritten).zip(before).zip(&fields[1..]) {
            if now.variant() != before {
                changes.push(exporter.assignment(scope, &name, &now.variant())?);
            }
        }
        Ok(Verdict::Commit(changes, Some(exporter.export(&fields[0])?)))
    }
}

/// Runs `export` with Python's garbage collector off. It would find nothing, and rescan the new objects many times.
fn without_collections<T>(_: Python<'_>, export: impl FnOnce() -> T) -> T {
    // SAFETY: the thread is attached to the interpreter.
    let was_enabled = unsafe { pyo3::ffi::PyGC_Disable() } != 0;
    let result = export();
    if was_enabled {
        // SAFETY: as above.
        unsafe { pyo3::ffi::PyGC_Enable() };
    }
    result
}

/// The arrays that a transaction may store to, by their positions among those that were borrowed.
#[derive(Default)]
struct Snapshot<'py> {
    /// The contiguous arrays, with their sizes. Their bytes follow one another in the host's snapshot buffer.
    dense: Vec<(usize, usize)>,
    strided: Vec<(usize, Bound<'py, PyAny>)>,
}

impl<'py> Snapshot<'py> {
    fn take(&mut self, entry: &PreparedCall<'py>, bytes: &mut Vec<u8>) -> PyResult<()> {
        bytes.clear();
        let mut seen = FxHashSet::default();
        for (at, borrowed) in entry.crossing.arrays.iter().enumerate() {
            let is_read_only = borrowed.value.ty().array().is_some_and(|array| array.is_read_only);
            if !borrowed.may_change || is_read_only || borrowed.array.is_empty() || !seen.insert(&borrowed.value) {
                continue;
            }
            if !borrowed.array.is_contiguous() {
                self.strided.push((at, borrowed.array.call_method0(intern!(borrowed.array.py(), "copy"))?));
                continue;
            }
            let size = borrowed.array.len() * borrowed.array.dtype().itemsize();
            jitpad_runtime::require_memory((bytes.len() + size).saturating_sub(bytes.capacity()))
                .map_err(|error| pyo3::exceptions::PyMemoryError::new_err(error.message))?;
            // SAFETY: a contiguous array has this many bytes, and nothing is writing to them.
            bytes.extend_from_slice(unsafe { std::slice::from_raw_parts(arrays::data(&borrowed.array), size) });
            self.dense.push((at, size));
        }
        Ok(())
    }

    fn restore(self, entry: &PreparedCall<'py>, mut bytes: &[u8]) -> PyResult<()> {
        let array = |at: usize| &entry.crossing.arrays[at].array;
        for (at, size) in self.dense {
            let saved = bytes.split_off(..size).expect("the buffer has each array's bytes");
            // SAFETY: the bytes were copied from this array, which is writable.
            unsafe { arrays::data(array(at)).copy_from_nonoverlapping(saved.as_ptr(), size) };
        }
        self.strided
            .into_iter()
            .try_for_each(|(at, saved)| array(at).set_item(PyEllipsis::get(entry.crossing.py), saved))
    }
}
