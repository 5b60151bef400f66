//! LLVM's optimiser, split into phases that users can time and dump.

use std::time::{Duration, Instant};

use inkwell::memory_buffer::MemoryBuffer;
use inkwell::module::Module;
use inkwell::passes::PassBuilderOptions;
use inkwell::targets::{FileType, TargetMachine};
use jitpad_targets::{Phase, PhaseLog, Unit};

use crate::{Error, Result};

/// A phase's name and stage.
pub(crate) type PhaseName = (&'static str, &'static str);

pub(crate) const TRANSLATE: PhaseName = ("llvm-translate", "llvm");

pub(crate) struct Step {
    pub phase: PhaseName,
    pub passes: &'static str,
}

/// Inlining with scalar and loop simplification. The ThinLTO pre-link pipeline is just the first half of `-O3`.
pub(crate) const SIMPLIFY: Step = Step { phase: ("llvm-simplify", "llvm"), passes: "thinlto-pre-link<O3>" };

/// The second half of `-O3` has no named pipeline, so each backend lists its own passes for this phase and the next.
pub(crate) const VECTORIZE: PhaseName = ("llvm-vectorize", "llvm");
pub(crate) const UNROLL: PhaseName = ("llvm-unroll", "llvm");

/// Takes one unit's module through its phases, and reports each.
pub(crate) struct Pipeline<'a, 'ctx> {
    pub module: &'a Module<'ctx>,
    pub machine: &'a TargetMachine,
    unit: &'a Unit<'a>,
    log: &'a mut dyn PhaseLog,
    size: usize,
}

impl<'a, 'ctx> Pipeline<'a, 'ctx> {
    pub fn new(
        module: &'a Module<'ctx>,
        machine: &'a TargetMachine,
        unit: &'a Unit<'a>,
        log: &'a mut dyn PhaseLog,
    ) -> Pipeline<'a, 'ctx> {
        module.set_triple(&machine.get_triple());
        module.set_data_layout(&machine.get_target_data().get_data_layout());
        Pipeline { module, machine, unit, log, size: 0 }
    }

    /// Runs, times and records a phase whose result is LLVM IR.
    pub fn phase(&mut self, phase: PhaseName, work: impl FnOnce() -> Result<()>) -> Result<()> {
        let start = Instant::now();
        work()?;
        let time = start.elapsed();
        let blocks = self.module.get_functions().flat_map(|function| function.get_basic_block_iter());
        let size = blocks.map(|block| block.get_instructions().count()).sum();
        // The C API does not say whether passes changed anything, so use a change of size as the signal.
        let changed = std::mem::replace(&mut self.size, size) != size;
        let text = self.wants_text(phase).then(|| self.module.to_string());
        self.record(phase, changed, Some(size), time, text);
        Ok(())
    }

    pub fn optimize(&mut self, steps: &[Step]) -> Result<()> {
        let module = self.module;
        let machine = self.machine;
        for step in steps {
            self.phase(step.phase, || Ok(module.run_passes(step.passes, machine, options())?))?;
        }
        Ok(())
    }

    pub fn emit(&self, kind: FileType) -> Result<MemoryBuffer<'static>> {
        Ok(self.machine.write_to_memory_buffer(self.module, kind)?)
    }

    pub fn wants_text(&self, (name, _): PhaseName) -> bool {
        self.unit.functions.iter().any(|&(id, _)| self.log.wants_text(id, name))
    }

    pub fn record(
        &mut self,
        phase: PhaseName,
        changed: bool,
        size: Option<usize>,
        time: Duration,
        text: Option<String>,
    ) {
        if let (Some(&(function, _)), (name, stage)) = (self.unit.functions.first(), phase) {
            self.log.record(Phase { function, name, stage, changed, size, time, text });
        }
    }
}

/// The options that Clang enables at `-O3`.
fn options() -> PassBuilderOptions {
    let options = PassBuilderOptions::create();
    options.set_loop_vectorization(true);
    options.set_loop_slp_vectorization(true);
    options.set_loop_interleaving(true);
    options.set_loop_unrolling(true);
    options
}

pub(crate) fn assembly_text(buffer: &MemoryBuffer<'_>) -> Result<String> {
    Ok(str::from_utf8(buffer.as_slice()).map_err(Error::llvm)?.trim_end_matches('\0').into())
}
