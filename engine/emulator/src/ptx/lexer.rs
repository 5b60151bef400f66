//! Splits PTX into tokens, one at a time.

use super::Literal;

/// A token is a word (with its dots: `ld.global.f32`, `%tid.x`, `1.5`), a quoted string or one other character.
pub struct Lexer<'a> {
    rest: &'a str,
    /// The current token, which is empty at the end of the text.
    token: &'a str,
    line: u32,
}

impl<'a> Lexer<'a> {
    pub fn new(text: &'a str) -> Self {
        let mut lexer = Self { rest: text.trim_end_matches('\0'), token: "", line: 1 };
        lexer.advance();
        lexer
    }

    pub fn peek(&self) -> &'a str {
        self.token
    }

    /// The line of the token that [`Lexer::peek`] shows.
    pub fn line(&self) -> u32 {
        self.line
    }

    pub fn advance(&mut self) -> &'a str {
        self.skip_blanks();
        let (next, rest) = self.rest.split_at(token_length(self.rest));
        self.rest = rest;
        std::mem::replace(&mut self.token, next)
    }

    fn skip_blanks(&mut self) {
        loop {
            let rest = self.rest;
            let length = if rest.starts_with("//") {
                rest.find('\n').unwrap_or(rest.len())
            } else if let Some(comment) = rest.strip_prefix("/*") {
                comment.find("*/").map_or(rest.len(), |end| end + 4)
            } else {
                rest.len() - rest.trim_ascii_start().len()
            };
            if length == 0 {
                return;
            }
            self.line += rest[..length].bytes().filter(|&byte| byte == b'\n').count() as u32;
            self.rest = &rest[length..];
        }
    }
}

fn token_length(text: &str) -> usize {
    let bytes = text.as_bytes();
    if let Some(string) = text.strip_prefix('"') {
        return string.find(['"', '\n']).map_or(text.len(), |end| end + 1 + usize::from(bytes[end + 1] == b'"'));
    }
    let is_exponent_next = |end: usize| {
        let mantissa = text[..end].strip_suffix(['e', 'E']).unwrap_or("");
        !mantissa.is_empty() && mantissa.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.')
    };
    let mut end = 0;
    loop {
        end += match bytes[end..] {
            [b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'_' | b'$' | b'%' | b'.', ..] => 1,
            [b':', b':', ..] => 2,
            [b'+' | b'-', ..] if is_exponent_next(end) => 1,
            _ if end == 0 => return text.chars().next().map_or(0, char::len_utf8),
            _ => return end,
        };
    }
}

pub fn is_name(token: &str) -> bool {
    token.starts_with(|first: char| first.is_ascii_alphabetic() || "_$%".contains(first))
}

pub fn literal(token: &str) -> Option<Literal> {
    let integer =
        |digits: &str, radix| u64::from_str_radix(digits.trim_end_matches('U'), radix).ok().map(Literal::Integer);
    match token.as_bytes() {
        [b'0', b'x' | b'X', ..] => integer(&token[2..], 16),
        [b'0', b'b' | b'B', ..] => integer(&token[2..], 2),
        [b'0', b'f' | b'F', ..] => u32::from_str_radix(&token[2..], 16).ok().map(Literal::F32),
        [b'0', b'd' | b'D', ..] => u64::from_str_radix(&token[2..], 16).ok().map(Literal::F64),
        [b'0'..=b'9', ..] if token.contains(['.', 'e', 'E']) => token.parse().ok().map(f64::to_bits).map(Literal::F64),
        [b'0', ..] => integer(token, 8),
        [b'1'..=b'9', ..] => integer(token, 10),
        _ => (token == "WARP_SZ").then_some(Literal::Integer(32)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_keep_their_dots_and_comments_vanish() {
        let mut lexer = Lexer::new("@!%p1 ld.shared::cta.f32 /* a\n b */ [%r1+-4], 1e-3; // c\n\"x y\" é");
        let tokens: Vec<_> = std::iter::from_fn(|| Some(lexer.advance()).filter(|token| !token.is_empty())).collect();
        assert_eq!(tokens.join("|"), "@|!|%p1|ld.shared::cta.f32|[|%r1|+|-|4|]|,|1e-3|;|\"x y\"|é");
        assert_eq!(lexer.line(), 3);
    }

    #[test]
    fn literals_in_every_base() {
        for text in ["255", "0xFF", "0377", "0b11111111", "255U"] {
            assert_eq!(literal(text), Some(Literal::Integer(255)), "{text}");
        }
        assert_eq!(literal("0f3F800000"), Some(Literal::F32(1f32.to_bits())));
        assert_eq!(literal("0.5"), Some(Literal::F64(0.5f64.to_bits())));
        assert_eq!(literal("18446744073709551616"), None);
    }
}
