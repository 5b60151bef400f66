//! Translates a single function or loop that the host has selected in a file.

use std::rc::Rc;

use jitpad_ir::{
    Block, CodeId, CompareOp, Diagnostic, ErrorKind, FileId, LibraryOp, Name, Op, SyntaxOp, Terminator, Value,
};
use ruff_python_ast::visitor::{self, Visitor};
use ruff_python_ast::{self as ast, Expr, Stmt};
use ruff_text_size::{Ranged, TextRange};

use crate::builder::{Builder, Enclosing, Variable};
use crate::scope::{Scope, callee_name};
use crate::{Origin, Param, ParamKind};

/// Locates the `def` or `lambda` of a function that CPython has created.
pub struct Definition<'a> {
    pub module: Name,
    pub file: FileId,
    /// The position of the keyword `def` or `lambda`: the line, counted from 1, and the byte offset in that line.
    pub start: (u32, u32),
    /// The variables of enclosing functions that the function uses.
    pub free: &'a [Name],
    /// Whether one of the `free` variables has the function's name and holds the function itself.
    pub calls_itself: bool,
    /// Whether a decorator declares the types of some local variables.
    pub has_typed_locals: bool,
}

/// A translated [`Definition`]. The function's environment is the captured variables, then the positional defaults,
/// then the keyword defaults.
pub struct Defined {
    pub code: CodeId,
    pub name: Name,
    pub captures: Vec<Name>,
    pub positional_defaults: usize,
    pub keyword_defaults: Vec<Name>,
}

/// A loop that CPython is running, to be compiled as a function `(source, variables...)` that runs whole iterations.
///
/// `source` is the items to iterate over for a `for`, and the most iterations to run for a `while`. The function
/// returns a tuple of the number of iterations and the variables. If an iteration leaves the loop by `break` or
/// `return`, the function returns only the number of completed iterations, and the host has to roll back.
pub struct LoopDefinition<'a> {
    pub module: Name,
    pub file: FileId,
    /// The position of the loop: the line, counted from 1, and the byte offset in that line.
    pub start: (u32, u32),
    /// The variables that the host passes in. Any other name is a global.
    pub variables: &'a [Name],
}

/// The local that counts a loop's iterations.
const COUNT: &str = ".count";

impl Origin<'_> {
    /// Translates the definition at a position in this origin's file.
    pub fn define_function(&mut self, definition: &Definition<'_>) -> Result<Defined, Diagnostic> {
        let &Definition { start, free, calls_itself, has_typed_locals, .. } = definition;
        let (suite, offset) = self.parse_file(start)?;
        let found = find(&suite, |node| match node {
            Node::Statement(Stmt::FunctionDef(def)) => {
                // A decorator may hold a lambda.
                let start = def.decorator_list.last().map_or(def.start(), Ranged::end);
                (start.to_u32()..def.name.start().to_u32()).contains(&offset)
            }
            Node::Lambda(lambda) => lambda.start().to_u32() == offset,
            Node::Statement(_) => false,
        })?;
        let mut builder = Builder::thunk(self);
        builder.class_name = class_around(&suite, found.range());
        builder.variables.extend(free.iter().map(|&name| (name, Variable::Plain(name))));
        let function = match found {
            Node::Statement(Stmt::FunctionDef(def)) if def.is_async => Err("async"),
            Node::Statement(Stmt::FunctionDef(def)) if assigns_outer(def, free) => {
                Err("assigning to an outer function's variable")
            }
            Node::Statement(Stmt::FunctionDef(def)) => Ok(builder.bare_definition(def, calls_itself, has_typed_locals)),
            Node::Lambda(lambda) => Ok(builder.lambda(lambda, None)),
            Node::Statement(_) => unreachable!("only definitions are looked for"),
        };
        let function = function.map_err(|construct| unsupported(construct).at(builder.origin.span(found.range())))?;
        if let Some(error) = builder.error.take() {
            return Err(error);
        }
        let closure = &builder.function[function];
        let Op::Closure(code) = closure.op else { unreachable!("a definition without an error is a closure") };
        let captured = |&value: &Value| match builder.function.as_inst(value)?.op {
            Op::GetLocal(name) => Some(name),
            _ => None,
        };
        let captures = closure.args.iter().map_while(captured).collect();
        let with_default = |kinds: &[ParamKind]| -> Vec<Name> {
            let params =
                self.codes[code].params.iter().filter(|param| param.default.is_some() && kinds.contains(&param.kind));
            params.map(|param| param.name).collect()
        };
        Ok(Defined {
            code,
            name: self.codes[code].name,
            captures,
            positional_defaults: with_default(&[ParamKind::PositionalOnly, ParamKind::Either]).len(),
            keyword_defaults: with_default(&[ParamKind::KeywordOnly]),
        })
    }

    /// Translates the loop at a position in this origin's file.
    pub fn define_loop(&mut self, definition: &LoopDefinition<'_>) -> Result<CodeId, Diagnostic> {
        let &LoopDefinition { start, variables, .. } = definition;
        let (suite, offset) = self.parse_file(start)?;
        let is_wanted = |node: Node<'_>| match node {
            Node::Statement(statement @ (Stmt::For(_) | Stmt::While(_))) => statement.start().to_u32() == offset,
            _ => false,
        };
        let Node::Statement(statement) = find(&suite, is_wanted)? else { unreachable!("only loops are looked for") };
        let mut builder = Builder::new(self, format!("<loop on line {}>", start.0).into());
        builder.class_name = class_around(&suite, statement.range());
        let params = builder.iterations(statement, variables);
        builder.finish(statement.range(), params, None)
    }

    /// Parses the file. Returns its statements, and the file offset of the given position.
    fn parse_file(&mut self, (line, byte): (u32, u32)) -> Result<(Rc<ast::Suite>, u32), Diagnostic> {
        let (file, sources) = self.file.as_ref().expect("a host's code is in a file");
        let source = &sources[*file];
        let offset = source.line_range(line).map_or(u32::MAX, |range| range.start + byte);
        let suite = match &self.codes.last_parsed {
            Some((parsed, suite)) if parsed == file => suite.clone(),
            _ => Rc::new(self.parse(&source.text)?),
        };
        self.codes.last_parsed = Some((*file, suite.clone()));
        Ok((suite, offset))
    }
}

