//! Code that a host picks out of a file: one function, one loop, or an expression by which it calls something.

use jitpad_ir::{CodeId, Diagnostic, ErrorKind, FileId, Function, Name, Op, Terminator, Type, Value};
use ruff_python_ast::visitor::{self, Visitor};
use ruff_python_ast::{self as ast, Expr, Stmt};
use ruff_text_size::{Ranged, TextRange};
use rustc_hash::FxHashSet;

use super::builder::{Builder, Variable};
use super::scope::{Scope, callee_name};
use super::{CodeKind, Origin, Param, ParamKind};
use crate::{Compiler, Key, Mode};

/// A `def` or a `lambda` that CPython has made a function of.
pub struct Definition<'a> {
    pub module: Name,
    pub file: FileId,
    /// The line of the word `def` or `lambda`, counted from 1, and its byte in that line.
    pub start: (u32, u32),
    /// The variables of outer functions that it uses.
    pub free: &'a [Name],
    /// Whether one of those has its own name, and holds the function itself.
    pub calls_itself: bool,
    /// Whether a decorator gives some of its variables a type.
    pub has_typed_locals: bool,
}

/// A function's code. Its environment is the captured variables, the positional defaults and the keyword defaults.
pub struct Defined {
    pub code: CodeId,
    pub name: Name,
    pub captures: Vec<Name>,
    pub positional_defaults: usize,
    pub keyword_defaults: Vec<Name>,
}

/// A loop that CPython is running, to be compiled as a function `(source, variables...)` that runs whole iterations.
///
/// The source of a `for` is the items to go through, and that of a `while` is the most iterations to run. The function
/// returns the tuple of the number of iterations and the variables. If an iteration leaves the loop by `break` or
/// `return`, it returns just the number of those before, and the host has to roll back.
pub struct LoopDefinition<'a> {
    pub module: Name,
    pub file: FileId,
    /// The line on which it starts, counted from 1, and the byte of that line.
    pub start: (u32, u32),
    /// Any other name is a global.
    pub variables: &'a [Name],
}

/// The local that counts a loop's iterations.
const COUNT: &str = ".count";

