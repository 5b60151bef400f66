//! A scanner for the tokens of one line.

use std::str::FromStr;

use super::error::{ParseError, Result};
use crate::Type;

/// The unread part of a line, which never starts with a space. Copy the cursor to look ahead.
#[derive(Clone, Copy)]
pub(super) struct Cursor<'t> {
    rest: &'t str,
    pub line: usize,
    depth: u32,
    /// Types that are recognised by their text, longest first. Some, such as a function's, cannot be rebuilt from it.
    pub known_types: &'t [(String, Type)],
}

impl<'t> Cursor<'t> {
    /// The largest number of a value or a block. These index tables, so a huge number would exhaust memory.
    const MAX_NUMBER: usize = 1 << 20;
    /// The deepest nesting of brackets. The parser is recursive, and must not overflow the stack.
    const MAX_DEPTH: u32 = 64;

    pub fn new(text: &'t str, line: usize) -> Cursor<'t> {
        Cursor { rest: text.trim_start(), line, depth: 0, known_types: &[] }
    }

    pub fn fail<T>(&self, message: impl Into<String>) -> Result<T> {
        Err(ParseError { line: self.line, message: message.into() })
    }

    pub fn expected<T>(&self, what: &str) -> Result<T> {
        let found = if self.at_end() { "the end of the line".into() } else { format!("`{}`", self.rest.trim_end()) };
        self.fail(format!("expected {what}, found {found}"))
    }

    pub fn at_end(&self) -> bool {
        self.rest.is_empty() || self.sees("#")
    }

    /// Fails unless only a comment remains.
    pub fn finish(&self) -> Result<()> {
        if self.at_end() { Ok(()) } else { self.expected("the end of the line") }
    }

    fn take(&mut self, bytes: usize) -> &'t str {
        let (taken, rest) = self.rest.split_at(bytes);
        self.rest = rest.trim_start();
        taken
    }

    pub fn take_while(&mut self, belongs: impl Fn(char) -> bool) -> &'t str {
        self.take(self.rest.find(|c| !belongs(c)).unwrap_or(self.rest.len()))
    }

    /// Whether the rest of the line starts with `text`.
    pub fn sees(&self, text: &str) -> bool {
        self.rest.starts_with(text)
    }

    pub fn eat(&mut self, text: &str) -> bool {
        self.sees(text) && self.take(text.len()) == text
    }

    pub fn expect(&mut self, text: &str) -> Result<()> {
        if self.eat(text) { Ok(()) } else { self.expected(&format!("`{text}`")) }
    }

    /// Reads a possibly dotted name. Returns an empty string if there is none.
    pub fn word(&mut self) -> &'t str {
        self.take_while(|c| c.is_alphanumeric() || "_.".contains(c))
    }

    pub fn eat_word(&mut self, word: &str) -> bool {
        { *self }.word() == word && self.eat(word)
    }

    /// Reads a word and parses it as a `T`. `what` describes a `T` for the error message.
    pub fn parsed<T: FromStr>(&mut self, what: &str) -> Result<T> {
        let start = *self;
        self.word().parse().or_else(|_| start.expected(what))
    }

    pub fn sees_numbered(&self, prefix: &str) -> bool {
        self.rest.strip_prefix(prefix).is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()))
    }

    /// Reads a word such as `v12`, and returns its number.
    pub fn numbered(&mut self, prefix: &str) -> Result<usize> {
        let start = *self;
        match self.word().strip_prefix(prefix).and_then(|digits| digits.parse().ok()) {
            Some(number) if number <= Self::MAX_NUMBER => Ok(number),
            _ => start.expected(&format!("`{prefix}` and a number up to {}", Self::MAX_NUMBER)),
        }
    }

    /// Reads the text before the first `end` that is outside square brackets. This is how names are read, since they
    /// may contain any character.
    pub fn until(&mut self, end: &str) -> Result<&'t str> {
        let mut open = 0;
        for (at, c) in self.rest.char_indices() {
            if open == 0 && self.rest[at..].starts_with(end) {
                return if at == 0 { self.expected("a name") } else { Ok(self.take(at)) };
            }
            open += i64::from(c == '[') - i64::from(c == ']');
        }
        self.expected(&format!("a name and `{}`", end.trim()))
    }

    /// Reads a string literal in the format of Rust's `{:?}`.
    pub fn string(&mut self) -> Result<String> {
        let Some(mut chars) = self.rest.strip_prefix('"').map(str::chars) else { return self.expected("a string") };
        let mut text = String::new();
        while let Some(c) = chars.next() {
            match c {
                '"' => {
                    self.rest = chars.as_str().trim_start();
                    return Ok(text);
                }
                '\\' => text.push(unescape(&mut chars).map_or_else(|| self.fail("unknown escape in a string"), Ok)?),
                _ => text.push(c),
            }
        }
        self.fail("the string has no closing quote")
    }

    /// Reads one or more items with `separator` between them.
    pub fn separated<T>(&mut self, separator: &str, mut item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut items = vec![item(self)?];
        while self.eat(separator) {
            items.push(item(self)?);
        }
        Ok(items)
    }

    pub fn enclosed<T>(&mut self, open: &str, close: &str, inside: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.expect(open)?;
        if self.depth == Self::MAX_DEPTH {
            return self.fail("brackets nest too deeply");
        }
        self.depth += 1;
        let result = inside(self)?;
        self.depth -= 1;
        self.expect(close)?;
        Ok(result)
    }

    pub fn bracketed<T>(&mut self, inside: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.enclosed("[", "]", inside)
    }

    /// Reads zero or more comma-separated items between `open` and `close`.
    pub fn list<T>(&mut self, open: &str, close: &str, item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        self.enclosed(open, close, |line| if line.sees(close) { Ok(Vec::new()) } else { line.separated(",", item) })
    }
}

fn unescape(chars: &mut std::str::Chars<'_>) -> Option<char> {
    match chars.next()? {
        'n' => Some('\n'),
        'r' => Some('\r'),
        't' => Some('\t'),
        '0' => Some('\0'),
        'u' => {
            let (digits, rest) = chars.as_str().strip_prefix('{')?.split_once('}')?;
            *chars = rest.chars();
            char::from_u32(u32::from_str_radix(digits, 16).ok()?)
        }
        c => Some(c).filter(|c| "\\\"'".contains(*c)),
    }
}
