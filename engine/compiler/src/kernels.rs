//! What the host has to know about a kernel in order to launch it.

use indexmap::IndexSet;
use jitpad_abi::DEVICE_STACK_BYTES;
use jitpad_infer::class_of;
use jitpad_ir::{
    Attr, Callee, CodeKind, Diagnostic, Function, FunctionId, GlobalId, Op, Place, Service, Sink, SourceMap, Space,
    Span, Type, TypeKind,
};
use jitpad_opt::{ArgumentWrites, MayWrite, Outlined, device_refusal, plain_spin};
use jitpad_targets::KernelLimits;

use crate::{Compiler, SpecialisationCache};

/// What a launch has to pass in and fetch back, besides the arguments.
pub struct KernelNeeds {
    /// The globals that the kernel or its callees read from the device's context.
    pub globals: Vec<GlobalId>,
    pub writes: ArgumentWrites,
    pub can_fail: bool,
    pub prints: bool,
    /// Whether its blocks wait for each other, and so all have to run at once.
    pub syncs_grid: bool,
    /// The stack that a thread needs, if the kernel recurses.
    pub stack_bytes: Option<usize>,
    /// The traceback of a loop that a GPU would never leave, because it waits with plain loads.
    pub plain_spin: Option<Vec<Span>>,
}

impl KernelNeeds {
    /// Analyses a kernel. `functions` are the functions of its [`Program`](crate::Program), the kernel first.
    pub fn of(cache: &SpecialisationCache, functions: &[FunctionId]) -> KernelNeeds {
        let root = functions[0];
        let any_has = |functions: &[FunctionId], attr| functions.iter().any(|&id| cache[id].code.attrs.contains(attr));
        let reachable = cache.reachable(root, |_| true);
        let spin = |&id: &FunctionId| {
            let function = cache[id].typed.as_ref().filter(|_| cache[id].code.kind == CodeKind::User)?;
            plain_spin(function).map(|location| function.frames(location))
        };
        KernelNeeds {
            globals: globals_read(cache, root),
            writes: MayWrite::new(cache).argument_writes(cache[root].typed.as_ref().expect("it has been inferred")),
            can_fail: any_has(functions, Attr::ReportsDeviceFault),
            prints: any_has(&reachable, Attr::PrintsOnDevice),
            syncs_grid: any_has(&reachable, Attr::SyncsGrid),
            stack_bytes: stack_bytes(cache, functions),
            plain_spin: functions.iter().find_map(spin),
        }
    }
}

/// Recursion stops at a limit, but the calls in progress then still need their frames.
fn stack_bytes(cache: &SpecialisationCache, functions: &[FunctionId]) -> Option<usize> {
    /// Room for the registers that those calls spill.
    const SPILL_BYTES: usize = 2 << 10;
    functions.iter().any(|&id| cache[id].info().is_recursive).then_some(())?;
    let bodies = functions.iter().filter_map(|&id| cache[id].lowered.as_deref());
    let reserved = bodies.flat_map(|body| body.insts().map(|inst| &body[inst].op)).map(|op| match *op {
        Op::Reserve { space: Space::Stack, bytes } => bytes as usize,
        _ => 0,
    });
    Some(DEVICE_STACK_BYTES + SPILL_BYTES + reserved.sum::<usize>())
}

/// The limits in a kernel's decorator, which are the last field of its `_Declaration`.
pub fn declared_limits(function: Type) -> KernelLimits {
    let declaration =
        function.function().and_then(|it| it.env.last().copied()).filter(|&it| class_of(it) == "_Declaration");
    let limit = |index: usize| {
        let limits = *declaration?.fields()?.last()?;
        let TypeKind::Literal(constant) = limits.kind() else { return None };
        u32::try_from(constant.field(index)?.as_integer()?).ok().filter(|&limit| limit > 0)
    };
    KernelLimits { max_threads: limit(0), min_blocks: limit(1), max_registers: limit(2) }
}

fn globals_read(cache: &SpecialisationCache, root: FunctionId) -> Vec<GlobalId> {
    let mut read = Vec::new();
    for dependencies in cache.changeable_from(root).map(|function| &function.dependencies) {
        let is_constant = |global| dependencies.values.iter().any(|&(constant, _)| constant == global);
        let loaded = dependencies.globals.iter().filter(|&&(global, ty)| !ty.is_singleton() && !is_constant(global));
        read.extend(loaded.map(|&(global, _)| global));
    }
    read.sort_unstable();
    read.dedup();
    read
}

/// The entry point that a device runs, which calls this lowered function.
pub fn kernel_entry(cache: &SpecialisationCache, id: FunctionId) -> Function {
    let compiled = &cache[id];
    let result = (compiled.key.mode.place == Place::Offloaded).then_some(compiled.result);
    jitpad_opt::kernel_entry(id, compiled.lowered.as_deref().expect("it has been lowered"), result)
}

/// The kernels that the functions of a staged program may launch for their loops and array expressions.
pub fn kernels_of(compiler: &Compiler, functions: &[FunctionId]) -> Vec<FunctionId> {
    let cache = &compiler.cache;
    let parts = functions.iter().flat_map(|&id| &cache[id].parts).copied();
    let mut kernels: IndexSet<_> = parts.filter(|&id| matches!(cache[id].outlined, Some(Outlined::Kernel))).collect();
    for body in functions.iter().filter_map(|&id| cache[id].typed.as_ref()) {
        for inst in body.insts() {
            if let Op::Request(index) = body[inst].op
                && let Service::GridLaunch(kernel) = compiler.request(index).service
            {
                kernels.insert(kernel);
            }
        }
    }
    kernels.into_iter().collect()
}

/// Rejects a kernel that still allocates an array. This runs after optimisation, since fusion may remove the array.
pub(crate) fn check_kernel(
    cache: &SpecialisationCache,
    sources: &SourceMap,
    root: FunctionId,
) -> Result<(), Diagnostic> {
    find_new_array(cache, root, &mut Vec::new())
        .map_or(Ok(()), |trace| Err(device_refusal(sources, "allocate an array", trace)))
}

/// The traceback of the first instruction that allocates an array, innermost frame first.
fn find_new_array(cache: &SpecialisationCache, id: FunctionId, seen: &mut Vec<FunctionId>) -> Option<Vec<Span>> {
    seen.push(id);
    let function = cache[id].typed.as_ref()?;
    function.insts().map(|inst| &function[inst]).find_map(|inst| {
        let inner = match inst.op {
            Op::Elementwise(ref op) if op.sink == Sink::Map => Vec::new(),
            Op::Call(Callee::Function(callee, _)) if !seen.contains(&callee) => find_new_array(cache, callee, seen)?,
            _ => return None,
        };
        Some([inner, function.frames(inst.location)].concat())
    })
}
