//! What a code generator is given and what it returns.
//!
//! A backend sees lowered functions whose instructions all satisfy [`Op::is_machine`](jitpad_ir::Op::is_machine),
//! whose terminators are never `try`, and which follow the C calling convention for their parameter and result types.

use std::ops::Range;
use std::sync::Arc;

use jitpad_ir::{Function, FunctionId, Name, Span, Symbol};
use jitpad_pass::BackendEdit;

use crate::{Optimiser, PhaseLog};

/// Functions that are compiled together.
pub struct Unit<'a> {
    /// The functions to generate code for. A device's first function is its kernel, and returns nothing.
    pub functions: Vec<(FunctionId, &'a Function)>,
    /// Callees that already have machine code. A host backend may inline them.
    pub callees: Vec<(FunctionId, &'a Function)>,
    /// The changes to the passes of a backend that has an [`Optimiser`].
    pub edits: Arc<[BackendEdit]>,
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

    /// Whether the code should have [`NativeCode::lines`], for a profile.
    fn wants_lines(&self) -> bool {
        false
    }
}

/// Machine code, which is freed on drop.
pub trait NativeCode: Send {
    /// The entry point of one of [`Unit::functions`].
    fn entry(&self, function: FunctionId) -> usize;

    /// Present if the linker wanted them, and the backend can tell.
    fn lines(&self) -> Option<CodeLines> {
        None
    }
}

/// Where in the source some machine code came from.
#[derive(Clone)]
pub struct CodeLines {
    pub backend: &'static str,
    /// Ranges of addresses, none of them empty. A later one overrides an earlier one. The library's code has no span.
    pub ranges: Vec<(Range<usize>, Option<Span>)>,
}

/// A code generator for the CPU.
pub trait HostBackend: Send + Sync {
    /// The name and stage of each [`Phase`](crate::Phase), in order.
    fn phases(&self) -> &[(&'static str, &'static str)];

    fn compile(
        &self,
        unit: &Unit<'_>,
        linker: &dyn Linker,
        log: &mut dyn PhaseLog,
    ) -> Result<Box<dyn NativeCode>, BackendError>;

    /// The passes within the phases, if users can watch and edit them.
    fn optimiser(&self) -> Option<&dyn Optimiser> {
        None
    }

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
    /// Whether the loop adds floats to a sum one lane at a time, to keep their order.
    pub has_ordered_sum: bool,
}

/// A code generator for a device.
pub trait DeviceBackend: Send + Sync {
    /// The name and stage of each [`Phase`](crate::Phase), in order.
    fn phases(&self) -> &[(&'static str, &'static str)];

    /// Compiles the unit to the text of a module whose only kernel is [`DeviceOptions::entry`].
    fn compile(
        &self,
        unit: &Unit<'_>,
        options: &DeviceOptions<'_>,
        log: &mut dyn PhaseLog,
    ) -> Result<String, BackendError>;

    /// The passes within the phases, if users can watch and edit them.
    fn optimiser(&self) -> Option<&dyn Optimiser> {
        None
    }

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
