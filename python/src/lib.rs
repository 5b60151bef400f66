//! `jitpad._native`: the engine inside CPython.
//!
//! The Python package decides what to compile and when. This module does what has to be fast or has to touch the
//! engine: it finds the [types](observe) of Python's values, carries the values across the [border], keeps the
//! compiled variants of each [site], and runs them as plain [calls](call) or as [transactions](transaction).
//!
//! The entry points are the classes and functions that the `_native` module below exports.
//!
//! Invariants:
//! - There is one engine in the process, and only the thread that holds the [lock] uses it or any native object.
//!   The exception is a [detached] call, which runs without the lock.
//! - All the views of one NumPy array cross with the same owner, since compiled code assumes that others do not
//!   overlap.
//! - A transaction either commits all of its effects or leaves no trace.

mod border;
mod bridge;
mod call;
mod callback;
mod classes;
mod counterparts;
mod decorated;
mod detached;
mod dispatcher;
mod entry;
mod errors;
mod expression;
mod frames;
mod functions;
mod held_output;
mod host;
mod importer;
mod inspection;
mod interop;
mod interrupts;
mod library;
mod loaded;
mod lock;
mod namespace;
mod observe;
mod observe_instances;
mod overloads;
mod passes;
mod proxy;
mod random;
mod settings;
mod shortcut;
mod site;
mod transaction;
mod ufunc;
mod workbench;

use pyo3::prelude::*;

/// The allocator for this module's own memory only. The process keeps its `malloc`.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

#[pymodule(gil_used = true)]
mod _native {
    #[pymodule_init]
    fn init(module: &pyo3::Bound<'_, pyo3::types::PyModule>) -> pyo3::PyResult<()> {
        crate::border::check_sets(module.py())
    }

    #[pymodule_export]
    #[allow(non_upper_case_globals, reason = "Python's name for it")]
    const __version__: &str = env!("CARGO_PKG_VERSION");

    #[pymodule_export]
    use crate::callback::Callback;
    #[pymodule_export]
    use crate::dispatcher::Dispatcher;
    #[pymodule_export]
    use crate::errors::Reason;
    #[pymodule_export]
    use crate::expression::{Compilation, Expression};
    #[pymodule_export]
    use crate::frames::{
        advance_frame_index, call_soon, frame_function, frame_slot, learn_frame_layout, main_threads_functions,
    };
    #[pymodule_export]
    use crate::held_output::take_held_output;
    #[pymodule_export]
    use crate::host::{after_fork, after_fork_in_child, before_fork, shut_down, tidy, warm_up};
    #[pymodule_export]
    use crate::importer::Importer;
    #[pymodule_export]
    use crate::inspection::{inspect, kernel_signatures, llvm_times, pass_times, signatures};
    #[pymodule_export]
    use crate::interrupts::watch_signals;
    #[pymodule_export]
    use crate::library::{define_loop, library_modules, library_names, library_value, type_of};
    #[pymodule_export]
    use crate::lock::is_busy;
    #[pymodule_export]
    use crate::observe::Sketch;
    #[pymodule_export]
    use crate::overloads::add_overload;
    #[pymodule_export]
    use crate::passes::{IrFunction, Pipeline, add_pass, add_target, define_edited, editable_ir, set_pipelines};
    #[pymodule_export]
    use crate::proxy::Proxy;
    #[pymodule_export]
    use crate::settings::{TargetOverride, end_cell, settings};
    #[pymodule_export]
    use crate::transaction::{OtherThreads, Outcome};
    #[pymodule_export]
    use crate::ufunc::make_ufunc;
    #[pymodule_export]
    use crate::workbench::{commands_in, complete_command, host_seconds, keep_cell, main, run_command};
}
