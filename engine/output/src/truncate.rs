//! Shortens text to fit a column.

use std::borrow::Cow;

/// Truncates `text` to at most `length` characters, ending in an ellipsis if anything was cut.
pub fn truncate(text: &str, length: usize) -> Cow<'_, str> {
    match text.char_indices().skip(length.saturating_sub(1)).map(|(at, _)| at).take(2).collect::<Vec<_>>()[..] {
        [end, _] => format!("{}…", &text[..end]).into(),
        _ => text.into(),
    }
}
