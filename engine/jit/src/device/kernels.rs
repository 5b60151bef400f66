//! Makes a kernel of a compiled function, and loads it.

use std::rc::Rc;
use std::sync::Arc;
use std::time::Instant;

use jitpad_compiler::{Key, Place, Program, Writes};
use jitpad_device::{Kernel, LoaderSpec};
use jitpad_ir::{Constant, Datum, Diagnostic, ErrorKind, Function, FunctionId, GlobalId, Span, Symbol, Type};
use jitpad_targets::{Backend, DeviceBackend, DeviceOptions, PhaseLog, Unit};
use rustc_hash::FxHashMap;

use super::failure::from_device;
use super::{Devices, EMULATOR};
use crate::phases::Phases;
use crate::{Engine, Sink, errors};

pub struct Loaded {
    pub kernel: Kernel,
    pub globals: Vec<GlobalId>,
    /// Other host arrays need not be copied back.
    pub writes: Writes,
    pub can_fail: bool,
    pub prints: bool,
}

/// The kernel's symbol in the PTX. The prefix keeps it clear of PTX's own words and of libdevice's names.
fn symbol_for(function: &Function) -> String {
    let plain = function.name.chars().map(|c| if c.is_ascii_alphanumeric() { c } else { '_' });
    "kernel_".chars().chain(plain).collect()
}

impl Engine {
    pub fn is_emulated(&mut self) -> Result<bool, Diagnostic> {
        Ok(self.opened()?.device.name() == EMULATOR)
    }

    /// A profile is of the code that a card would run.
    pub(super) fn is_sanitized(&mut self) -> Result<bool, Diagnostic> {
        Ok(self.is_emulated()? && !self.devices.skips_sanitizer && self.devices.profiles.is_none())
    }

    /// The kernel for a launch, which is compiled again if a global or a function that it relied on has changed.
    pub(crate) fn load_kernel(&mut self, key: &Key, sink: Sink<'_>) -> Result<Rc<Loaded>, Diagnostic> {
        // A kernel follows the active target if that is a kind of `cuda`.
        let active = self.active_target()?;
        let mut key = key.clone();
        if self.compiler.targets().lineage(active).any(|name| name == key.mode.target) {
            key.mode.target = active;
        }
        if let Some(loaded) = self.compiler.still_compiled(&key).map(|id| self.loaded(id)).transpose()?.flatten() {
            return Ok(loaded);
        }
        let began = Instant::now();
        let root = self.compiler.compile_function(&key)?.0[0];
        self.clock.compiling += began.elapsed();
        let kernel = self.compiler.specialisation(root);
        if let Some(result) =
            kernel.typed.as_ref().map(|typed| typed.result).filter(|&ty| ty != Type::none() && ty != Type::never())
        {
            let message = format!("{} returns {result}, but a kernel cannot return a value", kernel.name());
            return Err(Diagnostic::new(ErrorKind::TypeError, message).with_hint("store it in an array"));
        }
        self.load(root, sink)
    }

    fn loaded(&mut self, root: FunctionId) -> Result<Option<Rc<Loaded>>, Diagnostic> {
        let sanitize = self.is_sanitized()?;
        Ok(self.opened()?.kernels.get(&(root, sanitize)).cloned())
    }

    pub(super) fn load(&mut self, root: FunctionId, sink: Sink<'_>) -> Result<Rc<Loaded>, Diagnostic> {
        if let Some(loaded) = self.loaded(root)? {
            return Ok(loaded);
        }
        let began = Instant::now();
        let program = self.compiler.program(root)?;
        let loaded = self.build_kernel(&program)?;
        self.clock.compiling += began.elapsed();
        self.publish(&program, sink);
        Ok(loaded)
    }

