//! Exceptions as values, for `raise` and `except`. Each is a foreign object that holds a diagnostic.

use std::cell::Cell;

use jitpad_ir::{Diagnostic, ErrorKind, MessageForm};

use crate::binding::routines;
use crate::error::fail;
use crate::{Context, Object, Owned, Result, Str};

routines![
    exception_new,
    exception_with_class,
    exception_kind,
    exception_form,
    exception_name,
    exception_message,
    exception_raise,
    exception_catch,
    exception_class,
    exception_take,
    instance_raise,
];

struct Exception {
    error: Diagnostic,
    /// The instance of a user's class that was raised, until a handler in the user's code takes it.
    instance: Cell<Option<Owned>>,
}

fn exception_new(_: &mut Context<'_>, kind: i64, message: Str<'_>, form: i64) -> Result<Owned> {
    let kind = ErrorKind::from_repr(kind as u8).expect("the compiler numbers the exception classes");
    let form = MessageForm::from_repr(form as u8).expect("the prelude numbers the forms");
    let error = Diagnostic::new(kind, message.to_string());
    let error = if form == MessageForm::Text { error } else { Diagnostic { form, ..error } };
    Owned::foreign(Exception { error, instance: Cell::default() })
}

/// A copy of a built-in exception, which the host is to raise as one of its own classes.
fn exception_with_class(_: &mut Context<'_>, exception: Object<'_>, class: Str<'_>) -> Result<Owned> {
    let error = Diagnostic { class: Some(class.to_string().into()), ..inside(exception).clone() };
    Owned::foreign(Exception { error, instance: Cell::default() })
}

fn whole(exception: Object<'_>) -> &Exception {
    exception.foreign().expect("the prelude passes exceptions only")
}

fn inside(exception: Object<'_>) -> &Diagnostic {
    &whole(exception).error
}

/// The number of the user's class whose instance was raised, or -1 for a built-in exception.
fn exception_class(_: &mut Context<'_>, exception: Object<'_>) -> Result<i64> {
    let instance = whole(exception).instance.take();
    let class = instance.as_ref().and_then(|instance| instance.as_object().contents()?.contents_owner());
    whole(exception).instance.set(instance);
    Ok(class.map_or(-1, |class| class.id.as_u32().into()))
}

fn exception_take(_: &mut Context<'_>, exception: Object<'_>) -> Result<Owned> {
    Ok(whole(exception).instance.take().expect("its class has been checked"))
}

/// Raises an instance of a user's class. `caught` is the exception that it last came in, whose traceback continues.
fn instance_raise(
    context: &mut Context<'_>,
    instance: Object<'_>,
    kind: i64,
    message: Str<'_>,
    caught: Option<Object<'_>>,
) -> Result<()> {
    if context.thread.is_some() {
        return fail(ErrorKind::UnsupportedError, "a parallel loop cannot raise an exception of your own class");
    }
    let kind = ErrorKind::from_repr(kind as u8).expect("the compiler numbers the exception classes");
    let class = instance.contents().and_then(|contents| contents.contents_owner()).expect("it is an instance");
    let trace = caught.map(|caught| inside(caught).trace.clone()).unwrap_or_default();
    context.raised = Some(instance.into());
    Err(Diagnostic { class: Some(class.name), trace, ..Diagnostic::new(kind, message.to_string()) })
}

fn exception_kind(exception: Object<'_>) -> i64 {
    inside(exception).kind as i64
}

fn exception_form(exception: Object<'_>) -> i64 {
    inside(exception).form as i64
}

fn exception_name(_: &mut Context<'_>, exception: Object<'_>) -> Result<String> {
    Ok(inside(exception).kind.to_string())
}

fn exception_message(_: &mut Context<'_>, exception: Object<'_>) -> Result<String> {
    let Diagnostic { kind, message, form, .. } = inside(exception);
    if *form == MessageForm::Paraphrase {
        return fail(
            ErrorKind::UnsupportedError,
            format!("Python has other words for this {kind}, so its text cannot be read: {message}"),
        );
    }
    Ok(message.clone())
}

fn exception_raise(context: &mut Context<'_>, exception: Object<'_>) -> Result<()> {
    context.raised = whole(exception).instance.take();
    Err(inside(exception).clone())
}

fn exception_catch(context: &mut Context<'_>) -> Result<Owned> {
    use ErrorKind::{
        AssertionError, IndexError, KeyError, KeyboardInterrupt, StopIteration, SystemExit, ValueError,
        ZeroDivisionError,
    };
    let error = context.take_error();
    // An error of another class may come from a limit of jitpad's, such as the size of an int or the depth of the
    // stack.
    let is_pythons = matches!(
        error.kind,
        AssertionError
            | IndexError
            | KeyError
            | KeyboardInterrupt
            | StopIteration
            | SystemExit
            | ValueError
            | ZeroDivisionError
    );
    if context.is_speculative && !is_pythons && error.class.is_none() {
        return Err(error);
    }
    Owned::foreign(Exception { error, instance: context.raised.take().into() })
}
