//! Finds what a program cannot compile, without running any of it.
//!
//! Statements are inferred in order, against globals that have types but no values. Inference stops at the first
//! unsupported construct on each path, and never sees a function that nothing calls. So each name and import in the text
//! is then looked up on its own.

use std::cell::RefCell;
use std::rc::Rc;

use indexmap::{IndexMap, IndexSet};
use jitpad_frontend::Code;
use jitpad_infer::Globals as _;
use jitpad_ir::{
    CodeId, Constant, Diagnostic, ErrorKind, FileId, GlobalId, Key, Mode, Name, Op, PyOp, SyntaxOp, Type, TypeKind,
    Value,
};

use crate::{Compiler, Namespace, Used, Widening, refusals};

/// Globals that have only types.
#[derive(Default)]
pub struct TypesOnly(RefCell<IndexMap<GlobalId, Type>>);

impl Namespace<Compiler> for TypesOnly {
    fn type_of(&self, global: GlobalId, _: &mut Compiler) -> Type {
        self.0.borrow().get(&global).copied().unwrap_or(Type::unbound())
    }

    fn constant(&self, _: GlobalId, _: &mut Compiler) -> Option<Constant> {
        None
    }

    fn names(&self, module: Name) -> Vec<Name> {
        self.0.borrow().keys().filter(|global| global.module == module).map(|global| global.name).collect()
    }

    fn widen(&self, widening: Widening, used: &Used, _: &mut [Type], compiler: &mut Compiler) -> bool {
        self.type_vars_solved(compiler);
        let classes = &compiler.types.classes;
        let is_attribute =
            |&(class, name): &_| classes.attributes(class).any(|it| it.0 == name && widening.affects(it.1));
        let is_held =
            used.attributes.iter().any(is_attribute) || self.0.borrow().values().any(|&ty| widening.affects(ty));
        compiler.types.classes.revise(&compiler.types.vars, |ty| widening.apply(ty));
        self.revise(|ty| widening.apply(ty));
        is_held
    }

    fn type_vars_solved(&self, compiler: &mut Compiler) {
        self.revise(|ty| compiler.resolve(ty));
        compiler.types.classes.commit(&compiler.types.vars);
    }
}

impl TypesOnly {
    fn revise(&self, revised: impl Fn(Type) -> Type) {
        for ty in self.0.borrow_mut().values_mut() {
            *ty = revised(*ty);
        }
    }
}

/// A program that is being checked. `compiler` must have `globals` as its namespace.
pub struct DryRun<'a> {
    pub compiler: &'a mut Compiler,
    pub globals: Rc<TypesOnly>,
    /// Reads one of the user's modules, and returns the name of its file and its text.
    pub read_module: &'a dyn Fn(Name) -> Option<(String, String)>,
    pub found: Vec<Diagnostic>,
}

