//! Answers the `request` instructions of running code, or passes them on to the host's [`Environment`].

use std::rc::Rc;
use std::time::Instant;

use jitpad_compiler::Compiler;
use jitpad_ir::{Diagnostic, ErrorKind, FunctionId, Key, Name, Request, Service, Type};
use jitpad_runtime::TypedValue;

use crate::device::{Devices, Launcher, LoadedKernel};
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
                let kernel = self.load_kernel(key, sink)?;
                environment.load_globals(&kernel.needs.globals, self.slots, self.compiler)?;
                self.launcher().launch(kernel, operands, &mut |output| environment.output(output)).map(|()| Vec::new())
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

    /// Finds the kernel for a launch. It is compiled again if a global or a function that it depends on has changed.
    fn load_kernel(&mut self, key: &Key, sink: Sink<'_>) -> Result<Rc<LoadedKernel>, Diagnostic> {
        // A kernel is compiled for the active target if that inherits from the kernel's own, which is usually `cuda`.
        let active = active_target(self.chosen_target, self.compiler)?;
        let mut key = key.clone();
        if self.compiler.targets().lineage(active).any(|name| name == key.mode.target) {
            key.mode.target = active;
        }
        if let Some(loaded) =
            self.compiler.still_compiled(&key).map(|id| self.devices.kernel(id)).transpose()?.flatten()
        {
            return Ok(loaded);
        }
        let began = Instant::now();
        let root = self.compiler.compile_function(&key)?.0[0];
        self.clock.compiling += began.elapsed();
        let kernel = &self.compiler.cache[root];
        if let Some(result) =
            kernel.typed.as_ref().map(|typed| typed.result).filter(|&ty| ty != Type::none() && ty != Type::never())
        {
            let message = format!("{} returns {result}, but a kernel cannot return a value", kernel.name());
            return Err(Diagnostic::new(ErrorKind::TypeError, message).with_hint("store it in an array"));
        }
        self.load(root, sink)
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
        self.history.publish(&program, self.compiler, self.devices.lines(), sink);
        Ok(loaded)
    }
}
