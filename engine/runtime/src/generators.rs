//! Generators that end early.
//!
//! Python runs a suspended generator's `finally` blocks when it is dropped. Freeing an object runs no compiled code, so
//! the compiler closes the generators that it knows a loop to own, and dropping any other at such a point is refused.

use std::cell::Cell;
use std::rc::Rc;

use jitpad_ir::{Diagnostic, ErrorKind};

use crate::routine::{fail, routines};
use crate::{Context, Object, Owned, Result, Str};

routines![generator_suspension, generator_close, generator_resumed];

#[derive(Default)]
pub(crate) struct Generators {
    /// Whether the next one to be resumed is to end.
    is_closing: bool,
    /// The name of one that was dropped without cleaning up.
    abandoned: Option<Rc<Cell<Option<String>>>>,
}

/// What a generator holds while it waits inside a `try` or a `with`.
struct Suspension {
    /// Until it is resumed.
    name: Cell<Option<String>>,
    abandoned: Rc<Cell<Option<String>>>,
}

impl Drop for Suspension {
    fn drop(&mut self) {
        if let Some(name) = self.name.take() {
            self.abandoned.set(Some(name));
        }
    }
}

impl Generators {
    /// Call it before anything can show that a cleanup has not run.
    #[inline]
    pub fn check(&self) -> Result<()> {
        let Some(name) = self.abandoned.as_ref().and_then(|name| name.take()) else { return Ok(()) };
        let message = format!("dropping the generator {name} while it is inside a try or a with is not supported");
        Err(Diagnostic::new(ErrorKind::UnsupportedError, message)
            .with_hint("run it to its end, or call it in the for statement"))
    }
}

fn generator_suspension(context: &mut Context<'_>, name: Str) -> Result<Owned> {
    let abandoned = context.state.suspended.abandoned.get_or_insert_default().clone();
    Owned::foreign(Suspension { name: Some(name.to_string()).into(), abandoned })
}

fn generator_close(context: &mut Context<'_>, is_closing: bool) -> Result<()> {
    context.state.suspended.is_closing = is_closing;
    Ok(())
}

fn generator_resumed(context: &mut Context<'_>, token: Option<Object>) -> Result<()> {
    if let Some(suspension) = token.as_ref().and_then(Object::foreign::<Suspension>) {
        suspension.name.take();
    }
    if std::mem::take(&mut context.state.suspended.is_closing) { fail(ErrorKind::GeneratorExit, "") } else { Ok(()) }
}
