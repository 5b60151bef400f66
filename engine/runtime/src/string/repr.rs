//! Formats strings as Python literals.

use super::{Str, unicode};
use crate::binding::routines;
use crate::{Context, Result};

routines![str_repr, str_ascii];

const MAX_ESCAPE_LENGTH: usize = r"\U0010ffff".len();

impl Str<'_> {
    pub(crate) fn repr(self) -> String {
        let has = |quote: char| self.chars().any(|c| c == quote);
        let quote = if has('\'') && !has('"') { '"' } else { '\'' };
        let mut literal = String::from(quote);
        for (code, c) in self.code_points().zip(self.chars()) {
            match c {
                '\n' | '\r' | '\t' | '\\' => literal.extend(c.escape_default()),
                _ if c == quote => literal.extend(['\\', c]),
                _ if unicode::is_printable(code) => literal.push(c),
                _ => literal += &escape(code),
            }
        }
        literal.push(quote);
        literal
    }
}

fn escape(code: u32) -> String {
    match code {
        ..=0xff => format!("\\x{code:02x}"),
        0x100..=0xffff => format!("\\u{code:04x}"),
        _ => format!("\\U{code:08x}"),
    }
}

fn str_repr(_: &mut Context<'_>, text: Str<'_>) -> Result<String> {
    crate::memory::require(text.len() * MAX_ESCAPE_LENGTH)?;
    Ok(text.repr())
}

/// Escapes the characters that are not ASCII. `ascii(x)` is this applied to `repr(x)`.
fn str_ascii(_: &mut Context<'_>, text: Str<'_>) -> Result<String> {
    crate::memory::require(text.len() * MAX_ESCAPE_LENGTH)?;
    Ok(text.code_points().map(|code| if code < 0x80 { char::from(code as u8).into() } else { escape(code) }).collect())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::run;

    #[test]
    fn quotes_and_escapes_are_pythons() {
        assert_eq!(Str::from("it's").repr(), r#""it's""#);
        assert_eq!(Str::from("'\"\\\n\0é\u{a0}\u{200b}😀").repr(), r#"'\'"\\\n\x00é\xa0\u200b😀'"#);
        assert_eq!(run(|cx| str_ascii(cx, "'é€😀'".into())), r"'\xe9\u20ac\U0001f600'");
    }
}
