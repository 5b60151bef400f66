//! Takes one function through its pipeline: infers it, optimises it and lowers it, each at most once.

use std::rc::Rc;

use jitpad_infer::{Dependencies, Findings, Globals, MAX_ATTEMPTS, unbounded_type_error};
use jitpad_ir::{Cfg, CodeKind, Diagnostic, Function, FunctionId, Key, Mode, Name, Place, Stage, Summary, Type};
use jitpad_opt::{Outlined, Overwrites};
use jitpad_pass::{Report, Step};

use crate::{Compiler, Specialisation};

/// The longest chain of calls that is inferred at once.
const MAX_CALL_DEPTH: usize = 400;
/// The most specialisations that one compilation may create.
const MAX_SPECIALISATIONS: usize = 50_000;

impl Compiler {
    /// Infers a function, unless that has been done and is still valid.
    pub(crate) fn ensure_inferred(&mut self, key: Key) -> Result<Summary, Diagnostic> {
        if let Some(id) = self.cache.find(&key) {
            let known = &mut self.cache[id];
            let is_in_progress = known.typed.is_none();
            known.is_recursive |= is_in_progress;
            known.last_used = self.collections;
            if is_in_progress || self.validate(id) {
                return Ok(self.cache[id].summary());
            }
        }
        self.check_limits()?;
        if self.progress.stack.is_empty() {
            self.progress.recursive_results.clear();
        }
        // A recursive call is first assumed never to return, and then to return what the previous attempt found.
        let mut assumed = self.progress.recursive_results.get(&key).copied().unwrap_or(Type::never());
        for _ in 0..MAX_ATTEMPTS {
            let id = self.declare(key.clone(), assumed, None);
            let typed = self.infer(id).inspect_err(|_| self.cache.invalidate(id))?;
            if self.cache[id].is_recursive && typed.result != assumed {
                assumed = typed.result;
                self.progress.recursive_results.insert(key.clone(), assumed);
                self.cache.invalidate(id);
                self.cache.advance_epoch();
                continue;
            }
            let has_loop = typed.layout.len() > 1 && Cfg::new(&typed).has_loop();
            // Callers must assume nothing about a body that is going to be replaced.
            let is_edited = self.edit_of(id).is_some();
            let new = &mut self.cache[id];
            new.result = typed.result;
            new.may_raise = is_edited || typed.may_raise();
            new.is_trivial = !(has_loop || new.code.is_generator || is_edited)
                && typed.insts().all(|inst| typed[inst].is_removable());
            new.findings.constant.take_if(|_| is_edited);
            new.typed = Some(typed);
            self.cache.mark_if_permanent(id);
            return Ok(self.cache[id].summary());
        }
        Err(unbounded_type_error(&self.codes.of(key.function)))
    }

    fn check_limits(&self) -> Result<(), Diagnostic> {
        if self.progress.stack.len() > MAX_CALL_DEPTH {
            let subject = "calls, each to another function or with other types, nest";
            return Err(Diagnostic::over_limit(subject, MAX_CALL_DEPTH, "deep"));
        }
        if (self.cache.next_id().as_u32() - self.progress.first_id) as usize > MAX_SPECIALISATIONS {
            return Err(Diagnostic::over_limit("this needs", MAX_SPECIALISATIONS, "functions compiled"));
        }
        Ok(())
    }

    /// Adds a specialisation that has no IR yet.
    pub(crate) fn declare(&mut self, key: Key, result: Type, outlined: Option<Outlined>) -> FunctionId {
        let code = self.codes.of(key.function);
        let Mode { target, place, .. } = key.mode;
        let is_statement = code.kind == CodeKind::Statement;
        let types: Vec<String> = key.args.iter().map(Type::to_string).collect();
        let suffix = if target == "cpu" || is_statement { String::new() } else { format!(" on {target}") };
        self.cache.insert(Specialisation {
            id: self.cache.next_id(),
            signature: format!("{}({}){suffix}", code.name, types.join(", ")),
            pipeline: self.pipelines.choose(&self.targets, &code, target),
            is_staged: place == Place::Host
                && !is_statement
                && self.targets.get(&target).is_ok_and(|target| target.is_device),
            report: if self.is_watched(code.kind, code.name) { Report::default() } else { Report::brief() },
            key,
            code,
            remarks: Vec::new(),
            outlined,
            parts: Vec::new(),
            untyped: None,
            typed: None,
            kept_for_inlining: None,
            lowered: None,
            dependencies: Dependencies::default(),
            findings: Findings::default(),
            result,
            may_raise: true,
            is_trivial: false,
            is_recursive: false,
            is_optimised: false,
            overwrites: Overwrites::ALL,
            checked: self.cache.epoch(),
            last_used: self.collections,
        })
    }

    /// Whether tables or dumps may show a function's passes.
    fn is_watched(&self, kind: CodeKind, name: Name) -> bool {
        kind != CodeKind::Prelude || self.dumps.function.as_deref() == Some(&name)
    }

