//! What a compiled call needs from its host, and what it may change there.

use indexmap::{IndexMap, IndexSet};
use jitpad_ir::{Arithmetic, Callee, Diagnostic, ErrorKind, FunctionId, GlobalId, Name, Op, Scalar, Type, TypeKind};

use crate::passes::effects::{GLOBALS, Tracer};
use crate::syntax::CodeKind;
use crate::{Compiler, Specialisation, opaque_description};

#[derive(Default)]
pub struct Footprint {
    /// The globals that it reads, each with the types that it is ready for.
    pub reads: IndexMap<GlobalId, Type>,
    pub assigns: IndexSet<GlobalId>,
    /// For each argument, whether it may store to memory that the argument leads to. Then the same for the globals.
    pub changes_args: Vec<bool>,
    pub changes_globals: bool,
    /// The runtime's routines that it calls outside Numba's arithmetic.
    pub routines: IndexSet<Name>,
    /// Whether it computes with arrays or NumPy's floats, where NumPy would warn of a floating-point error.
    pub uses_numpy: bool,
    /// Whether it has an array expression or calls a function of NumPy's, which NumPy itself may do faster.
    pub has_array_operations: bool,
    pub uses_device: bool,
    pub is_recursive: bool,
    pub prints: bool,
    /// The types of the sets whose order it may see.
    pub ordered_sets: IndexSet<Type>,
    /// The dtype and the number of axes of the arrays that it may make a whole view of, such as `a[:]`.
    pub whole_views: Vec<(Type, u8)>,
}

impl Compiler {
    /// Of a function that [`Compiler::program`] has finished.
    pub fn footprint(&self, root: FunctionId) -> Footprint {
        let summary = Tracer::new(self).summary(root);
        let mut footprint = Footprint { changes_globals: summary.writes & GLOBALS != 0, ..Footprint::default() };
        for id in self.reachable(root, |_| true) {
            footprint.add(self.specialisation(id));
        }
        // The tracer does not follow a value into a global or a request.
        let loses_track = summary.obstacle.is_some() && footprint.changes_globals && !footprint.assigns.is_empty()
            || self.specialisation(root).facts.work == crate::device::Work::Driven
            || self.specialisation(root).key.mode.target != "cpu";
        footprint.changes_globals |= loses_track;
        // A singleton is not passed, and so has no bit.
        let mut bits = (0..).map(|position: u32| 1 << position.min(63));
        let mut is_changed = |ty: &Type| !ty.is_singleton() && bits.next().is_some_and(|bit| summary.writes & bit != 0);
        footprint.changes_args =
            self.specialisation(root).key.args.iter().map(|ty| is_changed(ty) || loses_track).collect();
        footprint
    }

    /// Each unsupported thing in a function that has been inferred, or in the user's functions that it calls.
    pub fn refusals(&mut self, root: FunctionId) -> Vec<Diagnostic> {
        let mut refusals: Vec<Diagnostic> = Vec::new();
        for id in self.reachable(root, |it| it.code.kind != CodeKind::Prelude) {
            for refusal in [self.specialisation(id).facts.refusals.clone(), self.hidden_refusals(id)].concat() {
                if refusals.iter().all(|known| known.trace != refusal.trace) {
                    refusals.push(refusal);
                }
            }
        }
        refusals.sort_by_key(|refusal| refusal.trace.first().map(|span| (span.file, span.start)));
        refusals
    }

    /// Inference does not look past a refusal, but unsupported syntax and opaque globals show without it.
    fn hidden_refusals(&mut self, id: FunctionId) -> Vec<Diagnostic> {
        let specialisation = self.specialisation(id);
        if specialisation.facts.refusals.is_empty() {
            return Vec::new();
        }
        let code = specialisation.code.clone();
        let mut global = |module, name| self.present_type(GlobalId { module, name });
        let refusal = |inst| {
            let inst: &jitpad_ir::Inst = &code.body[inst];
            let is_opaque = |name, ty| Some(format!("{name} is {}, which cannot be compiled", opaque_description(ty)?));
            let message = match inst.op {
                Op::Apply(name) if name == "unsupported" => code.body.as_constant(inst.args[0])?.as_text()?.to_string(),
                Op::GetName(name) => is_opaque(name, global(code.module, name))?,
                Op::Attribute(name) => {
                    let Op::GetName(owner) = code.body.as_inst(inst.args[0])?.op else { return None };
                    let TypeKind::Module(module) = *global(code.module, owner).kind() else { return None };
                    is_opaque(format!("{module}.{name}").into(), global(module, name))?
                }
                _ => return None,
            };
            Some(Diagnostic::new(ErrorKind::UnsupportedError, message).at(inst.location.span))
        };
        code.body.insts().filter_map(refusal).collect()
    }
}

impl Footprint {
    fn add(&mut self, function: &Specialisation) {
        let Specialisation { facts, code, key, .. } = function;
        self.reads.extend(facts.globals.iter().copied());
        self.assigns.extend(facts.writes.iter().map(|&(global, _)| global));
        self.uses_device |= facts.work == crate::device::Work::Driven || code.module == "numba.cuda";
        self.is_recursive |= function.is_recursive;
        if code.kind == CodeKind::Prelude && code.name == "_Set._require_pythons_order" {
            self.ordered_sets.insert(key.args[0]);
        }
        self.prints |= code.kind == CodeKind::Prelude && code.name == "print";
        let Some(body) = function.typed.as_ref().filter(|_| key.mode.options.arithmetic != Arithmetic::Numba) else {
            return;
        };
        self.whole_views.extend(facts.mimicked.iter().map(|&(dtype, ndim, _)| (dtype, ndim)));
        self.has_array_operations |= code.kind == CodeKind::Prelude && code.module.starts_with("numpy");
        for inst in body.insts() {
            self.uses_numpy |=
                matches!(body.ty(inst).kind(), TypeKind::Array(_) | TypeKind::Scalar(Scalar::F32 | Scalar::F64));
            match body[inst].op {
                Op::Call(Callee::Routine(name)) => _ = self.routines.insert(name),
                Op::Sweep(_) => self.has_array_operations = true,
                _ => {}
            }
        }
        self.uses_numpy |= self.has_array_operations;
    }
}
