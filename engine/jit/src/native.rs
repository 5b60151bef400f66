//! The machine code for the CPU. Every call goes through a slot, so that a function's code can be replaced.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use indexmap::{IndexMap, IndexSet};
use jitpad_compiler::{Compiler, Program, Tierable, with_markers};
use jitpad_ir::{Block, Cfg, Datum, Diagnostic, Dominators, Function, FunctionId, Loops, Place, Symbol, Terminator};
use jitpad_pass::BackendEdit;
use jitpad_runtime::{Shape, Str};
use jitpad_targets::{Backend, HostBackend, NativeCode, PhaseLog, Registry, Unit};
use rustc_hash::FxHashMap;

use crate::addresses::Addresses;
use crate::background::BackgroundTasks;
use crate::hotness::Hotness;
use crate::phases::{Phases, asks_for_optimiser, units_of};
use crate::profiler::Profiler;
use crate::{Slots, errors};

const QUICK_BACKEND: &str = "cranelift";
pub const OPTIMISING_BACKEND: &str = "llvm";

/// The linked functions and their machine code.
pub struct HostCode {
    registry: Rc<Registry>,
    globals: Rc<Slots>,
    interrupt: Arc<AtomicBool>,
    /// The address of the timer's flag, which instrumented code polls.
    tick_flag: usize,
    /// The backend that `:backend` chose, or `None` for `auto`.
    backend: Option<String>,
    /// How many times all code has been thrown away.
    clearings: u64,
    functions: FxHashMap<FunctionId, LinkedFunction>,
    background: BackgroundTasks,
    /// How many calls are running without the engine. See [`Lease`](crate::Lease).
    pub detached_calls: usize,
    /// During a profile, `functions` has code that is made for it, and the usual code waits in `set_aside`.
    profiler: Option<Profiler>,
    set_aside: FxHashMap<FunctionId, LinkedFunction>,
}

struct LinkedFunction {
    slot: Arc<AtomicUsize>,
    /// The lowered IR, which has to outlive the machine code because that points into its table of sites.
    lowered: Rc<Function>,
    is_statement: bool,
    backend_edits: Arc<[BackendEdit]>,
    /// Every version of the function's code, since a call may still be running in an old one.
    code: Versions,
    hotness: Option<Hotness>,
}

type Versions = Rc<RefCell<Vec<Rc<dyn NativeCode>>>>;

/// Keeps all that a running call needs of a function, even after the function has been freed.
pub struct Resident {
    pub slot: Arc<AtomicUsize>,
    _lowered: Rc<Function>,
    _code: Versions,
}

impl HostCode {
    pub fn new(registry: Rc<Registry>, globals: Rc<Slots>, interrupt: Arc<AtomicBool>, tick_flag: usize) -> HostCode {
        HostCode {
            registry,
            globals,
            interrupt,
            tick_flag,
            backend: None,
            clearings: 0,
            functions: FxHashMap::default(),
            background: BackgroundTasks::default(),
            detached_calls: 0,
            profiler: None,
            set_aside: FxHashMap::default(),
        }
    }

    /// A number that changes whenever all code is thrown away.
    #[inline]
    pub fn generation(&self) -> u64 {
        self.clearings
    }

    /// Waits for the compilations that an interrupt has abandoned.
    pub fn join_background_tasks(&mut self) {
        self.background = BackgroundTasks::default();
    }

    /// Chooses one backend for all code, and throws away what the old one made. `None` chooses tiering.
    pub fn set_backend(&mut self, name: Option<&str>, compiler: &mut Compiler) -> Result<(), Diagnostic> {
        name.map(|name| self.host_backend(name)).transpose()?;
        if self.backend() != name {
            self.backend = name.map(String::from);
            self.functions.clear();
            self.set_aside.clear();
            self.clearings += 1;
            compiler.cache.invalidate_if(|old| old.is_shown() && old.key.mode.place == Place::Host);
        }
        Ok(())
    }

    pub fn profiler(&self) -> Option<&Profiler> {
        self.profiler.as_ref()
    }

    /// Starts or ends a profile, and returns the profiler that there was. Everything has to be linked again.
    pub fn replace_profiler(&mut self, profiler: Option<Profiler>) -> Option<Profiler> {
        std::mem::swap(&mut self.functions, &mut self.set_aside);
        if profiler.is_none() {
            self.set_aside.clear();
        }
        self.clearings += 1;
        std::mem::replace(&mut self.profiler, profiler)
    }

    /// Whether a function had been optimised before the profile began, and has not been since.
    pub fn lags_behind(&self, function: FunctionId) -> bool {
        let is_optimised = |functions: &FxHashMap<_, LinkedFunction>| {
            let hotness = functions.get(&function).and_then(|linked| linked.hotness.as_ref());
            hotness.is_some_and(|it| it.is_replaced || it.loops.values().any(|it| it.was_requested))
        };
        is_optimised(&self.set_aside) && !is_optimised(&self.functions)
    }

