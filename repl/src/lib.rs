//! The `jitpad` command: its arguments, and the terminal, pipe and file front ends.
//!
//! The entry point is [`run`], which both the standalone binary and the Python package call. The package passes a
//! [`Python`], and cells then go to CPython unless `--standalone` is given.
//!
//! Invariants:
//!
//! - The front ends run cells only through [`Interpreter`], so they behave the same standalone and hosted.
//! - Only the binary replaces the allocator. The library leaves its process's `malloc` alone.

mod arguments;
mod cells;
mod console;
mod failure;
mod interpreter;
mod lines;
mod piped;
mod program;
mod shell;
mod standalone;
mod terminal;

use std::ffi::OsString;
use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;

use clap::Parser;
use jitpad_kernel::Location;

use crate::arguments::{Arguments, Command, Kernel, Settings};
pub use crate::failure::Failure;
pub use crate::interpreter::{Interpreter, Python};
use crate::shell::Shell;

/// Does what a command line asks, and returns the exit status.
pub fn run(command_line: impl IntoIterator<Item = OsString>, python: Option<&dyn Python>) -> i32 {
    let complain = |status, message| {
        _ = writeln!(io::stderr(), "jitpad: {message}");
        status
    };
    let status = match Arguments::try_parse_from(command_line).map(|arguments| dispatch(arguments, python)) {
        Ok(Ok(status)) => status,
        Ok(Err(Failure::Other(message))) => complain(1, message),
        Ok(Err(Failure::Usage(message))) => complain(2, message),
        // clap also reports `--help` and `--version` as errors.
        Err(error) => {
            _ = error.print();
            error.exit_code()
        }
    };
    _ = io::stdout().flush();
    status
}

fn dispatch(arguments: Arguments, python: Option<&dyn Python>) -> Result<i32, Failure> {
    let Arguments { command, code, settings, standalone, replace_numba } = arguments;
    let host = python.filter(|_| !standalone);
    let needs_python = |what| Failure::Usage(format!("{what} needs the Python package, without --standalone"));
    if replace_numba {
        host.ok_or_else(|| needs_python("--replace-numba"))?.replace_numba()?;
    }
    match (command, code) {
        (None, None) if io::stdin().is_terminal() => with_shell(host, &[settings], terminal::run),
        (None, None) => with_shell(host, &[settings], piped::run),
        (None, Some(code)) => with_shell(host, &[settings], |shell| Ok(program::run_code(shell, &code))),
        (Some(_), Some(_)) => Err(Failure::Usage("-c cannot be combined with a subcommand".into())),
        (Some(Command::Run { settings: later, is_module: true, program }), None) => {
            let host = host.ok_or_else(|| needs_python("-m"))?;
            Shell::new(host.interpreter()?, &[settings, later])?;
            host.run_module(program)
        }
        (Some(Command::Run { settings: later, program, .. }), None) => {
            with_shell(host, &[settings, later], |shell| program::run_file(shell, program))
        }
        (Some(Command::Kernel(kernel)), None) => {
            if let Some((name, _)) = settings.commands().next() {
                return Err(Failure::Usage(format!("--{name} does not apply to the kernel; use :{name} in a cell")));
            }
            match (kernel, host) {
                (Kernel::Install(destination), _) => {
                    let flags = [("--standalone", standalone && python.is_some()), ("--replace-numba", replace_numba)];
                    let flags = flags.into_iter().filter_map(|(flag, is_set)| is_set.then_some(flag));
                    install_kernel(destination.into(), python, flags, host.is_some())?;
                }
                (Kernel::Start { connection_file, others }, Some(host)) => {
                    host.start_kernel(&connection_file, others)?
                }
                (Kernel::Start { connection_file, .. }, None) => jitpad_kernel::start(&connection_file)?,
            }
            Ok(0)
        }
    }
}

fn install_kernel<'f>(
    location: Location,
    python: Option<&dyn Python>,
    flags: impl Iterator<Item = &'f str>,
    is_hosted: bool,
) -> Result<(), Failure> {
    let (location, program, mut arguments): (_, PathBuf, Vec<&str>) = match (location, python) {
        (Location::Environment, Some(python)) => {
            (Location::Prefix(python.prefix()?), python.executable()?, vec!["-m", "jitpad"])
        }
        (location, Some(python)) => (location, python.executable()?, vec!["-m", "jitpad"]),
        (location, None) => (location, std::env::current_exe()?, Vec::new()),
    };
    arguments.extend(flags);
    let folder = jitpad_kernel::install(location, &program, &arguments, is_hosted)?;
    _ = writeln!(io::stdout(), "Installed the kernel jitpad in {}", folder.display());
    Ok(())
}

fn with_shell(
    host: Option<&dyn Python>,
    settings: &[Settings],
    front_end: impl FnOnce(Shell) -> Result<i32, Failure> + Send,
) -> Result<i32, Failure> {
    match host {
        Some(python) => front_end(Shell::new(python.interpreter()?, settings)?),
        None => standalone::on_large_stack(|| front_end(Shell::standalone(settings)?)),
    }
}
