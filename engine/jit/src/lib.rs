//! Turns what the compiler has lowered into machine code and kernels, and runs it.
//!
//! A host makes an [`Engine`], has it [link](Engine::link) a program into an [`Instance`], and [calls](Engine::call)
//! that with arguments. The engine moves hot code to LLVM and launches kernels by itself. For everything else that
//! running code needs, such as output, it turns to the host's [`Environment`].

mod call;
mod clock;
mod device;
mod errands;
pub mod errors;
mod history;
mod inspect;
mod native;
mod phases;
mod progress;
mod registry;
mod slots;
mod tiering;

use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use jitpad_compiler::{Compiler, Namespace};
use jitpad_ir::{Diagnostic, Name};
use jitpad_output::Output;
use jitpad_targets::{Registry, current_override};

pub use call::{Environment, Instance, Limits};
pub use clock::{Clock, Launches};
pub use device::Words;
pub use history::{Compilation, Compiled};
pub use inspect::{Line, line_of, source_line};
pub use registry::{global_registry, register_globally};
pub use slots::Slots;

/// The stack that compiling anything within jitpad's limits may take, with room for the code to recurse.
pub const STACK_BYTES: usize = 256 << 20;

/// The module of cells and scripts.
pub const MAIN: &str = "__main__";

/// Receives each output as soon as it exists.
pub type Sink<'a> = &'a mut dyn FnMut(Output);

/// The compiler, all the code that it has made, and the devices. One thread uses it at a time.
pub struct Engine {
    pub compiler: Compiler,
    pub registry: Registry,
    pub slots: Rc<Slots>,
    /// The target that `:target` last chose.
    pub target: Name,
    interrupt: Arc<AtomicBool>,
    pub history: history::History,
    pub clock: Clock,
    pub devices: device::Devices,
    pub bars: progress::Bars,
    native: native::Native,
    tiering: tiering::Tiering,
}

impl Engine {
    /// Compiled code finds the values of the namespace's globals in `slots`.
    pub fn new(registry: Registry, namespace: Rc<dyn Namespace>, slots: Rc<Slots>) -> Engine {
        Engine {
            compiler: Compiler::new(namespace),
            registry,
            slots,
            target: "cpu".into(),
            interrupt: Arc::default(),
            history: history::History::default(),
            clock: Clock::default(),
            devices: device::Devices::default(),
            bars: progress::Bars::default(),
            native: native::Native::default(),
            tiering: tiering::Tiering::default(),
        }
    }

    /// This thread's override, or else the chosen target.
    pub fn active_target(&self) -> Result<Name, Diagnostic> {
        let Some(name) = current_override() else { return Ok(self.target) };
        self.compiler.targets().get(&name).map(|target| target.name).map_err(errors::usage)
    }

    /// Setting it, from any thread or a signal handler, stops the running code with `KeyboardInterrupt`.
    pub fn interrupt(&self) -> &Arc<AtomicBool> {
        &self.interrupt
    }

    /// Frees the code of the functions that are out of date. None of it may be running.
    pub fn free_retired(&mut self) {
        for id in self.compiler.take_retired() {
            self.native.free(id);
            self.devices.free(id);
        }
    }
}
