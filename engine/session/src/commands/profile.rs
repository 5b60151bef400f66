//! `:profile`: what each source line of a kernel did on the emulator.

use std::collections::BTreeMap;

use jitpad_device::LineCounts;
use jitpad_jit::Engine;
use jitpad_jit::errors::usage;
use jitpad_output::{Entry, Output, Tone};

use super::call::{Call, Result};
use super::listing;

pub fn profile(call: &mut Call<'_, '_>) -> Result {
    if call.words.is_empty() {
        return call.wrong_arguments();
    }
    if !call.engine().devices.is_emulated()? {
        return Err(usage("only the emulator counts what a kernel does").with_hint("pick it with :device emulator"));
    }
    call.engine().devices.settings().profiles = Some(Vec::new());
    let ran = call.workspace.run_python(call.file, call.rest.clone(), true, call.sink);
    let profiles = call.engine().devices.settings().profiles.take().unwrap_or_default();
    ran?;
    if profiles.is_empty() {
        return call.note("no kernel was launched");
    }
    for (profile, part) in profiles {
        let Engine { compiler, devices, .. } = &*call.workspace.engine();
        let mut lines = BTreeMap::<_, Vec<LineCounts>>::new();
        for (&(_, line), &counts) in &profile.lines {
            if let Some(span) = devices.lines().frames(line).first().copied().or(part) {
                lines.entry(jitpad_jit::line_of(span, &compiler.sources)).or_default().push(counts);
            }
        }
        let notes = lines.into_iter().map(|(line, parts)| (line, entries(&parts))).collect();
        let columns = ["instructions", "transactions", "ideal", "bank conflicts", "divergent branches"];
        (call.sink)(Output::Table(listing::annotated(&profile.kernel, &columns, notes, &compiler.sources)));
    }
    Ok(())
}

/// The totals for one source line. Those that a better kernel would lower are highlighted.
fn entries(parts: &[LineCounts]) -> Vec<Entry> {
    let sum = |count: fn(&LineCounts) -> u64| parts.iter().map(count).sum::<u64>();
    let transactions = sum(|it| it.global_transactions);
    let ideal = sum(|it| it.ideal_global_transactions);
    let entry = |(count, unavoidable): (u64, u64)| match Entry::Number(count.to_string()) {
        number if count > unavoidable => number.toned(Tone::Warning),
        number if count == 0 => number.toned(Tone::Quiet),
        number => number,
    };
    let counts = [
        (sum(|it| it.instructions), u64::MAX),
        (transactions, ideal),
        (ideal, ideal),
        (sum(|it| it.bank_conflicts), 0),
        (sum(|it| it.divergent_branches), 0),
    ];
    counts.map(entry).into()
}
