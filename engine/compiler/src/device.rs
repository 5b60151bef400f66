//! What code on a device shares with the host that launches it.
//!
//! A kernel's context is a block of device memory: an [`ErrorRecord`], and then the globals that it reads.

mod writes;

use indexmap::{IndexMap, IndexSet};
use jitpad_ir::{
    Arithmetic, Callee, CompareOp, Diagnostic, ErrorKind, Fault, Flags, Function, FunctionId, Op, Options, Region,
    Scalar, Sink, Site, Stage, Symbol, Terminator, Type, Value,
};

use crate::cursor::Cursor;
use crate::passes::Formula;
use crate::syntax::CodeKind;
use crate::{Compiler, Key, Mode, Part, Place, Program, Service};
pub use writes::Writes;

/// The first thread to fail claims the record and fills it, and every failing thread returns. A `trap` would poison
/// the whole CUDA context instead. The prelude's `_device` module writes these words.
#[derive(Clone, Copy, Debug, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct ErrorRecord {
    /// One more than the failing thread's number in the grid, or zero.
    pub owner: i64,
    pub operands: [i64; Fault::MAX_OPERANDS],
    pub block: [i64; 3],
    pub thread: [i64; 3],
    pub site_count: i64,
    /// Where it failed, and then each call that it returned through.
    pub sites: [i64; 16],
    /// What `print` has written: the words used, the words that there is room for, and their address.
    pub log_used: i64,
    pub log_capacity: i64,
    pub log: u64,
}

/// What a function, or one that it calls, has for a device to do.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Work {
    #[default]
    Serial,
    /// It has `prange` loops or array expressions.
    Spread,
    /// It launches kernels or makes device arrays itself.
    Driven,
}

#[derive(Default)]
pub struct DeviceTables {
    pub(crate) formulas: IndexSet<Formula>,
    sites: Vec<Site>,
    /// Where in the context each global's tag and cell is.
    offsets: IndexMap<Symbol, u32>,
    globals_size: u32,
    fault_handler: Option<Callee>,
}

impl DeviceTables {
    pub fn site(&self, index: i64) -> Option<&Site> {
        self.sites.get(usize::try_from(index).ok()?)
    }

    pub(crate) fn add_site(&mut self, site: Site) -> i64 {
        self.sites.push(site);
        self.sites.len() as i64 - 1
    }

    pub fn offset_of(&mut self, symbol: Symbol) -> u32 {
        *self.offsets.entry(symbol).or_insert_with(|| {
            let size = if let Symbol::Cell(_, ty) = symbol { ty.layout().size.next_multiple_of(8) } else { 8 };
            self.globals_size += size;
            size_of::<ErrorRecord>() as u32 + self.globals_size - size
        })
    }

    pub(crate) fn fault_handler(&self) -> Callee {
        self.fault_handler.expect("a device's program is prepared before it is lowered")
    }
}

impl Compiler {
    pub fn device(&mut self) -> &mut DeviceTables {
        &mut self.device
    }

    /// The tables, if the running pass works on a function for a device.
    pub(crate) fn device_tables(&mut self) -> Option<&mut DeviceTables> {
        let place = self.specialisations.open.last().map(|&id| self.specialisation(id).key.mode.place);
        place.is_some_and(|place| place != Place::Host).then_some(&mut self.device)
    }

    /// Refuses what a device cannot run, and readies the function that its failing checks will call.
    pub(crate) fn prepare_device(&mut self, root: FunctionId) -> Result<(), Diagnostic> {
        let root = self.specialisation(root);
        if root.key.mode.place == Place::Host {
            return Ok(());
        }
        root.refusal().cloned().map_or(Ok(()), Err)?;
        let root = root.id;
        self.optimise(root)?;
        if let Some(trace) = self.find_new_array(root, &mut Vec::new()) {
            return Err(self.refusal("allocate an array", trace));
        }
        let function = self.library_value("_device", "report_fault")?.expect("the prelude has it").ty;
        let options = Options { arithmetic: Arithmetic::Numba, ..Options::default() };
        let mode = Mode { options, target: "cuda".into(), place: Place::Kernel, ..Mode::host() };
        let handler = self.specialise(Key { function, args: vec![Type::int(); 1 + Fault::MAX_OPERANDS], mode })?;
        self.device.fault_handler = Some(Callee::Function(handler.id, handler.name));
        self.optimise(handler.id)
    }

    /// An array that fusion has not done away with, as the place that makes it and the calls that lead there.
    fn find_new_array(&self, id: FunctionId, seen: &mut Vec<FunctionId>) -> Option<Vec<jitpad_ir::Span>> {
        seen.push(id);
        let function = self.specialisation(id).typed.as_ref()?;
        function.insts().map(|inst| &function[inst]).find_map(|inst| {
            let inner = match inst.op {
                Op::Sweep(ref sweep) if sweep.sink == Sink::Map => Vec::new(),
                Op::Call(Callee::Function(callee, _)) if !seen.contains(&callee) => {
                    self.find_new_array(callee, seen)?
                }
                _ => return None,
            };
            Some([inner, function.frames(inst.location)].concat())
        })
    }

