//! Runs a backend's long compilations on their own threads, so that an interrupt need not wait for them.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::thread::JoinHandle;

use jitpad_ir::{Diagnostic, Function, FunctionId};
use jitpad_runtime::BackgroundTask;
use jitpad_targets::{BackendError, HostBackend, NativeCode, PhaseLog, Relay, Unit};

use crate::addresses::Addresses;
use crate::errors;

/// The compiler threads that may still be running, because an interrupt abandoned them.
#[derive(Default)]
pub struct BackgroundTasks(Vec<JoinHandle<()>>);

impl BackgroundTasks {
    pub fn compile(
        &mut self,
        backend: &Arc<dyn HostBackend>,
        unit: &Unit<'_>,
        addresses: Addresses,
        log: &mut dyn PhaseLog,
        interrupt: &AtomicBool,
    ) -> Result<Box<dyn NativeCode>, Diagnostic> {
        if backend.is_brief(unit) {
            return backend.compile(unit, &addresses, log).map_err(errors::from_backend);
        }
        let own = backend.clone();
        self.run(backend.phases(), unit, log, interrupt, move |unit, log| own.compile(unit, &addresses, log))
    }

    /// Runs `compile` on a new thread, and waits for its result or an interrupt. `phases` lists the phases that it
    /// reports.
    pub fn run<T: Send + 'static>(
        &mut self,
        phases: &[(&'static str, &'static str)],
        unit: &Unit<'_>,
        log: &mut dyn PhaseLog,
        interrupt: &AtomicBool,
        compile: impl FnOnce(&Unit<'_>, &mut dyn PhaseLog) -> Result<T, BackendError> + Send + 'static,
    ) -> Result<T, Diagnostic> {
        let mut relay = Relay::new(log, &unit.functions, phases);
        let functions = copied(&unit.functions);
        let callees = copied(&unit.callees);
        let edits = unit.edits.clone();
        let task = BackgroundTask::start(move || {
            let unit = Unit { functions: borrowed(&functions), callees: borrowed(&callees), edits };
            Ok((compile(&unit, &mut relay).map_err(errors::from_backend)?, relay))
        })?;
        let compiled = task.wait(interrupt);
        self.0.retain(|thread| !thread.is_finished());
        self.0.push(task.thread);
        let (code, relay) = compiled?;
        relay.hand_over(log);
        Ok(code)
    }
}

/// Joins the threads, because LLVM must not be running while the process runs its static destructors.
impl Drop for BackgroundTasks {
    fn drop(&mut self) {
        for thread in self.0.drain(..) {
            let _ = thread.join();
        }
    }
}

fn copied(functions: &[(FunctionId, &Function)]) -> Vec<(FunctionId, Function)> {
    functions.iter().map(|&(id, body)| (id, body.clone())).collect()
}

fn borrowed(functions: &[(FunctionId, Function)]) -> Vec<(FunctionId, &Function)> {
    functions.iter().map(|(id, body)| (*id, body)).collect()
}
