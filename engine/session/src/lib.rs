//! Runs cells and yields their outputs as data. This is jitpad as a library: the terminal and the Jupyter kernel are
//! thin shells around a [`Session`].
//!
//! ```
//! use jitpad_session::{Output, Session};
//!
//! let mut session = Session::new();
//! session.eval("def twice(x):\n    return 2 * x").unwrap();
//! assert_eq!(session.eval("twice(21)").unwrap(), [Output::Value("42".into())]);
//! ```
//!
//! A session can be extended with passes ([`Session::add_pass`]), pipelines ([`Session::set_pipelines`]), targets
//! ([`Session::add_target`]), overloads ([`Session::add_overload`]), and backends and devices
//! ([`Session::with_registry`]).
//!
//! The commands see only the [`Workspace`] trait, so the Python package runs the same ones with [`run_file`].
//!
//! Invariants:
//! - The crate knows nothing of terminals, sockets or JSON. All that a cell shows goes to a [`Sink`].
//! - A panic costs one cell: it becomes an `InternalError`, and the variables survive.
//! - Top-level statements are compiled and run one at a time, so a global may change its type between them.

mod cell;
mod cell_history;
mod commands;
mod completion;
mod conversion;
mod describe;
mod environment;
mod executor;
mod figures;
mod globals;
mod input;
mod migration;
mod pyplot_signatures;
mod replay;
mod runner;
mod session;
mod source;
mod workspace;

pub use cell::{Completeness, Segment, completeness, segments};
pub use cell_history::CellHistory;
pub use completion::{Completions, complete_command};
pub use input::Input;
pub use jitpad_jit::{STACK_BYTES, Sink, global_registry, register_globally};
pub use jitpad_output::{Dump, Entry, Error, Frame, Graph, Node, Output, Passes, Stream, Table};
pub use jitpad_runtime::live_objects;
pub use jitpad_targets::target_override;
pub use runner::{keep_cell, run_file};
pub use session::{Outcome, Session};
pub use source::{normalized, read_source};
pub use workspace::{HostProfile, Workspace};
pub use {jitpad_compiler as compiler, jitpad_ir as ir, jitpad_output as output};
pub use {jitpad_device as devices, jitpad_pass as pass, jitpad_targets as targets};
