//! What a cell yields, as data. The session makes these values, and front ends only render them.
//!
//! Each has a plain form ([`Display`](std::fmt::Display)) and one for terminals ([`Output::styled`]). Apart from
//! [`Output::Text`], neither ends in a line break. Most have an HTML form too ([`Output::to_html`]).

mod diff;
mod highlight;
mod html;
mod text;
mod traceback;

use std::ops::Range;

pub use text::Style;

#[derive(Clone, Debug, PartialEq)]
pub enum Output {
    /// What the program printed.
    Text(Stream, String),
    /// The `repr` of a cell's last expression.
    Value(String),
    /// A command's answer, in one or more lines without a final line break.
    Note(String),
    Table(Table),
    Dump(Dump),
    Graph(Graph),
    /// What ended the cell.
    Error(Error),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stream {
    Stdout,
    Stderr,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Table {
    /// May be empty.
    pub title: String,
    pub columns: Vec<String>,
    pub rows: Vec<Vec<Entry>>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Entry {
    Text(String),
    /// Set flush right.
    Number(String),
    /// A fraction of 1, shown as a percentage with a bar.
    Share(f64),
}

/// A function in one of its forms.
#[derive(Clone, Debug, PartialEq)]
pub struct Dump {
    /// Such as `IR after fold`.
    pub heading: String,
    /// Such as `dot(float64[::1], float64[::1])`.
    pub signature: String,
    /// `untyped`, `typed`, `lowered`, `clif`, `llvm`, `ptx` or `asm`.
    pub stage: String,
    pub text: String,
    /// If present, the dump is shown as a diff from this.
    pub previous: Option<String>,
}

/// A control-flow graph. The first node is the entry, and the nodes are in reverse postorder.
#[derive(Clone, Debug, PartialEq)]
pub struct Graph {
    pub title: String,
    pub nodes: Vec<Node>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Node {
    /// Such as `block3`.
    pub name: String,
    /// The block's header, instructions and terminator.
    pub lines: Vec<String>,
    /// Each successor's index, and a label that may be empty.
    pub edges: Vec<(usize, String)>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    /// Such as `IndexError`.
    pub class: String,
    /// May be empty.
    pub message: String,
    pub hint: Option<String>,
    /// Outermost first, so the last is where it happened. May be empty.
    pub frames: Vec<Frame>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Frame {
    /// A path, or a name such as `<cell 3>`.
    pub file: String,
    /// Both count from 1, the column in characters.
    pub line: u32,
    pub column: u32,
    /// `None` at the top level.
    pub function: Option<String>,
    /// The whole line, and the bytes of it to mark.
    pub source: String,
    pub marked: Range<usize>,
    /// How many more times this frame follows itself, in a recursion.
    pub repeats: usize,
    /// What happened here, where an error has several places, as a race does.
    pub label: Option<String>,
}

impl Node {
    /// The header, with the other lines set in below it.
    fn indented_lines(&self) -> impl Iterator<Item = String> {
        let indent = |index| if index == 0 { "" } else { "  " };
        self.lines.iter().enumerate().map(move |(index, line)| format!("{}{}", indent(index), line.trim_start()))
    }
}

impl From<&str> for Entry {
    fn from(text: &str) -> Entry {
        Entry::Text(text.into())
    }
}

impl From<String> for Entry {
    fn from(text: String) -> Entry {
        Entry::Text(text)
    }
}
