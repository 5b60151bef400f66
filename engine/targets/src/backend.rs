//! What a code generator is given and what it returns.
//!
//! A backend sees lowered functions whose instructions all satisfy [`Op::is_machine`](jitpad_ir::Op::is_machine),
//! whose terminators are never `try`, and which follow the C calling convention for their parameter and result types.

use std::ops::Range;
use std::time::Duration;

use jitpad_ir::{Function, FunctionId, Name, Span, Symbol};

/// Functions that are compiled together.
pub struct Unit<'a> {
    /// The functions to generate code for. A device's first function is its kernel, and returns nothing.
    pub functions: Vec<(FunctionId, &'a Function)>,
    /// Callees that already have machine code. A host backend may inline them.
    pub callees: Vec<(FunctionId, &'a Function)>,
}

/// Resolves the addresses that host code refers to. The addresses stay valid for as long as the code exists.
pub trait Linker: Sync {
    /// The address of a symbol that occurs in `function`.
    fn symbol(&self, function: FunctionId, symbol: Symbol) -> usize;

    fn routine(&self, name: Name) -> Option<usize>;

    /// The address of the word that holds a function's entry point. Loading it at each call lets better code replace
    /// the callee while its callers run.
    fn slot(&self, function: FunctionId) -> usize;

    /// The address of a word that is zero while reference counts need not be atomic. A backend may then count inline,
    /// in place of calling `retain` and `release`.
    fn sharing_flag(&self) -> Option<usize> {
        None
    }
}

/// Machine code, which is freed on drop.
pub trait NativeCode: Send {
    /// The entry point of one of [`Unit::functions`].
    fn entry(&self, function: FunctionId) -> usize;
}

/// A code generator for the CPU.
pub trait HostBackend: Send + Sync {
    /// The name and stage of each [`Phase`], in order.
    fn phases(&self) -> &[(&'static str, &'static str)];

    fn compile(
        &self,
        unit: &Unit<'_>,
        linker: &dyn Linker,
        log: &mut dyn PhaseLog,
    ) -> Result<Box<dyn NativeCode>, BackendError>;

    /// Whether this unit compiles almost instantly. Any other unit is compiled on a thread that an interrupt can
    /// abandon.
    fn is_brief(&self, unit: &Unit<'_>) -> bool {
        unit.functions.iter().chain(&unit.callees).map(|(_, body)| body.size()).sum::<usize>() < 400
    }

    /// The addresses of code in which a compiling thread may be stopped for good, because it holds no lock there that
    /// the rest of the process needs in order to exit.
    fn stoppable_code(&self) -> Range<usize> {
        0..0
    }

    /// The loops that [`HostBackend::compile`] would vectorise.
    fn vector_loops(&self, _unit: &Unit<'_>, _linker: &dyn Linker) -> Result<Vec<VectorLoop>, BackendError> {
        Ok(Vec::new())
    }
}

/// A loop that a backend vectorises.
pub struct VectorLoop {
    /// The loop's position in the source, or `None` for a loop in the library.
    pub span: Option<Span>,
    pub lanes: u32,
}

/// A code generator for a device.
pub trait DeviceBackend: Send + Sync {
    /// The name and stage of each [`Phase`], in order.
    fn phases(&self) -> &[(&'static str, &'static str)];

    /// Compiles the unit to the text of a module whose only kernel is [`DeviceOptions::entry`].
    fn compile(
        &self,
        unit: &Unit<'_>,
        options: &DeviceOptions<'_>,
        log: &mut dyn PhaseLog,
    ) -> Result<String, BackendError>;

    /// What the kernel in the text of a module would need on a GPU, if the tool that can tell is installed.
    fn resources(&self, _text: &str, _capability: (u32, u32)) -> Result<Option<Resources>, BackendError> {
        Ok(None)
    }
}

/// The settings of one compilation for a device.
pub struct DeviceOptions<'a> {
    /// The kernel's symbol: ASCII letters, digits and underscores.
    pub entry: &'a str,
    /// The limits of the entry point, or `None` if it is a function for other kernels to call.
    pub kernel: Option<KernelLimits>,
    /// The compute capability, as (major, minor).
    pub capability: (u32, u32),
    /// Whether subnormal `float32` numbers may count as zero.
    pub flushes_subnormals: bool,
    /// Keeps every access to arrays and every barrier as written, for the emulator's sanitizer.
    pub sanitize: bool,
    /// Whether the device implements the `__nv_*` functions itself, so that libdevice need not be linked.
    pub provides_math: bool,
    /// Returns the read-only data that a symbol points to. The backend aligns it to 16 bytes.
    pub data: &'a dyn Fn(Symbol) -> Vec<u8>,
    /// Returns the line number for an instruction's `.loc` directive. The number need not be a real line, because the
    /// device's reports go back to the session, which decodes it.
    pub line: &'a dyn Fn(&Function, jitpad_ir::Location) -> u32,
}

