//! Answers the questions that commands ask about compiled functions: their calls, their IR and their passes.

use jitpad_compiler::{Compiler, Dumps, Globals as _, Program};
use jitpad_ir::{Diagnostic, Function, FunctionId, GlobalId, Key, Name, Place, Stage, Type};
use jitpad_output::{Entry, Passes};
use jitpad_pass::{DumpRequest, Selection};
use jitpad_targets::{Backend, Registry, Unit, VectorLoop};

use crate::device::Devices;
use crate::dumps::shown_dump;
use crate::errors::{self, usage};
use crate::history::History;
use crate::native::{HostCode, OPTIMISING_BACKEND};
use crate::phases::TextOf;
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
    pub fn backend_text(&mut self, program: &Program, stage: &str) -> Result<String> {
        let mode = self.compiler.cache[program.0[0]].key.mode;
        let last_of = |phases: &[(&'static str, &str)]| TextOf {
            phase: phases.iter().rfind(|phase| phase.1 == stage).map_or("", |phase| phase.0),
            text: None,
        };
        let log = if mode.place == Place::Host {
            let backend = self.native.host_backend(match stage {
                "clif" => "cranelift",
                "llvm" => "llvm",
                _ => self.native.host_backend_name(),
            })?;
            let mut log = last_of(backend.phases());
            self.native.declare(&program.0, self.compiler);
            self.native.generate(&backend, &program.0[..1], &program.0[1..], &Default::default(), &mut log)?;
            log
        } else {
            let mut log = last_of(self.devices.backend(mode.target, self.compiler)?.phases());
            self.devices.log_compilation(program, &mut log, self.compiler)?;
            log
        };
        log.text.ok_or_else(|| usage(format!("this backend has no {stage} stage")))
    }

    /// Reports a function's passes with their diffs. It compiles the function again, since the IR's text is not kept by
    /// default.
    pub fn passes_with_diffs(&mut self, key: &Key) -> Result<Passes> {
        let usual = self.compiler.dumps().clone();
        let request = DumpRequest { before: Selection::Off, after: Selection::Changed, diff: true };
        let id = self.compiler.compile_function(key)?.0[0];
        let function = Some(self.compiler.cache[id].name().to_string());
        self.compiler.set_dumps(Dumps { request, function });
        let watched = self.compiler.compile_function(key).and_then(|program| {
            match key.mode.place {
                Place::Host => self.native.link_function(&program, self.compiler)?,
                _ => _ = self.devices.build_kernel(&program, self.compiler)?,
            }
            let dumps = std::mem::take(&mut self.compiler.cache[program.0[0]].report.dumps);
            let mut passes = Compiled::from(&self.compiler.cache[program.0[0]]).passes;
            for (run, dump) in passes.runs.iter_mut().filter(|run| run.changed).zip(dumps) {
                run.diff = Some(shown_dump(dump, &passes.signature, &self.compiler.sources, self.devices.lines()));
            }
            Ok(passes)
        });
        // What was compiled here is invalidated, so that it is not reported as the next cell's work.
        let fresh = self.compiler.cache.take_fresh();
        self.compiler.cache.invalidate_if(|it| it.is_shown() && fresh.contains(&it.id));
        self.compiler.set_dumps(usual);
        watched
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
            let phases = match &backend {
                Backend::Host(backend) => backend.phases(),
                Backend::Device(backend) => backend.phases(),
            };
            names.extend(phases.iter().map(|&(name, _)| name));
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
        backend.vector_loops(&Unit { functions, callees }, &addresses).map_err(errors::from_backend)
    }
}
