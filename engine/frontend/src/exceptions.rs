//! `try`, `with`, `raise` and `assert`. A `finally` block is translated once for each way out of its statement.

use jitpad_ir::{Block, Constant, LibraryOp, Name, Op, SyntaxOp, Terminator, TypeKind, Value};
use ruff_python_ast::helpers::any_over_expr;
use ruff_python_ast::{self as ast, Expr, Stmt};
use ruff_text_size::{Ranged, TextRange};

use crate::builder::{Builder, Cleanup, Enclosing};

impl<'a> Builder<'a, '_> {
    pub fn try_statement(&mut self, stmt: &'a ast::StmtTry) {
        if stmt.finalbody.is_empty() {
            return self.try_except(stmt);
        }
        self.with_cleanup(Cleanup::Finally(&stmt.finalbody), |builder| builder.try_except(stmt));
    }

    fn try_except(&mut self, stmt: &'a ast::StmtTry) {
        if stmt.handlers.is_empty() {
            return self.body(&stmt.body);
        }
        let catches_close = |ast::ExceptHandler::ExceptHandler(clause): &ast::ExceptHandler| {
            let is_match = |class: &Expr| {
                class.as_name_expr().is_some_and(|name| ["BaseException", "GeneratorExit"].contains(&name.id.as_str()))
            };
            clause.type_.as_deref().is_none_or(|classes| any_over_expr(classes, &is_match))
        };
        let handler = self.with_handler(stmt.handlers.iter().any(catches_close), |builder| builder.body(&stmt.body));
        self.body(&stmt.orelse);
        let done = self.function.add_block();
        self.jump(done, &[], handler);

        let exception = self.emit(Op::Catch, &[], None);
        let outside = self.context;
        self.context.handling = Some(exception);
        for ast::ExceptHandler::ExceptHandler(clause) in &stmt.handlers {
            let otherwise = self.function.add_block();
            let class = match &clause.type_ {
                Some(class) => self.expr(class),
                None => self.exception_class("BaseException"),
            };
            let matches =
                self.apply(SyntaxOp::Isinstance, &[exception, class], clause.type_.as_ref().map(|class| class.range()));
            self.continue_if(matches, true, otherwise.into());
            let bind = |builder: &mut Self, value| {
                if let Some(name) = &clause.name {
                    builder.store(Name::new(name), value, name.range);
                }
            };
            bind(self, exception);
            self.body(&clause.body);
            let unbound = self.unbound();
            bind(self, unbound);
            self.jump(done, &[], otherwise);
        }
        self.context = outside;
        self.reraise(exception);
        self.block = done;
    }

    pub fn with(&mut self, items: &'a [ast::WithItem], body: &'a [Stmt]) {
        let Some((item, others)) = items.split_first() else { return self.body(body) };
        let range = item.context_expr.range();
        let manager = self.expr(&item.context_expr);
        let entered = self.apply(LibraryOp::Enter, &[manager], range);
        let outer_target = self.context.target.unwrap_or_else(|| self.none());
        let target = self.apply(SyntaxOp::Retarget, &[manager, outer_target], range);
        self.with_cleanup(Cleanup::Exit(manager, range), |builder| {
            builder.context.target = Some(target);
            if let Some(name) = &item.optional_vars {
                builder.assign(name, entered);
            }
            builder.with(others, body);
        });
    }

    /// Translates `body` with a new block as its error handler, and returns that block.
    fn with_handler(&mut self, handles_close: bool, body: impl FnOnce(&mut Self)) -> Block {
        let outside = self.context;
        let handler = self.function.add_block();
        let inside = self.function.add_block();
        self.jump(inside, &[], inside);
        self.context.handler = Some(handler);
        self.context.handles_close |= handles_close;
        body(self);
        self.context = outside;
        handler
    }

    /// Translates `body`, and runs `cleanup` on every way out of it.
    fn with_cleanup(&mut self, cleanup: Cleanup<'a>, body: impl FnOnce(&mut Self)) {
        self.enclosing.push(Enclosing::Cleanup { cleanup, outside: self.context });
        let handler = self.with_handler(true, body);
        self.enclosing.pop();
        self.clean_up(cleanup);
        let done = self.function.add_block();
        self.jump(done, &[], handler);

        let exception = self.emit(Op::Catch, &[], None);
        // A `finally` block could swallow the error with `return`, and jitpad's own errors must not be lost.
        self.apply_void(LibraryOp::Escalate, &[exception], None);
        if let Cleanup::Exit(manager, range) = cleanup {
            let is_suppressed = self.apply(LibraryOp::ExitWithError, &[manager, exception], range);
            self.continue_if(is_suppressed, false, done.into());
        } else {
            self.clean_up(cleanup);
        }
        self.reraise(exception);
        self.block = done;
    }

    fn clean_up(&mut self, cleanup: Cleanup<'a>) {
        match cleanup {
            // Nested `finally` blocks are copied exponentially often, so stop once the function is too large.
            Cleanup::Finally(_) if self.error.is_some() => {}
            Cleanup::Finally(body) => self.body(body),
            Cleanup::Exit(manager, range) => self.apply_void(LibraryOp::Exit, &[manager], range),
        }
    }

    /// Emits the cleanups of the enclosing statements, innermost first, until only `depth` of them remain.
    pub fn clean_up_to(&mut self, depth: usize) {
        let enclosing = self.enclosing.clone();
        let context = self.context;
        while self.enclosing.len() > depth {
            match self.enclosing.pop() {
                Some(Enclosing::Cleanup { cleanup, outside }) => {
                    self.context = outside;
                    self.clean_up(cleanup);
                }
                Some(Enclosing::Loop { source: Some(source), .. }) => self.apply_void(SyntaxOp::Close, &[source], None),
                _ => {}
            }
        }
        self.enclosing = enclosing;
        self.context = context;
    }

    pub fn raise(&mut self, raise: &'a ast::StmtRaise) {
        let operands = match (raise.exc.as_deref(), self.context.handling) {
            (None, Some(exception)) => return self.reraise(exception),
            (None, None) => vec![self.exception_class("RuntimeError"), self.text("No active exception to reraise")],
            // Passing the class and the message separately avoids an exception object, which a kernel cannot allocate.
            (Some(Expr::Call(call)), _) if is_plain_call(call) => {
                std::iter::once(&*call.func).chain(&call.arguments.args).map(|operand| self.expr(operand)).collect()
            }
            (Some(exception), _) => vec![self.expr(exception)],
        };
        if let Some(cause) = &raise.cause {
            let cause = self.expr(cause);
            self.apply_void(LibraryOp::CheckCause, &[cause], raise.range);
            self.apply_void(SyntaxOp::RaiseFrom, &[&[cause], &operands[..]].concat(), raise.range);
            return self.leave(Terminator::Unreachable);
        }
        self.raise_with(&operands, Some(raise.range));
    }

    /// Emits a `yield`. If a handler would run when the generator is closed, the generator holds a token while it is
    /// suspended, which lets the runtime notice when it is dropped.
    pub fn suspend(&mut self, item: Value, range: TextRange) {
        let name = self.constant(self.function.name);
        let token =
            if self.context.handles_close { self.apply(LibraryOp::Suspension, &[name], range) } else { self.none() };
        self.emit(Op::Yield, &[item], range);
        if self.has_handlers {
            self.apply_void(LibraryOp::Resumed, &[token], range);
        }
    }

    pub fn assert(&mut self, assertion: &'a ast::StmtAssert) {
        let holds = self.function.add_block();
        self.require(&assertion.test, false, holds);
        let mut operands = vec![self.exception_class("AssertionError")];
        operands.extend(assertion.msg.as_ref().map(|message| self.expr(message)));
        self.raise_with(&operands, Some(assertion.range));
        self.block = holds;
    }

    /// Raises a caught exception again. It adds no frame, because the traceback already has this one.
    fn reraise(&mut self, exception: Value) {
        self.raise_with(&[exception], None);
    }

    fn raise_with(&mut self, operands: &[Value], range: Option<TextRange>) {
        self.apply_void(SyntaxOp::Raise, operands, range);
        self.leave(Terminator::Unreachable);
    }

    fn exception_class(&mut self, name: &str) -> Value {
        self.constant(Constant::from(TypeKind::Class(name.into())))
    }
}

/// Whether a call has exactly one argument, which is positional.
fn is_plain_call(call: &ast::ExprCall) -> bool {
    call.arguments.keywords.is_empty() && matches!(&*call.arguments.args, [message] if !message.is_starred_expr())
}
