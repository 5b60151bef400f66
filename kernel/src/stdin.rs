//! The stdin channel: gets a line for `input()` from the client that sent the running cell.

use std::cell::RefCell;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, mpsc};
use std::time::Duration;

use jitpad_session::Input;

use crate::outbox::Outbox;
use crate::request::Request;

/// How often a waiting `input()` checks for an interrupt.
const POLL_INTERVAL: Duration = Duration::from_millis(10);
/// The reply that a console sends for Ctrl-D.
const END_OF_FILE: &str = "\x04";

pub struct Stdin {
    /// The running request, if its client allows input requests.
    pub request: RefCell<Option<Arc<Request>>>,
    pub outbox: Outbox,
    pub lines: mpsc::Receiver<String>,
    pub interrupt: Arc<AtomicBool>,
}

impl Stdin {
    pub fn read(&self, prompt: &str) -> Input {
        let Some(request) = &*self.request.borrow() else {
            return Input::Failed("input() was called, but this client cannot be asked for input".into());
        };
        // Discard late replies to prompts that were interrupted.
        while self.lines.try_recv().is_ok() {}
        self.outbox.request_input(request, prompt);
        while !self.interrupt.load(Ordering::Relaxed) {
            match self.lines.recv_timeout(POLL_INTERVAL) {
                Ok(line) if line != END_OF_FILE => return Input::Line(line),
                Ok(_) | Err(mpsc::RecvTimeoutError::Disconnected) => return Input::End,
                Err(mpsc::RecvTimeoutError::Timeout) => {}
            }
        }
        Input::Interrupted
    }
}
