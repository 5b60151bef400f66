//! Compiles lowered functions to kernels, loads them, and caches them for each device.

use std::rc::Rc;
use std::sync::Arc;

use jitpad_compiler::{
    Compiler, FunctionAbi, KernelNeeds, Program, declared_limits, device_function_entry, kernel_entry,
};
use jitpad_device::{ComputeCapability, Device, LoaderSpec};
use jitpad_ir::{Diagnostic, ErrorKind, Function, FunctionId, Key, Name, Place};
use jitpad_pass::DumpRequest;
use jitpad_targets::{Backend, DeviceBackend, DeviceOptions, PhaseLog, Registry, Unit};
use rustc_hash::FxHashMap;

use super::failure::from_device;
use super::loaded::LoadedKernel;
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
    /// For each kernel that has been launched, the positions of the arguments that it is compiled for the values of.
    pub constant_arguments: FxHashMap<Key, Vec<usize>>,
    pub strings: StringTable,
    background: BackgroundTasks,
}

/// What to generate for a program.
#[derive(Clone, Copy, Default)]
pub struct Form {
    pub sanitize: bool,
    /// The compute capability, if it is not the selected device's.
    pub capability: Option<(u32, u32)>,
    /// The convention of a function for other code to call, or `None` for a kernel.
    pub abi: Option<FunctionAbi>,
}

/// The most bytes of parameters that ptxas accepts.
const MAX_PARAMETER_BYTES: u32 = 4352;

/// The kernel's symbol in the PTX. The prefix keeps it clear of PTX's own words and of libdevice's names.
fn symbol_for(function: &Function) -> String {
    format!("kernel_{}", plain_name(function))
}

fn plain_name(function: &Function) -> String {
    function.name.chars().map(|c| if c.is_ascii_alphanumeric() { c } else { '_' }).collect()
}

fn check_parameters(entry: &Function) -> Result<(), Diagnostic> {
    let sizes = entry.params().iter().map(|&param| entry.ty(param).layout().size);
    let bytes = sizes.fold(0_u32, |end, size| end.next_multiple_of(size) + size);
    if bytes <= MAX_PARAMETER_BYTES {
        return Ok(());
    }
    let message = format!("{} takes {bytes} bytes of arguments, and the limit is {MAX_PARAMETER_BYTES}", entry.name);
    Err(Diagnostic::new(ErrorKind::CudaError, message).with_hint("pass a long tuple as an array"))
}

impl Kernels {
    pub fn new(registry: Rc<Registry>) -> Kernels {
        Kernels {
            registry,
            loaded: FxHashMap::default(),
            constant_arguments: FxHashMap::default(),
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
        let mut phases = Phases::new(compiler, &[root]);
        let form = Form { sanitize, ..Form::default() };
        // Dumps show what a card would run, as `:ir` does, and never the sanitizer's build.
        let ptx = if sanitize && compiler.dumps().request_for(&compiler.cache[root]) != DumpRequest::default() {
            self.generate_ptx(program, Form::default(), &mut phases, scheduler, compiler)?;
            self.generate_ptx(program, form, &mut Vec::new(), scheduler, compiler)?
        } else {
            self.generate_ptx(program, form, &mut phases, scheduler, compiler)?
        };
        phases.report_to(compiler);
        let loaded = Rc::new(self.load(program, &ptx, &scheduler.selection.device()?, compiler)?);
        self.loaded.insert((scheduler.selection.current()?.index, root, sanitize), loaded.clone());
        Ok(loaded)
    }

    /// Loads the PTX that was generated for a program.
    pub fn load(
        &self,
        program: &Program,
        ptx: &str,
        device: &Device,
        compiler: &Compiler,
    ) -> Result<LoadedKernel, Diagnostic> {
        let root = &compiler.cache[program.0[0]];
        let entry = root.lowered.as_deref().expect("it is lowered");
        let spec = LoaderSpec::new(symbol_for(entry)).with_readable_name(entry.name.as_str());
        let kernel = device.load(&spec.with_ptx(device.info().compute_capability, ptx)).map_err(from_device)?;
        let needs = KernelNeeds::of(&compiler.cache, &program.0);
        needs.stack_bytes.map(|bytes| device.reserve_stack(bytes)).transpose().map_err(from_device)?;
        let backend = self.backend(root.key.mode.target, compiler)?;
        Ok(LoadedKernel { kernel, needs, parameters: root.parameter_names(), ptx: ptx.into(), backend })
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
        form: Form,
        log: &mut dyn PhaseLog,
        scheduler: &mut Scheduler,
        compiler: &mut Compiler,
    ) -> Result<String, Diagnostic> {
        let root = &compiler.cache[program.0[0]];
        let backend = self.backend(root.key.mode.target, compiler)?;
        let entry = match form.abi {
            Some(abi) => {
                device_function_entry(root.id, root.lowered.as_deref().expect("it is lowered"), root.result(), abi)
            }
            None => kernel_entry(&compiler.cache, root.id),
        };
        check_parameters(&entry)?;
        let kernel = form.abi.is_none().then(|| declared_limits(root.key.function));
        let flushes_subnormals = root.key.mode.place == Place::Kernel && root.key.mode.options.fastmath;
        let bodies = program.0.iter().map(|&id| (id, compiler.cache[id].lowered.as_deref().expect("it is lowered")));
        let unit = Unit {
            functions: std::iter::once((FunctionId::from_u32(u32::MAX - 1), &entry)).chain(bodies).collect(),
            callees: Vec::new(),
            edits: compiler.backend_edits(root.id),
        };

        let images = self.strings.images_for(&unit);
        let lines = scheduler.lines.lines_for(&unit);
        let symbol = if form.abi.is_some() { plain_name(&entry) } else { symbol_for(&entry) };
        // PTX for a chosen architecture is meant for a GPU, even if there is none here.
        let (capability, provides_math) = match form.capability {
            Some(capability) => (capability, false),
            None => {
                let device = scheduler.selection.device()?;
                let ComputeCapability { major, minor } = device.info().compute_capability;
                ((major, minor), device.name() == EMULATOR)
            }
        };
        let own = backend.clone();
        self.background.run(backend.phases(), &unit, log, scheduler.interrupt(), move |unit, log| {
            let options = DeviceOptions {
                entry: &symbol,
                kernel,
                capability,
                flushes_subnormals,
                sanitize: form.sanitize,
                provides_math,
                data: &|symbol| images[&symbol].clone(),
                line: &|function, location| lines[&function.frames(location)],
            };
            own.compile(unit, &options, log)
        })
    }
}
