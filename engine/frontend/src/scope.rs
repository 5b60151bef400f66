//! Scope analysis: which names a scope binds, which are free in it, and which of its variables must live in cells.
//!
//! A closure copies a variable whenever nothing can assign it afterwards, which is the usual case. The copy keeps its
//! exact type and costs no allocation, so such closures work in kernels too.

use indexmap::{IndexMap, IndexSet};
use jitpad_ir::Name;
use ruff_python_ast::visitor::{self, Visitor};
use ruff_python_ast::{self as ast, Expr, ExprContext, Pattern, Stmt};
use ruff_text_size::{Ranged, TextRange, TextSize};

/// The variable in which a method finds the class that defines it.
pub const CLASS_CELL: &str = "__class__";

/// The names that one scope assigns, reads and captures.
#[derive(Default)]
pub struct Scope {
    /// Where each name is assigned.
    assigned: IndexMap<Name, Vec<TextSize>>,
    read: IndexSet<Name>,
    pub globals: IndexSet<Name>,
    pub nonlocals: IndexSet<Name>,
    /// The variables of outer scopes that nested functions assign.
    assigned_inside: IndexSet<Name>,
    closures: Vec<Closure>,
    loops: Vec<TextRange>,
    /// The variables of the comprehensions that enclose the node being visited.
    hidden: Vec<Name>,
    /// The ranges of the lambdas and generator expressions that are passed to one of the [`CONSUMERS`].
    short_lived: Vec<TextRange>,
    pub yields: bool,
    /// Whether the scope has a `try` or a `with`.
    pub has_handlers: bool,
    /// The names that are bound only by one undecorated `def`, directly in the function's body. An earlier function
    /// that calls one of these defines its own copy, so mutual recursion needs no cell and creates no reference cycle.
    pub fixed: IndexSet<Name>,
}

/// A function that is nested in the scope.
struct Closure {
    range: TextRange,
    free: IndexSet<Name>,
    /// The name that a plain `def` or an assignment binds the function to.
    own_name: Option<Name>,
    is_short_lived: bool,
}

/// Builtins and methods that do not keep their generator or key function after they return.
const CONSUMERS: &[&str] = &[
    "all", "any", "dict", "extend", "fsum", "join", "list", "max", "min", "next", "prod", "set", "sort", "sorted",
    "sum", "tuple", "update",
];

impl Scope {
    pub fn of_statements(parameters: Option<&ast::Parameters>, body: &[Stmt]) -> Scope {
        let mut scope = Scope::with_parameters(parameters);
        scope.visit_body(body);
        if parameters.is_some() {
            scope.fix_definitions(body);
        }
        scope
    }

    /// Finds the [fixed](Scope::fixed) definitions, and adds their free names to the earlier closures that use them.
    fn fix_definitions(&mut self, body: &[Stmt]) {
        let definitions = body.iter().filter_map(Stmt::as_function_def_stmt).filter(|definition| {
            let name = Name::new(&definition.name);
            let mut parameters = definition.parameters.iter();
            self.is_assigned_once(name)
                && definition.decorator_list.is_empty()
                && parameters.all(|parameter| parameter.default().is_none_or(Expr::is_literal_expr))
        });
        self.fixed = definitions.map(|definition| Name::new(&definition.name)).collect();
        for index in (0..self.closures.len()).rev() {
            let end = self.closures[index].range.end();
            let is_later = |other: &&Closure| {
                other.range.start() >= end && other.own_name.is_some_and(|name| self.fixed.contains(&name))
            };
            let later: Vec<_> =
                self.closures.iter().filter(is_later).map(|closure| (closure.own_name, closure.free.clone())).collect();
            add_transitive_free(&mut self.closures[index].free, &later);
        }
    }

    pub fn is_assigned_once(&self, name: Name) -> bool {
        self.assigned.get(&name).is_some_and(|places| places.len() == 1)
            && !self.assigned_inside.contains(&name)
            && self.locals().any(|local| local == name)
    }

    pub fn of_lambda(lambda: &ast::ExprLambda) -> Scope {
        let mut scope = Scope::with_parameters(lambda.parameters.as_deref());
        scope.visit_expr(&lambda.body);
        scope
    }

