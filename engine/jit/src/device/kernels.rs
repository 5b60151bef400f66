//! Compiles lowered functions to kernels, loads them, and caches them for each device.

use std::rc::Rc;
use std::sync::Arc;

use jitpad_compiler::{Compiler, KernelNeeds, Program};
use jitpad_device::{Kernel, LoaderSpec};
use jitpad_ir::{Diagnostic, Function, FunctionId, Name};
use jitpad_targets::{Backend, DeviceBackend, DeviceOptions, PhaseLog, Registry, Unit};
use rustc_hash::FxHashMap;

use super::failure::from_device;
use super::scheduler::Scheduler;
use super::selection::EMULATOR;
use super::tables::StringTable;
use crate::background::BackgroundTasks;
use crate::errors;
use crate::phases::Phases;

pub struct Kernels {
    registry: Rc<Registry>,
    /// Keyed by the device's index, the function, and whether the kernel was built for the sanitizer.
    loaded: FxHashMap<(usize, FunctionId, bool), Rc<LoadedKernel>>,
    pub strings: StringTable,
    background: BackgroundTasks,
}

/// A kernel on a device, with what a launch needs to know about it.
pub struct LoadedKernel {
    pub kernel: Kernel,
    pub needs: KernelNeeds,
}

/// The kernel's symbol in the PTX. The prefix keeps it clear of PTX's own words and of libdevice's names.
fn symbol_for(function: &Function) -> String {
    let plain = function.name.chars().map(|c| if c.is_ascii_alphanumeric() { c } else { '_' });
    "kernel_".chars().chain(plain).collect()
}

impl Kernels {
    pub fn new(registry: Rc<Registry>) -> Kernels {
        Kernels {
            registry,
            loaded: FxHashMap::default(),
            strings: StringTable::default(),
            background: BackgroundTasks::default(),
        }
    }

    /// A function's kernel on the selected device, if it has been built.
    pub fn get(&self, root: FunctionId, scheduler: &mut Scheduler) -> Result<Option<Rc<LoadedKernel>>, Diagnostic> {
        let sanitize = scheduler.is_sanitized()?;
        Ok(self.loaded.get(&(scheduler.selection.current()?.index, root, sanitize)).cloned())
    }

    pub fn free(&mut self, function: FunctionId) {
        self.loaded.retain(|&(_, id, _), _| id != function);
    }

    /// Compiles a program for the selected device, and loads it there.
    pub fn build(
        &mut self,
        program: &Program,
        scheduler: &mut Scheduler,
        compiler: &mut Compiler,
    ) -> Result<Rc<LoadedKernel>, Diagnostic> {
        let root = program.0[0];
        let sanitize = scheduler.is_sanitized()?;
        let device = scheduler.selection.device()?;
        let mut phases = Phases::new(compiler, &[root]);
        let ptx = self.generate_ptx(program, sanitize, &mut phases, scheduler, compiler)?;
        phases.report_to(compiler);

        let entry = compiler.cache[root].lowered.as_deref().expect("it is lowered");
        let spec = LoaderSpec::new(symbol_for(entry)).with_readable_name(entry.name.as_str());
        let loaded = Rc::new(LoadedKernel {
            kernel: device.load(&spec.with_ptx(device.info().compute_capability, ptx)).map_err(from_device)?,
            needs: KernelNeeds::of(&compiler.cache, &program.0),
        });
        self.loaded.insert((scheduler.selection.current()?.index, root, sanitize), loaded.clone());
        Ok(loaded)
    }

    pub fn backend(&self, target: Name, compiler: &Compiler) -> Result<Arc<dyn DeviceBackend>, Diagnostic> {
        let name = compiler.targets().get(&target).map_err(errors::usage)?.backends.first().copied().unwrap_or("nvptx");
        match self.registry.backend(name).map_err(errors::usage)? {
            Backend::Device(backend) => Ok(backend),
            Backend::Host(_) => Err(errors::usage(format!("{name} compiles for the CPU, not for a device"))),
        }
    }

    pub fn generate_ptx(
        &mut self,
        program: &Program,
        sanitize: bool,
        log: &mut dyn PhaseLog,
        scheduler: &mut Scheduler,
        compiler: &mut Compiler,
    ) -> Result<String, Diagnostic> {
        let device = scheduler.selection.device()?;
        let root = &compiler.cache[program.0[0]];
        let backend = self.backend(root.key.mode.target, compiler)?;
        let entry = jitpad_compiler::kernel_entry(&compiler.cache, root.id);
        let bodies = program.0.iter().map(|&id| (id, compiler.cache[id].lowered.as_deref().expect("it is lowered")));
        let unit = Unit {
            functions: std::iter::once((FunctionId::from_u32(u32::MAX - 1), &entry)).chain(bodies).collect(),
            callees: Vec::new(),
        };

        let images = self.strings.images_for(&unit);
        let lines = scheduler.lines.lines_for(&unit);
        let symbol = symbol_for(&entry);
        let capability = device.info().compute_capability;
        let provides_math = device.name() == EMULATOR;
        let own = backend.clone();
        self.background.run(backend.phases(), &unit, log, scheduler.interrupt(), move |unit, log| {
            let options = DeviceOptions {
                entry: &symbol,
                capability: (capability.major, capability.minor),
                sanitize,
                provides_math,
                data: &|symbol| images[&symbol].clone(),
                line: &|function, location| lines[&function.frames(location)],
            };
            own.compile(unit, &options, log)
        })
    }
}