impl DryRun<'_> {
    /// Checks the statements of `text`, whose offsets are those of `file`. Fails if they cannot be parsed.
    pub fn check(&mut self, module: Name, file: FileId, text: &str) -> Result<(), Diagnostic> {
        let statements = self.compiler.parse(module, file, text, false)?;
        for &statement in &statements {
            let found = self.infer(statement)?;
            self.found.extend(found);
        }
        for statement in statements {
            self.look_up_names(statement)?;
        }
        Ok(())
    }

    /// Infers a statement, gives the globals the types that it assigns, and returns its refusals.
    fn infer(&mut self, statement: CodeId) -> Result<Vec<Diagnostic>, Diagnostic> {
        let key = Key::without_args(statement, self.compiler.codes[statement].name, Mode::host());
        let root = match self.compiler.infer_function(&key) {
            Err(error) if error.kind == ErrorKind::UnsupportedError => {
                return Ok(vec![error.at(self.compiler.span_of(statement))]);
            }
            inferred => inferred?,
        };
        let functions = || self.compiler.cache.changeable_from(root);
        let missing: IndexSet<Name> = functions().flat_map(|it| &it.dependencies.missing_modules).copied().collect();
        let mut assigned = IndexMap::<GlobalId, IndexSet<Type>>::new();
        for &(global, ty) in functions().flat_map(|it| &it.findings.assigned_globals) {
            assigned.entry(global).or_default().extend(ty.variants().iter().filter(|&&ty| ty != Type::unbound()));
        }
        if let Some((module, (name, text))) = missing.into_iter().find_map(|it| Some((it, (self.read_module)(it)?))) {
            let file = self.compiler.sources.add(name, text.clone());
            self.check(module, file, &text)?;
            return self.infer(statement);
        }
        let found = refusals(self.compiler, root);
        self.compiler.cache.invalidate(root);
        for (global, types) in assigned {
            let ty = if types.is_empty() { Type::unbound() } else { Type::union(types.into_iter().collect()) };
            self.globals.0.borrow_mut().insert(global, ty);
        }
        self.globals.type_vars_solved(self.compiler);
        Ok(found)
    }

    /// Finds the unsupported syntax, imports and library names in some code and the functions within it.
    fn look_up_names(&mut self, code: CodeId) -> Result<(), Diagnostic> {
        let code = self.compiler.codes[code].clone();
        for inst in code.body.insts() {
            let text = |at: usize| code.body.as_constant(code.body[inst].args[at]).and_then(Constant::as_text);
            let text = |at| text(at).expect("the frontend passes a constant");
            let message = match code.body[inst].op {
                Op::Closure(inner) => self.look_up_names(inner).map(|()| None)?,
                Op::Apply(PyOp::Syntax(SyntaxOp::Unsupported)) => Some(text(0).to_string()),
                Op::Apply(PyOp::Syntax(SyntaxOp::Import | SyntaxOp::ImportAll)) => {
                    self.probe(&code, &format!("import {} as _", text(0)))?
                }
                Op::Apply(PyOp::Syntax(SyntaxOp::ImportFrom)) => {
                    self.probe(&code, &format!("from {} import {} as _", text(0), text(1)))?
                }
                _ => match self.library_path(&code, inst) {
                    Some(path) => self.probe(&code, &path)?,
                    None => None,
                },
            };
            let at = code.body[inst].location.span;
            self.found.extend(message.map(|message| Diagnostic::new(ErrorKind::UnsupportedError, message).at(at)));
        }
        Ok(())
    }

    /// The dotted name that an instruction reads, if that starts at a module or a builtin.
    fn library_path(&mut self, code: &Code, value: Value) -> Option<String> {
        let inst = code.body.as_inst(value)?;
        match inst.op {
            Op::Attribute(name) => Some(format!("{}.{name}", self.library_path(code, inst.args[0])?)),
            Op::GetName(name) | Op::PeekName(name) => {
                let ty = self.compiler.present_type(GlobalId { module: code.module, name });
                let is_name = name.chars().all(|c| c.is_alphanumeric() || c == '_');
                (is_name && matches!(ty.kind(), TypeKind::Module(_) | TypeKind::Unbound)).then(|| name.to_string())
            }
            _ => None,
        }
    }

    /// Why a line that only looks something up cannot be compiled in the module of `code`, if it cannot.
    fn probe(&mut self, code: &Code, line: &str) -> Result<Option<String>, Diagnostic> {
        let file = self.compiler.sources.add("<name>".to_owned(), line.to_owned());
        let statement = self.compiler.parse(code.module, file, line, false)?[0];
        let root = self.compiler.infer_function(&Key::without_args(statement, code.name, Mode::host()))?;
        let inferred = &self.compiler.cache[root];
        let missing = inferred.dependencies.missing_modules.iter().find(|&&it| (self.read_module)(it).is_none());
        let refusal = inferred.findings.refusals.first().map(|refusal| refusal.message.clone());
        Ok(refusal.or(missing.map(|module| format!("the module {module} is not supported"))))
    }
}
