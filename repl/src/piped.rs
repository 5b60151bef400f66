//! The REPL when standard input is not a terminal: no banner, prompt or colour.

use jitpad_session::{Input, Outcome};

use crate::Failure;
use crate::cells::CellSplitter;
use crate::shell::Shell;

/// Runs each cell as soon as it is complete, and returns the exit status.
pub fn run(mut shell: Shell) -> Result<i32, Failure> {
    shell.console.borrow_mut().disable_color();
    let mut cells = CellSplitter::default();
    let mut status = 0;
    loop {
        let line = shell.interpreter.read_line();
        let ready: Vec<_> = match &line {
            Input::Line(line) => cells.push(line.trim_start_matches('\u{feff}')).collect(),
            Input::Failed(why) => return Err(Failure::Other(why.clone())),
            Input::End | Input::Interrupted => cells.take().into_iter().collect(),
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
        if line == Input::End {
            return Ok(status);
        }
    }
}
