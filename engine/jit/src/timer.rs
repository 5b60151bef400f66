//! The timer that samples running code.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::{self, JoinHandle};
use std::time::Duration;

const TICK: Duration = Duration::from_millis(1);

/// Sets a flag at each tick while code runs. Its thread starts with the first code that polls, and sleeps in between.
#[derive(Default)]
pub struct Timer {
    shared: Arc<Shared>,
    thread: Option<JoinHandle<()>>,
}

#[derive(Default)]
struct Shared {
    flag: AtomicBool,
    is_running: AtomicBool,
    is_stopping: AtomicBool,
}

impl Timer {
    /// The flag that compiled code polls. Its address never changes.
    #[inline]
    pub fn flag(&self) -> &AtomicBool {
        &self.shared.flag
    }

    pub fn set_running(&mut self, is_running: bool) {
        self.shared.is_running.store(is_running, Ordering::Relaxed);
        if !is_running {
            return;
        }
        if let Some(started) = &self.thread {
            return started.thread().unpark();
        }
        let shared = self.shared.clone();
        let run = move || {
            while !shared.is_stopping.load(Ordering::Relaxed) {
                thread::sleep(TICK);
                if shared.is_running.load(Ordering::Relaxed) {
                    shared.flag.store(true, Ordering::Relaxed)
                } else {
                    thread::park()
                }
            }
        };
        self.thread = thread::Builder::new().name("timer".into()).spawn(run).ok();
    }

    pub fn stop(&mut self) {
        let Some(started) = self.thread.take() else { return };
        self.shared.is_stopping.store(true, Ordering::Relaxed);
        started.thread().unpark();
        _ = started.join();
        self.shared.is_stopping.store(false, Ordering::Relaxed);
    }
}

impl Drop for Timer {
    fn drop(&mut self) {
        self.stop();
    }
}
