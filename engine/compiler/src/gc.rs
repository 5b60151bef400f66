//! Garbage collection of unreachable code, so that a long session's memory stays bounded.

use jitpad_frontend::Codes;
use jitpad_infer::{OverloadSelector, TypeVars};
use jitpad_ir::{CodeId, CodeKind, FunctionId, Key, Op, Type, TypeKind};
use rustc_hash::FxHashSet;

use crate::{Compiler, Specialisation};

/// How many statements and functions the user adds between two collections.
const INTERVAL: usize = 100;

/// A library specialisation that no user function calls survives this many collections after its last use.
const GRACE: u32 = 20;

impl Compiler {
    /// Collects garbage if enough code has been added. Call it between cells, when no code is running or waiting to
    /// run. `live` has the types of the globals, and of the calls that may still be compiled.
    pub fn collect_garbage(&mut self, live: impl Iterator<Item = Type>) {
        if self.codes.added_since_gc < INTERVAL {
            return;
        }
        let selectors = self.overloads.iter().filter_map(|overload| match overload.selector {
            OverloadSelector::Function(ty) => Some(ty),
            OverloadSelector::Callback(_) => None,
        });
        let mut marker = Marker {
            codes: &self.codes,
            vars: &self.types.vars,
            live: FxHashSet::default(),
            seen: FxHashSet::default(),
        };
        let attributes = self.types.classes.all().map(|class| self.types.instance_contents(class));
        for ty in
            live.chain(selectors).chain(attributes).chain(self.implementations.values().map(|function| function.ty))
        {
            marker.mark(ty);
        }
        let live_codes = marker.live;
        self.codes.retain(|id, code| code.kind == CodeKind::Prelude || live_codes.contains(&id));
        self.edits.retain(|id, _| live_codes.contains(id));
        self.collections += 1;

        let kept = live_specialisations(self);
        let dead: Vec<FunctionId> =
            self.cache.iter().map(|function| function.id).filter(|id| !kept.contains(id)).collect();
        for id in dead {
            self.cache.invalidate(id);
        }
        self.shared_kernels.retain(|_, id| kept.contains(id));
        self.types.vars.retain_sites(|key| has_code_for(&self.codes, key));
    }
}

/// The specialisations to keep: those of live user functions, recently used ones, and everything that they call.
fn live_specialisations(compiler: &Compiler) -> FxHashSet<FunctionId> {
    let is_root = |function: &&Specialisation| {
        let is_recent = function.last_used + GRACE >= compiler.collections;
        let is_user_function = function.code.kind == CodeKind::User && !compiler.is_superseded(&function.key);
        (is_user_function || is_recent && !function.key.types().any(Type::has_vars))
            && has_code_for(&compiler.codes, &function.key)
    };
    let mut pending: Vec<FunctionId> = compiler.cache.iter().filter(is_root).map(|function| function.id).collect();
    let mut live = FxHashSet::default();
    while let Some(id) = pending.pop() {
        let Some(function) = compiler.cache.get(id).filter(|_| live.insert(id)) else { continue };
        pending.extend(function.dependencies.callees.iter().chain(&function.parts));
        // Lowering adds calls to the kernels that functions share.
        pending.extend(function.lowered.iter().flat_map(|lowered| lowered.dependencies()));
    }
    live
}

/// Marks the code that is reachable from some types.
struct Marker<'a> {
    codes: &'a Codes,
    vars: &'a TypeVars,
    live: FxHashSet<CodeId>,
    seen: FxHashSet<Type>,
}

impl Marker<'_> {
    fn mark(&mut self, ty: Type) {
        if !self.seen.insert(ty) {
            return;
        }
        match *ty.kind() {
            TypeKind::Function(ref function) => self.mark_code(function.code),
            TypeKind::Var(var) => self.mark(self.vars.value(var)),
            _ => {}
        }
        for part in parts(ty) {
            self.mark(part);
        }
    }

    fn mark_code(&mut self, code: CodeId) {
        if !self.live.insert(code) {
            return;
        }
        let body = &self.codes[code].body;
        for inst in body.insts() {
            if let Op::Closure(inner) = body[inst].op {
                self.mark_code(inner);
            }
        }
    }
}

/// Whether the code of every function that occurs in a key still exists.
fn has_code_for(codes: &Codes, key: &Key) -> bool {
    let mut pending: Vec<Type> = key.types().collect();
    while let Some(ty) = pending.pop() {
        if ty.function().is_some_and(|function| !codes.contains(function.code)) {
            return false;
        }
        pending.extend(parts(ty));
    }
    true
}

/// The types that a type directly refers to.
fn parts(ty: Type) -> impl Iterator<Item = Type> {
    let literal = if let TypeKind::Literal(constant) = ty.kind() { Some(constant.ty) } else { None };
    ty.kind().children().iter().copied().chain(literal)
}
