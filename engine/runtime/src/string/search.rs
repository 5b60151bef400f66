//! Finding, replacing, stripping and padding.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::iter::repeat_n;
use std::ops::Range;

use jitpad_ir::ErrorKind;
use memchr::memmem;

use super::{NewStr, Str, StrBuilder, unicode};
use crate::binding::routines;
use crate::error::fail;
use crate::{Context, Result};

routines![
    str_find,
    str_rfind,
    str_count,
    str_replace,
    str_strip,
    str_strip_chars,
    str_ljust,
    str_rjust,
    str_center,
    str_zfill,
    str_expandtabs,
];

impl Str<'_> {
    /// Resolves `start` and `end` as a slice does, except that a start past the end stays there, so that nothing is
    /// found.
    fn window(self, start: i64, end: i64) -> Range<usize> {
        let position = |index: i64| if index < 0 { (index + self.len() as i64).max(0) } else { index } as usize;
        position(start)..position(end).min(self.len())
    }

    /// The index of the first occurrence of `needle` within the window, or of the last with `from_right`. It takes
    /// linear time.
    pub(super) fn find(self, needle: Str<'_>, window: Range<usize>, from_right: bool) -> Option<usize> {
        let width = self.0.width();
        let wanted: Cow<'_, [u8]> = match needle.0.width().cmp(&width) {
            Ordering::Equal => needle.bytes().into(),
            Ordering::Less => {
                needle.code_points().flat_map(|code| code.to_le_bytes().into_iter().take(width)).collect()
            }
            Ordering::Greater => return None,
        };
        let mut rest = window.start.checked_mul(width)?..window.end * width;
        loop {
            let bytes = self.bytes().get(rest.clone())?;
            let at =
                rest.start + if from_right { memmem::rfind(bytes, &wanted) } else { memmem::find(bytes, &wanted) }?;
            // A match of bytes that starts inside a code point does not count.
            match (at % width, from_right) {
                (0, _) => return Some(at / width),
                (_, true) => rest.end = at + wanted.len() - 1,
                (_, false) => rest.start = at + 1,
            }
        }
    }

    /// The indices of the occurrences of `needle` that do not overlap, from the left.
    fn matches(self, needle: Str<'_>, window: Range<usize>) -> impl Iterator<Item = usize> + Clone {
        let next = move |from| self.find(needle, from..window.end, false);
        std::iter::successors(next(window.start), move |at| next(at + needle.len().max(1)))
    }

    fn strip(self, left: bool, right: bool, strips: impl Fn(u32) -> bool) -> Result<NewStr> {
        let start = self.code_points().take_while(|&code| left && strips(code)).count();
        let trailing = self.code_points().skip(start).rev().take_while(|&code| right && strips(code)).count();
        self.substring(start..self.len() - trailing)
    }

    fn spare(self, width: i64) -> usize {
        (width.max(0) as usize).saturating_sub(self.len())
    }

    fn pad(self, fill: Str<'_>, left: usize, right: usize) -> Result<NewStr> {
        if fill.len() != 1 {
            return fail(ErrorKind::TypeError, "The fill character must be exactly one character long");
        }
        NewStr::padded(self.code_points(), fill.at(0), left, right)
    }
}

fn str_find(text: Str<'_>, needle: Str<'_>, start: i64, end: i64) -> i64 {
    text.find(needle, text.window(start, end), false).map_or(-1, |at| at as i64)
}

fn str_rfind(text: Str<'_>, needle: Str<'_>, start: i64, end: i64) -> i64 {
    text.find(needle, text.window(start, end), true).map_or(-1, |at| at as i64)
}

fn str_count(text: Str<'_>, needle: Str<'_>, start: i64, end: i64) -> i64 {
    text.matches(needle, text.window(start, end)).count() as i64
}

/// Replaces the first `limit` matches, or all of them if `limit` is negative.
fn str_replace(_: &mut Context<'_>, text: Str<'_>, old: Str<'_>, new: Str<'_>, limit: i64) -> Result<NewStr> {
    let matches = text.matches(old, 0..text.len()).take(limit.try_into().unwrap_or(usize::MAX));
    // The stretches between matches. Each but the last is followed by `new`.
    let kept = matches.map(Some).chain([None]).scan(0, |from, found| {
        let end = found.unwrap_or(text.len());
        Some(std::mem::replace(from, end + old.len())..end)
    });
    let (count, length) = kept.clone().fold((0, 0), |(count, length), range| (count + 1, length + range.len()));
    let kept_bits = kept.clone().flatten().fold(0, |bits, at| bits | text.at(at));
    let length = new.len().saturating_mul(count - 1).saturating_add(length);
    let mut string = StrBuilder::zeroed(length, kept_bits | if count > 1 { new.bits() } else { 0 })?;
    // After the last stretch the string is full, and writing stops.
    string.write(0, kept.flat_map(|range| range.map(|at| text.at(at)).chain(new.code_points())));
    Ok(string.finish())
}

