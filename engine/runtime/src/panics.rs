//! Turns panics into errors. A panic is a bug in jitpad and costs one cell, so nothing about it goes to stderr.

use std::any::Any;
use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;

use jitpad_ir::{Diagnostic, ErrorKind};

use crate::Result;

thread_local! {
    static IS_CONTAINED: Cell<bool> = const { Cell::new(false) };
    static LAST_PLACE: Cell<Option<String>> = const { Cell::new(None) };
}

/// Runs a closure, and turns a panic into an `InternalError` that gives its place in jitpad's source.
#[inline(always)]
pub fn catch_panic<T>(run: impl FnOnce() -> T) -> Result<T> {
    static HOOK: Once = Once::new();
    HOOK.call_once(install_hook);
    let outer = IS_CONTAINED.replace(true);
    let result = catch_nested_panic(run);
    IS_CONTAINED.set(outer);
    result
}

/// Does what [`catch_panic`] does, within a call of it. That costs nothing, so every raising routine uses this.
#[inline(always)]
pub(crate) fn catch_nested_panic<T>(run: impl FnOnce() -> T) -> Result<T> {
    panic::catch_unwind(AssertUnwindSafe(run)).map_err(describe)
}

/// Runs a fallible closure, and turns a panic into its error. A panic must not unwind through compiled frames.
pub(crate) fn contain<T>(run: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_panic(run)?
}

fn install_hook() {
    let usual = panic::take_hook();
    panic::set_hook(Box::new(move |panic| match IS_CONTAINED.get() {
        true => LAST_PLACE.set(panic.location().map(|place| format!(" (at {place})"))),
        false => usual(panic),
    }));
}

#[cold]
fn describe(payload: Box<dyn Any + Send>) -> Diagnostic {
    let text = payload.downcast_ref::<&str>().copied().or(payload.downcast_ref::<String>().map(String::as_str));
    let place = LAST_PLACE.take().unwrap_or_default();
    Diagnostic::new(ErrorKind::InternalError, format!("{}{place}", text.unwrap_or("a panic")))
}