    pub fn free(&mut self, function: FunctionId) {
        self.functions.remove(&function);
        self.set_aside.remove(&function);
    }

    pub fn keep(&mut self, function: FunctionId, code: Rc<dyn NativeCode>) {
        self.profiler().inspect(|profiler| profiler.add_code(&*code));
        self.functions[&function].code.borrow_mut().push(code);
    }

    /// A function and all that it may run, each with what keeps its present and future code alive.
    pub fn residents(&self, root: FunctionId) -> FxHashMap<FunctionId, Resident> {
        let resident = |id| {
            let LinkedFunction { slot, lowered, code, .. } = &self.functions[&id];
            (id, Resident { slot: slot.clone(), _lowered: lowered.clone(), _code: code.clone() })
        };
        self.closure(root, |_, body| body.dependencies().collect()).into_keys().map(resident).collect()
    }

    pub fn slot(&self, function: FunctionId) -> Arc<AtomicUsize> {
        self.functions[&function].slot.clone()
    }

    pub fn is_linked_as(&self, function: FunctionId, slot: &Arc<AtomicUsize>) -> bool {
        self.functions.get(&function).is_some_and(|linked| Arc::ptr_eq(&linked.slot, slot))
    }

    pub fn is_statement(&self, function: FunctionId) -> bool {
        self.functions[&function].is_statement
    }

    pub fn backend_edits(&self, function: FunctionId) -> Arc<[BackendEdit]> {
        self.functions[&function].backend_edits.clone()
    }

    pub fn hotness(&mut self, function: FunctionId) -> Option<&mut Hotness> {
        self.functions.get_mut(&function)?.hotness.as_mut()
    }

    /// The eligible function with the most ticks, among those whose callees are all still linked.
    pub fn hottest(
        &self,
        is_eligible: impl Fn(&Hotness) -> bool,
        ticks: impl Fn(&Hotness) -> u32,
    ) -> Option<FunctionId> {
        let candidates = self
            .functions
            .iter()
            .filter(|(_, it)| !it.is_statement)
            .filter_map(|(&id, it)| Some((id, it.hotness.as_ref()?)));
        let is_whole = |id| {
            self.reachable_from(id)
                .values()
                .flat_map(|body| body.dependencies())
                .all(|id| self.functions.contains_key(&id))
        };
        candidates
            .filter(|&(id, hotness)| is_eligible(hotness) && is_whole(id))
            .max_by_key(|(_, hotness)| ticks(hotness))
            .map(|(id, _)| id)
    }

    /// A function, followed by all that it calls directly or indirectly.
    pub fn reachable_from(&self, root: FunctionId) -> IndexMap<FunctionId, &Function> {
        self.closure(root, |_, body| body.callees().collect())
    }

    /// What some functions call, directly or indirectly, besides each other.
    fn callees_of(&self, functions: &[FunctionId]) -> Vec<FunctionId> {
        let reached: IndexSet<_> = functions.iter().flat_map(|&id| self.reachable_from(id).into_keys()).collect();
        reached.into_iter().filter(|id| !functions.contains(id)).collect()
    }

    /// A function, followed by the callees that are worth optimising with it. Those are not the ones that only report
    /// an error, nor those that are optimised on their own. `loops_only` leaves out the calls that the function makes
    /// outside its loops.
    pub fn unit_of(&self, root: FunctionId, loops_only: bool) -> IndexMap<FunctionId, &Function> {
        let is_separate = |id| {
            let hotness = self.functions.get(&id).and_then(|linked| linked.hotness.as_ref());
            hotness.is_some_and(|hotness| hotness.is_replaced && hotness.patience > 0)
        };
        self.closure(root, |id, body| {
            let mut callees = warm_callees(body, loops_only && id == root);
            callees.retain(|&callee| !is_separate(callee));
            callees
        })
    }

    /// The functions that poll, and that a call to `root` reaches without passing through another one.
    pub fn outermost_with_polls(&self, root: FunctionId) -> Vec<FunctionId> {
        let polls = |id| self.functions[&id].hotness.is_some();
        let reached = self.closure(root, |id, body| if polls(id) { Vec::new() } else { warm_callees(body, false) });
        reached.into_keys().filter(|&id| polls(id)).collect()
    }

    fn closure(
        &self,
        root: FunctionId,
        callees: impl Fn(FunctionId, &Function) -> Vec<FunctionId>,
    ) -> IndexMap<FunctionId, &Function> {
        let linked = |id| Some((id, &*self.functions.get(&id)?.lowered));
        let mut bodies = IndexMap::from_iter(linked(root));
        let mut done = 0;
        while let Some((&id, &body)) = bodies.get_index(done) {
            bodies.extend(callees(id, body).into_iter().filter_map(linked));
            done += 1;
        }
        bodies
    }

