//! Takes a sample of what one thread is executing, from a signal handler on that thread.

use std::ffi::{c_int, c_void};
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicPtr, AtomicUsize};
use std::sync::{Mutex, MutexGuard, PoisonError};

use jitpad_runtime::CallSite;

/// It is ignored by default, so one that arrives after the handler has gone does no harm.
const SIGNAL: c_int = libc::SIGURG;
/// Enough to reach the return address from inside a math function.
const STACK_WORDS: usize = 48;

static INSTRUCTION: AtomicUsize = AtomicUsize::new(0);
static STACK: [AtomicUsize; STACK_WORDS] = [const { AtomicUsize::new(0) }; _];
static SITE: AtomicPtr<CallSite> = AtomicPtr::new(std::ptr::null_mut());
static IS_READY: AtomicBool = AtomicBool::new(false);

pub struct Sample {
    pub instruction: usize,
    /// The words at the top of the stack, the newest first.
    pub stack: [usize; STACK_WORDS],
    pub site: Option<&'static CallSite>,
}

extern "C" fn handle(_: c_int, _: *mut libc::siginfo_t, context: *mut c_void) {
    if IS_READY.load(Acquire) {
        return;
    }
    // SAFETY: a handler with `SA_SIGINFO` is given the interrupted thread's context.
    let registers = unsafe { &(*context.cast::<libc::ucontext_t>()).uc_mcontext.gregs };
    INSTRUCTION.store(registers[libc::REG_RIP as usize] as usize, Relaxed);
    let top = std::ptr::with_exposed_provenance::<usize>(registers[libc::REG_RSP as usize] as usize);
    for (index, word) in STACK.iter().enumerate() {
        // SAFETY: the frames of the engine's callers take more of the stack than this, so it is mapped.
        word.store(unsafe { top.add(index).read_volatile() }, Relaxed);
    }
    SITE.store(CallSite::current().map_or(std::ptr::null(), std::ptr::from_ref).cast_mut(), Relaxed);
    IS_READY.store(true, Release);
}

/// Keeps the handler installed. The process has one at a time.
pub struct Handler {
    previous: libc::sigaction,
    _turn: MutexGuard<'static, ()>,
}

/// The thread that installed a [`Handler`].
#[derive(Clone, Copy)]
pub struct Subject {
    process: libc::pid_t,
    thread: libc::pid_t,
}

impl Handler {
    pub fn install() -> (Handler, Subject) {
        static TURN: Mutex<()> = Mutex::new(());
        let _turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
        // The first access to a thread's variables may allocate, which a handler must not do.
        CallSite::current();
        IS_READY.store(false, Release);
        // SAFETY: zeros are a valid `sigaction`, and the handler only reads its thread's state and stores to atomics.
        unsafe {
            let mut action: libc::sigaction = std::mem::zeroed();
            let mut previous = action;
            action.sa_sigaction = handle as *const () as usize;
            action.sa_flags = libc::SA_SIGINFO | libc::SA_RESTART;
            libc::sigaction(SIGNAL, &raw const action, &raw mut previous);
            (Handler { previous, _turn }, Subject { process: libc::getpid(), thread: libc::gettid() })
        }
    }
}

impl Drop for Handler {
    fn drop(&mut self) {
        // SAFETY: this is the action that the signal had.
        unsafe { libc::sigaction(SIGNAL, &raw const self.previous, std::ptr::null_mut()) };
    }
}

impl Subject {
    /// Asks for a sample, which [`take_sample`] returns once the thread has had the signal.
    pub fn request_sample(self) {
        // SAFETY: the call only sends a signal, and fails if the thread has gone.
        unsafe { libc::syscall(libc::SYS_tgkill, self.process, self.thread, SIGNAL) };
    }
}

pub fn take_sample() -> Option<Sample> {
    IS_READY.load(Acquire).then(|| {
        // SAFETY: the handler has stored null or a `&'static CallSite`.
        let site = unsafe { SITE.load(Relaxed).as_ref() };
        let sample =
            Sample { instruction: INSTRUCTION.load(Relaxed), stack: STACK.each_ref().map(|it| it.load(Relaxed)), site };
        IS_READY.store(false, Release);
        sample
    })
}
