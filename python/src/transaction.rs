//! Speculative calls. Either all of a call's effects reach Python, or it bails out and none do.
//!
//! Containers, globals and random states are copies until the commit, and output is held back. Only arrays are changed
//! in place, so those that may be stored to are saved first.

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use jitpad_compiler::Compiler;
use jitpad_ir::{Diagnostic, ErrorKind};
use jitpad_jit::{Devices, Environment, Limits};
use jitpad_output::Output;
use jitpad_runtime::{FloatFlags, OwnedValue, TypedValue};
use numpy::{PyArrayDescrMethods, PyUntypedArrayMethods};
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::{PyEllipsis, PyTuple};
use rustc_hash::FxHashSet;

use crate::border::{Change, arrays};
use crate::bridge;
use crate::entry::{PreparedCall, stack_room};
use crate::errors::{Reason, unsupported};
use crate::host::Host;
use crate::interrupts::{Activity, InterruptScope};
use crate::lock::AssertSendSync;

/// The smallest native stack frame. Allowing this many bytes per level of Python's recursion limit is therefore never
/// too lax.
const MIN_FRAME_BYTES: usize = 32;
/// The longest that a transaction delays its output or blocks other threads, one of which it may be waiting for.
const MAX_WAIT: Duration = Duration::from_millis(500);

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
    /// The seconds spent in native code. `total` includes the crossing too.
    running: f64,
    total: f64,
    has_array_operations: bool,
    has_instances: bool,
    /// Whether LLVM is still optimising code in the background.
    is_warming_up: bool,
}

/// The names of a loop's variables, and the mapping that holds them.
pub struct Variables<'a, 'py> {
    pub scope: &'a Bound<'py, PyAny>,
    pub names: &'a Bound<'py, PyTuple>,
}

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
    LeftLoop(Bound<'py, PyAny>),
}

