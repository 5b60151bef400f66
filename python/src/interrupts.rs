//! Stops native code when Python has to run: for Ctrl-C, for another signal's handler, or for other threads.
//!
//! CPython's signal handler only sets a flag of its own. Ours is installed in front of it, calls it, and sets the
//! engine's flag too. `signal.signal` removes ours, and ipykernel calls that for each cell, so native calls keep
//! reinstalling it.

use std::ffi::c_int;
use std::sync::atomic::{AtomicBool, AtomicI64, AtomicU8, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use jitpad_ir::{Diagnostic, ErrorKind};
use pyo3::prelude::*;

const SIGNALS: [c_int; 6] = [libc::SIGINT, libc::SIGALRM, libc::SIGTERM, libc::SIGHUP, libc::SIGUSR1, libc::SIGUSR2];

static FLAG: OnceLock<Arc<AtomicBool>> = OnceLock::new();
/// CPython's handler, which is the same function for every signal.
static PYTHONS_HANDLER: AtomicUsize = AtomicUsize::new(0);
/// What the main thread is doing natively: nothing, a `CALL` or a `TRANSACTION`.
static WATCHED: AtomicU8 = AtomicU8::new(0);
const CALL: u8 = 1;
const TRANSACTION: u8 = 2;
/// Why the engine's interrupt flag has been set, with one bit for each cause.
static CAUSES: AtomicU8 = AtomicU8::new(0);
const CTRL_C: u8 = 1;
const OTHER_SIGNAL: u8 = 2;
const OVERDUE: u8 = 4;

/// The interrupt flag of the main thread's detached calls. The engine's own may be in use by another thread.
static DETACHED_FLAG: AtomicBool = AtomicBool::new(false);

pub fn set_flag(flag: Arc<AtomicBool>) {
    FLAG.get_or_init(|| flag);
}

fn stop(cause: u8) {
    CAUSES.fetch_or(cause, Ordering::Relaxed);
    if let Some(flag) = FLAG.get() {
        flag.store(true, Ordering::Relaxed);
    }
}

extern "C" fn handle(signal: c_int) {
    // SAFETY: this handler is installed only once CPython's address is known, and CPython's has this signature.
    let pythons =
        unsafe { std::mem::transmute::<usize, extern "C" fn(c_int)>(PYTHONS_HANDLER.load(Ordering::Relaxed)) };
    pythons(signal);
    DETACHED_FLAG.fetch_or(signal == libc::SIGINT, Ordering::Relaxed);
    match WATCHED.load(Ordering::Relaxed) {
        CALL | TRANSACTION if signal == libc::SIGINT => stop(CTRL_C),
        TRANSACTION => stop(OTHER_SIGNAL),
        _ => {}
    }
}

/// Installs our handler in front of CPython's, for each signal that CPython handles.
#[pyfunction]
pub fn watch_signals() {
    for signal in SIGNALS {
        // SAFETY: zeros are a valid `sigaction`, and `handle` only touches atomics and calls the handler that it
        // replaces.
        unsafe {
            let mut action: libc::sigaction = std::mem::zeroed();
            libc::sigaction(signal, std::ptr::null(), &raw mut action);
            if is_pythons(action.sa_sigaction) {
                action.sa_sigaction = handle as *const () as usize;
                libc::sigaction(signal, &raw const action, std::ptr::null_mut());
            }
        }
    }
}

/// Whether a handler is CPython's. That has no public name, but it is the only handler in the same binary as CPython's
/// API.
fn is_pythons(handler: usize) -> bool {
    let file_of = |address: usize| {
        // SAFETY: zeros are a valid `Dl_info`, and the address is only looked up.
        unsafe {
            let mut found: libc::Dl_info = std::mem::zeroed();
            libc::dladdr(std::ptr::with_exposed_provenance(address), &raw mut found);
            found.dli_fbase
        }
    };
    let is_unknown = PYTHONS_HANDLER.load(Ordering::Relaxed) == 0 && ![libc::SIG_DFL, libc::SIG_IGN].contains(&handler);
    if is_unknown && file_of(handler) == file_of(pyo3::ffi::PyErr_CheckSignals as *const () as usize) {
        PYTHONS_HANDLER.store(handler, Ordering::Relaxed);
    }
    handler != libc::SIG_DFL && handler == PYTHONS_HANDLER.load(Ordering::Relaxed)
}

/// The monotonic time in nanoseconds. It advances every few milliseconds, and costs a few nanoseconds to read.
fn coarse_time() -> i64 {
    let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: the call writes one `timespec`.
    unsafe { libc::clock_gettime(libc::CLOCK_MONOTONIC_COARSE, &raw mut time) };
    time.tv_sec * 1_000_000_000 + time.tv_nsec
}

/// Makes sure that our handler is installed, if this is the main thread. Python runs signal handlers only there.
#[inline]
fn watch_if_main_thread() -> bool {
    static LAST_INSTALLED: AtomicI64 = AtomicI64::new(0);
    thread_local! {
        // SAFETY: neither call has preconditions.
        static IS_MAIN: bool = unsafe { libc::gettid() == libc::getpid() };
    }
    let is_main = IS_MAIN.with(|&is_main| is_main);
    let now = coarse_time();
    if is_main && LAST_INSTALLED.load(Ordering::Relaxed) != now {
        LAST_INSTALLED.store(now, Ordering::Relaxed);
        watch_signals();
    }
    is_main
}

/// The flag that Ctrl-C sets for a detached call on this thread, cleared. Only the main thread has one.
pub fn detached_flag() -> Option<&'static AtomicBool> {
    watch_if_main_thread().then_some(&DETACHED_FLAG).inspect(|flag| flag.store(false, Ordering::Relaxed))
}

