//! The common part of `matplotlib.pyplot`, for standalone sessions.
//!
//! The entry point is [`Pyplot::call`], which takes a function's name and Python's arguments. Figures come out as PNG.
//! Binding the arguments here keeps the prelude's part small, so a plot costs little compile time.
//!
//! Invariants:
//!
//! - An argument that a call does not use is an error. It is never silently ignored.
//! - This crate does no I/O, and depends on no other part of the engine.
//!
//! Drawing uses `tiny-skia`. `plotters` works in whole pixels, and moves an out-of-range point to the edge instead of
//! clipping its line, which would show data that is not there.

mod arguments;
mod calls;
mod color;
mod draw;
mod error;
mod figure;
mod pyplot;
mod scale;
mod value;

pub use arguments::Arguments;
pub use calls::CallResult;
pub use draw::Picture;
pub use error::Error;
pub(crate) use error::Result;
pub use pyplot::Pyplot;
pub use value::{Array, Handle, Value};
