//! Answers the questions that commands ask about compiled functions: their calls, their IR and their passes.

use jitpad_compiler::{Compiler, Dumps, Globals as _, Program};
use jitpad_ir::{Diagnostic, Function, FunctionId, GlobalId, Key, Name, Place, Stage, Type};
use jitpad_output::{Entry, PassRun, Passes};
use jitpad_pass::{DumpRequest, Printed, Selection};
use jitpad_targets::{Backend, PhaseLog, Registry, Unit, VectorLoop};

use crate::device::Devices;
use crate::dumps::shown_dump;
use crate::errors::{self, usage};
use crate::history::History;
use crate::native::{HostCode, OPTIMISING_BACKEND};
use crate::phases::{OpenedPhases, TextOf, is_backends};
use crate::target::active_target;
use crate::{Compiled, MAIN};

type Result<T> = std::result::Result<T, Diagnostic>;

/// A view of the engine for commands. It may compile functions again, but it runs nothing.
pub struct Inspector<'a> {
    pub(crate) compiler: &'a mut Compiler,
    pub(crate) native: &'a mut HostCode,
    pub(crate) devices: &'a mut Devices,
    pub(crate) history: &'a History,
    pub(crate) registry: &'a Registry,
    pub(crate) chosen_target: Name,
}

impl Inspector<'_> {
    /// The kernels that a call runs: the function itself, or the kernels made from a staged function's loops and
    /// expressions.
    pub fn kernels_for(&mut self, key: &Key) -> Result<Vec<Program>> {
        let mut key = key.clone();
        if key.mode.place == Place::Host {
            let staged = self.compiler.compile_function(&key)?;
            let kernels = jitpad_compiler::kernels_of(self.compiler, &staged.0);
            if !kernels.is_empty() {
                return kernels.into_iter().map(|kernel| self.compiler.program(kernel)).collect();
            }
            key.mode.place = Place::Offloaded;
        }
        Ok(vec![self.compiler.compile_function(&key)?])
    }

    /// The signatures with which a function has been called. `name` is a global that holds it, or the name in its
    /// `def`.
    pub fn calls_of(&mut self, name: &str) -> Result<Vec<Key>> {
        let function = self.compiler.present_type(GlobalId { module: MAIN.into(), name: name.into() }).function();
        let calls = self.history.calls.get(&function.map_or(Name::new(name), |function| function.name));
        let is_present = |key: &&Key| {
            function.is_none_or(|function| key.function.function().is_some_and(|it| it.code == function.code))
        };
        let keys: Vec<Key> = calls
            .into_iter()
            .flatten()
            .filter(is_present)
            .filter(|key| !self.compiler.is_superseded(key))
            .cloned()
            .collect();
        match function {
            _ if !keys.is_empty() => Ok(keys),
            Some(_) => Err(usage(format!("{name} has not been compiled"))
                .with_hint("call it first, so that its argument types are known")),
            None => Err(usage(format!("no function is named '{name}'"))),
        }
    }

    /// Describes each signature with which a function has been called, one per line. Returns `None` if it has not been
    /// called.
    pub fn specialisations_of(&mut self, name: &str) -> Option<Entry> {
        let calls = self.calls_of(name).ok()?;
        Some(Entry::Lines(calls.iter().map(|key| self.specialisation(name, key).into()).collect()))
    }

    fn specialisation(&self, name: &str, key: &Key) -> String {
        let types: Vec<String> = key.args.iter().map(Type::to_string).collect();
        let compiled = self.compiler.cache.iter().find(|it| it.key == *key);
        let result = compiled.and_then(|it| it.typed.as_ref()).map(|typed| format!(" -> {}", typed.result));
        format!("{name}({}){} on {}", types.join(", "), result.unwrap_or_default(), key.mode.target)
    }

    /// Chooses which of a function's calls to show at a stage. It prefers calls that have that stage, and then those
    /// for the active target. If no call has the stage, the calls are moved to a target that does.
    pub fn calls_to_show(&mut self, name: &str, stage: &str) -> Result<Vec<Key>> {
        let mut keys = self.calls_of(name)?;
        let active = active_target(self.chosen_target, self.compiler)?;
        let wants_device = match stage {
            "ptx" => Some(true),
            "clif" | "asm" => Some(false),
            _ => None,
        };
        let has_stage = |key: &Key| match wants_device {
            Some(true) => self.compiler.targets().get(&key.mode.target).is_ok_and(|target| target.is_device),
            Some(false) => key.mode.place == Place::Host,
            None => true,
        };
        for is_preferred in [&has_stage as &dyn Fn(&Key) -> bool, &|key| key.mode.target == active] {
            if keys.iter().any(is_preferred) {
                keys.retain(is_preferred);
            }
        }
        for key in keys.iter_mut().filter(|key| !has_stage(key)) {
            key.mode.is_speculative = false;
            (key.mode.target, key.mode.place) = match key.mode.place {
                Place::Host => ("cuda".into(), Place::Host),
                Place::Offloaded => ("cpu".into(), Place::Host),
                Place::Kernel => {
                    return Err(usage(format!("{name} runs on a device, so it has no {stage}; try llvm or ptx")));
                }
            };
        }
        Ok(keys)
    }

    /// The loops that passes have moved out of a program's first function, so that threads can share them.
    pub fn outlined_loops(&self, program: &Program) -> Vec<FunctionId> {
        let cache = &self.compiler.cache;
        let is_part = |&id: &FunctionId| cache[id].outlined.is_some() && cache[id].key == cache[program.0[0]].key;
        program.0[1..].iter().copied().filter(|id| is_part(id) && cache[*id].is_shown()).collect()
    }

    pub fn stage_of(&self, program: &Program, stage: Stage) -> &Function {
        let compiled = &self.compiler.cache[program.0[0]];
        let function = match stage {
            Stage::Untyped => compiled.untyped.as_ref(),
            Stage::Typed => compiled.typed.as_ref(),
            Stage::Lowered => compiled.lowered.as_deref(),
        };
        function.expect("a function of the user's keeps every stage")
    }

    /// Compiles a function again, and returns its text after the backend's last phase of this stage.
    pub fn backend_text(&mut self, program: &Program, stage: &str) -> Result<Printed> {
        let backend = match stage {
            "clif" => "cranelift",
            "llvm" => OPTIMISING_BACKEND,
            _ => self.native.host_backend_name(),
        };
        self.text_by(&String::from(backend), program, stage)
    }

    /// As [`Inspector::backend_text`], with this backend for host code.
    pub fn text_by(&mut self, backend: &str, program: &Program, stage: &str) -> Result<Printed> {
        let backend = self.backend_for(program, backend)?;
        let phase = backend.phases().iter().rfind(|phase| phase.1 == stage).map_or("", |phase| phase.0);
        let mut log = TextOf { phase, text: None };
        self.log_compilation(program, &backend, &mut log)?;
        log.text.ok_or_else(|| usage(format!("this backend has no {stage} stage")))
    }

    /// The backend of a program's device, or else the host's of this name.
    fn backend_for(&self, program: &Program, on_host: &str) -> Result<Backend> {
        let mode = self.compiler.cache[program.0[0]].key.mode;
        Ok(match mode.place {
            Place::Host => Backend::Host(self.native.host_backend(on_host)?),
            _ => Backend::Device(self.devices.backend(mode.target, self.compiler)?),
        })
    }

    /// Compiles a program's first function only for what the backend tells `log`.
    fn log_compilation(&mut self, program: &Program, backend: &Backend, log: &mut dyn PhaseLog) -> Result<()> {
        let Backend::Host(backend) = backend else { return self.devices.log_compilation(program, log, self.compiler) };
        self.native.declare(&program.0, self.compiler);
        self.native.generate(backend, &program.0[..1], &program.0[1..], &Default::default(), log).map(drop)
    }

    /// Generates the code of a program's first function, which puts the backend's phases in its report.
    fn generate(&mut self, program: &Program) -> Result<()> {
        match self.compiler.cache[program.0[0]].key.mode.place {
            Place::Host => self.native.link_function(program, self.compiler),
            _ => self.devices.build_kernel(program, self.compiler).map(drop),
        }
    }

    /// Reports a function's passes. If it has no code, as after it was invalidated, that is generated first.
    pub fn passes_of(&mut self, function: FunctionId) -> Result<Compiled> {
        if !self.compiler.cache[function].report.rows.iter().any(is_backends) {
            let program = self.compiler.program(function)?;
            self.generate(&program)?;
        }
        Ok(Compiled::from(&self.compiler.cache[function]))
    }

    /// Runs LLVM on a function, whether or not it has been hot enough for that. Returns its phases with their passes.
    pub fn llvm_phases(&mut self, function: FunctionId, with_diffs: bool) -> Result<Vec<PassRun>> {
        let program = self.compiler.program(function)?;
        let mut log = OpenedPhases { with_diffs, phases: Vec::new() };
        self.log_compilation(&program, &self.backend_for(&program, OPTIMISING_BACKEND)?, &mut log)?;
        Ok(log.rows(&self.compiler.cache[function], &self.compiler.sources))
    }

    /// Reports a function's passes with their diffs. It compiles the function again, since the IR's text is not kept by
    /// default.
    pub fn passes_with_diffs(&mut self, key: &Key) -> Result<Passes> {
        let usual = self.compiler.dumps().clone();
        let request = DumpRequest { before: Selection::Off, after: Selection::Changed, diff: true };
        let id = self.compiler.compile_function(key)?.0[0];
        let first_rows = self.compiler.cache[id].report.rows.clone();
        let function = Some(self.compiler.cache[id].name().to_string());
        self.compiler.set_dumps(Dumps { request, function });
        let watched = self.compiler.compile_function(key).and_then(|program| {
            self.generate(&program)?;
            let function = &mut self.compiler.cache[program.0[0]];
            let dumps = std::mem::take(&mut function.report.dumps);
            let mut passes = Compiled::from(&*function).passes;
            // `:passes` goes on showing the compilation that the user's call made.
            if first_rows.iter().any(is_backends) {
                function.report.rows = first_rows;
            }
            for (run, dump) in passes.runs.iter_mut().filter(|run| run.changed).zip(dumps) {
                run.diff = Some(shown_dump(dump, &passes.signature, &self.compiler.sources));
            }
            Ok(passes)
        });
        // What was compiled here must not be reported as the next cell's work.
        for id in self.compiler.cache.take_fresh() {
            self.compiler.cache[id].report.dumps.clear();
        }
        self.compiler.set_dumps(usual);
        watched
    }

    /// The backend that optimises a target's code, if the target has any.
    pub fn optimising_backend(&self, target: Name) -> Result<Option<Backend>> {
        let target = self.compiler.targets().get(&target).map_err(usage)?;
        Ok(match (target.backends, target.is_device) {
            ([], _) => None,
            (_, true) => Some(Backend::Device(self.devices.backend(target.name, self.compiler)?)),
            (_, false) => Some(Backend::Host(self.native.host_backend(OPTIMISING_BACKEND)?)),
        })
    }

    /// The name and description of each of LLVM's passes.
    pub fn llvm_passes(&self) -> Vec<(&'static str, &'static str)> {
        let backend = self.native.host_backend(OPTIMISING_BACKEND).ok();
        backend.and_then(|backend| Some(backend.optimiser()?.passes())).unwrap_or_default()
    }

    /// The name and stage of each phase of the backend that compiles for a target.
    pub fn phases_of(&self, target: Name) -> Result<Vec<(&'static str, &'static str)>> {
        let target = self.compiler.targets().get(&target).map_err(usage)?;
        Ok(match (target.backends, target.is_device) {
            ([], _) => Vec::new(),
            (_, true) => self.devices.backend(target.name, self.compiler)?.phases().to_vec(),
            (_, false) => self.native.host_backend(self.native.host_backend_name())?.phases().to_vec(),
        })
    }

    /// The names of all passes and of every backend's phases, sorted.
    pub fn step_names(&self) -> Vec<&'static str> {
        let mut names: Vec<&str> = self.compiler.passes().infos().map(|pass| pass.name).collect();
        for backend in self.registry.backend_names().filter_map(|name| self.registry.backend(name).ok()) {
            names.extend(backend.phases().iter().map(|&(name, _)| name));
        }
        names.sort_unstable();
        names.dedup();
        names
    }

    /// The loops that the optimising backend would vectorise, whether or not the function has been hot enough for it.
    pub fn vector_loops(&mut self, function: FunctionId, program: &Program) -> Result<Vec<VectorLoop>> {
        let backend = self.native.host_backend(OPTIMISING_BACKEND)?;
        self.native.declare(&program.0, self.compiler);
        let mut functions: Vec<_> = self.native.reachable_from(function).into_iter().collect();
        let addresses = self.native.addresses(functions.iter().copied());
        let callees = functions.split_off(1);
        let edits = self.native.backend_edits(function);
        backend.vector_loops(&Unit { functions, callees, edits }, &addresses).map_err(errors::from_backend)
    }
}