    /// The kernels that a call runs: its own, or those that are made of a staged function's loops and expressions.
    pub fn kernels_for(&mut self, key: &Key) -> Result<Vec<Program>, Diagnostic> {
        let mut key = key.clone();
        if key.mode.place == Place::Host {
            let staged = self.compiler.compile_function(&key)?;
            let kernels = self.compiler.kernels_of(&staged);
            if !kernels.is_empty() {
                return kernels.into_iter().map(|kernel| self.compiler.program(kernel)).collect();
            }
            key.mode.place = Place::Offloaded;
        }
        Ok(vec![self.compiler.compile_function(&key)?])
    }

    pub(crate) fn build_kernel(&mut self, program: &Program) -> Result<Rc<Loaded>, Diagnostic> {
        let root = program.0[0];
        let sanitize = self.is_sanitized()?;
        let device = self.device()?;
        let mut phases = Phases::new(&self.compiler, &[root]);
        let ptx = self.generate_ptx(program, sanitize, &mut phases)?;
        phases.report_to(&mut self.compiler);

        let entry = self.compiler.specialisation(root).lowered.as_deref().expect("it is lowered");
        let spec = LoaderSpec::new(symbol_for(entry)).with_readable_name(entry.name.as_str());
        let loaded = Rc::new(Loaded {
            kernel: device.load(&spec.with_ptx(device.info().compute_capability, ptx)).map_err(from_device)?,
            globals: self.compiler.globals_read(root),
            writes: self.compiler.writes(program),
            can_fail: self.compiler.can_fail(program),
            prints: self.compiler.prints(root),
        });
        self.opened()?.kernels.insert((root, sanitize), loaded.clone());
        Ok(loaded)
    }

    pub(crate) fn device_backend(&self, target: jitpad_ir::Name) -> Result<Arc<dyn DeviceBackend>, Diagnostic> {
        let name =
            self.compiler.targets().get(&target).map_err(errors::usage)?.backends.first().copied().unwrap_or("nvptx");
        match self.registry.backend(name).map_err(errors::usage)? {
            Backend::Device(backend) => Ok(backend),
            Backend::Host(_) => Err(errors::usage(format!("{name} compiles for the CPU, not for a device"))),
        }
    }

    pub(crate) fn generate_ptx(
        &mut self,
        program: &Program,
        sanitize: bool,
        log: &mut dyn PhaseLog,
    ) -> Result<String, Diagnostic> {
        let device = self.device()?;
        let root = self.compiler.specialisation(program.0[0]);
        let backend = self.device_backend(root.key.mode.target)?;
        let entry = self.compiler.kernel_entry(root.id);
        let bodies = program
            .0
            .iter()
            .map(|&id| (id, self.compiler.specialisation(id).lowered.as_deref().expect("it is lowered")));
        let unit = Unit {
            functions: std::iter::once((FunctionId::from_u32(u32::MAX - 1), &entry)).chain(bodies).collect(),
            callees: Vec::new(),
        };

        let images = self.devices.images_for(&unit);
        let lines = self.devices.lines_for(&unit);
        let symbol = symbol_for(&entry);
        let capability = device.info().compute_capability;
        let provides_math = device.name() == EMULATOR;
        let own = backend.clone();
        self.devices.errands.run(backend.phases(), &unit, log, &self.interrupt, move |unit, log| {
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

/// What a backend will ask for is looked up beforehand, so that another thread can compile the unit.
impl Devices {
    fn images_for(&mut self, unit: &Unit<'_>) -> FxHashMap<Symbol, Vec<u8>> {
        let constants = unit.functions.iter().flat_map(|(_, function)| function.constants());
        let image = |constant: &Constant| match constant.datum {
            Datum::Symbol(symbol @ Symbol::Text(text)) => Some((symbol, self.image(&text))),
            _ => None,
        };
        constants.filter_map(image).collect()
    }

    fn lines_for(&mut self, unit: &Unit<'_>) -> FxHashMap<Vec<Span>, u32> {
        let mut lines = FxHashMap::default();
        for &(_, function) in &unit.functions {
            for frames in function.insts().map(|inst| function.frames(function[inst].location)) {
                lines.entry(frames).or_insert_with_key(|frames| self.lines.insert_full(frames.clone()).0 as u32 + 1);
            }
        }
        lines
    }
}
