//! The outputs of a cell as plain data, and their rendering as text and HTML.
//!
//! The entry point is [`Output`]. The session creates these values, and front ends only render them: as plain text
//! ([`Display`](std::fmt::Display)), for a terminal ([`Output::styled`]) or as HTML ([`Output::to_html`]).
//!
//! Invariants:
//!
//! - No text form ends in a line break, except that [`Output::Text`] is passed through as printed.
//! - The HTML forms escape all text, and use only inline styles.
//! - This crate depends on no other part of the engine.

mod diff;
mod highlight;
mod html;
mod passes;
mod progress;
mod python;
mod text;
mod traceback;

use std::borrow::Cow;
use std::ops::Range;

pub use passes::{PassRun, Passes, duration};
pub use progress::{BarState, Progress};
pub use text::Style;

#[derive(Clone, Debug, PartialEq)]
pub enum Output {
    /// What the program printed.
    Text(Stream, String),
    /// The `repr` of a cell's last expression.
    Value(String),
    /// The value of a cell's last expression, when that is an array.
    Array(Array),
    /// A command's answer, in one or more lines without a final line break.
    Note(String),
    /// Help for a name, as a list of headings with their entries.
    Description(Vec<(&'static str, Entry)>),
    Table(Table),
    Passes(Passes),
    Dump(Dump),
    Graph(Graph),
    Picture(Picture),
    Progress(Progress),
    /// The error that ended the cell.
    Error(Error),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stream {
    Stdout,
    Stderr,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Array {
    pub repr: String,
    pub shape: Vec<u64>,
    pub dtype: String,
    pub bytes: u64,
    /// Where the elements are: `host`, or a device's name.
    pub place: String,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Picture {
    pub png: Vec<u8>,
    /// The width and height in pixels.
    pub size: (u32, u32),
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
    /// A number, which is right-aligned.
    Number(String),
    /// A fraction of 1, shown as a percentage with a bar.
    Share(f64),
    /// Python source, with its indentation. A table that has any is rendered as a listing.
    Source(String),
    /// An entry that is emphasised or dimmed. Created by [`Entry::toned`].
    Toned(Tone, Box<Entry>),
    /// Several entries, one below the other.
    Lines(Vec<Entry>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tone {
    Good,
    /// Something that deserves attention, such as a cost or a missed optimisation.
    Warning,
    Quiet,
}

/// A line of the user's code.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SourceLine {
    pub file: String,
    pub number: u32,
    pub text: String,
}

/// The listing of a function at one stage of compilation.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Dump {
    /// Such as `IR after fold`.
    pub heading: String,
    /// Such as `dot(float64[::1], float64[::1])`.
    pub signature: String,
    /// `untyped`, `typed`, `lowered`, `clif`, `llvm`, `ptx` or `asm`.
    pub stage: String,
    pub text: String,
    /// The text before the pass. If present, the dump is shown as a diff against it.
    pub previous: Option<String>,
    /// The source line of each line of `text`. This and `previous_origins` may be empty.
    pub origins: Vec<Option<SourceLine>>,
    pub previous_origins: Vec<Option<SourceLine>>,
    /// Whether the dump follows a pass that changed nothing.
    pub is_unchanged: bool,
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
    /// The traceback, outermost frame first, so the last is where the error happened. May be empty.
    pub frames: Vec<Frame>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Frame {
    /// A path, or a name such as `<cell 3>`.
    pub file: String,
    /// The line and column count from 1. The column counts characters.
    pub line: u32,
    pub column: u32,
    /// `None` at the top level.
    pub function: Option<String>,
    /// The whole source line. `marked` is the byte range to underline.
    pub source: String,
    pub marked: Range<usize>,
    /// How many more times this frame repeats directly after itself, in a recursion.
    pub repeats: usize,
    /// What happened at this frame, for an error with several locations, such as a race.
    pub label: Option<String>,
}

impl Output {
    /// The `repr`, if this is the value of a cell's last expression.
    pub fn repr(&self) -> Option<&str> {
        match self {
            Output::Value(repr) | Output::Array(Array { repr, .. }) => Some(repr),
            _ => None,
        }
    }
}

impl Array {
    /// A one-line summary of the array's shape, dtype, size and location.
    pub fn summary(&self) -> String {
        let lengths: Vec<String> = self.shape.iter().map(u64::to_string).collect();
        let comma = if lengths.len() == 1 { "," } else { "" };
        let size = match self.bytes.checked_ilog(1024).unwrap_or(0).min(3) {
            0 => format!("{} bytes", self.bytes),
            power => {
                let unit = ["KiB", "MiB", "GiB"][power as usize - 1];
                format!("{:.1} {unit}", self.bytes as f64 / 1024f64.powi(power as i32))
            }
        };
        format!("shape ({}{comma}) · {} · {size} · on {}", lengths.join(", "), self.dtype, self.place)
    }
}

impl Picture {
    pub fn base64(&self) -> String {
        data_encoding::BASE64.encode(&self.png)
    }
}

impl Table {
    fn column(&self, index: usize) -> impl Iterator<Item = &Entry> {
        self.rows.iter().filter_map(move |row| row.get(index))
    }

    /// Whether a column holds numbers, in which case its heading is right-aligned.
    fn is_numeric(&self, column: usize) -> bool {
        self.column(column).any(Entry::is_number)
    }

    fn is_listing(&self) -> bool {
        self.rows.iter().flatten().any(|entry| matches!(entry, Entry::Source(_)))
    }
}

impl Entry {
    pub fn toned(self, tone: Tone) -> Entry {
        Entry::Toned(tone, self.into())
    }

    fn is_number(&self) -> bool {
        match self {
            Entry::Toned(_, entry) => entry.is_number(),
            entry => matches!(entry, Entry::Number(_)),
        }
    }
}

/// Truncates `text` to at most `length` characters, ending in an ellipsis if anything was cut.
pub fn shortened(text: &str, length: usize) -> Cow<'_, str> {
    match text.char_indices().skip(length.saturating_sub(1)).map(|(at, _)| at).take(2).collect::<Vec<_>>()[..] {
        [end, _] => format!("{}…", &text[..end]).into(),
        _ => text.into(),
    }
}

impl Node {
    /// The block's header, followed by its other lines indented.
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
