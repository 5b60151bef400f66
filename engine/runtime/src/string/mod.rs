//! Strings, laid out as in PEP 393: each code point takes 1, 2 or 4 bytes, the least that fits them all. Equal strings
//! therefore have equal bytes.

pub(crate) mod build;
pub(crate) mod bytes;
pub(crate) mod case;
mod exceptions;
pub(crate) mod repr;
pub(crate) mod search;
pub(crate) mod split;
pub(crate) mod unicode;

use std::borrow::Cow;
use std::fmt;
use std::iter::repeat_n;
use std::sync::{LazyLock, Mutex, PoisonError};

use jitpad_abi::Header;
use jitpad_ir::Name;
use rustc_hash::FxHashMap;

use crate::{Object, Owned, Result, Shape};

/// The shapes of ASCII, Latin-1, two-byte and four-byte strings.
static SHAPES: [Shape; 4] = [Shape::text(1), Shape::text(1), Shape::text(2), Shape::text(4)];

/// A borrowed string object, which something else keeps alive for `'a`.
///
/// ```compile_fail,E0597
/// use jitpad_runtime::Str;
/// let text = {
///     let owned = Str::allocate("gone").unwrap();
///     Str::of(owned.as_object()).unwrap().to_str()
/// };
/// ```
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Str<'a>(Object<'a>);

/// An owned string, as a routine returns it.
pub(crate) struct NewStr(Owned);

/// A string that nothing else refers to yet, so that its code points may still be written.
struct StrBuilder(Owned);

impl<'a> Str<'a> {
    /// Allocates a string object with this text.
    pub fn allocate(text: &str) -> Result<Owned> {
        NewStr::from_text(text).map(|string| string.0)
    }

    /// A new string with one character for each byte, which is how the prelude holds `bytes`.
    pub fn from_bytes(bytes: &[u8]) -> Result<Owned> {
        NewStr::from_latin1(bytes).map(NewStr::into_owned)
    }

    /// Returns `None` if the object is not a string.
    pub fn of(object: Object<'a>) -> Option<Str<'a>> {
        object.is_text().then_some(Str(object))
    }

    /// Whether the string has half of a UTF-16 pair, which Python's strings may hold and Rust's may not.
    pub fn has_surrogates(&self) -> bool {
        self.0.width() > 1 && self.code_points().any(|code| char::from_u32(code).is_none())
    }

    /// The address of the immortal string with this text.
    pub fn constant(text: Name) -> usize {
        static CONSTANTS: LazyLock<Mutex<FxHashMap<Name, usize>>> = LazyLock::new(Mutex::default);
        let make = || NewStr::from_text(&text).expect("a constant fits in memory").0.into_immortal().address();
        *CONSTANTS.lock().unwrap_or_else(PoisonError::into_inner).entry(text).or_insert_with(make)
    }

    pub(crate) fn object(self) -> Object<'a> {
        self.0
    }

    /// The address that [`Str::constant`] gave, if this is such a string.
    pub fn constant_address(self) -> Option<usize> {
        self.0.is_immortal().then(|| self.0.address())
    }

    /// The bytes of a string object for a device, where nothing is counted or freed.
    pub fn image(text: &str) -> Vec<u8> {
        let string = NewStr::from_text(text).expect("a constant fits in memory");
        let string = Str(string.0.as_object());
        let mut image = vec![0; Header::SIZE as usize];
        for (offset, word) in [(Header::LENGTH, string.0.length()), (Header::WIDTH, string.0.width())] {
            image[offset as usize..][..8].copy_from_slice(&word.to_le_bytes());
        }
        image.extend(string.bytes());
        image
    }

    pub(crate) fn len(self) -> usize {
        self.0.length()
    }

    pub(crate) fn is_ascii(self) -> bool {
        self.0.has_shape(&SHAPES[0])
    }

    pub fn bytes(self) -> &'a [u8] {
        // SAFETY: a string's elements are initialised, and never change once it has been built.
        unsafe { std::slice::from_raw_parts(self.0.data(), self.len() * self.0.width()) }
    }

    /// The string's characters. Surrogates, which Python allows in a string, read as U+FFFD.
    pub(crate) fn chars(&self) -> impl DoubleEndedIterator<Item = char> + Clone {
        self.code_points().map(|code| char::from_u32(code).unwrap_or(char::REPLACEMENT_CHARACTER))
    }

    pub(crate) fn code_points(&self) -> impl DoubleEndedIterator<Item = u32> + ExactSizeIterator + Clone {
        (0..self.len()).map(|index| self.at(index))
    }

    pub(crate) fn at(self, index: usize) -> u32 {
        let bytes = self.bytes();
        match self.0.width() {
            1 => bytes[index].into(),
            2 => u16::from_le_bytes(bytes.as_chunks().0[index]).into(),
            _ => u32::from_le_bytes(bytes.as_chunks().0[index]),
        }
    }

    pub fn to_str(self) -> Cow<'a, str> {
        match str::from_utf8(self.bytes()) {
            Ok(text) if self.0.width() == 1 && text.is_ascii() => text.into(),
            _ => self.chars().collect(),
        }
    }
}

