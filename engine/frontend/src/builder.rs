//! The state of translating one function: its blocks, its variables, and the statements that enclose this point.

use indexmap::IndexMap;
use jitpad_ir::{
    Attrs, Block, CodeId, CodeKind, Constant, Diagnostic, Edge, ErrorKind, Function, Inst, InstBuilder, LibraryOp,
    Location, Name, Op, PyOp, Stage, SyntaxOp, Terminator, Type, Value,
};
use ruff_python_ast::{Stmt, StmtFunctionDef};
use ruff_text_size::TextRange;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::scope::Scope;
use crate::{Code, Origin, Param, limits};

/// Translates the syntax tree of one function or top-level statement to untyped IR.
pub struct Builder<'a, 'o> {
    pub origin: &'a mut Origin<'o>,
    pub function: Function,
    pub block: Block,
    pub kind: CodeKind,
    /// The variables in scope. A name that is absent is a global.
    pub variables: FxHashMap<Name, Variable>,
    pub enclosing: Vec<Enclosing<'a>>,
    pub context: LexicalContext,
    /// The [fixed](Scope::fixed) definitions that come later in the function than the current statement.
    pub later: Vec<&'a StmtFunctionDef>,
    pub is_generator: bool,
    pub delegates: bool,
    pub is_repeated: bool,
    /// The number of comprehension clauses that enclose the current expression.
    pub open_clauses: usize,
    /// Whether the function has a `try` or a `with`. If so, a generator may have to clean up when it is dropped.
    pub has_handlers: bool,
    pub qualified_name: Name,
    /// The innermost class around this code, whose name is part of its private names.
    pub class_name: Option<Name>,
    /// While a class's body is being translated: its qualified name, and the local of each name that it has assigned.
    pub class_body: Option<(Name, IndexMap<Name, Name>)>,
    /// The function's first positional parameter, which `super()` takes for the receiver.
    pub first_param: Option<Name>,
    /// The block that `return` jumps to, in a loop that is compiled separately from its function.
    pub return_block: Option<Block>,
    /// Whether each assignment goes through `py.assigned`, which converts the variables that a decorator has typed.
    pub has_typed_locals: bool,
    pub declared: Declared,
    pub is_thunk: bool,
    pub error: Option<Diagnostic>,
    emitted: usize,
}

/// What the prelude declares about one of its definitions: its class and its attributes.
#[derive(Clone, Copy, Default)]
pub struct Declared {
    pub class: Option<Name>,
    /// If `None`, the function has the attributes of its module.
    pub attrs: Option<Attrs>,
}

/// How a variable is stored. Each variant holds the name of an IR local.
#[derive(Clone, Copy)]
pub enum Variable {
    Plain(Name),
    /// The local holds a cell, which closures share.
    Cell(Name),
    /// A global that the top-level statement assigns. Reads use the local, and writes go to both, so that a loop at
    /// the top level runs in registers and an error loses nothing.
    Mirrored(Name),
}

/// The state that the enclosing `try` and `with` statements set for each instruction.
#[derive(Clone, Copy, Default)]
pub struct LexicalContext {
    /// The block that errors jump to.
    pub handler: Option<Block>,
    /// The exception that is being handled, which a bare `raise` raises again.
    pub handling: Option<Value>,
    /// The target that the enclosing `with target_override(...)` blocks have chosen.
    pub target: Option<Value>,
    /// Whether an enclosing handler would run if a generator were closed here.
    pub handles_close: bool,
}

/// A statement that `break`, `continue` or `return` may have to leave.
#[derive(Clone)]
pub enum Enclosing<'a> {
    /// If the loop iterates over the result of a call, `source` is that result. It may be a generator, which has to be
    /// closed when the loop is left early.
    Loop {
        next: Block,
        exit: Block,
        source: Option<Value>,
    },
    Cleanup {
        cleanup: Cleanup<'a>,
        outside: LexicalContext,
    },
}

/// Code that runs on every way out of a statement: a `finally` block, or a context manager's `__exit__`.
#[derive(Clone, Copy)]
pub enum Cleanup<'a> {
    Finally(&'a [Stmt]),
    Exit(Value, TextRange),
}

impl<'a, 'o> Builder<'a, 'o> {
    pub fn new(origin: &'a mut Origin<'o>, name: Name) -> Self {
        let mut function = Function::new(name, Stage::Untyped);
        let block = function.entry();
        function.add_param(block, Type::unknown());
        Builder {
            kind: if origin.file.is_some() { CodeKind::User } else { CodeKind::Prelude },
            origin,
            function,
            block,
            variables: FxHashMap::default(),
            enclosing: Vec::new(),
            context: LexicalContext::default(),
            later: Vec::new(),
            is_generator: false,
            delegates: false,
            is_repeated: false,
            open_clauses: 0,
            has_handlers: false,
            qualified_name: name,
            class_name: None,
            class_body: None,
            first_param: None,
            return_block: None,
            has_typed_locals: false,
            declared: Declared::default(),
            is_thunk: false,
            error: None,
            emitted: 0,
        }
    }

