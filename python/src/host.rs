//! The process's one engine and the state around it, which are reached only through a [`Lock`].

use std::cell::{Cell, OnceCell, UnsafeCell};
use std::ops::{Deref, DerefMut};
use std::rc::Rc;
use std::sync::{Arc, Mutex, PoisonError};

use jitpad_compiler::Footprint;
use jitpad_compiler::Library as _;
use jitpad_ir::{Diagnostic, MessageForm, Type};
use jitpad_jit::errors::present;
use jitpad_jit::{Engine, Instance, global_registry};
use jitpad_runtime::State;
use jitpad_session::CellHistory;
use libmimalloc_sys::{mi_collect, mi_option_arena_purge_immediate_size, mi_option_set_default};
use pyo3::prelude::*;
use rustc_hash::FxHashMap;

use crate::interop::Interop;
use crate::loaded::SharedSlots;
use crate::lock::{AssertSendSync, LockGuard};
use crate::namespace::PythonNamespace;
use crate::{bridge, interrupts};

pub struct Host {
    pub engine: Engine,
    /// The state of the thread that holds the lock. As in Numba, each has its own random streams and thread count.
    pub state: State,
    /// Where `state` goes when another thread takes the lock.
    state_home: StateHome,
    pub shared_slots: SharedSlots,
    pub interop: Rc<Interop>,
    pub cell_history: CellHistory,
    /// The code that builds the hash table of a copied dict or set, keyed by its type and by whether the call is
    /// speculative.
    pub indexers: FxHashMap<(Type, bool), (Instance, Footprint)>,
    /// The buffer for snapshots of arrays. It is reused, since touching fresh pages costs more than the copy.
    pub snapshots: Vec<u8>,
}

type StateHome = Arc<Mutex<AssertSendSync<State>>>;

fn new_state_home() -> StateHome {
    Arc::new(Mutex::new(AssertSendSync(State::default())))
}

static HOST: AssertSendSync<OnceCell<UnsafeCell<Host>>> = AssertSendSync(OnceCell::new());

/// The size from which a freed block goes back to the system at once. mimalloc's default, 32 MiB, is small for an
/// array.
const KEPT_KIBIBYTES: libc::c_long = 1 << 20;

impl Host {
    fn new() -> Host {
        // SAFETY: the option affects only when freed memory is returned to the system.
        unsafe { mi_option_set_default(mi_option_arena_purge_immediate_size, KEPT_KIBIBYTES) };
        Python::attach(crate::border::adopt_hashes);
        let interop = Rc::<Interop>::default();
        let engine = Engine::new(global_registry(), Rc::new(PythonNamespace(interop.clone())), Rc::default());
        interrupts::set_flag(engine.interrupt().clone());
        Host {
            engine,
            state: State::default(),
            state_home: new_state_home(),
            shared_slots: SharedSlots::default(),
            interop,
            cell_history: CellHistory::default(),
            indexers: FxHashMap::default(),
            snapshots: Vec::new(),
        }
    }

    /// Makes `state` this thread's.
    #[inline]
    fn use_own_state(&mut self) {
        thread_local! {
            static HOME: StateHome = new_state_home();
        }
        _ = HOME.try_with(|own| {
            if !Arc::ptr_eq(own, &self.state_home) {
                for home in [&std::mem::replace(&mut self.state_home, own.clone()), own] {
                    std::mem::swap(&mut self.state, &mut home.lock().unwrap_or_else(PoisonError::into_inner).0);
                }
            }
        });
    }

    /// The Python exception for a diagnostic.
    pub fn exception(&self, py: Python<'_>, error: Diagnostic) -> PyErr {
        // The class of a stand-in has its address in its name. An instance of any other is never raised from here.
        let own = error.class.filter(|class| class.contains(' '));
        self.exception_of_class(py, own.map_or(error.kind.into(), |class| class.as_str()), error)
    }

    pub fn exception_of_class(&self, py: Python<'_>, class: &str, error: Diagnostic) -> PyErr {
        if let Some(original) = self.interop.unstash(&error) {
            return original;
        }
        let form = match error.form {
            MessageForm::Text | MessageForm::Paraphrase => "text",
            MessageForm::Shown => "shown",
            MessageForm::Many => "many",
            MessageForm::Empty => "empty",
        };
        let error = present(error, &self.engine.compiler.sources);
        let frames: Vec<_> = error.frames.into_iter().map(|it| (it.file, it.line, it.function)).collect();
        bridge::ask(py, "exception", (class, error.message, form, error.hint, frames))
            .map_or_else(|it| it, PyErr::from_value)
    }
}

/// Exclusive access to the [`Host`].
pub struct Lock {
    guard: LockGuard,
}

impl Lock {
    #[inline]
    fn new(guard: LockGuard) -> Lock {
        let mut lock = Lock { guard };
        lock.use_own_state();
        lock
    }

    /// Runs `work` without the lock, and then waits for it again. `work` must use nothing that the lock protects.
    pub fn unlocked<T>(&mut self, py: Python<'_>, work: impl FnOnce() -> T) -> T {
        let result = self.guard.unlocked(py, work);
        self.use_own_state();
        self.interop.refresh();
        result
    }

    #[inline]
    pub fn try_take() -> Option<Lock> {
        LockGuard::try_take().map(Lock::new)
    }

    /// Waits for the lock, and lets other Python threads run meanwhile.
    #[inline]
    pub fn take(py: Python<'_>) -> PyResult<Lock> {
        LockGuard::take(py).map(Lock::new)
    }
}

impl Deref for Lock {
    type Target = Host;

    fn deref(&self) -> &Host {
        // SAFETY: only one `Lock` exists at a time, and the result borrows it.
        unsafe { &*HOST.0.get_or_init(|| Host::new().into()).get() }
    }
}

impl DerefMut for Lock {
    fn deref_mut(&mut self) -> &mut Host {
        // SAFETY: only one `Lock` exists at a time, and the result borrows it exclusively.
        unsafe { &mut *HOST.0.get_or_init(|| Host::new().into()).get() }
    }
}

/// Loads the parts of the library that nearly every compilation needs, so that the first compilation need not wait for
/// them.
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
        // SAFETY: any thread may call `mi_collect`, which touches only free memory.
        unsafe { mi_collect(false) };
    }
}

thread_local! {
    static FORKING: Cell<Option<Lock>> = const { Cell::new(None) };
}

/// Takes the lock and stops the engine's threads, so that a forked child gets a consistent engine.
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

#[pyfunction]
pub fn after_fork_in_child() {
    jitpad_runtime::forget_threads();
    if let Some(mut host) = FORKING.take() {
        host.shared_slots.forget_other_threads();
        host.state.unseed();
    }
    after_fork();
}

/// Stops background compilations, because LLVM's destructors must not run while it is compiling.
#[pyfunction]
pub fn shut_down() {
    if let Some(mut host) = Lock::try_take() {
        host.engine.shut_down();
    }
}
