//! Turns a diagnostic's spans into lines of source.

use jitpad_ir::{Diagnostic, ErrorKind, SourceMap, Span};
use jitpad_output::{Error, Frame};
use jitpad_targets::BackendError;

/// A long traceback is cut to this many frames at each end. Mutual recursion needs this, as it repeats no single frame.
const MAX_FRAMES_PER_END: usize = 50;

pub fn present(diagnostic: Diagnostic, sources: &SourceMap) -> Error {
    let mut runs: Vec<&[Span]> = diagnostic.trace.chunk_by(|a, b| a == b).rev().collect();
    if runs.len() > 2 * MAX_FRAMES_PER_END {
        runs.drain(MAX_FRAMES_PER_END..runs.len() - MAX_FRAMES_PER_END);
    }
    let frames = runs.into_iter().map(|run| Frame { repeats: run.len() - 1, ..frame(run[0], sources) }).collect();
    let report = format!("this is a bug in jitpad {}; your variables are unharmed", env!("CARGO_PKG_VERSION"));
    let class = diagnostic.class_name().into();
    let hint = match diagnostic.kind {
        ErrorKind::InternalError => {
            Some(diagnostic.hint.into_iter().fold(report, |report, more| report + "\n" + &more))
        }
        _ => diagnostic.hint,
    };
    Error { class, message: diagnostic.message, hint, frames }
}

pub fn frame(span: Span, sources: &SourceMap) -> Frame {
    let file = &sources[span.file];
    // An error at the very end belongs to the last line that has any text.
    let start = span.start.min(file.text.trim_end().len() as u32);
    let position = file.position(start);
    let line = file.line_range(position.line).expect("the position is in the file");
    let within = |offset: u32| (offset.clamp(line.start, line.end) - line.start) as usize;
    Frame {
        file: file.name.clone(),
        line: position.line,
        column: position.column,
        function: file.function_at(start).map(|name| name.to_string()),
        source: file.text[line.start as usize..line.end as usize].into(),
        marked: within(start)..within(span.end),
        repeats: 0,
        label: None,
    }
}

pub fn usage(message: impl ToString) -> Diagnostic {
    Diagnostic::new(ErrorKind::UsageError, message.to_string())
}

pub fn from_backend(error: BackendError) -> Diagnostic {
    match error {
        BackendError::Unavailable(message) => Diagnostic::new(ErrorKind::UnsupportedError, message),
        BackendError::Internal(message) => Diagnostic::new(ErrorKind::InternalError, message),
    }
}