    /// The error for what a device cannot do, which quotes the construct that the trace starts at.
    pub(crate) fn refusal(&self, action: &str, trace: Vec<jitpad_ir::Span>) -> Diagnostic {
        let message = format!("{}a device cannot {action}", self.construct_at(&trace));
        Diagnostic::new(ErrorKind::UnsupportedError, message).at(trace)
    }

    /// The start of a message about the source that a trace begins at.
    pub(crate) fn construct_at(&self, trace: &[jitpad_ir::Span]) -> String {
        let source =
            trace.first().and_then(|at| self.sources[at.file].text[at.start as usize..at.end as usize].lines().next());
        source.map_or(String::new(), |source| format!("`{source}`: "))
    }

    /// Whether a function has been found to run whole in one thread.
    pub(crate) fn is_known_to_be_serial(&mut self, key: &Key) -> bool {
        let id = self.specialisations.by_key.get(key).copied().filter(|&id| self.validate(id));
        id.map(|id| &self.specialisation(id).facts).is_some_and(|it| it.work == Work::Serial && it.refusal.is_none())
    }

    pub(crate) fn fresh_count(&self) -> usize {
        self.specialisations.fresh.len()
    }

    /// Forgets the user's functions that were inferred on trial, so that no table or dump shows them.
    pub(crate) fn discard_since(&mut self, fresh_count: usize) {
        let is_users =
            |id: &FunctionId| self.specialisations.all.get(id).is_some_and(|it| it.code.kind == CodeKind::User);
        let tried: Vec<FunctionId> =
            self.specialisations.fresh[fresh_count..].iter().copied().filter(is_users).collect();
        if !tried.is_empty() {
            self.retire_if(|it| tried.contains(&it.id));
        }
    }

    /// A kernel that has been compiled, if all that it relied on still holds. This is the check at each launch.
    pub fn still_compiled(&mut self, key: &Key) -> Option<FunctionId> {
        self.globals.assigned.clear();
        self.specialisations.epoch += 1;
        self.specialisations.by_key.get(key).copied().filter(|&id| self.validate(id))
    }

    pub fn can_fail(&self, program: &Program) -> bool {
        program.0.iter().any(|&id| self.is_from_device_module(id, "report_fault"))
    }

    pub fn prints(&self, root: FunctionId) -> bool {
        self.reachable(root, |_| true).into_iter().any(|id| self.is_from_device_module(id, "write"))
    }

    fn is_from_device_module(&self, id: FunctionId, name: &str) -> bool {
        let code = &self.specialisation(id).code;
        code.module == "_device" && code.name == name
    }

    /// The kernels that a staged function's code may launch for its loops and array expressions.
    pub fn kernels_of(&self, program: &Program) -> Vec<FunctionId> {
        let bodies = program.0.iter().filter_map(|&id| self.specialisation(id).typed.as_ref());
        let kernels = bodies.flat_map(|body| {
            body.insts().filter_map(|inst| match body[inst].op {
                Op::Request(index) => match self.request(index).service {
                    Service::Spread(kernel) => Some(kernel),
                    _ => None,
                },
                _ => None,
            })
        });
        let parts = program.0.iter().flat_map(|&id| &self.specialisation(id).parts).copied();
        let loops = parts.filter(|&id| matches!(self.specialisation(id).part(), Some(Part::Kernel)));
        loops.chain(kernels).collect::<IndexSet<_>>().into_iter().collect()
    }

    /// The kernel that calls a lowered function. A string that it returns is replaced by the number in its header,
    /// since the host cannot follow a device's address.
    pub fn kernel_entry(&self, id: FunctionId) -> Function {
        let compiled = self.specialisation(id);
        let body = compiled.lowered.as_deref().expect("it has been lowered");
        let mut entry = Function::new(body.name, Stage::Lowered);
        let block = entry.entry();
        entry.result = Type::none();
        let args: Vec<Value> = body.params().iter().map(|&param| entry.add_param(block, body.ty(param))).collect();
        let mut out = Cursor::new(&mut entry, block);
        out.call(Callee::Function(id, body.name), &args, Flags::default(), body.result);
        for offset in compiled.result.layout().ref_offsets().filter(|_| compiled.key.mode.place == Place::Offloaded) {
            let string = out.load(args[1], offset, Region::Any, Scalar::Ptr);
            let is_present = out.compare_to(CompareOp::Ne, string, 0);
            let next = out.fork(is_present);
            let number = out.load(string, 0, Region::Frozen, Scalar::U64);
            out.store(args[1], offset, Region::Any, number);
            out.end(Terminator::jump(next, &[]));
            out.block = next;
        }
        let none = out.none();
        out.end(Terminator::Return(none));
        entry
    }

    /// The globals that a device's function, or one that it calls, reads from the context.
    pub fn globals_read(&self, root: FunctionId) -> Vec<jitpad_ir::GlobalId> {
        let facts = self.changeable_from(root).into_iter().map(|id| &self.specialisation(id).facts);
        let mut read: Vec<_> = facts
            .flat_map(|facts| {
                let is_baked = |global| facts.values.iter().any(|&(baked, _)| baked == global);
                facts
                    .globals
                    .iter()
                    .filter(move |&&(global, ty)| !ty.is_singleton() && !is_baked(global))
                    .map(|&(global, _)| global)
            })
            .collect();
        read.sort_unstable();
        read.dedup();
        read
    }
}
