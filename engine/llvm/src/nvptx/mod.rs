//! The device backend: PTX for NVIDIA GPUs and for the emulator.

mod inline;
mod libdevice;
mod ptxas;
mod toolkit;

use std::cell::{Cell, RefCell};
use std::sync::Once;
use std::time::Instant;

use inkwell::attributes::AttributeLoc;
use inkwell::builder::Builder;
use inkwell::intrinsics::Intrinsic;
use inkwell::llvm_sys::LLVMCallConv;
use inkwell::module::{FlagBehavior, Linkage, Module};
use inkwell::targets::{CodeModel, FileType, InitializationConfig, RelocMode, Target, TargetMachine, TargetTriple};
use inkwell::types::FunctionType;
use inkwell::values::{FunctionValue, GlobalValue, PointerValue};
use inkwell::{AddressSpace, OptimizationLevel};
use jitpad_ir::{Function, FunctionId, Location, Name, Span, Symbol};
use jitpad_targets::{BackendError, DeviceBackend, DeviceOptions, KernelLimits, Optimiser, PhaseLog, Resources, Unit};
use rustc_hash::FxHashMap;

use crate::context::with_context;
use crate::lines::{LineTable, name_after_lines, restore_lines};
use crate::passes::{Plan, Step};
use crate::pipeline::{PhaseName, Pipeline, SIMPLIFY, SIMPLIFY_PASSES, TRANSLATE, UNROLL, VECTORIZE, assembly_text};
use crate::translate::{Platform, attribute, identifier, symbol_name, translate};
use crate::{Error, Result};
use libdevice::Libdevice;

const LINK: PhaseName = ("link-libdevice", "llvm");
const CODEGEN: PhaseName = ("nvptx-codegen", "ptx");
const PHASES: [PhaseName; 6] = [TRANSLATE, LINK, SIMPLIFY.phase, VECTORIZE, UNROLL, CODEGEN];

const PLAN: Plan = Plan { start: TRANSLATE.0, phases: O3, with_machine: |task| task(&device_machine((7, 5))?) };

/// `default<O3>`, followed by loop strength reduction, which `options.rs` removes from code generation.
const O3: [Step; 3] = [
    Step { spelled_out: &["nvvm-reflect,function(nvvm-intr-range)", SIMPLIFY_PASSES], ..SIMPLIFY },
    Step {
        phase: VECTORIZE,
        passes: "rpo-function-attrs,recompute-globalsaa,function(\
            float2int,lower-constant-intrinsics,loop(loop-rotate,loop-deletion),loop-distribute,inject-tli-mappings,\
            loop-vectorize,infer-alignment,loop-load-elim,instcombine<no-verify-fixpoint>,\
            simplifycfg<forward-switch-cond;switch-range-to-icmp;switch-to-lookup;no-keep-loops;hoist-common-insts;\
            sink-common-insts>,slp-vectorizer,vector-combine,instcombine<no-verify-fixpoint>)",
        spelled_out: &[],
    },
    Step {
        phase: UNROLL,
        passes: "function(loop-unroll<O3>,sroa<preserve-cfg>,infer-alignment,instcombine<no-verify-fixpoint>,\
            loop-mssa(licm<allowspeculation>),alignment-from-assumptions,loop-sink,instsimplify,div-rem-pairs,\
            tailcallelim,\
            simplifycfg<switch-range-to-icmp;hoist-loads-stores-with-cond-faulting;speculate-unpredictables>),\
            globaldce,constmerge,function(loop(loop-reduce))",
        spelled_out: &[],
    },
];

/// The pipeline for sanitized kernels. `-O3` would merge similar accesses on the two sides of a branch, even volatile
/// ones, and the merged access would have no source line to report. For that reason edits do not apply to it.
const SANITIZED: [Step; 1] = [Step { phase: SIMPLIFY.phase, passes: "thinlto-pre-link<O1>", spelled_out: &[] }];

/// Each supported architecture, with the oldest PTX version of CUDA 12 that has it. Other GPUs run the PTX of the
/// nearest earlier one.
const ARCHITECTURES: [(u32, u32); 12] = [
    (50, 80),
    (52, 80),
    (60, 80),
    (61, 80),
    (70, 80),
    (75, 80),
    (80, 80),
    (86, 80),
    (89, 80),
    (90, 80),
    (100, 86),
    (120, 87),
];

/// The intrinsics that older GPUs lack, with the names that users know.
const SINCE_VOLTA: [(&str, &str); 2] =
    [("llvm.nvvm.match.", "matching values in a warp"), ("llvm.nvvm.nanosleep", "nanosleep")];

const GLOBAL_SPACE: u16 = 1;
const SHARED_SPACE: u16 = 3;

#[derive(Default)]
pub struct Nvptx {
    libdevice: Libdevice,
}