impl Compiler {
    pub fn define_function(&mut self, definition: &Definition<'_>) -> Result<Defined, Diagnostic> {
        let &Definition { module, file, start, free, calls_itself, has_typed_locals } = definition;
        let text = self.sources[file].text.clone();
        let offset = self.offset_of(file, start);
        let mut origin = Origin {
            module,
            file: Some((file, &mut self.sources)),
            codes: &mut self.codes,
            assigned_by_functions: &mut FxHashSet::default(),
        };
        let suite = origin.parse(&text)?;
        let found = find(&suite, |node| match node {
            Node::Statement(Stmt::FunctionDef(it)) => (it.start().to_u32()..it.name.start().to_u32()).contains(&offset),
            Node::Lambda(it) => it.start().to_u32() == offset,
            Node::Statement(_) => false,
        })?;
        let mut builder = Builder::thunk(&mut origin, None);
        builder.variables.extend(free.iter().map(|&name| (name, Variable::Plain(name))));
        let function = match found {
            Node::Statement(Stmt::FunctionDef(it)) if it.is_async => Err("async"),
            Node::Statement(Stmt::FunctionDef(it)) if assigns_outer(it, free) => {
                Err("assigning to an outer function's variable")
            }
            Node::Statement(Stmt::FunctionDef(it)) => Ok(builder.bare_definition(it, calls_itself, has_typed_locals)),
            Node::Lambda(it) => Ok(builder.lambda(it, None)),
            Node::Statement(_) => unreachable!("only definitions are looked for"),
        };
        let function = function.map_err(|construct| unsupported(construct).at(builder.origin.span(found.range())))?;
        builder.error.take().map_or(Ok(()), Err)?;
        let closure = &builder.function[function];
        let Op::Closure(code) = closure.op else { unreachable!("a definition without an error is a closure") };
        let captured = |&value: &Value| match builder.function.as_inst(value)?.op {
            Op::GetLocal(name) => Some(name),
            _ => None,
        };
        let captures = closure.args.iter().map_while(captured).collect();
        let with_default = |kinds: &[ParamKind]| -> Vec<Name> {
            let params = self.codes[code].params.iter().filter(|it| it.default.is_some() && kinds.contains(&it.kind));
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

    /// Gives the type of the loop's function.
    pub fn define_loop(&mut self, definition: &LoopDefinition<'_>) -> Result<Type, Diagnostic> {
        let &LoopDefinition { module, file, start, variables } = definition;
        let text = self.sources[file].text.clone();
        let offset = self.offset_of(file, start);
        let mut origin = Origin {
            module,
            file: Some((file, &mut self.sources)),
            codes: &mut self.codes,
            assigned_by_functions: &mut FxHashSet::default(),
        };
        let suite = origin.parse(&text)?;
        let is_it = |node: Node<'_>| matches!(node, Node::Statement(it @ (Stmt::For(_) | Stmt::While(_))) if it.start().to_u32() == offset);
        let Node::Statement(statement) = find(&suite, is_it)? else { unreachable!("only loops are looked for") };
        let mut builder = Builder::new(&mut origin, format!("<loop on line {}>", start.0).into());
        let params = builder.iterations(statement, variables);
        let code = builder.finish(statement.range(), params, None)?;
        Ok(self.key_for(code, Mode::host()).function)
    }

    /// The type of a function of `params` that returns an expression of them. It is compiled as a top-level statement
    /// is, so what it calls gets code of its own, on the active target. With `module`, the expression is the library's
    /// own code instead, and can use that module's names and the intrinsics.
    pub fn define_expression(&mut self, params: &[Name], text: &str, module: Option<Name>) -> Result<Type, Diagnostic> {
        let assigned_by_functions = &mut FxHashSet::default();
        let mut origin = Origin {
            module: module.unwrap_or("<host>".into()),
            file: None,
            codes: &mut self.codes,
            assigned_by_functions,
        };
        let suite = origin.parse(text)?;
        let [Stmt::Expr(expression)] = &suite[..] else {
            return Err(Diagnostic::new(ErrorKind::InternalError, format!("{text} is not one expression")));
        };
        let kind = if module.is_some() { CodeKind::Prelude } else { CodeKind::Statement };
        let mut builder = Builder::new(&mut origin, "<module>".into());
        builder.kind = kind;
        let params: Vec<Param> = params.iter().copied().map(Param::plain).collect();
        for param in params.iter() {
            builder.declare(param.name, param.name, false);
        }
        builder.enter(&Scope::default(), &params);
        let value = builder.expr(&expression.value);
        builder.leave(Terminator::Return(value));
        let code = builder.finish(expression.range, params, None)?;
        Ok(self.key_for(code, Mode::host()).function)
    }

    /// The type of what a function returns for arguments of these types, or the reason why it cannot return.
    pub fn result_of(&mut self, function: Type, args: &[Type]) -> Result<Type, Diagnostic> {
        let summary = self.specialise(Key { function, args: args.to_vec(), mode: Mode::host() })?;
        if summary.result != Type::never() {
            return Ok(summary.result);
        }
        let bodies = self.reachable(summary.id, |it| it.result == Type::never());
        let first_fault = |body: &Function| {
            body.insts().find_map(|inst| match body[inst].op {
                Op::Guard(fault) => Some(Diagnostic::new(fault.kind, fault.message.as_str())),
                _ => None,
            })
        };
        let fault = bodies.into_iter().find_map(|id| first_fault(self.specialisation(id).typed.as_ref()?));
        Err(fault.unwrap_or_else(|| Diagnostic::new(ErrorKind::TypeError, "these arguments are not valid")))
    }

    fn offset_of(&self, file: FileId, (line, byte): (u32, u32)) -> u32 {
        self.sources[file].line_range(line).map_or(u32::MAX, |range| range.start + byte)
    }
}

impl<'a> Builder<'a, '_> {
    /// The body of a [`LoopDefinition`]'s function. Returns its parameters.
    fn iterations(&mut self, statement: &'a Stmt, variables: &[Name]) -> Vec<Param> {
        let source = Name::new(".source");
        let params: Vec<Param> = std::iter::once(source).chain(variables.iter().copied()).map(Param::plain).collect();
        let scope = Scope::of_statements(None, std::slice::from_ref(statement));
        for &name in variables.iter() {
            self.declare(name, name, scope.needs_cell(name));
        }
        self.enter(&Scope::default(), &params);
        // Unlike a parameter, a variable may be unbound or opaque, so each read has to be checked.
        for &name in variables.iter().filter(|&&name| !scope.needs_cell(name)) {
            let given = self.emit(Op::GetLocal(name), &[], None);
            let given = self.apply("hosts_variable", &[given], None);
            self.emit(Op::SetLocal(name), &[given], None);
        }
        let zero = self.number(0);
        self.emit(Op::SetLocal(COUNT.into()), &[zero], None);
        let source = self.emit(Op::GetLocal(source), &[], None);
        let left = self.function.add_block();
        self.instead_of_return = Some(left);
        match statement {
            Stmt::For(repeat) => self.iterate(source, repeat.iter.range(), |this, item, next| {
                this.assign(&repeat.target, item);
                this.counted_body(&repeat.body, next, left);
            }),
            Stmt::While(repeat) => {
                let [header, next, finished] = std::array::from_fn(|_| self.function.add_block());
                self.jump(header, &[], header);
                let count = self.emit(Op::GetLocal(COUNT.into()), &[], None);
                let has_room = self.apply("lt", &[count, source], None);
                self.continue_if(has_room, true, finished.into());
                // CPython evaluates the last test again, so any effect of it has to be rolled back.
                self.require(&repeat.test, true, if has_no_effect(&repeat.test) { finished } else { left });
                self.counted_body(&repeat.body, next, left);
                self.jump(next, &[], next);
                self.perform("poll", &[], repeat.test.range());
                self.jump(header, &[], finished);
            }
            _ => unreachable!("only loops are looked for"),
        }
        let mut results = vec![self.emit(Op::GetLocal(COUNT.into()), &[], None)];
        for &name in variables {
            let local = self.emit(Op::GetLocal(name), &[], None);
            results.push(if scope.needs_cell(name) { self.apply("cell_get", &[local], None) } else { local });
        }
        let results = self.apply("tuple", &results, None);
        self.end(Terminator::Return(results), left);
        let count = self.emit(Op::GetLocal(COUNT.into()), &[], None);
        self.leave(Terminator::Return(count));
        params
    }

    fn counted_body(&mut self, body: &'a [Stmt], next: jitpad_ir::Block, left: jitpad_ir::Block) {
        let done = self.function.add_block();
        self.loop_body(body, super::builder::Enclosing::Loop { next: done, exit: left, source: None });
        self.jump(done, &[], done);
        let count = self.emit(Op::GetLocal(COUNT.into()), &[], None);
        let count = self.apply("successor", &[count], None);
        self.emit(Op::SetLocal(COUNT.into()), &[count], None);
        let dead = self.function.add_block();
        self.jump(next, &[], dead);
    }
}

fn unsupported(construct: &str) -> Diagnostic {
    Diagnostic::new(ErrorKind::UnsupportedError, format!("{construct} is not supported"))
}

/// The host copies an outer function's variables, so it would not see them change.
fn assigns_outer(definition: &ast::StmtFunctionDef, free: &[Name]) -> bool {
    let is_nonlocal = |node: Node<'_>| matches!(node, Node::Statement(Stmt::Nonlocal(it)) if it.names.iter().any(|name| free.contains(&Name::new(name))));
    find(&definition.body, is_nonlocal).is_ok()
}

fn has_no_effect(test: &Expr) -> bool {
    !ast::helpers::any_over_expr(test, |expr: &Expr| match expr {
        Expr::Call(call) => !call.func.is_name_expr() || !matches!(callee_name(&call.func), Some("len" | "abs")),
        // Searching an iterator uses it up.
        Expr::Compare(comparison) => comparison.ops.iter().any(|op| matches!(op, ast::CmpOp::In | ast::CmpOp::NotIn)),
        _ => expr.is_named_expr(),
    })
}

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

/// The one node that is wanted, at any depth.
fn find<'a>(suite: &'a [Stmt], is_wanted: impl Fn(Node<'a>) -> bool) -> Result<Node<'a>, Diagnostic> {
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
