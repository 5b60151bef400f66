//! Stops a compiling thread for good, so that the process need not wait for it in order to exit.
//!
//! LLVM cannot be cancelled, and must not be running when its static destructors do. So the thread gets a signal whose
//! handler never returns. It is sent again for as long as it finds the thread elsewhere, such as inside `malloc`.

use std::ffi::{c_int, c_void};
use std::ops::Range;
use std::os::unix::thread::JoinHandleExt;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::sync::{Mutex, PoisonError};
use std::thread::JoinHandle;
use std::time::Duration;

static STOPPABLE: [AtomicUsize; 2] = [const { AtomicUsize::new(0) }; 2];
static IS_PARKED: AtomicBool = AtomicBool::new(false);

extern "C" fn handle(_: c_int, _: *mut libc::siginfo_t, context: *mut c_void) {
    // SAFETY: a handler with `SA_SIGINFO` is given the interrupted thread's context.
    let address = unsafe { (*context.cast::<libc::ucontext_t>()).uc_mcontext.gregs[libc::REG_RIP as usize] } as usize;
    if (STOPPABLE[0].load(SeqCst)..STOPPABLE[1].load(SeqCst)).contains(&address) {
        IS_PARKED.store(true, SeqCst);
        loop {
            // SAFETY: `pause` has no preconditions, and may be called in a signal handler.
            unsafe { libc::pause() };
        }
    }
}

/// Returns once the thread has ended, or has been stopped at an address in `stoppable`. All that it owns is leaked.
pub fn park<T>(thread: JoinHandle<T>, stoppable: Range<usize>) {
    static TURN: Mutex<()> = Mutex::new(());
    let _turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
    STOPPABLE[0].store(stoppable.start, SeqCst);
    STOPPABLE[1].store(stoppable.end, SeqCst);
    IS_PARKED.store(false, SeqCst);
    // SAFETY: zeros are a valid `sigaction`, and the handler touches only atomics.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        action.sa_sigaction = handle as *const () as usize;
        action.sa_flags = libc::SA_SIGINFO | libc::SA_RESTART;
        // A parked thread must not take the process's signals.
        libc::sigfillset(&raw mut action.sa_mask);
        libc::sigaction(libc::SIGRTMAX(), &raw const action, std::ptr::null_mut());
    }
    while !IS_PARKED.load(SeqCst) && !thread.is_finished() {
        // SAFETY: the thread has not been joined or detached, so its id is valid.
        unsafe { libc::pthread_kill(thread.as_pthread_t(), libc::SIGRTMAX()) };
        std::thread::sleep(Duration::from_micros(100));
    }
    if !IS_PARKED.load(SeqCst) {
        _ = thread.join();
    }
}
