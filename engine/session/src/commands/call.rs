//! What a command is, and what one use of it is given.

use std::ops::Range;

use jitpad_ir::{Diagnostic, FileId, Span};
use jitpad_jit::errors::usage;
use jitpad_jit::{Engine, Sink};
use jitpad_output::{Entry, Output, Table};

use crate::Workspace;

pub type Result<T = ()> = std::result::Result<T, Diagnostic>;

/// Runs a part of a file that may itself hold commands. The flag says whether to show the values of its expressions.
pub type RunNested = fn(&mut dyn Workspace, FileId, Range<usize>, bool, Sink<'_>) -> Result;

pub struct Command {
    pub name: &'static str,
    pub arguments: &'static str,
    pub help: &'static str,
    pub run: fn(&mut Call<'_, '_>) -> Result,
    /// Lists the words that may follow the command, for completion. Returns `None` if Python code follows it.
    pub words: fn(&mut Engine) -> Option<Vec<String>>,
}

impl Command {
    pub fn form(&self) -> String {
        format!(":{} {}", self.name, self.arguments).trim_end().to_owned()
    }
}

/// One use of a command.
pub struct Call<'a, 's> {
    pub workspace: &'a mut dyn Workspace,
    pub command: &'static Command,
    /// The words after the command's name, up to any comment.
    pub words: Vec<&'a str>,
    /// The span of the whole command. `rest` is the range of `file` that follows the command's name.
    pub span: Span,
    pub file: FileId,
    pub rest: Range<usize>,
    pub sink: Sink<'s>,
    /// For the commands that run code, such as `:time`.
    pub run_nested: RunNested,
    /// Finds the command for a line's first word.
    pub find_command: fn(&str) -> Result<&'static Command>,
}

impl Call<'_, '_> {
    pub fn engine(&mut self) -> &mut Engine {
        self.workspace.engine()
    }

    pub fn note(&mut self, text: impl Into<String>) -> Result {
        (self.sink)(Output::Note(text.into()));
        Ok(())
    }

    pub fn table(
        &mut self,
        title: impl Into<String>,
        columns: &[&str],
        rows: impl IntoIterator<Item = Vec<Entry>>,
    ) -> Result {
        (self.sink)(Output::Table(table(title, columns, rows)));
        Ok(())
    }

    /// Asks the host to compile the function that the first word names, for the calls that it has run without
    /// compiling. Without a word, the host compiles the latest calls.
    pub fn compile_calls(&mut self) -> Result {
        self.workspace.compile_calls(self.words.first().copied(), self.sink)
    }

    /// Removes a word such as `--diff`, and says whether it was there.
    pub fn take_flag(&mut self, flag: &str) -> bool {
        self.words.extract_if(.., |word| *word == flag).count() > 0
    }

    pub fn wrong_arguments<T>(&self) -> Result<T> {
        Err(usage(format!("the command is {}", self.command.form())))
    }
}

pub fn words<const N: usize>(fixed: [&str; N], others: impl IntoIterator<Item = impl ToString>) -> Option<Vec<String>> {
    Some(fixed.into_iter().map(String::from).chain(others.into_iter().map(|word| word.to_string())).collect())
}

pub fn table(title: impl Into<String>, columns: &[&str], rows: impl IntoIterator<Item = Vec<Entry>>) -> Table {
    Table {
        title: title.into(),
        columns: columns.iter().map(|&name| name.into()).collect(),
        rows: rows.into_iter().collect(),
    }
}
