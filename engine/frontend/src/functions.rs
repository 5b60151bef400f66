//! `def`, `lambda` and generator expressions. Each becomes a separate [`Code`](crate::Code), and a `closure`
//! instruction in the enclosing function.

use indexmap::IndexSet;
use jitpad_ir::{Argument, CodeKind, LibraryOp, Name, Op, SyntaxOp, Terminator, Type, Value};
use ruff_python_ast::helpers::any_over_expr;
use ruff_python_ast::{self as ast, Expr};
use ruff_text_size::{Ranged, TextRange};

use crate::builder::{Builder, Declared, Variable};
use crate::scope::{Scope, add_transitive_free, is_memoised};
use crate::{Param, ParamKind};

/// A `def`, a `lambda` or a generator expression that is about to be translated.
struct Definition<'a> {
    name: Name,
    range: TextRange,
    parameters: Option<&'a ast::Parameters>,
    scope: Scope,
    body: Body<'a>,
    /// The variable that is bound to exactly this function. The function can call itself without capturing it.
    own_name: Option<Name>,
    /// The memoising decorator, if there is one. The function's own name then refers to the memoised wrapper.
    memo: Option<Value>,
    /// Whether a decorator is given `locals=`.
    has_typed_locals: bool,
    declared: Declared,
}

