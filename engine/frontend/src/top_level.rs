//! Translates whole pieces of source: a cell's statements, one definition, or one expression.

use jitpad_ir::{Attr, Attrs, CodeId, CodeKind, Diagnostic, ErrorKind, Name, Terminator};
use ruff_python_ast::{self as ast, Expr, Stmt};
use ruff_text_size::Ranged;
use rustc_hash::FxHashSet;

use crate::builder::{Builder, Declared};
use crate::scope::{Scope, declared_global};
use crate::{Origin, Param};

impl Origin<'_> {
    /// Translates each top-level statement. With `show_last`, the value of a final expression is displayed.
    ///
    /// `assigned_by_functions` gathers the module's names that some function declares `global`. Top-level code cannot
    /// keep those in registers.
    pub fn statements(
        &mut self,
        text: &str,
        show_last: bool,
        assigned_by_functions: &mut FxHashSet<Name>,
    ) -> Result<Vec<CodeId>, Diagnostic> {
        let suite = self.parse(text)?;
        assigned_by_functions.extend(declared_global(&suite));
        let translate = |(index, statement): (usize, &Stmt)| {
            let mut builder = Builder::top_level(self, statement, assigned_by_functions);
            match statement {
                Stmt::Expr(shown) if show_last && index + 1 == suite.len() => builder.show(&shown.value),
                _ => builder.statement(statement),
            }
            builder.finish(statement.range(), Vec::new(), None)
        };
        suite.iter().enumerate().map(translate).collect()
    }

    /// Translates the first statement of `text` to a thunk: code without parameters that returns the value of the
    /// `def`, assignment or expression. Returns `None` if there is no statement.
    pub fn thunk(&mut self, text: &str) -> Result<Option<CodeId>, Diagnostic> {
        self.parse(text)?.first().map(|statement| self.thunk_for(statement, Declared::default())).transpose()
    }

    /// A thunk for `text`, if that is exactly one valid expression.
    pub fn expression_thunk(&mut self, text: &str) -> Option<CodeId> {
        let [statement @ Stmt::Expr(_)] = &self.parse(text.trim()).ok()?[..] else { return None };
        self.thunk_for(statement, Declared::default()).ok()
    }

    /// Translates one prelude definition to a thunk. The text of a class member is still indented.
    pub fn library_thunk(&mut self, text: &str, class: Option<Name>) -> Result<CodeId, Diagnostic> {
        let mut statement = match self.parse(&as_module(text))?.remove(0) {
            Stmt::If(mut block) => block.body.remove(0),
            statement => statement,
        };
        let mut attrs = self.library.map_or(Attrs::NONE, |library| library.attrs);
        if let Stmt::FunctionDef(definition) = &mut statement {
            if class.is_some() && definition.name.as_str() == "__new__" {
                attrs = attrs.with(Attr::Static);
            }
            definition.decorator_list.retain(|decorator| {
                attribute(&decorator.expression).inspect(|&attr| attrs = attrs.with(attr)).is_none()
            });
        }
        self.thunk_for(&statement, Declared { class, attrs: Some(attrs) })
    }

    /// Translates the expression `text` to a function of `params`. Generated code is compiled like a top-level
    /// statement, so the functions that it calls get their own machine code, on the active target.
    pub fn function_of(&mut self, params: &[Name], text: &str) -> Result<CodeId, Diagnostic> {
        let suite = self.parse(text)?;
        let [Stmt::Expr(expression)] = &suite[..] else {
            return Err(Diagnostic::new(ErrorKind::InternalError, format!("{text} is not one expression")));
        };
        let kind = if self.library.is_some() { CodeKind::Prelude } else { CodeKind::Statement };
        let mut builder = Builder::new(self, "<module>".into());
        builder.kind = kind;
        let params: Vec<Param> = params.iter().copied().map(Param::plain).collect();
        for param in &params {
            builder.declare(param.name, param.name, false);
        }
        builder.enter(&Scope::default(), &params);
        let value = builder.expr(&expression.value);
        builder.leave(Terminator::Return(value));
        builder.finish(expression.range, params, None)
    }

    fn thunk_for(&mut self, statement: &Stmt, declared: Declared) -> Result<CodeId, Diagnostic> {
        let mut builder = Builder::thunk(self);
        let value = match statement {
            Stmt::FunctionDef(definition) => builder.definition(definition, declared),
            Stmt::Assign(ast::StmtAssign { value, .. }) | Stmt::Expr(ast::StmtExpr { value, .. }) => {
                builder.expr(value)
            }
            _ => builder.refuse("this statement as a definition", statement.range()),
        };
        builder.leave(Terminator::Return(value));
        builder.finish(statement.range(), Vec::new(), None)
    }
}

/// Wraps an indented definition in a dummy block, so that it parses as a module.
pub(crate) fn as_module(definition: &str) -> String {
    if definition.starts_with(' ') { format!("if 1:\n{definition}") } else { definition.into() }
}

/// The attribute that a decorator of the prelude declares: `@_attr.name`, or `@staticmethod`.
fn attribute(decorator: &Expr) -> Option<Attr> {
    match decorator {
        Expr::Name(name) if name.id == "staticmethod" => Some(Attr::Static),
        Expr::Attribute(path) if path.value.as_name_expr()?.id == "_attr" => path.attr.parse().ok(),
        _ => None,
    }
}
