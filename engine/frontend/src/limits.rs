//! How large a program may be. Each limit is far above real use, and stops what would exhaust the stack, the memory or
//! the user's patience. `docs/guarantees.md` lists them.

use jitpad_ir::Diagnostic;
use ruff_python_ast::token::TokenKind;
use ruff_python_parser::{Mode, lexer};

const MAX_SOURCE_BYTES: usize = 16 << 20;
/// These two are CPython's.
const MAX_BRACKETS: usize = 200;
const MAX_INDENTS: usize = 100;
/// On the way from a statement down to one operand, which is what makes a syntax tree deep.
const MAX_OPERATORS: usize = 5000;
/// Of one function or top-level statement, before inference.
pub const MAX_INSTRUCTIONS: usize = 500_000;

/// Looks at the tokens alone, since building or dropping a tree that is too deep would overflow the stack.
pub fn check_source(text: &str) -> Result<(), Diagnostic> {
    use TokenKind as Token;
    if text.len() > MAX_SOURCE_BYTES {
        return Err(Diagnostic::over_limit("the source has", MAX_SOURCE_BYTES >> 20, "MiB"));
    }
    /// What is open in one pair of brackets. A comma ends its operators, but not a lambda's parameters.
    #[derive(Default)]
    struct Level {
        operators: usize,
        lambdas: usize,
        /// Of the deepest brackets that have closed since the last comma, and before it.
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
                (level.operators, level.inner) = (level.operators + 1, level.inner.max(depth));
            }
            Token::Newline | Token::Semi => level = Level::default(),
            Token::Comma if level.lambdas == 0 => {
                level = Level { deepest: level.deepest.max(level.operators + level.inner), ..Level::default() }
            }
            Token::Lambda => (level.lambdas, level.operators) = (level.lambdas + 1, level.operators + 1),
            Token::Colon => level.lambdas = level.lambdas.saturating_sub(1),
            token => level.operators += usize::from(token.is_operator() || token.is_non_soft_keyword()),
        }
        match () {
            _ if indents > MAX_INDENTS => return Err(Diagnostic::over_limit("blocks nest", MAX_INDENTS, "deep")),
            _ if outer.len() > MAX_BRACKETS => {
                return Err(Diagnostic::over_limit("brackets nest", MAX_BRACKETS, "deep"));
            }
            _ if level.operators + level.inner > MAX_OPERATORS => {
                return Err(Diagnostic::over_limit("an expression chains", MAX_OPERATORS, "operators"));
            }
            _ => {}
        }
    }
}
