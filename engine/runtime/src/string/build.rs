//! Builds strings from parts of other strings.

use std::sync::LazyLock;

use jitpad_ir::ErrorKind;

use super::{NewStr, Str, StrBuilder};
use crate::binding::routines;
use crate::error::fail;
use crate::{Context, Object, Result};

routines! {
    safe [str_concat, str_repeat, str_slice, str_from_code]
    unsafe [
        str_append(context, left, right),
        str_join(context, separator, buffer, count),
    ]
}

impl NewStr {
    /// Concatenates strings. Each part is as narrow as it can be, so the widest of them gives the width of the result.
    pub(super) fn concat<'a>(parts: impl Iterator<Item = Str<'a>> + Clone) -> Result<NewStr> {
        let measure =
            |(length, bits): (usize, u32), part: Str<'_>| (length.saturating_add(part.len()), bits | part.bits());
        let (length, bits) = parts.clone().fold((0, 0), measure);
        let mut string = StrBuilder::zeroed(length, bits)?;
        let mut at = 0;
        for part in parts {
            string.place(at, part);
            at += part.len();
        }
        Ok(string.finish())
    }

    fn from_code(code: u32) -> Result<NewStr> {
        struct Immortal(Str<'static>);
        // SAFETY: neither the text nor the count of an immortal string changes.
        unsafe impl Send for Immortal {}
        // SAFETY: as for `Send`.
        unsafe impl Sync for Immortal {}
        static LATIN1: LazyLock<[Immortal; 256]> = LazyLock::new(|| {
            let new = |code| NewStr::from_latin1(&[code as u8]).expect("a character fits in memory");
            std::array::from_fn(|code| Immortal(Str(new(code).0.into_immortal())))
        });
        LATIN1.get(code as usize).map_or_else(|| NewStr::from_code_points([code].into_iter()), |it| Ok(it.0.into()))
    }
}

impl StrBuilder {
    /// # Safety
    /// Nothing else reads `text` while the builder lives, or relies on its old contents.
    unsafe fn reopen(text: Str<'_>) -> StrBuilder {
        StrBuilder(text.0.into())
    }

    /// Copies `part` in, starting at code point `at`.
    fn place(&mut self, at: usize, part: Str<'_>) {
        let width = self.0.as_object().width();
        if part.0.width() == width {
            self.bytes_mut()[at * width..][..part.bytes().len()].copy_from_slice(part.bytes());
        } else {
            self.write(at, part.code_points());
        }
    }
}

impl Str<'_> {
    /// A mask of the bits that this string's code points may have.
    pub(super) fn bits(self) -> u32 {
        if self.is_ascii() { 0x7f } else { u32::MAX >> (32 - 8 * self.0.width()) }
    }

    pub(super) fn substring(self, range: std::ops::Range<usize>) -> Result<NewStr> {
        match range.len() {
            length if length == self.len() => Ok(self.into()),
            1 => NewStr::from_code(self.at(range.start)),
            _ if self.0.width() == 1 => NewStr::from_latin1(&self.bytes()[range]),
            _ => NewStr::from_code_points(range.map(|index| self.at(index))),
        }
    }
}

fn str_concat(_: &mut Context<'_>, left: Str<'_>, right: Str<'_>) -> Result<NewStr> {
    NewStr::concat([left, right].into_iter())
}

/// Concatenates as `str_concat` does, but grows `left` in place if it can.
///
/// # Safety
/// The caller owns a count on `left`, and no longer needs its old text. The `refcount` pass proves that.
unsafe fn str_append(context: &mut Context<'_>, left: Str<'_>, right: Str<'_>) -> Result<NewStr> {
    let start = left.len();
    // SAFETY: guaranteed by the caller.
    if left.0 == right.0 || right.bits() > left.bits() || !unsafe { left.0.lengthen(start + right.len()) } {
        return str_concat(context, left, right);
    }
    // SAFETY: `lengthen` has found that only the caller refers to `left`, and the caller is done with it.
    let mut string = unsafe { StrBuilder::reopen(left) };
    string.place(start, right);
    Ok(string.finish())
}

