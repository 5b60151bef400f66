//! From a top-level statement or a kernel to all the lowered functions that it needs.

use jitpad_ir::{Callee, CodeId, Diagnostic, Function, FunctionId, GlobalId, Name, Op, Stage, Terminator, Type};

use crate::infer::endless_type;
use crate::syntax::CodeKind;
use crate::vars::Demand;
use crate::{Compiler, Key, Mode, Widening};

/// A function and all that it calls, itself first, each of them lowered.
pub struct Program(pub Vec<FunctionId>);

pub enum Statement {
    /// It only bound names to functions, modules and the like, which takes no code: the types are the values.
    Binds(Vec<(GlobalId, Type)>),
    /// It imports these modules, which nobody has. If the session can run any, it asks again.
    Wants(Vec<Name>),
    Run(Program),
}

/// Each round settles at least one container or global, so only types that grow without end need more.
const MAX_ROUNDS: usize = 500;

/// How often one statement may have existing containers widened, which likewise could go on for ever.
const MAX_CONVERSIONS: usize = 12;

/// Tells, of a pipeline's steps in order, those from `offload` on. They wait until a function needs code of its own.
fn late_steps() -> impl Fn(&jitpad_pass::Step<Compiler>) -> bool {
    let has_begun = std::cell::Cell::new(false);
    move |step| {
        has_begun.set(has_begun.get() || step.info.name == "offload" || step.info.produces == Some(Stage::Lowered));
        has_begun.get()
    }
}

impl Compiler {
    /// Compiles a statement against the globals' present types. `target` applies to its calls. Modules in `absent`
    /// are known not to exist, so importing one is compiled as an error.
    pub fn compile_statement(&mut self, code: CodeId, target: Name, absent: &[Name]) -> Result<Statement, Diagnostic> {
        let key = self.key_for(code, Mode { target, ..Mode::host() });
        self.with_retries(|this| {
            let root = this.settle(&key)?;
            let reached = this.changeable_from(root).into_iter().map(|id| this.specialisation(id));
            let wanted: Vec<Name> = reached
                .flat_map(|it| &it.facts.missing_modules)
                .copied()
                .filter(|name| !absent.contains(name))
                .collect();
            if !wanted.is_empty() {
                this.retire(root);
                return Ok(Statement::Wants(wanted));
            }
            if let Some(bindings) = this.only_bindings(root) {
                this.retire_statement(root);
                return Ok(Statement::Binds(bindings));
            }
            this.program(root).map(Statement::Run)
        })
    }

    /// Compiles a function apart from any statement: a kernel at its launch, or one that the user asks to see.
    pub fn compile_function(&mut self, key: &Key) -> Result<Program, Diagnostic> {
        self.with_retries(|this| {
            let root = this.settle(key)?;
            this.program(root)
        })
    }

    /// Infers a function and all that it calls, and goes no further. [`Compiler::program`] does the rest.
    pub fn infer_function(&mut self, key: &Key) -> Result<FunctionId, Diagnostic> {
        self.with_retries(|this| this.settle(key))
    }

    /// Frees a statement that has run. It never runs again, so its code goes too.
    pub fn retire_statement(&mut self, statement: FunctionId) {
        let code = self.specialisations.all.get(&statement).and_then(|it| it.key.function.function());
        for function in code.iter() {
            self.codes.remove(function.code);
        }
        self.retire(statement);
    }

    pub fn span_of(&self, code: CodeId) -> Option<jitpad_ir::Span> {
        self.codes[code].span
    }

    fn with_retries<T>(
        &mut self,
        mut compile: impl FnMut(&mut Compiler) -> Result<T, Diagnostic>,
    ) -> Result<T, Diagnostic> {
        self.pipelines.failures.clear();
        self.specialisations.first_id = self.specialisations.next_id;
        loop {
            self.pipelines.can_retry = false;
            match compile(self) {
                Err(_) if self.pipelines.can_retry => {}
                result => return result,
            }
        }
    }

    /// Infers a function and its callees until what they assume of globals and containers agrees with what they do.
    fn settle(&mut self, key: &Key) -> Result<FunctionId, Diagnostic> {
        self.globals.assigned.clear();
        self.specialisations.epoch += 1;
        // Anything but a statement may be compiled while code runs, whose frames hold objects too.
        let is_statement = self.code_of(key.function).kind == CodeKind::Statement;
        let mut conversions = 0..if is_statement { MAX_CONVERSIONS } else { 0 };
        let mut key = key.clone();
        let mut open = Vec::new();
        let mut has_settled_any = false;
        for _ in 0..MAX_ROUNDS {
            // A host's arguments are converted after compiling, to whatever types they have come to need.
            for ty in key.args.iter_mut().filter(|_| is_statement) {
                *ty = self.vars.resolve(*ty);
            }
            let root = self.specialise(key.clone())?.id;
            let mut demands = Vec::new();
            for id in self.changeable_from(root) {
                let facts = &self.specialisations.all[&id].facts;
                demands.extend(&facts.demands);
                open.extend(facts.containers.iter().filter(|new| !open.contains(*new)).copied().collect::<Vec<_>>());
                for &(global, ty) in &facts.writes {
                    let assigned = self.globals.assigned.entry(global).or_default();
                    assigned.extend(Some(ty).filter(|ty| !assigned.contains(ty)));
                }
            }
            self.specialisations.epoch += 1;
            if self.vars.meet(demands.clone(), &open) {
                // What was assigned so far had the old element types.
                self.globals.assigned.clear();
                self.retire(root);
                has_settled_any = true;
            } else if self.validate(root) {
                if conversions.next().is_some() && self.widen_existing(root, &demands, &mut key.args) {
                    self.globals.assigned.clear();
                    self.retire(root);
                    self.specialisations.epoch += 1;
                    continue;
                }
                if let Some(namespace) = self.globals.namespace.as_ref().filter(|_| has_settled_any) {
                    namespace.settled(self);
                }
                return Ok(root);
            }
        }
        Err(endless_type(&self.code_of(key.function)))
    }

