//! Runs cells and yields their outputs as data. This is jitpad as a library: the terminal and the Jupyter kernel are
//! thin shells around a [`Session`].
//!
//! ```
//! use jitpad_session::{Output, Session};
//!
//! let mut session = Session::new();
//! session.eval("def twice(x):\n    return 2 * x").unwrap();
//! assert_eq!(session.eval("twice(21)").unwrap(), [Output::Value("42".into())]);
//! ```
//!
//! A session can be extended with passes ([`Session::add_pass`]), pipelines ([`Session::set_pipelines`]), targets
//! ([`Session::add_target`]), overloads ([`Session::add_overload`]), and backends and devices
//! ([`Session::with_registry`]).

mod cell;
mod commands;
mod completion;
mod describe;
mod environment;
mod execute;
mod extend;
mod figures;
mod globals;
mod input;
mod recall;
mod source;
mod widening;
mod workspace;

use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use jitpad_jit::{Engine, Slots};
use jitpad_targets::Registry;

use crate::execute::Role;

pub use cell::{Completeness, Segment, completeness, segments};
pub use completion::{Completions, complete_command};
pub use input::Input;
pub use jitpad_jit::{STACK_BYTES, Sink, global_registry, register_globally};
pub use jitpad_output::{Dump, Entry, Error, Frame, Graph, Node, Output, Passes, Stream, Table};
pub use jitpad_runtime::live_objects;
pub use jitpad_targets::target_override;
pub use recall::Recall;
pub use source::{normalized, read_source};
pub use workspace::{Workspace, run_file};
pub use {jitpad_compiler as compiler, jitpad_ir as ir, jitpad_output as output};
pub use {jitpad_device as devices, jitpad_pass as pass, jitpad_targets as targets};

/// The variables, functions and settings that cells build up. It stays on the thread that made it.
///
/// Dropping it waits for any compilation in the background. A program that is about to end can forget it instead, if it
/// then ends without running destructors.
pub struct Session {
    engine: Engine,
    state: jitpad_runtime::State,
    recall: Recall,
    figures: figures::Figures,
    keyboard: input::Keyboard,
    arguments: Vec<String>,
    /// Where the user's modules are looked for.
    folder: PathBuf,
    cells: usize,
    /// Types are interned once for each copy of this crate in the process, so any one of them tells the copies apart.
    witness: jitpad_ir::Type,
}

/// How a cell ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    Finished,
    /// Its last output was an [`Output::Error`].
    Failed,
    /// `:quit` or `sys.exit` asked to end the process with this status.
    Exit(i32),
}

impl Default for Session {
    fn default() -> Session {
        Session::new()
    }
}

impl Session {
    /// A session with the backends and devices of the [`global_registry`].
    pub fn new() -> Session {
        Session::with_registry(global_registry())
    }

    pub fn with_registry(registry: Registry) -> Session {
        let slots = Rc::<Slots>::default();
        let engine = Engine::new(registry, Rc::new(globals::Globals(slots.clone())), slots);
        Session {
            keyboard: input::Keyboard { reader: None, interrupt: engine.interrupt().clone() },
            engine,
            state: jitpad_runtime::State::default(),
            recall: Recall::default(),
            figures: figures::Figures::default(),
            arguments: vec![String::new()],
            folder: PathBuf::new(),
            cells: 0,
            witness: jitpad_ir::Type::int(),
        }
    }

    /// Runs a cell of Python and commands, and shows the value of its last expression. Errors call it `<cell N>`.
    pub fn run_cell(&mut self, text: &str, sink: Sink<'_>) -> Outcome {
        self.cells += 1;
        self.run(format!("<cell {}>", self.cells), text, Role::Cell, sink)
    }

    /// Runs code as a cell that does not count: it gets no number, its value is not `_`, and `:save` leaves it out.
    pub fn run_aside(&mut self, text: &str, sink: Sink<'_>) -> Outcome {
        self.run("<input>".into(), text, Role::Aside, sink)
    }

    /// Runs a program, which shows only what it prints. Modules are then looked for beside `path`.
    pub fn run_program(&mut self, path: &Path, text: &str, sink: Sink<'_>) -> Outcome {
        self.folder = path.parent().unwrap_or(Path::new("")).into();
        self.run(path.display().to_string(), text, Role::Program, sink)
    }

    /// Runs a cell and collects its outputs.
    pub fn eval(&mut self, text: &str) -> Result<Vec<Output>, Error> {
        let mut outputs = Vec::new();
        self.run_cell(text, &mut |output| outputs.push(output));
        match outputs.pop_if(|last| matches!(last, Output::Error(_))) {
            Some(Output::Error(error)) => Err(error),
            _ => Ok(outputs),
        }
    }

    /// Runs one command, such as `:target cuda`, without counting it as a cell.
    pub fn run_command(&mut self, line: &str, sink: Sink<'_>) -> Outcome {
        self.run("<command>".into(), line, Role::Program, sink)
    }

    /// Sets `sys.argv`.
    pub fn set_arguments(&mut self, arguments: Vec<String>) {
        self.arguments = arguments;
    }

    /// Setting this flag, from any thread or a signal handler, raises `KeyboardInterrupt` in the running cell. Each
    /// cell starts by clearing it.
    pub fn interrupt_flag(&self) -> Arc<AtomicBool> {
        self.engine.interrupt().clone()
    }

    /// From now on a launch that keeps the emulator busy for longer than this shows a progress bar.
    pub fn show_launches_after(&mut self, delay: std::time::Duration) {
        self.engine.bars.launch_delay = Some(delay);
    }

    /// The target that `:target` last chose. A [`target_override`] on this thread takes precedence over it.
    pub fn target(&self) -> &'static str {
        self.engine.target.as_str()
    }
}
