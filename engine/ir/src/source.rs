//! The user's source text, and places in it.

use std::ops::Range;

use cranelift_entity::{PrimaryMap, entity_impl};

use crate::Name;

/// A cell or a file.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct FileId(u32);
entity_impl!(FileId, "file");

/// A range of bytes in the user's source. Code that the user did not write has no span.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Span {
    pub file: FileId,
    pub start: u32,
    pub end: u32,
}

impl Span {
    pub fn contains(self, inner: Span) -> bool {
        self.file == inner.file && self.start <= inner.start && inner.end <= self.end
    }
}

/// A line and a column in characters, both counted from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Position {
    pub line: u32,
    pub column: u32,
}

/// The text of a cell or a file, indexed by line.
pub struct SourceFile {
    pub name: String,
    pub text: String,
    line_starts: Vec<u32>,
    functions: Vec<(Range<u32>, Name)>,
}

impl SourceFile {
    pub fn position(&self, offset: u32) -> Position {
        let line = self.line_starts.partition_point(|&start| start <= offset);
        let before = &self.text[self.line_starts[line - 1] as usize..offset as usize];
        Position { line: line as u32, column: before.chars().count() as u32 + 1 }
    }

    /// The bytes of a line, without its line break.
    pub fn line_range(&self, line: u32) -> Option<Range<u32>> {
        let start = *self.line_starts.get((line as usize).checked_sub(1)?)?;
        let length = self.text[start as usize..].lines().next().map_or(0, str::len);
        Some(start..start + length as u32)
    }

    /// The innermost function whose body holds `offset`.
    pub fn function_at(&self, offset: u32) -> Option<Name> {
        let around = self.functions.iter().filter(|(body, _)| body.contains(&offset));
        around.min_by_key(|(body, _)| body.len()).map(|&(_, name)| name)
    }
}

/// Every cell and file that the compiler has seen.
#[derive(Default)]
pub struct SourceMap {
    files: PrimaryMap<FileId, SourceFile>,
}

impl SourceMap {
    pub fn add(&mut self, name: String, text: String) -> FileId {
        let after_breaks = text.match_indices('\n').map(|(at, _)| at as u32 + 1);
        let line_starts = std::iter::once(0).chain(after_breaks).collect();
        self.files.push(SourceFile { name, text, line_starts, functions: Vec::new() })
    }

    /// Records a function's body, so that a span alone can name a traceback's frame.
    pub fn note_function(&mut self, body: Span, name: Name) {
        self.files[body.file].functions.push((body.start..body.end, name));
    }

    /// The source text of a span.
    pub fn text(&self, span: Span) -> &str {
        &self.files[span.file].text[span.start as usize..span.end as usize]
    }

    /// The start of a span's text, short enough to quote in a sentence.
    pub fn excerpt(&self, span: Span) -> String {
        const MAX_CHARACTERS: usize = 40;
        let text = self.text(span);
        let start: String = text.chars().take_while(|&c| c != '\n').take(MAX_CHARACTERS).collect();
        if start.len() < text.len() { start + "…" } else { start }
    }

    /// Prefixes an error message with the first line of the code at `span`, if there is one.
    pub fn quote_before(&self, span: Option<Span>, message: &str) -> String {
        let line = span.and_then(|span| self.text(span).lines().next());
        line.map_or_else(|| message.into(), |line| format!("`{line}`: {message}"))
    }

    pub fn get(&self, file: FileId) -> Option<&SourceFile> {
        self.files.get(file)
    }
}

impl std::ops::Index<FileId> for SourceMap {
    type Output = SourceFile;

    fn index(&self, file: FileId) -> &SourceFile {
        &self.files[file]
    }
}
