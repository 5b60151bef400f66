//! A standalone session, wired to the process's standard input and to SIGINT.

use std::cell::RefCell;
use std::mem::ManuallyDrop;
use std::path::Path;
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;
use std::{io, thread};

use jitpad_session::{Completions, Input, Outcome, STACK_BYTES, Session, Sink};
use rustyline::error::ReadlineError;
use signal_hook::consts::SIGINT;

use crate::console::Console;
use crate::lines::Lines;
use crate::{Failure, Interpreter};

/// Extra stack for the frames between the thread's start and a cell.
const STACK_MARGIN: usize = 8 << 20;

pub struct Standalone {
    /// Never dropped, because that would make the process wait at exit for a background compilation that is no longer
    /// needed.
    session: ManuallyDrop<Session>,
    /// `console` and `lines` are shared with the session's `input()` handler.
    console: Rc<RefCell<Console>>,
    lines: Rc<RefCell<Lines>>,
    /// While this is set, SIGINT ends the process, as there is no cell to interrupt.
    is_idle: Arc<AtomicBool>,
}

/// Runs a front end on a thread with the stack that cells need.
pub fn on_large_stack(front_end: impl FnOnce() -> Result<i32, Failure> + Send) -> Result<i32, Failure> {
    thread::scope(|scope| {
        let session = thread::Builder::new()
            .name("session".into())
            .stack_size(STACK_BYTES + STACK_MARGIN)
            .spawn_scoped(scope, front_end)
            .map_err(|error| Failure::Other(format!("cannot start the session's thread: {error}")))?;
        session.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}

impl Standalone {
    pub fn new(console: Rc<RefCell<Console>>) -> io::Result<Standalone> {
        let mut session = Session::new();
        session.show_launches_after(Duration::from_secs(1));
        let is_idle = Arc::<AtomicBool>::default();
        signal_hook::flag::register(SIGINT, session.interrupt_flag())?;
        signal_hook::flag::register_conditional_default(SIGINT, is_idle.clone())?;
        let lines = Rc::<RefCell<Lines>>::default();
        let screen = console.clone();
        let keyboard = lines.clone();
        let interrupt = session.interrupt_flag();
        session.set_input(move |prompt| {
            screen.borrow_mut().prompt(prompt);
            keyboard.borrow_mut().next(&interrupt)
        });
        Ok(Standalone { session: ManuallyDrop::new(session), console, lines, is_idle })
    }
}

impl Interpreter for Standalone {
    fn run_cell(&mut self, text: &str, sink: Sink<'_>) -> Outcome {
        self.session.run_cell(text, sink)
    }

    fn run_program(&mut self, path: &Path, text: &str, sink: Sink<'_>) -> Outcome {
        self.session.run_program(path, text, sink)
    }

    fn run_command(&mut self, line: &str, sink: Sink<'_>) -> Outcome {
        self.session.run_command(line, sink)
    }

    fn open_notebook(&mut self, path: &Path) {
        // An empty program tells the session which folder the notebook's modules are in.
        self.session.run_program(path, "", &mut |_| {});
        self.session.show_figures_after_cells();
    }

    fn open_terminal(&mut self) {
        let console = self.console.clone();
        self.session.set_input(move |prompt| read_input(&(console.borrow_mut().take_open_line() + prompt)));
    }

    fn read_source(&mut self, path: &Path) -> io::Result<String> {
        jitpad_session::read_source(path)
    }

    fn read_line(&mut self) -> Input {
        self.is_idle.store(true, Ordering::Relaxed);
        let line = self.lines.borrow_mut().next(&AtomicBool::new(false));
        self.is_idle.store(false, Ordering::Relaxed);
        line
    }

    fn complete(&mut self, text: &str, cursor: usize) -> Completions {
        self.session.complete(text, cursor)
    }

    fn set_arguments(&mut self, arguments: Vec<String>) {
        self.session.set_arguments(arguments);
    }

    fn target(&mut self) -> &'static str {
        self.session.target()
    }

    fn writes_directly(&self) -> bool {
        false
    }
}

/// Reads a line for `input()`, without history, completion or colour.
fn read_input(prompt: &str) -> Input {
    match rustyline::DefaultEditor::new().and_then(|mut editor| editor.readline(prompt)) {
        Ok(line) => Input::Line(line),
        Err(ReadlineError::Eof) => Input::End,
        Err(ReadlineError::Interrupted) => Input::Interrupted,
        Err(error) => Input::Failed(format!("cannot read from the terminal: {error}")),
    }
}
