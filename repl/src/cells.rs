//! Groups piped lines into cells. It never reads ahead, because the writer may be waiting for a cell's output.

use jitpad_session::{Completeness, completeness};

/// The keywords that continue a compound statement at its own indentation.
const CLAUSES: [&str; 4] = ["else", "elif", "except", "finally"];

#[derive(Default)]
pub struct CellSplitter {
    pending: String,
    /// Whether `pending` is a compound statement. If so, it is parsed again only at a line that might end it.
    in_block: bool,
}

impl CellSplitter {
    /// Adds a line, without its line break. Yields up to two cells: the block that the line ends, and the cell that it
    /// completes.
    pub fn push(&mut self, line: &str) -> impl Iterator<Item = String> + use<> {
        let mut ended = None;
        // Only a blank line ends a cell magic, such as `%%time`.
        let continues = if self.pending.starts_with("%%") { !line.trim().is_empty() } else { continues_block(line) };
        if self.in_block && !continues {
            self.in_block = false;
            if completeness(&self.pending) != Completeness::Incomplete {
                ended = self.take();
            }
        }
        ended.into_iter().chain(self.append(line))
    }

    /// Removes and returns the pending text, even if it is incomplete.
    pub fn take(&mut self) -> Option<String> {
        Some(std::mem::take(self).pending).filter(|cell| !cell.is_empty())
    }

    fn append(&mut self, line: &str) -> Option<String> {
        if !self.pending.is_empty() {
            self.pending.push('\n');
        } else if line.trim().is_empty() || line.trim_start().starts_with('#') {
            return None;
        }
        self.pending.push_str(line);
        if !self.in_block {
            match completeness(&self.pending) {
                Completeness::Complete | Completeness::Invalid => return self.take(),
                Completeness::Open => self.in_block = true,
                Completeness::Incomplete => {}
            }
        }
        None
    }
}

fn continues_block(line: &str) -> bool {
    !line.trim().is_empty() && (line.starts_with([' ', '\t', '#']) || is_clause(line))
}

/// Whether `line` opens with a keyword such as `else`.
fn is_clause(line: &str) -> bool {
    line.split(|c: char| !c.is_alphanumeric() && c != '_').next().is_some_and(|word| CLAUSES.contains(&word))
}
