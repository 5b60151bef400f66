//! The commands and the command line, with CPython running the user's code. `jitpad._workbench` is the other half.

use std::cell::Cell;
use std::ffi::OsString;
use std::io;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering;
use std::time::Duration;

use jitpad::{Failure, Interpreter};
use jitpad_ir::{Diagnostic, ErrorKind, FileId, Type};
use jitpad_jit::errors::{present, usage};
use jitpad_jit::{Engine, HOST_NANOSECONDS, Profile, Sink};
use jitpad_output::{Entry, Output};
use jitpad_runtime::{OwnedValue, TypedValue, catch_panic};
use jitpad_session::{
    CellHistory, Completions, HostProfile, Input, Outcome, Segment, Workspace, normalized, run_file, segments,
};
use pyo3::call::PyCallArgs;
use pyo3::prelude::*;

use crate::bridge;
use crate::errors::{Reason, unsupported};
use crate::host::{Host, Lock};
use crate::proxy::Proxy;

fn workbench<'py>(py: Python<'py>, name: &str, args: impl PyCallArgs<'py>) -> PyResult<Bound<'py, PyAny>> {
    py.import("jitpad._workbench")?.call_method1(name, args)
}

/// The workspace in which CPython runs the user's code. It holds the engine's lock only between runs of Python code,
/// which may need the engine itself.
#[derive(Default)]
struct Hosted {
    lock: Option<Lock>,
    cells: usize,
    /// The `LineSampler` of a running profile.
    sampler: Option<Py<PyAny>>,
}

impl Hosted {
    fn host(&mut self) -> &mut Lock {
        // Ctrl-C while another thread has the engine only restarts the wait.
        self.lock.get_or_insert_with(|| {
            Python::attach(|py| std::iter::repeat_with(|| Lock::take(py)).flatten().next().expect("it repeats"))
        })
    }

