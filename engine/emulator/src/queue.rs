//! The device's single work queue, and the background thread that runs it.
//!
//! Work runs in the order in which it was queued, whatever its stream. Streams and events allow that order, and it is
//! the same in every run.

use std::collections::VecDeque;
use std::sync::mpsc::{SyncSender, sync_channel};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use crate::memory::Heap;

type Job = Box<dyn FnOnce(&mut Heap) + Send>;

/// The host blocks once this many jobs are queued, as it does with a GPU.
const MAX_QUEUED: usize = 1024;

pub struct Queue {
    state: Arc<DeviceState>,
    /// Wakes the background thread, which starts with the first job and ends when this is dropped.
    wake_sender: OnceLock<SyncSender<()>>,
}

struct DeviceState {
    /// The thread that holds this lock has exclusive use of the device, and runs the jobs.
    heap: Mutex<Heap>,
    jobs: Mutex<VecDeque<Job>>,
}

/// Locks a mutex, ignoring poison. A job that panics leaves both the heap and the job list consistent.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Queue {
    pub fn new(heap: Heap) -> Self {
        Self {
            state: Arc::new(DeviceState { heap: heap.into(), jobs: Mutex::default() }),
            wake_sender: OnceLock::new(),
        }
    }

    /// Adds a job, which runs after the next [`Queue::wake`] or [`Queue::finish`].
    pub fn push(&self, job: impl FnOnce(&mut Heap) + Send + 'static) {
        let mut jobs = lock(&self.state.jobs);
        jobs.push_back(Box::new(job));
        let is_full = jobs.len() >= MAX_QUEUED;
        drop(jobs);
        if is_full {
            drop(self.finish());
        }
    }

    /// Has the background thread run the jobs.
    pub fn wake(&self) {
        // A full channel means that the thread has been woken already.
        let _ = self.wake_sender.get_or_init(|| self.start_thread()).try_send(());
    }

    /// Waits for the queued work, or runs it if the background thread has not started to, and returns the locked heap.
    /// No more work runs until the guard is dropped.
    pub fn finish(&self) -> MutexGuard<'_, Heap> {
        self.state.finish()
    }

    fn start_thread(&self) -> SyncSender<()> {
        let (wake_sender, wakeups) = sync_channel(1);
        let state = self.state.clone();
        let work = move || {
            for () in wakeups {
                drop(state.finish());
            }
        };
        // If the thread cannot start, work still runs when the host waits for it.
        let _ = std::thread::Builder::new().name("emulator".to_owned()).spawn(work);
        wake_sender
    }
}

impl DeviceState {
    fn finish(&self) -> MutexGuard<'_, Heap> {
        let mut heap = lock(&self.heap);
        for job in std::iter::from_fn(|| lock(&self.jobs).pop_front()) {
            job(&mut heap);
        }
        heap
    }
}
