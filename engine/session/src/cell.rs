//! Splits a cell's text into Python and commands, which have lines of their own.

use std::ops::Range;

use jitpad_compiler::{ends_in_block, is_unfinished, is_valid};

const END_OF_IR: &str = "\n}";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Completeness {
    Complete,
    /// The text has a syntax error that no further line can mend. Running it shows the error.
    Invalid,
    /// The text stops inside brackets or a string, or after a block's header, a decorator or a backslash.
    Incomplete,
    /// The text can run, but ends in a block that more lines could continue.
    Open,
}

pub enum Segment {
    Python(Range<usize>),
    Command(Range<usize>),
}

/// Splits a range of `text` into Python and commands. A cell magic, such as `%%time`, takes all that follows it.
pub fn segments(text: &str, part: Range<usize>) -> Vec<Segment> {
    let mut segments = Vec::new();
    let mut python_start = part.start;
    let mut offset = part.start;
    while let Some(mut line) = text[offset..part.end].split_inclusive('\n').next() {
        // A line inside a slice or a string may start with a colon too, so the Python before a command must be
        // complete.
        if is_command(line) && !is_unfinished(&text[python_start..offset]) {
            let rest = &text[offset..part.end];
            if takes_cell(line) {
                line = rest;
            } else if takes_ir(line) {
                line = &rest[..rest.find(END_OF_IR).map_or(rest.len(), |at| at + END_OF_IR.len())];
            }
            segments.push(Segment::Python(python_start..offset));
            segments.push(Segment::Command(offset..offset + line.trim_end().len()));
            python_start = offset + line.len();
        }
        offset += line.len();
    }
    segments.push(Segment::Python(python_start..offset));
    segments.retain(|segment| !matches!(segment, Segment::Python(range) if text[range.clone()].trim().is_empty()));
    segments
}

/// Whether `c` can be part of a name such as `np.linalg.solve`.
pub(crate) fn is_in_path(c: char) -> bool {
    c.is_alphanumeric() || c == '_' || c == '.'
}

/// Whether a command takes all that follows its line.
fn takes_cell(command: &str) -> bool {
    command.starts_with("%%") || command.lines().next().map(str::trim_end) == Some(":check")
}

/// Whether a command is followed by the text of an IR function.
fn takes_ir(command: &str) -> bool {
    matches!(Vec::from_iter(command.split_whitespace().take(3))[..], [":edit", _, "as"])
}

fn is_command(line: &str) -> bool {
    line.starts_with([':', '%', '!']) || question(line).is_some()
}

/// The name that a line such as `np.sum?` asks about.
pub(crate) fn question(line: &str) -> Option<&str> {
    let line = line.trim_end();
    let name = line.trim_matches('?');
    (name.len() < line.len() && name.chars().all(is_in_path)).then_some(name)
}

pub fn completeness(text: &str) -> Completeness {
    let segments = segments(text, 0..text.len());
    let is_wrong = |segment: &Segment| matches!(segment, Segment::Python(range) if !is_valid(&text[range.clone()]));
    match segments.last() {
        Some(Segment::Command(range)) if takes_cell(&text[range.clone()]) => Completeness::Open,
        Some(Segment::Command(range))
            if takes_ir(&text[range.clone()]) && !text[range.clone()].ends_with(END_OF_IR) =>
        {
            Completeness::Incomplete
        }
        Some(Segment::Python(range)) if is_unfinished(&text[range.clone()]) => Completeness::Incomplete,
        Some(Segment::Python(range)) if ends_in_block(&text[range.clone()]) => Completeness::Open,
        _ if segments.iter().any(is_wrong) => Completeness::Invalid,
        _ => Completeness::Complete,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check(expected: Completeness, texts: &[&str]) {
        for text in texts.iter() {
            assert_eq!(completeness(text), expected, "{text:?}");
        }
    }

    #[test]
    fn a_prompt_knows_when_to_wait() {
        check(Completeness::Complete, &["", "x = 1\n", "x = (1,\n 2)\n", ":passes\n", "%time f()\n", "np.sum?\n"]);
        check(Completeness::Invalid, &["x = = 1\n", "'open\n", "x +\n", "x +\n:passes\n"]);
        check(Completeness::Open, &["%%time\n", "%%time\nx = 1\n"]);
        check(Completeness::Incomplete, &["f(1,\n", "if x:\n", "@njit\n", "x = 1 + \\\n", "s = '''a\n", "s = f'''a\n"]);
        check(Completeness::Incomplete, &["try:\n    f()\n", "a[\n:2\n", "def f():\n    if x:\n", "x = {\n 1: 2,\n\n"]);
        check(Completeness::Open, &["def f():\n    return 1\n", "if x: y\n", ":target cuda\nfor i in x:\n    f(i)\n"]);
    }
}
