//! The device's one queue of work, and the thread that runs it while the host goes on.
//!
//! Work runs in the order that it was queued, whatever its stream. That is one of the orders that streams and events
//! allow, and it is the same in every run.

use std::collections::VecDeque;
use std::sync::mpsc::{SyncSender, sync_channel};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use crate::memory::Heap;

type Job = Box<dyn FnOnce(&mut Heap) + Send>;

/// A host that is this far ahead waits, as it does for a card.
const MAX_QUEUED: usize = 1024;

pub struct Queue {
    machine: Arc<Machine>,
    /// Wakes the thread, which starts at the first job and ends when this drops.
    alarm: OnceLock<SyncSender<()>>,
}

struct Machine {
    /// Whoever holds the heap has the whole device, and runs the jobs.
    heap: Mutex<Heap>,
    jobs: Mutex<VecDeque<Job>>,
}

/// A panic in a job leaves both the table of allocations and the list of jobs whole.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Queue {
    pub fn new(heap: Heap) -> Self {
        Self { machine: Arc::new(Machine { heap: heap.into(), jobs: Mutex::default() }), alarm: OnceLock::new() }
    }

    pub fn push(&self, job: impl FnOnce(&mut Heap) + Send + 'static) {
        let mut jobs = lock(&self.machine.jobs);
        jobs.push_back(Box::new(job));
        let is_full = jobs.len() >= MAX_QUEUED;
        drop(jobs);
        // A full channel means that the thread has been woken already.
        let _ = self.alarm.get_or_init(|| self.start_thread()).try_send(());
        if is_full {
            drop(self.finish());
        }
    }

    /// Waits for the queued work, or does it if the thread has not begun to. Nothing more runs while the heap is held.
    pub fn finish(&self) -> MutexGuard<'_, Heap> {
        self.machine.finish()
    }

    fn start_thread(&self) -> SyncSender<()> {
        let (alarm, rings) = sync_channel(1);
        let machine = self.machine.clone();
        let work = move || rings.iter().for_each(|()| drop(machine.finish()));
        // Without the thread, work still runs when somebody waits for it.
        let _ = std::thread::Builder::new().name("emulator".to_owned()).spawn(work);
        alarm
    }
}

impl Machine {
    fn finish(&self) -> MutexGuard<'_, Heap> {
        let mut heap = lock(&self.heap);
        for job in std::iter::from_fn(|| lock(&self.jobs).pop_front()) {
            job(&mut heap);
        }
        heap
    }
}
