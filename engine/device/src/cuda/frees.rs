//! Frees a GPU's memory in batches. The driver waits for every stream at each free, which would end their overlap.

use std::sync::{Arc, Mutex, PoisonError};

use super::api::api;
use super::context::Context;

const MAX_ALLOCATIONS: usize = 256;
/// The most of the GPU's memory that waits to be freed, as a fraction. Other libraries may want it.
const MAX_FRACTION: usize = 8;

pub(super) struct DeferredFrees {
    context: Arc<Context>,
    max_bytes: usize,
    /// The address and size of each allocation.
    pending: Mutex<Vec<(u64, usize)>>,
}

impl DeferredFrees {
    pub fn new(context: Arc<Context>, total_bytes: usize) -> Self {
        Self { context, max_bytes: total_bytes / MAX_FRACTION, pending: Mutex::default() }
    }

    pub fn add(&self, address: u64, bytes: usize) {
        let mut pending = self.pending.lock().unwrap_or_else(PoisonError::into_inner);
        pending.push((address, bytes));
        let is_due = pending.len() > MAX_ALLOCATIONS || pending.iter().map(|it| it.1).sum::<usize>() > self.max_bytes;
        drop(pending);
        if is_due {
            self.flush();
        }
    }

    /// Frees all that is pending, and returns whether there was any.
    pub fn flush(&self) -> bool {
        let pending = std::mem::take(&mut *self.pending.lock().unwrap_or_else(PoisonError::into_inner));
        if !pending.is_empty() {
            let _ = self.context.synchronize();
        }
        for &(address, _) in &pending {
            // SAFETY: The address came from `cuMemAlloc_v2`, and no queued work is left to use it.
            self.context.release(|| unsafe { (api().cuMemFree_v2)(address) });
        }
        !pending.is_empty()
    }
}

impl Drop for DeferredFrees {
    fn drop(&mut self) {
        self.flush();
    }
}
