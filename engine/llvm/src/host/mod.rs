//! The host backend: optimised machine code for this CPU.

mod counting;
mod jit;
mod library;
mod line_table;
mod machine;
mod symbols;
mod vectors;

use std::cell::RefCell;
use std::ops::Range;
use std::time::Instant;

use indexmap::IndexSet;
use inkwell::attributes::AttributeLoc;
use inkwell::builder::Builder;
use inkwell::module::{Linkage, Module};
use inkwell::targets::FileType;
use inkwell::types::FunctionType;
use inkwell::values::{FunctionValue, PointerValue};
use jitpad_ir::{Cfg, Function, FunctionId, Location, Name, Op, Region, Span, Symbol};
use jitpad_targets::{BackendError, CodeLines, HostBackend, Linker, NativeCode, Optimiser, PhaseLog, Unit, VectorLoop};
use rustc_hash::FxHashMap;

use crate::context::with_context;
use crate::lines::LineTable;
use crate::passes::{Plan, Step};
use crate::pipeline::{PhaseName, Pipeline, SIMPLIFY, TRANSLATE, UNROLL, VECTORIZE, assembly_text};
use crate::translate::{Platform, identifier, symbol_name, translate};
use crate::{Error, Result};
use jit::Jit;
use machine::Machine;
use symbols::{ROUTINE_PREFIX, function_name};

const CODEGEN: PhaseName = ("llvm-codegen", "asm");
const PHASES: [PhaseName; 5] = [TRANSLATE, SIMPLIFY.phase, VECTORIZE, UNROLL, CODEGEN];

const PLAN: Plan = Plan {
    start: TRANSLATE.0,
    phases: [SIMPLIFY, VECTORIZE_LOOPS, UNROLL_FULLY],
    with_machine: |task| task(&*Machine::take()?),
};

/// For large code without arrays, which is mostly calls, branches and reference counts. This halves its compile time,
/// and it runs about as fast as after [`SIMPLIFY`].
const SIMPLIFY_BRIEFLY: Step = Step {
    phase: SIMPLIFY.phase,
    passes: "always-inline,function(sroa,early-cse,simplifycfg),\
        cgscc(inline,function(sroa,early-cse<memssa>,jump-threading,simplifycfg,instcombine<no-verify-fixpoint>)),\
        globaldce,function(loop-mssa(licm,loop-rotate,licm),adce,simplifycfg)",
    spelled_out: &[],
};
const MAX_SIZE_FOR_FULL_SIMPLIFICATION: usize = 1500;

/// Vectorises loops only. The SLP vectoriser is left out, because packing loop-carried scalars into a vector lengthens
/// the loop's dependency chain.
const VECTORIZE_LOOPS: Step = Step {
    phase: VECTORIZE,
    passes: "function(loop(loop-rotate),inject-tli-mappings,loop-vectorize,loop-load-elim,\
        instcombine<no-verify-fixpoint>,\
        simplifycfg<forward-switch-cond;switch-range-to-icmp;switch-to-lookup;no-keep-loops>)",
    spelled_out: &[],
};

/// Unrolls only loops that can be unrolled completely. A CPU overlaps iterations by itself, so partial unrolling is not
/// worth its compile time.
const UNROLL_FULLY: Step = Step {
    phase: UNROLL,
    passes: "function(loop-unroll<O3;no-runtime;no-partial>,loop-mssa(licm<allowspeculation>),instsimplify,\
        div-rem-pairs,simplifycfg)",
    spelled_out: &[],
};

/// The largest callee that is copied into a unit for inlining. LLVM would compile a larger one again and rarely inline
/// it.
const MAX_COPIED_SIZE: usize = 600;
/// The limit for a callee without loops. It is higher because such a function never tiers up by itself, so being copied
/// is the only way that it gets optimised.
const MAX_COPIED_SIZE_WITHOUT_LOOPS: usize = 5000;

#[derive(Default)]
pub struct Llvm;

impl HostBackend for Llvm {
    fn phases(&self) -> &[PhaseName] {
        &PHASES
    }

    fn optimiser(&self) -> Option<&dyn Optimiser> {
        Some(&PLAN)
    }

    fn compile(
        &self,
        unit: &Unit<'_>,
        linker: &dyn Linker,
        log: &mut dyn PhaseLog,
    ) -> std::result::Result<Box<dyn NativeCode>, BackendError> {
        Ok(Box::new(with_context(|context| compile(&context.create_module("unit"), unit, linker, log))?))
    }

    fn stoppable_code(&self) -> Range<usize> {
        library::code()
    }