pub enum Activity {
    Call,
    /// A transaction, with the time after which it has to bail out, if there is one.
    Transaction(Option<Duration>),
}

/// While this lives, signals and deadlines interrupt the engine. Only the holder of the engine's lock may start one.
pub struct InterruptScope(());

impl InterruptScope {
    #[inline]
    pub fn start(watching: Activity) -> InterruptScope {
        if watch_if_main_thread() {
            WATCHED.store(if matches!(watching, Activity::Call) { CALL } else { TRANSACTION }, Ordering::Relaxed);
        }
        if let Activity::Transaction(Some(time_limit)) = watching {
            limit_transaction(time_limit);
        }
        InterruptScope(())
    }

    /// Why a finished transaction must not be committed: its deadline passed, or a signal came that is not an ordinary
    /// Ctrl-C.
    pub fn abort_reason(&self, py: Python<'_>, if_overdue: &'static str) -> Option<&'static str> {
        // These are C functions, so calling them does not run the pending signal handler.
        let has_default_handler = || -> PyResult<bool> {
            let signal = py.import("_signal")?;
            Ok(signal.call_method1("getsignal", (libc::SIGINT,))?.is(signal.getattr("default_int_handler")?))
        };
        match CAUSES.load(Ordering::Relaxed) {
            0 => None,
            causes if causes & OVERDUE != 0 => Some(if_overdue),
            CTRL_C if has_default_handler().unwrap_or(false) => None,
            _ => Some("a signal's handler had to run"),
        }
    }

    /// Ends the scope. Returns Python's exception if Ctrl-C stopped the code. If the code caught the interrupt,
    /// Python's pending signal is consumed.
    #[inline]
    pub fn finish(self, py: Python<'_>, error: Option<&Diagnostic>) -> Option<PyErr> {
        if error.is_none() && CAUSES.load(Ordering::Relaxed) == 0 {
            return None;
        }
        let is_stopped = error.is_some_and(|error| error.kind == ErrorKind::KeyboardInterrupt);
        let was_seen = is_stopped || FLAG.get().is_some_and(|flag| !flag.load(Ordering::Relaxed));
        let has_come = CAUSES.load(Ordering::Relaxed) & CTRL_C != 0;
        drop(self);
        (has_come && was_seen).then(|| py.check_signals().err()).flatten().filter(|_| is_stopped)
    }
}

impl Drop for InterruptScope {
    fn drop(&mut self) {
        WATCHED.store(0, Ordering::Relaxed);
        if DEADLINE.load(Ordering::Relaxed) != 0 {
            // The watchdog sets the flag only under this lock.
            let _watchdog = WATCHDOG.lock();
            DEADLINE.store(0, Ordering::Relaxed);
        }
        CAUSES.store(0, Ordering::Relaxed);
        if let Some(flag) = FLAG.get() {
            flag.store(false, Ordering::Relaxed);
        }
    }
}

/// The running transaction's deadline on the coarse clock. It is zero if there is none, and `QUIT` to end the watchdog.
static DEADLINE: AtomicI64 = AtomicI64::new(0);
const QUIT: i64 = -1;
static WATCHDOG: Mutex<Option<JoinHandle<()>>> = Mutex::new(None);

/// Makes the running transaction bail out after this long, unless it has an earlier deadline.
pub fn limit_transaction(time_limit: Duration) {
    const POLL_INTERVAL: Duration = Duration::from_millis(20);
    let watch = || {
        loop {
            match DEADLINE.load(Ordering::Relaxed) {
                QUIT => return,
                0 => thread::park(),
                _ => thread::park_timeout(POLL_INTERVAL),
            }
            let Ok(_watchdog) = WATCHDOG.try_lock() else { continue };
            if (1..coarse_time()).contains(&DEADLINE.load(Ordering::Relaxed)) {
                stop(OVERDUE);
            }
        }
    };
    let mut watchdog = WATCHDOG.lock().unwrap_or_else(PoisonError::into_inner);
    let deadline = coarse_time() + time_limit.as_nanos() as i64;
    if !(1..deadline).contains(&DEADLINE.load(Ordering::Relaxed)) {
        DEADLINE.store(deadline, Ordering::Relaxed);
    }
    match &*watchdog {
        Some(started) => started.thread().unpark(),
        None => *watchdog = thread::Builder::new().name("watchdog".into()).spawn(watch).ok(),
    }
}

/// Ends the watchdog's thread before a fork, since the child would not inherit it.
pub fn stop_watchdog() {
    if let Some(started) = WATCHDOG.lock().unwrap_or_else(PoisonError::into_inner).take() {
        DEADLINE.store(QUIT, Ordering::Relaxed);
        started.thread().unpark();
        _ = started.join();
        DEADLINE.store(0, Ordering::Relaxed);
    }
}
