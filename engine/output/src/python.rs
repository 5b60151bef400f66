//! Splits Python source into tokens to colour. The source may be incomplete or invalid, as it is while being typed.

use std::ops::Range;

use ruff_python_ast::PySourceType;
use ruff_python_ast::token::TokenKind;
use ruff_text_size::Ranged;

use crate::highlight::Token;

/// The tokens of `cell`, which together cover all of it.
pub(crate) fn tokens(cell: &str) -> Vec<(Token, Range<usize>)> {
    let parsed = ruff_python_parser::parse_unchecked_source(cell, PySourceType::Python);
    let mut tokens: Vec<(Token, Range<usize>)> = Vec::new();
    let mut previous = TokenKind::Newline;
    let mut end = 0;
    for token in parsed.tokens().iter().filter(|token| !token.range().is_empty()) {
        let mut range = Range::<usize>::from(token.range());
        if range.start < end {
            continue;
        }
        let opens_line = cell[..range.start].rsplit('\n').next().is_some_and(|before| before.trim().is_empty());
        let class = match (previous, token.kind()) {
            (TokenKind::Newline | TokenKind::NonLogicalNewline, TokenKind::Colon | TokenKind::Percent)
            | (_, TokenKind::At)
                if opens_line =>
            {
                // Colour the whole name of a command or a decorator as one token.
                let is_name = |c: char| c.is_alphanumeric() || "-_.%:@".contains(c);
                range.end = cell[range.start..].find(|c| !is_name(c)).map_or(cell.len(), |at| range.start + at);
                Token::Label
            }
            (TokenKind::Def | TokenKind::Class, TokenKind::Name) => Token::Value,
            (_, TokenKind::Name) if cell[range.end..].starts_with('(') => Token::Value,
            (_, TokenKind::Comment) => Token::Comment,
            (_, TokenKind::Int | TokenKind::Float | TokenKind::Complex) => Token::Literal,
            (_, TokenKind::String | TokenKind::FStringStart | TokenKind::FStringMiddle | TokenKind::FStringEnd) => {
                Token::String
            }
            (_, TokenKind::Unknown) if cell[range.clone()].contains(['"', '\'']) => Token::String,
            (_, kind) if kind.is_singleton() => Token::Literal,
            (_, kind) if kind.is_keyword() => Token::Operation,
            _ => Token::Plain,
        };
        tokens.extend((end < range.start).then_some((Token::Plain, end..range.start)));
        previous = token.kind();
        end = range.end;
        tokens.push((class, range));
    }
    tokens.extend((end < cell.len()).then_some((Token::Plain, end..cell.len())));
    tokens
}