impl<'a> Builder<'a, '_> {
    /// Translates the body of a [`LoopDefinition`]'s function, and returns its parameters.
    fn iterations(&mut self, statement: &'a Stmt, variables: &[Name]) -> Vec<Param> {
        let source = Name::new(".source");
        let params: Vec<Param> = std::iter::once(source).chain(variables.iter().copied()).map(Param::plain).collect();
        let scope = Scope::of_statements(None, std::slice::from_ref(statement));
        for &name in variables {
            self.declare(name, name, scope.needs_cell(name));
        }
        self.enter(&Scope::default(), &params);
        // Unlike a parameter, a variable may be unbound or opaque, so each read has to be checked.
        for &name in variables.iter().filter(|&&name| !scope.needs_cell(name)) {
            let given = self.emit(Op::GetLocal(name), &[], None);
            let given = self.apply(SyntaxOp::HostsVariable, &[given], None);
            self.emit(Op::SetLocal(name), &[given], None);
        }
        let zero = self.number(0);
        self.emit(Op::SetLocal(COUNT.into()), &[zero], None);
        let source = self.emit(Op::GetLocal(source), &[], None);
        let early_exit = self.function.add_block();
        self.return_block = Some(early_exit);
        match statement {
            Stmt::For(stmt) => self.iterate(source, stmt.iter.range(), |builder, item, next| {
                builder.assign(&stmt.target, item);
                builder.counted_body(&stmt.body, next, early_exit);
            }),
            Stmt::While(stmt) => {
                let [header, next, finished] = std::array::from_fn(|_| self.function.add_block());
                self.jump(header, &[], header);
                let count = self.emit(Op::GetLocal(COUNT.into()), &[], None);
                let has_room = self.apply(CompareOp::Lt, &[count, source], None);
                self.continue_if(has_room, true, finished.into());
                // CPython evaluates the final test again, so any side effect of the test has to be rolled back.
                self.require(&stmt.test, true, if has_no_effect(&stmt.test) { finished } else { early_exit });
                self.counted_body(&stmt.body, next, early_exit);
                self.jump(next, &[], next);
                self.apply_void(SyntaxOp::Poll, &[], stmt.test.range());
                self.jump(header, &[], finished);
            }
            _ => unreachable!("only loops are looked for"),
        }
        let mut results = vec![self.emit(Op::GetLocal(COUNT.into()), &[], None)];
        for &name in variables {
            let local = self.emit(Op::GetLocal(name), &[], None);
            results.push(if scope.needs_cell(name) { self.apply(LibraryOp::CellGet, &[local], None) } else { local });
        }
        let results = self.apply(SyntaxOp::Tuple, &results, None);
        self.end(Terminator::Return(results), early_exit);
        let count = self.emit(Op::GetLocal(COUNT.into()), &[], None);
        self.leave(Terminator::Return(count));
        params
    }

    /// Translates a loop's body, and counts the iteration if it completes. `break` jumps to `early_exit`.
    fn counted_body(&mut self, body: &'a [Stmt], next: Block, early_exit: Block) {
        let done = self.function.add_block();
        self.loop_body(body, Enclosing::Loop { next: done, exit: early_exit, source: None });
        self.jump(done, &[], done);
        let count = self.emit(Op::GetLocal(COUNT.into()), &[], None);
        let count = self.apply(LibraryOp::Successor, &[count], None);
        self.emit(Op::SetLocal(COUNT.into()), &[count], None);
        let dead = self.function.add_block();
        self.jump(next, &[], dead);
    }
}

