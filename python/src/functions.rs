//! Turns Python functions into the compiler's: it finds their code in their source, and the values that they capture.

use std::cell::RefCell;
use std::rc::Rc;

use jitpad_compiler::{Compiler, Defined, Definition, class_of};
use jitpad_ir::{CodeId, Diagnostic, FileId, FunctionType, Name, Options, Type, TypeKind};
use jitpad_jit::STACK_BYTES;
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyTuple};
use rustc_hash::FxHashMap;

use crate::bridge;
use crate::errors::unsupported;

#[derive(Default)]
pub struct Functions {
    /// The source files that the compiler has been given, keyed by name and text.
    files: RefCell<FxHashMap<(String, String), FileId>>,
    by_definition: RefCell<FxHashMap<DefinitionKey, Rc<Function>>>,
    by_code: RefCell<FxHashMap<CodeId, Rc<Function>>>,
    /// The type of a decorated function, keyed by the decorator and the plain function's type.
    decorated: RefCell<FxHashMap<(Name, Type), Type>>,
}

/// All that a [`Definition`] depends on.
#[derive(PartialEq, Eq, Hash)]
struct DefinitionKey {
    module: Name,
    file: FileId,
    start: (u32, u32),
    calls_itself: bool,
    has_typed_locals: bool,
}

pub struct Function {
    pub defined: Defined,
    globals: Py<PyDict>,
    /// The code objects that CPython compiled from this source. A hooked function has an additional one.
    codes: RefCell<Vec<Py<PyAny>>>,
    /// The index in the closure of each captured variable. `own_cell` is the index of the function itself, if it calls
    /// itself through its closure.
    cells: Vec<usize>,
    own_cell: Option<usize>,
}

/// A function's captured variables and defaults, in the compiler's order. An empty cell is `None`.
pub type Captures<'py> = Vec<Option<Bound<'py, PyAny>>>;

/// Where one value of [`Captures`] comes from.
pub enum CaptureSource {
    Cell(Py<PyAny>),
    Default(Py<PyAny>),
}

impl CaptureSource {
    #[inline]
    pub fn get<'py>(&self, py: Python<'py>) -> Option<Bound<'py, PyAny>> {
        match self {
            CaptureSource::Cell(cell) => cell.bind(py).getattr(intern!(py, "cell_contents")).ok(),
            CaptureSource::Default(value) => Some(value.bind(py).clone()),
        }
    }
}

impl Functions {
    pub fn file(&self, name: String, text: String, compiler: &mut Compiler) -> FileId {
        let add = |(name, text): &(String, String)| compiler.sources.add(name.clone(), text.clone());
        *self.files.borrow_mut().entry((name, text)).or_insert_with_key(add)
    }

    pub fn with_code(&self, code: CodeId) -> Option<Rc<Function>> {
        self.by_code.borrow().get(&code).cloned()
    }

