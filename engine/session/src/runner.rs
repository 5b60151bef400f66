//! Runs text that mixes Python and commands, in any workspace.

use std::ops::Range;

use jitpad_ir::{Diagnostic, FileId};
use jitpad_jit::Sink;

use crate::cell::{Segment, segments};
use crate::{CellHistory, Workspace, commands};

type Result<T = ()> = std::result::Result<T, Diagnostic>;

/// Runs a whole file of Python and commands. If it is a cell, the parts that finish are kept for `:save`.
pub fn run_file(
    workspace: &mut dyn Workspace,
    file: FileId,
    is_cell: bool,
    shows_values: bool,
    sink: Sink<'_>,
) -> Result {
    let text = workspace.engine().compiler.sources[file].text.clone();
    workspace.cell_history().begin(is_cell.then_some(file));
    segments(&text, 0..text.len()).into_iter().try_for_each(|segment| {
        let result = run_segment(workspace, file, &segment, shows_values, sink);
        if let Some(part) = commands::worth_saving(&text, segment, result.is_ok()) {
            workspace.cell_history().keep(&text, part, result.is_ok());
        }
        result
    })
}

/// Runs a part of a file that may have commands in it.
fn run_part(
    workspace: &mut dyn Workspace,
    file: FileId,
    range: Range<usize>,
    shows_values: bool,
    sink: Sink<'_>,
) -> Result {
    let segments = segments(&workspace.engine().compiler.sources[file].text, range);
    segments.iter().try_for_each(|segment| run_segment(workspace, file, segment, shows_values, sink))
}

fn run_segment(
    workspace: &mut dyn Workspace,
    file: FileId,
    segment: &Segment,
    shows_value: bool,
    sink: Sink<'_>,
) -> Result {
    match segment {
        Segment::Python(range) => workspace.run_python(file, range.clone(), shows_value, sink),
        Segment::Command(range) => commands::run(workspace, file, range.clone(), run_part, sink),
    }
}

/// Keeps a cell for `:save` that something other than [`run_file`] has run without error.
pub fn keep_cell(history: &mut CellHistory, text: &str) {
    for segment in segments(text, 0..text.len()) {
        if let Some(part) = commands::worth_saving(text, segment, true) {
            history.add(&text[part]);
        }
    }
}