    /// Looks up the addresses that some functions use.
    pub fn addresses<'f>(&self, functions: impl Iterator<Item = (FunctionId, &'f Function)>) -> Addresses {
        let mut addresses = Addresses { wants_lines: self.profiler.is_some(), ..Addresses::default() };
        for (id, function) in functions {
            addresses
                .slots
                .extend(function.callees().map(|callee| (callee, address_of(&*self.functions[&callee].slot))));
            for constant in function.constants() {
                let Datum::Symbol(symbol) = constant.datum else { continue };
                let address = match symbol {
                    Symbol::Text(text) => Str::constant(text),
                    Symbol::Shape(element) => address_of(Shape::of(element)),
                    Symbol::Site(index) => address_of(&self.functions[&id].lowered.sites[index as usize]),
                    Symbol::Global(global) => address_of(&*self.globals.of(global)),
                    Symbol::Cell(global, ty) => self.globals.of(global).cell(ty).expose_provenance(),
                    // A constant that is no longer used may name a function that was never compiled.
                    Symbol::Slot(part) => self.functions.get(&part).map_or(0, |linked| address_of(&*linked.slot)),
                    Symbol::Tag(ty) => ty.tag(),
                    Symbol::Context => unreachable!("lowering replaces it"),
                };
                addresses.symbols.insert((id, symbol), address);
            }
        }
        addresses
    }

    /// The backend that compiles a function first.
    pub fn host_backend_name(&self) -> &str {
        self.backend.as_deref().unwrap_or(QUICK_BACKEND)
    }

    pub fn host_backend(&self, name: &str) -> Result<Arc<dyn HostBackend>, Diagnostic> {
        match self.registry.backend(name).map_err(errors::usage)? {
            Backend::Host(backend) => Ok(backend),
            Backend::Device(_) => Err(errors::usage(format!("{name} compiles for a device, not for the CPU"))),
        }
    }

    /// The backend that was chosen for all host code, if any.
    pub fn backend(&self) -> Option<&str> {
        self.backend.as_deref()
    }

    /// Generates the code that a program lacks. Returns whether any of it may be optimised by a higher tier.
    pub fn link_program(&mut self, program: &Program, compiler: &mut Compiler) -> Result<bool, Diagnostic> {
        let backend = self.host_backend(self.host_backend_name())?;
        let has_code = |id| self.functions.get(&id).is_some_and(|linked| !linked.code.borrow().is_empty());
        let statement = program.0[0];
        let callees = &program.0[1..];
        let is_linked = has_code(statement);
        let (old, mut new): (Vec<FunctionId>, Vec<FunctionId>) = callees.iter().partition(|&&id| has_code(id));
        // A backend that compiles a whole unit at once reports its phases under the first function, so the user's
        // functions go first.
        new.sort_by_key(|&id| !compiler.cache[id].is_shown());
        self.declare(&new, compiler);
        for unit in units_of(&new, compiler) {
            let callees = if unit.len() == new.len() { old.clone() } else { self.callees_of(&unit) };
            self.install(&backend, &unit, &callees, compiler)?;
        }
        // A statement without loops runs once and cannot repay a slow compiler, so it always gets the quick one.
        let lowered = compiler.cache[statement].lowered.as_deref().expect("a program is lowered");
        let quick = self.host_backend(QUICK_BACKEND).ok().filter(|_| !Cfg::new(lowered).has_loop());
        match quick {
            _ if is_linked => {}
            Some(quick) => self.install(&quick, &[statement], &[], compiler)?,
            None => self.install(&backend, &[statement], callees, compiler)?,
        }
        Ok(program.0.iter().any(|id| self.functions[id].hotness.is_some()))
    }

    /// The entry point at which a linked function takes its arguments as an array of words, and the trampoline that was
    /// compiled for that, if it needed one.
    pub fn entry_of(&mut self, function: FunctionId) -> Result<(usize, Option<Rc<dyn NativeCode>>), Diagnostic> {
        let linked = &self.functions[&function];
        let Some(trampoline) = jitpad_compiler::trampoline(function, &linked.lowered) else {
            return Ok((linked.slot.load(Ordering::Acquire), None));
        };
        let id = FunctionId::from_u32(u32::MAX - 1);
        let addresses = self.addresses(std::iter::once((id, &trampoline)));
        let unit = Unit { functions: vec![(id, &trampoline)], callees: Vec::new(), edits: Arc::default() };
        let code = self.host_backend(QUICK_BACKEND)?.compile(&unit, &addresses, &mut Vec::new());
        let code: Rc<dyn NativeCode> = code.map_err(errors::from_backend)?.into();
        Ok((code.entry(id), Some(code)))
    }

    /// Generates the code of a program's first function only, so that the backend's phases are in its report.
    pub fn link_function(&mut self, program: &Program, compiler: &mut Compiler) -> Result<(), Diagnostic> {
        let backend = self.host_backend(self.host_backend_name())?;
        let (function, callees) = program.0.split_at(1);
        self.declare(callees, compiler);
        self.install(&backend, function, callees, compiler)
    }

    fn install(
        &mut self,
        backend: &Arc<dyn HostBackend>,
        functions: &[FunctionId],
        callees: &[FunctionId],
        compiler: &mut Compiler,
    ) -> Result<(), Diagnostic> {
        self.declare(functions, compiler);
        let mut instrumented = FxHashMap::default();
        for &id in functions.iter().filter(|_| self.backend.is_none()) {
            let linked = self.functions.get_mut(&id).expect("it was just declared");
            linked.hotness = Tierable::new(&linked.lowered).map(Hotness::new);
            instrumented
                .extend(linked.hotness.iter().map(|hotness| (id, hotness.tierable.instrumented(id, self.tick_flag))));
        }
        let mut phases = Phases::new(compiler, functions);
        let code: Rc<dyn NativeCode> = self.generate(backend, functions, callees, &instrumented, &mut phases)?.into();
        phases.report_to(compiler);
        for &id in functions {
            if asks_for_optimiser(id, &**backend, compiler) {
                let optimiser = self.host_backend(OPTIMISING_BACKEND)?;
                let mut phases = Phases::new(compiler, &[id]);
                self.generate(&optimiser, &[id], &self.callees_of(&[id]), &FxHashMap::default(), &mut phases)?;
                phases.report_dumps_to(compiler);
            }
        }
        for &id in functions {
            self.functions[&id].slot.store(code.entry(id), Ordering::Release);
            self.keep(id, code.clone());
        }
        Ok(())
    }

    /// Gives each function a slot, if it has none.
    pub fn declare(&mut self, functions: &[FunctionId], compiler: &Compiler) {
        for &id in functions {
            let compiled = &compiler.cache[id];
            let mut lowered = compiled.lowered.clone().expect("a program is lowered");
            if let Some(profiler) = self.profiler.as_mut().filter(|_| !self.functions.contains_key(&id)) {
                let is_library = |callee| compiler.cache[callee].is_library();
                lowered =
                    with_markers(&lowered, compiled.outlined.is_some(), is_library, |at| profiler.site(at)).into();
            }
            let is_statement = compiled.is_statement();
            self.functions.entry(id).or_insert_with(|| LinkedFunction {
                slot: Arc::default(),
                lowered,
                is_statement,
                backend_edits: compiler.backend_edits(id),
                code: Versions::default(),
                hotness: None,
            });
        }
    }

    /// Compiles functions that have all been declared. A function in `instead` is compiled from that IR in place of its
    /// own.
    pub fn generate(
        &mut self,
        backend: &Arc<dyn HostBackend>,
        functions: &[FunctionId],
        callees: &[FunctionId],
        instead: &FxHashMap<FunctionId, Function>,
        log: &mut dyn PhaseLog,
    ) -> Result<Box<dyn NativeCode>, Diagnostic> {
        let body = |id: &FunctionId| (*id, instead.get(id).unwrap_or_else(|| &self.functions[id].lowered));
        let unit = Unit {
            functions: functions.iter().map(body).collect(),
            callees: callees.iter().map(body).collect(),
            edits: self.backend_edits(functions[0]),
        };
        let addresses = self.addresses(unit.functions.iter().chain(&unit.callees).copied());
        self.background.compile(backend, &unit, addresses, log, &self.interrupt)
    }
}

/// The functions that are called in loops and, unless `loops_only`, on the other paths that may end without an error.
fn warm_callees(function: &Function, loops_only: bool) -> Vec<FunctionId> {
    if function.callees().next().is_none() {
        return Vec::new();
    }
    let cfg = Cfg::new(function);
    let loops = Loops::new(&cfg, &Dominators::new(&cfg));
    let mut warm: IndexSet<Block> = loops.iter().flat_map(|body| body.blocks.iter().copied()).collect();
    if !loops_only {
        let succeeds =
            |&block: &Block| !function[block].cold && matches!(function[block].terminator, Terminator::Return(_));
        warm.extend(cfg.order().iter().copied().filter(succeeds));
        let mut done = 0;
        while let Some(&block) = warm.get_index(done) {
            warm.extend(cfg.predecessors(block));
            done += 1;
        }
    }
    warm.iter().flat_map(|&block| &function[block].insts).filter_map(|&inst| function[inst].callee()).collect()
}

fn address_of<T>(value: &T) -> usize {
    std::ptr::from_ref(value).expose_provenance()
}
