//! Compiles a kernel without launching it, for `compile_ptx`, `inspect_asm` and the queries of its resources.

use jitpad_compiler::{Compiler, FunctionAbi, Program};
use jitpad_ir::{Diagnostic, ErrorKind, FunctionId, Type};
use jitpad_runtime::{Str, TypedValue};
use jitpad_targets::{Phase, PhaseLog};

use super::failure::from_device;
use super::kernels::{Form, Kernels};
use super::scheduler::Scheduler;

/// The prelude's `_Inspection`.
pub struct Inspection {
    form: Form,
    /// The launch for which to count the blocks that can run at once.
    threads: u32,
    shared_bytes: usize,
}

impl Inspection {
    pub fn read(record: &TypedValue<'_>) -> Inspection {
        let &[major, minor, abi, threads, shared_bytes] = record.words() else { unreachable!("it has five ints") };
        let capability = (major > 0).then_some((major as u32, minor as u32));
        let abi = [None, Some(FunctionAbi::C), Some(FunctionAbi::Numba)][abi as usize];
        let form = Form { sanitize: false, capability, abi };
        Inspection { form, threads: threads as u32, shared_bytes: shared_bytes as usize }
    }

    /// Whether the function has to be a kernel. `inspect_asm` takes device functions too.
    pub fn needs_kernel(&self) -> bool {
        self.form.abi.is_none() && self.form.capability.is_some()
    }

    /// Returns the words of the prelude's `_Description`. Only a kernel for the selected device has resources.
    pub(super) fn answer(
        &self,
        program: &Program,
        kernels: &mut Kernels,
        scheduler: &mut Scheduler,
        compiler: &mut Compiler,
    ) -> Result<Vec<u64>, Diagnostic> {
        let root = &compiler.cache[program.0[0]];
        let has_only_numbers = root.key.args.iter().chain([&root.result()]).all(|ty| ty.layout().leaves.len() <= 1);
        if self.form.abi == Some(FunctionAbi::C) && !has_only_numbers {
            let message = "a function with C's calling convention can take and return only real numbers";
            return Err(Diagnostic::new(ErrorKind::UnsupportedError, message));
        }
        let returns_value = ![Type::none(), Type::never()].contains(&root.result());
        let form = Form { abi: self.form.abi.or(returns_value.then_some(FunctionAbi::Numba)), ..self.form };
        let mut llvm = LastIr::default();
        let ptx = kernels.generate_ptx(program, form, &mut llvm, scheduler, compiler)?;
        let mut resources = [0; 6];
        if form.abi.is_none() && form.capability.is_none() {
            let loaded = kernels.load(program, &ptx, &scheduler.selection.device()?, compiler)?;
            let kernel = &loaded.kernel;
            let info = kernel.info();
            let registers = match info.registers {
                Some(registers) => Some(registers),
                None => loaded.resources(kernel.device().info().compute_capability)?.map(|it| it.registers),
            };
            resources = [
                registers.map_or(0, u64::from),
                info.static_shared_bytes as u64,
                info.local_bytes as u64,
                info.constant_bytes as u64,
                info.max_threads_per_block.into(),
                kernel.resident_blocks(self.threads, self.shared_bytes).map_err(from_device)?,
            ];
        }
        let texts = [Str::allocate(&ptx)?, Str::allocate(&llvm.0)?];
        Ok(texts.map(|text| text.into_address() as u64).into_iter().chain(resources).collect())
    }
}

/// Keeps the LLVM IR that a backend makes last.
#[derive(Default)]
struct LastIr(String);

impl PhaseLog for LastIr {
    fn wants_text(&self, _: FunctionId, _: &str) -> bool {
        true
    }

    fn record(&mut self, phase: Phase) {
        if let Some(text) = phase.text.filter(|_| phase.stage == "llvm") {
            self.0 = text.text;
        }
    }
}
