//! The IR as text: what `:print-after` shows, and what the tests of single passes are written in.

mod parse;
mod print;

use std::fmt;

pub use parse::ParseError;

/// Displays items with a separator between them.
pub(crate) struct Separated<'a, T>(pub &'a [T], pub &'a str);

impl<T: fmt::Display> fmt::Display for Separated<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, item) in self.0.iter().enumerate() {
            write!(f, "{}{item}", if index == 0 { "" } else { self.1 })?;
        }
        Ok(())
    }
}
