//! Python's syntax tree to untyped IR.
//!
//! Variables become `get_local` and `set_local`, for the `ssa` pass to remove. Nearly all other syntax becomes
//! `py.NAME`, which inference resolves to a rule of its own or to a function of the prelude's `_syntax` module.

mod builder;
mod comprehensions;
mod exceptions;
mod expressions;
mod functions;
mod hosted;
mod large_ints;
mod literals;
mod patterns;
mod scope;
mod statements;

use std::rc::Rc;

use jitpad_ir::{CodeId, Diagnostic, ErrorKind, FileId, Function, Name, SourceMap, Span};
use ruff_python_ast::{self as ast, Stmt};
use ruff_python_parser::{LexicalErrorType, ParseErrorType};
use ruff_text_size::{Ranged, TextRange};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::limits;
use builder::Builder;
pub use hosted::{Defined, Definition, LoopDefinition};

/// A `def`, a `lambda`, a generator expression or a top-level statement.
pub struct Code {
    pub name: Name,
    /// With the functions around it, as `__qualname__` has it.
    pub qualified_name: Name,
    pub module: Name,
    pub kind: CodeKind,
    pub span: Option<Span>,
    pub params: Vec<Param>,
    /// Its parameters are the function value itself, and then `params`. The prelude's has been through the untyped passes.
    pub body: Function,
    pub is_generator: bool,
    /// Whether its `def` or `lambda` may run more than once, and so make functions that only identity tells apart.
    pub is_repeated: bool,
    pub doc: Option<String>,
}

impl Code {
    /// Whether it is a generator that answers a request to clean up and end.
    pub fn can_be_closed(&self) -> bool {
        self.body.insts().any(|inst| self.body[inst].op == jitpad_ir::Op::Apply("resumed".into()))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CodeKind {
    Statement,
    User,
    Prelude,
}

#[derive(Clone, Copy)]
pub struct Param {
    pub name: Name,
    pub kind: ParamKind,
    /// Where in the function's environment its default is.
    pub default: Option<usize>,
    /// Annotated `Literal` in the prelude: a constant argument stays one, at the cost of a specialisation per value.
    pub keeps_constant: bool,
    /// Annotated `spread` in the prelude: it takes `*items` of any length, as one record.
    pub takes_spread: bool,
    /// Named as one of NumPy's shapes, so that the prelude gets a tuple for a list.
    pub is_shape: bool,
}

impl Param {
    pub fn is_positional(&self) -> bool {
        matches!(self.kind, ParamKind::PositionalOnly | ParamKind::Either)
    }

    /// One without a default or any of the prelude's marks.
    fn plain(name: Name) -> Param {
        Param {
            name,
            kind: ParamKind::Either,
            default: None,
            keeps_constant: false,
            takes_spread: false,
            is_shape: false,
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ParamKind {
    PositionalOnly,
    Either,
    /// `*args`
    Rest,
    KeywordOnly,
    /// `**kwargs`
    Keywords,
}

/// Ids are never reused, so one whose code has been swept cannot come to mean other code.
#[derive(Default)]
pub struct Codes {
    all: FxHashMap<CodeId, Rc<Code>>,
    next_id: u32,
    /// How many of the user's there have been since the last sweep.
    pub unswept: usize,
}

impl Codes {
    pub fn push(&mut self, code: Rc<Code>) -> CodeId {
        let id = CodeId::from_u32(self.next_id);
        self.next_id += 1;
        self.unswept += usize::from(code.kind != CodeKind::Prelude);
        self.all.insert(id, code);
        id
    }

    pub fn contains(&self, id: CodeId) -> bool {
        self.all.contains_key(&id)
    }

    pub fn remove(&mut self, id: CodeId) {
        self.all.remove(&id);
    }

    pub fn retain(&mut self, is_live: impl Fn(CodeId, &Code) -> bool) {
        self.all.retain(|&id, code| is_live(id, code));
        self.unswept = 0;
    }
}

impl std::ops::Index<CodeId> for Codes {
    type Output = Rc<Code>;

    fn index(&self, id: CodeId) -> &Rc<Code> {
        &self.all[&id]
    }
}

/// The module that some source belongs to, and where its code goes.
pub struct Origin<'a> {
    pub module: Name,
    /// The prelude has no file, so nothing ever points into it.
    pub file: Option<(FileId, &'a mut SourceMap)>,
    pub codes: &'a mut Codes,
    /// The module's names that some function assigns. Top-level code cannot keep these in registers.
    pub assigned_by_functions: &'a mut FxHashSet<Name>,
}

impl Origin<'_> {
    fn span(&self, range: TextRange) -> Option<Span> {
        let (file, _) = self.file.as_ref()?;
        Some(Span { file: *file, start: range.start().into(), end: range.end().into() })
    }

    pub fn parse(&self, text: &str) -> Result<ast::Suite, Diagnostic> {
        self.file.iter().try_for_each(|_| limits::check_source(text))?;
        let parsed = ruff_python_parser::parse_module(text).map_err(|error| {
            let is_indentation = matches!(
                error.error,
                ParseErrorType::UnexpectedIndentation | ParseErrorType::Lexical(LexicalErrorType::IndentationError)
            );
            let kind = if is_indentation { ErrorKind::IndentationError } else { ErrorKind::SyntaxError };
            Diagnostic::new(kind, error.error.to_string()).at(self.span(error.location))
        })?;
        Ok(parsed.into_suite())
    }

    /// Translates each top-level statement. With `show_last`, a final expression's value is displayed.
    pub fn statements(&mut self, suite: &[Stmt], show_last: bool) -> Result<Vec<CodeId>, Diagnostic> {
        self.assigned_by_functions.extend(scope::declared_global(suite));
        let translate = |(index, statement): (usize, &Stmt)| {
            let mut builder = Builder::top_level(self, statement);
            match statement {
                Stmt::Expr(shown) if show_last && index + 1 == suite.len() => builder.show(&shown.value),
                _ => builder.statement(statement),
            }
            builder.finish(statement.range(), Vec::new(), None)
        };
        suite.iter().enumerate().map(translate).collect()
    }

    /// Code that returns what a `def`, an assignment or an expression statement makes.
    pub fn thunk(&mut self, statement: &Stmt, class: Option<&str>) -> Result<CodeId, Diagnostic> {
        let mut builder = Builder::thunk(self, class);
        let value = match statement {
            Stmt::FunctionDef(definition) => builder.definition(definition),
            Stmt::Assign(ast::StmtAssign { value, .. }) | Stmt::Expr(ast::StmtExpr { value, .. }) => {
                builder.expr(value)
            }
            _ => builder.refuse("this statement as a definition", statement.range()),
        };
        builder.leave(jitpad_ir::Terminator::Return(value));
        builder.finish(statement.range(), Vec::new(), None)
    }
}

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
