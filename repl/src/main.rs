//! The `jitpad` binary: a terminal, pipe and file front end to a session.

mod arguments;
mod cells;
mod console;
mod piped;
mod program;
mod shell;
mod terminal;

use std::io::{self, IsTerminal, Write};
use std::process::ExitCode;
use std::thread;

use clap::Parser;
use jitpad_session::STACK_BYTES;

use crate::arguments::{Arguments, Command};
use crate::shell::Shell;

/// Room for the frames between the thread's start and a cell.
const STACK_MARGIN: usize = 8 << 20;

/// Why jitpad could not do what its command line asked.
#[derive(Debug)]
enum Failure {
    Usage(String),
    Other(String),
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Failure {
        Failure::Other(error.to_string())
    }
}

fn main() -> ExitCode {
    let arguments = Arguments::parse();
    let session = thread::Builder::new().name("session".into()).stack_size(STACK_BYTES + STACK_MARGIN);
    let result = match session.spawn(|| run(arguments)) {
        Ok(session) => session.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
        Err(error) => Err(Failure::Other(format!("cannot start the session's thread: {error}"))),
    };
    let (status, message) = match result {
        // The system keeps only the low byte of a status.
        Ok(status) => return ExitCode::from(status as u8),
        Err(Failure::Other(message)) => (1, message),
        Err(Failure::Usage(message)) => (2, message),
    };
    _ = writeln!(io::stderr(), "jitpad: {message}");
    ExitCode::from(status)
}

/// Returns the exit status.
fn run(arguments: Arguments) -> Result<i32, Failure> {
    let Arguments { command, code, settings } = arguments;
    match (command, code) {
        (Some(_), Some(_)) => Err(Failure::Usage("-c cannot be combined with a subcommand".into())),
        (Some(Command::Run { program }), None) => program::run_file(Shell::new(&settings)?, program),
        (None, Some(code)) => Ok(program::run_code(Shell::new(&settings)?, &code)),
        (None, None) if io::stdin().is_terminal() => terminal::run(Shell::new(&settings)?),
        (None, None) => piped::run(Shell::new(&settings)?),
    }
}