impl DeviceBackend for Nvptx {
    fn phases(&self) -> &[PhaseName] {
        &PHASES
    }

    fn optimiser(&self) -> Option<&dyn Optimiser> {
        Some(&PLAN)
    }

    fn compile(
        &self,
        unit: &Unit<'_>,
        options: &DeviceOptions<'_>,
        log: &mut dyn PhaseLog,
    ) -> std::result::Result<String, BackendError> {
        Ok(with_context(|context| self.compile_in(&context.create_module(options.entry), unit, options, log))?)
    }

    fn resources(&self, text: &str, capability: (u32, u32)) -> std::result::Result<Option<Resources>, BackendError> {
        Ok(ptxas::resources(text, capability)?)
    }
}

impl Nvptx {
    /// Uses this libdevice file, or none, instead of searching the environment.
    pub fn with_libdevice(file: Option<std::path::PathBuf>) -> Nvptx {
        Nvptx { libdevice: Libdevice::at(file) }
    }

    fn compile_in(
        &self,
        module: &Module<'_>,
        unit: &Unit<'_>,
        options: &DeviceOptions<'_>,
        log: &mut dyn PhaseLog,
    ) -> Result<String> {
        let &(kernel, _) = unit.functions.first().ok_or_else(|| Error::Internal("the unit has no kernel".into()))?;
        let machine = device_machine(options.capability)?;
        let mut pipeline = Pipeline::new(module, &machine, (!options.sanitize).then_some(&PLAN), unit, log)?;
        let is_printed = pipeline.is_printed(&PHASES);
        pipeline.translate(|| {
            let mut device = Device {
                module,
                options,
                kernel,
                lines: LineTable::new(module),
                line: Cell::new(0),
                spans: RefCell::default(),
                data: FxHashMap::default(),
            };
            translate(module, unit.functions.iter().chain(&unit.callees), is_printed, &mut device)?;
            // Printed code needs the names for its readers.
            if !is_printed {
                name_after_lines(module);
            }
            Ok(device.spans.take())
        })?;
        if let Some(bitcode) = self.libdevice.needed_by(module, options.provides_math)? {
            pipeline.phase(LINK, || libdevice::link(module, bitcode))?;
        }
        if options.flushes_subnormals {
            flush_subnormals(module);
        }
        for step in if options.sanitize { &SANITIZED[..] } else { &O3 } {
            pipeline.optimize(step)?;
        }

        let start = Instant::now();
        restore_lines(module);
        let ptx = assembly_text(&pipeline.emit(FileType::Assembly)?)?;
        let time = start.elapsed();
        let size = ptx.lines().filter(|line| line.ends_with(';') && !line.trim_start().starts_with('.')).count();
        let text = pipeline.wants_text(CODEGEN).then_some(ptx.as_str());
        pipeline.record_code(CODEGEN, Some(size), time, text);
        Ok(ptx)
    }
}

/// libdevice reads the module's flag, and code generation each function's attribute.
fn flush_subnormals(module: &Module<'_>) {
    let context = module.get_context();
    module.add_basic_value_flag("nvvm-reflect-ftz", FlagBehavior::Override, context.i32_type().const_int(1, false));
    let mode = context.create_string_attribute("denormal-fp-math-f32", "preserve-sign,preserve-sign");
    module.get_functions().for_each(|function| function.add_attribute(AttributeLoc::Function, mode));
}

fn device_machine((major, minor): (u32, u32)) -> Result<TargetMachine> {
    static INITIALIZE: Once = Once::new();
    crate::options::set_once();
    INITIALIZE.call_once(|| Target::initialize_nvptx(&InitializationConfig::default()));
    let Some((sm, ptx)) = ARCHITECTURES.into_iter().rfind(|&(sm, _)| (sm / 10, sm % 10) <= (major, minor)) else {
        return Err(Error::Unavailable(format!("the GPU has compute capability {major}.{minor}, and 5.0 is needed")));
    };
    let triple = TargetTriple::create("nvptx64-nvidia-cuda");
    let cpu = format!("sm_{sm}");
    let features = format!("+ptx{ptx}");
    let level = OptimizationLevel::Aggressive;
    let machine = Target::from_triple(&triple)?.create_target_machine(
        &triple,
        &cpu,
        &features,
        level,
        RelocMode::Default,
        CodeModel::Default,
    );
    machine.ok_or_else(|| Error::llvm(format_args!("there is no machine {cpu}")))
}

struct Device<'a, 'ctx> {
    module: &'a Module<'ctx>,
    options: &'a DeviceOptions<'a>,
    kernel: FunctionId,
    lines: LineTable<'a, 'ctx>,
    /// The line of the instruction that is being translated.
    line: Cell<u32>,
    /// The innermost source position of each line.
    spans: RefCell<FxHashMap<u32, Span>>,
    data: FxHashMap<Symbol, PointerValue<'ctx>>,
}

