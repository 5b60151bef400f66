//! Splits a row of a text table into fields.

use std::ops::Range;

/// The characters that separate and quote fields.
#[derive(Clone, Copy)]
pub struct Syntax {
    /// The character between fields, or `None` for any run of white space.
    pub delimiter: Option<char>,
    pub quote: Option<char>,
}

impl Syntax {
    /// Appends the ranges of the fields of the row that `text` starts with, and returns where the next row starts. As
    /// in NumPy, a quote counts only at the start of a field, and a line break or a comment inside it is text.
    pub(super) fn split_row(self, text: &str, markers: &str, fields: &mut Vec<Range<usize>>) -> usize {
        let mut start = 0;
        let mut is_quoted = false;
        let mut closed_at = None;
        let mut end_field =
            |field: Range<usize>| fields.extend((self.delimiter.is_some() || !field.is_empty()).then_some(field));
        for (at, c) in text.char_indices() {
            if Some(c) == self.quote && (is_quoted || at == start || closed_at == Some(at)) {
                is_quoted = !is_quoted;
                closed_at = Some(at + c.len_utf8());
            } else if is_quoted {
                continue;
            } else if c == '\n' || markers.lines().any(|marker| marker.starts_with(c) && text[at..].starts_with(marker))
            {
                end_field(start..at);
                return text[at..].find('\n').map_or(text.len(), |end| at + end + 1);
            } else if self.delimiter.map_or(c.is_whitespace(), |delimiter| c == delimiter) {
                end_field(start..at);
                start = at + c.len_utf8();
            }
        }
        end_field(start..text.len());
        text.len()
    }

    /// A row's fields, ready to be read as numbers.
    pub(super) fn fields(self, line: &str) -> impl Iterator<Item = &str> {
        let mut fields = Vec::new();
        self.split_row(line, "", &mut fields);
        fields.into_iter().map(move |field| self.bare(&line[field]))
    }

    pub(super) fn bare(self, field: &str) -> &str {
        field.trim_matches(|c: char| c.is_whitespace() || Some(c) == self.quote)
    }

    /// A field as a converter gets it: without its enclosing quotes, and with each doubled quote made single.
    pub(super) fn unquoted(self, field: &str) -> String {
        let Some((quote, mut rest)) = self.quote.and_then(|it| Some((it, field.strip_prefix(it)?))) else {
            return field.into();
        };
        let mut text = String::new();
        while let Some((inside, after)) = rest.split_once(quote) {
            text += inside;
            let Some(after) = after.strip_prefix(quote) else { return text + after };
            text.push(quote);
            rest = after;
        }
        text + rest
    }
}