fn str_strip(_: &mut Context<'_>, text: Str<'_>, left: bool, right: bool) -> Result<NewStr> {
    text.strip(left, right, unicode::is_space)
}

fn str_strip_chars(_: &mut Context<'_>, text: Str<'_>, chars: Str<'_>, left: bool, right: bool) -> Result<NewStr> {
    text.strip(left, right, |code| chars.code_points().any(|stripped| stripped == code))
}

fn str_ljust(_: &mut Context<'_>, text: Str<'_>, width: i64, fill: Str<'_>) -> Result<NewStr> {
    text.pad(fill, 0, text.spare(width))
}

fn str_rjust(_: &mut Context<'_>, text: Str<'_>, width: i64, fill: Str<'_>) -> Result<NewStr> {
    text.pad(fill, text.spare(width), 0)
}

/// Centres a string. Unlike `^` in a format, it puts an odd fill character on the left if the width is odd.
fn str_center(_: &mut Context<'_>, text: Str<'_>, width: i64, fill: Str<'_>) -> Result<NewStr> {
    let spare = text.spare(width);
    let left = spare / 2 + (spare & width as usize & 1);
    text.pad(fill, left, spare - left)
}

fn str_zfill(_: &mut Context<'_>, text: Str<'_>, width: i64) -> Result<NewStr> {
    let mut string = StrBuilder::padded(text.code_points(), '0'.into(), text.spare(width), 0)?;
    if let Some(sign @ ('+' | '-')) = text.chars().next() {
        string.write(text.spare(width), ['0'.into()].into_iter());
        string.write(0, [sign.into()].into_iter());
    }
    Ok(string.finish())
}

fn str_expandtabs(_: &mut Context<'_>, text: Str<'_>, size: i64) -> Result<NewStr> {
    let size = size.max(0) as usize;
    let runs = text.code_points().scan(0usize, |column, code| {
        let run = match char::from_u32(code) {
            Some('\t') => (' '.into(), size - column.checked_rem(size).unwrap_or(0)),
            _ => (code, 1),
        };
        *column = if matches!(char::from_u32(code), Some('\n' | '\r')) { 0 } else { column.saturating_add(run.1) };
        Some(run)
    });
    let mut string =
        StrBuilder::zeroed(runs.clone().map(|(_, count)| count).fold(0, usize::saturating_add), text.bits())?;
    string.write(0, runs.flat_map(|(code, count)| repeat_n(code, count)));
    Ok(string.finish())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::run;

    #[test]
    fn searches_keep_to_their_window() {
        let search = |needle: &str, start, end| {
            [str_find, str_rfind, str_count].map(|it| it("aaa€aa".into(), needle.into(), start, end))
        };
        assert_eq!(search("aa", 0, i64::MAX), [0, 4, 2]);
        assert_eq!(search("€a", -4, -1), [3, 3, 1]);
        assert_eq!(search("", 2, 4), [2, 4, 3]);
        assert_eq!(search("", 7, 9), [-1, -1, 0]);
    }

    #[test]
    fn replacing_may_narrow_a_string() {
        assert_eq!(run(|cx| str_replace(cx, "a€b€".into(), "€".into(), "--".into(), -1)), "a--b--");
        assert_eq!(run(|cx| str_replace(cx, "abc".into(), "".into(), "€".into(), 2)), "€a€bc");
    }

    #[test]
    fn ends_are_stripped_and_padded() {
        assert_eq!(run(|cx| str_strip(cx, "\u{2003} a \n".into(), true, false)), "a \n");
        assert_eq!(run(|cx| str_strip_chars(cx, "xyaxby".into(), "yx".into(), true, true)), "axb");
        assert_eq!(run(|cx| str_center(cx, "ab".into(), 5, "*".into())), "**ab*");
        assert_eq!(run(|cx| str_ljust(cx, "ab".into(), 2, "€".into())), "ab");
        assert_eq!(run(|cx| str_zfill(cx, "-7".into(), 4)), "-007");
        assert_eq!(run(|cx| str_expandtabs(cx, "a\tb\n\tc".into(), 4)), "a   b\n    c");
        assert!(run(|cx| str_rjust(cx, "a".into(), i64::MAX, " ".into())).starts_with("MemoryError"));
    }
}
