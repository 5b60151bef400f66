//! The progress bars of the prelude's `tqdm`, and of long launches on the emulator.
//!
//! A loop counts in a buffer of its own, and makes a request only now and then. The bar holds a reference to that
//! buffer too. When it holds the only one, the loop has been left by `break` or by an error.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, mpsc};
use std::thread;
use std::time::{Duration, Instant};

use jitpad_device::Event;
use jitpad_ir::{Diagnostic, ErrorKind};
use jitpad_output::{BarState, Output, Progress};
use jitpad_runtime::{Owned, TypedValue};

use crate::Sink;

/// The shortest time between two redraws of a bar.
const REFRESH: Duration = Duration::from_millis(100);
/// The most iterations between two requests of a loop, in case its iterations get slower.
const MAX_STRIDE: u64 = 1024;
/// The fewest blocks for which a launch gets a bar. Watching a launch takes a thread, which a smaller one is not worth.
const MIN_WATCHED_BLOCKS: u64 = 32;

#[derive(Default)]
pub struct Bars {
    open: Vec<Bar>,
    last_id: u64,
    /// How long a launch runs before it gets a bar. With `None`, launches get no bars.
    pub launch_delay: Option<Duration>,
}

struct Bar {
    /// The loop's `buffer[int]`, whose first element is the count.
    counter: Owned,
    progress: Progress,
    leaves_trace: bool,
    began: Instant,
    shown: Instant,
    /// When the loop last asked for its stride, and its count then.
    asked: Instant,
    counted: u64,
    stride: u64,
}

/// A launch that gets a bar if it takes long.
pub struct LaunchBar {
    pub finished: Arc<AtomicU64>,
    progress: Progress,
    delay: Duration,
}

impl LaunchBar {
    /// Shows the bar until `end`, the event after the launch, completes. A failure is left for whoever waits for the
    /// stream.
    pub fn follow(self, end: Event, sink: Sink<'_>) {
        let LaunchBar { finished, mut progress, delay } = self;
        let began = Instant::now();
        let (sender, ended) = mpsc::channel();
        let mut is_shown = false;
        // Waiting for an event has no timeout, so another thread does it. If that thread cannot start, no bar is shown.
        _ = thread::Builder::new().spawn(move || sender.send(end.synchronize().is_ok()));
        while ended.recv_timeout(if is_shown { REFRESH } else { delay }) == Err(mpsc::RecvTimeoutError::Timeout) {
            progress.done = finished.load(Ordering::Relaxed);
            progress.elapsed = began.elapsed();
            is_shown = true;
            sink(Output::Progress(progress.clone()));
        }
        if is_shown {
            sink(Output::Progress(Progress { state: BarState::Erased, ..progress }));
        }
    }
}

impl Bars {
    pub(crate) fn watch_launch(&mut self, kernel: &str, blocks: u64) -> Option<LaunchBar> {
        let delay = self.launch_delay.filter(|_| blocks >= MIN_WATCHED_BLOCKS)?;
        let id = self.new_id();
        let label = kernel.into();
        let unit = "block".into();
        let progress = Progress { id, label, unit, total: Some(blocks), ..Progress::default() };
        Some(LaunchBar { finished: Arc::default(), progress, delay })
    }

    fn new_id(&mut self) -> u64 {
        self.last_id += 1;
        self.last_id
    }

    /// Serves a `bar.` request, whose first operand is the counter. Returns the number of iterations until the loop's
    /// next request.
    pub(crate) fn serve(
        &mut self,
        service: &str,
        operands: &TypedValue<'_>,
        sink: Sink<'_>,
    ) -> Result<Vec<u64>, Diagnostic> {
        let counter = operands.object_at(0);
        let now = Instant::now();
        let total = || u64::try_from(operands.words()[1] as i64).ok();
        self.close_if(|bar| bar.counter.as_object().count() == 1, sink);
        if service == "open" {
            let id = self.new_id();
            let label = operands.string_at(2).to_string();
            let unit = operands.string_at(3).to_string();
            let progress = Progress { id, label, unit, total: total(), ..Progress::default() };
            let counter = counter.into();
            let leaves_trace = operands.words()[4] != 0;
            self.open.push(Bar {
                counter,
                progress,
                leaves_trace,
                began: now,
                shown: now,
                asked: now,
                counted: u64::MAX,
                stride: 1,
            });
        } else if service == "close" {
            self.close_if(|bar| bar.counter.as_object() == counter, sink);
        }
        // A bar that is closed or disabled needs no further requests.
        let Some(bar) = self.open.iter_mut().find(|bar| bar.counter.as_object() == counter) else {
            return Ok(vec![1 << 40]);
        };
        match service {
            "open" | "refresh" => {}
            "label" => bar.progress.label = operands.string_at(1).to_string(),
            "postfix" => bar.progress.postfix = operands.string_at(1).to_string(),
            "reset" => {
                bar.began = now;
                bar.progress.total = total().or(bar.progress.total);
            }
            "count" => {
                let is_too_soon = now - std::mem::replace(&mut bar.asked, now) < REFRESH / 10;
                // A loop also asks before its first iteration, which says nothing of how long one takes.
                let count = bar.count();
                let has_advanced = std::mem::replace(&mut bar.counted, count) < count;
                bar.stride = if is_too_soon && has_advanced { (2 * bar.stride).min(MAX_STRIDE) } else { 1 };
            }
            _ => return Err(Diagnostic::new(ErrorKind::InternalError, format!("a bar has no service {service}"))),
        }
        if service == "open" || now - bar.shown >= REFRESH {
            bar.show(sink);
        }
        Ok(vec![bar.stride])
    }

    /// Brings all bars up to date. It is called at the end of each statement.
    pub fn refresh_all(&mut self, sink: Sink<'_>) {
        self.close_if(|bar| bar.counter.as_object().count() == 1, sink);
        for bar in self.open.iter_mut().filter(|bar| bar.count() != bar.progress.done) {
            bar.show(sink);
        }
    }

    fn close_if(&mut self, has_ended: impl Fn(&Bar) -> bool, sink: Sink<'_>) {
        for mut bar in self.open.extract_if(.., |bar| has_ended(bar)) {
            bar.progress.state = if bar.leaves_trace { BarState::Finished } else { BarState::Erased };
            bar.show(sink);
        }
    }
}

impl Bar {
    fn count(&self) -> u64 {
        // SAFETY: the buffer has at least one `int`, and the code that writes to it is waiting for the session.
        unsafe { self.counter.as_object().data().cast::<i64>().read() }.max(0) as u64
    }

    fn show(&mut self, sink: Sink<'_>) {
        self.shown = Instant::now();
        self.progress.done = self.count();
        self.progress.elapsed = self.shown - self.began;
        sink(Output::Progress(self.progress.clone()));
    }
}
