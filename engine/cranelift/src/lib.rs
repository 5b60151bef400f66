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
mod helpers;
mod memory;
mod translate;

use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::Instant;

use cranelift_codegen::control::ControlPlane;
use cranelift_codegen::isa::{OwnedTargetIsa, TargetIsa};
use cranelift_codegen::settings::{self, Configurable};
use cranelift_codegen::{CompiledCode, Context, ir};
use cranelift_jit::{JITBuilder, JITModule};
use cranelift_module::{FuncId, Module, ModuleReloc, default_libcall_names};
use jitpad_ir::{Cfg, Function, FunctionId};
use jitpad_targets::{BackendError, HostBackend, Linker, NativeCode, Phase, PhaseLog, Relay, Unit};

type Result<T> = std::result::Result<T, BackendError>;

const TRANSLATE: (&str, &str) = ("clif-translate", "clif");
const OPTIMIZE: (&str, &str) = ("clif-optimize", "clif");
const CODEGEN: (&str, &str) = ("clif-codegen", "asm");

/// Compiling fewer instructions than this takes less time than waking a thread.
const WORTH_A_THREAD: usize = 60;
/// Functions of this size or more get the single-pass allocator, because the backtracking one's time is superlinear.
const MAX_CAREFUL_SIZE: usize = 5000;

#[derive(Default)]
pub struct Cranelift {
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
        let [hasty, careful] = isas.clone().map_err(BackendError::Unavailable)?;
        let module = JITModule::new(JITBuilder::with_isa(careful.clone(), default_libcall_names()));
        let code = Mutex::new(Code { module: Some(module), entries: Vec::new() });

        let relay = |&function| Relay::new(log, &[function], self.phases());
        let mut relays: Vec<Relay> = unit.functions.iter().map(relay).collect();
        let mut tasks: Vec<_> = unit.functions.iter().zip(&mut relays).collect();
        tasks.sort_by_cached_key(|((_, function), _)| function.size());
        let beside_largest: usize = tasks.iter().rev().skip(1).map(|((_, function), _)| function.size()).sum();
        let tasks = Mutex::new(tasks);
        let failure = OnceLock::new();
        helpers::share((beside_largest / WORTH_A_THREAD).min(unit.functions.len().saturating_sub(1)), || {
            let mut workspace = lock(&self.workspaces).pop().unwrap_or_else(Workspace::new);
            let compiled = std::iter::from_fn(|| lock(&tasks).pop()).try_for_each(|(&(id, function), relay)| {
                let isa = if repays_care(id, function) { &careful } else { &hasty };
                let compiled = workspace.compile(&**isa, id, function, linker, relay)?;
                lock(&code).define(id, &workspace.context.func, &compiled)
            });
            match compiled {
                Ok(()) => lock(&self.workspaces).push(workspace),
                Err(error) => _ = failure.set(error),
            }
        });
        failure.into_inner().map_or(Ok(()), Err)?;
        for relay in relays {
            relay.hand_over(log);
        }
        let mut code = code.into_inner().unwrap_or_else(PoisonError::into_inner);
        code.module().finalize_definitions().map_err(internal)?;
        Ok(Box::new(code))
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Whether a function should get the backtracking register allocator, which makes better code but takes twice as long.
/// A function without a loop or recursion runs too briefly to benefit.
fn repays_care(id: FunctionId, function: &Function) -> bool {
    function.size() < MAX_CAREFUL_SIZE && (Cfg::new(function).has_loop() || function.callees().any(|it| it == id))
}

fn host_isa(register_allocator: &str) -> std::result::Result<OwnedTargetIsa, String> {
    let mut flags = settings::builder();
    for (name, value) in [
        // jitpad's passes have already folded constants and removed common subexpressions. On a matrix product, `speed`
        // took longer to compile and ran no faster.
        ("opt_level", "none"),
        ("regalloc_algorithm", register_allocator),
        ("enable_verifier", if cfg!(debug_assertions) { "true" } else { "false" }),
        // Compiled code reports errors by returning, so its frames are never unwound.
        ("unwind_info", "false"),
        // A large frame must not step over the stack's guard page.
        ("enable_probestack", "true"),
        ("probestack_strategy", "inline"),
    ] {
        flags.set(name, value).map_err(|error| error.to_string())?;
    }
    let isa = cranelift_native::builder().map_err(|why| format!("Cranelift cannot compile for this machine: {why}"))?;
    isa.finish(settings::Flags::new(flags)).map_err(|error| error.to_string())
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
        translate::translate(id, function, linker, isa.default_call_conv(), &mut context.func)?;
        let translated = clif_phase(TRANSLATE, id, start, &context.func, log);
        let size_before = translated.size;
        log.record(translated);

        let start = Instant::now();
        let values_before = context.func.dfg.num_values();
        context.optimize(isa, control).map_err(internal)?;
        let optimized = clif_phase(OPTIMIZE, id, start, &context.func, log);
        // Cranelift does not report changes, but any rewrite either adds values or removes instructions.
        let changed = optimized.size != size_before || context.func.dfg.num_values() != values_before;
        log.record(Phase { changed, ..optimized });

        let (name, stage) = CODEGEN;
        let mut generate = |listing| isa.compile_function(&context.func, &context.domtree, registers, listing, control);
        let start = Instant::now();
        let compiled = generate(false).map_err(internal)?.apply_params(&context.func.params);
        let time = start.elapsed();
        // The assembly listing is a by-product of emitting code. Emit a second time for it, so that it is not timed.
        let text = if log.wants_text(id, name) { generate(true).map_err(internal)?.vcode } else { None };
        log.record(Phase { function: id, name, stage, changed: true, size: None, time, text });
        Ok(compiled)
    }
}

