//! The traits through which the front ends run cells, either standalone or hosted in CPython.

use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};

use jitpad_session::{Completions, Input, Outcome, Sink};

use crate::Failure;

/// Runs cells: a standalone session, or CPython.
pub trait Interpreter {
    /// Runs Python and commands, and shows the value of the last expression.
    fn run_cell(&mut self, text: &str, sink: Sink<'_>) -> Outcome;

    /// Runs a program, which shows only what it prints. Modules are then looked for beside `path`.
    fn run_program(&mut self, path: &Path, text: &str, sink: Sink<'_>) -> Outcome;

    fn run_command(&mut self, line: &str, sink: Sink<'_>) -> Outcome;

    /// Prepares to run the cells of the notebook at `path`.
    fn open_notebook(&mut self, path: &Path);

    /// Prepares to run cells that are typed on a terminal.
    fn open_terminal(&mut self);

    /// Reads the source of a program. A file that cannot be decoded gives an error of kind `InvalidData`.
    fn read_source(&mut self, path: &Path) -> io::Result<String>;

    /// The next line of standard input, which `input()` reads from too.
    fn read_line(&mut self) -> Input;

    /// Completes `text` at the byte offset `cursor`.
    fn complete(&mut self, text: &str, cursor: usize) -> Completions;

    fn set_arguments(&mut self, arguments: Vec<String>);

    fn target(&mut self) -> &'static str;

    /// Whether programs write to the standard streams themselves, and not through the sink.
    fn writes_directly(&self) -> bool;
}

/// The CPython process that hosts the command, when it is run from the Python package.
pub trait Python {
    fn interpreter(&self) -> Result<Box<dyn Interpreter>, Failure>;

    /// Gives jitpad's `numba` to every module.
    fn replace_numba(&self) -> Result<(), Failure>;

    /// Runs a module as `python -m` does. `arguments` starts with its name. Returns the exit status.
    fn run_module(&self, arguments: Vec<String>) -> Result<i32, Failure>;

    /// Serves as a kernel until a client shuts it down.
    fn start_kernel(&self, connection_file: &Path, arguments: Vec<OsString>) -> Result<(), Failure>;

    /// `sys.executable`.
    fn executable(&self) -> Result<PathBuf, Failure>;

    /// `sys.prefix`.
    fn prefix(&self) -> Result<PathBuf, Failure>;
}
