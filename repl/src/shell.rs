//! An interpreter with the command line's settings, and the console that shows its outputs.

use std::cell::RefCell;
use std::path::Path;
use std::rc::Rc;

use jitpad_session::{Outcome, Output, Sink};

use crate::arguments::Settings;
use crate::console::Console;
use crate::standalone::Standalone;
use crate::{Failure, Interpreter};

pub struct Shell {
    pub interpreter: Box<dyn Interpreter>,
    pub console: Rc<RefCell<Console>>,
}

impl Shell {
    pub fn new(interpreter: Box<dyn Interpreter>, settings: &[Settings]) -> Result<Shell, Failure> {
        Shell { interpreter, console: Rc::new(RefCell::new(Console::new())) }.with(settings)
    }

    pub fn standalone(settings: &[Settings]) -> Result<Shell, Failure> {
        let console = Rc::new(RefCell::new(Console::new()));
        Shell { interpreter: Box::new(Standalone::new(console.clone())?), console }.with(settings)
    }

    fn with(mut self, settings: &[Settings]) -> Result<Shell, Failure> {
        for (name, argument) in settings.iter().flat_map(Settings::commands) {
            apply(&mut *self.interpreter, name, argument).map_err(|why| Failure::Usage(format!("--{name}: {why}")))?;
        }
        Ok(self)
    }

    pub fn run_cell(&mut self, text: &str) -> Outcome {
        self.run(|interpreter, sink| interpreter.run_cell(text, sink))
    }

    pub fn run_program(&mut self, path: &Path, text: &str) -> Outcome {
        self.run(|interpreter, sink| interpreter.run_program(path, text, sink))
    }

    /// Calls `work` with the interpreter, and shows its outputs on the console.
    fn run(&mut self, work: impl FnOnce(&mut dyn Interpreter, Sink<'_>) -> Outcome) -> Outcome {
        let must_flush = self.interpreter.writes_directly();
        let outcome = work(&mut *self.interpreter, &mut |output| {
            let mut console = self.console.borrow_mut();
            console.show(output);
            if must_flush {
                console.flush();
            }
        });
        self.console.borrow_mut().finish();
        outcome
    }
}

/// Runs the command that a flag stands for, and discards its output unless that is an error.
fn apply(interpreter: &mut dyn Interpreter, name: &str, argument: &str) -> Result<(), String> {
    // Without an argument the command would only show its setting, and a second line would be run as code.
    if argument.trim().is_empty() || argument.contains(['\n', '\r']) {
        return Err(format!("{argument:?} is not a valid value"));
    }
    let mut result = Ok(());
    interpreter.run_command(&format!(":{name} {argument}"), &mut |output| {
        if let Output::Error(error) = output {
            let hint = error.hint.map(|hint| format!("\nhint: {hint}")).unwrap_or_default();
            result = Err(error.message + &hint);
        }
    });
    result
}
