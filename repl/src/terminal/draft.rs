//! The cell being typed: when it ends, and how far its next line is indented.

use jitpad_session::{Completeness, completeness};

pub const INDENT: &str = "    ";

/// Statements after which the next line is dedented, because nothing can follow them in their block.
const BLOCK_ENDERS: [&str; 5] = ["return", "pass", "break", "continue", "raise"];

#[derive(Default)]
pub struct Draft {
    text: String,
    /// Whether lines arrive already indented, as when a terminal pastes by simulating typing.
    indents_itself: bool,
}

impl Draft {
    pub fn is_empty(&self) -> bool {
        self.text.is_empty()
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// The indentation to pre-fill on the next line.
    pub fn indentation(&self) -> String {
        if self.indents_itself {
            return String::new();
        }
        let line = self.last_line();
        let code = line.trim_start();
        let margin = &line[..line.len() - code.len()];
        let ends_block = code.split_whitespace().next().is_some_and(|word| BLOCK_ENDERS.contains(&word));
        if self.ends_in_header() {
            format!("{margin}{INDENT}")
        } else if ends_block && completeness(&self.text) != Completeness::Incomplete {
            margin.strip_suffix(INDENT).unwrap_or_default().into()
        } else {
            margin.into()
        }
    }

    /// Adds what was entered at one prompt, which may be several lines. Returns whether the cell is ready to run.
    pub fn push(&mut self, mut entry: &str) -> bool {
        if self.ends_in_header()
            && let Some(typed) = entry.strip_prefix(&self.indentation())
            && typed.starts_with([' ', '\t'])
        {
            self.indents_itself = true;
            entry = typed;
        }
        if !self.is_empty() {
            self.text.push('\n');
        }
        self.text.push_str(entry);
        match completeness(self.text.trim_end_matches([' ', '\t'])) {
            _ if self.text.trim().is_empty() => true,
            Completeness::Complete | Completeness::Invalid => true,
            Completeness::Open => self.last_line().trim().is_empty(),
            Completeness::Incomplete => false,
        }
    }

    pub fn finish(self) -> String {
        self.text.trim_end().into()
    }

    fn last_line(&self) -> &str {
        self.text.rsplit('\n').next().unwrap_or_default()
    }

    fn ends_in_header(&self) -> bool {
        let line = self.last_line();
        let is_header = |code: &str| code.trim_end().ends_with(':');
        let before_comment = line.rsplit_once('#').map_or(line, |(code, _)| code);
        (is_header(line) || is_header(before_comment)) && completeness(&self.text) == Completeness::Incomplete
    }
}
