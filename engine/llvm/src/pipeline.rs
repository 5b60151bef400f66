//! LLVM's optimiser, split into phases that users can time and dump.

use std::time::{Duration, Instant};

use inkwell::memory_buffer::MemoryBuffer;
use inkwell::module::Module;
use inkwell::passes::PassBuilderOptions;
use inkwell::targets::{FileType, TargetMachine};
use jitpad_ir::Span;
use jitpad_targets::{InnerPass, PassWatch, Phase, PhaseLog, Unit};
use rustc_hash::FxHashMap;

use crate::listing::{Printer, size};
use crate::passes::{Plan, Schedule, Step, watch};
use crate::{Error, Result};

/// A phase's name and stage.
pub(crate) type PhaseName = (&'static str, &'static str);

pub(crate) const TRANSLATE: PhaseName = ("llvm-translate", "llvm");

/// Inlining with scalar and loop simplification. The ThinLTO pre-link pipeline is just the first half of `-O3`.
pub(crate) const SIMPLIFY: Step =
    Step { phase: ("llvm-simplify", "llvm"), passes: "thinlto-pre-link<O3>", spelled_out: &[SIMPLIFY_PASSES] };

/// The passes of [`SIMPLIFY`] that can affect jitpad's code. Text cannot give the thresholds of `-O3`, so these inline
/// and unroll a little less, and run only once the phase has been edited.
pub(crate) const SIMPLIFY_PASSES: &str = "inferattrs,\
    function(lower-expect,simplifycfg,sroa,early-cse,callsite-splitting),\
    ipsccp,called-value-propagation,globalopt,\
    function(mem2reg,instcombine<no-verify-fixpoint>,simplifycfg<switch-range-to-icmp>),\
    always-inline,require<globals-aa>,function(invalidate<aa>),require<profile-summary>,\
    cgscc(devirt<4>(inline,function-attrs<skip-non-recursive-function-attrs>,argpromotion,function(\
    sroa,early-cse<memssa>,speculative-execution<only-if-divergent-target>,jump-threading,correlated-propagation,\
    simplifycfg<switch-range-to-icmp>,instcombine<no-verify-fixpoint>,aggressive-instcombine,libcalls-shrinkwrap,\
    tailcallelim,simplifycfg<switch-range-to-icmp>,reassociate,constraint-elimination,\
    loop-mssa(loop-instsimplify,loop-simplifycfg,licm<no-allowspeculation>,loop-rotate<prepare-for-lto>,\
    licm<allowspeculation>,simple-loop-unswitch<nontrivial>),\
    simplifycfg<switch-range-to-icmp>,instcombine<no-verify-fixpoint>,\
    loop(loop-idiom,indvars,simple-loop-unswitch<nontrivial>,loop-deletion,loop-unroll-full),\
    sroa,vector-combine,mldst-motion,gvn,sccp,bdce,instcombine<no-verify-fixpoint>,jump-threading,\
    correlated-propagation,adce,memcpyopt,dse,move-auto-init,loop-mssa(licm<allowspeculation>),\
    simplifycfg<switch-range-to-icmp;hoist-common-insts;sink-common-insts>,instcombine<no-verify-fixpoint>),\
    function-attrs)),deadargelim,globalopt,globaldce";

/// The second half of `-O3` has no named pipeline, so each backend lists its own passes for this phase and the next.
pub(crate) const VECTORIZE: PhaseName = ("llvm-vectorize", "llvm");
pub(crate) const UNROLL: PhaseName = ("llvm-unroll", "llvm");

/// Takes one unit's module through its phases, and reports each.
pub(crate) struct Pipeline<'a, 'ctx> {
    printer: Printer<'a, 'ctx>,
    machine: &'a TargetMachine,
    unit: &'a Unit<'a>,
    log: &'a mut dyn PhaseLog,
    schedule: Schedule,
    watch: Option<PassWatch>,
    size: usize,
}

