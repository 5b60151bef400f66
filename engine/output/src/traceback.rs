//! Decides which frames of a traceback are shown and how, for both text and HTML.

use unicode_width::UnicodeWidthStr;

use crate::{Error, Frame};

/// How many frames of a long traceback are kept at its start and at its end.
const OUTERMOST_FRAMES: usize = 3;
const INNERMOST_FRAMES: usize = 6;

pub(crate) enum Step<'a> {
    /// A frame shown on one line.
    Brief(&'a Frame),
    /// A frame shown with its source line underlined.
    Marked(&'a Frame),
    /// This many frames are left out.
    Omitted(usize),
}

impl Error {
    pub(crate) fn steps(&self) -> Vec<Step<'_>> {
        let count = self.frames.len();
        let omitted = if count > OUTERMOST_FRAMES + INNERMOST_FRAMES + 1 {
            OUTERMOST_FRAMES..count - INNERMOST_FRAMES
        } else {
            0..0
        };
        let mut steps = Vec::new();
        for (index, frame) in self.frames.iter().enumerate() {
            if index + 1 == count || frame.label.is_some() {
                steps.push(Step::Marked(frame));
            } else if !omitted.contains(&index) {
                steps.push(Step::Brief(frame));
            } else if let Some(Step::Omitted(frames)) = steps.last_mut() {
                *frames += 1 + frame.repeats;
            } else {
                steps.push(Step::Omitted(1 + frame.repeats));
            }
        }
        steps
    }
}

impl Frame {
    /// The text after `FILE:LINE`: the function's name, and its repeat count in a recursion.
    pub(crate) fn context(&self) -> String {
        let function = self.function.as_ref().map(|name| format!(" in {name}")).unwrap_or_default();
        match self.repeats {
            0 => function,
            repeats => format!("{function} ({} times)", repeats + 1),
        }
    }

    /// The source line without its indentation, split into the text before, inside and after the marked range.
    pub(crate) fn excerpt(&self) -> [String; 3] {
        let line = self.source.trim_end();
        let indent = line.len() - line.trim_start().len();
        let start = line.floor_char_boundary(self.marked.start).max(indent);
        let end = line.ceil_char_boundary(self.marked.end).max(start);
        [&line[indent..start], &line[start..end], &line[end..]].map(|part| part.replace('\t', " "))
    }

    /// The carets to print under the [`excerpt`](Self::excerpt).
    pub(crate) fn underline(&self) -> String {
        let [before, marked, _] = self.excerpt();
        " ".repeat(before.width()) + &"^".repeat(marked.width().max(1))
    }
}
