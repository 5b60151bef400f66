//! From a top-level statement or a function to all the lowered functions that it needs.

use jitpad_infer::{Constraint, OpenContainer, unbounded_type_error};
use jitpad_ir::{
    Arithmetic, Callee, CodeId, CodeKind, Diagnostic, Fault, Function, FunctionId, GlobalId, Key, Mode, Name, Op,
    Options, Place, Terminator, Type,
};
use jitpad_prelude::LangItem;

use crate::kernels::check_kernel;
use crate::{Compiler, Specialisation, Used, Widening};

/// A lowered function, followed by all the lowered functions that it needs.
pub struct Program(pub Vec<FunctionId>);

/// What a top-level statement compiles to.
pub enum Statement {
    /// The statement only binds names to functions, modules and the like. No code is needed, since their types
    /// determine their values.
    Binds(Vec<(GlobalId, Type)>),
    /// The statement imports modules that are not loaded yet. The session loads them and compiles it again.
    NeedsImports(Vec<Name>),
    Run(Program),
}

/// The most iterations of inference. Each solves at least one container or global, so only types that grow without end
/// need more.
const MAX_ITERATIONS: usize = 500;

/// The most times that one statement may widen existing containers, which could also go on for ever.
const MAX_WIDENINGS: usize = 12;

impl Compiler {
    /// Compiles a statement against the globals' present types. `target` applies to its calls. Modules in `absent` are
    /// known not to exist, so importing one is compiled as an error.
    pub fn compile_statement(&mut self, code: CodeId, target: Name, absent: &[Name]) -> Result<Statement, Diagnostic> {
        let key = Key::without_args(code, self.codes[code].name, Mode { target, ..Mode::host() });
        self.with_retries(|compiler| {
            let root = compiler.solve(&key)?;
            let missing =
                compiler.cache.changeable_from(root).flat_map(|function| &function.dependencies.missing_modules);
            let imports: Vec<Name> = missing.copied().filter(|name| !absent.contains(name)).collect();
            if !imports.is_empty() {
                compiler.cache.invalidate(root);
                return Ok(Statement::NeedsImports(imports));
            }
            if let Some(bindings) = only_bindings(compiler.cache[root].typed.as_ref().expect("it has been inferred")) {
                compiler.discard_statement(root);
                return Ok(Statement::Binds(bindings));
            }
            compiler.program(root).map(Statement::Run)
        })
    }

    /// Compiles a function outside any statement, such as a kernel at its launch or a function that the user inspects.
    pub fn compile_function(&mut self, key: &Key) -> Result<Program, Diagnostic> {
        self.with_retries(|compiler| {
            let root = compiler.solve(key)?;
            compiler.program(root)
        })
    }

    /// Infers a function and all that it calls, and goes no further. [`Compiler::finish_function`] does the rest.
    pub fn infer_function(&mut self, key: &Key) -> Result<FunctionId, Diagnostic> {
        self.with_retries(|compiler| compiler.solve(key))
    }

    /// Returns the specialisation for `key`, if it exists and is still valid. Each launch checks its kernel with this.
    pub fn still_compiled(&mut self, key: &Key) -> Option<FunctionId> {
        self.globals.assigned.clear();
        self.cache.advance_epoch();
        self.cache.find(key).filter(|&id| self.validate(id))
    }

    /// Frees a statement that has run. It never runs again, so its untyped code goes too.
    pub fn discard_statement(&mut self, statement: FunctionId) {
        if let Some(function) = self.cache.get(statement).and_then(|function| function.key.function.function()) {
            self.codes.remove(function.code);
        }
        self.cache.invalidate(statement);
    }

    /// Does the rest after [`Compiler::infer_function`]. If a pass fails and the target has another pipeline, the
    /// function is inferred again for that, and so gets another id.
    pub fn finish_function(&mut self, root: FunctionId) -> Result<Program, Diagnostic> {
        let key = self.cache[root].key.clone();
        let mut inferred = Some(root);
        self.with_retries(|compiler| {
            let root = inferred.take().map_or_else(|| compiler.solve(&key), Ok)?;
            compiler.program(root)
        })
    }

    /// Finishes the compilation of a function that has been inferred.
    pub fn program(&mut self, root: FunctionId) -> Result<Program, Diagnostic> {
        if self.cache[root].key.mode.place != Place::Host {
            self.prepare_kernel(root)?;
        }
        self.optimise(root)?;
        let mut functions = vec![root];
        let mut done = 0;
        while let Some(&id) = functions.get(done) {
            for callee in self.lower(id)?.dependencies() {
                if !functions.contains(&callee) {
                    functions.push(callee);
                }
            }
            done += 1;
        }
        Ok(Program(functions))
    }

    /// Rejects a kernel that a device cannot run, and compiles the function that its failed checks will call.
    fn prepare_kernel(&mut self, root: FunctionId) -> Result<(), Diagnostic> {
        if let Some(refusal) = self.cache[root].refusal() {
            return Err(refusal.clone());
        }
        self.optimise(root)?;
        check_kernel(&self.cache, &self.sources, root)?;
        let function = self.lang_item(LangItem::ReportFault)?;
        let options = Options { arithmetic: Arithmetic::Numba, ..Options::default() };
        let mode = Mode { options, target: "cuda".into(), place: Place::Kernel, ..Mode::host() };
        let handler = self.ensure_inferred(Key { function, args: vec![Type::int(); 1 + Fault::MAX_OPERANDS], mode })?;
        self.device.set_fault_handler(Callee::Function(handler.id, handler.name));
        self.optimise(handler.id)
    }