    /// A builder for a [thunk](Code::is_thunk).
    pub fn thunk(origin: &'a mut Origin<'o>) -> Self {
        Builder { is_thunk: true, ..Builder::new(origin, "<definition>".into()) }
    }

    /// A builder for a top-level statement. The globals that it assigns are [mirrored](Variable::Mirrored) in locals,
    /// except those that a function may also assign.
    pub fn top_level(origin: &'a mut Origin<'o>, statement: &Stmt, assigned_by_functions: &FxHashSet<Name>) -> Self {
        let mut builder = Builder { kind: CodeKind::Statement, ..Builder::new(origin, "<module>".into()) };
        for name in Scope::of_statements(None, std::slice::from_ref(statement)).locals() {
            if !assigned_by_functions.contains(&name) {
                let present = builder.emit(Op::PeekName(name), &[], None);
                builder.emit(Op::SetLocal(name), &[present], None);
                builder.variables.insert(name, Variable::Mirrored(name));
            }
        }
        builder
    }

    /// Ends the function and adds it to the table of codes. Fails with the first error that was recorded.
    pub fn finish(mut self, range: TextRange, params: Vec<Param>, doc: Option<String>) -> Result<CodeId, Diagnostic> {
        let none = self.none();
        self.function[self.block].terminator = Terminator::Return(none);
        if let Some(error) = self.error {
            return Err(error);
        }
        let library = self.origin.library;
        if let Some(library) = library {
            (library.prepare)(&mut self.function);
        }
        let code = Code {
            name: self.function.name,
            qualified_name: self.qualified_name,
            module: self.origin.module,
            class: self.declared.class,
            kind: self.kind,
            attrs: self.declared.attrs.or(library.map(|library| library.attrs)).unwrap_or_default(),
            is_thunk: self.is_thunk,
            span: self.origin.span(range),
            params,
            body: self.function,
            is_generator: self.is_generator,
            delegates: self.delegates,
            is_repeated: self.is_repeated,
            doc,
        };
        Ok(self.origin.codes.push(code))
    }

    pub fn emit(&mut self, op: Op, args: &[Value], range: impl Into<Option<TextRange>>) -> Value {
        let span = range.into().and_then(|range| self.origin.span(range));
        if self.error.is_none() && self.emitted > limits::MAX_INSTRUCTIONS {
            self.error =
                Some(Diagnostic::over_limit("this code makes", limits::MAX_INSTRUCTIONS, "instructions").at(span));
        }
        self.emitted += 1;
        let ty =
            if matches!(op, Op::SetLocal(_) | Op::SetName(_) | Op::Yield) { Type::none() } else { Type::unknown() };
        let value = self.function.create(Inst::new(op, args, Location { span, inlined_at: None }), ty);
        let mut out = InstBuilder::new(&mut self.function, self.block);
        out.handler = self.context.handler.map(Edge::from);
        out.place(value);
        self.block = out.block;
        value
    }

    pub fn apply(&mut self, op: impl Into<PyOp>, args: &[Value], range: impl Into<Option<TextRange>>) -> Value {
        self.emit(Op::Apply(op.into()), args, range)
    }

    /// Like [`Builder::apply`], for an operation that has no result.
    pub fn apply_void(&mut self, op: impl Into<PyOp>, args: &[Value], range: impl Into<Option<TextRange>>) {
        let inst = self.apply(op, args, range);
        self.function.set_type(inst, Type::none());
    }

    pub fn constant(&mut self, constant: impl Into<Constant>) -> Value {
        self.function.constant(constant)
    }

    pub fn text(&mut self, text: &str) -> Value {
        self.constant(Name::new(text))
    }

    pub fn number(&mut self, number: usize) -> Value {
        self.constant(number as i64)
    }

    pub fn none(&mut self) -> Value {
        self.constant(Constant::none())
    }

    pub fn unbound(&mut self) -> Value {
        self.constant(Constant::zeroed(Type::unbound()))
    }

    /// Emits an `UnsupportedError` for valid Python that jitpad cannot compile. The error is raised only when it is
    /// reached, so code that avoids it still runs.
    pub fn refuse(&mut self, construct: &str, range: TextRange) -> Value {
        let message = self.text(&format!("{construct} is not supported"));
        self.apply(SyntaxOp::Unsupported, &[message], range)
    }

