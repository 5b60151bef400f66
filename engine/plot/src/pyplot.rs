//! The set of figures, and their lifetimes. The `calls` module adds the method that dispatches pyplot's calls.

use std::sync::atomic::AtomicBool;

use crate::figure::Figure;
use crate::{Handle, Picture, Result, draw};

/// The state that pyplot keeps between calls.
#[derive(Default)]
pub struct Pyplot {
    /// The last open figure is the current one.
    pub(crate) figures: Vec<Figure>,
    pub(crate) last_handle: Handle,
}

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
    pub fn retain_reachable(&mut self, handles: &[Handle]) {
        self.figures.retain(|figure| figure.is_open || handles.iter().any(|&handle| figure.has(handle)));
    }
}
