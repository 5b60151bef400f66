//! The outputs of a cell as plain data, and their rendering as text and HTML.
//!
//! The entry point is [`Output`]. The session creates these values, and front ends only render them: as plain text
//! ([`Display`](std::fmt::Display)), for a terminal ([`Output::styled`]) or as HTML ([`Output::to_html`]).
//!
//! Invariants:
//!
//! - No text form ends in a line break, except that [`Output::Text`] is passed through as printed.
//! - The HTML forms escape all text, and use only inline styles.
//! - This crate depends on no other part of the engine.

mod diff;
mod error;
mod highlight;
mod html;
mod listing;
mod output;
mod passes;
mod progress;
mod python;
mod table;
mod text;
mod traceback;
mod truncate;

pub use error::{Error, Frame};
pub use listing::{Dump, Graph, Node, SourceLine};
pub use output::{Array, Output, Picture, Stream};
pub use passes::{PassRun, Passes, format_duration};
pub use progress::{BarState, Progress};
pub use table::{Entry, Table, Tone};
pub use text::Style;
pub use truncate::truncate;