impl<'py> Transaction<'_, 'py> {
    /// Runs the transaction, and commits it or rolls it back. It fails only on an interrupt, or if Python code raises
    /// while the results are stored.
    pub fn run(mut self, host: &mut Host) -> PyResult<Outcome> {
        let py = self.entry.crossing.py;
        let mut running = Duration::ZERO;
        let mut interrupt = None;
        let mut snapshot = Snapshot::default();
        let verdict = self.prepare(host, &mut snapshot).and_then(|limits| {
            // A replay would print other clock readings, so output that may include them is not shown early. That makes
            // a deadline necessary.
            let prints_times = self.entry.variant.reads_clock && self.entry.variant.footprint.prints;
            let keeps_waiting = prints_times || self.other_threads != OtherThreads::Alone;
            let limit = self.numpys_time.filter(|_| self.entry.variant.footprint.has_array_operations);
            let deadlines = [
                keeps_waiting.then_some((MAX_WAIT, "it kept its output, or the program's other threads, waiting")),
                limit.map(|time| (time, "NumPy is faster at it")),
            ];
            let deadline = deadlines.into_iter().flatten().min();
            let watch = InterruptScope::start(Activity::Transaction(deadline.map(|it| it.0)));
            held().is_sealed = prints_times;
            let began = Instant::now();
            host.engine.tiering().interrupt_at_poll(self.bail_at);
            let ran = self.execute(host, limits);
            let is_forced = host.engine.tiering().interrupt_at_poll(None) == Some(0);
            running = began.elapsed();
            let abort =
                watch.abort_reason(py, deadline.map(|it| it.1)).or(is_forced.then_some("it was told to bail out"));
            interrupt = abort.is_none().then(|| watch.finish(py, ran.as_ref().err())).flatten();
            abort.map_or(Ok(()), |reason| Err(unsupported(reason)))?;
            without_collections(py, || self.judge(host, ran, interrupt.is_some()))
        });
        let has_learnt = verdict.as_ref().is_err_and(|error| host.engine.compiler.learn_from(error));
        let (value, reason, has_left_loop) = match verdict {
            Ok(Verdict::Commit(changes, value)) => {
                self.entry.apply(changes, host)?;
                (value, None, false)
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
            held().text.clear();
            snapshot.restore(&self.entry, &host.snapshots)?;
        }
        held().is_sealed = false;
        let has_array_operations = self.entry.variant.footprint.has_array_operations;
        let has_instances = !self.entry.variant.footprint.contents.is_empty();
        let Transaction { entry, began, .. } = self;
        drop(entry);
        // SAFETY: this thread holds the engine, and no code is running.
        unsafe { jitpad_runtime::collect_cycles() };
        interrupt.map_or(Ok(()), Err)?;
        Ok(Outcome {
            reason,
            has_learnt,
            value: value.map(Bound::unbind),
            has_left_loop,
            running: running.as_secs_f64(),
            total: began.elapsed().as_secs_f64(),
            has_array_operations,
            has_instances,
            is_warming_up: host.engine.tiering().is_optimising(),
        })
    }

    fn prepare(&mut self, host: &mut Host, snapshot: &mut Snapshot<'py>) -> Result<Limits, Diagnostic> {
        self.entry.prepare(host)?;
        let PreparedCall { variant, crossing, .. } = &self.entry;
        let py = crossing.py;
        let footprint = &variant.footprint;
        let ask = |question| bridge::ask(py, question, ()).map_err(|error| host.interop.stash(error));
        if crossing.copied_sets().any(|set| footprint.ordered_sets.contains(&set)) {
            return Err(unsupported("a set that is copied into native code would not have Python's order"));
        }
        if self.other_threads == OtherThreads::Working && crossing.arrays.iter().any(|array| array.may_change) {
            return Err(unsupported("it stores to an array while another thread is at work"));
        }
        if footprint.prints && ask("can_hold_output")?.is_truthy().is_ok_and(|can| !can) {
            return Err(unsupported("it prints, and sys.stdout is not a plain stream"));
        }
        let levels = if footprint.is_recursive { ask("recursion_room")?.extract().unwrap_or(0) } else { usize::MAX };
        let stack_bytes = stack_room().min(levels.saturating_mul(MIN_FRAME_BYTES));
        snapshot.take(&self.entry, &mut host.snapshots).map_err(|error| host.interop.stash(error))?;
        Ok(Limits { stack_bytes, is_speculative: true })
    }

    fn execute(&mut self, host: &mut Host, limits: Limits) -> Result<(OwnedValue, FloatFlags), Diagnostic> {
        let PreparedCall { variant, args, crossing, .. } = &self.entry;
        let parts = AssertSendSync((&mut host.engine, &mut host.state, &variant.instance, &args[..]));
        let run = move || {
            let AssertSendSync((engine, state, instance, args)) = { parts };
            FloatFlags::take();
            // SAFETY: the crossing keeps the arguments alive, and the entry has filled the slots.
            let ran = unsafe { engine.call(instance, args, limits, state, &mut BufferingEnvironment) };
            AssertSendSync(ran.map(|result| (result, FloatFlags::take())))
        };
        if self.other_threads == OtherThreads::Alone { crossing.py.detach(run) } else { run() }.0
    }

    fn judge(
        &mut self,
        host: &mut Host,
        ran: Result<(OwnedValue, FloatFlags), Diagnostic>,
        is_interrupted: bool,
    ) -> Result<Verdict<'py>, Diagnostic> {
        let (result, flags) = match ran {
            // After an interrupt, a function's work so far is committed. A loop's is not, because its variables were in
            // registers.
            Err(error) if is_interrupted && error.kind == ErrorKind::KeyboardInterrupt && self.variables.is_none() => {
                return Ok(Verdict::Commit(self.entry.changes(host)?, None));
            }
            ran => ran?,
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
        let result = result.value().variant();
        let Some(Variables { scope, names }) = self.variables else {
            let changes = self.entry.changes(host)?;
            return Ok(Verdict::Commit(changes, Some(self.entry.exporter(host).export(&result)?)));
        };
        let Some(fields) = result.fields() else {
            return self.entry.exporter(host).export(&result).map(Verdict::LeftLoop);
        };
        let mut changes = self.entry.changes(host)?;
        let before = self.entry.args[self.entry.args.len() - names.len()..].to_vec();
        let mut exporter = self.entry.exporter(host);
        for ((name, before), now) in names.iter().zip(before).zip(&fields[1..]) {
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

/// What transactions have printed, until Python takes it.
struct HeldOutput {
    text: String,
    is_sealed: bool,
}

fn held() -> MutexGuard<'static, HeldOutput> {
    static HELD: Mutex<HeldOutput> = Mutex::new(HeldOutput { text: String::new(), is_sealed: false });
    HELD.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Takes the output that transactions have printed. It may be called while one is still running.
#[pyfunction]
pub fn take_held_output() -> String {
    let mut held = held();
    if held.is_sealed { String::new() } else { std::mem::take(&mut held.text) }
}

/// The environment of a transaction, which holds back output. Speculative code is compiled to make no other request.
struct BufferingEnvironment;

impl Environment for BufferingEnvironment {
    fn output(&mut self, output: Output) {
        if let Output::Text(_, text) = output {
            held().text.push_str(&text);
        }
    }

    fn read_line(&mut self, _: &str) -> Result<String, Diagnostic> {
        Err(unsupported("input cannot be rolled back"))
    }

    fn serve(
        &mut self,
        service: &str,
        _: &TypedValue<'_>,
        _: &mut Compiler,
        _: &mut Devices,
    ) -> Result<Vec<u64>, Diagnostic> {
        Err(unsupported(format!("{service} cannot be rolled back")))
    }
}
