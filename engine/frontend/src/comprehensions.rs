//! Comprehensions, which are translated inline, and the iterables of loops.

use jitpad_ir::{Container, LibraryOp, Name, SyntaxOp, Value};
use ruff_python_ast::{self as ast, Expr};
use ruff_text_size::{Ranged, TextRange};

use crate::builder::Builder;
use crate::literals::is_constant_set;
use crate::scope::{Scope, target_names};

impl<'a> Builder<'a, '_> {
    /// Translates an expression that only a loop will consume. Adapters such as `zip(...)` can then keep their state in
    /// the loop's cursor, so `py.transient` swaps them for versions that do not allocate.
    pub fn iterable(&mut self, expr: &'a Expr) -> Value {
        match expr {
            Expr::Set(set) if is_constant_set(expr) => self.frozen_set(set),
            _ => self.transient(expr, None),
        }
    }

    /// Translates an expression whose value cannot escape. `consumer` is the adapter that receives the value, or `None`
    /// if the loop itself does.
    fn transient(&mut self, expr: &'a Expr, consumer: Option<Value>) -> Value {
        const ADAPTERS: &[&str] = &["enumerate", "filter", "map", "reversed", "zip"];
        let is_adapter = |callee: &Expr| callee.as_name_expr().is_some_and(|name| ADAPTERS.contains(&name.id.as_str()));
        let Some(call) = expr.as_call_expr().filter(|call| is_adapter(&call.func)) else { return self.expr(expr) };
        let adapter = self.expr(&call.func);
        let operands: Vec<Value> = std::iter::once(adapter).chain(consumer).collect();
        let callee = self.apply(SyntaxOp::Transient, &operands, call.func.range());
        self.call(callee, call, |builder, argument| builder.transient(argument, Some(adapter)))
    }

    pub fn comprehension(
        &mut self,
        class: Container,
        clauses: &'a [ast::Comprehension],
        results: &[&'a Expr],
        range: TextRange,
    ) -> Value {
        let first = self.iterable(&clauses[0].iter);
        let outer = self.variables.clone();
        let scope = Scope::of_comprehension(clauses, results);
        for name in clauses.iter().flat_map(|clause| target_names(&clause.target)) {
            self.declare(name, Name::from(format!("{name}.{}", range.start().to_u32())), scope.needs_cell(name));
        }
        let container = self.apply(class, &[], range);
        if matches!((class, clauses), (Container::List, [only]) if only.ifs.is_empty()) {
            self.apply_void(LibraryOp::Reserve, &[container, first], range);
        }
        self.clauses(first, clauses, &mut |builder| {
            let mut operands = vec![container];
            operands.extend(results.iter().map(|result| builder.expr(result)));
            builder.apply_void(LibraryOp::Insert, &operands, range);
        });
        self.variables = outer;
        container
    }

    /// Nests the loops and tests of a comprehension around `innermost`. The first loop is over `iterable`.
    pub fn clauses(
        &mut self,
        iterable: Value,
        clauses: &'a [ast::Comprehension],
        innermost: &mut dyn FnMut(&mut Self),
    ) {
        let (clause, inner) = clauses.split_first().expect("a comprehension has a clause");
        if clause.is_async {
            self.refuse("async", clause.range);
        }
        self.open_clauses += 1;
        self.iterate(iterable, clause.iter.range(), |builder, item, next| {
            builder.assign(&clause.target, item);
            for test in &clause.ifs {
                builder.require(test, true, next);
            }
            match inner.first() {
                Some(following) => {
                    let iterable = builder.iterable(&following.iter);
                    builder.clauses(iterable, inner, innermost);
                }
                None => innermost(builder),
            }
        });
        self.open_clauses -= 1;
    }
}