    pub fn syntax_error(&mut self, message: impl Into<String>, range: TextRange) {
        self.error.get_or_insert(Diagnostic::new(ErrorKind::SyntaxError, message).at(self.origin.span(range)));
    }

    /// Ends the current block and continues in `next`.
    pub fn end(&mut self, terminator: Terminator, next: Block) {
        self.function[self.block].terminator = terminator;
        self.block = next;
    }

    /// Ends the current block. What follows is unreachable.
    pub fn leave(&mut self, terminator: Terminator) {
        let dead = self.function.add_block();
        self.end(terminator, dead);
    }

    /// Ends the current block with a jump to `to`, and continues in `next`.
    pub fn jump(&mut self, to: Block, args: &[Value], next: Block) {
        self.end(Terminator::jump(to, args), next);
    }

    /// Continues in a new block if `truth` equals `when`, and otherwise takes the edge `other`.
    pub fn continue_if(&mut self, truth: Value, when: bool, other: Edge) {
        let next = self.function.add_block();
        let edges = if when { [next.into(), other] } else { [other, next.into()] };
        self.end(Terminator::Branch(truth, edges), next);
    }

    /// Adds a block with one parameter, and returns both.
    pub fn join_block(&mut self) -> (Block, Value) {
        let block = self.function.add_block();
        (block, self.function.add_param(block, Type::unknown()))
    }

    /// Declares the variable `name`, which is stored in the IR local `local`.
    pub fn declare(&mut self, name: Name, local: Name, needs_cell: bool) {
        if needs_cell {
            let cell = self.apply(SyntaxOp::NewCell, &[], None);
            self.emit(Op::SetLocal(local), &[cell], None);
        }
        self.variables.insert(name, if needs_cell { Variable::Cell(local) } else { Variable::Plain(local) });
    }

    /// Whether the current statement may run more than once.
    pub fn may_repeat(&self) -> bool {
        let is_in_loop =
            self.open_clauses > 0 || self.enclosing.iter().any(|outer| matches!(outer, Enclosing::Loop { .. }));
        self.kind == CodeKind::User && !self.is_thunk || is_in_loop && self.kind == CodeKind::Statement
    }

    /// The `__qualname__` of a function or a class that is defined here.
    pub fn qualify(&self, name: Name) -> Name {
        match &self.class_body {
            Some((class, _)) => format!("{class}.{name}").into(),
            None if self.kind == CodeKind::User && !self.is_thunk => {
                format!("{}.<locals>.{name}", self.qualified_name).into()
            }
            None => name,
        }
    }

    /// The names of the class whose body is being translated. Comprehensions do not see them.
    fn class_locals(&mut self) -> Option<&mut IndexMap<Name, Name>> {
        self.class_body.as_mut().filter(|_| self.open_clauses == 0).map(|(_, locals)| locals)
    }

    pub fn load(&mut self, name: Name, range: TextRange) -> Value {
        let mangled = self.mangled(&name);
        if let Some(&mut local) = self.class_locals().and_then(|locals| locals.get_mut(&mangled)) {
            return self.emit(Op::GetLocal(local), &[], range);
        }
        let value = match self.variables.get(&name) {
            None => return self.emit(Op::GetName(mangled), &[], range),
            Some(&(Variable::Plain(local) | Variable::Mirrored(local))) => self.emit(Op::GetLocal(local), &[], range),
            Some(&Variable::Cell(local)) => {
                let cell = self.emit(Op::GetLocal(local), &[], range);
                self.apply(LibraryOp::CellGet, &[cell], range)
            }
        };
        self.emit(Op::Bound(name), &[value], range)
    }

    pub fn store(&mut self, name: Name, mut value: Value, range: TextRange) {
        let mangled = self.mangled(&name);
        if let Some(locals) = self.class_locals() {
            let local = format!("{name}.{}", range.start().to_u32()).into();
            locals.insert(mangled, local);
            self.emit(Op::SetLocal(local), &[value], range);
            return;
        }
        if self.has_typed_locals {
            let name = self.text(&name);
            value = self.apply(SyntaxOp::Assigned, &[name, value], range);
        }
        let variable = self.variables.get(&name).copied();
        if let None | Some(Variable::Mirrored(_)) = variable {
            self.emit(Op::SetName(if variable.is_none() { mangled } else { name }), &[value], range);
        }
        match variable {
            Some(Variable::Plain(local) | Variable::Mirrored(local)) => {
                self.emit(Op::SetLocal(local), &[value], range);
            }
            Some(Variable::Cell(local)) => {
                let cell = self.emit(Op::GetLocal(local), &[], range);
                self.apply_void(LibraryOp::CellSet, &[cell, value], range);
            }
            None => {}
        }
    }
}
