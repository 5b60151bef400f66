//! Cuts a string into a buffer of strings.

use std::ops::Range;

use jitpad_ir::Type;

use super::{NewStr, Str, unicode};
use crate::binding::routines;
use crate::{Context, Owned, Result, Shape, memory};

routines![str_split, str_split_words, str_split_lines];

pub(crate) fn buffer_of(strings: impl ExactSizeIterator<Item = Result<NewStr>>) -> Result<Owned> {
    let buffer = Owned::zeroed(Shape::of(Type::str()), strings.len())?;
    let object = buffer.as_object();
    for (index, string) in (0..object.length()).zip(strings) {
        // SAFETY: the buffer has a null reference there, which takes over the string's count.
        unsafe { object.data().cast::<Owned>().add(index).write(string?.into_owned()) };
    }
    Ok(buffer)
}

impl Str<'_> {
    fn parts(self, ranges: Vec<Range<usize>>) -> Result<Owned> {
        buffer_of(ranges.into_iter().map(|range| self.substring(range)))
    }
}

/// Splits at a separator, which is not empty, at most `limit` times. A negative `limit` means no limit.
fn str_split(_: &mut Context<'_>, text: Str<'_>, separator: Str<'_>, limit: i64, from_right: bool) -> Result<Owned> {
    let mut parts = Vec::new();
    let mut rest = 0..text.len();
    while parts.len() as i64 != limit {
        let Some(at) = text.find(separator, rest.clone(), from_right) else { break };
        let before = rest.start..at;
        let after = at + separator.len()..rest.end;
        memory::push(&mut parts, if from_right { after.clone() } else { before.clone() })?;
        rest = if from_right { before } else { after };
    }
    memory::push(&mut parts, rest)?;
    if from_right {
        parts.reverse();
    }
    text.parts(parts)
}

fn str_split_words(_: &mut Context<'_>, text: Str<'_>, limit: i64, from_right: bool) -> Result<Owned> {
    let mut words: Vec<Range<usize>> = Vec::new();
    for (at, _) in text.code_points().enumerate().filter(|&(_, code)| !unicode::is_space(code)) {
        match words.last_mut() {
            Some(word) if word.end == at => word.end += 1,
            _ => memory::push(&mut words, at..at + 1)?,
        }
    }
    // What is left after the last cut keeps its spaces.
    match usize::try_from(limit).ok().filter(|&limit| limit < words.len()) {
        Some(limit) if from_right => {
            words.drain(..words.len() - limit - 1);
            words[0].start = 0;
        }
        Some(limit) => {
            words.truncate(limit + 1);
            words[limit].end = text.len();
        }
        None => {}
    }
    text.parts(words)
}

fn str_split_lines(_: &mut Context<'_>, text: Str<'_>, keeps_ends: bool) -> Result<Owned> {
    let is_break = |at: &usize| matches!(text.at(*at), 0x0a..=0x0d | 0x1c..=0x1e | 0x85 | 0x2028 | 0x2029);
    let mut lines = Vec::new();
    let mut start = 0;
    while start < text.len() {
        let end = (start..text.len()).find(is_break).unwrap_or(text.len());
        let is_pair = end + 1 < text.len() && [text.at(end), text.at(end + 1)] == ['\r', '\n'].map(u32::from);
        let next = text.len().min(end + 1 + usize::from(is_pair));
        memory::push(&mut lines, start..if keeps_ends { next } else { end })?;
        start = next;
    }
    text.parts(lines)
}
