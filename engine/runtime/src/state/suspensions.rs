//! Tracks the generators that are suspended inside a `try` or a `with`, whose cleanup has yet to run.

use std::cell::Cell;
use std::rc::Rc;

use jitpad_ir::{Diagnostic, ErrorKind};

use crate::Result;

#[derive(Default)]
pub(crate) struct Suspensions {
    /// Whether the next generator to be resumed has to end instead.
    pub is_closing: bool,
    /// The name of a generator that was dropped without running its cleanup.
    abandoned: Option<Rc<Cell<Option<String>>>>,
}

/// A token that a generator holds while it is suspended inside a `try` or a `with`.
pub(crate) struct Suspension {
    /// The generator's name, which is taken when the generator is resumed.
    name: Cell<Option<String>>,
    abandoned: Rc<Cell<Option<String>>>,
}

impl Suspension {
    /// Marks the generator as resumed, so that dropping this is no longer an error.
    pub fn resume(&self) {
        self.name.take();
    }
}

impl Drop for Suspension {
    fn drop(&mut self) {
        if let Some(name) = self.name.take() {
            self.abandoned.set(Some(name));
        }
    }
}

impl Suspensions {
    pub fn suspend(&mut self, name: String) -> Suspension {
        Suspension { name: Some(name).into(), abandoned: self.abandoned.get_or_insert_default().clone() }
    }

    /// Fails if a generator has been dropped without its cleanup. Call it before anything could reveal that.
    #[inline]
    pub fn check(&self) -> Result<()> {
        let Some(name) = self.abandoned.as_ref().and_then(|name| name.take()) else { return Ok(()) };
        let message = format!("dropping the generator {name} while it is inside a try or a with is not supported");
        Err(Diagnostic::new(ErrorKind::UnsupportedError, message)
            .with_hint("run it to its end, or call it in the for statement"))
    }
}
