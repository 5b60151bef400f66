//! Converts between text and bytes. The prelude holds bytes as a string with one character for each.
//!
//! An encoding is given as its `limit`: the greatest code point of a single-byte encoding, or 0 for UTF-8.

use jitpad_ir::{Diagnostic, ErrorKind};

use super::NewStr;
use crate::binding::routines;
use crate::{Context, Object, Result, Str};

routines! {
    safe [str_encode, bytes_decode]
    unsafe [bytes_from_buffer(context, buffer, count)]
}

fn fits(text: Str<'_>, limit: i64) -> bool {
    text.is_ascii() || text.code_points().all(|code| i64::from(code) <= limit)
}

fn str_encode(_: &mut Context<'_>, text: Str<'_>, limit: i64) -> Result<NewStr> {
    if fits(text, limit) {
        NewStr::from_latin1(text.bytes())
    } else if limit == 0 && !text.has_surrogates() {
        NewStr::from_latin1(text.to_str().as_bytes())
    } else {
        Err(Diagnostic::paraphrase(ErrorKind::UnicodeEncodeError, "the encoding lacks one of the text's characters"))
    }
}

fn bytes_decode(_: &mut Context<'_>, bytes: Str<'_>, limit: i64) -> Result<NewStr> {
    let invalid = |cause: String| Diagnostic::paraphrase(ErrorKind::UnicodeDecodeError, cause);
    if limit == 0 {
        NewStr::from_text(str::from_utf8(bytes.bytes()).map_err(|error| invalid(error.to_string()))?)
    } else if fits(bytes, limit) {
        NewStr::from_latin1(bytes.bytes())
    } else {
        Err(invalid("a byte is not ASCII".into()))
    }
}

/// # Safety
/// The buffer holds at least `count` bytes of numbers.
unsafe fn bytes_from_buffer(_: &mut Context<'_>, buffer: Object<'_>, count: i64) -> Result<NewStr> {
    // SAFETY: guaranteed by the caller.
    NewStr::from_latin1(unsafe { std::slice::from_raw_parts(buffer.data().cast::<u8>(), count as usize) })
}
