//! Records what has been compiled, for `:passes` and `:ir`.

use std::time::Duration;

use indexmap::{IndexMap, IndexSet};
use jitpad_compiler::{Compiler, Program, Specialisation};
use jitpad_ir::{FunctionId, Key, Name};
use jitpad_output::{Output, Passes, format_duration};

use crate::Sink;
use crate::dumps::{shown_dump, shown_row};

#[derive(Default)]
pub struct History {
    /// The user's functions that have been compiled for the code that is running. `last` is the latest finished
    /// compilation that had any.
    pub current: Compilation,
    pub last: Compilation,
    pub shows_passes: bool,
    /// The signatures with which each function has been called. These outlast the specialisations, which may be
    /// invalidated.
    pub calls: IndexMap<Name, IndexSet<Key>>,
}

#[derive(Default)]
pub struct Compilation {
    pub functions: IndexMap<FunctionId, Compiled>,
    /// The time spent on the library's functions and on statements without loops.
    pub others: Duration,
}

#[derive(Clone)]
pub struct Compiled {
    pub passes: Passes,
    /// The key by which to compile the function again. A statement has none, since it cannot be compiled again after it
    /// has run.
    pub key: Option<Key>,
}

impl From<&Specialisation> for Compiled {
    fn from(function: &Specialisation) -> Compiled {
        Compiled {
            passes: Passes {
                signature: function.signature.clone(),
                runs: function.report.rows.iter().map(shown_row).collect(),
            },
            key: (!function.is_statement() && function.outlined.is_none()).then(|| function.key.clone()),
        }
    }
}

impl Compilation {
    pub fn show(&self, sink: Sink<'_>) {
        for compiled in self.functions.values() {
            sink(Output::Passes(compiled.passes.clone()));
        }
        if self.others > Duration::ZERO {
            sink(Output::Note(format!("library functions and top-level statements: {}", format_duration(self.others))));
        }
    }
}

impl History {
    pub fn forget(&mut self) {
        self.last = Compilation::default();
        self.calls.clear();
    }

    /// The calls that a command may ask to see compiled again.
    pub fn called(&self) -> impl Iterator<Item = &Key> {
        let last = self.last.functions.values().filter_map(|function| function.key.as_ref());
        self.calls.values().flatten().chain(last)
    }

    pub fn function_names(&self) -> impl Iterator<Item = Name> {
        self.calls.keys().copied()
    }

    /// Records what has just been compiled for a program, and shows its dumps.
    pub(crate) fn publish(&mut self, program: &Program, compiler: &mut Compiler, sink: Sink<'_>) {
        let current = &self.current;
        // A device function is inferred with its caller, but gets its code only when the call is reached. So its record
        // is updated then.
        let continued = program.0.iter().copied().filter(|id| current.functions.contains_key(id));
        for id in compiler.cache.take_fresh().into_iter().chain(continued).collect::<IndexSet<_>>() {
            for dump in std::mem::take(&mut compiler.cache[id].report.dumps) {
                sink(Output::Dump(shown_dump(dump, &compiler.cache[id].signature, &compiler.sources)));
            }
            let new = &compiler.cache[id];
            let current = &mut self.current;
            if !new.is_shown() {
                current.others += new.report.time();
                continue;
            }
            current.functions.insert(id, Compiled::from(new));
            if !new.is_statement() && new.outlined.is_none() {
                let calls = self.calls.entry(new.name()).or_default();
                calls.retain(|old| {
                    old.function.function().map(|it| it.code) == new.key.function.function().map(|it| it.code)
                });
                calls.insert(new.key.clone());
            }
        }
    }

    /// Ends what `:passes` counts as one compilation.
    pub fn end_compilation(&mut self, sink: Sink<'_>) {
        let finished = std::mem::take(&mut self.current);
        if !finished.functions.is_empty() {
            if self.shows_passes {
                finished.show(sink);
            }
            self.last = finished;
        }
    }
}