impl<'ctx> Device<'_, 'ctx> {
    fn variable(&self, name: &str, space: u16, bytes: u32) -> GlobalValue<'ctx> {
        let ty = self.module.get_context().i8_type().array_type(bytes);
        let variable = self.module.add_global(ty, Some(space.into()), name);
        variable.set_alignment(16);
        variable
    }

    fn generic_address(&self, variable: GlobalValue<'ctx>) -> PointerValue<'ctx> {
        variable
            .as_pointer_value()
            .const_address_space_cast(self.module.get_context().ptr_type(AddressSpace::default()))
    }
}

impl<'ctx> Platform<'ctx> for Device<'_, 'ctx> {
    fn declare(&mut self, id: FunctionId, function: &Function, ty: FunctionType<'ctx>) -> FunctionValue<'ctx> {
        let context = self.module.get_context();
        let declared = if id == self.kernel {
            let kernel = self.module.add_function(self.options.entry, ty, None);
            if let Some(KernelLimits { max_threads, min_blocks, max_registers }) = self.options.kernel {
                kernel.set_call_conventions(LLVMCallConv::LLVMPTXKernelCallConv as u32);
                for (name, limit) in [("maxntid", max_threads), ("minctasm", min_blocks), ("maxnreg", max_registers)] {
                    if let Some(limit) = limit {
                        let limit = context.create_string_attribute(&format!("nvvm.{name}"), &limit.to_string());
                        kernel.add_attribute(AttributeLoc::Function, limit);
                    }
                }
            }
            kernel
        } else {
            let name = format!("{}_{id}", identifier(&function.name));
            let helper = self.module.add_function(&name, ty, Some(Linkage::Internal));
            helper.add_attribute(AttributeLoc::Function, attribute(context, "alwaysinline", 0));
            helper
        };
        // Any function may contain a barrier. LLVM removes the attribute from those that turn out not to.
        declared.add_attribute(AttributeLoc::Function, attribute(context, "convergent", 0));
        self.lines.add_function(declared);
        declared
    }

    fn symbol(&mut self, _: FunctionId, symbol: Symbol) -> PointerValue<'ctx> {
        if let Some(&address) = self.data.get(&symbol) {
            return address;
        }
        let mut bytes = (self.options.data)(symbol);
        // PTX has no empty variables, and symbols that are only compared still need addresses of their own.
        bytes.resize(bytes.len().max(1), 0);
        let variable = self.variable(&symbol_name(symbol), GLOBAL_SPACE, bytes.len() as u32);
        variable.set_initializer(&self.module.get_context().const_string(&bytes, false));
        variable.set_constant(true);
        variable.set_linkage(Linkage::Internal);
        let address = self.generic_address(variable);
        self.data.insert(symbol, address);
        address
    }

    fn routine(&mut self, name: Name, ty: FunctionType<'ctx>) -> Result<FunctionValue<'ctx>> {
        let (major, minor) = self.options.capability;
        if let Some((_, what)) = SINCE_VOLTA.iter().find(|(prefix, _)| major < 7 && name.starts_with(prefix)) {
            let message = format!("{what} needs compute capability 7.0, and the GPU has {major}.{minor}");
            return Err(Error::Unavailable(message));
        }
        if let Some(defined) =
            self.module.get_function(&name).map(Ok).or_else(|| inline::define(self.module, &name, ty).transpose())
        {
            return defined;
        }
        if !name.starts_with(libdevice::PREFIX) && Intrinsic::find(&name).is_none() {
            return Err(Error::Internal(format!(
                "{name} is neither an intrinsic of LLVM 22 nor a function of libdevice"
            )));
        }
        Ok(self.module.add_function(&name, ty, None))
    }

    fn shared(&mut self, bytes: u32) -> Option<PointerValue<'ctx>> {
        const DYNAMIC: &str = "dynamic_shared";
        if bytes == 0 {
            let variable = self.module.get_global(DYNAMIC).unwrap_or_else(|| self.variable(DYNAMIC, SHARED_SPACE, 0));
            return Some(self.generic_address(variable));
        }
        // A report finds the array by the line in its name.
        let variable = self.variable(&format!("shared_array_{}_", self.line.get()), SHARED_SPACE, bytes);
        variable.set_initializer(&self.module.get_context().i8_type().array_type(bytes).get_undef());
        variable.set_linkage(Linkage::Internal);
        Some(self.generic_address(variable))
    }

    fn locate(&self, builder: &Builder<'ctx>, within: FunctionValue<'ctx>, function: &Function, at: Location) {
        self.line.set((self.options.line)(function, at));
        self.spans.borrow_mut().extend(function.frames(at).first().map(|&span| (self.line.get(), span)));
        self.lines.set_line(builder, within, self.line.get());
    }

    fn sanitizes(&self) -> bool {
        self.options.sanitize
    }
}
