//! Pairs the lines of IR and of machine code with the lines of source that they came from.

use jitpad_ir::{FileId, SourceMap, Span};
use jitpad_output::{Dump, SourceLine};
use jitpad_pass::{Printed, When};

use crate::device::LineTable;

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

/// Turns a pass's dump into an output.
pub fn shown_dump(dump: jitpad_pass::Dump, signature: &str, sources: &SourceMap, ptx_lines: &LineTable) -> Dump {
    let jitpad_pass::Dump { when, pass, stage, changed, text, previous } = dump;
    Dump {
        heading: format!("IR {} {pass}", if when == When::Before { "before" } else { "after" }),
        signature: signature.into(),
        stage: stage.into(),
        origins: origins(&text, stage, sources, ptx_lines),
        previous_origins: previous.iter().flat_map(|text| origins(text, stage, sources, ptx_lines)).collect(),
        text: text.text,
        previous: previous.map(|previous| previous.text),
        is_unchanged: when == When::After && !changed,
    }
}

/// The source line of each line of printed code. For PTX, these come from its `.loc` directives.
pub fn origins(printed: &Printed, stage: &str, sources: &SourceMap, ptx_lines: &LineTable) -> Vec<Option<SourceLine>> {
    let origin = |span: Option<_>| Some(source_line(line_of(span?, sources), sources));
    if stage != "ptx" {
        return printed.spans.iter().copied().map(origin).collect();
    }
    let mut span = None;
    let of_line = |line: &str| {
        match line.split_whitespace().collect::<Vec<_>>()[..] {
            [".loc", _, number, ..] => {
                span = number.parse().ok().and_then(|number| ptx_lines.frames(number).first().copied());
            }
            _ if line.starts_with('}') => span = None,
            _ => {}
        }
        origin(span)
    };
    printed.text.lines().map(of_line).collect()
}
