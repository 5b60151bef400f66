//! The host's machine code. Every call goes through a slot, so that a function's code can be replaced.

use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use indexmap::IndexMap;
use jitpad_compiler::{Place, Program, Tierable};
use jitpad_ir::{Cfg, Datum, Diagnostic, Dominators, Function, FunctionId, Loops, Name, Symbol};
use jitpad_runtime::{Routine, Shape, Str};
use jitpad_targets::{Backend, HostBackend, Linker, NativeCode, PhaseLog, Unit};
use rustc_hash::FxHashMap;

use crate::errands::Errands;
use crate::phases::Phases;
use crate::tiering::Heat;
use crate::{Engine, Slots, errors};

const QUICK_BACKEND: &str = "cranelift";
pub const OPTIMISING_BACKEND: &str = "llvm";

#[derive(Default)]
pub struct Native {
    /// The backend that `:backend` chose, or `None` for `auto`.
    backend: Option<String>,
    /// How often all code has been thrown away.
    pub clearings: u64,
    functions: FxHashMap<FunctionId, Linked>,
    pub errands: Errands,
}

struct Linked {
    slot: Arc<AtomicUsize>,
    /// Machine code points into its table of sites.
    lowered: Rc<Function>,
    is_statement: bool,
    /// Every version, since a call may still be running in an old one.
    code: Vec<Rc<dyn NativeCode>>,
    heat: Option<Heat>,
}

impl Native {
    pub fn free(&mut self, function: FunctionId) {
        self.functions.remove(&function);
    }

    /// Makes each function be compiled again when it is next needed.
    pub fn clear(&mut self) {
        self.functions.clear();
        self.clearings += 1;
    }

    pub fn keep(&mut self, function: FunctionId, code: Rc<dyn NativeCode>) {
        self.functions.get_mut(&function).expect("it is linked").code.push(code);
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

    pub fn heat(&mut self, function: FunctionId) -> Option<&mut Heat> {
        self.functions.get_mut(&function)?.heat.as_mut()
    }

    /// Among the functions whose callees all still exist.
    pub fn hottest(&self, is_eligible: impl Fn(&Heat) -> bool, ticks: impl Fn(&Heat) -> u32) -> Option<FunctionId> {
        let heats = self
            .functions
            .iter()
            .filter(|(_, it)| !it.is_statement)
            .filter_map(|(&id, it)| Some((id, it.heat.as_ref()?)));
        let is_whole = |id| {
            self.closure(id, false)
                .values()
                .flat_map(|body| body.dependencies())
                .all(|id| self.functions.contains_key(&id))
        };
        heats
            .filter(|&(id, heat)| is_eligible(heat) && is_whole(id))
            .max_by_key(|(_, heat)| ticks(heat))
            .map(|(id, _)| id)
    }

    /// A function and all that it calls, itself first. With `loops_only`, what it calls outside its loops is left out.
    pub fn closure(&self, root: FunctionId, loops_only: bool) -> IndexMap<FunctionId, &Function> {
        let linked = |id| Some((id, &*self.functions.get(&id)?.lowered));
        let mut bodies = IndexMap::from_iter(linked(root));
        let mut done = 0;
        while let Some((_, &body)) = bodies.get_index(done) {
            match done == 0 && loops_only {
                true => bodies.extend(callees_in_loops(body).into_iter().filter_map(linked)),
                false => bodies.extend(body.callees().filter_map(linked)),
            }
            done += 1;
        }
        bodies
    }
}

fn callees_in_loops(function: &Function) -> Vec<FunctionId> {
    let cfg = Cfg::new(function);
    let loops = Loops::new(&cfg, &Dominators::new(&cfg));
    let blocks = cfg.order().iter().filter(|block| loops.iter().any(|body| body.blocks.contains(block)));
    blocks.flat_map(|&block| &function[block].insts).filter_map(|&inst| function[inst].callee()).collect()
}

impl Engine {
    /// The backend that compiles a function first.
    pub fn host_backend_name(&self) -> &str {
        self.native.backend.as_deref().unwrap_or(QUICK_BACKEND)
    }

