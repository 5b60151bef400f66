//! Questions that an interactive prompt asks about the text typed so far.

use ruff_python_ast::{self as ast, Stmt};
use ruff_python_parser::{LexicalErrorType, ParseErrorType};

use crate::limits;

/// Whether `text` stops in the middle of a statement, so that a prompt should ask for more.
pub fn is_unfinished(text: &str) -> bool {
    let Ok(Err(error)) = limits::check_source(text).map(|()| ruff_python_parser::parse_module(text)) else {
        return false;
    };
    let at_end = usize::from(error.location.end()) >= text.trim_end().len();
    match error.error {
        ParseErrorType::Lexical(LexicalErrorType::Eof) => true,
        ParseErrorType::Lexical(LexicalErrorType::UnclosedStringError) => {
            let string = text[error.location.start().into()..].trim_start_matches(char::is_alphabetic);
            string.starts_with("\"\"\"") || string.starts_with("'''")
        }
        ParseErrorType::Lexical(LexicalErrorType::FStringError(error)) => error.to_string().contains("triple"),
        ParseErrorType::OtherError(message) => {
            let wants_more = ["indented block", "after decorator", "after `try` block"];
            at_end && wants_more.iter().any(|words| message.contains(words))
        }
        _ => false,
    }
}

/// Whether the last statement has a block, which further lines could extend.
pub fn ends_in_block(text: &str) -> bool {
    use Stmt::{ClassDef, For, FunctionDef, If, Match, Try, While, With};
    if limits::check_source(text).is_err() {
        return false;
    }
    let parsed = ruff_python_parser::parse_unchecked_source(text, ast::PySourceType::Python);
    matches!(
        parsed.suite().last(),
        Some(FunctionDef(_) | ClassDef(_) | For(_) | While(_) | If(_) | With(_) | Try(_) | Match(_))
    )
}

/// Whether `text` has no syntax error.
pub fn is_valid(text: &str) -> bool {
    limits::check_source(text).is_ok() && ruff_python_parser::parse_module(text).is_ok()
}
