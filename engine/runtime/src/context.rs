//! The state of one thread of compiled code, which every compiled function takes as its first argument.

use std::mem::offset_of;
use std::sync::atomic::{AtomicBool, Ordering};

use jitpad_ir::{Diagnostic, ErrorKind, Fault, Site};

use crate::error::{fail, os_error};
use crate::{Owned, Result, State};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OutputStream {
    Stdout,
    Stderr,
}

/// What running code needs from whoever called it.
///
/// # Safety
/// [`Host::tick`] must tolerate calls from other threads, one at a time, while the host's own thread is inside a
/// parallel job. A continuation that it returns must be live code for that poll of that function.
pub unsafe trait Host {
    fn write(&mut self, stream: OutputStream, text: &str);

    /// Writes to one of the host's own files, by the number that the host gave it.
    fn write_later(&mut self, _file: usize, _text: &str, _flushes: bool) -> Result<()> {
        fail(ErrorKind::UnsupportedError, "this file cannot be written here")
    }

    /// Shows a prompt and waits for a line, which is returned without its line break.
    fn read_line(&mut self, _prompt: &str) -> Result<String> {
        fail(ErrorKind::UnsupportedError, "input() is not supported here")
    }

    /// Reports that the program is reading a clock.
    fn note_clock_reading(&mut self) {}

    /// The program's name and arguments.
    fn arguments(&self) -> &[String];

    /// Reports that quick-tier code is at a poll, in a call that `call_ticks` timer ticks have found running. Returns
    /// optimised code to continue in, if there is any.
    fn tick(&mut self, _function: u32, _point: usize, _call_ticks: u64) -> Option<Continuation> {
        None
    }

    /// Serves a `request` instruction.
    ///
    /// # Safety
    /// `operands` holds a tuple of the instruction's operands, and `result` has room for its result.
    unsafe fn serve(&mut self, request: u32, operands: *const u8, result: *mut u8) -> Result<()>;

    /// Comes before and after each request. A host whose answer may run more compiled code swaps the state with a
    /// spare one, so that this code continues the same random streams.
    fn exchange_state(&mut self, _state: &mut State) {}
}

/// Compiled code that takes its arguments as an array with one word for each leaf.
pub type Entry = unsafe extern "C" fn(context: *mut Context<'_>, result: *mut u8, arguments: *const u64) -> bool;

/// Compiled code that runs the rest of a function from one of its polls, given the live values that the function has
/// stored.
pub type Continuation = unsafe extern "C" fn(frame: *mut u64) -> bool;

/// Compiled code reads and writes `interrupt`, `stack_limit`, `site` and `operands`, at the offsets in
/// [`jitpad_abi::Context`].
#[repr(C)]
pub struct Context<'a> {
    /// This thread's number, while it runs a parallel job.
    pub(crate) thread: Option<usize>,
    pub(crate) interrupt: &'a AtomicBool,
    pub(crate) stack_limit: usize,
    pub(crate) host: &'a mut dyn Host,
    pub state: &'a mut State,
    /// The site at which compiled code has just failed, until it calls the `fault` routine. `operands` holds the
    /// numbers for the message.
    site: Option<&'a Site>,
    operands: [i64; Fault::MAX_OPERANDS],
    /// Whether the caller can undo this run and have CPython repeat it. If so, no handler catches an error that Python
    /// might not have raised.
    pub is_speculative: bool,
    /// The error in flight, from a failing instruction to a `catch` or to the session.
    error: Option<Diagnostic>,
    /// If that error is of a user's class, the instance that was raised.
    pub(crate) raised: Option<Owned>,
}

impl<'a> Context<'a> {
    /// Makes a context whose code may recurse up to `stack_bytes` below the caller's frame.
    #[inline]
    pub fn new(
        host: &'a mut dyn Host,
        interrupt: &'a AtomicBool,
        stack_bytes: usize,
        state: &'a mut State,
    ) -> Context<'a> {
        let here = std::ptr::from_ref(&stack_bytes).addr();
        let stack_limit = here.saturating_sub(stack_bytes);
        let operands = [0; _];
        Context {
            interrupt,
            stack_limit,
            thread: None,
            is_speculative: false,
            error: None,
            raised: None,
            site: None,
            operands,
            host,
            state,
        }
    }

    /// # Safety
    /// `entry` is live compiled code, `arguments` are what it takes, and `result` has room for what it returns.
    #[inline]
    pub unsafe fn run(
        &mut self,
        entry: Entry,
        arguments: &[u64],
        result: *mut u8,
    ) -> std::result::Result<(), Box<Diagnostic>> {
        // SAFETY: guaranteed by the caller.
        let succeeded = crate::catch_panic(|| unsafe { entry(self, result, arguments.as_ptr()) })?;
        let cleaned_up = self.flush_files().and(self.state.suspended.check());
        if succeeded { cleaned_up.map_err(Box::new) } else { Err(self.take_error().into()) }
    }

    #[inline]
    pub(crate) fn flush_files(&self) -> Result<()> {
        self.state.files.flush().map_err(|(error, path)| os_error(error, &path))
    }

    #[cold]
    pub(crate) fn raise(&mut self, error: Diagnostic) {
        // An interrupt is cleared when it is raised, so that `finally` and `except` blocks can run. In a parallel job
        // it stays set, so that every thread sees it.
        if error.kind == ErrorKind::KeyboardInterrupt && self.thread.is_none() {
            self.interrupt.store(false, Ordering::Relaxed);
        }
        self.raised.take_if(|_| error.class.is_none());
        self.error = Some(error);
    }

    /// Raises the error of the guard that has just failed, or adds the failed call's frames to the error in flight.
    pub(crate) fn raise_at_site(&mut self) {
        let Some(site) = self.site.take() else { return };
        if let Some(error) = site.diagnostic(self.operands) {
            self.raise(error);
        } else if let Some(error) = &mut self.error {
            error.trace.extend(&site.frames);
        }
    }

    pub(crate) fn take_error(&mut self) -> Diagnostic {
        self.error.take().unwrap_or_else(|| Diagnostic::new(ErrorKind::InternalError, "code failed without an error"))
    }

    /// Fails if an interrupt is pending. Long-running routines call this regularly.
    pub(crate) fn check_interrupt(&self) -> Result<()> {
        if self.interrupt.load(Ordering::Relaxed) { fail(ErrorKind::KeyboardInterrupt, "") } else { Ok(()) }
    }
}

const _: () = {
    assert!(offset_of!(Context, interrupt) == jitpad_abi::Context::INTERRUPT as usize);
    assert!(offset_of!(Context, stack_limit) == jitpad_abi::Context::STACK_LIMIT as usize);
    assert!(offset_of!(Context, site) == jitpad_abi::Context::SITE as usize);
    assert!(offset_of!(Context, operands) == jitpad_abi::Context::OPERANDS as usize);
};