    fn python<T>(&mut self, work: impl FnOnce(Python<'_>) -> PyResult<T>) -> Result<T, Diagnostic> {
        self.lock = None;
        let result = Python::attach(work);
        self.host().interop.refresh();
        result.map_err(|error| self.host().interop.stash(error))
    }

    /// Runs text that may hold commands. A Python exception is returned unchanged.
    fn run(
        &mut self,
        name: String,
        text: &str,
        is_cell: bool,
        shows_values: bool,
        sink: Sink<'_>,
    ) -> Result<(), Failed> {
        self.host().interop.refresh();
        let file = self.engine().compiler.sources.add(name, normalized(text));
        let result = catch_panic(|| run_file(self, file, is_cell, shows_values, sink));
        let result = result.unwrap_or_else(|panic| Err(self.engine().compiler.recover(panic)));
        let result =
            result.map_err(|error| self.host().interop.unstash(&error).map_or(Failed::Command(error), Failed::Python));
        self.lock = None;
        result
    }

    /// Does what `run` does, and shows any error, as a front end needs.
    fn run_shown(&mut self, name: String, text: &str, is_cell: bool, shows_values: bool, sink: Sink<'_>) -> Outcome {
        let outcome = match self.run(name, text, is_cell, shows_values, sink) {
            Ok(()) => Outcome::Finished,
            Err(Failed::Command(error)) if error.kind == ErrorKind::SystemExit => Outcome::Exit(0),
            Err(Failed::Command(error)) => {
                sink(Output::Error(present(error, &self.engine().compiler.sources)));
                Outcome::Failed
            }
            Err(Failed::Python(error)) => report(error),
        };
        // The package reads the settings again, since the cell may have changed the target or which passes are shown.
        let followed = self.python(|py| workbench(py, "follow_settings", ()).map(drop));
        self.lock = None;
        if followed.is_ok() { outcome } else { Outcome::Failed }
    }

    /// Runs Python code whose result is not needed, and reports any exception.
    fn tell(&mut self, work: impl FnOnce(Python<'_>) -> PyResult<()>) {
        self.lock = None;
        if let Err(error) = Python::attach(work) {
            report(error);
        }
    }
}

enum Failed {
    Command(Diagnostic),
    Python(PyErr),
}

fn report(error: PyErr) -> Outcome {
    let status = Python::attach(|py| workbench(py, "report", (error.into_value(py),))?.extract::<Option<i32>>());
    status.ok().flatten().map_or(Outcome::Failed, Outcome::Exit)
}

impl Workspace for Hosted {
    fn engine(&mut self) -> &mut Engine {
        &mut self.host().engine
    }

    fn cell_history(&mut self) -> &mut CellHistory {
        &mut self.host().cell_history
    }

    fn run_python(
        &mut self,
        file: FileId,
        range: Range<usize>,
        shows_value: bool,
        _: Sink<'_>,
    ) -> Result<(), Diagnostic> {
        let source = &self.engine().compiler.sources[file];
        let name = source.name.clone();
        let line = source.position(range.start as u32).line as usize;
        // Leading blank lines keep the code's line numbers the same as in the whole file.
        let text = "\n".repeat(line - 1) + &source.text[range.clone()];
        let is_program = !shows_value && range.len() == source.text.len();
        let start = self.engine().clock.start_running();
        let ran = self.python(|py| workbench(py, "run", (name, text, shows_value, is_program)).map(drop));
        self.engine().clock.stop_running(start);
        if ran.is_err() {
            let failed_line = Python::attach(|py| workbench(py, "failed_line", ())?.extract::<u32>()).unwrap_or(0);
            let start = self.engine().compiler.sources[file].line_range(failed_line).map_or(0, |line| line.start);
            self.cell_history().finish_statements(file, start as usize);
        }
        ran
    }

    fn variables(&mut self) -> Result<Vec<[String; 3]>, Diagnostic> {
        self.python(|py| workbench(py, "variables", ())?.extract())
    }

    fn describe(&mut self, path: &str, with_source: bool) -> Option<Output> {
        const HEADINGS: [&str; 6] = ["Signature", "Docstring", "Defined", "Type", "Value", "Source"];
        let facts =
            self.python(|py| workbench(py, "describe", (path, with_source))?.extract::<Option<[Option<String>; 6]>>());
        let entry = |(heading, text): (&'static str, Option<String>)| {
            Some((
                heading,
                if ["Signature", "Source"].contains(&heading) { Entry::Source(text?) } else { Entry::Text(text?) },
            ))
        };
        let mut facts: Vec<_> = HEADINGS.into_iter().zip(facts.ok()??).filter_map(entry).collect();
        facts.extend(self.engine().inspector().specialisations_of(path).map(|lines| ("Specialisations", lines)));
        Some(Output::Description(facts))
    }

    fn bind(&mut self, name: &str, singleton: Type) -> Result<(), Diagnostic> {
        let interop = self.host().interop.clone();
        let proxy = Python::attach(|py| {
            Proxy::wrap(py, OwnedValue::new(TypedValue::zeroed(singleton)), &interop).map(Bound::unbind)
        });
        self.python(|py| workbench(py, "bind", (name, proxy?)).map(drop))
    }

    fn difference(&mut self, first: &str, second: &str) -> Result<f64, Diagnostic> {
        self.python(|py| workbench(py, "difference", (first, second))?.extract())
    }

    fn start_profile(&mut self) -> Result<(), Diagnostic> {
        self.engine().start_profile(crate::lock::is_busy)?;
        let sampler = self.python(|py| py.import("jitpad._profiler")?.call_method0("LineSampler").map(Bound::unbind));
        self.sampler = Some(sampler.inspect_err(|_| _ = self.engine().finish_profile())?);
        Ok(())
    }

    fn finish_profile(&mut self) -> Result<(Profile, Option<HostProfile>), Diagnostic> {
        let profile = self.engine().finish_profile();
        let sampler = self.sampler.take().expect("a profile is running");
        let (lines, in_hooks): (Vec<(String, String, u32, f64)>, f64) =
            self.python(|py| sampler.call_method0(py, "finish")?.extract(py))?;
        let Host { engine, interop, .. } = &mut **self.host();
        let located = |(name, text, line, seconds)| {
            ((interop.functions.file(name, text, &mut engine.compiler), line), Duration::from_secs_f64(seconds))
        };
        let lines = lines.into_iter().map(located).collect();
        Ok((profile, Some(HostProfile { lines, in_hooks: Duration::from_secs_f64(in_hooks) })))
    }

    fn reset(&mut self) -> Result<(), Diagnostic> {
        self.python(|py| workbench(py, "reset", ()).map(drop))
    }

    fn set_folder(&mut self, folder: PathBuf) -> Result<PathBuf, Diagnostic> {
        self.python(|py| workbench(py, "set_folder", (folder.as_os_str(),))?.extract())
    }

    fn compile_calls(&mut self, name: Option<&str>, _: Sink<'_>) -> Result<(), Diagnostic> {
        let obstacle = self.python(|py| workbench(py, "compile_calls", (name,))?.extract::<Option<String>>())?;
        obstacle
            .map_or(Ok(()), |message| Err(usage(message).with_hint(format!(":why {} says why", name.unwrap_or("FN")))))
    }

    fn explain(&mut self, name: &str) -> Result<(String, Vec<Diagnostic>), Diagnostic> {
        let explained = self.python(|py| {
            let answer: Option<(String, Vec<Bound<'_, PyAny>>)> = workbench(py, "explain", (name,))?.extract()?;
            let diagnostic = |reason: Bound<'_, PyAny>| {
                reason.cast::<Reason>().map_or_else(|_| unsupported(reason.to_string()), |it| it.get().0.clone())
            };
            Ok(answer.map(|(verdict, reasons)| (verdict, reasons.into_iter().map(diagnostic).collect())))
        })?;
        explained.ok_or_else(|| usage(format!("no function is named '{name}'")))
    }
}

impl Interpreter for Hosted {
    fn run_cell(&mut self, text: &str, sink: Sink<'_>) -> Outcome {
        self.cells += 1;
        self.run_shown(format!("<cell {}>", self.cells), text, true, true, sink)
    }

    fn run_program(&mut self, path: &Path, text: &str, sink: Sink<'_>) -> Outcome {
        let name = Python::attach(|py| workbench(py, "open_program", (path.as_os_str(),))?.extract());
        name.map_or_else(report, |name| self.run_shown(name, text, false, false, sink))
    }

    fn run_command(&mut self, line: &str, sink: Sink<'_>) -> Outcome {
        self.run_shown("<command>".into(), line, false, false, sink)
    }

    fn open_notebook(&mut self, path: &Path) {
        self.tell(|py| workbench(py, "open_notebook", (path.as_os_str(),)).map(drop));
    }

    fn open_terminal(&mut self) {}

    fn read_source(&mut self, path: &Path) -> io::Result<String> {
        // Python's reader also honours a declared encoding. If it fails, the standalone reader gives the better error.
        let decoded = Python::attach(|py| workbench(py, "read_source", (path.as_os_str(),))?.extract());
        decoded.or_else(|_| jitpad_session::read_source(path))
    }

    fn read_line(&mut self) -> Input {
        Python::attach(|py| match workbench(py, "read_line", ()).and_then(|line| line.extract::<Option<String>>()) {
            Ok(line) => line.map_or(Input::End, Input::Line),
            Err(error) => Input::Failed(format!("cannot read the input: {error}")),
        })
    }

    fn complete(&mut self, text: &str, cursor: usize) -> Completions {
        let before = &text[..text.floor_char_boundary(cursor)];
        let of_command = jitpad_session::complete_command(self.engine(), before);
        self.lock = None;
        of_command.unwrap_or_else(|| {
            let found = Python::attach(|py| workbench(py, "complete", (before,))?.extract::<(String, Vec<String>)>());
            let (word, candidates) = found.unwrap_or_default();
            Completions { start: before.len() - word.len(), candidates }
        })
    }

    fn set_arguments(&mut self, arguments: Vec<String>) {
        self.tell(|py| py.import("sys")?.setattr("argv", arguments));
    }

    fn target(&mut self) -> &'static str {
        let target = self.engine().target.as_str();
        self.lock = None;
        target
    }

    fn writes_directly(&self) -> bool {
        true
    }
}

#[derive(Default)]
struct CPython {
    was_asked: Cell<bool>,
}

impl CPython {
    fn ask<T>(&self, work: impl FnOnce(Python<'_>) -> PyResult<T>) -> Result<T, Failure> {
        self.was_asked.set(true);
        Python::attach(work).map_err(|error| Failure::Other(error.to_string()))
    }
}

impl jitpad::Python for CPython {
    fn interpreter(&self) -> Result<Box<dyn Interpreter>, Failure> {
        self.ask(|py| workbench(py, "open_main", ()).map(drop))?;
        Ok(Box::new(Hosted::default()))
    }

