//! `:profile`: what each source line of a kernel did on the emulator.

use std::collections::BTreeMap;

use jitpad_device::LineCounts;
use jitpad_output::Entry;

use super::{Call, Result};
use crate::errors::{self, usage};

pub fn profile(call: &mut Call<'_, '_>) -> Result {
    if call.words.is_empty() {
        return call.wrong_arguments();
    }
    if !call.engine().is_emulated()? {
        return Err(usage("only the emulator counts what a kernel does").with_hint("pick it with :device emulator"));
    }
    call.engine().devices.profiles = Some(Vec::new());
    let ran = call.session.run_python(call.file, call.rest.clone(), true, call.sink);
    let profiles = call.engine().devices.profiles.take().unwrap_or_default();
    ran?;
    if profiles.is_empty() {
        return call.note("no kernel was launched");
    }
    for profile in profiles {
        let engine = &call.session.engine;
        let mut lines = BTreeMap::<_, (String, Vec<LineCounts>)>::new();
        for (&(_, line), &counts) in &profile.lines {
            let Some(&span) = engine.devices.frames_of_line(line).first() else { continue };
            let frame = errors::frame(span, &engine.compiler.sources);
            lines
                .entry((span.file, frame.line, frame.file))
                .or_insert_with(|| (frame.source, Vec::new()))
                .1
                .push(counts);
        }
        let row = |((_, line, file), (source, parts)): ((_, u32, String), (String, Vec<LineCounts>))| {
            let counts: [fn(&LineCounts) -> u64; 5] = [
                |it| it.instructions,
                |it| it.global_transactions,
                |it| it.ideal_global_transactions,
                |it| it.bank_conflicts,
                |it| it.divergent_branches,
            ];
            let sums = counts.map(|count| Entry::Number(parts.iter().map(count).sum::<u64>().to_string()));
            [format!("{file}:{line}").into(), source.trim().into()].into_iter().chain(sums).collect()
        };
        let columns =
            ["line", "source", "instructions", "transactions", "ideal", "bank conflicts", "divergent branches"];
        call.table(profile.kernel, &columns, lines.into_iter().map(row))?;
    }
    Ok(())
}
