//! Turns the rows and dumps of passes into outputs, with the lines of source that the code came from.

use jitpad_ir::{FileId, SourceMap, Span};
use jitpad_output::{Dump, PassRun, SourceLine};
use jitpad_pass::{Printed, Row, When};

/// A line of a file, counted from 1.
pub type Line = (FileId, u32);

pub fn line_of(span: Span, sources: &SourceMap) -> Line {
    (span.file, sources[span.file].position(span.start).line)
}

pub fn source_line((file, number): Line, sources: &SourceMap) -> SourceLine {
    let file = &sources[file];
    let range = file.line_range(number).unwrap_or_default();
    SourceLine { file: file.name.clone(), number, text: file.text[range.start as usize..range.end as usize].into() }
}

pub fn shown_row(row: &Row) -> PassRun {
    let &Row { pass, stage, changed, sizes, timing } = row;
    PassRun { name: pass.into(), stage: stage.into(), changed, sizes, time: timing.own(), ..PassRun::default() }
}

/// Turns a pass's dump into an output.
pub fn shown_dump(dump: jitpad_pass::Dump, signature: &str, sources: &SourceMap) -> Dump {
    let jitpad_pass::Dump { when, pass, place, stage, changed, text, previous } = dump;
    let place = place.map_or(String::new(), |place| format!(" ({place})"));
    Dump {
        heading: format!("IR {} {pass}{place}", if when == When::Before { "before" } else { "after" }),
        signature: signature.into(),
        stage: stage.into(),
        origins: origins(&text, sources),
        previous_origins: previous.iter().flat_map(|text| origins(text, sources)).collect(),
        text: text.text,
        previous: previous.map(|previous| previous.text),
        is_unchanged: when == When::After && !changed,
    }
}

/// The source line of each line of printed code.
pub fn origins(printed: &Printed, sources: &SourceMap) -> Vec<Option<SourceLine>> {
    printed.spans.iter().map(|&span| Some(source_line(line_of(span?, sources), sources))).collect()
}
