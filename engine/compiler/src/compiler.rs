//! The compiler's state, and its settings.

use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use jitpad_frontend::Codes;
use jitpad_infer::{CallbackId, Infer, Overloads, TypeState};
use jitpad_ir::{CodeId, CodeKind, Constant, Diagnostic, FunctionId, GlobalId, Key, Name, Request, SourceMap, Type};
use jitpad_opt::{Builtin, DeviceTables, RowKernel};
use jitpad_pass::{BackendEdit, Driver, DumpRequest, Pass, PassInfo, PassRegistry, Pipeline, PipelineError, Runner};
use jitpad_prelude::Definition;
use jitpad_targets::{Target, TargetError, Targets};
use rustc_hash::FxHashMap;

use crate::namespace::GlobalState;
use crate::pipelines::Pipelines;
use crate::{Dumps, Namespace, Specialisation, SpecialisationCache, default_pipeline};

/// Given the types of the positional and the keyword arguments, returns an overload's implementation, or `None`.
pub type SelectorCallback = Rc<dyn Fn(&mut Compiler, &[Type], &[(Name, Type)]) -> Result<Option<Constant>, Diagnostic>>;

/// Compiles Python to lowered IR, and keeps what it has compiled.
pub struct Compiler {
    pub sources: SourceMap,
    pub cache: SpecialisationCache,
    pub device: DeviceTables,
    pub(crate) codes: Codes,
    /// The IR text of the functions that the user has edited.
    pub(crate) edits: FxHashMap<CodeId, String>,
    pub(crate) globals: GlobalState<Compiler>,
    pub types: TypeState,
    pub(crate) targets: Targets,
    pub(crate) pipelines: Pipelines<Compiler>,
    pub(crate) overloads: Overloads,
    pub(crate) callbacks: FxHashMap<CallbackId, SelectorCallback>,
    /// The implementations that overloads written in Rust have returned, by their source text.
    pub(crate) implementations: FxHashMap<String, Constant>,
    /// The definitions of the prelude that have been evaluated.
    pub(crate) library_values: FxHashMap<Definition, Constant>,
    /// The expressions that have been evaluated in a prelude module. A `lambda` must have one type, however often its
    /// user is inferred.
    pub(crate) library_expressions: FxHashMap<(Name, Name), Constant>,
    pub(crate) shared_kernels: FxHashMap<RowKernel, FunctionId>,
    pub(crate) requests: Vec<Rc<Request>>,
    pub(crate) progress: Progress,
    pub(crate) collections: u32,
    pub(crate) max_threads: fn() -> usize,
    pub(crate) dumps: Dumps,
    pub(crate) runner: Runner,
}

/// The state of the compilation that is under way.
#[derive(Default)]
pub(crate) struct Progress {
    /// The specialisations that passes are running on, outermost first.
    pub stack: Vec<FunctionId>,
    /// The latest result types of recursive functions. A function inside another's recursion is inferred again at each
    /// attempt of the outer one, and starting from scratch each time would take exponential time.
    pub recursive_results: FxHashMap<Key, Type>,
    /// The id of the first specialisation that this compilation created.
    pub first_id: u32,
    /// How many functions had a number when the code that switches over them was last checked.
    pub numbered_functions: usize,
}

/// A compiler with no globals, which is enough to run passes and to read the library.
impl Default for Compiler {
    fn default() -> Compiler {
        let mut registry = PassRegistry::default();
        registry.add(Infer).expect("the registry is empty");
        for pass in Builtin::all() {
            registry.add(pass).expect("the built-in passes have distinct names");
        }
        let default = default_pipeline().finish(&registry).expect("the default pipeline is in order");
        Compiler {
            sources: SourceMap::default(),
            cache: SpecialisationCache::default(),
            device: DeviceTables::default(),
            codes: Codes::default(),
            edits: FxHashMap::default(),
            globals: GlobalState::new(None),
            types: TypeState::default(),
            targets: Targets::default(),
            pipelines: Pipelines::new(registry, default),
            overloads: Overloads::default(),
            callbacks: FxHashMap::default(),
            implementations: FxHashMap::default(),
            library_values: FxHashMap::default(),
            library_expressions: FxHashMap::default(),
            shared_kernels: FxHashMap::default(),
            requests: Vec::new(),
            progress: Progress::default(),
            collections: 0,
            max_threads: || 1,
            dumps: Dumps::default(),
            runner: Runner::default(),
        }
    }
}

impl Compiler {
    /// Creates a compiler for the globals in `namespace`. `max_threads` returns the most threads for a `prange` loop.
    pub fn new(namespace: Rc<dyn Namespace<Compiler>>, max_threads: fn() -> usize) -> Compiler {
        Compiler { globals: GlobalState::new(Some(namespace)), max_threads, ..Compiler::default() }
    }

    /// The specialisation that the running pass works on.
    pub fn current(&self) -> &Specialisation {
        &self.cache[*self.progress.stack.last().expect("a pass is running")]
    }

    pub(crate) fn current_mut(&mut self) -> &mut Specialisation {
        &mut self.cache[*self.progress.stack.last().expect("a pass is running")]
    }

    /// What a `request` instruction asks for.
    pub fn request(&self, index: u32) -> Rc<Request> {
        self.requests[index as usize].clone()
    }

    pub(crate) fn push_request(&mut self, request: Request) -> u32 {
        self.requests.push(Rc::new(request));
        self.requests.len() as u32 - 1
    }

    /// The type, with each type variable that has been solved replaced by its value.
    pub fn resolve(&self, ty: Type) -> Type {
        self.types.vars.resolve(ty)
    }