    /// Meets one of the demands by having the namespace widen what exists already, if it can. Says whether it did.
    fn widen_existing(&mut self, statement: FunctionId, demands: &[Demand], args: &mut [Type]) -> bool {
        let Some(namespace) = self.globals.namespace.clone() else { return false };
        let reached = self.changeable_from(statement).into_iter().map(|id| &self.specialisation(id).facts);
        let used: Vec<GlobalId> =
            reached.flat_map(|facts| facts.globals.iter().chain(&facts.writes)).map(|it| it.0).collect();
        demands.iter().any(|&demand| {
            let Demand::Widen { container: narrow, index, wider } = demand else { return false };
            let mut position = 0..;
            let wide = narrow.map_children(|param| if position.next() == Some(index) { wider } else { param });
            let widening = Widening { narrow, wide };
            !widening.affects(wider) && namespace.widen(widening, &used, args, self)
        })
    }

    fn only_bindings(&self, statement: FunctionId) -> Option<Vec<(GlobalId, Type)>> {
        let function = self.specialisation(statement).typed.as_ref().expect("it has been inferred");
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

    /// Finishes the compilation of a function that has been inferred.
    pub fn program(&mut self, root: FunctionId) -> Result<Program, Diagnostic> {
        self.prepare_device(root)?;
        self.optimise(root)?;
        let mut functions = vec![root];
        let mut done = 0;
        while let Some(&id) = functions.get(done) {
            let lowered = self.lower(id).inspect_err(|_| self.retire_if(|it| it.id == id))?;
            for callee in lowered.dependencies() {
                if !functions.contains(&callee) {
                    functions.push(callee);
                }
            }
            done += 1;
        }
        Ok(Program(functions))
    }

    /// Runs the typed passes, on callees first so that callers can inline the result.
    pub(crate) fn optimise(&mut self, root: FunctionId) -> Result<(), Diagnostic> {
        for id in self.reachable(root, |it| !it.is_optimised) {
            let mut function = self.specialisation_mut(id).typed.take().expect("it has been inferred");
            let is_late = late_steps();
            self.run_passes(id, &mut function, |step| !is_late(step) && step.stage == Stage::Typed)
                .inspect_err(|_| self.retire_if(|it| it.id == id))?;
            let optimised = self.specialisation_mut(id);
            (optimised.typed, optimised.is_optimised) = (Some(function), true);
        }
        Ok(())
    }

    fn lower(&mut self, id: FunctionId) -> Result<std::rc::Rc<Function>, Diagnostic> {
        if let Some(lowered) = &self.specialisation(id).lowered {
            return Ok(lowered.clone());
        }
        let mut function = self.specialisation(id).typed.clone().expect("it has been inferred");
        self.run_passes(id, &mut function, late_steps())?;
        Ok(self.specialisation_mut(id).lowered.insert(function.into()).clone())
    }

    /// The body to copy in place of a call from the current function, if it may be copied.
    pub(crate) fn inlinable(&self, callee: FunctionId) -> Option<&Function> {
        let callee = self
            .specialisations
            .all
            .get(&callee)
            .filter(|it| it.is_optimised && !it.is_recursive && it.part.is_none())?;
        // A statement runs once, and a function that it calls should have code of its own, to keep and to look at.
        let is_called_by_cell = callee.code.kind == CodeKind::User && self.current().is_statement();
        // Only staged code asks for an array's elements before it touches them.
        if callee.is_staged != self.current().is_staged {
            return None;
        }
        // The call may yet move to the device with its loop.
        if callee.is_staged && callee.facts.depends_on_place {
            return None;
        }
        let is_builtin = matches!(callee.code.module.as_str(), "builtins" | "_syntax" | "collections");
        callee.typed.as_ref().filter(|body| !(is_called_by_cell || is_builtin && outweighs_a_call(body)))
    }
}

/// Whether it allocates or enters the runtime, next to which a call costs little, and is longer than a call.
fn outweighs_a_call(body: &Function) -> bool {
    let is_heavy = |inst: jitpad_ir::Value| match body[inst].op {
        Op::Call(Callee::Routine(_)) => body[inst].flags.raises,
        ref op => matches!(op, Op::Allocate(_)),
    };
    body.size() > 4 && body.insts().any(is_heavy)
}
