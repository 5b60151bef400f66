//! What commands need from the place where the user's code runs, which is a standalone session or CPython.

use std::ops::Range;
use std::path::PathBuf;
use std::time::Duration;

use jitpad_ir::{Diagnostic, FileId, Type};
use jitpad_jit::{Engine, Line, Profile, Sink};
use jitpad_output::Output;

use crate::CellHistory;

type Result<T = ()> = std::result::Result<T, Diagnostic>;

/// Where a host's own interpreter spent its time.
pub struct HostProfile {
    pub lines: Vec<(Line, Duration)>,
    /// The time in the host's code that decides what to run natively.
    pub in_hooks: Duration,
}

pub trait Workspace {
    fn engine(&mut self) -> &mut Engine;

    fn cell_history(&mut self) -> &mut CellHistory;

    /// Runs a range of a file, which holds no commands, in the main module. The time is added to the engine's clock.
    fn run_python(&mut self, file: FileId, range: Range<usize>, shows_value: bool, sink: Sink<'_>) -> Result;

    /// The name, type and summarised value of each variable.
    fn variables(&mut self) -> Result<Vec<[String; 3]>>;

    /// Describes a name such as `f` or `np.linalg.solve`.
    fn describe(&mut self, path: &str, with_source: bool) -> Option<Output>;

    /// Assigns a variable the only value of a type, such as a function's.
    fn bind(&mut self, name: &str, singleton: Type) -> Result;

    /// How far apart the values of two variables are: 0 if they are the same, the largest relative difference if only
    /// their floats differ, and otherwise infinity.
    fn difference(&mut self, first: &str, second: &str) -> Result<f64>;

    /// Starts the engine's profile, and that of the host's own interpreter.
    fn start_profile(&mut self) -> Result {
        self.engine().start_profile(|| true)
    }

    /// Ends both. A host without an interpreter has no profile of its own.
    fn finish_profile(&mut self) -> Result<(Profile, Option<HostProfile>)> {
        Ok((self.engine().finish_profile(), None))
    }

    /// Unbinds all variables.
    fn reset(&mut self) -> Result;

    /// Sets the folder in which the user's modules are looked for, and returns the previous one.
    fn set_folder(&mut self, folder: PathBuf) -> Result<PathBuf>;

    /// Compiles a function for the calls that it has run without being compiled. Without a name, compiles the latest
    /// calls.
    fn compile_calls(&mut self, _name: Option<&str>, _sink: Sink<'_>) -> Result {
        Ok(())
    }

    /// Returns a sentence on how a function has run, and every reason that keeps it or a part of it from running
    /// natively.
    fn explain(&mut self, name: &str) -> Result<(String, Vec<Diagnostic>)>;
}
