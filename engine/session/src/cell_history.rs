//! The code of the cells that have run, for `:save`.

use std::ops::Range;
use std::path::PathBuf;

use jitpad_ir::FileId;

#[derive(Default)]
pub struct CellHistory {
    /// The running cell, or `None` if what is running is not a cell, such as a program.
    cell: Option<FileId>,
    /// The offset of the end of the running cell's last finished statement.
    reached: usize,
    /// All the code that cells have run to its end, as one program.
    pub(crate) program: String,
    /// The files that `:save` wrote, and so may write again.
    pub(crate) saved: Vec<PathBuf>,
    /// The files that `:load` is currently running.
    pub(crate) loading: Vec<PathBuf>,
}

impl CellHistory {
    pub(crate) fn begin(&mut self, cell: Option<FileId>) {
        self.cell = cell;
        self.reached = 0;
        self.loading.clear();
    }

    /// Records that a file's statements have run up to byte `end`. Returns whether the file is the running cell.
    pub fn finish_statements(&mut self, file: FileId, end: usize) -> bool {
        let is_cell = self.cell == Some(file);
        if is_cell {
            self.reached = end;
        }
        is_cell
    }

    /// Adds a range of the running cell to the program. If the range did not finish, only its finished statements are
    /// added.
    pub(crate) fn keep(&mut self, text: &str, part: Range<usize>, has_finished: bool) {
        let end = if has_finished { part.end } else { self.reached.clamp(part.start, part.end) };
        if self.cell.is_some() {
            self.add(&text[part.start..end]);
        }
    }

    pub(crate) fn add(&mut self, code: &str) {
        let code = code.trim_start_matches('\n').trim_end();
        if !code.is_empty() {
            self.program.extend([code, "\n\n"]);
        }
    }
}
