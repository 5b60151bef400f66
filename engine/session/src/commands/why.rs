//! `:why`: whether a function ran natively, and what stands in the way.

use std::collections::BTreeMap;

use indexmap::IndexSet;
use jitpad_jit::{Line, line_of};
use jitpad_output::{Entry, Output, Tone};

use super::call::{Call, Result};
use super::listing;

pub fn why(call: &mut Call<'_, '_>) -> Result {
    let [name] = call.words[..] else { return call.wrong_arguments() };
    let (verdict, reasons) = call.workspace.explain(name)?;
    call.note(verdict)?;
    let sources = &call.workspace.engine().compiler.sources;
    let mut lines = BTreeMap::<Line, IndexSet<String>>::new();
    for reason in reasons {
        match reason.trace.first() {
            Some(&span) => _ = lines.entry(line_of(span, sources)).or_default().insert(reason.message),
            None => (call.sink)(Output::Note(reason.message)),
        }
    }
    if !lines.is_empty() {
        let entry = |(line, reasons): (Line, IndexSet<String>)| {
            (line, vec![Entry::from(Vec::from_iter(reasons).join("; ")).toned(Tone::Warning)])
        };
        (call.sink)(Output::Table(listing::annotated(
            "",
            &["reason"],
            lines.into_iter().map(entry).collect(),
            sources,
        )));
    }
    Ok(())
}
