//! The common part of `matplotlib.pyplot`. Calls come in by name, with Python's arguments, and figures go out as PNG.
//!
//! Binding the arguments here keeps the prelude's part small, so a plot costs little compile time. Whatever a call does
//! not use is an error, and never ignored.
//!
//! The drawing is done on `tiny-skia`. `plotters` works in whole pixels, and moves a point outside the limits to the
//! edge instead of clipping its line, which would show data that is not there.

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

/// Names a figure, an axes or a series. No two ever have the same, and 0 stands for the current one.
pub type Handle = u64;

/// What pyplot keeps between calls.
#[derive(Default)]
pub struct Pyplot {
    /// The last that is open is the current one.
    figures: Vec<Figure>,
    last_handle: Handle,
}

pub struct Picture {
    pub png: Vec<u8>,
    /// In pixels.
    pub size: (u32, u32),
}

#[derive(Debug, PartialEq, Eq)]
pub enum Error {
    /// matplotlib raises a `TypeError` or a `ValueError` too.
    Type(String),
    Value(String),
    /// matplotlib may well accept it.
    Unsupported(String),
    Interrupted,
}

type Result<T = ()> = std::result::Result<T, Error>;

impl Pyplot {
    /// Closes every open figure, and draws those that have anything in them.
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

    /// Frees the closed figures, except those that one of these handles leads to.
    pub fn keep_only(&mut self, handles: &[Handle]) {
        self.figures.retain(|figure| figure.is_open || handles.iter().any(|&handle| figure.has(handle)));
    }
}