/// The body of a [`Definition`].
enum Body<'a> {
    Statements(&'a [ast::Stmt]),
    Expression(&'a Expr),
    Generator(&'a ast::ExprGenerator),
}

/// The one parameter of a generator expression: its first iterable.
const SOURCE: &str = ".source";

/// The variable by which a memoised function captures its cache.
const MEMO: &str = ".memo";

impl<'a> Builder<'a, '_> {
    /// Translates a `def`, and returns the function with its decorators applied.
    pub fn definition(&mut self, definition: &'a ast::StmtFunctionDef, declared: Declared) -> Value {
        if definition.is_async {
            return self.refuse("async", definition.name.range);
        }
        let mut decorators = self.decorators(&definition.decorator_list);
        let name = Name::new(&definition.name);
        self.later.retain(|later| later.range != definition.range);
        let is_local = matches!(self.variables.get(&name), Some(Variable::Plain(_))) && self.class_body.is_none();
        let memo = decorators.first_mut().filter(|_| is_local && is_memoised(definition)).map(|(decorator, range)| {
            *decorator = self.apply(LibraryOp::Memo, &[*decorator], *range);
            *decorator
        });
        let function = self.closure(Definition {
            name: declared.class.map_or(name, |class| format!("{class}.{name}").into()),
            range: definition.range,
            parameters: Some(&definition.parameters),
            scope: Scope::of_statements(Some(&definition.parameters), &definition.body),
            body: Body::Statements(&definition.body),
            own_name: (decorators.is_empty() || memo.is_some()).then_some(name),
            memo,
            declared,
            has_typed_locals: definition.decorator_list.iter().any(|decorator| {
                decorator.expression.as_call_expr().is_some_and(|call| call.arguments.find_keyword("locals").is_some())
            }),
        });
        self.decorate(function, decorators)
    }

    pub fn decorators(&mut self, decorators: &'a [ast::Decorator]) -> Vec<(Value, TextRange)> {
        decorators.iter().map(|decorator| (self.expr(&decorator.expression), decorator.range)).collect()
    }

    /// Applies decorators to a function or a class, the last one first.
    pub fn decorate(&mut self, function: Value, decorators: Vec<(Value, TextRange)>) -> Value {
        decorators.into_iter().rfold(function, |function, (decorator, range)| {
            // A decorator runs as part of the cell, so it stays on the host whatever the active target is.
            let host = self.text("cpu");
            self.emit(
                Op::CallValue([Argument::Positional, Argument::Target].into()),
                &[decorator, function, host],
                range,
            )
        })
    }

    /// Translates a `def` without its decorators. With `calls_itself`, the function's own name refers to the function
    /// and is not captured.
    pub fn bare_definition(
        &mut self,
        definition: &'a ast::StmtFunctionDef,
        calls_itself: bool,
        has_typed_locals: bool,
    ) -> Value {
        let name = Name::new(&definition.name);
        self.closure(Definition {
            name,
            range: definition.range,
            parameters: Some(&definition.parameters),
            scope: Scope::of_statements(Some(&definition.parameters), &definition.body),
            body: Body::Statements(&definition.body),
            own_name: calls_itself.then_some(name),
            memo: None,
            declared: Declared::default(),
            has_typed_locals,
        })
    }

    pub fn lambda(&mut self, lambda: &'a ast::ExprLambda, own_name: Option<Name>) -> Value {
        self.closure(Definition {
            name: "<lambda>".into(),
            range: lambda.range,
            parameters: lambda.parameters.as_deref(),
            scope: Scope::of_lambda(lambda),
            body: Body::Expression(&lambda.body),
            own_name,
            memo: None,
            declared: Declared::default(),
            has_typed_locals: false,
        })
    }

    pub fn generator_expression(&mut self, generator: &'a ast::ExprGenerator) -> Value {
        let source = self.iterable(&generator.generators[0].iter);
        let function = self.closure(Definition {
            name: "<genexpr>".into(),
            range: generator.range,
            parameters: None,
            scope: Scope::of_comprehension(&generator.generators, &[&generator.elt]),
            body: Body::Generator(generator),
            own_name: None,
            memo: None,
            declared: Declared::default(),
            has_typed_locals: false,
        });
        self.apply(SyntaxOp::Invoke, &[function, source], generator.range)
    }

    /// Translates a nested function to a `Code`, and emits the instruction that captures its environment.
    fn closure(&mut self, definition: Definition<'a>) -> Value {
        let Definition { name, range, parameters, scope, body, own_name, memo, has_typed_locals, declared } =
            definition;
        // A method's name is an attribute of its class, and no variable that its body can see.
        let own_name = own_name.filter(|_| self.class_body.is_none());
        let mut free = scope.free();
        let later = self.later_definitions(&mut free);
        let is_local = |variable: &Variable| !matches!(variable, Variable::Mirrored(_));
        let outer = |name: Name| Some((name, self.variables.get(&name).copied().filter(is_local)?));
        let mut captures: Vec<(Name, Variable)> = free.into_iter().filter_map(outer).collect();
        if let Some(name) = scope.nonlocals.iter().find(|&name| captures.iter().all(|(captured, _)| captured != name)) {
            self.syntax_error(format!("no binding for nonlocal '{name}' found"), range);
        }
        let is_itself =
            |&(name, variable): &(Name, Variable)| Some(name) == own_name && matches!(variable, Variable::Plain(_));
        let itself = captures.iter().position(is_itself).map(|at| captures.remove(at).0);

        if let Some(memo) = memo.filter(|_| itself.is_some()) {
            self.emit(Op::SetLocal(MEMO.into()), &[memo], None);
            captures.push((MEMO.into(), Variable::Plain(MEMO.into())));
        }

        let mut env = Vec::new();
        for &(_, Variable::Plain(local) | Variable::Cell(local) | Variable::Mirrored(local)) in &captures {
            env.push(self.emit(Op::GetLocal(local), &[], None));
        }
        let mut params = parameters.map_or_else(Vec::new, |parameters| self.params(parameters, &mut env));
        if let Body::Generator(_) = body {
            params.push(Param::plain(SOURCE.into()));
        }

        let qualified_name = self.qualify(name);
        let is_repeated = self.may_repeat();
        let mut inner = Builder::new(self.origin, name);
        inner.is_repeated = is_repeated;
        inner.class_name = self.class_name;
        inner.first_param = params.first().filter(|it| parameters.is_some() && it.is_positional()).map(|it| it.name);
        inner.qualified_name = qualified_name;
        inner.has_typed_locals = has_typed_locals;
        inner.declared = declared;
        inner.capture(&captures, itself);
        inner.define_early(later);
        inner.enter(&scope, &params);
        if let Body::Statements(statements) = body {
            let definitions = statements.iter().filter_map(ast::Stmt::as_function_def_stmt);
            inner.later = definitions.filter(|later| scope.fixed.contains(&Name::new(&later.name))).collect();
        }
        let doc = inner.function_body(body);
        match inner.finish(range, params, doc) {
            Ok(code) => self.emit(Op::Closure(code), &env, None),
            Err(error) => {
                self.error.get_or_insert(error);
                self.none()
            }
        }
    }

    /// Translates a parameter list, appending the default values to `env`.
    fn params(&mut self, parameters: &'a ast::Parameters, env: &mut Vec<Value>) -> Vec<Param> {
        let plain = |all: &'a [ast::ParameterWithDefault], kind| {
            all.iter().map(move |parameter| (&parameter.parameter, parameter.default.as_deref(), kind))
        };
        let starred = |parameter: &'a Option<Box<ast::Parameter>>, kind| Some((parameter.as_deref()?, None, kind));
        let all = plain(&parameters.posonlyargs, ParamKind::PositionalOnly)
            .chain(plain(&parameters.args, ParamKind::Either))
            .chain(starred(&parameters.vararg, ParamKind::Rest))
            .chain(plain(&parameters.kwonlyargs, ParamKind::KeywordOnly))
            .chain(starred(&parameters.kwarg, ParamKind::Keywords));
        all.map(|(parameter, default, kind)| {
            let default = default.map(|default| {
                env.push(self.expr(default));
                env.len() - 1
            });
            // In the prelude, annotations are directives to the compiler. They can be combined, as in `Literal[Shape]`.
            let annotation = parameter.annotation().filter(|_| self.kind == CodeKind::Prelude);
            let is_marked = |mark: &str| {
                let is_match = |part: &Expr| part.as_name_expr().is_some_and(|name| name.id == mark);
                annotation.is_some_and(|annotation| any_over_expr(annotation, &is_match))
            };
            let keeps_constant = is_marked("Literal");
            let takes_spread = is_marked("spread");
            let is_shape = is_marked("Shape");
            Param { name: Name::new(&parameter.name), kind, default, keeps_constant, takes_spread, is_shape }
        })
        .collect()
    }

    /// Returns the later fixed definitions that a function with the free names `free` can reach. In `free`, each one's
    /// name is replaced by its own free names.
    fn later_definitions(&self, free: &mut IndexSet<Name>) -> Vec<&'a ast::StmtFunctionDef> {
        let needs = |later: &&ast::StmtFunctionDef| {
            (Some(Name::new(&later.name)), Scope::of_statements(Some(&later.parameters), &later.body).free())
        };
        // A comprehension's variable may shadow a function.
        let is_visible = |later: &&ast::StmtFunctionDef| {
            let name = Name::new(&later.name);
            matches!(self.variables.get(&name), Some(&Variable::Plain(local)) if local == name)
        };
        let visible = self.later.iter().copied().filter(is_visible);
        add_transitive_free(free, &visible.clone().map(|later| needs(&later)).collect::<Vec<_>>());
        visible.filter(|later| free.shift_remove(&Name::new(&later.name))).collect()
    }

    /// Defines local copies of functions that the enclosing function only defines later. See [`Scope::fixed`].
    fn define_early(&mut self, definitions: Vec<&'a ast::StmtFunctionDef>) {
        let names = definitions.iter().map(|definition| Name::new(&definition.name));
        for name in names {
            self.declare(name, name, false);
        }
        self.later = definitions;
        while let Some(&definition) = self.later.first() {
            let function = self.definition(definition, Declared::default());
            self.store(Name::new(&definition.name), function, definition.name.range);
        }
    }

    /// Binds the captured variables from the function's environment. `itself` is the name to bind to the function.
    fn capture(&mut self, captures: &[(Name, Variable)], itself: Option<Name>) {
        let function = self.function.params()[0];
        for (index, &(name, outer)) in captures.iter().enumerate() {
            let index = self.number(index);
            let value = self.apply(SyntaxOp::Capture, &[function, index], None);
            self.emit(Op::SetLocal(name), &[value], None);
            let is_cell = matches!(outer, Variable::Cell(_));
            self.variables.insert(name, if is_cell { Variable::Cell(name) } else { Variable::Plain(name) });
        }
        if let Some(name) = itself {
            self.declare(name, name, false);
            let mut named = function;
            if self.variables.contains_key(&Name::new(MEMO)) {
                let memo = self.emit(Op::GetLocal(MEMO.into()), &[], None);
                named = self.apply(SyntaxOp::Invoke, &[memo, function], None);
            }
            self.emit(Op::SetLocal(name), &[named], None);
        }
    }

    /// Declares a function's locals and binds its parameters.
    pub fn enter(&mut self, scope: &Scope, params: &[Param]) {
        // Unbind the captures that only the copied definitions needed, if a local or a global has the same name.
        for name in scope.locals().chain(scope.globals.iter().copied()) {
            if self.variables.remove(&name).is_some() {
                let unbound = self.unbound();
                self.emit(Op::SetLocal(name), &[unbound], None);
            }
        }
        for name in scope.locals() {
            self.declare(name, name, scope.needs_cell(name));
        }
        for param in params {
            let value = self.function.add_param(self.function.entry(), Type::unknown());
            match self.variables.get(&param.name) {
                Some(variable) if self.has_typed_locals || matches!(variable, Variable::Cell(_)) => {
                    self.store(param.name, value, TextRange::default());
                }
                _ => _ = self.emit(Op::SetLocal(param.name), &[value], None),
            }
        }
        self.is_generator = scope.yields;
        self.has_handlers = scope.has_handlers;
    }

    /// Translates a function's body, and returns its docstring.
    fn function_body(&mut self, body: Body<'a>) -> Option<String> {
        let (range, doc) = match body {
            Body::Statements(statements) => {
                self.body(statements);
                let first = statements[0].as_expr_stmt().and_then(|first| first.value.as_string_literal_expr());
                let range = statements[0].range().cover(statements[statements.len() - 1].range());
                (range, first.map(|doc| doc.value.to_str().into()))
            }
            Body::Expression(expr) => {
                let value = self.expr(expr);
                self.leave(Terminator::Return(value));
                (expr.range(), None)
            }
            Body::Generator(generator) => {
                self.is_generator = true;
                let source = self.emit(Op::GetLocal(SOURCE.into()), &[], None);
                self.clauses(source, &generator.generators, &mut |builder| {
                    let value = builder.expr(&generator.elt);
                    builder.emit(Op::Yield, &[value], generator.elt.range());
                });
                (generator.elt.range(), None)
            }
        };
        if let (Some(span), Some((_, sources))) = (self.origin.span(range), &mut self.origin.file) {
            sources.note_function(span, self.function.name);
        }
        doc
    }
}
