//! Forgets the code that nothing leads to any more, so that a long session does not grow.

use jitpad_ir::{CodeId, FunctionId, Op, Type, TypeKind};
use rustc_hash::FxHashSet;

use crate::syntax::CodeKind;
use crate::{Compiler, Key, Specialisation};

/// The user's statements and functions between two sweeps.
const INTERVAL: usize = 100;

/// A specialisation of the library that the user's functions do not call is kept for so many sweeps after its last use.
const GRACE: u32 = 20;

/// The code that some types lead to.
#[derive(Default)]
struct Marks {
    codes: FxHashSet<CodeId>,
    types: FxHashSet<Type>,
}

impl Compiler {
    /// Call it between cells, when no code runs or waits to run. `live` are the types of the globals, and of the
    /// calls that may yet be compiled.
    pub fn sweep(&mut self, live: impl Iterator<Item = Type>) {
        if self.codes.unswept < INTERVAL {
            return;
        }
        let mut marks = Marks::default();
        for ty in live.chain(self.overloads.functions()) {
            self.mark(ty, &mut marks);
        }
        self.codes.retain(|id, code| code.kind == CodeKind::Prelude || marks.codes.contains(&id));

        self.specialisations.sweeps += 1;
        let is_wanted = |it: &&Specialisation| {
            let is_recent = it.last_used + GRACE >= self.specialisations.sweeps;
            let is_users = it.code.kind == CodeKind::User && !self.is_superseded(&it.key);
            (is_users || is_recent && !it.key.types().any(Type::has_vars)) && self.has_code_for(&it.key)
        };
        let mut pending: Vec<FunctionId> = self.specialisations().filter(is_wanted).map(|it| it.id).collect();
        let mut kept = FxHashSet::default();
        while let Some(id) = pending.pop() {
            let Some(it) = self.specialisations.all.get(&id).filter(|_| kept.insert(id)) else { continue };
            pending.extend(it.facts.callees.iter().chain(&it.parts));
            // Lowering adds calls to the kernels that functions share.
            pending.extend(it.lowered.iter().flat_map(|lowered| lowered.dependencies()));
        }
        let unwanted: Vec<FunctionId> =
            self.specialisations().map(|it| it.id).filter(|id| !kept.contains(id)).collect();
        for id in unwanted {
            self.retire(id);
        }
        self.kernels.retain(|_, id| kept.contains(id));
        let mut vars = std::mem::take(&mut self.vars);
        vars.retain_sites(|key| self.has_code_for(key));
        self.vars = vars;
    }

    fn mark(&self, ty: Type, marks: &mut Marks) {
        if marks.types.insert(ty) {
            for function in ty.function().iter() {
                self.mark_code(function.code, marks);
            }
            let value = if let TypeKind::Var(var) = *ty.kind() { Some(self.vars.value(var)) } else { None };
            for part in parts(ty).chain(value) {
                self.mark(part, marks);
            }
        }
    }

    fn mark_code(&self, code: CodeId, marks: &mut Marks) {
        if marks.codes.insert(code) {
            let body = &self.codes[code].body;
            let inner =
                body.insts().filter_map(|inst| if let Op::Closure(it) = body[inst].op { Some(it) } else { None });
            for inner in inner {
                self.mark_code(inner, marks);
            }
        }
    }

    fn has_code_for(&self, key: &Key) -> bool {
        let mut pending: Vec<Type> = key.types().collect();
        while let Some(ty) = pending.pop() {
            if ty.function().is_some_and(|function| !self.codes.contains(function.code)) {
                return false;
            }
            pending.extend(parts(ty));
        }
        true
    }
}

fn parts(ty: Type) -> impl Iterator<Item = Type> {
    let literal = if let TypeKind::Literal(constant) = ty.kind() { Some(constant.ty) } else { None };
    ty.kind().children().iter().copied().chain(literal)
}
