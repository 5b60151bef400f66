//! Gives a long compilation by a backend a thread of its own, so that an interrupt need not wait for it.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::thread::JoinHandle;

use jitpad_ir::{Diagnostic, Function, FunctionId};
use jitpad_runtime::Errand;
use jitpad_targets::{BackendError, HostBackend, NativeCode, Phase, PhaseLog, Unit};

use crate::errors;
use crate::native::Addresses;

/// Fewer instructions than this take even LLVM only a moment.
const BRIEF: usize = 400;

/// The threads that an interrupt has left to finish unwatched.
#[derive(Default)]
pub struct Errands(Vec<JoinHandle<()>>);

impl Errands {
    pub fn compile(
        &mut self,
        backend: &Arc<dyn HostBackend>,
        unit: &Unit<'_>,
        addresses: Addresses,
        log: &mut dyn PhaseLog,
        interrupt: &AtomicBool,
    ) -> Result<Box<dyn NativeCode>, Diagnostic> {
        let own = backend.clone();
        self.run(backend.phases(), unit, log, interrupt, move |unit, log| own.compile(unit, &addresses, log))
    }

    /// `phases` are those that `compile` reports.
    pub fn run<T: Send + 'static>(
        &mut self,
        phases: &[(&'static str, &'static str)],
        unit: &Unit<'_>,
        log: &mut dyn PhaseLog,
        interrupt: &AtomicBool,
        compile: impl FnOnce(&Unit<'_>, &mut dyn PhaseLog) -> Result<T, BackendError> + Send + 'static,
    ) -> Result<T, Diagnostic> {
        if unit.functions.iter().chain(&unit.callees).map(|(_, body)| body.size()).sum::<usize>() < BRIEF {
            return compile(unit, log).map_err(errors::from_backend);
        }
        let pairs = unit.functions.iter().flat_map(|&(id, _)| phases.iter().map(move |phase| (id, phase.0)));
        let mut relay =
            Relay { wanted: pairs.filter(|&(id, phase)| log.wants_text(id, phase)).collect(), phases: vec![] };
        let (functions, callees) = (copied(&unit.functions), copied(&unit.callees));
        let errand = Errand::start(move || {
            let unit = Unit { functions: borrowed(&functions), callees: borrowed(&callees) };
            Ok((compile(&unit, &mut relay).map_err(errors::from_backend)?, relay.phases))
        })?;
        let compiled = errand.wait(interrupt);
        self.0.retain(|thread| !thread.is_finished());
        self.0.push(errand.thread);
        let (code, phases) = compiled?;
        phases.into_iter().for_each(|phase| log.record(phase));
        Ok(code)
    }
}

/// LLVM must not be at work while the process runs its destructors.
impl Drop for Errands {
    fn drop(&mut self) {
        self.0.drain(..).for_each(|thread| _ = thread.join());
    }
}

fn copied(functions: &[(FunctionId, &Function)]) -> Vec<(FunctionId, Function)> {
    functions.iter().map(|&(id, body)| (id, body.clone())).collect()
}

fn borrowed(functions: &[(FunctionId, Function)]) -> Vec<(FunctionId, &Function)> {
    functions.iter().map(|(id, body)| (*id, body)).collect()
}

/// Stands in for a log that has to stay on the session's thread.
struct Relay {
    wanted: Vec<(FunctionId, &'static str)>,
    phases: Vec<Phase>,
}

impl PhaseLog for Relay {
    fn wants_text(&self, function: FunctionId, phase: &str) -> bool {
        self.wanted.contains(&(function, phase))
    }

    fn record(&mut self, phase: Phase) {
        self.phases.push(phase);
    }
}