/// Receives the phases of a backend's work, which users see alongside the compiler's passes.
pub trait PhaseLog {
    /// Whether [`Phase::text`] is wanted. Printing code is slow, so a backend asks first.
    fn wants_text(&self, function: FunctionId, phase: &str) -> bool;

    fn record(&mut self, phase: Phase);
}

/// Collects the phases, without their text.
impl PhaseLog for Vec<Phase> {
    fn wants_text(&self, _: FunctionId, _: &str) -> bool {
        false
    }

    fn record(&mut self, phase: Phase) {
        self.push(phase);
    }
}

/// Buffers phases on a background thread, for a [`PhaseLog`] that has to stay on its own thread.
#[derive(Default)]
pub struct Relay {
    wanted: Vec<(FunctionId, &'static str)>,
    phases: Vec<Phase>,
}

impl Relay {
    /// Creates a relay that wants the same texts as `log`.
    pub fn new(
        log: &dyn PhaseLog,
        functions: &[(FunctionId, &Function)],
        phases: &[(&'static str, &'static str)],
    ) -> Relay {
        let pairs = functions.iter().flat_map(|&(id, _)| phases.iter().map(move |&(name, _)| (id, name)));
        Relay { wanted: pairs.filter(|&(id, name)| log.wants_text(id, name)).collect(), phases: Vec::new() }
    }

    /// Passes the buffered phases on to `log`.
    pub fn hand_over(self, log: &mut dyn PhaseLog) {
        for phase in self.phases {
            log.record(phase);
        }
    }
}

impl PhaseLog for Relay {
    fn wants_text(&self, function: FunctionId, phase: &str) -> bool {
        self.wanted.contains(&(function, phase))
    }

    fn record(&mut self, phase: Phase) {
        self.phases.push(phase);
    }
}

/// One step of a backend's work on a function.
pub struct Phase {
    /// The function that was worked on. A phase over a whole unit gives the unit's first function.
    pub function: FunctionId,
    pub name: &'static str,
    /// The form of the code afterwards: `clif`, `llvm`, `ptx` or `asm`.
    pub stage: &'static str,
    pub changed: bool,
    /// The number of instructions afterwards, where the backend can count them cheaply.
    pub size: Option<usize>,
    /// The phase's time, excluding the time spent producing `text`.
    pub time: Duration,
    pub text: Option<String>,
}

/// Why a backend could not compile a unit.
#[derive(Debug, thiserror::Error)]
pub enum BackendError {
    /// Something is missing on this machine. The message says what to install.
    #[error("{0}")]
    Unavailable(String),
    /// A bug in jitpad.
    #[error("{0}")]
    Internal(String),
}

/// What a kernel's author promises about its launches, or demands of its code.
#[derive(Clone, Copy, Default)]
pub struct KernelLimits {
    pub max_threads: Option<u32>,
    /// The fewest blocks that a multiprocessor must be able to run at once.
    pub min_blocks: Option<u32>,
    pub max_registers: Option<u32>,
}

/// What one thread of a kernel needs.
#[derive(Clone, Copy)]
pub struct Resources {
    pub registers: u32,
    /// The bytes that it stores to memory because it has too few registers.
    pub spilled_bytes: u32,
}
