//! The REPL on a terminal.

mod draft;
mod keys;

use std::borrow::Cow;
use std::cell::RefCell;
use std::io::{self, Write};
use std::path::PathBuf;

use jitpad_session::Outcome;
use jitpad_session::output::Style;
use rustyline::completion::Completer;
use rustyline::error::ReadlineError;
use rustyline::highlight::{CmdKind, Highlighter};
use rustyline::hint::Hinter;
use rustyline::history::FileHistory;
use rustyline::validate::Validator;
use rustyline::{ColorMode, CompletionType, Config, Context, Helper};

use self::draft::{Draft, INDENT};
use crate::Failure;
use crate::shell::Shell;

const MAX_HISTORY_CELLS: usize = 10_000;
const BANNER: &str = concat!("jitpad ", env!("CARGO_PKG_VERSION"), ". Type :help for commands, Ctrl-D to quit.");

type Editor<'a> = rustyline::Editor<EditorHelper<'a>, FileHistory>;

/// Reads and runs cells until the user quits, and returns the exit status.
pub fn run(mut shell: Shell) -> Result<i32, Failure> {
    let has_color = shell.console.borrow().has_color();
    shell.interpreter.open_terminal();
    let config = Config::builder()
        .max_history_size(MAX_HISTORY_CELLS)?
        .completion_type(CompletionType::List)
        .indent_size(INDENT.len() as u8)
        // Otherwise the prompt would erase a line that a program has left unfinished.
        .check_cursor_position(shell.interpreter.writes_directly())
        .color_mode(if has_color { ColorMode::Enabled } else { ColorMode::Disabled })
        .build();
    let shell = RefCell::new(shell);
    let mut editor = Editor::with_config(config)?;
    editor.set_helper(Some(EditorHelper { shell: &shell, earlier_lines: String::new() }));
    keys::bind(&mut editor);
    let mut history = History::open(&mut editor);
    writeln!(io::stdout(), "{BANNER}")?;

    loop {
        let target = shell.borrow_mut().interpreter.target();
        let cell = match read_cell(&mut editor, target) {
            Ok(cell) if cell.is_empty() => continue,
            Ok(cell) => cell,
            Err(ReadlineError::Interrupted) => continue,
            Err(ReadlineError::Eof) => return Ok(0),
            // An invalid byte from the terminal must not end the session.
            Err(ReadlineError::Io(error)) if error.kind() == io::ErrorKind::InvalidData => {
                writeln!(io::stderr(), "jitpad: the input is not valid UTF-8")?;
                continue;
            }
            Err(error) => return Err(error.into()),
        };
        history.add(&mut editor, &cell)?;
        let mut shell = shell.borrow_mut();
        let outcome = shell.run_cell(&cell);
        shell.console.borrow_mut().end_terminal_line();
        if let Outcome::Exit(status) = outcome {
            return Ok(status);
        }
    }
}

fn read_cell(editor: &mut Editor<'_>, target: &str) -> rustyline::Result<String> {
    let first = format!("{target}> ");
    // The continuation prompt is as wide as the first, so that the cell's lines stay aligned.
    let continuation = format!("{} ", ".".repeat(target.chars().count() + 1));
    let mut prompt = &first;
    let mut draft = Draft::default();
    loop {
        if let Some(helper) = editor.helper_mut() {
            helper.earlier_lines = format!("{}\n", draft.text());
        }
        let painted = format!("\x1b[1;32m{prompt}\x1b[0m");
        let line = match editor.readline_with_initial(&(prompt, painted), (&draft.indentation(), "")) {
            Err(ReadlineError::Eof) if !draft.is_empty() => return Ok(draft.finish()),
            line => line?,
        };
        if draft.push(&line) {
            return Ok(draft.finish());
        }
        prompt = &continuation;
    }
}

/// The path of the history file, if there is a usable one. The REPL works without it.
struct History(Option<PathBuf>);

impl History {
    fn open(editor: &mut Editor<'_>) -> History {
        let folder = dirs::state_dir().or_else(dirs::data_local_dir).map(|folder| folder.join("jitpad"));
        let mut history = History(folder.as_ref().map(|folder| folder.join("history")));
        history.attempt(|path| {
            folder.iter().try_for_each(std::fs::create_dir_all)?;
            if path.exists() { editor.load_history(path) } else { Ok(()) }
        });
        history
    }

    /// Appends a cell to the history. Call it before the cell runs, so that it is kept even if the process is killed.
    fn add(&mut self, editor: &mut Editor<'_>, cell: &str) -> rustyline::Result<()> {
        editor.add_history_entry(cell)?;
        self.attempt(|path| editor.append_history(path));
        Ok(())
    }

    /// Runs `action` on the history file. After the first failure it warns, and stops using the file.
    fn attempt(&mut self, action: impl FnOnce(&PathBuf) -> rustyline::Result<()>) {
        if let Some(path) = &self.0
            && let Err(error) = action(path)
        {
            _ = writeln!(io::stderr(), "jitpad: history is not kept in {}: {error}", path.display());
            self.0 = None;
        }
    }
}

/// Completes and highlights what is typed.
struct EditorHelper<'a> {
    shell: &'a RefCell<Shell>,
    /// The lines already entered for the current cell, which highlighting needs as context.
    earlier_lines: String,
}

impl Completer for EditorHelper<'_> {
    type Candidate = String;

    fn complete(&self, line: &str, cursor: usize, _: &Context<'_>) -> rustyline::Result<(usize, Vec<String>)> {
        let completions = self.shell.borrow_mut().interpreter.complete(line, cursor);
        Ok((completions.start, completions.candidates))
    }
}

impl Hinter for EditorHelper<'_> {
    type Hint = String;
}

impl Highlighter for EditorHelper<'_> {
    fn highlight<'l>(&self, line: &'l str, _: usize) -> Cow<'l, str> {
        let EditorHelper { earlier_lines, .. } = self;
        Style { color: true, width: None }.python(&format!("{earlier_lines}{line}"), earlier_lines.len()).into()
    }

    fn highlight_char(&self, _: &str, _: usize, kind: CmdKind) -> bool {
        kind == CmdKind::Other
    }
}

impl Validator for EditorHelper<'_> {}
impl Helper for EditorHelper<'_> {}

impl From<ReadlineError> for Failure {
    fn from(error: ReadlineError) -> Failure {
        Failure::Other(format!("cannot read from the terminal: {error}"))
    }
}
