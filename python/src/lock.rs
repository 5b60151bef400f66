//! The lock that lets one thread at a time use the engine.
//!
//! The engine and its objects are not thread-safe: counts are plain integers, and much is shared through `Rc`. So
//! whatever a Python object holds of the engine is wrapped in a [`Guarded`], which is only used and dropped under the
//! lock.

use std::any::Any;
use std::marker::PhantomData;
use std::mem::ManuallyDrop;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;

/// Marks a value that is not thread-safe as `Send` and `Sync`. Only the thread that holds the lock may use it.
#[repr(transparent)]
pub struct AssertSendSync<T>(pub T);

// SAFETY: every user of this type confines the value to the thread that holds the lock.
unsafe impl<T> Send for AssertSendSync<T> {}

// SAFETY: as for `Send`.
unsafe impl<T> Sync for AssertSendSync<T> {}

/// The thread that holds the lock, or zero.
static OWNER: AtomicUsize = AtomicUsize::new(0);

/// The values that Python dropped while the lock was held. The holder drops them when it releases the lock.
static DROPPED: Mutex<Vec<AssertSendSync<Box<dyn Any>>>> = Mutex::new(Vec::new());

static HAS_DROPPED: AtomicBool = AtomicBool::new(false);

fn this_thread() -> usize {
    // SAFETY: `pthread_self` has no preconditions.
    unsafe { libc::pthread_self() as usize }
}

/// Lets other threads run for a moment, before something is tried again.
pub fn pause(py: Python<'_>) {
    py.detach(|| std::thread::sleep(Duration::from_micros(200)));
}

/// Holds the lock until it is dropped.
pub struct LockGuard(PhantomData<*mut ()>);

/// Evidence that this thread holds the lock. The only value is part of the state that the lock protects.
#[derive(Default)]
pub struct Locked(PhantomData<*mut ()>);

impl LockGuard {
    pub fn try_take() -> Option<LockGuard> {
        OWNER
            .compare_exchange(0, this_thread(), Ordering::Acquire, Ordering::Relaxed)
            .ok()
            .map(|_| LockGuard(PhantomData))
    }

    /// Runs `work` without the lock, and then waits for it again. `work` must use nothing that the lock protects.
    pub fn unlocked<T>(&mut self, py: Python<'_>, work: impl FnOnce() -> T) -> T {
        struct Retake<'py>(Python<'py>);
        impl Drop for Retake<'_> {
            fn drop(&mut self) {
                while LockGuard::try_take().map(std::mem::forget).is_none() {
                    pause(self.0);
                }
            }
        }
        drop(LockGuard(PhantomData));
        let _retake = Retake(py);
        work()
    }

    /// Waits for the lock, and lets other Python threads run meanwhile.
    pub fn take(py: Python<'_>) -> PyResult<LockGuard> {
        loop {
            match LockGuard::try_take() {
                Some(lock) => return Ok(lock),
                None if OWNER.load(Ordering::Relaxed) == this_thread() => {
                    return Err(PyRuntimeError::new_err(
                        "compiled code cannot be called while jitpad is compiling or running",
                    ));
                }
                None => pause(py),
            }
            py.check_signals()?;
        }
    }
}

impl Drop for LockGuard {
    fn drop(&mut self) {
        while HAS_DROPPED.load(Ordering::Relaxed) && HAS_DROPPED.swap(false, Ordering::Acquire) {
            let dropped = std::mem::take(&mut *DROPPED.lock().unwrap_or_else(PoisonError::into_inner));
            drop(dropped);
        }
        OWNER.store(0, Ordering::Release);
    }
}

/// A part of the engine that a Python object holds. Any thread may drop it.
pub struct Guarded<T: 'static>(AssertSendSync<ManuallyDrop<T>>);

impl<T> Guarded<T> {
    pub fn new(value: T) -> Guarded<T> {
        Guarded(AssertSendSync(ManuallyDrop::new(value)))
    }

    /// Borrows the value. The argument is evidence that this thread holds the lock.
    pub fn get<'a>(&'a self, _: &Locked) -> &'a T {
        &self.0.0
    }
}

impl<T> Drop for Guarded<T> {
    fn drop(&mut self) {
        // SAFETY: the field is not used again.
        let value = unsafe { ManuallyDrop::take(&mut self.0.0) };
        match LockGuard::try_take() {
            Some(_lock) => drop(value),
            None => {
                DROPPED.lock().unwrap_or_else(PoisonError::into_inner).push(AssertSendSync(Box::new(value)));
                HAS_DROPPED.store(true, Ordering::Release);
            }
        }
    }
}

/// Whether some thread is compiling or running native code.
#[pyfunction]
pub fn is_busy() -> bool {
    OWNER.load(Ordering::Relaxed) != 0
}
