//! The `class` statement. Its body is translated inline, with the names that it assigns kept in locals of their own.

use indexmap::IndexMap;
use jitpad_ir::{Name, Op, SyntaxOp, Value};
use ruff_python_ast::{self as ast, Expr, Stmt};
use ruff_text_size::{Ranged, TextRange};

use crate::builder::{Builder, Variable};
use crate::scope::{CLASS_CELL, Scope, callee_name};

impl<'a> Builder<'a, '_> {
    /// Translates a `class`, and returns the class with its decorators applied.
    pub fn class_definition(&mut self, class: &'a ast::StmtClassDef) -> Value {
        let range = class.name.range;
        if let Some((construct, range)) = unsupported_part(class) {
            return self.refuse(construct, range);
        }
        let decorators = self.decorators(&class.decorator_list);
        let name = Name::new(&class.name);
        let qualified_name = self.qualify(name);
        let new = self.new_class(class, qualified_name);

        let outer_variables = self.variables.clone();
        let own_cell = Name::from(format!("{CLASS_CELL}.{}", range.start().to_u32()));
        self.emit(Op::SetLocal(own_cell), &[new], None);
        self.variables.insert(CLASS_CELL.into(), Variable::Plain(own_cell));
        let outer_name = self.class_name.replace(name);
        let outer_body = self.class_body.replace((qualified_name, IndexMap::new()));
        self.body(&class.body);
        let (_, locals) = std::mem::replace(&mut self.class_body, outer_body).expect("it was set above");
        self.class_name = outer_name;
        self.variables = outer_variables;

        for (name, local) in locals {
            let operands = [new, self.constant(name), self.emit(Op::GetLocal(local), &[], None)];
            self.apply_void(SyntaxOp::Define, &operands, range);
        }
        self.apply_void(SyntaxOp::FinishClass, &[new], range);
        self.decorate(new, decorators)
    }

    fn new_class(&mut self, class: &'a ast::StmtClassDef, qualified_name: Name) -> Value {
        let name = Name::new(&class.name);
        let list = |names: &mut dyn Iterator<Item = &str>| {
            names.map(|it| mangle(Some(name), it).as_str()).collect::<Vec<_>>().join(" ")
        };
        let defined = list(&mut Scope::of_statements(None, &class.body).locals().map(Name::as_str));
        let annotated = list(&mut class.body.iter().filter_map(annotated_field));
        let slots = class.body.iter().find_map(slots_of).and_then(slot_names).map(|names| list(&mut names.into_iter()));
        let mut operands = vec![
            self.constant(name),
            self.constant(qualified_name),
            self.constant(self.may_repeat()),
            self.text(&defined),
            self.text(&annotated),
            match slots {
                Some(slots) => self.text(&slots),
                None => self.none(),
            },
        ];
        // The one metaclass that is supported has the same effect as the base class `ABC`.
        let metaclass = class.keywords().iter().map(|keyword| &keyword.value);
        operands.extend(class.bases().iter().chain(metaclass).map(|base| self.expr(base)));
        self.apply(SyntaxOp::NewClass, &operands, class.name.range)
    }

    /// The attribute or global that a name means here. Inside `class C`, `__x` means `_C__x`.
    pub fn mangled(&self, name: &str) -> Name {
        mangle(self.class_name, name)
    }

    /// Translates `super()` as `super(__class__, self)`. Returns `None` for any other call, and outside a method.
    pub fn implicit_super(&mut self, call: &'a ast::ExprCall) -> Option<Value> {
        let is_bare = call.func.as_name_expr().is_some_and(|name| name.id == "super") && call.arguments.is_empty();
        let receiver = self.first_param.filter(|_| is_bare && self.variables.contains_key(&Name::new(CLASS_CELL)))?;
        let range = call.range();
        let operands = [self.expr(&call.func), self.load(CLASS_CELL.into(), range), self.load(receiver, range)];
        Some(self.apply(SyntaxOp::Invoke, &operands, range))
    }
}

fn mangle(class: Option<Name>, name: &str) -> Name {
    match class.map(|class| class.as_str().trim_start_matches('_')) {
        Some(class) if !class.is_empty() && name.starts_with("__") && !name.ends_with("__") => {
            format!("_{class}{name}").into()
        }
        _ => name.into(),
    }
}

/// What keeps a class from being translated. Inference has to know all of a class's names, so its body may not branch.
fn unsupported_part(class: &ast::StmtClassDef) -> Option<(&'static str, TextRange)> {
    let is_supported = |keyword: &&ast::Keyword| {
        keyword.arg.as_ref().is_some_and(|name| name == "metaclass") && callee_name(&keyword.value) == Some("ABCMeta")
    };
    if let Some(keyword) = class.keywords().iter().find(|keyword| !is_supported(keyword)) {
        return Some(("a metaclass, or another keyword of a class,", keyword.range));
    }
    class.body.iter().find_map(|statement| match statement {
        _ if slots_of(statement).is_some_and(|slots| slot_names(slots).is_none()) => {
            Some(("a computed __slots__", statement.range()))
        }
        Stmt::FunctionDef(_) | Stmt::ClassDef(_) | Stmt::Import(_) | Stmt::ImportFrom(_) => None,
        Stmt::Assign(_) | Stmt::AnnAssign(_) | Stmt::AugAssign(_) | Stmt::Expr(_) | Stmt::Pass(_) => None,
        _ => Some(("this statement in the body of a class", statement.range())),
    })
}

/// The name that a statement annotates, unless it marks it as a class variable.
fn annotated_field(statement: &Stmt) -> Option<&str> {
    let field = statement.as_ann_assign_stmt()?;
    let hint = field.annotation.as_subscript_expr().map_or(&*field.annotation, |generic| &generic.value);
    let is_quoted_class_variable =
        hint.as_string_literal_expr().is_some_and(|it| it.value.to_str().contains("ClassVar"));
    let is_field = callee_name(hint) != Some("ClassVar") && !is_quoted_class_variable;
    field.target.as_name_expr().filter(|_| is_field).map(|name| name.id.as_str())
}

/// The value that a statement assigns to `__slots__`.
fn slots_of(statement: &Stmt) -> Option<&Expr> {
    let (target, value) = match statement {
        Stmt::Assign(assignment) => (assignment.targets.first()?, &*assignment.value),
        Stmt::AnnAssign(assignment) => (&*assignment.target, assignment.value.as_deref()?),
        _ => return None,
    };
    (target.as_name_expr()?.id == "__slots__").then_some(value)
}

fn slot_names(slots: &Expr) -> Option<Vec<&str>> {
    let items = match slots {
        Expr::Tuple(ast::ExprTuple { elts, .. }) | Expr::List(ast::ExprList { elts, .. }) => &elts[..],
        _ => std::slice::from_ref(slots),
    };
    items.iter().map(|item| Some(item.as_string_literal_expr()?.value.to_str())).collect()
}
