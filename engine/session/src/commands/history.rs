//! What has been compiled and how long things took, for `:passes`, `:ir` and `:time`.

use std::time::Duration;

use indexmap::{IndexMap, IndexSet};
use jitpad_compiler::{Key, Program};
use jitpad_ir::{FunctionId, Name};
use jitpad_output::{Dump, Output};
use jitpad_pass::{Row, When};

use super::{Call, Result, passes};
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

#[derive(Default)]
pub struct Clock {
    pub compiling: Duration,
    /// With the copies and the kernels.
    pub running: Duration,
    pub copying: Duration,
    /// The launches and their time, by device.
    kernels: IndexMap<String, (usize, Duration)>,
}

impl Clock {
    pub fn note_kernel(&mut self, device: &str, time: Duration) {
        let (count, total) = self.kernels.entry(device.into()).or_default();
        (*count, *total) = (*count + 1, *total + time);
    }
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

pub fn duration(time: Duration) -> String {
    match time.as_secs_f64() {
        seconds @ 1.0.. => format!("{seconds:.2} s"),
        seconds @ 0.001.. => format!("{:.2} ms", seconds * 1e3),
        seconds => format!("{:.1} µs", seconds * 1e6),
    }
}

pub fn time(call: &mut Call<'_, '_>) -> Result {
    if call.words.is_empty() {
        return call.wrong_arguments();
    }
    call.engine().history.clock = Clock::default();
    call.session.run_python(call.file, call.rest.clone(), true, call.sink)?;
    let Clock { compiling, running, copying, kernels } = std::mem::take(&mut call.engine().history.clock);
    let on_host = running.saturating_sub(copying + kernels.values().map(|&(_, time)| time).sum());
    let mut parts = vec![format!("compile {}", duration(compiling)), format!("run {} on the host", duration(on_host))];
    for (device, (count, time)) in kernels {
        parts.push(format!("{count} kernel{} {} on {device}", if count == 1 { "" } else { "s" }, duration(time)));
    }
    parts.extend((!copying.is_zero()).then(|| format!("copies {}", duration(copying))));
    call.note(parts.join(", "))
}
