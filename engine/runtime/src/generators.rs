//! The routines for generators that end early.
//!
//! Python runs a suspended generator's `finally` blocks when the generator is dropped, but freeing an object here runs
//! no compiled code. So the compiler closes the generators that it knows a loop to own, and dropping any other inside a
//! `try` or a `with` is refused.

use jitpad_ir::ErrorKind;

use crate::binding::routines;
use crate::error::fail;
use crate::state::Suspension;
use crate::{Context, Object, Owned, Result, Str};

routines![generator_suspension, generator_close, generator_resumed];

fn generator_suspension(context: &mut Context<'_>, name: Str<'_>) -> Result<Owned> {
    Owned::foreign(context.state.suspended.suspend(name.to_string()))
}

fn generator_close(context: &mut Context<'_>, is_closing: bool) -> Result<()> {
    context.state.suspended.is_closing = is_closing;
    Ok(())
}

fn generator_resumed(context: &mut Context<'_>, token: Option<Object<'_>>) -> Result<()> {
    if let Some(suspension) = token.and_then(Object::foreign::<Suspension>) {
        suspension.resume();
    }
    if std::mem::take(&mut context.state.suspended.is_closing) { fail(ErrorKind::GeneratorExit, "") } else { Ok(()) }
}
