//! The routines for the program's input, output, arguments and clocks.

use std::time::{Duration, Instant, SystemTime};

use jitpad_ir::ErrorKind;

use crate::binding::routines;
use crate::error::fail;
use crate::{Context, Object, OutputStream, Owned, Result, Str};

routines![
    write,
    write_later,
    read_line,
    argument_count,
    argument,
    has_arguments,
    keep_arguments,
    kept_arguments,
    monotonic_nanoseconds,
    epoch_nanoseconds,
    sleep
];

fn write(context: &mut Context<'_>, text: Str<'_>, is_error: bool) -> Result<()> {
    context.state.suspended.check()?;
    context.host.write(if is_error { OutputStream::Stderr } else { OutputStream::Stdout }, &text.to_str());
    Ok(())
}

fn write_later(context: &mut Context<'_>, file: i64, text: Str<'_>, flushes: bool) -> Result<()> {
    if text.has_surrogates() {
        return fail(ErrorKind::UnsupportedError, "writing a lone surrogate is not supported");
    }
    context.host.write_later(file as usize, &text.to_str(), flushes)
}

fn read_line(context: &mut Context<'_>, prompt: Str<'_>) -> Result<String> {
    context.host.read_line(&prompt.to_str())
}

fn argument_count(context: &mut Context<'_>) -> Result<i64> {
    Ok(context.host.arguments().len() as i64)
}

fn argument(context: &mut Context<'_>, index: i64) -> Result<String> {
    Ok(context.host.arguments()[index as usize].clone())
}

fn has_arguments(context: &mut Context<'_>) -> Result<bool> {
    Ok(context.state.arguments.is_some())
}

fn keep_arguments(context: &mut Context<'_>, list: Object<'_>) -> Result<()> {
    context.state.arguments = Some(list.into());
    Ok(())
}

fn kept_arguments(context: &mut Context<'_>) -> Result<Owned> {
    Ok(Owned::from(context.state.arguments.as_ref().expect("the prelude has made the list").as_object()))
}

fn monotonic_nanoseconds(context: &mut Context<'_>) -> Result<i64> {
    context.host.note_clock_reading();
    // This is the clock that CPython uses, because a hosted program may compare readings from both.
    let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: the call writes one `timespec`.
    unsafe { libc::clock_gettime(libc::CLOCK_MONOTONIC, &raw mut time) };
    Ok(time.tv_sec * 1_000_000_000 + time.tv_nsec)
}

fn epoch_nanoseconds(context: &mut Context<'_>) -> Result<i64> {
    context.host.note_clock_reading();
    Ok(SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_nanos() as i64)
}

fn sleep(context: &mut Context<'_>, seconds: f64) -> Result<()> {
    /// How long an interrupt may have to wait.
    const POLL_INTERVAL: Duration = Duration::from_millis(10);
    let Ok(length) = Duration::try_from_secs_f64(seconds) else {
        return fail(ErrorKind::ValueError, "sleep length must be non-negative and finite");
    };
    let start = Instant::now();
    while let Some(left) = length.checked_sub(start.elapsed()) {
        context.check_interrupt()?;
        std::thread::sleep(left.min(POLL_INTERVAL));
    }
    Ok(())
}
