//! Lets unit tests call routines directly.

use std::fmt::Display;
use std::sync::atomic::AtomicBool;

use crate::{Context, Host, OutputStream, Result, State};

struct NoSession;

// SAFETY: its `tick` does nothing.
unsafe impl Host for NoSession {
    fn write(&mut self, _: OutputStream, _: &str) {}

    fn arguments(&self) -> &[String] {
        &[]
    }

    unsafe fn serve(&mut self, request: u32, _: *const u8, _: *mut u8) -> Result<()> {
        panic!("request {request} needs a session")
    }
}

/// Runs a routine. Returns its result as text, or its error as Python shows it.
pub(crate) fn run<T: Display>(routine: impl FnOnce(&mut Context<'_>) -> Result<T>) -> String {
    let result = routine(&mut Context::new(&mut NoSession, &AtomicBool::new(false), 0, &mut State::default()));
    result.map_or_else(|error| format!("{}: {}", error.kind, error.message), |value| value.to_string())
}
