//! `:why`: whether a function ran natively, and what stands in the way.

use jitpad_output::Output;

use super::call::{Call, Result};
use super::listing;

pub fn why(call: &mut Call<'_, '_>) -> Result {
    let [name] = call.words[..] else { return call.wrong_arguments() };
    let (verdict, reasons) = call.workspace.explain(name)?;
    call.note(verdict)?;
    let (placed, unplaced): (Vec<_>, Vec<_>) = reasons.into_iter().partition(|reason| !reason.trace.is_empty());
    for reason in unplaced {
        call.note(reason.message)?;
    }
    if !placed.is_empty() {
        (call.sink)(Output::Table(listing::reasons("reason", placed, &call.workspace.engine().compiler.sources)));
    }
    Ok(())
}
