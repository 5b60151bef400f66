//! Answers the `request` instructions of running code, or passes them on to the host's [`Environment`].

use std::rc::Rc;
use std::time::Instant;

use jitpad_compiler::{Compiler, Program};
use jitpad_ir::{Diagnostic, ErrorKind, FunctionId, Key, Name, Request, Service, Type};
use jitpad_runtime::TypedValue;

use crate::device::{Devices, Inspection, Launcher, LoadedKernel, needed_as_constants, specialise};
use crate::history::History;
use crate::progress::Bars;
use crate::target::active_target;
use crate::{Clock, Environment, Sink, Slots};

/// What a request may use. That leaves out host code and tiering, since the requesting code is still running.
pub struct Requests<'a> {
    pub compiler: &'a mut Compiler,
    pub devices: &'a mut Devices,
    pub history: &'a mut History,
    pub clock: &'a mut Clock,
    pub bars: &'a mut Bars,
    pub slots: &'a Slots,
    pub chosen_target: Name,
}

impl Requests<'_> {
    /// Returns the words of the request's result.
    pub fn answer(
        &mut self,
        request: &Request,
        operands: TypedValue<'_>,
        environment: &mut dyn Environment,
    ) -> Result<Vec<u64>, Diagnostic> {
        let sink = &mut |output| environment.output(output);
        match &request.service {
            Service::Offload(function) => {
                let kernel = self.load(*function, sink)?;
                self.launcher().offload(kernel, operands, request.result, sink)
            }
            Service::GridLaunch(function) => {
                let kernel = self.load(*function, sink)?;
                self.launcher().launch_grid(kernel, operands, sink).map(|()| Vec::new())
            }
            Service::Launch(key) => {
                let (configuration, operands) = operands.split_first();
                let (kernel, operands) = self.load_kernel(key, operands, sink)?;
                environment.load_globals(&kernel.needs.globals, self.slots, self.compiler)?;
                let sink = &mut |output| environment.output(output);
                self.launcher().launch(kernel, &configuration, operands, sink).map(|()| Vec::new())
            }
            Service::Inspect(key) => {
                let (inspection, operands) = operands.split_first();
                let inspection = Inspection::read(&inspection);
                let (key, _) = specialise(&self.for_active_target(key)?, operands, &[]);
                let program = self.compile(&key, inspection.needs_kernel())?;
                self.devices.inspect(&program, &inspection, self.compiler)
            }
            Service::Named(name) => match name.split_once('.') {
                Some(("device", service)) => self.devices.serve(service, &operands, self.compiler, sink),
                Some(("bar", service)) => self.bars.serve(service, &operands, sink),
                _ => environment.serve(name, &operands, self.compiler, self.devices),
            },
        }
    }

    fn launcher(&mut self) -> Launcher<'_> {
        self.devices.launcher(self.compiler, self.slots, self.clock, self.bars)
    }

    /// A kernel is compiled for the active target if that inherits from the kernel's own, which is usually `cuda`.
    fn for_active_target(&mut self, key: &Key) -> Result<Key, Diagnostic> {
        let active = active_target(self.chosen_target, self.compiler)?;
        let mut key = key.clone();
        if self.compiler.targets().lineage(active).any(|name| name == key.mode.target) {
            key.mode.target = active;
        }
        Ok(key)
    }

    /// Finds the kernel for a launch, and the operands that it is not compiled for. It is compiled again if a global or
    /// a function that it depends on has changed.
    fn load_kernel<'v>(
        &mut self,
        key: &Key,
        operands: TypedValue<'v>,
        sink: Sink<'_>,
    ) -> Result<(Rc<LoadedKernel>, TypedValue<'v>), Diagnostic> {
        let general = self.for_active_target(key)?;
        let known = self.devices.constant_arguments().get(&general).map_or(&[][..], Vec::as_slice);
        let (key, passed) = specialise(&general, operands.clone(), known);
        if let Some(loaded) =
            self.compiler.still_compiled(&key).map(|id| self.devices.kernel(id)).transpose()?.flatten()
        {
            return Ok((loaded, passed));
        }
        let positions = needed_as_constants(&general, &operands, self.compiler);
        let (key, passed) = specialise(&general, operands, &positions);
        if positions.is_empty() {
            self.devices.constant_arguments().remove(&general);
        } else {
            self.devices.constant_arguments().insert(general, positions);
        }
        let root = self.compile(&key, true)?.0[0];
        Ok((self.load(root, sink)?, passed))
    }

    fn compile(&mut self, key: &Key, is_kernel: bool) -> Result<Program, Diagnostic> {
        let began = Instant::now();
        let program = self.compiler.compile_function(key)?;
        self.clock.compiling += began.elapsed();
        let function = &self.compiler.cache[program.0[0]];
        if is_kernel && ![Type::none(), Type::never()].contains(&function.result()) {
            let message =
                format!("{} returns {}, but a kernel cannot return a value", function.name(), function.result());
            return Err(Diagnostic::new(ErrorKind::TypeError, message).with_hint("store it in an array"));
        }
        Ok(program)
    }

    /// The kernel of a compiled function, which is built on first use.
    fn load(&mut self, root: FunctionId, sink: Sink<'_>) -> Result<Rc<LoadedKernel>, Diagnostic> {
        if let Some(loaded) = self.devices.kernel(root)? {
            return Ok(loaded);
        }
        let began = Instant::now();
        let program = self.compiler.program(root)?;
        let loaded = self.devices.build_kernel(&program, self.compiler)?;
        self.clock.compiling += began.elapsed();
        self.history.publish(&program, self.compiler, sink);
        Ok(loaded)
    }
}
