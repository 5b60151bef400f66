//! What the frontend makes of each function and top-level statement, and the table that holds them.

use std::rc::Rc;

use jitpad_ir::{Attrs, CodeId, CodeKind, FileId, Function, LibraryOp, Name, Span, Type};
use rustc_hash::FxHashMap;

/// A `def`, a `lambda`, a generator expression or a top-level statement.
#[derive(Clone)]
pub struct Code {
    pub name: Name,
    /// The name qualified by the enclosing functions, as in `__qualname__`.
    pub qualified_name: Name,
    pub module: Name,
    /// For a method, the prelude class that defines it.
    pub class: Option<Name>,
    pub kind: CodeKind,
    pub attrs: Attrs,
    /// Whether the code only returns the value of a definition. Inference evaluates a thunk, so it never runs.
    pub is_thunk: bool,
    pub span: Option<Span>,
    pub params: Vec<Param>,
    /// The untyped IR. Its parameters are the function value itself and then `params`. For prelude code, the untyped
    /// passes have already run.
    pub body: Function,
    pub is_generator: bool,
    /// Whether it has a `yield from`.
    pub delegates: bool,
    /// Whether the `def` or `lambda` may run more than once, creating functions that differ only in identity.
    pub is_repeated: bool,
    pub doc: Option<String>,
}

impl Code {
    /// Whether this is a generator with cleanup code to run when it is closed.
    pub fn can_be_closed(&self) -> bool {
        self.body.insts().any(|inst| self.body[inst].applies(LibraryOp::Resumed))
    }

    /// Wraps a function that has no source, such as one that was parsed from IR text.
    pub fn from_ir(body: Function) -> Code {
        Code {
            name: body.name,
            qualified_name: body.name,
            module: "__main__".into(),
            class: None,
            kind: CodeKind::User,
            attrs: Attrs::NONE,
            is_thunk: false,
            span: None,
            params: Vec::new(),
            body,
            is_generator: false,
            delegates: false,
            is_repeated: false,
            doc: None,
        }
    }
}

/// A parameter of a Python function.
#[derive(Clone, Copy)]
pub struct Param {
    pub name: Name,
    pub kind: ParamKind,
    /// The index of the default value in the function's environment.
    pub default: Option<usize>,
    /// Annotated `Literal` in the prelude: a constant argument stays constant, at the cost of a specialisation for each
    /// value.
    pub keeps_constant: bool,
    /// Annotated `spread` in the prelude: the parameter takes `*items` of any length, as one record.
    pub takes_spread: bool,
    /// Annotated `Shape` in the prelude: a list or an array that is passed here is converted to a tuple.
    pub is_shape: bool,
}

impl Param {
    pub fn is_positional(&self) -> bool {
        matches!(self.kind, ParamKind::PositionalOnly | ParamKind::Either)
    }

    /// A parameter with no default and none of the prelude's annotations.
    pub(crate) fn plain(name: Name) -> Param {
        Param {
            name,
            kind: ParamKind::Either,
            default: None,
            keeps_constant: false,
            takes_spread: false,
            is_shape: false,
        }
    }
}

/// How an argument can be passed for a parameter.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ParamKind {
    PositionalOnly,
    Either,
    /// `*args`
    Rest,
    KeywordOnly,
    /// `**kwargs`
    Keywords,
}

/// All the [`Code`]s, by id. Ids are never reused, so a stale id cannot refer to other code after a garbage collection.
#[derive(Default)]
pub struct Codes {
    all: FxHashMap<CodeId, Rc<Code>>,
    next_id: u32,
    /// The number of user functions and statements that have been added since the last garbage collection.
    pub added_since_gc: usize,
    /// The file that a host last selected code from, since it usually goes on to the other functions there.
    pub(crate) last_parsed: Option<(FileId, Rc<ruff_python_ast::Suite>)>,
}

impl Codes {
    pub fn push(&mut self, code: Code) -> CodeId {
        let id = CodeId::from_u32(self.next_id);
        self.next_id += 1;
        self.added_since_gc += usize::from(code.kind != CodeKind::Prelude);
        self.all.insert(id, Rc::new(code));
        id
    }

    /// The code of a value of this function type.
    pub fn of(&self, function: Type) -> Rc<Code> {
        self[function.function().expect("only a function has code").code].clone()
    }

    pub fn contains(&self, id: CodeId) -> bool {
        self.all.contains_key(&id)
    }

    pub fn remove(&mut self, id: CodeId) {
        self.all.remove(&id);
    }

    pub fn retain(&mut self, is_live: impl Fn(CodeId, &Code) -> bool) {
        self.all.retain(|&id, code| is_live(id, code));
        self.added_since_gc = 0;
    }
}

impl std::ops::Index<CodeId> for Codes {
    type Output = Rc<Code>;

    fn index(&self, id: CodeId) -> &Rc<Code> {
        &self.all[&id]
    }
}