    /// An element type for an empty container. The first code to store in the container solves it.
    pub fn fresh_var(&mut self) -> Type {
        self.types.vars.fresh()
    }

    /// Whether a key contains a type variable that has since been solved, so that no future call can have that key.
    pub fn is_superseded(&self, key: &Key) -> bool {
        key.types().any(|ty| self.resolve(ty) != ty)
    }

    /// The fields of an object of one of the library's classes, as a tuple.
    pub fn contents_of(&mut self, object: Type) -> Option<Type> {
        self.types.contents_of(object)
    }

    /// If an int has overflowed, has the expression that failed compiled with big ints from now on. Returns whether
    /// that is new, so that running the code again may succeed.
    pub fn learn_from(&mut self, error: &Diagnostic) -> bool {
        let Some(&span) = error.trace.first().filter(|_| error.is_overflow()) else { return false };
        let is_new = self.types.wide.insert(span);
        if is_new {
            self.cache
                .invalidate_if(|old| old.code.span.is_some_and(|code| code.contains(span) || span.contains(code)));
        }
        is_new
    }

    /// The globals that a function or its callees read or assign.
    pub fn globals_used(&self, function: FunctionId) -> impl Iterator<Item = GlobalId> {
        let functions = self.cache.changeable_from(function);
        functions.flat_map(|it| it.dependencies.globals.iter().chain(&it.findings.assigned_globals)).map(|it| it.0)
    }

    /// While this flag is set, compiling stops with `KeyboardInterrupt` at the end of the running pass.
    pub fn set_interrupt(&mut self, flag: Option<Arc<AtomicBool>>) {
        self.runner.interrupt = flag;
    }

    pub fn targets(&self) -> &Targets {
        &self.targets
    }

    /// Adds a target that is like its parent until it is given overloads or a pipeline of its own.
    pub fn add_target(&mut self, name: &str, parent: &str) -> Result<Target, TargetError> {
        self.cache.invalidate_if(|old| old.dependencies.mentions_targets);
        self.targets.add(name, parent)
    }

    /// Sets the registered backends of a device target, the default first. Call this before compiling for the target.
    pub fn set_backends(&mut self, target: &str, backends: &'static [&'static str]) -> Result<(), TargetError> {
        self.targets.set_backends(target, backends)
    }

    pub fn dumps(&self) -> &Dumps {
        &self.dumps
    }

    /// Selects what to dump. Dumps are taken while compiling, so the selected functions are recompiled at their next
    /// call.
    pub fn set_dumps(&mut self, dumps: Dumps) {
        self.cache.invalidate_if(|old| dumps.request_for(old) != DumpRequest::default());
        self.dumps = dumps;
    }

    pub fn passes(&self) -> &PassRegistry<Compiler> {
        &self.pipelines.registry
    }

    pub fn add_pass(&mut self, pass: impl Pass<Compiler> + 'static) -> Result<(), PipelineError> {
        self.pipelines.registry.add(pass)
    }

    /// A target's own pipelines, or else its nearest ancestor's. There is at least one.
    pub fn pipelines(&self, target: Name) -> Vec<Pipeline<Compiler>> {
        self.pipelines.of_target(&self.targets, target).iter().map(|&id| self.pipelines.get(id).clone()).collect()
    }

    /// The edits to the backend's passes for a function. Those of a device's target are not for its host code.
    pub fn backend_edits(&self, function: FunctionId) -> Arc<[BackendEdit]> {
        let function = &self.cache[function];
        if function.is_staged { Arc::default() } else { self.pipelines.get(function.pipeline).backend_edits().clone() }
    }

    /// Sets a target's pipelines, and returns those that were its own. When a pass fails for a function, the next
    /// pipeline is tried. With an empty list, the target inherits its parent's again.
    pub fn set_pipelines(&mut self, target: Name, pipelines: Vec<Pipeline<Compiler>>) -> Vec<Pipeline<Compiler>> {
        let replaced = self.pipelines.set(target, pipelines);
        self.cache.invalidate_if(|old| {
            let first = self.pipelines.of_target(&self.targets, old.key.mode.target)[0];
            old.code.kind != CodeKind::Prelude && old.pipeline != first
        });
        replaced
    }

    /// Puts a pass in the place of the registered one with its name. Nothing changes if a pipeline that has the old one
    /// cannot have the new.
    pub fn replace_pass(&mut self, pass: impl Pass<Compiler> + 'static) -> Result<(), PipelineError> {
        let name = pass.info().name;
        let registry = self.pipelines.registry.with(pass);
        let has_it = |it: &Pipeline<Compiler>| it.steps().iter().any(|step| step.info.name == name);
        let mut rebuilt = Vec::new();
        for (target, pipelines) in self.pipelines.own().filter(|(_, pipelines)| pipelines.iter().any(has_it)) {
            rebuilt.push((target, pipelines.iter().map(|it| it.edit().finish(&registry)).collect::<Result<_, _>>()?));
        }
        self.pipelines.registry = registry;
        for (target, pipelines) in rebuilt {
            self.set_pipelines(target, pipelines);
        }
        Ok(())
    }

    /// Whether a target has a pass that is not built in.
    pub fn has_added_pass(&self, target: Name) -> bool {
        let built_in: Vec<&str> = Builtin::all().iter().map(|pass| pass.info.name).collect();
        let is_added = |info: &PassInfo| info.essential.is_none() && !built_in.contains(&info.name);
        self.pipelines(target).iter().flat_map(Pipeline::steps).any(|step| is_added(&step.info))
    }
}

impl Driver for Compiler {
    fn runner(&mut self) -> &mut Runner {
        &mut self.runner
    }
}