impl<'a, 'ctx> Pipeline<'a, 'ctx> {
    /// The unit's edits are made to `plan`. Without one, they do not apply.
    pub fn new(
        module: &'a Module<'ctx>,
        machine: &'a TargetMachine,
        plan: Option<&Plan>,
        unit: &'a Unit<'a>,
        log: &'a mut dyn PhaseLog,
    ) -> Result<Pipeline<'a, 'ctx>> {
        module.set_triple(&machine.get_triple());
        module.set_data_layout(&machine.get_target_data().get_data_layout());
        let schedule = match plan.filter(|_| !unit.edits.is_empty()) {
            Some(plan) => Schedule::new(plan, &unit.edits).map_err(Error::Unavailable)?,
            None => Schedule::default(),
        };
        let watch = unit.functions.iter().find_map(|&(id, _)| log.watch(id));
        Ok(Pipeline { printer: Printer::new(module), machine, unit, log, schedule, watch, size: 0 })
    }

    /// Whether any code will be printed, and so should have names for its values and a line table.
    pub fn is_printed(&self, phases: &[PhaseName]) -> bool {
        self.watch.as_ref().is_some_and(PassWatch::wants_text) || phases.iter().any(|&phase| self.wants_text(phase))
    }

    /// Runs the first phase, which returns the source position that each number of its line table stands for.
    pub fn translate(&mut self, work: impl FnOnce() -> Result<FxHashMap<u32, Span>>) -> Result<()> {
        let start = Instant::now();
        self.printer.spans = work()?;
        self.record_ir(TRANSLATE, start.elapsed(), Vec::new());
        Ok(())
    }

    pub fn span(&self, line: u32) -> Option<Span> {
        self.printer.spans.get(&line).copied()
    }

    /// Runs, times and records a phase whose result is LLVM IR.
    pub fn phase(&mut self, phase: PhaseName, work: impl FnOnce() -> Result<()>) -> Result<()> {
        let start = Instant::now();
        work()?;
        self.record_ir(phase, start.elapsed(), Vec::new());
        Ok(())
    }

    pub fn optimize(&mut self, step: &Step) -> Result<()> {
        let Pipeline { printer: Printer { module, .. }, machine, .. } = *self;
        let passes = self.schedule.passes(step);
        let run = || Ok(module.run_passes(&passes, machine, options())?);
        let Some(wanted) = &self.watch else { return self.phase(step.phase, run) };
        let (passes, time) = watch(&self.printer, wanted, run)?;
        self.record_ir(step.phase, time, passes);
        Ok(())
    }

    pub fn emit(&self, kind: FileType) -> Result<MemoryBuffer<'static>> {
        Ok(self.machine.write_to_memory_buffer(self.printer.module, kind)?)
    }

    pub fn wants_text(&self, (name, _): PhaseName) -> bool {
        self.unit.functions.iter().any(|&(id, _)| self.log.wants_text(id, name))
    }

    fn record_ir(&mut self, phase: PhaseName, time: Duration, passes: Vec<InnerPass>) {
        let size = size(self.printer.module);
        // The C API does not say whether passes changed anything, so unless they were watched, the size is the signal.
        let changed = std::mem::replace(&mut self.size, size) != size || passes.iter().any(|pass| pass.changed);
        let text = self.wants_text(phase).then(|| self.printer.module());
        if let (Some(&(function, _)), (name, stage)) = (self.unit.functions.first(), phase) {
            self.log.record(Phase { function, name, stage, changed, size: Some(size), time, text, passes });
        }
    }

    /// Records the last phase. `assembly` is its result, if the log wants that.
    pub fn record_code(&mut self, phase: PhaseName, size: Option<usize>, time: Duration, assembly: Option<&str>) {
        let text = assembly.map(|text| self.printer.assembly(text));
        if let (Some(&(function, _)), (name, stage)) = (self.unit.functions.first(), phase) {
            self.log.record(Phase { function, name, stage, changed: true, size, time, text, passes: Vec::new() });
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