    pub(crate) fn host_backend(&self, name: &str) -> Result<Arc<dyn HostBackend>, Diagnostic> {
        match self.registry.backend(name).map_err(errors::usage)? {
            Backend::Host(backend) => Ok(backend),
            Backend::Device(_) => Err(errors::usage(format!("{name} compiles for a device, not for the CPU"))),
        }
    }

    /// The backend that was chosen for all host code, if any.
    pub fn backend(&self) -> Option<&str> {
        self.native.backend.as_deref()
    }

    /// Without a backend, code starts in the quick tier and moves on when it is hot.
    pub fn set_backend(&mut self, name: Option<&str>) -> Result<(), Diagnostic> {
        name.map(|name| self.host_backend(name)).transpose()?;
        if self.backend() != name {
            self.native.backend = name.map(String::from);
            self.native.clear();
            self.compiler.retire_if(|old| old.is_shown() && old.key.mode.place == Place::Host);
        }
        Ok(())
    }

    /// Generates the code that a statement's program lacks. Says whether any of it may move to a better tier.
    pub(crate) fn link_program(&mut self, program: &Program) -> Result<bool, Diagnostic> {
        let backend = self.host_backend(self.host_backend_name())?;
        let has_code = |id| self.native.functions.get(&id).is_some_and(|linked| !linked.code.is_empty());
        let statement = program.0[0];
        let callees = &program.0[1..];
        let is_linked = has_code(statement);
        let (old, mut new): (Vec<FunctionId>, Vec<FunctionId>) = callees.iter().partition(|&&id| has_code(id));
        // A backend that works on a whole unit reports under its first function, which should be one of the user's.
        new.sort_by_key(|&id| !self.compiler.specialisation(id).is_shown());
        if !new.is_empty() {
            self.install(&backend, &new, &old)?;
        }
        // Code that runs once cannot repay a slow compiler.
        let lowered = self.compiler.specialisation(statement).lowered.as_deref().expect("a program is lowered");
        let quick = self.host_backend(QUICK_BACKEND).ok().filter(|_| !Cfg::new(lowered).has_loop());
        match quick {
            _ if is_linked => {}
            Some(quick) => self.install(&quick, &[statement], &[])?,
            None => self.install(&backend, &[statement], callees)?,
        }
        Ok(program.0.iter().any(|id| self.native.functions[id].heat.is_some()))
    }

    /// The address at which a linked function takes its arguments from an array, and any code that was made for that.
    pub(crate) fn entry_of(&mut self, function: FunctionId) -> Result<(usize, Option<Rc<dyn NativeCode>>), Diagnostic> {
        let linked = &self.native.functions[&function];
        let Some(trampoline) = jitpad_compiler::trampoline(function, &linked.lowered) else {
            return Ok((linked.slot.load(Ordering::Acquire), None));
        };
        let id = FunctionId::from_u32(u32::MAX - 1);
        let addresses = Addresses::resolve(&self.native, &self.slots, std::iter::once((id, &trampoline)));
        let unit = Unit { functions: vec![(id, &trampoline)], callees: Vec::new() };
        let code = self.host_backend(QUICK_BACKEND)?.compile(&unit, &addresses, &mut Vec::new());
        let code: Rc<dyn NativeCode> = code.map_err(errors::from_backend)?.into();
        Ok((code.entry(id), Some(code)))
    }

    /// Generates the code of a program's first function only, so that the backend's phases are in its report.
    pub(crate) fn link_function(&mut self, program: &Program) -> Result<(), Diagnostic> {
        let backend = self.host_backend(self.host_backend_name())?;
        let (function, callees) = program.0.split_at(1);
        self.declare(callees);
        self.install(&backend, function, callees)
    }

    fn install(
        &mut self,
        backend: &Arc<dyn HostBackend>,
        functions: &[FunctionId],
        callees: &[FunctionId],
    ) -> Result<(), Diagnostic> {
        self.declare(functions);
        let mut instrumented = FxHashMap::default();
        for &id in functions.iter().filter(|_| self.native.backend.is_none()) {
            let linked = self.native.functions.get_mut(&id).expect("it was just declared");
            linked.heat = Tierable::new(&linked.lowered).map(Heat::new);
            instrumented.extend(
                linked.heat.iter().map(|heat| (id, heat.tierable.instrumented(id, self.tiering.flag_address()))),
            );
        }
        let mut phases = Phases::new(&self.compiler, functions);
        let code: Rc<dyn NativeCode> = self.generate(backend, functions, callees, &instrumented, &mut phases)?.into();
        phases.report_to(&mut self.compiler);
        for &id in functions {
            self.native.functions[&id].slot.store(code.entry(id), Ordering::Release);
            self.native.keep(id, code.clone());
        }
        Ok(())
    }

