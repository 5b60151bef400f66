//! An error with its traceback.

use std::ops::Range;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    /// The exception's class, such as `IndexError`.
    pub class: String,
    /// The message, which may be empty.
    pub message: String,
    pub hint: Option<String>,
    /// The traceback, outermost frame first, so the last is where the error happened. May be empty.
    pub frames: Vec<Frame>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Frame {
    /// The file: a path, or a name such as `<cell 3>`.
    pub file: String,
    /// The line and column count from 1. The column counts characters.
    pub line: u32,
    pub column: u32,
    /// The function's name, or `None` at the top level.
    pub function: Option<String>,
    /// The whole source line. `marked` is the byte range to underline.
    pub source: String,
    pub marked: Range<usize>,
    /// How many more times this frame repeats directly after itself, in a recursion.
    pub repeats: usize,
    /// What happened at this frame, for an error with several locations, such as a race.
    pub label: Option<String>,
}
