//! A cell's text: Python, with commands on lines of their own.

use std::ops::Range;

use jitpad_compiler::is_unfinished;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Completeness {
    /// It can run, although it may be wrong.
    Complete,
    /// It stops inside brackets or a string, or after a header, a decorator or a backslash.
    Incomplete,
    /// It can run, but ends in a block that more lines could continue.
    Open,
}

pub(crate) enum Segment {
    Python(Range<usize>),
    Command(Range<usize>),
}

pub(crate) fn segments(text: &str) -> Vec<Segment> {
    let (mut segments, mut python_start, mut offset) = (Vec::new(), 0, 0);
    for line in text.split_inclusive('\n') {
        // A slice or a string may well have a line that starts with a colon.
        if line.starts_with(':') && !is_unfinished(&text[python_start..offset]) {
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

pub fn completeness(text: &str) -> Completeness {
    match segments(text).pop() {
        Some(Segment::Python(range)) if is_unfinished(&text[range.clone()]) => Completeness::Incomplete,
        Some(Segment::Python(range)) if jitpad_compiler::ends_in_block(&text[range.clone()]) => Completeness::Open,
        _ => Completeness::Complete,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check(expected: Completeness, texts: &[&str]) {
        texts.iter().for_each(|text| assert_eq!(completeness(text), expected, "{text:?}"));
    }

    #[test]
    fn a_prompt_knows_when_to_wait() {
        check(Completeness::Complete, &["", "x = 1\n", "x = (1,\n 2)\n", ":passes\n", "x = = 1\n", "'open\n", "x +\n"]);
        check(Completeness::Incomplete, &["f(1,\n", "if x:\n", "@njit\n", "x = 1 + \\\n", "s = '''a\n", "s = f'''a\n"]);
        check(Completeness::Incomplete, &["try:\n    f()\n", "a[\n:2\n", "def f():\n    if x:\n", "x = {\n 1: 2,\n\n"]);
        check(Completeness::Open, &["def f():\n    return 1\n", "if x: y\n", ":target cuda\nfor i in x:\n    f(i)\n"]);
    }
}
