//! Exceptions as values, for `raise` and `except`. Each is a foreign object that holds a diagnostic.

use jitpad_ir::{Diagnostic, ErrorKind, MessageForm};

use crate::binding::routines;
use crate::error::fail;
use crate::{Context, Object, Owned, Result, Str};

routines![
    exception_new,
    exception_kind,
    exception_form,
    exception_name,
    exception_message,
    exception_raise,
    exception_catch
];

fn exception_new(_: &mut Context<'_>, kind: i64, message: Str<'_>, form: i64) -> Result<Owned> {
    let kind = ErrorKind::from_repr(kind as u8).expect("the compiler numbers the exception classes");
    let form = MessageForm::from_repr(form as u8).expect("the prelude numbers the forms");
    let error = Diagnostic::new(kind, message.to_string());
    Owned::foreign(if form == MessageForm::Text { error } else { Diagnostic { form, ..error } })
}

fn inside(exception: Object<'_>) -> &Diagnostic {
    exception.foreign().expect("the prelude passes exceptions only")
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

fn exception_raise(_: &mut Context<'_>, exception: Object<'_>) -> Result<()> {
    Err(inside(exception).clone())
}

fn exception_catch(context: &mut Context<'_>) -> Result<Owned> {
    use ErrorKind::{
        AssertionError, IndexError, KeyError, KeyboardInterrupt, StopIteration, ValueError, ZeroDivisionError,
    };
    let error = context.take_error();
    // An error of another class may come from a limit of jitpad's, such as the size of an int or the depth of the
    // stack.
    let is_pythons = matches!(
        error.kind,
        AssertionError | IndexError | KeyError | KeyboardInterrupt | StopIteration | ValueError | ZeroDivisionError
    );
    if context.is_speculative && !is_pythons { Err(error) } else { Owned::foreign(error) }
}
