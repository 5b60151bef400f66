//! Limits on the size of a program. Each is far above real use, and prevents a stack overflow, running out of memory or
//! an endless compilation. `docs/guarantees.md` lists them.

use jitpad_ir::Diagnostic;
use ruff_python_ast::token::TokenKind;
use ruff_python_parser::{Mode, lexer};

const MAX_SOURCE_BYTES: usize = 16 << 20;
/// The limits on nested brackets and indentation are the same as CPython's.
const MAX_BRACKETS: usize = 200;
const MAX_INDENTS: usize = 100;
/// The most operators between a statement and any one operand. This bounds the depth of the syntax tree.
const MAX_OPERATORS: usize = 5000;
/// The most untyped instructions in one function or top-level statement.
pub const MAX_INSTRUCTIONS: usize = 500_000;

/// Checks source text against the limits. It looks only at tokens, because building or dropping a syntax tree that is
/// too deep would overflow the stack.
pub fn check_source(text: &str) -> Result<(), Diagnostic> {
    use TokenKind as Token;
    if text.len() > MAX_SOURCE_BYTES {
        return Err(Diagnostic::over_limit("the source has", MAX_SOURCE_BYTES >> 20, "MiB"));
    }
    /// The counts within one pair of brackets. A comma resets them, unless it separates a lambda's parameters.
    #[derive(Default)]
    struct Level {
        operators: usize,
        lambdas: usize,
        /// The depth of the deepest brackets closed since the last comma. `deepest` is the greatest depth before it.
        inner: usize,
        deepest: usize,
    }
    let mut tokens = lexer::lex(text, Mode::Module);
    let mut indents = 0_usize;
    let mut level = Level::default();
    let mut outer = Vec::new();
    loop {
        match tokens.next_token() {
            Token::EndOfFile => return Ok(()),
            Token::Indent => indents += 1,
            Token::Dedent => indents = indents.saturating_sub(1),
            Token::Lpar | Token::Lsqb | Token::Lbrace => outer.push(std::mem::take(&mut level)),
            Token::Rpar | Token::Rsqb | Token::Rbrace => {
                let depth = level.deepest.max(level.operators + level.inner);
                level = outer.pop().unwrap_or_default();
                level.operators += 1;
                level.inner = level.inner.max(depth);
            }
            Token::Newline | Token::Semi => level = Level::default(),
            Token::Comma if level.lambdas == 0 => {
                level = Level { deepest: level.deepest.max(level.operators + level.inner), ..Level::default() }
            }
            Token::Lambda => {
                level.lambdas += 1;
                level.operators += 1;
            }
            Token::Colon => level.lambdas = level.lambdas.saturating_sub(1),
            token => level.operators += usize::from(token.is_operator() || token.is_non_soft_keyword()),
        }
        if indents > MAX_INDENTS {
            return Err(Diagnostic::over_limit("blocks nest", MAX_INDENTS, "deep"));
        }
        if outer.len() > MAX_BRACKETS {
            return Err(Diagnostic::over_limit("brackets nest", MAX_BRACKETS, "deep"));
        }
        if level.operators + level.inner > MAX_OPERATORS {
            return Err(Diagnostic::over_limit("an expression chains", MAX_OPERATORS, "operators"));
        }
    }
}