    /// The scope of a comprehension or generator expression. Its first iterable belongs to the scope around it.
    pub fn of_comprehension(clauses: &[ast::Comprehension], results: &[&Expr]) -> Scope {
        let mut scope = Scope::default();
        scope.loops.push(TextRange::up_to(TextSize::new(u32::MAX)));
        for (index, clause) in clauses.iter().enumerate() {
            if index > 0 {
                scope.visit_expr(&clause.iter);
            }
            scope.visit_expr(&clause.target);
            for test in &clause.ifs {
                scope.visit_expr(test);
            }
        }
        for result in results {
            scope.visit_expr(result);
        }
        scope
    }

    fn with_parameters(parameters: Option<&ast::Parameters>) -> Scope {
        let mut scope = Scope::default();
        for parameter in parameters.into_iter().flatten() {
            scope.assign(parameter.name(), parameter.start());
        }
        scope
    }

    pub fn locals(&self) -> impl Iterator<Item = Name> {
        self.assigned.keys().copied().filter(|name| !self.globals.contains(name) && !self.nonlocals.contains(name))
    }

    /// The names that the scope, or a function nested in it, takes from an outer scope.
    pub fn free(&self) -> IndexSet<Name> {
        let inner = self.closures.iter().flat_map(|closure| &closure.free);
        let is_local = |name: &Name| self.assigned.contains_key(name) && !self.nonlocals.contains(name);
        let used = self.read.iter().chain(&self.nonlocals).chain(inner);
        used.copied().filter(|name| !is_local(name) && !self.globals.contains(name)).collect()
    }

    /// Whether a local needs a heap cell, because it can change after a closure has captured it.
    pub fn needs_cell(&self, name: Name) -> bool {
        let assignments = self.assigned.get(&name).map_or(&[][..], Vec::as_slice);
        let may_follow = |closure: &Closure, at: TextSize| {
            let is_own_definition = closure.own_name == Some(name) && at == closure.range.end();
            let repeats =
                self.loops.iter().any(|body| body.contains_inclusive(at) && body.contains_range(closure.range));
            !is_own_definition && (at > closure.range.start() || repeats)
        };
        let sees_change = |closure: &Closure| {
            !closure.is_short_lived
                && closure.free.contains(&name)
                && assignments.iter().any(|&at| may_follow(closure, at))
        };
        self.assigned_inside.contains(&name) || !self.fixed.contains(&name) && self.closures.iter().any(sees_change)
    }

    fn assign(&mut self, name: &str, at: TextSize) {
        let name = Name::new(name);
        if !self.hidden.contains(&name) {
            self.assigned.entry(name).or_default().push(at);
        }
    }

    /// Visits an assignment's target. `at` is when it is assigned, which is after the value has been evaluated.
    fn visit_target(&mut self, target: &Expr, at: TextSize) {
        match target {
            Expr::Name(name) => self.assign(&name.id, at),
            Expr::Tuple(ast::ExprTuple { elts, .. }) | Expr::List(ast::ExprList { elts, .. }) => {
                for item in elts {
                    self.visit_target(item, at);
                }
            }
            _ => self.visit_expr(target),
        }
    }

    fn add_closure(&mut self, inner: Scope, range: TextRange, own_name: Option<Name>) {
        let mut free = inner.free();
        let assigned = inner.nonlocals.iter().chain(&inner.assigned_inside);
        self.assigned_inside.extend(assigned.filter(|name| free.contains(*name)));
        free.retain(|name| !self.hidden.contains(name));
        self.closures.push(Closure { range, free, own_name, is_short_lived: self.short_lived.contains(&range) });
    }

    /// Visits a comprehension, which runs as part of this scope but has its own variables.
    fn visit_inline(&mut self, range: TextRange, clauses: &[ast::Comprehension], results: &[&Expr]) {
        let outer = self.hidden.len();
        self.loops.push(range);
        for clause in clauses {
            self.visit_expr(&clause.iter);
            self.hidden.extend(target_names(&clause.target));
            for test in &clause.ifs {
                self.visit_expr(test);
            }
        }
        for result in results {
            self.visit_expr(result);
        }
        self.hidden.truncate(outer);
    }

