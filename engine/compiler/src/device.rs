//! What code on a device shares with the host that launches it.
//!
//! A kernel's context is a block of device memory: an [`ErrorRecord`], and then the globals that it reads.

use indexmap::IndexMap;
use jitpad_ir::{
    Arithmetic, Callee, CompareOp, Diagnostic, Fault, Flags, Function, FunctionId, Options, Region, Scalar, Site,
    Stage, Symbol, Terminator, Type, Value,
};

use crate::cursor::Cursor;
use crate::{Compiler, Key, Mode, Place};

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

#[derive(Default)]
pub struct DeviceTables {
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
        let function = self.library_value("_device", "report_fault")?.expect("the prelude has it").ty;
        let options = Options { arithmetic: Arithmetic::Numba, ..Options::default() };
        let mode = Mode { options, target: "cuda".into(), place: Place::Kernel };
        let handler = self.specialise(Key { function, args: vec![Type::int(); 1 + Fault::MAX_OPERANDS], mode })?;
        self.device.fault_handler = Some(Callee::Function(handler.id, handler.name));
        self.optimise(handler.id)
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
