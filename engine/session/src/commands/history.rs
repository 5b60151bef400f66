//! What has been compiled, for `:passes` and `:ir`.

use std::time::Duration;

use indexmap::{IndexMap, IndexSet};
use jitpad_compiler::{Key, Program};
use jitpad_ir::{FunctionId, Name};
use jitpad_output::{Dump, Output};
use jitpad_pass::{Row, When};

use super::passes;
use super::timing::Clock;
use crate::{Engine, Sink};

#[derive(Default)]
pub struct History {
    /// The user's functions that the running code has had compiled, and those of the last code that had any.
    pub(super) present: Compilation,
    pub(super) last: Compilation,
    pub(super) shows_passes: bool,
    /// How each function has been called. This outlasts the specialisations, which a change may retire.
    pub(super) calls: IndexMap<Name, IndexSet<Key>>,
    pub clock: Clock,
}

#[derive(Default)]
pub(super) struct Compilation {
    /// Each function's signature and passes.
    pub functions: IndexMap<FunctionId, (String, Vec<Row>)>,
    /// The time spent on the library's functions and on statements without loops.
    pub others: Duration,
}

impl History {
    pub(super) fn function_names(&self) -> impl Iterator<Item = Name> {
        self.calls.keys().copied()
    }
}

impl Engine {
    /// Takes note of what has just been compiled for a program, and shows its dumps.
    pub(crate) fn publish(&mut self, program: &Program, sink: Sink<'_>) {
        let present = &mut self.history.present;
        // A function for a device is inferred with its caller, and gets its code when the call is reached.
        let continued = program.0.iter().copied().filter(|id| present.functions.contains_key(id));
        for id in self.compiler.take_fresh().into_iter().chain(continued).collect::<IndexSet<_>>() {
            let new = self.compiler.specialisation_mut(id);
            for jitpad_pass::Dump { when, pass, stage, text, previous } in new.report.dumps.drain(..) {
                let heading = format!("IR {} {pass}", if when == When::Before { "before" } else { "after" });
                sink(Output::Dump(Dump {
                    heading,
                    signature: new.signature.clone(),
                    stage: stage.into(),
                    text,
                    previous,
                }));
            }
            if !new.is_shown() {
                present.others += new.report.rows.iter().map(|row| row.timing.own()).sum::<Duration>();
                continue;
            }
            present.functions.insert(id, (new.signature.clone(), new.report.rows.clone()));
            if !new.is_statement() {
                let calls = self.history.calls.entry(new.name()).or_default();
                calls.retain(|old| {
                    old.function.function().map(|it| it.code) == new.key.function.function().map(|it| it.code)
                });
                calls.insert(new.key.clone());
            }
        }
    }

    /// Ends what `:passes` counts as one compilation.
    pub(crate) fn end_compilation(&mut self, sink: Sink<'_>) {
        let finished = std::mem::take(&mut self.history.present);
        if !finished.functions.is_empty() {
            if self.history.shows_passes {
                passes::show(&finished, sink);
            }
            self.history.last = finished;
        }
    }
}
