//! Where some source comes from, and where the code made from it goes.

use jitpad_ir::{Attrs, Diagnostic, ErrorKind, FileId, Function, Name, SourceMap, Span};
use ruff_python_ast as ast;
use ruff_python_ast::token::TokenKind;
use ruff_python_parser::{LexicalErrorType, ParseErrorType};
use ruff_text_size::{Ranged, TextRange};

use crate::{Codes, limits};

/// The module that is being translated. Its methods are the crate's entry points.
pub struct Origin<'a> {
    pub(crate) module: Name,
    /// The source file. The prelude has none, so no traceback ever points into it.
    pub(crate) file: Option<(FileId, &'a mut SourceMap)>,
    pub(crate) library: Option<LibraryModule>,
    pub(crate) codes: &'a mut Codes,
}

/// The settings that apply to all the code of one prelude module.
#[derive(Clone, Copy)]
pub struct LibraryModule {
    pub attrs: Attrs,
    /// Runs on each finished body. The library always has the default pipeline, so its untyped passes can run once for
    /// all specialisations.
    pub prepare: fn(&mut Function),
}

impl<'a> Origin<'a> {
    /// The origin of user code in a cell or a file.
    pub fn file(module: Name, file: FileId, sources: &'a mut SourceMap, codes: &'a mut Codes) -> Origin<'a> {
        Origin { module, file: Some((file, sources)), library: None, codes }
    }

    /// The origin of code in a prelude module.
    pub fn library(module: Name, library: LibraryModule, codes: &'a mut Codes) -> Origin<'a> {
        Origin { module, file: None, library: Some(library), codes }
    }

    /// The origin of code that a host has generated, which belongs to no file and has no globals.
    pub fn generated(codes: &'a mut Codes) -> Origin<'a> {
        Origin { module: "<host>".into(), file: None, library: None, codes }
    }

    pub(crate) fn span(&self, range: TextRange) -> Option<Span> {
        let (file, _) = self.file.as_ref()?;
        Some(Span { file: *file, start: range.start().into(), end: range.end().into() })
    }

    pub(crate) fn parse(&self, text: &str) -> Result<ast::Suite, Diagnostic> {
        if self.file.is_some() {
            limits::check_source(text)?;
        }
        let parsed = ruff_python_parser::parse_module(text).map_err(|error| {
            if let Some(bracket) = unclosed_bracket(text, error.location) {
                let message = format!("'{}' was never closed", &text[bracket]);
                return Diagnostic::new(ErrorKind::SyntaxError, message).at(self.span(bracket));
            }
            let is_indentation = matches!(
                error.error,
                ParseErrorType::UnexpectedIndentation | ParseErrorType::Lexical(LexicalErrorType::IndentationError)
            );
            let kind = if is_indentation { ErrorKind::IndentationError } else { ErrorKind::SyntaxError };
            Diagnostic::new(kind, error.error.to_string()).at(self.span(error.location))
        })?;
        Ok(parsed.into_suite())
    }
}

/// The innermost bracket that is never closed, if the parser stumbled only on a later line or at the end of the text.
/// Python blames that bracket too.
fn unclosed_bracket(text: &str, error: TextRange) -> Option<TextRange> {
    let mut open = Vec::new();
    for token in ruff_python_parser::parse_unchecked_source(text, ast::PySourceType::Python).tokens() {
        match token.kind() {
            TokenKind::Lpar | TokenKind::Lsqb | TokenKind::Lbrace => open.push(token.range()),
            TokenKind::Rpar | TokenKind::Rsqb | TokenKind::Rbrace => _ = open.pop(),
            // An unclosed string has swallowed any bracket that follows it on its line.
            TokenKind::Unknown if text[token.range()].contains(['"', '\'']) => return None,
            _ => {}
        }
    }
    let bracket = open.into_iter().rfind(|bracket| bracket.end() <= error.start())?;
    let is_later = text[TextRange::new(bracket.end(), error.start())].contains('\n');
    (is_later || text[error.start().into()..].trim().is_empty()).then_some(bracket)
}