    /// Compiles a function's source as far as untyped IR, unless that has been done.
    pub fn define(
        &self,
        function: &Bound<'_, PyAny>,
        has_typed_locals: bool,
        module_name: impl FnOnce(&Bound<'_, PyDict>) -> Name,
        stash: impl FnOnce(PyErr) -> Diagnostic,
        compiler: &mut Compiler,
    ) -> Result<Rc<Function>, Diagnostic> {
        let py = function.py();
        let read = || -> PyResult<_> {
            let code = function.getattr(intern!(py, "__code__"))?;
            let globals = function.getattr(intern!(py, "__globals__"))?.cast_into::<PyDict>()?;
            let found: Option<(String, String, (u32, u32))> = bridge::ask(py, "definition", (function,))?.extract()?;
            let free: Vec<String> = code.getattr("co_freevars")?.extract()?;
            let name: String = code.getattr("co_name")?.extract()?;
            Ok((code, globals, found, free, name))
        };
        let (code, globals, found, free, name) = read().map_err(stash)?;
        let (file, text, start) = found.ok_or_else(|| unsupported("its source cannot be found"))?;
        let own_cell = free.iter().position(|it| *it == name).filter(|&at| holds_itself(function, at));
        let module = module_name(&globals);
        let file = self.file(file, text, compiler);
        let calls_itself = own_cell.is_some();
        let place = DefinitionKey { module, file, start, calls_itself, has_typed_locals };
        let known = self.by_definition.borrow().get(&place).cloned();
        let found = match known {
            Some(known) => known,
            None => {
                let free: Vec<Name> = free.into_iter().map(Name::from).collect();
                let definition = Definition { module, file, start, free: &free, calls_itself, has_typed_locals };
                let defined = on_large_stack(|| compiler.define_function(&definition))?;
                let cells = defined.captures.iter().filter_map(|name| free.iter().position(|it| it == name)).collect();
                let new = Rc::new(Function {
                    defined,
                    globals: globals.unbind(),
                    codes: RefCell::default(),
                    cells,
                    own_cell,
                });
                self.by_code.borrow_mut().insert(new.defined.code, new.clone());
                self.by_definition.borrow_mut().insert(place, new.clone());
                new
            }
        };
        if !found.has_code(&code) {
            found.codes.borrow_mut().push(code.unbind());
        }
        Ok(found)
    }

    /// The type of a function after decorating it. `decorator` is an expression of `f` in the prelude's `_hosted`, and
    /// must not change the function's leaves.
    pub fn decorate(&self, plain: Type, decorator: Name, compiler: &mut Compiler) -> Result<Type, Diagnostic> {
        if let Some(&known) = self.decorated.borrow().get(&(decorator, plain)) {
            return Ok(known);
        }
        let expression = compiler.define_expression(&["f".into()], &decorator, Some("_hosted".into()))?;
        let decorated = compiler.result_of(expression, &[plain])?;
        self.decorated.borrow_mut().insert((decorator, plain), decorated);
        Ok(decorated)
    }
}

/// The type of the function inside a decorated one, without its options and signatures.
pub fn undecorated(ty: Type) -> Option<Type> {
    let function = ty.function().or_else(|| ty.fields()?.first()?.function())?;
    let env = function.env.iter().copied().filter(|&it| class_of(it) != "_Declaration").collect();
    Some(TypeKind::Function(FunctionType { options: Options::default(), env, ..function.clone() }).into())
}

/// Runs `work` on a large stack. Parsing needs that, since it recurses as deeply as expressions nest. Python code must
/// not run there, because CPython checks where its stack is.
pub fn on_large_stack<T>(work: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(STACK_BYTES / 2, STACK_BYTES, work)
}

/// A function's nth closure cell, if it has so many.
fn cell(function: &Bound<'_, PyAny>, at: usize) -> Option<CaptureSource> {
    let cell = function.getattr(intern!(function.py(), "__closure__")).ok()?.get_item(at).ok()?;
    Some(CaptureSource::Cell(cell.unbind()))
}

fn holds_itself(function: &Bound<'_, PyAny>, at: usize) -> bool {
    cell(function, at).and_then(|cell| cell.get(function.py())).is_some_and(|value| value.is(function))
}

impl Function {
    fn has_code(&self, code: &Bound<'_, PyAny>) -> bool {
        self.codes.borrow().iter().any(|known| known.is(code))
    }

    /// Where a function object keeps its captures. Returns `None` unless it has this code, and as many defaults as its
    /// source has.
    pub fn sources(&self, function: &Bound<'_, PyAny>) -> Option<Vec<CaptureSource>> {
        let py = function.py();
        let is_this = self.has_code(&function.getattr(intern!(py, "__code__")).ok()?)
            && function.getattr(intern!(py, "__globals__")).ok()?.is(&self.globals)
            && self.own_cell.is_none_or(|at| holds_itself(function, at));
        is_this.then_some(())?;
        let mut sources: Vec<CaptureSource> = self.cells.iter().map(|&at| cell(function, at)).collect::<Option<_>>()?;
        if self.defined.positional_defaults > 0 {
            let defaults = function.getattr(intern!(py, "__defaults__")).ok()?.cast_into::<PyTuple>().ok()?;
            (defaults.len() == self.defined.positional_defaults).then_some(())?;
            sources.extend(defaults.iter().map(|value| CaptureSource::Default(value.unbind())));
        }
        for name in &self.defined.keyword_defaults {
            let value = function.getattr(intern!(py, "__kwdefaults__")).ok()?.get_item(name.as_str()).ok()?;
            sources.push(CaptureSource::Default(value.unbind()));
        }
        Some(sources)
    }

    pub fn environment<'py>(&self, function: &Bound<'py, PyAny>) -> Option<Captures<'py>> {
        Some(self.sources(function)?.iter().map(|source| source.get(function.py())).collect())
    }
}