    /// Gives each function a slot, if it has none.
    pub(crate) fn declare(&mut self, functions: &[FunctionId]) {
        for &id in functions {
            let compiled = self.compiler.specialisation(id);
            let lowered = compiled.lowered.clone().expect("a program is lowered");
            let is_statement = compiled.is_statement();
            self.native.functions.entry(id).or_insert_with(|| Linked {
                slot: Arc::default(),
                lowered,
                is_statement,
                code: Vec::new(),
                heat: None,
            });
        }
    }

    /// All the functions are declared. Those in `instead` are compiled from that in place of their lowered IR.
    pub(crate) fn generate(
        &mut self,
        backend: &Arc<dyn HostBackend>,
        functions: &[FunctionId],
        callees: &[FunctionId],
        instead: &FxHashMap<FunctionId, Function>,
        log: &mut dyn PhaseLog,
    ) -> Result<Box<dyn NativeCode>, Diagnostic> {
        let body = |id: &FunctionId| (*id, instead.get(id).unwrap_or_else(|| &self.native.functions[id].lowered));
        let unit =
            Unit { functions: functions.iter().map(body).collect(), callees: callees.iter().map(body).collect() };
        let addresses =
            Addresses::resolve(&self.native, &self.slots, unit.functions.iter().chain(&unit.callees).copied());
        self.native.errands.compile(backend, &unit, addresses, log, &self.interrupt)
    }
}

/// The addresses that some functions use, looked up beforehand so that another thread can compile them.
#[derive(Default)]
pub struct Addresses {
    symbols: FxHashMap<(FunctionId, Symbol), usize>,
    slots: FxHashMap<FunctionId, usize>,
}

fn address_of<T>(value: &T) -> usize {
    std::ptr::from_ref(value).expose_provenance()
}

impl Addresses {
    pub fn resolve<'f>(
        native: &Native,
        slots: &Slots,
        functions: impl Iterator<Item = (FunctionId, &'f Function)>,
    ) -> Addresses {
        let mut addresses = Addresses::default();
        for (id, function) in functions {
            addresses
                .slots
                .extend(function.callees().map(|callee| (callee, address_of(&*native.functions[&callee].slot))));
            for constant in function.constants() {
                let Datum::Symbol(symbol) = constant.datum else { continue };
                let address = match symbol {
                    Symbol::Text(text) => Str::constant(text),
                    Symbol::Shape(element) => address_of(Shape::of(element)),
                    Symbol::Site(index) => address_of(&native.functions[&id].lowered.sites[index as usize]),
                    Symbol::Global(global) => address_of(&*slots.of(global)),
                    Symbol::Cell(global, ty) => slots.of(global).cell(ty).expose_provenance(),
                    // A constant that is no longer used may name a function that was never compiled.
                    Symbol::Slot(part) => native.functions.get(&part).map_or(0, |linked| address_of(&*linked.slot)),
                    Symbol::Tag(ty) => ty.tag(),
                    Symbol::Context => unreachable!("lowering replaces it"),
                };
                addresses.symbols.insert((id, symbol), address);
            }
        }
        addresses
    }

    /// Lets a copy of a function use the original's symbols.
    pub fn alias(&mut self, copy: FunctionId, original: FunctionId) {
        let own = self.symbols.iter().filter(|((id, _), _)| *id == original);
        self.symbols.extend(own.map(|(&(_, symbol), &address)| ((copy, symbol), address)).collect::<Vec<_>>());
    }
}

impl Linker for Addresses {
    fn symbol(&self, function: FunctionId, symbol: Symbol) -> usize {
        self.symbols[&(function, symbol)]
    }

    fn routine(&self, name: Name) -> Option<usize> {
        Routine::find(&name).map(|routine| routine.address)
    }

    fn slot(&self, function: FunctionId) -> usize {
        self.slots[&function]
    }
}
