//! The host's machine code. Every call goes through a slot, so that a function's code can be replaced.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use jitpad_compiler::{Compiler, Program};
use jitpad_ir::{Cfg, Diagnostic, Function, FunctionId, Name, Symbol};
use jitpad_runtime::{Entry, Routine, Shape, Str};
use jitpad_targets::{Backend, HostBackend, Linker, NativeCode, PhaseLog, Unit};
use rustc_hash::FxHashMap;

use crate::phases::Phases;
use crate::{Engine, errors};

const QUICK_BACKEND: &str = "cranelift";

#[derive(Default)]
pub struct Native {
    /// The backend that `:backend` chose, or `None` for `auto`.
    pub backend: Option<String>,
    functions: FxHashMap<FunctionId, Linked>,
}

struct Linked {
    slot: Box<AtomicUsize>,
    /// Machine code points into its table of sites.
    lowered: Rc<Function>,
    code: Option<Rc<dyn NativeCode>>,
}

impl Native {
    pub fn free(&mut self, function: FunctionId) {
        self.functions.remove(&function);
    }

    /// Makes each function be compiled again when it is next needed.
    pub fn clear(&mut self) {
        self.functions.clear();
    }
}

impl Engine {
    pub(crate) fn host_backend_name(&self) -> &str {
        self.native.backend.as_deref().unwrap_or(QUICK_BACKEND)
    }

    pub(crate) fn host_backend(&self, name: &str) -> Result<Arc<dyn HostBackend>, Diagnostic> {
        match self.registry.backend(name).map_err(errors::usage)? {
            Backend::Host(backend) => Ok(backend),
            Backend::Device(_) => Err(errors::usage(format!("{name} compiles for a device, not for the CPU"))),
        }
    }

    /// Generates the code that a statement's program lacks.
    pub(crate) fn link(&mut self, program: &Program) -> Result<Entry, Diagnostic> {
        let backend = self.host_backend(self.host_backend_name())?;
        let has_code = |id| self.native.functions.get(&id).is_some_and(|linked| linked.code.is_some());
        let (statement, callees) = (program.0[0], &program.0[1..]);
        let (old, mut new): (Vec<FunctionId>, Vec<FunctionId>) = callees.iter().partition(|&&id| has_code(id));
        // A backend that works on a whole unit reports under its first function, which should be one of the user's.
        new.sort_by_key(|&id| !self.compiler.specialisation(id).is_shown());
        if !new.is_empty() {
            self.install(&*backend, &new, &old)?;
        }
        // Code that runs once cannot repay a slow compiler.
        let lowered = self.compiler.specialisation(statement).lowered.as_deref().expect("a program is lowered");
        let quick = self.host_backend(QUICK_BACKEND).ok().filter(|_| !Cfg::new(lowered).has_loop());
        self.install(&*quick.unwrap_or(backend), &[statement], callees)?;
        let address = self.native.functions[&statement].slot.load(Ordering::Acquire);
        // SAFETY: that is the code of a function without parameters of its own, compiled for the C convention.
        Ok(unsafe { std::mem::transmute::<usize, Entry>(address) })
    }

    fn install(
        &mut self,
        backend: &dyn HostBackend,
        functions: &[FunctionId],
        callees: &[FunctionId],
    ) -> Result<(), Diagnostic> {
        let mut phases = Phases::new(&self.compiler, functions);
        let code: Rc<dyn NativeCode> = self.generate(backend, functions, callees, &mut phases)?.into();
        phases.report_to(&mut self.compiler);
        for id in functions {
            let linked = self.native.functions.get_mut(id).expect("it was just linked");
            linked.slot.store(code.entry(*id), Ordering::Release);
            linked.code = Some(code.clone());
        }
        Ok(())
    }

    pub(crate) fn generate(
        &mut self,
        backend: &dyn HostBackend,
        functions: &[FunctionId],
        callees: &[FunctionId],
        log: &mut dyn PhaseLog,
    ) -> Result<Box<dyn NativeCode>, Diagnostic> {
        for &id in functions.iter().chain(callees) {
            let lowered = || self.compiler.specialisation(id).lowered.clone().expect("a program is lowered");
            self.native.functions.entry(id).or_insert_with(|| Linked {
                slot: Box::default(),
                lowered: lowered(),
                code: None,
            });
        }
        let bodies = |ids: &[FunctionId]| ids.iter().map(|id| (*id, &*self.native.functions[id].lowered)).collect();
        let linker = Addresses { native: &self.native, compiler: RefCell::new(&mut self.compiler) };
        backend
            .compile(&Unit { functions: bodies(functions), callees: bodies(callees) }, &linker, log)
            .map_err(errors::from_backend)
    }
}

struct Addresses<'a> {
    native: &'a Native,
    compiler: RefCell<&'a mut Compiler>,
}

fn address_of<T>(value: &T) -> usize {
    std::ptr::from_ref(value).expose_provenance()
}

impl Linker for Addresses<'_> {
    fn symbol(&self, function: FunctionId, symbol: Symbol) -> usize {
        match symbol {
            Symbol::Text(text) => Str::constant(text),
            Symbol::Shape(element) => address_of(Shape::of(element)),
            Symbol::Site(index) => address_of(&self.native.functions[&function].lowered.sites[index as usize]),
            Symbol::Global(global) => address_of(self.compiler.borrow_mut().slot(global)),
            Symbol::Cell(global, ty) => self.compiler.borrow_mut().slot(global).cell(ty).expose_provenance(),
            Symbol::Tag(ty) => ty.tag(),
            Symbol::Context => unreachable!("lowering replaces it"),
        }
    }

    fn routine(&self, name: Name) -> Option<usize> {
        Routine::find(&name).map(|routine| routine.address)
    }

    fn slot(&self, function: FunctionId) -> usize {
        address_of(&*self.native.functions[&function].slot)
    }
}
