//! The process's one engine, and the lock that lets one thread use it at a time.
//!
//! The engine and its objects are not thread-safe: counts are plain integers, and much is shared through `Rc`. So all
//! of it is reached through a [`Lock`], and what Python's objects hold of it is wrapped in a [`Guarded`].

use std::any::Any;
use std::cell::{Cell, OnceCell, UnsafeCell};
use std::marker::PhantomData;
use std::mem::ManuallyDrop;
use std::ops::{Deref, DerefMut};
use std::rc::Rc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use jitpad_ir::Type;
use jitpad_jit::{Engine, Instance, global_registry};
use jitpad_runtime::State;
use jitpad_session::Recall;
use libmimalloc_sys::{mi_collect, mi_option_arena_purge_immediate_size, mi_option_set_default};
use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use rustc_hash::FxHashMap;

use crate::interrupts;
use crate::namespace::World;

pub struct Host {
    pub engine: Engine,
    pub state: State,
    pub world: Rc<World>,
    pub recall: Recall,
    /// The code that builds the hash table of a copied dict or set, by its type and whether it is speculative.
    pub indexers: FxHashMap<(Type, bool), Instance>,
    /// Room for the snapshots of arrays, which is kept since fresh pages cost more than the copy.
    pub snapshots: Vec<u8>,
}

/// Lets a value that is not thread-safe be named from any thread.
#[repr(transparent)]
pub struct Unshared<T>(pub T);

// SAFETY: each use keeps the value to the thread that holds the lock.
unsafe impl<T> Send for Unshared<T> {}
// SAFETY: likewise.
unsafe impl<T> Sync for Unshared<T> {}

static HOST: Unshared<OnceCell<UnsafeCell<Host>>> = Unshared(OnceCell::new());
/// The thread that holds the lock, or zero.
static OWNER: AtomicUsize = AtomicUsize::new(0);
/// What Python dropped while the lock was held, for the holder to drop.
static DROPPED: Mutex<Vec<Unshared<Box<dyn Any>>>> = Mutex::new(Vec::new());
static HAS_DROPPED: AtomicBool = AtomicBool::new(false);

/// A freed block of this size goes back to the system at once. mimalloc's own limit, 32 MiB, is small for an array.
const KEPT_KIBIBYTES: libc::c_long = 1 << 20;

pub fn this_thread() -> usize {
    // SAFETY: it has no preconditions.
    unsafe { libc::pthread_self() as usize }
}

impl Host {
    fn new() -> Host {
        // SAFETY: it changes only when freed memory is returned.
        unsafe { mi_option_set_default(mi_option_arena_purge_immediate_size, KEPT_KIBIBYTES) };
        let world = Rc::<World>::default();
        let engine = Engine::new(global_registry(), world.clone(), Rc::default());
        interrupts::set_flag(engine.interrupt().clone());
        Host {
            engine,
            state: State::default(),
            world,
            recall: Recall::default(),
            indexers: FxHashMap::default(),
            snapshots: Vec::new(),
        }
    }
}

/// The right to use the [`Host`].
pub struct Lock(PhantomData<*mut Host>);

impl Lock {
    pub fn try_take() -> Option<Lock> {
        OWNER.compare_exchange(0, this_thread(), Ordering::Acquire, Ordering::Relaxed).ok().map(|_| Lock(PhantomData))
    }

    /// Lets other threads run while it waits.
    pub fn take(py: Python<'_>) -> PyResult<Lock> {
        const NAP: Duration = Duration::from_micros(200);
        loop {
            match Lock::try_take() {
                Some(lock) => return Ok(lock),
                None if OWNER.load(Ordering::Relaxed) == this_thread() => {
                    return Err(PyRuntimeError::new_err(
                        "compiled code cannot be called while jitpad is compiling or running",
                    ));
                }
                None => py.detach(|| std::thread::sleep(NAP)),
            }
            py.check_signals()?;
        }
    }
}

impl Deref for Lock {
    type Target = Host;

    fn deref(&self) -> &Host {
        // SAFETY: there is one lock at a time, and this borrows it.
        unsafe { &*HOST.0.get_or_init(|| Host::new().into()).get() }
    }
}

impl DerefMut for Lock {
    fn deref_mut(&mut self) -> &mut Host {
        // SAFETY: likewise.
        unsafe { &mut *HOST.0.get_or_init(|| Host::new().into()).get() }
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        while HAS_DROPPED.load(Ordering::Relaxed) && HAS_DROPPED.swap(false, Ordering::Acquire) {
            let dropped = std::mem::take(&mut *DROPPED.lock().unwrap_or_else(PoisonError::into_inner));
            drop(dropped);
        }
        OWNER.store(0, Ordering::Release);
    }
}

/// A part of the engine that a Python object holds. Any thread may drop it.
pub struct Guarded<T: 'static>(Unshared<ManuallyDrop<T>>);

impl<T> Guarded<T> {
    pub fn new(value: T) -> Guarded<T> {
        Guarded(Unshared(ManuallyDrop::new(value)))
    }

    /// The argument shows that this thread holds the lock.
    pub fn get<'a>(&'a self, _: &World) -> &'a T {
        &self.0.0
    }
}

impl<T> Drop for Guarded<T> {
    fn drop(&mut self) {
        // SAFETY: the field is not used again.
        let value = unsafe { ManuallyDrop::take(&mut self.0.0) };
        match Lock::try_take() {
            Some(_lock) => drop(value),
            None => {
                DROPPED.lock().unwrap_or_else(PoisonError::into_inner).push(Unshared(Box::new(value)));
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

/// Reads the parts of the library that nearly every compilation needs, so that the first does not wait for that.
#[pyfunction]
pub fn warm_up(py: Python<'_>) -> PyResult<()> {
    let compiler = &mut Lock::take(py)?.engine.compiler;
    crate::functions::on_large_stack(|| {
        for (module, name) in [("builtins", "len"), ("_hosted", "part"), ("numpy", "zeros")] {
            _ = compiler.library_value(module, name);
        }
    });
    Ok(())
}

/// Gives the memory that was kept for reuse back to the system.
#[pyfunction]
pub fn tidy() {
    if let Some(mut host) = Lock::try_take() {
        host.snapshots = Vec::new();
        // SAFETY: any thread may call it, and it touches only free memory.
        unsafe { mi_collect(false) };
    }
}

thread_local! {
    static FORKING: Cell<Option<Lock>> = const { Cell::new(None) };
}

/// Brings the engine to rest, so that the child gets it whole.
#[pyfunction]
pub fn before_fork(py: Python<'_>) -> PyResult<()> {
    let mut host = Lock::take(py)?;
    host.engine.stop_threads();
    interrupts::stop_watchdog();
    FORKING.set(Some(host));
    Ok(())
}

#[pyfunction]
pub fn after_fork() {
    crate::frames::forget_main_thread();
    FORKING.take();
}

/// Waits for LLVM, whose destructors must not run while it is at work.
#[pyfunction]
pub fn shut_down() {
    if let Some(mut host) = Lock::try_take() {
        host.engine.stop_threads();
    }
}
