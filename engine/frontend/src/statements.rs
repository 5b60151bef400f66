//! Simple statements, branches and loops.

use jitpad_ir::{Block, CodeKind, LibraryOp, LoopStep, Name, Op, Operator, Subscript, SyntaxOp, Terminator, Value};
use ruff_python_ast::{self as ast, Expr, Stmt};
use ruff_text_size::{Ranged, TextRange};

use crate::builder::{Builder, Declared, Enclosing, Variable};
use crate::expressions::binary_operator;
use crate::scope::{bound_by, named_lambda};

/// The global in which a top-level statement leaves the value that it has displayed.
pub const SHOWN: &str = "<shown>";

impl<'a> Builder<'a, '_> {
    pub fn body(&mut self, statements: &'a [Stmt]) {
        for statement in statements {
            self.statement(statement);
        }
    }

    /// Translates a cell's final expression, whose value is displayed.
    pub fn show(&mut self, expr: &'a Expr) {
        let value = self.expr(expr);
        self.apply_void(LibraryOp::Show, &[value], expr.range());
        self.emit(Op::SetName(SHOWN.into()), &[value], expr.range());
    }

    pub fn statement(&mut self, statement: &'a Stmt) {
        let range = statement.range();
        match statement {
            Stmt::Expr(expression) => match &*expression.value {
                Expr::YieldFrom(source) if self.kind != CodeKind::Statement => {
                    self.delegates = true;
                    let iterable = self.iterable(&source.value);
                    self.iterate(iterable, range, |builder, item, _| builder.suspend(item, range));
                }
                Expr::Yield(yielded) if self.kind != CodeKind::Statement => {
                    let value = self.expr_or_none(yielded.value.as_deref());
                    self.suspend(value, yielded.range);
                }
                expr => _ = self.expr(expr),
            },
            Stmt::Assign(assignment) => {
                let value = match named_lambda(assignment) {
                    Some((name, lambda)) => self.lambda(lambda, Some(name)),
                    None => self.expr(&assignment.value),
                };
                for target in &assignment.targets {
                    self.assign(target, value);
                }
            }
            Stmt::AnnAssign(ast::StmtAnnAssign { target, value: Some(value), .. }) => {
                let value = self.expr(value);
                self.assign(target, value);
            }
            Stmt::AugAssign(assignment) => self.augmented(assignment),
            Stmt::Delete(deletion) => {
                for target in &deletion.targets {
                    self.delete(target);
                }
            }
            Stmt::FunctionDef(definition) => {
                let function = self.definition(definition, Declared::default());
                self.store(Name::new(&definition.name), function, definition.name.range);
            }
            Stmt::Return(_) if self.kind == CodeKind::Statement => {
                self.syntax_error("'return' outside function", range)
            }
            Stmt::Return(_) if let Some(left) = self.return_block => self.leave(Terminator::jump(left, &[])),
            Stmt::Return(exit) => {
                let value = self.expr_or_none(exit.value.as_deref());
                self.clean_up_to(0);
                self.leave(Terminator::Return(value));
            }
            Stmt::Break(_) | Stmt::Continue(_) => self.leave_loop(statement),
            Stmt::If(branch) => self.branches(branch),
            Stmt::While(stmt) => self.while_loop(stmt),
            Stmt::For(stmt) if !stmt.is_async => {
                let iterable = self.iterable(&stmt.iter);
                let exit = self.function.add_block();
                self.iterate(iterable, stmt.iter.range(), |builder, item, next| {
                    builder.assign(&stmt.target, item);
                    let source = (stmt.iter.is_call_expr() && builder.kind != CodeKind::Prelude).then_some(iterable);
                    builder.loop_body(&stmt.body, Enclosing::Loop { next, exit, source });
                });
                self.body(&stmt.orelse);
                self.jump(exit, &[], exit);
            }
            Stmt::Try(stmt) if !stmt.is_star => self.try_statement(stmt),
            Stmt::With(with) if !with.is_async => self.with(&with.items, &with.body),
            Stmt::Raise(raise) => self.raise(raise),
            Stmt::Assert(assertion) => self.assert(assertion),
            Stmt::Import(import) => {
                for alias in &import.names {
                    self.import(alias, None);
                }
            }
            Stmt::ImportFrom(ast::StmtImportFrom { module: Some(module), names, level: 0, .. }) => {
                for alias in names {
                    self.import(alias, Some(module));
                }
            }
            Stmt::Nonlocal(_) if self.kind == CodeKind::Statement => {
                self.syntax_error("nonlocal declaration not allowed at module level", range);
            }
            Stmt::Pass(_) | Stmt::Global(_) | Stmt::Nonlocal(_) | Stmt::AnnAssign(_) => {}
            Stmt::ClassDef(class) => {
                let defined = self.class_definition(class);
                self.store(Name::new(&class.name), defined, class.name.range);
            }
            Stmt::Match(stmt) => self.match_statement(stmt),
            Stmt::ImportFrom(_) => _ = self.refuse("a relative import", range),
            Stmt::Try(_) => _ = self.refuse("except*", range),
            Stmt::For(_) | Stmt::With(_) => _ = self.refuse("async", range),
            Stmt::TypeAlias(_) => _ = self.refuse("the type statement", range),
            Stmt::IpyEscapeCommand(_) => _ = self.refuse("an IPython magic", range),
        }
    }

    pub fn assign(&mut self, target: &'a Expr, value: Value) {
        let range = target.range();
        match target {
            Expr::Name(name) => self.store(Name::new(&name.id), value, range),
            Expr::Subscript(subscript) => {
                let container = self.expr(&subscript.value);
                let index = self.expr(&subscript.slice);
                self.apply_void(Subscript::SetItem, &[container, index, value], range);
            }
            Expr::Attribute(attribute) if let Some(local) = self.reshaped_local(attribute) => {
                let object = self.expr(&attribute.value);
                let reshaped = self.apply(SyntaxOp::SetShape, &[object, value], range);
                self.emit(Op::SetLocal(local), &[reshaped], range);
            }
            Expr::Attribute(attribute) => {
                let object = self.expr(&attribute.value);
                let name = self.constant(self.mangled(&attribute.attr));
                self.apply_void(SyntaxOp::Setattr, &[object, name, value], range);
            }
            Expr::Starred(starred) => self.assign(&starred.value, value),
            Expr::Tuple(ast::ExprTuple { elts, .. }) | Expr::List(ast::ExprList { elts, .. }) => {
                let items = self.unpack(value, elts.len(), elts.iter().position(Expr::is_starred_expr), range);
                for (index, item) in elts.iter().enumerate() {
                    let index = self.number(index);
                    let value = self.apply(SyntaxOp::Field, &[items, index], item.range());
                    self.assign(item, value);
                }
            }
            _ => self.syntax_error("cannot assign to this expression", range),
        }
    }

    /// The local of `name` in the target `name.shape`, unless that is a method's receiver or is shared with other code.
    fn reshaped_local(&self, target: &ast::ExprAttribute) -> Option<Name> {
        let name = Name::new(&target.value.as_name_expr().filter(|_| target.attr.as_str() == "shape")?.id);
        match self.variables.get(&name) {
            Some(&Variable::Plain(local)) if self.first_param != Some(name) && self.class_body.is_none() => Some(local),
            _ => None,
        }
    }

    /// Unpacks an iterable into a tuple with an item for each of `count` targets. The item at `star` is a list.
    pub fn unpack(&mut self, iterable: Value, count: usize, star: Option<usize>, range: TextRange) -> Value {
        let Some(star) = star else {
            let count = self.number(count);
            return self.apply(SyntaxOp::Unpack, &[iterable, count], range);
        };
        let before = self.number(star);
        let after = self.number(count - star - 1);
        self.apply(LibraryOp::UnpackStarred, &[iterable, before, after], range)
    }

    fn augmented(&mut self, assignment: &'a ast::StmtAugAssign) {
        let range = assignment.range;
        let update = |builder: &mut Self, old| {
            let op = binary_operator(assignment.op);
            let operand = builder.operand(&assignment.value, old, op.into());
            builder.apply(Operator::InPlace(op), &[old, operand], range)
        };
        match &*assignment.target {
            Expr::Subscript(target) => {
                let container = self.expr(&target.value);
                let index = self.expr(&target.slice);
                let old = self.apply(Subscript::GetItem, &[container, index], target.range);
                let new = update(self, old);
                self.apply_void(Subscript::SetItem, &[container, index, new], range);
            }
            Expr::Attribute(target) => {
                let object = self.expr(&target.value);
                let name = self.mangled(&target.attr);
                let old = self.emit(Op::Attribute(name), &[object], target.range);
                let new = update(self, old);
                let name = self.constant(name);
                self.apply_void(SyntaxOp::Setattr, &[object, name, new], range);
            }
            target => {
                let old = self.expr(target);
                let new = update(self, old);
                self.assign(target, new);
            }
        }
    }

    fn delete(&mut self, target: &'a Expr) {
        match target {
            Expr::Name(_) => {
                self.expr(target);
                let unbound = self.unbound();
                self.assign(target, unbound);
            }
            Expr::Subscript(subscript) => {
                let container = self.expr(&subscript.value);
                let index = self.expr(&subscript.slice);
                self.apply_void(Subscript::DelItem, &[container, index], target.range());
            }
            Expr::Tuple(ast::ExprTuple { elts, .. }) | Expr::List(ast::ExprList { elts, .. }) => {
                for item in elts {
                    self.delete(item);
                }
            }
            Expr::Attribute(attribute) => {
                let operands = [self.expr(&attribute.value), self.constant(self.mangled(&attribute.attr))];
                self.apply_void(SyntaxOp::Delattr, &operands, target.range());
            }
            _ => self.syntax_error("cannot delete this expression", target.range()),
        }
    }

    fn import(&mut self, alias: &ast::Alias, from: Option<&ast::Identifier>) {
        let name = self.text(&alias.name);
        let value = match from {
            Some(module) if alias.name.as_str() == "*" => {
                let module = self.text(module);
                return self.apply_void(SyntaxOp::ImportAll, &[module], alias.range);
            }
            Some(module) => {
                let module = self.text(module);
                self.apply(SyntaxOp::ImportFrom, &[module, name], alias.range)
            }
            None if alias.asname.is_none() && alias.name.contains('.') => {
                self.apply_void(SyntaxOp::Import, &[name], alias.range);
                let package = self.text(bound_by(alias));
                self.apply(SyntaxOp::Import, &[package], alias.range)
            }
            None => self.apply(SyntaxOp::Import, &[name], alias.range),
        };
        self.store(Name::new(bound_by(alias)), value, alias.range);
    }

    fn branches(&mut self, branch: &'a ast::StmtIf) {
        let done = self.function.add_block();
        let others = branch.elif_else_clauses.iter().map(|clause| (clause.test.as_ref(), &clause.body[..]));
        for (test, body) in std::iter::once((Some(&*branch.test), &branch.body[..])).chain(others) {
            let otherwise = self.function.add_block();
            if let Some(test) = test {
                self.require(test, true, otherwise);
            }
            self.body(body);
            self.jump(done, &[], otherwise);
        }
        self.jump(done, &[], done);
    }

    fn while_loop(&mut self, stmt: &'a ast::StmtWhile) {
        let [header, next, finished, exit] = std::array::from_fn(|_| self.function.add_block());
        self.jump(header, &[], header);
        self.require(&stmt.test, true, finished);
        self.loop_body(&stmt.body, Enclosing::Loop { next, exit, source: None });
        self.jump(next, &[], next);
        // The prelude's own `while` loops are short, so they need not poll for interrupts.
        if self.kind != CodeKind::Prelude {
            self.apply_void(SyntaxOp::Poll, &[], stmt.test.range());
        }
        self.jump(header, &[], finished);
        self.body(&stmt.orelse);
        self.jump(exit, &[], exit);
    }

    /// Emits a loop that runs `body` for each item, and continues after the loop. `body` receives the item and the
    /// block that starts the next iteration.
    ///
    /// The loop holds a cursor by value and never an iterator object, so it allocates nothing.
    pub fn iterate(&mut self, iterable: Value, range: TextRange, body: impl FnOnce(&mut Self, Value, Block)) {
        let (header, cursor) = self.join_block();
        let next = self.function.add_block();
        let finished = self.function.add_block();
        let start = self.apply(LoopStep::Start, &[iterable], range);
        self.jump(header, &[start], header);
        let cursor = self.apply(LoopStep::Seek, &[iterable, cursor], range);
        let more = self.apply(LoopStep::More, &[iterable, cursor], range);
        self.continue_if(more, true, finished.into());
        let item = self.apply(LoopStep::Item, &[iterable, cursor], range);
        body(self, item, next);
        self.jump(next, &[], next);
        let cursor = self.apply(LoopStep::After, &[iterable, cursor], range);
        self.apply_void(SyntaxOp::Poll, &[], range);
        self.jump(header, &[cursor], finished);
    }

    pub fn loop_body(&mut self, body: &'a [Stmt], around: Enclosing<'a>) {
        self.enclosing.push(around);
        self.body(body);
        self.enclosing.pop();
    }

    /// Translates a `break` or a `continue`.
    fn leave_loop(&mut self, statement: &Stmt) {
        let found = self.enclosing.iter().enumerate().rev().find_map(|(depth, enclosing)| match *enclosing {
            Enclosing::Loop { exit, .. } if statement.is_break_stmt() => Some((depth, exit)),
            Enclosing::Loop { next, .. } => Some((depth + 1, next)),
            Enclosing::Cleanup { .. } => None,
        });
        let Some((depth, to)) = found else {
            let word = if statement.is_break_stmt() { "break" } else { "continue" };
            return self.syntax_error(format!("'{word}' outside loop"), statement.range());
        };
        self.clean_up_to(depth);
        self.leave(Terminator::jump(to, &[]));
    }
}
