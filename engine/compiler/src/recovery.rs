//! Recovery from a panic in the compiler.

use indexmap::IndexSet;
use jitpad_ir::{CodeKind, Diagnostic};

use crate::Compiler;

impl Compiler {
    /// Resets the compiler after a panic. Returns `error` with the name of the pass and the code that led to the panic.
    pub fn recover(&mut self, mut error: Diagnostic) -> Diagnostic {
        let passes = std::mem::take(&mut self.runner.active);
        let innermost = self.progress.stack.last().and_then(|&id| self.cache.get(id));
        if let Some((pass, function)) = passes.last().zip(innermost) {
            error.message = format!("in the pass '{pass}', on {}: {}", function.signature, error.message);
        }
        let reproducer = self.reproducer();
        error.hint = (!reproducer.is_empty()).then(|| format!("this code led to it:\n{reproducer}"));
        self.progress.stack.clear();
        self.cache.invalidate_all();
        error
    }

    /// Source that reproduces the panic: the types of the globals involved, the user functions that were reached, and
    /// the newest statement.
    fn reproducer(&self) -> String {
        let statement = self.cache.iter().filter(|function| function.is_statement()).map(|function| function.id).max();
        let roots = self.progress.stack.iter().rev().copied().chain(statement);
        let reached: IndexSet<_> = roots.flat_map(|root| self.cache.reachable(root, |_| true)).collect();
        let mut users: Vec<_> = reached.into_iter().map(|id| &self.cache[id]).collect();
        users.retain(|function| function.code.kind != CodeKind::Prelude);
        users.sort_by_key(|function| function.is_statement());
        let globals =
            users.iter().flat_map(|function| &function.dependencies.globals).filter(|(_, ty)| !ty.is_singleton());
        let globals = globals.map(|(global, ty)| format!("# {}: {ty}", global.name));
        let spans = users.iter().filter_map(|function| function.code.span);
        let sources = spans.map(|at| self.sources.text(at).to_owned());
        globals.chain(sources).collect::<IndexSet<String>>().into_iter().collect::<Vec<_>>().join("\n")
    }
}
