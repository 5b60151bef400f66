//! The state of one thread of compiled code, which every compiled function takes as its first argument.

use std::mem::offset_of;
use std::sync::atomic::{AtomicBool, Ordering};

use jitpad_ir::{Diagnostic, ErrorKind, Fault, Site};

use crate::routine::{Abi, fail};
use crate::{Changes, Result, Routine, State};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stream {
    Stdout,
    Stderr,
}

/// The session, as the runtime sees it.
pub trait Host {
    fn write(&mut self, stream: Stream, text: &str);

    /// Shows a prompt and waits for a line, which is returned without its line break.
    fn read_line(&mut self, _prompt: &str) -> Result<String> {
        fail(ErrorKind::UnsupportedError, "input() is not supported here")
    }

    /// The program's name and arguments.
    fn arguments(&self) -> &[String];

    /// Code of the quick tier is at one of its polls, in a call that has been seen `call_ticks` times. Returns better
    /// code to go on in, if there is any. During a parallel loop any thread may call this, one at a time.
    fn tick(&mut self, _function: u32, _point: usize, _call_ticks: u64) -> Option<Continuation> {
        None
    }

    /// Serves a `request` instruction.
    ///
    /// # Safety
    /// `operands` holds a tuple of the instruction's operands, and `result` has room for its result.
    unsafe fn serve(&mut self, request: u32, operands: *const u8, result: *mut u8) -> Result<()>;
}

/// Compiled code that takes its arguments as an array with one word for each leaf.
pub type Entry = unsafe extern "C" fn(context: *mut Context<'_>, result: *mut u8, arguments: *const u64) -> bool;

/// The rest of a compiled function, which takes the live values that the function has stored.
pub type Continuation = unsafe extern "C" fn(frame: *mut u64) -> bool;

/// What became of a function that called `tick`.
#[repr(u8)]
pub enum Tick {
    /// It has to go on by itself.
    Stay,
    /// Its continuation has run to the end.
    Succeeded,
    Failed,
}

#[repr(C)]
pub struct Context<'a> {
    pub(crate) interrupt: &'a AtomicBool,
    pub(crate) stack_limit: usize,
    /// Where compiled code has just failed, and the numbers for the message, until it calls [`fault`].
    site: Option<&'a Site>,
    operands: [i64; Fault::MAX_OPERANDS],

    /// Its number, while it shares a job with others.
    pub(crate) thread: Option<usize>,
    /// Whether the caller can undo this run and have CPython repeat it. Errors that Python might not have raised then
    /// pass every handler.
    pub is_speculative: bool,
    /// The error in flight, from a failing instruction to a `catch` or to the session.
    error: Option<Diagnostic>,

    pub(crate) host: &'a mut dyn Host,
    pub state: &'a mut State,
}

impl<'a> Context<'a> {
    /// Where the address of the interrupt flag is.
    pub const INTERRUPT: u32 = offset_of!(Context, interrupt) as u32;
    /// Where the lowest address is that a recursive function's frame may have.
    pub const STACK_LIMIT: u32 = offset_of!(Context, stack_limit) as u32;

    pub const SITE: u32 = offset_of!(Context, site) as u32;
    pub const OPERANDS: u32 = offset_of!(Context, operands) as u32;

    /// A context whose code may recurse `stack_bytes` below the caller's frame.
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
        // SAFETY: as the caller promises.
        let succeeded = unsafe { entry(self, result, arguments.as_ptr()) };
        let cleaned_up = self.state.suspended.check();
        if succeeded { cleaned_up.map_err(Box::new) } else { Err(self.take_error().into()) }
    }

    #[cold]
    pub(crate) fn raise(&mut self, error: Diagnostic) {
        // It is delivered once, so that `finally` and `except` blocks can run. All threads of a job get it.
        if error.kind == ErrorKind::KeyboardInterrupt && self.thread.is_none() {
            self.interrupt.store(false, Ordering::Relaxed);
        }
        self.error = Some(error);
    }

    pub(crate) fn take_error(&mut self) -> Diagnostic {
        self.error.take().unwrap_or_else(|| Diagnostic::new(ErrorKind::InternalError, "code failed without an error"))
    }

    /// For routines that run long.
    pub(crate) fn check_interrupt(&self) -> Result<()> {
        if self.interrupt.load(Ordering::Relaxed) { fail(ErrorKind::KeyboardInterrupt, "") } else { Ok(()) }
    }
}

/// Raises a guard's error, or adds a frame to the error that a callee raised.
extern "C" fn fault(context: &mut Context<'_>) {
    let Some(site) = context.site.take() else { return };
    let Some(error) = site.diagnostic(context.operands) else {
        return context.error.iter_mut().for_each(|error| error.trace.extend(&site.frames));
    };
    context.raise(error);
}

extern "C" fn request(context: &mut Context<'_>, result: *mut u8, request: i64, operands: *const u8) -> bool {
    // SAFETY: lowering stores the operands of the request and reserves room for its result.
    let served = crate::routine::contain(|| unsafe { context.host.serve(request as u32, operands, result) });
    served.map_err(|error| context.raise(error)).is_ok()
}

/// # Safety
/// `frame` holds a count and then the live values of this poll of this function.
unsafe extern "C" fn tick(context: *mut Context<'_>, function: i64, point: i64, frame: *mut u64) -> Tick {
    // SAFETY: as the caller promises. The context is no longer borrowed when the continuation starts to use it.
    unsafe {
        *frame += 1;
        let asked = crate::routine::contain(|| Ok((*context).host.tick(function as u32, point as usize, *frame)));
        match asked.unwrap_or(None).map(|continuation| continuation(frame)) {
            None => Tick::Stay,
            Some(true) => Tick::Succeeded,
            Some(false) => Tick::Failed,
        }
    }
}

/// Only lowering calls these, so their signatures are not checked.
pub(crate) fn routines() -> Vec<Routine> {
    let internal = |name, address: *const ()| Routine {
        name,
        address: address as usize,
        params: Vec::new(),
        result: <() as Abi>::ty(),
        raises: false,
        changes: Changes::Session,
    };
    vec![internal("fault", fault as _), internal("request", request as _), internal("tick", tick as _)]
}

const _: () = {
    assert!(offset_of!(Context, interrupt) == jitpad_abi::Context::INTERRUPT as usize);
    assert!(offset_of!(Context, stack_limit) == jitpad_abi::Context::STACK_LIMIT as usize);
    assert!(offset_of!(Context, site) == jitpad_abi::Context::SITE as usize);
    assert!(offset_of!(Context, operands) == jitpad_abi::Context::OPERANDS as usize);
};
