//! The REPL when standard input is not a terminal: no banner, prompt or colour.

use std::io::{self, BufRead};
use std::sync::atomic::Ordering;

use jitpad_session::Outcome;

use crate::Failure;
use crate::cells::Cells;
use crate::program::BYTE_ORDER_MARK;
use crate::shell::Shell;

/// Runs each cell as soon as it is complete, and returns the exit status.
pub fn run(mut shell: Shell) -> Result<i32, Failure> {
    shell.console.disable_color();
    let idle = shell.idle_flag()?;
    let mut lines = io::stdin().lock().lines();
    let mut cells = Cells::default();
    let mut status = 0;
    for number in 1.. {
        idle.store(true, Ordering::Relaxed);
        let line = lines.next().transpose();
        idle.store(false, Ordering::Relaxed);
        let line = line.map_err(|error| Failure::Other(format!("cannot read line {number} of the input: {error}")))?;
        let ready: Vec<_> = match &line {
            Some(line) if number == 1 => cells.push(line.trim_start_matches(BYTE_ORDER_MARK)).collect(),
            Some(line) => cells.push(line).collect(),
            None => cells.take().into_iter().collect(),
        };
        for cell in ready {
            match shell.run_cell(&cell) {
                Outcome::Finished => {}
                Outcome::Failed => status = 1,
                // A plain `:quit` does not hide an earlier failure.
                Outcome::Exit(0) => return Ok(status),
                Outcome::Exit(status) => return Ok(status),
            }
        }
        if line.is_none() {
            break;
        }
    }
    Ok(status)
}
