//! The `jitpad` binary: a terminal, pipe and file front end to a session.

mod allocator;
mod arguments;
mod cells;
mod console;
mod lines;
mod piped;
mod program;
mod shell;
mod terminal;

use std::io::{self, IsTerminal, Write};
use std::thread;

use clap::Parser;
use jitpad_session::STACK_BYTES;

use crate::arguments::{Arguments, Command, Kernel, Settings};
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

impl From<jitpad_kernel::Error> for Failure {
    fn from(error: jitpad_kernel::Error) -> Failure {
        Failure::Other(error.to_string())
    }
}

fn main() {
    allocator::set_up();
    let complain = |status, message| {
        _ = writeln!(io::stderr(), "jitpad: {message}");
        status
    };
    let status = match run(Arguments::parse()) {
        Ok(status) => status,
        Err(Failure::Other(message)) => complain(1, message),
        Err(Failure::Usage(message)) => complain(2, message),
    };
    _ = io::stdout().flush();
    // LLVM may still be compiling in the background, and its destructors must not run under it.
    signal_hook::low_level::exit(status)
}

/// Returns the exit status.
fn run(Arguments { command, code, settings }: Arguments) -> Result<i32, Failure> {
    match (command, code) {
        (None, None) if io::stdin().is_terminal() => with_shell(&[settings], terminal::run),
        (None, None) => with_shell(&[settings], piped::run),
        (None, Some(code)) => with_shell(&[settings], |shell| Ok(program::run_code(shell, &code))),
        (Some(_), Some(_)) => Err(Failure::Usage("-c cannot be combined with a subcommand".into())),
        (Some(Command::Run { settings: later, program }), None) => {
            with_shell(&[settings, later], |shell| program::run_file(shell, program))
        }
        (Some(Command::Kernel(kernel)), None) => {
            if let Some((name, _)) = settings.commands().next() {
                return Err(Failure::Usage(format!("--{name} does not apply to the kernel; use :{name} in a cell")));
            }
            match kernel {
                Kernel::Install(destination) => {
                    let folder = jitpad_kernel::install(destination.into())?;
                    _ = writeln!(io::stdout(), "Installed the kernel jitpad in {}", folder.display());
                }
                Kernel::Start { connection_file, .. } => jitpad_kernel::start(&connection_file)?,
            }
            Ok(0)
        }
    }
}

/// Runs a front end on a thread with the stack that cells need.
fn with_shell(
    settings: &[Settings],
    front_end: impl FnOnce(Shell) -> Result<i32, Failure> + Send,
) -> Result<i32, Failure> {
    thread::scope(|scope| {
        let session = thread::Builder::new()
            .name("session".into())
            .stack_size(STACK_BYTES + STACK_MARGIN)
            .spawn_scoped(scope, || front_end(Shell::new(settings)?))
            .map_err(|error| Failure::Other(format!("cannot start the session's thread: {error}")))?;
        session.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}
