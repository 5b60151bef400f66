//! The Cranelift backend: the first tier, which is tuned for compile time rather than for fast code.
//!
//! The entry point is [`Cranelift`], a [`HostBackend`] that turns lowered IR into machine code in this process. It
//! compiles the functions of a unit in parallel.
//!
//! Invariants:
//!
//! - The input is lowered IR. No feature of the language is implemented here.
//! - Calls between functions go through the linker's slots, so any function can be replaced later.
//! - Machine code is freed when its [`NativeCode`] is dropped.

mod arithmetic;
mod code;
mod error;
mod isa;
mod listing;
mod memory;
mod pool;
mod translate;
mod types;

use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::Instant;

use cranelift_codegen::control::ControlPlane;
use cranelift_codegen::isa::{OwnedTargetIsa, TargetIsa};
use cranelift_codegen::{CompiledCode, Context, ir};
use jitpad_ir::{Function, FunctionId};
use jitpad_targets::{BackendError, HostBackend, Linker, NativeCode, Phase, PhaseLog, Relay, Unit};

use crate::code::JitCode;
use crate::error::{Result, internal};
use crate::isa::{host_isa, needs_backtracking};

const TRANSLATE: (&str, &str) = ("clif-translate", "clif");
const OPTIMIZE: (&str, &str) = ("clif-optimize", "clif");
const CODEGEN: (&str, &str) = ("clif-codegen", "asm");

/// Compiling fewer instructions than this takes less time than waking a thread.
const MIN_SIZE_PER_THREAD: usize = 60;

/// The Cranelift backend for this CPU.
#[derive(Default)]
pub struct Cranelift {
    /// The ISA with the single-pass register allocator, and the one with the backtracking allocator.
    isas: OnceLock<std::result::Result<[OwnedTargetIsa; 2], String>>,
    /// Idle workspaces. One whose compilation failed may be in a bad state, so it is not returned here.
    workspaces: Mutex<Vec<Workspace>>,
}

impl HostBackend for Cranelift {
    fn phases(&self) -> &[(&'static str, &'static str)] {
        &[TRANSLATE, OPTIMIZE, CODEGEN]
    }

    fn is_brief(&self, unit: &Unit<'_>) -> bool {
        unit.functions.iter().map(|(_, body)| body.size()).sum::<usize>() < 10_000
    }

    fn compile(&self, unit: &Unit<'_>, linker: &dyn Linker, log: &mut dyn PhaseLog) -> Result<Box<dyn NativeCode>> {
        let isas = self.isas.get_or_init(|| Ok([host_isa("single_pass")?, host_isa("backtracking")?]));
        let [single_pass, backtracking] = isas.clone().map_err(BackendError::Unavailable)?;
        let code = Mutex::new(JitCode::new(backtracking.clone()));

        let relay = |&function| Relay::new(log, &[function], self.phases());
        let mut relays: Vec<Relay> = unit.functions.iter().map(relay).collect();
        let mut tasks: Vec<_> = unit.functions.iter().zip(&mut relays).collect();
        tasks.sort_by_cached_key(|((_, function), _)| function.size());
        let size_without_largest: usize = tasks.iter().rev().skip(1).map(|((_, function), _)| function.size()).sum();
        let tasks = Mutex::new(tasks);
        let failure = OnceLock::new();
        pool::run_in_parallel(
            (size_without_largest / MIN_SIZE_PER_THREAD).min(unit.functions.len().saturating_sub(1)),
            || {
                let mut workspace = lock(&self.workspaces).pop().unwrap_or_else(Workspace::new);
                let compiled = std::iter::from_fn(|| lock(&tasks).pop()).try_for_each(|(&(id, function), relay)| {
                    let isa = if needs_backtracking(id, function) { &backtracking } else { &single_pass };
                    let compiled = workspace.compile(&**isa, id, function, linker, relay)?;
                    lock(&code).define(id, &workspace.context.func, &compiled, linker.wants_lines().then_some(function))
                });
                match compiled {
                    Ok(()) => lock(&self.workspaces).push(workspace),
                    Err(error) => _ = failure.set(error),
                }
            },
        );
        failure.into_inner().map_or(Ok(()), Err)?;
        for relay in relays {
            relay.hand_over(log);
        }
        let mut code = code.into_inner().unwrap_or_else(PoisonError::into_inner);
        code.finalize()?;
        Ok(Box::new(code))
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Buffers that are reused from one function to the next.
struct Workspace {
    context: Context,
    registers: regalloc2::Ctx,
}

impl Workspace {
    fn new() -> Workspace {
        Workspace { context: Context::new(), registers: regalloc2::Ctx::default() }
    }

    /// Does what [`Context::compile`] does, one phase at a time so that each can be timed and dumped.
    fn compile(
        &mut self,
        isa: &dyn TargetIsa,
        id: FunctionId,
        function: &Function,
        linker: &dyn Linker,
        log: &mut dyn PhaseLog,
    ) -> Result<CompiledCode> {
        let Workspace { context, registers } = self;
        let control = &mut ControlPlane::default();

        let start = Instant::now();
        context.clear();
        let has_locations =
            linker.wants_lines() || [TRANSLATE, OPTIMIZE, CODEGEN].iter().any(|(name, _)| log.wants_text(id, name));
        translate::translate(id, function, linker, isa.default_call_conv(), has_locations, &mut context.func)?;
        let translated = clif_phase(TRANSLATE, (id, function), start, &context.func, log);
        let size_before = translated.size;
        log.record(translated);

        let start = Instant::now();
        let values_before = context.func.dfg.num_values();
        context.optimize(isa, control).map_err(internal)?;
        let optimized = clif_phase(OPTIMIZE, (id, function), start, &context.func, log);
        // Cranelift does not report changes, but any rewrite either adds values or removes instructions.
        let changed = optimized.size != size_before || context.func.dfg.num_values() != values_before;
        log.record(Phase { changed, ..optimized });

        let (name, stage) = CODEGEN;
        let mut generate =
            |clif: &ir::Function, listing| isa.compile_function(clif, &context.domtree, registers, listing, control);
        let start = Instant::now();
        let compiled = generate(&context.func, false).map_err(internal)?.apply_params(&context.func.params);
        let time = start.elapsed();
        // The assembly listing is a by-product of emitting code. Emit a second time for it, so that it is not timed.
        let mut text = None;
        if log.wants_text(id, name) {
            listing::tag_locations(&mut context.func);
            text = generate(&context.func, true).map_err(internal)?.vcode.map(|it| listing::assembly(&it, function));
        }
        log.record(Phase { function: id, name, stage, changed: true, size: None, time, text, passes: Vec::new() });
        Ok(compiled)
    }
}

fn clif_phase(
    (name, stage): (&'static str, &'static str),
    (id, function): (FunctionId, &Function),
    start: Instant,
    clif: &ir::Function,
    log: &dyn PhaseLog,
) -> Phase {
    let size = clif.layout.blocks().map(|block| clif.layout.block_insts(block).count()).sum();
    let time = start.elapsed();
    let text = log.wants_text(id, name).then(|| listing::clif(clif, function));
    Phase { function: id, name, stage, changed: true, size: Some(size), time, text, passes: Vec::new() }
}
