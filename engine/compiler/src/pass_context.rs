//! The compiler as the built-in passes see it.

use jitpad_infer::{Dependencies, Globals, Library};
use jitpad_ir::{
    Datum, Diagnostic, Function, FunctionId, Key, Mode, Place, Request, Service, SourceMap, Summary, Symbol, Type,
};
use jitpad_opt::{Callees, DeviceTables, FunctionInfo, Offloading, Outlined, PassContext, Remark, RowKernel};
use jitpad_prelude::{LangItem, OFFLOAD};

use crate::Compiler;

impl Callees for Compiler {
    fn lookup(&self, id: FunctionId) -> Option<FunctionInfo<'_>> {
        self.cache.lookup(id)
    }
}

/// The stack of functions is empty while [`Compiler::run_pass`] runs a single pass.
impl PassContext for Compiler {
    fn current(&self) -> FunctionInfo<'_> {
        Compiler::current(self).info()
    }

    fn is_on_device(&self) -> bool {
        self.progress.stack.last().is_some_and(|&id| self.cache[id].key.mode.place != Place::Host)
    }

    fn sources(&self) -> &SourceMap {
        &self.sources
    }

    fn add_remark(&mut self, remark: Remark) {
        if let Some(&id) = self.progress.stack.last() {
            self.cache[id].remarks.push(remark);
        }
    }

    fn outline(&mut self, function: Function, purpose: Outlined) -> Result<FunctionId, Diagnostic> {
        let id = add_part(self, self.current().key.clone(), function, purpose);
        self.optimise(id).map(|()| id)
    }

    fn keep_for_inlining(&mut self, function: Function) {
        self.current_mut().kept_for_inlining = Some(function);
    }

    fn shared_kernel(
        &mut self,
        kernel: RowKernel,
        build: fn(&RowKernel, &dyn PassContext) -> Function,
    ) -> Result<FunctionId, Diagnostic> {
        let id = match self.shared_kernels.get(&kernel).filter(|&&id| self.cache.contains(id)) {
            Some(&known) => known,
            None => {
                let function = build(&kernel, self);
                let callees = function.callees().collect();
                // The kernel counts as library code, so it takes the key of an empty function in the prelude.
                let key = Key {
                    function: self.lang_item(LangItem::ElementwiseKernel)?,
                    args: Vec::new(),
                    mode: Mode::host(),
                };
                let id = add_outlined(self, key, function, Outlined::Entry);
                self.cache[id].dependencies.callees = callees;
                self.cache.mark_if_permanent(id);
                self.optimise(id)?;
                self.shared_kernels.insert(kernel, id);
                id
            }
        };
        self.current_mut().dependencies.callees.push(id);
        Ok(id)
    }
}

impl Offloading for Compiler {
    fn device_tables(&mut self) -> &mut DeviceTables {
        &mut self.device
    }

    fn add_request(&mut self, request: Request) -> u32 {
        self.push_request(request)
    }

    fn service(&self, request: u32) -> &Service {
        &self.requests[request as usize].service
    }

    fn set_aside(&mut self, function: Function, purpose: Outlined) -> FunctionId {
        let id = add_part(self, self.current().key.clone(), function, purpose);
        self.cache.hide(id);
        id
    }

    fn outline_kernel(&mut self, kernel: Function) -> Result<FunctionId, Diagnostic> {
        let dependencies = dependencies_of(&kernel, self);
        let mut key = self.current().key.clone();
        key.mode.place = Place::Offloaded;
        let id = add_part(self, key, kernel, Outlined::Kernel);
        self.cache[id].dependencies = dependencies;
        self.optimise(id).map(|()| id)
    }

    fn offload_support(&mut self, name: &str) -> Result<Type, Diagnostic> {
        Ok(self.library_value(OFFLOAD, name)?.expect("the prelude defines it").ty)
    }

    fn specialise(&mut self, key: Key) -> Result<Summary, Diagnostic> {
        self.ensure_inferred(key)
    }

    fn add_callee(&mut self, callee: FunctionId) -> Result<(), Diagnostic> {
        self.current_mut().dependencies.callees.push(callee);
        self.optimise(callee)
    }
}

fn add_outlined(compiler: &mut Compiler, key: Key, function: Function, purpose: Outlined) -> FunctionId {
    let id = compiler.declare(key, function.result, Some(purpose));
    compiler.cache[id].signature = function.signature.clone();
    compiler.cache[id].typed = Some(function);
    id
}

/// Adds a function that is invalidated together with the current one.
fn add_part(compiler: &mut Compiler, key: Key, function: Function, purpose: Outlined) -> FunctionId {
    let id = add_outlined(compiler, key, function, purpose);
    compiler.current_mut().parts.push(id);
    id
}

/// The dependencies that inference would have recorded for a kernel that a pass has created. The launch uses them to
/// pass the globals that the kernel and its callees read.
fn dependencies_of(kernel: &Function, globals: &mut impl Globals) -> Dependencies {
    let mut dependencies = Dependencies { callees: kernel.callees().collect(), ..Dependencies::default() };
    for inst in kernel.insts().map(|inst| &kernel[inst]) {
        let steps = inst.elementwise().into_iter().flat_map(|(op, _)| &op.steps);
        dependencies.callees.extend(steps.map(|step| step.function));
        for constant in inst.args.iter().filter_map(|&arg| kernel.as_constant(arg)) {
            if let Datum::Symbol(Symbol::Global(global) | Symbol::Cell(global, _)) = constant.datum {
                dependencies.assume_global(global, globals.possible_type(global));
            }
        }
    }
    dependencies
}