fn unsupported(construct: &str) -> Diagnostic {
    Diagnostic::new(ErrorKind::UnsupportedError, format!("{construct} is not supported"))
}

/// Whether the function assigns a variable of an enclosing function. The host passes copies of those variables, so it
/// would miss the change.
fn assigns_outer(definition: &ast::StmtFunctionDef, free: &[Name]) -> bool {
    let is_nonlocal = |node: Node<'_>| match node {
        Node::Statement(Stmt::Nonlocal(declaration)) => {
            declaration.names.iter().any(|name| free.contains(&Name::new(name)))
        }
        _ => false,
    };
    find(&definition.body, is_nonlocal).is_ok()
}

/// The name of the innermost class whose body holds this range.
fn class_around(suite: &[Stmt], range: TextRange) -> Option<Name> {
    let holds_range = |node: Node<'_>| match node {
        Node::Statement(Stmt::ClassDef(class)) => class.body.iter().any(|it| it.range().contains_range(range)),
        _ => false,
    };
    let Ok(Node::Statement(Stmt::ClassDef(class))) = find(suite, holds_range) else { return None };
    class_around(&class.body, range).or(Some(Name::new(&class.name)))
}

/// Whether a loop's test is certain to have no side effect.
fn has_no_effect(test: &Expr) -> bool {
    !ast::helpers::any_over_expr(test, |expr: &Expr| match expr {
        Expr::Call(call) => !call.func.is_name_expr() || !matches!(callee_name(&call.func), Some("len" | "abs")),
        // Searching an iterator consumes it.
        Expr::Compare(comparison) => comparison.ops.iter().any(|op| matches!(op, ast::CmpOp::In | ast::CmpOp::NotIn)),
        _ => expr.is_named_expr(),
    })
}

/// A syntax node that a host can select.
#[derive(Clone, Copy)]
enum Node<'a> {
    Statement(&'a Stmt),
    Lambda(&'a ast::ExprLambda),
}

impl Node<'_> {
    fn range(self) -> TextRange {
        match self {
            Node::Statement(statement) => statement.range(),
            Node::Lambda(lambda) => lambda.range,
        }
    }
}

/// Finds the first node, at any depth, for which `is_wanted` is true.
fn find<'a>(suite: &'a [Stmt], is_wanted: impl Fn(Node<'a>) -> bool) -> Result<Node<'a>, Diagnostic> {
    /// Collects every statement and lambda.
    struct Collector<'a>(Vec<Node<'a>>);
    impl<'a> Visitor<'a> for Collector<'a> {
        fn visit_stmt(&mut self, statement: &'a Stmt) {
            self.0.push(Node::Statement(statement));
            visitor::walk_stmt(self, statement);
        }

        fn visit_expr(&mut self, expr: &'a Expr) {
            self.0.extend(expr.as_lambda_expr().map(Node::Lambda));
            visitor::walk_expr(self, expr);
        }
    }
    let mut collector = Collector(Vec::new());
    collector.visit_body(suite);
    let missing = || Diagnostic::new(ErrorKind::UnsupportedError, "the code is not where its source says");
    collector.0.into_iter().find(|&node| is_wanted(node)).ok_or_else(missing)
}