    fn infer(&mut self, id: FunctionId) -> Result<Function, Diagnostic> {
        let new = &self.cache[id];
        let mut function = new.code.body.clone();
        function.signature = new.signature.clone();
        // The library's code has been through the untyped passes already.
        if self.is_watched(new.code.kind, new.name()) {
            self.run_steps(id, &mut function, |step| step.stage == Stage::Untyped && step.info.produces.is_none())?;
            self.cache[id].untyped = Some(function.clone());
        }
        self.run_steps(id, &mut function, |step| step.info.produces == Some(Stage::Typed))?;
        Ok(function)
    }

    /// Runs the typed passes, on callees first so that callers can inline the result.
    pub(crate) fn optimise(&mut self, root: FunctionId) -> Result<(), Diagnostic> {
        for id in self.cache.reachable(root, |function| !function.is_optimised) {
            let mut function = self.cache[id].typed.take().expect("it has been inferred");
            self.run_steps(id, &mut function, |step| !step.is_late && step.stage == Stage::Typed)
                .and_then(|()| self.apply_edit(id, &mut function))
                .inspect_err(|_| self.cache.invalidate_if(|failed| failed.id == id))?;
            self.cache[id].overwrites = Overwrites::of_function(id, &function, &self.cache);
            self.cache[id].typed = Some(function);
            self.cache[id].is_optimised = true;
        }
        Ok(())
    }

    /// Runs the late passes on a copy, since callers may still inline the typed IR.
    pub(crate) fn lower(&mut self, id: FunctionId) -> Result<Rc<Function>, Diagnostic> {
        if let Some(lowered) = &self.cache[id].lowered {
            return Ok(lowered.clone());
        }
        let mut function = self.cache[id].typed.clone().expect("it has been inferred");
        self.run_steps(id, &mut function, |step| step.is_late)
            .inspect_err(|_| self.cache.invalidate_if(|failed| failed.id == id))?;
        Ok(self.cache[id].lowered.insert(function.into()).clone())
    }

    /// Runs the chosen steps of a specialisation's pipeline.
    fn run_steps(
        &mut self,
        id: FunctionId,
        function: &mut Function,
        is_chosen: impl Fn(&Step<Compiler>) -> bool,
    ) -> Result<(), Diagnostic> {
        let pipeline = self.pipelines.get(self.cache[id].pipeline).clone();
        let steps = pipeline.steps().iter().filter(|step| is_chosen(step));
        let request = self.dumps.request_for(&self.cache[id]);
        let mut report = std::mem::take(&mut self.cache[id].report);
        self.progress.stack.push(id);
        let result = jitpad_pass::run(steps, function, self, &request, &mut report);
        self.progress.stack.pop();
        let finished = &mut self.cache[id];
        finished.report = report;
        if result.is_err() {
            self.pipelines.note_failure(&self.targets, &finished.code, finished.key.mode.target, finished.pipeline);
        }
        result
    }

    /// Checks a specialisation and all its callees against their dependencies, and invalidates those that are stale.
    /// Returns whether the specialisation is still valid.
    pub(crate) fn validate(&mut self, id: FunctionId) -> bool {
        let epoch = self.cache.epoch();
        let mut unchecked = self.cache.reachable(id, |function| function.checked < epoch && function.typed.is_some());
        // Callees come first, so only recursion needs more than one iteration.
        let mut count = usize::MAX;
        while std::mem::replace(&mut count, unchecked.len()) != unchecked.len() {
            unchecked.retain(|&id| {
                let is_valid = self.dependencies_hold(id);
                if !is_valid {
                    self.cache.invalidate(id);
                }
                is_valid
            });
        }
        for id in unchecked {
            self.cache[id].checked = epoch;
        }
        self.cache.contains(id)
    }

    fn dependencies_hold(&mut self, id: FunctionId) -> bool {
        let dependencies = &self.cache[id].dependencies;
        let globals = dependencies.globals.clone();
        let values = dependencies.values.clone();
        dependencies.callees.iter().all(|&callee| self.cache.contains(callee))
            && dependencies.vars.iter().all(|&(var, ty)| self.types.vars.value(var) == ty)
            && dependencies.attributes.iter().all(|&(class, name, slot)| self.types.slot(class, name) == slot)
            && dependencies.contents.iter().all(|&(class, ty)| self.types.instance_contents(class) == ty)
            && dependencies.raised_classes.is_none_or(|count| self.types.classes.raised.len() == count)
            && dependencies.numbered_functions.is_none_or(|count| self.types.numbered_functions.len() == count)
            && !dependencies.unviewed.iter().any(|kind| self.types.viewed.contains(kind))
            && globals.into_iter().all(|(global, ty)| self.possible_type(global) == ty)
            && values.into_iter().all(|(global, value)| self.constant_value(global) == Some(value))
    }
}
