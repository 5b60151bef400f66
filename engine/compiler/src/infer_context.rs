//! The compiler as inference sees it.

use jitpad_frontend::Codes;
use jitpad_infer::{
    CallbackId, CalleeState, Callees, CurrentFunction, Dependencies, Findings, Globals, InferContext, Overloads,
    TypeState,
};
use jitpad_ir::{
    CodeKind, Constant, DeviceFormula, DeviceWork, Diagnostic, FunctionId, GlobalId, Key, Name, Request, SourceMap,
    Span, Summary, Type,
};
use jitpad_targets::Targets;

use crate::Compiler;
use crate::namespace::PYTHON_VERSION;

impl Globals for Compiler {
    fn present_type(&mut self, global: GlobalId) -> Type {
        let ty = self.globals.namespace.clone().map_or(Type::unbound(), |namespace| namespace.type_of(global, self));
        self.resolve(ty)
    }

    /// A global has a cell for each exact type, so this union merges none of them.
    fn possible_type(&mut self, global: GlobalId) -> Type {
        let present = self.present_type(global);
        let Some(assigned) = self.globals.assigned.get(&global) else { return present };
        let mut variants: Vec<Type> = assigned.iter().map(|&ty| self.resolve(ty)).chain([present]).collect();
        variants.sort();
        variants.dedup();
        Type::union(variants)
    }

    fn note_assignment(&mut self, global: GlobalId, ty: Type) {
        self.globals.note_assignment(global, ty);
    }

    fn constant_value(&mut self, global: GlobalId) -> Option<Constant> {
        self.globals.namespace.clone()?.constant(global, self)
    }

    fn global_names(&self, module: Name) -> Vec<Name> {
        self.globals.namespace.as_ref().map_or_else(Vec::new, |namespace| namespace.names(module))
    }

    fn has_module(&self, module: Name) -> bool {
        self.globals.modules.contains_key(&module)
    }

    fn is_hosted_module(&self, module: Name) -> bool {
        self.globals.namespace.as_ref().is_some_and(|namespace| namespace.has_module(module))
    }

    fn python_version(&self) -> (u8, u8) {
        self.globals.namespace.as_ref().map_or(PYTHON_VERSION, |namespace| namespace.python_version())
    }
}

impl Callees for Compiler {
    fn specialise(&mut self, key: Key) -> Result<Summary, Diagnostic> {
        self.ensure_inferred(key)
    }

    fn callee(&self, id: FunctionId) -> CalleeState<'_> {
        let callee = &self.cache[id];
        let findings = callee.typed.is_some().then_some(&callee.findings);
        CalleeState {
            is_recursive: self.cache[id].info().is_recursive,
            key: &callee.key,
            kind: callee.code.kind,
            is_staged: callee.is_staged,
            findings,
        }
    }

    fn is_known_to_be_serial(&mut self, key: &Key) -> bool {
        let Some(id) = self.cache.find(key).filter(|&id| self.validate(id)) else { return false };
        let findings = &self.cache[id].findings;
        findings.work == DeviceWork::Serial && findings.refusal.is_none()
    }

    fn checkpoint(&self) -> usize {
        self.cache.fresh().len()
    }

    fn discard_since(&mut self, checkpoint: usize) {
        let is_user_function =
            |&id: &FunctionId| self.cache.get(id).is_some_and(|function| function.code.kind == CodeKind::User);
        let inspected: Vec<FunctionId> =
            self.cache.fresh()[checkpoint..].iter().copied().filter(is_user_function).collect();
        if !inspected.is_empty() {
            self.cache.invalidate_if(|function| inspected.contains(&function.id));
        }
    }
}

impl InferContext for Compiler {
    fn current(&self) -> CurrentFunction<'_> {
        let current = Compiler::current(self);
        CurrentFunction {
            key: &current.key,
            is_staged: current.is_staged,
            is_recursive: current.is_recursive,
            assumed_result: current.result,
        }
    }

    fn record(&mut self, dependencies: Dependencies, findings: Findings) {
        let current = self.current_mut();
        current.dependencies = dependencies;
        current.findings = findings;
    }

    fn codes(&self) -> &Codes {
        &self.codes
    }

    fn sources(&self) -> &SourceMap {
        &self.sources
    }

    fn targets(&self) -> &Targets {
        &self.targets
    }

    fn types(&mut self) -> &mut TypeState {
        &mut self.types
    }

    fn overloads(&self) -> &Overloads {
        &self.overloads
    }

    fn select_overload(
        &mut self,
        callback: CallbackId,
        positional: &[Type],
        keywords: &[(Name, Type)],
    ) -> Result<Option<Constant>, Diagnostic> {
        let select = self.callbacks[&callback].clone();
        select(self, positional, keywords)
    }

    fn add_request(&mut self, request: Request) -> u32 {
        self.push_request(request)
    }

    fn note_shared_array(&mut self, call: Span, extents: Vec<u64>) {
        self.device.shared_arrays.insert((call, extents.iter().product()), extents);
    }

    fn device_formula(&self, number: usize) -> DeviceFormula {
        self.device.formula(number).clone()
    }

    fn max_threads(&self) -> usize {
        (self.max_threads)()
    }
}