    /// Visits a class. Its body runs as part of this scope, but its names are its own, and its methods do not see them.
    fn visit_class(&mut self, class: &ast::StmtClassDef) {
        let decorators = class.decorator_list.iter().map(|decorator| &decorator.expression);
        for part in decorators.chain(class.bases()).chain(class.keywords().iter().map(|keyword| &keyword.value)) {
            self.visit_expr(part);
        }
        let body = Scope::of_statements(None, &class.body);
        self.read.extend(body.read);
        self.assigned_inside.extend(body.assigned_inside);
        self.closures.extend(body.closures.into_iter().map(|method| Closure { own_name: None, ..method }));
        self.assign(&class.name, class.end());
    }

    fn visit_defaults(&mut self, parameters: Option<&ast::Parameters>) {
        let defaults = parameters.into_iter().flatten().filter_map(|parameter| parameter.default());
        for default in defaults {
            self.visit_expr(default);
        }
    }
}

impl Visitor<'_> for Scope {
    fn visit_stmt(&mut self, statement: &Stmt) {
        let names = |names: &[ast::Identifier]| names.iter().map(|name| Name::new(name)).collect::<Vec<_>>();
        match statement {
            Stmt::FunctionDef(definition) => {
                for decorator in &definition.decorator_list {
                    self.visit_expr(&decorator.expression);
                }
                self.visit_defaults(Some(&definition.parameters));
                let is_rebuilt = definition.decorator_list.is_empty() || is_memoised(definition);
                let own_name = is_rebuilt.then(|| Name::new(&definition.name));
                let inner = Scope::of_statements(Some(&definition.parameters), &definition.body);
                self.add_closure(inner, definition.range, own_name);
                self.assign(&definition.name, definition.end());
            }
            Stmt::Assign(assignment) if let Some((name, lambda)) = named_lambda(assignment) => {
                self.visit_defaults(lambda.parameters.as_deref());
                self.add_closure(Scope::of_lambda(lambda), lambda.range, Some(name));
                self.assign(&name, lambda.end());
            }
            Stmt::Assign(assignment) => {
                self.visit_expr(&assignment.value);
                for target in &assignment.targets {
                    self.visit_target(target, assignment.end());
                }
            }
            Stmt::AugAssign(ast::StmtAugAssign { target, value, .. })
            | Stmt::AnnAssign(ast::StmtAnnAssign { target, value: Some(value), .. }) => {
                self.visit_expr(value);
                self.visit_target(target, statement.end());
            }
            Stmt::AnnAssign(_) => {}
            Stmt::ClassDef(class) => self.visit_class(class),
            Stmt::Global(declaration) => self.globals.extend(names(&declaration.names)),
            Stmt::Nonlocal(declaration) => self.nonlocals.extend(names(&declaration.names)),
            Stmt::For(_) | Stmt::While(_) => {
                self.loops.push(statement.range());
                visitor::walk_stmt(self, statement);
            }
            _ => {
                self.has_handlers |= statement.is_try_stmt() || statement.is_with_stmt();
                visitor::walk_stmt(self, statement);
            }
        }
    }

    fn visit_expr(&mut self, expr: &Expr) {
        match expr {
            Expr::Name(name) if name.ctx != ExprContext::Load => self.assign(&name.id, name.start()),
            Expr::Name(name) if name.id == "super" => self.read.extend(["super", CLASS_CELL].map(Name::new)),
            Expr::Name(name) => self.read.extend(Some(Name::new(&name.id)).filter(|name| !self.hidden.contains(name))),
            Expr::Named(named) => {
                self.visit_expr(&named.value);
                self.visit_target(&named.target, named.end());
            }
            Expr::Lambda(lambda) => {
                self.visit_defaults(lambda.parameters.as_deref());
                self.add_closure(Scope::of_lambda(lambda), lambda.range, None);
            }
            Expr::Generator(generator) => {
                self.visit_expr(&generator.generators[0].iter);
                self.add_closure(Scope::of_comprehension(&generator.generators, &[&generator.elt]), expr.range(), None);
            }
            Expr::ListComp(ast::ExprListComp { elt, generators, .. })
            | Expr::SetComp(ast::ExprSetComp { elt, generators, .. }) => {
                self.visit_inline(expr.range(), generators, &[elt]);
            }
            Expr::DictComp(ast::ExprDictComp { key, value, generators, .. }) => {
                let results: Vec<&Expr> = key.as_deref().into_iter().chain([&**value]).collect();
                self.visit_inline(expr.range(), generators, &results);
            }
            Expr::Call(call) => {
                if callee_name(&call.func).is_some_and(|name| CONSUMERS.contains(&name)) {
                    let generator = call.arguments.args.first().filter(|argument| argument.is_generator_expr());
                    let key = call.arguments.find_keyword("key").map(|keyword| &keyword.value);
                    self.short_lived.extend(generator.into_iter().chain(key).map(Ranged::range));
                }
                visitor::walk_expr(self, expr);
            }
            _ => {
                self.yields |= matches!(expr, Expr::Yield(_) | Expr::YieldFrom(_));
                visitor::walk_expr(self, expr);
            }
        }
    }

    fn visit_alias(&mut self, alias: &ast::Alias) {
        self.assign(bound_by(alias), alias.end());
    }

    fn visit_pattern(&mut self, pattern: &Pattern) {
        if let Pattern::MatchAs(ast::PatternMatchAs { name: Some(name), .. })
        | Pattern::MatchStar(ast::PatternMatchStar { name: Some(name), .. })
        | Pattern::MatchMapping(ast::PatternMatchMapping { rest: Some(name), .. }) = pattern
        {
            self.assign(name, name.start());
        }
        visitor::walk_pattern(self, pattern);
    }

    fn visit_except_handler(&mut self, handler: &ast::ExceptHandler) {
        let ast::ExceptHandler::ExceptHandler(clause) = handler;
        if let Some(name) = &clause.name {
            self.assign(name, name.start());
        }
        visitor::walk_except_handler(self, handler);
    }
}