    fn vector_loops(&self, unit: &Unit<'_>, linker: &dyn Linker) -> std::result::Result<Vec<VectorLoop>, BackendError> {
        Ok(with_context(|context| {
            let module = context.create_module("unit");
            let machine = Machine::take()?;
            let mut host = Host::new(&module, unit, linker);
            host.lines = Some(LineTable::new(&module));
            let mut log = Vec::new();
            let mut pipeline = Pipeline::new(&module, &machine, Some(&PLAN), unit, &mut log)?;
            run_through_vectorizer(&mut pipeline, &mut host)?;
            let loops = vectors::loops(&module, |line| pipeline.span(line));
            machine.put_back();
            Ok(loops)
        })?)
    }
}

fn compile(module: &Module<'_>, unit: &Unit<'_>, linker: &dyn Linker, log: &mut dyn PhaseLog) -> Result<JitCode> {
    let machine = Machine::take()?;
    let mut pipeline = Pipeline::new(module, &machine, Some(&PLAN), unit, log)?;
    let mut host = Host::new(module, unit, linker);
    let is_printed = pipeline.is_printed(&PHASES);
    host.lines = (is_printed || linker.wants_lines()).then(|| LineTable::new(module));
    run_through_vectorizer(&mut pipeline, &mut host)?;
    pipeline.optimize(&UNROLL_FULLY)?;

    // Generating code changes the module, so the listing is made from a copy.
    let listing = || assembly_text(&machine.write_to_memory_buffer(&module.clone(), FileType::Assembly)?);
    let text = pipeline.wants_text(CODEGEN).then(listing).transpose()?;
    if is_printed && !linker.wants_lines() {
        module.strip_debug_info();
    }
    let start = Instant::now();
    let object = pipeline.emit(FileType::Object)?;
    let anchor = function_name(unit.functions[0].0, unit.functions[0].1);
    let table = if linker.wants_lines() { line_table::read(object.as_slice(), &anchor)? } else { Vec::new() };
    let jit = Jit::new(object, &host.imports)?;
    let base = jit.lookup(&anchor)?;
    let located = |(range, line): (Range<isize>, u32)| {
        (base.wrapping_add_signed(range.start)..base.wrapping_add_signed(range.end), pipeline.span(line))
    };
    let lines = CodeLines { backend: "llvm", ranges: table.into_iter().map(located).collect() };
    let entry = |&(id, function): &(FunctionId, &Function)| Ok((id, jit.lookup(&function_name(id, function))?));
    let entries = unit.functions.iter().map(entry).collect::<Result<_>>()?;
    pipeline.record_code(CODEGEN, None, start.elapsed(), text.as_deref());
    machine.put_back();
    Ok(JitCode { entries, lines, _memory: jit })
}

/// Runs the phases up to and including the vectoriser.
fn run_through_vectorizer<'ctx>(pipeline: &mut Pipeline<'_, 'ctx>, host: &mut Host<'_, 'ctx>) -> Result<()> {
    let module = host.module;
    let unit = host.unit;
    let limit = |callee| if Cfg::new(callee).has_loop() { MAX_COPIED_SIZE } else { MAX_COPIED_SIZE_WITHOUT_LOOPS };
    let copied = unit.callees.iter().filter(|(_, callee)| callee.size() <= limit(callee));
    let bodies = unit.functions.iter().chain(copied);
    pipeline.translate(|| {
        translate(module, bodies.clone(), host.lines.is_some(), host)?;
        // Dropping the line table finalises it.
        host.lines = None;
        Ok((1..).zip(host.spans.take()).collect())
    })?;
    let is_large = bodies.clone().map(|(_, body)| body.size()).sum::<usize>() > MAX_SIZE_FOR_FULL_SIMPLIFICATION;
    let is_numeric = bodies.clone().any(|(_, body)| accesses_arrays(body));
    pipeline.optimize(if is_large && !is_numeric { &SIMPLIFY_BRIEFLY } else { &SIMPLIFY })?;
    host.imports.extend(vectors::declare_variants(module, host.linker));
    pipeline.optimize(&VECTORIZE_LOOPS)
}

fn accesses_arrays(function: &Function) -> bool {
    let is_element =
        |op: &Op| matches!(op, Op::Load { region: Region::Array, .. } | Op::Store { region: Region::Array, .. });
    function.insts().any(|inst| is_element(&function[inst].op))
}

/// The host's [`Platform`]. It refers to everything outside the unit by symbol. Unlike raw addresses, symbols are
/// readable in dumps, and tell LLVM that two globals do not alias.
struct Host<'a, 'ctx> {
    module: &'a Module<'ctx>,
    unit: &'a Unit<'a>,
    linker: &'a dyn Linker,
    data: FxHashMap<usize, PointerValue<'ctx>>,
    /// The module's undefined symbols, each with its address.
    imports: Vec<(String, usize)>,
    /// The line table, if one is wanted. Line `n` stands for `spans[n - 1]`.
    lines: Option<LineTable<'a, 'ctx>>,
    spans: RefCell<IndexSet<Span>>,
}

