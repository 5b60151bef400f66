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
mod figure;
mod scale;

use std::sync::atomic::AtomicBool;

pub use arguments::{Arguments, Array, Value};
pub use calls::Answer;

use crate::figure::Figure;

/// Identifies a figure, an axes or a series. Handles are never reused, and 0 means the current figure or axes.
pub type Handle = u64;

/// The state that pyplot keeps between calls.
#[derive(Default)]
pub struct Pyplot {
    /// The last open figure is the current one.
    figures: Vec<Figure>,
    last_handle: Handle,
}

pub struct Picture {
    pub png: Vec<u8>,
    /// The width and height in pixels.
    pub size: (u32, u32),
}

#[derive(Debug, PartialEq, Eq)]
pub enum Error {
    /// A mistake for which matplotlib raises a `TypeError` too. `Value` is the same for `ValueError`.
    Type(String),
    Value(String),
    /// A call that matplotlib may accept, but this crate does not implement.
    Unsupported(String),
    Interrupted,
}

type Result<T = ()> = std::result::Result<T, Error>;

impl Pyplot {
    /// Closes every open figure, and draws those that have any axes.
    pub fn show(&mut self, interrupt: &AtomicBool) -> Result<Vec<Picture>> {
        let mut shown: Vec<&mut Figure> = self.figures.iter_mut().filter(|figure| figure.is_open).collect();
        for figure in shown.iter_mut() {
            figure.is_open = false;
        }
        shown.retain(|figure| !figure.axes.is_empty());
        shown.iter().map(|figure| draw::picture(figure, figure.dpi, interrupt)).collect()
    }

    pub fn clear(&mut self) {
        self.figures.clear();
    }

    /// Frees the closed figures, except those that one of `handles` refers to.
    pub fn keep_only(&mut self, handles: &[Handle]) {
        self.figures.retain(|figure| figure.is_open || handles.iter().any(|&handle| figure.has(handle)));
    }
}
