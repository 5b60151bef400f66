//! Splits a line of IR into tokens to colour. jitpad's IR, CLIF, LLVM IR, PTX and assembly look enough alike that one
//! set of rules serves them all.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Token {
    Plain,
    Comment,
    /// An instruction's name, or the keyword that opens a declaration.
    Operation,
    /// An SSA value or a register.
    Value,
    /// A block or a symbol.
    Label,
    /// A number, or another constant that is not text.
    Literal,
    String,
}

/// The tokens of `line`, which together cover all of it.
pub(crate) fn tokens(line: &str) -> impl Iterator<Item = (Token, &str)> {
    let mut rest = line;
    let mut wants_operation = true;
    std::iter::from_fn(move || {
        let first = rest.chars().next()?;
        let (token, length) = if ["; ", "# ", "//"].iter().any(|start| rest.starts_with(start)) {
            (Token::Comment, rest.len())
        } else if first == '"' || first == '\'' {
            (Token::String, quoted_length(rest, first))
        } else if is_word(first) {
            let length = rest.find(|c| !is_word(c)).unwrap_or(rest.len());
            let opens_line = line.len() == rest.len();
            let token = match classify(&rest[..length]) {
                Token::Plain if opens_line && rest[length..].starts_with(':') => Token::Label,
                Token::Plain if wants_operation => Token::Operation,
                token => token,
            };
            // In a block header, the next word is a type and not an operation.
            wants_operation &= token != Token::Operation && !(opens_line && token == Token::Label);
            (token, length)
        } else {
            // In a typed instruction, `v1: int64 = add v2, v3`, a type follows `:` and the operation follows `=`.
            match first {
                ':' => wants_operation = false,
                '=' => {
                    wants_operation = line.starts_with([' ', '\t']) && line.find('=') == Some(line.len() - rest.len())
                }
                _ => {}
            }
            (Token::Plain, first.len_utf8())
        };
        let text;
        (text, rest) = rest.split_at(length);
        Some((token, text))
    })
}

fn is_word(c: char) -> bool {
    c.is_alphanumeric() || "_.%@$".contains(c)
}

fn classify(word: &str) -> Token {
    let is_numbered = |prefix| word.strip_prefix(prefix).is_some_and(|number: &str| number.parse::<u32>().is_ok());
    if word.starts_with(|c: char| c.is_ascii_digit()) {
        Token::Literal
    } else if word.trim_start_matches('@').starts_with('%') || is_numbered("v") {
        Token::Value
    } else if word.starts_with(['@', '$']) || word.starts_with(".L") || is_numbered("block") {
        Token::Label
    } else {
        Token::Plain
    }
}

/// The length of the quoted string at the start of `text`, or of all `text` if the string is not closed.
fn quoted_length(text: &str, quote: char) -> usize {
    let mut chars = text.char_indices().skip(1);
    while let Some((at, c)) = chars.next() {
        if c == quote {
            return at + 1;
        }
        if c == '\\' {
            chars.next();
        }
    }
    text.len()
}