/// # Safety
/// The buffer starts with `count` strings.
unsafe fn str_join(_: &mut Context<'_>, separator: Str<'_>, buffer: Object<'_>, count: i64) -> Result<NewStr> {
    // SAFETY: guaranteed by the caller.
    let items = unsafe { std::slice::from_raw_parts(buffer.data().cast::<Str<'_>>(), count as usize) };
    NewStr::concat(items.iter().flat_map(|&item| [separator, item]).skip(1))
}

fn str_repeat(_: &mut Context<'_>, text: Str<'_>, count: i64) -> Result<NewStr> {
    let length = text.len().saturating_mul(count.max(0) as usize);
    let mut string = StrBuilder::zeroed(length, if length == 0 { 0 } else { text.bits() })?;
    match text.bytes() {
        [] => {}
        &[byte] => string.bytes_mut().fill(byte),
        bytes => {
            for copy in string.bytes_mut().chunks_exact_mut(bytes.len()) {
                copy.copy_from_slice(bytes);
            }
        }
    }
    Ok(string.finish())
}

/// Returns `count` characters, starting at `start` and `step` apart. The caller has checked that they are in range.
fn str_slice(_: &mut Context<'_>, text: Str<'_>, start: i64, count: i64, step: i64) -> Result<NewStr> {
    match (count, step) {
        (..=0, _) => text.substring(0..0),
        (1, _) | (_, 1) => text.substring(start as usize..(start + count) as usize),
        _ => NewStr::from_code_points((0..count).map(|index| text.at((start + index * step) as usize))),
    }
}

fn str_from_code(_: &mut Context<'_>, code: i64) -> Result<NewStr> {
    match code {
        0..=0x10_ffff => NewStr::from_code(code as u32),
        _ => fail(ErrorKind::ValueError, "chr() arg not in range(0x110000)"),
    }
}

#[cfg(test)]
mod tests {
    use jitpad_ir::Type;

    use super::*;
    use crate::testing::run;
    use crate::{Owned, Shape, live_objects};

    #[test]
    fn results_have_the_least_width() {
        assert_eq!(run(|cx| str_concat(cx, "é€".into(), "😀".into())), "é€😀");
        assert_eq!(run(|cx| str_slice(cx, "a€b😀c".into(), 4, 3, -2)), "cba");
        assert_eq!(run(|cx| str_slice(cx, "a€b😀c".into(), 0, 2, 1)), "a€");
        assert_eq!(run(|cx| str_slice(cx, "€".into(), -1, 0, -1)), "");
        assert_eq!([2, -1].map(|count| run(|cx| str_repeat(cx, "a€".into(), count))), ["a€a€", ""]);
    }

    #[test]
    fn the_separator_goes_between_items_only() {
        let buffer = Owned::zeroed(Shape::of(Type::str()), 3).unwrap();
        // SAFETY: the buffer has room for three strings.
        unsafe { buffer.as_object().data().cast::<[Str<'_>; 2]>().write(["a".into(), "b".into()]) };
        // SAFETY: the first two elements are strings.
        let join = |count| run(|cx| unsafe { str_join(cx, "€".into(), buffer.as_object(), count) });
        assert_eq!([0, 1, 2].map(join), ["", "a", "a€b"]);
    }

    #[test]
    fn a_latin1_character_is_not_allocated() {
        let before = live_objects();
        assert_eq!(run(|cx| str_from_code(cx, 0xe9).inspect(|_| assert_eq!(live_objects(), before))), "é");
        assert_eq!(run(|cx| str_from_code(cx, -1)), "ValueError: chr() arg not in range(0x110000)");
    }

    #[test]
    fn a_huge_string_is_a_memory_error() {
        assert!(run(|cx| str_repeat(cx, "abc".into(), i64::MAX)).starts_with("MemoryError"));
    }
}