impl StrBuilder {
    /// Allocates a string of the narrowest shape that fits `bits`, which is the bitwise or of all its code points.
    fn zeroed(length: usize, bits: u32) -> Result<StrBuilder> {
        Owned::zeroed(&SHAPES[[0x7f, 0xff, 0xffff].partition_point(|&most| most < bits)], length).map(StrBuilder)
    }

    fn bytes_mut(&mut self) -> &mut [u8] {
        let object = self.0.as_object();
        // SAFETY: this is the size of the elements, and nothing else reads a string while it is being built.
        unsafe { std::slice::from_raw_parts_mut(object.data(), object.length() * object.width()) }
    }

    fn write(&mut self, at: usize, codes: impl Iterator<Item = u32>) {
        let width = self.0.as_object().width();
        for (unit, code) in self.bytes_mut()[at * width..].chunks_exact_mut(width).zip(codes) {
            match unit {
                [byte] => *byte = code as u8,
                _ => unit.copy_from_slice(&code.to_le_bytes()[..width]),
            }
        }
    }

    /// The code points, with `left` copies of `fill` before them and `right` copies after.
    fn padded(codes: impl Iterator<Item = u32> + Clone, fill: u32, left: usize, right: usize) -> Result<StrBuilder> {
        let padding = left.saturating_add(right);
        let start = (padding, if padding > 0 { fill } else { 0 });
        let (length, bits) = codes.clone().fold(start, |(length, bits), code| (length.saturating_add(1), bits | code));
        let mut string = StrBuilder::zeroed(length, bits)?;
        string.write(0, repeat_n(fill, left));
        string.write(left, codes);
        string.write(length - right, repeat_n(fill, right));
        Ok(string)
    }

    fn finish(self) -> NewStr {
        NewStr(self.0)
    }
}

impl NewStr {
    pub(crate) fn into_owned(self) -> Owned {
        self.0
    }

    pub(crate) fn constant(text: &str) -> NewStr {
        // SAFETY: a constant is never freed.
        NewStr(unsafe { Object::at(Str::constant(Name::new(text))) }.expect("it is not null").into())
    }

    pub(crate) fn from_latin1(bytes: &[u8]) -> Result<NewStr> {
        let mut string = StrBuilder::zeroed(bytes.len(), if bytes.is_ascii() { 0x7f } else { 0xff })?;
        string.bytes_mut().copy_from_slice(bytes);
        Ok(string.finish())
    }

    pub(crate) fn from_text(text: &str) -> Result<NewStr> {
        if text.is_ascii() {
            NewStr::from_latin1(text.as_bytes())
        } else {
            NewStr::from_code_points(text.chars().map(u32::from))
        }
    }

    pub(crate) fn from_code_points(codes: impl Iterator<Item = u32> + Clone) -> Result<NewStr> {
        NewStr::padded(codes, 0, 0, 0)
    }

    /// The code points, with `left` copies of `fill` before them and `right` copies after.
    pub(crate) fn padded(
        codes: impl Iterator<Item = u32> + Clone,
        fill: u32,
        left: usize,
        right: usize,
    ) -> Result<NewStr> {
        StrBuilder::padded(codes, fill, left, right).map(StrBuilder::finish)
    }
}

/// Takes another count on the same string.
impl From<Str<'_>> for NewStr {
    fn from(text: Str<'_>) -> NewStr {
        NewStr(text.0.into())
    }
}

impl fmt::Display for Str<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.to_str())
    }
}

#[cfg(test)]
impl From<&str> for Str<'static> {
    fn from(text: &str) -> Self {
        Str(NewStr::from_text(text).unwrap().0.into_immortal())
    }
}

#[cfg(test)]
impl fmt::Display for NewStr {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let object = self.0.as_object();
        let text = Str(object).to_string();
        assert_eq!(Str::from(&*text).0.width(), object.width(), "{text} is wider than it needs to be");
        f.write_str(&text)
    }
}