    /// Compiles again for as long as a failure leaves another pipeline to try.
    fn with_retries<T>(
        &mut self,
        mut compile: impl FnMut(&mut Compiler) -> Result<T, Diagnostic>,
    ) -> Result<T, Diagnostic> {
        self.pipelines.begin_compilation();
        self.progress.first_id = self.cache.next_id().as_u32();
        loop {
            match compile(self) {
                Err(_) if self.pipelines.take_retry() => {}
                result => return result,
            }
        }
    }

    /// Infers a function and its callees to a fixed point, where their assumptions about globals and containers agree
    /// with what they assign and store.
    fn solve(&mut self, key: &Key) -> Result<FunctionId, Diagnostic> {
        self.globals.assigned.clear();
        self.cache.advance_epoch();
        // Only a statement can widen existing objects. Anything else may be compiled while running code holds them.
        let is_statement = self.codes.of(key.function).kind == CodeKind::Statement;
        let mut widenings = 0..if is_statement { MAX_WIDENINGS } else { 0 };
        let mut key = key.clone();
        let mut containers = Vec::new();
        let mut has_solved_any = false;
        for _ in 0..MAX_ITERATIONS {
            // A host converts its arguments after compiling, so they can take on the solved types.
            for ty in key.args.iter_mut().filter(|_| is_statement) {
                *ty = self.resolve(*ty);
            }
            let root = self.ensure_inferred(key.clone())?.id;
            let constraints = self.gather_findings(root, &mut containers);
            // A host calls linked code without validating it, so code that lacks a function has to go now.
            let numbered = self.types.numbered_functions.len();
            if std::mem::replace(&mut self.progress.numbered_functions, numbered) != numbered {
                self.cache.invalidate_if(|old| old.dependencies.numbered_functions.is_some_and(|it| it != numbered));
                continue;
            }
            self.cache.advance_epoch();
            // Validating asks a host for the types of globals, which may show it new attributes.
            let class_changes = self.types.classes.changes();
            if self.types.vars.solve(constraints.clone(), &containers) {
                self.follow_widenings(&constraints, &containers);
                // The assignments recorded so far have the old element types.
                self.globals.assigned.clear();
                self.cache.invalidate(root);
                has_solved_any = true;
            } else if self.validate(root) && self.types.classes.changes() == class_changes {
                if widenings.next().is_some() && self.widen_existing(root, &constraints, &mut key.args) {
                    self.globals.assigned.clear();
                    self.cache.invalidate(root);
                    self.cache.advance_epoch();
                    continue;
                }
                if let Some(namespace) = self.globals.namespace.clone().filter(|_| has_solved_any) {
                    namespace.type_vars_solved(self);
                }
                return Ok(root);
            }
        }
        Err(unbounded_type_error(&self.codes.of(key.function)))
    }

    /// Returns the constraints of `root` and its callees. Also records the containers that they create and the globals
    /// that they assign.
    fn gather_findings(&mut self, root: FunctionId, containers: &mut Vec<OpenContainer>) -> Vec<Constraint> {
        let mut constraints = Vec::new();
        for findings in self.cache.changeable_from(root).map(|function| &function.findings) {
            constraints.extend(&findings.constraints);
            let new: Vec<_> =
                findings.containers.iter().filter(|container| !containers.contains(container)).copied().collect();
            containers.extend(new);
            for &(global, ty) in &findings.assigned_globals {
                self.globals.note_assignment(global, ty);
            }
        }
        constraints
    }

    /// Satisfies one of the constraints by having the namespace widen existing containers. Returns whether it did.
    fn widen_existing(&mut self, statement: FunctionId, constraints: &[Constraint], args: &mut [Type]) -> bool {
        let Some(namespace) = self.globals.namespace.clone() else { return false };
        let mut used = Used::default();
        for Specialisation { dependencies, findings, .. } in self.cache.changeable_from(statement) {
            used.globals
                .extend(dependencies.globals.iter().chain(&findings.assigned_globals).map(|&(global, _)| global));
            used.attributes.extend(dependencies.attributes.iter().map(|&(class, name, _)| (class, name)));
        }
        let mut widenings = constraints.iter().copied().filter_map(Widening::of);
        widenings.any(|widening| namespace.widen(widening, &used, args, self))
    }

    /// Has attributes and outer containers follow the containers that solving has widened, so that they do not keep the
    /// narrow types too.
    fn follow_widenings(&mut self, constraints: &[Constraint], containers: &[OpenContainer]) {
        for widening in constraints.iter().copied().filter_map(Widening::of) {
            if containers.iter().any(|open| open.container == widening.narrow) {
                self.types.vars.revise(containers, |ty| widening.apply(ty));
                self.types.classes.revise(&self.types.vars, |ty| widening.apply(ty));
            }
        }
    }
}

/// The assignments of a statement that does nothing but bind globals to singletons.
fn only_bindings(function: &Function) -> Option<Vec<(GlobalId, Type)>> {
    let effects = function.insts().filter(|&inst| !function[inst].is_removable());
    let bindings = effects.map(|inst| match function[inst].op {
        Op::SetGlobal(global) => {
            Some((global, function.ty(function[inst].args[0]))).filter(|(_, ty)| ty.is_singleton())
        }
        _ => None,
    });
    let is_straight = matches!(function[function.entry()].terminator, Terminator::Return(_));
    bindings.collect::<Option<_>>().filter(|_| is_straight)
}