impl<'a, 'ctx> Host<'a, 'ctx> {
    fn new(module: &'a Module<'ctx>, unit: &'a Unit<'a>, linker: &'a dyn Linker) -> Host<'a, 'ctx> {
        Host {
            module,
            unit,
            linker,
            data: FxHashMap::default(),
            imports: Vec::new(),
            lines: None,
            spans: RefCell::default(),
        }
    }

    /// Declares a global at `address`. LLVM may read its first `bytes` bytes speculatively, as when it hoists a load.
    fn import_data(&mut self, name: &str, address: usize, bytes: u32) -> PointerValue<'ctx> {
        *self.data.entry(address).or_insert_with(|| {
            let global = self.module.add_global(self.module.get_context().i8_type().array_type(bytes), None, name);
            global.set_alignment(if bytes == 0 { 1 } else { 8 });
            self.imports.push((global.get_name().to_string_lossy().into(), address));
            global.as_pointer_value()
        })
    }
}

impl<'ctx> Platform<'ctx> for Host<'_, 'ctx> {
    fn declare(&mut self, id: FunctionId, function: &Function, ty: FunctionType<'ctx>) -> FunctionValue<'ctx> {
        let is_exported = self.unit.functions.iter().any(|&(exported, _)| exported == id);
        let linkage = if is_exported { Linkage::External } else { Linkage::Internal };
        let declared = self.module.add_function(&function_name(id, function), ty, Some(linkage));
        // Stack probes keep a large frame from stepping over the guard page.
        let probes = self.module.get_context().create_string_attribute("probe-stack", "inline-asm");
        declared.add_attribute(AttributeLoc::Function, probes);
        if function.is_elementwise {
            vectors::prefer_wide_vectors(declared);
        }
        if let Some(lines) = &self.lines {
            lines.add_function(declared);
        }
        declared
    }

    fn locate(&self, builder: &Builder<'ctx>, within: FunctionValue<'ctx>, _: &Function, at: Location) {
        if let Some(lines) = &self.lines {
            lines.set_line(
                builder,
                within,
                at.span.map_or(0, |span| self.spans.borrow_mut().insert_full(span).0 as u32 + 1),
            );
        }
    }

    fn symbol(&mut self, function: FunctionId, symbol: Symbol) -> PointerValue<'ctx> {
        let bytes = match symbol {
            Symbol::Cell(_, ty) => ty.layout().size,
            Symbol::Global(_) => size_of::<usize>() as u32,
            _ => 0,
        };
        self.import_data(&symbol_name(symbol), self.linker.symbol(function, symbol), bytes)
    }

    fn slot(&mut self, id: FunctionId, name: Name) -> Option<PointerValue<'ctx>> {
        Some(self.import_data(&format!("slot.{}", identifier(&name)), self.linker.slot(id), size_of::<usize>() as u32))
    }

    fn routine(&mut self, name: Name, ty: FunctionType<'ctx>) -> Result<FunctionValue<'ctx>> {
        let symbol = format!("{ROUTINE_PREFIX}{name}");
        if let Some(declared) = self.module.get_function(&symbol) {
            return Ok(declared);
        }
        let missing = || Error::Internal(format!("there is no routine named {name}"));
        self.imports.push((symbol.clone(), self.linker.routine(name).ok_or_else(missing)?));
        Ok(self.module.add_function(&symbol, ty, None))
    }

    fn hot_routine(&mut self, name: Name, ty: FunctionType<'ctx>) -> Result<FunctionValue<'ctx>> {
        let routine = self.routine(name, ty)?;
        let (change, flag) = match (name.as_str(), self.linker.sharing_flag()) {
            ("retain", Some(flag)) => (1, flag),
            ("release", Some(flag)) => (-1, flag),
            _ => return Ok(routine),
        };
        let symbol = format!("inline.{name}");
        let flag = self.import_data("sharing", flag, size_of::<usize>() as u32);
        self.module
            .get_function(&symbol)
            .map_or_else(|| counting::define(self.module, &symbol, routine, change, flag), Ok)
    }
}

struct JitCode {
    entries: FxHashMap<FunctionId, usize>,
    lines: CodeLines,
    _memory: Jit,
}

impl NativeCode for JitCode {
    fn entry(&self, function: FunctionId) -> usize {
        self.entries[&function]
    }

    fn lines(&self) -> Option<CodeLines> {
        Some(self.lines.clone())
    }
}
