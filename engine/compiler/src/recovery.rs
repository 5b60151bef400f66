//! Going on after a panic in the compiler.

use indexmap::IndexSet;
use jitpad_ir::Diagnostic;

use crate::Compiler;
use crate::syntax::CodeKind;

impl Compiler {
    /// Drops what a panic left half done. The error then names the pass, and quotes the code that led there.
    pub fn recover(&mut self, mut error: Diagnostic) -> Diagnostic {
        let passes = std::mem::take(&mut self.runner.active);
        let innermost = self.specialisations.open.last().and_then(|id| self.specialisations.all.get(id));
        if let Some((pass, function)) = passes.last().zip(innermost) {
            error.message = format!("in the pass '{pass}', on {}: {}", function.signature, error.message);
        }
        let reproducer = self.reproducer();
        error.hint = (!reproducer.is_empty()).then(|| format!("this code led to it:\n{reproducer}"));
        self.specialisations.open.clear();
        self.specialisations.retired.extend(self.specialisations.all.drain().map(|(id, _)| id));
        self.specialisations.by_key.clear();
        self.specialisations.retirements += 1;
        error
    }

    /// The newest statement, after the user's functions that it has reached and the types of the globals that they read.
    fn reproducer(&self) -> String {
        let statement = self.specialisations().filter(|it| it.is_statement()).map(|it| it.id).max();
        let roots = self.specialisations.open.iter().rev().copied().chain(statement);
        let reached: IndexSet<_> = roots.flat_map(|root| self.reachable(root, |_| true)).collect();
        let mut users: Vec<_> = reached.into_iter().map(|id| self.specialisation(id)).collect();
        users.retain(|it| it.code.kind != CodeKind::Prelude);
        users.sort_by_key(|it| it.is_statement());
        let globals = users.iter().flat_map(|it| &it.facts.globals).filter(|(_, ty)| !ty.is_singleton());
        let globals = globals.map(|(global, ty)| format!("# {}: {ty}", global.name));
        let spans = users.iter().filter_map(|it| it.code.span);
        let sources = spans.map(|at| self.sources[at.file].text[at.start as usize..at.end as usize].to_owned());
        globals.chain(sources).collect::<IndexSet<String>>().into_iter().collect::<Vec<_>>().join("\n")
    }
}