fn clif_phase(
    (name, stage): (&'static str, &'static str),
    function: FunctionId,
    start: Instant,
    clif: &ir::Function,
    log: &dyn PhaseLog,
) -> Phase {
    let size = clif.layout.blocks().map(|block| clif.layout.block_insts(block).count()).sum();
    let time = start.elapsed();
    let text = log.wants_text(function, name).then(|| clif.display().to_string());
    Phase { function, name, stage, changed: true, size: Some(size), time, text }
}

struct Code {
    /// `None` only during `drop`, because freeing the memory consumes the module.
    module: Option<JITModule>,
    entries: Vec<(FunctionId, FuncId)>,
}

impl Code {
    fn module(&mut self) -> &mut JITModule {
        self.module.as_mut().expect("the code is alive")
    }

    fn define(&mut self, id: FunctionId, clif: &ir::Function, compiled: &CompiledCode) -> Result<()> {
        let module = self.module();
        let buffer = &compiled.buffer;
        let entry = module.declare_anonymous_function(&clif.signature).map_err(internal)?;
        let relocs: Vec<_> = buffer.relocs().iter().map(|it| ModuleReloc::from_mach_reloc(it, clif, entry)).collect();
        module.define_function_bytes(entry, buffer.alignment.into(), buffer.data(), &relocs).map_err(internal)?;
        self.entries.push((id, entry));
        Ok(())
    }
}

impl NativeCode for Code {
    fn entry(&self, function: FunctionId) -> usize {
        let &(_, entry) = self.entries.iter().find(|(id, _)| *id == function).expect("the function is in the unit");
        self.module.as_ref().expect("the code is alive").get_finalized_function(entry).expose_provenance()
    }
}

impl Drop for Code {
    fn drop(&mut self) {
        if let Some(module) = self.module.take() {
            // SAFETY: Callers of an entry point keep its `NativeCode` alive during the call.
            unsafe { module.free_memory() };
        }
    }
}

/// Wraps an error of Cranelift's, using `Debug` because `Display` leaves out the details.
fn internal(error: impl std::fmt::Debug) -> BackendError {
    BackendError::Internal(format!("Cranelift failed: {error:?}"))
}