/// Whether the function's only decorator is `cache` or `lru_cache`. Such a function calls itself by wrapping itself
/// again, because capturing its wrapper would create a reference cycle.
pub fn is_memoised(definition: &ast::StmtFunctionDef) -> bool {
    let [decorator] = &definition.decorator_list[..] else { return false };
    let callee = decorator.expression.as_call_expr().map_or(&decorator.expression, |call| &call.func);
    callee_name(callee).is_some_and(|name| ["cache", "lru_cache"].contains(&name))
}

/// Matches `name = lambda ...`. Such a lambda can call itself, as a `def` can.
pub fn named_lambda(assignment: &ast::StmtAssign) -> Option<(Name, &ast::ExprLambda)> {
    let [Expr::Name(name)] = &assignment.targets[..] else { return None };
    Some((Name::new(&name.id), assignment.value.as_lambda_expr()?))
}

/// The last component of a callee's name, such as `array` for `np.array`.
pub fn callee_name(callee: &Expr) -> Option<&str> {
    let name = callee.as_name_expr().map(|name| name.id.as_str());
    name.or(callee.as_attribute_expr().map(|method| method.attr.as_str()))
}

/// Adds to `free` the free names of each of the `functions` that it contains, transitively.
pub fn add_transitive_free(free: &mut IndexSet<Name>, functions: &[(Option<Name>, IndexSet<Name>)]) {
    let mut next = 0;
    while let Some(&name) = free.get_index(next) {
        free.extend(functions.iter().filter(|(own, _)| *own == Some(name)).flat_map(|(_, theirs)| theirs));
        next += 1;
    }
}

/// The name that an import binds: `import a.b` binds `a`.
pub fn bound_by(alias: &ast::Alias) -> &str {
    alias.asname.as_ref().map_or_else(|| alias.name.split('.').next().unwrap_or_default(), |name| name.as_str())
}

pub fn target_names(target: &Expr) -> Vec<Name> {
    let mut scope = Scope::default();
    scope.visit_expr(target);
    scope.locals().collect()
}

/// Every name that a `global` statement mentions, at any depth.
pub fn declared_global(suite: &[Stmt]) -> Vec<Name> {
    /// Collects the names in `global` statements.
    struct Finder(Vec<Name>);
    impl Visitor<'_> for Finder {
        fn visit_stmt(&mut self, statement: &Stmt) {
            self.0
                .extend(statement.as_global_stmt().iter().flat_map(|global| &global.names).map(|name| Name::new(name)));
            visitor::walk_stmt(self, statement);
        }

        fn visit_expr(&mut self, _: &Expr) {}
    }
    let mut finder = Finder(Vec::new());
    finder.visit_body(suite);
    finder.0
}
