//! The runtime library of compiled code: heap objects, strings, errors, threads, and the routines that work on them.
//!
//! To run compiled code, a host makes a [`Context`] and calls [`Context::run`]. A linker finds the routines that
//! `jitpad_abi` declares with [`routine_address`]. A host reads and builds compiled code's values as [`TypedValue`]s.
//!
//! Work belongs in a routine when it gains nothing from being inlined or specialised, since it then costs no compile
//! time. The rest of the library is in the prelude, where devices can use it too.
//!
//! Invariants:
//! - No safe function can be made to read freed or mistyped memory. [`Object`], [`Str`] and [`TypedValue`] borrow, and
//!   [`Owned`] and [`OwnedValue`] hold counts. A routine that trusts a raw pointer or a buffer's element type is
//!   `unsafe`.
//! - Nothing unwinds through compiled frames. A routine returns its error, and a panic becomes one.
//! - Objects belong to one thread, except during a parallel job, when their counts change atomically.

mod addresses;
mod allocation;
mod array;
mod background;
mod big;
mod binding;
mod buffer;
mod callbacks;
mod context;
mod error;
mod exception;
mod fft;
mod files;
mod float_flags;
mod foreign;
mod format;
mod generators;
mod globals;
mod hash_table;
mod hashing;
mod io;
mod linalg;
mod marker;
mod math;
mod memory;
mod object;
mod panics;
mod parallel;
mod parse;
mod random;
mod sampling;
mod state;
mod streams;
mod string;
#[cfg(test)]
mod testing;
mod value;

pub use addresses::routine_address;
pub use background::BackgroundTask;
pub use big::{big_int, new_big_int};
pub use context::{Context, Continuation, Entry, Host, OutputStream};
pub(crate) use error::Result;
pub use files::replace_file;
pub use float_flags::FloatFlags;
pub use format::numbers::format_scalar;
pub use globals::Slot;
pub use hashing::SaltedHashes;
pub use jitpad_numerics::random::{Pcg64, TwisterState};
pub use marker::CallSite;
pub use memory::require as require_memory;
pub use object::{
    Object, Owned, Shape, Snapshot, collect_cycles, live_objects, reachable, redirect, sharing_flag, with_atomic_counts,
};
pub use panics::catch_panic;
pub use parallel::{forget_threads, max_threads, with_own_core};
pub use sampling::{generator_state, new_generator};
pub use state::{Files, Generators, State};
pub use string::Str;
pub use value::{OwnedValue, TypedValue, decode_words, encode_words};