    fn replace_numba(&self) -> Result<(), Failure> {
        self.ask(|py| workbench(py, "replace_numba", ()).map(drop))
    }

    fn run_module(&self, arguments: Vec<String>) -> Result<i32, Failure> {
        let ran = Python::attach(|py| workbench(py, "run_module", (arguments,)).map(drop));
        Ok(match ran.map_or_else(report, |()| Outcome::Finished) {
            Outcome::Finished => 0,
            Outcome::Failed => 1,
            Outcome::Exit(status) => status,
        })
    }

    fn start_kernel(&self, connection_file: &Path, arguments: Vec<OsString>) -> Result<(), Failure> {
        self.ask(|py| workbench(py, "start_kernel", (connection_file.as_os_str(), arguments)).map(drop))
    }

    fn executable(&self) -> Result<PathBuf, Failure> {
        self.ask(|py| py.import("sys")?.getattr("executable")?.extract())
    }

    fn prefix(&self) -> Result<PathBuf, Failure> {
        self.ask(|py| py.import("sys")?.getattr("prefix")?.extract())
    }
}

/// Runs a command line. Returns the exit status, and whether it finished without running any Python code.
#[pyfunction]
pub fn main(py: Python<'_>, command_line: Vec<OsString>) -> (i32, bool) {
    py.detach(|| {
        let python = CPython::default();
        (jitpad::run(command_line, Some(&python)), !python.was_asked.get())
    })
}

/// The first line of each of jitpad's commands in an IPython cell, counted from 0, and the command's text.
#[pyfunction]
pub fn commands_in(text: &str) -> Vec<(usize, &str)> {
    let commands = segments(text, 0..text.len()).into_iter().filter_map(|segment| match segment {
        Segment::Command(range) if text[range.start..].starts_with(':') => Some(range),
        _ => None,
    });
    commands.map(|range| (text[..range.start].matches('\n').count(), &text[range])).collect()
}

/// Runs one command for IPython.
#[pyfunction]
pub fn run_command(py: Python<'_>, name: String, line: &str) -> PyResult<()> {
    let mut shown = Ok(());
    let mut show = |output| shown = std::mem::replace(&mut shown, Ok(())).and_then(|()| bridge::show(py, &output));
    match Hosted::default().run(name, line, false, true, &mut show) {
        Ok(()) => shown,
        Err(Failed::Python(error)) => Err(error),
        Err(Failed::Command(error)) => Err(Lock::take(py)?.exception(py, error)),
    }
}

/// Keeps the start of an IPython cell, which has run without error, for `:save`.
#[pyfunction]
pub fn keep_cell(finished: &str) {
    if let Some(mut host) = Lock::try_take() {
        jitpad_session::keep_cell(&mut host.cell_history, finished);
    }
}

/// Completes the word at the end of a command. Returns that word and the candidates, or `None` if the text is not a
/// command.
#[pyfunction]
pub fn complete_command(py: Python<'_>, before: &str) -> PyResult<Option<(String, Vec<String>)>> {
    let completions = jitpad_session::complete_command(&mut Lock::take(py)?.engine, before);
    Ok(completions.map(|it| (before[it.start..].into(), it.candidates)))
}

/// The time that profiles have found CPython running.
#[pyfunction]
pub fn host_seconds() -> f64 {
    Duration::from_nanos(HOST_NANOSECONDS.load(Ordering::Relaxed)).as_secs_f64()
}
