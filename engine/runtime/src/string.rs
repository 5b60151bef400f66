//! Strings, laid out as in PEP 393: each code point takes 1, 2 or 4 bytes, the least that fits them all. Equal strings
//! therefore have equal bytes.

use std::borrow::Cow;
use std::fmt;
use std::sync::{LazyLock, Mutex, PoisonError};

use jitpad_ir::{Name, Type};
use rustc_hash::FxHashMap;

use crate::routine::{Abi, Returned, routines};
use crate::{Context, Header, Object, Owned, Result, Shape};

routines![str_concat];

static SHAPES: [Shape; 3] = [Shape::plain(1), Shape::plain(2), Shape::plain(4)];

/// A string that someone else keeps alive.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Str(Object);

/// A string that a routine has made.
pub(crate) struct NewStr(Owned);

impl Str {
    /// The address of the immortal string with this text.
    pub fn constant(text: Name) -> usize {
        static CONSTANTS: LazyLock<Mutex<FxHashMap<Name, usize>>> = LazyLock::new(Mutex::default);
        let make = || NewStr::from_text(&text).expect("a constant fits in memory").0.into_immortal().address();
        *CONSTANTS.lock().unwrap_or_else(PoisonError::into_inner).entry(text).or_insert_with(make)
    }

    /// The bytes of a string object for a device, where nothing is counted or freed.
    pub fn image(text: &str) -> Vec<u8> {
        let string = NewStr::from_text(text).expect("a constant fits in memory");
        let mut image = vec![0; Header::SIZE as usize];
        for (offset, word) in [(Header::LENGTH, string.0.length()), (Header::WIDTH, string.0.width())] {
            image[offset as usize..][..8].copy_from_slice(&word.to_le_bytes());
        }
        image.extend(Str(*string.0).bytes());
        image
    }

    pub(crate) fn len(self) -> usize {
        self.0.length()
    }

    pub(crate) fn bytes(&self) -> &[u8] {
        // SAFETY: a string's elements are initialised and never change.
        unsafe { std::slice::from_raw_parts(self.0.data(), self.len() * self.0.width()) }
    }

    /// Surrogates, which Python allows in a string, read as U+FFFD.
    pub(crate) fn chars(&self) -> impl DoubleEndedIterator<Item = char> + Clone {
        self.code_points().map(|code| char::from_u32(code).unwrap_or(char::REPLACEMENT_CHARACTER))
    }

    pub(crate) fn code_points(&self) -> impl DoubleEndedIterator<Item = u32> + ExactSizeIterator + Clone {
        let unit = |bytes: &[u8]| bytes.iter().rev().fold(0, |code, &byte| code << 8 | u32::from(byte));
        self.bytes().chunks_exact(self.0.width()).map(unit)
    }

    pub fn to_str(&self) -> Cow<'_, str> {
        match str::from_utf8(self.bytes()) {
            Ok(text) if self.0.width() == 1 && text.is_ascii() => text.into(),
            _ => self.chars().collect(),
        }
    }
}

impl NewStr {
    pub(crate) fn from_text(text: &str) -> Result<NewStr> {
        NewStr::from_code_points(text.chars().map(u32::from))
    }

    pub(crate) fn from_code_points(codes: impl Iterator<Item = u32> + Clone) -> Result<NewStr> {
        let (length, all_bits) = codes.clone().fold((0, 0), |(length, bits), code| (length + 1, bits | code));
        let string = Owned::zeroed(&SHAPES[usize::from(all_bits > 0xff) + usize::from(all_bits > 0xffff)], length)?;
        let width = string.width();
        // SAFETY: the object is new, and this is the size of its elements.
        let bytes = unsafe { std::slice::from_raw_parts_mut(string.data(), length * width) };
        for (unit, code) in bytes.chunks_exact_mut(width).zip(codes) {
            unit.copy_from_slice(&code.to_le_bytes()[..width]);
        }
        Ok(NewStr(string))
    }
}

impl fmt::Display for Str {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.to_str())
    }
}

impl Abi for Str {
    fn ty() -> Type {
        Type::str()
    }
}

impl Returned for NewStr {
    type Raw = Object;

    fn ty() -> Type {
        Type::str()
    }

    fn into_raw(self) -> Result<Object> {
        Ok(self.0.into_object())
    }
}

impl Returned for String {
    type Raw = Object;

    fn ty() -> Type {
        Type::str()
    }

    fn into_raw(self) -> Result<Object> {
        NewStr::from_text(&self)?.into_raw()
    }
}

fn str_concat(_: &mut Context<'_>, left: Str, right: Str) -> Result<NewStr> {
    NewStr::from_code_points(left.code_points().chain(right.code_points()))
}
